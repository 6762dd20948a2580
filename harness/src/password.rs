//! Keeps a database's password out of messages.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What leads up to a password in a URL or in libpq's settings, and then the password.
static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    let in_url = r"(://[^\s:/@]*:)(\S+)@";
    let as_setting = r#"((?:[?& "']password|PGPASSWORD) ?= ?)('[^'\n]*'|"[^"\n]*"|[^\s&"']+)"#;
    Regex::new(&format!("{in_url}|{as_setting}")).expect("a valid pattern")
});

/// A star for each character, so that what points into the text still does.
pub fn mask(text: &str) -> String {
    let starred = |found: &Captures| {
        let (whole, [lead, password]) = found.extract();
        let rest = &whole[lead.len() + password.len()..];
        format!("{lead}{}{rest}", "*".repeat(password.chars().count()))
    };
    PASSWORD.replace_all(text, starred).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_passwords_are_masked() {
        for (text, masked) in [
            ("postgres://me:p@ss@db:5/a", "postgres://me:****@db:5/a"),
            (
                "postgres://db/a?password=abc&x=1",
                "postgres://db/a?password=***&x=1",
            ),
            (
                "host=db password='a b' user=me",
                "host=db password=***** user=me",
            ),
            ("env.PGPASSWORD = \"ab\"", "env.PGPASSWORD = ****"),
            (
                "http://db:80/a postgres://me@db:5/a",
                "http://db:80/a postgres://me@db:5/a",
            ),
        ] {
            assert_eq!(mask(text), masked);
        }
    }
}
