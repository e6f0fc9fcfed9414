//! What a user may call a word of a program: an address, a symbol or a static.

use std::collections::BTreeSet;

use hack_asm::{Symbol, SymbolKind, predefined, predefined_names};
use hack_driver::Executable;
use hack_platform::KEYBOARD;
use hack_source::did_you_mean;
use hack_vm::{Module, Op, Program, Segment};

/// A message lists no more names than this.
const MOST_LISTED: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Ram(u16),
    /// Its address depends on the build.
    Static {
        module: String,
        index: u16,
    },
}

impl Word {
    pub fn find(source: &Executable, text: &str) -> Result<Word, String> {
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
        if digits.bytes().all(|it| it.is_ascii_digit()) {
            let address = text.parse().ok().filter(|&address| address <= KEYBOARD);
            let help = || format!("give a name, or an address from 0 to {KEYBOARD}");
            return address.map(Word::Ram).ok_or_else(help);
        }
        match (predefined(text), source) {
            (Some(address), _) => Ok(Word::Ram(address)),
            (_, Executable::Vm(Program { modules })) => {
                find_static(modules, text).ok_or_else(|| no_static(modules, text))
            }
            (_, Executable::Rom(rom)) => find_variable(&rom.listing.symbols(), text),
        }
    }
}

fn find_variable(symbols: &[Symbol<'_>], name: &str) -> Result<Word, String> {
    let Some(&Symbol { kind, value, .. }) = symbols.iter().find(|it| it.name == name) else {
        let variables = symbols.iter().filter(|it| it.kind == SymbolKind::Variable);
        let variables: Vec<&str> = variables.map(|it| it.name).collect();
        let help =
            suggestion(name, variables.iter().copied()).unwrap_or_else(|| listed(&variables));
        return Err(format!("the program has no variable `{name}`; {help}"));
    };
    match kind {
        SymbolKind::Label => Err(format!("`{name}` is a label, of ROM[{value}], and not in RAM")),
        SymbolKind::Variable if value > KEYBOARD => {
            Err(format!("`{name}` has address {value}, past the end of RAM"))
        }
        SymbolKind::Variable => Ok(Word::Ram(value)),
    }
}

/// The index and the name of each static: those that Jack declares, or that VM code uses.
fn statics(module: &Module) -> Vec<(u16, String)> {
    if let Some(class) = &module.variables {
        return (0..=u16::MAX).zip(class.statics.iter().map(|it| it.name.clone())).collect();
    }
    let used = module.commands.iter().filter_map(|command| match command.op {
        Op::Push(Segment::Static, index) | Op::Pop(Segment::Static, index) => Some(index),
        _ => None,
    });
    used.collect::<BTreeSet<u16>>().into_iter().map(|index| (index, index.to_string())).collect()
}

fn full_names(module: &Module) -> impl Iterator<Item = String> {
    statics(module).into_iter().map(|(_, name)| format!("{}.{name}", module.name))
}

/// A static of Jack has its number too, as in the class's VM code.
fn find_static(modules: &[Module], text: &str) -> Option<Word> {
    let (class, name) = text.rsplit_once('.')?;
    let module = modules.iter().find(|it| it.name == class)?;
    let is_it = |(index, known): &(u16, String)| known == name || index.to_string() == name;
    let (index, _) = statics(module).into_iter().find(is_it)?;
    Some(Word::Static { module: module.name.clone(), index })
}

fn no_static(modules: &[Module], text: &str) -> String {
    let all: Vec<String> = modules.iter().flat_map(full_names).collect();
    let (class, name) = text.rsplit_once('.').unwrap_or(("", text));
    let module = modules.iter().find(|it| it.name == class);
    let variables = module.and_then(|it| it.variables.as_ref());
    if variables.is_some_and(|it| it.fields.iter().any(|field| field.name == name)) {
        return format!("`{text}` is a field, so each object has its own; name a static");
    }
    let elsewhere = || {
        let ending = format!(".{name}");
        let found = all.iter().find(|it| it.ends_with(&ending) && name.parse::<u16>().is_err());
        found.map(|meant| format!("did you mean `{meant}`?"))
    };
    // One number is as near to another as can be, so the list says more.
    let is_numbered = module.is_some() && name.parse::<u16>().is_ok();
    let near = suggestion(text, all.iter().map(String::as_str)).filter(|_| !is_numbered);
    let help = near.or_else(elsewhere).unwrap_or_else(|| match module {
        Some(module) => listed(&full_names(module).collect::<Vec<_>>()),
        None => {
            listed(&Vec::from_iter(modules.iter().filter(|it| !it.built_in).flat_map(full_names)))
        }
    });
    match module {
        Some(_) => format!("`{class}` has no static `{name}`; {help}"),
        None => format!("the program has no static `{text}`; {help}"),
    }
}

fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    // Most of these are so short that they would be near to any word with their letters in it.
    let of_like_length = predefined_names().filter(|it| it.len().abs_diff(name.len()) <= 1);
    let meant = did_you_mean(name, known.chain(of_like_length))?;
    Some(format!("did you mean `{meant}`?"))
}

fn listed(names: &[impl AsRef<str>]) -> String {
    let quoted = names.iter().take(MOST_LISTED).map(|name| format!("`{}`", name.as_ref()));
    let list = quoted.collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => "it has none".into(),
        1..=MOST_LISTED => format!("it has {list}"),
        all => format!("it has {list} and {} more", all - MOST_LISTED),
    }
}
