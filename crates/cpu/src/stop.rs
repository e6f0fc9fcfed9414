//! What a run tells its caller.

/// Why a run ended. The next run goes on from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// All the cycles asked for have run.
    Limit,
    /// The word at this address is about to run. The next run starts by running it.
    Breakpoint(u16),
    /// The word at `pc` is about to use M with A (`address`, all 16 bits) past the keyboard. The
    /// next run does so as the hardware would.
    WildAddress { pc: u16, address: u16 },
    /// The word that has just run read the keyboard.
    KeyRead,
    /// The next word reads the keyboard, and the script is used up.
    KeysUsedUp,
    /// PC is past the last word loaded.
    PastEnd,
    /// The machine goes round the same states for ever, with a still screen and no keyboard read.
    Halted,
    /// As `Halted` while the held key stays the same, but the loop reads the keyboard.
    WaitingForKey,
}

/// The stops that may be asked for. All are off at first, and may change between runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StopAt {
    /// [`Stop::KeyRead`].
    pub key_read: bool,
    /// [`Stop::WildAddress`].
    pub wild_address: bool,
    /// [`Stop::PastEnd`]. While this is off, the rest of the ROM holds `@0`.
    pub past_end: bool,
    /// [`Stop::Halted`] and [`Stop::WaitingForKey`]. While this is off, such loops are skipped
    /// over at next to no cost, to the exact cycle, state and count of keyboard reads.
    pub idle: bool,
}

/// Hears what a traced run does. Between two jumps, the words run in order.
pub trait Observer {
    /// The word at `from` has jumped. `cycle` and `ram` are as they are after that word.
    fn jump(&mut self, from: u16, to: u16, cycle: u64, ram: &[u16]);

    /// The word at `pc` reads the keyboard; `cycle` words ran before it.
    fn key_read(&mut self, pc: u16, cycle: u64);
}

/// Hears nothing.
impl Observer for () {
    fn jump(&mut self, _: u16, _: u16, _: u64, _: &[u16]) {}

    fn key_read(&mut self, _: u16, _: u64) {}
}
