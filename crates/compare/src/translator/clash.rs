//! Explains assembly that cannot be run because a translator has written one label twice.

use hack_source::{Diagnostic, Sources, Span};
use hack_vm::{Op, Program};

use crate::Difference;

/// If `error`, from the assembler, is about a label that is defined twice because two functions of
/// `reference` have a label of one name: the second of those.
pub fn label_clash(
    reference: &Program,
    error: &Diagnostic,
    sources: &Sources,
) -> Option<Difference> {
    let [(again, _), (first, _)] = error.labels[..] else { return None };
    let name =
        |span: Span| sources.text(span.file)[span.range()].strip_prefix('(')?.strip_suffix(')');
    let name = name(again).filter(|&it| Some(it) == name(first))?;
    let is_spelt_by = |label: &str| {
        name.strip_suffix(label).is_some_and(|prefix| !prefix.ends_with(char::is_alphanumeric))
    };
    let users = reference.modules.iter().filter(|module| !module.built_in);
    let mut labels: Vec<_> = users
        .flat_map(|module| module.commands.iter().map(move |command| (module, command)))
        .filter(|(_, command)| matches!(&command.op, Op::Label(label) if is_spelt_by(label)))
        .collect();
    // A translator that puts only the file's name before a label has a clash within that file.
    if labels.iter().any(|(module, _)| name.starts_with(&module.name)) {
        labels.retain(|(module, _)| name.starts_with(&module.name));
    }
    let [(_, earlier), (_, command), ..] = labels[..] else { return None };
    let headline = format!(
        "`{}` is translated wrongly: expected a label of its own, found `({name})` twice",
        command.op
    );
    let difference = Difference::new(headline, command.span, "this is known only in its function")
        .also_at(Some(earlier.span), "another function's label")
        .also_at(Some(first), "first here")
        .also_at(Some(again), "again here");
    Some(difference.with_help("the book writes a label `L` of a function `F` as `F$L`"))
}
