//! Operands of models 1 to 3: a register, the lanes that are meant, and modifiers.

use bitflags::bitflags;

use super::Version;
use crate::Keyword;
use crate::code::Swizzle;

keywords! {
    /// A register file, named as in listings.
    pub enum File "register file" {
        Temp = 0 "r",
        Input = 1 "v",
        Constant = 2 "c",
        /// In a pixel shader, this is [`File::TEXTURE`].
        Address = 3 "a",
        /// `oPos`, `oFog` and `oPts`.
        Rasterizer = 4 "oRast",
        /// A colour for the pixel shader, before model 3.
        Attribute = 5 "oD",
        /// Before model 3 it is `oT`, a texture coordinate.
        Output = 6 "o",
        Integer = 7 "i",
        Color = 8 "oC",
        Depth = 9 "oDepth",
        Sampler = 10 "s",
        /// Software vertex shaders have three more runs of 2048 constants.
        Constant2 = 11 "c",
        Constant3 = 12 "c",
        Constant4 = 13 "c",
        Bool = 14 "b",
        Loop = 15 "aL",
        HalfTemp = 16 "x",
        /// `vPos` and `vFace`.
        Miscellaneous = 17 "m",
        Label = 18 "l",
        Predicate = 19 "p",
    }

    pub enum Modifier "modifier" {
        None = 0 "",
        Negate = 1 "-",
        /// Less a half.
        Bias = 2 "_bias",
        NegateBias = 3 "-_bias",
        /// Less a half, then doubled.
        Sign = 4 "_bx2",
        NegateSign = 5 "-_bx2",
        Complement = 6 "1-",
        Double = 7 "_x2",
        NegateDouble = 8 "-_x2",
        DivideByZ = 9 "_dz",
        DivideByW = 10 "_dw",
        Absolute = 11 "_abs",
        NegateAbsolute = 12 "-_abs",
        Not = 13 "!",
    }
}

impl File {
    /// A pixel shader's `t` registers.
    pub const TEXTURE: File = File::Address;
    pub(crate) const CONSTANT_RUN: u16 = 2048;
    pub(crate) const CONSTANTS: [File; 4] =
        [File::Constant, File::Constant2, File::Constant3, File::Constant4];

    pub(crate) fn name_in(self, version: Version) -> &'static str {
        match self {
            File::TEXTURE if version.is_pixel() => "t",
            File::Output if version.model.0 < 3 => "oT",
            _ => self.name(),
        }
    }
}

impl Modifier {
    /// What a listing has before the register, and after it.
    pub(crate) fn affixes(self) -> (&'static str, &'static str) {
        self.name().split_at(self.name().find('_').unwrap_or(self.name().len()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    pub file: File,
    /// Below 2048.
    pub index: u16,
}

impl Register {
    pub const POSITION: Register = Register::new(File::Rasterizer, 0);
    pub const FOG: Register = Register::new(File::Rasterizer, 1);
    pub const POINT_SIZE: Register = Register::new(File::Rasterizer, 2);
    pub const DEPTH: Register = Register::new(File::Depth, 0);
    pub const LOOP: Register = Register::new(File::Loop, 0);
    pub const PIXEL_POSITION: Register = Register::new(File::Miscellaneous, 0);
    pub const FACE: Register = Register::new(File::Miscellaneous, 1);

    /// The registers that have a name without a number.
    pub(crate) const NAMED: [(Register, &str); 7] = [
        (Self::POSITION, "oPos"),
        (Self::FOG, "oFog"),
        (Self::POINT_SIZE, "oPts"),
        (Self::DEPTH, "oDepth"),
        (Self::LOOP, "aL"),
        (Self::PIXEL_POSITION, "vPos"),
        (Self::FACE, "vFace"),
    ];

    pub const fn new(file: File, index: u16) -> Self {
        Self { file, index }
    }

    /// Its number among all float constants, if it is one.
    pub fn constant(self) -> Option<u16> {
        let run = File::CONSTANTS.iter().position(|&file| file == self.file)?;
        Some(run as u16 * File::CONSTANT_RUN + self.index)
    }

    pub const fn mask(self, mask: u8) -> Destination {
        Destination { register: self, relative: None, mask, flags: ResultFlags::empty(), shift: 0 }
    }

    pub const fn swizzle(self, lanes: [u8; 4]) -> Source {
        Source { register: self, relative: None, swizzle: Swizzle::new(lanes), modifier: Modifier::None }
    }

    pub const fn whole(self) -> Source {
        self.swizzle(Swizzle::IDENTITY.lanes())
    }

    /// Its name in a listing.
    pub fn name(self, version: Version) -> String {
        match Self::NAMED.iter().find(|row| row.0 == self) {
            Some(row) => row.1.into(),
            None => format!("{}{}", self.file.name_in(version), self.constant().unwrap_or(self.index)),
        }
    }
}

/// The register whose value is added to a register's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relative {
    pub register: Register,
    pub swizzle: Swizzle,
}

impl Relative {
    /// A lane of `a0`. Model 1 has only `x`.
    pub const fn address(lane: u8) -> Self {
        Self { register: Register::new(File::Address, 0), swizzle: Swizzle::new([lane; 4]) }
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ResultFlags: u8 {
        const SATURATE = 1;
        const PARTIAL_PRECISION = 2;
        const CENTROID = 4;
    }
}

impl ResultFlags {
    pub(crate) const NAMES: [(ResultFlags, &str); 3] =
        [(Self::SATURATE, "_sat"), (Self::PARTIAL_PRECISION, "_pp"), (Self::CENTROID, "_centroid")];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    pub register: Register,
    pub relative: Option<Relative>,
    pub mask: u8,
    pub flags: ResultFlags,
    /// In `ps_1_x`, the result is multiplied by two to this power.
    pub shift: i8,
}

impl Destination {
    pub(crate) const SHIFTS: [(i8, &str); 6] =
        [(1, "_x2"), (2, "_x4"), (3, "_x8"), (-1, "_d2"), (-2, "_d4"), (-3, "_d8")];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub register: Register,
    pub relative: Option<Relative>,
    pub swizzle: Swizzle,
    pub modifier: Modifier,
}
