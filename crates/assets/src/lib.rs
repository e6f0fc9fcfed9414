//! Tables, pictures and levels turned into Jack classes, as a `hack.toml` declares them.
//! `docs/assets.md` describes the format.

mod class;
mod counts;
mod formula;
mod level;
mod levels;
mod manifest;
mod pack;
mod picture;
mod table;
mod wanted;

use hack_source::{Diagnostic, FileId, Sources, Span, Warnings};
use toml::Spanned;

use class::Classes;
pub use class::Packed;
pub use counts::Counts;
use manifest::Manifest;
pub use picture::screen_of_png;
pub use wanted::Wanted;

/// The name of the manifest, which lies beside a program's sources.
pub const MANIFEST: &str = "hack.toml";

/// A Jack class made from assets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    pub name: String,
    /// Standard Jack.
    pub text: String,
    /// Where the manifest first names the class.
    pub declared: Span,
}

/// What a manifest adds to a program.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    /// In order of name.
    pub classes: Vec<Class>,
    /// With their file.
    pub counts: Option<(FileId, Counts)>,
}

/// A file that the manifest names.
#[derive(Clone, Debug)]
pub struct File {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Gives the file at a path from the manifest's folder, or the reason why not. Paths have `/`
/// between their parts and never leave that folder.
pub type Read<'a> = &'a mut dyn FnMut(&str) -> Result<File, String>;

/// What `manifest` declares, or every error found.
///
/// `level`, if given, takes the place of all the declared levels.
pub fn generate(
    sources: &mut Sources,
    manifest: FileId,
    read: Read<'_>,
    level: Option<FileId>,
    wanted: &Wanted,
    packed: &mut Packed,
    warnings: &mut Warnings,
) -> Result<Assets, Vec<Diagnostic>> {
    let declared = Manifest::parse(sources, manifest).map_err(|error| vec![error])?;
    let mut build = Build { sources, manifest, read, wanted, classes: Classes::default() };
    let mut errors = Vec::new();
    for table in &declared.tables {
        errors.extend(table::add(&mut build, table).err());
    }
    for picture in &declared.pictures {
        errors.extend(picture::add(&mut build, picture).err());
    }
    match (&declared.levels, level) {
        (Some(levels), _) => errors.extend(levels::add(&mut build, levels, level, warnings)),
        (None, Some(_)) => errors.push(Diagnostic::error(format!(
            "`{}` has no `[levels]` for the level to take the place of",
            build.sources.name(manifest)
        ))),
        (None, None) => {}
    }
    let counts = declared
        .counts
        .and_then(|path| build.counts(&path).map_err(|error| errors.push(error)).ok());
    if errors.is_empty() {
        Ok(Assets { classes: packed.finish(build.classes), counts })
    } else {
        Err(errors)
    }
}

/// The files that `manifest` names, as it spells them; none if it has errors.
pub fn named_files(sources: &Sources, manifest: FileId) -> Vec<String> {
    let Ok(declared) = Manifest::parse(sources, manifest) else { return Vec::new() };
    let levels = declared.levels.into_iter().flat_map(|levels| levels.files).map(|it| it.file);
    let texts = declared.tables.into_iter().filter_map(|it| it.file);
    let pictures = declared.pictures.into_iter().map(|it| it.file);
    texts.chain(pictures).chain(levels).chain(declared.counts).map(Spanned::into_inner).collect()
}

/// What every kind of asset is built with.
struct Build<'a, 'b> {
    sources: &'a mut Sources,
    manifest: FileId,
    read: Read<'b>,
    wanted: &'a Wanted,
    classes: Classes,
}

impl Build<'_, '_> {
    fn span<T>(&self, value: &Spanned<T>) -> Span {
        Span::new(self.manifest, value.span())
    }

    fn error<T>(&self, value: &Spanned<T>, headline: impl Into<String>) -> Diagnostic {
        Diagnostic::error(headline).at(self.span(value), "")
    }

    fn counts(&mut self, path: &Spanned<String>) -> Result<(FileId, Counts), Diagnostic> {
        let help = "an empty file will do until `hack profile --counts` writes it";
        let File { name, bytes } = self.read(path).map_err(|error| error.with_help(help))?;
        let file = self.sources.add_bytes(name, &bytes)?;
        Ok((file, Counts::parse(self.sources, file)?))
    }

    fn read(&mut self, path: &Spanned<String>) -> Result<File, Diagnostic> {
        let written = path.get_ref();
        let parts: Vec<&str> = written.split(['/', '\\']).filter(|part| *part != ".").collect();
        if parts.iter().any(|part| part.is_empty() || *part == ".." || part.contains(':')) {
            return Err(self
                .error(path, format!("`{written}` is not a file inside the program's folder"))
                .with_help("write a path from the manifest's folder, such as `art/ship.png`"));
        }
        (self.read)(&parts.join("/"))
            .map_err(|reason| self.error(path, format!("cannot read `{written}`: {reason}")))
    }
}
