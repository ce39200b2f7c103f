//! The types of memory, with Direct3D's byte offsets where the application sees them.

use prismc_base::sort;
use prismc_ir::{Data, DataId, DataTable, Member, Scalar, Type};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Op, StorageClass};

use super::Usage;
use crate::binary::{Assembler, Id, Ids, Leaf};

/// The most vectors in a constant buffer.
const CONSTANT_VECTORS: u32 = 4096;

/// How a type is declared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    pub(crate) memory: Memory,
    pub(crate) scalars: Scalars,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Scalars {
    Same,
    /// Floats are declared as integers, for the sake of atomics.
    Bitwise,
    /// Sixteen bits are declared as 32, which every device can pass between stages.
    Wide,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Memory {
    /// Only this shader sees it.
    Own,
    Varying,
    Constants,
    PushConstants,
    Storage,
}

impl Form {
    pub(crate) const OWN: Form = Form { memory: Memory::Own, scalars: Scalars::Same };

    pub(crate) fn new(memory: Memory, usage: Usage) -> Form {
        Form { memory, scalars: if usage.has_bitwise_atomics { Scalars::Bitwise } else { Scalars::Same } }
    }

    pub(crate) fn leaf(self, ty: Type, signed: bool) -> Leaf {
        let scalar = match (self.scalars, ty.scalar) {
            (Scalars::Bitwise, Scalar::F32) | (Scalars::Wide, Scalar::I16) => Scalar::I32,
            (Scalars::Wide, Scalar::F16) => Scalar::F32,
            (_, scalar) => scalar,
        };
        Leaf::new(ty.with_scalar(scalar), signed && self.memory != Memory::Own)
    }

    fn has_offsets(self) -> bool {
        !matches!(self.memory, Memory::Own | Memory::Varying)
    }
}

#[derive(Default)]
pub(crate) struct Layouts {
    types: FxHashMap<(DataId, Form, Padding), Laid>,
    /// For each struct that has members without contents, which are left out: the numbers of all.
    renumbered: FxHashMap<DataId, Vec<u32>>,
    /// For each specialized type, its length if it has one of its own.
    pub(super) lengths: FxHashMap<DataId, Option<Id>>,
}

/// Whether nothing lies in the padding after a type's last vector. A SPIR-V matrix owns that padding,
/// so where Direct3D packs something into it, the matrix is declared as an array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Padding {
    Free,
    Used,
}

#[derive(Clone, Copy)]
struct Laid {
    id: Id,
    /// Of a matrix, or of the matrices in an array.
    matrix_stride: Option<u32>,
}

impl Layouts {
    /// The number that a member has in its SPIR-V struct.
    #[inline]
    pub(crate) fn member(&self, data: DataId, index: usize) -> u32 {
        self.renumbered.get(&data).map_or(index as u32, |numbers| numbers[index])
    }
}

/// Declares types.
pub(crate) struct Layout<'a> {
    pub(crate) table: &'a DataTable,
    pub(crate) layouts: &'a mut Layouts,
    pub(crate) out: &'a mut Assembler,
    pub(crate) form: Form,
}

impl Layout<'_> {
    pub(crate) fn declare(&mut self, data: DataId) -> Id {
        self.laid(data, Padding::Free).id
    }

    /// The struct of a whole buffer. Anything but a struct becomes its only member.
    pub(crate) fn block(&mut self, data: DataId, is_read_only: bool) -> Id {
        let (id, count) = match &self.table[data] {
            Data::Struct { members, .. } => self.structure(data, members, Padding::Free),
            _ => self.structure(data, &[Member { name: String::new(), data, offset: 0 }], Padding::Free),
        };
        for member in (0..count).filter(|_| is_read_only) {
            self.out.decorate_member(id, member, Decoration::NonWritable, &[]);
        }
        id
    }

    pub(crate) fn leaf(&mut self, leaf: Leaf) -> Id {
        require_storage(self.out, self.form.memory, leaf.ty.scalar);
        self.out.ty(leaf)
    }

    fn laid(&mut self, data: DataId, padding: Padding) -> Laid {
        let plain = |id| Laid { id, matrix_stride: None };
        let key = (data, self.form, padding);
        if let Data::Leaf { ty, signed } = self.table[data] {
            return plain(self.leaf(self.form.leaf(ty, signed)));
        } else if let Some(&laid) = self.layouts.types.get(&key) {
            return laid;
        }
        let laid = match self.table[data] {
            Data::Struct { ref name, ref members } => {
                let (id, _) = self.structure(data, members, padding);
                self.out.name(id, name);
                plain(id)
            }
            Data::Array { element, length, stride, matrix: true } if self.fits_matrix(data, padding) => {
                let vector = self.declare(element);
                Laid {
                    id: self.out.shared_type(Op::TypeMatrix, &[vector, length]),
                    matrix_stride: Some(stride),
                }
            }
            Data::Array { element, length, stride, .. } => {
                let is_tight = self.form.has_offsets() && self.padded_size(element) > stride.into();
                let element = self.laid(element, if is_tight { Padding::Used } else { padding });
                let id = match self.layouts.lengths.get(&data) {
                    Some(&Some(length)) => self.specialized_array(element.id, length, stride),
                    _ => self.array(element.id, length, stride),
                };
                Laid { id, ..element }
            }
            _ => unreachable!("what has no contents has no layout"),
        };
        self.layouts.types.insert(key, laid);
        laid
    }

    fn fits_matrix(&self, data: DataId, padding: Padding) -> bool {
        let Data::Array { element, length: 2..=4, stride, .. } = self.table[data] else { return false };
        let Data::Leaf { ty, .. } = self.table[element] else { return false };
        let is_float = ty.scalar.is_float() && ty.lanes > 1 && self.form.scalars == Scalars::Same;
        is_float && self.form.has_offsets() && (padding == Padding::Free || size(ty) == stride.into())
    }

    pub(crate) fn array(&mut self, element: Id, length: u32, stride: u32) -> Id {
        let id = match (length, self.form.memory) {
            (_, Memory::Own | Memory::Varying) => return self.out.array_type(element, length.max(1)),
            (0, Memory::Storage) => self.out.new_type(Op::TypeRuntimeArray, &[element]),
            _ => {
                let length = self.out.u32(if length == 0 { CONSTANT_VECTORS } else { length });
                self.out.new_type(Op::TypeArray, &[element, length])
            }
        };
        self.out.decorate(id, Decoration::ArrayStride, &[stride]);
        id
    }

    fn specialized_array(&mut self, element: Id, length: Id, stride: u32) -> Id {
        let id = self.out.new_type(Op::TypeArray, &[element, length]);
        if self.form.has_offsets() {
            self.out.decorate(id, Decoration::ArrayStride, &[stride]);
        }
        id
    }

    /// Gives the struct and its count of members.
    fn structure(&mut self, data: DataId, all: &[Member], padding: Padding) -> (Id, u32) {
        let (mut members, mut numbers) = (Vec::with_capacity(all.len()), Vec::with_capacity(all.len()));
        for member in all {
            numbers.push(members.len() as u32);
            members.extend(has_contents(self.table, member.data).then_some(member));
        }
        if members.len() < all.len() {
            self.layouts.renumbered.insert(data, numbers);
        }
        let mut offsets: Vec<u32> = members.iter().map(|member| member.offset).collect();
        sort(&mut offsets);
        let lay = |member: &&Member| {
            let padding = match offsets.get(offsets.partition_point(|&offset| offset <= member.offset)) {
                Some(next) if self.padded_size(member.data) > (next - member.offset).into() => Padding::Used,
                Some(_) => Padding::Free,
                None => padding,
            };
            self.laid(member.data, padding)
        };
        let parts: Vec<Laid> = members.iter().map(lay).collect();
        let id = self.out.new_type(Op::TypeStruct, &parts.iter().map(|part| part.id).collect::<Ids>());
        for ((number, member), part) in (0..).zip(&members).zip(parts) {
            self.out.name_member(id, number, &member.name);
            if self.form.has_offsets() {
                self.out.decorate_member(id, number, Decoration::Offset, &[member.offset]);
            }
            if let Some(stride) = part.matrix_stride {
                self.out.decorate_member(id, number, Decoration::ColMajor, &[]);
                self.out.decorate_member(id, number, Decoration::MatrixStride, &[stride]);
            }
        }
        (id, members.len() as u32)
    }

    /// The bytes that a type spans if each matrix in it is declared as one.
    fn padded_size(&self, data: DataId) -> u64 {
        match self.table[data] {
            Data::Leaf { ty, .. } => size(ty),
            Data::Array { length, stride, matrix: true, .. } => u64::from(length) * u64::from(stride),
            Data::Array { element, length, stride, .. } => {
                u64::from(length.saturating_sub(1)) * u64::from(stride) + self.padded_size(element)
            }
            Data::Struct { ref members, .. } => {
                let last = members.iter().max_by_key(|member| member.offset);
                last.map_or(0, |last| u64::from(last.offset) + self.padded_size(last.data))
            }
            Data::Opaque | Data::Words { .. } => 0,
        }
    }
}

pub(super) fn has_contents(table: &DataTable, data: DataId) -> bool {
    match table[data] {
        Data::Array { element, length: 0, .. } => table.leaves(element) > 0,
        Data::Struct { ref members, .. } if table.leaves(data) == 0 => {
            members.last().is_some_and(|last| has_contents(table, last.data))
        }
        Data::Leaf { ty, .. } => ty.scalar != Scalar::Handle,
        _ => table.leaves(data) > 0,
    }
}

fn size(ty: Type) -> u64 {
    u64::from(ty.scalar.bits() / 8) * u64::from(ty.lanes)
}

/// Narrow types need a capability for each kind of memory that the application sees.
pub(crate) fn require_storage(out: &mut Assembler, memory: Memory, scalar: Scalar) {
    out.require(match (scalar.bits(), memory) {
        (16, Memory::Varying) => Capability::StorageInputOutput16,
        (16, Memory::Constants) => Capability::UniformAndStorageBuffer16BitAccess,
        (16, Memory::PushConstants) => Capability::StoragePushConstant16,
        (16, Memory::Storage) => Capability::StorageBuffer16BitAccess,
        (8, Memory::Constants) => Capability::UniformAndStorageBuffer8BitAccess,
        (8, Memory::PushConstants) => Capability::StoragePushConstant8,
        (8, Memory::Storage) if storage_class(out) == StorageClass::Uniform => {
            Capability::UniformAndStorageBuffer8BitAccess
        }
        (8, Memory::Storage) => Capability::StorageBuffer8BitAccess,
        _ => return,
    });
}

/// Where storage buffers live. SPIR-V 1.0 tells them from constant buffers by a decoration.
pub(crate) fn storage_class(out: &Assembler) -> StorageClass {
    if out.version == crate::Version::V1_0 { StorageClass::Uniform } else { StorageClass::StorageBuffer }
}
