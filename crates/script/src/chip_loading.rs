//! Loads the chip that a script names, and finds what there is to say of it.

use std::mem::discriminant;
use std::path::Path;

use hack_gates::{Design, not_started};
use hack_hdl::{BUILT_INS, Body, BuiltIn, Chip, ChipId, EXTENSION, Library, Part, is_chip_file};
use hack_source::{Diagnostic, Severity};

use crate::chip::ChipUnderTest;
use crate::java::WOULD_STOP;
use crate::{Failure, Folder, Note, Reliance};

const MOST_MESSAGES: usize = 20;

/// What a run keeps of a chip's files.
pub(crate) struct Findings {
    pub notes: Vec<Note>,
    /// What may explain a wrong output, ready to print.
    pub remarks: String,
    pub interface: String,
}

/// The file for a script of the web IDE's, which names none: `CPU.hdl` for `CPU-external`, and
/// `Computer.hdl` for `ComputerAdd`.
pub(crate) fn file_for(script: &str) -> String {
    let stem = script.split('-').next().unwrap_or_default();
    format!("{}.{EXTENSION}", if stem.starts_with("Computer") { "Computer" } else { stem })
}

pub(crate) enum Loading {
    Ready(Box<ChipUnderTest>),
    /// The chip has no parts, or else not even a file, which the note then says.
    NotStarted(Option<Note>),
}

/// The script reads or sets the parts in `looked_into`.
pub(crate) fn load(
    file: &str,
    looked_into: &[&str],
    folder: &mut dyn Folder,
    records_waves: bool,
) -> Result<Loading, Failure> {
    let path = Path::new(file);
    if !is_chip_file(path) {
        let error = Diagnostic::error(format!(
            "this script is for chips, and `{file}` is no .{EXTENSION} file"
        ));
        return Err(error.into());
    }
    let mut library = Library::default();
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let built_in =
        BuiltIn::named(&name).or(BUILT_INS.iter().find(|it| it.name.eq_ignore_ascii_case(&name)));
    let top = folder
        .load_chip(file, looked_into, &mut library)?
        .or_else(|| library.built_in(built_in?.name));
    let Some(top) = top else {
        let note =
            Diagnostic::note(format!("there is no file `{file}`, nor a built-in chip `{name}`"));
        return Ok(Loading::NotStarted(Some(Note::new(
            format!("there is no {file}"),
            &note,
            &library.sources,
        ))));
    };
    let used = Vec::from_iter(library.used_by(top).into_iter().rev().map(|id| &library[id]));
    let of = |severity| {
        used.iter().flat_map(|chip| &chip.diagnostics).filter(move |it| it.severity == severity)
    };
    let render = |message: &Diagnostic| message.render(&library.sources, false) + "\n";
    let failure = |what: &str, errors: Vec<&Diagnostic>| {
        let first = errors.first().map_or("", |it| &it.headline);
        let details = errors.iter().take(MOST_MESSAGES).copied().map(render).collect();
        Failure { details, ..Diagnostic::error(format!("the chip {what}: {first}")).into() }
    };
    let Some(design) = Design::new(&library, top) else {
        let messages = library.loaded().flat_map(|id| &library[id].diagnostics);
        return Err(failure("has errors", messages.filter(|it| it.is_error()).collect()));
    };
    if library[top].is_not_started() {
        return Ok(Loading::NotStarted(None));
    }
    check_openness(looked_into, &used, &library)?;
    let simulator = design.simulator().map_err(|error| failure("is refused", vec![&error]))?;

    let objections = of(Severity::Note).filter(|it| it.headline.starts_with(WOULD_STOP));
    let objections =
        objections.take(MOST_MESSAGES).map(|it| Note::new(WOULD_STOP, it, &library.sources));
    let stubs = used.iter().filter(|chip| chip.is_not_started()).map(|chip| not_started(chip));
    let remarks = stubs.chain(of(Severity::Warning).cloned()).take(MOST_MESSAGES);
    let findings = Findings {
        notes: reliance(&library, top, file, built_in).into_iter().chain(objections).collect(),
        remarks: remarks.map(|it| render(&it)).collect(),
        interface: library[top].interface(),
    };
    Ok(Loading::Ready(Box::new(ChipUnderTest::new(
        &library[top],
        simulator,
        findings,
        records_waves,
    ))))
}

/// Refuses a script that looks into a part that has a file, before a large memory is expanded in vain.
fn check_openness(
    looked_into: &[&str],
    used: &[&Chip],
    library: &Library,
) -> Result<(), Diagnostic> {
    let can_be_open = |name: &&&str| BuiltIn::named(name).is_some_and(BuiltIn::has_named_state);
    for name in looked_into.iter().filter(can_be_open) {
        let is_open = used.iter().any(|chip| chip.name == *name && chip.file.is_none());
        let file = used.iter().find(|chip| chip.name == *name).and_then(|chip| chip.file);
        if let Some(file) = file.filter(|_| !is_open).map(|it| library.sources.name(it)) {
            return Err(Diagnostic::error(format!("a script cannot look into your own `{name}`"))
                .with_help(format!(
                    "as in the course's tools, only a built-in part shows what it holds, and {file} takes its place"
                ))
                .with_help("keep each project in its own folder; `--chips DIR` then still uses your other parts"));
        }
    }
    Ok(())
}

/// Whether a pass would be the built-in chip's, and not the student's. The script has asked for
/// `file`, which is that of the `wanted` chip.
fn reliance(library: &Library, top: ChipId, file: &str, wanted: Option<&BuiltIn>) -> Option<Note> {
    let (chip, name) = (&library[top], &library[top].name);
    let note = |brief: String, message: Diagnostic| Note::new(brief, &message, &library.sources);
    if chip.file.is_none() {
        let brief = format!("tested the built-in `{name}`");
        let message = Diagnostic::note(format!("this {brief}, and none of yours"))
            .with_help(format!("there is no {file}"));
        return Some(note(brief, message).of(Reliance::MissingFile));
    }
    // A copy of a built-in part's own file changes nothing. Any other stands in for a solution.
    let declared = library.used_by(top).into_iter().find_map(|id| {
        let (chip, part) = (&library[id], library[id].parts().first()?);
        chip.syntax
            .built_in
            .as_ref()
            .filter(|_| id == top || library[part.chip].name != chip.name)?;
        Some((format!("`{}` is the built-in `{}`", chip.name, library[part.chip].name), part))
    });
    // So does a built-in chip that does the same on as many bits or more, as `XOr` and `Xor16` do.
    let bits = |chip: &Chip| chip.inputs.iter().map(|pin| u32::from(pin.width)).sum::<u32>();
    let outdoes = |part: &&Part| {
        let (Body::BuiltIn(other), Some(wanted)) = (&library[part.chip].body, wanted) else {
            return false;
        };
        let is_alike = discriminant(&other.function) == discriminant(&wanted.function);
        is_alike
            && library
                .built_in(wanted.name)
                .is_some_and(|it| bits(&library[part.chip]) >= bits(&library[it]))
    };
    let renamed =
        library.used_by(top).into_iter().find_map(|id| library[id].parts().iter().find(outdoes));
    let renamed = renamed.map(|part| {
        (format!("`{name}` is made of the built-in `{}`", library[part.chip].name), part)
    });
    let (brief, part) = declared.or(renamed)?;
    let message = Diagnostic::note(format!("{brief}, which is no work of yours")).at(part.span, "");
    Some(note(brief, message).of(Reliance::BuiltInChip))
}
