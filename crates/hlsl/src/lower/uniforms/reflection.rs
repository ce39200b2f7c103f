//! The names, types and default values that reflection reports.

use prismc_base::{Result, Span};
use prismc_ir::{Class, Data, DataId, Field, Resource, SourceType, Uniform};

use super::super::Lowering;
use super::super::anatomy::{has_numbers, is_column_major, number, stored, value_type};
use super::super::layout::{Piece, REGISTER, Rules, round_up};
use super::blocks::BUFFER_BYTES;
use super::resources::register;
use crate::tree::{Constant, Numeric, Scalar, Shape, Storage, Type, TypeId, Variable};

impl Lowering<'_> {
    /// Describes a buffer that holds one struct, and returns its data.
    pub(super) fn describe_contents(
        &mut self,
        resource: &mut Resource,
        ty: TypeId,
        span: Span,
    ) -> Result<DataId> {
        let rules = self.block_rules(resource.kind);
        let (layout, element) = (self.layout(ty, rules), self.source_type(ty, rules));
        BUFFER_BYTES.check(layout.size as usize, span)?;
        let uniform = |field: &Field| Uniform {
            name: field.name.clone(),
            offset: field.offset,
            ty: field.ty.clone(),
            ..Uniform::default()
        };
        resource.uniforms = element.fields.iter().map(uniform).collect();
        (resource.element, resource.size) = (Some(element), round_up(layout.size, REGISTER));
        Ok(layout.data)
    }

    pub(super) fn describe_uniform(
        &mut self,
        variable: &Variable,
        offset: u32,
        placed: bool,
        rules: Rules,
    ) -> Result<Uniform> {
        let [float_register, integer_register, bool_register] =
            [b'c', b'i', b'b'].map(|class| register(&self.program[variable.registers], class).index);
        // Direct3D 9's constant table tells a parameter from a global by its name.
        let is_marked = rules == Rules::Registers && matches!(variable.storage, Storage::Parameter(_));
        Ok(Uniform {
            name: [if is_marked { "$" } else { "" }, self.text(variable.name)].concat(),
            offset,
            ty: self.source_type(variable.ty, rules),
            default: match variable.value {
                Some(value) => self.default_bytes(variable.ty, &self.program[value], rules)?,
                None => Vec::new(),
            },
            placed,
            float_register,
            integer_register,
            bool_register,
            ranges: Vec::new(),
        })
    }

    fn default_bytes(&mut self, ty: TypeId, components: &[Constant], rules: Rules) -> Result<Vec<u8>> {
        let (mut bytes, mut components) = (vec![0; self.layout(ty, rules).size as usize], components.iter());
        for Piece { numeric: Numeric { scalar, shape }, offset, stride } in self.pieces(ty, rules)? {
            for (index, &component) in (0..shape.count()).zip(&mut components) {
                // From model 4 on, FXC takes the components of a default value column by column.
                let (row, column) = match self.dialect.is_fxc() && rules == Rules::Constant {
                    true => (index % shape.rows(), index / shape.rows()),
                    false => (index / shape.columns(), index % shape.columns()),
                };
                let (vector, lane) = if is_column_major(shape) { (column, row) } else { (row, column) };
                let value = self.constant(value_type(stored(scalar), 1), &[component]);
                let bits = self.builder.known(value).expect("it is a constant");
                // FXC writes `true` as all ones.
                let bits = if scalar == Scalar::Bool { bits.wrapping_neg() } else { bits };
                let width = scalar.bits() as usize / 8;
                let start = (offset + u32::from(vector) * stride) as usize + usize::from(lane) * width;
                bytes[start..][..width].copy_from_slice(&bits.to_le_bytes()[..width]);
            }
        }
        Ok(bytes)
    }

    pub(super) fn source_type(&mut self, ty: TypeId, rules: Rules) -> SourceType {
        let types = &self.program.types;
        let (mut inner, mut lengths) = (ty, Vec::new());
        while let Type::Array { element, length, .. } = types.get(inner) {
            lengths.push(length.unwrap_or(0));
            inner = element;
        }
        let (layout, size) = (self.layout(inner, rules), self.layout(ty, rules).size);
        let stride = if lengths.is_empty() { 0 } else { layout.stride(rules) };
        let mut source = SourceType {
            name: types.name(inner, self.interner),
            lengths,
            size,
            stride,
            ..SourceType::default()
        };
        if let Some(Numeric { scalar, shape }) = types.numeric(inner) {
            source.class = match shape {
                Shape::Scalar => Class::Scalar,
                Shape::Vector(_) => Class::Vector,
                _ if is_column_major(shape) => Class::ColumnMajor,
                _ => Class::RowMajor,
            };
            (source.number, source.rows, source.columns) = (number(scalar), shape.rows(), shape.columns());
        } else if let Type::Struct(id) = types.get(inner) {
            source.class = Class::Struct;
            for (index, field) in
                types[id].fields.iter().filter(|field| has_numbers(types, field.ty)).enumerate()
            {
                let Data::Struct { members, .. } = &self.builder.module.data[layout.data] else {
                    unreachable!("a struct is laid out as one")
                };
                let (name, offset) = (self.text(field.name).into(), members[index].offset);
                source.fields.push(Field { name, offset, ty: self.source_type(field.ty, rules) });
            }
        }
        source
    }
}
