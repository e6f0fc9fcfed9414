//! How a source file was saved, so that it can be saved the same way.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use hack_source::{Diagnostic, FileId, MAX_FILE_BYTES, Sources, Span};

pub struct Saved<'a> {
    encoding: &'static Encoding,
    byte_order_mark: &'a [u8],
}

impl<'a> Saved<'a> {
    /// Fails if the text of `file`, which was read from `bytes`, does not hold all of them.
    pub fn of(bytes: &'a [u8], sources: &Sources, file: FileId) -> Result<Self, Diagnostic> {
        let (_, encoding, is_damaged) = UTF_8.decode(bytes);
        if is_damaged {
            let stray = char::REPLACEMENT_CHARACTER;
            let at = sources.text(file).find(stray).unwrap_or(0);
            let name = encoding.name();
            return Err(Diagnostic::error("this file cannot be formatted without loss")
                .at(Span::new(file, at..at + stray.len_utf8()), format!("this is not {name}"))
                .with_help("save the file as UTF-8"));
        }
        let mark = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
        Ok(Self { encoding, byte_order_mark: &bytes[..mark] })
    }

    /// Fails if the file, which messages call `name`, would be too large to be read again.
    pub fn encode(&self, text: &str, name: &str) -> Result<Vec<u8>, Diagnostic> {
        let mut bytes = self.byte_order_mark.to_vec();
        // `encoding_rs` writes no UTF-16.
        match self.encoding {
            it if it == UTF_16LE => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            it if it == UTF_16BE => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            _ => bytes.extend(text.bytes()),
        }
        if bytes.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(Diagnostic::error(format!(
                "`{name}` would be too large when formatted: a source file may have at most {limit} MiB"
            )));
        }
        Ok(bytes)
    }
}
