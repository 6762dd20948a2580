//! The CSV file of ESP-IDF's `nvs_partition_gen`: `key,type,encoding,value`.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use shakedown_storage::nvs::{self, IntegerType, Value, Values};

use super::folder::unreadable;
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Diagnostic, Result, shown};
use crate::input::file::{self, read_text};
use crate::input::limits;

const COLUMNS: [&str; 4] = ["key", "type", "encoding", "value"];

/// No message quotes a value, which may be a secret.
pub(super) fn read(path: &Path, secrets: &Secrets) -> Result<Values> {
    let text = &read_text(path)?.text;
    let values = parse(text, |name| {
        let path = path.with_file_name(crate::diagnostics::slashed(name));
        let bytes = file::read(&path, limits::FILE_SIZE);
        bytes.map_err(|it| unreadable(&path, &it).message().to_owned())
    });
    let values =
        values.map_err(|(line, why)| Diagnostic::new(format!("{}:{line}: {why}", shown(path))))?;
    for ((_, key), value) in &values {
        if let Value::Text(bytes) | Value::Blob(bytes) = value {
            secrets.add_if_credential(key, str::from_utf8(bytes).unwrap_or_default());
        }
    }
    Ok(values)
}

type Parsed<T> = std::result::Result<T, String>;

/// An error has its line.
fn parse(
    text: &str,
    load: impl Fn(&str) -> Parsed<Vec<u8>>,
) -> std::result::Result<Values, (usize, String)> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).comment(Some(b'#'));
    let (mut values, mut namespace, mut has_header) = (Values::new(), None, false);
    let (mut reader, mut record) = (
        reader.from_reader(text.as_bytes()),
        csv::StringRecord::new(),
    );
    while reader.read_record(&mut record).is_ok_and(|has_one| has_one) {
        let end = reader.position().byte() as usize;
        let here = |why: String| (text[..end].trim_end().lines().count(), why);
        let [key, kind, encoding, value] =
            [0, 1, 2, 3].map(|at| record.get(at).unwrap_or_default());
        let [key, kind, encoding] = [key, kind, encoding].map(str::trim);
        if record.iter().all(|it| it.trim().is_empty()) {
            continue;
        } else if record.iter().skip(COLUMNS.len()).any(|it| !it.is_empty()) {
            return Err(here(
                "this has more than four columns; quote a value that has a comma".into(),
            ));
        } else if !std::mem::replace(&mut has_header, true) {
            let is_header = [key, kind, encoding, value.trim()] == COLUMNS;
            is_header
                .then_some(())
                .ok_or_else(|| here(format!("expected the header `{}`", COLUMNS.join(","))))?;
            continue;
        }
        let bytes = match kind {
            "namespace" => {
                namespace = Some(key.to_owned());
                continue;
            }
            "data" => value.as_bytes().to_vec(),
            "file" => load(value.trim()).map_err(here)?,
            _ => {
                return Err(here(
                    "the type must be `namespace`, `data` or `file`".into(),
                ));
            }
        };
        let namespace = namespace
            .clone()
            .ok_or_else(|| here("a `namespace` line must come first".into()))?;
        let (name, value) = (
            (namespace, key.to_owned()),
            decode(encoding, bytes).map_err(here)?,
        );
        nvs::check(&name, &value).map_err(|why| here(why.to_string()))?;
        if values.insert(name, value).is_some() {
            return Err(here(format!("the namespace has `{key}` already")));
        }
    }
    has_header
        .then_some(values)
        .ok_or((1, "the file is empty".into()))
}

fn decode(encoding: &str, bytes: Vec<u8>) -> Parsed<Value> {
    let packed = || {
        String::from_utf8_lossy(&bytes)
            .split_whitespace()
            .collect::<String>()
    };
    let value = match &*encoding.to_lowercase() {
        "string" => Some(Value::Text(bytes)),
        "binary" => Some(Value::Blob(bytes)),
        "base64" => BASE64_STANDARD.decode(packed()).ok().map(Value::Blob),
        "hex2bin" => hex::decode(packed()).ok().map(Value::Blob),
        name => {
            let kind = IntegerType::ALL.iter().find(|(it, _)| *it == name);
            let (_, kind) = kind.ok_or(
                "the encoding must be `u8` to `i64`, `string`, `hex2bin`, `base64` or `binary`",
            )?;
            let number = packed();
            let number = number
                .strip_prefix("0x")
                .map_or(number.parse(), |it| i128::from_str_radix(it, 16));
            number.ok().map(|it| Value::Integer(*kind, it))
        }
    };
    value.ok_or_else(|| format!("the value is not valid as `{encoding}`"))
}

#[cfg(test)]
mod fuzz {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_rows_give_values_that_nvs_takes_or_an_error_at_one_of_their_lines(
            rows in "((a|b|é|\"|#|),(data|data|file|namespace|),(u8|i16|string|hex2bin|base64|),(-?[0-9]{1,3}|0x1f|\"a,\n\"|é=|,,a|)\r?\n){0,5}"
        ) {
            let text = format!("key,type,encoding,value\nn,namespace,,\n{rows}");
            match parse(&text, |name| Ok(name.into())) {
                Ok(values) => prop_assert_eq!(nvs::read(&nvs::build(&values, 0x6000).unwrap()), Some(values)),
                Err((line, _)) => prop_assert!((3..=text.lines().count()).contains(&line)),
            }
        }
    }
}
