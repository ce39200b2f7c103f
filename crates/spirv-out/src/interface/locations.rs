//! Gives each input and output that isn't built in its location.
//!
//! Direct3D links stages by register, so locations follow registers, less those that hold only
//! built-ins. It numbers each stream, the patch constants and the primitives' attributes from zero,
//! while Vulkan has one range for all. Streams and primitives follow the vertex. Patch constants count
//! down from the top, because a domain shader needn't declare the control points.
//!
//! Before model 4, stages link by semantic, so there the location follows from the semantic alone.

use std::ops::Range;

use prismc_base::{Arena, Diagnostic, Model, Result, Stage, sort};
use prismc_ir::{Builtin, Module, Packing, Rate, Storage, VariableId, Varying};

/// Every device has so many locations for a patch.
const PATCH_LOCATIONS: u32 = 30;

/// Direct3D 9's common semantics: the name, the indices, and the location of the first.
const SEMANTICS: [(&str, Range<u32>, u32); 7] = [
    ("TEXCOORD", 0..8, 0),
    ("COLOR", 0..2, 8),
    ("FOG", 0..1, 10),
    ("NORMAL", 0..1, 11),
    ("TANGENT", 0..1, 12),
    ("BINORMAL", 0..1, 13),
    ("TEXCOORD", 8..10, 14),
];
/// The locations that all other semantics are spread over.
const SPARE: Range<u32> = 16..31;

type Locations = Arena<VariableId, Option<Packing>>;

pub(super) fn assign(module: &Module) -> Result<Locations> {
    let mut locations = Arena::filled(None, module.variables.len());
    for is_output in [false, true] {
        let mut waiting = Vec::new();
        for (id, variable) in module.variables.iter() {
            let is_here = matches!(variable.storage, Storage::Output(_)) == is_output;
            let Some(varying) = variable.varying().filter(|_| is_here) else { continue };
            match (varying.builtin, varying.location) {
                (_, Some(location)) => locations[id] = Some(location),
                (Some(Builtin::Target), None) => {
                    locations[id] = Some(Packing { row: varying.index, lane: 0 })
                }
                (None, None) => waiting.push((id, varying)),
                _ => {}
            }
        }
        if module.profile.model < Model(4, 0) && (is_output || module.profile.stage == Stage::Pixel) {
            by_semantic(module, &waiting, &mut locations)?;
        } else {
            by_register(module, &waiting, &mut locations);
        }
    }
    Ok(locations)
}

fn by_semantic(
    module: &Module,
    varyings: &[(VariableId, &Varying)],
    locations: &mut Locations,
) -> Result<()> {
    let mut owners = [None; SPARE.end as usize];
    for &(id, varying) in varyings {
        let (name, index) = (varying.semantic.to_ascii_uppercase(), varying.index);
        let listed = SEMANTICS.iter().find(|(its, indices, _)| *its == name && indices.contains(&index));
        let spare = || {
            SPARE.start
                + name.bytes().fold(index, |sum, byte| sum.wrapping_add(byte.into())) % SPARE.len() as u32
        };
        let row = listed.map_or_else(spare, |(_, indices, first)| first + index - indices.start);
        let owner = *owners[row as usize].get_or_insert(varying);
        if !owner.semantic.eq_ignore_ascii_case(&name) || owner.index != index {
            let message =
                format!("{name}{index} and {}{} would share location {row}", owner.semantic, owner.index);
            let error = Diagnostic::unsupported(module.variables[id].position, message);
            return Err(error.with_help("give one of them a TEXCOORD semantic, in both stages"));
        }
        locations[id] = Some(Packing { row, lane: 0 });
    }
    Ok(())
}

fn by_register(module: &Module, varyings: &[(VariableId, &Varying)], locations: &mut Locations) {
    let key = |&(id, varying): &(VariableId, &Varying)| {
        let is_apart = varying.rate == Rate::Primitive && module.profile.stage == Stage::Mesh;
        let row = varying.register.map_or((1, id.0), |register| (0, register.row));
        (varying.rate == Rate::Patch, is_apart, varying.stream, row)
    };
    let mut rows: Vec<_> = varyings.iter().map(key).collect();
    sort(&mut rows);
    rows.dedup();
    let first_patch = rows.partition_point(|row| !row.0) as u32;
    let top = PATCH_LOCATIONS.max(rows.len() as u32) - 1;
    for entry @ &(id, varying) in varyings {
        let rank = rows.partition_point(|row| *row < key(entry)) as u32;
        let row = if varying.rate == Rate::Patch { top - (rank - first_patch) } else { rank };
        locations[id] = Some(Packing { row, lane: varying.register.map_or(0, |register| register.lane) });
    }
}
