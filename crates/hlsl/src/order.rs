//! The front end's one sort. Each use of the library's with a new type or closure is kilobytes of code.

/// The items by their keys. Equal ones keep their order.
pub(crate) fn sorted_by_key<T: Copy>(items: &[T], key: impl Fn(&T) -> u32) -> Vec<T> {
    let mut keys: Vec<u64> =
        items.iter().zip(0..).map(|(item, index)| u64::from(key(item)) << 32 | index).collect();
    keys.sort_unstable();
    keys.iter().map(|&key| items[key as u32 as usize]).collect()
}
