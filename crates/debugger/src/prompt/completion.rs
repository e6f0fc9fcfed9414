//! The words that may go on from a half-typed line.

use hack_platform::key;
use hack_run::Session;

use super::commands::{self, TOPICS, Verb};
use crate::Debugger;
use crate::expression::known_names;

/// The names that mean something at one stop. It can be kept apart from the debugger.
#[derive(Clone, Default)]
pub struct Vocabulary {
    places: Vec<String>,
    values: Vec<String>,
}

impl Vocabulary {
    pub fn at(debugger: &Debugger, session: &Session) -> Vocabulary {
        let (view, frame) = (debugger.view(session), debugger.frame().1);
        let code = view.code;
        let file = |file| format!("{}:", code.file_name(file).trim_start_matches("<os>/"));
        let mut places: Vec<String> = code.files().into_iter().map(file).collect();
        places.extend(code.location_names().map(str::to_owned));
        let mut values = known_names(&view, view.function(frame));
        let with_fields = |name: &String| {
            let class = view.class_of(&view.evaluate(name, frame).ok()?)?;
            Some(class.fields.iter().map(|it| format!("{name}.{}", it.name)).collect::<Vec<_>>())
        };
        if !code.is_rom() {
            values.extend(values.iter().filter_map(with_fields).flatten().collect::<Vec<_>>());
        }
        Vocabulary { places, values }
    }

    /// Where the last word of `line` starts, and what it may be, in order.
    pub fn complete(&self, line: &str) -> (usize, Vec<String>) {
        let is_first = !line.trim_start().contains([' ', '/']);
        let is_of_word =
            |it: char| it.is_alphanumeric() || "_.$:".contains(it) || is_first && it == '-';
        let start = line.trim_end_matches(is_of_word).len();
        let names = || commands::all().map(|command| command.names[0].to_owned()).collect();
        let mut words: Vec<String> =
            match commands::find(super::split(line).0).map(|it| it.verb) {
                _ if is_first => names(),
                Ok(Verb::Help) => names(),
                Ok(Verb::Info) => TOPICS.map(str::to_owned).into(),
                Ok(Verb::Key) => key::names().collect(),
                Ok(
                    Verb::Break | Verb::BreakOnce | Verb::Until | Verb::List | Verb::Disassemble,
                ) if !line.contains(" if ") => self.places.clone(),
                Ok(Verb::Screenshot) => Vec::new(),
                Ok(Verb::Who) => [&self.values[..], &["pixel".to_owned()]].concat(),
                _ => self.values.clone(),
            };
        let typed = &line[start..];
        // An object's fields wait for its dot.
        let is_field = |word: &str| {
            word.rsplit_once('.').is_some_and(|(object, _)| {
                typed.len() <= object.len() && self.values.iter().any(|it| it == object)
            })
        };
        words.retain(|word| word.starts_with(typed) && !is_field(word));
        words.sort();
        words.dedup();
        (start, words)
    }

    /// The names of values that the last word of an expression may be.
    pub fn complete_expression(&self, text: &str) -> (usize, Vec<String>) {
        const COMMAND: &str = "print ";
        let (start, words) = self.complete(&format!("{COMMAND}{text}"));
        (start - COMMAND.len(), words)
    }
}
