//! Text for the editor to show, in which the user's own words stay words.

use gen_lsp_types::{MarkupContent, MarkupKind};

use crate::client::Client;

pub struct Markup {
    is_markdown: bool,
    paragraphs: Vec<String>,
}

impl Markup {
    pub fn new(client: Client) -> Self {
        Self { is_markdown: client.reads_markdown, paragraphs: Vec::new() }
    }

    /// No line of `code` may start with a backquote.
    pub fn code(mut self, language: &str, code: &str) -> Self {
        let fenced = || format!("```{language}\n{code}\n```");
        self.paragraphs.push(if self.is_markdown { fenced() } else { code.to_owned() });
        self
    }

    /// Only backquotes have their meaning in `text`.
    pub fn prose(mut self, text: Option<String>) -> Self {
        let shown = |text: String| match self.is_markdown {
            true => text.lines().map(escaped).collect::<Vec<_>>().join("\n"),
            false => text,
        };
        let text = text.map(shown);
        self.paragraphs.extend(text);
        self
    }

    pub fn finish(self) -> Option<MarkupContent> {
        let kind = if self.is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        (!self.paragraphs.is_empty())
            .then(|| MarkupContent { kind, value: self.paragraphs.join("\n\n") })
    }
}

fn escaped(line: &str) -> String {
    let has_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let (mut text, mut is_code) = (String::new(), false);
    for letter in line.chars() {
        if letter == '`' && has_spans {
            is_code = !is_code;
        } else if !is_code && "\\`*_[<#~&".contains(letter) {
            text.push('\\');
        }
        text.push(letter);
    }
    text
}
