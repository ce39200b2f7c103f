//! The functions of floats against the host's, at special values and ordinary ones.

use std::f64::consts::PI;

use super::formulas::{Float, assert_none, evaluate};

type Function = (&'static str, fn(f64, f64) -> f64);

const EXACT: &[Function] = &[
    ("fabs(x)", |x, _| x.abs()),
    ("ceil(x)", |x, _| x.ceil()),
    ("floor(x)", |x, _| x.floor()),
    ("trunc(x)", |x, _| x.trunc()),
    ("rint(x)", |x, _| x.round_ties_even()),
    ("round(x)", |x, _| x.round()),
    ("copysign(x, y)", f64::copysign),
    ("fmax(x, y)", f64::max),
    ("fmin(x, y)", f64::min),
    ("maxmag(x, y)", |x, y| {
        if x.abs() > y.abs() {
            x
        } else if y.abs() > x.abs() {
            y
        } else {
            x.max(y)
        }
    }),
    ("minmag(x, y)", |x, y| {
        if x.abs() < y.abs() {
            x
        } else if y.abs() < x.abs() {
            y
        } else {
            x.min(y)
        }
    }),
    ("fdim(x, y)", libm::fdim),
    ("fmod(x, y)", |x, y| x % y),
    ("remainder(x, y)", libm::remainder),
    ("(remquo(x, y, &count), isfinite(x) && fabs(y) > 0 ? count % 8 : 0)", |x, y| {
        (libm::remquo(x, y).1 % 8).into()
    }),
    ("frexp(x, &count)", |x, _| libm::frexp(x).0),
    ("(frexp(x, &count), count)", |x, _| libm::frexp(x).1.into()),
    ("ldexp(x, -3)", |x, _| x / 8.0),
    ("logb(x)", |x, _| if x.is_normal() { libm::ilogb(x).into() } else { x.abs().log2() }),
    ("modf(x, &second)", |x, _| libm::modf(x).0),
    ("(modf(x, &second), second)", |x, _| x.trunc()),
    ("(fract(x, &second), second)", |x, _| x.floor()),
    ("sign(x)", |x, _| if x.abs() > 0.0 { x.signum() } else { 0.0 }),
    ("step(x, y)", |x, y| if y < x { 0.0 } else { 1.0 }),
    ("isnan(x) + 2 * isinf(x)", |x, _| f64::from(x.is_nan()) + 2.0 * f64::from(x.is_infinite())),
    ("isfinite(x) + 2 * isnormal(x)", |x, _| f64::from(x.is_finite()) + 2.0 * f64::from(x.is_normal())),
    ("signbit(x)", |x, _| x.is_sign_negative().into()),
    ("islessgreater(x, y)", |x, y| x.partial_cmp(&y).is_some_and(|order| order.is_ne()).into()),
    ("isunordered(x, y)", |x, y| x.partial_cmp(&y).is_none().into()),
    ("x != y", |x, y| (x != y).into()),
];

/// These rest on division and square roots alone.
const ALGEBRAIC: &[Function] = &[
    ("sqrt(x)", |x, _| x.sqrt()),
    ("rsqrt(x)", |x, _| x.sqrt().recip()),
    ("hypot(x, y)", f64::hypot),
    ("degrees(x)", |x, _| x.to_degrees()),
    ("radians(x)", |x, _| x.to_radians()),
];

const TRANSCENDENTAL: &[Function] = &[
    ("exp(x)", |x, _| x.exp()),
    ("exp2(x)", |x, _| x.exp2()),
    ("exp10(x)", |x, _| 10f64.powf(x)),
    ("expm1(x)", |x, _| x.exp_m1()),
    ("log(x)", |x, _| x.ln()),
    ("log2(x)", |x, _| x.log2()),
    ("log10(x)", |x, _| x.log10()),
    ("log1p(x)", |x, _| x.ln_1p()),
    ("pow(x, y)", f64::powf),
    ("pown(x, 3)", |x, _| x.powi(3)),
    ("pown(x, -2)", |x, _| x.powi(-2)),
    ("rootn(x, 3)", |x, _| x.cbrt()),
    ("cbrt(x)", |x, _| x.cbrt()),
    ("sinh(x)", |x, _| x.sinh()),
    ("cosh(x)", |x, _| x.cosh()),
    ("tanh(x)", |x, _| x.tanh()),
    ("asinh(x)", |x, _| libm::asinh(x)),
    ("acosh(x)", |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
    ("atanh(x)", |x, _| libm::atanh(x)),
    ("asin(x)", |x, _| x.asin()),
    ("acos(x)", |x, _| x.acos()),
    ("atan(x)", |x, _| x.atan()),
    ("atan2(x, y)", f64::atan2),
    ("atan2pi(x, y)", |x, y| x.atan2(y) / PI),
];

/// Their error is absolute, and their operand is kept small.
const PERIODIC: &[Function] = &[
    ("sin(fmod(x, 64))", |x, _| (x % 64.0).sin()),
    ("cos(fmod(x, 64))", |x, _| (x % 64.0).cos()),
    ("(sincos(fmod(x, 64), &second), second)", |x, _| (x % 64.0).cos()),
    ("tan(fmod(x, 1))", |x, _| (x % 1.0).tan()),
    ("sinpi(x)", |x, _| (x % 2.0 * PI).sin()),
    ("cospi(x)", |x, _| (x % 2.0 * PI).cos()),
];

const MAGNITUDES: [f64; 19] = [
    0.0,
    1e-20,
    1e-3,
    0.1,
    0.24,
    0.3,
    0.5,
    0.9,
    1.0,
    1.01,
    1.5,
    2.0,
    2.5,
    3.0,
    7.3,
    30.25,
    5000.0,
    1e20,
    f64::INFINITY,
];

/// `bound` gives the largest error for a type and a right answer.
fn check(functions: &[Function], bound: fn(Float, f64) -> f64) {
    let mut faults = Vec::new();
    for ty in Float::ALL {
        let samples: Vec<u64> =
            MAGNITUDES.iter().flat_map(|&x| [x, -x]).chain([f64::NAN]).map(|x| ty.bits(x)).collect();
        let rows: Vec<_> = samples.iter().flat_map(|&x| samples.iter().map(move |&y| [x, y, 0])).collect();
        let expressions: Vec<_> = functions.iter().map(|row| ty.as_bits(row.0)).collect();
        for (row, results) in rows.iter().zip(evaluate(ty.names(), &expressions, &rows)) {
            let [x, y, _] = row.map(|bits| ty.value(bits));
            for (&(expression, reference), found) in functions.iter().zip(results) {
                let (found, wanted) = (ty.value(found), ty.round(reference(x, y)));
                let is_near = wanted.is_finite() && (found - wanted).abs() <= bound(ty, wanted.abs());
                if !(found == wanted
                    || found.is_nan() && wanted.is_nan()
                    || is_near
                    || ty.is_subnormal(wanted))
                {
                    let fault = format!("{x:?}, {y:?} give {found:?}, not {wanted:?}");
                    faults.push((format!("{} {expression}", ty.names().0), fault));
                }
            }
        }
    }
    assert_none(faults);
}

fn epsilon(ty: Float) -> f64 {
    ty.value(ty.bits(1.0) + 1) - 1.0
}

#[test]
fn some_are_exact() {
    check(EXACT, |_, _| 0.0);
}

#[test]
fn the_algebraic_ones_are_within_a_few_places() {
    check(ALGEBRAIC, |ty, wanted| 4.0 * epsilon(ty) * wanted);
}

/// Vulkan's inverse tangent may be 4096 places off, which bounds all of these.
#[test]
fn the_transcendental_ones_have_their_special_values_and_vulkans_precision() {
    check(TRANSCENDENTAL, |ty, wanted| wanted * if ty == Float::Half { 2.0 } else { 4096.0 } * epsilon(ty));
}

#[test]
fn the_periodic_ones_have_vulkans_precision() {
    check(PERIODIC, |ty, _| if ty == Float::Half { 2.0 } else { 4096.0 } * epsilon(ty));
}
