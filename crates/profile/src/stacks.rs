//! The tree of call stacks.
//!
//! Recursion is folded, so the tree's size depends on the program and not on the length of the
//! run: a function that is entered again is shown as a repeat, and calls from one repeat to another
//! do not lengthen the stack.

use hack_platform::os;
use rustc_hash::FxHashMap;

/// The most stacks that are told apart, and the most bytes that they take as folded text. Further
/// ones keep only their innermost function.
const MOST_NODES: usize = 50_000;
const MOST_TEXT: usize = 16 << 20;

pub(crate) type NodeId = u32;
pub(crate) const ROOT: NodeId = 0;
/// Stand for the callers of a stack that there was no room for: at work, and waiting.
const OVERFLOW: [NodeId; 2] = [1, 2];

/// A stack. It comes after its parent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Node {
    pub parent: NodeId,
    pub function: Option<u32>,
    /// The bytes of its names, as folded text.
    text: usize,
    /// Whether the function is further up the stack too.
    is_repeat: bool,
    /// Whether the stack passes through `Sys.wait`.
    pub is_waiting: bool,
    /// Whether its callers are left out.
    pub is_cut: bool,
}

#[derive(Debug)]
pub(crate) struct Stacks {
    pub nodes: Vec<Node>,
    children: FxHashMap<(NodeId, u32), NodeId>,
    functions: Vec<String>,
    /// The sum over all nodes.
    text: usize,
}

impl Stacks {
    pub fn new(functions: &[String]) -> Stacks {
        let overflow = |is_waiting| Node { is_waiting, is_cut: true, ..Node::default() };
        Stacks {
            nodes: vec![Node::default(), overflow(false), overflow(true)],
            children: FxHashMap::default(),
            functions: functions.to_vec(),
            text: 0,
        }
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The name of the innermost function.
    pub fn name(&self, id: NodeId) -> &str {
        let function = self.node(id).function;
        function.map_or("(other stacks)", |function| &self.functions[function as usize])
    }

    /// The stack that `parent` becomes when it calls `function`.
    pub fn child(&mut self, parent: NodeId, function: usize) -> NodeId {
        let (node, key) = (*self.node(parent), function as u32);
        if node.function == Some(key) {
            return parent;
        }
        if let Some(&child) = self.children.get(&(parent, key)) {
            return child;
        }
        let is_full = self.nodes.len() >= MOST_NODES || self.text >= MOST_TEXT;
        let holds = |id| self.node(id).function == Some(key);
        let is_repeat = (node.is_repeat || !is_full) && self.path(parent).any(holds);
        if is_repeat && node.is_repeat {
            return self.child(node.parent, function);
        }
        if is_full && !OVERFLOW.contains(&parent) {
            return self.child(OVERFLOW[usize::from(node.is_waiting)], function);
        }
        let name = self.functions[function].as_str();
        // `Sys.error` is work even when `Sys.wait` calls it.
        let is_waiting =
            node.is_waiting && name != os::ERROR || matches!(name, os::WAIT | os::DELAY);
        let text = node.text + name.len() + 1;
        self.text += text;
        self.nodes.push(Node { parent, function: Some(key), text, is_repeat, is_waiting, ..node });
        *self.children.entry((parent, key)).or_insert(self.nodes.len() as NodeId - 1)
    }

    /// `id` and its callers, innermost first, without the root.
    pub fn path(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| Some(self.node(id).parent))
            .take_while(|&id| id != ROOT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stacks(functions: usize) -> Stacks {
        Stacks::new(&vec![String::new(); functions])
    }

    fn after(calls: impl IntoIterator<Item = usize>) -> Vec<u32> {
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
        for choices in 0..1 << 16 {
            (0..20)
                .fold(ROOT, |node, level| stacks.child(node, 2 * level + (choices >> level & 1)));
        }
        assert!((MOST_NODES..=MOST_NODES + 40).contains(&stacks.nodes.len()));
    }

    #[test]
    fn a_very_deep_stack_is_cut_and_still_known_to_be_waiting() {
        let mut names: Vec<String> = (0..3000).map(|at| format!("Main.function{at}")).collect();
        names[0] = os::WAIT.into();
        let mut stacks = Stacks::new(&names);
        let leaf = (0..3000).fold(ROOT, |node, function| stacks.child(node, function));
        let path: Vec<&str> = stacks.path(leaf).map(|id| stacks.name(id)).collect();
        assert_eq!(path, ["Main.function2999", "(other stacks)"]);
        assert!(stacks.node(leaf).is_waiting && stacks.node(leaf).is_cut);
        assert!(stacks.text < MOST_TEXT + (1 << 20));
    }
}
