//! Whether JSON has what a check expects.

use serde_json::Value as Json;

use crate::diagnostics::printable;

/// Whether `actual`, found at the pointer `at`, has all that is `expected`.
pub fn fits(expected: &Json, actual: Option<&Json>, at: &str) -> Result<(), String> {
    let Some(actual) = actual else {
        return Err(format!("the reply has no {at}"));
    };
    let by_pointer = |key: &String| key.starts_with('/');
    match (expected, actual) {
        (Json::Object(wanted), _) if actual.is_object() || wanted.keys().any(by_pointer) => wanted
            .iter()
            .try_for_each(|(key, value)| match by_pointer(key) {
                true => fits(value, actual.pointer(key), &format!("{at}{key}")),
                false => fits(value, actual.get(key), &format!("{at}/{key}")),
            }),
        (Json::Array(wanted), Json::Array(items)) if wanted.len() == items.len() => {
            let mut pairs = wanted.iter().enumerate();
            pairs.try_for_each(|(index, value)| {
                fits(value, items.get(index), &format!("{at}/{index}"))
            })
        }
        (Json::Number(a), Json::Number(b))
            if (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64() =>
        {
            Ok(())
        }
        _ if expected == actual => Ok(()),
        _ => {
            let place = if at.is_empty() { "the reply" } else { at };
            Err(format!(
                "{place} is {}, not {expected}",
                printable(actual.to_string().as_bytes())
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_may_have_more_keys_but_lists_no_more_items() {
        let reply =
            json!({ "room": 1.0, "players": [{ "name": "jan", "money": 10 }], "winner": null });
        let check = |expected| fits(&expected, Some(&reply), "").err().unwrap_or_default();
        assert_eq!(
            check(json!({ "room": 1, "players": [{ "name": "jan" }], "winner": null })),
            ""
        );
        assert_eq!(
            check(json!({ "/players/0/money": 11 })),
            "/players/0/money is 10, not 11"
        );
        assert_eq!(check(json!({ "loser": null })), "the reply has no /loser");
        assert!(check(json!({ "players": [] })).starts_with("/players is [{"));
    }
}
