//! A form, as a browser sends it.

use md5::{Digest, Md5};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::diagnostics::secrets::Secrets;
use crate::services::server::Payload;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'*')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_');

#[derive(Clone, Default)]
pub struct Form {
    pub fields: Vec<(String, String)>,
    /// The names of the field and of the file, and the file's bytes.
    pub files: Vec<([String; 2], Vec<u8>)>,
}

fn escaped(text: &str) -> String {
    let text = utf8_percent_encode(text, ESCAPED).to_string();
    text.replace("%20", "+")
}

fn quoted(name: &str) -> String {
    let name = name.replace('"', "%22");
    format!("\"{}\"", name.replace('\r', "%0D").replace('\n', "%0A"))
}

impl Form {
    /// `None` if it is empty. `secrets` learns its credentials, as it spells them.
    pub fn encode(&self, secrets: &Secrets) -> Option<Payload> {
        for (name, value) in &self.fields {
            secrets.add_if_credential(name, value);
            if secrets.hidden(value) != *value {
                secrets.add(&escaped(value));
            }
        }
        if !self.files.is_empty() {
            return Some(self.multipart());
        }
        let pair = |(name, value): &(String, String)| escaped(name) + "=" + &escaped(value);
        let pairs = Vec::from_iter(self.fields.iter().map(pair));
        (!pairs.is_empty()).then(|| Payload {
            content_type: "application/x-www-form-urlencoded".to_owned(),
            bytes: pairs.join("&").as_bytes().into(),
        })
    }

    fn multipart(&self) -> Payload {
        let fields = (self.fields.iter()).map(|(name, value)| (quoted(name), value.as_bytes()));
        let files = self.files.iter().map(|([field, file], bytes)| {
            let names = format!("{}; filename={}", quoted(field), quoted(file));
            (
                names + "\r\nContent-Type: application/octet-stream",
                &bytes[..],
            )
        });
        let parts = Vec::from_iter(fields.chain(files));
        // No content can have its own digest in it, and the same content gets the same boundary.
        let digest = parts
            .iter()
            .fold(Md5::new(), |it, part| it.chain_update(part.1));
        let boundary = format!("----{:032x}", u128::from_be_bytes(digest.finalize().into()));
        let mut bytes = Vec::new();
        for (head, content) in parts {
            let head =
                format!("--{boundary}\r\nContent-Disposition: form-data; name={head}\r\n\r\n");
            bytes.extend([head.as_bytes(), content, b"\r\n"].concat());
        }
        bytes.extend(format!("--{boundary}--\r\n").bytes());
        Payload {
            content_type: format!("multipart/form-data; boundary={boundary}"),
            bytes: bytes.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use percent_encoding::percent_decode_str;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_name_cannot_break_out_of_its_part() {
        let form = Form {
            fields: vec![("a\"\r\nb".into(), "1".into())],
            files: vec![(["u".into(), "x.bin".into()], b"\r\n--".into())],
        };
        let payload = form.encode(&Secrets::default()).unwrap();
        let (_, boundary) = payload.content_type.split_once('=').unwrap();
        assert_eq!(
            str::from_utf8(&payload.bytes)
                .unwrap()
                .replace(boundary, "B"),
            "--B\r\nContent-Disposition: form-data; name=\"a%22%0D%0Ab\"\r\n\r\n1\r\n\
             --B\r\nContent-Disposition: form-data; name=\"u\"; filename=\"x.bin\"\r\n\
             Content-Type: application/octet-stream\r\n\r\n\r\n--\r\n--B--\r\n"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn fields_read_back(fields in prop::collection::vec(("[a&=+ %20é]{0,6}", "[a&=+ %20é]{0,6}"), 1..4)) {
            let form = Form { fields: fields.clone(), files: Vec::new() };
            let bytes = form.encode(&Secrets::default()).unwrap().bytes;
            let plain = |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
            let pairs = str::from_utf8(&bytes).unwrap().split('&').map(|it| it.split_once('=').unwrap());
            prop_assert_eq!(Vec::from_iter(pairs.map(|(name, value)| (plain(name), plain(value)))), fields);
        }
    }
}
