//! Which loops are unrolled: those that the profile can't run, those that index arrays, and small ones.

use prismc_base::{Id, Stage};
use prismc_ir::{Detail, Effect, Function, Hint, Label, Module, Op, Storage, Value};

use super::{Flow, statics};
use crate::Liveness;
use crate::counted::{Counted, Trips};

/// A loop of so many instructions, times its trips, is unrolled.
const SMALL: usize = 48;

/// Marks loops for unrolling, and tells whether any is new.
pub(super) fn request(module: &mut Module, liveness: &Liveness, flow: Flow, fxc_limits: bool) -> bool {
    let (function, outline) = (&module.functions[module.entry], &liveness.outline);
    // The ends of the enclosing loops that stay.
    let (mut staying, mut requests) = (Vec::new(), Vec::new());
    for (index, instruction) in function.instructions.iter().enumerate() {
        let (label, hint) = (Label::new(index), instruction.hint());
        if instruction.op != Op::Loop || liveness.lanes(index) == 0 || hint == Hint::MustUnroll {
            continue;
        }
        staying.retain(|&end| end > index);
        let counted = Counted::find(module, function, outline, label);
        let (body, trips) =
            (Body::of(module, function, liveness, label, counted), counted.map(|counted| counted.trips));
        let can_stay = staying.len() < flow.loop_depth
            && match trips {
                Some(Trips::TooMany) => false,
                Some(Trips::Constant(_)) if !body.breaks => true,
                Some(Trips::UpTo(bound)) if !body.breaks && statics::is_count(module, function, bound) => {
                    true
                }
                _ => flow.is_dynamic && !body.has_derivatives,
            };
        match (trips, hint) {
            _ if !(can_stay || fxc_limits && hint == Hint::Keep) => requests.push((index, Hint::MustUnroll)),
            (Some(Trips::Constant(trips)), Hint::None)
                if body.indexes || trips as usize * body.size <= SMALL =>
            {
                requests.push((index, Hint::Unroll));
            }
            (Some(Trips::Constant(_)), Hint::Keep)
                if body.indexes && module.profile.stage == Stage::Pixel =>
            {
                requests.push((index, Hint::Unroll));
            }
            _ => staying.push(outline.end(label)),
        }
    }
    for &(index, hint) in &requests {
        module.functions[module.entry].instructions[index].detail = Detail::Hint(hint);
    }
    !requests.is_empty()
}

/// Keeps later passes from trying the loops again that are left.
pub(super) fn give_up(function: &mut Function) {
    for instruction in function.instructions.iter_mut().filter(|instruction| instruction.op == Op::Loop) {
        instruction.detail = Detail::Hint(Hint::Keep);
    }
}

/// What the live instructions of a loop do.
#[derive(Default)]
struct Body {
    size: usize,
    /// Whether anything but the counter's test ends the loop.
    breaks: bool,
    has_derivatives: bool,
    /// Whether the loop computes an index that `a0` can't hold.
    indexes: bool,
}

impl Body {
    fn of(
        module: &Module,
        function: &Function,
        liveness: &Liveness,
        label: Label,
        counted: Option<Counted>,
    ) -> Body {
        let mut body = Body::default();
        let varies = |value: &Value| value.instruction().is_some_and(|index| index > label.index());
        for index in (label.index()..liveness.outline.end(label)).filter(|&index| liveness.lanes(index) != 0)
        {
            let instruction = &function.instructions[index];
            let (op, effect) = (instruction.op, instruction.op.effect());
            let leaves = op == Op::Exit && instruction.label() <= Some(label);
            body.size += usize::from(statics::takes_a_slot(op));
            body.breaks |= leaves && counted.is_none_or(|counted| counted.exit != index);
            body.has_derivatives |= effect == Effect::Derivative;
            let is_relative = |root: Value| {
                let storage = root.variable().map(|id| &module.variables[id].storage);
                module.profile.stage == Stage::Vertex
                    && matches!(storage, Some(Storage::Resource(_) | Storage::Table(_)))
            };
            let access = function.access(instruction).filter(|access| !is_relative(access.root));
            body.indexes |= access.is_some_and(|access| access.path.iter().any(varies))
                || matches!(op, Op::Extract | Op::Insert) && varies(&function.operands(instruction)[1]);
        }
        body
    }
}
