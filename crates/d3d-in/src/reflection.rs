//! The names and layouts of uniforms, from `RDEF` and `CTAB`. Code never depends on them.

use prismc_base::{Budget, Result, Span, sort_by_key};
use prismc_d3d::d3dbc::ConstantTable;
use prismc_d3d::d3dbc::constants::{self, RegisterSet};
use prismc_d3d::reflection::{BaseType, Buffer, BufferKind, Reflection, TypeClass, TypeId, VariableFlags};
use prismc_ir::{Class, ConstantFile, ConstantRange, Field, Number, Resource, SourceType, Uniform};

const REGISTER: u32 = 16;

/// What the buffer of a `ConstantBuffer<T>` has before its binding's name.
const TYPED_MARK: &str = "$$";

pub(crate) fn binding_name<'a>(buffer: &'a Buffer<'_>) -> &'a str {
    buffer.name.trim_start_matches(TYPED_MARK)
}

/// Fills in a constant buffer's members, or a structured buffer's element.
pub(crate) fn describe_buffer(
    resource: &mut Resource,
    reflection: &Reflection<'_>,
    buffer: &Buffer<'_>,
    budget: &mut Budget,
) -> Result<()> {
    let is_element = buffer.kind == BufferKind::Element;
    for variable in &buffer.variables {
        let ty = from_rdef(reflection, variable.type_id, if is_element { 1 } else { REGISTER }, budget)?;
        if is_element {
            resource.element = Some(ty);
            continue;
        }
        resource.size = buffer.size;
        if buffer.name.starts_with(TYPED_MARK) {
            resource.element = Some(SourceType { lengths: Vec::new(), stride: 0, ..ty });
            continue;
        }
        let default = variable.default.as_deref().unwrap_or_default();
        budget.spend(variable.name.len() + default.len(), Span::NONE)?;
        resource.uniforms.push(Uniform {
            name: variable.name.to_string(),
            offset: variable.offset,
            ty,
            default: default.to_vec(),
            placed: variable.flags.contains(VariableFlags::USER_PACKED),
            ..Uniform::default()
        });
    }
    Ok(())
}

/// The chunk's reader has limited the depth.
fn from_rdef(
    reflection: &Reflection<'_>,
    id: TypeId,
    alignment: u32,
    budget: &mut Budget,
) -> Result<SourceType> {
    let ty = &reflection.types[id];
    let name = ty.name.as_deref().unwrap_or_default();
    let names: usize = ty.members.iter().map(|member| member.name.len()).sum();
    budget.spend(size_of::<Field>() + name.len() + names, Span::NONE)?;
    let mut fields = Vec::with_capacity(ty.members.len());
    for member in &ty.members {
        let ty = from_rdef(reflection, member.type_id, alignment, budget)?;
        fields.push(Field { name: member.name.to_string(), offset: member.offset, ty });
    }
    let number = match ty.base {
        BaseType::Bool => Number::Bool,
        BaseType::Int => Number::Int,
        BaseType::Uint => Number::Uint,
        BaseType::Double => Number::Double,
        BaseType::Min10Float => Number::Min10Float,
        BaseType::Min16Float => Number::Min16Float,
        BaseType::Min12Int => Number::Min12Int,
        BaseType::Min16Int => Number::Min16Int,
        BaseType::Min16Uint => Number::Min16Uint,
        _ => Number::Float,
    };
    let element = SourceType { name: name.into(), fields, ..shape(ty.class, number, ty.rows, ty.columns) };
    Ok(measure(element, ty.elements, alignment))
}

/// The uniforms that lie in one file of constant registers, in the order of their registers.
pub(crate) fn from_table(table: &ConstantTable, file: ConstantFile) -> Vec<Uniform> {
    let (set, register_bytes) = match file {
        ConstantFile::Float => (RegisterSet::Float, REGISTER),
        ConstantFile::Integer => (RegisterSet::Integer, REGISTER),
        ConstantFile::Bool => (RegisterSet::Bool, 4),
    };
    let uniform = |constant: &constants::Constant| Uniform {
        name: constant.name.clone(),
        offset: u32::from(constant.register) * register_bytes,
        ty: from_ctab(&constant.ty, register_bytes),
        default: constant.default.iter().flatten().flat_map(|word| word.to_le_bytes()).collect(),
        ranges: vec![ConstantRange { file, first: constant.register.into(), count: constant.count.into() }],
        ..Uniform::default()
    };
    let mut uniforms: Vec<_> = table.constants.iter().filter(|each| each.set == set).map(uniform).collect();
    sort_by_key(&mut uniforms, |uniform| uniform.offset);
    uniforms
}

/// Every member starts a register.
fn from_ctab(ty: &constants::Type, register_bytes: u32) -> SourceType {
    let mut end = 0;
    let field = |(name, ty): &(String, constants::Type)| {
        let field = Field { name: name.clone(), offset: end, ty: from_ctab(ty, register_bytes) };
        end = align(end.saturating_add(field.ty.size), register_bytes);
        field
    };
    let number = match ty.base {
        constants::BaseType::Bool => Number::Bool,
        constants::BaseType::Int => Number::Int,
        _ => Number::Float,
    };
    let element = SourceType {
        fields: ty.members.iter().map(field).collect(),
        ..shape(ty.class, number, ty.rows, ty.columns)
    };
    measure(element, if ty.elements == 1 { 0 } else { ty.elements }, register_bytes)
}

fn shape(class: TypeClass, number: Number, rows: u16, columns: u16) -> SourceType {
    let class = match class {
        TypeClass::Scalar => Class::Scalar,
        TypeClass::Vector => Class::Vector,
        TypeClass::RowMajorMatrix => Class::RowMajor,
        TypeClass::ColumnMajorMatrix => Class::ColumnMajor,
        _ => Class::Struct,
    };
    let [rows, columns] = [rows, columns].map(|count| count.clamp(1, 4) as u8);
    SourceType { class, number, rows, columns, ..SourceType::default() }
}

/// Gives the type its size. The elements of an array and the vectors of a matrix are aligned.
fn measure(mut ty: SourceType, elements: u16, alignment: u32) -> SourceType {
    let run = |count: u32, size: u32| (count - 1).saturating_mul(align(size, alignment)).saturating_add(size);
    let scalar = if ty.number == Number::Double { 8 } else { 4 };
    ty.size = match ty.class {
        Class::Struct => {
            ty.fields.iter().map(|field| field.offset.saturating_add(field.ty.size)).max().unwrap_or(0)
        }
        Class::ColumnMajor => run(ty.columns.into(), scalar * u32::from(ty.rows)),
        _ => run(ty.rows.into(), scalar * u32::from(ty.columns)),
    };
    if elements > 0 {
        (ty.lengths, ty.stride) = (vec![elements.into()], align(ty.size, alignment));
        ty.size = run(elements.into(), ty.size);
    }
    ty
}

fn align(size: u32, alignment: u32) -> u32 {
    size.checked_next_multiple_of(alignment).unwrap_or(size)
}
