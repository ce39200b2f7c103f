//! Gives each varying its register and lanes, as FXC does, or a location of its own, as DXC does.
//!
//! In the order of declaration, each joins a register that has room and is interpolated the same way:
//! FXC takes the one with the lowest free lane, and DXC the first. A matrix takes the same lanes of a run of
//! registers, and so does an array in DXC. In FXC an array or a struct starts new registers, whose other lanes
//! stay open.

use prismc_base::{Model, sort_by, sort_by_key};
use prismc_ir::{Builtin, Interpolation, Module, Packing, Sampling, Storage, Varying};

use super::Element;
use super::semantics::{Boundary, Standing};

/// Only varyings of one class share a register.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Interpolated(Interpolation, Sampling, u32),
    /// Clip and cull distances.
    Distances,
    /// What FXC knows not to come from an earlier stage.
    Rasterized,
}

struct Row {
    class: Class,
    /// A bit for each lane that is taken.
    taken: u8,
    /// Within a register, system values follow the others, and generated ones come last.
    rank: u8,
    /// The run of the tessellation factor in it.
    factors: Option<u32>,
    /// Whether a run passes through it, which DXC keeps system values out of.
    is_indexed: bool,
    /// Whether a run goes on into the next register.
    continues: bool,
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
    sort_by_key(&mut order, |element| (signature(element), comes_last(element, as_fxc), element.run));
    for members in order.chunk_by(|left, right| signature(left) == signature(right)) {
        let mut rows = Vec::new();
        for run in members.chunk_by(|left, right| left.run == right.run) {
            let first = place(&mut rows, run[0], varying(module, run[0]), run.len(), as_fxc);
            for (element, row) in run.iter().zip(first.row..) {
                let varying = varying(module, element);
                varying.register = Some(match element.site.boundary {
                    Boundary::PIXEL_OUT => Packing { row: varying.index, lane: 0 },
                    _ => Packing { row, ..first },
                });
            }
        }
    }
}

/// FXC leaves what a geometry shader writes in its order.
fn comes_last(element: &Element, as_fxc: bool) -> bool {
    element.standing == Standing::Generated && !(as_fxc && element.site.boundary == Boundary::GEOMETRY_OUT)
}

fn place(rows: &mut Vec<Row>, element: &Element, varying: &Varying, height: usize, as_fxc: bool) -> Packing {
    let is = |name: &str| varying.semantic.eq_ignore_ascii_case(name);
    let is_patch = Boundary::PATCH.contains(element.site.boundary);
    let is_emitted = as_fxc && element.site.boundary == Boundary::GEOMETRY_OUT;
    let picks_target = as_fxc && (is("SV_RenderTargetArrayIndex") || is("SV_ViewportArrayIndex"));
    let class = match varying.builtin {
        _ if as_fxc && (is("SV_ClipDistance") || is("SV_CullDistance")) => Class::Distances,
        Some(Builtin::ClipDistance | Builtin::CullDistance) => Class::Distances,
        _ if as_fxc && (is("SV_IsFrontFace") || is("SV_SampleIndex")) => Class::Rasterized,
        _ if is_emitted && is("SV_PrimitiveID") => Class::Rasterized,
        _ => Class::Interpolated(varying.interpolation, varying.sampling, element.scalar.bits()),
    };
    let starts_row = element.starts_row || element.site.boundary == Boundary::VERTEX_IN;
    let is_indexed = !as_fxc && height > 1;
    // To DXC a lone factor is a system value like any other.
    let is_factor = is_patch && varying.builtin.is_some() && (as_fxc || is_indexed);
    let rank = match element.standing {
        _ if comes_last(element, as_fxc) => 2,
        _ if is_factor || is_patch && as_fxc || is_emitted && class == Class::Rasterized => 0,
        _ => u8::from(varying.builtin.is_some() || picks_target),
    };
    let lanes = if varying.builtin == Some(Builtin::Position) {
        4
    } else {
        element.lanes * element.scalar.bits().div_ceil(32) as u8
    };

    let mask = ((1_u16 << lanes) - 1) as u8;
    let fits = |row: &Row| {
        !starts_row
            && (row.class == class || picks_target && row.class == Class::Rasterized)
            && row.rank <= rank
            && !(is_factor && row.factors.is_some())
            && !(row.is_indexed && rank > 0 && class != Class::Distances)
    };
    // DXC's runs may reach past the registers so far.
    let starts = if as_fxc { (rows.len() + 1).saturating_sub(height) } else { rows.len() };
    let lowest = if is_factor && !as_fxc { 3 } else { 0 };
    // They lie within a run of factors, or clear of it, whichever came first.
    let factors = |number: usize| rows.get(number).and_then(|row| row.factors);
    let splits = |number: usize| rows.get(number.wrapping_sub(1)).is_some_and(|row| row.continues);
    let is_level = |&first: &usize| {
        as_fxc
            || (first..first + height).all(|number| factors(number) == factors(first))
                && !(is_factor && (splits(first) || splits(first + height)))
    };
    let places = (0..starts).filter(is_level).filter_map(|number| {
        let taken = rows[number..]
            .iter()
            .take(height)
            .try_fold(0, |taken, row| fits(row).then_some(taken | row.taken))?;
        (lowest..5_u8.saturating_sub(lanes)).find(|lane| taken & mask << lane == 0).map(|lane| (number, lane))
    });
    let best = places.min_by_key(|&(_, lane)| if as_fxc { lane } else { 0 });
    let (number, lane) = best.unwrap_or((rows.len(), lowest));
    let end = number + height.max(lanes.div_ceil(4).into());
    if end > rows.len() {
        rows.resize_with(end, || Row { class, taken: 0, rank, factors: None, is_indexed, continues: false });
    }
    for (row, following) in rows[number..end].iter_mut().zip((0..end - number).rev()) {
        (row.taken, row.rank) = (row.taken | mask << lane, rank);
        row.factors = row.factors.or(is_factor.then_some(element.run));
        row.is_indexed |= is_indexed;
        row.continues |= following > 0;
    }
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
            let name = |element: &&Element| {
                let varying = varying(module, element);
                (varying.semantic.to_ascii_uppercase(), varying.index)
            };
            let mut named: Vec<_> = order.iter().map(name).zip(order.iter().copied()).collect();
            sort_by(&mut named, |left, right| left.0.cmp(&right.0));
            order = named.iter().map(|named| named.1).collect();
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
