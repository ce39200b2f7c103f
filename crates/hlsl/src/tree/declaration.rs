//! Variables, functions and constant buffers.

use prismc_base::{Span, Symbol, id};

use super::{Block, Constant, Direction, ExpressionId, List, TypeId};

id!(pub struct VariableId);
id!(pub struct FunctionId);
id!(pub struct BufferId);
id!(pub struct VulkanId);

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// A global's name has its namespaces: `lights::count`.
    pub name: Symbol,
    pub ty: TypeId,
    pub storage: Storage,
    /// Whether it is a parameter or a local, `static` or not.
    pub is_in_function: bool,
    pub modifiers: Modifiers,
    pub semantic: Option<Semantic>,
    /// The `register`s that apply to the profile, at most one of each class.
    pub registers: List<Register>,
    /// The `packoffset`, in bytes.
    pub pack_offset: Option<u32>,
    pub vulkan: Option<VulkanId>,
    /// Of the variable's type. A parameter's is its default argument. A uniform has only a `value`.
    pub initializer: Option<ExpressionId>,
    /// The components of the initializer, where the variable is global or `CONST` and they are known
    /// and all numbers. A uniform's are its default value, which the application may override.
    pub value: Option<List<Constant>>,
    pub span: Span,
}

impl Variable {
    /// A local with nothing but a name and a type.
    pub fn local(name: Symbol, ty: TypeId, span: Span) -> Self {
        let (modifiers, semantic, registers, pack_offset, vulkan, initializer, value) = Default::default();
        Self {
            name,
            ty,
            storage: Storage::Local,
            is_in_function: true,
            modifiers,
            semantic,
            registers,
            pack_offset,
            vulkan,
            initializer,
            value,
            span,
        }
    }

    /// How it is passed, if it is a parameter.
    pub(crate) fn direction(&self) -> Direction {
        if let Storage::Parameter(direction) = self.storage { direction } else { Direction::In }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Local,
    Parameter(Direction),
    /// A `static` global, local or member. It is initialized before the entry point runs, to zero if it
    /// has no initializer.
    Static,
    GroupShared,
    /// Any other global, be it numbers, resources or both, with the `cbuffer` or `tbuffer` that it
    /// stands in. Only under `-Gec` is it ever assigned to.
    Uniform(Option<BufferId>),
    /// `[[vk::constant_id(N)]]`: a scalar whose `value` is its default.
    Specialization(u32),
    /// `[[vk::push_constant]]`: a struct, even where it was declared as a `ConstantBuffer` of one.
    PushConstant,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u64 {
        const CONST = 1;
        const PRECISE = 1 << 1;
        const UNIFORM = 1 << 2;
        const GLOBALLY_COHERENT = 1 << 3;

        const LINEAR = 1 << 4;
        const CENTROID = 1 << 5;
        const NO_INTERPOLATION = 1 << 6;
        const NO_PERSPECTIVE = 1 << 7;
        const SAMPLE = 1 << 8;

        // The input primitive of a geometry shader.
        const POINT = 1 << 9;
        const LINE = 1 << 10;
        const TRIANGLE = 1 << 11;
        const LINE_ADJACENCY = 1 << 12;
        const TRIANGLE_ADJACENCY = 1 << 13;

        // The parameters of a mesh shader.
        const VERTICES = 1 << 14;
        const INDICES = 1 << 15;
        const PRIMITIVES = 1 << 16;
        const PAYLOAD = 1 << 17;

        // These are told again by a storage class or a type.
        const IN = 1 << 18;
        const OUT = 1 << 19;
        const STATIC = 1 << 20;
        const EXTERN = 1 << 21;
        const GROUP_SHARED = 1 << 22;
        const ROW_MAJOR = 1 << 23;
        const COLUMN_MAJOR = 1 << 24;
        const UNORM = 1 << 25;
        const SNORM = 1 << 26;

        // These change nothing in a shader.
        const SHARED = 1 << 27;
        const VOLATILE = 1 << 28;
        const INLINE = 1 << 29;
        const EXPORT = 1 << 30;
    }
}

impl Modifiers {
    pub const INTERPOLATION: Self = Self::LINEAR
        .union(Self::CENTROID)
        .union(Self::NO_INTERPOLATION)
        .union(Self::NO_PERSPECTIVE)
        .union(Self::SAMPLE);
    pub const PRIMITIVE: Self = Self::POINT
        .union(Self::LINE)
        .union(Self::TRIANGLE)
        .union(Self::LINE_ADJACENCY)
        .union(Self::TRIANGLE_ADJACENCY);
    pub const MESH: Self = Self::VERTICES.union(Self::INDICES).union(Self::PRIMITIVES).union(Self::PAYLOAD);
}

#[derive(Clone, Copy, Debug)]
pub struct Semantic {
    /// As written, with its index: `TexCoord3`.
    pub text: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Register {
    /// The letter, in lower case. `register(space1)` has that of its variable's type.
    pub class: u8,
    /// `register(space1)` has none.
    pub index: Option<u32>,
    pub space: u32,
    pub span: Span,
}

/// The `[[vk::…]]` attributes of a declaration.
#[derive(Clone, Copy, Debug, Default)]
pub struct VulkanAttributes {
    pub binding: Option<u32>,
    /// The second argument of `vk::binding`.
    pub set: Option<u32>,
    pub counter_binding: Option<u32>,
    pub location: Option<u32>,
    pub index: Option<u32>,
    pub offset: Option<u32>,
    pub input_attachment_index: Option<u32>,
    /// Without the quotes.
    pub builtin: Option<Symbol>,
    /// Without the quotes.
    pub image_format: Option<Symbol>,
    pub combined_image_sampler: bool,
}

/// A `cbuffer` or a `tbuffer`. Its members are the variables whose storage names it.
#[derive(Clone, Copy, Debug)]
pub struct Buffer {
    pub name: Symbol,
    pub kind: BufferKind,
    pub registers: List<Register>,
    pub vulkan: Option<VulkanId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    Constant,
    Texture,
    /// A `cbuffer` marked `[[vk::push_constant]]`.
    PushConstant,
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub name: Symbol,
    /// A method that isn't `static` has `this` first. It is `InOut` if the method may store to it, and
    /// then is the caller's own object, not a copy.
    pub parameters: List<VariableId>,
    pub has_this: bool,
    /// Whether a variable outside it may change while it runs, through a store or at a barrier. What it
    /// calls counts too.
    pub changes_memory: bool,
    pub return_type: TypeId,
    /// Those of the return value, as are `semantic` and `vulkan`.
    pub modifiers: Modifiers,
    pub semantic: Option<Semantic>,
    pub vulkan: Option<VulkanId>,
    /// None for an interface's method, and for a function that was only declared.
    pub body: Option<Block>,
    /// The name in the definition.
    pub span: Span,
}

impl Function {
    /// The parameters after `this`.
    pub fn written_parameters(&self) -> List<VariableId> {
        let first = usize::from(self.has_this);
        self.parameters.slice(first, self.parameters.len() - first)
    }
}
