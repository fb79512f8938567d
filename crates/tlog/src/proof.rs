//! The inclusion and consistency proofs of RFC 6962, made as the leaves stream past.
//!
//! The hashes to the left of a leaf are the frontier before it, which every state entry records. So
//! a proof needs no stored tree, and no entry from before that state.

use boxman_engine::Hash;

use crate::{Frontier, tree::node_hash};

/// A proof in the making. [`push`](Self::push) it every later leaf of the tree that it is for.
#[derive(Debug, Clone)]
pub struct Prover {
    /// The last leaf under the node that the path starts from.
    index: u64,
    /// The node's height.
    first_level: u32,
    /// What the proof starts with, before the path.
    seed: Option<Hash>,
    left: Vec<Hash>,
    right: Vec<Hash>,
    /// The sibling on the right that is being filled, and the height at which it is whole.
    open: (Frontier, u32),
}

impl Prover {
    /// That the leaf which comes after `before` is in the tree. That leaf itself is not pushed.
    pub fn inclusion(before: &Frontier) -> Self {
        Self::new(before.size(), 0, None, before.peaks().clone())
    }

    /// That the tree extends `old`, which must not be empty.
    pub fn consistency(old: &Frontier) -> Self {
        let mut left = old.peaks().clone();
        // A whole tree's root is known to the verifier already.
        let seed = left.pop().filter(|_| !left.is_empty());
        Self::new(old.size().saturating_sub(1), old.size().trailing_zeros(), seed, left)
    }

    fn new(index: u64, first_level: u32, seed: Option<Hash>, left: Vec<Hash>) -> Self {
        let open = (Frontier::default(), next_open_level(index, first_level));
        Self { index, first_level, seed, left, right: Vec::new(), open }
    }

    pub fn push(&mut self, leaf: Hash) {
        let (sibling, level) = &mut self.open;
        sibling.push(leaf);
        if 1_u64.checked_shl(*level) == Some(sibling.size()) {
            self.right.push(std::mem::take(sibling).root());
            *level = next_open_level(self.index, *level + 1);
        }
    }

    /// The proof for the tree as far as it has been pushed.
    pub fn proof(&self) -> Vec<Hash> {
        let open = (self.open.0.size() > 0).then(|| self.open.0.root());
        if self.seed.is_some() && self.right.is_empty() && open.is_none() {
            return Vec::new();
        }
        let (mut left, mut right) = (self.left.clone(), self.right.iter().copied().chain(open));
        let sibling = |level| if self.index >> level & 1 == 1 { left.pop() } else { right.next() };
        self.seed.into_iter().chain((self.first_level..u64::BITS).filter_map(sibling)).collect()
    }
}

/// The first height from `level` up at which the path from `index` has its sibling on the right.
fn next_open_level(index: u64, level: u32) -> u32 {
    level + index.checked_shr(level).unwrap_or(0).trailing_ones()
}

/// A tree's size and root.
pub type Top = (u64, Hash);

pub fn is_included(leaf: Hash, index: u64, (size, root): Top, proof: &[Hash]) -> bool {
    index < size && climb(leaf, index, size - 1, proof).is_some_and(|(_, new)| new == root)
}

/// Whether the `new` tree starts with all the leaves of the `old`, which is not empty.
pub fn is_consistent(old: Top, new: Top, proof: &[Hash]) -> bool {
    if old.0 == 0 || old.0 >= new.0 {
        return old.0 > 0 && old == new && proof.is_empty();
    }
    let start = if old.0.is_power_of_two() { Some((&old.1, proof)) } else { proof.split_first() };
    let level = old.0.trailing_zeros();
    start.and_then(|(&node, path)| climb(node, (old.0 - 1) >> level, (new.0 - 1) >> level, path))
        == Some((old.1, new.1))
}

/// From the node at `index` of a level whose last is `last`: the root of the tree that ends with
/// that node, and the root of the whole.
fn climb(node: Hash, mut index: u64, mut last: u64, path: &[Hash]) -> Option<(Hash, Hash)> {
    let (mut old, mut new, mut path) = (node, node, path.iter().copied());
    while last > 0 {
        if index & 1 == 1 {
            let left = path.next()?;
            (old, new) = (node_hash(left, old), node_hash(left, new));
        } else if index < last {
            new = node_hash(new, path.next()?);
        }
        (index, last) = (index >> 1, last >> 1);
    }
    path.next().is_none().then_some((old, new))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::leaf_hash;

    /// The proof itself, and then each way of spoiling it.
    fn with_tampered(proof: Vec<Hash>) -> Vec<(bool, Vec<Hash>)> {
        let mut all = vec![(true, proof.clone()), (false, [&proof[..], &[Hash([7; 32])]].concat())];
        for at in 0..proof.len() {
            let (mut changed, mut short) = (proof.clone(), proof.clone());
            changed[at].0[31] ^= 1;
            short.remove(at);
            all.extend([(false, changed), (false, short)]);
        }
        all
    }

    #[test]
    fn another_implementation_takes_and_refuses_just_the_proofs_that_this_does() {
        let theirs = |hash: Hash| tlog_tiles::Hash(hash.0);
        let all_theirs = |proof: &[Hash]| proof.iter().copied().map(theirs).collect::<Vec<_>>();
        let (mut tree, mut provers) =
            (Frontier::default(), Vec::<(Hash, Top, Prover, Prover)>::new());
        for size in 1..=35_u64 {
            let leaf = leaf_hash(&size.to_be_bytes());
            for (.., inclusion, consistency) in &mut provers {
                inclusion.push(leaf);
                consistency.push(leaf);
            }
            let inclusion = Prover::inclusion(&tree);
            tree.push(leaf);
            let (new, root) = ((size, tree.root()), theirs(tree.root()));
            provers.push((leaf, new, inclusion, Prover::consistency(&tree)));

            for (leaf, old, inclusion, consistency) in &provers {
                for (is_sound, proof) in with_tampered(inclusion.proof()) {
                    let (path, index) = (all_theirs(&proof), old.0 - 1);
                    let other = tlog_tiles::check_record(&path, size, root, index, theirs(*leaf));
                    let own = is_included(*leaf, index, new, &proof);
                    assert_eq!((own, other.is_ok()), (is_sound, is_sound), "{index} in {size}");
                }
                for (is_sound, proof) in with_tampered(consistency.proof()) {
                    let path = all_theirs(&proof);
                    let other = tlog_tiles::check_tree(&path, size, root, old.0, theirs(old.1));
                    let own = is_consistent(*old, new, &proof);
                    assert_eq!((own, other.is_ok()), (is_sound, is_sound), "{} to {size}", old.0);
                }
                assert!(!is_consistent((old.0, Hash::default()), new, &consistency.proof()));
                assert!(!is_included(Hash::default(), old.0 - 1, new, &inclusion.proof()));
            }
        }
    }
}
