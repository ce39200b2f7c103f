//! The value that each element of each field holds, with a trail to undo a region's changes.

use prismc_ir::Value;

/// None where only memory knows.
pub(super) type Content = Option<Value>;

#[derive(Clone, Copy)]
struct Slot {
    content: Content,
    /// The scope whose part of the trail can already restore this slot.
    scope: u32,
}

/// A stretch of the walk whose changes can be listed and undone. Scopes nest.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    trail: usize,
    outer: u32,
}

#[derive(Default)]
pub(super) struct Slots {
    slots: Vec<Slot>,
    /// Each changed slot as it was, once for each scope.
    trail: Vec<(u32, Slot)>,
    scope: u32,
    scopes: u32,
}

impl Slots {
    pub(super) fn add(&mut self, content: Content, count: usize) {
        self.slots.extend(std::iter::repeat_n(Slot { content, scope: 0 }, count));
    }

    #[inline]
    pub(super) fn get(&self, slot: u32) -> Content {
        self.slots[slot as usize].content
    }

    #[inline]
    pub(super) fn set(&mut self, slot: u32, content: Content) {
        let old = self.slots[slot as usize];
        if old.content != content {
            if old.scope != self.scope {
                self.trail.push((slot, old));
            }
            self.set_unlogged(slot, content);
        }
    }

    /// For a slot that nothing reads once the current scope has ended.
    pub(super) fn set_unlogged(&mut self, slot: u32, content: Content) {
        self.slots[slot as usize] = Slot { content, scope: self.scope };
    }

    pub(super) fn enter(&mut self) -> Scope {
        self.scopes += 1;
        Scope { trail: self.trail.len(), outer: std::mem::replace(&mut self.scope, self.scopes) }
    }

    /// The slots that changed in a scope or those inside it, perhaps more than once.
    pub(super) fn changed(&self, scope: Scope) -> impl Iterator<Item = u32> + '_ {
        self.trail[scope.trail..].iter().map(|entry| entry.0)
    }

    /// Ends a scope and those inside it, undoing their changes.
    pub(super) fn undo(&mut self, scope: Scope) {
        for (slot, old) in self.trail.drain(scope.trail..).rev() {
            self.slots[slot as usize] = old;
        }
        self.scope = scope.outer;
    }

    /// Ends the innermost scope, and makes its changes those of the scope around it.
    pub(super) fn keep(&mut self, scope: Scope) {
        let mut kept = scope.trail;
        for entry in scope.trail..self.trail.len() {
            let (slot, old) = self.trail[entry];
            self.slots[slot as usize].scope = scope.outer;
            if old.scope != scope.outer {
                self.trail[kept] = (slot, old);
                kept += 1;
            }
        }
        self.trail.truncate(kept);
        self.scope = scope.outer;
    }
}
