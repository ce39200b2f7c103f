//! Operands: a register or a literal, the lanes that are meant, and modifiers.

keywords! {
    /// A register file, named as in listings.
    pub enum File "register file" {
        Temp = 0 "r",
        Input = 1 "v",
        Output = 2 "o",
        IndexableTemp = 3 "x",
        Literal = 4 "l",
        DoubleLiteral = 5 "d",
        Sampler = 6 "s",
        Resource = 7 "t",
        ConstantBuffer = 8 "cb",
        ImmediateConstantBuffer = 9 "icb",
        Label = 10 "label",
        PrimitiveId = 11 "vPrim",
        OutputDepth = 12 "oDepth",
        Null = 13 "null",
        Rasterizer = 14 "rasterizer",
        OutputCoverage = 15 "oMask",
        Stream = 16 "m",
        FunctionBody = 17 "fb",
        FunctionTable = 18 "ft",
        Interface = 19 "fp",
        FunctionInput = 20 "iv",
        FunctionOutput = 21 "ov",
        OutputControlPointId = 22 "vOutputControlPointID",
        ForkInstanceId = 23 "vForkInstanceID",
        JoinInstanceId = 24 "vJoinInstanceID",
        InputControlPoint = 25 "vicp",
        OutputControlPoint = 26 "vocp",
        PatchConstant = 27 "vpc",
        DomainPoint = 28 "vDomain",
        This = 29 "this",
        Uav = 30 "u",
        GroupShared = 31 "g",
        ThreadId = 32 "vThreadID",
        ThreadGroupId = 33 "vThreadGroupID",
        ThreadIdInGroup = 34 "vThreadIDInGroup",
        InputCoverage = 35 "vCoverage",
        ThreadIdInGroupFlattened = 36 "vThreadIDInGroupFlattened",
        GsInstanceId = 37 "vGSInstanceID",
        OutputDepthGreaterEqual = 38 "oDepthGE",
        OutputDepthLessEqual = 39 "oDepthLE",
        CycleCounter = 40 "vCycleCounter",
        OutputStencilReference = 41 "oStencilRef",
        InnerCoverage = 42 "vInnerCoverage",
    }

    pub enum Modifier "modifier" {
        None = 0 "",
        Negate = 1 "-",
        Absolute = 2 "|",
        NegateAbsolute = 3 "-|",
    }

    /// The least precision that a value may be held in.
    pub enum Precision "minimum precision" {
        Full = 0 "def32",
        Float16 = 1 "min16f",
        Float10 = 2 "min2_8f",
        Int16 = 4 "min16i",
        Uint16 = 5 "min16u",
        Any16 = 0xf0 "any16",
        Any10 = 0xf1 "any10",
    }
}

impl File {
    /// Whether the application binds its registers.
    pub fn is_bound(self) -> bool {
        matches!(self, File::ConstantBuffer | File::Sampler | File::Resource | File::Uav)
    }
}

/// For each lane of the result, the lane of the register that it comes from: two bits a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle(pub u8);

impl Swizzle {
    pub const IDENTITY: Swizzle = Swizzle::new([0, 1, 2, 3]);

    pub const fn new([x, y, z, w]: [u8; 4]) -> Self {
        Self(x & 3 | (y & 3) << 2 | (z & 3) << 4 | (w & 3) << 6)
    }

    pub const fn lanes(self) -> [u8; 4] {
        [self.0 & 3, self.0 >> 2 & 3, self.0 >> 4 & 3, self.0 >> 6]
    }
}

/// The lanes of a register that an operand means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    /// The register has no lanes: a sampler, a label, `null`.
    None,
    /// The register has one lane: `oDepth`, `l(1)`.
    Scalar,
    /// A destination's lanes, one bit each. A literal of four lanes has the empty mask.
    Mask(u8),
    Swizzle(Swizzle),
    /// One lane of four.
    Lane(u8),
}

impl Selection {
    /// The register's lane that each lane of a source reads.
    #[inline]
    pub fn swizzle(self) -> [u8; 4] {
        match self {
            Selection::None | Selection::Scalar => [0; 4],
            Selection::Mask(_) => Swizzle::IDENTITY.lanes(),
            Selection::Swizzle(swizzle) => swizzle.lanes(),
            Selection::Lane(lane) => [lane; 4],
        }
    }

    /// The lanes that a destination writes, or that a source may read.
    #[inline]
    pub fn mask(self) -> u8 {
        match self {
            Selection::Mask(mask) => mask,
            _ => self.swizzle().iter().fold(0, |mask, lane| mask | 1 << lane),
        }
    }
}

/// The register whose value is added to an index: `r1.y` in `cb0[r1.y + 4]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relative {
    pub file: File,
    pub selection: Selection,
    pub precision: Precision,
    /// How many of `indices` count.
    pub dimensions: u8,
    pub indices: [u16; 2],
}

impl Relative {
    /// A lane of a temporary register.
    pub const fn temp(register: u16, lane: u8) -> Self {
        let (selection, precision) = (Selection::Lane(lane), Precision::Full);
        Self { file: File::Temp, selection, precision, dimensions: 1, indices: [register, 0] }
    }

    /// The same register as a source operand.
    pub fn operand(self) -> Operand {
        let indices = &self.indices.map(u32::from)[..self.dimensions.into()];
        Operand { precision: self.precision, ..Operand::new(self.file, indices).select(self.selection) }
    }

    /// `None` for an operand that can't index: one with a modifier, or that is indexed itself.
    pub(crate) fn from_operand(operand: &Operand) -> Option<Self> {
        let indices = [operand.values[0].try_into().ok()?, operand.values[1].try_into().ok()?];
        let Operand { file, selection, precision, dimensions, .. } = *operand;
        let relative = Self { file, selection, precision, dimensions: dimensions.min(2), indices };
        (!operand.is_literal() && relative.operand() == *operand).then_some(relative)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub file: File,
    pub selection: Selection,
    pub modifier: Modifier,
    pub precision: Precision,
    /// Whether the index of a resource differs between lanes of a wave.
    pub non_uniform: bool,
    /// How many indices the register has: none for `oDepth`, one for `r2`, two for `cb0[3]`.
    pub dimensions: u8,
    /// The constant part of each index, or a literal's bits. What doesn't count is zero.
    pub values: [u32; 4],
    /// The variable part of each index.
    pub relative: [Option<Relative>; 3],
}

impl Operand {
    pub const NULL: Operand = Operand {
        file: File::Null,
        selection: Selection::None,
        modifier: Modifier::None,
        precision: Precision::Full,
        non_uniform: false,
        dimensions: 0,
        values: [0; 4],
        relative: [None; 3],
    };

    /// A register with up to three indices, and no lanes so far.
    #[inline]
    pub fn new(file: File, indices: &[u32]) -> Self {
        let mut values = [0; 4];
        values[..indices.len()].copy_from_slice(indices);
        Self { file, dimensions: indices.len() as u8, values, ..Self::NULL }
    }

    /// `l(x)`.
    pub const fn scalar(bits: u32) -> Self {
        Self { file: File::Literal, selection: Selection::Scalar, values: [bits, 0, 0, 0], ..Self::NULL }
    }

    /// `l(x, y, z, w)`.
    pub const fn vector(values: [u32; 4]) -> Self {
        Self { file: File::Literal, selection: Selection::Mask(0), values, ..Self::NULL }
    }

    /// `d(x, y)`.
    pub(crate) const fn doubles([x, y]: [u64; 2]) -> Self {
        let values = [x as u32, (x >> 32) as u32, y as u32, (y >> 32) as u32];
        Self { file: File::DoubleLiteral, ..Self::vector(values) }
    }

    pub const fn select(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    pub const fn mask(self, mask: u8) -> Self {
        self.select(Selection::Mask(mask))
    }

    pub const fn swizzle(self, lanes: [u8; 4]) -> Self {
        self.select(Selection::Swizzle(Swizzle::new(lanes)))
    }

    pub const fn lane(self, lane: u8) -> Self {
        self.select(Selection::Lane(lane))
    }

    #[inline]
    pub fn is_literal(&self) -> bool {
        matches!(self.file, File::Literal | File::DoubleLiteral)
    }

    /// How many of `values` are a literal's bits.
    #[inline]
    pub fn literal_words(&self) -> usize {
        match (self.file, self.selection) {
            (File::Literal, Selection::Scalar) => 1,
            (File::DoubleLiteral, Selection::Scalar) => 2,
            (File::Literal | File::DoubleLiteral, _) => 4,
            _ => 0,
        }
    }
}
