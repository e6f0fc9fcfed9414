//! Lines and columns of plain text.

/// A tab in the input is taken to reach the next multiple of this.
const TAB: usize = 4;

/// What pads a line of a comment. Any other character there is part of its words.
pub const PADDING: [char; 2] = [' ', '\t'];

pub const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Each line with its end: LF, CRLF or CR. The last line has none, and may be empty.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, &str)> + Clone {
    let mut unread = Some(text);
    std::iter::from_fn(move || {
        let text = unread?;
        let (line, rest) = text.split_at(text.find(LINE_ENDS).unwrap_or(text.len()));
        let (end, rest) =
            rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        unread = (!end.is_empty()).then_some(rest);
        Some((line, end))
    })
}

/// The first line's end, if it has one.
pub fn line_end(text: &str) -> Option<&str> {
    lines(text).next().map(|(_, end)| end).filter(|end| !end.is_empty())
}

/// Where `text` ends if it starts at `column`. Columns are characters, counted from 0.
pub fn column_after(column: usize, text: &str) -> usize {
    text.chars().fold(column, |column, character| match character {
        '\n' | '\r' => 0,
        '\t' => (column / TAB + 1) * TAB,
        _ => column + 1,
    })
}
