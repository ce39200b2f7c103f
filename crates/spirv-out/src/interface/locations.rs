//! Gives each input and output that isn't built in its location.
//!
//! Direct3D links stages by register, so locations follow registers, less those that hold only
//! built-ins. It numbers each stream, the patch constants and the primitives' attributes from zero,
//! while Vulkan has one range for all. Streams and primitives follow the vertex. Patch constants count
//! down from the top, because a domain shader needn't declare the control points.

use prismc_base::{Arena, Stage};
use prismc_ir::{Builtin, Module, Packing, Rate, Storage, VariableId, Varying};

/// Every device has so many locations for a patch.
const PATCH_LOCATIONS: u32 = 30;

type Locations = Arena<VariableId, Option<Packing>>;

pub(super) fn assign(module: &Module) -> Locations {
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
        by_register(module, &waiting, &mut locations);
    }
    locations
}

fn by_register(module: &Module, varyings: &[(VariableId, &Varying)], locations: &mut Locations) {
    let key = |&(id, varying): &(VariableId, &Varying)| {
        let is_apart = varying.rate == Rate::Primitive && module.profile.stage == Stage::Mesh;
        let row = varying.register.map_or((1, id.0), |register| (0, register.row));
        (varying.rate == Rate::Patch, is_apart, varying.stream, row)
    };
    let mut rows: Vec<_> = varyings.iter().map(key).collect();
    rows.sort_unstable();
    rows.dedup();
    let first_patch = rows.partition_point(|row| !row.0) as u32;
    let top = PATCH_LOCATIONS.max(rows.len() as u32) - 1;
    for entry @ &(id, varying) in varyings {
        let rank = rows.partition_point(|row| *row < key(entry)) as u32;
        let row = if varying.rate == Rate::Patch { top - (rank - first_patch) } else { rank };
        locations[id] = Some(Packing { row, lane: varying.register.map_or(0, |register| register.lane) });
    }
}
