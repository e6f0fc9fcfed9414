//! Packs data into Jack statements. The CPU cannot read its ROM, so each word of data costs about
//! two instructions, and long data is worth a decoder.
//!
//! The quick codings are `golomb` and `copies`. The modelled ones, `numbers`, `pixels` and `runs`,
//! put questions to the arithmetic `coder`: they are far shorter, but slow, and need heap. Each has
//! its decoder in the Jack file of the same name, and `choice` picks among them.

mod choice;
mod coder;
mod copies;
mod decoder;
mod golomb;
mod numbers;
mod pixels;
mod runs;

pub use choice::Packing;
use decoder::Decoder;

use crate::manifest::Preference;

/// Data this short is stored word by word, which is easier to read and to debug.
const MAX_PLAIN: usize = 64;

/// Rows of words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    pub words: Vec<i16>,
    pub width: usize,
    pub shape: Shape,
}

/// What the words mean, which tells the codings that suit them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One row.
    Numbers,
    /// A level, which is loaded during play and so must be quick.
    Cells,
    /// Screen words, with no preference if they may be drawn in any frame.
    Pixels(Option<Preference>),
    /// One row: an index of the columns, then a list for each new one, or two if `paired`.
    Runs { columns: usize, paired: bool },
}

/// Words for a decoder.
struct Stream {
    decoder: Decoder,
    /// The call that prepares the decoder.
    setup: Option<String>,
    words: Vec<i16>,
    /// About how long a model takes to decode them. The quick codings count as 0.
    cycles: usize,
}

/// One way to store some data. Only data of one row has more than one part.
struct Coding<'a> {
    data: &'a Data,
    parts: Vec<Part<'a>>,
}

struct Part<'a> {
    plain: &'a [i16],
    packed: Option<Stream>,
}

impl Data {
    pub fn is_drawn_in_parts(&self) -> bool {
        matches!(self.shape, Shape::Pixels(Some(Preference::Parts)))
    }

    pub fn table(words: Vec<i16>) -> Self {
        Self { width: words.len().max(1), words, shape: Shape::Numbers }
    }

    /// A quick coding, and a modelled one if the data can have it.
    fn codings(&self) -> Vec<Coding<'_>> {
        let (words, width) = (&self.words[..], self.width);
        let numbers = |words| Part::quick(words, golomb::encode(words));
        let quick = match self.shape {
            Shape::Numbers | Shape::Cells => vec![numbers(words)],
            Shape::Pixels(_) => vec![Part::quick(words, copies::encode(words, width))],
            Shape::Runs { columns, .. } => {
                vec![numbers(&words[..columns]), numbers(&words[columns..])]
            }
        };
        let modelled = match self.shape {
            _ if words.len() <= MAX_PLAIN => None,
            Shape::Numbers => numbers::encode(words),
            Shape::Cells | Shape::Pixels(Some(Preference::Speed)) => None,
            Shape::Pixels(_) => pixels::encode(words, width),
            Shape::Runs { columns, paired } => runs::encode(words, columns, paired),
        };
        let modelled = modelled.map(|stream| vec![Part { plain: words, packed: Some(stream) }]);
        [quick].into_iter().chain(modelled).map(|parts| Coding { parts, data: self }).collect()
    }
}

impl Coding<'_> {
    fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.parts.iter().filter_map(|part| part.packed.as_ref())
    }

    /// How many words of data the ROM holds.
    fn words(&self) -> usize {
        let words =
            |part: &Part| part.packed.as_ref().map_or(part.plain.len(), |it| it.words.len());
        self.parts.iter().map(words).sum()
    }

    /// A function's body that stores the rows at `to`, `stride` words apart. `host` is the class
    /// that has the decoders.
    fn body(&self, host: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for part in &self.parts {
            lines.extend(match &part.packed {
                Some(stream) => stream.statements(host, self.data.width),
                None => stores(part.plain, self.data.width),
            });
            lines.push(format!("let to = to + {};", part.plain.len()));
        }
        lines.pop();
        lines.push("return;".into());
        lines
    }

    /// A function's body that runs `fill` for one `part` of the rows, and tells if there is more.
    /// Only a model is slow enough to need more than one.
    fn part_body(&self, host: &str, fill: &str, mark: &str) -> Vec<String> {
        if self.streams().any(|stream| stream.decoder.is_model()) {
            let start = format!("do {host}._startPart(part, {mark});");
            vec![start, fill.into(), format!("return {host}._endPart({mark});")]
        } else {
            vec![format!("if (part = 0) {{ {fill} }}"), "return false;".into()]
        }
    }
}

impl<'a> Part<'a> {
    fn quick(plain: &'a [i16], stream: Stream) -> Self {
        let pays = plain.len() > MAX_PLAIN && stream.words.len() < plain.len();
        Self { plain, packed: pays.then_some(stream) }
    }
}

impl Stream {
    fn statements(&self, host: &str, width: usize) -> Vec<String> {
        let call = |call: &str| format!("do {host}.{call};");
        let begin = format!("_begin(to, {width}, stride)");
        let mut lines: Vec<String> = self.setup.iter().chain([&begin]).map(|it| call(it)).collect();
        if self.decoder.is_model() {
            lines = vec![format!("if ({host}._rewind()) {{ {} }}", lines.join(" "))];
        }
        let reader = self.decoder.reader();
        lines.extend(self.words.iter().map(|&word| call(&format!("{reader}({})", literal(word)))));
        lines.extend(self.decoder.is_model().then(|| call("_close()")));
        lines
    }
}

/// A statement for each word.
fn stores(words: &[i16], width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for row in words.chunks(width) {
        let store = |(at, &word)| format!("let to[{at}] = {};", literal(word));
        lines.extend(row.iter().enumerate().map(store));
        lines.push("let to = to + stride;".into());
    }
    lines.pop();
    lines
}

/// Standard Jack has no literal for -32768.
fn literal(word: i16) -> String {
    if word == i16::MIN { "~32767".into() } else { word.to_string() }
}
