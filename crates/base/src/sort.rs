//! One stable sort for all lists. The standard library's takes kilobytes of code for each use.

use std::cmp::Ordering;

/// Equal items keep their order.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let Some(mut sources) = sorted_indices(items.len(), &|left, right| compare(&items[left], &items[right]))
    else {
        return;
    };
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
    sort_by(items, |left, right| key(left).cmp(&key(right)));
}

pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

/// None if they are in order as they stand.
#[inline(never)]
fn sorted_indices(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Option<Vec<usize>> {
    (1..count).any(|index| compare(index - 1, index).is_gt()).then(|| {
        let mut indices: Vec<_> = (0..count).collect();
        indices.sort_by(|&left, &right| compare(left, right));
        indices
    })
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
