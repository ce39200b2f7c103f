//! The formats of a buffer's numbers: reading, printing and measuring them.

use anyhow::{Context, Result};
use prismc_testkit::{Format, Number};
use serde::Deserialize;

use crate::bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(super) enum Numbers {
    Hex8,
    Hex16,
    Hex32,
    Hex64,
    UInt16,
    UInt32,
    UInt64,
    Int16,
    Int32,
    Int64,
    /// Written as its bits.
    Float16,
    Float32,
    Float64,
    Bool,
    Depth32,
}

impl Numbers {
    pub(super) fn size(self) -> usize {
        use Numbers::*;
        match self {
            Hex8 => 1,
            Hex16 | UInt16 | Int16 | Float16 => 2,
            Hex32 | UInt32 | Int32 | Float32 | Bool | Depth32 => 4,
            Hex64 | UInt64 | Int64 | Float64 => 8,
        }
    }

    pub(super) fn texel(self, channels: u32) -> Format {
        let number = match self {
            Numbers::Int16 | Numbers::Int32 | Numbers::Int64 => Number::Sint,
            Numbers::Float16 | Numbers::Float32 | Numbers::Float64 => Number::Float,
            Numbers::Depth32 => Number::Depth,
            _ => Number::Uint,
        };
        // As in Direct3D, only a lone 64-bit integer has a format of its own.
        if self.size() == 8 && (channels > 1 || number == Number::Float) {
            return Format::new(Number::Uint, 32, 2 * channels);
        }
        Format::new(number, 8 * self.size() as u32, channels)
    }

    pub(super) fn encode(self, word: &str) -> Result<Vec<u8>> {
        let float = || word.parse().ok().or_else(|| hexf_parse::parse_hexf64(word, false).ok());
        let bits = match (self, word) {
            (Numbers::Bool, "true" | "True") => Some(1),
            (Numbers::Bool, "false" | "False") => Some(0),
            (Numbers::Float32 | Numbers::Depth32, _) => {
                word.parse().ok().or_else(|| Some(float()? as f32)).map(|number| number.to_bits().into())
            }
            (Numbers::Float64, _) => float().map(f64::to_bits),
            _ => crate::script::integer(word).ok().map(|number| number as u64),
        };
        let bits = bits.with_context(|| format!("`{word}` is no {self:?}"))?;
        Ok(bits.to_le_bytes()[..self.size()].to_vec())
    }

    /// The bits of each number.
    pub(super) fn decode(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes.chunks(self.size()).map(bits::read)
    }

    pub(super) fn value(self, bits: u64) -> f64 {
        bits::float(bits, self.size())
    }

    pub(super) fn rank(self, bits: u64) -> i128 {
        bits::float_rank(bits, self.size())
    }

    pub(super) fn is_denormal(self, bits: u64) -> bool {
        let fraction_bits = match self {
            Numbers::Float16 => 10,
            Numbers::Float64 => 52,
            _ => 23,
        };
        self.rank(bits).abs() < 1 << fraction_bits
    }

    /// As the suite's own runner prints it.
    pub(super) fn show(self, bits: u64) -> String {
        use Numbers::*;

        match self {
            Hex8 | Hex16 | Hex32 | Hex64 | Float16 => format!("0x{bits:X}"),
            Int16 | Int32 | Int64 => bits::signed(bits, self.size()).to_string(),
            UInt16 | UInt32 | UInt64 | Bool => bits.to_string(),
            Float32 | Float64 | Depth32 => six_digits(self.value(bits)),
        }
    }
}

/// C's `%g`.
fn six_digits(number: f64) -> String {
    let rounded = format!("{number:.5e}");
    let Some((digits, Ok(exponent))) =
        rounded.split_once('e').map(|(digits, rest)| (digits, rest.parse::<i32>()))
    else {
        return rounded.to_lowercase();
    };
    let shortest = |text: &str| text.parse::<f64>().expect("it was printed").to_string();
    if (-4..6).contains(&exponent) {
        shortest(&rounded)
    } else {
        format!("{}e{exponent:+03}", shortest(digits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_in_c() {
        let printed = [1.5, 1234567.0, 0.00001, -0.0, f64::NEG_INFINITY, f64::NAN].map(six_digits);
        assert_eq!(printed, ["1.5", "1.23457e+06", "1e-05", "-0", "-inf", "nan"]);
    }
}
