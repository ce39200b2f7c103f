//! Reading and writing places.

use prismc_base::{Diagnostic, Result};
use prismc_ir::{Hint, Op, Storage, Value, Values};

use super::anatomy::{is_column_major, stored, value_type, vectors};
use super::conversions::convert_scalars;
use super::places::{Address, Kind, Place, pick};
use super::{Lowering, intrinsics};
use crate::intrinsics::arithmetic::matrix::transposed;
use crate::tree::{Numeric, Scalar, Shape, Type, TypeId};

/// One bit for each component of a scalar, vector or matrix, at `4 * row + column`.
type Mask = u16;

const ALL: Mask = Mask::MAX;
/// Longer arrays are filled by a loop.
const MOST_FILLED_IN_LINE: u32 = 64;
/// The same for locals and statics, whose elements the passes can then keep as plain values.
const MOST_FILLED_IF_TRACKED: u32 = 1024;

impl Lowering<'_> {
    pub(super) fn read(&mut self, place: &Place) -> Result<Values> {
        let mut leaves = Values::new();
        self.read_into(place, &mut leaves)?;
        Ok(leaves)
    }

    fn read_into(&mut self, place: &Place, leaves: &mut Values) -> Result<()> {
        self.budget.spend(1, self.builder.position)?;
        let types = &self.program.types;
        match (&place.kind, types.get(place.ty)) {
            (Kind::Value(values), _) => leaves.extend_from_slice(values),
            (&Kind::Texel { image, object, coordinate }, _) => {
                leaves.extend(intrinsics::texels::load(self, image, object, coordinate)?);
            }
            (Kind::Components { base, picks }, _) => {
                let rows = self.read(base)?;
                leaves.extend(self.pick_components(&rows, base.ty, place.ty, picks));
            }
            (Kind::Cast { base, view, first }, _) => {
                let whole = self.read(base)?;
                let count = self.anatomy.extent(place.ty).leaves as usize;
                leaves.extend_from_slice(&self.convert(&whole, base.ty, *view)?[*first as usize..][..count]);
            }
            (&Kind::Bits { ref base, offset, width }, _) => {
                let whole = self.read(base)?[0];
                leaves.push(self.extract_bits(whole, place.ty, offset, width));
            }
            (Kind::Choice { index, options }, _) => leaves.extend(self.read_choice(*index, options)?),
            (_, Type::Struct(id)) => {
                for index in 0..types[id].fields.len() {
                    let field = self.field(place, index);
                    self.read_into(&field, leaves)?;
                }
            }
            (_, Type::Array { length: None, .. }) => {
                return Err(Diagnostic::error(
                    self.builder.position,
                    "an array without a length can't be copied",
                ));
            }
            (_, Type::Array { length: Some(length), .. }) => {
                for index in 0..length {
                    let element = self.element_at(place, index)?;
                    self.read_into(&element, leaves)?;
                }
            }
            _ => match types.numeric(place.ty) {
                Some(numeric) => leaves.extend(self.read_numbers(place, numeric)),
                None => leaves.extend(self.read_object(place)?),
            },
        }
        Ok(())
    }

    fn read_numbers(&mut self, place: &Place, Numeric { scalar, shape }: Numeric) -> Values {
        let by_majority =
            !matches!(place.kind, Kind::Memory(Address { in_buffer: false, .. }) | Kind::Row { .. });
        let (count, lanes) = if by_majority { vectors(shape) } else { (shape.rows(), shape.columns()) };
        let vector = |index: u8| match &place.kind {
            Kind::Memory(address) if shape.is_matrix() => {
                let address = address.step(self.builder.u32(index.into()));
                self.load(&address, scalar, lanes)
            }
            Kind::Memory(address) => self.load(address, scalar, lanes),
            Kind::Row { matrix, row } => {
                let columns = (0..lanes).map(|column| {
                    let address = matrix.step(self.builder.u32(column.into())).step(*row);
                    self.load(&address, scalar, 1)
                });
                let columns: Values = columns.collect();
                self.builder.concatenate(&columns)
            }
            &Kind::Varying { first, vertex } => {
                self.load_varying(first + u32::from(index), vertex, scalar, lanes)
            }
            _ => unreachable!("other places hold no numbers of their own"),
        };
        let loaded: Values = (0..count).map(vector).collect();
        if by_majority && is_column_major(shape) { transposed(&mut self.builder, &loaded) } else { loaded }
    }

    fn load(&mut self, address: &Address, scalar: Scalar, lanes: u8) -> Value {
        let held = if address.in_buffer { stored(scalar) } else { scalar };
        let value = self.builder.load(value_type(held, lanes), address.root, &address.path);
        let is_narrow = scalar.is_minimum_precision() && address.is_constant && self.follows_dxil();
        let value = if is_narrow { self.widen_low_half(value, scalar) } else { value };
        convert_scalars(&mut self.builder, value, held, scalar)
    }

    /// In DXIL, a minimum precision number is the low half of its word in a constant buffer.
    fn widen_low_half(&mut self, word: Value, scalar: Scalar) -> Value {
        let builder = &mut self.builder;
        if scalar.is_float() {
            let bits = builder.convert(Op::Bitcast, word, prismc_ir::Scalar::I32);
            return builder.convert(Op::UnpackHalf, bits, prismc_ir::Scalar::F32);
        }
        let [offset, width] = [0, 16].map(|number| builder.bits(word.ty(), number));
        builder
            .apply(if scalar.is_signed() { Op::SBitExtract } else { Op::UBitExtract }, &[word, offset, width])
    }

    fn read_object(&mut self, place: &Place) -> Result<Values> {
        let leaves = self.anatomy.leaves(place.ty);
        match &place.kind {
            _ if leaves.is_empty() => Ok(Values::new()),
            Kind::Memory(address @ Address { in_buffer: false, .. }) => Ok((leaves.iter().zip(0..))
                .map(|(leaf, index)| {
                    let address = self.object_leaf(address, place.ty, index);
                    self.builder.load(leaf.ty(), address.root, &address.path)
                })
                .collect()),
            &Kind::Uniform { first, element, .. } if self.anatomy.extent(place.ty).resources > 0 => {
                let first = Value::from(first);
                Ok([element.map_or(first, |index| self.builder.binary(Op::Element, first, index))][..].into())
            }
            _ if matches!(self.program.types.get(place.ty), Type::Interface(_)) => {
                let message = "class linkage is not supported for an interface inside a struct";
                Err(Diagnostic::unsupported(self.builder.position, message))
            }
            _ => Err(Diagnostic::error(self.builder.position, "a buffer can't hold this object")),
        }
    }

    fn object_leaf(&mut self, address: &Address, ty: TypeId, index: u32) -> Address {
        match self.program.types.get(ty) {
            Type::Interface(_) => address.step(self.builder.u32(index)),
            _ => address.clone(),
        }
    }

    fn read_choice(&mut self, index: Value, options: &[Place]) -> Result<Values> {
        let mut chosen = self.read(&options[0])?;
        for (option, number) in options.iter().zip(0..).skip(1) {
            let matches = self.builder.with_bits(Op::IEq, index, number);
            for (chosen, leaf) in chosen.iter_mut().zip(self.read(option)?) {
                *chosen = self.builder.select(matches, leaf, *chosen);
            }
        }
        Ok(chosen)
    }

    pub(super) fn write(&mut self, place: &Place, leaves: &[Value]) -> Result<()> {
        self.write_some(place, leaves, ALL)
    }

    fn write_some(&mut self, place: &Place, leaves: &[Value], mask: Mask) -> Result<()> {
        self.budget.spend(1, self.builder.position)?;
        let precise = place.precise.then(|| self.make_precise(leaves));
        let (leaves, types) = (precise.as_deref().unwrap_or(leaves), &self.program.types);
        match (&place.kind, types.get(place.ty)) {
            (Kind::Value(_) | Kind::Uniform { .. }, _) => {}
            (Kind::Components { base, picks }, _) => {
                self.write_components(place.ty, base, picks, leaves, mask)?
            }
            (Kind::Choice { index, options }, _) => {
                for (option, number) in options.iter().zip(0..) {
                    let matches = self.builder.with_bits(Op::IEq, *index, number);
                    self.builder.begin_if(matches, Hint::None);
                    self.write_some(option, leaves, mask)?;
                    self.builder.end();
                }
            }
            (Kind::Texel { .. } | Kind::Cast { .. } | Kind::Bits { .. }, _) => {
                let leaves = self.complete(place, leaves, mask)?;
                self.write_whole(place, &leaves)?;
            }
            (_, Type::Struct(id)) => {
                for index in 0..types[id].fields.len() {
                    let [start, end] =
                        [index, index + 1].map(|at| self.anatomy.before_field(id, at).leaves as usize);
                    let field = self.field(place, index);
                    self.write(&field, &leaves[start..end])?;
                }
            }
            (_, Type::Array { element, .. }) => {
                let each = self.anatomy.extent(element).leaves.max(1) as usize;
                for (leaves, index) in leaves.chunks(each).zip(0..) {
                    let element = self.element_at(place, index)?;
                    self.write(&element, leaves)?;
                }
            }
            _ if let Some(numeric) = types.numeric(place.ty) => {
                self.write_numbers(place, numeric, leaves, mask)
            }
            (Kind::Memory(address @ Address { in_buffer: false, .. }), _) => {
                for (&leaf, index) in leaves.iter().zip(0..) {
                    let address = self.object_leaf(address, place.ty, index);
                    self.builder.store(address.root, &address.path, leaf);
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn make_precise(&mut self, leaves: &[Value]) -> Values {
        let mark = |&leaf: &Value| match leaf.instruction() {
            Some(_) if leaf.ty().scalar.bits() > 0 => self.builder.unary(Op::Precise, leaf),
            _ => leaf,
        };
        leaves.iter().map(mark).collect()
    }

    /// Takes the components outside `mask` from the place, which can only be written whole.
    fn complete(&mut self, place: &Place, leaves: &[Value], mask: Mask) -> Result<Values> {
        let lanes = |row: usize| (mask >> (4 * row)) as u8 & leaves[row].ty().mask();
        if mask == ALL || (0..leaves.len()).all(|row| lanes(row) == leaves[row].ty().mask()) {
            return Ok(leaves.into());
        }
        if matches!(place.kind, Kind::Texel { .. }) && self.dialect.fxc_limits {
            return Err(super::error(4567, self.builder.position, "a texel can only be written whole"));
        }
        let old = self.read(place)?;
        Ok((0..leaves.len()).map(|row| self.builder.blend(old[row], leaves[row], lanes(row))).collect())
    }

    fn write_whole(&mut self, place: &Place, leaves: &[Value]) -> Result<()> {
        match place.kind {
            Kind::Texel { image, object, coordinate } => {
                intrinsics::texels::store(self, image, object, coordinate, leaves)
            }
            Kind::Bits { ref base, offset, width } => {
                let whole = self.read(base)?[0];
                let [offset, width] =
                    [offset, width].map(|number| self.builder.bits(whole.ty(), number.into()));
                let (from, to) = (self.scalar(place.ty), self.scalar(base.ty));
                let field = convert_scalars(&mut self.builder, leaves[0], from, to);
                let whole = self.builder.apply(Op::BitInsert, &[whole, field, offset, width]);
                self.write(base, &[whole])
            }
            Kind::Cast { ref base, view, first } => {
                let old = self.read(base)?;
                let mut viewed = self.convert(&old, base.ty, view)?;
                viewed[first as usize..][..leaves.len()].copy_from_slice(leaves);
                let new = self.convert_back(&viewed, view, &old, base.ty)?;
                self.write(base, &new)
            }
            _ => unreachable!("other places can be written in part"),
        }
    }

    fn write_components(
        &mut self,
        ty: TypeId,
        base: &Place,
        picks: &[u8; 16],
        leaves: &[Value],
        mask: Mask,
    ) -> Result<()> {
        let [own, whole] = [ty, base.ty].map(|ty| self.numeric(ty));
        // Before model 4, what is stored through several casts is converted by the outermost alone.
        if let (Kind::Components { base, picks: inner }, ..=3) = (&base.kind, self.dialect.profile.model.0) {
            let picks = picks.map(|pick| inner[usize::from(pick / 4 * whole.shape.columns() + pick % 4)]);
            return self.write_components(ty, base, &picks, leaves, mask);
        }
        let convert = |&leaf| convert_scalars(&mut self.builder, leaf, own.scalar, whole.scalar);
        let leaves: Values = leaves.iter().map(convert).collect();
        let nothing = self.builder.undefined(value_type(whole.scalar, 1));
        let (mut sources, mut written) = ([(nothing, 0); 16], 0);
        for (index, &target) in (0..own.shape.count()).zip(picks) {
            let source = pick(own.shape, index);
            if mask >> source & 1 == 1 {
                sources[usize::from(target)] = (leaves[usize::from(source / 4)], source % 4);
                written |= 1 << target;
            }
        }
        let columns = usize::from(whole.shape.columns());
        let rows = sources.chunks(4).take(whole.shape.rows().into());
        let rows: Values = rows.map(|row| self.builder.shuffle(row[..columns].iter().copied())).collect();
        self.write_some(base, &rows, written)
    }

    fn write_numbers(
        &mut self,
        place: &Place,
        Numeric { scalar, shape }: Numeric,
        rows: &[Value],
        mask: Mask,
    ) {
        let by_column =
            is_column_major(shape) && !matches!(place.kind, Kind::Memory(Address { in_buffer: false, .. }));
        let columns = by_column.then(|| transposed(&mut self.builder, rows));
        for (&vector, index) in columns.as_deref().unwrap_or(rows).iter().zip(0..) {
            let bit = |lane: u8| if by_column { 4 * lane + index } else { 4 * index + lane };
            let lanes = (0..vector.ty().lanes).map(|lane| ((mask >> bit(lane) & 1) as u8) << lane).sum();
            match &place.kind {
                _ if lanes == 0 => {}
                Kind::Memory(address) if shape.is_matrix() => {
                    let address = address.step(self.builder.u32(index.into()));
                    self.store(&address, vector, scalar, lanes);
                }
                Kind::Memory(address) => self.store(address, vector, scalar, lanes),
                Kind::Row { matrix, row } => {
                    for column in (0..shape.columns()).filter(|column| lanes >> column & 1 == 1) {
                        let address = matrix.step(self.builder.u32(column.into())).step(*row);
                        let value = self.builder.lane(vector, column);
                        self.store(&address, value, scalar, 1);
                    }
                }
                &Kind::Varying { first, vertex } => {
                    self.store_varying(first + u32::from(index), vertex, vector, scalar, lanes);
                }
                _ => unreachable!("other places hold no numbers of their own"),
            }
        }
    }

    fn store(&mut self, address: &Address, value: Value, scalar: Scalar, lanes: u8) {
        let held = if address.in_buffer { stored(scalar) } else { scalar };
        let value = self.convert_for_storing(value, scalar, held);
        self.builder.store_lanes(address.root, &address.path, value, lanes);
    }

    /// Writes one scalar to every component, with a loop for each long array.
    pub(super) fn fill(&mut self, place: &Place, value: Value, scalar: Scalar) -> Result<()> {
        let is_tracked = matches!(self.storage(place), Some(Storage::Local | Storage::Private));
        let most = if is_tracked { MOST_FILLED_IF_TRACKED } else { MOST_FILLED_IN_LINE };
        let is_long = matches!(place.kind, Kind::Memory(_)) && self.anatomy.extent(place.ty).leaves > most;
        match self.program.types.get(place.ty) {
            Type::Struct(id) if is_long => (0..self.program.types[id].fields.len()).try_for_each(|index| {
                let field = self.field(place, index);
                self.fill(&field, value, scalar)
            }),
            Type::Array { length: Some(length), .. } if is_long => {
                let (label, zero) = (self.builder.begin_loop(Hint::Keep), self.builder.u32(0));
                let index = self.builder.parameter(zero.ty(), Some(zero));
                let done = self.builder.with_bits(Op::UGe, index, length.into());
                self.builder.exit_if(done, label);
                let element = self.element(place, index)?;
                self.fill(&element, value, scalar)?;
                let next = self.builder.with_bits(Op::IAdd, index, 1);
                self.builder.continue_loop(label, &[next]);
                self.builder.end();
                Ok(())
            }
            _ => {
                let leaves = self.convert(&[value], TypeId::new(scalar, Shape::Scalar), place.ty)?;
                self.write(place, &leaves)
            }
        }
    }
}
