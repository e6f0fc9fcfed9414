//! Any other system is silent.

pub fn open(_: super::SharedVoice) -> Option<()> {
    None
}
