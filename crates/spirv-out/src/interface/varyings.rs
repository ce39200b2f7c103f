//! Declares the inputs and outputs that have locations.

use prismc_base::Stage;
use prismc_ir::{Data, DataId, DataTable, Interpolation, Rate, Sampling, Storage, VariableId, Varying};
use spirv::{Capability, Decoration, StorageClass};

use super::builtins;
use super::layout::{Form, Memory, Scalars};
use super::variables::{Declared, layout};
use crate::Conventions;
use crate::binary::Id;
use crate::writer::Writer;

const TRIANGLE_VERTICES: u32 = 3;

pub(super) fn class_of(storage: &Storage) -> StorageClass {
    if matches!(storage, Storage::Output(_)) { StorageClass::Output } else { StorageClass::Input }
}

pub(super) fn declare(writer: &mut Writer<'_>, variable: VariableId, varying: &Varying) -> Declared {
    debug_assert!(builtins::of(&writer.module.variables[variable]).is_none());
    let (module, is_per_vertex) = (writer.module, writer.interface.usage[variable].is_per_vertex);
    let (class, data) = (class_of(&module.variables[variable].storage), module.variables[variable].data);
    // A module from DXC or from SPIR-V links with others that we haven't written.
    let is_ours = writer.options.conventions == Conventions::Direct3d && !varying.semantic.is_empty();
    let form = Form { memory: Memory::Varying, scalars: if is_ours { Scalars::Wide } else { Scalars::Same } };
    let mut ty = layout(writer, form).declare(data);
    if is_per_vertex {
        ty = writer.out.array_type(ty, TRIANGLE_VERTICES);
    }
    let id = writer.out.variable(class, ty, None);
    let location = writer.interface.locations[variable].expect("what isn't built in has a location");
    writer.out.decorate(id, Decoration::Location, &[location.row]);
    if location.lane != 0 {
        writer.out.decorate(id, Decoration::Component, &[location.lane.into()]);
    }
    if let Some(index) = varying.blend_index {
        writer.out.decorate(id, Decoration::Index, &[index]);
    }
    if is_per_vertex {
        writer.out.require(Capability::FragmentBarycentricKHR);
        writer.out.decorate(id, Decoration::PerVertexKHR, &[]);
    } else if module.profile.stage == Stage::Pixel && class == StorageClass::Input {
        let interpolation =
            if interpolates(&module.data, data) { varying.interpolation } else { Interpolation::Flat };
        match interpolation {
            Interpolation::Perspective => {}
            Interpolation::NoPerspective => writer.out.decorate(id, Decoration::NoPerspective, &[]),
            Interpolation::Flat => writer.out.decorate(id, Decoration::Flat, &[]),
        }
        decorate_sampling(writer, id, varying.sampling);
    }
    decorate_rate(writer, id, varying, class);
    Declared { id, class, ty, form, is_wrapped: is_per_vertex }
}

fn interpolates(table: &DataTable, data: DataId) -> bool {
    match &table[data] {
        Data::Leaf { ty, .. } => ty.scalar.is_float() && ty.scalar.bits() < 64,
        Data::Array { element, .. } => interpolates(table, *element),
        Data::Struct { members, .. } => members.iter().all(|member| interpolates(table, member.data)),
        Data::Opaque | Data::Words { .. } => false,
    }
}

pub(super) fn decorate_sampling(Writer { out, .. }: &mut Writer<'_>, id: Id, sampling: Sampling) {
    match sampling {
        Sampling::Center => {}
        Sampling::Centroid => out.decorate(id, Decoration::Centroid, &[]),
        Sampling::Sample => {
            out.require(Capability::SampleRateShading);
            out.decorate(id, Decoration::Sample, &[]);
        }
    }
}

/// What built-ins and other varyings are both decorated with.
pub(super) fn decorate_rate(
    Writer { out, .. }: &mut Writer<'_>,
    id: Id,
    varying: &Varying,
    class: StorageClass,
) {
    match varying.rate {
        Rate::Patch => out.decorate(id, Decoration::Patch, &[]),
        Rate::Primitive => {
            out.require(Capability::MeshShadingEXT);
            out.decorate(id, Decoration::PerPrimitiveNV, &[]);
        }
        Rate::Invocation | Rate::Vertex => {}
    }
    if varying.stream != 0 {
        out.require(Capability::GeometryStreams);
        out.decorate(id, Decoration::Stream, &[varying.stream.into()]);
    }
    if varying.invariant && class == StorageClass::Output {
        out.decorate(id, Decoration::Invariant, &[]);
    }
}
