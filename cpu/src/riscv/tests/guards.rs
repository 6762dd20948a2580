//! The PMP, the triggers, user mode and a debugger's watches.

use super::*;

const PMPCFG0: u32 = 0x3a0;
const PMPADDR0: u32 = 0x3b0;
const TDATA1: u32 = 0x7a1;
const TDATA2: u32 = 0x7a2;
const TCONTROL: i32 = 0x7a5;

const LOCKED_TOR: u32 = 0x88;
const NAPOT: u32 = 0x18;
const READ: u32 = 1;
const WRITE: u32 = 2;
const EXECUTE: u32 = 4;
const DATA: u32 = 0x200;

fn load(address: u32) -> u32 {
    i_type(address as i32, 0, 2, 5, LOAD)
}

fn store(address: u32) -> u32 {
    s_type(address as i32, 1, 0, 2)
}

fn trap(cause: Exception, value: u32) -> Exit {
    Exit::Trap(Trap { cause, value })
}

impl Machine {
    fn csr(&mut self, number: u32, write: RegisterWrite) -> u32 {
        let old = self
            .cpu
            .exchange_protection_register(number, write, &mut self.ram);
        old.unwrap()
    }

    fn set(mut self, csrs: &[(u32, u32)]) -> Self {
        for &(number, value) in csrs {
            self.csr(number, RegisterWrite::replace(value));
        }
        self
    }

    /// `program` at 20, which the hart enters in user mode.
    fn in_user_mode(program: &[u32], handler: &[u32]) -> Self {
        let enter = [
            i_type(20, 0, 0, 6, OP_IMM),
            i_type(MEPC, 6, 1, 0, SYSTEM),
            MRET,
        ];
        Self::with_handler(&[&enter, program].concat(), 0, handler)
    }
}

#[test]
fn only_a_locked_entry_binds_machine_mode_and_it_stays_locked() {
    let with = |config: u32| {
        let region = [(PMPADDR0, DATA / 4), (PMPADDR0 + 1, DATA / 4 + 2)];
        let program = [load(DATA), store(DATA + 8), store(DATA + 6)];
        let machine = Machine::with_handler(&program, 0, &[]).set(&region);
        machine.set(&[(PMPCFG0, config << 8)])
    };
    assert_eq!(with(LOCKED_TOR & 0x7f).run(5), Exit::BudgetSpent);
    assert_eq!(
        with(LOCKED_TOR).run(5),
        trap(Exception::LoadAccessFault, DATA)
    );
    let mut machine =
        with(LOCKED_TOR | READ).set(&[(PMPCFG0, 0), (PMPADDR0, 0), (PMPADDR0 + 1, 0)]);
    assert_eq!(machine.run(5), trap(Exception::StoreAccessFault, DATA + 6));
    assert_eq!(machine.csr(PMPADDR0, RegisterWrite::default()), DATA / 4);
}

#[test]
fn code_that_was_decoded_already_loses_its_right_to_run() {
    let mut machine = Machine::with_handler(&[NOP, j_type(-4, 0)], 0, &[]);
    machine.run(10);
    let locked_word = [(PMPADDR0, 12 / 4), (PMPCFG0, 0x90 | READ)];
    let exit = machine.set(&locked_word).run(10);
    assert_eq!(exit, trap(Exception::InstructionAccessFault, 12));
}

#[test]
fn of_entries_that_overlap_the_first_decides_or_else_any_may_allow() {
    let all = (PMPADDR0, u32::MAX);
    let [first, second] = [READ | EXECUTE, WRITE].map(|allowed| 0x80 | NAPOT | allowed);
    let run = |model| {
        let mut machine = Machine::with_handler(&[load(DATA), store(DATA)], 0, &[]);
        machine.cpu = Hart::new(model, 0, 0);
        let entries = [
            all,
            (PMPADDR0 + 1, u32::MAX),
            (PMPCFG0, second << 8 | first),
        ];
        machine.set(&entries).run(4)
    };
    assert_eq!(run(Model::Rv32imc), Exit::BudgetSpent);
    assert_eq!(
        run(Model::Rv32imac),
        trap(Exception::StoreAccessFault, DATA)
    );
}

#[test]
fn user_mode_has_only_what_the_pmp_gives_it() {
    let code = [(PMPADDR0, 0x100 / 8 - 1), (PMPADDR0 + 1, DATA / 4)];
    let run = |word| {
        let machine = Machine::in_user_mode(&[word], &[]).set(&code);
        let configs = (NAPOT | READ | WRITE) << 8 | NAPOT | EXECUTE;
        machine.set(&[(PMPCFG0, configs)]).run(6)
    };
    assert_eq!(run(store(DATA + 4)), Exit::BudgetSpent);
    assert_eq!(
        run(store(DATA + 8)),
        trap(Exception::StoreAccessFault, DATA + 8)
    );
    assert_eq!(run(load(0)), trap(Exception::LoadAccessFault, 0));
    assert_eq!(run(ECALL), trap(Exception::UserEnvironmentCall, 0));
    for word in [MRET, read_csr(MSTATUS, 5)] {
        assert_eq!(run(word), trap(Exception::IllegalInstruction, word));
    }
    let exit = Machine::in_user_mode(&[NOP], &[]).run(6);
    assert_eq!(exit, trap(Exception::InstructionAccessFault, 20));
}

#[test]
fn an_interrupt_always_takes_user_mode_back_to_the_machine() {
    let machine = Machine::in_user_mode(&[NOP], &[read_csr(MSTATUS, 5), read_csr(MEPC, 6)]);
    let mut machine = machine.set(&[(PMPADDR0, u32::MAX), (PMPCFG0, NAPOT | EXECUTE)]);
    machine.run(6);
    machine.cpu.set_interrupts(1 << 0);
    assert_eq!(machine.run(2), Exit::BudgetSpent);
    assert_eq!(machine.cpu.slots.0[5..7], [0, 24], "MPP and MPIE are clear");
}

#[test]
fn a_trigger_fires_before_the_access_and_not_in_its_own_handler() {
    const MACHINE_NAPOT_STORE: u32 = 0xc2;
    const HIT: u32 = 1 << 20;
    let enable = i_type(TCONTROL, 8, 6, 0, SYSTEM);
    let program = [
        store(DATA),
        enable,
        load(DATA + 4),
        store(DATA + 8),
        store(DATA + 4),
    ];
    let machine = Machine::with_handler(&program, 0, &[store(DATA + 4), MRET]);
    let mut machine = machine.set(&[(TDATA1, MACHINE_NAPOT_STORE), (TDATA2, DATA | 0b011)]);
    let fired = Trap {
        cause: Exception::Breakpoint,
        value: DATA + 4,
    };
    assert_eq!(machine.run(10), Exit::Trap(fired));
    assert_eq!(machine.state().read(DATA + 4, 4), 0);
    let control = machine.csr(TDATA1, RegisterWrite::default());
    assert_eq!(control, 0x23e0_0000 | HIT | MACHINE_NAPOT_STORE);
    machine.cpu.take_trap(fired);
    assert_eq!(machine.run(10), Exit::Trap(fired), "again, after `mret`");
    assert_eq!(machine.state().read(DATA + 4, 4), HANDLER);
}

#[test]
fn a_watch_halts_before_its_instruction() {
    for (kind, address, pc) in [
        (AccessKind::Fetch, 12, 12),
        (AccessKind::Load, DATA + 3, 12),
        (AccessKind::Store, DATA, 16),
    ] {
        let mut machine = Machine::with_handler(&[NOP, load(DATA), store(DATA)], 0, &[]);
        let watch = Watch {
            kind,
            address,
            size: 1,
        };
        machine.cpu.set_watches(vec![watch], &mut machine.ram);
        assert_eq!(machine.run(5), Exit::Halt(Halt::Watch(watch)));
        assert_eq!(machine.cpu.pc, pc);
    }
}

#[test]
fn any_instruction_that_takes_the_stack_pointer_out_of_bounds_is_noticed_at_once() {
    let (add, copy) = (i_type(-16, 2, 0, 2, OP_IMM), r_type(0, 1, 0, 0, 2, OP));
    for word in [add, copy, i_type(DATA as i32, 0, 2, 2, LOAD)] {
        let mut machine = Machine::with_handler(&[add, word, NOP], 0, &[]);
        machine.cpu.slots.0[2] = 0x310;
        machine
            .cpu
            .monitor(Vec::new(), (0x300, 0x400), &mut machine.ram);
        assert_eq!(machine.run(5), Exit::StackOutOfBounds { pc: 12 });
        assert_eq!(machine.cpu.pc, 16);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn guards_that_never_fire_change_nothing_and_each_instruction_is_counted(
        hart in start(vec(instruction(), 1..60).prop_map(|code| code.concat())),
        kind in select(vec![AccessKind::Load, AccessKind::Store, AccessKind::Fetch]),
        size in 0..100_u32,
    ) {
        let (mut expected, mut machine) = (hart.clone(), Machine::new(&hart));
        let mut counts = std::collections::BTreeMap::new();
        for _ in 0..200 {
            let pc = expected.pc;
            let Some(()) = expected.step() else { break };
            *counts.entry(pc).or_insert(0) += 1;
        }
        // Bounds that are lifted leave the stack pointer's instructions wrapped.
        machine.cpu.monitor(Vec::new(), (1, 0), &mut machine.ram);
        machine.cpu.monitor(vec![Watch { kind, address: 0, size }], ANY_STACK, &mut machine.ram);
        machine.cpu.count_instructions();
        let exit = machine.run(counts.values().sum());
        prop_assert_eq!(machine.state(), expected);
        if exit != Exit::Idle {
            prop_assert_eq!(machine.cpu.instruction_counts(), counts);
        }
    }
}
