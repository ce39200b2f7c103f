//! Reads the constant table from the comments at the top of a listing.

use prismc_base::{Budget, Result, sort_by};
use rustc_hash::FxHashMap;

use crate::assembler::comments::{Comments, rows};
use crate::compile_flags::NO_PRESHADER;
use crate::cursor::Cursor;
use crate::d3dbc::constants::{BaseType, Constant, EXPANDED_BYTES, Type};
use crate::d3dbc::{ConstantTable, Version};
use crate::listing::notes::CREATOR;
use crate::reflection::{TYPE_DEPTH, TypeClass};

/// `None` if the comments name neither a creator nor any register.
pub(super) fn table(comments: &[Cursor<'_>], version: Version) -> Result<Option<ConstantTable>> {
    let (mut creator, mut uniforms, mut constants) = (None, FxHashMap::default(), Vec::new());
    let (mut comments, mut budget) = (comments.iter().copied(), Budget::new(EXPANDED_BYTES));
    while let Some(mut line) = comments.next() {
        if line.eat(CREATOR) {
            creator = Some(line.rest());
        } else if line.rest() == "Parameters:" {
            uniforms.extend(declarations(&mut comments, 0)?);
        } else if line.rest() == "Registers:" {
            constants = rows(&mut comments)
                .map(|row| constant(row, &uniforms, &mut budget))
                .collect::<Result<_>>()?;
        }
    }
    sort_by(&mut constants, |left: &Constant, right| (&left.name, right.set).cmp(&(&right.name, left.set)));
    Ok((creator.is_some() || !constants.is_empty()).then(|| ConstantTable {
        creator: creator.unwrap_or("prismc").into(),
        target: version.profile().to_string(),
        compile_flags: NO_PRESHADER,
        constants,
    }))
}

fn constant(
    mut row: Cursor<'_>,
    uniforms: &FxHashMap<String, Type>,
    budget: &mut Budget,
) -> Result<Constant> {
    let start = row;
    let name = row.field();
    let ty =
        uniforms.get(name).ok_or_else(|| start.error(format!("`{name}` is not among the parameters")))?;
    let (set, register, count) = (row.keyword()?, row.half_word()?, row.half_word()?);
    row.finish()?;
    budget.spend(member_bytes(ty), start.span())?;
    Ok(Constant { name: name.into(), set, register, count, reserved: 0, ty: ty.clone(), default: None })
}

/// What a copy of a type takes.
fn member_bytes(ty: &Type) -> usize {
    ty.members.iter().map(|(name, ty)| size_of::<Type>() + name.len() + member_bytes(ty)).sum()
}

/// Reads up to, and not including, a closing brace or the next title.
fn declarations(comments: &mut Comments<'_, '_>, depth: usize) -> Result<Vec<(String, Type)>> {
    let mut list = Vec::new();
    while let Some(mut line) = comments.clone().next() {
        if line.rest().starts_with('}') || line.rest().ends_with(':') {
            break;
        }
        comments.next();
        let mut ty = match line.rest() {
            "" | "{" => continue,
            "struct" => {
                TYPE_DEPTH.check(depth + 1, line.span())?;
                let members = declarations(comments, depth + 1)?;
                line = comments.next().ok_or_else(|| line.error("this structure doesn't end"))?;
                line.expect("}")?;
                let scalars = |ty: &Type| ty.rows.saturating_mul(ty.columns).saturating_mul(ty.elements);
                let columns = members.iter().map(|member| scalars(&member.1)).fold(0, u16::saturating_add);
                Type {
                    class: TypeClass::Struct,
                    base: BaseType::Void,
                    rows: 1,
                    columns,
                    elements: 1,
                    members,
                }
            }
            _ => plain_type(&mut line)?,
        };
        let name = line.take(|next| !"[;".contains(next));
        if line.eat("[") {
            ty.elements = line.half_word()?;
            line.expect("]")?;
        }
        line.expect(";")?;
        list.push((name.into(), ty));
    }
    Ok(list)
}

fn plain_type(line: &mut Cursor<'_>) -> Result<Type> {
    let matrix =
        if line.eat("row_major ") { TypeClass::RowMajorMatrix } else { TypeClass::ColumnMajorMatrix };
    let (base, mut size) = (line.keyword()?, line.split_word());
    let (class, rows, columns) = match base {
        _ if (BaseType::Texture..BaseType::Sampler).contains(&base) => (TypeClass::Object, 1, 4),
        _ if base >= BaseType::String => (TypeClass::Object, 1, 1),
        _ if size.is_finished() => (TypeClass::Scalar, 1, 1),
        _ => match (size.half_word()?, size.eat("x")) {
            (rows, true) => (matrix, rows, size.half_word()?),
            (columns, false) => (TypeClass::Vector, 1, columns),
        },
    };
    size.finish()?;
    Ok(Type { class, base, rows, columns, elements: 1, members: Vec::new() })
}
