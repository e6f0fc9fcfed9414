//! Measures how deeply a file is nested before anything recurses into it.

use hack_source::{Diagnostic, Span};

use super::Text;

/// How many braces, brackets, parentheses and unary operators may be open at once.
pub const MAX_NESTING: usize = 5000;
/// This much nesting fits the stack of any thread.
const SHALLOW: usize = 64;
const DEEP_STACK_BYTES: usize = MAX_NESTING * (16 << 10);

#[derive(Clone, Copy)]
pub struct Outline {
    /// At least as deep as the parser will go.
    pub depth: usize,
    /// The start of a comment that runs to the end of the file.
    pub open_comment: Option<Span>,
}

pub fn outline(Text { file, text }: Text<'_>) -> Result<Outline, Diagnostic> {
    let bytes = text.as_bytes();
    let mut found = Outline { depth: 0, open_comment: None };
    // `inner` counts the levels open in the present expression; `outer` has its earlier values.
    let (mut braces, mut inner, mut outer) = (0_usize, 0, Vec::<usize>::new());
    let (mut at, mut after_operand) = (0, false);
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match (byte, bytes.get(at)) {
            // Blanks, a no-break space among them, and the later bytes of any character.
            (..=b' ' | 0x80..0xC0, _) | (0xC2, Some(0xA0)) => continue,
            (b'/', Some(b'/')) => {
                at += bytes[at..].iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count();
                continue;
            }
            (b'/', Some(b'*')) => {
                let Some(length) = text[at + 1..].find("*/") else {
                    found.open_comment = Some(Span::new(file, at - 1..at + 1));
                    break;
                };
                at += length + 3;
                continue;
            }
            (b'"' | b'\'', _) => at = end_of_quote(bytes, at, byte),
            (b'{' | b'}' | b';', _) => {
                braces =
                    (braces + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
                inner = 0;
                outer.clear();
            }
            (b'(' | b'[', _) => {
                inner += 1;
                outer.push(inner);
            }
            (b')' | b']', _) => inner = outer.pop().map_or(0, |level| level - 1),
            (b'~', _) => inner += 1,
            (b'-', _) if !after_operand => inner += 1,
            (b'-' | b'+' | b'*' | b'/' | b'&' | b'|' | b'<' | b'>' | b'=' | b',', _) => {
                inner = outer.last().copied().unwrap_or(0);
            }
            _ => {}
        }
        after_operand =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b')' | b']' | b'"' | 0xC0..);
        found.depth = found.depth.max(braces + inner);
        if found.depth > MAX_NESTING {
            return Err(Diagnostic::error("this is nested too deeply")
                .at(
                    Span::new(file, at - 1..at),
                    format!("more than {MAX_NESTING} levels are open here"),
                )
                .with_help("move inner parts into subroutines or variables of their own"));
        }
    }
    Ok(found)
}

fn end_of_quote(bytes: &[u8], mut at: usize, quote: u8) -> usize {
    while let Some(&byte) = bytes.get(at) {
        at += 1 + usize::from(byte == b'\\');
        if byte == quote || matches!(byte, b'\n' | b'\r') {
            break;
        }
    }
    at
}

/// Runs `work`, and the parallel work that it starts, on stacks that hold `depth` levels.
pub fn with_stack_for<T: Send>(
    depth: usize,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Diagnostic> {
    if depth <= SHALLOW {
        return Ok(work());
    }
    match rayon::ThreadPoolBuilder::new().stack_size(DEEP_STACK_BYTES).build() {
        Ok(pool) => Ok(pool.install(work)),
        Err(cause) => {
            Err(Diagnostic::error(format!("cannot make room for deeply nested code: {cause}")))
        }
    }
}
