//! A list for each block, all in one vector.

use std::ops::Index;

use prismc_base::Id;

use crate::Block;

pub(crate) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups `pairs` by their block, keeping their order.
    pub(crate) fn group(block_count: usize, pairs: impl Iterator<Item = (Block, T)>) -> Self {
        let pairs: Vec<_> = pairs.collect();
        let mut starts = vec![0; block_count + 1];
        for (block, _) in &pairs {
            starts[block.index()] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut items: Vec<T> = pairs.iter().map(|pair| pair.1).collect();
        for &(block, item) in pairs.iter().rev() {
            starts[block.index()] -= 1;
            items[starts[block.index()] as usize] = item;
        }
        Self { starts, items }
    }
}

impl<T> Index<Block> for Lists<T> {
    type Output = [T];

    fn index(&self, block: Block) -> &[T] {
        &self.items[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}
