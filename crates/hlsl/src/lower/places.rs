//! Things that can be read or written, and their parts. Naming a part touches no memory.

use prismc_base::{Id, Result};
use prismc_ir::{self as ir, Op, Storage, Value, Values};

use super::anatomy::{Extent, has_numbers, is_column_major};
use super::{Lowering, error};
use crate::tree::{Modifiers, Numeric, Reshape, Shape, Type, TypeId};

#[derive(Clone)]
pub(super) struct Place {
    pub(super) ty: TypeId,
    pub(super) kind: Kind,
    /// Whether what is written here is `precise`.
    pub(super) precise: bool,
}

#[derive(Clone)]
pub(super) enum Kind {
    /// A value's leaves. Writing to it does nothing.
    Value(Values),
    Memory(Address),
    /// One row of a matrix that lies column by column.
    Row {
        matrix: Address,
        row: Value,
    },
    /// A uniform that holds resources. They are consecutive variables, and `element` is where in
    /// the first of them this place starts.
    Uniform {
        numbers: Option<Address>,
        first: ir::VariableId,
        element: Option<Value>,
    },
    /// Inputs or outputs, from the one at `first` in the interface's list.
    Varying {
        first: u32,
        vertex: Vertex,
    },
    Texel {
        image: Value,
        object: TypeId,
        coordinate: Value,
    },
    /// Some components of a scalar, vector or matrix, each as `4 * row + column`.
    Components {
        base: Box<Place>,
        picks: [u8; 16],
    },
    /// The leaves from `first` on, of the base as converted to `view`.
    Cast {
        base: Box<Place>,
        view: TypeId,
        first: u32,
    },
    Bits {
        base: Box<Place>,
        offset: u8,
        width: u8,
    },
    /// The option that a run-time index picks, where no path can say so.
    Choice {
        index: Value,
        options: Vec<Place>,
    },
}

#[derive(Clone)]
pub(super) struct Address {
    pub(super) root: Value,
    pub(super) path: Values,
    /// In a buffer, a `bool` is an integer, matrices have a majority, and only numbers are members.
    pub(super) in_buffer: bool,
    /// Whether that is a constant buffer.
    pub(super) is_constant: bool,
}

/// Which vertex or primitive a varying is taken of.
#[derive(Clone, Copy)]
pub(super) enum Vertex {
    Only,
    /// The place is the array of all of them.
    Each,
    At(Value),
}

impl Address {
    pub(super) fn step(&self, index: Value) -> Address {
        let mut path = Values::from_slice(&self.path);
        path.push(index);
        Address { path, ..*self }
    }
}

impl Place {
    pub(super) fn new(ty: TypeId, kind: Kind) -> Place {
        Place { ty, kind, precise: false }
    }

    pub(super) fn memory(ty: TypeId, root: impl Into<Value>, in_buffer: bool) -> Place {
        Place::new(
            ty,
            Kind::Memory(Address {
                root: root.into(),
                path: Values::new(),
                in_buffer,
                is_constant: in_buffer,
            }),
        )
    }

    /// An element of a structured buffer.
    pub(super) fn buffer_element(ty: TypeId, buffer: Value, index: Value) -> Place {
        Place::new(
            ty,
            Kind::Memory(Address {
                root: buffer,
                path: [index][..].into(),
                in_buffer: true,
                is_constant: false,
            }),
        )
    }

    /// The handle of the memory that it lies in.
    pub(super) fn root(&self) -> Option<Value> {
        match &self.kind {
            Kind::Memory(address) | Kind::Row { matrix: address, .. } => Some(address.root),
            Kind::Components { base, .. } | Kind::Cast { base, .. } | Kind::Bits { base, .. } => base.root(),
            Kind::Choice { options, .. } => options[0].root(),
            _ => None,
        }
    }

    fn part(&self, ty: TypeId, kind: Kind) -> Place {
        Place { ty, kind, precise: self.precise }
    }

    /// Components of a numeric place, converted to the scalar of `ty`.
    pub(super) fn components(self, ty: TypeId, chosen: impl IntoIterator<Item = u8>) -> Place {
        let mut picks = [0; 16];
        picks.iter_mut().zip(chosen).for_each(|(pick, chosen)| *pick = chosen);
        Place::new(ty, Kind::Components { base: Box::new(self), picks })
    }
}

impl Lowering<'_> {
    pub(super) fn field(&mut self, base: &Place, index: usize) -> Place {
        let Type::Struct(id) = self.program.types.get(base.ty) else { unreachable!("a struct has fields") };
        let (field, before) = (&self.program.types[id].fields[index], self.anatomy.before_field(id, index));
        let kind = match &base.kind {
            Kind::Choice { index: choice, options } => {
                let options = options.iter().map(|option| self.field(option, index)).collect();
                Kind::Choice { index: *choice, options }
            }
            Kind::Memory(Address { in_buffer: false, .. }) => {
                let step = self.builder.u32(index as u32);
                self.child(base, field.ty, step, before)
            }
            _ => {
                let step = self.builder.u32(before.members);
                self.child(base, field.ty, step, before)
            }
        };
        Place { ty: field.ty, kind, precise: base.precise || field.modifiers.contains(Modifiers::PRECISE) }
    }

    /// A field or an element, at `step` in memory and with `before` standing before it.
    fn child(&mut self, base: &Place, ty: TypeId, step: Value, before: Extent) -> Kind {
        match &base.kind {
            Kind::Value(leaves) => {
                let count = self.anatomy.extent(ty).leaves as usize;
                Kind::Value(Values::from_slice(&leaves[before.leaves as usize..][..count]))
            }
            Kind::Memory(address) => Kind::Memory(address.step(step)),
            Kind::Uniform { numbers, first, .. } => {
                let numbers = numbers.as_ref().filter(|_| has_numbers(&self.program.types, ty));
                let first = ir::VariableId::new(first.index() + before.resources as usize);
                match numbers.map(|address| address.step(step)) {
                    Some(address) if self.anatomy.extent(ty).resources == 0 => Kind::Memory(address),
                    numbers => Kind::Uniform { numbers, first, element: None },
                }
            }
            &Kind::Varying { first, vertex } => Kind::Varying { first: first + before.varyings, vertex },
            Kind::Cast { base, view, first } => {
                Kind::Cast { base: base.clone(), view: *view, first: first + before.leaves }
            }
            _ => Kind::Cast { base: Box::new(base.clone()), view: base.ty, first: before.leaves },
        }
    }

    /// An array's element, a matrix's row or a vector's lane.
    pub(super) fn element(&mut self, base: &Place, index: Value) -> Result<Place> {
        let (ty, length) = match self.program.types.get(base.ty) {
            Type::Array { element, length, .. } => (element, length.unwrap_or(u32::MAX)),
            Type::Numeric(Numeric { scalar, shape }) if shape.is_matrix() => {
                (TypeId::new(scalar, Shape::Vector(shape.columns())), shape.rows().into())
            }
            Type::Numeric(Numeric { scalar, shape }) => (TypeId::scalar(scalar), shape.columns().into()),
            _ => unreachable!("the checker lets nothing else be indexed"),
        };
        let known = self.builder.known(index).map(|index| index as u32);
        let kind = match (&base.kind, self.program.types.numeric(base.ty)) {
            (Kind::Choice { index: choice, options }, _) => {
                let options =
                    options.iter().map(|option| self.element(option, index)).collect::<Result<_>>()?;
                Some(Kind::Choice { index: *choice, options })
            }
            (Kind::Memory(address), None) if length > 0 || !address.in_buffer => {
                Some(Kind::Memory(address.step(index)))
            }
            _ if known.is_some_and(|index| index >= length) => Some(Kind::Value(self.past_the_end(ty)?)),
            (_, Some(numeric)) => self.numeric_element(base, ty, numeric.shape, index),
            (_, None) => self.array_element(base, ty, index)?,
        };
        if let Some(kind) = kind {
            return Ok(base.part(ty, kind));
        }
        if length == 0 {
            return Err(error(3504, self.builder.position, "this array has no elements"));
        }
        self.budget.spend(length as usize, self.builder.position)?;
        let options = (0..length).map(|index| self.element_at(base, index)).collect::<Result<_>>()?;
        Ok(base.part(ty, Kind::Choice { index, options }))
    }

    pub(super) fn element_at(&mut self, base: &Place, index: u32) -> Result<Place> {
        let index = self.builder.u32(index);
        self.element(base, index)
    }

    /// What a constant index reads beyond the end. That is no error by default, because such code is
    /// often in a branch that is never taken.
    pub(super) fn past_the_end(&mut self, ty: TypeId) -> Result<Values> {
        if self.is_strict() {
            return Err(error(3504, self.builder.position, "this index is out of bounds"));
        }
        self.undefined(ty)
    }

    fn numeric_element(&mut self, base: &Place, ty: TypeId, shape: Shape, index: Value) -> Option<Kind> {
        let known = self.builder.known(index).map(|index| index as u8);
        Some(match (&base.kind, known) {
            (Kind::Value(rows), Some(row)) if shape.is_matrix() => {
                Kind::Value([rows[usize::from(row)]][..].into())
            }
            (Kind::Memory(address), _)
                if shape.is_matrix() && !(address.in_buffer && is_column_major(shape)) =>
            {
                Kind::Memory(address.step(index))
            }
            (_, Some(row)) if shape.is_matrix() => base.clone().components(ty, 4 * row..4 * row + 4).kind,
            (_, Some(lane)) => base.clone().components(ty, [lane]).kind,
            (kind, None) if shape.count() == 1 && !shape.is_matrix() => kind.clone(),
            (Kind::Memory(_), None) if shape.is_matrix() && shape.rows() == 1 => {
                base.clone().components(ty, 0..4).kind
            }
            (Kind::Memory(address), None) if shape.is_matrix() => {
                Kind::Row { matrix: address.clone(), row: index }
            }
            (Kind::Memory(address), None) => Kind::Memory(address.step(index)),
            (Kind::Row { matrix, row }, None) => Kind::Memory(matrix.step(index).step(*row)),
            _ => return None,
        })
    }

    fn array_element(&mut self, base: &Place, ty: TypeId, index: Value) -> Result<Option<Kind>> {
        let types = &self.program.types;
        Ok(Some(match (&base.kind, self.builder.known(index)) {
            (&Kind::Varying { first, vertex: Vertex::Each }, _) => {
                Kind::Varying { first, vertex: Vertex::At(index) }
            }
            (&Kind::Uniform { first, element, .. }, _) if types.object(types.innermost(ty)).is_some() => {
                let offset = self.builder.with_bits(Op::IMul, index, types.components(ty) as u64);
                let element = element.map_or(offset, |start| self.builder.binary(Op::IAdd, start, offset));
                Kind::Uniform { numbers: None, first, element: Some(element) }
            }
            (_, Some(number)) => {
                let (each, number) = (self.anatomy.extent(ty), number as u32);
                let before = Extent {
                    leaves: each.leaves * number,
                    resources: each.resources * number,
                    varyings: each.varyings * number,
                    ..each
                };
                self.child(base, ty, index, before)
            }
            (Kind::Value(leaves), None) => {
                let copy = self.temporary(base.ty);
                self.write(&copy, leaves)?;
                self.element(&copy, index)?.kind
            }
            _ => return Ok(None),
        }))
    }

    /// The place as another type.
    pub(super) fn cast(&mut self, base: Place, ty: TypeId) -> Result<Place> {
        let types = &self.program.types;
        Ok(match (&base.kind, types.numeric(base.ty), types.numeric(ty)) {
            _ if base.ty == ty => base,
            (Kind::Value(leaves), ..) => Place::new(ty, Kind::Value(self.convert(leaves, base.ty, ty)?)),
            (_, Some(from), Some(to)) => {
                let reshape = types.reshape(base.ty, ty);
                base.components(
                    ty,
                    (0..to.shape.count()).map(|index| source(reshape, from.shape, to.shape, index)),
                )
            }
            // A base's fields come first, so the way to them is the same.
            (Kind::Memory(_) | Kind::Uniform { .. }, ..) if self.derives(base.ty, ty) => Place { ty, ..base },
            _ => Place::new(ty, Kind::Cast { base: Box::new(base), view: ty, first: 0 }),
        })
    }

    pub(super) fn derives(&self, derived: TypeId, base: TypeId) -> bool {
        let types = &self.program.types;
        let (Type::Struct(derived), Type::Struct(base)) = (types.get(derived), types.get(base)) else {
            return false;
        };
        types.lineage(derived).any(|id| id == base)
    }

    /// The storage of the variable that a place in memory lies in, where that is known.
    pub(super) fn storage(&self, place: &Place) -> Option<&Storage> {
        let Kind::Memory(address) = &place.kind else { return None };
        let root = self.builder.function.resource(address.root)?;
        Some(&self.builder.module.variables[root.variable].storage)
    }

    /// The root and the path by which an atomic reaches a scalar, if it is shared with other threads.
    pub(super) fn atomic_address(&mut self, place: &Place) -> Option<(Value, Values)> {
        match &place.kind {
            _ if matches!(self.storage(place), Some(Storage::Local | Storage::Private)) => None,
            Kind::Memory(address) => Some((address.root, address.path.clone())),
            &Kind::Texel { image, object, coordinate } => {
                Some((image, super::intrinsics::texels::address(self, object, coordinate)[..].into()))
            }
            Kind::Components { base, picks } => {
                let (mut base, mut pick) = (&**base, picks[0]);
                while let Kind::Components { base: outer, picks } = &base.kind {
                    let columns = self.program.types.numeric(base.ty)?.shape.columns();
                    (base, pick) = (outer, picks[usize::from(pick / 4 * columns + pick % 4)]);
                }
                let shape = self.program.types.numeric(base.ty)?.shape;
                let (root, mut path) = self.atomic_address(base)?;
                let Kind::Memory(address) = &base.kind else {
                    return (shape.count() == 1).then_some((root, path));
                };
                let (vector, lane, lanes) = match address.in_buffer && is_column_major(shape) {
                    true => (pick % 4, pick / 4, shape.rows()),
                    false => (pick / 4, pick % 4, shape.columns()),
                };
                let steps = [shape.is_matrix().then_some(vector), (lanes > 1).then_some(lane)];
                path.extend(steps.into_iter().flatten().map(|step| self.builder.u32(step.into())));
                Some((root, path))
            }
            _ => None,
        }
    }
}

/// The component, as `4 * row + column`, that a conversion takes the result's `index`th from.
pub(super) fn source(reshape: Reshape, from: Shape, to: Shape, index: u8) -> u8 {
    match reshape {
        Reshape::Splat => 0,
        Reshape::Submatrix => pick(to, index),
        _ => pick(from, index),
    }
}

/// The `index`th component of a shape, as `4 * row + column`.
pub(super) fn pick(shape: Shape, index: u8) -> u8 {
    index / shape.columns() * 4 + index % shape.columns()
}
