//! Packs data into Jack statements. The CPU cannot read its ROM, so each word of data costs about
//! two instructions, and long data is worth a decoder. `Unpacker.jack` holds the decoders.

/// Data this short is stored word by word, which is easier to read and to debug.
const MAX_PLAIN: usize = 64;

/// Where a bitmap's words can be copied from, as rows up and words left; as in `Unpacker.jack`.
const SOURCES: [(usize, usize); 8] =
    [(0, 1), (0, 2), (1, 0), (2, 0), (3, 0), (4, 0), (8, 0), (16, 0)];
const MAX_COPIED: usize = 255;
const MAX_LITERALS: usize = 15;

/// Rows of words, encoded.
pub struct Packed {
    pub length: usize,
    pub width: usize,
    /// Only data of one row has more than one.
    parts: Vec<Part>,
}

struct Part {
    length: usize,
    code: Encoding,
    words: Vec<i16>,
}

enum Encoding {
    Plain,
    /// Exponential Golomb codes of each word's excess over `base`.
    Excesses {
        order: u32,
        base: i16,
    },
    /// The same of each word's difference from the one before, with its sign as the lowest bit.
    Differences {
        order: u32,
    },
    /// Headers that each copy earlier words and announce some literal ones.
    Copies,
}

impl Packed {
    /// For small or slowly changing numbers.
    pub fn numbers(words: &[i16], width: usize) -> Self {
        Self { length: words.len(), width, parts: vec![Part::numbers(words)] }
    }

    /// For one row that is made of unlike lists of such numbers.
    pub fn lists(lists: &[&[i16]]) -> Self {
        let length = lists.iter().map(|list| list.len()).sum();
        Self { length, width: length, parts: lists.iter().copied().map(Part::numbers).collect() }
    }

    /// For screen words, which repeat across and down.
    pub fn bitmap(words: &[i16], width: usize) -> Self {
        let part = Part::shortest(words, [(Encoding::Copies, copies(words, width))]);
        Self { length: words.len(), width, parts: vec![part] }
    }

    pub fn needs_unpacker(&self) -> bool {
        self.parts.iter().any(|part| !matches!(part.code, Encoding::Plain))
    }

    /// Statements of `class` that store the rows at `to`, `stride` words apart.
    pub fn statements(&self, class: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for part in &self.parts {
            lines.extend(part.statements(class, self.width));
            lines.push(format!("let to = to + {};", part.length));
        }
        lines.pop();
        lines
    }
}

impl Part {
    fn numbers(words: &[i16]) -> Self {
        let base = words.iter().copied().min().unwrap_or(0);
        let excesses: Vec<i16> = words.iter().map(|word| word.wrapping_sub(base)).collect();
        let before = std::iter::once(&0).chain(words);
        let differences = words.iter().zip(before).map(|(word, before)| word.wrapping_sub(*before));
        let differences: Vec<i16> = differences.map(|change| change << 1 ^ change >> 15).collect();
        let codes = (0..12).flat_map(|order| {
            [
                (Encoding::Excesses { order, base }, &excesses, order),
                (Encoding::Differences { order }, &differences, order),
            ]
        });
        let best = codes.min_by_key(|&(_, values, order)| golomb_words(values, order));
        Self::shortest(words, best.map(|(code, values, order)| (code, golomb(values, order))))
    }

    fn shortest(plain: &[i16], codes: impl IntoIterator<Item = (Encoding, Vec<i16>)>) -> Self {
        let (code, words) = codes
            .into_iter()
            .filter(|(_, words)| plain.len() > MAX_PLAIN && words.len() < plain.len())
            .min_by_key(|(_, words)| words.len())
            .unwrap_or_else(|| (Encoding::Plain, plain.to_vec()));
        Self { length: plain.len(), code, words }
    }

    fn statements(&self, class: &str, width: usize) -> Vec<String> {
        let mut lines = Vec::new();
        let mut golomb = |order: u32, base: i16, sums: bool| {
            let base = literal(base.wrapping_sub(1 << order));
            lines.push(format!("do {class}._golomb({order}, {base}, {sums});"));
            "_bits"
        };
        let decoder = match self.code {
            Encoding::Plain => {
                for row in self.words.chunks(width) {
                    let store = |(at, &word)| format!("let to[{at}] = {};", literal(word));
                    lines.extend(row.iter().enumerate().map(store));
                    lines.push("let to = to + stride;".into());
                }
                lines.pop();
                return lines;
            }
            Encoding::Excesses { order, base } => golomb(order, base, false),
            Encoding::Differences { order } => golomb(order, 0, true),
            Encoding::Copies => "_copies",
        };
        lines.push(format!("do {class}._begin(to, {width}, stride);"));
        let call = |&word| format!("do {class}.{decoder}({});", literal(word));
        lines.extend(self.words.iter().map(call));
        lines
    }
}

/// The statics and functions that `class` needs to run [`Packed::statements`].
pub fn unpacker(class: &str) -> String {
    let members = include_str!("Unpacker.jack")
        .lines()
        .filter(|line| line.is_empty() || line.starts_with(' '));
    members.map(|line| line.replace("Unpacker.", &format!("{class}.")) + "\n").collect()
}

/// Standard Jack has no literal for -32768.
fn literal(word: i16) -> String {
    if word == i16::MIN { "~32767".into() } else { word.to_string() }
}

fn golomb_words(values: &[i16], order: u32) -> u32 {
    let bits = |value: &i16| 2 * (u32::from(*value as u16) + (1 << order)).ilog2() + 1 - order;
    values.iter().map(bits).sum::<u32>().div_ceil(16)
}

/// The codes' bits, highest first. The zeros that fill the last word begin a code that never ends.
fn golomb(values: &[i16], order: u32) -> Vec<i16> {
    let mut bits = Vec::new();
    for value in values {
        let number = u32::from(*value as u16) + (1 << order);
        bits.extend((order..number.ilog2()).map(|_| 0));
        bits.extend((0..=number.ilog2()).rev().map(|bit| (number >> bit & 1) as i16));
    }
    bits.resize(bits.len().next_multiple_of(16), 0);
    bits.chunks(16).map(|bits| bits.iter().fold(0, |word, bit| word << 1 | bit)).collect()
}

/// A header is `copied + 256 * source + 2048 * literals`. The fewest are found from the end back.
fn copies(words: &[i16], width: usize) -> Vec<i16> {
    #[derive(Clone, Copy, Default)]
    struct Plan {
        cost: usize,
        header: usize,
    }
    // The cheapest way on from each place: with a header next, and with literals next.
    let mut from_header = vec![Plan::default(); words.len() + 1];
    let mut from_literals = from_header.clone();
    let mut matching = [0; SOURCES.len()];
    for at in (0..words.len()).rev() {
        let literals =
            |count: usize| Plan { cost: count + from_header[at + count].cost, header: count << 11 };
        let mut plans: Vec<Plan> = (1..=MAX_LITERALS.min(words.len() - at)).map(literals).collect();
        let only_literals = plans.iter().copied().min_by_key(|plan| plan.cost).unwrap_or_default();
        for (source, (up, left)) in SOURCES.into_iter().enumerate() {
            let same = at / width >= up
                && at % width >= left
                && words[at - up * width - left] == words[at];
            matching[source] = if same { (matching[source] + 1).min(MAX_COPIED) } else { 0 };
            let rest = from_literals[at + matching[source]];
            if same {
                plans.push(Plan { header: rest.header + (source << 8) + matching[source], ..rest });
            }
        }
        let best = plans.into_iter().min_by_key(|plan| plan.cost).unwrap_or_default();
        from_header[at] = Plan { cost: best.cost + 1, ..best };
        let no_literals = Plan { header: 0, ..from_header[at] };
        from_literals[at] =
            if only_literals.cost < no_literals.cost { only_literals } else { no_literals };
    }
    let mut stream = Vec::new();
    let mut at = 0;
    while at < words.len() {
        let header = from_header[at].header;
        let literals = at + (header & MAX_COPIED);
        at = literals + (header >> 11);
        stream.push(header as i16);
        stream.extend(&words[literals..at]);
    }
    stream
}
