//! From modules to a pipeline.

use std::ffi::CString;
use std::rc::Rc;

use anyhow::{Context as _, Result};
use ash::vk;
use prismc_base::Stage;

use super::context::{Context, Owned};
use super::descriptors::{Layout, PUSH_CONSTANT_BYTES, Sets};
use super::reflect::{Module, reflect};
use super::{Objects, draw};
use crate::{Pass, Shader, Work, to_words, validate};

pub(super) struct Pipeline {
    raw: Owned<vk::Pipeline>,
    pub(super) layout: Layout,
    /// What it was made for.
    pass: Pass,
}

impl Pipeline {
    pub(super) fn new(context: &Rc<Context>, objects: &Objects, pass: &Pass) -> Result<Self> {
        let mut modules = Vec::new();
        for shader in &pass.shaders {
            validate(&shader.code)
                .with_context(|| format!("the {} shader is invalid", shader.stage.name()))?;
            modules.push(reflect(&to_words(&shader.code))?);
        }
        modules.iter().try_for_each(|module| context.features.check(module))?;
        let layout = Layout::new(context, &modules, pass)?;

        let parts =
            pass.shaders.iter().zip(&modules).map(|(shader, module)| Part::new(context, shader, module));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let constants: Vec<_> = parts.iter().map(Part::constants).collect();
        let stages: Vec<_> =
            parts.iter().zip(&constants).map(|(part, constants)| part.stage(constants)).collect();
        let made = match &pass.work {
            Work::Dispatch(_) => {
                let stage = *stages.first().context("a dispatch needs a compute shader")?;
                let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout.raw);
                unsafe { context.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
            }
            Work::Draw(draw) => {
                let vertex = pass.shaders.iter().position(|shader| shader.stage == Stage::Vertex);
                let inputs = vertex.map_or(&[][..], |index| &modules[index].inputs);
                let info = vk::GraphicsPipelineCreateInfo::default().stages(&stages).layout(*layout.raw);
                draw::with_state(context, objects, draw, inputs, info, |info| unsafe {
                    context.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
                })?
            }
        };
        let made = made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        Ok(Self { raw: context.own(made, ash::Device::destroy_pipeline)?, layout, pass: pass.clone() })
    }

    /// The slots count, because they size the arrays that have no bound.
    pub(super) fn fits(&self, pass: &Pass) -> bool {
        let slots = |pass: &Pass| pass.bindings.iter().map(|(slot, _)| *slot).collect::<Vec<_>>();
        self.pass.shaders == pass.shaders && self.pass.work == pass.work && slots(&self.pass) == slots(pass)
    }

    pub(super) fn bind(&self, commands: vk::CommandBuffer, sets: &Sets, push_constants: &[u8]) {
        let (device, layout) = (&self.raw.context.device, *self.layout.raw);
        let point = match self.pass.work {
            Work::Dispatch(_) => vk::PipelineBindPoint::COMPUTE,
            Work::Draw(_) => vk::PipelineBindPoint::GRAPHICS,
        };
        let mut pushed = push_constants.to_vec();
        pushed.resize(PUSH_CONSTANT_BYTES as usize, 0);
        unsafe {
            device.cmd_bind_pipeline(commands, point, *self.raw);
            device.cmd_push_constants(commands, layout, vk::ShaderStageFlags::ALL, 0, &pushed);
            if !sets.raw.is_empty() {
                device.cmd_bind_descriptor_sets(commands, point, layout, 0, &sets.raw, &[]);
            }
        }
    }
}

/// What one stage's description points to.
struct Part {
    stage: Stage,
    module: Owned<vk::ShaderModule>,
    entry: CString,
    constants: Vec<vk::SpecializationMapEntry>,
    values: Vec<u8>,
}

impl Part {
    fn new(context: &Rc<Context>, shader: &Shader, reflected: &Module) -> Result<Self> {
        let words = to_words(&shader.code);
        let made = unsafe {
            context.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
        };
        let module = context.own(made, ash::Device::destroy_shader_module)?;
        let (mut constants, mut values) = (Vec::new(), Vec::new());
        for (id, value) in &shader.constants {
            let offset = values.len() as u32;
            constants.push(vk::SpecializationMapEntry { constant_id: *id, offset, size: value.len() });
            values.extend(value);
        }
        Ok(Self { stage: shader.stage, module, entry: CString::new(&*reflected.entry)?, constants, values })
    }

    fn constants(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.constants).data(&self.values)
    }

    fn stage<'a>(
        &'a self,
        constants: &'a vk::SpecializationInfo<'a>,
    ) -> vk::PipelineShaderStageCreateInfo<'a> {
        let stage = match self.stage {
            Stage::Vertex => vk::ShaderStageFlags::VERTEX,
            Stage::Hull => vk::ShaderStageFlags::TESSELLATION_CONTROL,
            Stage::Domain => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
            Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
            Stage::Pixel => vk::ShaderStageFlags::FRAGMENT,
            Stage::Compute => vk::ShaderStageFlags::COMPUTE,
            Stage::Amplification => vk::ShaderStageFlags::TASK_EXT,
            Stage::Mesh => vk::ShaderStageFlags::MESH_EXT,
        };
        let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(*self.module);
        info.name(&self.entry).specialization_info(constants)
    }
}
