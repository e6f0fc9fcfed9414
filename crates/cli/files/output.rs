//! Writing outputs as a shell would, but whole or not at all.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::destination::{Destination, Stream, open_stream};
use super::staged::Staged;
use super::{Identity, folder_of, is_stdout};
use crate::failure::{Failure, Result};
use crate::{interrupt, terminal};

pub fn write(path: &Path, bytes: &[u8]) -> Result {
    write_all([(path, bytes)])
}

/// A failure leaves all the plain files as they were. They go first, since a stream may block, or
/// have no reader.
pub fn write_all<'a>(outputs: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result {
    let (mut files, mut streams) = (Vec::new(), Vec::new());
    for (path, bytes) in outputs {
        match Destination::of(path).map_err(cannot_write(path))? {
            Destination::File(target) => files.push((path, target, bytes)),
            Destination::Stream(stream) => streams.push((path, stream, bytes)),
        }
    }
    interrupt::held(|| {
        let mut staged = Vec::new();
        for (path, target, bytes) in &files {
            staged.push((path, Staged::new(target, bytes).map_err(cannot_write(path))?));
        }
        staged.into_iter().try_for_each(|(path, file)| file.commit().map_err(cannot_write(path)))
    })?;
    let outcomes = streams.into_iter().map(|(path, stream, bytes)| add_to(path, stream, bytes));
    outcomes.fold(Ok(()), Failure::worse)
}

fn add_to(path: &Path, stream: Stream, bytes: &[u8]) -> Result {
    let outcome = match stream {
        Stream::Stdout => return terminal::print(bytes),
        Stream::Stderr => io::stderr().write_all(bytes),
        Stream::Other => {
            let (path, bytes) = (path.to_owned(), bytes.to_vec());
            interrupt::unless_blocked(move || open_stream(&path)?.write_all(&bytes))
                .ok_or(Failure::ClosedPipe)?
        }
    };
    outcome.map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => cannot_write(path)(error),
    })
}

/// Fails now if `path` could not be written later, after a long run.
pub fn check_writable(path: &Path) -> Result {
    let outcome = Destination::of(path).and_then(|place| match place {
        Destination::File(target) => interrupt::held(|| Staged::new(&target, &[]).map(drop)),
        Destination::Stream(_) => Ok(()),
    });
    outcome.map_err(cannot_write(path))
}

/// As [`check_writable`] for each of `outputs`, none of which may replace an input or another.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result {
    let inputs: HashSet<Identity> = inputs.into_iter().filter_map(Identity::of).collect();
    let mut taken = HashSet::new();
    for path in outputs.into_iter().filter(|path| !is_stdout(path)) {
        let refuse = |why| Err(Failure::Usage(format!("{} {why}", path.display())));
        if Identity::of(path).is_some_and(|file| inputs.contains(&file)) {
            return refuse("is a source of this run, and would be lost; name another file");
        }
        check_writable(path)?;
        if Claim::of(path).is_some_and(|claim| !taken.insert(claim)) {
            return refuse("is named for two outputs; give each a file of its own");
        }
    }
    Ok(())
}

/// The plain file that an output will fill.
#[derive(PartialEq, Eq, Hash)]
enum Claim {
    Existing(Identity),
    New(PathBuf),
}

impl Claim {
    fn of(path: &Path) -> Option<Self> {
        let Ok(Destination::File(target)) = Destination::of(path) else { return None };
        Identity::of(&target).map(Self::Existing).or_else(|| {
            Some(Self::New(fs::canonicalize(folder_of(&target)).ok()?.join(target.file_name()?)))
        })
    }
}

fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::io("write", path, &error)
}
