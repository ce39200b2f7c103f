//! What only shows once registers are chosen and copies have vanished.

use prismc_d3d::code::{Class, Control, File, Instruction, Opcode, Operand, Selection, Test};

/// Adds an instruction, or folds it into those before.
pub(super) fn append(instructions: &mut Vec<Instruction>, next: Instruction) {
    use Opcode::*;
    let back = |count: usize| instructions.len().checked_sub(count).map(|index| instructions[index].opcode);
    match (back(2), back(1), next.opcode) {
        (_, Some(Break | Ret), Break) | (_, Some(Ret), Ret) => {}
        (_, Some(If), Else) => instructions.last_mut().expect("it is an if").controls ^= Test::MASK,
        (_, Some(If), EndIf) => drop(instructions.pop()),
        (_, Some(Else), EndIf) | (_, Some(Continue), EndLoop) => {
            instructions.pop();
            append(instructions, next);
        }
        (Some(If), Some(jump @ (Break | Continue | Ret)), EndIf) => {
            instructions.pop();
            instructions.last_mut().expect("it is an if").opcode = match jump {
                Break => BreakC,
                Continue => ContinueC,
                _ => RetC,
            };
        }
        (_, Some(last), _)
            if last == next.opcode && widen(instructions.last_mut().expect("there is one"), &next) => {}
        _ => instructions.push(next),
    }
}

/// Makes one instruction of two that do the same to other lanes of the same registers.
fn widen(first: &mut Instruction, second: &Instruction) -> bool {
    use Opcode::*;
    let row = first.opcode.row();
    let is_lanewise =
        matches!(row.class, Class::Float | Class::Int | Class::Uint | Class::Rounding | Class::Move)
            && !matches!(first.opcode, Dp2 | Dp3 | Dp4 | DFma | IShl | IShr | UShr)
            || matches!(first.opcode, MovC | FToI | FToU | IToF | UToF);
    if !is_lanewise || row.destinations != 1 || first.controls != second.controls {
        return false;
    }
    let (target, other) = (first.operands[0], second.operands[0]);
    let (Selection::Mask(own), Selection::Mask(added)) = (target.selection, other.selection) else {
        return false;
    };
    let register = |operand: &Operand| match operand.file {
        File::Literal => Operand::scalar(0),
        _ => operand.select(Selection::None),
    };
    let is_alike = first.operands.iter().zip(&second.operands).all(|(a, b)| register(a) == register(b));
    let reads_first = |source: &Operand| {
        let is_indexed =
            source.relative.iter().flatten().any(|index| index.indices[0] == target.values[0] as u16);
        let is_same = source.file == target.file && source.values[0] == target.values[0];
        is_indexed && target.file == File::Temp || is_same && source.selection.mask() & own != 0
    };
    if !is_alike || own & added != 0 || second.sources().iter().any(reads_first) {
        return false;
    }
    first.operands[0] = target.mask(own | added);
    for (into, from) in first.operands.iter_mut().zip(&second.operands).skip(1) {
        let lanes = [0, 1, 2, 3].map(|lane| {
            let operand = if added >> lane & 1 == 1 { from } else { &*into };
            (operand.selection.swizzle()[lane], operand.values)
        });
        match into.selection {
            _ if into.is_literal() => {
                *into = Operand::vector(lanes.map(|(lane, values)| values[usize::from(lane)]))
            }
            Selection::Scalar => {}
            _ => *into = into.swizzle(lanes.map(|lane| lane.0)),
        }
    }
    true
}
