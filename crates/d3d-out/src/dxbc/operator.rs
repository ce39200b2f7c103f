//! Models 4 and 5, described to the machine's passes.

use prismc_d3d::code::{Class, Control, File, Kind, Opcode, Precision};

use crate::machine::{self, Lane, Modifier, ONE};

pub(super) type Code = machine::Code<Operator>;
pub(super) type Operation = machine::Operation<Operator>;

pub(super) const TRUE: u32 = u32::MAX;

/// All of an instruction but its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Operator {
    pub(super) opcode: Opcode,
    /// Whether the result is the second of two destinations. The other one is `null`.
    pub(super) second: bool,
    pub(super) texel_offset: [i8; 3],
    pub(super) controls: u32,
}

impl Operator {
    pub(super) const fn new(opcode: Opcode) -> Self {
        Operator { opcode, second: false, texel_offset: [0; 3], controls: 0 }
    }

    pub(super) const fn second(opcode: Opcode) -> Self {
        Operator { second: true, ..Operator::new(opcode) }
    }

    pub(super) fn with(self, control: impl Control) -> Self {
        Operator { controls: self.controls | control.encode(), ..self }
    }
}

impl From<Opcode> for Operator {
    fn from(opcode: Opcode) -> Self {
        Operator::new(opcode)
    }
}

/// A register that isn't a temporary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Register {
    pub(super) file: File,
    /// How many of the indices count.
    pub(super) dimensions: u8,
    pub(super) indices: [u32; 3],
    pub(super) precision: Precision,
    pub(super) non_uniform: bool,
    /// Of an output.
    pub(super) stream: u8,
}

impl Register {
    pub(super) fn new(file: File, given: &[u32]) -> Self {
        let mut indices = [0; 3];
        indices[..given.len()].copy_from_slice(given);
        let (dimensions, precision) = (given.len() as u8, Precision::Full);
        Register { file, dimensions, indices, precision, non_uniform: false, stream: 0 }
    }
}

impl machine::Opcode for Operator {
    type Register = Register;

    const MOVE: Self = Operator::new(Opcode::Mov);

    fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(self.opcode, Add | Mul | Mad | Min | Max | Eq | Ne | And | Or | Xor)
            || matches!(self.opcode, IAdd | IMul | IMad | IMin | IMax | UMin | UMax | IEq | INe)
    }

    fn can_saturate(self) -> bool {
        let row = self.opcode.row();
        matches!(self.opcode, Opcode::Mov | Opcode::MovC | Opcode::Rcp)
            || row.kinds()[0] == Kind::Float && matches!(row.class, Class::Float | Class::Rounding)
    }

    fn can_write(self, output: Register) -> bool {
        use Class::*;
        let row = self.opcode.row();
        let is_arithmetic = matches!(row.class, Float | Int | Uint | Rounding | Conversion | Move | Select);
        (is_arithmetic || output.file == File::Output) && !row.kinds().contains(&Kind::Double)
    }

    fn consumes_outputs(self) -> bool {
        self.opcode.row().class == Class::Emit
    }

    /// The IR's builder has done this for whole vectors. What is left are the constant lanes of others.
    fn simplify(self, sources: &[(Lane, Modifier)], precise: bool) -> Option<Lane> {
        use Lane::Literal;
        if let (Opcode::MovC, &[_, then, otherwise]) = (self.opcode, sources) {
            return (then == otherwise && then.1 == Modifier::default()).then_some(then.0);
        }
        let &[(a, first), (b, second)] = sources else { return None };
        if first != Modifier::default() || second != Modifier::default() {
            return None;
        }
        let float = |number: f32| number.is_normal().then(|| Literal(number.to_bits()));
        match (self.opcode, a, b) {
            (Opcode::IAdd, Literal(a), Literal(b)) => Some(Literal(a.wrapping_add(b))),
            (Opcode::IAdd | Opcode::Or, other, Literal(0)) | (Opcode::And, other, Literal(TRUE)) => {
                Some(other)
            }
            (Opcode::IAdd | Opcode::Or, Literal(0), other) | (Opcode::And, Literal(TRUE), other) => {
                Some(other)
            }
            _ if precise => None,
            (Opcode::Add, other, Literal(0)) | (Opcode::Add, Literal(0), other) => Some(other),
            (Opcode::Mul, other, Literal(ONE)) | (Opcode::Mul, Literal(ONE), other) => Some(other),
            (Opcode::Mul, _, Literal(0)) | (Opcode::Mul, Literal(0), _) => Some(Literal(0)),
            (Opcode::Add, Literal(a), Literal(b)) => float(f32::from_bits(a) + f32::from_bits(b)),
            (Opcode::Mul, Literal(a), Literal(b)) => float(f32::from_bits(a) * f32::from_bits(b)),
            _ => None,
        }
    }
}
