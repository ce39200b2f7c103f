//! Instructions to tokens.

use super::tokens::*;
use super::{Instruction, Opcode, Operand, Program, ReturnType, Selection};
use crate::Keyword;

impl Program {
    /// The data of a `SHDR` or `SHEX` chunk.
    pub fn write(&self) -> Vec<u8> {
        let mut tokens = Vec::with_capacity(8 * self.instructions.len());
        self.instructions.iter().for_each(|instruction| instruction.write(&mut tokens));
        self.write_around(&tokens)
    }

    /// The data of a chunk with this stage and model, and those tokens for its instructions.
    pub(crate) fn write_around(&self, tokens: &[u32]) -> Vec<u8> {
        let header = [self.version_token(), tokens.len() as u32 + 2];
        header.iter().chain(tokens).map(|token| token.to_le_bytes()).collect::<Vec<_>>().into_flattened()
    }

    /// The first token, which names the stage and the model.
    pub fn version_token(&self) -> u32 {
        let stage = STAGES.iter().position(|&stage| stage == self.stage).expect("the stage exists in DXBC");
        STAGE.put(stage as u32) | MAJOR.put(self.model.0) | MINOR.put(self.model.1)
    }
}

impl Instruction {
    pub(crate) fn write(&self, tokens: &mut Vec<u32>) {
        debug_assert_eq!(self.operands.len(), self.opcode.row().kinds().len(), "{self:?}");
        let start = tokens.len();
        tokens.push(self.opcode.code() | self.controls);
        for extension in self.extensions().into_iter().flatten() {
            extend(tokens, extension);
        }
        let (before, after) = self.words.split_at(usize::from(self.opcode == Opcode::InterfaceCall));
        tokens.extend(before);
        self.operands.iter().for_each(|operand| write_operand(operand, tokens));
        tokens.extend(after);

        let length = (tokens.len() - start) as u32;
        if self.opcode != Opcode::CustomData && length <= LENGTH.maximum() {
            tokens[start] |= LENGTH.put(length);
            return;
        }
        // Data and long tables keep their length in a word of its own.
        tokens.insert(start + 1, length + 1);
        if self.opcode != Opcode::CustomData {
            tokens[start] |= EXTENDED;
        }
    }

    fn extensions(&self) -> [Option<u32>; 3] {
        [
            self.texel_offset.map(|offsets| {
                let fields = TEXEL_OFFSETS.iter().zip(offsets);
                fields.fold(TEXEL_OFFSET_EXTENSION, |token, (field, offset)| token | field.put(offset as u32))
            }),
            self.resource_dimension.map(|(dimension, stride)| {
                DIMENSION_EXTENSION | DIMENSION.put(dimension.code()) | STRIDE.put(stride)
            }),
            self.return_types.map(|types| RETURN_TYPE_EXTENSION | RETURN_TYPES.put(ReturnType::pack(types))),
        ]
    }
}

/// Chains an extension to the last token.
fn extend(tokens: &mut Vec<u32>, extension: u32) {
    *tokens.last_mut().expect("an extension follows a token") |= EXTENDED;
    tokens.push(extension);
}

pub(super) fn write_operand(operand: &Operand, tokens: &mut Vec<u32>) {
    let four = |mode, selected: u8| FOUR_LANES | SELECTION_MODE.put(mode) | SELECTION.put(selected);
    let selection = match operand.selection {
        Selection::None => NO_LANES,
        Selection::Scalar => ONE_LANE,
        Selection::Mask(mask) => four(MASK_MODE, mask),
        Selection::Swizzle(swizzle) => four(SWIZZLE_MODE, swizzle.0),
        Selection::Lane(lane) => four(LANE_MODE, lane),
    };
    let start = tokens.len();
    tokens.push(selection | FILE.put(operand.file.code()) | DIMENSIONS.put(operand.dimensions));

    let modifiers = MODIFIER.put(operand.modifier.code())
        | PRECISION.put(operand.precision.code())
        | NON_UNIFORM.put(operand.non_uniform);
    if modifiers != 0 {
        extend(tokens, MODIFIER_EXTENSION | modifiers);
    }
    tokens.extend(&operand.values[..operand.literal_words()]);
    for (dimension, field) in INDEX_FORMS[..operand.dimensions.into()].iter().enumerate() {
        let (constant, relative) = (operand.values[dimension], operand.relative[dimension]);
        let form = match (constant, relative) {
            (_, None) => CONSTANT_INDEX,
            (0, Some(_)) => RELATIVE_INDEX,
            (_, Some(_)) => CONSTANT_AND_RELATIVE_INDEX,
        };
        tokens[start] |= field.put(form);
        if form != RELATIVE_INDEX {
            tokens.push(constant);
        }
        if let Some(relative) = relative {
            write_operand(&relative.operand(), tokens);
        }
    }
}
