//! What geometry, mesh and amplification shaders put out.

use prismc_ir::{Instruction, Op, Value};
use spirv::{Capability, Op as Spv};

use super::{NO_VALUE, index_detail};
use crate::binary::Id;
use crate::interface::variables;
use crate::writer::Writer;

pub(super) fn write(writer: &mut Writer<'_>, instruction: &Instruction, operands: &[Value]) -> Id {
    let (stream, is_emit) = (index_detail(instruction), instruction.op == Op::Emit);
    match instruction.op {
        Op::Emit | Op::Cut if stream == 0 => {
            writer.out.effect(if is_emit { Spv::EmitVertex } else { Spv::EndPrimitive }, &[]);
        }
        Op::Emit | Op::Cut => {
            writer.out.require(Capability::GeometryStreams);
            let stream = writer.out.u32(stream);
            writer
                .out
                .effect(if is_emit { Spv::EmitStreamVertex } else { Spv::EndStreamPrimitive }, &[stream]);
        }
        Op::SetMeshOutputs => {
            let counts = writer.ids(operands);
            writer.out.effect(Spv::SetMeshOutputsEXT, &counts);
        }
        _ => {
            let mut words = writer.ids(&operands[..3]);
            words.extend(operands[3].variable().map(|payload| variables::declared(writer, payload).id));
            writer.out.effect(Spv::EmitMeshTasksEXT, &words);
            // That ends the block, and the rest of the region goes into one that nothing reaches.
            let rest = writer.out.id();
            writer.out.begin_block(rest);
        }
    }
    NO_VALUE
}
