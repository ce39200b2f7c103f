//! The types of memory. Structs and arrays exist only here, never as values.

use std::ops::Index;

use prismc_base::Arena;
use rustc_hash::FxHashMap;

use crate::{Op, Type, Value, VariableId};

prismc_base::id! {
    /// A [`Data`] in the module's table. Equal types have the same id.
    pub struct DataId
}

/// Strides and offsets are in bytes, and zero in memory that the application never sees.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    /// No contents that a path could reach: an image, a sampler, a ray query.
    Opaque,
    /// A scalar or a vector. The sign matters only to what is declared, as of a vertex attribute.
    /// A buffer never holds a `bool`.
    Leaf {
        ty: Type,
        signed: bool,
    },
    /// A `length` of zero runs to the buffer's end. A matrix is an array of its vectors as they lie
    /// in memory, and `matrix` lets a back end declare it as one.
    Array {
        element: DataId,
        length: u32,
        stride: u32,
        matrix: bool,
    },
    Struct {
        name: String,
        members: Vec<Member>,
    },
    /// A whole buffer without types, addressed by element and byte offset. A raw buffer has a
    /// `stride` of zero, and its element is always zero.
    Words {
        stride: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: String,
    pub data: DataId,
    /// Members needn't be in the order of their offsets.
    pub offset: u32,
}

/// A step in computing an `i32` from specialization constants, on a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LengthStep {
    /// A scalar constant, or the handle of a specialization constant.
    Push(Value),
    /// `Select`, or an op on integers or `bool`s that SPIR-V allows in a constant.
    Apply(Op),
}

/// A type's parts always come before it.
#[derive(Clone, Debug, Default)]
pub struct DataTable {
    /// Each type, with its count of leaves.
    list: Arena<DataId, (Data, u32)>,
    ids: FxHashMap<Data, DataId>,
    /// The arrays whose lengths the application sets, and with no steps the types that hold one.
    specialized: FxHashMap<DataId, Vec<LengthStep>>,
}

impl DataTable {
    pub fn intern(&mut self, data: Data) -> DataId {
        if let Some(&id) = self.ids.get(&data) {
            return id;
        }
        let leaves = match &data {
            Data::Opaque | Data::Words { .. } => 0,
            Data::Leaf { .. } => 1,
            Data::Array { element, length, .. } => self.leaves(*element).saturating_mul(*length),
            Data::Struct { members, .. } => {
                members.iter().fold(0u32, |sum, member| sum.saturating_add(self.leaves(member.data)))
            }
        };
        let id = self.list.push((data.clone(), leaves));
        let holds_specialized = match &data {
            Data::Array { element, .. } => self.is_specialized(*element),
            Data::Struct { members, .. } => members.iter().any(|member| self.is_specialized(member.data)),
            _ => false,
        };
        self.specialized.extend(holds_specialized.then(|| (id, Vec::new())));
        self.ids.insert(data, id);
        id
    }

    /// A new type like `array`, whose own length is only the default. The passes leave a local that holds
    /// one as it is, and only Vulkan has such types.
    pub fn specialize(&mut self, array: DataId, length: Vec<LengthStep>) -> DataId {
        let id = self.list.push(self.list[array].clone());
        self.specialized.insert(id, length);
        id
    }

    /// Whether the type's size depends on specialization constants.
    #[inline]
    pub fn is_specialized(&self, id: DataId) -> bool {
        self.specialized.contains_key(&id)
    }

    /// The specialization constants that lengths depend on, in no order.
    pub(crate) fn length_constants(&self) -> impl Iterator<Item = VariableId> {
        self.specialized.values().flatten().filter_map(|step| match step {
            LengthStep::Push(value) => value.variable(),
            LengthStep::Apply(_) => None,
        })
    }

    /// Leaves each array with its default length.
    pub fn fix_lengths(&mut self) {
        self.specialized.clear();
    }

    /// Empty for all but an array that [`specialize`](Self::specialize) made.
    pub fn specialized_length(&self, id: DataId) -> &[LengthStep] {
        self.specialized.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn leaf(&mut self, ty: Type) -> DataId {
        self.intern(Data::Leaf { ty, signed: false })
    }

    /// An array with no byte layout.
    pub fn array(&mut self, element: DataId, length: u32) -> DataId {
        self.intern(Data::Array { element, length, stride: 0, matrix: false })
    }

    /// How many scalars and vectors the type holds, saturating.
    pub fn leaves(&self, id: DataId) -> u32 {
        self.list[id].1
    }

    /// The type of an array's element, or of a struct's member.
    pub fn child(&self, id: DataId, index: u64) -> Option<DataId> {
        match &self[id] {
            Data::Array { element, .. } => Some(*element),
            Data::Struct { members, .. } => {
                members.get(usize::try_from(index).ok()?).map(|member| member.data)
            }
            _ => None,
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (DataId, &Data)> {
        self.list.iter().map(|(id, (data, _))| (id, data))
    }
}

impl Index<DataId> for DataTable {
    type Output = Data;

    #[inline]
    fn index(&self, id: DataId) -> &Data {
        &self.list[id].0
    }
}
