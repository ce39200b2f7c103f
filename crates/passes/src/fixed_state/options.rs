//! The state, as the library's users set it.

/// Direct3D 9's render state that a vertex or a pixel shader must take over on Vulkan.
///
/// Give both stages the same value. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FixedState {
    /// A pixel is kept if the first target's alpha compares so with the number (`--alpha-test`).
    pub alpha_test: Option<(Comparison, f32)>,
    /// How the first target's colour fades with distance.
    pub fog: Fog,
    /// Planes in clip space. What lies on the negative side of one is cut off (`--clip-plane`).
    pub clip_planes: [Option<[f32; 4]>; 8],
    /// `COLOR` inputs take the value of the primitive's first vertex (`--flat-shading`).
    pub flat_shading: bool,
    /// The size of points if the shader gives none, and the least and the greatest (`--point-size`).
    pub point_size: Option<[f32; 3]>,
    /// `TEXCOORD` inputs are the place within the point (`--point-sprite`).
    pub point_sprite: bool,
    /// What is bound to each sampler of `ps_1_x` bytecode, which doesn't say (`--sampler-dimension`).
    pub sampler_dimensions: [SamplerDimension; 6],
}

/// A test of a value against a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Comparison {
    /// It always fails.
    Never,
    /// `<`
    Less,
    /// `==`
    Equal,
    /// `<=`
    LessEqual,
    /// `>`
    Greater,
    /// `!=`
    NotEqual,
    /// `>=`
    GreaterEqual,
    /// It always passes.
    Always,
}

/// Fog. A factor of 1 leaves a pixel its colour, and 0 gives it the fog's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// Where the factor comes from. There is no fog without it (`--fog`).
    pub mode: Option<FogMode>,
    /// What the distance is (`--fog-source`).
    pub source: FogSource,
    /// Red, green, blue, and an alpha that has no effect (`--fog-color`).
    pub color: [f32; 4],
    /// Where linear fog starts and where it hides all (`--fog-range`). The default is 0 and 1.
    pub range: [f32; 2],
    /// Of exponential fog (`--fog-density`). The default is 1.
    pub density: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self { mode: None, source: FogSource::Z, color: [0.0; 4], range: [0.0, 1.0], density: 1.0 }
    }
}

/// How the factor of [`Fog`] is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FogMode {
    /// The vertex shader's `FOG`, or else the alpha of its `COLOR1`.
    Vertex,
    /// `(end - distance) / (end - start)`.
    Linear,
    /// `exp(-density * distance)`.
    Exponential,
    /// `exp(-(density * distance)²)`.
    ExponentialSquared,
}

/// A pixel's distance, for [`Fog`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FogSource {
    /// Its depth, as with an orthographic projection.
    Z,
    /// Its `w` in clip space.
    W,
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SamplerDimension {
    /// A flat texture.
    #[default]
    Two,
    /// A volume.
    Three,
    /// A cube map.
    Cube,
}

#[doc(hidden)]
impl From<SamplerDimension> for prismc_ir::Dimension {
    fn from(dimension: SamplerDimension) -> Self {
        match dimension {
            SamplerDimension::Two => Self::Two,
            SamplerDimension::Three => Self::Three,
            SamplerDimension::Cube => Self::Cube,
        }
    }
}
