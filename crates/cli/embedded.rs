//! The Jack that the binary carries, so that it works with no checkout.

use std::sync::LazyLock;

use hack_build::{File, Kind, Os};
use include_dir::{Dir, include_dir};

static OS_FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/os");
static PROGRAMS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/jack-src");
const GAME: &str = "hackenstein";

pub static OS: LazyLock<Os> = LazyLock::new(|| {
    let classes = OS_FOLDER.files().filter(|file| Kind::of(file.path()) == Some(Kind::Jack));
    Os::new(classes.map(|file| {
        (format!("<os>/{}", file.path().display()), file.contents_utf8().unwrap_or_default())
    }))
});

/// The game's classes and manifest.
pub fn game_files() -> Vec<File> {
    let files = PROGRAMS.get_dir(GAME).into_iter().flat_map(Dir::files);
    files
        .filter(|file| matches!(Kind::of(file.path()), Some(Kind::Jack | Kind::Manifest)))
        .map(copy)
        .collect()
}

/// A file that the game's manifest names.
pub fn game_asset(path: &str) -> Option<File> {
    PROGRAMS.get_file(format!("{GAME}/{path}")).map(copy)
}

fn copy(file: &include_dir::File<'_>) -> File {
    File { name: file.path().display().to_string(), bytes: file.contents().to_vec() }
}
