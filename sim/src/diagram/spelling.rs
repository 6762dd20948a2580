//! Hints for a name that a diagram has wrong.

const ALIKE: f64 = 0.85;
/// More names than this are not listed in a hint.
const MAX_LISTED: usize = 40;
/// These keep a hint cheap, however many and long the names are.
const MAX_COMPARED: usize = 200;
const COMPARED_BYTES: usize = 40;

/// The likely spelling if there is one, or else the whole choice.
pub fn advice<'a>(wrong: &str, what: &str, choices: impl Iterator<Item = &'a str>) -> String {
    let choices: Vec<_> = choices.take(MAX_COMPARED).collect();
    let likeness = |choice: &str| {
        let plain = |text: &str| {
            let start = text[..text.floor_char_boundary(COMPARED_BYTES)].to_lowercase();
            start.replace("wokwi-", "").replace('/', "")
        };
        strsim::jaro_winkler(&plain(wrong), &plain(choice))
    };
    let rated = choices.iter().map(|choice| (choice, likeness(choice)));
    match rated.max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((best, ALIKE..)) => format!("did you mean `{best}`?"),
        _ if choices.len() > MAX_LISTED => format!("{what} are listed in docs/parts.md"),
        _ => format!("{what} are {}", choices.join(", ")),
    }
}
