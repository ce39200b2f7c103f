//! Gives each varying its register and lanes, as FXC does, or a location of its own, as DXC does.
//!
//! In the order of declaration, each joins a register that has room and is interpolated the same way:
//! FXC takes the emptiest, and DXC the first. An array or, in FXC, a struct starts new registers, whose
//! other lanes stay open. So does a matrix, unless FXC finds room for it in a run of registers.

use prismc_base::{Model, sort_by, sort_by_key};
use prismc_ir::{Builtin, Interpolation, Module, Packing, Sampling, Storage, Varying};

use super::Element;
use super::semantics::{Boundary, Standing};

/// Only varyings of one class share a register.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Interpolated(Interpolation, Sampling, u32),
    /// Clip and cull distances, which DXC also keeps apart from each other.
    Distances(Option<Builtin>),
    /// What FXC knows not to come from an earlier stage.
    Rasterized,
}

struct Row {
    class: Class,
    filled: u8,
    /// Within a register, system values follow the others, and generated ones come last.
    rank: u8,
    has_tess_factor: bool,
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
    sort_by_key(&mut order, |element| (signature(element), comes_last(element, as_fxc)));
    for members in order.chunk_by(|left, right| signature(left) == signature(right)) {
        let (mut rows, mut previous) = (Vec::new(), Packing::default());
        for element in members {
            let varying = varying(module, element);
            previous = match element.site.boundary {
                Boundary::PIXEL_OUT => Packing { row: varying.index, lane: 0 },
                _ if as_fxc && element.rows == 0 => Packing { row: previous.row + 1, ..previous },
                _ => place(&mut rows, element, varying, as_fxc),
            };
            varying.register = Some(previous);
        }
    }
}

/// FXC leaves what a geometry shader writes in its order.
fn comes_last(element: &Element, as_fxc: bool) -> bool {
    element.standing == Standing::Generated && !(as_fxc && element.site.boundary == Boundary::GEOMETRY_OUT)
}

fn place(rows: &mut Vec<Row>, element: &Element, varying: &Varying, as_fxc: bool) -> Packing {
    let is = |name: &str| varying.semantic.eq_ignore_ascii_case(name);
    let is_patch = Boundary::PATCH.contains(element.site.boundary);
    let is_emitted = as_fxc && element.site.boundary == Boundary::GEOMETRY_OUT;
    let picks_target = as_fxc && (is("SV_RenderTargetArrayIndex") || is("SV_ViewportArrayIndex"));
    let class = match varying.builtin {
        _ if as_fxc && (is("SV_ClipDistance") || is("SV_CullDistance")) => Class::Distances(None),
        Some(Builtin::ClipDistance | Builtin::CullDistance) => Class::Distances(varying.builtin),
        _ if as_fxc && (is("SV_IsFrontFace") || is("SV_SampleIndex")) => Class::Rasterized,
        _ if is_emitted && is("SV_PrimitiveID") => Class::Rasterized,
        _ => Class::Interpolated(varying.interpolation, varying.sampling, element.scalar.bits()),
    };
    let starts_row =
        element.starts_row || element.site.boundary == Boundary::VERTEX_IN || !as_fxc && element.rows != 1;
    let is_tess_factor = as_fxc && is_patch && varying.builtin.is_some();
    let rank = match element.standing {
        _ if comes_last(element, as_fxc) => 2,
        _ if is_patch || is_emitted && class == Class::Rasterized => 0,
        _ => u8::from(varying.builtin.is_some() || picks_target),
    };
    let lanes = if varying.builtin == Some(Builtin::Position) {
        4
    } else {
        element.lanes * element.scalar.bits().div_ceil(32) as u8
    };

    let height = if as_fxc { usize::from(element.rows) } else { 1 };
    let fits = |row: &Row| {
        !starts_row
            && (row.class == class || picks_target && row.class == Class::Rasterized)
            && row.rank <= rank
            && row.filled + lanes <= 4
            && !(is_tess_factor && row.has_tess_factor)
    };
    let filled = |run: &[Row]| run.iter().map(|row| row.filled).max().unwrap_or(0);
    let runs = rows.windows(height).enumerate().filter(|(_, run)| run.iter().all(fits));
    let best = runs.min_by_key(|(_, run)| if as_fxc { filled(run) } else { 0 });
    let (number, lane) = best.map_or((rows.len(), 0), |(number, run)| (number, filled(run)));
    if number == rows.len() {
        let count = height.max(lanes.div_ceil(4).into());
        rows.extend((0..count).map(|_| Row { class, filled: 4, rank, has_tess_factor: false }));
    }
    for row in &mut rows[number..number + height] {
        (row.filled, row.rank) = (lane + lanes, rank);
        row.has_tess_factor |= is_tess_factor;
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
