//! Where each function of a ROM is written.

use std::collections::HashMap;

use hack_asm::debug::{DebugMap, Definition, FunctionId};
use hack_platform::os;
use hack_source::Span;
use hack_vm::{Command, Op, Program};

pub(crate) fn definitions(program: &Program, map: &DebugMap) -> Vec<Definition> {
    let ids: HashMap<&str, u32> = map.functions.iter().map(String::as_str).zip(0..).collect();
    let mut definitions = Vec::new();
    for module in &program.modules {
        for commands in module.bodies() {
            if let Command { op: Op::Function { name, .. }, span } = &commands[0]
                && let Some(&id) = ids.get(name.as_str())
            {
                let end = commands.iter().map(|command| command.span.end).fold(span.end, u32::max);
                definitions.push(Definition {
                    function: FunctionId(id),
                    span: Span { end, ..*span },
                    may_be_tuned: module.built_in && os::TUNED.contains(&name.as_str()),
                });
            }
        }
    }
    definitions
}
