//! What the caller chooses.

use prismc_ir::{RegisterClass, Slot};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub version: Version,
    pub conventions: Conventions,
    pub bindings: Bindings,
    pub native: Native,
    /// Negate the y of the position that the shader writes.
    pub invert_y: bool,
    /// Replaces the entry point's own name.
    pub entry_name: Option<String>,
    /// The only extensions that may be used, if there are any. `KHR` stands for all of Khronos's.
    pub extensions: Vec<String>,
    pub maximal_reconvergence: bool,
    /// Decorate varyings with their semantics, and resources with their types and counters.
    pub reflect: bool,
    /// Declare the resources that the code doesn't use.
    pub keep_resources: bool,
    /// Declare the inputs that the code doesn't use.
    pub keep_inputs: bool,
    /// Give a storage image the format that its type suggests, instead of leaving that to the view.
    pub infer_formats: bool,
}

impl Options {
    pub(crate) fn names_extension(&self, extension: &str) -> bool {
        self.extensions.iter().any(|given| given.eq_ignore_ascii_case(extension))
    }

    pub(crate) fn allows_extension(&self, extension: &str) -> bool {
        self.extensions.is_empty()
            || self.reflect && extension.starts_with("SPV_GOOGLE_")
            || self.names_extension(extension)
            || extension.starts_with("SPV_KHR_") && self.names_extension("KHR")
    }
}

/// A version of SPIR-V, with the value of its header word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    /// Vulkan 1.0.
    V1_0 = 0x1_0000,
    /// Vulkan 1.1.
    V1_3 = 0x1_0300,
    V1_4 = 0x1_0400,
    /// Vulkan 1.2.
    #[default]
    V1_5 = 0x1_0500,
    /// Vulkan 1.3.
    V1_6 = 0x1_0600,
}

/// Whose rules give bindings and names, and say what `discard` does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conventions {
    #[default]
    Direct3d,
    Dxc,
}

/// Which system values keep Vulkan's meaning instead of Direct3D's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Native {
    /// The `w` of a pixel's position is a reciprocal.
    pub position: bool,
    /// The vertex id includes the draw's base.
    pub vertex_id: bool,
    /// The instance id includes the draw's base.
    pub instance_id: bool,
}

/// Departures from the bindings that the conventions give.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// Of those that fit a register, the last that names its space wins, and then the last.
    pub shifts: Vec<Shift>,
    pub pins: Vec<Pin>,
    /// The slot of the loose uniforms.
    pub globals: Option<Slot>,
    pub resource_heap: Option<Slot>,
    pub sampler_heap: Option<Slot>,
    pub counter_heap: Option<Slot>,
    /// The set of what has no register, by DXC's conventions.
    pub default_set: u32,
    /// Whether shifts also move what has no register, by DXC's conventions.
    pub shift_all: bool,
}

/// Binds each register of one class at its number plus a constant.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub class: RegisterClass,
    pub amount: u32,
    /// `None` is every space.
    pub space: Option<u32>,
}

/// Binds one register.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    pub class: RegisterClass,
    pub register: u32,
    pub space: u32,
    pub slot: Slot,
}
