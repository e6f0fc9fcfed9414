//! The call graph, which is exact because Jack has no function pointers.

use crate::ir::{FunctionId, START, Unit};

pub struct CallGraph {
    /// The reachable functions in groups that call each other, callees before callers.
    pub groups: Vec<Vec<FunctionId>>,
    callees: Vec<Vec<FunctionId>>,
    group: Vec<Option<usize>>,
}

impl CallGraph {
    /// A call of `Sys.error` or `Sys.halt` that never returns closes no cycle: its caller is done.
    pub fn of(unit: &Unit) -> CallGraph {
        let fatal: Vec<bool> = unit.functions.iter().map(|function| function.is_fatal()).collect();
        let callees = unit.functions.iter().map(|function| function.callees().collect()).collect();
        CallGraph::new(callees, |id| fatal[id.0 as usize])
    }

    /// Tarjan's algorithm, without recursion. Calls of `detached` functions only make them roots.
    pub fn new(mut callees: Vec<Vec<FunctionId>>, detached: impl Fn(FunctionId) -> bool) -> Self {
        for list in &mut callees {
            list.sort();
            list.dedup();
        }
        let count = callees.len();
        let (mut groups, mut group) = (Vec::new(), vec![None; count]);
        let mut low: Vec<Option<usize>> = vec![None; count];
        let mut open: Vec<FunctionId> = Vec::new();
        let mut roots = vec![START];
        while let Some(root) = roots.pop() {
            if low[root.0 as usize].is_some() {
                continue;
            }
            let mut path = vec![(root, 0, 0)];
            while let Some((id, nth, mut position)) = path.pop() {
                let index = id.0 as usize;
                if low[index].is_none() {
                    position = open.len();
                    low[index] = Some(position);
                    open.push(id);
                }
                match callees[index].get(nth) {
                    Some(&callee) if detached(callee) => {
                        roots.push(callee);
                        path.push((id, nth + 1, position));
                    }
                    Some(&callee) if low[callee.0 as usize].is_none() => {
                        path.extend([(id, nth, position), (callee, 0, 0)]);
                    }
                    Some(&callee) => {
                        if group[callee.0 as usize].is_none() {
                            low[index] = low[index].min(low[callee.0 as usize]);
                        }
                        path.push((id, nth + 1, position));
                    }
                    None if low[index] == Some(position) => {
                        let members = open.split_off(position);
                        members.iter().for_each(|id| group[id.0 as usize] = Some(groups.len()));
                        groups.push(members);
                    }
                    None => {}
                }
            }
        }
        callees.iter_mut().for_each(|list| list.retain(|&callee| !detached(callee)));
        CallGraph { groups, callees, group }
    }

    pub fn reaches(&self, id: FunctionId) -> bool {
        self.group[id.0 as usize].is_some()
    }

    pub fn callees(&self, id: FunctionId) -> &[FunctionId] {
        &self.callees[id.0 as usize]
    }

    /// Whether `caller` may be entered again before its call of `callee` returns.
    pub fn reenters(&self, caller: FunctionId, callee: FunctionId) -> bool {
        self.group[caller.0 as usize] == self.group[callee.0 as usize]
            && self.callees(caller).binary_search(&callee).is_ok()
    }

    pub fn is_recursive(&self, id: FunctionId) -> bool {
        self.callees(id).iter().any(|&callee| self.reenters(id, callee))
    }

    /// The reachable functions in sets, each of which calls only earlier sets and its own groups.
    pub fn levels(&self) -> Vec<Vec<FunctionId>> {
        let (mut levels, mut of_group) = (Vec::<Vec<FunctionId>>::new(), Vec::<usize>::new());
        for group in &self.groups {
            let callees = group.iter().flat_map(|&id| self.callees(id));
            let below = callees.filter_map(|callee| of_group.get(self.group[callee.0 as usize]?));
            let level = below.max().map_or(0, |level| level + 1);
            levels.resize(levels.len().max(level + 1), Vec::new());
            levels[level].extend(group);
            of_group.push(level);
        }
        levels
    }

    pub fn bottom_up(&self) -> impl DoubleEndedIterator<Item = FunctionId> {
        self.groups.iter().flatten().copied()
    }
}
