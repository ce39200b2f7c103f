//! The names, types and offsets in buffers, for reflection. No code depends on them.
//!
//! `dx.typeAnnotations` adds to each LLVM struct what HLSL knew of its members. Its offsets are always those of a
//! constant buffer, so those of a structured buffer are worked out here.

use prismc_base::{Budget, Result, Span};
use prismc_ir::{Class, Field, Number, Resource, ResourceKind, SourceType, Uniform};
use rustc_hash::FxHashMap;

use super::Precision;
use super::resources::contents;
use crate::limits;
use crate::llvm::{self, Node, Type, TypeId};

const STRUCTS: u32 = 0;
const MATRIX_TAG: u32 = 2;
const OFFSET_TAG: u32 = 3;
const NAME_TAG: u32 = 6;
const COMPONENT_TAG: u32 = 7;
const ROW_MAJOR: u32 = 1;
const REGISTER_BYTES: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Packing {
    Registers,
    Tight,
}

pub(super) struct Layouts<'a> {
    module: &'a llvm::Module,
    precision: Precision,
    /// For each struct, its size and then a node for each member.
    annotations: FxHashMap<Type, Node<'a>>,
    fields: Budget,
}

impl<'a> Layouts<'a> {
    pub(super) fn new(module: &'a llvm::Module, precision: Precision) -> Result<Self> {
        let mut annotations = FxHashMap::default();
        if let Ok(list) = module.named_node("dx.typeAnnotations")
            && list.number(0)? == STRUCTS
        {
            for index in (1..list.len()).step_by(2) {
                annotations.insert(list.value(index)?.ty, list.node(index + 1)?);
            }
        }
        Ok(Self { module, precision, annotations, fields: Budget::new(limits::REFLECTED_FIELDS) })
    }

    /// Adds to a buffer what its declaration's annotations tell.
    pub(super) fn describe(
        &mut self,
        declaration: Node<'_>,
        is_structured: bool,
        resource: &mut Resource,
    ) -> Result<()> {
        let Some(ty) = contents(self.module, declaration) else { return Ok(()) };
        if is_structured {
            resource.element = self.members(ty, Packing::Tight)?.pop().map(|field| field.ty);
        } else if matches!(resource.kind, ResourceKind::ConstantBuffer | ResourceKind::TextureBuffer) {
            let uniform = |Field { name, offset, ty }| Uniform { name, offset, ty, ..Uniform::default() };
            resource.uniforms = self.members(ty, Packing::Registers)?.into_iter().map(uniform).collect();
        }
        Ok(())
    }

    fn members(&mut self, id: TypeId, packing: Packing) -> Result<Vec<Field>> {
        let types = &self.module.types;
        let (Type::Struct(list), Some(&annotation)) = (types[id], self.annotations.get(&types[id])) else {
            return Ok(Vec::new());
        };
        // An empty struct has a member in LLVM, and none here.
        let members = types.members(list).iter().zip(1..annotation.len());
        self.fields.spend(members.len(), Span::NONE).map_err(|error| annotation.locate(error))?;
        let (mut fields, mut end) = (Vec::with_capacity(members.len()), 0);
        for (member, index) in members {
            let notes = annotation.node(index)?;
            let ty = self.member_type(member.ty, notes, packing)?;
            let offset = match packing {
                Packing::Registers => notes.tagged_number(OFFSET_TAG)?.unwrap_or(end),
                Packing::Tight => round_up(end, alignment(&ty)),
            };
            end = offset.saturating_add(ty.size);
            let name =
                notes.tagged(NAME_TAG)?.map(|index| notes.text(index)).transpose()?.unwrap_or_default();
            fields.push(Field { name: name.into_owned(), offset, ty });
        }
        Ok(fields)
    }

    fn member_type(&mut self, mut id: TypeId, notes: Node<'_>, packing: Packing) -> Result<SourceType> {
        let (types, mut lengths) = (&self.module.types, Vec::new());
        while let Type::Array { element, length, is_vector: false } = types[id] {
            lengths.push(length);
            id = element;
        }
        let number =
            notes.tagged_number(COMPONENT_TAG)?.and_then(|component| self.precision.number(component));
        let mut ty = match (number, notes.tagged_node(MATRIX_TAG)?, types[id]) {
            (Some(number), Some(matrix), inner) => {
                // Unless a struct wraps the matrix, the innermost array holds its vectors.
                lengths
                    .truncate(lengths.len().saturating_sub(usize::from(!matches!(inner, Type::Struct(_)))));
                let class = if matrix.number(2)? == ROW_MAJOR { Class::RowMajor } else { Class::ColumnMajor };
                let [rows, columns] = [0, 1].map(|index| matrix.within(index, "side of a matrix", 1..=4));
                numeric(class, number, rows? as u8, columns? as u8, packing)
            }
            (Some(number), None, Type::Array { length, .. }) => {
                numeric(Class::Vector, number, 1, length.min(4) as u8, packing)
            }
            (Some(number), None, Type::Number(_)) => numeric(Class::Scalar, number, 1, 1, packing),
            _ => self.structure(id, packing)?,
        };
        if !lengths.is_empty() {
            ty.stride = if packing == Packing::Tight { ty.size } else { round_up(ty.size, REGISTER_BYTES) };
            let count = lengths.iter().fold(1u32, |count, &length| count.saturating_mul(length));
            ty.size = ty.stride.saturating_mul(count.saturating_sub(1)).saturating_add(ty.size);
        }
        Ok(SourceType { lengths, ..ty })
    }

    fn structure(&mut self, id: TypeId, packing: Packing) -> Result<SourceType> {
        let full_name = self.module.name(self.module.types.name(id));
        let name = ["hostlayout.", "dx.alignment.legacy.", "struct.", "class."]
            .iter()
            .fold(&*full_name, |name, prefix| name.strip_prefix(prefix).unwrap_or(name));
        let fields = self.members(id, packing)?;
        let size = fields.iter().map(|field| field.offset.saturating_add(field.ty.size)).max().unwrap_or(0);
        let mut ty =
            SourceType { name: name.into(), class: Class::Struct, size, fields, ..SourceType::default() };
        if packing == Packing::Tight {
            ty.size = round_up(size, alignment(&ty));
        }
        Ok(ty)
    }
}

fn numeric(class: Class, number: Number, rows: u8, columns: u8, packing: Packing) -> SourceType {
    let name = match class {
        Class::Scalar => number.name().into(),
        Class::Vector => format!("{}{columns}", number.name()),
        _ => format!("{}{rows}x{columns}", number.name()),
    };
    let (vectors, lanes) = if class == Class::ColumnMajor { (columns, rows) } else { (rows, columns) };
    let vector = u32::from(lanes) * bytes(number);
    let stride = if packing == Packing::Tight { vector } else { round_up(vector, REGISTER_BYTES) };
    let size = stride * u32::from(vectors - 1) + vector;
    SourceType { name, class, number, rows, columns, size, ..SourceType::default() }
}

fn bytes(number: Number) -> u32 {
    if number == Number::Bool { 4 } else { number.scalar().bits() / 8 }
}

fn alignment(ty: &SourceType) -> u32 {
    match ty.class {
        Class::Struct => ty.fields.iter().map(|field| alignment(&field.ty)).max().unwrap_or(1),
        _ => bytes(ty.number),
    }
}

fn round_up(size: u32, alignment: u32) -> u32 {
    size.checked_next_multiple_of(alignment).unwrap_or(size)
}
