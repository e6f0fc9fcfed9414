//! The spellings of a C-instruction, and what to say of a line that is none of them.

use hack_source::{Diagnostic, Span};

use crate::{Comp, Compute, Dest, Jump};

fn dest(text: &str) -> Option<Dest> {
    match text {
        "DM" => Some(Dest::MD),
        "ADM" => Some(Dest::AMD),
        _ => Dest::ALL[1..].iter().copied().find(|dest| dest.text() == text),
    }
}

fn comp(text: &str) -> Option<Comp> {
    Some(match text {
        "NOTD" => Comp::NotD,
        "NOTA" => Comp::NotA,
        "NOTM" => Comp::NotM,
        "A+D" => Comp::DPlusA,
        "M+D" => Comp::DPlusM,
        "A&D" => Comp::DAndA,
        "M&D" => Comp::DAndM,
        "A|D" => Comp::DOrA,
        "M|D" => Comp::DOrM,
        _ => return Comp::ALL.into_iter().find(|comp| comp.text() == text),
    })
}

fn jump(text: &str) -> Option<Jump> {
    Jump::ALL.into_iter().find(|jump| jump.text() == text)
}

fn fields(text: &str) -> (Option<&str>, &str, &str) {
    let (dest, rest) = text.split_once('=').map_or((None, text), |(dest, rest)| (Some(dest), rest));
    let (comp, jump) = rest.split_once(';').unwrap_or((rest, ""));
    (dest, comp, jump)
}

/// Reads an instruction that has no white space in it.
pub(crate) fn compute(text: &str) -> Option<Compute> {
    let (dest_text, comp_text, jump_text) = fields(text);
    let dest = dest_text.map_or(Some(Dest::None), dest)?;
    Some(Compute { dest, comp: comp(comp_text)?, jump: jump(jump_text)? })
}

/// `text` in backquotes, cut to a length that suits a headline.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((cut, _)) => format!("`{}...`", &text[..cut]),
        None => format!("`{text}`"),
    }
}

pub(crate) fn out_of_range(number: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error(format!("{} is out of range", quoted(number)))
        .at(span, "`@` takes 0 to 32767");
    match number.parse::<i32>() {
        Ok(-1) => error.with_help("write `A=-1`"),
        Ok(value @ -32767..0) => error.with_help(format!("write `@{}` and then `A=-A`", -value)),
        Ok(value @ (-32768 | 32768..65536)) => {
            error.with_help(format!("write `@{}` and then `A=!A`", !(value as u16)))
        }
        _ => error,
    }
}

/// Why `text`, which has no white space in it, is not an instruction.
pub(crate) fn explain(text: &str, span: Span) -> Diagnostic {
    const NAMES: &str = "a name is made of letters, digits and `_.$:`";
    let shown = quoted(text);
    let (headline, help) = if text == "@" {
        (
            "`@` needs a number or a name".to_owned(),
            "write, for example, `@17` or `@sum`".to_owned(),
        )
    } else if text.starts_with('@') {
        (format!("{shown} is not `@` with one number or name"), NAMES.to_owned())
    } else if text.starts_with('(') && !text.contains(')') {
        ("this label has no closing `)`".to_owned(), "a label is written `(NAME)`".to_owned())
    } else if text.starts_with('(') {
        (format!("{shown} is not a label"), format!("a label is written `(NAME)`; {NAMES}"))
    } else if text.starts_with(".word") {
        ("`.word` needs 16 binary digits".to_owned(), "they are the instruction's bits".to_owned())
    } else if let Some(meant) = compute(&text.to_uppercase()) {
        (format!("{shown} is not an instruction"), format!("write `{meant}`"))
    } else {
        explain_compute(text)
    };
    Diagnostic::error(headline).at(span, "").with_help(help)
}

fn explain_compute(text: &str) -> (String, String) {
    let (dest_text, comp_text, jump_text) = fields(text);
    if let Some(written) = dest_text.filter(|&text| dest(text).is_none()) {
        let letters: String = "AMD".chars().filter(|&letter| written.contains(letter)).collect();
        let help = if !letters.is_empty() && letters.len() == written.len() {
            format!("write `{letters}`")
        } else {
            "before `=` stands one of M, D, MD, A, AM, AD and AMD".to_owned()
        };
        return (format!("{} is not a destination", quoted(written)), help);
    }
    if comp(comp_text).is_some() {
        let help = "after `;` stands one of JGT, JEQ, JGE, JLT, JNE, JLE and JMP";
        return (format!("{} is not a jump", quoted(jump_text)), help.to_owned());
    }
    if dest_text.is_none() && !text.contains(';') {
        let help = match text.strip_suffix(':') {
            Some(name) => format!("a label is written {}", quoted(&format!("({name})"))),
            None if text == "JMP" => "write `0;JMP`".to_owned(),
            None => {
                "a line holds `@value`, `(LABEL)`, `dest=comp;jump` or a `//` comment".to_owned()
            }
        };
        return (format!("{} is not an instruction", quoted(text)), help);
    }
    if comp_text.is_empty() {
        let help = "write, for example, `D=M` or `0;JMP`";
        return ("this instruction computes nothing".to_owned(), help.to_owned());
    }
    let help = if let Some(register @ ("A" | "D" | "M")) = comp_text.strip_prefix("1+") {
        format!("write `{register}+1`")
    } else if comp_text.contains('A') && comp_text.contains('M') {
        "an instruction reads A or M, never both: move one into D first".to_owned()
    } else if comp_text.contains(|c| ('2'..='9').contains(&c)) || comp_text.contains("10") {
        "the only constants are 0, 1 and -1: load others with `@` and use A".to_owned()
    } else {
        format!("it can compute {}", Comp::ALL.map(Comp::text).join(", "))
    };
    (format!("the CPU cannot compute {}", quoted(comp_text)), help)
}
