//! The constant table, as the comments at the top of a listing.

use prismc_base::sort_by_key;

use crate::Keyword;
use crate::d3dbc::ConstantTable;
use crate::d3dbc::constants::Type;
use crate::listing::notes::CREATOR;
use crate::reflection::TypeClass;
use crate::text::one_line;

const NARROWEST_NAMES: usize = 12;

pub(super) fn table(text: &mut String, table: &ConstantTable) {
    put!(text, "//\n// {CREATOR} {}\n", one_line(&table.creator));
    if table.constants.is_empty() {
        return;
    }
    text.push_str("//\n// Parameters:\n//\n");
    let mut uniforms: Vec<_> =
        table.constants.iter().map(|constant| (&constant.name, &constant.ty)).collect();
    uniforms.dedup_by_key(|uniform| uniform.0);
    declarations(text, uniforms, 3);

    let width = table.constants.iter().map(|constant| constant.name.len()).fold(NARROWEST_NAMES, usize::max);
    put!(
        text,
        "//\n//\n// Registers:\n//\n//   {:width$} Reg   Size\n//   {:-<width$} ----- ----\n",
        "Name",
        ""
    );
    let mut constants: Vec<_> = table.constants.iter().collect();
    sort_by_key(&mut constants, |constant| (constant.set, constant.register));
    for constant in constants {
        let (name, set) = (one_line(&constant.name), constant.set.name());
        put!(text, "//   {name:width$} {set}{:<4} {:4}\n", constant.register, constant.count);
    }
    text.push_str("//\n\n");
}

/// A blank line sets each structure apart from its neighbours.
fn declarations(text: &mut String, list: Vec<(&String, &Type)>, indent: usize) {
    let margin = format!("//{:indent$}", "");
    let mut follows_struct = None;
    for (name, ty) in list {
        let is_struct = ty.class == TypeClass::Struct;
        if follows_struct.replace(is_struct).is_some_and(|follows| follows || is_struct) {
            put!(text, "{margin}\n");
        }
        let (base, Type { rows, columns, .. }) = (ty.base.name(), ty);
        match ty.class {
            TypeClass::Struct => {
                put!(text, "{margin}struct\n{margin}{{\n");
                declarations(text, ty.members.iter().map(|(name, ty)| (name, ty)).collect(), indent + 4);
                put!(text, "//\n{margin}}}");
            }
            TypeClass::Vector => put!(text, "{margin}{base}{columns}"),
            TypeClass::RowMajorMatrix => put!(text, "{margin}row_major {base}{rows}x{columns}"),
            TypeClass::ColumnMajorMatrix => put!(text, "{margin}{base}{rows}x{columns}"),
            _ => put!(text, "{margin}{base}"),
        }
        put!(text, " {}", one_line(name));
        if ty.elements > 1 {
            put!(text, "[{}]", ty.elements);
        }
        text.push_str(";\n");
    }
}
