//! Saves a formatted text as its source was saved.

use std::char::REPLACEMENT_CHARACTER;
use std::iter::once;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use hack_source::{Diagnostic, FileId, MAX_FILE_BYTES, Sources, Span};

/// `file` was read from `original`, and `formatted` differs from its text only in blanks.
pub fn saved_like(
    original: &[u8],
    formatted: &str,
    sources: &Sources,
    file: FileId,
) -> Result<Vec<u8>, Diagnostic> {
    let (encoding, mark) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let mut bytes = original[..mark].to_vec();
    if encoding == UTF_8 {
        let strays = strays(original).chain(once(&[][..]));
        for (text, stray) in formatted.split(REPLACEMENT_CHARACTER).zip(strays) {
            bytes.extend(text.as_bytes().iter().chain(stray));
        }
    } else if let (_, _, true) = encoding.decode(original) {
        let at = sources.text(file).find(REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(Diagnostic::error("this file cannot be formatted without loss")
            .at(Span::new(file, at..at), "this is not UTF-16, as the rest of the file is")
            .with_help("delete the character, or type it again"));
    } else {
        let unit_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        bytes.extend(formatted.encode_utf16().flat_map(unit_bytes));
    }
    if bytes.len() > MAX_FILE_BYTES {
        let (name, limit) = (sources.name(file), MAX_FILE_BYTES >> 20);
        return Err(Diagnostic::error(format!(
            "`{name}` would grow too large: a source file may have at most {limit} MiB"
        )));
    }
    Ok(bytes)
}

/// The bytes behind each U+FFFD of the text. The course's own `Output.jack` has some in a comment.
fn strays(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let as_written = chunk.valid().matches(REPLACEMENT_CHARACTER).map(str::as_bytes);
        as_written.chain(Some(chunk.invalid()).filter(|stray| !stray.is_empty()))
    })
}
