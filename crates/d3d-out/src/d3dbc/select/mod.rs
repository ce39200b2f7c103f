//! IR to machine code, in which everything is a float: an integer is a whole one, and a `bool` is 0 or 1.
//!
//! Each value is built in that plain form. A reader that has a better way, as a `cmp` has for the outcome
//! of a comparison, looks through it, and the machine prunes what is left unread.

mod arithmetic;
mod flow;
mod integers;
mod logic;
mod memory;
mod textures;
mod unsigned;

use std::cell::OnceCell;

use arrayvec::ArrayVec;
use prismc_base::{Diagnostic, Error, Result};
use prismc_d3d::d3dbc::{self, Opcode};
use prismc_ir::{
    Constant, Detail, Flags, Function, Instruction, Module, Op, Outline, Scalar, Value, VariableId,
};
use prismc_passes::Liveness;
use rustc_hash::FxHashMap;

use super::Options;
use super::limits::{Limits, MOST_SAMPLERS};
use super::literals::Literals;
use super::operator::{Code, Operator};
use super::varyings::Varyings;
use crate::machine::{Builder, Lane, Source, Vector};
pub(super) use flow::opposite;

pub(super) struct Selection {
    pub(super) code: Code,
    pub(super) literals: Literals,
    pub(super) varyings: Varyings,
    /// Their declarations.
    pub(super) samplers: Vec<d3dbc::Instruction>,
}

pub(super) fn select(
    module: &Module,
    limits: &Limits,
    options: Options,
    position_offset: Option<u16>,
) -> Result<Selection> {
    let function = &module.functions[module.entry];
    let mut selector = Selector {
        module,
        function,
        limits,
        options,
        position_offset,
        outline: Outline::new(function),
        liveness: Liveness::new(module, function),
        code: Builder::new(function.instructions.len()),
        literals: Literals::new(module, limits, position_offset),
        varyings: Varyings::new(module, limits, options)?,
        values: vec![Vector::default(); function.instructions.len()],
        flow: flow::State::default(),
        samplers: Default::default(),
        tables: FxHashMap::default(),
        angles: FxHashMap::default(),
        wrapped: OnceCell::new(),
    };
    selector.region(0)?;
    let Selector { code, literals, varyings, samplers, .. } = selector;
    let samplers = samplers
        .into_iter()
        .zip(0..)
        .filter_map(|(texture, index)| Some(d3dbc::Instruction::declare_sampler(texture?, index)))
        .collect();
    Ok(Selection { code: code.finish(), literals, varyings, samplers })
}

struct Selector<'a> {
    module: &'a Module,
    function: &'a Function,
    limits: &'a Limits,
    options: Options,
    position_offset: Option<u16>,
    outline: Outline,
    liveness: Liveness,
    code: Builder<Operator>,
    literals: Literals,
    varyings: Varyings,
    /// The live lanes of each instruction.
    values: Vec<Vector>,
    flow: flow::State,
    /// The type of each sampler that is used.
    samplers: [Option<d3dbc::TextureType>; MOST_SAMPLERS],
    /// The first register of each table that has been defined.
    tables: FxHashMap<VariableId, u16>,
    /// The cosine and the sine of each angle that a `sincos` has taken, and the region where it did.
    angles: FxHashMap<Lane, (Vector, usize)>,
    /// Whether each instruction may hold a large unsigned constant, once an unsigned op has asked.
    wrapped: OnceCell<Vec<bool>>,
}

impl Selector<'_> {
    fn instruction(&mut self, index: usize, instruction: &Instruction) -> Result<()> {
        let (operands, live) = (self.function.operands(instruction), self.liveness.lanes(index));
        self.code.precise = instruction.flags.contains(Flags::PRECISE);
        let scalars = || operands.iter().map(|operand| operand.ty().scalar).chain([instruction.ty.scalar]);
        if scalars().any(|scalar| matches!(scalar.bits(), 8 | 16 | 64)) {
            return Err(self.lacks("types that aren't 32 bits wide"));
        }
        let is_infinite = |constant: &Constant| {
            constant.ty.scalar.is_float() && (0..4).any(|lane| !constant.float(lane).is_finite())
        };
        if self.options.fxc_limits
            && operands.iter().filter_map(|&operand| self.module.constants.get(operand)).any(is_infinite)
        {
            return Err(self.lacks("infinite or NaN constants").with_code(4579));
        }
        self.values[index] = match (instruction.op, instruction.detail) {
            (Op::Shuffle, Detail::Lanes(lanes)) => {
                let lane = |(&source, lane): (&Value, u8)| self.lanes(source, 0xf)[usize::from(lane)];
                operands.iter().zip(lanes).map(lane).collect::<Vector>().masked(live)
            }
            (Op::Element | Op::Nop, _) => return Ok(()),
            (Op::Load, _) => self.load(instruction, operands)?.masked(live),
            (Op::Store, Detail::Mask(mask)) => return self.store(operands, mask),
            (Op::Discard, _) => {
                self.discard(operands[0]);
                return Ok(());
            }
            (Op::Sample | Op::SampleLevel | Op::SampleGradient, _) => {
                self.sample(instruction, operands, live)?
            }
            (Op::Ddx | Op::Ddy, _) if self.limits.has_derivatives && self.lacks_neighbours(operands[0]) => {
                let error = self.error(3526, "a derivative can't be taken where pixels leave a loop apart");
                return Err(error.with_help("take it before the loop, or give the loop a constant bound"));
            }
            (Op::Dot | Op::Any | Op::All, _) => self.reduce(instruction.op, operands).into(),
            (Op::FAdd | Op::Mad, _) if let Some(dots) = self.sum_as_dots(index, live) => dots,
            (op, _) if op.is_lanewise() => {
                let mut sources: ArrayVec<Source, 4> =
                    operands.iter().map(|&operand| self.source(operand, live)).collect();
                let chosen =
                    self.reads_wrapped(op, operands).then(|| self.unwrap_sources(op, operands, &mut sources));
                let built = (chosen.flatten().map(|chosen| self.code.value_of(chosen)))
                    .or_else(|| self.arithmetic(op, &sources))
                    .or_else(|| self.logic(instruction, &sources))
                    .or_else(|| self.integers(instruction, &sources));
                built.ok_or_else(|| self.lacks_op(op))?
            }
            (op, _) => return Err(self.lacks_op(op)),
        };
        Ok(())
    }

    /// The lanes of a value that are in `mask`. What nothing has written is zero.
    fn lanes(&self, value: Value, mask: u8) -> Vector {
        let lanes = match (value.instruction(), self.module.constants.get(value)) {
            (Some(index), _) if !self.values[index].is_empty() => self.values[index],
            (_, Some(constant)) => {
                (0..value.ty().lanes.into()).map(|lane| Lane::Literal(as_float(constant, lane))).collect()
            }
            _ => (0..value.ty().lanes).map(|_| Lane::Unused).collect(),
        };
        lanes.map(|lane| if lane.is_used() { lane } else { Lane::Literal(0) }).masked(mask)
    }

    fn scalar(&self, value: Value) -> Lane {
        self.lanes(value, 1)[0]
    }

    fn source(&self, value: Value, mask: u8) -> Source {
        self.code.floats(self.lanes(value, mask))
    }

    fn apply(&mut self, opcode: Opcode, sources: &[Source]) -> Source {
        self.code.lanewise(opcode.into(), sources).into()
    }

    fn lacks(&self, what: &str) -> Error {
        self.limits.lacks(self.code.position, what)
    }

    fn lacks_op(&self, op: Op) -> Error {
        use Op::*;
        match op {
            Not | And | Or | Xor | Shl | UShr | SShr | Bitcast => {
                self.lacks("operations on bits").with_code(3535)
            }
            Ddx | Ddy | DdxCoarse | DdyCoarse | DdxFine | DdyFine => self.lacks("such derivatives"),
            _ => self.lacks(&format!("instruction for `{}`", op.name())),
        }
    }

    fn error(&self, code: u16, message: &str) -> Error {
        Diagnostic::error(self.code.position, message).with_code(code)
    }
}

/// The bits of the float that stands for one lane.
fn as_float(constant: &Constant, lane: usize) -> u32 {
    match constant.ty.scalar {
        Scalar::F32 => constant.bits[lane] as u32,
        Scalar::Bool => f32::from(constant.bits[lane] != 0).to_bits(),
        _ => (constant.signed(lane) as f32).to_bits(),
    }
}

/// A number in each lane that `like` uses.
fn filled(like: Source, number: f32) -> Source {
    like.lanes.filled(number.to_bits()).into()
}

fn is_all(source: Source, number: f32) -> bool {
    source.lanes.all_literals(|bits| f32::from_bits(source.modifier.apply(bits)) == number)
}
