//! `printf` and `errorf`, which are stored as custom data.

use super::read::read_operand;
use super::write::write_operand;
use super::{DataClass, Instruction, Opcode, Operand};
use crate::{Chunk, Tag};

/// What the debug layer is to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Message {
    pub(crate) is_error: bool,
    pub(crate) format: Vec<u8>,
    pub(crate) arguments: Vec<Operand>,
}

/// The debug layer's numbers for a shader's messages and errors.
const MESSAGE_IDS: [u32; 2] = [0x200102, 0x200103];
const PRINTF_FORMAT: u32 = 1;

impl Message {
    pub(crate) fn from_instruction(instruction: &Instruction) -> Option<Message> {
        if instruction.opcode != Opcode::CustomData || instruction.get() != Some(DataClass::Message) {
            return None;
        }
        let bytes: Vec<u8> = instruction.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let chunk = Chunk::new(Tag::SHEX, bytes);
        let mut reader = chunk.reader();
        let [id, _style, length, count, _words] = reader.words().ok()?;
        let arguments = (0..count).map(|_| read_operand(&mut reader, false).ok()).collect::<Option<_>>()?;
        let format = reader.bytes(length as usize).ok()?.to_vec();
        Some(Message { is_error: id == MESSAGE_IDS[1], format, arguments })
    }

    pub(crate) fn to_instruction(&self) -> Instruction {
        let mut operands = Vec::new();
        self.arguments.iter().for_each(|operand| write_operand(operand, &mut operands));
        let mut text = self.format.clone();
        text.resize((text.len() + 1).next_multiple_of(4), 0);
        Instruction::new(Opcode::CustomData, [])
            .with(DataClass::Message)
            .with_words([MESSAGE_IDS[usize::from(self.is_error)], PRINTF_FORMAT])
            .with_words([self.format.len(), self.arguments.len(), operands.len()].map(|length| length as u32))
            .with_words(operands)
            .with_words(text.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)))
    }
}
