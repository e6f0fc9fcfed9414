//! Assembly names for what a VM program names. They are the book's, unless two would be the same.

use std::collections::HashMap;

use hack_asm::predefined;

use super::routines::Routine;

/// No other name starts so.
pub(super) const DELAY_PREFIX: &str = "$delay.";

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Function(&'a str),
    Label { unit: usize, label: &'a str },
    Static { module: usize, index: u16 },
    Routine(Routine<'a>),
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    given: HashMap<Key<'a>, String>,
    /// Every name in use, with the number of times that it has been asked for again.
    taken: HashMap<String, usize>,
}

impl<'a> Symbols<'a> {
    /// A new name that both official assemblers take, as near to `wanted` as may be.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.$:".contains(c);
        let mut base = wanted.replace(|c| !is_plain(c), "_");
        if base.starts_with(|c: char| c.is_ascii_digit())
            || base.starts_with(DELAY_PREFIX)
            || predefined(&base).is_some()
        {
            base.insert(0, '_');
        }
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            let count = self.taken.entry(base.clone()).or_default();
            *count += 1;
            name = format!("{base}.{count}");
        }
        self.taken.insert(name.clone(), 0);
        name
    }

    fn named(&mut self, key: Key<'a>, wanted: impl FnOnce() -> String) -> String {
        if let Some(name) = self.given.get(&key) {
            return name.clone();
        }
        let name = self.fresh(&wanted());
        self.given.insert(key, name.clone());
        name
    }

    pub fn function(&mut self, name: &'a str) -> String {
        self.named(Key::Function(name), || name.to_owned())
    }

    pub fn label(&mut self, unit: usize, scope: &str, label: &'a str) -> String {
        self.named(Key::Label { unit, label }, || format!("{scope}${label}"))
    }

    pub fn static_cell(&mut self, module: usize, module_name: &str, index: u16) -> String {
        self.named(Key::Static { module, index }, || format!("{module_name}.{index}"))
    }

    /// The name, and whether this is its first use.
    pub fn routine(&mut self, routine: Routine<'a>) -> (String, bool) {
        let is_new = !self.given.contains_key(&Key::Routine(routine));
        (self.named(Key::Routine(routine), || routine.label()), is_new)
    }
}
