//! The layout of a buffer: from the source's types where the input keeps them, and otherwise from memory's.

use prismc_base::{Budget, Limit, Result, Span};
use prismc_ir::{self as ir, Class, Data, DataId, DataTable, Number, SourceType};

use super::{Member, Scalar};
use crate::MatrixOrder;

/// A struct may hold another twice, so the tree can be exponentially larger than its types.
const MEMBERS: Limit = Limit::new("members in a reflection", 1 << 18);
const NESTING: Limit = Limit::new("nested structs in a reflection", 64);

pub(super) struct Layouts<'a> {
    data: &'a DataTable,
    budget: Budget,
}

impl<'a> Layouts<'a> {
    pub(super) fn new(data: &'a DataTable) -> Self {
        Self { data, budget: Budget::new(MEMBERS) }
    }

    /// `data` is the buffer's, or for a structured one an element's.
    pub(super) fn members(&mut self, resource: &ir::Resource, data: DataId) -> Result<Vec<Member>> {
        let whole = match (&resource.uniforms[..], &resource.element) {
            ([], Some(element)) => self.declared("", 0, element, 0)?,
            ([], None) if matches!(self.data[data], Data::Opaque | Data::Words { .. }) => {
                return Ok(Vec::new());
            }
            ([], None) => self.stored("", 0, data, 0)?,
            (uniforms, _) => return uniforms.iter().map(|uniform| self.uniform(uniform)).collect(),
        };
        Ok(if whole.scalar.is_none() && whole.lengths.is_empty() { whole.members } else { vec![whole] })
    }

    fn uniform(&mut self, uniform: &ir::Uniform) -> Result<Member> {
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let default = (!uniform.default.is_empty()).then(|| uniform.default.chunks(4).map(word).collect());
        Ok(Member { default, ..self.declared(&uniform.name, uniform.offset, &uniform.ty, 0)? })
    }

    fn declared(&mut self, name: &str, offset: u32, ty: &SourceType, depth: usize) -> Result<Member> {
        let mut member = Member {
            size: ty.size,
            lengths: ty.lengths.clone(),
            stride: (!ty.lengths.is_empty()).then_some(ty.stride),
            matrix_order: match ty.class {
                Class::RowMajor => Some(MatrixOrder::RowMajor),
                Class::ColumnMajor => Some(MatrixOrder::ColumnMajor),
                _ => None,
            },
            ..self.start(name, offset, depth)?
        };
        if ty.class != Class::Struct {
            (member.scalar, member.rows, member.columns) =
                (Some(number(ty.number)), ty.rows.into(), ty.columns.into());
        }
        for field in &ty.fields {
            member.members.push(self.declared(&field.name, field.offset, &field.ty, depth + 1)?);
        }
        Ok(member)
    }

    /// A matrix is told by its vectors as they lie in memory, which are taken for its columns.
    fn stored(&mut self, name: &str, offset: u32, mut data: DataId, depth: usize) -> Result<Member> {
        let mut member = self.start(name, offset, depth)?;
        // Where the last element starts.
        let mut last = 0u32;
        while let Data::Array { element, length, stride, matrix } = self.data[data] {
            if matrix {
                (member.columns, member.matrix_order) = (length, Some(MatrixOrder::ColumnMajor));
            } else {
                member.lengths.push(length);
                member.stride = Some(stride);
            }
            last = last.saturating_add(length.saturating_sub(1).saturating_mul(stride));
            data = element;
        }
        let size = match &self.data[data] {
            &Data::Leaf { ty, signed } => {
                member.scalar = Some(scalar(ty.scalar, signed));
                let lanes =
                    if member.matrix_order.is_some() { &mut member.rows } else { &mut member.columns };
                *lanes = ty.lanes.into();
                ty.scalar.bits() / 8 * u32::from(ty.lanes)
            }
            Data::Struct { members, .. } => {
                for field in members {
                    member.members.push(self.stored(&field.name, field.offset, field.data, depth + 1)?);
                }
                end(&member.members)
            }
            _ => 0,
        };
        Ok(Member { size: last.saturating_add(size), ..member })
    }

    fn start(&mut self, name: &str, offset: u32, depth: usize) -> Result<Member> {
        self.budget.spend(1, Span::NONE)?;
        NESTING.check(depth, Span::NONE)?;
        Ok(Member {
            name: name.to_owned(),
            offset,
            size: 0,
            scalar: None,
            rows: 1,
            columns: 1,
            matrix_order: None,
            lengths: Vec::new(),
            stride: None,
            default: None,
            members: Vec::new(),
        })
    }
}

/// Just past the last byte of any of them.
pub(super) fn end(members: &[Member]) -> u32 {
    members.iter().map(|member| member.offset.saturating_add(member.size)).max().unwrap_or(0)
}

pub(super) fn number(number: Number) -> Scalar {
    scalar(number.scalar(), number.is_signed_integer())
}

pub(super) fn scalar(scalar: ir::Scalar, signed: bool) -> Scalar {
    let integer = |if_signed, otherwise| if signed { if_signed } else { otherwise };
    match scalar {
        ir::Scalar::I8 => integer(Scalar::Int8, Scalar::Uint8),
        ir::Scalar::I16 => integer(Scalar::Int16, Scalar::Uint16),
        ir::Scalar::I32 => integer(Scalar::Int32, Scalar::Uint32),
        ir::Scalar::I64 => integer(Scalar::Int64, Scalar::Uint64),
        ir::Scalar::F16 => Scalar::Float16,
        ir::Scalar::F32 => Scalar::Float32,
        ir::Scalar::F64 => Scalar::Float64,
        _ => Scalar::Bool,
    }
}
