//! A report's folder: a static site that needs no server.

mod index;
mod page;
mod recording;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
pub use index::Index;
use md5::{Digest, Md5};
pub use recording::pack;

use crate::diagnostic::Diagnostic;
use crate::error::Outcome;
use crate::files;
use crate::source::shown;

const PAGE: &str = "index.html";
const DATA: &str = "data";
/// By this, a report's page is told from any other.
const MARK: &[u8] = br#"<meta name="generator" content="shakedown""#;
const ID_DIGITS: usize = 32;

pub struct Site {
    folder: PathBuf,
}

impl Site {
    /// Writes the page at once, so that a folder that cannot be written stops a run before it
    /// starts. Only an earlier report's files are replaced.
    pub fn create(folder: &Path) -> Outcome<Self> {
        let site = Self {
            folder: folder.to_owned(),
        };
        let refuse = |why: String| {
            let message = format!("cannot write a report to {}: {why}", shown(folder));
            Err((Diagnostic::new(message).help("name a new folder, or an earlier report")).into())
        };
        if folder.exists() && !folder.is_dir() {
            return refuse("it is not a folder".to_owned());
        }
        let script = page::script();
        let own = [
            (PAGE, page::HTML),
            ("report.css", page::STYLE),
            ("report.js", &script),
        ];
        let is_report = files::read_if_present(&site.page())?
            .is_some_and(|html| memchr::memmem::find(&html, MARK).is_some());
        let mut names = own.iter().map(|(name, _)| *name).chain([index::FILE]);
        if let Some(name) = names.find(|name| !is_report && folder.join(name).exists()) {
            return refuse(format!("its {name} is not a report's"));
        }
        for (name, text) in own {
            files::write(&folder.join(name), text.as_bytes())?;
        }
        Ok(site)
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(index::FILE).is_file()
    }

    pub fn page(&self) -> PathBuf {
        self.folder.join(PAGE)
    }

    /// Returns its name, which follows from its content, so that those of shards never clash.
    pub fn add_recording(&self, packed: &[u8]) -> Outcome<String> {
        let digest = Md5::digest(packed);
        let id: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let data = BASE64_STANDARD.encode(packed);
        let script = format!("shakedown.recording(\"{id}\", \"{data}\");\n");
        files::write(&recording_in(&self.folder, &id), script.as_bytes())?;
        Ok(id)
    }

    /// From another report.
    pub fn copy_recording(&self, from: &Path, id: &str) -> Outcome {
        let path = recording_in(from, id);
        let script = is_id(id).then(|| files::read_if_present(&path));
        let Some(script) = script.transpose()?.flatten() else {
            let message = format!("the report in {} lacks the recording {id}", shown(from));
            let help = "keep the report's whole folder, not only its page";
            return Err(Diagnostic::new(message).help(help).into());
        };
        files::write(&recording_in(&self.folder, id), &script)
    }

    /// Also removes the recordings of an earlier report.
    pub fn write_index(&self, index: &Index) -> Outcome {
        files::write(&self.folder.join(index::FILE), index.to_script().as_bytes())?;
        let listed = index.scenarios.iter().filter_map(|it| it.trace.as_deref());
        let listed: BTreeSet<_> = listed.collect();
        for file in files::walk(&self.folder.join(DATA), &|_| false)? {
            let is_stale = |id| is_id(id) && !listed.contains(id);
            if files::name(&file).strip_suffix(".js").is_some_and(is_stale) {
                files::remove_if_present(&file)?;
            }
        }
        Ok(())
    }
}

fn is_id(text: &str) -> bool {
    text.len() == ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn recording_in(folder: &Path, id: &str) -> PathBuf {
    folder.join(DATA).join(format!("{id}.js"))
}
