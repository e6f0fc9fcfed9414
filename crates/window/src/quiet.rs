//! Graphics drivers print to stderr as they start, of displays and devices that they looked for in
//! vain. None of it concerns the user, and no flag turns it all off.

#[cfg(unix)]
pub(crate) fn without_stderr<T>(work: impl FnOnce() -> T) -> T {
    use std::fs::File;
    use std::io;
    use std::os::fd::{AsFd, OwnedFd};

    use rustix::stdio::dup2_stderr;

    fn divert() -> io::Result<OwnedFd> {
        let kept = io::stderr().as_fd().try_clone_to_owned()?;
        dup2_stderr(File::options().write(true).open("/dev/null")?)?;
        Ok(kept)
    }

    let kept = divert();
    let outcome = work();
    if let Ok(kept) = kept {
        let _ = dup2_stderr(kept);
    }
    outcome
}

#[cfg(not(unix))]
pub(crate) fn without_stderr<T>(work: impl FnOnce() -> T) -> T {
    work()
}
