//! Microsoft's compilers refuse a recursion even where constants would end it.

use prismc_base::{Arena, Diagnostic, Result};
use prismc_ir::{Detail, FunctionId, Module};

pub(crate) fn recursion(module: &Module) -> Result<()> {
    let calls = |id: FunctionId| {
        let instructions = module.functions[id].instructions.iter();
        instructions.filter_map(|call| {
            if let Detail::Function(callee) = call.detail { Some((callee, call)) } else { None }
        })
    };
    let mut callers = Arena::filled(0, module.functions.len());
    module.functions.ids().flat_map(calls).for_each(|(callee, _)| callers[callee] += 1);
    let mut free: Vec<_> = module.functions.ids().filter(|&id| callers[id] == 0).collect();
    while let Some(id) = free.pop() {
        for (callee, _) in calls(id) {
            callers[callee] -= 1;
            free.extend((callers[callee] == 0).then_some(callee));
        }
    }
    // Each function that is left has a caller that is left, so going from caller to caller ends in a cycle.
    let (mut called_from, mut last) = (Arena::filled(None, module.functions.len()), None);
    for id in module.functions.ids().filter(|&id| callers[id] > 0) {
        for (callee, call) in calls(id) {
            last = Some((id, call));
            called_from[callee] = last;
        }
    }
    let mut way = std::iter::successors(last, |&(caller, _)| called_from[caller]);
    way.nth(module.functions.len()).map_or(Ok(()), |(_, call)| {
        Err(Diagnostic::error(call.position, "this call is part of a recursion").with_code(3500))
    })
}
