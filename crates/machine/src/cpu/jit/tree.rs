//! The JIT's form of code: trees that are entered at the head, branch, and never join.

use super::value::{Node, Test, Value, Values};

pub(super) struct Tree {
    pub head: u16,
    /// A and D at the head. Each is absent if nothing needs it.
    pub a: Option<Node>,
    pub d: Option<Node>,
    pub values: Values,
    pub windows: Vec<Window>,
    pub body: Body,
    /// ROM words traced, as a measure of the cost of compiling.
    pub words: usize,
}

impl Tree {
    /// Whether anything that the tree does or leaves behind depends on `node`.
    pub fn uses(&self, node: Node) -> bool {
        let depends = self.values.dependents(node);
        let on = |value: Value| value.scale != 0 && depends[value.node.0 as usize];
        let at = |exit: &Exit| [exit.a, exit.d, exit.pc, exit.spared].into_iter().any(on);
        let mut uses = false;
        self.body.for_each(&mut |body| {
            uses |= at(&body.exit)
                || body.ops.iter().any(|op| match op {
                    // An address is in A, and so in the exit.
                    Op::Check { exit, .. } | Op::Peek { exit, .. } => at(exit),
                    Op::Store { value, .. } => on(*value),
                    Op::Branch { test, .. } => on(test.value),
                    Op::Load { .. } | Op::ForgetCells => false,
                });
        });
        uses
    }
}

/// Neighbouring RAM words that one check admits: the `span` words from `start`, none of which may
/// be under `floor` or past the screen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub start: Value,
    pub span: u16,
    pub floor: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RamAccess {
    /// A known address under the region's floor, where pointers seldom go.
    Cell(u16),
    /// Any other known address in RAM.
    Fixed(u16),
    /// An address inside a window that has been checked.
    Pointer { window: usize, address: Value },
}

/// The machine as it is where a path leaves its tree.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exit {
    pub a: Value,
    pub d: Value,
    /// Only the low 15 bits count.
    pub pc: Value,
    /// Cycles since the head, at most; `spared` of them were not run.
    pub cycles: u32,
    pub spared: Value,
}

pub(super) enum Op {
    /// Leaves unless the window lies in RAM.
    Check {
        window: usize,
        exit: Exit,
    },
    Load {
        node: Node,
        place: RamAccess,
    },
    Store {
        place: RamAccess,
        value: Value,
    },
    /// A load that may be of the keyboard. Leaves if it is past it, or if no reads are left.
    Peek {
        node: Node,
        address: Value,
        exit: Exit,
    },
    /// The store before this may have changed any cell.
    ForgetCells,
    /// Goes down `side` if `test` holds.
    Branch {
        test: Test,
        side: Body,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// On to the tree with this head, if the region has one.
    Goto(u16),
    /// On to whichever tree has PC for its head.
    Dispatch,
    /// Back to the interpreter.
    Leave,
}

pub(super) struct Body {
    pub ops: Vec<Op>,
    pub end: End,
    pub exit: Exit,
    /// The share of the head's runs that get to the start, and to the end.
    pub chance: f32,
    pub chance_of_end: f32,
}

impl Body {
    /// Calls `visit` on this body and all that branch off it.
    pub fn for_each(&self, visit: &mut impl FnMut(&Body)) {
        visit(self);
        for op in &self.ops {
            if let Op::Branch { side, .. } = op {
                side.for_each(visit);
            }
        }
    }
}

/// Drops the stores that are overwritten before anything could see them.
pub(super) fn drop_dead_stores(ops: &mut Vec<Op>, windows: &[Window]) {
    let address = |place: RamAccess| match place {
        RamAccess::Cell(address) | RamAccess::Fixed(address) => Value::constant(address),
        RamAccess::Pointer { address, .. } => address,
    };
    let mut overwritten: Vec<RamAccess> = Vec::new();
    ops.reverse();
    ops.retain(|op| {
        match *op {
            Op::Store { place, .. } => {
                if overwritten.iter().any(|&later| address(later) == address(place)) {
                    return false;
                }
                overwritten.push(place);
            }
            Op::Load { place, .. } => overwritten.retain(|&later| match (later, place) {
                (RamAccess::Cell(_), RamAccess::Pointer { window, .. })
                | (RamAccess::Pointer { window, .. }, RamAccess::Cell(_)) => {
                    windows[window].floor > 0
                }
                _ => are_distinct(address(later), address(place)),
            }),
            _ => overwritten.clear(),
        }
        true
    });
    ops.reverse();
}

/// Whether two addresses are sure to differ.
pub(super) fn are_distinct(x: Value, y: Value) -> bool {
    x.base() == y.base() && x.offset != y.offset
}
