//! The constant table: each uniform and sampler that the code uses, sorted by name.

use prismc_base::{Diagnostic, Result, sort_by};
use prismc_d3d::Keyword;
use prismc_d3d::compile_flags::NO_PRESHADER;
use prismc_d3d::d3dbc::ConstantTable;
use prismc_d3d::d3dbc::constants::{BaseType, Constant, RegisterSet, Type};
use prismc_d3d::reflection::TypeClass;
use prismc_ir::{
    Class, ConstantFile, ConstantRange, Module, Number, ResourceKind, Scalar, SourceType, Uniform,
};
use prismc_passes::direct3d9::number_at;

use super::Options;

pub(super) fn describe(module: &Module, options: Options) -> Result<ConstantTable> {
    let (used, mut constants) = (module.used_variables(), Vec::new());
    for (id, variable) in module.variables.iter() {
        let Some(resource) = variable.resource() else { continue };
        for uniform in &resource.uniforms {
            let ty = describe_type(&uniform.ty).ok_or_else(|| {
                Diagnostic::limit(
                    variable.position,
                    format!("`{}` is too large for a constant table", uniform.name),
                )
            })?;
            constants.extend(
                uniform.ranges.iter().rev().map(|&range| describe_uniform(uniform, range, ty.clone())),
            );
        }
        if let (ResourceKind::Sampler, Some(source), true) = (resource.kind, &resource.element, used[id]) {
            let register = resource.register.index.expect("what is used has a register");
            let base = BaseType::from_name(&source.name).expect("it is a sampler or a texture");
            let (columns, elements) = (source.columns.into(), source.lengths.iter().product::<u32>() as u16);
            constants.push(Constant {
                name: variable.name.clone(),
                set: RegisterSet::Sampler,
                register: register as u16,
                count: resource.count.unwrap_or(1) as u16,
                reserved: note(resource.register.explicit, register),
                ty: Type { class: TypeClass::Object, base, rows: 1, columns, elements, members: Vec::new() },
                default: None,
            });
        }
    }
    sort_by(&mut constants, |a, b| a.name.cmp(&b.name));
    // An array of samplers is one variable for each dimension that it is used with.
    constants.dedup_by(|later, first| {
        let is_same =
            later.set == RegisterSet::Sampler && (&later.name, later.set) == (&first.name, first.set);
        first.count = first.count.max(if is_same { later.count } else { 0 });
        is_same
    });
    let (creator, target) =
        (concat!("prismc ", env!("CARGO_PKG_VERSION")).into(), module.profile.to_string());
    Ok(ConstantTable { creator, target, compile_flags: options.compile_flags | NO_PRESHADER, constants })
}

/// What FXC notes of a register that the source gave.
fn note(is_given: bool, register: u32) -> u16 {
    if is_given { (4 * register + 2) as u16 } else { 0 }
}

fn describe_uniform(
    uniform: &Uniform,
    ConstantRange { file, first, count }: ConstantRange,
    ty: Type,
) -> Constant {
    let (set, given) = match file {
        ConstantFile::Float => (RegisterSet::Float, uniform.float_register),
        ConstantFile::Integer => (RegisterSet::Integer, uniform.integer_register),
        ConstantFile::Bool => (RegisterSet::Bool, uniform.bool_register),
    };
    let default = (!uniform.default.is_empty()).then(|| default_words(uniform, file));
    let (name, reserved) = (uniform.name.clone(), note(given.is_some(), first));
    Constant { name, set, register: first as u16, count: count as u16, reserved, ty, default }
}

/// The default value as the registers of a file hold it. Only scalars lie in `i` and `b` registers.
fn default_words(uniform: &Uniform, file: ConstantFile) -> Vec<u32> {
    let mut words: Vec<u32> =
        uniform.default.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    words.resize(words.len().next_multiple_of(4), 0);
    let scalars = words.iter().copied().step_by(4);
    let float = |(&word, offset): (&u32, u32)| match number_at(&uniform.ty, offset) {
        Some(Number::Bool) => f32::from(word != 0).to_bits(),
        Some(number) if number.is_signed_integer() => (word as i32 as f32).to_bits(),
        Some(number) if number.scalar() == Scalar::I32 => (word as f32).to_bits(),
        _ => word,
    };
    match file {
        ConstantFile::Float => words.iter().zip((0..).step_by(4)).map(float).collect(),
        ConstantFile::Integer => scalars.flat_map(|count| [count, 0, 1, 0]).collect(),
        ConstantFile::Bool => scalars.collect(),
    }
}

/// None if a count needs more than 16 bits.
fn describe_type(source: &SourceType) -> Option<Type> {
    let elements =
        source.lengths.iter().try_fold(1u16, |count, &length| count.checked_mul(length.try_into().ok()?))?;
    let class = match source.class {
        Class::Scalar => TypeClass::Scalar,
        Class::Vector => TypeClass::Vector,
        Class::RowMajor => TypeClass::RowMajorMatrix,
        Class::ColumnMajor => TypeClass::ColumnMajorMatrix,
        Class::Struct => {
            let members =
                source.fields.iter().map(|field| Some((field.name.clone(), describe_type(&field.ty)?)));
            let members: Vec<_> = members.collect::<Option<_>>()?;
            let add = |sum: u16, (_, ty): &(String, Type)| {
                sum.checked_add(ty.elements.checked_mul(ty.rows * ty.columns)?)
            };
            let columns = members.iter().try_fold(0, add)?;
            return Some(Type {
                class: TypeClass::Struct,
                base: BaseType::Void,
                rows: 1,
                columns,
                elements,
                members,
            });
        }
    };
    let base = match source.number.scalar() {
        Scalar::Bool => BaseType::Bool,
        scalar if scalar.is_integer() => BaseType::Int,
        _ => BaseType::Float,
    };
    Some(Type {
        class,
        base,
        rows: source.rows.into(),
        columns: source.columns.into(),
        elements,
        members: Vec::new(),
    })
}
