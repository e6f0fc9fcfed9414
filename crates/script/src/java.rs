//! What is taken here, and not by the course's Java tools, which a grader may use.

use hack_asm::debug::DebugMap;
use hack_source::{Diagnostic, Sources, Span};
use hack_vm::Segment;

use crate::Note;

/// The most columns that those tools take in a list.
pub(crate) const MOST_COLUMNS: usize = 20;

pub(crate) const WOULD_STOP: &str = "the course's Java tool would stop";

#[derive(Clone, Copy)]
pub(crate) enum Objection {
    NegativeJump { pc: u16, address: u16 },
    IllegalWord { pc: u16, word: u16 },
    UndocumentedSum { pc: u16 },
    JumpThatWritesA { pc: u16 },
    StrayPointer { segment: Segment, value: u16 },
    MisnamedFunction,
    Destination,
    SharedLine,
    BlockComment,
    RawWord,
    TrailingSpaces { line: usize },
    ByteOrderMark,
    ManyColumns,
    NegativeOnNarrowPin,
    SetKeyboard,
}

impl Objection {
    fn message(self) -> Diagnostic {
        let (what, help) = match self {
            Self::NegativeJump { pc, address } => (
                format!("the jump at PC {pc} to the negative address {}", address as i16),
                "here, as on the hardware, the address loses its top bit",
            ),
            Self::IllegalWord { pc, word } => (
                format!("the instruction at PC {pc}, which starts with {:03b}", word >> 13),
                "a C-instruction starts with 111",
            ),
            Self::UndocumentedSum { pc } => (
                format!("the instruction at PC {pc}, whose ALU code is not in the book"),
                "there it repeats the ALU's previous operation",
            ),
            Self::JumpThatWritesA { pc } => (
                format!("the instruction at PC {pc}, which writes A and jumps"),
                "there it goes to the new A, and here, as on the hardware, to the old one",
            ),
            Self::StrayPointer { segment: Segment::This, value } => (
                format!("`pop pointer 0` of {value}, which is outside the heap"),
                "there `this` must be 0, or from 2048 to 16383, even if it is never used",
            ),
            Self::StrayPointer { value, .. } => (
                format!(
                    "`pop pointer 1` of {}, which is outside the heap and screen",
                    value as i16
                ),
                "there `that` must be 0, or from 2048 to 24576, even if it is never used",
            ),
            Self::MisnamedFunction => (
                "a function that is not named after its file".to_owned(),
                "there the name of each function of `X.vm` starts with `X.`",
            ),
            Self::Destination => {
                ("the destinations `DM` and `ADM`".to_owned(), "write `MD` or `AMD`")
            }
            Self::SharedLine => {
                ("several instructions on a line".to_owned(), "give each a line of its own")
            }
            Self::BlockComment => ("a `/* */` comment in assembly".to_owned(), "write `//`"),
            Self::RawWord => ("`.word`".to_owned(), "load a `.hack` file instead"),
            Self::TrailingSpaces { line } => (
                format!("the trailing spaces in line {line} of the comparison file"),
                "there the lines must be equally long, so remove the spaces",
            ),
            Self::ByteOrderMark => (
                "the byte order mark that the comparison file starts with".to_owned(),
                "save it as ASCII, or as UTF-8 without the mark",
            ),
            Self::ManyColumns => {
                (format!("a list of over {MOST_COLUMNS} columns"), "split it into several lists")
            }
            Self::NegativeOnNarrowPin => (
                "a negative value for a pin of under 16 bits".to_owned(),
                "there the pin keeps all 16 bits, and here, as in the web IDE, only its own",
            ),
            Self::SetKeyboard => ("`set Keyboard[]`".to_owned(), "there a person holds the key"),
        };
        Diagnostic::note(format!("{} at {what}", self.brief())).with_help(help)
    }

    fn brief(self) -> &'static str {
        match self {
            Self::UndocumentedSum { .. }
            | Self::JumpThatWritesA { .. }
            | Self::NegativeOnNarrowPin => "the course's Java tool would go another way",
            _ => WOULD_STOP,
        }
    }
}

/// A note on the first objection of each kind.
#[derive(Default)]
pub(crate) struct Objections {
    kinds: Vec<std::mem::Discriminant<Objection>>,
    pub notes: Vec<Note>,
}

impl Objections {
    pub fn is_new(&self, objection: Objection) -> bool {
        !self.kinds.contains(&std::mem::discriminant(&objection))
    }

    pub fn add(&mut self, objection: Objection, span: Option<Span>, sources: &Sources) {
        if self.is_new(objection) {
            self.kinds.push(std::mem::discriminant(&objection));
            let mut message = objection.message();
            message.labels.extend(span.map(|span| (span, String::new())));
            self.notes.push(Note::new(objection.brief(), &message, sources));
        }
    }

    /// Adds the spellings of a `.asm` file that only the web IDE's assembler takes, or only ours.
    pub fn add_spellings(&mut self, map: &DebugMap, sources: &Sources) {
        let mut previous: Option<Span> = None;
        for span in map.sites.iter().filter_map(|site| site.span) {
            let text = &sources.text(span.file)[span.range()];
            if text.starts_with(".word") {
                self.add(Objection::RawWord, Some(span), sources);
            }
            if text.split_once('=').is_some_and(|(to, _)| matches!(to.trim(), "DM" | "ADM")) {
                self.add(Objection::Destination, Some(span), sources);
            }
            // The two words of `D=M[x]` have one span.
            if previous.is_some_and(|it| it != span && sources.line(it) == sources.line(span)) {
                self.add(Objection::SharedLine, Some(span), sources);
            }
            previous = Some(span);
        }
        let Some(Span { file, .. }) = previous else { return };
        let mut start = 0;
        for line in sources.text(file).split_inclusive(['\r', '\n']) {
            if let Some(at) = line.split("//").next().and_then(|code| code.find("/*")) {
                let span = Span::new(file, start + at..start + at + 2);
                return self.add(Objection::BlockComment, Some(span), sources);
            }
            start += line.len();
        }
    }
}
