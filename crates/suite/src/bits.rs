//! The bits of a number of `size` bytes, as each format of tests compares them.

/// From little-endian bytes.
pub(crate) fn read(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub(crate) fn signed(bits: u64, size: usize) -> i64 {
    let unused = 64 - 8 * size;
    (bits << unused) as i64 >> unused
}

pub(crate) fn float(bits: u64, size: usize) -> f64 {
    match size {
        2 => half::f16::from_bits(bits as u16).into(),
        8 => f64::from_bits(bits),
        _ => f32::from_bits(bits as u32).into(),
    }
}

/// A float's place among its neighbours. Both zeros share one.
pub(crate) fn float_rank(bits: u64, size: usize) -> i128 {
    let sign = 1 << (8 * size - 1);
    if bits & sign == 0 { bits.into() } else { -i128::from(bits ^ sign) }
}
