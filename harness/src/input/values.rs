//! Values that several kinds of file have.

use std::str::FromStr;
use std::time::{Duration, SystemTime};

use super::yaml::Node;
use crate::diagnostics::{Diagnostic, Result};

pub fn require_version_1(version: &Node) -> Result<()> {
    match version.number::<f64>("the number 1")? {
        1.0 => Ok(()),
        other => Err(version.error(format!("version {other} is unknown; only 1 exists"))),
    }
}

/// Of a list; anything else is a list of one.
pub fn each<T>(node: &Node, read: impl FnMut(&Node) -> Result<T>) -> Result<Vec<T>> {
    node.items().iter().map(read).collect()
}

pub fn some_text(node: &Node) -> Result<String> {
    let text = Some(node.text()?).filter(|text| !text.is_empty());
    text.ok_or_else(|| node.error("this text is empty"))
}

/// Decimal, perhaps with a fraction, or hexadecimal after `0x`.
pub fn any_number(node: &Node) -> Result<f64> {
    let whole = node.integer().map(|number| number as f64);
    let number = whole.or_else(|_| node.number("a number"))?;
    (number.is_finite().then_some(number)).ok_or_else(|| node.mismatch("a number"))
}

pub fn some_time(node: &Node) -> Result<Duration> {
    let time = Some(node.duration()?).filter(|time| !time.is_zero());
    time.ok_or_else(|| node.error("nothing can be done in no time"))
}

pub fn words(node: &Node) -> Result<Vec<String>> {
    let help = "write the program and each argument apart: [\"make\", \"all\"]";
    node.list().map_err(|error| error.help(help))?;
    node.some_items()?.iter().map(Node::text).collect()
}

pub fn header_name(node: &Node) -> Result<String> {
    let valid = |name: &String| ureq::http::HeaderName::from_str(name).is_ok();
    Some(node.text()?)
        .filter(valid)
        .ok_or_else(|| node.mismatch("an HTTP header's name"))
}

pub fn request_path(node: &Node) -> Result<String> {
    let path = Some(node.text()?).filter(|path| path.starts_with('/'));
    path.ok_or_else(|| node.mismatch("a path that starts with `/`"))
}

/// A date and a time with its zone, as the time since 1970.
pub fn date(node: &Node) -> Result<Duration> {
    let date = chrono::DateTime::parse_from_rfc3339(&node.text()?);
    let date = date.map_err(|_| node.mismatch("a date and time such as 2027-03-28T00:30:00Z"))?;
    let since = date.signed_duration_since(chrono::DateTime::UNIX_EPOCH);
    node.place(check_date(since.to_std().ok()))
}

pub fn since_1970(date: SystemTime) -> Result<Duration> {
    check_date(date.duration_since(SystemTime::UNIX_EPOCH).ok())
}

fn check_date(since_1970: Option<Duration>) -> Result<Duration> {
    /// 2100-01-01, which clock chips cannot show.
    const END: Duration = Duration::from_secs(4_102_444_800);
    let date = since_1970.filter(|&date| date < END);
    date.ok_or_else(|| Diagnostic::new("the year must be from 1970 to 2099"))
}
