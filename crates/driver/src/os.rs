//! The OS that programs are linked with.

use std::sync::LazyLock;

use hack_jack::{Input, Origin};
use hack_source::{FileId, Sources};
use hack_vm::Module;
use include_dir::{Dir, include_dir};

use crate::Kind;

static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$JACK_ROOT/os");

/// The class that unit tests check with. A build knows of it only if a file of the user's names it.
pub const ASSERT: &str = "Assert";

/// Our own, from `os/`.
pub static OS: LazyLock<Os> = LazyLock::new(|| {
    let classes = FOLDER.files().filter(|file| Kind::of(file.path()) == Some(Kind::Jack));
    Os::new(classes.map(|file| {
        (format!("<os>/{}", file.path().display()), file.contents_utf8().unwrap_or_default())
    }))
});

/// The OS classes. One value serves any number of builds.
#[derive(Clone, Debug, Default)]
pub struct Os {
    /// Every build's sources start as a copy of these, so that the spans in `modules` hold there.
    pub(crate) sources: Sources,
    pub(crate) files: Vec<FileId>,
    pub(crate) modules: Vec<Module>,
}

impl Os {
    /// Takes each class's file name, such as `os/Math.jack`, and its text.
    pub fn new<'a>(classes: impl IntoIterator<Item = (String, &'a str)>) -> Self {
        let mut sources = Sources::default();
        let files = classes.into_iter().map(|(name, text)| sources.add(name, text)).collect();
        Self { sources, files, modules: Vec::new() }
    }

    /// Compiles the classes now and not in each build, for a process that builds many programs.
    /// The code is the same, but calls to the OS are then checked by name alone.
    pub fn precompiled(mut self) -> Self {
        self.modules = hack_jack::compile(&self.sources, &self.inputs().collect::<Vec<_>>(), &[]).0;
        self
    }

    /// The classes that a build has to compile.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = Input> {
        let files = if self.modules.is_empty() { &self.files[..] } else { &[] };
        files.iter().map(|&file| Input { file, origin: Origin::Os })
    }
}
