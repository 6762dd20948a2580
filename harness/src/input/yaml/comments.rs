//! A `#` after a blank starts a comment, so `Order #42` without quotes is only `Order`.

use super::{Node, Result, Saved, Value};
use crate::diagnostics::Diagnostic;

impl Node {
    /// What follows the `#`, if one blank lies between that and a value without quotes.
    pub fn close_comment(&self) -> Option<&str> {
        let is_bare = matches!(self.value, Value::Scalar { .. })
            && !self.is_blank()
            && !self.span.text().starts_with(['"', '\'', '|', '>', '*']);
        // Only then is the line's end looked for: a long line may have many values.
        let rest = self.span.source.text[self.span.range.end..].strip_prefix(" #")?;
        is_bare.then(|| rest.lines().next().unwrap_or_default())
    }

    pub fn cut_text_error(&self) -> Diagnostic {
        let error = self.error("YAML takes the rest of this text, from the `#` on, for a comment");
        error.help("put quotes around the text; if it is a comment, put two blanks before the `#`")
    }

    /// A comment has a blank after its `#`, or more than one before. Anything else may be text.
    pub fn refuse_cut_text(&self) -> Result<()> {
        let is_text = |rest: &str| rest.trim().is_empty() || !rest.starts_with(char::is_whitespace);
        match self.close_comment().is_some_and(is_text) {
            true => Err(self.cut_text_error()),
            false => Ok(()),
        }
    }

    /// The same for every text inside.
    pub fn refuse_cut_texts(&self) -> Result<()> {
        match &self.value {
            Value::List(items) => items.iter().try_for_each(Self::refuse_cut_texts),
            Value::Map(entries) => entries
                .iter()
                .try_for_each(|it| it.value.refuse_cut_texts()),
            Value::Scalar { .. } => (self.refuse_cut_text()).or_else(|error| {
                let is_text = self.to_json(&Saved::new()).is_string();
                if is_text { Err(error) } else { Ok(()) }
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::diagnostics::Source;
    use crate::input::yaml::parse;

    #[test]
    fn only_what_does_not_look_like_a_comment_is_refused() {
        for (line, is_refused) in [
            ("a: Order #42 is ready", true),
            ("a: Press #", true),
            ("a:\n  - b: é #1\r\n", true),
            ("a: Ready # at last", false),
            ("a: Ready   #at last", false),
            ("a: 'Order' #42", false),
            ("a: C#", false),
            ("a: 3 #three", false),
            ("a: #nothing", false),
        ] {
            let node = parse(&Source::new(Path::new("test.yaml"), line)).unwrap();
            assert_eq!(node.refuse_cut_texts().is_err(), is_refused, "{line}");
        }
    }
}
