//! `print`, `x`, `heap` and `set`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use hack_platform::{HEAP, KEYBOARD, SCREEN};
use hack_source::counted;

use super::{Order, listing};
use crate::heap::Block;
use crate::{Result, Value, View};

const FORMS: &str = "duxtc";
const WORDS_A_ROW: usize = 8;
/// More blocks than this are summed by the line that made them.
const MOST_BLOCKS: usize = 40;
const CONTENT_CHARACTERS: usize = 48;

/// `form` is one of gdb's letters.
pub(super) fn in_form(view: &View<'_>, value: &Value, form: Option<char>) -> String {
    let word = value.word;
    match form {
        None => view.show(value),
        Some('u') => word.to_string(),
        Some('x') => format!("{word:#06x}"),
        Some('t') => format!("{word:016b}"),
        Some('c') if let Ok(code @ b' '..=b'~') = u8::try_from(word) => {
            format!("'{}' ({word})", char::from(code))
        }
        Some(_) => (word as i16).to_string(),
    }
}

fn letter(form: &str, known: &str) -> Result<Option<char>> {
    // gdb's letters for a size mean nothing here.
    let form = form.trim_matches(['b', 'h', 'w', 'g']);
    match form.parse() {
        _ if form.is_empty() => Ok(None),
        Ok(letter) if known.contains(letter) => Ok(Some(letter)),
        _ => Err(format!("after `/` comes one of the letters `{known}`")),
    }
}

fn maker(view: &View<'_>, block: Block) -> String {
    let name = view.code.function_at(block.maker).map_or("", |function| &function.name);
    format!("{name} ({})", view.code.place(block.maker))
}

impl Order<'_> {
    pub(super) fn letter(&self) -> Result<Option<char>> {
        letter(self.form, FORMS)
    }

    pub(super) fn evaluate(&self, text: &str) -> Result<Value> {
        self.debugger.view(self.session).evaluate(text, self.debugger.frame().1)
    }

    pub(super) fn print(&self) -> Result<String> {
        let shown =
            in_form(&self.debugger.view(self.session), &self.evaluate(self.rest)?, self.letter()?);
        Ok(format!("{} = {shown}\n", self.rest.trim_end_matches([';', ' '])))
    }

    pub(super) fn examine(&self) -> Result<String> {
        let view = self.debugger.view(self.session);
        let form = self.form.trim_start_matches(|it: char| it.is_ascii_digit());
        let count: u16 = match &self.form[..self.form.len() - form.len()] {
            "" => 1,
            digits => digits.parse().unwrap_or(u16::MAX),
        };
        let (form, first) = (letter(form, &format!("{FORMS}i"))?, self.evaluate(self.rest)?.word);
        if form == Some('i') {
            let positions = u32::from(first)..u32::from(first) + u32::from(count);
            return Ok(listing::steps(view.code, positions, self.debugger.frame().1.position));
        } else if first > KEYBOARD {
            return Err(format!("there is no memory at address {}", first as i16));
        }
        let addresses: Vec<u16> = (first..=KEYBOARD).take(count.into()).collect();
        let word = |&address: &u16| {
            format!(" {:>6}", in_form(&view, &Value::new(view.machine.word(address), "int"), form))
        };
        let row =
            |row: &[u16]| format!("{}:{}\n", row[0], row.iter().map(word).collect::<String>());
        Ok(addresses
            .chunks(if form == Some('t') { WORDS_A_ROW / 2 } else { WORDS_A_ROW })
            .map(row)
            .collect())
    }

    pub(super) fn heap(&self) -> Result<String> {
        let view = self.debugger.view(self.session);
        let blocks: Vec<(u16, Block)> = view.heap.blocks().collect();
        if !["", "all"].contains(&self.rest) {
            return Err(self.misuse());
        } else if blocks.is_empty() {
            return Ok("No live blocks.\n".into());
        }
        let is_summed = blocks.len() > MOST_BLOCKS && self.rest.is_empty();
        let table = if is_summed { sums(&view, &blocks) } else { each(&view, &blocks) };
        let words: usize = blocks.iter().map(|(_, block)| usize::from(block.words)).sum();
        let (count, room) = (counted(blocks.len(), "live block"), SCREEN - HEAP);
        let help = if is_summed { " `heap all` lists each." } else { "" };
        Ok(format!("{table}{count}, with {words} of the heap's {room} words.{help}\n"))
    }

    pub(super) fn set(&mut self) -> Result<String> {
        if let Some(choice @ ("on" | "off")) = self.rest.strip_prefix("step-os").map(str::trim) {
            self.debugger.steps_into_system = choice == "on";
            return Ok(String::new());
        }
        let text = ["var ", "variable "].iter().find_map(|word| self.rest.strip_prefix(word));
        let text = text.filter(|it| !it.trim_start().starts_with('=')).unwrap_or(self.rest);
        let (target, value) = text.split_once('=').ok_or_else(|| self.misuse())?;
        let (variable, word) = (self.evaluate(target)?, self.evaluate(value)?.word);
        self.debugger.set(self.session, (target.trim(), &variable), word).map(str::to_owned)
    }
}

fn each(view: &View<'_>, blocks: &[(u16, Block)]) -> String {
    let makers: Vec<String> = blocks.iter().map(|&(_, block)| maker(view, block)).collect();
    let width = makers.iter().map(|maker| maker.chars().count()).max().unwrap_or(0);
    let mut text = format!("address  words  {:width$}  block\n", "made in");
    for (&(start, block), maker) in blocks.iter().zip(makers) {
        let shown = view.show(&Value::new(start, view.kind_of(block))).replacen(
            &format!("@{start}"),
            "",
            1,
        );
        let (shown, rest) = shown.split_at(shown.floor_char_boundary(CONTENT_CHARACTERS));
        let cut = if rest.is_empty() { "" } else { "..." };
        let _ = writeln!(text, "{start:7}{:7}  {maker:width$}  {shown}{cut}", block.words);
    }
    text
}

fn sums(view: &View<'_>, blocks: &[(u16, Block)]) -> String {
    let mut sums: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for &(_, block) in blocks {
        let made = format!("{} from {}", view.kind_of(block), maker(view, block));
        let (words, count) = sums.entry(made).or_default();
        (*words, *count) = (*words + usize::from(block.words), *count + 1);
    }
    let mut rows: Vec<_> = sums.into_iter().collect();
    rows.sort_by_key(|&(_, totals)| Reverse(totals));
    let row =
        |(made, (words, count)): (String, (usize, usize))| format!("{words:7}{count:8}  {made}\n");
    "  words  blocks\n".to_owned() + &rows.into_iter().map(row).collect::<String>()
}
