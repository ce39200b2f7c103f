//! Gives each varying its register and lanes, as FXC does, or a location of its own, as DXC does.
//!
//! In the order of declaration, each joins a register that has room and is interpolated the same way:
//! FXC takes the emptiest, and DXC the first. An array, a matrix or, in FXC, a struct starts new
//! registers, whose other lanes stay open.

use prismc_base::Model;
use prismc_ir::{Builtin, Interpolation, Module, Packing, Sampling, Storage, Varying};

use super::Element;
use super::semantics::{Boundary, Standing};

/// Only varyings of one class share a register.
#[derive(Clone, Copy, PartialEq)]
struct Class {
    interpolation: (Interpolation, Sampling),
    /// Clip distances keep to themselves, and so do cull distances.
    distances: Option<Builtin>,
    bits: u32,
}

struct Row {
    class: Class,
    filled: u8,
    /// Within a register, system values follow the others, and generated ones come last.
    rank: u8,
}

fn varying<'m>(module: &'m mut Module, element: &Element) -> &'m mut Varying {
    match &mut module.variables[element.variable].storage {
        Storage::Input(varying) | Storage::Output(varying) => varying,
        _ => unreachable!("an element is a varying"),
    }
}

pub(super) fn pack(module: &mut Module, elements: &[Element]) {
    let as_fxc = module.profile.model < Model(6, 0);
    let signature = |element: &Element| (element.site.boundary.bits(), element.site.stream);
    let mut order: Vec<_> = elements.iter().collect();
    order.retain(|element| matches!(element.standing, Standing::Packed | Standing::Generated));
    order.sort_by_key(|element| (signature(element), element.standing == Standing::Generated));
    for members in order.chunk_by(|left, right| signature(left) == signature(right)) {
        let mut rows = Vec::new();
        for element in members {
            let varying = varying(module, element);
            varying.register = Some(match element.site.boundary {
                Boundary::PIXEL_OUT => Packing { row: varying.index, lane: 0 },
                _ => place(&mut rows, element, varying, as_fxc),
            });
        }
    }
}

fn place(rows: &mut Vec<Row>, element: &Element, varying: &Varying, as_fxc: bool) -> Packing {
    let starts_row = element.starts_row || element.site.boundary == Boundary::VERTEX_IN;
    let class = Class {
        interpolation: (varying.interpolation, varying.sampling),
        distances: varying
            .builtin
            .filter(|builtin| matches!(builtin, Builtin::ClipDistance | Builtin::CullDistance)),
        bits: element.scalar.bits(),
    };
    let rank = match element.standing {
        Standing::Generated => 2,
        _ => u8::from(varying.builtin.is_some() && !Boundary::PATCH.contains(element.site.boundary)),
    };
    let lanes = if varying.builtin == Some(Builtin::Position) {
        4
    } else {
        element.lanes * class.bits.div_ceil(32) as u8
    };
    let fits = |row: &Row| !starts_row && row.class == class && row.rank <= rank && row.filled + lanes <= 4;
    let fitting = (0..rows.len()).filter(|&number| fits(&rows[number]));
    let number =
        fitting.min_by_key(|&number| if as_fxc { rows[number].filled } else { 0 }).unwrap_or(rows.len());
    if number == rows.len() {
        rows.extend((0..lanes.div_ceil(4)).map(|part| Row { class, filled: 4 * part, rank }));
    }
    let row = &mut rows[number];
    let lane = std::mem::replace(&mut row.filled, lanes);
    (row.filled, row.rank) = (lane + lanes, rank);
    Packing { row: number as u32, lane }
}

/// One location after another, for the inputs and for the outputs. Between a hull and a domain
/// shader they go by name, because the two declare their vertices and their patch in any order.
pub(super) fn number_locations(module: &mut Module, elements: &[Element]) {
    let tessellated = Boundary::HULL_OUT | Boundary::PATCH | Boundary::DOMAIN_POINTS;
    for is_output in [false, true] {
        let mut order: Vec<_> = elements.iter().collect();
        order.retain(|element| Boundary::OUTPUTS.contains(element.site.boundary) == is_output);
        order.retain(|element| varying(module, element).builtin.is_none());
        if order.iter().any(|element| tessellated.contains(element.site.boundary)) {
            order.sort_by_cached_key(|element| {
                let varying = varying(module, element);
                (varying.semantic.to_ascii_uppercase(), varying.index)
            });
        }
        let mut next = 0;
        for element in order {
            let location = *varying(module, element).location.get_or_insert(Packing { row: next, lane: 0 });
            next = next.max(
                location.row.saturating_add((u32::from(element.lanes) * element.scalar.bits()).div_ceil(128)),
            );
        }
    }
}
