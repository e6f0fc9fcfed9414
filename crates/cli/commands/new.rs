//! `hack new`

use std::fs;
use std::path::PathBuf;

use hack_driver::TESTS;

use crate::failure::{Failure, Result};
use crate::{files, terminal};

const STARTER: &str = include_str!("starter.jack");
const STARTER_TEST: &str = include_str!("starter_test.jack");

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make
    name: PathBuf,
}

pub fn run(Args { name: folder }: Args) -> Result {
    let empty = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none());
    if folder.exists() && !empty {
        let message = format!("{} already exists; choose another name", folder.display());
        return Err(Failure::Error(message));
    }
    let tests = folder.join(TESTS);
    fs::create_dir_all(&tests).map_err(|error| Failure::io("create", &folder, &error))?;
    let (main, test) = (folder.join("Main.jack"), tests.join("MainTest.jack"));
    files::write_all([(&*main, STARTER.as_bytes()), (&*test, STARTER_TEST.as_bytes())])?;
    let name = folder.display().to_string();
    let word = if name.contains(' ') { format!("\"{name}\"") } else { name };
    terminal::say(format!("Wrote {}. Try it with: hack run {word}", main.display()));
    terminal::say(format!("Wrote {}. Run it with: hack test {word}", test.display()));
    Ok(())
}
