//! Direct3D 9's bytecode, of shader models 1 to 3.
//!
//! A file is a version token, instructions and an end token. Declarations, constants and comments
//! are instructions like any other, and the [`ConstantTable`] is stored in a comment.
//!
//! ```
//! use prismc_base::Profile;
//! use prismc_d3d::d3dbc::{File, Instruction, Opcode, Program, Register, Version};
//!
//! // mov oC0, c0
//! let (color, constant) = (Register::new(File::Color, 0), Register::new(File::Constant, 0));
//! let copy = Instruction::new(Opcode::Mov, Some(color.mask(0xf)), [constant.whole()]);
//! let version = Version::of(Profile::parse("ps_2_0")?);
//! let bytes = Program { version, instructions: vec![copy] }.write();
//! assert_eq!(Program::read(&bytes)?.slots().total(), 1);
//! # Ok::<(), prismc_base::Error>(())
//! ```

pub mod constants;
pub mod level9;
mod opcode;
mod operand;
mod tokens;

use std::fmt;

pub use constants::ConstantTable;
pub use level9::Level9;
pub use opcode::{Comparison, Lookup, Opcode, TextureType, Usage};
pub use operand::{Destination, File, Modifier, Register, Relative, ResultFlags, Source};
use prismc_base::{Model, Profile, Stage, Variant};
use smallvec::SmallVec;

use crate::Keyword;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub version: Version,
    /// Without the end token.
    pub instructions: Vec<Instruction>,
}

/// What the first token says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    /// `Vertex` or `Pixel`.
    pub stage: Stage,
    /// 2.1 is `2_x`, which covers `2_a` and `2_b`. A minor number of 255 is `_sw`.
    pub model: Model,
}

impl Version {
    const SOFTWARE: u8 = 0xff;

    /// The version of a profile's code. That of a level 9 profile is its `Aon9` chunk's.
    pub fn of(profile: Profile) -> Version {
        let model = match profile.variant {
            Variant::Plain => profile.model,
            Variant::Level9_1 => Model(2, 0),
            Variant::A | Variant::B | Variant::Level9_3 => Model(2, 1),
        };
        Version { stage: profile.stage, model }
    }

    /// The profile that allows the most of what code of this version can hold.
    pub fn profile(self) -> Profile {
        match self.model {
            Model(1, 0) => Profile::new(self.stage, Model(1, 1)),
            Model(2, 1..) => Profile { stage: self.stage, model: Model(2, 0), variant: Variant::A },
            Model(3, _) => Profile::new(self.stage, Model(3, 0)),
            model => Profile::new(self.stage, model),
        }
    }

    pub fn is_pixel(self) -> bool {
        self.stage == Stage::Pixel
    }

    pub(crate) fn all() -> impl Iterator<Item = Version> {
        const MODELS: [(u8, u8); 10] =
            [(1, 0), (1, 1), (1, 2), (1, 3), (1, 4), (2, 0), (2, 1), (2, 0xff), (3, 0), (3, 0xff)];
        let of_stage = |stage| MODELS.map(|(major, minor)| Version { stage, model: Model(major, minor) });
        let exists = |version: &Version| version.is_pixel() || !matches!(version.model, Model(1, 2..));
        [Stage::Vertex, Stage::Pixel].into_iter().flat_map(of_stage).filter(exists)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = self.stage.prefix();
        match self.model {
            Model(2, 1) => write!(formatter, "{prefix}_2_x"),
            Model(major, Self::SOFTWARE) => write!(formatter, "{prefix}_{major}_sw"),
            Model(major, minor) => write!(formatter, "{prefix}_{major}_{minor}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// A [`Comparison`], or `texld`'s [`Lookup`].
    pub controls: u8,
    /// In `ps_1_x`: it runs at the same time as the instruction before it.
    pub is_co_issued: bool,
    /// The lanes are written only where this holds.
    pub predicate: Option<Source>,
    /// `texkill` has its operand here.
    pub destination: Option<Destination>,
    pub sources: SmallVec<[Source; 4]>,
    /// The token of a `dcl`, the values of a `def`, or the contents of a comment.
    pub words: SmallVec<[u32; 4]>,
    /// Where it began in the file that it was read from. Only errors use it.
    pub offset: u32,
}

impl Instruction {
    pub fn new(
        opcode: Opcode,
        destination: Option<Destination>,
        sources: impl IntoIterator<Item = Source>,
    ) -> Self {
        let (sources, words) = (sources.into_iter().collect(), SmallVec::new());
        Self {
            opcode,
            controls: 0,
            is_co_issued: false,
            predicate: None,
            destination,
            sources,
            words,
            offset: 0,
        }
    }

    /// Sets a [`Comparison`] or a [`Lookup`].
    pub fn with(self, control: impl Keyword) -> Self {
        Self { controls: control.code() as u8, ..self }
    }

    /// The [`Comparison`] or the [`Lookup`], if the bits are one.
    pub fn get<K: Keyword>(&self) -> Option<K> {
        K::from_code(self.controls.into())
    }

    /// `dcl_texcoord1 v0`. A bare `dcl`, as before `ps_3_0` and for `vPos`, is position 0.
    pub fn declare(usage: Usage, index: u8, destination: Destination) -> Self {
        Self::with_words(Opcode::Dcl, destination, &[tokens::usage_token(usage, index)])
    }

    pub fn declare_sampler(texture: TextureType, index: u16) -> Self {
        let destination = Register::new(File::Sampler, index).mask(0xf);
        Self::with_words(Opcode::Dcl, destination, &[tokens::texture_token(texture)])
    }

    /// `def`, `defi` or `defb`, by the register's file. A `bool` is the first value.
    pub fn define(register: Register, values: [u32; 4]) -> Self {
        let opcode = match register.file {
            File::Integer => Opcode::DefI,
            File::Bool => Opcode::DefB,
            _ => Opcode::Def,
        };
        Self::with_words(opcode, register.mask(0xf), &values[..opcode.words()])
    }

    fn with_words(opcode: Opcode, destination: Destination, words: &[u32]) -> Self {
        Self { words: words.into(), ..Self::new(opcode, Some(destination), []) }
    }
}

/// A count of instruction slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slots {
    pub texture: u32,
    pub arithmetic: u32,
}

impl Slots {
    pub fn total(self) -> u32 {
        self.texture + self.arithmetic
    }
}

impl Program {
    /// As Microsoft's listing counts them.
    pub fn slots(&self) -> Slots {
        let issued = self.instructions.iter().filter(|instruction| !instruction.is_co_issued);
        issued.map(|instruction| instruction.opcode.slots(self.version)).fold(
            Slots::default(),
            |sum, more| Slots {
                texture: sum.texture + more.texture,
                arithmetic: sum.arithmetic + more.arithmetic,
            },
        )
    }
}
