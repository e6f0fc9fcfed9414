//! The decoders' Jack, and what it costs.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decoder {
    Golomb,
    Copies,
    Numbers,
    Pixels,
    Runs,
}

/// Members of the class that has the decoders.
struct Source {
    text: &'static str,
    /// About how much ROM they take.
    words: usize,
    needed_by: &'static [Decoder],
}

const SOURCES: [Source; 8] = {
    use Decoder::*;
    [
        Source { text: include_str!("Rows.jack"), words: 40, needed_by: &Decoder::ALL },
        Source { text: include_str!("Golomb.jack"), words: 130, needed_by: &[Golomb] },
        Source { text: include_str!("Copies.jack"), words: 110, needed_by: &[Copies] },
        Source {
            text: include_str!("Coder.jack"),
            words: 370,
            needed_by: &[Numbers, Pixels, Runs],
        },
        Source { text: include_str!("Signed.jack"), words: 100, needed_by: &[Numbers, Runs] },
        Source { text: include_str!("Numbers.jack"), words: 100, needed_by: &[Numbers] },
        Source { text: include_str!("Pixels.jack"), words: 430, needed_by: &[Pixels] },
        Source { text: include_str!("Runs.jack"), words: 200, needed_by: &[Runs] },
    ]
};

impl Decoder {
    pub const ALL: [Self; 5] =
        [Self::Golomb, Self::Copies, Self::Numbers, Self::Pixels, Self::Runs];

    /// The function that takes each word of the data.
    pub fn reader(self) -> &'static str {
        match self {
            Self::Golomb => "_bits",
            Self::Copies => "_copies",
            Self::Numbers | Self::Pixels | Self::Runs => "_feed",
        }
    }

    /// A model's number, as its setup gives it to `_open`, and the function that takes one step.
    fn model(self) -> Option<(usize, &'static str)> {
        match self {
            Self::Golomb | Self::Copies => None,
            Self::Numbers => Some((0, "_nextNumber")),
            Self::Pixels => Some((1, "_nextWord")),
            Self::Runs => Some((2, "_nextColumn")),
        }
    }

    pub fn is_model(self) -> bool {
        self.model().is_some()
    }
}

fn sources(decoders: &[Decoder]) -> impl Iterator<Item = &'static Source> {
    SOURCES.iter().filter(|source| source.needed_by.iter().any(|it| decoders.contains(it)))
}

/// About how much ROM `decoders` take together.
pub fn rom_words(decoders: &[Decoder]) -> usize {
    sources(decoders).map(|source| source.words).sum()
}

/// The statics and functions that give `class` the `decoders`.
pub fn members(decoders: &[Decoder], class: &str) -> String {
    let (statics, functions): (Vec<&str>, Vec<&str>) = sources(decoders)
        .flat_map(|source| source.text.lines())
        .filter(|line| line.is_empty() || line.starts_with(' '))
        .partition(|line| line.starts_with("    static "));
    let text: String = statics.into_iter().chain(functions).flat_map(|line| [line, "\n"]).collect();
    (text + &dispatcher(decoders)).replace("Unpacker.", &format!("{class}."))
}

/// The function through which the coder reaches the models that are there.
fn dispatcher(decoders: &[Decoder]) -> String {
    let case =
        |(number, step)| format!("        if (_model = {number}) {{ do Unpacker.{step}(); }}\n");
    let cases: String = decoders.iter().filter_map(|it| it.model()).map(case).collect();
    if cases.is_empty() {
        return cases;
    }
    let head = "    /** Private: lets the model take a step. */\n    function void _step()";
    format!("\n{head} {{\n{cases}        return;\n    }}\n")
}
