//! Makes a variable of each declared buffer, texture, sampler and block of shared memory.

use std::collections::BTreeMap;

use prismc_base::{Budget, Result, Span, Stage, sort_by_key};
use prismc_d3d::Keyword;
use prismc_d3d::code::{
    self, File, Instruction, Opcode, Operand, ReturnType, SampleCount, SamplerMode, UavFlags,
};
use prismc_d3d::reflection::{Binding, BindingKind, Buffer, BufferKind, Reflection};
use prismc_ir::{
    BufferRole, Data, DataId, Dimension, Flags, Image, Module, Number, Op, Register, Resource, ResourceKind,
    Scalar, Storage, Type, Value, VariableId,
};
use rustc_hash::FxHashMap;

use super::{Code, Lifter, control};
use crate::{invalid, limits, reflection, require};

const REGISTER_BYTES: u32 = 16;
const LARGEST_STRIDE: u32 = 2048;
/// The last register of an array without a bound.
const UNBOUNDED: u32 = u32::MAX;

/// How instructions may reach what a register names.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// A constant buffer of so many registers.
    Constants(u32),
    /// A texture buffer, which is declared as a buffer of mixed types.
    Registers,
    Sampler,
    Image(Image),
    /// A raw buffer, whose stride is zero, or a structured one.
    Words {
        stride: u32,
    },
    Shared {
        stride: u32,
    },
}

#[derive(Clone, Copy)]
struct Declared {
    variable: VariableId,
    shape: Shape,
    /// The first register of an array.
    first: Option<u32>,
}

pub(super) struct Resources {
    /// By file and by the number that the code uses.
    declared: FxHashMap<(File, u32), Declared>,
    has_spaces: bool,
}

/// What only the declarations need.
struct Declarer<'a> {
    module: &'a mut Module,
    /// What reflection says, in the order of [`start`].
    reflected: Vec<&'a Binding<'a>>,
    /// Its layouts, by name and by whether they are of an element.
    buffers: FxHashMap<(&'a str, bool), (&'a Reflection<'a>, &'a Buffer<'a>)>,
    reflected_bytes: Budget,
    /// The last register of each range so far, by file, space and first register.
    taken: BTreeMap<(File, u32, u32), u32>,
    shared_bytes: Budget,
    has_spaces: bool,
}

impl Resources {
    pub(super) fn declare(
        module: &mut Module,
        reflection: Option<&Reflection<'_>>,
        code: Code<'_>,
    ) -> Result<Self> {
        let mut reflected: Vec<_> = reflection.iter().flat_map(|reflection| &reflection.bindings).collect();
        sort_by_key(&mut reflected, |binding| start(binding));
        let buffers =
            reflection.iter().flat_map(|&whole| whole.buffers.iter().map(move |each| (whole, each)));
        let has_spaces = code.program.has_spaces();
        let mut declarer = Declarer {
            module,
            reflected,
            buffers: buffers
                .map(|pair| ((reflection::binding_name(pair.1), pair.1.kind == BufferKind::Element), pair))
                .collect(),
            reflected_bytes: Budget::new(limits::REFLECTED_BYTES),
            taken: BTreeMap::new(),
            shared_bytes: Budget::new(limits::SHARED_BYTES),
            has_spaces,
        };
        let mut declared = FxHashMap::default();
        code.declarations(|declaration| {
            let new = match declaration.opcode {
                Opcode::DclGroupSharedRaw | Opcode::DclGroupSharedStructured => {
                    declarer.shared(declaration)?
                }
                opcode if opcode.declares_binding() => declarer.binding(declaration)?,
                _ => return Ok(()),
            };
            let Operand { file, values: [number, ..], .. } = declaration.operands[0];
            require(declared.insert((file, number), new).is_none(), "the register is declared twice")
        })?;
        Ok(Self { declared, has_spaces })
    }
}

impl Declarer<'_> {
    fn shared(&mut self, declaration: &Instruction) -> Result<Declared> {
        let (operand, words) = (&declaration.operands[0], &declaration.words);
        require(self.module.profile.stage == Stage::Compute, "only a compute shader has shared memory")?;
        require(operand.file == File::GroupShared, "shared memory needs a `g` register")?;
        let (stride, bytes) = match declaration.opcode {
            Opcode::DclGroupSharedRaw => (0, words[0]),
            _ => (words[0], words[0].saturating_mul(words[1])),
        };
        self.shared_bytes.spend(bytes as usize, Span::NONE)?;
        require(bytes > 0 && (bytes | stride) % 4 == 0, "the size is not a count of words")?;
        let word = self.module.data.leaf(Type::I32);
        let data = self.module.data.array(word, bytes / 4);
        let variable = self.module.add_variable(format!("g{}", operand.values[0]), data, Storage::Shared);
        Ok(Declared { variable, shape: Shape::Shared { stride }, first: None })
    }

    fn binding(&mut self, declaration: &Instruction) -> Result<Declared> {
        let (file, mut shape) = self.shape(declaration)?;
        let operand = &declaration.operands[0];
        require(operand.file == file, "the declaration names the wrong kind of register")?;
        let (first, last, space) = match (self.has_spaces, operand.values) {
            (true, [_, first, last, _]) => (first, last, declaration.words[declaration.words.len() - 1]),
            (false, [register, ..]) => (register, register, 0),
        };
        require(first <= last && first != UNBOUNDED, "the range of registers is empty")?;
        let below = self.taken.range((file, space, 0)..=(file, space, last)).next_back();
        require(
            below.is_none_or(|(_, &end)| end < first),
            "the registers overlap those of another declaration",
        )?;
        self.taken.insert((file, space, first), last);

        // Before model 5.1 each element of an array is declared alone, and reflection lists the array.
        let earlier = self.reflected.partition_point(|each| start(each) <= (file, space, first));
        let reflected = self.reflected[..earlier].last().copied().filter(|each| {
            (each.kind.file(), each.space) == (file, space) && first - each.register < each.count.max(1)
        });
        let name = match reflected {
            Some(binding) if binding.count > 1 && !self.has_spaces => {
                format!("{}[{}]", binding.name, first - binding.register)
            }
            Some(binding) => binding.name.to_string(),
            None => format!("{}{first}", file.name()),
        };
        if let (Shape::Image(image), Some(binding)) = (&mut shape, reflected) {
            image.lanes = binding.flags.lanes() as u8;
        }

        let flags = if file == File::Uav { control(declaration)? } else { UavFlags::empty() };
        let mut resource = Resource {
            count: (first != last).then(|| if last == UNBOUNDED { 0 } else { last - first + 1 }),
            writable: file == File::Uav,
            coherent: flags.contains(UavFlags::GLOBALLY_COHERENT),
            rasterizer_ordered: flags.contains(UavFlags::RASTERIZER_ORDERED),
            comparison: file == File::Sampler
                && control::<SamplerMode>(declaration)? == SamplerMode::Comparison,
            register: Register { index: Some(first), space, explicit: true },
            ..Resource::default()
        };
        let is_pixel = self.module.profile.stage == Stage::Pixel;
        require(
            is_pixel || !resource.rasterizer_ordered,
            "only a pixel shader has rasterizer ordered views",
        )?;
        let (data, first) = (self.describe(shape, &mut resource), resource.count.map(|_| first));
        if let Some(binding) = reflected {
            self.reflect(binding, shape, &mut resource)?;
        }
        let variable = self.module.add_variable(name, data, Storage::Resource(resource.into()));
        Ok(Declared { variable, shape, first })
    }

    fn reflect(&mut self, binding: &Binding<'_>, shape: Shape, resource: &mut Resource) -> Result<()> {
        resource.role = match binding.kind {
            BindingKind::Append => BufferRole::Append,
            BindingKind::Consume => BufferRole::Consume,
            _ => BufferRole::Plain,
        };
        let is_element = match shape {
            Shape::Constants(_) | Shape::Registers => false,
            Shape::Words { stride: 1.. } => true,
            _ => return Ok(()),
        };
        self.buffers.get(&(&*binding.name, is_element)).map_or(Ok(()), |(whole, buffer)| {
            reflection::describe_buffer(resource, whole, buffer, &mut self.reflected_bytes)
        })
    }

    fn shape(&self, declaration: &Instruction) -> Result<(File, Shape)> {
        let words = &declaration.words;
        let structured = || {
            let is_valid = (4..=LARGEST_STRIDE).contains(&words[0]) && words[0].is_multiple_of(4);
            require(is_valid, "the stride is not 1 to 512 words").map(|()| Shape::Words { stride: words[0] })
        };
        Ok(match declaration.opcode {
            Opcode::DclConstantBuffer => {
                let size = if self.has_spaces { words[0] } else { declaration.operands[0].values[1] };
                limits::BUFFER_REGISTERS.check(size as usize, Span::NONE)?;
                // Zero stands for a size that isn't known.
                let size = if size == 0 { limits::BUFFER_REGISTERS.maximum as u32 } else { size };
                (File::ConstantBuffer, Shape::Constants(size))
            }
            Opcode::DclSampler => (File::Sampler, Shape::Sampler),
            Opcode::DclResource => (File::Resource, typed(declaration)?),
            Opcode::DclResourceRaw => (File::Resource, Shape::Words { stride: 0 }),
            Opcode::DclResourceStructured => (File::Resource, structured()?),
            Opcode::DclUavTyped => (File::Uav, typed(declaration)?),
            Opcode::DclUavRaw => (File::Uav, Shape::Words { stride: 0 }),
            _ => (File::Uav, structured()?),
        })
    }

    /// Fills in the kind, and gives the variable's data.
    fn describe(&mut self, shape: Shape, resource: &mut Resource) -> DataId {
        let table = &mut self.module.data;
        let mut registers = |length| {
            resource.size = length * REGISTER_BYTES;
            let element = table.leaf(Type::new(Scalar::F32, 4));
            Data::Array { element, length, stride: REGISTER_BYTES, matrix: false }
        };
        let data;
        (resource.kind, data) = match shape {
            Shape::Constants(length) => (ResourceKind::ConstantBuffer, registers(length)),
            Shape::Registers => {
                (ResourceKind::TextureBuffer, registers(limits::BUFFER_REGISTERS.maximum as u32))
            }
            Shape::Sampler => (ResourceKind::Sampler, Data::Opaque),
            Shape::Image(image) => {
                resource.image = image;
                (ResourceKind::Image, Data::Opaque)
            }
            Shape::Words { stride } | Shape::Shared { stride } => {
                (ResourceKind::StorageBuffer, Data::Words { stride })
            }
        };
        table.intern(data)
    }
}

fn start(binding: &Binding<'_>) -> (File, u32, u32) {
    (binding.kind.file(), binding.space, binding.register)
}

fn typed(declaration: &Instruction) -> Result<Shape> {
    use code::Dimension::*;
    let declared = control(declaration)?;
    let is_writable = declaration.opcode == Opcode::DclUavTyped;
    let dimension = match declared {
        Buffer => Dimension::Buffer,
        Texture1D | Texture1DArray => Dimension::One,
        Texture2D | Texture2DArray => Dimension::Two,
        Texture2DMs | Texture2DMsArray if !is_writable => Dimension::Two,
        Texture3D => Dimension::Three,
        TextureCube | TextureCubeArray if !is_writable => Dimension::Cube,
        _ => return Err(invalid(format!("this kind of register can't be a `{}`", declared.name()))),
    };
    let texel = match ReturnType::unpack(declaration.words[0]).map(|types| types[0]) {
        Some(ReturnType::Mixed) if declared == Buffer && !is_writable => return Ok(Shape::Registers),
        Some(ReturnType::Float) => Number::Float,
        Some(ReturnType::Unorm) => Number::Unorm,
        Some(ReturnType::Snorm) => Number::Snorm,
        Some(ReturnType::Int) => Number::Int,
        Some(ReturnType::Uint | ReturnType::Double | ReturnType::Mixed) => Number::Uint,
        _ => return Err(invalid("the resource has no valid return type")),
    };
    let multisampled = matches!(declared, Texture2DMs | Texture2DMsArray);
    Ok(Shape::Image(Image {
        dimension,
        arrayed: matches!(declared, Texture1DArray | Texture2DArray | Texture2DMsArray | TextureCubeArray),
        multisampled,
        samples: if multisampled { control::<SampleCount>(declaration)?.0.into() } else { 0 },
        texel,
        lanes: 4,
        ..Image::default()
    }))
}

impl Lifter<'_, '_> {
    /// The handle that an operand names, which must be in one of `files`.
    pub(super) fn resource(&mut self, operand: &Operand, files: &[File]) -> Result<(Value, Shape)> {
        let Operand { file, values: [number, ..], .. } = *operand;
        if !files.contains(&file) || operand.relative[0].is_some() {
            return Err(invalid(format!("the operand must be one `{}` register", files[0].name())));
        }
        let declared = self.registers.resources.declared.get(&(file, number)).copied();
        let Declared { variable, shape, first } =
            declared.ok_or_else(|| invalid(format!("`{}{number}` is not declared", file.name())))?;
        let Some(first) = first else { return Ok((variable.into(), shape)) };
        let register = self.index(operand, 1)?;
        let index = self.builder.with_bits(Op::IAdd, register, first.wrapping_neg().into());
        let flags = if operand.non_uniform { Flags::NON_UNIFORM } else { Flags::empty() };
        Ok((
            self.builder.with_flags(flags, |builder| builder.binary(Op::Element, variable.into(), index)),
            shape,
        ))
    }

    /// The whole register of a constant buffer.
    pub(super) fn load_constants(&mut self, operand: &Operand) -> Result<Value> {
        let (buffer, shape) = self.resource(operand, &[File::ConstantBuffer])?;
        let index = self.index(operand, 1 + usize::from(self.registers.resources.has_spaces))?;
        let ty = Type::new(Scalar::F32, 4);
        Ok(match (shape, self.builder.known(index)) {
            (Shape::Constants(size), Some(index)) if index >= size.into() => self.builder.zero(ty),
            _ => self.builder.load(ty, buffer, &[index]),
        })
    }
}
