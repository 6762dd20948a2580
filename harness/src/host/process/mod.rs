//! Programs that we start, and temporary folders. None outlives us, however we end.

pub mod activity;
mod program;
mod supervisor;

use std::io;
use std::path::Path;

pub use program::{Launch, Program};
pub use supervisor::{CleanupGuard, Leftover, supervise};
use tempfile::TempDir;

/// A temporary folder that is removed when this is dropped, or when the process is killed.
pub struct Scratch {
    folder: TempDir,
    _guard: CleanupGuard,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    /// In memory if that can be, so that a database's commits wait for no disk.
    pub fn quick() -> io::Result<Self> {
        let in_memory = super::system::memory_folder().and_then(|place| Self::within(place).ok());
        in_memory.map_or_else(Self::new, Ok)
    }

    fn within(place: &Path) -> io::Result<Self> {
        let folder = (tempfile::Builder::new().prefix("shakedown-")).tempdir_in(place)?;
        let _guard = CleanupGuard::new(Leftover::Folder(folder.path().to_owned()));
        Ok(Self { folder, _guard })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// A command as a shell would need it typed.
pub fn command_line(words: &[String]) -> String {
    let quote = |word: &String| {
        let plain = |c: char| c.is_alphanumeric() || "-_./:=@+,".contains(c);
        if !word.is_empty() && word.chars().all(plain) {
            word.clone()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_line_keeps_odd_words_whole() {
        let words = ["run", "my tests/it's.yaml", "$HOME"].map(String::from);
        assert_eq!(command_line(&words), r"run 'my tests/it'\''s.yaml' '$HOME'");
    }
}
