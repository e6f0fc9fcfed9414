//! Calls under way, and how they are written.

use std::borrow::Cow;
use std::ops::Range;

use hack_asm::debug::Bases;
use hack_source::{Sources, Span};

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call<'a> {
    pub function: Cow<'a, str>,
    pub span: Option<Span>,
    /// Known where the call has the book's frame.
    pub bases: Option<Bases>,
    /// The function's tail calls of itself that have become jumps. Any number of them may lie
    /// between this call and its caller.
    pub folded: Vec<Span>,
}

impl Call<'_> {
    pub fn into_owned(self) -> Call<'static> {
        Call { function: Cow::Owned(self.function.into_owned()), ..self }
    }

    /// As in `Main.main (Main.jack:7)`.
    pub fn describe(&self, sources: &Sources) -> String {
        let place = |span: Span| format!(" ({}:{})", sources.name(span.file), sources.line(span));
        format!("{}{}", self.function, self.span.map(place).unwrap_or_default())
    }

    /// A line for a backtrace, if it may lack calls here.
    fn folding(&self, sources: &Sources) -> String {
        let place = |&span: &Span| format!("{}:{}", sources.name(span.file), sources.line(span));
        let mut places: Vec<String> = self.folded.iter().map(place).collect();
        places.dedup();
        match places.is_empty() {
            true => String::new(),
            false => format!(
                "  ... any tail calls from {} were folded into a loop ...\n",
                places.join(" or ")
            ),
        }
    }
}

/// A line for each call, with its line break. A long list keeps so many `at_each_end`.
pub fn backtrace(calls: &[Call<'_>], at_each_end: usize, sources: &Sources) -> String {
    backtrace_with(calls, at_each_end, sources, |_| String::new())
}

/// As [`backtrace`], with the lines that are to go `below` each call, by its place in `calls`.
pub fn backtrace_with(
    calls: &[Call<'_>],
    at_each_end: usize,
    sources: &Sources,
    below: impl Fn(usize) -> String,
) -> String {
    let line = |at: usize| {
        let call = &calls[at];
        format!("  at {}\n{}{}", call.describe(sources), below(at), call.folding(sources))
    };
    let lines = |places: Range<usize>| places.map(line).collect::<String>();
    let hidden = at_each_end..calls.len().saturating_sub(at_each_end);
    if hidden.len() <= 1 {
        return lines(0..calls.len());
    }
    let (inner, outer) = (lines(0..hidden.start), lines(hidden.end..calls.len()));
    format!("{inner}  ... {} more calls ...\n{outer}", hidden.len())
}
