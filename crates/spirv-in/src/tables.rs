//! Finds the variables that only ever hold one constant.
//!
//! SPIR-V can't index a constant array with a variable, so compilers copy it into a variable first. As a table of
//! the IR, it costs no stores.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::binary::Id;
use crate::sections::Sections;

#[derive(Default)]
pub(crate) struct Tables {
    contents: FxHashMap<Id, Contents>,
}

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Unwritten,
    Only(Id),
    Changing,
}

impl Tables {
    pub(crate) fn find(sections: &Sections<'_>) -> Tables {
        let (mut arrays, mut pointers_to_arrays) = (FxHashSet::default(), FxHashSet::default());
        // The variable that each pointer points into.
        let mut roots: FxHashMap<Id, Id> = FxHashMap::default();
        let mut tables = Tables::default();
        for instruction in sections.globals.iter().chain(sections.code) {
            match (instruction.op, instruction.operands.0) {
                (Op::TypeArray, &[id, ..]) => _ = arrays.insert(id),
                (Op::TypePointer, &[id, _, pointee]) if arrays.contains(&pointee) => {
                    _ = pointers_to_arrays.insert(id)
                }
                (Op::Variable, &[ty, id, _, ref initializer @ ..]) if pointers_to_arrays.contains(&ty) => {
                    roots.insert(id, id);
                    tables.contents.insert(
                        id,
                        initializer.first().map_or(Contents::Unwritten, |&id| Contents::Only(id)),
                    );
                }
                _ if roots.is_empty() => {}
                (Op::Load, _) => {}
                (Op::AccessChain | Op::InBoundsAccessChain, &[_, id, base, ..]) => {
                    roots.extend(roots.get(&base).map(|&root| (id, root)));
                }
                (Op::Store, &[target, value, ..])
                    if let Some(contents) = tables.contents.get_mut(&target) =>
                {
                    let is_first = [Contents::Unwritten, Contents::Only(value)].contains(contents);
                    *contents = if is_first { Contents::Only(value) } else { Contents::Changing };
                }
                // A literal that happens to equal such a pointer costs only the saving.
                (_, words) => {
                    let changing =
                        words.iter().filter_map(|word| Some((*roots.get(word)?, Contents::Changing)));
                    tables.contents.extend(changing);
                }
            }
        }
        tables
    }

    /// The only value that is ever stored in a variable, if the shader's own code has the say.
    pub(crate) fn only_value(&self, variable: Id) -> Option<Id> {
        if let Some(&Contents::Only(value)) = self.contents.get(&variable) { Some(value) } else { None }
    }
}
