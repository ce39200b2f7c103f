//! Constructs to blocks, and parameters and results to phis.
//!
//! Every jump but a loop's back edge goes forward, so when a block starts, all that leads to it is
//! known. A loop's header has exactly two predecessors, and its phis get their second value later.
//!
//! A region that holds nothing but a jump gets no block. So `if (c) break;` is one conditional branch.

use prismc_base::Id as _;
use prismc_ir::{Function, Hint, Label, Op, Outline, Type};
use spirv::{LoopControl, Op as Spv, SelectionControl};

use crate::Version;
use crate::binary::{Assembler, Id, Ids};
use crate::writer::Writer;

/// What the end of a function does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Return,
    /// Leaves a block open, for more code. The function has no earlier `return`.
    GoOn,
}

/// Ends the block that [`Ending::GoOn`] left open, as the function that was written last would have.
pub(crate) fn write_held_ending(Writer { function, out, .. }: &mut Writer<'_>) {
    match function.instructions.last() {
        Some(last) if last.op == Op::Terminate => terminate(out),
        _ => out.effect(Spv::Return, &[]),
    }
}

/// Starts code that runs only if `condition` holds. The caller ends it, and begins the block that is returned.
pub(crate) fn begin_guard(out: &mut Assembler, condition: Id) -> Id {
    let (body, merge) = (out.id(), out.id());
    out.effect(Spv::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
    out.effect(Spv::BranchConditional, &[condition, body, merge]);
    out.begin_block(body);
    merge
}

/// A block that hasn't started, and the jumps to it.
#[derive(Default)]
struct Join {
    label: Id,
    /// For each jump, its block and then its values.
    edges: Vec<Id>,
}

impl Join {
    fn new(out: &mut Assembler) -> Join {
        Join { label: out.id(), edges: Vec::new() }
    }

    fn add(&mut self, block: Id, values: &[Id]) -> Id {
        self.edges.push(block);
        self.edges.extend_from_slice(values);
        self.label
    }

    /// Starts the block, and gives what arrives there. One edge takes no phi: after a loop, SPIRV-Cross would lose it.
    fn begin(&self, out: &mut Assembler, types: impl ExactSizeIterator<Item = Type>) -> Ids {
        out.begin_block(self.label);
        let edges = self.edges.chunks_exact(types.len() + 1);
        let merge = |(place, ty): (usize, Type)| {
            let operands: Ids = edges.clone().flat_map(|edge| [edge[place + 1], edge[0]]).collect();
            match *operands {
                [] => out.splat(ty, 0),
                [value, _] => value,
                _ => out.emit(Spv::Phi, ty, &operands),
            }
        };
        types.enumerate().map(merge).collect()
    }
}

struct Construct {
    label: Label,
    merge: Join,
    /// The regions that are yet to start, the next one last. `None` is one that has no block. For a
    /// loop, this is its continue target.
    regions: Vec<Option<Join>>,
    /// A loop's header, and where its first phi is in the code.
    header: (Id, usize),
}

pub(super) struct Flow {
    outline: Outline,
    open: Vec<Construct>,
    ending: Ending,
    /// How many `Continuing` regions are open.
    continuing: usize,
}

/// The words of a phi with two predecessors, and the place of its second value.
const HEADER_PHI_WORDS: usize = 7;
const BACK_EDGE_VALUE: usize = 5;

impl Flow {
    pub(super) fn new(function: &Function, ending: Ending) -> Flow {
        Flow { outline: Outline::new(function), open: Vec::new(), ending, continuing: 0 }
    }

    pub(super) fn is_between_trips(&self) -> bool {
        self.continuing > 0
    }

    /// Writes the marker or terminator at `index`, and gives the index of what to write next.
    pub(super) fn write(&mut self, writer: &mut Writer<'_>, index: usize) -> usize {
        let function = writer.function;
        let is_last = index + 1 == function.instructions.len();
        match function.instructions[index].op {
            Op::If => {
                self.begin_if(writer, index);
                return self.begin_region(writer, index);
            }
            Op::Switch => self.begin_switch(writer, index),
            Op::Loop => return self.begin_loop(writer, index),
            Op::Continuing => {
                self.continuing += 1;
                return self.begin_region(writer, index);
            }
            Op::Else | Op::Case | Op::Default => return self.begin_region(writer, index),
            Op::End => return self.end(writer, index),
            Op::Exit | Op::Continue | Op::Fallthrough => {
                let target = self.jump(writer, index);
                writer.out.effect(Spv::Branch, &[target]);
            }
            _ if is_last && self.ending == Ending::GoOn => {}
            Op::Return => writer.out.effect(Spv::Return, &[]),
            Op::Terminate => terminate(&mut writer.out),
            Op::Unreachable if self.is_between_trips() => self.lead_onward(writer),
            Op::Unreachable => writer.out.effect(Spv::Unreachable, &[]),
            op => unreachable!("the passes leave no `{}` here", op.name()),
        }
        index + 1
    }

    fn open(&mut self, out: &mut Assembler, index: usize) -> Id {
        let merge = Join::new(out);
        let label = merge.label;
        self.open.push(Construct { label: Label::new(index), merge, regions: Vec::new(), header: (0, 0) });
        label
    }

    fn innermost(&mut self) -> &mut Construct {
        self.open.last_mut().expect("a construct is open")
    }

    /// The marker that a region leads to, if it holds nothing but a jump.
    fn bare_jump(&self, function: &Function, marker: usize) -> Option<usize> {
        let is_bare = matches!(function.instructions[marker + 1].op, Op::Exit | Op::Continue);
        self.outline.destination(function, marker + 1).filter(|_| is_bare)
    }

    fn begin_if(&mut self, writer: &mut Writer<'_>, index: usize) {
        let (function, end) = (writer.function, self.outline.end(Label::new(index)));
        let instruction = &function.instructions[index];
        let markers = [index, self.outline.next_marker(index)];
        let [then, otherwise] = markers.map(|marker| self.bare_jump(function, marker));
        let leaves_loop = |marker: Option<usize>| {
            let target = marker.and_then(|marker| function.instructions[marker + 1].label());
            target.is_some_and(|target| function.instructions[target.index()].op == Op::Loop)
        };
        let is_test = then == Some(end) && leaves_loop(otherwise.and(Some(markers[1])))
            || otherwise == Some(end) && leaves_loop(then.and(Some(markers[0])));
        // A phi can't tell two edges from one block apart.
        let skipped = [is_test || then == Some(end) && otherwise != then, is_test || otherwise == Some(end)];

        let merge = self.open(&mut writer.out, index);
        let [then, otherwise] = [0, 1].map(|arm| self.enter(writer, markers[arm], skipped[arm]));
        self.innermost().regions.reverse();
        let condition = writer.id(function.operands(instruction)[0]);
        if !is_test {
            writer.out.effect(Spv::SelectionMerge, &[merge, selection_control(instruction.hint())]);
        }
        writer.out.effect(Spv::BranchConditional, &[condition, then, otherwise]);
    }

    /// Adds the edge from a construct's header to one of its regions, and gives its target.
    fn enter(&mut self, writer: &mut Writer<'_>, marker: usize, is_skipped: bool) -> Id {
        if is_skipped {
            self.innermost().regions.push(None);
            return self.jump(writer, marker + 1);
        }
        let mut region = Join::new(&mut writer.out);
        let initial = initial_values(writer, marker);
        let label = region.add(writer.out.block, &initial);
        self.innermost().regions.push(Some(region));
        label
    }

    fn begin_switch(&mut self, writer: &mut Writer<'_>, index: usize) {
        let (function, label) = (writer.function, Label::new(index));
        let instruction = &function.instructions[index];
        let selector = function.operands(instruction)[0];
        let merge = self.open(&mut writer.out, index);
        let mut operands = vec![writer.id(selector), 0];
        for marker in self.outline.markers(label).skip(1).collect::<Vec<_>>() {
            let constants = function.operands(&function.instructions[marker]);
            let is_skipped = constants.is_empty()
                && self.bare_jump(function, marker) == Some(self.outline.end(label))
                && function.instructions[marker - 1].op != Op::Fallthrough;
            let target = self.enter(writer, marker, is_skipped);
            if constants.is_empty() {
                operands[1] = target;
            }
            for bits in constants.iter().filter_map(|&constant| writer.known(constant)) {
                operands.push(bits as u32);
                operands.extend((selector.ty().scalar.bits() == 64).then_some((bits >> 32) as u32));
                operands.push(target);
            }
        }
        self.innermost().regions.reverse();
        writer.out.effect(Spv::SelectionMerge, &[merge, selection_control(instruction.hint())]);
        writer.out.effect(Spv::Switch, &operands);
    }

    fn begin_loop(&mut self, writer: &mut Writer<'_>, index: usize) -> usize {
        let (function, initial) = (writer.function, initial_values(writer, index));
        let merge = self.open(&mut writer.out, index);
        let out = &mut writer.out;
        let (before, header, body, continuing) = (out.block, out.id(), out.id(), Join::new(out));
        out.effect(Spv::Branch, &[header]);
        out.begin_block(header);
        self.innermost().header = (header, out.code.words.len());
        let parameters = function.receivers(index);
        for (parameter, initial) in parameters.clone().zip(initial) {
            writer.values[parameter] =
                out.emit(Spv::Phi, function.instructions[parameter].ty, &[initial, before, 0, 0]);
        }
        let control = match function.instructions[index].hint() {
            Hint::Keep => LoopControl::DONT_UNROLL,
            Hint::Unroll | Hint::MustUnroll => LoopControl::UNROLL,
            Hint::None | Hint::Flatten => LoopControl::NONE,
        };
        out.effect(Spv::LoopMerge, &[merge, continuing.label, control.bits()]);
        out.effect(Spv::Branch, &[body]);
        out.begin_block(body);
        self.innermost().regions.push(Some(continuing));
        parameters.end
    }

    fn begin_region(&mut self, writer: &mut Writer<'_>, marker: usize) -> usize {
        match self.innermost().regions.pop().expect("each region was entered") {
            Some(region) => receive(writer, &region, marker),
            None => self.outline.next_marker(marker),
        }
    }

    fn end(&mut self, writer: &mut Writer<'_>, index: usize) -> usize {
        let (function, mut construct) = (writer.function, self.open.pop().expect("a construct is open"));
        let opening = construct.label.index();
        // Only a loop without a `Continuing` has a region left.
        if let Some(continuing) = construct.regions.pop().flatten() {
            let values = continuing.begin(&mut writer.out, received_types(function, opening));
            let header = close_back_edge(&mut writer.out, construct.header, &values);
            writer.out.effect(Spv::Branch, &[header]);
        } else if function.instructions[opening].op == Op::Loop {
            self.continuing -= 1;
        }
        receive(writer, &construct.merge, index)
    }

    /// Ends a block that nothing reaches. Between trips, even that has to lead to the back edge.
    fn lead_onward(&mut self, writer: &mut Writer<'_>) {
        let (function, out, label) = (writer.function, &mut writer.out, self.innermost().label);
        let repeats =
            function.instructions[label.index()].op == Op::Loop && self.innermost().regions.is_empty();
        let marker = if repeats { label.index() } else { self.outline.end(label) };
        let zeros: Ids = received_types(function, marker).map(|ty| out.splat(ty, 0)).collect();
        let target = match self.innermost() {
            construct if repeats => close_back_edge(out, construct.header, &zeros),
            construct => construct.merge.add(out.block, &zeros),
        };
        out.effect(Spv::Branch, &[target]);
    }

    /// Adds the edge of the jump at `index`, from the current block, and gives its target.
    fn jump(&mut self, writer: &mut Writer<'_>, index: usize) -> Id {
        let instruction = &writer.function.instructions[index];
        let values = writer.ids(writer.function.operands(instruction));
        let construct = match instruction.label() {
            Some(label) => {
                let depth = self.open.partition_point(|open| open.label < label);
                &mut self.open[depth]
            }
            None => self.innermost(),
        };
        match (instruction.op, construct.regions.last_mut()) {
            (Op::Exit, _) => construct.merge.add(writer.out.block, &values),
            (_, Some(Some(next))) => next.add(writer.out.block, &values),
            _ => close_back_edge(&mut writer.out, construct.header, &values),
        }
    }
}

pub(super) fn terminate(out: &mut Assembler) {
    out.effect(if out.version < Version::V1_6 { Spv::Kill } else { Spv::TerminateInvocation }, &[]);
}

fn selection_control(hint: Hint) -> u32 {
    match hint {
        Hint::Keep => SelectionControl::DONT_FLATTEN.bits(),
        Hint::Flatten => SelectionControl::FLATTEN.bits(),
        _ => SelectionControl::NONE.bits(),
    }
}

/// What the parameters after a marker hold when the region is entered from its header.
fn initial_values(writer: &mut Writer<'_>, marker: usize) -> Ids {
    let function = writer.function;
    let initial = |index| writer.id(function.operands(&function.instructions[index])[0]);
    function.receivers(marker).map(initial).collect()
}

fn received_types(function: &Function, marker: usize) -> impl ExactSizeIterator<Item = Type> {
    function.instructions[function.receivers(marker)].iter().map(|receiver| receiver.ty)
}

/// Starts the block after a marker, and gives the index of its first ordinary instruction.
fn receive(writer: &mut Writer<'_>, join: &Join, marker: usize) -> usize {
    let receivers = writer.function.receivers(marker);
    let values = join.begin(&mut writer.out, received_types(writer.function, marker));
    writer.values[receivers.clone()].copy_from_slice(&values);
    receivers.end
}

/// Completes a header's phis with what comes from the current block, and gives the header.
fn close_back_edge(out: &mut Assembler, (header, first_phi): (Id, usize), values: &[Id]) -> Id {
    for (phi, &value) in out.code.words[first_phi..].chunks_exact_mut(HEADER_PHI_WORDS).zip(values) {
        phi[BACK_EDGE_VALUE..].copy_from_slice(&[value, out.block]);
    }
    header
}
