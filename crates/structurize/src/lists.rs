//! A list for each block, or for each id of another kind, all in one vector. Making it is a counting sort.

use std::marker::PhantomData;
use std::ops::Index;

use prismc_base::Id;

use crate::Block;

pub struct Lists<T, Key = Block> {
    /// Where each list starts, and where the last ends. Empty if there are no items.
    starts: Vec<u32>,
    items: Vec<T>,
    key: PhantomData<Key>,
}

impl<T: Copy, Key: Id> Lists<T, Key> {
    /// Groups `pairs` by their key, keeping their order.
    pub fn group(key_count: usize, pairs: impl IntoIterator<Item = (Key, T)>) -> Self {
        Self::group_slice(key_count, &Vec::from_iter(pairs))
    }

    /// One copy of this serves all kinds of iterator.
    #[inline(never)]
    fn group_slice(key_count: usize, pairs: &[(Key, T)]) -> Self {
        let mut starts = vec![0; if pairs.is_empty() { 0 } else { key_count + 1 }];
        for (key, _) in pairs {
            starts[key.index()] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut items: Vec<T> = pairs.iter().map(|pair| pair.1).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key.index()] -= 1;
            items[starts[key.index()] as usize] = item;
        }
        Self { starts, items, key: PhantomData }
    }
}

impl<T, Key> Lists<T, Key> {
    /// The items of all the lists.
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T, Key> Default for Lists<T, Key> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new(), key: PhantomData }
    }
}

impl<T, Key: Id> Index<Key> for Lists<T, Key> {
    type Output = [T];

    fn index(&self, key: Key) -> &[T] {
        match self.starts.get(key.index()..) {
            Some(&[start, end, ..]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}
