//! Which blocks of a region dominate which, after Lengauer and Tarjan.

use std::ops::Range;

/// For each block that can be reached from block 0: numbers that include those of the blocks that it dominates.
pub(super) fn realms(successors: &[Vec<usize>]) -> Vec<Option<Range<usize>>> {
    let tree = SearchTree::of(successors);
    let dominators = tree.immediate_dominators();
    // A dominator is found before each block that it dominates.
    let mut sizes = vec![1; dominators.len()];
    (1..dominators.len()).rev().for_each(|node| sizes[dominators[node]] += sizes[node]);
    let (mut realms, mut next_free) = (vec![None; successors.len()], vec![1; dominators.len()]);
    realms[0] = Some(0..sizes[0]);
    for node in 1..dominators.len() {
        let start = next_free[dominators[node]];
        next_free[dominators[node]] += sizes[node];
        (realms[tree.blocks[node]], next_free[node]) = (Some(start..start + sizes[node]), start + 1);
    }
    realms
}

/// A depth-first search. Its nodes are numbered in the order in which it finds them.
struct SearchTree {
    blocks: Vec<usize>,
    parents: Vec<usize>,
    predecessors: Vec<Vec<usize>>,
}

impl SearchTree {
    fn of(successors: &[Vec<usize>]) -> SearchTree {
        let mut tree = SearchTree { blocks: Vec::new(), parents: Vec::new(), predecessors: Vec::new() };
        let (mut nodes, mut pending) = (vec![None; successors.len()], vec![(0, 0)]);
        while let Some((block, from)) = pending.pop() {
            let node = *nodes[block].get_or_insert_with(|| {
                pending.extend(successors[block].iter().map(|&next| (next, tree.blocks.len())));
                tree.blocks.push(block);
                tree.parents.push(from);
                tree.predecessors.push(Vec::new());
                tree.blocks.len() - 1
            });
            tree.predecessors[node].push(from);
        }
        tree
    }

    fn immediate_dominators(&self) -> Vec<usize> {
        let count = self.blocks.len();
        let mut forest =
            Forest { ancestors: vec![None; count], least: (0..count).collect(), semi: (0..count).collect() };
        let (mut dominators, mut waiting) = (vec![0; count], vec![Vec::new(); count]);
        for node in (1..count).rev() {
            for &from in &self.predecessors[node] {
                let least = forest.least_above(from);
                forest.semi[node] = forest.semi[node].min(forest.semi[least]);
            }
            let parent = self.parents[node];
            waiting[forest.semi[node]].push(node);
            forest.ancestors[node] = Some(parent);
            for below in std::mem::take(&mut waiting[parent]) {
                let least = forest.least_above(below);
                dominators[below] = if forest.semi[least] < forest.semi[below] { least } else { parent };
            }
        }
        for node in 1..count {
            if dominators[node] != forest.semi[node] {
                dominators[node] = dominators[dominators[node]];
            }
        }
        dominators
    }
}

struct Forest {
    ancestors: Vec<Option<usize>>,
    least: Vec<usize>,
    /// The semidominator of each node, as far as it is known.
    semi: Vec<usize>,
}

impl Forest {
    /// The node with the least semidominator on the way from this one up to its root. It shortens that way.
    fn least_above(&mut self, node: usize) -> usize {
        let way: Vec<_> = std::iter::successors(Some(node), |&own| self.ancestors[own]).collect();
        for pair in way[..way.len() - 1].windows(2).rev() {
            let (own, above) = (pair[0], pair[1]);
            if self.semi[self.least[above]] < self.semi[self.least[own]] {
                self.least[own] = self.least[above];
            }
            self.ancestors[own] = self.ancestors[above];
        }
        self.least[node]
    }
}

#[cfg(test)]
mod tests {
    use super::realms;

    fn reaches(successors: &[Vec<usize>], goal: usize, avoided: usize) -> bool {
        let (mut is_seen, mut pending) = (vec![false; successors.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if block != avoided && !std::mem::replace(&mut is_seen[block], true) {
                pending.extend(&successors[block]);
            }
        }
        is_seen[goal]
    }

    #[test]
    fn a_block_dominates_those_that_cannot_be_reached_without_it() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let count = dice.usize(2..12);
            let graph: Vec<Vec<_>> =
                (0..count).map(|_| (0..dice.usize(..4)).map(|_| dice.usize(..count)).collect()).collect();
            let realms = realms(&graph);
            for (a, b) in itertools::iproduct!(0..count, 0..count) {
                assert_eq!(realms[b].is_some(), reaches(&graph, b, count));
                if let (Some(outer), Some(inner)) = (&realms[a], &realms[b]) {
                    assert_eq!(outer.contains(&inner.start), !reaches(&graph, b, a), "{a} and {b} in {graph:?}");
                }
            }
        }
    }
}
