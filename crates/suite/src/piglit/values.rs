//! An argument's line: its position, its type and its numbers.

use anyhow::{Context, Result, bail, ensure};
use half::f16;

use crate::bits;

#[derive(Clone)]
pub(super) struct Argument {
    pub(super) position: usize,
    pub(super) is_buffer: bool,
    /// Without numbers, a buffer is `local` memory of its size, or a null pointer.
    pub(super) is_null: bool,
    scalar: Scalar,
    lanes: usize,
    length: usize,
    /// The bits of each lane of each element. There are none for `random`.
    numbers: Vec<u64>,
    tolerance: Tolerance,
}

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

#[derive(Clone, Copy)]
enum Tolerance {
    Absolute(f64),
    LastPlaces(u64),
}

const SCALARS: [(&str, Scalar); 11] = [
    ("char", Scalar::Signed(1)),
    ("uchar", Scalar::Unsigned(1)),
    ("short", Scalar::Signed(2)),
    ("ushort", Scalar::Unsigned(2)),
    ("int", Scalar::Signed(4)),
    ("uint", Scalar::Unsigned(4)),
    ("long", Scalar::Signed(8)),
    ("ulong", Scalar::Unsigned(8)),
    ("half", Scalar::Float(2)),
    ("float", Scalar::Float(4)),
    ("double", Scalar::Float(8)),
];

impl Scalar {
    fn size(self) -> usize {
        let (Scalar::Signed(size) | Scalar::Unsigned(size) | Scalar::Float(size)) = self;
        size
    }

    fn parse(self, word: &str) -> Result<u64> {
        let word = word.to_ascii_lowercase();
        let (sign, digits) =
            word.strip_prefix('-').map_or((1, word.trim_start_matches('+')), |digits| (-1, digits));
        let integer = match digits.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16),
            None => digits.parse(),
        };
        let float = || match integer.clone() {
            Ok(integer) => Ok(f64::from(sign) * integer as f64),
            Err(_) => word
                .parse()
                .or_else(|_| hexf_parse::parse_hexf64(&word, false))
                .with_context(|| format!("`{word}` is no number")),
        };
        Ok(match self {
            Scalar::Float(2) => f16::from_f64(float()?).to_bits().into(),
            Scalar::Float(4) => (float()? as f32).to_bits().into(),
            Scalar::Float(_) => float()?.to_bits(),
            _ => {
                (i128::from(sign) * integer.clone().with_context(|| format!("`{word}` is no integer"))?)
                    as u64
                    & u64::MAX >> (64 - 8 * self.size())
            }
        })
    }

    fn float(self, bits: u64) -> Option<f64> {
        matches!(self, Scalar::Float(_)).then(|| bits::float(bits, self.size()))
    }

    /// An integer's value, or a float's place in the order of all floats.
    fn rank(self, bits: u64) -> i128 {
        match self {
            Scalar::Signed(size) => bits::signed(bits, size).into(),
            Scalar::Unsigned(_) => bits.into(),
            Scalar::Float(size) => bits::float_rank(bits, size),
        }
    }

    fn show(self, bits: u64) -> String {
        self.float(bits).map_or_else(|| self.rank(bits).to_string(), |float| format!("{float:?}"))
    }
}

impl Argument {
    pub(super) fn parse(text: &str) -> Result<Argument> {
        let (text, tolerance) = text.split_once("tolerance").unwrap_or((text, "0"));
        let tolerance = match tolerance.trim().strip_suffix("ulp") {
            Some(places) => Tolerance::LastPlaces(places.trim().parse()?),
            None => Tolerance::Absolute(tolerance.trim().parse()?),
        };
        let mut words = text.split_whitespace().peekable();
        let (position, is_buffer) =
            (words.next().context("no position")?.parse()?, words.next_if_eq(&"buffer").is_some());
        let ty = words.next().context("no type")?;
        let (ty, length) = ty.strip_suffix(']').and_then(|ty| ty.split_once('[')).unwrap_or((ty, "1"));
        let (name, lanes) = ty.split_at(ty.trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
        let scalar =
            SCALARS.iter().find(|row| row.0 == name).with_context(|| format!("`{ty}` is no type"))?.1;
        let (lanes, length): (usize, usize) =
            (if lanes.is_empty() { 1 } else { lanes.parse()? }, length.parse()?);
        let mut special = |wanted: &str| words.next_if(|word| word.eq_ignore_ascii_case(wanted)).is_some();
        let (is_null, is_random, repeats) = (special("null"), special("random"), special("repeat"));
        let numbers = words.map(|word| scalar.parse(word)).collect::<Result<Vec<_>>>()?;
        ensure!(
            is_null || is_random || repeats || numbers.len() == lanes * length,
            "the count of numbers is wrong"
        );
        let numbers = numbers.into_iter().cycle().take(lanes * length).collect();
        Ok(Argument { position, is_buffer, is_null, scalar, lanes, length, numbers, tolerance })
    }

    /// A vector of three takes the room of four.
    pub(super) fn size(&self) -> usize {
        self.length * self.lanes.next_power_of_two() * self.scalar.size()
    }

    fn range(&self, index: usize) -> std::ops::Range<usize> {
        let start =
            (index / self.lanes * self.lanes.next_power_of_two() + index % self.lanes) * self.scalar.size();
        start..start + self.scalar.size()
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size()];
        for (index, number) in self.numbers.iter().enumerate() {
            bytes[self.range(index)].copy_from_slice(&number.to_le_bytes()[..self.scalar.size()]);
        }
        bytes
    }

    pub(super) fn compare(&self, bytes: &[u8]) -> Result<()> {
        for (index, &wanted) in self.numbers.iter().enumerate() {
            let found = bits::read(&bytes[self.range(index)]);
            let steps = self.scalar.rank(found).abs_diff(self.scalar.rank(wanted));
            let is_right = match (self.scalar.float(found).zip(self.scalar.float(wanted)), self.tolerance) {
                (Some((found, wanted)), _) if found.is_nan() || wanted.is_nan() => {
                    found.is_nan() && wanted.is_nan()
                }
                (_, Tolerance::LastPlaces(places)) => steps <= places.into(),
                (Some((found, wanted)), Tolerance::Absolute(bound)) => {
                    found == wanted || (found - wanted).abs() <= bound
                }
                (None, Tolerance::Absolute(bound)) => steps as f64 <= bound,
            };
            if !is_right {
                bail!(
                    "number {index} of argument {} is {}, not {}",
                    self.position,
                    self.scalar.show(found),
                    self.scalar.show(wanted)
                );
            }
        }
        Ok(())
    }
}
