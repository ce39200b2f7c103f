//! Constant buffers: which variables they hold, and at which offsets.

use prismc_base::{Limit, Model, Result, Span, sort_by_key};
use prismc_ir::{self as ir, Data, Member, Resource, ResourceKind};

use super::super::anatomy::has_numbers;
use super::super::layout::{REGISTER, Rules, round_up};
use super::super::{Lowering, error};
use super::Home;
use super::resources::register;
use crate::tree::{List, Modifiers, ObjectKind, Program, Register, Storage, Type, Variable, VariableId};

pub(super) const BUFFER_BYTES: Limit = Limit::new("bytes in one buffer's type", 1 << 28);
/// Direct3D's 4096 registers.
const MOST_CONSTANT_BYTES: u32 = 1 << 16;

pub(super) struct Block {
    pub(super) variable: ir::VariableId,
    /// Taken when the block is laid out.
    members: Vec<VariableId>,
    /// How many of them have numbers.
    count: u32,
}

impl Block {
    pub(super) fn has_offsets(&self, program: &Program) -> bool {
        self.members.iter().any(|&id| program[id].pack_offset.is_some())
    }

    /// Returns which member of the block's data the variable is.
    pub(super) fn add(&mut self, id: VariableId, has_numbers: bool) -> Option<u32> {
        self.members.push(id);
        self.count += u32::from(has_numbers);
        has_numbers.then(|| self.count - 1)
    }
}

impl Lowering<'_> {
    pub(super) fn declare_block(
        &mut self,
        name: &str,
        kind: ResourceKind,
        registers: List<Register>,
        span: Span,
    ) -> usize {
        let class = if kind == ResourceKind::TextureBuffer { b't' } else { b'b' };
        let resource =
            Resource { kind, register: register(&self.program[registers], class), ..Resource::default() };
        let data = self.builder.module.data.intern(Data::Struct { name: String::new(), members: Vec::new() });
        let variable = self.add_resource(name.into(), data, resource, span);
        self.uniforms.blocks.push(Block { variable, members: Vec::new(), count: 0 });
        self.uniforms.blocks.len() - 1
    }

    pub(super) fn declare_push_constants(&mut self, id: VariableId) -> Result<()> {
        let variable = &self.program[id];
        let register = register(&self.program[variable.registers], b'b');
        let mut resource = Resource { kind: ResourceKind::PushConstants, register, ..Resource::default() };
        let data = self.describe_contents(&mut resource, variable.ty, variable.span)?;
        let first = self.add_resource(self.text(variable.name).into(), data, resource, variable.span);
        self.uniforms.settle(id, Home { numbers: None, first });
        Ok(())
    }

    pub(super) fn block_rules(&self, kind: ResourceKind) -> Rules {
        match (kind, self.options.layout.constant_rules()) {
            _ if self.dialect.profile.model < Model(4, 0) => Rules::Registers,
            (ResourceKind::PushConstants, _) if self.options.as_dxc_spirv => {
                self.options.layout.storage_rules()
            }
            (ResourceKind::ConstantBuffer, rules) | (_, rules @ Rules::Constant) => rules,
            _ => self.options.layout.storage_rules(),
        }
    }

    pub(super) fn lay_out(&mut self, block: usize) -> Result<()> {
        let Block { variable: root, ref mut members, .. } = self.uniforms.blocks[block];
        let (ids, program) = (std::mem::take(members), self.program);
        if ids.is_empty() {
            return Ok(());
        }
        let kind = self.resource_mut(root).kind;
        let rules = self.block_rules(kind);
        let (mut members, mut uniforms, mut spans) = (Vec::new(), Vec::new(), Vec::new());

        // What has no offset of its own follows all that has.
        let mut end = 0;
        for variable in ids
            .iter()
            .map(|&id| &program[id])
            .filter(|variable| program.vulkan(variable.vulkan).offset.is_none())
        {
            if let Some(offset) = self.given_offset(variable, rules) {
                end = end.max(offset.saturating_add(self.layout(variable.ty, rules).size));
            }
        }
        let mut previous = None;
        for variable in ids.iter().map(|&id| &program[id]) {
            if !has_numbers(&program.types, variable.ty) {
                if self.counts_as_member(variable) {
                    end = self.skip(end, variable.ty, rules);
                }
                continue;
            }
            let (layout, given) = (self.layout(variable.ty, rules), self.given_offset(variable, rules));
            let offset = given.unwrap_or(layout.place_after(&mut previous, end));
            if given.is_none() || program.vulkan(variable.vulkan).offset.is_some() {
                end = offset.saturating_add(layout.size);
            }
            BUFFER_BYTES.check(offset as usize + layout.size as usize, variable.span)?;
            members.push(Member { name: self.text(variable.name).into(), data: layout.data, offset });
            uniforms.push(self.describe_uniform(variable, offset, given.is_some(), rules)?);
            spans.push((offset, offset + layout.size, variable));
        }

        sort_by_key(&mut spans, |span| span.0);
        let overlap =
            spans.windows(2).find(|pair| pair[1].0 < pair[0].1).filter(|_| rules != Rules::Registers);
        if let Some(&[(.., first), (.., second)]) = overlap {
            let message = format!("`{}` overlaps `{}`", self.text(second.name), self.text(first.name));
            return Err(error(4019, second.span, message).with_label(first.span, "the other one"));
        }
        let size = round_up(spans.iter().map(|span| span.1).max().unwrap_or(0), REGISTER);
        if let Some(&(.., last)) = spans.last()
            && self.dialect.fxc_limits
            && kind == ResourceKind::ConstantBuffer
            && size > MOST_CONSTANT_BYTES
        {
            return Err(error(4567, last.span, "a constant buffer holds at most 4096 registers"));
        }
        let module = &mut *self.builder.module;
        let name = module.variables[root].name.clone();
        module.variables[root].data = module.data.intern(Data::Struct { name, members });
        let resource = self.resource_mut(root);
        (resource.uniforms, resource.size) = (uniforms, size);
        Ok(())
    }

    /// Whether FXC lays out a variable without numbers as it does such a field. So it puts `b` in a new
    /// register in `float a; Texture2D layers[2]; float b;`, unless `layers` has a `register`.
    fn counts_as_member(&self, variable: &Variable) -> bool {
        let types = &self.program.types;
        let is_apart = match types.get(types.innermost(variable.ty)) {
            Type::Interface(_) => true,
            Type::Object(object) => object.kind == ObjectKind::ConstantBuffer,
            _ => false,
        };
        let is_uniform = matches!(variable.storage, Storage::Uniform(_))
            || variable.modifiers.contains(Modifiers::UNIFORM);
        let is_placed = !variable.registers.is_empty()
            || variable.pack_offset.is_some()
            || self.program.vulkan(variable.vulkan).binding.is_some();
        self.follows_fxc() && !self.options.as_dxc_spirv && is_uniform && !is_apart && !is_placed
    }

    fn given_offset(&self, variable: &Variable, rules: Rules) -> Option<u32> {
        // In a named buffer, FXC takes `register(c#)` to be meant for Direct3D 9.
        let is_loose = !matches!(variable.storage, Storage::Uniform(Some(_))) || rules == Rules::Registers;
        let register = register(&self.program[variable.registers], b'c').index.filter(|_| is_loose);
        let packed = variable.pack_offset.filter(|_| rules != Rules::Registers);
        self.program
            .vulkan(variable.vulkan)
            .offset
            .or(packed)
            .or(register.map(|index| index.saturating_mul(REGISTER)))
    }

    /// The rules of `packoffset`, which hold for an unused buffer too.
    pub(super) fn check_packing(&mut self, block: usize) -> Result<()> {
        let program = self.program;
        let is_placed = |id: &VariableId| {
            program[*id].pack_offset.is_some()
                || program[program[*id].registers].iter().any(|register| register.class != b'c')
        };
        let members = &self.uniforms.blocks[block].members;
        let in_buffer = |id: &&VariableId| matches!(program[**id].storage, Storage::Uniform(Some(_)));
        if self.dialect.refuses_as_fxc()
            && members.iter().filter(in_buffer).any(is_placed)
            && let Some(&loose) = members.iter().find(|id| !is_placed(id))
        {
            let message = format!(
                "`{}` needs a `packoffset`, since another member has its place",
                self.text(program[loose].name)
            );
            return Err(error(3530, program[loose].span, message));
        }
        for index in 0..members.len() {
            let variable = &program[self.uniforms.blocks[block].members[index]];
            let Some(offset) = variable.pack_offset.filter(|offset| offset % REGISTER != 0) else { continue };
            let is_matrix =
                program.types.numeric(variable.ty).is_some_and(|numeric| numeric.shape.is_matrix());
            if self.layout(variable.ty, Rules::Constant).place(offset) != offset
                || is_matrix && self.is_strict()
            {
                let message = format!(
                    "`{}` can't start within a register, at this `packoffset`",
                    self.text(variable.name)
                );
                return Err(error(3530, variable.span, message));
            }
        }
        Ok(())
    }
}
