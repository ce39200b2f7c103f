//! Interned types.
//!
//! Every type flattens into *components*: scalars and objects. A matrix flattens row by row whatever
//! its majority, an array element by element, and a struct field by field. Constructors, initializer
//! lists, casts and constants all speak in components.

use std::ops::Index;

use prismc_base::{Arena, Interner, Span, Symbol, id};
use rustc_hash::FxHashMap;

use super::scalar::SCALARS;
use super::{FunctionId, Majority, Modifiers, Numeric, Object, Scalar, Semantic, Shape, VulkanId};

/// Equal types have equal ids. A numeric type's id spells the type, so it needs no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

id!(pub struct StructId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Numeric(Numeric),
    /// Apart from overloading, the same as its scalar. [`Types::numeric`] sees through it.
    Enum {
        name: Symbol,
        scalar: Scalar,
        scoped: bool,
        /// Only if its scalar has been inferred from its values.
        sign: Option<Sign>,
        serial: u32,
    },
    /// Only an array of resources can have no length.
    Array {
        element: TypeId,
        length: Option<u32>,
        role: ArrayRole,
    },
    Struct(StructId),
    /// One component, which refers to an object of some class.
    Interface(StructId),
    Object(Object),
}

/// Whether an enum has a negative value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArrayRole {
    Plain,
    InputPatch,
    OutputPatch,
}

/// A struct, a class or an interface.
#[derive(Debug)]
pub struct Struct {
    /// With its namespaces and template arguments, as reflection prints it.
    pub name: Option<Symbol>,
    /// The base's fields, then its own. Adjacent bit fields share one.
    pub fields: Vec<Field>,
    pub base: Option<StructId>,
    /// Every interface that it implements, itself or through its base.
    pub interfaces: Vec<StructId>,
    /// For each method of those interfaces, the method that implements it.
    pub implementations: Vec<(FunctionId, FunctionId)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Symbol,
    pub ty: TypeId,
    pub modifiers: Modifiers,
    pub semantic: Option<Semantic>,
    pub vulkan: Option<VulkanId>,
    pub span: Span,
}

/// How the components of a converted value come from those of the original. Each is also converted
/// to the scalar type of its new place. An object stays the same object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reshape {
    /// The first components, in order. Often that is all of them.
    Prefix,
    /// The only component, repeated.
    Splat,
    /// The upper left corner of a matrix.
    Submatrix,
    /// A reference to a class object, as one of its interfaces.
    Interface,
}

bitflags::bitflags! {
    /// What kinds of component a type has.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u8 {
        const NUMBERS = 1;
        /// Objects that bind to a register.
        const RESOURCES = 1 << 1;
        const STREAMS = 1 << 2;
        const EFFECT_OBJECTS = 1 << 3;
        const INTERFACES = 1 << 4;
        const RAY_QUERIES = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    components: usize,
    contents: Contents,
    depth: usize,
}

#[derive(Debug, Default)]
pub struct Types {
    interned: Vec<(Type, Summary)>,
    ids: FxHashMap<Type, TypeId>,
    pub structs: Arena<StructId, Struct>,
}

impl TypeId {
    pub const VOID: TypeId = TypeId(1 << 11);
    const FIRST_INTERNED: u32 = Self::VOID.0 + 1;
    pub const BOOL: TypeId = TypeId::scalar(Scalar::Bool);
    pub const INT: TypeId = TypeId::scalar(Scalar::Int);
    pub const UINT: TypeId = TypeId::scalar(Scalar::Uint);
    pub const FLOAT: TypeId = TypeId::scalar(Scalar::Float);

    pub const fn scalar(scalar: Scalar) -> TypeId {
        TypeId(scalar as u32)
    }

    /// From the lowest bit: the scalar in four bits, then columns, rows and class in two each, then
    /// the majority.
    #[inline]
    pub const fn new(scalar: Scalar, shape: Shape) -> TypeId {
        let class = match shape {
            Shape::Scalar => 0,
            Shape::Vector(_) => 1,
            Shape::Matrix { majority, .. } => 2 | (majority as u32) << 2,
        };
        TypeId(
            scalar as u32 | (shape.columns() as u32 - 1) << 4 | (shape.rows() as u32 - 1) << 6 | class << 8,
        )
    }

    #[inline]
    fn decode(self) -> Numeric {
        let (columns, rows) = ((self.0 >> 4 & 3) as u8 + 1, (self.0 >> 6 & 3) as u8 + 1);
        let shape = match self.0 >> 8 {
            0 => Shape::Scalar,
            1 => Shape::Vector(columns),
            2 => Shape::matrix(rows, columns),
            _ => Shape::Matrix { rows, columns, majority: Majority::Row },
        };
        Numeric { scalar: SCALARS[self.0 as usize & 15].0, shape }
    }

    #[inline]
    fn interned(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_INTERNED).map(|index| index as usize)
    }
}

impl From<Numeric> for TypeId {
    #[inline]
    fn from(numeric: Numeric) -> TypeId {
        TypeId::new(numeric.scalar, numeric.shape)
    }
}

impl Types {
    #[inline]
    pub fn get(&self, id: TypeId) -> Type {
        match id.interned() {
            Some(index) => self.interned[index].0,
            None if id == TypeId::VOID => Type::Void,
            None => Type::Numeric(id.decode()),
        }
    }

    /// The scalar, vector or matrix that `id` is, if it is one or an enum.
    #[inline]
    pub fn numeric(&self, id: TypeId) -> Option<Numeric> {
        if id.0 < TypeId::VOID.0 {
            return Some(id.decode());
        }
        match self.interned[id.interned()?].0 {
            Type::Enum { scalar, .. } => Some(Numeric { scalar, shape: Shape::Scalar }),
            _ => None,
        }
    }

    #[inline]
    pub fn object(&self, id: TypeId) -> Option<Object> {
        match self.interned[id.interned()?].0 {
            Type::Object(object) => Some(object),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn inferred_sign(&self, id: TypeId) -> Option<Sign> {
        if let Type::Enum { sign, .. } = self.interned[id.interned()?].0 { sign } else { None }
    }

    /// Takes in what the values of an enum so far say about it.
    pub(crate) fn infer_enum(&mut self, id: TypeId, inferred: Scalar, inferred_sign: Option<Sign>) {
        if let Some((Type::Enum { scalar, sign, .. }, _)) = id.interned().map(|at| &mut self.interned[at]) {
            (*scalar, *sign) = (inferred, inferred_sign);
        }
    }

    /// A struct, its base, and so on.
    pub(crate) fn lineage(&self, id: StructId) -> impl Iterator<Item = StructId> {
        std::iter::successors(Some(id), |&id| self[id].base)
    }

    /// Whether the field at `index` is the first after those of a base.
    pub(crate) fn follows_base(&self, id: StructId, index: usize) -> bool {
        self.lineage(id).skip(1).any(|base| self[base].fields.len() == index)
    }

    /// `id` without its array dimensions.
    pub fn innermost(&self, mut id: TypeId) -> TypeId {
        while let Type::Array { element, .. } = self.get(id) {
            id = element;
        }
        id
    }

    /// How many components it flattens into. An array without a length counts as one element.
    #[inline]
    pub fn components(&self, id: TypeId) -> usize {
        self.summary(id).components
    }

    pub fn contents(&self, id: TypeId) -> Contents {
        self.summary(id).contents
    }

    /// How many arrays and structs enclose its deepest component.
    pub fn depth(&self, id: TypeId) -> usize {
        self.summary(id).depth
    }

    /// The types of the components, in order.
    pub fn flatten(&self, id: TypeId) -> Flatten<'_> {
        Flatten { types: self, stack: smallvec::smallvec![(id, 0)] }
    }

    /// How a value is converted, where the checker has allowed it.
    pub fn reshape(&self, from: TypeId, to: TypeId) -> Reshape {
        let is_matrix = |id| self.numeric(id).is_some_and(|numeric| numeric.shape.is_matrix());
        if matches!((self.get(from), self.get(to)), (Type::Struct(_), Type::Interface(_))) {
            Reshape::Interface
        } else if self.components(from) == 1 && self.components(to) > 1 {
            Reshape::Splat
        } else if is_matrix(from) && is_matrix(to) && self.components(to) < self.components(from) {
            Reshape::Submatrix
        } else {
            Reshape::Prefix
        }
    }

    /// The type as HLSL spells it.
    pub fn name(&self, id: TypeId, interner: &Interner) -> String {
        match self.get(id) {
            Type::Void => "void".into(),
            Type::Numeric(numeric) => numeric.to_string(),
            Type::Enum { name, .. } => interner.text(name).into(),
            Type::Array { role: ArrayRole::Plain, .. } => {
                let (mut inner, mut lengths) = (id, String::new());
                while let Type::Array { element, length, role: ArrayRole::Plain } = self.get(inner) {
                    lengths += &length.map_or("[]".into(), |length| format!("[{length}]"));
                    inner = element;
                }
                self.name(inner, interner) + &lengths
            }
            Type::Array { element, length, role } => {
                format!("{role:?}<{}, {}>", self.name(element, interner), length.unwrap_or(0))
            }
            Type::Struct(id) | Type::Interface(id) => {
                self[id].name.map_or("<unnamed>", |name| interner.text(name)).into()
            }
            Type::Object(Object { kind, element: TypeId::VOID, .. }) => kind.name().into(),
            Type::Object(Object { kind, element, count: 0, .. }) => {
                format!("{}<{}>", kind.name(), self.name(element, interner))
            }
            Type::Object(Object { kind, element, count, .. }) => {
                format!("{}<{}, {count}>", kind.name(), self.name(element, interner))
            }
        }
    }

    /// The id of a type that has been interned.
    pub fn find(&self, ty: Type) -> Option<TypeId> {
        self.ids.get(&ty).copied()
    }

    pub fn intern(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Void => TypeId::VOID,
            Type::Numeric(numeric) => numeric.into(),
            _ => self.ids.get(&ty).copied().unwrap_or_else(|| {
                let id = TypeId(TypeId::FIRST_INTERNED + self.interned.len() as u32);
                self.interned.push((ty, self.summarize(ty)));
                self.ids.insert(ty, id);
                id
            }),
        }
    }

    /// Takes in the fields that a struct has been given since it was interned.
    pub fn complete(&mut self, id: TypeId) {
        if let Some(index) = id.interned() {
            self.interned[index].1 = self.summarize(self.get(id));
        }
    }

    #[inline]
    fn summary(&self, id: TypeId) -> Summary {
        match id.interned() {
            Some(index) => self.interned[index].1,
            None if id == TypeId::VOID => Summary::default(),
            None => Summary {
                components: id.decode().shape.count().into(),
                contents: Contents::NUMBERS,
                depth: 0,
            },
        }
    }

    fn summarize(&self, ty: Type) -> Summary {
        use super::ObjectKind::{Effect, RayQuery, Stream};
        let one = |contents| Summary { components: 1, contents, depth: 0 };
        match ty {
            Type::Void | Type::Numeric(_) | Type::Enum { .. } => one(Contents::NUMBERS),
            Type::Interface(_) => one(Contents::INTERFACES),
            Type::Object(object) => Summary {
                depth: self.depth(object.element) + 1,
                ..one(match object.kind {
                    Stream(_) => Contents::STREAMS,
                    Effect(_) => Contents::EFFECT_OBJECTS,
                    RayQuery => Contents::RAY_QUERIES,
                    _ => Contents::RESOURCES,
                })
            },
            Type::Array { element, length, .. } => {
                let Summary { components, contents, depth } = self.summary(element);
                Summary {
                    components: components.saturating_mul(length.unwrap_or(1) as usize),
                    contents,
                    depth: depth + 1,
                }
            }
            Type::Struct(id) => self[id].fields.iter().map(|field| self.summary(field.ty)).fold(
                Summary::default(),
                |whole, field| Summary {
                    components: whole.components.saturating_add(field.components),
                    contents: whole.contents | field.contents,
                    depth: whole.depth.max(field.depth + 1),
                },
            ),
        }
    }
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id]
    }
}

/// The iterator of [`Types::flatten`].
pub struct Flatten<'a> {
    types: &'a Types,
    /// The enclosing types, each with how many of its children are done.
    stack: smallvec::SmallVec<[(TypeId, u32); 8]>,
}

impl Iterator for Flatten<'_> {
    type Item = TypeId;

    fn next(&mut self) -> Option<TypeId> {
        loop {
            let (id, done) = self.stack.last_mut()?;
            let (id, index) = (*id, std::mem::replace(done, *done + 1));
            let child = match self.types.get(id) {
                _ if self.types.components(id) == 0 => None,
                Type::Array { element, length, .. } => (index < length.unwrap_or(1)).then_some(element),
                Type::Struct(id) => self.types[id].fields.get(index as usize).map(|field| field.ty),
                _ if index as usize == self.types.components(id) => None,
                _ => {
                    return Some(self.types.numeric(id).map_or(id, |numeric| TypeId::scalar(numeric.scalar)));
                }
            };
            match child {
                Some(child) => self.stack.push((child, 0)),
                None => drop(self.stack.pop()),
            }
        }
    }
}
