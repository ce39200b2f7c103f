//! Values from constants, and from values of other types.

use prismc_base::{Diagnostic, Model, Result};
use prismc_ir::{self as ir, Builder, Op, Value, Values};
use smallvec::SmallVec;

use super::Lowering;
use super::anatomy::{Leaf, Leaves, value_type};
use super::places::source;
use crate::tree::{Constant, Numeric, Reshape, Scalar, Type, TypeId};

/// One lane of a leaf. A handle has no scalar type.
#[derive(Clone, Copy)]
pub(super) struct Component {
    leaf: Value,
    lane: u8,
    scalar: Option<Scalar>,
}

pub(super) type Components = SmallVec<[Component; 16]>;

/// Converts each lane.
pub(super) fn convert_scalars(builder: &mut Builder<'_>, value: Value, from: Scalar, to: Scalar) -> Value {
    let ty = value_type(to, value.ty().lanes);
    let op = match (from.is_float(), to.is_float()) {
        _ if (from, to) == (Scalar::Uint, Scalar::Int) => {
            return super::whole_floats::from_unsigned(builder, value).unwrap_or(value);
        }
        _ if ty == value.ty() => return value,
        (is_float, _) if to == Scalar::Bool => {
            return builder.with_bits(if is_float { Op::FNe } else { Op::INe }, value, 0);
        }
        (_, is_float) if from == Scalar::Bool => {
            let (one, zero) =
                (if is_float { builder.float(ty, 1.0) } else { builder.bits(ty, 1) }, builder.zero(ty));
            return builder.select(value, one, zero);
        }
        (true, true) => Op::FConvert,
        (true, false) if to.is_signed() => Op::FToS,
        (true, false) => Op::FToU,
        (false, true) if from.is_signed() => Op::SToF,
        (false, true) => Op::UToF,
        (false, false) if from.is_signed() => Op::SConvert,
        (false, false) => Op::UConvert,
    };
    builder.convert(op, value, ty.scalar)
}

impl Lowering<'_> {
    pub(super) fn numeric(&self, ty: TypeId) -> Numeric {
        self.program.types.numeric(ty).expect("the checker made it numeric")
    }

    pub(super) fn scalar(&self, ty: TypeId) -> Scalar {
        self.numeric(ty).scalar
    }

    /// Converts what is about to be stored where the application sees it. FXC's `true` is all ones.
    pub(super) fn convert_for_storing(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        if (from, to) != (Scalar::Bool, Scalar::Uint)
            || !self.follows_fxc()
            || self.dialect.profile.model < Model(4, 0)
        {
            return convert_scalars(&mut self.builder, value, from, to);
        }
        let [truth, untruth] =
            [u64::MAX, 0].map(|bits| self.builder.bits(value_type(to, value.ty().lanes), bits));
        self.builder.select(value, truth, untruth)
    }

    /// The leaves of a type that a value is about to have, which counts against the limit.
    pub(super) fn leaves(&mut self, ty: TypeId) -> Result<Leaves> {
        self.budget.spend(self.anatomy.extent(ty).leaves as usize, self.builder.position)?;
        Ok(self.anatomy.leaves(ty))
    }

    pub(super) fn undefined(&mut self, ty: TypeId) -> Result<Values> {
        Ok(self.leaves(ty)?.iter().map(|leaf| self.builder.undefined(leaf.ty())).collect())
    }

    pub(super) fn constant(&mut self, ty: ir::Type, lanes: &[Constant]) -> Value {
        self.builder.constant(ir::Constant::from_lanes(ty, |lane| {
            match (lanes[lane], ty.scalar.is_float()) {
                (Constant::Float(number), true) => ty.scalar.encode_float(number),
                (Constant::Integer(number), true) => ty.scalar.encode_float(number as f64),
                (Constant::Bool(truth), true) => ty.scalar.encode_float(truth.into()),
                (Constant::Float(number), false) => number as i64 as u64,
                (Constant::Integer(number), false) => number as u64,
                (Constant::Bool(truth), false) => truth.into(),
            }
        }))
    }

    /// A value of any type that holds only numbers.
    pub(super) fn constants(&mut self, ty: TypeId, mut components: &[Constant]) -> Result<Values> {
        let leaves = self.leaves(ty)?;
        let leaf = |leaf: &Leaf| {
            let lanes =
                components.split_off(..usize::from(leaf.ty().lanes)).expect("each component has a value");
            self.constant(leaf.ty(), lanes)
        };
        Ok(leaves.iter().map(leaf).collect())
    }

    /// Any conversion that the checker has allowed.
    pub(super) fn convert(&mut self, leaves: &[Value], from: TypeId, to: TypeId) -> Result<Values> {
        let types = &self.program.types;
        if from == to {
            return Ok(leaves.into());
        }
        let reshape = types.reshape(from, to);
        if let (Some(whole), Some(part)) = (types.numeric(from), types.numeric(to)) {
            let picks = std::array::from_fn(|index| source(reshape, whole.shape, part.shape, index as u8));
            return Ok(self.pick_components(leaves, from, to, &picks));
        }
        match (types.get(from), types.get(to)) {
            (Type::Interface(_), Type::Interface(_)) => Ok(leaves.into()),
            (Type::Struct(_), Type::Interface(_)) => {
                let (number, first) = self.class(from)?;
                let mut whole = self.undefined(to)?;
                whole[0] = self.builder.u32(number);
                whole[first..][..leaves.len()].copy_from_slice(leaves);
                Ok(whole)
            }
            (Type::Interface(_), Type::Struct(_)) => {
                let first = self.class(to)?.1;
                Ok(leaves[first..][..self.anatomy.extent(to).leaves as usize].into())
            }
            _ => {
                let mut components = Components::new();
                self.add_components(leaves, from, &mut components);
                self.assemble(components.iter().copied().cycle(), to)
            }
        }
    }

    /// A class's number, and where its leaves start in an interface.
    pub(super) fn class(&mut self, class: TypeId) -> Result<(u32, usize)> {
        let Some(number) = self.survey.classes.iter().position(|&known| known == class) else {
            let message = "a class that holds an interface can't be used through one";
            return Err(Diagnostic::unsupported(self.builder.position, message));
        };
        Ok((number as u32, self.anatomy.before_class(number) as usize))
    }

    /// Puts a value back into `old`, which it was converted from.
    pub(super) fn convert_back(
        &mut self,
        new: &[Value],
        from: TypeId,
        old: &[Value],
        to: TypeId,
    ) -> Result<Values> {
        if self.program.types.reshape(to, from) == Reshape::Interface {
            return self.convert(new, from, to);
        }
        let (mut changed, mut kept) = (Components::new(), Components::new());
        self.add_components(new, from, &mut changed);
        self.add_components(old, to, &mut kept);
        self.assemble(changed.iter().chain(kept.iter().skip(changed.len())).copied(), to)
    }

    /// A numeric value from components of another, each given as `4 * row + column`.
    pub(super) fn pick_components(
        &mut self,
        rows: &[Value],
        from: TypeId,
        to: TypeId,
        picks: &[u8; 16],
    ) -> Values {
        let (from, Numeric { scalar, shape }) = (self.scalar(from), self.numeric(to));
        let builder = &mut self.builder;
        let row = |picks: &[u8]| match shape.columns() > 1 && picks.iter().all(|&pick| pick == picks[0]) {
            true => {
                let one = builder.lane(rows[usize::from(picks[0] / 4)], picks[0] % 4);
                let one = convert_scalars(builder, one, from, scalar);
                builder.splat(one, shape.columns())
            }
            false => {
                let row = builder.shuffle(picks.iter().map(|pick| (rows[usize::from(pick / 4)], pick % 4)));
                convert_scalars(builder, row, from, scalar)
            }
        };
        picks[..shape.count().into()].chunks(shape.columns().into()).map(row).collect()
    }

    pub(super) fn add_components(&self, leaves: &[Value], ty: TypeId, components: &mut Components) {
        for (&leaf, kind) in leaves.iter().zip(self.anatomy.leaves(ty)) {
            let scalar = if let Leaf::Numbers(scalar, _) = kind { Some(scalar) } else { None };
            components.extend((0..kind.ty().lanes).map(|lane| Component { leaf, lane, scalar }));
        }
    }

    /// A value from its components in order. A number in the place of an object leaves that unset.
    pub(super) fn assemble(
        &mut self,
        mut components: impl Iterator<Item = Component>,
        ty: TypeId,
    ) -> Result<Values> {
        let mut leaves = Values::new();
        for kind in self.leaves(ty)? {
            let lanes: SmallVec<[Component; 4]> = components.by_ref().take(kind.ty().lanes.into()).collect();
            let is_whole = lanes.len() == kind.ty().lanes.into();
            leaves.push(match kind {
                Leaf::Numbers(scalar, _) if is_whole && lanes.iter().all(|lane| lane.scalar.is_some()) => {
                    self.gather(&lanes, scalar)
                }
                Leaf::Handle | Leaf::RayQuery if is_whole && lanes[0].scalar.is_none() => lanes[0].leaf,
                _ => self.builder.undefined(kind.ty()),
            });
        }
        Ok(leaves)
    }

    fn gather(&mut self, lanes: &[Component], scalar: Scalar) -> Value {
        let builder = &mut self.builder;
        let runs = lanes.chunk_by(|left, right| left.scalar == right.scalar).map(|run| {
            let part = builder.shuffle(run.iter().map(|component| (component.leaf, component.lane)));
            convert_scalars(builder, part, run[0].scalar.unwrap_or(scalar), scalar)
        });
        match runs.collect::<Values>()[..] {
            [whole] => whole,
            ref runs => builder.concatenate(runs),
        }
    }
}
