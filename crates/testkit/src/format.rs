//! Texel and vertex formats.

/// How a channel's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Float,
    Sint,
    Uint,
    Unorm,
    Snorm,
    /// A float that depth tests and comparing samplers can use.
    Depth,
}

/// One to four channels of one size, in the order red, green, blue, alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub number: Number,
    pub bits: u32,
    pub channels: u32,
}

impl Format {
    pub const FLOAT4: Format = Format::new(Number::Float, 32, 4);
    pub const UINT: Format = Format::new(Number::Uint, 32, 1);
    pub const DEPTH: Format = Format::new(Number::Depth, 32, 1);

    pub const fn new(number: Number, bits: u32, channels: u32) -> Self {
        Self { number, bits, channels }
    }

    /// The size of a texel in bytes.
    pub fn size(self) -> u32 {
        self.bits / 8 * self.channels
    }
}
