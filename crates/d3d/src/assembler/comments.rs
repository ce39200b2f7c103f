//! Reads the comments at the top of Microsoft's listing. Those that start no known table are ignored.

use prismc_base::{Arena, Result, Stage};

use super::{bindings, buffers};
use crate::code::{Precision, Program};
use crate::compile_flags::NO_PRESHADER;
use crate::cursor::Cursor;
use crate::listing::notes::{CREATOR, FEATURES};
use crate::listing::signatures::TITLES;
use crate::reflection::Reflection;
use crate::signature::{ComponentType, Element, SystemValue};
use crate::text::LANES;
use crate::{Features, Keyword, Shader};

/// The lines of comment that are left, each from after its `//`.
pub(super) type Comments<'c, 'a> = std::iter::Copied<std::slice::Iter<'c, Cursor<'a>>>;

pub(super) fn shader<'a>(comments: &[Cursor<'a>], program: Program) -> Result<Shader<'a>> {
    let Program { stage, model, .. } = program;
    let mut reflection = Reflection {
        stage,
        model,
        compile_flags: NO_PRESHADER,
        creator: "prismc".into(),
        interface_slots: 0,
        bindings: Vec::new(),
        buffers: Vec::new(),
        types: Arena::default(),
    };
    let mut signatures = [const { Vec::new() }; 3];
    let mut features = Features::empty();
    let mut comments = comments.iter().copied();
    while let Some(mut line) = comments.next() {
        let title = line.rest().strip_suffix(" signature:");
        if let Some(index) = TITLES.iter().position(|&known| title == Some(known)) {
            let is_output = [stage == Stage::Hull, false, true][index];
            signatures[index] =
                rows(&mut comments).map(|row| element(row, is_output)).collect::<Result<_>>()?;
        } else if line.eat("Buffer Definitions:") {
            buffers::definitions(&mut comments, &mut reflection)?;
        } else if line.eat("Resource Bindings:") {
            reflection.bindings = bindings::table(rows(&mut comments), &reflection)?;
        } else if line.eat(CREATOR) {
            reflection.creator = line.rest().into();
        } else {
            features.extend(line.longest(FEATURES));
        }
    }
    let [patch_constants, inputs, outputs] = signatures;
    // An empty table would tell an engine that there is nothing to bind.
    let has_bindings = program.instructions.iter().any(|instruction| instruction.opcode.declares_binding());
    let reflection = (!has_bindings || !reflection.bindings.is_empty()).then_some(reflection);
    Ok(Shader { program, inputs, outputs, patch_constants, reflection, features })
}

/// The lines from after a table's rule to the next empty one.
pub(super) fn rows<'a>(comments: &mut Comments<'_, 'a>) -> impl Iterator<Item = Cursor<'a>> {
    comments.find(|&line| { line }.eat("---"));
    comments.take_while(|&line| !matches!({ line }.field(), "" | "no"))
}

fn element(mut row: Cursor<'_>, is_output: bool) -> Result<Element<'_>> {
    let stream = stream(&mut row);
    let (semantic, index) = (row.field().into(), row.integer()?);
    let (mask, register) = if row.eat("N/A") {
        row.field();
        (1, Element::NO_REGISTER)
    } else {
        (spread_mask(&mut row), row.integer()?)
    };
    let system_value =
        Some(row.keyword()?).filter(|&value| value < SystemValue::Target).unwrap_or(SystemValue::None);
    let (component_type, precision) =
        match row.longest(Precision::ALL.iter().map(|&each| (each, each.name()))) {
            Some(precision @ Precision::Int16) => (ComponentType::Int, precision),
            Some(precision @ Precision::Uint16) => (ComponentType::Uint, precision),
            Some(precision) => (ComponentType::Float, precision),
            None => (row.keyword()?, Precision::Full),
        };
    let used = row.longest([(1, "YES"), (0, "NO")]).unwrap_or_else(|| spread_mask(&mut row));
    let usage_mask = if is_output { !used & 0xf } else { used };
    row.finish()?;
    Ok(Element {
        semantic,
        index,
        system_value,
        component_type,
        register,
        mask,
        usage_mask,
        stream,
        precision,
    })
}

/// Takes a prefix such as `m1:`, if there is one.
fn stream(row: &mut Cursor<'_>) -> u32 {
    row.longest([(0, "m0:"), (1, "m1:"), (2, "m2:"), (3, "m3:")]).unwrap_or(0)
}

/// A mask with gaps where lanes are missing.
fn spread_mask(row: &mut Cursor<'_>) -> u8 {
    let mut mask = 0;
    while row.rest().starts_with(LANES) {
        mask |= row.mask();
    }
    mask
}
