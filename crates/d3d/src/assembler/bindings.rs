//! Reads the listing's table of resource bindings.

use prismc_base::{Model, Result};
use rustc_hash::FxHashMap;

use crate::code::{File, ReturnType};
use crate::cursor::Cursor;
use crate::reflection::{Binding, BindingFlags, BindingKind, BufferKind, Reflection, ViewDimension};

/// The buffers in `reflection` give the strides.
pub(super) fn table<'a>(
    rows: impl Iterator<Item = Cursor<'a>>,
    reflection: &Reflection<'_>,
) -> Result<Vec<Binding<'a>>> {
    let elements = reflection.buffers.iter().filter(|buffer| buffer.kind == BufferKind::Element);
    let strides: FxHashMap<_, _> = elements.map(|buffer| (array_name(&buffer.name), buffer.size)).collect();
    rows.map(|row| binding(row, reflection.model, &strides)).collect()
}

fn array_name(name: &str) -> &str {
    name.rsplit_once('[').filter(|_| name.ends_with(']')).map_or(name, |(array, _)| array)
}

fn binding<'a>(mut row: Cursor<'a>, model: Model, strides: &FxHashMap<&str, u32>) -> Result<Binding<'a>> {
    let name = row.field();
    let mut binding = Binding {
        name: name.into(),
        kind: row.keyword()?,
        return_type: ReturnType::Mixed,
        dimension: ViewDimension::Buffer,
        samples: 0,
        register: 0,
        count: 0,
        flags: BindingFlags::empty(),
        space: 0,
        id: 0,
    };
    binding.flags.set(BindingFlags::COMPARISON_SAMPLER, row.eat_joined("_c"));
    let is_uav = binding.kind == BindingKind::TypedUav;
    if row.eat("byte") {
        row.field();
        binding.kind = if is_uav { BindingKind::RawUav } else { BindingKind::Raw };
    } else if row.eat("struct") {
        binding.kind = row.keyword()?;
        binding.samples = strides.get(array_name(name)).copied().unwrap_or(0);
    } else {
        typed_format(&mut row, &mut binding)?;
    }

    let register = |row: &mut Cursor<'_>| row.keyword::<File>().and_then(|_| row.integer());
    let id = if model >= Model(5, 1) { Some(register(&mut row)?) } else { None };
    binding.register = register(&mut row)?;
    binding.id = id.unwrap_or(binding.register);
    binding.space = if row.eat(",space") { row.integer()? } else { 0 };
    binding.count = if row.eat("unbounded") { 0 } else { row.integer()? };
    row.finish().map(|()| binding)
}

fn typed_format(row: &mut Cursor<'_>, binding: &mut Binding<'_>) -> Result<()> {
    let joined_number =
        |row: &mut Cursor<'_>| row.take_joined(|next| next.is_ascii_digit()).parse::<u32>().ok();
    binding.return_type = row.keyword()?;
    let lanes = joined_number(row).unwrap_or(1).clamp(1, 4);
    binding.flags |= BindingFlags::with_lanes(lanes);
    binding.dimension = row.keyword()?;
    binding.samples = match binding.dimension {
        ViewDimension::Unknown | ViewDimension::Texture2DMs | ViewDimension::Texture2DMsArray => {
            joined_number(row).unwrap_or(0)
        }
        _ => u32::MAX,
    };
    Ok(())
}
