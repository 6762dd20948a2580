//! A chip's `.wasm` file, checked and translated once for all the boards that have the chip.

use std::sync::Arc;

use wasmi::{CompilationMode, Config, Engine, ExternType, ImportType, Module};
use wasmparser::{Operator, Parser, Payload, TypeRef};

use super::Result;
use super::api::{self, Function};
use super::machine::Machine;
use crate::limits;

/// The names under which the module is made to export what a copy of it needs.
pub const MEMORY: &str = "\0memory";
pub const TABLE: &str = "\0table";
pub const START: &str = "\0start";
pub const GLOBAL: &str = "\0global";

pub const CHIP_INIT: &str = "chipInit";

const MAGIC: &[u8] = b"\0asm";
/// The magic and the version.
const HEADER: usize = 8;
const EXPORT_SECTION: u8 = 7;

#[derive(Clone, Copy)]
enum ExportKind {
    Function,
    Table,
    Memory,
    Global,
}

/// The program of one of Wokwi's custom chips.
#[derive(Clone)]
pub struct ChipProgram(pub(super) Arc<Translated>);

pub(super) struct Translated {
    /// A module does not keep its engine alive.
    pub engine: Engine,
    pub module: Module,
    /// For each import that is a function.
    pub functions: Vec<Function>,
    /// The names of the globals that can change.
    pub globals: Vec<String>,
}

impl ChipProgram {
    /// Fails with the reason if this is no chip that can run here.
    pub fn new(wasm: &[u8]) -> Result<Self> {
        if !wasm.starts_with(MAGIC) {
            return Err("it is not a WebAssembly module".into());
        }
        let mut config = Config::default();
        // Lazy translation takes its fuel from whichever board comes first.
        config.compilation_mode(CompilationMode::Eager);
        config.consume_fuel(true).ignore_custom_sections(true);
        config.wasm_multi_memory(false).wasm_tail_call(false);
        let engine = Engine::new(&config);
        Module::validate(&engine, wasm).map_err(invalid)?;
        let (opened, globals) = export_state(wasm)?;
        let module = Module::new(&engine, opened).map_err(invalid)?;
        if !matches!(module.get_export(CHIP_INIT), Some(ExternType::Func(_))) {
            return Err(format!("it does not export the function `{CHIP_INIT}`"));
        }
        let functions = module.imports().filter_map(|it| import(&it).transpose());
        let program = Self(Arc::new(Translated {
            functions: functions.collect::<Result<_>>()?,
            engine,
            module,
            globals,
        }));
        Machine::new(&program).map_err(|reason| format!("it {reason}"))?;
        Ok(program)
    }
}

fn invalid(error: impl std::fmt::Display) -> String {
    format!("it is not a valid WebAssembly module: {error}")
}

fn import(import: &ImportType) -> Result<Option<Function>> {
    let (module, name) = (import.module(), import.name());
    let function = match import.ty() {
        ExternType::Memory(_) => return Ok(None),
        ExternType::Func(_) => api::find(module, name),
        _ => None,
    };
    let name = name.escape_debug();
    function.map(Some).ok_or(match import.name().starts_with("_mcu") || import.name() == "_symbolResolve" {
        true => format!("it imports `{name}`: the experimental calls that look into the MCU are not simulated"),
        false => format!("it imports `{name}`, which is not in the chip API"),
    })
}

/// The engine shows only what a module exports, and saving a world takes all of its state. So this
/// adds exports of the memory, the table and the globals, whose names it returns. The start
/// function becomes an export too, since a copy must not run it again.
fn export_state(wasm: &[u8]) -> Result<(Vec<u8>, Vec<String>)> {
    let (mut sections, mut added, mut globals) = (Vec::new(), Vec::new(), Vec::new());
    let mut own_exports = (0, &[][..]);
    let mut export = |name: &str, kind, index| added.push((name.to_owned(), kind, index));
    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload.map_err(invalid)?;
        match &payload {
            Payload::ImportSection(imports) => {
                for import in imports.clone() {
                    if let TypeRef::Memory(memory) = import.map_err(invalid)?.ty {
                        check_memory(memory.initial)?;
                        export(MEMORY, ExportKind::Memory, 0);
                    }
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories.clone() {
                    check_memory(memory.map_err(invalid)?.initial)?;
                    export(MEMORY, ExportKind::Memory, 0);
                }
            }
            Payload::TableSection(tables) if tables.count() > 0 => {
                export(TABLE, ExportKind::Table, 0);
            }
            // A module that imports a global is refused, so these count from 0.
            Payload::GlobalSection(all) => {
                for (index, global) in (0..).zip(all.clone()) {
                    let ty = global.map_err(invalid)?.ty;
                    if ty.mutable && ty.content_type.is_reference_type() {
                        return Err(UNSAVABLE.into());
                    } else if ty.mutable {
                        let name = format!("{GLOBAL}{index}");
                        export(&name, ExportKind::Global, index);
                        globals.push(name);
                    }
                }
            }
            Payload::ExportSection(exports) => {
                let entries = exports.original_position()..exports.range().end;
                own_exports = (exports.count() as usize, &wasm[entries]);
            }
            Payload::StartSection { func, .. } => {
                export(START, ExportKind::Function, *func);
                continue;
            }
            Payload::CodeSectionEntry(body) => {
                for operator in body.get_operators_reader().map_err(invalid)? {
                    if changes_table(&operator.map_err(invalid)?) {
                        return Err(UNSAVABLE.into());
                    }
                }
            }
            _ => {}
        }
        sections.extend(payload.as_section());
    }

    let mut exports = Vec::new();
    push_number(&mut exports, own_exports.0 + added.len());
    exports.extend(own_exports.1);
    for (name, kind, index) in added {
        push_sized(&mut exports, name.as_bytes());
        exports.push(kind as u8);
        push_number(&mut exports, index as usize);
    }
    let mut module = wasm[..HEADER].to_vec();
    for (id, range) in sections {
        module.push(id);
        match id {
            EXPORT_SECTION => push_sized(&mut module, &exports),
            _ => push_sized(&mut module, &wasm[range]),
        }
    }
    Ok((module, globals))
}

const UNSAVABLE: &str = "it changes a table or a reference as it runs, which cannot be saved";

fn changes_table(operator: &Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        TableSet { .. } | TableGrow { .. } | TableFill { .. } | TableCopy { .. } | TableInit { .. }
    )
}

fn check_memory(pages: u64) -> Result {
    match pages <= (limits::CHIP_MEMORY / Machine::PAGE) as u64 {
        true => Ok(()),
        false => Err(format!(
            "it is past the limit of {} MB of memory for a custom chip",
            limits::CHIP_MEMORY >> 20
        )),
    }
}

/// In LEB128.
fn push_number(bytes: &mut Vec<u8>, mut number: usize) {
    const MORE: u8 = 0x80;
    while number >= MORE.into() {
        bytes.push(number as u8 | MORE);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn push_sized(bytes: &mut Vec<u8>, contents: &[u8]) {
    push_number(bytes, contents.len());
    bytes.extend(contents);
}
