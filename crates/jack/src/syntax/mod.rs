//! From a file's text to its lossless [`Tree`], and from that to its syntax errors and its class.

pub mod ast;
pub mod declarations;
mod errors;
pub mod lines;
pub mod literal;
pub mod nesting;
mod read;
mod reparse;
mod tree;
mod trees;

use hack_source::{Diagnostic, FileId};

pub use tree::{Node, Rule, Tree};
pub use trees::Trees;

/// One file's text.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub file: FileId,
    pub text: &'a str,
}

pub struct Parsed<'a> {
    /// Absent if there is a syntax error outside the subroutines' bodies.
    pub class: Option<ast::Class<'a>>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Parsed<'a> {
    pub fn of(tree: &Tree<'a>, outline: nesting::Outline) -> Self {
        let class = read::class(tree);
        let is_whole = class.as_ref().is_some_and(ast::Class::is_whole);
        Self { class, errors: if is_whole { Vec::new() } else { errors::explain(tree, outline) } }
    }
}
