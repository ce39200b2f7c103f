//! Chooses machine operations for the IR of one entry point.
//!
//! A value is a list of lanes, so shuffles and bit casts take no instruction, and neither do loads of
//! inputs and constants. A `bool` is all ones or all zeros. A value of 64 bits is two lists: its low
//! words and its high words.

mod address;
mod arithmetic;
mod buffers;
mod doubles;
mod flow;
mod images;
mod model4;
mod products;
mod registers;

use prismc_base::{Diagnostic, Error, Model, Result, Stage};
use prismc_d3d::code::{File, GlobalFlags, Opcode, SyncFlags};
use prismc_ir::{
    Barrier, Detail, Effect, Flags, Function, Instruction, Module, Op, Outline, Scalar, Type, Value,
};
use prismc_passes::Liveness;
use rustc_hash::FxHashMap;

use super::Interface;
use super::operator::{Code, Operator, Register};
use super::storage::LocalArrays;
use crate::machine::{Builder, Lane, PlaceId, Reading, Source, Vector};

pub(super) fn select(interface: &mut Interface<'_>, function: &Function) -> Result<(Code, LocalArrays)> {
    let (module, count) = (interface.module, function.instructions.len());
    let mut is_read = vec![false; count];
    let operands = function.instructions.iter().flat_map(|instruction| function.operands(instruction));
    operands.filter_map(|operand| operand.instruction()).for_each(|index| is_read[index] = true);
    let liveness = Liveness::new(module, function);
    let mut selector = Selector {
        interface,
        module,
        function,
        liveness: &liveness,
        outline: liveness.outline(),
        is_read,
        code: Builder::new(count),
        lows: vec![Vector::default(); count],
        highs: FxHashMap::default(),
        statuses: FxHashMap::default(),
        leading: Vec::new(),
        arrays: LocalArrays::default(),
        recent: Default::default(),
    };
    selector.region(0)?;
    Ok((selector.code.finish(), selector.arrays))
}

/// Which word of each lane is meant. Only values of 64 bits have a high one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Half {
    Low,
    High,
}

pub(super) fn halves(ty: Type) -> impl Iterator<Item = Half> + Clone {
    [Half::Low, Half::High].into_iter().take(1 + usize::from(ty.scalar.bits() == 64))
}

/// One word of each lane of a constant. What is undefined is unused.
pub(super) fn constant_lanes(module: &Module, value: Value, half: Half) -> Vector {
    let constant = module.constants.get(value).expect("it is a constant");
    let lane = |(&bits, lane): (&u64, u8)| match half {
        _ if constant.undefined >> lane & 1 == 1 => Lane::Unused,
        _ if constant.ty.scalar == Scalar::Bool => Lane::Literal((bits as u32).wrapping_neg()),
        Half::Low => Lane::Literal(bits as u32),
        Half::High => Lane::Literal((bits >> 32) as u32),
    };
    constant.lanes().iter().zip(0..).map(lane).collect()
}

struct Selector<'a, 'm> {
    interface: &'a mut Interface<'m>,
    module: &'m Module,
    function: &'a Function,
    liveness: &'a Liveness,
    outline: &'a Outline,
    /// Whether each instruction's value is an operand anywhere.
    is_read: Vec<bool>,
    code: Builder<Operator>,
    lows: Vec<Vector>,
    highs: FxHashMap<usize, Vector>,
    /// The status of each sparse read.
    statuses: FxHashMap<usize, Vector>,
    /// Of the loops around here, the `Continuing` markers whose regions lead their loops.
    leading: Vec<usize>,
    arrays: LocalArrays,
    recent: buffers::Recent,
}

/// The instruction that is being selected.
#[derive(Clone, Copy)]
struct Site<'a> {
    index: usize,
    op: Op,
    ty: Type,
    flags: Flags,
    detail: Detail,
    operands: &'a [Value],
    /// The lanes of its value that are read.
    live: u8,
}

impl Selector<'_, '_> {
    /// Any instruction but a marker or a terminator.
    fn instruction(&mut self, index: usize, instruction: &Instruction) -> Result<()> {
        use Op::*;
        let Instruction { op, ty, flags, detail, .. } = *instruction;
        let (operands, live) = (self.function.operands(instruction), self.liveness.lanes(index));
        let site = Site { index, op, ty, flags, detail, operands, live };
        self.code.precise = flags.contains(Flags::PRECISE);
        self.interface.has_precise |= self.code.precise;
        if flags.contains(Flags::RELAXED) {
            self.interface.flags |= GlobalFlags::MINIMUM_PRECISION;
        }
        let has =
            |test: fn(Scalar) -> bool| test(ty.scalar) || operands.iter().any(|it| test(it.ty().scalar));
        if has(|scalar| matches!(scalar.bits(), 8 | 16)) {
            return Err(self.lacks("types of 8 or 16 bits"));
        }
        // Model 4 has no such flag. It can still move a double's words, and `limits` refuses the rest.
        if self.model() >= Model(5, 0) && has(|scalar| scalar == Scalar::F64) {
            self.interface.flags |= GlobalFlags::DOUBLES;
        }
        if op != Store && (op.effect() == Effect::Writes || op == ImageLoad) {
            self.recent.forget_writable();
        }
        match (op, detail) {
            (Shuffle, Detail::Lanes(lanes)) => self.shuffle(site, lanes),
            (Bitcast, _) => self.bitcast(site),
            (Select, _) => halves(ty).for_each(|half| self.choice(site, half)),
            (Element, _) => {}
            (Load, _) => self.load(site)?,
            (Store, Detail::Mask(mask)) => self.store(site, mask)?,
            _ if has(|scalar| scalar == Scalar::I64) => return Err(self.lacks("64-bit integers")),
            _ if has(|scalar| scalar == Scalar::F64) => self.double(site)?,
            (Discard, _) => self.discard(operands[0]),
            (Barrier, Detail::Barrier(barrier)) => self.barrier(barrier)?,
            (Emit | Cut, Detail::Index(stream)) => self.emit(op, stream),
            _ => self.lows[index] = self.compute(site)?,
        }
        Ok(())
    }

    fn compute(&mut self, site: Site<'_>) -> Result<Vector> {
        use Op::*;
        match (site.op, site.detail) {
            (Atomic, Detail::Atomic(atomic)) => self.atomic(site, atomic),
            (BufferLength, _) => self.buffer_length(site),
            (CounterIncrement | CounterDecrement, _) => self.count(site),
            (Sample | SampleLevel | SampleGradient, _) => self.sample(site),
            (Gather, Detail::Index(channel)) => self.gather(site, channel as u8),
            (ImageLoad, _) => self.image_load(site),
            (ImageStore, _) => self.image_store(site),
            (QueryLevel | ImageSize | ImageLevels | ImageSamples | SamplePosition, _) => self.query(site),
            (Status | IsResident, _) => Ok(self.status(site)),
            (InterpolateCentroid | InterpolateSample | InterpolateOffset, _) => self.interpolate(site),
            _ => self.arithmetic(site),
        }
    }

    /// A value's lanes, of which those that nothing has written are unused.
    fn written(&self, value: Value, half: Half) -> Vector {
        match (value.instruction(), half) {
            (Some(index), Half::Low) => self.lows[index],
            (Some(index), Half::High) => self.highs[&index],
            (None, _) => constant_lanes(self.module, value, half),
        }
    }

    /// The lanes in a mask, to compute with. What nothing has written is zero.
    fn words(&self, value: Value, half: Half, mask: u8) -> Vector {
        self.written(value, half)
            .map(|lane| if lane.is_used() { lane } else { Lane::Literal(0) })
            .masked(mask)
    }

    fn lanes(&self, value: Value, mask: u8) -> Vector {
        self.words(value, Half::Low, mask)
    }

    fn whole(&self, value: Value) -> Source {
        Source::from(self.lanes(value, 0xf)).read(Reading::Whole)
    }

    fn scalar(&self, value: Value) -> Lane {
        self.lanes(value, 1)[0]
    }

    fn define(&mut self, index: usize, half: Half, lanes: Vector) {
        match half {
            Half::Low => self.lows[index] = lanes,
            Half::High => drop(self.highs.insert(index, lanes)),
        }
    }

    /// A value's words in the order of memory. Those of lanes outside the mask are unused.
    fn in_memory_order(&self, value: Value, mask: u8) -> impl Iterator<Item = Lane> {
        let positions = 0..usize::from(value.ty().lanes);
        positions.flat_map(move |at| halves(value.ty()).map(move |half| self.words(value, half, mask)[at]))
    }

    fn define_from_memory(&mut self, site: Site<'_>, words: &[Lane]) {
        for (half, first) in halves(site.ty).zip(0..) {
            let lanes = words.iter().copied().skip(first).step_by(halves(site.ty).count());
            self.define(site.index, half, lanes.collect());
        }
    }

    fn shuffle(&mut self, site: Site<'_>, lanes: [u8; 4]) {
        for half in halves(site.ty) {
            let lane = |(position, &source)| match site.live >> position & 1 {
                0 => Lane::Unused,
                _ => self.written(source, half)[usize::from(lanes[position])],
            };
            self.define(site.index, half, site.operands.iter().enumerate().map(lane).collect());
        }
    }

    fn bitcast(&mut self, site: Site<'_>) {
        let words: smallvec::SmallVec<[Lane; 8]> = self.in_memory_order(site.operands[0], 0xf).collect();
        self.define_from_memory(site, &words);
    }

    fn place(&mut self, register: Register) -> PlaceId {
        self.code.place(register, [None; 3])
    }

    fn barrier(&mut self, barrier: Barrier) -> Result<()> {
        let mut flags = SyncFlags::empty();
        if self.module.profile.stage == Stage::Compute {
            let waits = barrier.intersects(Barrier::WAIT_GROUP);
            flags.set(SyncFlags::UAV_GLOBAL, barrier.contains(Barrier::RESOURCES));
            flags
                .set(SyncFlags::UAV_GROUP, flags.is_empty() && barrier.contains(Barrier::RESOURCES_IN_GROUP));
            // An instruction that waits has to name some memory too.
            flags
                .set(SyncFlags::GROUP_SHARED, barrier.contains(Barrier::SHARED) || waits && flags.is_empty());
            flags.set(SyncFlags::THREADS, waits);
        } else if barrier.contains(Barrier::WAIT_GROUP) {
            return Err(self.lacks("barriers that wait for other invocations"));
        } else if barrier.intersects(Barrier::RESOURCES | Barrier::RESOURCES_IN_GROUP) {
            flags = SyncFlags::UAV_GLOBAL;
        }
        if !flags.is_empty() {
            self.code.effect(Operator::new(Opcode::Sync).with(flags), &[]);
        }
        Ok(())
    }

    fn emit(&mut self, op: Op, stream: u32) {
        let [plain, to_stream] = if op == Op::Emit {
            [Opcode::Emit, Opcode::EmitStream]
        } else {
            [Opcode::Cut, Opcode::CutStream]
        };
        if self.model() < Model(5, 0) {
            return self.code.effect(plain.into(), &[]);
        }
        let stream = Lane::Fixed(self.place(Register::new(File::Stream, &[stream])), 0);
        self.code.effect(to_stream.into(), &[stream.into()]);
    }

    fn model(&self) -> Model {
        self.module.profile.model
    }

    fn lacks(&self, what: &str) -> Error {
        Diagnostic::unsupported(self.code.position, format!("{} has no {what}", self.module.profile))
            .with_code(4532)
    }
}

/// So many lanes of a register, from `first` on.
fn lanes_of(place: PlaceId, first: u8, count: u8) -> Vector {
    (first..first + count).map(|lane| Lane::Fixed(place, lane)).collect()
}
