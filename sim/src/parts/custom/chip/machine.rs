//! One instance of a chip's program: its memory, and calls into it.
//!
//! A call of an import suspends the program and returns to our caller, which can then answer it with
//! the circuit at hand. All values cross as `f64`, as they do into Wokwi's JavaScript: chips declare
//! the same import with different types, and each gets what it has declared.

use std::ops::Range;

use wasmi::{Caller, Error, Extern, ExternType, Func, Instance, Memory, ResumableCall};
use wasmi::{ResumableCallHostTrap, Store, StoreLimits, StoreLimitsBuilder, TrapCode};
use wasmi::{Table, Val, ValType};

use super::Result;
use super::api::Function;
use super::program::{ChipProgram, MEMORY, TABLE};
use crate::limits;

const MAX_ARGUMENTS: usize = 4;
const MAX_TABLE: usize = 100_000;
const MAX_STRING: usize = 4096;
/// What an import returns to the engine, to suspend the program.
const SUSPEND: TrapCode = TrapCode::UnreachableCodeReached;

#[derive(Clone, Copy, Default)]
pub struct Arguments([f64; MAX_ARGUMENTS]);

impl Arguments {
    pub fn number(&self, index: usize) -> f64 {
        self.0[index]
    }

    pub fn word(&self, index: usize) -> u32 {
        self.0[index] as i64 as u32
    }
}

struct Host {
    limits: StoreLimits,
    /// The number of the import that was called last, and its arguments.
    called: (usize, Arguments),
}

#[expect(
    clippy::large_enum_variant,
    reason = "a box would cost each call of the API"
)]
pub enum Progress {
    Returned(f64),
    Calls(Function, Arguments, Suspended),
}

pub struct Suspended {
    call: ResumableCallHostTrap,
    results: Vec<Val>,
}

pub struct Machine {
    program: ChipProgram,
    store: Store<Host>,
    instance: Instance,
    memory: Memory,
    table: Option<Table>,
}

fn number(value: &Val) -> f64 {
    match *value {
        Val::I32(it) => it.into(),
        Val::I64(it) => it as f64,
        Val::F32(it) => f32::from(it).into(),
        Val::F64(it) => it.into(),
        _ => 0.0,
    }
}

/// Those that `numbers` lacks are zero.
fn values(types: &[ValType], numbers: &[f64]) -> Vec<Val> {
    let value = |(&ty, &number): (&ValType, &f64)| match ty {
        ValType::I32 => Val::I32(number as i64 as i32),
        ValType::I64 => Val::I64(number as i64),
        ValType::F32 => Val::F32((number as f32).into()),
        ValType::F64 => Val::F64(number.into()),
        _ => Val::default_for_ty(ty),
    };
    let numbers = numbers.iter().chain(std::iter::repeat(&0.0));
    types.iter().zip(numbers).map(value).collect()
}

fn out_of_fuel() -> String {
    let millions = limits::CHIP_INSTRUCTIONS / 1_000_000;
    format!("seems to loop: it ran {millions} million instructions within a virtual millisecond")
}

fn trapped(error: Error) -> String {
    match error.as_trap_code() {
        Some(TrapCode::OutOfFuel) => out_of_fuel(),
        Some(TrapCode::UnreachableCodeReached) => {
            "trapped: it reached `unreachable`, as an abort or a failed assertion does".into()
        }
        Some(TrapCode::IndirectCallToNull) => "trapped: it called a null pointer".into(),
        _ => format!("trapped: {error}"),
    }
}

impl Machine {
    pub const PAGE: usize = 64 << 10;

    /// Runs none of the program.
    pub fn new(program: &ChipProgram) -> Result<Self> {
        let unfit = |error: Error| format!("cannot be loaded: {error}");
        let limits = StoreLimitsBuilder::new()
            .memory_size(limits::CHIP_MEMORY)
            .table_elements(MAX_TABLE);
        let host = Host {
            limits: limits.build(),
            called: Default::default(),
        };
        let mut store = Store::new(&program.0.engine, host);
        store.limiter(|host| &mut host.limits);
        let (mut imports, mut functions) = (Vec::<Extern>::new(), 0..);
        for import in program.0.module.imports() {
            match import.ty() {
                ExternType::Memory(ty) => {
                    imports.push(Memory::new(&mut store, *ty).map_err(unfit)?.into());
                }
                ExternType::Func(ty) => {
                    let index = functions.next().unwrap_or_default();
                    let suspend = move |mut caller: Caller<Host>, given: &[Val], _: &mut [Val]| {
                        let at = |index| given.get(index).map_or(0.0, number);
                        caller.data_mut().called = (index, Arguments(std::array::from_fn(at)));
                        Err(SUSPEND.into())
                    };
                    imports.push(Func::new(&mut store, ty.clone(), suspend).into());
                }
                _ => {}
            }
        }
        let instance = Instance::new(&mut store, &program.0.module, &imports).map_err(unfit)?;
        Ok(Self {
            program: program.clone(),
            memory: (instance.get_memory(&store, MEMORY)).ok_or("has no memory")?,
            table: instance.get_table(&store, TABLE),
            instance,
            store,
        })
    }

    fn fuel(&self) -> u64 {
        self.store.get_fuel().expect("the engine counts fuel")
    }

    pub fn set_fuel(&mut self, fuel: u64) {
        self.store.set_fuel(fuel).expect("the engine counts fuel");
    }

    /// For work that the simulator does on the program's behalf.
    pub fn charge(&mut self, fuel: u64) -> Result {
        let left = self.fuel().checked_sub(fuel).ok_or_else(out_of_fuel)?;
        self.set_fuel(left);
        Ok(())
    }

    pub fn export(&self, name: &str) -> Option<Func> {
        self.instance.get_func(&self.store, name)
    }

    pub fn function_at(&self, pointer: u32) -> Result<Func> {
        let entry = (self.table).and_then(|table| table.get(&self.store, pointer.into()));
        let function = entry.and_then(|entry| entry.as_func()?.val().map(|&&it| it));
        function.ok_or_else(|| format!("gave the callback {pointer:#x}, which is no function"))
    }

    pub fn call(&mut self, function: Func, arguments: &[f64]) -> Result<Progress> {
        let ty = function.ty(&self.store);
        let (arguments, mut results) = (values(ty.params(), arguments), values(ty.results(), &[]));
        let call = function.call_resumable(&mut self.store, &arguments, &mut results);
        self.progress(call.map_err(trapped)?, results)
    }

    pub fn resume(&mut self, suspended: Suspended, answer: f64) -> Result<Progress> {
        let Suspended { call, mut results } = suspended;
        let answer = values(call.host_func().ty(&self.store).results(), &[answer]);
        let call = call.resume(&mut self.store, &answer, &mut results);
        self.progress(call.map_err(trapped)?, results)
    }

    fn progress(&self, call: ResumableCall, results: Vec<Val>) -> Result<Progress> {
        match call {
            ResumableCall::Finished => Ok(Progress::Returned(results.first().map_or(0.0, number))),
            ResumableCall::OutOfFuel(_) => Err(out_of_fuel()),
            ResumableCall::HostTrap(call) => {
                let (index, arguments) = self.store.data().called;
                let (function, rest) =
                    (self.program.0.functions[index], Suspended { call, results });
                Ok(Progress::Calls(function, arguments, rest))
            }
        }
    }

    fn range(&self, address: u32, length: usize) -> Result<Range<usize>> {
        let range = address as usize..(address as usize).saturating_add(length);
        match range.end <= self.memory.data_size(&self.store) {
            true => Ok(range),
            false => Err(format!(
                "passed {length} bytes at {address:#x}, which is outside its memory"
            )),
        }
    }

    pub fn bytes(&self, address: u32, length: u32) -> Result<&[u8]> {
        Ok(&self.memory.data(&self.store)[self.range(address, length as usize)?])
    }

    pub fn bytes_mut(&mut self, address: u32, length: u32) -> Result<&mut [u8]> {
        let range = self.range(address, length as usize)?;
        Ok(&mut self.memory.data_mut(&mut self.store)[range])
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result {
        (self.bytes_mut(address, bytes.len() as u32)?).copy_from_slice(bytes);
        Ok(())
    }

    /// The first fields of a struct.
    pub fn words<const N: usize>(&self, address: u32) -> Result<[u32; N]> {
        let (words, _) = self
            .bytes(address, size_of::<[u32; N]>() as u32)?
            .as_chunks();
        Ok(std::array::from_fn(|at| u32::from_le_bytes(words[at])))
    }

    /// Up to its NUL.
    pub fn string(&mut self, address: u32) -> Result<String> {
        let rest = &self.memory.data(&self.store)[self.range(address, 1)?.start..];
        let length = rest.iter().take(MAX_STRING).take_while(|&&it| it != 0);
        let text = String::from_utf8_lossy(&rest[..length.count()]).into_owned();
        self.charge(text.len() as u64).map(|()| text)
    }
}

/// Between calls, the memory and the globals are all of a program's state.
impl Clone for Machine {
    fn clone(&self) -> Self {
        const SAME: &str = "the copy is of the same module";
        let mut copy = Self::new(&self.program).expect(SAME);
        let pages = self.memory.size(&self.store) - copy.memory.size(&copy.store);
        copy.memory.grow(&mut copy.store, pages).expect(SAME);
        (copy.memory.data_mut(&mut copy.store)).copy_from_slice(self.memory.data(&self.store));
        for name in &self.program.0.globals {
            let [from, to] = [self, &copy].map(|it| it.instance.get_global(&it.store, name));
            let value = from.expect(SAME).get(&self.store);
            to.expect(SAME).set(&mut copy.store, value).expect(SAME);
        }
        copy.set_fuel(self.fuel());
        copy
    }
}
