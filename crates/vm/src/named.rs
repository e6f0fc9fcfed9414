//! The statics that are used from outside the program.

/// A static that a run's user reads, and may set before the start. A back end keeps it up to date
/// in one word of RAM, or gives it none if no code uses it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedStatic {
    pub module: String,
    pub index: u16,
    /// Whether its word has its first value at reset, which start-up must leave there.
    pub is_preset: bool,
}

/// The RAM word of each of a list of [`NamedStatic`]s.
pub type StaticAddresses = Vec<Option<u16>>;
