//! The ROM words of the program above its class, and of each subroutine above that.

use gen_lsp_types::{CodeLens, Command};
use hack_driver::Kind;
use hack_platform::ROM_WORDS;
use hack_source::grouped;

use crate::figures::Built;
use crate::page::Page;
use crate::program::Key;

/// Unit tests and our own classes are not built as programs.
pub fn has_some(page: Page<'_>) -> bool {
    page.kind() == Some(Kind::Jack)
        && !page.is_in_library()
        && !matches!(page.book.program.key, Key::Tests(_))
}

/// While the program has errors, the last figures stay, so that the lines do not jump.
pub fn of(page: Page<'_>, built: &Built) -> Option<Vec<CodeLens>> {
    let (sizes, is_current) = (built.sizes.as_ref()?, built.serial == page.book.program.serial);
    let lens = |span, text: String| {
        let title = if is_current { text } else { text + ", at the last build" };
        let command = Command { title, command: String::new(), tooltip: None, arguments: None };
        CodeLens { range: page.book.range(span), command: Some(command), data: None }
    };
    page.jack(|_, file| {
        let (mut lenses, mut own) = (Vec::new(), 0);
        for symbol in file.members().iter().filter(|it| it.is_subroutine()) {
            let name = format!("{}.{}", symbol.class, symbol.name);
            let count = sizes.functions.get(&name).copied().unwrap_or(0);
            own += count;
            let why = if count == 0 { ": unused, or folded into its callers" } else { "" };
            lenses.push(lens(symbol.span, words(count) + why));
        }
        let verdict = match sizes.total.checked_sub(ROM_WORDS) {
            Some(excess @ 1..) => format!("{} too many", grouped(excess as u64)),
            _ => format!("{}%", 100 * sizes.total / ROM_WORDS),
        };
        let (total, room) = (grouped(sizes.total as u64), grouped(ROM_WORDS as u64));
        let heading = format!("{}; the program takes {total} of {room} ({verdict})", words(own));
        lenses.insert(0, lens(file.class().span, heading));
        Some(lenses)
    })
}

fn words(count: usize) -> String {
    format!("{} ROM word{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}
