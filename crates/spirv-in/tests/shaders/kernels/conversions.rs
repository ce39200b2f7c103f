//! Conversions between all types, with saturation and each rounding.

use std::cmp::Ordering;

use super::formulas::{Float, Integer, assert_none, evaluate};

const ROUNDINGS: [&str; 4] = ["rte", "rtz", "rtp", "rtn"];

/// A float or an integer, either of which may have more digits than the other.
#[derive(Clone, Copy, Debug)]
enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    fn to_integer(self, rounding: &str) -> i128 {
        match (self, rounding) {
            (Number::Whole(whole), _) => whole,
            (Number::Real(real), "rte") => real.round_ties_even() as i128,
            (Number::Real(real), "rtp") => real.ceil() as i128,
            (Number::Real(real), "rtn") => real.floor() as i128,
            (Number::Real(real), _) => real as i128,
        }
    }

    fn to_float(self, to: Float, rounding: &str) -> f64 {
        let near = match self {
            Number::Whole(whole) if to == Float::Single => (whole as f32).into(),
            Number::Whole(whole) => to.round(whole as f64),
            Number::Real(real) => to.round(real),
        };
        let side = match self {
            Number::Whole(whole) => Some((near as i128).cmp(&whole)),
            Number::Real(real) => near.partial_cmp(&real),
        };
        let outward = if near.is_sign_negative() { Ordering::Less } else { Ordering::Greater };
        let is_wrong = match rounding {
            "rtz" => side == Some(outward),
            "rtp" => side == Some(Ordering::Less),
            "rtn" => side == Some(Ordering::Greater),
            _ => false,
        };
        match is_wrong {
            false => near,
            true if side == Some(outward) => to.value(to.bits(near) - 1),
            true => to.value(to.bits(near) + 1),
        }
    }
}

fn check(names: (&str, &str), samples: &[(Number, u64)], faults: &mut Vec<(String, String)>) {
    let integers = || Integer::all().flat_map(|to| ROUNDINGS.map(|rounding| (to, rounding)));
    let floats = || Float::ALL.into_iter().flat_map(|to| ROUNDINGS.map(|rounding| (to, rounding)));
    let expressions: Vec<String> = integers()
        .map(|(to, rounding)| format!("convert_{}_sat_{rounding}(x)", to.name))
        .chain(floats().map(|(to, rounding)| to.as_bits(&format!("convert_{}_{rounding}(x)", to.names().0))))
        .collect();
    let rows: Vec<_> = samples.iter().map(|&(_, bits)| [bits; 3]).collect();
    for (&(number, _), results) in samples.iter().zip(evaluate(names, &expressions, &rows)) {
        let mut results = expressions.iter().zip(results);
        let mut compare = |expression: &str, found: String, wanted: String| {
            if found != wanted {
                faults.push((
                    format!("{} {expression}", names.0),
                    format!("{number:?} gives {found}, not {wanted}"),
                ));
            }
        };
        for ((to, rounding), (expression, found)) in integers().zip(&mut results) {
            compare(
                expression,
                to.wrap(found.into()).to_string(),
                to.clamp(number.to_integer(rounding)).to_string(),
            );
        }
        for ((to, rounding), (expression, found)) in floats().zip(results) {
            let wanted = number.to_float(to, rounding);
            if !to.is_subnormal(wanted) {
                compare(expression, format!("{:?}", to.value(found)), format!("{wanted:?}"));
            }
        }
    }
}

#[test]
fn integers_saturate_and_round() {
    let mut faults = Vec::new();
    for ty in Integer::all() {
        let between_floats = [2049, 2051, -2051, 65519, 65520, (1 << 24) + 1, -(1 << 24) - 3, (1 << 53) + 3];
        let samples = ty.samples().into_iter().chain(between_floats.map(|whole| ty.wrap(whole)));
        let samples: Vec<_> = samples.map(|whole| (Number::Whole(whole), whole as u64)).collect();
        check((ty.name, ty.name), &samples, &mut faults);
    }
    assert_none(faults);
}

#[test]
fn floats_saturate_and_round() {
    let mut faults = Vec::new();
    for ty in Float::ALL {
        let bounds = [7, 8, 15, 16, 31, 32, 63, 64].map(|power| 2f64.powi(power));
        let others = [
            0.0,
            0.1,
            0.5,
            1.5,
            2.5,
            127.5,
            255.5,
            2049.0,
            2051.0,
            65519.0,
            1e9,
            1e30,
            1e300,
            1e-30,
            f64::NAN,
        ];
        let samples =
            bounds.into_iter().chain(bounds.map(|bound| ty.value(ty.bits(bound) - 1))).chain(others);
        let samples =
            samples.flat_map(|real| [real, -real]).map(|real| (Number::Real(ty.round(real)), ty.bits(real)));
        check(ty.names(), &samples.collect::<Vec<_>>(), &mut faults);
    }
    assert_none(faults);
}
