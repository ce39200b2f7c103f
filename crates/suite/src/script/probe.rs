//! The `probe` command: where it looks, and how it compares.

use anyhow::{Result, bail, ensure};
use prismc_testkit::Region;

use super::resource::{Name, VIEWS};
use super::words::{Words, float, integer};
use crate::bits;

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub(crate) resource: Name,
    /// `None` is all of it. In a buffer, `x` counts runs of values as long as the expected one.
    pub(crate) region: Option<Region>,
    pub(crate) scalar: Scalar,
    /// As bits.
    pub(crate) expected: Vec<u64>,
    /// In units of the last place.
    pub(crate) tolerance: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    F32,
    F64,
    I32,
    I64,
    U32,
    U64,
}

const TYPES: &[(&str, Scalar)] = &[
    ("f32", Scalar::F32),
    ("f64", Scalar::F64),
    ("i32", Scalar::I32),
    ("i64", Scalar::I64),
    ("u32", Scalar::U32),
    ("u64", Scalar::U64),
    ("r", Scalar::F32),
    ("rg", Scalar::F32),
    ("rgb", Scalar::F32),
    ("rgba", Scalar::F32),
    ("rd", Scalar::F64),
    ("ri", Scalar::I32),
    ("rgbai", Scalar::I32),
    ("ri64", Scalar::I64),
    ("rui", Scalar::U32),
    ("rgbaui", Scalar::U32),
    ("rui64", Scalar::U64),
];

impl Scalar {
    pub(crate) fn size(self) -> usize {
        if matches!(self, Scalar::F32 | Scalar::I32 | Scalar::U32) { 4 } else { 8 }
    }

    pub(crate) fn parse(self, word: &str) -> Result<u64> {
        Ok(match self {
            Scalar::F32 => float::<f32>(word)?.to_bits().into(),
            Scalar::F64 => float::<f64>(word)?.to_bits(),
            Scalar::I32 | Scalar::U32 => (integer(word)? as u32).into(),
            Scalar::I64 | Scalar::U64 => integer(word)? as u64,
        })
    }

    /// A value's place among its neighbours. Both zeros share one, and so do all NaNs.
    fn rank(self, bits: u64) -> i128 {
        const NAN_RANK: i128 = 1 << 100;
        match self {
            Scalar::F32 | Scalar::F64 if bits::float(bits, self.size()).is_nan() => NAN_RANK,
            Scalar::F32 | Scalar::F64 => bits::float_rank(bits, self.size()),
            Scalar::I32 | Scalar::I64 => bits::signed(bits, self.size()).into(),
            Scalar::U32 | Scalar::U64 => bits.into(),
        }
    }

    fn show(self, values: &[u64]) -> String {
        let show = |&bits: &u64| match self {
            Scalar::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Scalar::F64 => format!("{:?}", f64::from_bits(bits)),
            Scalar::U32 | Scalar::U64 if bits > 255 => format!("{bits:#x}"),
            _ => self.rank(bits).to_string(),
        };
        values.iter().map(show).collect::<Vec<_>>().join(", ")
    }
}

impl Probe {
    pub(super) fn parse(words: &mut Words) -> Result<Self> {
        let resource = words.pick(VIEWS).map_or(Ok(Name::FIRST_TARGET), |view| Name::parse(view, words))?;
        let region = if words.eat("all") { None } else { Some(parse_region(words.group()?)?) };
        let scalar = words.choose(TYPES)?;
        let expected = words.group()?.list(|words| scalar.parse(words.word()?))?;
        ensure!(!expected.is_empty(), "the probe expects nothing");
        Ok(Self { resource, region, scalar, expected, tolerance: words.count_or(0)? })
    }

    /// The bytes that it compares in each texel.
    pub(crate) fn size(&self) -> usize {
        self.expected.len() * self.scalar.size()
    }

    pub(crate) fn compare(&self, texel: &[u8]) -> Result<()> {
        let scalar = self.scalar;
        ensure!(texel.len() >= self.size(), "the probe has more values than the resource");

        let got: Vec<u64> = texel[..self.size()].chunks(scalar.size()).map(bits::read).collect();
        let distance = |(&got, &expected): (&u64, &u64)| scalar.rank(got).abs_diff(scalar.rank(expected));
        let worst = got.iter().zip(&self.expected).map(distance).max().unwrap_or(0);
        if worst <= self.tolerance.into() {
            return Ok(());
        }
        let is_near = matches!(scalar, Scalar::F32 | Scalar::F64) && worst < 1 << 16;
        let near = if is_near {
            format!(", {worst} ulps off where {} are allowed", self.tolerance)
        } else {
            "".into()
        };
        bail!("expected ({}), got ({}){near}", scalar.show(&self.expected), scalar.show(&got))
    }
}

fn parse_region(mut words: Words) -> Result<Region> {
    let texel = |x, y, z| Region { x, y, z, width: 1, height: 1 };
    Ok(match words.list(Words::count)?[..] {
        [x] => texel(x, 0, 0),
        [x, y] => texel(x, y, 0),
        [x, y, z] => texel(x, y, z),
        [x, y, right, bottom] if x < right && y < bottom => {
            Region { x, y, z: 0, width: right - x, height: bottom - y }
        }
        _ => bail!("a place is one to three coordinates, or a rectangle's left, top, right and bottom"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(probe: &str, got: f32) -> bool {
        Probe::parse(&mut Words::new(probe)).unwrap().compare(&got.to_le_bytes()).is_ok()
    }

    #[test]
    fn floats_compare_in_units_of_the_last_place() {
        assert!(!accepts("(0, 0) f32(1)", 1f32.next_up()));
        assert!(accepts("(0, 0) f32(1) 1", 1f32.next_up()));
        assert!(accepts("(0, 0) f32(0)", -0.0));
        assert!(!accepts("(0, 0) f32(1) 1000", -1.0));
    }

    #[test]
    fn nan_is_near_nothing_else() {
        assert!(!accepts("(0, 0) f32(inf) 0xffffffff", f32::NAN));
        assert!(accepts("(0, 0) f32(nan)", -f32::NAN));
    }

    #[test]
    fn a_probe_longer_than_the_texel_fails() {
        assert!(!accepts("(0, 0) f32(1, 0)", 1.0));
    }
}
