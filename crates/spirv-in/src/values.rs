//! What each id stands for in the IR, as seen from the block that is being lifted.

use std::ops::Range;
use std::rc::Rc;

use prismc_base::{Error, Result};
use prismc_graph_in::{Block, Locals, Plan};
use prismc_ir::{Builder, Value, Values};

use crate::binary::Id;
use crate::error::invalid;
use crate::id_map::IdMap;
use crate::pointers::Pointer;

#[derive(Default)]
pub(crate) struct Definition {
    pub(crate) ty: Id,
    /// The function and block that compute it. A global or a parameter has none, and is always visible.
    pub(crate) home: Option<(Id, Block)>,
    /// The locals that carry it out of its region, one for each of its last leaves.
    pub(crate) locals: Range<u32>,
    /// For a logical pointer, how many steps its own function may have added to the path.
    pub(crate) steps: u32,
    /// The call for which `leaves` hold.
    call: Option<u32>,
    /// Those of a logical pointer are its path.
    leaves: Values,
    pub(crate) pointer: Option<Pointer>,
}

/// One expansion of a function, and a place in it.
pub(crate) struct Scope {
    pub(crate) call: u32,
    pub(crate) plan: Rc<Plan>,
    pub(crate) locals: Locals,
    pub(crate) block: Block,
}

/// Stands for the call in which globals are defined.
const GLOBAL: u32 = u32::MAX;

pub(crate) struct Definitions {
    map: IdMap<Definition>,
    /// None before the entry point's code.
    pub(crate) scope: Option<Scope>,
}

impl Definitions {
    pub(crate) fn new(bound: u32) -> Self {
        Self { map: IdMap::new("a value", bound), scope: None }
    }

    /// Announces an id of a function, ahead of its code.
    pub(crate) fn announce(&mut self, id: Id, ty: Id, home: Option<(Id, Block)>, steps: u32) -> Result<()> {
        self.map.insert(id, Definition { ty, home, steps, ..Definition::default() })
    }

    pub(crate) fn fail(&mut self, id: Id, error: Error) {
        self.map.fail(id, error);
    }

    pub(crate) fn announced(&self, id: Id) -> Option<&Definition> {
        self.map.find(id)
    }

    pub(crate) fn carry_in(&mut self, id: Id, locals: Range<u32>) -> Result<()> {
        self.map.get_mut(id).map(|definition| definition.locals = locals)
    }

    pub(crate) fn define(
        &mut self,
        builder: &mut Builder<'_>,
        (ty, id): (Id, Id),
        leaves: Values,
        pointer: Option<Pointer>,
    ) -> Result<()> {
        if self.scope.is_none() {
            self.announce(id, ty, None, 0)?;
        }
        let definition = self.map.get_mut(id)?;
        for (&leaf, local) in leaves.iter().rev().zip(definition.locals.clone().rev()) {
            if let Some(scope) = self.scope.as_ref().filter(|_| leaf.instruction().is_some()) {
                builder.store(scope.locals.get(local), &[], leaf);
            }
        }
        definition.call = Some(self.scope.as_ref().map_or(GLOBAL, |scope| scope.call));
        (definition.leaves, definition.pointer) = (leaves, pointer.or(definition.pointer));
        Ok(())
    }

    /// Keeps with a physical pointer what its access chain has passed: a matrix's layout, or a volatile member.
    pub(crate) fn note_pointer(&mut self, id: Id, pointer: Pointer) -> Result<()> {
        self.map.get_mut(id).map(|definition| definition.pointer = Some(pointer))
    }

    #[inline]
    pub(crate) fn get(&self, id: Id) -> Result<&Definition> {
        let definition = self.map.get(id)?;
        match definition.call {
            Some(call) if call == GLOBAL || self.scope.as_ref().is_some_and(|scope| scope.call == call) => {
                Ok(definition)
            }
            _ => Err(invalid(format!("%{id} is used where its definition doesn't reach"))),
        }
    }

    pub(crate) fn leaves(&self, builder: &mut Builder<'_>, id: Id) -> Result<Values> {
        self.some_leaves(builder, id, 0..self.get(id)?.leaves.len())
    }

    #[inline]
    pub(crate) fn some_leaves(
        &self,
        builder: &mut Builder<'_>,
        id: Id,
        range: Range<usize>,
    ) -> Result<Values> {
        let Definition { home, locals, leaves, .. } = self.get(id)?;
        let mut some = Values::from_slice(
            leaves.get(range.clone()).ok_or_else(|| invalid(format!("%{id} has no value")))?,
        );
        if let (Some((_, home)), Some(scope)) = (*home, &self.scope)
            && !scope.plan.is_visible(home, scope.block)
        {
            for (leaf, index) in some.iter_mut().zip(range).filter(|(leaf, _)| leaf.instruction().is_some()) {
                // The start of a path that has no locals came from the caller, and is visible.
                if let Some(local) = locals.clone().nth_back(leaves.len() - 1 - index) {
                    *leaf = builder.load(leaf.ty(), scope.locals.get(local), &[]);
                }
            }
        }
        Ok(some)
    }

    /// The leaves of a global whose value is known.
    pub(crate) fn constant(&self, id: Id) -> Option<&[Value]> {
        let definition =
            self.map.find(id).filter(|found| found.call == Some(GLOBAL) && found.pointer.is_none())?;
        definition.leaves.iter().all(|leaf| leaf.is_constant()).then_some(&definition.leaves)
    }
}
