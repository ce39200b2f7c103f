//! Lists of children without an allocation each: a list is a range of a pool that its tree owns.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A run of `T` in a [`Pool`].
pub struct List<T> {
    start: u32,
    length: u32,
    item: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { start: 0, length: 0, item: PhantomData };

    pub fn len(self) -> usize {
        self.length as usize
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    /// The `length` items from the one at `offset`.
    pub fn slice(self, offset: usize, length: usize) -> Self {
        debug_assert!(offset + length <= self.len());
        Self { start: self.start + offset as u32, length: length as u32, item: PhantomData }
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}..{}", self.start, self.start + self.length)
    }
}

/// The items of many lists.
///
/// Lists nest, so one that is being built waits on a stack: take a [`mark`](Self::mark),
/// [`push`](Self::push) its items while inner lists come and go, then [`finish`](Self::finish) it.
#[derive(Debug)]
pub struct Pool<T> {
    items: Vec<T>,
    pending: Vec<T>,
}

/// Where an unfinished list starts.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl<T: Copy> Pool<T> {
    pub fn with_capacity(items: usize) -> Self {
        Self { items: Vec::with_capacity(items), pending: Vec::with_capacity(items.min(32)) }
    }

    /// How many items the finished lists have.
    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    #[inline]
    pub fn add(&mut self, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = self.items.len();
        self.items.extend(items);
        self.since(start)
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.pending.len())
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        self.pending.push(item);
    }

    /// What has been pushed since `mark`.
    #[inline]
    pub fn pending(&self, mark: Mark) -> &[T] {
        &self.pending[mark.0..]
    }

    #[inline]
    pub fn finish(&mut self, mark: Mark) -> List<T> {
        let start = self.items.len();
        self.items.extend_from_slice(&self.pending[mark.0..]);
        self.pending.truncate(mark.0);
        self.since(start)
    }

    #[inline]
    fn since(&self, start: usize) -> List<T> {
        List { start: start as u32, length: (self.items.len() - start) as u32, item: PhantomData }
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), pending: Vec::new() }
    }
}

impl<T> Index<List<T>> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List<T>) -> &[T] {
        &self.items[list.start as usize..][..list.len()]
    }
}

impl<T> IndexMut<List<T>> for Pool<T> {
    fn index_mut(&mut self, list: List<T>) -> &mut [T] {
        &mut self.items[list.start as usize..][..list.len()]
    }
}

/// Lets a tree be indexed by the ids and lists of its fields.
macro_rules! index_by {
    ($tree:ty { $($field:ident: $key:ty => $output:ty,)* }) => {$(
        impl std::ops::Index<$key> for $tree {
            type Output = $output;

            #[inline]
            fn index(&self, key: $key) -> &$output {
                &self.$field[key]
            }
        }
    )*};
}

pub(crate) use index_by;
