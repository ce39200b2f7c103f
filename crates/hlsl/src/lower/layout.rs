//! Where the numbers of a type lie in a buffer that the application fills.

use prismc_base::Result;
use prismc_ir::{self as ir, Builder, Data, DataId, Member, Value, Values};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::anatomy::{has_numbers, is_column_major, stored, value_type, vectors};
use super::conversions::convert_scalars;
use crate::intrinsics::arithmetic::matrix::transposed;
use crate::tree::{Majority, Numeric, Scalar, Shape, StructId, Type, TypeId};

/// The bytes in one of Direct3D's constant registers.
pub(super) const REGISTER: u32 = 16;

/// How constant buffers and storage buffers are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BufferLayout {
    #[default]
    Direct3D,
    /// `std140` and `std430`, but a vector is aligned only to its scalar. This is DXC's default.
    Relaxed,
    /// `std140` and `std430`.
    Gl,
    Scalar,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Rules {
    /// Direct3D 10's constant buffers: no vector crosses a register, and anything larger starts one.
    Constant,
    /// Direct3D 9's constants: each vector has a register.
    Registers,
    /// Everything is aligned to its scalars, as in C and in Direct3D's structured buffers.
    Scalar,
    /// `std430`, or `std140` if aggregates are `padded` to a register.
    Gl { padded: bool, relaxed: bool },
}

impl BufferLayout {
    pub(super) fn constant_rules(self) -> Rules {
        if self == BufferLayout::Direct3D { Rules::Constant } else { self.rules(true) }
    }

    pub(super) fn storage_rules(self) -> Rules {
        self.rules(false)
    }

    fn rules(self, padded: bool) -> Rules {
        match self {
            BufferLayout::Direct3D | BufferLayout::Scalar => Rules::Scalar,
            BufferLayout::Relaxed | BufferLayout::Gl => {
                Rules::Gl { padded, relaxed: self == BufferLayout::Relaxed }
            }
        }
    }
}

/// Sizes saturate, and the buffer that holds the type refuses them.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) data: DataId,
    /// How far after its start the next member may begin.
    pub(super) size: u32,
    alignment: u32,
    /// For a lone vector that may lie anywhere within a register, the size of its scalar.
    loose: Option<u32>,
    /// The minimum precision of its last scalar, if a register holds scalars of only one. An array has none
    /// to DXC, which goes on by the member before it.
    precision: Option<u8>,
}

pub(super) type Layouts = FxHashMap<(TypeId, Rules), Layout>;

/// A scalar, vector or matrix, with its offset and the distance between its vectors.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) numeric: Numeric,
    pub(super) offset: u32,
    pub(super) stride: u32,
}

pub(super) fn round_up(offset: u32, alignment: u32) -> u32 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u32::MAX)
}

impl Layout {
    /// The first offset from `end` on at which it may lie.
    pub(super) fn place(&self, end: u32) -> u32 {
        let loose = self.loose.map(|scalar| round_up(end, scalar));
        match loose {
            Some(offset) if offset % REGISTER + self.size <= REGISTER => offset,
            Some(offset) => round_up(offset, REGISTER),
            None => round_up(end, self.alignment),
        }
    }

    /// The same, if a member of the `previous` precision ends there. That then becomes its own.
    pub(super) fn place_after(&self, previous: &mut Option<u8>, end: u32) -> u32 {
        let precision = self.precision.or(*previous).unwrap_or(0);
        let is_apart = previous.replace(precision).is_some_and(|previous| previous != precision);
        self.place(if is_apart { round_up(end, REGISTER) } else { end })
    }

    /// The distance between the elements of an array of it.
    pub(super) fn stride(&self, rules: Rules) -> u32 {
        round_up(self.size, rules.aggregate_alignment(self.alignment))
    }
}

impl Rules {
    fn aggregate_alignment(self, of_parts: u32) -> u32 {
        match self {
            Rules::Constant | Rules::Registers => REGISTER,
            Rules::Gl { padded: true, .. } => of_parts.max(REGISTER),
            Rules::Scalar | Rules::Gl { .. } => of_parts,
        }
    }

    /// Whether what follows an array or a struct may lie in the padding at its end.
    fn fills_tails(self) -> bool {
        matches!(self, Rules::Constant | Rules::Registers)
    }
}

impl Lowering<'_> {
    pub(super) fn layout(&mut self, ty: TypeId, rules: Rules) -> Layout {
        if let Some(&layout) = self.layouts.get(&(ty, rules)) {
            return layout;
        }
        let layout = match (self.program.types.numeric(ty), self.program.types.get(ty)) {
            (Some(numeric), _) => self.numeric_layout(numeric, rules),
            (_, Type::Array { element, length, .. }) => {
                let element = self.layout(element, rules);
                let array = self.array_layout(element, length.unwrap_or(1), rules, false);
                Layout { precision: array.precision.filter(|_| !self.follows_dxil()), ..array }
            }
            (_, Type::Struct(id)) => self.struct_layout(id, rules),
            _ => Layout {
                data: self.builder.module.data.intern(Data::Opaque),
                size: 0,
                alignment: 1,
                loose: None,
                precision: Some(0),
            },
        };
        self.layouts.insert((ty, rules), layout);
        layout
    }

    fn numeric_layout(&mut self, Numeric { scalar, shape }: Numeric, rules: Rules) -> Layout {
        let (count, lanes) = vectors(shape);
        if !shape.is_matrix() {
            return self.vector_layout(scalar, lanes, rules);
        }
        // Outside Direct3D's registers, a matrix of one row or one column lies as a vector does.
        let as_vector = match rules {
            Rules::Constant | Rules::Registers => count == 1,
            _ => count == 1 || lanes == 1,
        };
        let vector = self.vector_layout(scalar, lanes, rules);
        let mut layout = if as_vector {
            let data = self.array_layout(vector, count.into(), Rules::Scalar, false).data;
            Layout { data, ..self.vector_layout(scalar, count * lanes, rules) }
        } else {
            self.array_layout(vector, count.into(), rules, scalar.is_float() && lanes > 1)
        };
        // DXC counts a word for each 16-bit number of the last vector, though they lie side by side.
        if rules == Rules::Constant && scalar.bits() == 16 && self.follows_dxil() {
            layout.size += vector.size;
        }
        // To DXC a matrix of `bool` has minimum precision.
        if rules == Rules::Constant
            && scalar == Scalar::Bool
            && self.follows_dxil()
            && !self.dialect.native_16_bit
        {
            layout.precision = Some(16);
        }
        layout
    }

    fn vector_layout(&mut self, scalar: Scalar, lanes: u8, rules: Rules) -> Layout {
        let leaf = Data::Leaf { ty: value_type(stored(scalar), lanes), signed: scalar.is_signed() };
        let (data, each) = (self.builder.module.data.intern(leaf), scalar.bits() / 8);
        let (alignment, is_loose) = match rules {
            Rules::Constant => (each, true),
            Rules::Registers => (REGISTER, false),
            Rules::Scalar => (each, false),
            Rules::Gl { relaxed, .. } => (each * u32::from(lanes.next_power_of_two()), relaxed),
        };
        let precision = Some(match scalar {
            _ if rules != Rules::Constant => 0,
            Scalar::Min10Float if !self.follows_dxil() => 10,
            _ if scalar.is_minimum_precision() => 16,
            _ => 0,
        });
        Layout { data, size: each * u32::from(lanes), alignment, loose: is_loose.then_some(each), precision }
    }

    fn array_layout(&mut self, element: Layout, length: u32, rules: Rules, matrix: bool) -> Layout {
        let stride = element.stride(rules);
        let last = if rules.fills_tails() { element.size } else { stride };
        Layout {
            data: self.builder.module.data.intern(Data::Array {
                element: element.data,
                length,
                stride,
                matrix,
            }),
            size: stride.saturating_mul(length.saturating_sub(1)).saturating_add(last),
            alignment: rules.aggregate_alignment(element.alignment),
            loose: None,
            precision: element.precision,
        }
    }

    fn struct_layout(&mut self, id: StructId, rules: Rules) -> Layout {
        let types = &self.program.types;
        let (mut members, mut end, mut size, mut alignment) = (Vec::new(), 0, 0, 1);
        let mut previous = None;
        for (index, field) in types[id].fields.iter().enumerate() {
            // The padding at the end of a base stays. So it does in FXC's reflection and stride, if not in its code.
            if rules == Rules::Scalar && types.follows_base(id, index) {
                end = round_up(end, alignment);
            }
            if !has_numbers(types, field.ty) {
                end = self.skip(end, field.ty, rules);
                continue;
            }
            let mut layout = self.layout(field.ty, rules);
            // DXC mixes precisions within a struct.
            if self.follows_dxil() {
                layout.precision = None;
            }
            let placed = self.as_placed_in_struct(field.ty, layout, rules).place_after(&mut previous, end);
            let offset = self.program.vulkan(field.vulkan).offset.unwrap_or(placed);
            members.push(Member { name: self.text(field.name).into(), data: layout.data, offset });
            end = offset.saturating_add(layout.size);
            (size, alignment) = (size.max(end), alignment.max(layout.alignment));
        }
        let alignment = rules.aggregate_alignment(alignment);
        let name = types[id].name.map_or("", |name| self.text(name)).into();
        Layout {
            data: self.builder.module.data.intern(Data::Struct { name, members }),
            size: if rules.fills_tails() { size } else { round_up(size, alignment) },
            alignment,
            loose: None,
            precision: previous.or(Some(0)),
        }
    }

    /// In a struct, DXC places a matrix as if it had the default majority, whatever its own.
    fn as_placed_in_struct(&self, ty: TypeId, layout: Layout, rules: Rules) -> Layout {
        match self.program.types.numeric(ty) {
            Some(Numeric { scalar, shape: Shape::Matrix { rows, columns, .. } })
                if rules == Rules::Constant && self.follows_dxil() =>
            {
                let (count, lanes) =
                    vectors(Shape::Matrix { rows, columns, majority: self.dialect.majority });
                let each = scalar.bits() / 8;
                Layout {
                    size: each * u32::from(lanes),
                    alignment: REGISTER,
                    loose: (count == 1).then_some(each),
                    ..layout
                }
            }
            _ => layout,
        }
    }

    /// Passes a member without numbers. It takes no room, but a struct or an array still starts a register.
    pub(super) fn skip(&self, end: u32, ty: TypeId, rules: Rules) -> u32 {
        let is_aggregate = matches!(self.program.types.get(ty), Type::Struct(_) | Type::Array { .. });
        if is_aggregate && rules == Rules::Constant { round_up(end, REGISTER) } else { end }
    }

    /// The bytes between the elements of a structured buffer.
    pub(super) fn element_stride(&mut self, ty: TypeId) -> u32 {
        let rules = self.options.layout.storage_rules();
        self.layout(ty, rules).stride(rules)
    }

    /// The pieces of a type, in the order of its components.
    pub(super) fn pieces(&mut self, ty: TypeId, rules: Rules) -> Result<Vec<Piece>> {
        self.budget.spend(self.anatomy.extent(ty).leaves as usize, self.builder.position)?;
        let (data, mut pieces) = (self.layout(ty, rules).data, Vec::new());
        self.add_pieces(ty, data, 0, &mut pieces);
        Ok(pieces)
    }

    fn add_pieces(&self, ty: TypeId, data: DataId, offset: u32, pieces: &mut Vec<Piece>) {
        let types = &self.program.types;
        match (types.numeric(ty), types.get(ty), &self.builder.module.data[data]) {
            (Some(numeric), _, &Data::Array { stride, .. }) => pieces.push(Piece { numeric, offset, stride }),
            (Some(numeric), ..) => pieces.push(Piece { numeric, offset, stride: 0 }),
            (_, Type::Array { element: inner, .. }, &Data::Array { element, length, stride, .. })
                if stride > 0 =>
            {
                for index in 0..length {
                    self.add_pieces(
                        inner,
                        element,
                        offset.saturating_add(index.saturating_mul(stride)),
                        pieces,
                    );
                }
            }
            (_, Type::Struct(id), Data::Struct { members, .. }) => {
                let fields = types[id].fields.iter().filter(|field| has_numbers(types, field.ty));
                for (field, member) in fields.zip(members) {
                    self.add_pieces(field.ty, member.data, offset.saturating_add(member.offset), pieces);
                }
            }
            _ => {}
        }
    }

    fn raw_pieces(&mut self, ty: TypeId) -> Result<Vec<Piece>> {
        let mut pieces = self.pieces(ty, Rules::Scalar)?;
        for Piece { numeric, stride, .. } in pieces.iter_mut().filter(|_| self.options.row_major_raw_matrices)
        {
            if let Shape::Matrix { columns, majority, .. } = &mut numeric.shape {
                (*majority, *stride) =
                    (Majority::Row, u32::from(*columns) * stored(numeric.scalar).bits() / 8);
            }
        }
        Ok(pieces)
    }

    /// Reads a value from untyped memory. `load` gets each vector's type and offset.
    pub(super) fn read_bytes(
        &mut self,
        ty: TypeId,
        mut load: impl FnMut(&mut Builder<'_>, ir::Type, u32) -> Value,
    ) -> Result<Values> {
        let mut leaves = Values::new();
        for Piece { numeric: Numeric { scalar, shape }, offset, stride } in self.raw_pieces(ty)? {
            let ((count, lanes), builder) = (vectors(shape), &mut self.builder);
            let vector = |index: u32| {
                let value = load(builder, value_type(stored(scalar), lanes), offset + index * stride);
                convert_scalars(builder, value, stored(scalar), scalar)
            };
            let loaded: Values = (0..count.into()).map(vector).collect();
            leaves.extend(if is_column_major(shape) { transposed(builder, &loaded) } else { loaded });
        }
        Ok(leaves)
    }

    /// Writes a value to untyped memory. `store` gets each vector and its offset.
    pub(super) fn write_bytes(
        &mut self,
        ty: TypeId,
        mut leaves: &[Value],
        mut store: impl FnMut(&mut Builder<'_>, Value, u32),
    ) -> Result<()> {
        for Piece { numeric: Numeric { scalar, shape }, offset, stride } in self.raw_pieces(ty)? {
            let rows = leaves.split_off(..usize::from(shape.rows())).expect("each row is a leaf");
            let columns = is_column_major(shape).then(|| transposed(&mut self.builder, rows));
            for (&vector, index) in columns.as_deref().unwrap_or(rows).iter().zip(0..) {
                let value = convert_scalars(&mut self.builder, vector, scalar, stored(scalar));
                store(&mut self.builder, value, offset + index * stride);
            }
        }
        Ok(())
    }
}
