//! Buffers without types. Each is an array of integers, and a value is moved one unit at a time.

use prismc_ir::{Access, Data, Op, Scalar, Type, Value};
use spirv::Op as Spv;

use super::lanes::lane;
use super::memory::{Place, lanes_of};
use super::traced;
use crate::binary::{Id, Ids};
use crate::interface::resources::{self, View, unit};
use crate::writer::Writer;

/// A sum, of which one part may be known only at run time.
#[derive(Clone, Copy, Default)]
pub(super) struct Index {
    varying: Option<Id>,
    constant: u32,
}

impl Index {
    /// Adds `value * factor`.
    pub(super) fn add_product(&mut self, writer: &mut Writer<'_>, value: Value, factor: u32) {
        match writer.known(value) {
            Some(known) => self.add_constant((known as u32).wrapping_mul(factor)),
            None => {
                let value = writer.id(value);
                let product = with_constant(writer, Spv::IMul, value, Some(factor).filter(|&it| it != 1));
                self.add(writer, product);
            }
        }
    }

    /// Adds `value >> shift`.
    fn add_quotient(&mut self, writer: &mut Writer<'_>, value: Value, shift: u32) {
        match writer.known(value) {
            Some(known) => self.add_constant(known as u32 >> shift),
            None => {
                let value = writer.id(value);
                let quotient =
                    with_constant(writer, Spv::ShiftRightLogical, value, Some(shift).filter(|&it| it != 0));
                self.add(writer, quotient);
            }
        }
    }

    pub(super) fn add_constant(&mut self, constant: u32) {
        self.constant = self.constant.wrapping_add(constant);
    }

    fn add(&mut self, writer: &mut Writer<'_>, term: Id) {
        self.varying =
            Some(self.varying.map_or(term, |sum| writer.out.emit(Spv::IAdd, Type::I32, &[sum, term])));
    }

    /// The sum's value, with `offset` more.
    pub(super) fn at(self, writer: &mut Writer<'_>, offset: u32) -> Id {
        let constant = self.constant.wrapping_add(offset);
        match self.varying {
            Some(varying) => with_constant(writer, Spv::IAdd, varying, Some(constant).filter(|&it| it != 0)),
            None => writer.out.u32(constant),
        }
    }
}

fn with_constant(Writer { out, .. }: &mut Writer<'_>, op: Spv, value: Id, constant: Option<u32>) -> Id {
    let Some(constant) = constant.map(|constant| out.u32(constant)) else { return value };
    out.emit(op, Type::I32, &[value, constant])
}

/// The units of a buffer, from some byte on.
pub(super) struct Units {
    array: Place,
    first: Index,
}

impl Units {
    pub(super) fn new(writer: &mut Writer<'_>, Access { root, path }: Access<'_>, unit: Scalar) -> Units {
        let (used, size) = (traced(writer, root), unit.bits() / 8);
        let Data::Words { stride } = writer.module.data[writer.module.variables[used.variable].data] else {
            unreachable!("it is a buffer of words")
        };
        let view = resources::view(writer, used.variable, View::Units(unit));
        let steps = resources::element(writer, used).into_iter().chain([writer.out.u32(0)]).collect();
        let mut first = Index::default();
        if stride % size != 0 {
            let mut bytes = Index::default();
            bytes.add_product(writer, path[0], stride);
            bytes.add_product(writer, path[1], 1);
            let bytes = bytes.at(writer, 0);
            first.varying = Some(with_constant(writer, Spv::ShiftRightLogical, bytes, Some(size.ilog2())));
        } else {
            first.add_product(writer, path[0], stride / size);
            first.add_quotient(writer, path[1], size.ilog2());
        }
        let (leaf, non_uniform) = (Type::new(unit, 1).into(), resources::is_non_uniform(used));
        Units { array: Place { base: view.id, class: view.class, steps, leaf, non_uniform }, first }
    }

    pub(super) fn at(&self, writer: &mut Writer<'_>, offset: u8) -> Place {
        self.array.part(self.first.at(writer, offset.into()))
    }

    /// Loads `count` units as a vector, and casts it.
    fn load(&self, writer: &mut Writer<'_>, from: u8, count: u8, ty: Type) -> Id {
        let units: Ids = (from..from + count).map(|offset| self.at(writer, offset).load(writer)).collect();
        let together = self.array.leaf.with_lanes(count);
        let value = writer.out.construct(together, &units);
        writer.out.cast(value, together, ty)
    }
}

pub(super) fn load(writer: &mut Writer<'_>, access: Access<'_>, ty: Type) -> Id {
    let units = Units::new(writer, access, unit(Op::Load, ty.scalar));
    if ty.scalar.bits() < 64 {
        return units.load(writer, 0, ty.lanes, ty);
    }
    let lanes: Ids = (0..ty.lanes).map(|lane| units.load(writer, 2 * lane, 2, ty.with_lanes(1))).collect();
    writer.out.construct(ty, &lanes)
}

pub(super) fn store(writer: &mut Writer<'_>, access: Access<'_>, value: Value, mask: u8) {
    let (scalar, unit) = (value.ty().scalar, unit(Op::Store, value.ty().scalar));
    let units = Units::new(writer, access, unit);
    let pieces = Type::new(unit, (scalar.bits() / unit.bits()) as u8);
    for written in lanes_of(mask) {
        let value = lane(writer, value, written);
        let value = writer.out.cast(value, Type::new(scalar, 1), pieces);
        for piece in 0..pieces.lanes {
            let bits = writer.out.lane(value, pieces, piece);
            units.at(writer, written * pieces.lanes + piece).store(writer, bits);
        }
    }
}
