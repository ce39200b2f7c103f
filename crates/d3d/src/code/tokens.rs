//! The bit fields of tokens, for the reader and the writer.

use prismc_base::Stage;

use crate::bytes::{Field, bits};

/// In any token: an extension token follows.
pub(super) const EXTENDED: u32 = 1 << 31;
/// In an extension token: what it holds.
pub(super) const EXTENSION: Field = bits(0, 6);

// The version token.
pub(super) const MINOR: Field = bits(0, 4);
pub(super) const MAJOR: Field = bits(4, 4);
pub(super) const STAGE: Field = bits(16, 16);
pub(super) const STAGES: [Stage; 6] =
    [Stage::Pixel, Stage::Vertex, Stage::Geometry, Stage::Hull, Stage::Domain, Stage::Compute];

// The opcode token, and its extensions.
pub(super) const OPCODE: Field = bits(0, 11);
pub(super) const CONTROLS: u32 = 0x00ff_f800;
pub(super) const LENGTH: Field = bits(24, 7);
pub(super) const TEXEL_OFFSET_EXTENSION: u32 = 1;
pub(super) const TEXEL_OFFSETS: [Field; 3] = [bits(9, 4), bits(13, 4), bits(17, 4)];
pub(super) const DIMENSION_EXTENSION: u32 = 2;
pub(super) const DIMENSION: Field = bits(6, 5);
pub(super) const STRIDE: Field = bits(11, 12);
pub(super) const RETURN_TYPE_EXTENSION: u32 = 3;
pub(super) const RETURN_TYPES: Field = bits(6, 16);

// The operand token, and its extension.
pub(super) const LANE_COUNT: Field = bits(0, 2);
pub(super) const NO_LANES: u32 = 0;
pub(super) const ONE_LANE: u32 = 1;
pub(super) const FOUR_LANES: u32 = 2;
pub(super) const SELECTION_MODE: Field = bits(2, 2);
pub(super) const MASK_MODE: u32 = 0;
pub(super) const SWIZZLE_MODE: u32 = 1;
pub(super) const LANE_MODE: u32 = 2;
pub(super) const SELECTION: Field = bits(4, 8);
pub(super) const FILE: Field = bits(12, 8);
pub(super) const DIMENSIONS: Field = bits(20, 2);
pub(super) const INDEX_FORMS: [Field; 3] = [bits(22, 3), bits(25, 3), bits(28, 3)];
pub(super) const CONSTANT_INDEX: u32 = 0;
pub(super) const RELATIVE_INDEX: u32 = 2;
pub(super) const CONSTANT_AND_RELATIVE_INDEX: u32 = 3;
pub(super) const MODIFIER_EXTENSION: u32 = 1;
pub(super) const MODIFIER: Field = bits(6, 8);
pub(super) const PRECISION: Field = bits(14, 3);
pub(super) const NON_UNIFORM: Field = bits(17, 1);
