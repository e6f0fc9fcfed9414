//! What is inside a value, and all of it as text.

use hack_asm::debug::ClassVariables;
use hack_platform::{HEAP, SCREEN, os};
use hack_run::values;

use crate::heap::Block;
use crate::{Place, Value, View};

/// `print` shows so many of an array's words, as gdb does.
const MOST_ELEMENTS: usize = 200;

impl<'a> View<'a> {
    /// The class whose constructor made a block, `Array`, or else the function that asked for it.
    pub(crate) fn kind_of(&self, block: Block) -> &'a str {
        match self.code.function_at(block.call) {
            Some(it) if it.is_constructor() || os::has(&it.name) => os::class_of(&it.name),
            _ => os::ARRAY,
        }
    }

    /// An array's word has no type, but the heap knows what an address is the start of.
    pub(crate) fn as_pointer(&self, value: &Value) -> Option<Value> {
        let kind = self.kind_of(self.heap.starting_at(value.word)?);
        Some(Value { type_name: kind.to_owned(), ..value.clone() })
    }

    /// The class that a value is declared as, if that has fields to show.
    pub(crate) fn class_of(&self, value: &Value) -> Option<&'a ClassVariables> {
        self.code.class(&value.type_name).filter(|class| class.name != os::ARRAY)
    }

    /// An object's fields, or the words from an array's address to the end of its block.
    pub fn parts(&self, value: &Value) -> Vec<(String, Value)> {
        let part = |index: u16, type_name| {
            self.value_at(Place::in_ram(value.word.wrapping_add(index)), type_name)
        };
        let is_users = |class: &ClassVariables| {
            class.fields.iter().any(|it| self.code.is_on_disk(it.span.file))
        };
        match self.class_of(value) {
            _ if value.word < HEAP => Vec::new(),
            // A string is its text, except to whoever writes the class.
            Some(class) if class.name == os::STRING && !is_users(class) => Vec::new(),
            Some(class) => {
                let fields = (0..).zip(&class.fields);
                fields.map(|(index, it)| (it.name.clone(), part(index, &it.type_name))).collect()
            }
            None if value.type_name == os::ARRAY => {
                let words = self.heap.words_from(value.word).unwrap_or(0).min(SCREEN);
                (0..words)
                    .map(|index| (format!("[{index}]"), part(index, Value::UNTYPED)))
                    .collect()
            }
            None => self.object_in(value).map(|it| self.parts(&it)).unwrap_or_default(),
        }
    }

    /// What an array's word points to, if it holds the address of a block.
    fn object_in(&self, value: &Value) -> Option<Value> {
        (value.type_name == Value::UNTYPED).then(|| self.as_pointer(value))?
    }

    /// On a few words: an object is its class and its address.
    pub fn brief(&self, value: &Value) -> String {
        match self.machine.vm() {
            Some(vm) => values::brief(vm, &value.type_name, value.word),
            None if value.type_name == "boolean" => (value.word != 0).to_string(),
            None => (value.word as i16).to_string(),
        }
    }

    /// As `print` shows it: `Ball@2050 {x = 1, y = 2}`, or `Array@2054 [1, 2, 3]`.
    pub fn show(&self, value: &Value) -> String {
        let brief = self.brief(value);
        if let Some(object) = self.object_in(value) {
            return format!("{brief} -> {}", self.show(&object));
        }
        let parts = self.parts(value);
        let is_array = value.type_name == os::ARRAY;
        let part = |(name, value): &(String, Value)| match is_array {
            true => self.brief(value),
            false => format!("{name} = {}", self.brief(value)),
        };
        let list = parts.iter().take(MOST_ELEMENTS).map(part).collect::<Vec<_>>().join(", ");
        let rest = match parts.len().saturating_sub(MOST_ELEMENTS) {
            0 => String::new(),
            more => format!(", and {more} more"),
        };
        let inside = match (parts.is_empty(), is_array) {
            (true, _) => String::new(),
            (false, true) => format!(" [{list}{rest}]"),
            (false, false) => format!(" {{{list}{rest}}}"),
        };
        let is_pointer = is_array || self.class_of(value).is_some();
        let is_stray = is_pointer
            && (HEAP..SCREEN).contains(&value.word)
            && self.heap.words_from(value.word).is_none();
        format!("{brief}{inside}{}", if is_stray { " (in no live block)" } else { "" })
    }
}
