//! The resources that the code uses, and their declarations.
//!
//! Before model 5.1, each used element of an array is a binding of its own. From then on a binding is a
//! whole range, which the code knows by a number.

use std::ops::Index;

use prismc_base::{Arena, Diagnostic, Model, Position, Result, sort, sort_by_key};
use prismc_d3d::code::{
    Class, Dimension, File, Indexing, Instruction, Opcode, Operand, ReturnType, SampleCount, SamplerMode,
    Selection, Swizzle, UavFlags,
};
use prismc_ir::{
    self as ir, BufferRole, Data, Module, Number, Op, RegisterClass, Resource, ResourceKind, Variable,
    VariableId,
};
use rustc_hash::FxHashMap;

use super::limits;
use super::operator::Register;

/// What a handle is wanted for. A combined image has a binding for each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Data,
    Sampler,
}

#[derive(Clone)]
pub(super) struct Binding<'m> {
    pub(super) file: File,
    pub(super) variable: &'m Variable,
    pub(super) resource: &'m Resource,
    pub(super) declared_as: VariableId,
    /// Which element of an array it is, before model 5.1.
    pub(super) element: Option<u32>,
    pub(super) register: u32,
    /// What the code calls it: the register, or the range's number.
    pub(super) id: u32,
    /// Of a structured buffer, and otherwise zero.
    pub(super) stride: u32,
    pub(super) has_counter: bool,
    /// Of a sampler. SPIR-V doesn't declare it, so the code has to tell.
    pub(super) compares: bool,
    /// Of a constant buffer: how many registers the code may read, and which members it does.
    pub(super) rows: u32,
    pub(super) used_members: Vec<bool>,
    is_indexed: bool,
}

pub(super) struct Bindings<'m> {
    /// Samplers, shader resources, UAVs and constant buffers, each by space and register.
    list: Vec<Binding<'m>>,
    numbers: FxHashMap<(VariableId, Option<u32>, Use), usize>,
    has_ranges: bool,
}

impl<'m> Bindings<'m> {
    pub(super) fn new(module: &'m Module) -> Result<Self> {
        let has_ranges = module.profile.model >= Model(5, 1);
        let mut list = Vec::new();
        for (declared_as, element) in used_resources(module, has_ranges) {
            let variable = &module.variables[declared_as];
            let resource = variable.resource().expect("only resources were collected");
            let binding = Binding {
                file: match resource.class() {
                    RegisterClass::ConstantBuffer => File::ConstantBuffer,
                    RegisterClass::ShaderResource => File::Resource,
                    RegisterClass::Sampler => File::Sampler,
                    RegisterClass::UnorderedAccess => File::Uav,
                },
                variable,
                resource,
                declared_as,
                element,
                register: first_register(variable, resource)?.saturating_add(element.unwrap_or(0)),
                id: 0,
                stride: match module.data[variable.data] {
                    _ if resource.kind != ResourceKind::StorageBuffer => 0,
                    Data::Words { stride } | Data::Array { stride, .. } => stride,
                    _ => 0,
                },
                has_counter: false,
                compares: resource.comparison,
                rows: 0,
                used_members: vec![false; resource.uniforms.len()],
                is_indexed: false,
            };
            if resource.kind == ResourceKind::CombinedImage {
                list.push(Binding { file: File::Sampler, ..binding.clone() });
            }
            list.push(binding);
        }
        list.iter().try_for_each(|binding| limits::check_binding(module.profile, binding))?;

        // FXC numbers constant buffers in the order of the source, and the others as they are sorted.
        let is_constant = |binding: &&mut Binding<'_>| binding.file == File::ConstantBuffer;
        list.iter_mut().filter(is_constant).zip(0..).for_each(|(binding, id)| binding.id = id);
        let rank =
            |file| [File::Sampler, File::Resource, File::Uav].iter().take_while(|&&it| it != file).count();
        sort_by_key(&mut list, |binding| {
            (rank(binding.file), binding.resource.register.space, binding.register)
        });
        for class in list.chunk_by_mut(|a, b| a.file == b.file) {
            for (binding, id) in class.iter_mut().zip(0..) {
                if !has_ranges {
                    binding.id = binding.register;
                } else if binding.file != File::ConstantBuffer {
                    binding.id = id;
                }
            }
        }
        let numbers = list
            .iter()
            .enumerate()
            .map(|(number, it)| ((it.declared_as, it.element, it.use_as()), number))
            .collect();
        Ok(Bindings { list, numbers, has_ranges })
    }

    pub(super) fn iter(&self) -> std::slice::Iter<'_, Binding<'m>> {
        self.list.iter()
    }

    /// The number of the binding that holds an element of a variable, and that element's register.
    pub(super) fn register(&self, variable: VariableId, element: u32, wanted: Use) -> (usize, Register) {
        let number = self
            .numbers
            .get(&(variable, None, wanted))
            .or_else(|| self.numbers.get(&(variable, Some(element), wanted)));
        let number = *number.expect("each use was collected");
        let binding = &self.list[number];
        let mut register = match self.has_ranges {
            true => Register::new(binding.file, &[binding.id, binding.register.wrapping_add(element)]),
            false => Register::new(binding.file, &[binding.id]),
        };
        register.dimensions += u8::from(register.file == File::ConstantBuffer);
        (number, register)
    }

    /// Whether the code reads a constant of minimum precision.
    pub(super) fn has_minimum_precision(&self) -> bool {
        let mut members =
            self.iter().flat_map(|binding| binding.resource.uniforms.iter().zip(&binding.used_members));
        members.any(|(uniform, &is_used)| is_used && uniform.ty.number.is_minimum_precision())
    }

    pub(super) fn note_counter(&mut self, number: usize) {
        self.list[number].has_counter = true;
    }

    pub(super) fn note_comparison(&mut self, number: usize) {
        self.list[number].compares = true;
    }

    /// Notes a load from one member of a constant or texture buffer, within its first `rows` registers.
    pub(super) fn note_load(
        &mut self,
        number: usize,
        member: Option<u64>,
        rows: u32,
        is_indexed: bool,
        position: Position,
    ) -> Result<()> {
        let binding = &mut self.list[number];
        binding.rows = binding.rows.max(rows);
        binding.is_indexed |= is_indexed;
        if let Some(used) = member.and_then(|member| binding.used_members.get_mut(member as usize)) {
            *used = true;
        }
        if binding.file == File::ConstantBuffer {
            limits::CONSTANT_ROWS.check(rows as usize, position).map_err(|error| error.with_code(4567))?;
        }
        Ok(())
    }

    /// In model 5.0, an instruction that reads a resource repeats its dimension and type.
    pub(super) fn describe_access(&self, resource: &Operand, instruction: &mut Instruction) {
        let is_silent = matches!(instruction.opcode, Opcode::Lod | Opcode::SamplePos | Opcode::SampleInfo);
        if !is_silent && instruction.opcode.row().class != Class::Atomic {
            let found = self.iter().find(|it| (it.file, it.id) == (resource.file, resource.values[0]));
            let binding = found.expect("it was bound");
            instruction.resource_dimension = Some((binding.dimension(), binding.stride as u16));
            instruction.return_types = Some(binding.return_types());
        }
    }

    /// Constant buffers come first, in the order of the source.
    pub(super) fn declarations(&self) -> impl Iterator<Item = Instruction> {
        let (mut constant, others): (Vec<_>, Vec<_>) =
            self.iter().partition(|it| it.file == File::ConstantBuffer);
        sort_by_key(&mut constant, |binding| binding.declared_as);
        constant.into_iter().chain(others).map(|binding| binding.declaration(self.has_ranges))
    }
}

impl<'m> Index<usize> for Bindings<'m> {
    type Output = Binding<'m>;

    fn index(&self, number: usize) -> &Binding<'m> {
        &self.list[number]
    }
}

/// In the order of the source.
fn used_resources(module: &Module, has_ranges: bool) -> Vec<(VariableId, Option<u32>)> {
    let (mut used, mut latest) =
        (Vec::new(), Arena::<VariableId, Option<Option<u32>>>::filled(None, module.variables.len()));
    for function in module.entry_points().map(|entry| &module.functions[entry]) {
        for instruction in &function.instructions {
            let operands = function.operands(instruction);
            let element = (instruction.op == Op::Element && !has_ranges)
                .then(|| module.constants.splat(operands[1]).unwrap_or(0) as u32);
            for id in operands.iter().filter_map(|operand| operand.variable()) {
                // Most uses repeat the one before, and would only lengthen the sort.
                if module.variables[id].resource().is_some() && latest[id].replace(element) != Some(element) {
                    used.push((id, element));
                }
            }
        }
    }
    sort(&mut used);
    used.dedup();
    used
}

fn first_register(variable: &Variable, resource: &Resource) -> Result<u32> {
    let lacking = match resource.kind {
        _ if resource.heap => "descriptor heaps",
        _ if resource.image.dimension == ir::Dimension::InputAttachment => "input attachments",
        ResourceKind::AccelerationStructure => "acceleration structures",
        _ if let Some(index) = resource.register.index => return Ok(index),
        _ => "resources without a register",
    };
    Err(Diagnostic::unsupported(
        variable.position,
        format!("DXBC has no {lacking}, such as `{}`", variable.name),
    ))
}

impl Binding<'_> {
    fn use_as(&self) -> Use {
        if self.file == File::Sampler { Use::Sampler } else { Use::Data }
    }

    /// How many registers it spans, or zero if there is no end.
    pub(super) fn count(&self) -> u32 {
        self.resource.count.filter(|_| self.element.is_none()).unwrap_or(1)
    }

    pub(super) fn dimension(&self) -> Dimension {
        use ir::Dimension::*;
        let image = self.resource.image;
        match (self.resource.kind, image.dimension, image.arrayed, image.multisampled) {
            (ResourceKind::StorageBuffer, ..) if self.stride == 0 => Dimension::RawBuffer,
            (ResourceKind::StorageBuffer, ..) => Dimension::StructuredBuffer,
            (ResourceKind::TextureBuffer, ..) | (_, Buffer, ..) => Dimension::Buffer,
            (_, One, false, _) => Dimension::Texture1D,
            (_, One, true, _) => Dimension::Texture1DArray,
            (_, Two | InputAttachment, false, false) => Dimension::Texture2D,
            (_, Two | InputAttachment, true, false) => Dimension::Texture2DArray,
            (_, Two | InputAttachment, false, true) => Dimension::Texture2DMs,
            (_, Two | InputAttachment, true, true) => Dimension::Texture2DMsArray,
            (_, Three, ..) => Dimension::Texture3D,
            (_, Cube, false, _) => Dimension::TextureCube,
            (_, Cube, true, _) => Dimension::TextureCubeArray,
        }
    }

    pub(super) fn return_types(&self) -> [ReturnType; 4] {
        let ir::Image { texel, lanes, .. } = self.resource.image;
        let each = match texel {
            _ if matches!(self.resource.kind, ResourceKind::StorageBuffer | ResourceKind::TextureBuffer) => {
                ReturnType::Mixed
            }
            Number::Unorm => ReturnType::Unorm,
            Number::Snorm => ReturnType::Snorm,
            Number::Double => {
                let pair = [ReturnType::Double, ReturnType::Continued];
                return [0, 1, 2, 3]
                    .map(|at| if at < 2 * usize::from(lanes) { pair[at % 2] } else { ReturnType::Unused });
            }
            _ if texel.scalar().is_float() => ReturnType::Float,
            _ if texel.is_signed_integer() => ReturnType::Int,
            _ => ReturnType::Uint,
        };
        [each; 4]
    }

    /// Whether it has a counter that isn't only there to append or consume.
    pub(super) fn has_own_counter(&self) -> bool {
        self.has_counter && self.resource.role == BufferRole::Plain
    }

    fn declaration(&self, has_ranges: bool) -> Instruction {
        let (file, resource) = (self.file, self.resource);
        let last = self.count().checked_sub(1).map_or(u32::MAX, |more| self.register.saturating_add(more));
        let every_lane = Selection::Swizzle(Swizzle::IDENTITY);
        let operand = match file {
            _ if has_ranges => Operand::new(file, &[self.id, self.register, last]).select(every_lane),
            File::ConstantBuffer => Operand::new(file, &[self.id, self.rows]).select(every_lane),
            _ => Operand::new(file, &[self.id]),
        };
        let declare = |opcode| Instruction::new(opcode, [operand]);
        let mut flags = UavFlags::empty();
        flags.set(UavFlags::GLOBALLY_COHERENT, resource.coherent);
        flags.set(UavFlags::ORDER_PRESERVING_COUNTER, self.has_own_counter());
        flags.set(UavFlags::RASTERIZER_ORDERED, resource.rasterizer_ordered);
        let types = [ReturnType::pack(self.return_types())];
        let instruction = match (file, self.dimension()) {
            (File::ConstantBuffer, _) => declare(Opcode::DclConstantBuffer)
                .with(if self.is_indexed { Indexing::Dynamic } else { Indexing::Immediate })
                .with_words(has_ranges.then_some(self.rows)),
            (File::Sampler, _) => declare(Opcode::DclSampler).with(if self.compares {
                SamplerMode::Comparison
            } else {
                SamplerMode::Default
            }),
            (File::Uav, Dimension::RawBuffer) => declare(Opcode::DclUavRaw).with(flags),
            (File::Uav, Dimension::StructuredBuffer) => {
                declare(Opcode::DclUavStructured).with(flags).with_words([self.stride])
            }
            (File::Uav, dimension) => {
                declare(Opcode::DclUavTyped).with(dimension).with(flags).with_words(types)
            }
            (_, Dimension::RawBuffer) => declare(Opcode::DclResourceRaw),
            (_, Dimension::StructuredBuffer) => {
                declare(Opcode::DclResourceStructured).with_words([self.stride])
            }
            (_, dimension) => declare(Opcode::DclResource)
                .with(dimension)
                .with(SampleCount(resource.image.samples as u8))
                .with_words(types),
        };
        instruction.with_words(has_ranges.then_some(resource.register.space))
    }
}
