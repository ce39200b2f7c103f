//! What the caller chooses about SPIR-V.

/// How SPIR-V is written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VulkanOptions {
    /// The Vulkan version that will load the module (`-fspv-target-env`).
    pub version: VulkanVersion,
    /// The rules for all that the other fields leave open (`--conventions`).
    pub conventions: Conventions,
    /// The offsets in HLSL's buffers, if not the conventions' own (`-fvk-use-dx-layout` and its kin).
    pub layout: Option<BufferLayout>,
    /// Departures from the default bindings (`-fvk-b-shift` and its kin).
    pub shifts: Vec<BindingShift>,
    /// Slots for single resources (`-fvk-bind-register` and its kin). Of two for one resource, the
    /// later holds.
    pub bindings: Vec<FixedBinding>,
    /// Under DXC's conventions, shift what has no register too (`-fvk-auto-shift-bindings`).
    pub auto_shift: bool,
    /// Under DXC's conventions, the set of what has no register (`-auto-binding-space`).
    pub default_set: u32,
    /// Negate the y of the position that the shader writes (`-fvk-invert-y`).
    pub invert_y: bool,
    /// Under DXC's conventions, give a pixel's position Direct3D's `w` (`-fvk-use-dx-position-w`).
    pub direct3d_position_w: bool,
    /// Under DXC's conventions, count vertices from zero in each draw
    /// (`-fvk-support-nonzero-base-vertex`).
    pub direct3d_vertex_id: bool,
    /// The same for instances (`-fvk-support-nonzero-base-instance`).
    pub direct3d_instance_id: bool,
    /// A name for the entry point other than its own (`-fspv-entrypoint-name`).
    pub entry_name: Option<String>,
    /// The only extensions that may be used, if there are any (`-fspv-extension`). `KHR` stands for
    /// all of Khronos's.
    pub extensions: Vec<String>,
    /// Have waves reconverge wherever they can (`-fspv-enable-maximal-reconvergence`).
    pub maximal_reconvergence: bool,
    /// Put HLSL's text into the module, and give each instruction its line (`-Zi`).
    pub debug_lines: bool,
    /// Decorate varyings with their semantics, and resources with their types (`-fspv-reflect`).
    pub reflect: bool,
    /// Declare the resources that the shader doesn't use (`-fspv-preserve-bindings`).
    pub preserve_bindings: bool,
    /// Declare the inputs that the shader doesn't use (`-fspv-preserve-interface`).
    pub preserve_interface: bool,
    /// Under DXC's conventions, leave a storage image's format to its view
    /// (`-fspv-use-unknown-image-format`).
    pub unknown_image_format: bool,
    /// Matrices in raw buffers are row major (`-fspv-use-legacy-buffer-matrix-order`).
    pub legacy_buffer_matrix_order: bool,
}

/// A version of Vulkan, which fixes the version of SPIR-V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum VulkanVersion {
    /// SPIR-V 1.0.
    V1_0,
    /// SPIR-V 1.3.
    V1_1,
    /// Vulkan 1.1 with its extension for SPIR-V 1.4.
    V1_1Spirv1_4,
    /// SPIR-V 1.5.
    #[default]
    V1_2,
    /// SPIR-V 1.6.
    V1_3,
}

/// Whose rules give bindings, locations, buffer layouts and the meaning of system values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Conventions {
    /// The shader behaves as on Direct3D, and no two registers share a binding.
    #[default]
    Direct3d,
    /// Those of `dxc -spirv`.
    Dxc,
}

/// The rules for the offsets in constant and structured buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BufferLayout {
    /// Direct3D's.
    Direct3d,
    /// `std140` and `std430`.
    Gl,
    /// Everything is aligned to its scalars, as in C.
    Scalar,
}

/// Binds each register of one class at its number plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BindingShift {
    /// The registers that move.
    pub class: RegisterClass,
    /// What is added to a register's number.
    pub amount: u32,
    /// The register space that this holds in. `None` is every space.
    pub space: Option<u32>,
}

impl BindingShift {
    /// The same as `-fvk-CLASS-shift AMOUNT SPACE`.
    pub fn new(class: RegisterClass, amount: u32, space: Option<u32>) -> Self {
        Self { class, amount, space }
    }
}

/// Gives one resource its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FixedBinding {
    /// The resource.
    pub subject: Bindable,
    /// Its binding.
    pub binding: u32,
    /// Its descriptor set.
    pub set: u32,
}

impl FixedBinding {
    /// The same as `-fvk-bind-SUBJECT BINDING SET`.
    pub fn new(subject: Bindable, binding: u32, set: u32) -> Self {
        Self { subject, binding, set }
    }
}

/// What a [`FixedBinding`] places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bindable {
    /// The resource of this class, register number and space.
    Register(RegisterClass, u32, u32),
    /// The buffer of the loose uniforms.
    Globals,
    /// `ResourceDescriptorHeap`
    ResourceHeap,
    /// `SamplerDescriptorHeap`
    SamplerHeap,
    /// The counters of the buffers in `ResourceDescriptorHeap`.
    CounterHeap,
}

/// The letter of a Direct3D register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "reflect", derive(serde::Serialize), serde(into = "char"))]
pub enum RegisterClass {
    /// `b`
    ConstantBuffer,
    /// `t`
    ShaderResource,
    /// `s`
    Sampler,
    /// `u`
    UnorderedAccess,
}

impl RegisterClass {
    pub(crate) const ALL: [Self; 4] =
        [Self::ConstantBuffer, Self::ShaderResource, Self::Sampler, Self::UnorderedAccess];
}

impl From<RegisterClass> for char {
    fn from(class: RegisterClass) -> char {
        ['b', 't', 's', 'u'][class as usize]
    }
}
