//! The instructions of shader models 4.0 to 5.1.
//!
//! Declarations are instructions like any other: an opcode, [`Control`] fields, operands and plain
//! words, in the shape that the opcode's [`Row`] gives.
//!
//! ```
//! use prismc_d3d::code::{File, Instruction, Interpolation, Opcode, Operand, SystemName};
//!
//! // dcl_input_ps_siv linear noperspective v0.xy, position
//! let position = Instruction::new(Opcode::DclInputPsSiv, [Operand::new(File::Input, &[0]).mask(0b11)])
//!     .with(Interpolation::NoPerspective)
//!     .with_words([SystemName::Position as u32]);
//! assert_eq!(position.get(), Some(Interpolation::NoPerspective));
//! ```
//!
//! In model 5.1 a resource is declared with three indices (its range's number, its first register
//! and its last) and used with two (the range's number and the register).

mod controls;
mod message;
mod opcode;
mod operand;
mod read;
mod tokens;
mod write;

pub use controls::*;
pub(crate) use message::Message;
pub use opcode::{Class, Kind, Opcode, Part, Row};
pub use operand::{File, Modifier, Operand, Precision, Relative, Selection, Swizzle};
use prismc_base::{Model, Stage};
use smallvec::SmallVec;

/// What a `SHDR` or `SHEX` chunk holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub stage: Stage,
    pub model: Model,
    pub instructions: Vec<Instruction>,
}

impl Program {
    /// Whether resources are declared as ranges in register spaces.
    pub fn has_spaces(&self) -> bool {
        self.model >= Model(5, 1)
    }

    pub fn global_flags(&self) -> GlobalFlags {
        let declaration = self.instructions.iter().find(|each| each.opcode == Opcode::DclGlobalFlags);
        declaration.and_then(Instruction::get).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The opcode token's [`Control`] fields, in place.
    pub controls: u32,
    /// The constant texel offset of a sample or a load, each from -8 to 7.
    pub texel_offset: Option<[i8; 3]>,
    /// From model 5.0 on, an access repeats its resource's dimension and structure stride.
    pub resource_dimension: Option<(Dimension, u16)>,
    pub return_types: Option<[ReturnType; 4]>,
    /// As many as the opcode's row says.
    pub operands: SmallVec<[Operand; 4]>,
    /// What follows the operands: at least as many as the row's [`Part`]s take.
    pub words: SmallVec<[u32; 4]>,
    /// Where it began in the file that it was read from. Only errors use it.
    pub offset: u32,
}

impl Instruction {
    #[inline]
    pub fn new(opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Self {
        Self {
            opcode,
            controls: 0,
            texel_offset: None,
            resource_dimension: None,
            return_types: None,
            operands: operands.into_iter().collect(),
            words: SmallVec::new(),
            offset: 0,
        }
    }

    /// Sets a field of the opcode token.
    pub fn with<C: Control>(mut self, value: C) -> Self {
        self.set(value);
        self
    }

    pub fn with_words(mut self, words: impl IntoIterator<Item = u32>) -> Self {
        self.words.extend(words);
        self
    }

    pub fn set<C: Control>(&mut self, value: C) {
        self.controls = self.controls & !C::MASK | value.encode();
    }

    /// A field of the opcode token, or `None` if its bits mean nothing.
    #[inline]
    pub fn get<C: Control>(&self) -> Option<C> {
        C::decode(self.controls)
    }

    #[inline]
    pub fn saturates(&self) -> bool {
        self.opcode.row().has_result() && self.get() == Some(ResultFlags::SATURATE)
    }

    /// Whether only Direct3D's debug layer runs it.
    pub(crate) fn needs_debug_layer(&self) -> bool {
        match self.opcode {
            Opcode::CustomData => self.get() == Some(DataClass::Message),
            opcode => matches!(opcode, Opcode::Abort | Opcode::DebugBreak),
        }
    }

    #[inline]
    pub fn destinations(&self) -> &[Operand] {
        &self.operands[..self.opcode.row().destinations.into()]
    }

    #[inline]
    pub fn sources(&self) -> &[Operand] {
        &self.operands[self.opcode.row().destinations.into()..]
    }
}
