//! From a container's chunks to the descriptions that the interfaces hand out.

use std::ffi::{CString, c_char};
use std::ptr;

use prismc_base::{Id, Model, Result};
use prismc_d3d::code::{GlobalFlags, Opcode, Program};
use prismc_d3d::d3dbc::Level9;
use prismc_d3d::reflection::{self as chunk, TypeId, VariableFlags};
use prismc_d3d::signature::{Element, SystemValue};
use prismc_d3d::{Container, Features, Keyword, Shader, Statistic, Statistics, Tag};

use super::Reflection;
use super::descriptions::*;
use super::members::{BUFFER_METHODS, Buffer, Relatives, TYPE_METHODS, Type, VARIABLE_METHODS, Variable};
use crate::com::Guid;

/// The strings and the default values that descriptions point at.
#[derive(Default)]
pub(super) struct Storage {
    strings: Vec<CString>,
    defaults: Vec<Vec<u8>>,
}

impl Storage {
    fn string(&mut self, text: &str) -> *const c_char {
        self.strings.push(CString::new(text).unwrap_or_default());
        self.strings[self.strings.len() - 1].as_ptr()
    }

    fn bytes(&mut self, bytes: &[u8]) -> *const u8 {
        self.defaults.push(bytes.to_vec());
        self.defaults[self.defaults.len() - 1].as_ptr()
    }
}

pub(super) fn gather(container: &Container<'_>, interface: Guid) -> Result<Reflection> {
    let shader = Shader::read(container)?;
    let statistics = container.find(Tag::STAT).map(Statistics::read).transpose()?;
    let count = |statistic| statistics.as_ref().map_or(0, |statistics| statistics[statistic]);
    let (program, chunk, mut storage) = (&shader.program, shader.reflection.as_ref(), Storage::default());

    let types = chunk.map_or(Vec::new(), |chunk| types(chunk, &mut storage));
    let buffers = chunk.map_or(Vec::new(), |chunk| buffers(chunk, &types, &mut storage));
    let bindings: Vec<_> =
        chunk.iter().flat_map(|chunk| &chunk.bindings).map(|it| binding(it, &mut storage)).collect();
    let signatures = [&shader.inputs, &shader.outputs, &shader.patch_constants]
        .map(|elements| elements.iter().map(|element| parameter(element, &mut storage)).collect::<Vec<_>>());

    use Statistic::*;
    #[rustfmt::skip]
    let early_statistics = [
        Instructions, Temps, TempArrayRegisters, Definitions, Declarations, Samples, Loads, ComparisonSamples,
        BiasSamples, GradientSamples, FloatInstructions, IntInstructions, UintInstructions, StaticFlow, DynamicFlow,
        MacroInstructions, ArrayInstructions, Cuts, Emits, OutputTopology, MaxOutputVertices,
    ];
    let description = Description {
        version: program.version_token(),
        creator: chunk.map_or(ptr::null(), |chunk| storage.string(&chunk.creator)),
        flags: chunk.map_or(0, |chunk| chunk.compile_flags),
        buffers: buffers.len() as u32,
        bindings: bindings.len() as u32,
        inputs: signatures[0].len() as u32,
        outputs: signatures[1].len() as u32,
        early_statistics: early_statistics.map(count),
        input_primitive: count(InputPrimitive),
        patch_constants: signatures[2].len() as u32,
        late_statistics: [
            GsInstances,
            ControlPoints,
            OutputPrimitive,
            Partitioning,
            Domain,
            Barriers,
            Atomics,
            Stores,
        ]
        .map(count),
    };
    let group = program.instructions.iter().find(|instruction| instruction.opcode == Opcode::DclThreadGroup);
    Ok(Reflection {
        interface,
        description,
        bindings,
        signatures,
        buffers,
        _types: types,
        _storage: storage,
        counts: [Moves, Selects, Conversions, BitwiseInstructions].map(count),
        runs_per_sample: count(RunsPerSample) != 0,
        interface_slots: chunk.map_or(0, |chunk| chunk.interface_slots),
        feature_level: feature_level(program, container)?,
        group_size: group.and_then(|group| group.words.first_chunk().copied()).unwrap_or_default(),
        requirements: requirements(&shader),
    })
}

/// A `D3D_FEATURE_LEVEL`.
fn feature_level(program: &Program, container: &Container<'_>) -> Result<u32> {
    let level_9 = container.find(Tag::AON9).map(Level9::read).transpose()?;
    Ok(match (level_9.map(|level_9| level_9.program.version.model), program.model) {
        (Some(Model(2, 0)), _) => 0x9100,
        (Some(_), _) => 0x9300,
        (None, Model(4, minor)) => 0xa000 | u32::from(minor) << 8,
        (None, _) => 0xb000,
    })
}

/// The `D3D_SHADER_REQUIRES_*` bits are the chunk's, but for the second.
fn requirements(shader: &Shader<'_>) -> u64 {
    let is_early = shader.program.global_flags().contains(GlobalFlags::EARLY_DEPTH_STENCIL);
    (shader.features - Features::RAW_AND_STRUCTURED_BUFFERS).bits() | u64::from(is_early) << 1
}

fn binding(binding: &chunk::Binding<'_>, storage: &mut Storage) -> Binding {
    let &chunk::Binding { register, count, samples, space, id, .. } = binding;
    let (kind, return_type, dimension) =
        (binding.kind.code(), binding.return_type.code(), binding.dimension.code());
    let fields =
        BindingFields { kind, register, count, flags: binding.flags.bits(), return_type, dimension, samples };
    Binding { name: storage.string(&binding.name), fields, space, id }
}

fn parameter(element: &Element<'_>, storage: &mut Storage) -> Parameter {
    /// The chunk leaves these to be told by their semantics.
    const BY_NAME: [(&str, SystemValue); 7] = [
        ("SV_Target", SystemValue::Target),
        ("SV_Depth", SystemValue::Depth),
        ("SV_Coverage", SystemValue::Coverage),
        ("SV_DepthGreaterEqual", SystemValue::DepthGreaterEqual),
        ("SV_DepthLessEqual", SystemValue::DepthLessEqual),
        ("SV_StencilRef", SystemValue::StencilReference),
        ("SV_InnerCoverage", SystemValue::InnerCoverage),
    ];
    let &Element { index, register, mask, usage_mask, stream, .. } = element;
    let named = BY_NAME.iter().find(|(name, _)| name.eq_ignore_ascii_case(&element.semantic));
    Parameter {
        semantic: storage.string(&element.semantic),
        index,
        register,
        system_value: named.map_or(element.system_value, |&(_, value)| value).code(),
        component_type: element.component_type.code(),
        mask,
        usage_mask,
        stream,
        precision: element.precision.code(),
    }
}

/// An object for each type, by its id, and then one for each member.
fn types(chunk: &chunk::Reflection<'_>, storage: &mut Storage) -> Vec<Type> {
    let members: usize = chunk.types.values().map(|ty| ty.members.len()).sum();
    // With all of its room from the start, it never moves.
    let mut objects = Vec::<Type>::with_capacity(chunk.types.len() + members);
    let (first, mut next_member) = (objects.as_ptr(), chunk.types.len()..);
    let object = |id: TypeId| first.wrapping_add(id.index());
    for (id, ty) in chunk.types.iter() {
        let description = TypeDescription {
            class: ty.class.code(),
            base: ty.base.code(),
            rows: ty.rows.into(),
            columns: ty.columns.into(),
            elements: ty.elements.into(),
            members: ty.members.len() as u32,
            offset: 0,
            name: ty.name.as_ref().map_or(ptr::null(), |name| storage.string(name)),
        };
        let members = ty.members.iter().zip(&mut next_member);
        let relatives = Relatives {
            members: members
                .map(|(member, index)| (storage.string(&member.name), first.wrapping_add(index)))
                .collect(),
            target: ty.lineage.target.map_or(ptr::null(), object),
            base_class: ty.lineage.base_class.map_or(ptr::null(), object),
            interfaces: ty.lineage.interfaces.iter().copied().map(object).collect(),
        };
        objects.push(Type {
            methods: TYPE_METHODS.as_ptr(),
            description: Some(description),
            original: object(id),
            relatives,
        });
    }
    for member in chunk.types.values().flat_map(|ty| &ty.members) {
        let Type { methods, description, original, .. } = objects[member.type_id.index()];
        let description =
            description.map(|description| TypeDescription { offset: member.offset, ..description });
        objects.push(Type { methods, description, original, relatives: Relatives::NONE });
    }
    objects
}

fn buffers(chunk: &chunk::Reflection<'_>, types: &[Type], storage: &mut Storage) -> Vec<Buffer> {
    let mut objects = Vec::<Buffer>::with_capacity(chunk.buffers.len());
    for buffer in &chunk.buffers {
        let owner = objects.as_ptr().wrapping_add(objects.len());
        let variables: Vec<_> =
            buffer.variables.iter().map(|each| variable(each, owner, types, storage)).collect();
        let description = BufferDescription {
            name: storage.string(&buffer.name),
            kind: buffer.kind.code(),
            variables: variables.len() as u32,
            size: buffer.size,
            flags: buffer.flags,
        };
        objects.push(Buffer { methods: BUFFER_METHODS.as_ptr(), description: Some(description), variables });
    }
    objects
}

fn variable(
    variable: &chunk::Variable<'_>,
    buffer: *const Buffer,
    types: &[Type],
    storage: &mut Storage,
) -> Variable {
    let &chunk::Variable { offset, size, flags, textures, samplers, .. } = variable;
    let description = VariableDescription {
        name: storage.string(&variable.name),
        offset,
        size,
        flags: flags.bits(),
        default: variable.default.as_ref().map_or(ptr::null(), |bytes| storage.bytes(bytes).cast()),
        slots: [textures.first, textures.count, samplers.first, samplers.count],
    };
    let slots = if flags.contains(VariableFlags::INTERFACE_POINTER) { size } else { 0 };
    Variable {
        methods: VARIABLE_METHODS.as_ptr(),
        description: Some(description),
        ty: &types[variable.type_id.index()],
        buffer,
        interface_slots: offset..offset.saturating_add(slots),
    }
}
