//! The files that a client has sent. They stay in memory, where a name is only a key.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

use super::protocol::{Params, within};
use super::refuse;
use crate::diagnostics::{Diagnostic, Outcome, Source};
use crate::input::{file, limits};

#[derive(Default)]
pub struct Uploads {
    files: BTreeMap<String, Upload>,
    /// Of all names and contents.
    size: usize,
}

struct Upload {
    bytes: Vec<u8>,
    is_text: bool,
}

impl Uploads {
    /// Replaces any of the same name.
    pub fn upload(&mut self, params: &mut Params) -> Outcome {
        let name: String = params.require("name")?;
        let text = params.optional::<String>("text")?;
        let is_text = text.is_some();
        let bytes = match (text, params.optional::<String>("binary")?) {
            (Some(text), None) => text.into_bytes(),
            (None, Some(encoded)) => (BASE64_STANDARD.decode(encoded))
                .or_else(|error| refuse(format!("`binary` is not base64: {error}")))?,
            _ => return refuse("give either `text` or `binary`"),
        };
        let replaced = self.files.get(&name).map(|it| name.len() + it.bytes.len());
        let size = self.size - replaced.unwrap_or(0) + name.len() + bytes.len();
        within(limits::UPLOADS, size)?;
        let count = self.files.len() + usize::from(replaced.is_none());
        within(limits::DEVICE_FILES, count)?;
        self.files.insert(name, Upload { bytes, is_text });
        self.size = size;
        Ok(())
    }

    pub fn download(&self, params: &mut Params) -> Outcome<Json> {
        let upload = self.get(&params.require::<String>("name")?)?;
        Ok(match upload.is_text {
            true => json!({ "text": String::from_utf8_lossy(&upload.bytes) }),
            false => json!({ "binary": BASE64_STANDARD.encode(&upload.bytes) }),
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn bytes(&self, name: &str) -> Outcome<&[u8]> {
        Ok(&self.get(name)?.bytes)
    }

    pub fn source(&self, name: &str) -> Outcome<Arc<Source>> {
        let bytes = self.bytes(name)?;
        let text = (limits::FILE_SIZE.check(bytes.len())).and_then(|()| file::decode(bytes));
        let text = text.or_else(|why| refuse(format!("cannot read {name}: {why}")))?;
        Ok(Source::from_client(name, &text))
    }

    /// Those whose names begin with `prefix`, by the rest of their names.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a [u8])> {
        (self.files.iter())
            .filter_map(move |(name, it)| Some((name.strip_prefix(prefix)?, &*it.bytes)))
    }

    fn get(&self, name: &str) -> Outcome<&Upload> {
        self.files.get(name).ok_or_else(|| {
            let error = Diagnostic::new(format!("no file `{name}` has been uploaded"));
            error.help("send it with `file:upload` first").into()
        })
    }
}
