//! From an index path to an offset.

use prismc_d3d::code::Opcode;
use prismc_ir::{Data, DataId, Type, Value};
use smallvec::SmallVec;

use super::Selector;
use crate::machine::{Cell, Lane, Modifier, Vector};

/// What an offset counts.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    /// Bytes, as the type lays them out.
    Bytes,
    /// Bytes, with no padding anywhere.
    PackedBytes,
    /// Scalars and vectors.
    Leaves,
}

/// A constant, plus multiples of some integers.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Offset {
    pub(super) constant: u32,
    pub(super) terms: SmallVec<[(Lane, u32); 2]>,
}

/// Where a path leads.
pub(super) struct Address {
    pub(super) offset: Offset,
    /// The scalar or vector at the offset.
    pub(super) leaf: Type,
    /// Which of its lanes is meant, if only one is.
    pub(super) lane: Option<Lane>,
    /// The end of the outermost array that is indexed at run time, or zero.
    pub(super) reach: u32,
}

impl Selector<'_, '_> {
    pub(super) fn address(&self, mut data: DataId, path: &[Value], unit: Unit) -> Address {
        let table = &self.module.data;
        let size = |data: DataId| match unit {
            Unit::Leaves => table.leaves(data),
            _ => self.interface.storage.packed_size(data),
        };
        let (mut offset, mut reach, mut path) =
            (Offset::default(), 0, path.iter().map(|&step| self.scalar(step)));
        loop {
            match (&table[data], path.next()) {
                (&Data::Leaf { ty, .. }, lane) => return Address { offset, leaf: ty, lane, reach },
                (&Data::Array { element, length, stride, .. }, Some(index)) => {
                    let stride = if let Unit::Bytes = unit { stride } else { size(element) };
                    if index.literal().is_none() && reach == 0 {
                        reach = offset.constant.saturating_add(length.saturating_mul(stride));
                    }
                    self.add_term(&mut offset, index, stride);
                    data = element;
                }
                (Data::Struct { members, .. }, Some(Lane::Literal(number))) => {
                    let (before, member) = (&members[..number as usize], &members[number as usize]);
                    offset.constant = offset.constant.wrapping_add(match unit {
                        Unit::Bytes => member.offset,
                        _ => before.iter().fold(0, |sum, member| size(member.data).saturating_add(sum)),
                    });
                    data = member.data;
                }
                _ => unreachable!("a path ends at a scalar or a vector"),
            }
        }
    }

    /// Adds `index * stride`. A small constant in the index goes to the offset's own.
    pub(super) fn add_term(&self, offset: &mut Offset, mut index: Lane, stride: u32) {
        const MOST_FOLDED: u32 = 1 << 12;
        if let Some([base, constant]) = self.code.sources_of(index.into(), Opcode::IAdd.into(), true)
            && let Lane::Literal(number @ ..MOST_FOLDED) = constant.lanes[0]
            && [base.modifier, constant.modifier] == [Modifier::default(); 2]
        {
            offset.constant = offset.constant.wrapping_add(number.wrapping_mul(stride));
            index = base.lanes[0];
        }
        // Raw addresses that differ by a constant have to get the same term, or their accesses wouldn't join.
        let parts = self.code.sources_of(index.into(), Opcode::IMad.into(), true).or_else(|| {
            let [base, factor] = self.factors(index.into())?;
            Some([base, factor, Vector::from(Lane::Literal(0)).into()])
        });
        if let Some(parts @ [base, factor, constant]) = parts.filter(|_| stride == 1)
            && let (Lane::Literal(factor), Lane::Literal(number @ ..MOST_FOLDED)) =
                (factor.lanes[0], constant.lanes[0])
            && parts.iter().all(|part| part.modifier == Modifier::default())
        {
            offset.constant = offset.constant.wrapping_add(number);
            return offset.terms.push((base.lanes[0], factor));
        }
        match index {
            Lane::Literal(number) => {
                offset.constant = offset.constant.wrapping_add(number.wrapping_mul(stride))
            }
            _ => offset.terms.push((index, stride)),
        }
    }

    /// The whole offset, computed.
    pub(super) fn sum(&mut self, offset: &Offset) -> Lane {
        let mut sum = Vector::from(Lane::Literal(0));
        for &(index, stride) in &offset.terms {
            let term = self.multiply_integers(index.into(), Lane::Literal(stride).into());
            sum = self.add_integers(term.into(), sum.into());
        }
        self.add_integers(sum.into(), Vector::from(Lane::Literal(offset.constant)).into())[0]
    }

    /// The part of an offset that varies, in steps of `unit`, as an index of a register.
    pub(super) fn relative(&mut self, offset: &Offset, unit: u32) -> Option<Cell> {
        if offset.terms.is_empty() {
            return None;
        }
        let terms = offset.terms.iter().map(|&(index, stride)| (index, stride / unit)).collect();
        let sum = self.sum(&Offset { constant: 0, terms });
        Some(self.code.cell(sum))
    }

    /// One of some lanes, chosen by an index.
    pub(super) fn extract(&mut self, lanes: Vector, index: Lane) -> Vector {
        if let Lane::Literal(number) = index {
            return lanes[number as usize % lanes.len()].into();
        }
        (1..lanes.len()).fold(lanes[0].into(), |chosen, at| {
            let hit = self.apply(Opcode::IEq, [index.into(), Lane::Literal(at as u32).into()]);
            self.apply(Opcode::MovC, [hit, lanes[at].into(), chosen])
        })
    }
}
