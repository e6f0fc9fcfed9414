//! The lossless tree. Every byte of a file is in one token, be it a blank, a comment or a mistake.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use hack_source::{Diagnostic, FileId, Sources, Span};
use pest::Parser;
use pest::iterators::Pairs;

use super::{Parsed, Text, literal, nesting};

#[derive(pest_derive::Parser)]
#[grammar = "syntax/jack.pest"]
struct Jack;

impl Rule {
    /// Whether it is a blank or a comment.
    pub fn is_trivia(self) -> bool {
        matches!(self, Rule::blank | Rule::comment)
    }

    pub fn is_token(self) -> bool {
        use Rule::{keyword, name, number, single_quoted, string, symbol};
        self.is_trivia()
            || matches!(self, name | keyword | number | string | single_quoted | symbol)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Element {
    pub rule: Rule,
    pub start: u32,
    pub end: u32,
    /// How many of the elements that follow lie inside this one.
    pub inside: u32,
}

/// The rules of `jack.pest` that a file has matched. It is displayed as the file's text.
pub struct Tree<'a> {
    pub(crate) text: Text<'a>,
    /// In preorder, so that nothing recurses to build, search or drop it.
    pub(super) elements: Arc<Vec<Element>>,
}

impl<'a> Tree<'a> {
    /// Any text has a tree. One that is nested too deeply has only its tokens.
    pub fn parse(sources: &'a Sources, file: FileId) -> Self {
        let text = Text { file, text: sources.text(file) };
        nesting::outline(text)
            .and_then(|outline| nesting::with_stack_for(outline.depth, || Self::of_class(text))?)
            .unwrap_or_else(|_| Self::of_tokens(text))
    }

    /// The tree of a file whose syntax is right, or else its syntax errors.
    pub fn parse_whole(sources: &'a Sources, file: FileId) -> Result<Self, Vec<Diagnostic>> {
        Self::with_whole(sources, file, |tree| tree)
    }

    /// Gives that tree to `work`, which may recurse over it.
    pub(crate) fn with_whole<T: Send>(
        sources: &'a Sources,
        file: FileId,
        work: impl FnOnce(Self) -> T + Send,
    ) -> Result<T, Vec<Diagnostic>> {
        let text = Text { file, text: sources.text(file) };
        let outline = nesting::outline(text).map_err(|error| vec![error])?;
        let parse = || {
            let tree = Self::of_class(text).map_err(|error| vec![error])?;
            let errors = Parsed::of(&tree, outline).errors;
            if errors.is_empty() { Ok(work(tree)) } else { Err(errors) }
        };
        nesting::with_stack_for(outline.depth, parse).map_err(|error| vec![error])?
    }

    /// The grammar matches any text, so this fails only where pest finds the stack too small.
    pub(crate) fn of_class(text: Text<'a>) -> Result<Self, Diagnostic> {
        let pairs = Jack::parse(Rule::file, text.text).map_err(|_| {
            Diagnostic::error("this file is nested too deeply for the memory at hand")
                .at(Span::new(text.file, 0..0), "")
        })?;
        Ok(Builder::build(text, Some(pairs)))
    }

    pub(crate) fn of_tokens(text: Text<'a>) -> Self {
        Builder::build(text, Jack::parse(Rule::tokens, text.text).ok())
    }

    pub fn root(&self) -> Node<'_, 'a> {
        Node { tree: self, index: 0 }
    }

    /// Absent in a tree of only tokens.
    pub fn class(&self) -> Option<Node<'_, 'a>> {
        self.root().child(Rule::class)
    }

    /// Every node and token, each before those inside it.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_, 'a>> {
        (0..self.elements.len()).map(|index| Node { tree: self, index })
    }

    /// The tokens that are not trivia.
    pub fn words(&self) -> impl Iterator<Item = Node<'_, 'a>> {
        self.nodes().filter(|node| node.is_word())
    }

    /// The tokens that start before `offset`, nearest first.
    pub fn tokens_before(&self, offset: u32) -> impl Iterator<Item = Node<'_, 'a>> + Clone {
        self.tokens((0..self.first_from(offset)).rev())
    }

    /// The tokens that start at `offset` or later.
    pub fn tokens_from(&self, offset: u32) -> impl Iterator<Item = Node<'_, 'a>> + Clone {
        self.tokens(self.first_from(offset)..self.elements.len())
    }

    fn first_from(&self, offset: u32) -> usize {
        self.elements.partition_point(|element| element.start < offset)
    }

    fn tokens(
        &self,
        indexes: impl Iterator<Item = usize> + Clone,
    ) -> impl Iterator<Item = Node<'_, 'a>> + Clone {
        indexes.map(|index| Node { tree: self, index }).filter(|node| node.rule().is_token())
    }
}

impl Display for Tree<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut tokens = self.nodes().filter(|node| node.rule().is_token());
        tokens.try_for_each(|token| out.write_str(token.text()))
    }
}

/// A token, or a rule with what it matched. Only the root starts or ends with trivia.
#[derive(Clone, Copy)]
pub struct Node<'t, 'a> {
    tree: &'t Tree<'a>,
    index: usize,
}

impl<'t, 'a> Node<'t, 'a> {
    pub fn rule(self) -> Rule {
        self.tree.elements[self.index].rule
    }

    pub fn span(self) -> Span {
        let Element { start, end, .. } = self.tree.elements[self.index];
        Span { file: self.tree.text.file, start, end }
    }

    pub fn text(self) -> &'a str {
        &self.tree.text.text[self.span().range()]
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t, 'a>> + Clone {
        let mut index = self.index + 1;
        std::iter::from_fn(move || {
            let child = (index < self.after()).then_some(Node { index, ..self })?;
            index = child.after();
            Some(child)
        })
    }

    /// All that lies inside it, each node before those inside that.
    pub fn descendants(self) -> impl Iterator<Item = Node<'t, 'a>> {
        (self.index + 1..self.after()).map(move |index| Node { index, ..self })
    }

    /// Its first child of this rule.
    pub fn child(self, rule: Rule) -> Option<Node<'t, 'a>> {
        self.children().find(|child| child.rule() == rule)
    }

    /// Whether it is a token, and not trivia.
    pub fn is_word(self) -> bool {
        self.rule().is_token() && !self.rule().is_trivia()
    }

    /// Whether it is a string that only the end of its line ends.
    pub fn is_open_string(self) -> bool {
        self.rule() == Rule::string && !literal::string(self.text()).is_closed
    }

    fn after(self) -> usize {
        self.index + 1 + self.tree.elements[self.index].inside as usize
    }
}

struct Builder<'a> {
    text: &'a str,
    elements: Vec<Element>,
    /// How much of the text is in tokens.
    covered: usize,
    /// The last element that is not trivia.
    last_solid: usize,
}

impl<'a> Builder<'a> {
    fn build(text: Text<'a>, pairs: Option<Pairs<'_, Rule>>) -> Tree<'a> {
        let mut builder = Self { text: text.text, elements: Vec::new(), covered: 0, last_solid: 0 };
        builder.push(Rule::file, 0);
        let mut open = Vec::new();
        for event in pairs.into_iter().flat_map(Pairs::tokens) {
            match event {
                pest::Token::Start { rule: Rule::EOI, .. } => break,
                pest::Token::Start { rule, pos } => {
                    builder.cover(pos.pos());
                    open.push(builder.push(rule, pos.pos()));
                }
                pest::Token::End { pos, .. } => {
                    builder.close(open.pop().unwrap_or_default(), pos.pos())
                }
            }
        }
        builder.cover(text.text.len());
        let mut elements = builder.elements;
        (elements[0].end, elements[0].inside) = (text.text.len() as u32, elements.len() as u32 - 1);
        Tree { text, elements: Arc::new(elements) }
    }

    fn push(&mut self, rule: Rule, start: usize) -> usize {
        let index = self.elements.len();
        self.elements.push(Element { rule, start: start as u32, end: start as u32, inside: 0 });
        if !rule.is_trivia() {
            self.last_solid = index;
        }
        index
    }

    /// The trivia at a node's end are left to its parent.
    fn close(&mut self, index: usize, end: usize) {
        if self.elements[index].rule.is_token() {
            (self.elements[index].end, self.covered) = (end as u32, end);
        } else {
            self.cover(end);
            self.elements[index].end = self.elements[self.last_solid].end;
            self.elements[index].inside = (self.last_solid - index) as u32;
        }
    }

    /// Makes tokens of what the grammar has matched in silence: keywords, signs and blanks.
    fn cover(&mut self, end: usize) {
        while let Some(rest @ [first, ..]) = self.text.as_bytes().get(self.covered..end) {
            let run = |is_alike: fn(&u8) -> bool| rest.iter().take_while(|it| is_alike(it)).count();
            let (rule, length) = match first {
                b'a'..=b'z' => (Rule::keyword, run(u8::is_ascii_lowercase)),
                b'!'..=b'~' => (Rule::symbol, 1),
                _ => (Rule::blank, run(|byte| !byte.is_ascii_graphic())),
            };
            let index = self.push(rule, self.covered);
            self.close(index, self.covered + length);
        }
    }
}
