//! The `SFI0` chunk: the optional features that a shader needs of its device.

use bitflags::bitflags;
use prismc_base::{Model, Result, Stage};

use crate::code::{File, GlobalFlags, Instruction, Opcode, Program, SystemName, UavFlags};
use crate::{Chunk, Tag};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u64 {
        const DOUBLES = 1;
        const RAW_AND_STRUCTURED_BUFFERS = 1 << 1;
        const UAVS_AT_EVERY_STAGE = 1 << 2;
        const UAV_SLOTS_64 = 1 << 3;
        const MINIMUM_PRECISION = 1 << 4;
        const DOUBLE_EXTENSIONS = 1 << 5;
        const SHADER_EXTENSIONS = 1 << 6;
        const LEVEL_9_COMPARISON_FILTERING = 1 << 7;
        const TILED_RESOURCES = 1 << 8;
        const STENCIL_REFERENCE = 1 << 9;
        const INNER_COVERAGE = 1 << 10;
        /// A typed load from a UAV whose texels are more than one 32-bit lane. The code doesn't show it.
        const TYPED_UAV_LOAD_FORMATS = 1 << 11;
        const RASTERIZER_ORDERED_VIEWS = 1 << 12;
        const ARRAY_INDEX_FROM_ANY_STAGE = 1 << 13;
    }
}

const GLOBAL_FLAGS: [(GlobalFlags, Features); 5] = [
    (GlobalFlags::DOUBLES, Features::DOUBLES),
    (GlobalFlags::RAW_AND_STRUCTURED_BUFFERS, Features::RAW_AND_STRUCTURED_BUFFERS),
    (GlobalFlags::MINIMUM_PRECISION, Features::MINIMUM_PRECISION),
    (GlobalFlags::DOUBLE_EXTENSIONS, Features::DOUBLE_EXTENSIONS),
    (GlobalFlags::SHADER_EXTENSIONS, Features::SHADER_EXTENSIONS),
];

/// The UAV registers that every Direct3D 11 device has.
const BASIC_UAV_SLOTS: u32 = 8;

impl Features {
    /// The features that the code shows it needs.
    pub fn of(program: &Program) -> Features {
        let flags = program.global_flags();
        let declared = GLOBAL_FLAGS.iter().filter(|row| flags.contains(row.0)).map(|row| row.1);
        declared.chain(program.instructions.iter().map(|each| Self::of_instruction(program, each))).collect()
    }

    fn of_instruction(program: &Program, instruction: &Instruction) -> Features {
        let when = |condition: bool, features| if condition { features } else { Features::empty() };
        let file = instruction.operands.first().map(|operand| operand.file);
        match instruction.opcode {
            Opcode::DclUavTyped | Opcode::DclUavRaw | Opcode::DclUavStructured => {
                let flags = instruction.get::<UavFlags>().unwrap_or_default();
                let is_high =
                    program.model < Model(5, 1) && instruction.operands[0].values[0] >= BASIC_UAV_SLOTS;
                when(flags.contains(UavFlags::RASTERIZER_ORDERED), Self::RASTERIZER_ORDERED_VIEWS)
                    | when(!matches!(program.stage, Stage::Pixel | Stage::Compute), Self::UAVS_AT_EVERY_STAGE)
                    | when(is_high, Self::UAV_SLOTS_64)
            }
            Opcode::DclOutputSiv if program.stage != Stage::Geometry => {
                let indices =
                    [SystemName::RenderTargetArrayIndex as u32, SystemName::ViewportArrayIndex as u32];
                when(indices.contains(&instruction.words[0]), Self::ARRAY_INDEX_FROM_ANY_STAGE)
            }
            Opcode::DclOutput => when(file == Some(File::OutputStencilReference), Self::STENCIL_REFERENCE),
            Opcode::DclInput => when(file == Some(File::InnerCoverage), Self::INNER_COVERAGE),
            opcode => when(opcode >= Opcode::Gather4Feedback, Self::TILED_RESOURCES),
        }
    }

    pub fn read(chunk: &Chunk<'_>) -> Result<Features> {
        Ok(Self::from_bits_retain(u64::from_le_bytes(chunk.reader().array()?)))
    }

    pub fn write(self) -> Chunk<'static> {
        Chunk::new(Tag::SFI0, self.bits().to_le_bytes().to_vec())
    }
}
