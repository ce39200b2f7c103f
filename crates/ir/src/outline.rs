//! How a function's markers pair up.

use prismc_base::Id;

use crate::{Function, Label, Op};

/// Side tables, made in one scan, for passes that skip regions or look outward.
#[derive(Debug, Default)]
pub struct Outline {
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    parent: Option<Label>,
    next_marker: u32,
    end: u32,
}

impl Outline {
    /// The function's constructs must be balanced.
    pub fn new(function: &Function) -> Outline {
        let mut entries: Vec<Entry> = Vec::with_capacity(function.instructions.len());
        // Each open construct, with its latest marker.
        let mut open: Vec<(Label, usize)> = Vec::new();
        for (index, instruction) in function.instructions.iter().enumerate() {
            let op = instruction.op;
            entries.push(Entry { parent: open.last().map(|top| top.0), next_marker: 0, end: 0 });
            if op.opens_construct() {
                open.push((Label::new(index), index));
            } else if op.divides_construct() || op == Op::End {
                let (label, previous) = open.pop().expect("constructs are balanced");
                entries[previous].next_marker = index as u32;
                entries[label.index()].end = index as u32;
                if op.divides_construct() {
                    open.push((label, index));
                }
            }
        }
        Outline { entries }
    }

    /// The innermost construct around an instruction. A dividing or closing marker is inside its
    /// own construct, and an opening marker is not.
    #[inline]
    pub fn parent(&self, index: usize) -> Option<Label> {
        self.entries[index].parent
    }

    /// All the constructs around an instruction, from the innermost.
    pub fn parents(&self, index: usize) -> impl Iterator<Item = Label> + '_ {
        std::iter::successors(self.parent(index), |label| self.parent(label.index()))
    }

    /// The marker that ends the region which the marker at `index` starts. The region's terminator
    /// stands right before it.
    #[inline]
    pub fn next_marker(&self, index: usize) -> usize {
        self.entries[index].next_marker as usize
    }

    /// The index of a construct's `End`.
    #[inline]
    pub fn end(&self, label: Label) -> usize {
        self.entries[label.index()].end as usize
    }

    /// The `Continuing` marker of a loop that has one.
    #[inline]
    pub fn continuing(&self, label: Label) -> Option<usize> {
        Some(self.next_marker(label.index())).filter(|&marker| marker != self.end(label))
    }

    /// The marker that the terminator at `index` leads to, after which its values are received.
    #[inline]
    pub fn destination(&self, function: &Function, index: usize) -> Option<usize> {
        let jump = &function.instructions[index];
        match (jump.op, jump.label()) {
            (Op::Exit, Some(label)) => Some(self.end(label)),
            (Op::Continue, Some(label)) => {
                Some(self.continuing(label).filter(|&marker| index < marker).unwrap_or(label.index()))
            }
            (Op::Fallthrough, _) => Some(index + 1),
            _ => None,
        }
    }

    /// The markers that start a construct's regions, the opening marker first.
    pub fn markers(&self, label: Label) -> impl Iterator<Item = usize> + '_ {
        let end = self.end(label);
        std::iter::successors(Some(label.index()), move |&marker| {
            Some(self.next_marker(marker)).filter(|&next| next != end)
        })
    }
}
