//! Adding a line to a text in the text's own layout.

const INDENT: &str = "    ";
const LINE_ENDS: [char; 2] = ['\n', '\r'];
const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy)]
pub struct Lines<'a>(pub &'a str);

impl<'a> Lines<'a> {
    /// Where the line that has `offset` starts.
    pub fn start(self, offset: usize) -> usize {
        self.0[..offset].rfind(LINE_ENDS).map_or(0, |at| at + 1)
    }

    /// Where that line ends, before its line end.
    pub fn end(self, offset: usize) -> usize {
        self.0[offset..].find(LINE_ENDS).map_or(self.0.len(), |at| offset + at)
    }

    pub fn indent(self, offset: usize) -> &'a str {
        let line = &self.0[self.start(offset)..];
        &line[..line.len() - line.trim_start_matches(BLANKS).len()]
    }

    pub fn is_first_on_line(self, offset: usize) -> bool {
        self.start(offset) + self.indent(offset).len() == offset
    }

    /// The text's first line end.
    pub fn line_end(self) -> &'static str {
        match &self.0.as_bytes()[self.end(0)..] {
            [b'\r', b'\n', ..] => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        }
    }

    /// A place and the text to put there, so that `line` comes first after the `{` at `brace`.
    pub fn first_in_block(self, brace: usize, line: &str) -> (usize, String) {
        let end = self.end(brace);
        let rest = self.0[brace + 1..end].trim_start();
        if !rest.is_empty() && !rest.starts_with("//") {
            return (brace + 1, format!(" {line}"));
        }
        let next = self.0.len() - self.0[end..].trim_start().len();
        (end, [self.line_end(), &self.inner_indent(brace, next), line].concat())
    }

    /// The same, so that `line` comes last before the `}` at `brace`.
    pub fn last_in_block(self, brace: usize, line: &str) -> (usize, String) {
        if !self.is_first_on_line(brace) {
            return (brace, format!("{line} "));
        }
        let previous = self.0[..brace].trim_end().len();
        (self.start(brace), [&self.inner_indent(brace, previous), line, self.line_end()].concat())
    }

    /// That of the line at `neighbour`, if it is inside the line of the `brace`.
    fn inner_indent(self, brace: usize, neighbour: usize) -> String {
        let (outer, inner) = (self.indent(brace), self.indent(neighbour));
        if inner.len() > outer.len() { inner.to_owned() } else { [outer, INDENT].concat() }
    }
}
