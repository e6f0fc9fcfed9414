//! What is known of every class in the program.

use hack_vm::{Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Origin;
use crate::syntax::ast::{Class, Subroutine};

pub enum Known<'a> {
    Jack {
        origin: Origin,
        class: &'a Class<'a>,
        subroutines: FxHashMap<&'a str, &'a Subroutine<'a>>,
    },
    /// VM code tells only the names.
    Vm(FxHashSet<&'a str>),
    /// A syntax error hides what it has.
    Unreadable,
}

#[derive(Default)]
pub struct Classes<'a>(FxHashMap<&'a str, Known<'a>>);

impl<'a> Classes<'a> {
    pub fn add_jack(&mut self, class: &'a Class<'a>, origin: Origin) {
        // The first of two that share a name is the one that counts.
        let subroutines = class.subroutines.iter().rev().map(|one| (one.name.text, one)).collect();
        self.0.entry(class.name.text).or_insert(Known::Jack { origin, class, subroutines });
    }

    pub fn add_unreadable(&mut self, name: &'a str) {
        self.0.entry(name).or_insert(Known::Unreadable);
    }

    pub fn add_vm(&mut self, module: &'a Module) {
        for command in &module.commands {
            if let Op::Function { name, .. } = &command.op
                && let Some((class, name)) = name.split_once('.')
                && let Known::Vm(names) =
                    self.0.entry(class).or_insert(Known::Vm(Default::default()))
            {
                names.insert(name);
            }
        }
    }

    pub fn get(&self, class: &str) -> Option<&Known<'a>> {
        self.0.get(class)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.keys().copied()
    }

    pub fn is_users(&self, class: &str) -> bool {
        matches!(self.0.get(class), Some(Known::Jack { origin: Origin::User, .. }))
    }

    pub fn has(&self, class: &str) -> bool {
        self.0.contains_key(class)
    }

    pub fn class(&self, name: &str) -> Option<&'a Class<'a>> {
        match self.0.get(name)? {
            Known::Jack { class, .. } => Some(class),
            _ => None,
        }
    }

    pub fn subroutine(&self, class: &str, name: &str) -> Option<&'a Subroutine<'a>> {
        match self.0.get(class)? {
            Known::Jack { subroutines, .. } => subroutines.get(name).copied(),
            _ => None,
        }
    }
}
