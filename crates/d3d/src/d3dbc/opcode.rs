//! The opcode table of models 1 to 3. Reading, writing, printing and assembling all follow it.

use prismc_base::{Model, Stage};

use super::{Slots, Version};
use crate::Keyword;

/// A row gives the number, the name, how many destinations and sources there are, and the slots for
/// texture and for arithmetic work from model 2 on.
macro_rules! opcodes {
    ($($variant:ident = $code:literal $name:literal $destinations:literal $sources:literal
        $texture:literal $arithmetic:literal,)*) => {
        keywords! {
            pub enum Opcode "opcode" {
                $($variant = $code $name,)*
            }
        }

        impl Opcode {
            fn row(self) -> (u8, u8, Slots) {
                match self {
                    $(Self::$variant => ($destinations, $sources, Slots { texture: $texture, arithmetic: $arithmetic }),)*
                }
            }
        }
    };
}

opcodes! {
    Nop = 0 "nop" 0 0 0 0,
    Mov = 1 "mov" 1 1 0 1,
    Add = 2 "add" 1 2 0 1,
    Sub = 3 "sub" 1 2 0 1,
    Mad = 4 "mad" 1 3 0 1,
    Mul = 5 "mul" 1 2 0 1,
    Rcp = 6 "rcp" 1 1 0 1,
    Rsq = 7 "rsq" 1 1 0 1,
    Dp3 = 8 "dp3" 1 2 0 1,
    Dp4 = 9 "dp4" 1 2 0 1,
    Min = 10 "min" 1 2 0 1,
    Max = 11 "max" 1 2 0 1,
    Slt = 12 "slt" 1 2 0 1,
    Sge = 13 "sge" 1 2 0 1,
    Exp = 14 "exp" 1 1 0 1,
    Log = 15 "log" 1 1 0 1,
    Lit = 16 "lit" 1 1 0 1,
    Dst = 17 "dst" 1 2 0 1,
    Lrp = 18 "lrp" 1 3 0 1,
    Frc = 19 "frc" 1 1 0 1,
    M4x4 = 20 "m4x4" 1 2 0 4,
    M4x3 = 21 "m4x3" 1 2 0 3,
    M3x4 = 22 "m3x4" 1 2 0 4,
    M3x3 = 23 "m3x3" 1 2 0 3,
    M3x2 = 24 "m3x2" 1 2 0 2,
    Call = 25 "call" 0 1 0 2,
    CallNz = 26 "callnz" 0 2 0 3,
    Loop = 27 "loop" 0 2 0 3,
    Ret = 28 "ret" 0 0 0 1,
    EndLoop = 29 "endloop" 0 0 0 2,
    Label = 30 "label" 0 1 0 0,
    Dcl = 31 "dcl" 1 0 0 0,
    Pow = 32 "pow" 1 2 0 3,
    Crs = 33 "crs" 1 2 0 2,
    Sgn = 34 "sgn" 1 3 0 3,
    Abs = 35 "abs" 1 1 0 1,
    Nrm = 36 "nrm" 1 1 0 3,
    SinCos = 37 "sincos" 1 1 0 8,
    Rep = 38 "rep" 0 1 0 3,
    EndRep = 39 "endrep" 0 0 0 2,
    If = 40 "if" 0 1 0 3,
    IfC = 41 "if" 0 2 0 3,
    Else = 42 "else" 0 0 0 1,
    EndIf = 43 "endif" 0 0 0 1,
    Break = 44 "break" 0 0 0 1,
    BreakC = 45 "break" 0 2 0 3,
    MovA = 46 "mova" 1 1 0 1,
    DefB = 47 "defb" 1 0 0 0,
    DefI = 48 "defi" 1 0 0 0,
    TexCoord = 64 "texcrd" 1 1 1 0,
    TexKill = 65 "texkill" 1 0 0 1,
    Tex = 66 "texld" 1 2 1 0,
    TexBem = 67 "texbem" 1 1 1 0,
    TexBemL = 68 "texbeml" 1 1 1 0,
    TexReg2Ar = 69 "texreg2ar" 1 1 1 0,
    TexReg2Gb = 70 "texreg2gb" 1 1 1 0,
    TexM3x2Pad = 71 "texm3x2pad" 1 1 1 0,
    TexM3x2Tex = 72 "texm3x2tex" 1 1 1 0,
    TexM3x3Pad = 73 "texm3x3pad" 1 1 1 0,
    TexM3x3Tex = 74 "texm3x3tex" 1 1 1 0,
    TexM3x3Spec = 76 "texm3x3spec" 1 2 1 0,
    TexM3x3VSpec = 77 "texm3x3vspec" 1 1 1 0,
    ExpP = 78 "expp" 1 1 0 1,
    LogP = 79 "logp" 1 1 0 1,
    Cnd = 80 "cnd" 1 3 0 1,
    Def = 81 "def" 1 0 0 0,
    TexReg2Rgb = 82 "texreg2rgb" 1 1 1 0,
    TexDp3Tex = 83 "texdp3tex" 1 1 1 0,
    TexM3x2Depth = 84 "texm3x2depth" 1 1 1 0,
    TexDp3 = 85 "texdp3" 1 1 1 0,
    TexM3x3 = 86 "texm3x3" 1 1 1 0,
    TexDepth = 87 "texdepth" 1 0 0 1,
    Cmp = 88 "cmp" 1 3 0 1,
    Bem = 89 "bem" 1 2 0 2,
    Dp2Add = 90 "dp2add" 1 3 0 2,
    Dsx = 91 "dsx" 1 1 0 2,
    Dsy = 92 "dsy" 1 1 0 2,
    TexLdd = 93 "texldd" 1 4 1 2,
    SetP = 94 "setp" 1 2 0 1,
    TexLdl = 95 "texldl" 1 2 2 0,
    BreakP = 96 "break" 0 1 0 3,
    Phase = 0xfffd "phase" 0 0 0 0,
    Comment = 0xfffe "comment" 0 0 0 0,
}

impl Opcode {
    pub(crate) fn has_destination(self) -> bool {
        self.row().0 == 1
    }

    pub(crate) fn sources(self, version: Version) -> usize {
        match (self, version.model) {
            (Opcode::Tex | Opcode::TexCoord, Model(1, ..4)) => 0,
            (Opcode::Tex, Model(1, _)) => 1,
            // Model 2 takes the coefficients of a series too.
            (Opcode::SinCos, Model(..3, _)) => 3,
            _ => self.row().1.into(),
        }
    }

    /// How many plain words it has beside its operands. A comment has any number.
    pub(crate) fn words(self) -> usize {
        match self {
            Opcode::Dcl | Opcode::DefB => 1,
            Opcode::Def | Opcode::DefI => 4,
            _ => 0,
        }
    }

    pub fn compares(self) -> bool {
        matches!(self, Opcode::IfC | Opcode::BreakC | Opcode::SetP)
    }

    pub(crate) fn name_in(self, version: Version) -> &'static str {
        match (self, version.model) {
            (Opcode::Tex, Model(1, ..4)) => "tex",
            (Opcode::TexCoord, Model(1, ..4)) => "texcoord",
            _ => self.name(),
        }
    }

    /// As Microsoft's listing counts them.
    pub fn slots(self, version: Version) -> Slots {
        let slots = self.row().2;
        let arithmetic = match (version.stage, version.model.0, self) {
            (Stage::Vertex, 1, Opcode::Exp | Opcode::Log) => 10,
            (Stage::Vertex, 1, Opcode::Frc) => 3,
            (Stage::Pixel, 1, _) => slots.arithmetic.min(1),
            _ => slots.arithmetic,
        };
        Slots { arithmetic, ..slots }
    }
}

keywords! {
    pub enum Comparison "comparison" {
        Greater = 1 "_gt",
        Equal = 2 "_eq",
        GreaterEqual = 3 "_ge",
        Less = 4 "_lt",
        NotEqual = 5 "_ne",
        LessEqual = 6 "_le",
    }

    /// What `texld` does with the coordinate's `w`.
    pub enum Lookup "kind of lookup" {
        Plain = 0 "",
        Project = 1 "p",
        Bias = 2 "b",
    }

    pub enum TextureType "texture type" {
        Unknown = 1 "_unknown",
        Two = 2 "_2d",
        Cube = 3 "_cube",
        Volume = 4 "_volume",
    }

    /// The semantic of an input or an output.
    pub enum Usage "usage" {
        Position = 0 "position",
        BlendWeight = 1 "blendweight",
        BlendIndices = 2 "blendindices",
        Normal = 3 "normal",
        PointSize = 4 "psize",
        TexCoord = 5 "texcoord",
        Tangent = 6 "tangent",
        Binormal = 7 "binormal",
        TessFactor = 8 "tessfactor",
        PositionT = 9 "positiont",
        Color = 10 "color",
        Fog = 11 "fog",
        Depth = 12 "depth",
        Sample = 13 "sample",
    }
}
