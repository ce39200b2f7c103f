//! Our SPIR-V to WGSL, GLSL or MSL, through naga.
//!
//! OpenGL and Metal have no sets, and number each kind of resource by itself. There the resources of a
//! kind are numbered from zero, in the order of their Vulkan slots.

use std::collections::BTreeMap;
use std::error::Error;
use std::panic;

use naga::back::{glsl, msl, pipeline_constants, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, Module, ResourceBinding, TypeInner};
use prismc_base::{Diagnostic, Span};

use crate::{Format, Options, vulkan};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const GLSL_VERSION: u16 = 450;
const METAL_VERSION: (u8, u8) = (2, 4);

pub(crate) fn write(module: &prismc_ir::Module, options: &Options) -> prismc_base::Result<Vec<u8>> {
    let (target, version) = (options.target, prismc_spirv_out::Version::V1_3);
    let spirv = &prismc_spirv_out::write(
        module,
        &prismc_spirv_out::Options { version, infer_formats: true, ..vulkan::options(options) },
        None,
    )?;
    let translated = panic::catch_unwind(|| translate(spirv, target).map_err(|error| causes(&*error)));
    let text = translated.unwrap_or_else(|_| Err("naga panicked".to_owned()));
    text.map(String::into_bytes).map_err(|reason| {
        Diagnostic::unsupported(Span::NONE, format!("this shader can't be written as {target}: {reason}"))
    })
}

fn causes(error: &dyn Error) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn translate(spirv: &[u8], target: Format) -> Result<String> {
    // Direct3D's y already points as WebGPU's and Metal's do.
    let options = naga::front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let module = naga::front::spv::parse_u8_slice(spirv, &options)?;
    let capabilities = match target {
        Format::Glsl => glsl::supported_capabilities(),
        Format::Msl => msl::supported_capabilities(),
        _ => Capabilities::all(),
    };
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;
    if target == Format::Wgsl {
        return Ok(wgsl::write_string(&module, &info, wgsl::WriterFlags::empty())?);
    }
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &Default::default())?;
    if target == Format::Glsl { to_glsl(&module, &info) } else { to_msl(&module, &info) }
}

fn to_glsl(module: &Module, info: &ModuleInfo) -> Result<String> {
    let options = glsl::Options {
        version: glsl::Version::Desktop(GLSL_VERSION),
        writer_flags: glsl::WriterFlags::empty(),
        binding_map: numbered(module, |kind| kind)?
            .into_iter()
            .map(|(slot, _, number)| (slot, number))
            .collect(),
        zero_initialize_workgroup_memory: false,
    };
    let entry = &module.entry_points[0];
    let pipeline =
        glsl::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
    let mut text = String::new();
    glsl::Writer::new(&mut text, module, info, &options, &pipeline, Default::default())?.write()?;
    Ok(text)
}

fn to_msl(module: &Module, info: &ModuleInfo) -> Result<String> {
    let table = |kind| match kind {
        Kind::StorageBuffer => Kind::UniformBuffer,
        Kind::StorageImage => Kind::Texture,
        other => other,
    };
    let (mut resources, mut buffers) = (msl::BindingMap::new(), 0u8);
    for (slot, kind, number) in numbered(module, table)? {
        let target = resources.entry(slot).or_default();
        target.mutable = matches!(kind, Kind::StorageBuffer | Kind::StorageImage);
        match table(kind) {
            Kind::UniformBuffer => (target.buffer, buffers) = (Some(number), number.saturating_add(1)),
            Kind::Sampler => target.sampler = Some(msl::BindSamplerTarget::Resource(number)),
            _ => target.texture = Some(number),
        }
    }
    let (immediates_buffer, sizes_buffer) = (Some(buffers), buffers.checked_add(1));
    let resources = msl::EntryPointResources { resources, immediates_buffer, sizes_buffer };
    let options = msl::Options {
        lang_version: METAL_VERSION,
        per_entry_point_map: [(module.entry_points[0].name.clone(), resources)].into(),
        fake_missing_bindings: false,
        zero_initialize_workgroup_memory: false,
        ..Default::default()
    };
    let (text, written) = msl::write_string(module, info, &options, &Default::default())?;
    written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    Ok(text)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    UniformBuffer,
    StorageBuffer,
    Texture,
    StorageImage,
    Sampler,
}

/// Each resource, with its number among those that have the same `table`.
fn numbered(module: &Module, table: impl Fn(Kind) -> Kind) -> Result<Vec<(ResourceBinding, Kind, u8)>> {
    let kind = |variable: &naga::GlobalVariable| match (variable.space, &module.types[variable.ty].inner) {
        (AddressSpace::Uniform, _) => Kind::UniformBuffer,
        (AddressSpace::Storage { .. }, _) => Kind::StorageBuffer,
        (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => Kind::StorageImage,
        (_, TypeInner::Sampler { .. }) => Kind::Sampler,
        _ => Kind::Texture,
    };
    let variables = module.global_variables.iter();
    let mut resources: Vec<_> =
        variables.filter_map(|(_, variable)| Some((variable.binding?, kind(variable)))).collect();
    resources.sort();
    let mut counts = BTreeMap::<Kind, usize>::new();
    let number = |(slot, kind)| {
        let count = counts.entry(table(kind)).or_default();
        *count += 1;
        Ok((slot, kind, u8::try_from(*count - 1).map_err(|_| "it has over 256 resources of one kind")?))
    };
    resources.into_iter().map(number).collect()
}
