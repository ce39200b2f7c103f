//! The part of a DXBC listing that shows the `Aon9` chunk.

use crate::Keyword;
use crate::d3dbc::Level9;
use crate::d3dbc::level9::{BufferMapping, SamplerMapping, ScalarMapping};

pub(crate) const CODE_TITLE: &str = "Level9 shader bytecode:";
pub(crate) const MAPPINGS: &str = "mappings:";

pub(in crate::listing) fn print(text: &mut String, level9: &Level9) {
    if !(level9.bools.is_empty() && level9.loops.is_empty() && level9.buffers.is_empty()) {
        put!(text, "//\n// Constant buffer to DX9 shader constant {MAPPINGS}\n//\n");
    }
    scalars(text, &level9.bools, 'b');
    scalars(text, &level9.loops, 'i');
    if !level9.buffers.is_empty() {
        text.push_str("// Target Reg Buffer  Start Reg # of Regs        Data Conversion\n");
        text.push_str("// ---------- ------- --------- --------- ----------------------\n");
        for &BufferMapping { buffer, start, count, target, conversions } in &level9.buffers {
            let plane = target.checked_sub(BufferMapping::CLIP_PLANES);
            let target = plane.map_or(format!("c{target}"), |plane| format!("clip{plane}"));
            let [x, y, z, w] = conversions.map(Keyword::name);
            put!(text, "// {target:10} cb{buffer:<5} {start:9} {count:9}  ({x:>4},{y:>4},{z:>4},{w:>4})\n");
        }
        text.push_str("//\n");
    }
    if !level9.samplers.is_empty() {
        put!(text, "//\n// Sampler/Resource to DX9 shader sampler {MAPPINGS}\n//\n");
        text.push_str("// Target Sampler Source Sampler  Source Resource\n");
        text.push_str("// -------------- --------------- ----------------\n");
        for SamplerMapping { texture, sampler, target } in &level9.samplers {
            put!(text, "// s{target:<13} s{sampler:<14} t{texture:<16}\n");
        }
        text.push_str("//\n");
    }
    if let Some(target) = level9.position_offset {
        put!(text, "//\n// Runtime generated constant {MAPPINGS}\n//\n");
        text.push_str("// Target Reg                               Constant Description\n");
        text.push_str("// ---------- --------------------------------------------------\n");
        put!(text, "// c{target:<9} {:>50}\n//\n", "Vertex Shader position offset");
    }
    put!(text, "//\n// {CODE_TITLE}\n//\n");
    super::code(text, &level9.program);
}

fn scalars(text: &mut String, mappings: &[ScalarMapping], file: char) {
    if mappings.is_empty() {
        return;
    }
    text.push_str("// Target Reg Buffer  Source Reg Component\n// ---------- ------- ---------- ---------\n");
    for ScalarMapping { buffer, register, lane, target } in mappings {
        put!(text, "// {file}{target:<9} cb{buffer:<5} {register:10} {lane:9}\n");
    }
    text.push_str("//\n");
}
