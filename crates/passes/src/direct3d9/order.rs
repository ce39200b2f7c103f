//! One sort for the short lists of this module. Each use of the library's with a new type or closure is
//! kilobytes of code, as is each new type of map.

use std::cmp::Ordering;

/// The items by their keys. Equal ones keep their order.
pub(super) fn sorted_by_key<T: Copy, K: Ord>(items: &[T], key: impl Fn(&T) -> K) -> Vec<T> {
    let compare = |left: usize, right: usize| key(&items[left]).cmp(&key(&items[right]));
    sorted_indices(items.len(), &compare).into_iter().map(|index| items[index]).collect()
}

#[inline(never)]
fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<_> = (0..count).collect();
    indices.sort_unstable_by(|&left, &right| compare(left, right).then(left.cmp(&right)));
    indices
}
