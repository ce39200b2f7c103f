use prismc_base::{Model, Profile, Stage};
use prismc_ir::{Builder, Module, Op, Scalar, Type, Value};

/// The bits of what `build` gives, if that is a constant.
fn folded(build: impl FnOnce(&mut Builder<'_>) -> Value) -> Option<u64> {
    let mut module = Module::new(Profile::new(Stage::Pixel, Model(5, 0)));
    let mut builder = Builder::new(&mut module, "main");
    let value = build(&mut builder);
    builder.known(value)
}

fn integers(op: Op, operands: &[i32]) -> i32 {
    let bits = folded(|builder| {
        let operands: Vec<_> = operands.iter().map(|&operand| builder.u32(operand as u32)).collect();
        builder.apply(op, &operands)
    });
    bits.unwrap() as i32
}

fn floats(op: Op, operands: &[f64]) -> f32 {
    let bits = folded(|builder| {
        let operands: Vec<_> = operands.iter().map(|&operand| builder.float(Type::F32, operand)).collect();
        builder.apply(op, &operands)
    });
    f32::from_bits(bits.unwrap() as u32)
}

fn converted(op: Op, number: f64) -> u32 {
    let bits = folded(|builder| {
        let number = builder.float(Type::F32, number);
        builder.convert(op, number, Scalar::I32)
    });
    bits.unwrap() as u32
}

#[test]
fn integers_have_direct3ds_corner_cases() {
    assert_eq!(integers(Op::Shl, &[1, 33]), 2);
    assert_eq!(integers(Op::SShr, &[-8, 1]), -4);
    assert_eq!(integers(Op::SDiv, &[i32::MIN, -1]), i32::MIN);
    assert_eq!(integers(Op::SRem, &[-7, 2]), -1);
    assert_eq!(integers(Op::SFindHigh, &[-1]), -1);
    assert_eq!(integers(Op::SBitExtract, &[0xf0, 4, 4]), -1);
    assert_eq!(integers(Op::BitInsert, &[0xff, 0, 2, 4]), 0xc3);
}

#[test]
fn floats_have_direct3ds_corner_cases() {
    assert_eq!(floats(Op::FMin, &[f64::NAN, 2.0]), 2.0);
    assert_eq!(floats(Op::Saturate, &[f64::NAN]), 0.0);
    assert_eq!(floats(Op::Round, &[2.5]), 2.0);
    assert_eq!(floats(Op::FMulLegacy, &[0.0, f64::INFINITY]), 0.0);
    assert_eq!(floats(Op::SmoothStep, &[1.0, 3.0, 2.0]), 0.5);
}

#[test]
fn conversions_clamp() {
    assert_eq!(converted(Op::FToU, -1.0), 0);
    assert_eq!(converted(Op::FToS, 1e20), i32::MAX as u32);
    assert_eq!(converted(Op::FToS, f64::NAN), 0);
    assert_eq!(converted(Op::PackHalf, 1e20), 0x7bff);
}

#[test]
fn a_product_with_zero_folds_only_where_it_may_be_inexact() {
    let product = |inexact| {
        folded(|builder| {
            builder.inexact = inexact;
            let unknown = builder.parameter(Type::F32, None);
            builder.with_float(Op::FMul, unknown, 0.0)
        })
    };
    assert_eq!((product(false), product(true)), (None, Some(0)));
}
