//! `hack build`, on a chip.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::Chips;
use crate::failure::{Failure, Result};
use crate::{files, terminal};

/// Those of Verilog and SystemVerilog.
const EXTENSIONS: [&str; 2] = ["v", "sv"];

pub fn only_verilog() -> Failure {
    Failure::Usage("a chip is built only as Verilog, as in `-o chip.v`".into())
}

/// With no `output`, the file goes beside the chip's.
pub fn write_verilog(chip: &Path, output: Option<&Path>, tree: Option<&Path>) -> Result {
    let beside = chip.with_extension(EXTENSIONS[0]);
    let output = match output {
        Some(folder) if folder.is_dir() || files::names_a_folder(folder) => {
            folder.join(beside.file_name().unwrap_or_default())
        }
        output => output.map_or(beside, Path::to_owned),
    };
    let is_verilog = |it: &OsStr| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known));
    if !output.extension().is_none_or(is_verilog) {
        return Err(only_verilog());
    }
    let chips = Chips::load(&[chip.to_owned()], tree)?;
    let (text, folder) = (chips.make(|design| design.verilog())?, files::folder_of(&output));
    fs::create_dir_all(folder).map_err(|error| Failure::io("create", folder, &error))?;
    files::check_outputs([output.as_path()], chips.files.iter().map(PathBuf::as_path))?;
    files::write(&output, text.as_bytes())?;
    if !files::is_stdout(&output) {
        terminal::say(format!("Wrote {}", output.display()));
    }
    Ok(())
}
