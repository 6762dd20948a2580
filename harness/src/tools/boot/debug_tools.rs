//! What `boot` can attach to its board: GDB, wokwi-server, and a recorder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use shakedown_sim::{Firmware, World};
use tungstenite::http::Uri;

use crate::devices::Symbols;
use crate::devices::debug::gdb::{Gdb, Line, Port};
use crate::devices::debug::record::RecorderFiles;
use crate::devices::debug::wokwi_server::WokwiServer;
use crate::devices::debug::{Recorder, Semihosting, Target};
use crate::diagnostics::Outcome;
use crate::host::process::Scratch;
use crate::host::{Cancel, files, terminal};
use crate::project::image_error;

pub struct DebugOptions {
    pub gdb: Option<u16>,
    pub wokwi_server: Option<Uri>,
    pub record: RecorderFiles,
}

/// What wokwi-server has sent.
pub struct Uploaded {
    server: WokwiServer,
    pub firmware: Firmware,
    pub elf: PathBuf,
    _folder: Scratch,
}

pub struct DebugTools {
    symbols: Symbols,
    bytes: Arc<[u8]>,
    recorder: Arc<Recorder>,
    port: Option<Port>,
    pub awaits_gdb: bool,
    pub server: Option<WokwiServer>,
}

impl DebugOptions {
    pub fn upload(&self, cancel: &Cancel) -> Outcome<Option<Uploaded>> {
        let Some(url) = &self.wokwi_server else {
            return Ok(None);
        };
        let (server, upload) = WokwiServer::connect(url, cancel)?;
        let firmware = Firmware::from_pieces(Path::new("wokwi-server's firmware"), &upload.pieces);
        let folder = files::scratch()?;
        let elf = folder.path().join("from-wokwi-server.elf");
        files::write(&elf, &upload.elf)?;
        Ok(Some(Uploaded {
            server,
            firmware: firmware.map_err(|error| image_error(&error))?,
            elf,
            _folder: folder,
        }))
    }

    /// `bytes` are those of the ELF, and `project_port` is a project's `gdbServerPort`.
    pub fn open(
        &self,
        symbols: &Symbols,
        bytes: Vec<u8>,
        uploaded: Option<&Uploaded>,
        project_port: Option<u16>,
    ) -> Outcome<DebugTools> {
        Ok(DebugTools {
            symbols: symbols.clone(),
            bytes: bytes.into(),
            recorder: self.record.recorder([symbols.clone()])?,
            port: Port::for_run(
                self.gdb,
                project_port.filter(|_| uploaded.is_none()),
                terminal::remark,
            )?,
            awaits_gdb: self.gdb.is_some(),
            server: uploaded.map(|uploaded| uploaded.server.clone()),
        })
    }
}

impl DebugTools {
    /// The first `count` boards of the world run the firmware.
    pub fn attach(
        &self,
        world: World,
        count: usize,
        host: Semihosting,
        is_for_gdb: bool,
        cancel: &Cancel,
    ) -> Target {
        let relay = self
            .server
            .clone()
            .map(|server| Box::new(server) as Box<dyn Line>);
        let line = relay.or(self.port.as_ref().map(Port::line));
        let gdb = line.map(|line| Gdb::new(line, self.awaits_gdb && is_for_gdb, cancel));
        let bench = self
            .recorder
            .follow(world, &vec![self.symbols.clone(); count]);
        Target::new(bench, Arc::clone(&self.bytes), host, gdb)
    }

    /// For when all targets have been dropped.
    pub fn finish(&self) -> Outcome {
        if let Some(server) = &self.server {
            server.close();
        }
        self.recorder.write()
    }
}
