//! What the symbols of a translator's output stand for. The book's names are recognised with any
//! prefix, separator and case. A name that is not found costs precision, and raises no alarm.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use hack_asm::{Line, Symbol, SymbolKind};
use hack_driver::Rom;
use hack_platform::STACK;

/// A symbol is found by at most so many of its last parts.
const MOST_PARTS: usize = 12;

pub(super) struct Names<'a> {
    /// By each of their endings in [plain] form, in order of value.
    symbols: HashMap<String, Vec<Symbol<'a>>>,
    /// For each word of the ROM, the label or the variable that it loads.
    loads: Vec<Option<Symbol<'a>>>,
    labelled: HashSet<u16>,
}

/// The runs of letters and digits.
fn parts(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(|it: char| !it.is_alphanumeric()).filter(|part| !part.is_empty())
}

fn plain(name: &str) -> String {
    parts(name).collect::<Vec<_>>().join(".").to_lowercase()
}

impl<'a> Names<'a> {
    pub fn new(rom: &'a Rom) -> Self {
        let (all, mut symbols) = (rom.listing.symbols(), HashMap::<_, Vec<_>>::new());
        for &symbol in &all {
            let name = plain(symbol.name);
            let starts = name.rmatch_indices('.').map(|(dot, _)| dot + 1).take(MOST_PARTS);
            for start in starts.chain([0]) {
                symbols.entry(name[start..].to_owned()).or_default().push(symbol);
            }
        }
        let by_name: HashMap<&str, Symbol> = all.iter().map(|&it| (it.name, it)).collect();
        let load = |line: &Line| match line {
            Line::Symbol(name) => by_name.get(name.as_str()).copied(),
            _ => None,
        };
        let instructions = rom.listing.lines.iter().filter(|line| line.is_instruction());
        let labels = all.iter().filter(|symbol| symbol.kind == SymbolKind::Label);
        Self {
            symbols,
            loads: instructions.map(load).collect(),
            labelled: labels.map(|it| it.value).collect(),
        }
    }

    /// Of the symbols that end in `name` and have a value in `values`, the one with least before it.
    fn find(&self, name: &str, kind: SymbolKind, values: Range<u16>) -> Option<u16> {
        let ending_so = self.symbols.get(&plain(name))?.iter();
        let candidates = ending_so.filter(|it| it.kind == kind && values.contains(&it.value));
        candidates.min_by_key(|it| (!it.name.ends_with(name), it.name.len())).map(|it| it.value)
    }

    pub fn function(&self, name: &str) -> Option<u16> {
        self.find(name, SymbolKind::Label, 0..u16::MAX)
    }

    /// The address of a label of the function, or the file, that is called `scope`.
    pub fn label(&self, scope: &str, label: &str) -> Option<u16> {
        let after_function = self.function(scope).unwrap_or(0)..u16::MAX;
        let is_label = |it: &&Symbol| it.kind == SymbolKind::Label && it.name.ends_with(label);
        self.find(&format!("{scope}${label}"), SymbolKind::Label, 0..u16::MAX).or_else(|| {
            let labels = self.symbols.get(&plain(label))?.iter().filter(is_label);
            labels.map(|it| it.value).find(|address| after_function.contains(address))
        })
    }

    pub fn static_cell(&self, module: &str, index: u16) -> Option<u16> {
        let spellings = [".", ".vm.", ".static.", ""].map(|it| format!("{module}{it}{index}"));
        spellings.iter().find_map(|name| self.find(name, SymbolKind::Variable, 0..STACK))
    }

    pub fn has_label_at(&self, address: u16) -> bool {
        self.labelled.contains(&address)
    }

    pub fn label_loaded_at(&self, address: u16) -> Option<u16> {
        self.loaded_at(address, SymbolKind::Label).map(|label| label.value)
    }

    pub fn variable_loaded_at(&self, address: u16) -> Option<&'a str> {
        self.loaded_at(address, SymbolKind::Variable).map(|variable| variable.name)
    }

    fn loaded_at(&self, address: u16, kind: SymbolKind) -> Option<Symbol<'a>> {
        self.loads.get(usize::from(address))?.filter(|symbol| symbol.kind == kind)
    }
}
