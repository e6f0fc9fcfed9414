//! The `hack compare` command for a script that a translator's output has failed.

use std::path::{Path, PathBuf};

use hack_driver::{Kind, Prefer, shown};
use hack_platform::{LCL, SP, os};
use hack_script::{Report, Setup, Verdict};

use super::names;
use crate::files;
use crate::target::select;

/// Adds the command to a failure's details, if there is VM code beside the script's `.asm` file.
/// A student's file, if one was `submitted`, is compared in place of that one.
pub fn suggest_comparison(script: &Path, submitted: Option<&Path>, report: &mut Report) {
    if let (Verdict::Failed(failure), Some(setup)) = (&mut report.verdict, &report.setup)
        && let Some(command) = command(files::folder_of(script), submitted, setup)
    {
        failure.details +=
            &format!("to find the VM command that is translated wrongly, run:\n  {command}\n");
    }
}

fn command(
    home: &Path,
    submitted: Option<&Path>,
    Setup { program, settings }: &Setup,
) -> Option<String> {
    let assembly = names::find(home, program);
    Kind::of(&assembly).filter(|&kind| kind == Kind::Asm)?;
    let (reference, has_start) = vm_code(&assembly)?;
    let paths = [&reference, submitted.unwrap_or(&assembly)].map(argument);
    if paths.iter().any(|path| path.contains(char::is_control)) {
        return None;
    }
    let paths = shlex::try_join(paths.iter().map(String::as_str)).ok()?;
    let mut settings = settings.clone();
    // Otherwise `hack compare` would make up for missing start-up code.
    for pointer in [SP].into_iter().chain(has_start.then_some(LCL)) {
        settings.entry(pointer.into()).or_insert(0);
    }
    let setting = |(&address, &value): (&u16, &u16)| format!("{address}={}", value as i16);
    let settings: Vec<String> = settings.iter().map(setting).collect();
    Some(format!("hack compare {paths} --set {}", settings.join(",")))
}

/// The folder, unless it holds several programs of one file each; and whether it has a `Sys`.
fn vm_code(assembly: &Path) -> Option<(PathBuf, bool)> {
    let folder = files::folder_of(assembly);
    let mut files = select(folder, Some(Prefer::Vm)).ok()?.read;
    files.retain(|path| Kind::of(path) == Some(Kind::Vm));
    let named = |stem| files.iter().find(|path| path.file_stem() == stem);
    let has_start = named(Some(os::class_of(os::INIT).as_ref())).is_some();
    match named(assembly.file_stem()) {
        Some(file) if !has_start => Some((file.clone(), false)),
        _ => (!files.is_empty()).then(|| (folder.to_owned(), has_start)),
    }
}

/// A path that cannot be taken for a flag.
fn argument(path: &Path) -> String {
    match shown(path) {
        text if text.is_empty() => ".".to_owned(),
        text if text.starts_with('-') => format!("./{text}"),
        text => text,
    }
}
