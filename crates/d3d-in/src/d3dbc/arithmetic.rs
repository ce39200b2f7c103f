//! Instructions that compute from registers.

use prismc_base::Result;
use prismc_d3d::d3dbc::{Comparison, Instruction, Opcode, Source};
use prismc_ir::{Op, Type, Value, Values};

use super::{Lifter, VECTOR};
use crate::invalid;

/// The largest power of `lit`, which has eight bits before the point and eight after.
const LARGEST_SHININESS: f64 = 127.9961;

/// The lanes of a matrix instruction's vector, and its rows.
pub(super) fn matrix(opcode: Opcode) -> Option<(u8, u8)> {
    Some(match opcode {
        Opcode::M4x4 => (4, 4),
        Opcode::M4x3 => (4, 3),
        Opcode::M3x4 => (3, 4),
        Opcode::M3x3 => (3, 3),
        Opcode::M3x2 => (3, 2),
        _ => return None,
    })
}

impl Lifter<'_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) -> Result<Value> {
        let sources = &instruction.sources;
        let count = match instruction.opcode {
            Opcode::SetP => return self.compare(instruction),
            opcode if let Some(shape) = matrix(opcode) => {
                return self.transform(&sources[0], sources[1], shape);
            }
            // The others are scratch registers, or the coefficients of a series.
            Opcode::Sgn | Opcode::SinCos => 1,
            _ => sources.len(),
        };
        let operands = sources[..count].iter().map(|source| self.read(source)).collect::<Result<Values>>()?;
        Ok(self
            .lanewise(instruction.opcode, &operands)
            .unwrap_or_else(|| self.mixing(instruction.opcode, &operands)))
    }

    fn lanewise(&mut self, opcode: Opcode, operands: &[Value]) -> Option<Value> {
        use Opcode::*;
        let builder = &mut self.builder;
        let op = match (opcode, operands) {
            (Mov, _) => return Some(operands[0]),
            (MovA, _) => Op::Round,
            (Add, _) => Op::FAdd,
            (Sub, _) => Op::FSub,
            (Mul, _) => Op::FMulLegacy,
            (Min, _) => Op::FMin,
            (Max, _) => Op::FMax,
            (Abs, _) => Op::FAbs,
            (Frc, _) => Op::Fract,
            (Sgn, _) => Op::FSign,
            (Dsx, _) => Op::Ddx,
            (Dsy, _) => Op::Ddy,
            (Mad, &[left, right, addend]) => return Some(self.mad(left, right, addend)),
            (Lrp, &[share, end, start]) => {
                let distance = builder.binary(Op::FSub, end, start);
                return Some(self.mad(share, distance, start));
            }
            (Slt | Sge, _) => {
                let holds = builder.apply(if opcode == Slt { Op::FLt } else { Op::FGe }, operands);
                let (one, zero) = (builder.float(VECTOR, 1.0), builder.zero(VECTOR));
                return Some(builder.select(holds, one, zero));
            }
            (Cmp, &[test, then, otherwise]) => {
                let holds = builder.with_float(Op::FGe, test, 0.0);
                return Some(builder.select(holds, then, otherwise));
            }
            (Cnd, &[test, then, otherwise]) => {
                let half = builder.float(VECTOR, 0.5);
                let holds = builder.binary(Op::FLt, half, test);
                return Some(builder.select(holds, then, otherwise));
            }
            _ => return None,
        };
        Some(builder.apply(op, operands))
    }

    /// An instruction on scalars reads `w`, which matters where the swizzle doesn't repeat one lane.
    fn mixing(&mut self, opcode: Opcode, operands: &[Value]) -> Value {
        use Opcode::*;
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let (scalar, one) = (self.builder.lane(first, 3), self.builder.float(Type::F32, 1.0));
        let builder = &mut self.builder;
        match opcode {
            Rcp => builder.unary(Op::Rcp, scalar),
            Rsq => self.of_magnitude(Op::Rsqrt, scalar),
            Log | LogP => self.of_magnitude(Op::Log2, scalar),
            ExpP if self.state.version.model.0 == 1 => {
                let whole = builder.unary(Op::Floor, scalar);
                let parts = [(Op::Exp2, whole), (Op::Fract, scalar), (Op::Exp2, scalar)];
                let [x, y, z] = parts.map(|(op, operand)| builder.unary(op, operand));
                builder.concatenate(&[x, y, z, one])
            }
            Exp | ExpP => builder.unary(Op::Exp2, scalar),
            Pow => {
                let exponent = builder.lane(last, 3);
                self.power(scalar, exponent)
            }
            SinCos => {
                let [cosine, sine] = [Op::Cos, Op::Sin].map(|op| builder.unary(op, scalar));
                builder.concatenate(&[cosine, sine, one, one])
            }
            Dp3 => self.dot(first, last, 3),
            Dp4 => self.dot(first, last, 4),
            Dp2Add => {
                let (addend, product) = (builder.lane(last, 3), self.dot(first, operands[1], 2));
                self.builder.binary(Op::FAdd, product, addend)
            }
            Nrm => {
                let xyz = builder.truncate(first, 3);
                let square = builder.binary(Op::Dot, xyz, xyz);
                let scale = builder.unary(Op::Rsqrt, square);
                let scale = builder.splat(scale, 4);
                builder.binary(Op::FMulLegacy, first, scale)
            }
            Crs => {
                let [ahead, behind] = [(first, last), (last, first)].map(|(left, right)| {
                    let (left, right) =
                        (builder.swizzle(left, &[1, 2, 0, 3]), builder.swizzle(right, &[2, 0, 1, 3]));
                    builder.binary(Op::FMulLegacy, left, right)
                });
                builder.binary(Op::FSub, ahead, behind)
            }
            Dst => {
                let product = builder.binary(Op::FMulLegacy, first, last);
                builder.shuffle([(one, 0), (product, 1), (first, 2), (last, 3)])
            }
            Lit => self.lighting(first),
            _ => unreachable!("`Lifter::instruction` sends only arithmetic here"),
        }
    }

    fn lighting(&mut self, source: Value) -> Value {
        let builder = &mut self.builder;
        let [diffuse, specular, exponent] = [0, 1, 3].map(|lane| builder.lane(source, lane));
        let [zero, one, low, high] =
            [0.0, 1.0, -LARGEST_SHININESS, LARGEST_SHININESS].map(|number| builder.float(Type::F32, number));
        let [is_lit, shines] = [diffuse, specular].map(|cosine| builder.binary(Op::FLt, zero, cosine));
        let (shines, exponent) =
            (builder.binary(Op::And, is_lit, shines), builder.apply(Op::FClamp, &[exponent, low, high]));
        let highlight = self.power(specular, exponent);
        let (diffuse, highlight) =
            (self.builder.select(is_lit, diffuse, zero), self.builder.select(shines, highlight, zero));
        self.builder.concatenate(&[one, diffuse, highlight, one])
    }

    fn transform(&mut self, vector: &Source, mut row: Source, (lanes, rows): (u8, u8)) -> Result<Value> {
        let vector = self.read(vector)?;
        let mut products = [self.builder.zero(Type::F32); 4];
        for product in &mut products[..rows.into()] {
            let coefficients = self.read(&row)?;
            *product = self.dot(vector, coefficients, lanes);
            row.register.index += 1;
        }
        Ok(self.builder.concatenate(&products))
    }

    /// Four `bool`s.
    pub(super) fn compare(&mut self, instruction: &Instruction) -> Result<Value> {
        let (left, right) = (self.read(&instruction.sources[0])?, self.read(&instruction.sources[1])?);
        let (op, operands) = match instruction.get().ok_or_else(|| invalid("unknown comparison"))? {
            Comparison::Equal => (Op::FEq, [left, right]),
            Comparison::NotEqual => (Op::FNe, [left, right]),
            Comparison::Less => (Op::FLt, [left, right]),
            Comparison::Greater => (Op::FLt, [right, left]),
            Comparison::GreaterEqual => (Op::FGe, [left, right]),
            Comparison::LessEqual => (Op::FGe, [right, left]),
        };
        Ok(self.builder.apply(op, &operands))
    }

    /// Of the first `lanes`. Zeroing each factor where the other is zero keeps it one `dot`.
    pub(super) fn dot(&mut self, left: Value, right: Value, lanes: u8) -> Value {
        let builder = &mut self.builder;
        let (left, right) = (builder.truncate(left, lanes), builder.truncate(right, lanes));
        let mut guarded = |factor: Value, other: Value| {
            let (vanishes, zero) = (builder.with_float(Op::FEq, other, 0.0), builder.zero(factor.ty()));
            builder.select(vanishes, zero, factor)
        };
        let factors =
            if left == right { [left, right] } else { [guarded(left, right), guarded(right, left)] };
        builder.apply(Op::Dot, &factors)
    }

    pub(super) fn mad(&mut self, left: Value, right: Value, addend: Value) -> Value {
        let product = self.builder.binary(Op::FMulLegacy, left, right);
        self.builder.binary(Op::FAdd, product, addend)
    }

    /// How `ps_1_x` divides.
    pub(super) fn quotient_or_one(&mut self, dividend: Value, divisor: Value) -> Value {
        let builder = &mut self.builder;
        let (is_zero, one) = (builder.with_float(Op::FEq, divisor, 0.0), builder.float(dividend.ty(), 1.0));
        let quotient = builder.binary(Op::FDiv, dividend, divisor);
        builder.select(is_zero, one, quotient)
    }

    /// Anything to the power of zero is one.
    fn power(&mut self, base: Value, exponent: Value) -> Value {
        let logarithm = self.of_magnitude(Op::Log2, base);
        let scaled = self.builder.binary(Op::FMulLegacy, logarithm, exponent);
        self.builder.unary(Op::Exp2, scaled)
    }

    fn of_magnitude(&mut self, op: Op, value: Value) -> Value {
        let magnitude = self.builder.unary(Op::FAbs, value);
        self.builder.unary(op, magnitude)
    }
}
