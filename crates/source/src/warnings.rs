//! Keeps the number of warnings readable.

use crate::{Diagnostic, Sources, Span};

/// This many warnings on one topic are shown with their source, and the next are listed.
const SHOWN: usize = 3;
const LISTED: usize = 10;

/// Warnings by topic. Messages are made on demand, as a suggestion costs a search.
#[derive(Clone, Debug, Default)]
pub struct Warnings(Vec<Topic>);

#[derive(Clone, Debug)]
struct Topic {
    /// The words after "5 more warnings about".
    name: &'static str,
    kept: Vec<Diagnostic>,
    count: usize,
}

impl Warnings {
    /// Past this many on one topic, warnings are only counted.
    pub const KEPT: usize = 100;

    pub fn add(&mut self, topic: &'static str, make: impl FnOnce() -> Diagnostic) {
        let topic = self.add_to(topic);
        if topic.kept.len() < Self::KEPT {
            topic.kept.push(make());
        }
    }

    /// For a caller that has a limit of its own, past which it makes no message.
    pub fn add_made(&mut self, topic: &'static str, warning: Option<Diagnostic>) {
        self.add_to(topic).kept.extend(warning);
    }

    fn add_to(&mut self, name: &'static str) -> &mut Topic {
        let at = self.0.iter().position(|topic| topic.name == name).unwrap_or_else(|| {
            self.0.push(Topic { name, kept: Vec::new(), count: 0 });
            self.0.len() - 1
        });
        self.0[at].count += 1;
        &mut self.0[at]
    }

    /// The first few on each topic, in order of place.
    pub fn shown(&self) -> Vec<Diagnostic> {
        let firsts = self.0.iter().flat_map(|topic| topic.kept.iter().take(SHOWN));
        let mut shown: Vec<Diagnostic> = firsts.cloned().collect();
        shown.sort_by_key(place);
        shown
    }

    /// [`Warnings::shown`], and then a note on the rest of each topic.
    pub fn folded(&self, sources: &Sources) -> Vec<Diagnostic> {
        let mut all = self.shown();
        all.extend(self.0.iter().filter_map(|topic| topic.rest(sources)));
        all
    }
}

impl Topic {
    fn rest(&self, sources: &Sources) -> Option<Diagnostic> {
        let count = self.count - self.kept.len().min(SHOWN);
        let mut text = format!("{} about {}", crate::counted(count, "more warning"), self.name);
        for warning in self.kept.iter().skip(SHOWN).take(LISTED) {
            let span = place(warning)?;
            let (name, at) = (sources.name(span.file), sources.position(span));
            text += &format!("\n{name}:{}:{}: {}", at.line, at.column, warning.headline);
        }
        let unlisted = self.count - self.kept.len().min(SHOWN + LISTED);
        if unlisted > 0 {
            text += &format!("\nand {unlisted} more");
        }
        let folded = self.kept.iter().skip(SHOWN).cloned().collect();
        (count > 0).then(|| Diagnostic { folded, ..Diagnostic::note(text) })
    }
}

fn place(diagnostic: &Diagnostic) -> Option<Span> {
    diagnostic.labels.first().map(|&(span, _)| span)
}
