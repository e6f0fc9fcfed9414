//! Which tables and pictures are worth writing out. A line of a manifest can stand for thousands
//! of statements, so those that nothing names are checked and left empty.

use std::collections::HashSet;

pub enum Wanted {
    All,
    /// Those that have a function with one of these names.
    Named(HashSet<String>),
}

impl Wanted {
    /// All that `texts` of Jack or VM code might call.
    pub fn by<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let names: HashSet<&str> = texts.into_iter().flat_map(hack_source::words).collect();
        Self::Named(names.into_iter().map(str::to_owned).collect())
    }

    pub(crate) fn has(&self, function: &str) -> bool {
        match self {
            Self::All => true,
            Self::Named(names) => names.contains(function),
        }
    }
}
