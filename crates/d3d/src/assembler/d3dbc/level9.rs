//! Reads the tables of mappings that come before the level 9 code in a DXBC listing.

use prismc_base::Result;

use crate::cursor::Cursor;
use crate::d3dbc::level9::{BufferMapping, Conversion, SamplerMapping, ScalarMapping};
use crate::d3dbc::{Level9, Program};
use crate::listing::d3dbc::level9::MAPPINGS;

pub(in crate::assembler) fn read(comments: &[Cursor<'_>], program: Program) -> Result<Level9> {
    let mut level9 = Level9::new(program);
    let is_row = |&line: &Cursor<'_>| {
        let first = { line }.field();
        first.starts_with(['b', 'c', 'i', 's']) && first.ends_with(|last: char| last.is_ascii_digit())
    };
    let tables = comments.iter().copied().skip_while(|&line| !{ line }.rest().ends_with(MAPPINGS));
    for row in tables.filter(is_row) {
        add(&mut level9, row)?;
    }
    Ok(level9)
}

/// The register that starts a row tells its table.
fn add(level9: &mut Level9, mut row: Cursor<'_>) -> Result<()> {
    let file = row.take(|next| next.is_ascii_alphabetic());
    if file == "s" {
        let mut number = |prefix| {
            row.expect(prefix).and_then(|()| row.small_integer(u8::MAX.into())).map(|found| found as u8)
        };
        level9.samplers.push(SamplerMapping {
            target: number("")?,
            sampler: number("s")?,
            texture: number("t")?,
        });
        return row.finish();
    }
    let target = row.half_word()?;
    if !row.eat("cb") {
        level9.position_offset = Some(target);
        return Ok(());
    }
    let (buffer, first, second) = (row.half_word()?, row.half_word()?, row.half_word()?);
    match file {
        "b" => level9.bools.push(ScalarMapping { buffer, register: first, lane: second, target }),
        "i" => level9.loops.push(ScalarMapping { buffer, register: first, lane: second, target }),
        _ => {
            let mut conversions = [Conversion::Float; 4];
            for (conversion, before) in conversions.iter_mut().zip(["(", ",", ",", ","]) {
                *conversion = row.expect(before).and_then(|()| row.keyword())?;
            }
            row.expect(")")?;
            let target = if file == "clip" { target | BufferMapping::CLIP_PLANES } else { target };
            level9.buffers.push(BufferMapping { buffer, start: first, count: second, target, conversions });
        }
    }
    row.finish()
}
