//! The `Aon9` chunk of a `_4_0_level_9_x` shader.

use prismc_base::Result;
use prismc_d3d::d3dbc::Level9;
use prismc_d3d::d3dbc::level9::{BufferMapping, Conversion, SamplerMapping, ScalarMapping};
use prismc_ir::{Module, Number, Scalar};
use prismc_passes::direct3d9::level9::{Map, Row, Word};

use super::Options;

/// Writes a module that `prismc_passes::direct3d9::level9` and then the passes have prepared.
pub fn write_level9(module: &Module, map: &Map, options: Options) -> Result<Level9> {
    let position_offset = map.floats.iter().position(Option::is_none).map(|register| register as u16);
    let program = super::compile(module, options, position_offset)?;
    let mut buffers = Vec::<BufferMapping>::new();
    for (row, target) in map.floats.iter().zip(0..) {
        let Some(Row { buffer, register, numbers }) = *row else { continue };
        let conversions = numbers.map(conversion);
        let next =
            BufferMapping { buffer: buffer as u16, start: register as u16, count: 1, target, conversions };
        match buffers.last_mut() {
            Some(run)
                if next
                    == (BufferMapping {
                        start: run.start + run.count,
                        count: 1,
                        target: run.target + run.count,
                        ..*run
                    }) =>
            {
                run.count += 1;
            }
            _ => buffers.push(next),
        }
    }
    let scalar = |(&Word { buffer, offset }, target): (&Word, u16)| ScalarMapping {
        buffer: buffer as u16,
        register: (offset / 16) as u16,
        lane: (offset % 16 / 4) as u16,
        target,
    };
    let [loops, bools] = [&map.integers, &map.bools].map(|words| words.iter().zip(0..).map(scalar).collect());
    let sampler = |(pair, target): (&Option<(u32, u32)>, usize)| {
        pair.map(|(texture, sampler)| SamplerMapping {
            texture: texture as u8,
            sampler: sampler as u8,
            target: target as u8,
        })
    };
    let samplers = map.samplers.iter().zip(0..).filter_map(sampler).collect();
    Ok(Level9 { program, buffers, loops, bools, samplers, position_offset })
}

fn conversion(number: Number) -> Conversion {
    match number.scalar() {
        Scalar::Bool => Conversion::Bool,
        Scalar::I32 if number.is_signed_integer() => Conversion::Int,
        Scalar::I32 => Conversion::Uint,
        _ => Conversion::Float,
    }
}
