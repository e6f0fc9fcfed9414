//! Calls to the OS, with arguments that it accepts unless the program is meant to have faults.

use crate::classes::KEY_READ_TIME;
use crate::model::*;
use crate::subroutine::Writer;

/// The time that making and reading one character of a string takes.
const CHARACTER_TIME: i32 = 150;
/// The time of a driver's request, the first of which allocates.
const REQUEST_TIME: i32 = 300;

impl Writer<'_> {
    pub fn os_value(&mut self, depth: usize) -> Option<String> {
        Some(match self.dice.below(13) {
            0..=2 if self.afford(KEY_READ_TIME) => self
                .dice
                .one_of(&["Keyboard.keyPressed()", "Keyboard.keyPressed()", "Memory.peek(24576)"])
                .to_owned(),
            3 | 4 if self.afford(15) => format!("Math.abs({})", self.expression(depth)),
            5..=7 if self.afford(15) => {
                format!(
                    "Math.{}({}, {})",
                    self.dice.one_of(&["min", "max"]),
                    self.term(depth),
                    self.term(depth)
                )
            }
            8 if self.afford(2000) => format!("Math.sqrt({})", self.argument(32767)),
            9 if self.afford(300) => {
                format!("Math.multiply({}, {})", self.term(depth), self.term(depth))
            }
            10 => format!(
                "Main.hash({}, {})",
                self.literal()?.0,
                self.dice.one_of(&["true", "false"])
            ),
            11 if self.world.taste.prints && self.afford(4000) => "Keyboard.readChar()".to_owned(),
            12 if self.afford(REQUEST_TIME) => match self.dice.below(4) {
                0 => format!("Palette.set({}, {})", self.term(0), self.term(0)),
                _ => self.dice.one_of(&["Mouse.x()", "Mouse.nextClick()"]).to_owned(),
            },
            _ => return None,
        })
    }

    pub fn os_statement(&mut self) -> Option<()> {
        let call = match (self.dice.below(13), self.world.os) {
            (0..=2, _) => return self.string_statements(),
            (3, _) if self.afford(KEY_READ_TIME) => "Keyboard.keyPressed()".to_owned(),
            (10.., _) => return self.request_statements(),
            (4..=6, Os::Whole) => self.output_call()?,
            (_, Os::Screen | Os::Whole) => self.screen_call()?,
            _ => return None,
        };
        self.emit(format!("do {call};"))
    }

    /// A request from a block that the program also uses, and whose words the optimiser may know.
    fn request_statements(&mut self) -> Option<()> {
        self.afford(REQUEST_TIME).then_some(())?;
        let (operation, argument, stale) = (self.dice.between(1, 22), self.term(0), self.term(0));
        let words = [(3, argument), (5, stale), (2, operation.to_string())];
        let signature = [(0, "18497".to_owned()), (1, "17227".to_owned())];
        let is_on_heap = self.dice.percent(60);
        let block = if is_on_heap { "pool".to_owned() } else { "20000".to_owned() };
        let store = |(at, value)| match is_on_heap {
            true => format!("let pool[{at}] = {value}; "),
            false => format!("do Memory.poke({block} + {at}, {value}); "),
        };
        let stores: String = words.into_iter().chain(signature).map(store).collect();
        let result = format!("Memory.peek({block}) + Memory.peek({block} + 5)");
        self.emit(format!("{stores}do HackPort.send({block}); do Main.note({result});"))
    }

    /// A value from 0 to `mask`, or now and then any value.
    fn argument(&mut self, mask: i32) -> String {
        let term = self.term(0);
        if self.dice.percent(5 * self.world.taste.faults) {
            term
        } else {
            format!("{term} & {mask}")
        }
    }

    /// A string literal and its length.
    fn literal(&mut self) -> Option<(String, i32)> {
        let length = self.dice.one_of(&[0, 1, 2, 3, 5, 9, 14, 30]);
        self.afford((length + 2) * CHARACTER_TIME).then_some(())?;
        let character = |_| match self.dice.between(30, 126) as u8 {
            30 => r"\n".to_owned(),
            31 => self.dice.one_of(&[r"\000", r"\200", r"\377", "€"]).to_owned(),
            code @ (b'"' | b'\\') => format!("\\{}", char::from(code)),
            code => char::from(code).to_string(),
        };
        Some((format!("\"{}\"", (0..length).map(character).collect::<String>()), length))
    }

    fn string_statements(&mut self) -> Option<()> {
        self.has_string_variable().then_some(())?;
        let (literal, length) = self.literal()?;
        let value = self.term(0);
        let change = match self.dice.below(5) {
            0 if length >= 6 && self.afford(3000) => {
                format!("do text.setInt({value}); do Main.note(text.intValue());")
            }
            1 if length > 0 => {
                format!("do text.eraseLastChar(); let text = text.appendChar({value});")
            }
            2 if length > 0 => {
                format!("do text.setCharAt({}, {value});", self.index(Bounds::first(length), 0))
            }
            3 if length > 0 => {
                format!("do Main.note(text.charAt({}));", self.index(Bounds::first(length), 0))
            }
            _ => "do Main.note(text.length());".to_owned(),
        };
        let ends = ["", " do text.dispose();", " do Main.note(Main.hash(text, true));"];
        let end = if self.world.taste.frees { self.dice.one_of(&ends) } else { "" };
        self.emit(format!("let text = {literal}; {change}{end}"))
    }

    fn screen_call(&mut self) -> Option<String> {
        let (x, y) = (self.dice.between(16, 480), self.dice.between(16, 230));
        let mut near = |centre: i32| format!("{} & 15 + {centre}", self.term(0));
        let (x2, y2, radius) = (near(x), near(y), near(0));
        Some(match self.dice.below(6) {
            0 => format!("Screen.setColor({})", self.term(0)),
            1 if self.afford(2500) => format!("Screen.drawLine({}, {}, {x2}, {y2})", x + 8, y + 8),
            2 if self.afford(2500) => format!("Screen.drawRectangle({x}, {y}, {x2}, {y2})"),
            3 if self.afford(9000) => format!("Screen.drawCircle({x}, {y}, {radius})"),
            _ if self.afford(900) => {
                format!("Screen.drawPixel({}, {})", self.argument(511), self.argument(255))
            }
            _ => return None,
        })
    }

    pub fn output_call(&mut self) -> Option<String> {
        self.world.taste.prints.then_some(())?;
        Some(match self.dice.below(7) {
            0 if self.afford(4000) => format!("Output.printInt({})", self.term(1)),
            1 if self.afford(5000) => format!("Output.printString({})", self.literal()?.0),
            2 if self.afford(1200) => {
                format!("Output.moveCursor({}, {})", self.argument(15), self.argument(63))
            }
            3 if self.afford(500) => {
                self.dice.one_of(&["Output.println()", "Output.backSpace()"]).to_owned()
            }
            4 if self.afford(3000) => format!("Sys.wait({} & 1)", self.term(0)),
            _ if self.afford(700) => format!("Output.printChar({})", self.argument(127)),
            _ => return None,
        })
    }
}
