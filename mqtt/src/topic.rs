//! Topic names, and the filters that match them.

const MAX_BYTES: usize = u16::MAX as usize;

/// Says what is wrong with the topic of a message.
pub fn check_name(name: &str) -> Result<(), &'static str> {
    match name.contains(['+', '#']) {
        true => Err("a message's topic cannot have the wildcard `+` or `#`"),
        false => check_filter(name),
    }
}

/// Says what is wrong with a topic that may have wildcards.
pub fn check_filter(filter: &str) -> Result<(), &'static str> {
    let mixes = |level: &str| level.len() > 1 && level.contains(['+', '#']);
    match filter {
        "" => Err("a topic cannot be empty"),
        _ if filter.len() > MAX_BYTES => Err("a topic can have at most 65535 bytes"),
        _ if filter.contains('\0') => Err("a topic cannot have a null character"),
        _ if filter.split('/').any(mixes) => Err("a wildcard must be a whole level of the topic"),
        _ if filter.contains("#/") => Err("`#` must be the last level of the topic"),
        _ => Ok(()),
    }
}

/// A wildcard at the start does not match a name that starts with `$`.
pub fn matches(filter: &str, name: &str) -> bool {
    if name.starts_with('$') && filter.starts_with(['+', '#']) {
        return false;
    }
    let mut levels = name.split('/');
    for wanted in filter.split('/') {
        match (wanted, levels.next()) {
            ("#", _) => return true,
            ("+", Some(_)) => {}
            (_, Some(level)) if level == wanted => {}
            _ => return false,
        }
    }
    levels.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_whole_levels() {
        for (filter, name, expected) in [
            ("a/b", "a/b", true),
            ("a/b", "a/bc", false),
            ("a/b", "a/b/", false),
            ("a/#", "a", true),
            ("a/#", "a/b/c", true),
            ("a/#", "ab", false),
            ("a/+", "a", false),
            ("a/+", "a/", true),
            ("a/+", "a/b/c", false),
            ("+/+", "/a", true),
            ("+", "/a", false),
            ("#", "$aws/a", false),
            ("+/a", "$aws/a", false),
            ("$aws/#", "$aws/a", true),
            ("a/+", "a/$b", true),
        ] {
            assert_eq!(matches(filter, name), expected, "{filter} and {name}");
        }
    }

    #[test]
    fn wildcards_have_their_places() {
        for filter in ["", "a+", "a/#/b", "#/", "a#", "a\0"] {
            assert!(check_filter(filter).is_err(), "{filter}");
        }
        for filter in ["#", "+", "+/a/#", "/+/"] {
            assert!(check_filter(filter).is_ok() && check_name(filter).is_err());
        }
    }
}
