//! The tree of call stacks.
//!
//! Recursion is folded, so the tree's size depends on the program and not on the length of the
//! run: a function that is entered again is shown as a repeat, and calls from one repeat to another
//! do not lengthen the stack.

use rustc_hash::FxHashMap;

/// The most stacks that are told apart. Further ones keep only their innermost function.
const MOST_NODES: usize = 200_000;

pub(crate) type NodeId = u32;
pub(crate) const ROOT: NodeId = 0;
/// Stands for the callers of a stack that there was no room for.
pub(crate) const OVERFLOW: NodeId = 1;
/// The first node that is a function.
const FIRST: NodeId = 2;

/// Whether time in this function is waiting, and not work.
pub(crate) fn is_waiting(function: &str) -> bool {
    matches!(function, "Sys.wait" | "Sys.delay")
}

/// A stack. It comes after its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub parent: NodeId,
    pub function: Option<usize>,
    /// Whether the function is further up the stack too.
    pub is_repeat: bool,
    /// Whether the stack passes through `Sys.wait`.
    pub is_waiting: bool,
}

#[derive(Debug)]
pub(crate) struct Stacks {
    pub nodes: Vec<Node>,
    children: FxHashMap<(NodeId, u32), NodeId>,
    waits: Vec<bool>,
    /// `Sys.error`, which is work even when `Sys.wait` calls it.
    error: Option<usize>,
}

impl Stacks {
    pub fn new(functions: &[String]) -> Stacks {
        let top = Node { parent: ROOT, function: None, is_repeat: false, is_waiting: false };
        let waits = functions.iter().map(|name| is_waiting(name)).collect();
        let error = functions.iter().position(|name| name == "Sys.error");
        Stacks { nodes: vec![top; FIRST as usize], children: FxHashMap::default(), waits, error }
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The stack that `parent` becomes when it calls `function`.
    pub fn child(&mut self, parent: NodeId, function: usize) -> NodeId {
        if let Some(&child) = self.children.get(&(parent, function as u32)) {
            return child;
        }
        let node = *self.node(parent);
        if node.function == Some(function) {
            return parent;
        }
        let is_repeat = self.path(parent).any(|id| self.node(id).function == Some(function));
        if is_repeat && node.is_repeat {
            return self.child(node.parent, function);
        }
        if self.nodes.len() >= MOST_NODES && parent != OVERFLOW {
            return self.child(OVERFLOW, function);
        }
        let is_waiting = node.is_waiting && Some(function) != self.error || self.waits[function];
        self.nodes.push(Node { parent, function: Some(function), is_repeat, is_waiting });
        *self.children.entry((parent, function as u32)).or_insert(self.nodes.len() as NodeId - 1)
    }

    /// `id` and its callers, innermost first, without the root.
    pub fn path(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| Some(self.node(id).parent))
            .take_while(|&id| id != ROOT)
    }

    /// From each stack's own cycles to those with all that it called.
    pub fn accumulate(&self, own: &[u64]) -> Vec<u64> {
        let mut total = own.to_vec();
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            total[node.parent as usize] += total[index];
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stacks(functions: usize) -> Stacks {
        Stacks::new(&vec![String::new(); functions])
    }

    fn after(calls: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut stacks = stacks(4);
        let leaf = calls.into_iter().fold(ROOT, |node, function| stacks.child(node, function));
        let mut path: Vec<_> = stacks.path(leaf).flat_map(|id| stacks.node(id).function).collect();
        path.reverse();
        path
    }

    #[test]
    fn recursion_is_folded_and_loses_no_function() {
        assert_eq!(after([0, 1, 1, 1, 2]), [0, 1, 2]);
        assert_eq!(after([0, 1, 2, 1]), [0, 1, 2, 1]);
        assert_eq!(after([0].into_iter().chain([1, 2].repeat(1000))), [0, 1, 2]);
        assert_eq!(after([0, 1, 2, 1, 2, 1, 3]), [0, 1, 2, 1, 3]);
    }

    #[test]
    fn the_tree_has_a_greatest_size() {
        let mut stacks = stacks(40);
        for choices in 0..1 << 18 {
            (0..20)
                .fold(ROOT, |node, level| stacks.child(node, 2 * level + (choices >> level & 1)));
        }
        assert!((MOST_NODES..=MOST_NODES + 40).contains(&stacks.nodes.len()));
    }
}
