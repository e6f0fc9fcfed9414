//! What can be written at the cursor. It goes by the tokens before it, since the statement is
//! unfinished.

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemLabelDetails, Documentation,
};
use hack_driver::ASSERT;
use hack_jack::view::{File, Meaning, Sort, Symbol, View};
use hack_jack::{Node, PRIMITIVES, Rule, STATEMENTS};

use super::markup::Markup;
use crate::page::Page;
use crate::program::Key;

const MEMBERS: [&str; 5] = ["function", "method", "constructor", "field", "static"];
const CONSTANTS: [&str; 4] = ["true", "false", "null", "this"];

pub fn at(page: Page<'_>, offset: u32) -> Option<Vec<CompletionItem>> {
    page.jack(|view, file| {
        let last = file.tree.tokens_before(offset).next();
        if last.is_some_and(|token| is_text(token, offset)) {
            return None;
        }
        let typed = last.filter(|it| matches!(it.rule(), Rule::name | Rule::keyword));
        let start = typed.map_or(offset, |it| it.span().start);
        let mut list = List { page, view, file, start, items: Vec::new() };
        list.fill();
        Some(list.items)
    })
}

/// Whether `offset` is within a comment, string or number.
fn is_text(token: Node<'_, '_>, offset: u32) -> bool {
    let (text, is_inside) = (token.text(), offset < token.span().end);
    match token.rule() {
        Rule::comment => is_inside || text.starts_with("//") || !text.ends_with("*/"),
        Rule::string | Rule::single_quoted | Rule::number => true,
        _ => false,
    }
}

struct List<'p, 'v> {
    page: Page<'p>,
    view: View<'v>,
    file: &'v File<'v>,
    /// Of the word that is being typed.
    start: u32,
    /// The likeliest first.
    items: Vec<CompletionItem>,
}

impl<'v> List<'_, 'v> {
    fn fill(&mut self) {
        let words = self.file.tree.tokens_before(self.start).filter(|it| it.is_word());
        let Some(previous) = words.clone().next() else { return self.keywords(&["class"]) };
        let is_edge = |it: &Node<'_, '_>| matches!(it.text(), "{" | "}" | ";");
        let mut phrase = words.clone().take_while(|it| !is_edge(it));
        let opening =
            phrase.find(|it| it.rule() == Rule::keyword && !PRIMITIVES.contains(&it.text()));
        let opening = opening.map_or("", Node::text);
        let ends_value = !matches!(previous.rule(), Rule::symbol | Rule::keyword)
            || matches!(previous.text(), ")" | "]")
            || CONSTANTS.contains(&previous.text());
        let gap = &self.page.text()[previous.span().end as usize..self.start as usize];
        // The line above may lack its `;`.
        let is_afresh = is_edge(&previous) || ends_value && gap.contains(['\n', '\r']);
        match (opening, previous.text()) {
            (_, "}") if self.is_in_body() => self.keywords(&[&["else"], &STATEMENTS[..]].concat()),
            _ if is_afresh && self.is_in_body() => self.keywords(&STATEMENTS),
            _ if is_afresh => self.keywords(&MEMBERS),
            (_, ".") => self.members(words.clone().nth(1).filter(|it| it.rule() == Rule::name)),
            (_, "function" | "method") => {
                self.keywords(&["void"]);
                self.types();
            }
            (_, "constructor") => self.symbol(&self.file.class()),
            (_, "var" | "field" | "static") => self.types(),
            ("function" | "method" | "constructor" | "void", "(" | ",") => self.types(),
            // A new name comes here.
            (
                "class" | "function" | "method" | "constructor" | "void" | "var" | "field"
                | "static",
                _,
            ) => {}
            ("", _) if !self.is_in_body() => self.keywords(&MEMBERS),
            (_, "let") => self.variables(|_| true),
            (_, "do") => self.callers(|it| !PRIMITIVES.contains(&it.type_name)),
            _ if ends_value => self.keywords(&STATEMENTS),
            _ => {
                self.callers(|_| true);
                self.keywords(&CONSTANTS[..CONSTANTS.len() - usize::from(!self.has_object())]);
            }
        }
    }

    fn is_in_body(&self) -> bool {
        let Some(subroutine) = self.file.subroutine_at(self.start) else { return false };
        let tokens = self.file.tree.tokens_from(subroutine.extent.start);
        let before = tokens.take_while(|it| it.span().start < self.start);
        before.map(|it| i32::from(it.text() == "{") - i32::from(it.text() == "}")).sum::<i32>() > 0
    }

    fn has_object(&self) -> bool {
        self.file.subroutine_at(self.start).is_some_and(|it| it.sort != Sort::Function)
    }

    fn members(&mut self, owner: Option<Node<'v, 'v>>) {
        let Some(owner) = owner.and_then(|it| self.file.owner_at(self.start, Some(it.text())))
        else {
            return;
        };
        for (name, symbol) in self.subroutines(owner.class) {
            match symbol {
                Some(it) if (it.sort == Sort::Method) == owner.is_object => self.symbol(&it),
                Some(_) => {}
                None => _ = self.add(name, CompletionItemKind::Function),
            }
        }
    }

    /// By name, without those that our classes keep to themselves.
    fn subroutines(&self, class: &'v str) -> Vec<(&'v str, Option<Symbol<'v>>)> {
        let mut all = self.view.subroutines(class);
        all.retain(|(_, symbol)| !symbol.is_some_and(|it| self.is_private(&it)));
        all.sort_by_key(|&(name, _)| name);
        all
    }

    fn is_private(&self, symbol: &Symbol<'v>) -> bool {
        self.page.book.program.path(symbol.span.file).is_none()
            && (symbol.name.starts_with('_')
                || self.view.doc(symbol).is_some_and(|it| it.starts_with("Private")))
    }

    fn variables(&mut self, is_wanted: fn(&Symbol<'_>) -> bool) {
        let variables = self.file.variables_at(self.start);
        variables.iter().filter(|it| is_wanted(it)).for_each(|it| self.symbol(it));
    }

    /// All that a call can start with.
    fn callers(&mut self, is_wanted: fn(&Symbol<'_>) -> bool) {
        self.variables(is_wanted);
        let (class, has_object) = (self.file.class().name, self.has_object());
        for symbol in self.subroutines(class).into_iter().filter_map(|(_, it)| it) {
            if symbol.sort != Sort::Method {
                self.symbol(&symbol);
                // Jack names the class even for one of its own functions.
                let inserted = format!("{class}.{}", symbol.name);
                self.items
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.insert_text = Some(inserted.clone()));
            } else if has_object {
                self.symbol(&symbol);
            }
        }
        self.classes();
    }

    fn types(&mut self) {
        self.keywords(&PRIMITIVES);
        self.classes();
    }

    fn classes(&mut self) {
        let is_test = matches!(self.page.book.program.key, Key::Tests(_));
        let mut names: Vec<&str> =
            self.view.class_names().chain(is_test.then_some(ASSERT)).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            match self.view.symbol(Meaning::Class(name)) {
                Some(symbol) if self.is_private(&symbol) => {}
                Some(symbol) => self.symbol(&symbol),
                None => _ = self.add(name, CompletionItemKind::Class),
            }
        }
    }

    fn keywords(&mut self, words: &[&str]) {
        words.iter().for_each(|word| _ = self.add(word, CompletionItemKind::Keyword));
    }

    fn symbol(&mut self, symbol: &Symbol<'v>) {
        let doc =
            Markup::new(self.page.book.workspace.client).prose(self.view.doc(symbol)).finish();
        let kind = match symbol.sort {
            Sort::Class => CompletionItemKind::Class,
            Sort::Constructor => CompletionItemKind::Constructor,
            Sort::Function => CompletionItemKind::Function,
            Sort::Method => CompletionItemKind::Method,
            Sort::Static | Sort::Field => CompletionItemKind::Field,
            Sort::Parameter | Sort::Local => CompletionItemKind::Variable,
        };
        let item = self.add(symbol.name, kind);
        item.detail = Some(symbol.to_string());
        item.documentation = doc.map(Documentation::MarkupContent);
        item.label_details = (symbol.sort != Sort::Class).then(|| CompletionItemLabelDetails {
            detail: symbol.is_subroutine().then(|| symbol.parameter_list()),
            description: Some(symbol.type_name.to_owned()),
        });
    }

    fn add(&mut self, label: &str, kind: CompletionItemKind) -> &mut CompletionItem {
        add(&mut self.items, label, kind)
    }
}

/// The editor is to keep the order in which items are added.
pub fn add<'a>(
    items: &'a mut Vec<CompletionItem>,
    label: &str,
    kind: CompletionItemKind,
) -> &'a mut CompletionItem {
    let (label, sort_text) = (label.to_owned(), Some(format!("{:06}", items.len())));
    items.push_mut(CompletionItem { label, kind: Some(kind), sort_text, ..Default::default() })
}
