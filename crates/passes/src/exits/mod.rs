//! Lowers jumps that leave several constructs to what targets have: the end of an `if` arm, and
//! `break` and `continue` of the innermost loop or switch. Blocks vanish.
//!
//! An inlined `return` is an exit from a block, so early returns and the jumps of a structurized
//! graph share this pass. In order of preference:
//!
//! 1. An exit in tail position just ends its region.
//! 2. When one arm of an `if` leaves, the rest of the region moves into the other arm.
//! 3. A jump out of a loop or switch sets the selector and breaks. After each loop or switch that it
//!    really crosses, a *trampoline* tests the selector and jumps on.
//! 4. After any other construct that really holds an exit, a *guard* skips what follows. Guards run
//!    in sequence, so a thousand early returns nest no deeper than two.
//!
//! ```text
//! ^f = block                       loop
//!     loop                             if a { selector = f; break }
//!         if a { exit ^f }     =>  end
//!     end                          if selector == 0 { A }
//!     A                            selector = 0
//! end
//! ```
//!
//! The selector is zero in normal flow. Values that cross the new control flow go through locals,
//! and `specialize` rebuilds SSA afterwards. That also removes each store that no test reads.

mod jumps;
mod regions;
mod selector;
mod values;

use prismc_base::Id;
use prismc_ir::{Builder, Function, Instruction, Label, Module, Op, Outline};

use regions::Frame;
use selector::Selector;
use values::Carriers;

pub(crate) struct Lowering {
    pub(crate) function: Function,
    /// The `End`s that a trampoline follows, in order.
    trampolines: Vec<usize>,
}

/// None if all of the function's jumps are native already.
pub(crate) fn lower(module: &mut Module, source: &Function) -> Option<Lowering> {
    if is_native(source) {
        return None;
    }
    let mut builder = Builder::new(module, source.name.as_str());
    let outline = Outline::new(source);
    let mut lowerer = Lowerer {
        selector: Selector::new(&mut builder, source),
        carriers: Carriers::new(source),
        builder,
        source,
        exit_counts: count_exits(source),
        outline: &outline,
        frames: vec![Frame::function()],
        next: 0,
        trampolines: Vec::new(),
    };
    while let Some(instruction) = source.instructions.get(lowerer.next) {
        lowerer.visit(instruction);
    }
    Some(Lowering { function: lowerer.builder.finish(), trampolines: lowerer.trampolines })
}

/// The nested program, where the closing line of each construct that needs a trampoline says so.
pub(crate) fn print(module: &Module, source: &Function, lowering: Option<&Lowering>) -> String {
    let (function, trampolines) =
        lowering.map_or((source, &[][..]), |done| (&done.function, &done.trampolines));
    prismc_ir::print_function(module, function, |index| {
        trampolines.binary_search(&index).ok().map(|_| "trampoline")
    })
}

fn is_native(function: &Function) -> bool {
    // For each open construct: itself, the innermost loop or switch, and the innermost loop.
    let mut open = Vec::new();
    function.instructions.iter().enumerate().all(|(index, instruction)| {
        let (own, breakable, looping) = open.last().copied().unwrap_or_default();
        let label = Some(Label::new(index));
        match instruction.op {
            Op::Block => return false,
            Op::Exit => return instruction.label() == own || instruction.label() == breakable,
            Op::Continue => return instruction.label() == looping,
            Op::If => open.push((label, breakable, looping)),
            Op::Switch => open.push((label, label, looping)),
            Op::Loop => open.push((label, label, label)),
            Op::End => drop(open.pop()),
            _ => {}
        }
        true
    })
}

/// For each opening marker, how many exits target it.
fn count_exits(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.instructions.len()];
    for exit in function.instructions.iter().filter(|instruction| instruction.op == Op::Exit) {
        counts[exit.label().expect("an exit has a target").index()] += 1;
    }
    counts
}

struct Lowerer<'a> {
    builder: Builder<'a>,
    source: &'a Function,
    outline: &'a Outline,
    exit_counts: Vec<u32>,
    selector: Selector,
    carriers: Carriers,
    /// The function's own region, and then the open constructs.
    frames: Vec<Frame>,
    /// The index of the instruction to visit next.
    next: usize,
    trampolines: Vec<usize>,
}

impl Lowerer<'_> {
    fn visit(&mut self, instruction: &Instruction) {
        let index = self.next;
        self.next += 1;
        self.builder.position = instruction.position;
        match instruction.op {
            Op::Nop | Op::Parameter | Op::Result => {}
            op if op.opens_construct() => {
                self.open_guard();
                self.begin(Label::new(index));
            }
            op if op.effect() == prismc_ir::Effect::Terminator => {
                self.terminate(index);
                self.end_region();
            }
            _ => {
                self.open_guard();
                let operands = self.carriers.operands(&mut self.builder, self.source, index);
                let value = self.builder.copy(instruction, &operands);
                self.builder.flags = prismc_ir::Flags::empty();
                self.carriers.define(index, value);
            }
        }
    }
}
