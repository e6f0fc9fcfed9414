//! What the tools know of the Jack OS, ours or the user's.

/// The course's classes.
pub const CLASSES: [&str; 8] =
    ["Array", "Keyboard", "Math", "Memory", "Output", "Screen", "String", "Sys"];

/// The classes that we add: the devices' drivers, and what they stand on.
pub const DRIVERS: [&str; 10] = [
    "Clock", "File", "HackPort", "Link", "Mouse", "Palette", "Printer", "Random", "Speaker",
    "Sprite",
];

/// Where a program starts, and what that calls.
pub const INIT: &str = "Sys.init";
pub const MAIN: &str = "Main.main";

pub const HALT: &str = "Sys.halt";
pub const ERROR: &str = "Sys.error";
pub const WAIT: &str = "Sys.wait";
/// The loop under our own [`WAIT`].
pub const DELAY: &str = "Sys.delay";

pub const MULTIPLY: &str = "Math.multiply";
pub const DIVIDE: &str = "Math.divide";
pub const MIN: &str = "Math.min";
pub const MAX: &str = "Math.max";

pub const ALLOC: &str = "Memory.alloc";
pub const DE_ALLOC: &str = "Memory.deAlloc";
pub const PEEK: &str = "Memory.peek";
pub const POKE: &str = "Memory.poke";

pub const ARRAY: &str = "Array";
pub const STRING: &str = "String";
pub const NEW_ARRAY: &str = "Array.new";
pub const NEW_STRING: &str = "String.new";
pub const APPEND_CHAR: &str = "String.appendChar";
pub const LENGTH: &str = "String.length";
pub const CHAR_AT: &str = "String.charAt";
/// Where a string of our own OS has its length. Its characters follow.
pub const STRING_LENGTH: i16 = 1;

/// The one function that makes requests of the devices, and so may read and write any RAM.
pub const REQUEST: &str = "HackPort.send";

pub const SCREEN_INIT: &str = "Screen.init";
pub const OUTPUT_INIT: &str = "Output.init";
/// How the names of `readChar`, `readLine` and `readInt` start.
pub const READ_PREFIX: &str = "Keyboard.read";

/// The functions of our own OS whose bodies a back end may replace with tuned code.
pub const TUNED: [&str; 3] = [MULTIPLY, DIVIDE, DELAY];

/// The cells of text that `Output` fits on the screen.
pub const TEXT_COLUMNS: u16 = 64;
pub const TEXT_ROWS: u16 = 23;

/// What comes before the first dot of a function's name.
pub fn class_of(function: &str) -> &str {
    function.split_once('.').map_or(function, |(class, _)| class)
}

/// Whether `function` is in one of the [`CLASSES`].
pub fn has(function: &str) -> bool {
    CLASSES.contains(&class_of(function))
}

/// The functions that a run listens to. They are never inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hook {
    PrintChar,
    Println,
    BackSpace,
    MoveCursor,
    ReadChar,
    Error,
    Halt,
}

impl Hook {
    pub fn of(function: &str) -> Option<Hook> {
        Some(match function {
            "Output.printChar" => Hook::PrintChar,
            "Output.println" => Hook::Println,
            "Output.backSpace" => Hook::BackSpace,
            "Output.moveCursor" => Hook::MoveCursor,
            "Keyboard.readChar" => Hook::ReadChar,
            ERROR => Hook::Error,
            HALT => Hook::Halt,
            _ => return None,
        })
    }

    pub fn ends_run(self) -> bool {
        matches!(self, Hook::Error | Hook::Halt)
    }

    /// How many of its arguments a run reads, even if the function itself does not.
    pub fn arguments(self) -> u16 {
        match self {
            Hook::MoveCursor => 2,
            Hook::PrintChar | Hook::Error => 1,
            Hook::Println | Hook::BackSpace | Hook::ReadChar | Hook::Halt => 0,
        }
    }
}

/// The code for [`ERROR`] when `Memory.alloc` finds no room.
pub const HEAP_FULL: i16 = 6;

/// The meanings of the course's error codes.
pub fn error_meaning(code: i16) -> Option<&'static str> {
    Some(match code {
        1 => "Sys.wait was given a negative duration",
        2 => "Array.new was given a size below 1",
        3 => "division by zero",
        4 => "square root of a negative number",
        5 => "Memory.alloc was given a negative size",
        HEAP_FULL => "heap overflow: the heap is full",
        7 => "Screen.drawPixel was given a point off the screen",
        8 => "Screen.drawLine was given an end off the screen",
        9 => "Screen.drawRectangle was given corners off the screen or in the wrong order",
        12 => "Screen.drawCircle was given a centre off the screen",
        13 => "Screen.drawCircle was given a radius that reaches off the screen",
        14 => "String.new was given a negative length",
        15 => "String.charAt was given an index out of range",
        16 => "String.setCharAt was given an index out of range",
        17 => "String.appendChar was called on a full string",
        18 => "String.eraseLastChar was called on an empty string",
        19 => "String.setInt was called on a string too short for the number",
        20 => "Output.moveCursor was given a cell off the screen",
        _ => return None,
    })
}
