//! What the caller chooses about one compilation.

mod vulkan;

use prismc_base::Model;

pub use self::vulkan::{
    Bindable, BindingShift, BufferLayout, Conventions, FixedBinding, RegisterClass, VulkanOptions,
    VulkanVersion,
};
use crate::{FixedState, Format, Profile, RootSignatureVersion};

/// How to compile. Start from [`Options::default`] and set what differs.
///
/// Each field names the command's flag for it. A field that has no bearing on the input or on the
/// target is left aside, so one value can serve several routes.
///
/// ```
/// let mut options = prismc::Options::default();
/// options.profile = Some("vs_5_0".parse()?);
/// options.entry = Some("Skinned".into());
/// options.defines.push(("BONES".into(), "4".into()));
/// options.vulkan.invert_y = true;
/// # Ok::<(), prismc::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The stage and the shader model (`-T`). HLSL needs one.
    pub profile: Option<Profile>,
    /// The entry point (`-E`). Without one it is `main`, or a SPIR-V module's only entry point.
    pub entry: Option<String>,
    /// Macros and their bodies (`-D`). A name may have parameters: `SQUARE(x)`.
    pub defines: Vec<(String, String)>,
    /// What to write (`--to`).
    pub target: Format,
    /// The layout of matrices that don't declare one (`-Zpc`, `-Zpr`).
    pub matrix_order: MatrixOrder,
    /// How Direct3D 9 syntax is treated (`-Gec`, `-Ges`).
    pub strictness: Strictness,
    /// Keep every floating-point operation as written (`-Gis`).
    pub ieee_strict: bool,
    /// Refuse a shader that has warnings (`-WX`).
    pub warnings_as_errors: bool,
    /// Refuse all that FXC refuses, even where the meaning is clear (`--fxc-limits`).
    pub fxc_limits: bool,
    /// Promise that every resource is bound while the shader runs (`-all_resources_bound`).
    pub all_resources_bound: bool,
    /// Allow resource arrays without a size where FXC's limits apply
    /// (`-enable_unbounded_descriptor_tables`).
    pub unbounded_descriptor_tables: bool,
    /// The version of HLSL (`-HV`). Without one, profiles below model 6 take FXC's dialect, and the
    /// others 2021.
    pub language: Option<Language>,
    /// Make `half` and the `min16` types 16 bits wide (`-enable-16bit-types`).
    pub native_16_bit_types: bool,
    /// Expand the operands of `##` before pasting them, as FXC does (`-flegacy-macro-expansion`).
    pub legacy_macro_expansion: bool,
    /// Keep the registers of unused resources reserved, as FXC does
    /// (`-flegacy-resource-reservation`).
    pub legacy_resource_reservation: bool,
    /// A macro whose strings are the root signature of DXBC output, in place of the entry point's
    /// attribute (`-rootsig-define`).
    pub root_signature_macro: Option<String>,
    /// The version in which that root signature is written (`-force-rootsig-ver`).
    pub root_signature_version: RootSignatureVersion,
    /// What bears on SPIR-V output only.
    pub vulkan: VulkanOptions,
    /// Direct3D 9's render state, to be built into SPIR-V.
    pub fixed_state: FixedState,
    /// A view of the compiler's work, to be returned beside the result (`--dump`).
    pub dump: Option<Dump>,
}

impl Options {
    /// Whether the rules are FXC's rather than DXC's.
    pub(crate) fn is_fxc(&self) -> bool {
        self.language.is_none() && self.shader_profile().is_none_or(|profile| profile.model < Model(6, 0))
    }

    pub(crate) fn writes_bytecode(&self) -> bool {
        matches!(self.target, Format::Dxbc | Format::D3dbc)
    }

    /// Whether the conventions are those of `dxc -spirv`, which have no bearing on bytecode.
    pub(crate) fn follows_dxc_spirv(&self) -> bool {
        self.vulkan.conventions == Conventions::Dxc && !self.writes_bytecode()
    }

    pub(crate) fn shader_profile(&self) -> Option<prismc_base::Profile> {
        self.profile?.shader()
    }
}

/// How a matrix lies in a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "reflect", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum MatrixOrder {
    /// Each column is contiguous.
    #[default]
    ColumnMajor,
    /// Each row is contiguous.
    RowMajor,
}

/// How much of Direct3D 9's HLSL a later profile accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strictness {
    /// Old semantics such as `COLOR` get their old meaning, and uniforms can be written to (`-Gec`).
    Compatible,
    /// What FXC does without a flag.
    #[default]
    Normal,
    /// Old syntax is refused (`-Ges`).
    Strict,
}

/// A version of HLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Language {
    /// The language of DXC's first release.
    Hlsl2016,
    /// Adds enums.
    Hlsl2017,
    /// Adds 16-bit types.
    Hlsl2018,
    /// Adds templates, operator overloads, bit fields and short-circuit logic.
    Hlsl2021,
    /// The version in the making, with C's rules for literals.
    Hlsl202x,
}

/// Views of the compiler's work. They are for people, and their text may change in any release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dump {
    /// The intermediate representation after each pass.
    Ir,
    /// The control flow graph of SPIR-V or DXIL input, for Graphviz.
    Cfg,
    /// The nesting of the program after its exits are lowered.
    Structure,
}
