//! One stable sort for all the short lists. The standard library's takes kilobytes of code for each use.

use std::cmp::Ordering;

use smallvec::SmallVec;

pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut sources = sorted_indices(items.len(), &|a, b| compare(&items[a], &items[b]));
    // Each cycle of the permutation is walked once, and leaves its indices pointing at themselves.
    for start in 0..items.len() {
        let mut at = start;
        while let source = std::mem::replace(&mut sources[at], at)
            && source != start
        {
            items.swap(at, source);
            at = source;
        }
    }
}

pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

#[inline(never)]
fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> SmallVec<[usize; 32]> {
    let mut indices: SmallVec<_> = (0..count).collect();
    indices.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    indices
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_sort() {
        for count in 0..100 {
            let mut items: Vec<(u32, u32)> =
                (0..count).map(|index| (index * index * 31 % 17, index)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            super::sort_by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
