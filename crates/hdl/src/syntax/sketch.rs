//! Reads the names of a file that is being typed, whose statements need not be whole.

use hack_source::FileId;

use super::tokens::{Rule, Token};
use super::{Bus, Connection, File, Name, Part};

/// The chip's name, pins and parts. A wire that is not written yet has an empty name.
pub(crate) fn sketch(id: FileId, text: &str) -> File {
    let (mut file, mut section, mut previous) = (File::default(), "", "");
    // Whether the last part's `(` has come, and nothing that ends it.
    let mut is_open = false;
    let mut tokens = Token::all(id, text, 0).peekable();
    while let Some(token) = tokens.next() {
        let is_called = tokens.peek().is_some_and(|it| it.text == "(");
        match token.text {
            "(" => is_open = !file.parts.is_empty(),
            ")" | ";" | "}" => is_open = false,
            _ if token.is_section() && !is_open => section = token.text,
            _ if token.is_name() => {
                let name = Name { text: token.text.to_owned(), span: token.span };
                let mut bus = Bus { name, range: None, span: token.span };
                if tokens.next_if(|it| it.text == "[").is_some() {
                    let is_inside = |it: &Token<'_>| {
                        !matches!(it.text, "," | ";" | "=" | ")" | "]") && !it.starts_line
                    };
                    let inside = std::iter::from_fn(|| tokens.next_if(is_inside));
                    let numbers = Vec::from_iter(
                        inside
                            .filter(|it| it.rule == Rule::number)
                            .filter_map(|it| it.text.parse().ok()),
                    );
                    bus.range = numbers.first().copied().zip(numbers.last().copied());
                }
                match (section, file.parts.last_mut().filter(|_| is_open && !is_called)) {
                    ("", _) if previous == "CHIP" => file.name = Some(bus.name),
                    (_, Some(part)) => connect(part, bus, previous == "="),
                    _ if is_called || section == "PARTS:" => {
                        let (chip, connections) = (bus.name, Vec::new());
                        file.parts.push(Part { chip, connections, span: token.span });
                    }
                    ("IN", _) => file.inputs.push(bus.into()),
                    ("OUT", _) => file.outputs.push(bus.into()),
                    _ => {}
                }
            }
            _ => {}
        }
        previous = token.text;
    }
    file
}

fn connect(part: &mut Part, bus: Bus, is_wire: bool) {
    part.span = part.span.to(bus.span);
    match part.connections.last_mut() {
        Some(last) if is_wire => last.wire = bus,
        _ => {
            let span = bus.span.after();
            let wire = Bus { name: Name { text: String::new(), span }, range: None, span };
            part.connections.push(Connection { pin: bus, wire });
        }
    }
}
