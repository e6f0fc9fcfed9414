//! What a run's flags ask of one program. It is settled before the ROM is built, since a static
//! that they name must be kept.

use hack_driver::Executable;
use hack_run::{Recording, Words};

use crate::failure::{Failure, Result};
use crate::files;
use crate::flags::RunFlags;

pub struct Wishes {
    /// It may set statics too, and a pipe can be read only once.
    pub replay: Option<Recording>,
    pub words: Words,
}

impl Wishes {
    pub fn of(flags: &RunFlags, source: &Executable) -> Result<Self> {
        let mut words = Words::default();
        let mut replay = None;
        if let Some(path) = &flags.replay {
            for it in &replay.insert(files::parse(path, Recording::parse)?).statics {
                let failure = |why| Failure::Error(format!("{} sets {it}: {why}", path.display()));
                words.set(source, it).map_err(failure)?;
            }
        }
        for it in &flags.set {
            words.set(source, it).map_err(|why| Failure::Usage(format!("--set {it}: {why}")))?;
        }
        for it in &flags.dump {
            words.dump(source, it).map_err(|why| Failure::Usage(format!("--dump {it}: {why}")))?;
        }
        Ok(Self { replay, words })
    }
}
