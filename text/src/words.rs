//! When a text that must be there counts as found: `connected` is not in `disconnected`, nor is
//! `Cups: 1` in `Cups: 12`.

use memchr::memmem;

/// Enough to hold a colour code, or the sign or the point of a number.
const CONTEXT_BYTES: usize = 32;
const ESCAPE: &str = "\x1b[";
pub const HELP: &str = "a text does not match inside a word or a number: write all of that, or use \
                        `regex`, which matches anywhere";

/// Thai, Chinese and Japanese put no blanks between words, so there any place is a boundary.
fn is_in_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && matches!(c, ..'\u{e00}' | '\u{1e00}'..'\u{2000}')
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// A comma is taken for part of a number, unless the text itself shows that commas separate.
fn points(text: &str) -> &'static [char] {
    if text.contains(',') {
        &['.']
    } else {
        &['.', ',']
    }
}

fn starts_inside(before: &str, text: &str) -> bool {
    let is_parameter = |c| is_digit(c) || c == ';';
    let code = before.strip_suffix(|c: char| c.is_ascii_alphabetic());
    if code.is_some_and(|code| code.trim_end_matches(is_parameter).ends_with(ESCAPE)) {
        return false;
    }
    let is_fraction = (before.strip_suffix(points(text))).is_some_and(|it| it.ends_with(is_digit));
    let is_negative =
        (before.strip_suffix('-')).is_some_and(|it| !it.ends_with(|c| is_in_word(c) || c == '-'));
    text.starts_with(is_in_word) && before.ends_with(is_in_word)
        || text.starts_with(is_digit) && (is_fraction || is_negative)
}

/// `None` if that depends on what comes after `after`.
fn number_goes_on(text: &str, after: &str) -> Option<bool> {
    let last_word = text.rsplit(|c| !is_in_word(c)).next().unwrap_or_default();
    if last_word.len() > 2 && last_word.starts_with("0x") {
        return after.chars().next().map(|c| c.is_ascii_hexdigit());
    }
    if !text.ends_with(is_digit) {
        return Some(false);
    }
    let after_point = after.strip_prefix(points(text)).unwrap_or(after);
    after_point.chars().next().map(is_digit)
}

/// Whether `text` stands as itself between these.
pub fn is_whole(before: &str, text: &str, after: &str) -> bool {
    !starts_inside(before, text) && number_goes_on(text, after) != Some(true)
}

/// The longest part of `piece`, itself a part of `line`, that a wait would find there.
pub fn findable<'a>(line: &str, piece: &'a str) -> Option<&'a str> {
    let without_first = piece.trim_start_matches(|c| is_in_word(c) || ".,".contains(c));
    let without_last = |text: &'a str| text.trim_end_matches(|c| is_in_word(c) || ".,".contains(c));
    let parts = [
        piece,
        without_last(piece),
        without_first,
        without_last(without_first),
    ];
    let is_found = |part: &&str| !part.is_empty() && find(line.as_bytes(), part, 0, true).is_some();
    parts.into_iter().map(str::trim).find(is_found)
}

/// Where the first whole `text` from `start` on ends. Unless `bytes` are complete, a number at
/// their end may yet go on.
pub fn find(bytes: &[u8], text: &str, mut start: usize, is_complete: bool) -> Option<usize> {
    let finder = memmem::Finder::new(text);
    loop {
        start += finder.find(bytes.get(start..)?)?;
        let end = start + text.len();
        let before = String::from_utf8_lossy(&bytes[start.saturating_sub(CONTEXT_BYTES)..start]);
        let after = String::from_utf8_lossy(&bytes[end..bytes.len().min(end + CONTEXT_BYTES)]);
        if is_whole(&before, text, &after)
            && (is_complete || number_goes_on(text, &after).is_some())
        {
            return Some(end);
        }
        start += 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn has(output: &str, text: &str) -> bool {
        find(output.as_bytes(), text, 0, true).is_some()
    }

    #[test]
    fn a_part_of_a_word_or_of_a_number_is_no_match() {
        for (output, text) in [
            ("disconnected", "connected"),
            ("not_connected", "connected"),
            ("süberall", "berall"),
            ("Cups: 12", "Cups: 1"),
            ("Cups: 1.5", "Cups: 1"),
            ("Cups: 1,000", "Cups: 1"),
            ("15 cups", "5 cups"),
            ("1.5 cups", "5 cups"),
            ("at -5 C", "5 C"),
            ("id 0x1f", "id 0x1"),
            ("id 0xab1", "id 0xab"),
        ] {
            assert!(!has(output, text), "{text} in {output}");
        }
    }

    #[test]
    fn punctuation_units_and_colours_are_boundaries() {
        for (output, text) in [
            ("disconnected, connected", "connected"),
            ("\x1b[0;32mconnected", "connected"),
            ("Connecting", "Connect"),
            ("Cups: 1.", "Cups: 1"),
            ("Cups: 1, and tea", "Cups: 1"),
            ("took 5ms", "took 5"),
            ("room-5", "5"),
            ("temp,21,40", "temp,21"),
            ("111 11", "11"),
            ("a>>> ", ">>> "),
            ("设备已连接", "已连接"),
        ] {
            assert!(has(output, text), "{text} in {output}");
        }
    }

    #[test]
    fn a_piece_of_a_line_loses_the_words_that_it_cuts() {
        assert_eq!(findable("took 120ms in all", "ms in all"), Some("in all"));
        assert_eq!(
            findable("free heap 1234", "free heap 12"),
            Some("free heap")
        );
        assert_eq!(findable("120ms", "ms"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_number_is_found_only_as_itself_however_little_has_arrived(
            printed in -120..120_i32,
            tenths in proptest::option::of(0..10_u8),
            wanted in 0..20_i32,
        ) {
            let fraction = tenths.map(|tenths| format!(".{tenths}")).unwrap_or_default();
            let (line, text) = (format!("n = {printed}{fraction}\n"), wanted.to_string());
            let is_found_in = |length| find(&line.as_bytes()[..length], &text, 0, false).is_some();
            prop_assert_eq!((0..=line.len()).any(is_found_in), printed == wanted && tenths.is_none());
        }
    }
}
