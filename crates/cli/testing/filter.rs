//! Picks tests and scripts by name.

use std::path::is_separator;

/// With no words, it admits all.
pub struct Filter(Vec<String>);

impl Filter {
    pub fn new(words: &[String]) -> Self {
        Self(words.iter().map(|word| with_slashes(word)).collect())
    }

    /// Whether `name`, as the report has it, holds any of the words.
    pub fn admits(&self, name: &str) -> bool {
        let name = with_slashes(name);
        self.0.is_empty() || self.0.iter().any(|word| name.contains(word))
    }

    /// Why nothing has run.
    pub fn complaint(&self) -> String {
        let words: Vec<String> = self.0.iter().map(|word| format!("`{word}`")).collect();
        match words.is_empty() {
            true => "there is no script or unit test to run".into(),
            false => format!("no test or script has {} in its name", words.join(" or ")),
        }
    }
}

/// One filter then serves on any host.
fn with_slashes(text: &str) -> String {
    text.replace(is_separator, "/")
}
