//! Moves scalars to and from an address, in the pieces that its home and its alignment allow.

use prismc_base::Result;
use prismc_ir::{AtomicOp, Builder, Detail, Hint, Op, Scalar, Type, Value, Values};
use spirv::StorageClass;

use super::arenas::{self, Home, Space};
use super::layout::{Run, alignment_at, size_of};
use super::tracing::Class;
use crate::binary::Id;
use crate::context::Context;
use crate::error::{invalid, require, unsupported};
use crate::formula::{evaluate, evaluate_all, integer_of_width};
use crate::lift::atomics::Atomic;
use crate::types::Shape;

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub(super) address: Value,
    pub(super) storage: StorageClass,
    pub(super) pointee: Id,
    pub(super) class: Option<Class>,
    /// What the address is a multiple of, if the instruction says.
    pub(super) alignment: Option<u32>,
}

impl Pointer {
    pub(super) fn new(context: &Context<'_, '_>, (ty, id): (Id, Id), address: Value) -> Result<Pointer> {
        let Shape::Pointer { class: storage, pointee } = context.types.shape(ty)? else {
            return Err(invalid(format!("%{id} is not a pointer")));
        };
        Ok(Pointer { address, storage, pointee, class: context.kernel.arenas.class(id), alignment: None })
    }

    /// Reads the next operand.
    pub(super) fn operand(context: &mut Context<'_, '_>) -> Result<Pointer> {
        let id = context.operands.0.first().copied().unwrap_or_default();
        let address = context.value()?;
        Pointer::new(context, (context.values.get(id)?.ty, id), address)
    }

    pub(super) fn at(self, builder: &mut Builder<'_>, offset: u64) -> Pointer {
        let alignment = self.alignment.map(|alignment| alignment_at(alignment, offset));
        Pointer { address: builder.with_bits(Op::IAdd, self.address, offset), alignment, ..self }
    }

    /// The largest piece of a scalar that can be moved at once.
    fn piece(self, context: &Context<'_, '_>, home: Home, scalar: Scalar) -> u32 {
        let element = match home {
            Home::Device => scalar,
            Home::Arena(class, space) => context.kernel.arenas.element(class, space),
        };
        size_of(scalar).min(size_of(element)).min(self.alignment.unwrap_or(u32::MAX))
    }

    /// Builds `access` for each home. Where there are several, the address tells at run time.
    fn in_each_home(
        self,
        context: &mut Context<'_, '_>,
        results: &[Type],
        access: &mut dyn FnMut(&mut Context<'_, '_>, Home) -> Result<Values>,
    ) -> Result<Values> {
        let homes = context.kernel.arenas.homes(self)?;
        let Some((&last, others)) = homes.split_last() else {
            return Ok(results.iter().map(|&ty| context.builder.undefined(ty)).collect());
        };
        if others.is_empty() {
            return access(context, last);
        }
        let tag = evaluate(&mut context.builder, &[self.address], |x| {
            (x[0] >> 32).convert(Op::UConvert, Scalar::I32)
        });
        let label = context.builder.begin_switch(tag, Hint::None);
        for &home in &homes {
            let case = match home {
                Home::Arena(_, space) if home != last => Some(context.builder.u32(space.tag() as u32)),
                _ => None,
            };
            context.builder.begin_case(case.as_slice());
            let values = access(context, home)?;
            context.builder.exit(label, &values);
        }
        context.builder.end();
        Ok(results.iter().map(|&ty| context.builder.result(ty)).collect())
    }

    /// One value for each lane of each run.
    pub(super) fn load(self, context: &mut Context<'_, '_>, runs: &[Run]) -> Result<Values> {
        let types: Vec<Type> =
            runs.iter().flat_map(|(_, ty)| (0..ty.lanes).map(|_| ty.with_lanes(1))).collect();
        self.in_each_home(context, &types, &mut |context, home| {
            let mut values = Values::new();
            for &(offset, ty) in runs {
                let (start, size) = (self.at(&mut context.builder, offset), size_of(ty.scalar));
                let whole = start.is_whole(context, home, ty).then(|| {
                    context.builder.emit(Op::LoadAddress, ty, &[start.address], Detail::Index(size))
                });
                for lane in 0..ty.lanes {
                    values.push(match whole {
                        Some(whole) => context.builder.lane(whole, lane),
                        None => start
                            .at(&mut context.builder, (size * u32::from(lane)).into())
                            .load_scalar(context, home, ty.scalar)?,
                    });
                }
            }
            Ok(values)
        })
    }

    pub(super) fn store(self, context: &mut Context<'_, '_>, runs: &[Run], values: &[Value]) -> Result<()> {
        require(self.storage != StorageClass::UniformConstant, "the memory is read-only")?;
        let mut store = |context: &mut Context<'_, '_>, home| {
            let mut rest = values;
            for &(offset, ty) in runs {
                let (start, size) = (self.at(&mut context.builder, offset), size_of(ty.scalar));
                let lanes = rest.split_off(..ty.lanes.into()).expect("each lane has a value");
                if start.is_whole(context, home, ty) {
                    let whole = context.builder.concatenate(lanes);
                    context.builder.effect(Op::StoreAddress, &[whole, start.address], Detail::Index(size));
                    continue;
                }
                for (lane, &value) in (0..).zip(lanes) {
                    start
                        .at(&mut context.builder, lane * u64::from(size))
                        .store_scalar(context, home, value)?;
                }
            }
            Ok(Values::new())
        };
        self.in_each_home(context, &[], &mut store).map(drop)
    }

    /// The atomic works on integers.
    pub(super) fn atomic(self, context: &mut Context<'_, '_>, atomic: &Atomic) -> Result<Value> {
        require(self.storage != StorageClass::UniformConstant, "the memory is read-only")?;
        let old = self.in_each_home(context, &[atomic.value.ty()], &mut |context, home| {
            let (op, place): (_, &[Value]) = match home {
                Home::Device => (Op::AtomicAddress, &[self.address]),
                Home::Arena(class, space @ Space::Shared) => {
                    (Op::Atomic, &self.element(context, class, space)?)
                }
                Home::Arena(..) => {
                    return Err(unsupported("an atomic operation that may be on private memory"));
                }
            };
            Ok(Values::from_slice(&[atomic.emit(&mut context.builder, op, place)]))
        });
        Ok(old?[0])
    }

    /// Whether one access to the device moves the whole run.
    fn is_whole(self, context: &Context<'_, '_>, home: Home, ty: Type) -> bool {
        home == Home::Device && 8 * self.piece(context, home, ty.scalar) == ty.scalar.bits()
    }

    /// The arena, and the index of the element that holds this address.
    fn element(self, context: &mut Context<'_, '_>, class: Class, space: Space) -> Result<[Value; 2]> {
        let size = i64::from(size_of(context.kernel.arenas.element(class, space)));
        let index = evaluate(&mut context.builder, &[self.address], |x| {
            x[0].convert(Op::UConvert, Scalar::I32) / size
        });
        Ok([arenas::array(context, class, space)?.into(), index])
    }

    /// Where in its element a smaller piece starts, in bits.
    fn shift(self, builder: &mut Builder<'_>, element: Scalar) -> Value {
        evaluate(builder, &[self.address], |x| {
            (x[0].convert(Op::UConvert, element) & i64::from(size_of(element) - 1)) * 8
        })
    }

    fn load_scalar(self, context: &mut Context<'_, '_>, home: Home, scalar: Scalar) -> Result<Value> {
        let size = self.piece(context, home, scalar);
        let load = |offset: u32| self.at(&mut context.builder, offset.into()).load_piece(context, home, size);
        let pieces = (0..size_of(scalar)).step_by(size as usize).map(load).collect::<Result<Values>>()?;
        Ok(join(&mut context.builder, &pieces, scalar))
    }

    /// Gives any scalar of this size.
    fn load_piece(self, context: &mut Context<'_, '_>, home: Home, size: u32) -> Result<Value> {
        let piece = integer_of_width(8 * size);
        let Home::Arena(class, space) = home else {
            return Ok(context.builder.emit(
                Op::LoadAddress,
                Type::new(piece, 1),
                &[self.address],
                Detail::Index(size),
            ));
        };
        if let Some(byte) = context.kernel.arenas.only_byte(class, space) {
            return Ok(context.builder.bits(Type::new(piece, 1), u64::from_le_bytes([byte; 8])));
        }
        let ([array, index], element) =
            (self.element(context, class, space)?, context.kernel.arenas.element(class, space));
        let builder = &mut context.builder;
        let whole = builder.load(Type::new(element, 1), array, &[index]);
        if size == size_of(element) {
            return Ok(whole);
        }
        require(element.is_integer(), "the access is smaller than its type")?;
        let shift = self.shift(builder, element);
        Ok(evaluate(builder, &[whole, shift], |x| (x[0] >> x[1]).convert(Op::UConvert, piece)))
    }

    fn store_scalar(self, context: &mut Context<'_, '_>, home: Home, value: Value) -> Result<()> {
        let size = self.piece(context, home, value.ty().scalar);
        for (piece, offset) in
            split(&mut context.builder, value, size).into_iter().zip((0..).step_by(size as usize))
        {
            self.at(&mut context.builder, offset).store_piece(context, home, piece)?;
        }
        Ok(())
    }

    fn store_piece(self, context: &mut Context<'_, '_>, home: Home, piece: Value) -> Result<()> {
        let size = size_of(piece.ty().scalar);
        let (class, space) = match home {
            Home::Device => {
                context.builder.effect(Op::StoreAddress, &[piece, self.address], Detail::Index(size));
                return Ok(());
            }
            // Storing there is undefined, and only a generic pointer gets this far.
            Home::Arena(_, Space::Table) => return Ok(()),
            Home::Arena(class, space) => (class, space),
        };
        let ([array, index], element) =
            (self.element(context, class, space)?, context.kernel.arenas.element(class, space));
        let builder = &mut context.builder;
        if size == size_of(element) {
            let value = builder.convert(Op::Bitcast, piece, element);
            builder.store(array, &[index], value);
            return Ok(());
        }
        // Only atomics make an element this large, and other work-items may own the rest of it.
        require(space == Space::Shared && element.is_integer(), "the access is smaller than its type")?;
        let shift = self.shift(builder, element);
        let masks = evaluate_all(builder, &[piece, shift], |x| {
            vec![
                !(x[1].like((1 << (8 * size)) - 1) << x[1]),
                x[0].bits().convert(Op::UConvert, element) << x[1],
            ]
        });
        for (op, mask) in [AtomicOp::And, AtomicOp::Or].into_iter().zip(masks) {
            builder.emit(Op::Atomic, mask.ty(), &[mask, Value::NONE, array, index], Detail::Atomic(op));
        }
        Ok(())
    }
}

/// A scalar from pieces of one size, lowest first.
pub(super) fn join(builder: &mut Builder<'_>, pieces: &[Value], scalar: Scalar) -> Value {
    evaluate(builder, pieces, |pieces| {
        let widened = |index: usize| {
            pieces[index].bits().convert(Op::UConvert, integer_of_width(scalar.bits()))
                << (index as i64 * pieces[0].width())
        };
        match pieces {
            [byte] if scalar == Scalar::Bool => !byte.equals(0),
            [whole] => whole.convert(Op::Bitcast, scalar),
            _ => (1..pieces.len())
                .fold(widened(0), |low, index| low | widened(index))
                .convert(Op::Bitcast, scalar),
        }
    })
}

/// A scalar in pieces of `size` bytes, lowest first.
pub(super) fn split(builder: &mut Builder<'_>, value: Value, size: u32) -> Values {
    let (scalar, piece) = (value.ty().scalar, integer_of_width(8 * size));
    evaluate_all(builder, &[value], |x| match scalar {
        Scalar::Bool => vec![x[0].choose(x[0].build(|builder| builder.bits(Type::new(piece, 1), 1)), 0)],
        _ if size == size_of(scalar) => vec![x[0]],
        _ => (0..x[0].width())
            .step_by(8 * size as usize)
            .map(|shift| (x[0].bits() >> shift).convert(Op::UConvert, piece))
            .collect(),
    })
}
