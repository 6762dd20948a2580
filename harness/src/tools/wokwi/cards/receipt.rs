//! Tells the earlier output of `--sdcard-out` from a user's own files, which look just the same.
//!
//! A hidden file beside the output has its digest. Inside a folder, it would spoil a comparison.

use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use shakedown_storage::Files;

use super::mirror;
use crate::diagnostics::{Diagnostic, Outcome, shown};
use crate::host::files::{self, real_path};
use crate::project::contents::read_from_host;

const FORMAT: &str = "shakedown sdcard 1";

pub fn write(output: &Path) -> Outcome {
    files::write(&beside(output), &receipt_for(&read_from_host(output)?))
}

/// So that it is not taken for this run's. Anything else at that path is an error.
pub fn discard_earlier(output: &Path) -> Outcome {
    if !output.exists() {
        return Ok(());
    }
    let receipt = files::read_if_present(&beside(output))?;
    let held = receipt.and_then(|receipt| {
        let held = read_from_host(output).ok();
        held.filter(|held| receipt_for(held) == receipt)
    });
    match (held, output.is_dir()) {
        (Some(held), true) => mirror::update(output, &held, &Files::new()),
        (Some(_), false) => files::remove_if_present(&real_path(output)),
        (None, true) if files::list(output)?.is_empty() => Ok(()),
        (None, _) => {
            let message = format!(
                "cannot write {}: it exists, and is not as --sdcard-out left it",
                shown(output)
            );
            let help = "name another place, or delete this one first";
            Err(Diagnostic::new(message).help(help).into())
        }
    }
}

fn beside(output: &Path) -> PathBuf {
    let output = real_path(output);
    output.with_file_name(format!(".{}.shakedown-sdcard", files::name(&output)))
}

fn receipt_for(held: &Files) -> Vec<u8> {
    let mut digest = Md5::new();
    for (path, bytes) in held {
        digest.update(format!("{path:?} {:?}\n", bytes.as_ref().map(Vec::len)));
        digest.update(bytes.as_deref().unwrap_or_default());
    }
    format!("{FORMAT} {}\n", hex::encode(digest.finalize())).into_bytes()
}
