//! A shader of model 4 or 5: the chunks of a container, decoded.

use prismc_base::{Model, Result, Stage};

use crate::code::{GlobalFlags, Instruction, Program};
use crate::reflection::Reflection;
use crate::signature::{self, Element, INPUT_TAGS, OUTPUT_TAGS, PATCH_CONSTANT_TAGS};
use crate::{Chunk, Container, Features, Place, Statistics, Tag};

#[derive(Clone, Debug, PartialEq)]
pub struct Shader<'a> {
    pub program: Program,
    pub inputs: Vec<Element<'a>>,
    pub outputs: Vec<Element<'a>>,
    /// A hull shader's outputs, or a domain shader's inputs, for the whole patch.
    pub patch_constants: Vec<Element<'a>>,
    /// `None` in a stripped container.
    pub reflection: Option<Reflection<'a>>,
    /// What it needs beyond [`Features::of`] its program.
    pub features: Features,
}

impl<'a> Shader<'a> {
    pub fn read(container: &'a Container<'_>) -> Result<Self> {
        let signature = |tags: &[Tag]| container.find_any(tags).map_or(Ok(Vec::new()), signature::read);
        Ok(Shader {
            program: Program::read(container.code()?)?,
            inputs: signature(&INPUT_TAGS)?,
            outputs: signature(&OUTPUT_TAGS)?,
            patch_constants: signature(&PATCH_CONSTANT_TAGS)?,
            reflection: container.find(Tag::RDEF).map(Reflection::read).transpose()?,
            features: container.find(Tag::SFI0).map(Features::read).transpose()?.unwrap_or_default(),
        })
    }

    /// The chunks that FXC would write, in its order and flavours. Statistics come with reflection.
    pub fn to_container(&self) -> Container<'static> {
        let Program { stage, model, .. } = self.program;
        let has_precision = self.program.global_flags().contains(GlobalFlags::MINIMUM_PRECISION);
        let [input_tag, output_tag, patch_tag] = match stage {
            _ if has_precision => [Tag::ISG1, Tag::OSG1, Tag::PSG1],
            Stage::Geometry if model >= Model(5, 0) => [Tag::ISGN, Tag::OSG5, Tag::PCSG],
            _ => [Tag::ISGN, Tag::OSGN, Tag::PCSG],
        };
        let outputs = signature::write(output_tag, &self.outputs);
        let patch_constants = signature::write(patch_tag, &self.patch_constants);
        let features = self.features | Features::of(&self.program);

        let mut chunks = Vec::with_capacity(8);
        chunks.extend(self.reflection.as_ref().map(Reflection::write));
        chunks.push(signature::write(input_tag, &self.inputs));
        match stage {
            Stage::Hull => chunks.extend([outputs, patch_constants]),
            Stage::Domain => chunks.extend([patch_constants, outputs]),
            _ => chunks.push(outputs),
        }
        chunks.push(Chunk::new(self.code_tag(), self.program.write()));
        chunks.extend((!features.is_empty()).then(|| features.write()));
        chunks.extend(self.reflection.as_ref().map(|_| Statistics::of(&self.program).write(model)));
        Container { chunks, debug_only: self.program.instructions.iter().any(Instruction::needs_debug_layer) }
    }

    fn code_tag(&self) -> Tag {
        let extended = self
            .program
            .global_flags()
            .intersects(GlobalFlags::RAW_AND_STRUCTURED_BUFFERS | GlobalFlags::MINIMUM_PRECISION);
        if extended || self.program.model.0 >= 5 || self.program.stage == Stage::Compute {
            Tag::SHEX
        } else {
            Tag::SHDR
        }
    }
}

impl<'a> Container<'a> {
    /// The chunk that holds model 4 or 5 code.
    pub fn code(&self) -> Result<&Chunk<'a>> {
        self.find_any(&[Tag::SHEX, Tag::SHDR]).ok_or_else(|| {
            Place { chunk: Tag::DXBC, offset: 0 }
                .error("there is no SHDR or SHEX chunk, so no model 4 or 5 code")
        })
    }
}
