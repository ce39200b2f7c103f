//! The listing's tables of signatures.

use prismc_base::Stage;

use crate::code::Precision;
use crate::signature::{Element, SystemValue};
use crate::text::{LANES, one_line};
use crate::{Keyword, Shader};

pub(crate) const TITLES: [&str; 3] = ["Patch Constant", "Input", "Output"];

/// The system values that are told by their semantics, and the registers that they have to themselves.
const BY_SEMANTIC: [(&str, SystemValue, &str); 7] = [
    ("SV_Target", SystemValue::Target, ""),
    ("SV_Depth", SystemValue::Depth, "oDepth"),
    ("SV_Coverage", SystemValue::Coverage, "oMask"),
    ("SV_DepthGreaterEqual", SystemValue::DepthGreaterEqual, "oDepthGE"),
    ("SV_DepthLessEqual", SystemValue::DepthLessEqual, "oDepthLE"),
    ("SV_StencilRef", SystemValue::StencilReference, "   oStencilRef"),
    ("SV_PrimitiveID", SystemValue::PrimitiveId, "primID"),
];

pub(super) fn tables(text: &mut String, shader: &Shader<'_>) {
    let stage = shader.program.stage;
    if matches!(stage, Stage::Hull | Stage::Domain) {
        table(text, TITLES[0], &shader.patch_constants, stage == Stage::Hull);
    }
    table(text, TITLES[1], &shader.inputs, false);
    table(text, TITLES[2], &shader.outputs, true);
}

fn table(text: &mut String, title: &str, elements: &[Element<'_>], is_output: bool) {
    put!(text, "//\n// {title} signature:\n//\n");
    text.push_str("// Name                 Index   Mask Register SysValue  Format   Used\n");
    text.push_str("// -------------------- ----- ------ -------- -------- ------- ------\n");
    let has_streams = elements.iter().any(|element| element.stream != 0);
    for element in elements {
        let stream = if has_streams { format!("m{}:", element.stream) } else { String::new() };
        put!(text, "// {:20} {:5} ", stream + &one_line(&element.semantic), element.index);
        row(text, element, is_output);
    }
    if elements.is_empty() { put!(text, "// no {title}\n") } else { text.push_str("//\n") }
}

fn row(text: &mut String, element: &Element<'_>, is_output: bool) {
    let known = BY_SEMANTIC.iter().find(|row| row.0.eq_ignore_ascii_case(&element.semantic));
    let system_value = match known {
        Some(row) if is_output && row.1 >= SystemValue::Target => row.1,
        _ => element.system_value,
    };
    let format = match element.precision {
        Precision::Full => element.component_type.name(),
        precision => precision.name(),
    };
    let used = if is_output { !element.usage_mask } else { element.usage_mask };
    let (mask, register, used) = match element.register {
        Element::NO_REGISTER => {
            let used = if used & 1 != 0 { "YES" } else { "NO" };
            ("N/A".into(), known.map_or("special", |row| row.2).into(), used.into())
        }
        register => (columns(element.mask), register.to_string(), columns(used)),
    };
    put!(text, "{mask:>6} {register:>8} {:>8} {format:>7} {used:>6}\n", system_value.name());
}

/// Each lane's letter in a column of its own.
fn columns(mask: u8) -> String {
    (0..4).map(|lane| if mask >> lane & 1 != 0 { LANES[lane] } else { ' ' }).collect()
}
