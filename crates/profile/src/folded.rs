//! The stacks as text for flame-graph viewers.

use std::fmt::Write;

use crate::stacks::{NodeId, ROOT, Stacks};

/// A line for each stack that has `cycles` of its own, in the order of their text.
pub(crate) fn text(stacks: &Stacks, cycles: &[u64]) -> String {
    // Each stack has two parts in its caller's text: its own line, and the lines of its callees.
    // The character after its name tells them apart, and sorts them.
    let mut parts: Vec<Vec<(NodeId, char)>> = vec![Vec::new(); cycles.len()];
    for (id, node) in (0..).zip(&stacks.nodes).skip(1) {
        parts[node.parent as usize].extend([(id, ' '), (id, ';')]);
    }
    let (mut text, mut line) = (String::new(), String::new());
    let mut pending = Vec::new();
    let mut open = |pending: &mut Vec<_>, id: NodeId, indent: usize| {
        let mut parts = std::mem::take(&mut parts[id as usize]);
        let start = |&(id, after): &(NodeId, char)| stacks.name(id).chars().chain([after]);
        parts.sort_by(|a, b| start(b).cmp(start(a)));
        pending.extend(parts.into_iter().map(|(id, after)| (id, after, indent)));
    };
    open(&mut pending, ROOT, 0);
    while let Some((id, after, indent)) = pending.pop() {
        line.truncate(indent);
        line.push_str(stacks.name(id));
        line.push(after);
        match (after, cycles[id as usize]) {
            (';', _) => open(&mut pending, id, line.len()),
            (_, 0) => {}
            (_, cycles) => writeln!(text, "{line}{cycles}").expect("a string takes any text"),
        }
    }
    text
}
