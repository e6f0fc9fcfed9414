//! What a file says of the chip as a whole: its name, its pins, and `BUILTIN`.

use hack_source::{Diagnostic, Fix, Span, did_you_mean};

use crate::syntax::{Declaration, is_name};
use crate::{BUILT_INS, Bits, Body, Chip, Drive, Feed, Library, Part, Pin, Source, Target};
use crate::{EXTENSION, MOST_PINS, WIDEST};

/// The course's tools keep a pin in one word.
const WORD_BITS: u8 = 16;

/// The chip has its syntax, and the name of its file.
pub(crate) fn read(chip: &mut Chip, bytes: &[u8]) {
    let Chip { name, file, syntax, diagnostics, .. } = chip;
    diagnostics.extend(syntax.errors.iter().chain(&syntax.objections).cloned());
    if let ([0xEF, 0xBB, 0xBF, ..] | [0xFE, 0xFF, ..] | [0xFF, 0xFE, ..], Some(file)) =
        (bytes, file)
    {
        let note = "the course's Java tool would stop at the byte order mark that starts this file";
        let help = "save it as ASCII, or as UTF-8 without the mark";
        diagnostics.push(Diagnostic::note(note).at(Span::new(*file, 0..0), "").with_help(help));
    }
    match &syntax.name {
        Some(declared) if declared.text.eq_ignore_ascii_case(name) => {
            name.clone_from(&declared.text)
        }
        Some(declared) => diagnostics.push(
            Diagnostic::error(format!("the chip `{}` is in `{name}.{EXTENSION}`", declared.text))
                .at(declared.span, "")
                .with_help("a chip and its file must have the same name")
                .with_fix(is_name(name).then(|| Fix::write(declared.span, name.as_str()))),
        ),
        None => {}
    }
    if let Some(extra) = syntax.inputs.iter().chain(&syntax.outputs).nth(MOST_PINS) {
        let error = Diagnostic::error(format!("a chip has at most {MOST_PINS} IN and OUT pins"));
        let error = error.at(extra.span, "the first that is too many");
        syntax.errors.push(error.clone());
        return diagnostics.push(error);
    }
    chip.inputs = pins(&syntax.inputs, diagnostics);
    chip.outputs = pins(&syntax.outputs, diagnostics);
    let is_output = |pin: &mut Pin| chip.outputs.iter().any(|it| it.name == pin.name);
    for input in chip.inputs.extract_if(.., is_output) {
        let output = chip.outputs.iter().find(|it| it.name == input.name);
        diagnostics.extend(output.and_then(|it| declared_twice(&input, it.span?)));
    }
}

fn declared_twice(first: &Pin, second: Span) -> Option<Diagnostic> {
    let warning = Diagnostic::warning(format!("`{}` is declared twice", first.name));
    Some(warning.at(second, "this one counts").at(first.span?, "first here"))
}

fn pins(declarations: &[Declaration], diagnostics: &mut Vec<Diagnostic>) -> Vec<Pin> {
    let mut pins: Vec<Pin> = Vec::new();
    for Declaration { name, width, span } in declarations {
        if !(1..=WIDEST.into()).contains(width) {
            let error = Diagnostic::error(format!("a pin is from 1 to {WIDEST} bits wide"));
            diagnostics.push(error.at(*span, "the number is its width"));
        } else if *width > WORD_BITS.into() {
            let warning = format!("`{}` is wider than {WORD_BITS} bits", name.text);
            let label = "scripts, and the course's tools, reach only the lowest 16";
            diagnostics.push(Diagnostic::warning(warning).at(*span, label));
        }
        let earlier = pins.extract_if(.., |it| it.name == name.text);
        diagnostics.extend(earlier.filter_map(|it| declared_twice(&it, name.span)));
        let width = (*width).clamp(1, WIDEST.into()) as u8;
        pins.push(Pin { name: name.text.clone(), width, is_clocked: false, span: Some(name.span) });
    }
    pins
}

/// Makes the built-in chip that the file names its one part. The pins bind by their order.
pub(crate) fn bind_to_built_in(chip: &mut Chip, library: &Library) {
    let Some(statement) = chip.syntax.built_in.as_ref().filter(|_| chip.syntax.errors.is_empty())
    else {
        return;
    };
    let (class, span) =
        statement.class.as_ref().map_or((&chip.name, statement.span), |it| (&it.text, it.span));
    let widths = |pins: &[Pin]| Vec::from_iter(pins.iter().map(|pin| pin.width));
    let fits = |other: &Chip| {
        widths(&other.inputs) == widths(&chip.inputs)
            && widths(&other.outputs) == widths(&chip.outputs)
    };
    // In the Java tool, one class serves both `And` and `And16`.
    let candidates = [class.clone(), format!("{class}16")].map(|name| library.built_in(&name));
    let Some(id) = candidates.into_iter().flatten().find(|&id| fits(&library[id])) else {
        let error = match candidates[0] {
            Some(id) => Diagnostic::error(format!("the built-in `{class}` has other pins"))
                .at(span, "")
                .with_help(format!("it has `{}`", library[id].interface())),
            None => Diagnostic::error(format!("there is no built-in chip `{class}`"))
                .at(span, "")
                .suggesting(span, did_you_mean(class, BUILT_INS.iter().map(|it| it.name))),
        };
        return chip.diagnostics.push(error);
    };
    let whole =
        |pins: &[Pin]| Vec::from_iter((0..).zip(pins).map(|(at, it)| Bits::whole(at, it.width)));
    let feeds =
        whole(&chip.inputs).into_iter().map(|to| Feed { to, from: Source::Input(to), span });
    let drives =
        whole(&chip.outputs).into_iter().map(|from| Drive { from, to: Target::Output(from), span });
    let part = Part { chip: id, span, feeds: feeds.collect(), drives: drives.collect() };
    chip.body = Body::Parts(vec![part]);
}
