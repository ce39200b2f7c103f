//! Reads inputs and writes outputs.
//!
//! A register may hold several elements, and each element is a variable of its own. So a register
//! that is chosen at run time becomes a choice among those that the shader declares as indexed.

use prismc_base::{Result, Stage};
use prismc_d3d::code::{File, Instruction, Opcode, Operand};
use prismc_ir::{Detail, Hint, Op, Scalar, Type, Value, Values};

use super::Lifter;
use super::lanes::{self, Lane, Lanes};
use super::signatures::{Port, Side};
use crate::{invalid, lanes_of, require};

/// Outputs that were written since the last jump. Waiting lets each be stored once, whole.
#[derive(Default)]
pub(super) struct Pending(Vec<(Port, [Option<Lane>; 4])>);

/// `eval_snapped` takes its offsets from a grid of this many places across the pixel.
const GRID: f64 = 16.0;

impl Lifter<'_, '_> {
    /// `picks` are lanes of the register.
    pub(super) fn read_varying(&mut self, operand: &Operand, side: Side, picks: &[u8]) -> Result<Lanes> {
        if operand.file != File::Input {
            self.store_outputs();
        }
        let vertices = self.registers.signatures.side(side).vertices;
        require(operand.dimensions == 1 + u8::from(vertices.is_some()), "wrong count of indices")?;
        let mut path = vertices.map(|_| self.index(operand, 0)).transpose()?;
        if path
            .and_then(|vertex| self.builder.known(vertex))
            .is_some_and(|it| Some(it) >= vertices.map(u64::from))
        {
            // An index in a register may be wrong where the code never runs.
            require(operand.relative[0].is_some(), "there is no such vertex")?;
            path = Some(self.builder.u32(0));
        }
        self.choose(operand, side, picks, |lifter, port| {
            lifter.builder.load(port.ty, port.variable, path.as_slice())
        })
    }

    pub(super) fn evaluate(&mut self, instruction: &Instruction) -> Result<()> {
        self.require_stage(Stage::Pixel, instruction)?;
        let (destination, input) = (&instruction.operands[0], &instruction.operands[1]);
        require(input.file == File::Input && input.dimensions == 1, "only an input can be evaluated")?;
        let (op, place) = match instruction.opcode {
            Opcode::EvalCentroid => (Op::InterpolateCentroid, None),
            Opcode::EvalSampleIndex => {
                (Op::InterpolateSample, Some(self.read(&instruction.operands[2], 1, Scalar::I32)?))
            }
            _ => {
                let steps = self.read(&instruction.operands[2], 0b11, Scalar::I32)?;
                let steps = self.sign_extend(steps, 4);
                let steps = self.builder.convert(Op::SToF, steps, Scalar::F32);
                (Op::InterpolateOffset, Some(self.builder.with_float(Op::FMul, steps, 1.0 / GRID)))
            }
        };
        let Some(mask) = super::operands::written(destination) else { return Ok(()) };
        let picks = super::operands::picks(input, mask);
        let values = self.choose(input, Side::Input, &picks, |lifter, port| {
            let varying = lifter.builder.module.variables[port.variable].varying();
            if !port.ty.scalar.is_float() || varying.is_some_and(|varying| varying.builtin.is_some()) {
                return lifter.builder.load(port.ty, port.variable, &[]);
            }
            let operands: Values = std::iter::once(port.variable.into()).chain(place).collect();
            lifter.builder.emit(op, port.ty, &operands, Detail::None)
        })?;
        let value = lanes::join(&mut self.builder, &values, Scalar::F32);
        let value = self.modify(value, input.modifier);
        self.write_result(instruction, destination, &lanes::split(value))
    }

    /// Gives lanes of the register that the operand's last index names.
    fn choose(
        &mut self,
        operand: &Operand,
        side: Side,
        picks: &[u8],
        mut fetch: impl FnMut(&mut Self, Port) -> Value,
    ) -> Result<Lanes> {
        let index = self.index(operand, usize::from(operand.dimensions) - 1)?;
        if let Some(register) = self.builder.known(index) {
            return Ok(self.gather(side, register as u32, picks, &mut fetch));
        }
        let mut chosen: Option<Value> = None;
        for register in self.indexed_registers(side) {
            let values = self.gather(side, register, picks, &mut fetch);
            let builder = &mut self.builder;
            let scalar = chosen.map_or(lanes::common_scalar(builder, &values), |first| first.ty().scalar);
            let value =
                lanes::join(builder, &values, if scalar == Scalar::F32 { scalar } else { Scalar::I32 });
            let matches = builder.with_bits(Op::IEq, index, register.into());
            chosen = Some(chosen.map_or(value, |earlier| builder.select(matches, value, earlier)));
        }
        chosen.map(lanes::split).ok_or_else(|| invalid("no register of this kind is declared"))
    }

    /// A lane that no element has is zero. FXC's swizzles name such lanes where they don't matter.
    fn gather(
        &mut self,
        side: Side,
        register: u32,
        picks: &[u8],
        fetch: &mut impl FnMut(&mut Self, Port) -> Value,
    ) -> Lanes {
        let mut fetched = [None; 4];
        let mut pick = |&lane: &u8| match self.registers.signatures.side(side).find(register, lane) {
            Some(port) => {
                let value = fetched[usize::from(port.first_lane)].get_or_insert_with(|| fetch(self, port));
                (*value, lane - port.first_lane)
            }
            None => (self.builder.zero(Type::F32), 0),
        };
        picks.iter().map(&mut pick).collect()
    }

    fn indexed_registers(&self, side: Side) -> impl Iterator<Item = u32> + use<> {
        let signature = self.registers.signatures.side(side);
        let used = signature.ports.iter().fold(0_u32, |used, port| used | 1 << port.register);
        let registers = if signature.indexed & used == 0 { used } else { signature.indexed & used };
        (0..u32::BITS).filter(move |register| registers >> register & 1 == 1)
    }

    /// `values` has one lane for each of `mask`.
    pub(super) fn write_output(&mut self, operand: &Operand, mask: u8, values: &[Lane]) -> Result<()> {
        require(operand.dimensions == 1, "wrong count of indices")?;
        let index = self.index(operand, 0)?;
        if let Some(register) = self.builder.known(index) {
            let is_declared = self.hold_output(register as u32, mask, values);
            return require(is_declared || operand.relative[0].is_some(), "the output is not declared");
        }
        self.store_outputs();
        self.builder.begin_switch(index, Hint::None);
        for register in self.indexed_registers(self.context.outputs) {
            let number = self.builder.u32(register);
            self.builder.begin_case(&[number]);
            self.hold_output(register, mask, values);
            self.store_outputs();
        }
        self.builder.end();
        Ok(())
    }

    /// Returns whether any element has the lanes. A geometry shader's streams share their registers
    /// and `emit` spoils them all, so every stream's element gets the value.
    pub(super) fn hold_output(&mut self, register: u32, mask: u8, values: &[Lane]) -> bool {
        let (ports, pending) =
            (&self.registers.signatures.side(self.context.outputs).ports, &mut self.pending.0);
        let mut is_declared = false;
        for &port in ports.iter().filter(|port| port.register == register && port.mask() & mask != 0) {
            let held = match pending.iter().position(|held| held.0.variable == port.variable) {
                Some(index) => &mut pending[index],
                None => pending.push_mut((port, [None; 4])),
            };
            for (lane, &value) in lanes_of(mask).zip(values).filter(|pair| port.mask() >> pair.0 & 1 == 1) {
                held.1[usize::from(lane - port.first_lane)] = Some(value);
            }
            is_declared = true;
        }
        is_declared
    }

    pub(super) fn store_outputs(&mut self) {
        for (port, held) in self.pending.0.drain(..) {
            let (builder, held) = (&mut self.builder, &held[..port.ty.lanes.into()]);
            let filler = *held.iter().flatten().next().expect("a pending output has a lane");
            let whole: Lanes = held.iter().map(|lane| lane.unwrap_or(filler)).collect();
            let mask = held.iter().rev().fold(0, |mask, lane| mask << 1 | u8::from(lane.is_some()));
            let value = lanes::join(builder, &whole, port.ty.scalar);
            let path = self.context.control_point.map(|number| builder.load(Type::I32, number, &[]));
            builder.store_lanes(port.variable, path.as_slice(), value, mask);
        }
    }

    /// The control point phase that FXC leaves out: each output is the input of the same register.
    pub(super) fn pass_control_point(&mut self) {
        let number = self.context.control_point.expect("this is the control point phase");
        let vertex = self.builder.load(Type::I32, number, &[]);
        for port in self.registers.signatures.side(Side::Output).ports.clone() {
            let picks: Vec<u8> = lanes_of(port.mask()).collect();
            let values = self.gather(Side::Input, port.register, &picks, &mut |lifter, input| {
                lifter.builder.load(input.ty, input.variable, &[vertex])
            });
            self.hold_output(port.register, port.mask(), &values);
        }
    }

    pub(super) fn emit(&mut self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        self.require_stage(Stage::Geometry, instruction)?;
        let stream = instruction.operands.first().map_or(0, |stream| stream.values[0]);
        require(stream < self.builder.module.settings.streams.into(), "the stream is not declared")?;
        if !matches!(instruction.opcode, Cut | CutStream) {
            self.store_outputs();
            self.builder.effect(Op::Emit, &[], Detail::Index(stream));
        }
        if !matches!(instruction.opcode, Emit | EmitStream) {
            self.builder.effect(Op::Cut, &[], Detail::Index(stream));
        }
        Ok(())
    }
}
