//! The printer. It keeps its bytes as they are, or draws them as an Epson would.

mod command;
mod escp;
mod pdf;

use escp::Epson;

const MOST_BYTES: usize = 4 << 20;
const MOST_PAGES: usize = 100;

/// What is made of the bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Bytes,
    Pdf,
}

enum Output {
    Bytes(Vec<u8>),
    Pdf(Box<Epson>),
}

pub struct Printer {
    output: Output,
    bytes: usize,
    /// The count of bytes when the last job was finished.
    finished_bytes: usize,
    has_refused: bool,
}

impl Printer {
    pub(crate) fn new(format: Format) -> Printer {
        let output = match format {
            Format::Bytes => Output::Bytes(Vec::new()),
            Format::Pdf => Output::Pdf(Box::default()),
        };
        Printer { output, bytes: 0, finished_bytes: 0, has_refused: false }
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.bytes < MOST_BYTES && !matches!(&self.output, Output::Pdf(it) if it.is_out_of_paper())
    }

    /// Tells whether the byte is taken.
    pub(crate) fn write(&mut self, byte: u8) -> bool {
        let is_taken = self.is_ready()
            && match &mut self.output {
                Output::Bytes(bytes) => {
                    bytes.push(byte);
                    true
                }
                Output::Pdf(epson) => epson.take(byte),
            };
        self.bytes += usize::from(is_taken);
        self.has_refused |= !is_taken;
        is_taken
    }

    /// Ends a job, and puts out its last page.
    pub fn finish(&mut self) {
        if let Output::Pdf(epson) = &mut self.output {
            epson.finish();
        }
        self.finished_bytes = self.bytes;
    }

    pub(crate) fn has_taken_all(&self) -> bool {
        !self.has_refused
    }

    /// How many bytes the finished jobs have had. [`Printer::file`] is worth saving when this grows.
    pub fn finished_bytes(&self) -> usize {
        self.finished_bytes
    }

    /// All that has come out so far, unless that is nothing.
    pub fn file(&self) -> Option<Vec<u8>> {
        match &self.output {
            Output::Bytes(bytes) => (!bytes.is_empty()).then(|| bytes.clone()),
            Output::Pdf(epson) => (!epson.pages.is_empty()).then(|| pdf::document(&epson.pages)),
        }
    }

    /// What the user should know, if bytes were refused.
    pub fn warning(&self) -> Option<String> {
        let megabytes = MOST_BYTES >> 20;
        self.has_refused.then(|| {
            format!("the printer stopped at its limit of {MOST_PAGES} pages or {megabytes} MiB")
        })
    }
}
