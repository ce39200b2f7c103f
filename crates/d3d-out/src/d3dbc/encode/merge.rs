//! Joins instructions that do the same to other lanes of the same registers, which shows only once the
//! registers are known.

use prismc_d3d::d3dbc::{Destination, Instruction, Opcode, Source};

use crate::d3dbc::Placed;
use crate::d3dbc::swizzles::{Swizzles, lanes_of};

/// How many instructions a later one may move up.
const REACH: usize = 8;

/// Makes `later` part of an instruction of `body`, and tells whether it could.
pub(super) fn merge(body: &mut Placed, later: &Instruction, allowed: Swizzles) -> bool {
    let Some(written) = later.destination.filter(|_| is_lanewise(later.opcode)) else { return false };
    for (earlier, _) in body.iter_mut().rev().take(REACH) {
        let Some(destination) = earlier.destination.filter(|_| earlier.opcode != Opcode::TexKill) else {
            return false;
        };
        let is_overwritten = destination.register == written.register && destination.mask & written.mask != 0;
        if is_overwritten || reads(later, destination) {
            return false;
        }
        if let Some(both) = join(earlier, later, allowed) {
            *earlier = both;
            return true;
        }
        if reads(earlier, written) {
            return false;
        }
    }
    false
}

fn is_lanewise(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Mov | Add | Mul | Mad | Min | Max | Slt | Sge | Cmp | Lrp)
}

fn reads(instruction: &Instruction, written: Destination) -> bool {
    let mask =
        instruction.destination.filter(|_| is_lanewise(instruction.opcode)).map_or(0xf, |own| own.mask);
    instruction.sources.iter().any(|source| {
        let is_read = |lane: usize| written.mask >> source.swizzle.lanes()[lane] & 1 == 1;
        source.register == written.register && lanes_of(mask).any(is_read)
            || source.relative.is_some_and(|relative| relative.register == written.register)
    })
}

fn join(earlier: &Instruction, later: &Instruction, allowed: Swizzles) -> Option<Instruction> {
    let (first, second) = (earlier.destination?, later.destination?);
    if earlier.opcode != later.opcode || (Destination { mask: first.mask, ..second }) != first {
        return None;
    }
    let mask = first.mask | second.mask;
    let source = |(a, b): (&Source, &Source)| {
        let wanted = std::array::from_fn(|lane| {
            Some(if first.mask >> lane & 1 == 1 { a } else { b }.swizzle.lanes()[lane])
        });
        let swizzle = a.register.swizzle(allowed.find(wanted, mask)?).swizzle;
        (Source { swizzle: a.swizzle, ..*b } == *a).then_some(Source { swizzle, ..*a })
    };
    let sources = earlier.sources.iter().zip(&later.sources).map(source).collect::<Option<_>>()?;
    Some(Instruction { destination: Some(Destination { mask, ..first }), sources, ..earlier.clone() })
}
