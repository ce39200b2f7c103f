//! Evaluates expressions of OpenCL C on the device.

use half::f16;
use prismc_base::Stage;
use prismc_testkit::{Device, Format, Pass, Resource, Role, Shader, Shape, Vulkan, Work, validate};

use super::{build, compile};

#[derive(Clone, Copy)]
pub(crate) struct Integer {
    pub(crate) name: &'static str,
    pub(crate) width: u32,
    pub(crate) is_signed: bool,
}

impl Integer {
    pub(crate) fn all() -> impl Iterator<Item = Integer> {
        let names = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
        (0..).zip(names).map(|(index, name)| Integer {
            name,
            width: 8 << (index / 2),
            is_signed: index % 2 == 0,
        })
    }

    pub(crate) fn least(self) -> i128 {
        if self.is_signed { -1 << (self.width - 1) } else { 0 }
    }

    pub(crate) fn most(self) -> i128 {
        self.least() + (1 << self.width) - 1
    }

    pub(crate) fn wrap(self, number: i128) -> i128 {
        number.wrapping_sub(self.least()).rem_euclid(1 << self.width) + self.least()
    }

    pub(crate) fn clamp(self, number: i128) -> i128 {
        number.clamp(self.least(), self.most())
    }

    pub(crate) fn samples(self) -> Vec<i128> {
        let (least, most) = (self.least(), self.most());
        let samples =
            [0, 1, 3, -1, -2, least, least + 1, most, most - 1, most / 2 + 1, 0x1234_5678_9abc_def1];
        samples
            .into_iter()
            .chain([1 << (self.width / 2), -0x0fed_cba9_8765_4321])
            .map(|x| self.wrap(x))
            .collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Float {
    Half,
    Single,
    Double,
}

impl Float {
    pub(crate) const ALL: [Float; 3] = [Float::Half, Float::Single, Float::Double];

    /// Its name, and that of the unsigned integer of its size.
    pub(crate) fn names(self) -> (&'static str, &'static str) {
        [("half", "ushort"), ("float", "uint"), ("double", "ulong")][self as usize]
    }

    /// Of the nearest number.
    pub(crate) fn bits(self, number: f64) -> u64 {
        match self {
            Float::Half => f16::from_f64(number).to_bits().into(),
            Float::Single => (number as f32).to_bits().into(),
            Float::Double => number.to_bits(),
        }
    }

    pub(crate) fn value(self, bits: u64) -> f64 {
        match self {
            Float::Half => f16::from_bits(bits as u16).into(),
            Float::Single => f32::from_bits(bits as u32).into(),
            Float::Double => f64::from_bits(bits),
        }
    }

    pub(crate) fn round(self, number: f64) -> f64 {
        self.value(self.bits(number))
    }

    /// Vulkan lets a device take these for zero.
    pub(crate) fn is_subnormal(self, number: f64) -> bool {
        let least = [f16::MIN_POSITIVE.into(), f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE][self as usize];
        number != 0.0 && number.abs() < least
    }

    /// An expression of this type, as its bits.
    pub(crate) fn as_bits(self, expression: &str) -> String {
        format!("as_{}(({})({expression}))", self.names().1, self.names().0)
    }
}

/// For each row of operands, the bits of each expression. Those may name the operands `x`, `y` and `z`, which have
/// the type `ty` and the bits of a `bits`, and have the variables `second` and `count` for a second result.
pub(crate) fn evaluate((ty, bits): (&str, &str), expressions: &[String], rows: &[[u64; 3]]) -> Vec<Vec<u64>> {
    let stores: String = expressions.iter().map(|expression| format!("*out++ = {expression};\n")).collect();
    let source = format!(
        "#define OPERAND(n) as_{ty}(({bits})in[3 * get_global_id(0) + n])
        typedef {ty} T;
        kernel void formulas(global ulong *out, global const ulong *in) {{
            T x = OPERAND(0), y = OPERAND(1), z = OPERAND(2), second;
            int count;
            out += get_global_id(0) * {};
            {stores}
        }}",
        expressions.len()
    );
    let module = compile(&build(&source, "-O0"), &[]).unwrap().code;
    validate(&module).unwrap();

    let mut device = Vulkan::open().unwrap();
    let operands = rows.as_flattened().iter().flat_map(|operand| operand.to_le_bytes()).collect();
    let buffers = [vec![0; 8 * rows.len() * expressions.len()], operands].map(|data| {
        let shape = Shape::Raw(data.len() as u32);
        device.create(&Resource { role: Role::Write, format: Format::UINT, shape, data }).unwrap()
    });
    let mut push_constants = vec![0; 16];
    push_constants.extend(buffers.iter().flat_map(|&buffer| device.address(buffer).unwrap().to_le_bytes()));
    let (shaders, work) =
        (vec![Shader::new(Stage::Compute, module)], Work::Dispatch([rows.len() as u32, 1, 1]));
    device.run(&Pass { shaders, bindings: Vec::new(), push_constants, work }).unwrap();
    let bytes = device.read_buffer(buffers[0]).unwrap();
    let results: Vec<u64> = bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect();
    results.chunks(expressions.len()).map(<[u64]>::to_vec).collect()
}

/// Shows the first fault of each subject.
pub(crate) fn assert_none(mut faults: Vec<(String, String)>) {
    faults.sort_by(|one, other| one.0.cmp(&other.0));
    faults.dedup_by(|one, other| one.0 == other.0);
    let lines: Vec<String> = faults.iter().map(|(subject, fault)| format!("{subject}: {fault}")).collect();
    assert!(lines.is_empty(), "{}", lines.join("\n"));
}
