//! How a type splits into leaves, and what holds those in memory that the application never sees.
//!
//! A stream is its number. An interface is the number of a class, then room for an object of each
//! class, so that a call through it is a `switch` which vanishes once the class is known.

use prismc_base::Arena;
use prismc_ir::{self as ir, Data, DataId, DataTable, Member, Number};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::tree::{
    Contents, Majority, Modifiers, Numeric, ObjectKind, Scalar, Shape, StructId, Type, TypeId, Types,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leaf {
    Numbers(Scalar, u8),
    Handle,
    RayQuery,
}

pub(super) type Leaves = SmallVec<[Leaf; 8]>;

impl Leaf {
    pub(super) fn ty(self) -> ir::Type {
        match self {
            Leaf::Numbers(scalar, lanes) => value_type(scalar, lanes),
            Leaf::Handle | Leaf::RayQuery => ir::Type::HANDLE,
        }
    }
}

/// How many of each kind of part a type has, or stand before a field.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub(super) leaves: u32,
    /// An array of resources is one.
    pub(super) resources: u32,
    /// A matrix has one for each of its vectors.
    pub(super) varyings: u32,
    /// Before a field: the fields that take room in a buffer.
    pub(super) members: u32,
    pub(super) has_array: bool,
    /// Whether some field is `precise`.
    pub(super) has_precise: bool,
}

pub(super) struct Anatomy<'a> {
    types: &'a Types,
    classes: &'a [TypeId],
    /// What stands before each field, and last the whole. Empty until it is asked for.
    structs: Arena<StructId, Vec<Extent>>,
    data: FxHashMap<TypeId, DataId>,
}

impl<'a> Anatomy<'a> {
    pub(super) fn new(types: &'a Types, classes: &'a [TypeId]) -> Self {
        Self {
            types,
            classes,
            structs: Arena::filled(Vec::new(), types.structs.len()),
            data: FxHashMap::default(),
        }
    }

    pub(super) fn extent(&mut self, ty: TypeId) -> Extent {
        let none = Extent::default();
        if let Some(Numeric { shape, .. }) = self.types.numeric(ty) {
            return Extent { leaves: shape.rows().into(), varyings: vectors(shape).0.into(), ..none };
        }
        match self.types.get(ty) {
            Type::Array { element, length, .. } => {
                let (inner, length) = (self.extent(element), length.unwrap_or(1));
                let is_one_resource = self.types.object(self.types.innermost(ty)).is_some();
                Extent {
                    leaves: inner.leaves.saturating_mul(length),
                    resources: inner.resources.saturating_mul(if is_one_resource { 1 } else { length }),
                    varyings: inner.varyings.saturating_mul(length),
                    members: 0,
                    has_array: true,
                    has_precise: inner.has_precise,
                }
            }
            Type::Struct(id) => self.before_field(id, self.types[id].fields.len()),
            Type::Interface(_) => Extent { leaves: self.before_class(self.classes.len()), ..none },
            Type::Object(object) => Extent {
                leaves: (!matches!(object.kind, ObjectKind::Effect(_))).into(),
                resources: object.kind.register_class().is_some().into(),
                ..none
            },
            _ => none,
        }
    }

    pub(super) fn before_field(&mut self, id: StructId, index: usize) -> Extent {
        if let Some(&extent) = self.structs[id].get(index) {
            return extent;
        }
        let mut extents = vec![Extent::default()];
        for field in &self.types[id].fields {
            let (sum, own) = (extents[extents.len() - 1], self.extent(field.ty));
            extents.push(Extent {
                leaves: sum.leaves.saturating_add(own.leaves),
                resources: sum.resources.saturating_add(own.resources),
                varyings: sum.varyings.saturating_add(own.varyings),
                members: sum.members + u32::from(has_numbers(self.types, field.ty)),
                has_array: sum.has_array || own.has_array,
                has_precise: sum.has_precise
                    || own.has_precise
                    || field.modifiers.contains(Modifiers::PRECISE),
            });
        }
        self.structs[id] = extents;
        self.structs[id][index]
    }

    /// The leaves of an interface that stand before those of one class.
    pub(super) fn before_class(&mut self, number: usize) -> u32 {
        self.classes[..number].iter().fold(1, |sum, &class| sum.saturating_add(self.extent(class).leaves))
    }

    pub(super) fn leaves(&self, ty: TypeId) -> Leaves {
        let mut leaves = Leaves::new();
        self.add_leaves(ty, &mut leaves);
        leaves
    }

    fn add_leaves(&self, ty: TypeId, leaves: &mut Leaves) {
        if let Some(Numeric { scalar, shape }) = self.types.numeric(ty) {
            return leaves.extend((0..shape.rows()).map(|_| Leaf::Numbers(scalar, shape.columns())));
        }
        match self.types.get(ty) {
            _ if self.types.components(ty) == 0 => {}
            Type::Array { element, length, .. } => {
                (0..length.unwrap_or(1)).for_each(|_| self.add_leaves(element, leaves));
            }
            Type::Struct(id) => {
                self.types[id].fields.iter().for_each(|field| self.add_leaves(field.ty, leaves))
            }
            Type::Interface(_) => {
                leaves.push(Leaf::Numbers(Scalar::Uint, 1));
                self.classes.iter().for_each(|&class| self.add_leaves(class, leaves));
            }
            Type::Object(object) => leaves.extend(match object.kind {
                ObjectKind::Effect(_) => None,
                ObjectKind::Stream(_) => Some(Leaf::Numbers(Scalar::Uint, 1)),
                ObjectKind::RayQuery => Some(Leaf::RayQuery),
                _ => Some(Leaf::Handle),
            }),
            _ => {}
        }
    }

    /// The type of a local, a static, a table or shared memory. A matrix is an array of rows, and an
    /// interface a struct of its leaves.
    pub(super) fn data(&mut self, table: &mut DataTable, ty: TypeId) -> DataId {
        if let Some(&data) = self.data.get(&ty) {
            return data;
        }
        let record = |parts: Vec<DataId>| {
            let member = |data| Member { name: String::new(), data, offset: 0 };
            Data::Struct { name: String::new(), members: parts.into_iter().map(member).collect() }
        };
        let data = match self.types.get(ty) {
            Type::Numeric(Numeric { scalar, shape }) if shape.is_matrix() => {
                let row = table.leaf(value_type(scalar, shape.columns()));
                table.array(row, shape.rows().into())
            }
            Type::Array { element, length, .. } => {
                let element = self.data(table, element);
                table.array(element, length.unwrap_or(1))
            }
            Type::Struct(id) => {
                let fields = self.types[id].fields.iter().map(|field| self.data(table, field.ty)).collect();
                table.intern(record(fields))
            }
            other => match &self.leaves(ty)[..] {
                [leaf] if !matches!(other, Type::Interface(_)) => table.leaf(leaf.ty()),
                leaves => {
                    let leaves = leaves.iter().map(|leaf| table.leaf(leaf.ty())).collect();
                    table.intern(record(leaves))
                }
            },
        };
        self.data.insert(ty, data);
        data
    }
}

pub(super) fn has_numbers(types: &Types, ty: TypeId) -> bool {
    types.contents(ty).contains(Contents::NUMBERS) && types.components(ty) > 0
}

/// How many vectors a shape takes in a buffer or a signature, and the lanes of each.
pub(super) fn vectors(shape: Shape) -> (u8, u8) {
    if is_column_major(shape) { (shape.columns(), shape.rows()) } else { (shape.rows(), shape.columns()) }
}

pub(super) fn is_column_major(shape: Shape) -> bool {
    matches!(shape, Shape::Matrix { majority: Majority::Column, .. })
}

pub(super) fn number(scalar: Scalar) -> Number {
    match scalar {
        Scalar::Bool => Number::Bool,
        Scalar::Min12Int => Number::Min12Int,
        Scalar::Min16Int => Number::Min16Int,
        Scalar::Min16Uint => Number::Min16Uint,
        Scalar::Int16 => Number::Int16,
        Scalar::Uint16 => Number::Uint16,
        Scalar::Int => Number::Int,
        Scalar::Uint => Number::Uint,
        Scalar::Int64 => Number::Int64,
        Scalar::Uint64 => Number::Uint64,
        Scalar::Min10Float => Number::Min10Float,
        Scalar::Min16Float => Number::Min16Float,
        Scalar::Float16 => Number::Float16,
        Scalar::Half => Number::Half,
        Scalar::Float => Number::Float,
        Scalar::Double => Number::Double,
    }
}

pub(super) fn value_type(scalar: Scalar, lanes: u8) -> ir::Type {
    ir::Type::new(number(scalar).scalar(), lanes)
}

/// What stands for a scalar where the application sees it.
pub(super) fn stored(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::Uint } else { scalar }
}
