//! Choices that the book leaves to a compiler, and that change what a program does. For each, the
//! reference's code can be rewritten to make the other choice.

use hack_platform::os;
use hack_source::{Sources, Span};
use hack_vm::{Command, Op, Segment};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    IfNeedsTrue,
    WhileTakesAnyValue,
    ValueBeforeElement,
    ArrayBeforeIndex,
    PlainBackslash,
}

impl Choice {
    pub const ALL: [Choice; 5] = [
        Choice::IfNeedsTrue,
        Choice::WhileTakesAnyValue,
        Choice::ValueBeforeElement,
        Choice::ArrayBeforeIndex,
        Choice::PlainBackslash,
    ];

    pub fn describe(self) -> &'static str {
        match self {
            Choice::IfNeedsTrue => "an `if` takes only -1 as true, and not any value but 0",
            Choice::WhileTakesAnyValue => {
                "a `while` takes any value but 0 as true, and not only -1"
            }
            Choice::ValueBeforeElement => "`let a[i] = x` works out `x` before `a[i]`",
            Choice::ArrayBeforeIndex => "`a[i]` reads `a` before it works out `i`",
            Choice::PlainBackslash => "a backslash in a string is a character like any other",
        }
    }

    /// `commands` are from our own compiler, or from other choices than this.
    pub fn rewrite(self, commands: &[Command], sources: &Sources) -> Vec<Command> {
        let mut out: Vec<Command> = Vec::with_capacity(commands.len());
        for command in commands {
            let span = command.span;
            let at = |op| Command { op, span };
            let is_zero = [Op::Push(Segment::Constant, 0), Op::Eq];
            match (self, &command.op) {
                (Choice::IfNeedsTrue, Op::IfGoto(label)) if label.starts_with("IF") => {
                    out.extend([Op::Not].into_iter().chain(is_zero).map(at));
                }
                (Choice::WhileTakesAnyValue, Op::IfGoto(label)) if label.starts_with("WHILE") => {
                    out.pop();
                    out.extend(is_zero.map(at));
                }
                (Choice::ValueBeforeElement, Op::Pop(Segment::That, 0)) => {
                    // The value has gone to `temp 0` and back, round `pop pointer 1`.
                    out.truncate(out.len().saturating_sub(3));
                    swap_operands(&mut out);
                    out.push(at(Op::Pop(Segment::Pointer, 1)));
                }
                // Only an array is pushed after something that is written to its right.
                (Choice::ArrayBeforeIndex, Op::Add)
                    if let [.., index, array] = &out[..]
                        && matches!(array.op, Op::Push(segment, _) if segment != Segment::That)
                        && array.span.start < index.span.start =>
                {
                    swap_operands(&mut out);
                }
                (Choice::PlainBackslash, _) if let Some(text) = escaped_string(span, sources) => {
                    if out.last().is_none_or(|last| last.span != span) {
                        out.extend(plain_string(text).map(at));
                    }
                    // A condition that is one string has that string's span.
                    if is_of_string(&command.op) {
                        continue;
                    }
                }
                _ => {}
            }
            out.push(command.clone());
        }
        out
    }
}

/// Exchanges the code of the last two values on the stack.
fn swap_operands(commands: &mut [Command]) {
    let second = start_of_value(commands);
    let first = start_of_value(&commands[..second]);
    commands[first..].rotate_left(second - first);
}

/// Where the code for the top of the stack starts.
fn start_of_value(commands: &[Command]) -> usize {
    let mut wanted = 1;
    let is_start = |command: &Command| {
        wanted -= match command.op {
            Op::Push(..) => 1,
            Op::Neg | Op::Not => 0,
            Op::Call { arguments, .. } => 1 - i32::from(arguments),
            _ => -1,
        };
        // An element's address is popped just before this.
        wanted == 0 && !matches!(command.op, Op::Push(Segment::That, _))
    };
    commands.iter().rposition(is_start).unwrap_or(0)
}

/// What is between the quotes, if `span` is a string with a backslash.
fn escaped_string(span: Span, sources: &Sources) -> Option<&str> {
    let text = sources.text(span.file)[span.range()].strip_prefix('"')?.strip_suffix('"')?;
    let is_one_string = text.split('"').rev().skip(1).all(|part| part.ends_with('\\'));
    (text.contains('\\') && is_one_string).then_some(text)
}

fn is_of_string(op: &Op) -> bool {
    matches!(op, Op::Push(Segment::Constant, _) | Op::Call { .. })
}

fn plain_string(text: &str) -> impl Iterator<Item = Op> {
    let step = |constant: usize, name: &str, arguments| {
        [Op::Push(Segment::Constant, constant as u16), Op::Call { name: name.into(), arguments }]
    };
    let letters =
        text.encode_utf16().flat_map(move |letter| step(letter.into(), os::APPEND_CHAR, 2));
    step(text.encode_utf16().count(), os::NEW_STRING, 1).into_iter().chain(letters)
}
