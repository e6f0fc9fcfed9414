//! Classes of ordinary Jack, of any length.

/// Twenty lines of ordinary code, with `#` for its number.
const METHOD: &str = r#"
    /** Moves the sprite one step, and says whether it is still on the screen. */
    method boolean advance#(Array speeds, int limit) {
        var int index, total;
        let index = 0;
        while (index < limit) {
            // The last speed counts twice.
            if ((speeds[index] > 0) & (~(index = limit))) {
                let total = total + (speeds[index] * 3);
            } else {
                let speeds[index] = -speeds[index];
            }
            let index = index + 1;
        }
        let x = x + (total / 16);
        do Screen.drawRectangle(x, y, x + 15, y + 15);
        do Output.printString("moved");
        return (x < 496) | advance#(speeds, limit - 1);
    }
"#;

/// `count` copies of `piece`, in which `#` is the copy's number and `%` the next's.
pub fn numbered(count: usize, piece: &str) -> String {
    let copy = |at: usize| piece.replace('#', &at.to_string()).replace('%', &(at + 1).to_string());
    (0..count).map(|at| copy(at) + "\n").collect()
}

pub fn sprite(number: usize, lines: usize) -> (String, String) {
    let methods = numbered(lines / 20, METHOD.trim_end());
    (
        format!("Sprite{number}.jack"),
        format!("class Sprite{number} {{ field int x, y; {methods} }}"),
    )
}
