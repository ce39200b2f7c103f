//! Random nests of constructs and calls, with jumps to any of them, give the same outputs after the passes.

use fastrand::Rng;
use prismc_base::{Model, Profile, Stage};
use prismc_ir::{Builder, FunctionId, Hint, Label, Module, Op, Storage, Target, Type, Value, VariableId};

use crate::evaluate::evaluate;
use crate::{TARGET, run_passes};

const SEEDS: u64 = 400;
const ARRAY_LENGTH: u32 = 4;

#[test]
fn random_jumps_arrive_on_every_kind_of_target() {
    let seeds = std::env::var("SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let source = program(seed);
        let target = Target { returns: seed & 1 == 0, fallthrough: seed & 2 == 0, ..TARGET };
        let mut lowered = source.clone();
        run_passes(&mut lowered, target).unwrap_or_else(|error| panic!("seed {seed}: {error:?}\n{source}"));
        assert_jumps_are_native(&lowered, target);
        for input in (1..12u32).map(|input| input.wrapping_mul(0x9e37_79b1)) {
            assert!(
                evaluate(&lowered, input) == evaluate(&source, input),
                "seed {seed}, input {input}\n{source}\n{lowered}"
            );
        }
    }
}

/// What `docs/ir.md` promises to back ends.
fn assert_jumps_are_native(module: &Module, target: Target) {
    let instructions = &module.functions[module.entry].instructions;
    let mut open = Vec::new();
    for (instruction, index) in instructions.iter().zip(0..) {
        let innermost =
            |ops: &[Op]| open.iter().rev().find(|(op, _)| ops.contains(op)).map(|&(_, label)| label);
        let is_native = match instruction.op {
            Op::Exit => [innermost(&[Op::If, Op::Loop, Op::Switch]), innermost(&[Op::Loop, Op::Switch])]
                .contains(&instruction.label()),
            Op::Continue => innermost(&[Op::Loop]) == instruction.label(),
            Op::Return => target.returns || open.is_empty(),
            Op::Fallthrough => target.fallthrough,
            op => !matches!(op, Op::Block | Op::Call | Op::Nop | Op::Declare),
        };
        assert!(is_native, "at {index}:\n{module}");
        match instruction.op {
            Op::End => drop(open.pop()),
            op => open.extend(op.opens_construct().then_some((op, Label(index)))),
        }
    }
}

fn program(seed: u64) -> Module {
    let mut module = Module::new(Profile::new(Stage::Pixel, Model(6, 0)));
    let word = module.data.leaf(Type::I32);
    let array = module.data.array(word, ARRAY_LENGTH);
    let globals = Globals {
        input: module.add_variable("input", word, Storage::Input(Box::default())),
        output: module.add_variable("output", word, Storage::Output(Box::default())),
        words: [0, 1, 2].map(|_| module.add_variable("", word, Storage::Private)),
        array: module.add_variable("array", array, Storage::Private),
    };
    let (mut random, mut callee) = (Rng::with_seed(seed), None);
    for is_entry in [false, true] {
        let builder = Builder::new(&mut module, "");
        let mut writer =
            Writer { builder, random, globals, callee, open: Vec::new(), visible: Vec::new(), room: 0 };
        if is_entry {
            writer.initialize();
        }
        writer.room = writer.random.usize(..if is_entry { 40 } else { 12 });
        while writer.room > 0 {
            writer.statement();
        }
        globals.words.into_iter().for_each(|word| writer.show(word));
        random = writer.random;
        let function = writer.builder.finish();
        callee = Some(module.functions.push(function));
    }
    module.functions[module.entry] = module.functions[callee.unwrap()].clone();
    module.functions.truncate(2);
    module
}

#[derive(Clone, Copy)]
struct Globals {
    input: VariableId,
    output: VariableId,
    /// The first decides branches.
    words: [VariableId; 3],
    array: VariableId,
}

struct Writer<'m> {
    builder: Builder<'m>,
    random: Rng,
    globals: Globals,
    callee: Option<FunctionId>,
    /// The constructs that a jump may target, and whether each is a loop.
    open: Vec<(Label, bool)>,
    visible: Vec<Value>,
    /// How many statements may follow.
    room: usize,
}

impl Writer<'_> {
    fn load(&mut self, variable: VariableId) -> Value {
        self.builder.load(Type::I32, variable, &[])
    }

    fn show(&mut self, variable: VariableId) {
        let value = self.load(variable);
        self.builder.store(self.globals.output, &[], value);
    }

    fn initialize(&mut self) {
        let input = self.load(self.globals.input);
        self.globals.words.into_iter().for_each(|word| self.builder.store(word, &[], input));
        for index in 0..ARRAY_LENGTH {
            let index = self.builder.u32(index);
            self.builder.store(self.globals.array, &[index], index);
        }
    }

    /// Some bits that differ from run to run, or now and then a constant.
    fn bits(&mut self, mask: u64) -> Value {
        let source = if self.random.usize(..8) == 0 {
            self.builder.u32(self.random.u32(..))
        } else {
            self.load(self.globals.words[0])
        };
        let shift = self.random.usize(..28) as u64;
        let shifted = self.builder.with_bits(Op::UShr, source, shift);
        self.builder.with_bits(Op::And, shifted, mask)
    }

    fn statement(&mut self) {
        self.room = self.room.saturating_sub(1);
        let (kind, word) = (
            self.random.usize(..if self.room == 0 { 5 } else { 13 }),
            self.globals.words[self.random.usize(..3)],
        );
        match kind {
            0..=2 => {
                let (old, pick) = (self.load(word), self.random.usize(..self.visible.len() + 1));
                let earlier =
                    self.visible.get(pick).copied().unwrap_or_else(|| self.builder.u32(self.random.u32(..)));
                let sum = self.builder.binary(Op::IAdd, old, earlier);
                let new = self.builder.with_bits(Op::IMul, sum, 0x9e37_79b1);
                self.builder.store(word, &[], new);
                self.visible.push(new);
            }
            3 => self.show(word),
            4 => {
                let (from, to, old) = (self.bits(3), self.bits(3), self.load(word));
                let element = self.builder.load(Type::I32, self.globals.array, &[from]);
                self.builder.store(self.globals.array, &[to], old);
                self.visible.push(element);
            }
            5 if let Some(callee) = self.callee => self.builder.call(callee, &[]),
            5..=8 => self.branch(),
            9 => {
                let label = self.builder.begin_block();
                self.region(Some((label, false)));
                self.builder.end();
            }
            10 => self.switch(),
            _ => self.repeat(),
        }
    }

    fn region(&mut self, own: Option<(Label, bool)>) {
        let scope = self.visible.len();
        self.open.extend(own);
        (0..self.random.usize(..4)).for_each(|_| self.statement());
        if own.is_some() && self.random.usize(..5) < 2 {
            let pick = self.random.usize(..4 * self.open.len() + 1) / 4;
            match self.open.get(pick).copied() {
                Some((label, true)) if self.random.usize(..2) == 0 => self.builder.continue_loop(label, &[]),
                Some((label, _)) => self.builder.exit(label, &[]),
                None => self.builder.return_values(&[]),
            }
        }
        self.open.truncate(self.open.len() - usize::from(own.is_some()));
        self.visible.truncate(scope);
    }

    fn branch(&mut self) {
        let bit = self.bits(1);
        let condition = self.builder.with_bits(Op::IEq, bit, 0);
        let label = self.builder.begin_if(condition, Hint::None);
        self.region(Some((label, false)));
        if self.random.usize(..2) == 0 {
            self.builder.begin_else();
            self.region(Some((label, false)));
        }
        self.builder.end();
    }

    fn switch(&mut self) {
        let (selector, default) = (self.bits(3), self.random.usize(..3));
        let label = self.builder.begin_switch(selector, Hint::None);
        for case in 0..3 {
            let constant = (case != default).then(|| self.builder.u32(case as u32));
            self.builder.begin_case(constant.as_slice());
            self.region(Some((label, false)));
            if case < 2 && self.random.usize(..3) == 0 {
                self.builder.fallthrough(&[]);
            }
        }
        self.builder.end();
    }

    fn repeat(&mut self) {
        let (counter, zero, bound) =
            (self.builder.module.add_local(Type::I32), self.builder.u32(0), self.bits(3));
        self.builder.store(counter, &[], zero);
        let (hint, has_continuing) =
            ([Hint::None, Hint::None, Hint::Unroll][self.random.usize(..3)], self.random.usize(..2) == 0);
        let label = self.builder.begin_loop(hint);
        let trips = self.load(counter);
        let (is_done, more) =
            (self.builder.binary(Op::UGe, trips, bound), self.builder.with_bits(Op::IAdd, trips, 1));
        self.builder.exit_if(is_done, label);
        self.builder.store(counter, &[], more);
        self.region(Some((label, true)));
        if has_continuing {
            self.builder.begin_continuing();
            let (visible, room) = (std::mem::take(&mut self.visible), std::mem::take(&mut self.room));
            self.region(None);
            (self.visible, self.room) = (visible, room);
        }
        self.builder.end();
    }
}
