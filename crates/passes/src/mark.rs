//! Works backwards from the side effects, to find what is asked of each instruction: which lanes
//! are live, which are `precise`, and whether it has to become a constant.
//!
//! A construct is live if something in it is. Then so are its condition and the jumps to it. An
//! instruction's demands only grow, and there are ten, so it runs in linear time. One walk from the end
//! meets most of them, and a worklist takes those that lead forward.

use prismc_base::{Id, Model};
use prismc_ir::{
    Detail, Effect, Flags, Function, Hint, Instruction, Label, Module, Op, Outline, Storage, Type, Value,
};

/// Live lanes in the low four bits, precise lanes in the next four, and then [`CONSTANT`] and [`WISH`].
type Demand = u16;

const LIVE: Demand = 0x00f;
const PRECISE: Demand = 0x0f0;
const PRECISE_SHIFT: u32 = PRECISE.trailing_zeros();
const CONSTANT: Demand = 0x100;
/// A constant isn't needed, but would make the code better.
const WISH: Demand = 0x200;
/// Times a mask of lanes, those lanes as both live and precise.
const EACH_LANE: Demand = 0x011;
/// Ends a list of instructions.
const LAST: u32 = u32::MAX;

/// The result of marking a function without calls.
pub struct Liveness {
    demands: Vec<Demand>,
    pub(crate) outline: Outline,
}

impl Liveness {
    pub fn new(module: &Module, function: &Function) -> Liveness {
        let count = function.instructions.len();
        let mut marker = Marker {
            module,
            function,
            liveness: Liveness { demands: vec![0; count], outline: Outline::new(function) },
            links: vec![LAST; count],
            stores: vec![(LAST, 0); module.variables.len()],
            reached: count,
            pending: Vec::with_capacity(64),
        };
        marker.scan();
        for index in (0..count).rev() {
            marker.reached = index;
            let mut next = (marker.liveness.demands[index] != 0).then_some(index);
            while let Some(index) = next {
                marker.propagate(index);
                next = marker.pending.pop();
            }
        }
        marker.liveness
    }

    /// A mask of the lanes that are read. Not zero for a live instruction without a value, and for
    /// the opening marker of a live construct.
    #[inline]
    pub fn lanes(&self, index: usize) -> u8 {
        (self.demands[index] & LIVE) as u8
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    pub(crate) fn is_precise(&self, index: usize) -> bool {
        self.demands[index] & PRECISE != 0
    }

    /// Marks the loops on which a needed constant depends, and tells whether any is new.
    pub(crate) fn request_unrolling(&self, function: &mut Function, fxc_limits: bool) -> bool {
        let mut requested = false;
        for (instruction, demand) in function.instructions.iter_mut().zip(&self.demands) {
            let hint = match instruction.hint() {
                _ if instruction.op != Op::Loop => continue,
                Hint::MustUnroll => continue,
                Hint::Keep if fxc_limits => continue,
                _ if demand & CONSTANT != 0 || demand & WISH != 0 && fxc_limits => Hint::MustUnroll,
                Hint::None if demand & WISH != 0 => Hint::Unroll,
                _ => continue,
            };
            instruction.detail = Detail::Hint(hint);
            requested = true;
        }
        requested
    }
}

struct Marker<'a> {
    module: &'a Module,
    function: &'a Function,
    liveness: Liveness,
    /// For a marker, the first jump to it. For a jump or a store, the next of its list. For a
    /// parameter or a result, its marker.
    links: Vec<u32>,
    /// For each variable, the first of its stores that wait for a load, and what loads have asked.
    stores: Vec<(u32, Demand)>,
    /// How far the walk has come.
    reached: usize,
    /// Instructions that the walk has passed, and whose demands have grown since.
    pending: Vec<usize>,
}

/// All that can be asked of some lanes.
fn all_of(lanes: u8) -> Demand {
    (Demand::from(lanes) * EACH_LANE) | CONSTANT | WISH
}

/// Asks of all lanes what `demand` asks of any.
fn spread(demand: Demand) -> Demand {
    let whole = |part| if demand & part != 0 { part } else { 0 };
    demand | whole(LIVE) | whole(PRECISE)
}

impl Marker<'_> {
    fn scan(&mut self) {
        let function = self.function;
        let mut marker = 0;
        for (index, instruction) in function.instructions.iter().enumerate() {
            match (instruction.op, instruction.op.effect()) {
                (Op::Parameter | Op::Result, _) => self.links[index] = marker,
                (_, Effect::Structure) => marker = index as u32,
                (Op::Store, _) if let Some(variable) = self.unseen_variable(instruction) => {
                    self.links[index] = std::mem::replace(&mut self.stores[variable].0, index as u32);
                }
                (Op::Exit | Op::Continue | Op::Fallthrough, _) => {
                    let destination =
                        self.liveness.outline.destination(function, index).expect("it is a jump");
                    self.links[index] = std::mem::replace(&mut self.links[destination], index as u32);
                }
                // A loop that never ends stays, or what follows it would be reached.
                (Op::Unreachable, _) => {
                    let ended = function.instructions[marker as usize]
                        .label()
                        .filter(|_| marker as usize + 1 == index);
                    if let Some(label) =
                        ended.filter(|label| function.instructions[label.index()].op == Op::Loop)
                    {
                        self.demand(label.index(), LIVE);
                    }
                }
                (_, Effect::Writes | Effect::Terminator) => self.demand(index, LIVE),
                (Op::LoadAddress, _) if instruction.flags.contains(Flags::VOLATILE) => {
                    self.demand(index, LIVE)
                }
                // A loop may do nothing but wait for another thread's store.
                (Op::Load | Op::ImageLoad, _) if self.is_coherent(instruction) => {
                    let is_loop = |label: &Label| function.instructions[label.index()].op == Op::Loop;
                    let innermost = self.liveness.outline.parents(index).find(is_loop);
                    innermost.into_iter().for_each(|label| self.demand(label.index(), LIVE));
                }
                _ => {}
            }
        }
    }

    fn is_coherent(&self, load: &Instruction) -> bool {
        let used = self.function.resource(self.function.operands(load)[0]);
        used.and_then(|used| self.module.variables[used.variable].resource()).is_some_and(|it| it.coherent)
    }

    /// The variable of an access, if only this shader can read it.
    fn unseen_variable(&self, instruction: &Instruction) -> Option<usize> {
        let variable = self.function.access(instruction)?.root.variable()?;
        matches!(self.module.variables[variable].storage, Storage::Local | Storage::Shared)
            .then(|| variable.index())
    }

    #[inline]
    fn demand(&mut self, index: usize, demand: Demand) {
        self.raise(index, demand & all_of(self.function.instructions[index].ty.mask()));
    }

    #[inline]
    fn raise(&mut self, index: usize, demand: Demand) {
        let known = &mut self.liveness.demands[index];
        if index >= self.reached && demand & !*known != 0 {
            self.pending.push(index);
        }
        *known |= demand;
    }

    #[inline]
    fn demand_value(&mut self, value: Value, demand: Demand) {
        if let Some(index) = value.instruction() {
            self.raise(index, demand & all_of(value.ty().mask()));
        }
    }

    fn demand_list(&mut self, mut link: u32, demand: Demand) {
        while link != LAST {
            self.demand(link as usize, demand);
            link = self.links[link as usize];
        }
    }

    fn propagate(&mut self, index: usize) {
        let function = self.function;
        let instruction = &function.instructions[index];
        let (demand, operands) = (self.liveness.demands[index], function.operands(instruction));
        if let Some(parent) = self.liveness.outline.parent(index) {
            // The way to a jump decides which values arrive.
            let decides =
                matches!(instruction.op.effect(), Effect::Terminator) || instruction.op.opens_construct();
            let is_way =
                decides && instruction.op != Op::Loop && function.instructions[parent.index()].op != Op::Loop;
            self.demand(parent.index(), if is_way { spread(demand) } else { LIVE });
        }
        match (instruction.op, instruction.detail) {
            (Op::Exit | Op::Continue | Op::Fallthrough, _) => {}
            (Op::Parameter | Op::Result, _) => self.propagate_arrivals(index, demand),
            (op, _) if op.opens_construct() => self.propagate_construct(Label::new(index), spread(demand)),
            (Op::Shuffle, Detail::Lanes(lanes)) => {
                for ((&source, lane), place) in operands.iter().zip(lanes).zip(0..) {
                    let asked = demand >> place & EACH_LANE;
                    if asked != 0 {
                        self.demand_value(source, asked << lane | demand & (CONSTANT | WISH));
                    }
                }
            }
            (Op::Precise, _) => self.demand_value(operands[0], demand | (demand & LIVE) << PRECISE_SHIFT),
            (Op::Store, Detail::Mask(mask)) => {
                self.demand_value(operands[0], spread(demand) & all_of(mask));
                operands[1..].iter().for_each(|&operand| self.demand_value(operand, spread(demand)));
            }
            (op, _) => {
                let keeps_lanes =
                    op.is_lanewise() || op == Op::Bitcast && operands[0].ty().lanes == instruction.ty.lanes;
                let asked = if keeps_lanes { demand } else { spread(demand) };
                operands.iter().for_each(|&operand| self.demand_value(operand, asked));
                if matches!(op, Op::Load | Op::Atomic) {
                    self.propagate_memory(instruction, spread(demand));
                }
                if let Some(operand) = self.constant_operand(instruction) {
                    self.demand_value(operand, LIVE | CONSTANT);
                } else if op == Op::Insert && self.module.profile.model < Model(6, 0) {
                    self.demand_value(operands[1], LIVE | WISH);
                }
            }
        }
    }

    fn propagate_construct(&mut self, label: Label, demand: Demand) {
        let function = self.function;
        for &condition in function.operands(&function.instructions[label.index()]) {
            self.demand_value(condition, demand);
        }
        let (mut marker, end) = (label.index(), self.liveness.outline.end(label));
        loop {
            self.demand_list(self.links[marker], demand);
            if marker == end {
                break;
            }
            marker = self.liveness.outline.next_marker(marker);
        }
    }

    fn propagate_arrivals(&mut self, index: usize, demand: Demand) {
        let function = self.function;
        let marker = self.links[index] as usize;
        let label = function.instructions[marker].label().map_or(marker, Label::index);
        self.demand(label, spread(demand));
        let mut jump = self.links[marker];
        while jump != LAST {
            let passed = function.operands(&function.instructions[jump as usize]);
            self.demand_value(passed[index - marker - 1], demand);
            jump = self.links[jump as usize];
        }
        for &initial in function.operands(&function.instructions[index]) {
            self.demand_value(initial, demand);
        }
    }

    /// A load or an atomic asks of all stores to its variable what is asked of it.
    fn propagate_memory(&mut self, instruction: &Instruction, demand: Demand) {
        let Some(variable) = self.unseen_variable(instruction) else { return };
        let (first, known) = self.stores[variable];
        if demand & !known != 0 {
            self.stores[variable].1 |= demand;
            self.demand_list(first, demand);
        }
    }

    /// The operand that Direct3D, and in part Vulkan, needs to be a constant.
    fn constant_operand(&self, instruction: &Instruction) -> Option<Value> {
        let operands = self.function.operands(instruction);
        let model = self.module.profile.model;
        match instruction.op {
            Op::Sample | Op::SampleLevel | Op::SampleGradient => Some(operands[3]),
            Op::Gather if model < Model(5, 0) => Some(operands[3]),
            Op::ImageLoad => Some(operands[2]),
            Op::Element if model < Model(5, 1) => Some(operands[1]),
            // A handle has to trace to its declaration.
            Op::Select if instruction.ty == Type::HANDLE => Some(operands[0]),
            Op::Load if instruction.ty == Type::HANDLE => operands.get(1).copied(),
            _ => None,
        }
    }
}
