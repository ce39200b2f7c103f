//! Models 1 to 3, described to the machine's passes.

use prismc_d3d::Keyword;
use prismc_d3d::d3dbc::{File, Opcode, Register};

use crate::machine::{self, Lane, Modifier, ONE};

pub(super) type Code = machine::Code<Operator>;
pub(super) type Operation = machine::Operation<Operator>;

/// All of an instruction but its operands. `Nop` stands for control flow that `rep` implies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Operator {
    pub(super) opcode: Opcode,
    pub(super) controls: u8,
}

impl Operator {
    pub(super) fn with(opcode: Opcode, control: impl Keyword) -> Self {
        Operator { opcode, controls: control.code() as u8 }
    }

    /// Whether one instruction reads only one lane of its source.
    pub(super) fn is_scalar(self) -> bool {
        matches!(self.opcode, Opcode::Rcp | Opcode::Rsq | Opcode::Exp | Opcode::Log)
    }

    pub(super) fn samples(self) -> bool {
        matches!(self.opcode, Opcode::Tex | Opcode::TexLdl | Opcode::TexLdd)
    }

    /// Whether its destination has to be another register than this source.
    pub(super) fn clobbers(self, source: usize) -> bool {
        matches!((self.opcode, source), (Opcode::Lrp, 0 | 2) | (Opcode::SinCos, 0))
    }
}

impl From<Opcode> for Operator {
    fn from(opcode: Opcode) -> Self {
        Operator { opcode, controls: 0 }
    }
}

/// A register that isn't a temporary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fixed {
    pub(super) register: Register,
    /// An output of one number, which is written without a mask.
    pub(super) is_scalar: bool,
}

impl From<Register> for Fixed {
    fn from(register: Register) -> Self {
        Fixed { register, is_scalar: false }
    }
}

impl machine::Opcode for Operator {
    type Register = Fixed;

    const MOVE: Self = Operator { opcode: Opcode::Mov, controls: 0 };

    fn is_commutative(self) -> bool {
        matches!(self.opcode, Opcode::Add | Opcode::Mul | Opcode::Mad | Opcode::Min | Opcode::Max)
    }

    fn can_saturate(self) -> bool {
        !self.samples() && !matches!(self.opcode, Opcode::Frc | Opcode::SinCos)
    }

    fn can_write(self, output: Fixed) -> bool {
        output.register.file == File::Color && self.opcode != Opcode::SinCos
            || !self.clobbers(0) && !self.samples()
    }

    fn consumes_outputs(self) -> bool {
        false
    }

    /// The IR's builder has done this for whole vectors. What is left are the constant lanes of others.
    fn simplify(self, sources: &[(Lane, Modifier)], precise: bool) -> Option<Lane> {
        use Lane::Literal;
        if sources.iter().any(|source| source.1 != Modifier::default()) {
            return None;
        }
        let float = |number: f32| (number.is_normal() || number == 0.0).then(|| Literal(number.to_bits()));
        match (self.opcode, sources) {
            (Opcode::Cmp, &[(Literal(test), _), (then, _), (otherwise, _)]) => {
                Some(if f32::from_bits(test) >= 0.0 { then } else { otherwise })
            }
            (Opcode::Cmp, &[_, (then, _), (otherwise, _)]) if then == otherwise => Some(then),
            (_, &[(a, _), (b, _)]) => match (self.opcode, a, b) {
                (Opcode::Mul, other, Literal(ONE)) | (Opcode::Mul, Literal(ONE), other) => Some(other),
                (Opcode::Add, Literal(a), Literal(b)) => float(f32::from_bits(a) + f32::from_bits(b)),
                (Opcode::Mul, Literal(a), Literal(b)) => float(f32::from_bits(a) * f32::from_bits(b)),
                _ if precise => None,
                (Opcode::Add, other, Literal(0)) | (Opcode::Add, Literal(0), other) => Some(other),
                (Opcode::Mul, _, Literal(0)) | (Opcode::Mul, Literal(0), _) => Some(Literal(0)),
                _ => None,
            },
            _ => None,
        }
    }
}
