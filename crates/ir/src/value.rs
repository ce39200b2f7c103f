//! Values, their types, and constants.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::VariableId;

names! {
    /// The type of one lane. Integers have no sign: the op decides.
    pub enum Scalar {
        Void = "void",
        Bool = "bool",
        I8 = "i8",
        I16 = "i16",
        I32 = "i32",
        I64 = "i64",
        F16 = "f16",
        F32 = "f32",
        F64 = "f64",
        /// Names a variable, or an element of an array of resources.
        Handle = "handle",
    }
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Void | Scalar::Handle => 0,
            Scalar::Bool => 1,
            Scalar::I8 => 8,
            Scalar::I16 | Scalar::F16 => 16,
            Scalar::I32 | Scalar::F32 => 32,
            Scalar::I64 | Scalar::F64 => 64,
        }
    }

    /// All of the type's bits set.
    pub fn ones(self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits()).unwrap_or(0)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F16 | Scalar::F32 | Scalar::F64)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    /// The bits of the float of this type that is nearest to `number`.
    pub fn encode_float(self, number: f64) -> u64 {
        // Hosts differ in the NaN that they produce.
        let number = if number.is_nan() { f64::from_bits(0x7ff8 << 48) } else { number };
        match self {
            Scalar::F16 => half::f16::from_f64_const(number).to_bits().into(),
            Scalar::F32 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        }
    }
}

/// A scalar, or a vector of two to four lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const VOID: Type = Type::new(Scalar::Void, 1);
    pub const BOOL: Type = Type::new(Scalar::Bool, 1);
    pub const I32: Type = Type::new(Scalar::I32, 1);
    pub const I64: Type = Type::new(Scalar::I64, 1);
    pub const F32: Type = Type::new(Scalar::F32, 1);
    pub const F64: Type = Type::new(Scalar::F64, 1);
    pub const HANDLE: Type = Type::new(Scalar::Handle, 1);

    pub const fn new(scalar: Scalar, lanes: u8) -> Type {
        Type { scalar, lanes }
    }

    pub const fn with_lanes(self, lanes: u8) -> Type {
        Type { lanes, ..self }
    }

    pub const fn with_scalar(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    /// One bit for each lane.
    pub const fn mask(self) -> u8 {
        (1 << self.lanes) - 1
    }
}

/// An instruction's result, a constant, or the handle of a variable. It carries its own type.
///
/// Constants and handles belong to the module, and are visible everywhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

/// A short list of values, such as operands or an index path.
pub type Values = SmallVec<[Value; 4]>;

const INDEX_BITS: u32 = 25;
const LANES_SHIFT: u32 = INDEX_BITS;
const SCALAR_SHIFT: u32 = LANES_SHIFT + 2;
const GLOBAL: u32 = 1 << 31;

impl Value {
    /// Stands for an optional operand that is absent.
    pub const NONE: Value = Value(GLOBAL);

    #[inline]
    pub(crate) fn computed(index: usize, ty: Type) -> Value {
        assert!(index < 1 << INDEX_BITS && (1..=4).contains(&ty.lanes), "limits keep values in range");
        Value(index as u32 | u32::from(ty.lanes - 1) << LANES_SHIFT | (ty.scalar as u32) << SCALAR_SHIFT)
    }

    #[inline]
    fn global(index: usize, ty: Type) -> Value {
        Value(Value::computed(index, ty).0 | GLOBAL)
    }

    #[inline]
    fn index(self) -> usize {
        (self.0 & ((1 << INDEX_BITS) - 1)) as usize
    }

    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn ty(self) -> Type {
        Type::new(Scalar::ALL[(self.0 >> SCALAR_SHIFT & 15) as usize], (self.0 >> LANES_SHIFT & 3) as u8 + 1)
    }

    /// The index of the instruction that computes it.
    #[inline]
    pub fn instruction(self) -> Option<usize> {
        (self.0 & GLOBAL == 0).then(|| self.index())
    }

    /// The variable that it is the handle of.
    #[inline]
    pub fn variable(self) -> Option<VariableId> {
        let tag = (GLOBAL | (Scalar::Handle as u32) << SCALAR_SHIFT) >> INDEX_BITS;
        (self.0 >> INDEX_BITS == tag).then(|| VariableId(self.index() as u32))
    }

    /// Whether it is in [`Constants`].
    #[inline]
    pub fn is_constant(self) -> bool {
        self.0 > GLOBAL && self.variable().is_none()
    }

    /// Whether an optional operand is there.
    #[inline]
    pub fn is_present(self) -> bool {
        self != Value::NONE
    }
}

impl From<VariableId> for Value {
    #[inline]
    fn from(variable: VariableId) -> Value {
        Value::global(variable.0 as usize, Type::HANDLE)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sigil = if self.instruction().is_some() { '%' } else { '#' };
        write!(formatter, "{sigil}{}:{}", self.index(), self.ty())
    }
}

/// A constant's lanes, as bits with zeros above the type's width. `true` is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    pub bits: [u64; 4],
    /// A mask of the lanes that nothing has written. They read as zero, and may be given any value.
    pub undefined: u8,
}

impl Constant {
    /// Takes each lane's bits from a function, and cuts them to the type's width.
    pub fn from_lanes(ty: Type, mut lane: impl FnMut(usize) -> u64) -> Constant {
        let ones = ty.scalar.ones();
        let bits = std::array::from_fn(|index| if index < ty.lanes.into() { lane(index) & ones } else { 0 });
        Constant { ty, bits, undefined: 0 }
    }

    pub fn lanes(&self) -> &[u64] {
        &self.bits[..self.ty.lanes.into()]
    }

    /// The bits that every lane has, if they agree.
    pub fn splat(&self) -> Option<u64> {
        self.lanes().iter().all(|&bits| bits == self.bits[0]).then_some(self.bits[0])
    }

    pub fn float(&self, lane: usize) -> f64 {
        let bits = self.bits[lane];
        match self.ty.scalar {
            Scalar::F16 => half::f16::from_bits(bits as u16).to_f64_const(),
            Scalar::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    pub fn signed(&self, lane: usize) -> i64 {
        let unused = 64 - self.ty.scalar.bits();
        (self.bits[lane] << unused) as i64 >> unused
    }
}

/// A module's constants. Equal constants are the same [`Value`].
#[derive(Clone, Debug, Default)]
pub struct Constants {
    list: Vec<Constant>,
    table: HashTable<Value>,
}

impl Constants {
    const USUAL_COUNT: usize = 100;

    pub fn intern(&mut self, constant: Constant) -> Value {
        let Self { list, table } = self;
        let hash = FxBuildHasher.hash_one(constant);
        if let Some(&value) = table.find(hash, |value| list[value.index()] == constant) {
            return value;
        }
        if list.is_empty() {
            list.reserve(Self::USUAL_COUNT);
            *table = HashTable::with_capacity(Self::USUAL_COUNT);
        }
        let value = Value::global(list.len(), constant.ty);
        list.push(constant);
        table.insert_unique(hash, value, |value| FxBuildHasher.hash_one(list[value.index()]));
        value
    }

    /// What nothing has written. For a handle, that is [`Value::NONE`].
    pub fn undefined(&mut self, ty: Type) -> Value {
        match ty.scalar {
            Scalar::Void | Scalar::Handle => Value::NONE,
            _ => self.intern(Constant { ty, bits: [0; 4], undefined: ty.mask() }),
        }
    }

    #[inline]
    pub fn get(&self, value: Value) -> Option<&Constant> {
        value.is_constant().then(|| &self.list[value.index()])
    }

    /// The bits of a scalar constant, or of a vector whose lanes agree.
    #[inline]
    pub fn splat(&self, value: Value) -> Option<u64> {
        self.get(value)?.splat()
    }

    /// A number below [`count`](Self::count) for each constant, for side tables.
    #[inline]
    pub fn index(&self, value: Value) -> Option<usize> {
        value.is_constant().then(|| value.index())
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }
}
