//! The `RDEF` chunk, with FXC's order and flags, since engines bind by it.

use std::borrow::Cow;

use prismc_base::{Arena, Model, sort_by_key};
use prismc_d3d::code::{Dimension, File, ReturnType};
use prismc_d3d::compile_flags::{NO_PRESHADER, PREFER_FLOW_CONTROL};
use prismc_d3d::reflection::{
    self, BaseType, BindingFlags, BindingKind, Buffer, BufferKind, Member, Reflection, Slots, Type,
    TypeClass, TypeId, Variable, VariableFlags, ViewDimension,
};
use prismc_ir::{BufferRole, Class, Module, Number, ResourceKind, SourceType, Uniform};
use rustc_hash::FxHashMap;

use super::bindings::{Binding, Bindings};

const CREATOR: &str = concat!("prismc ", env!("CARGO_PKG_VERSION"));

pub(super) fn reflect<'m>(module: &'m Module, bindings: &Bindings<'m>, compile_flags: u32) -> Reflection<'m> {
    let model = module.profile.model;
    let mut layouts = Layouts { bindings, model, types: Arena::default(), known: FxHashMap::default() };
    let mut blocks: Vec<_> = bindings.iter().filter(|binding| is_block(binding)).collect();
    sort_by_key(&mut blocks, |binding| binding.declared_as);
    let mut buffers: Vec<_> = blocks.into_iter().map(|binding| layouts.block(binding)).collect();
    buffers.extend(bindings.iter().filter(|binding| binding.stride > 0).filter_map(|it| layouts.element(it)));
    Reflection {
        stage: module.profile.stage,
        model,
        compile_flags: compile_flags
            | NO_PRESHADER
            | if model >= Model(5, 1) { PREFER_FLOW_CONTROL } else { 0 },
        creator: CREATOR.into(),
        interface_slots: 0,
        bindings: describe_all(bindings, model),
        buffers,
        types: layouts.types,
    }
}

fn is_block(binding: &Binding<'_>) -> bool {
    matches!(binding.resource.kind, ResourceKind::ConstantBuffer | ResourceKind::TextureBuffer)
}

fn name<'m>(binding: &Binding<'m>, element: Option<u32>) -> Cow<'m, str> {
    let name = binding.variable.name.as_str();
    element.map_or(name.into(), |index| format!("{name}[{index}]").into())
}

/// In model 4 an array is one binding, up to the last element that is used.
fn describe_all<'m>(bindings: &Bindings<'m>, model: Model) -> Vec<reflection::Binding<'m>> {
    let is_joined = |a: &Binding<'_>, b: &Binding<'_>| {
        model < Model(5, 0) && (a.declared_as, a.file) == (b.declared_as, b.file)
    };
    let whole = |elements: &[Binding<'m>]| {
        let last = &elements[elements.len() - 1];
        match last.element.filter(|_| model < Model(5, 0)) {
            Some(element) => {
                let register = last.register - element;
                reflection::Binding {
                    name: name(last, None),
                    register,
                    id: register,
                    count: element + 1,
                    ..describe(last, model)
                }
            }
            None => describe(last, model),
        }
    };
    bindings.iter().as_slice().chunk_by(is_joined).map(whole).collect()
}

fn describe<'m>(binding: &Binding<'m>, model: Model) -> reflection::Binding<'m> {
    let (resource, is_uav) = (binding.resource, binding.file == File::Uav);
    let kind = match resource.kind {
        ResourceKind::ConstantBuffer => BindingKind::ConstantBuffer,
        ResourceKind::TextureBuffer => BindingKind::TextureBuffer,
        _ if binding.file == File::Sampler => BindingKind::Sampler,
        ResourceKind::StorageBuffer => match (resource.role, binding.stride, is_uav) {
            (_, 0, false) => BindingKind::Raw,
            (_, 0, true) => BindingKind::RawUav,
            (_, _, false) => BindingKind::Structured,
            (BufferRole::Append, ..) => BindingKind::Append,
            (BufferRole::Consume, ..) => BindingKind::Consume,
            _ if binding.has_own_counter() => BindingKind::StructuredUavWithCounter,
            _ => BindingKind::StructuredUav,
        },
        _ if is_uav => BindingKind::TypedUav,
        _ => BindingKind::Texture,
    };
    let mut flags = BindingFlags::empty();
    // At model 5.1, FXC marks only a `cbuffer` or a `tbuffer` as having been given its register.
    let is_marked = model < Model(5, 1) || is_block(binding) && resource.element.is_none();
    flags.set(BindingFlags::USER_PACKED, resource.register.explicit && is_marked);
    flags.set(BindingFlags::COMPARISON_SAMPLER, binding.compares);
    let (return_type, dimension, samples) = match resource.kind {
        ResourceKind::StorageBuffer => (ReturnType::Mixed, ViewDimension::Buffer, binding.stride),
        ResourceKind::Image | ResourceKind::CombinedImage if kind != BindingKind::Sampler => {
            flags |= BindingFlags::with_lanes(resource.image.lanes.max(1).into());
            let samples = if resource.image.multisampled { resource.image.samples } else { u32::MAX };
            (binding.return_types()[0], view(binding.dimension()), samples)
        }
        _ => (ReturnType::None, ViewDimension::Unknown, 0),
    };
    let Binding { register, id, .. } = *binding;
    let (name, space) = (name(binding, binding.element), resource.register.space);
    let count = match binding.count() {
        0 if kind == BindingKind::ConstantBuffer => u32::MAX,
        count => count,
    };
    reflection::Binding { name, kind, return_type, dimension, samples, register, count, flags, space, id }
}

fn view(dimension: Dimension) -> ViewDimension {
    match dimension {
        Dimension::Texture1D => ViewDimension::Texture1D,
        Dimension::Texture1DArray => ViewDimension::Texture1DArray,
        Dimension::Texture2D => ViewDimension::Texture2D,
        Dimension::Texture2DArray => ViewDimension::Texture2DArray,
        Dimension::Texture2DMs => ViewDimension::Texture2DMs,
        Dimension::Texture2DMsArray => ViewDimension::Texture2DMsArray,
        Dimension::Texture3D => ViewDimension::Texture3D,
        Dimension::TextureCube => ViewDimension::TextureCube,
        Dimension::TextureCubeArray => ViewDimension::TextureCubeArray,
        _ => ViewDimension::Buffer,
    }
}

struct Layouts<'a, 'm> {
    bindings: &'a Bindings<'m>,
    model: Model,
    types: Arena<TypeId, Type<'m>>,
    known: FxHashMap<Type<'m>, TypeId>,
}

impl<'m> Layouts<'_, 'm> {
    fn block(&mut self, binding: &Binding<'m>) -> Buffer<'m> {
        let (resource, mut name) = (binding.resource, name(binding, binding.element));
        let variables = match &resource.element {
            // A `ConstantBuffer<T>` is a buffer of one variable. In an array of them, that is an array of one.
            Some(element) => {
                let mut variable = self.only_variable(name.clone(), element, element.size);
                if resource.count.is_some() {
                    variable.type_id =
                        self.number(Type { elements: 1, ..self.types[variable.type_id].clone() });
                }
                name = format!("$${name}").into();
                vec![variable]
            }
            None => resource
                .uniforms
                .iter()
                .zip(&binding.used_members)
                .map(|(it, &used)| self.variable(it, used))
                .collect(),
        };
        let kind =
            if binding.file == File::ConstantBuffer { BufferKind::Constant } else { BufferKind::Texture };
        Buffer { name, kind, size: resource.size.max(16 * binding.rows), flags: 0, variables }
    }

    fn element(&mut self, binding: &Binding<'m>) -> Option<Buffer<'m>> {
        let variable =
            self.only_variable("$Element".into(), binding.resource.element.as_ref()?, binding.stride);
        let name = name(binding, binding.element.or(binding.resource.count.map(|_| 0)));
        Some(Buffer {
            name,
            kind: BufferKind::Element,
            size: binding.stride,
            flags: 0,
            variables: vec![variable],
        })
    }

    fn only_variable(&mut self, name: Cow<'m, str>, ty: &'m SourceType, size: u32) -> Variable<'m> {
        let (flags, type_id) = (VariableFlags::USED, self.intern(ty));
        Variable {
            name,
            offset: 0,
            size,
            flags,
            type_id,
            default: None,
            textures: Slots::NONE,
            samplers: Slots::NONE,
        }
    }

    fn variable(&mut self, uniform: &'m Uniform, is_used: bool) -> Variable<'m> {
        let flags = if is_used { VariableFlags::USED } else { VariableFlags::empty() };
        Variable {
            name: uniform.name.as_str().into(),
            offset: uniform.offset,
            size: uniform.ty.size,
            flags,
            type_id: self.intern(&uniform.ty),
            default: uniform
                .default
                .get(..uniform.ty.size as usize)
                .filter(|it| !it.is_empty())
                .map(Into::into),
            textures: self.slots(uniform, File::Resource),
            samplers: self.slots(uniform, File::Sampler),
        }
    }

    /// The registers of the resources inside a struct.
    fn slots(&self, uniform: &Uniform, file: File) -> Slots {
        if uniform.ty.class != Class::Struct {
            return Slots::NONE;
        }
        let is_inside = |binding: &&Binding<'_>| {
            let rest = binding.variable.name.strip_prefix(&uniform.name);
            binding.file == file && rest.is_some_and(|rest| rest.starts_with(['.', '[']))
        };
        let registers = || self.bindings.iter().filter(is_inside).map(|binding| binding.register);
        let range = registers().min().zip(registers().max());
        range.map_or(Slots::NONE, |(first, last)| Slots { first, count: last - first + 1 })
    }

    fn intern(&mut self, source: &'m SourceType) -> TypeId {
        let member = |field: &'m prismc_ir::Field| Member {
            name: field.name.as_str().into(),
            type_id: self.intern(&field.ty),
            offset: field.offset,
        };
        let members: Vec<_> = source.fields.iter().map(member).collect();
        let scalars = |member: &Member<'_>| {
            let ty = &self.types[member.type_id];
            ty.rows.wrapping_mul(ty.columns).wrapping_mul(ty.elements.max(1))
        };
        let (base, rows, columns) = match source.class {
            Class::Struct => (BaseType::Void, 1, members.iter().map(scalars).fold(0, u16::wrapping_add)),
            _ => (base_type(source.number), source.rows.into(), source.columns.into()),
        };
        let name = if source.name == "uint" { "dword" } else { source.name.as_str() };
        self.number(Type {
            name: (self.model >= Model(5, 0)).then(|| name.into()),
            class: match source.class {
                Class::Scalar => TypeClass::Scalar,
                Class::Vector => TypeClass::Vector,
                Class::RowMajor => TypeClass::RowMajorMatrix,
                Class::ColumnMajor => TypeClass::ColumnMajorMatrix,
                Class::Struct => TypeClass::Struct,
            },
            base,
            rows,
            columns,
            elements: source.lengths.iter().copied().reduce(u32::wrapping_mul).unwrap_or(0) as u16,
            members,
            lineage: Default::default(),
        })
    }

    fn number(&mut self, ty: Type<'m>) -> TypeId {
        *self.known.entry(ty).or_insert_with_key(|ty| self.types.push(ty.clone()))
    }
}

fn base_type(number: Number) -> BaseType {
    match number {
        Number::Bool => BaseType::Bool,
        Number::Double => BaseType::Double,
        Number::Min16Float => BaseType::Min16Float,
        Number::Min10Float => BaseType::Min10Float,
        Number::Min16Int => BaseType::Min16Int,
        Number::Min12Int => BaseType::Min12Int,
        Number::Min16Uint => BaseType::Min16Uint,
        _ if number.scalar().is_float() => BaseType::Float,
        _ if number.is_signed_integer() => BaseType::Int,
        _ => BaseType::Uint,
    }
}
