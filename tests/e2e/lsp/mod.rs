//! `hack lsp`

mod agreement;
mod chips;
mod editor;
mod editors;
mod figures;
mod jack;
mod machine_code;
mod protocol;
mod renaming;

use serde_json::Value;

use editor::Editor;

const MAIN: &str = "\
/** Starts it all. */
class Main {
    function void main() {
        var Ball ball;
        var int count;
        let ball = Ball.new(3, 4);
        let count = count + 1;
        do ball.move(count, Math.max(1, 2));
        do Output.printInt(count);
        return;
    }
}
";

const BALL: &str = "\
/**
 * A dot that <b>moves</b>, at `x * 2`.
 */
class Ball {
    field int x, y; // where it is
    /** How many there are. */
    static int count;

    /** Makes one. */
    constructor Ball new(int ax, int ay) {
        let x = ax;
        let y = ay;
        let count = count + 1;
        return this;
    }

    // Moves it
    // a little.
    method void move(int dx, int dy) {
        if (dx > 0) {
            let x = x + dx;
        } else {
            let y = y + dy;
        }
        return;
    }

    function int made() { return count; }
}
";

fn game() -> Editor {
    let mut editor = Editor::of(&[("Main.jack", MAIN), ("Ball.jack", BALL)]);
    editor.open("Main.jack");
    editor
}

/// The text at `pointer` in each item of a list.
#[track_caller]
fn each(list: &Value, pointer: &str) -> Vec<String> {
    let text = |item: &Value| item.pointer(pointer).unwrap().as_str().unwrap().to_owned();
    list.as_array().map_or(Vec::new(), |items| items.iter().map(text).collect())
}

impl Editor {
    #[track_caller]
    fn hover(&mut self, name: &str, piece: &str) -> String {
        self.at("hover", name, piece)["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    #[track_caller]
    fn definition(&mut self, name: &str, piece: &str) -> String {
        let location = self.at("definition", name, piece);
        if location.is_null() { String::new() } else { self.describe(&location) }
    }

    #[track_caller]
    fn references(&mut self, name: &str, piece: &str) -> Vec<String> {
        let found = self.at("references", name, piece);
        found.as_array().unwrap().iter().map(|it| self.describe(it)).collect()
    }
}
