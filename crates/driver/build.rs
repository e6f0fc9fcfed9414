//! Finds the Jack that is embedded, so that a file added to it or changed causes a new build.
#![allow(clippy::disallowed_macros, clippy::disallowed_methods, reason = "this runs at build time")]

use std::path::Path;

fn main() {
    // The links in this folder put the files into its package. Git on Windows makes no links.
    let root = if Path::new("os").is_dir() { "." } else { "../.." };
    println!("cargo::rustc-env=JACK_ROOT={root}");
    println!("cargo::rerun-if-changed={root}/os");
    println!("cargo::rerun-if-changed={root}/jack-src");
}
