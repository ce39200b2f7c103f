//! What the application provides: constant buffers and resources.
//!
//! All are declared up front, because their order decides their automatic registers. A constant
//! buffer is laid out only when the code first names one of its members.

mod blocks;
mod linkage;
mod reflection;
mod resources;

use prismc_base::{Id, Model, Result, Span};
use prismc_ir::{self as ir, ResourceKind, Values};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::anatomy::has_numbers;
use super::places::{Address, Kind, Place};
use crate::tree::{BufferId, BufferKind, Contents, Entry, List, Modifiers, Storage, TypeId, VariableId};
use blocks::Block;
pub(super) use linkage::is_interface;

#[derive(Default)]
pub(super) struct Uniforms {
    blocks: Vec<Block>,
    /// In the order of the ids.
    homes: Vec<(VariableId, Home)>,
    /// The view of a descriptor heap as each type.
    heaps: FxHashMap<TypeId, ir::VariableId>,
    /// The id of the next interface's specialization constant.
    next_linkage: Option<u32>,
}

#[derive(Clone, Copy)]
struct Home {
    /// Its block, and which member of that block's data it is.
    numbers: Option<(usize, u32)>,
    /// The first of its resources, or of an interface's constants.
    first: ir::VariableId,
}

impl Uniforms {
    fn position(&self, id: VariableId) -> usize {
        self.homes.partition_point(|home| home.0 < id)
    }

    /// Only an entry point's parameters come out of order.
    fn settle(&mut self, id: VariableId, home: Home) {
        self.homes.insert(self.position(id), (id, home));
    }
}

impl Lowering<'_> {
    /// Whether the application provides all of an entry point's parameter, and the pipeline none.
    pub(super) fn is_uniform_parameter(&self, id: VariableId) -> bool {
        let variable = &self.program[id];
        variable.modifiers.contains(Modifiers::UNIFORM)
            || self.program.types.contents(variable.ty) == Contents::RESOURCES
            || is_interface(self.program, id)
    }

    pub(super) fn declare_uniforms(&mut self, entry: &Entry) -> Result<()> {
        let program = self.program;
        let functions = std::iter::once(entry.function).chain(entry.patch_constant_function);
        let parameters = functions.flat_map(|function| &program[program[function].parameters]).copied();
        let has_resources =
            |id: VariableId| program.types.contents(program[id].ty).contains(Contents::RESOURCES);
        let parameters: Vec<_> =
            parameters.filter(|&id| self.is_uniform_parameter(id) || has_resources(id)).collect();

        // Before model 4 there are no buffers, only one file of registers.
        let has_buffers = self.dialect.profile.model >= Model(4, 0);
        let in_order = self.options.as_dxc_spirv && has_buffers;
        let mut globals = (!in_order).then(|| self.declare_loose_block("$Globals"));
        let parameter_block = match has_buffers && !parameters.is_empty() {
            true => Some(self.declare_loose_block("$Params")),
            false => globals,
        };
        let mut buffers = vec![None; program.buffers.len()];
        for (id, variable) in program.variables.iter() {
            match variable.storage {
                Storage::Uniform(Some(buffer)) if has_buffers => {
                    let block = buffers[buffer.index()].unwrap_or_else(|| self.declare_buffer(buffer));
                    buffers[buffer.index()] = Some(block);
                    self.declare_uniform(id, Some(block))?;
                }
                Storage::Uniform(_) => {
                    if globals.is_none() && has_numbers(&program.types, variable.ty) {
                        globals = Some(self.declare_loose_block("$Globals"));
                    }
                    self.declare_uniform(id, globals)?
                }
                Storage::PushConstant => self.declare_push_constants(id)?,
                _ => {}
            }
        }
        parameters.into_iter().try_for_each(|id| self.declare_uniform(id, parameter_block))?;
        for block in 0..if has_buffers { self.uniforms.blocks.len() } else { 0 } {
            self.check_packing(block)?;
            if self.follows_dxil() && self.uniforms.blocks[block].has_offsets(program) {
                self.lay_out(block)?;
            }
        }
        Ok(())
    }

    fn declare_loose_block(&mut self, name: &str) -> usize {
        self.declare_block(name, ResourceKind::ConstantBuffer, List::EMPTY, Span::NONE)
    }

    fn declare_buffer(&mut self, id: BufferId) -> usize {
        let buffer = &self.program[id];
        let kind = match buffer.kind {
            BufferKind::Constant => ResourceKind::ConstantBuffer,
            BufferKind::Texture => ResourceKind::TextureBuffer,
            BufferKind::PushConstant => ResourceKind::PushConstants,
        };
        let block = self.declare_block(self.text(buffer.name), kind, buffer.registers, buffer.span);
        self.resource_mut(self.uniforms.blocks[block].variable).slot =
            resources::slot(&self.program.vulkan(buffer.vulkan), self.options.default_set);
        block
    }

    /// Only a variable without numbers may lack a block.
    fn declare_uniform(&mut self, id: VariableId, block: Option<usize>) -> Result<()> {
        let is_varying =
            matches!(self.program[id].storage, Storage::Parameter(_)) && !self.is_uniform_parameter(id);
        let has_numbers = has_numbers(&self.program.types, self.program[id].ty);
        let numbers = block
            .filter(|_| !is_varying)
            .and_then(|block| Some((block, self.uniforms.blocks[block].add(id, has_numbers)?)));
        self.uniforms.settle(id, Home { numbers, first: self.builder.module.variables.next_id() });
        if is_interface(self.program, id) { self.declare_linkage(id) } else { self.declare_resources(id) }
    }

    pub(super) fn uniform(&mut self, id: VariableId) -> Result<Place> {
        let (Home { numbers, first }, ty) =
            (self.uniforms.homes[self.uniforms.position(id)].1, self.program[id].ty);
        if self.program[id].storage == Storage::PushConstant {
            return Ok(Place::memory(ty, first, true));
        }
        if is_interface(self.program, id) {
            return self.linked(id, first);
        }
        let address = |(block, member)| -> Result<Address> {
            self.lay_out(block)?;
            let path = Values::from_slice(&[self.builder.u32(member)]);
            Ok(Address {
                root: self.uniforms.blocks[block].variable.into(),
                path,
                in_buffer: true,
                is_constant: true,
            })
        };
        Ok(match numbers.map(address).transpose()? {
            Some(address) if self.program.types.contents(ty) == Contents::NUMBERS => {
                Place::new(ty, Kind::Memory(address))
            }
            numbers => Place::new(ty, Kind::Uniform { numbers, first, element: None }),
        })
    }

    fn resource_mut(&mut self, variable: ir::VariableId) -> &mut ir::Resource {
        match &mut self.builder.module.variables[variable].storage {
            ir::Storage::Resource(resource) => resource,
            _ => unreachable!("it was declared as a resource"),
        }
    }
}
