//! The parameters of the call that the cursor is in.

use gen_lsp_types::{
    ActiveParameter, Documentation, ParameterInformation, ParameterInformationLabel, SignatureHelp,
    SignatureInformation,
};
use hack_jack::view::Sort;
use hack_jack::{Rule, STATEMENTS, Tree};

use super::markup::Markup;
use crate::page::Page;

/// A call that is open at the cursor.
struct Call<'a> {
    owner: Option<&'a str>,
    name: &'a str,
    /// The commas so far.
    argument: u32,
}

pub fn at(page: Page<'_>, offset: u32) -> Option<SignatureHelp> {
    page.jack(|view, file| {
        let call = open_call(file.tree, offset)?;
        let owner = file.owner_at(offset, call.owner)?;
        let callee = view.subroutine(owner.class, call.name).filter(|it| {
            // A heading has the same tokens as a call.
            it.span.file != page.file
                || !(it.span.end..=heading_end(file.tree, it.span.end)).contains(&offset)
        })?;
        // `String.length(s)` passes the object first.
        let skipped = u32::from(callee.sort == Sort::Method && !owner.is_object);
        let parameters = callee.parameters().map(|(kind, name)| format!("{kind} {name}").into());
        let doc = Markup::new(page.book.workspace.client).prose(view.doc(&callee));
        Some(help(callee.to_string(), doc, parameters, call.argument.saturating_sub(skipped)))
    })
}

pub(super) fn help(
    label: String,
    doc: Markup,
    parameters: impl IntoIterator<Item = ParameterInformationLabel>,
    active: u32,
) -> SignatureHelp {
    let parameter = |label| ParameterInformation { label, documentation: None };
    let signature = SignatureInformation {
        label,
        documentation: doc.finish().map(Documentation::MarkupContent),
        parameters: Some(parameters.into_iter().map(parameter).collect()),
        active_parameter: None,
    };
    let active_parameter = Some(ActiveParameter::Int(active));
    SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter }
}

fn heading_end(tree: &Tree<'_>, from: u32) -> u32 {
    let end = tree.tokens_from(from).find(|it| matches!(it.text(), ")" | "{"));
    end.map_or(u32::MAX, |it| it.span().start)
}

fn open_call<'a>(tree: &Tree<'a>, offset: u32) -> Option<Call<'a>> {
    let mut words = tree.tokens_before(offset).filter(|it| it.is_word());
    let (mut depth, mut argument) = (0, 0);
    loop {
        match words.next()?.text() {
            ";" | "{" | "}" => return None,
            word if STATEMENTS.contains(&word) => return None,
            ")" | "]" => depth += 1,
            "(" | "[" if depth > 0 => depth -= 1,
            "(" if let Some(name) = words.clone().next().filter(|it| it.rule() == Rule::name) => {
                let has_owner = words.nth(1).is_some_and(|it| it.text() == ".");
                let owner = words.next().filter(|_| has_owner).map(|it| it.text());
                return Some(Call { owner, name: name.text(), argument });
            }
            "(" | "[" => argument = 0,
            "," if depth == 0 => argument += 1,
            _ => {}
        }
    }
}
