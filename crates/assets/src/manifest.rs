//! `hack.toml` as it is written.

use hack_source::{Diagnostic, FileId, Sources, Span};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

/// The newest version of the format, and the one that a manifest without `format` is in.
const FORMAT: i64 = 1;

/// The most tables, pictures and levels in one manifest.
const MAX_ASSETS: usize = 256;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[serde(rename = "format")]
    _format: Option<i64>,
    pub counts: Option<Spanned<String>>,
    #[serde(default, rename = "table")]
    pub tables: Vec<Table>,
    #[serde(default, rename = "picture")]
    pub pictures: Vec<Picture>,
    pub levels: Option<Levels>,
}

/// Read first, so that a newer manifest is not refused for its unknown keys.
#[derive(Deserialize)]
struct Version {
    format: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub name: Spanned<String>,
    pub values: Option<Vec<Spanned<f64>>>,
    pub formula: Option<Spanned<String>>,
    pub length: Option<Spanned<i64>>,
    pub file: Option<Spanned<String>>,
    pub scale: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Picture {
    pub name: Spanned<String>,
    pub file: Spanned<String>,
    #[serde(default)]
    pub form: Form,
    pub tile: Option<Spanned<[u16; 2]>>,
    pub fold: Option<Spanned<u16>>,
    pub prefer: Option<Spanned<Preference>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preference {
    Size,
    /// As small, and drawn over several calls.
    Parts,
    Speed,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    #[default]
    Bitmap,
    Sprite,
    Runs,
    #[serde(rename = "sprite-runs")]
    SpriteRuns,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Levels {
    pub class: Spanned<String>,
    pub walls: Option<Spanned<String>>,
    pub goals: Option<Spanned<String>>,
    pub things: Option<Spanned<String>>,
    pub allowance: Option<Spanned<String>>,
    #[serde(default, rename = "level")]
    pub files: Vec<Level>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Level {
    pub file: Spanned<String>,
    pub allowance: Option<Spanned<String>>,
}

impl Manifest {
    pub fn parse(sources: &Sources, file: FileId) -> Result<Self, Diagnostic> {
        check_format(sources, file, "the manifest", FORMAT)?;
        let manifest: Self = parse_toml(sources, file)?;
        let tables = manifest.tables.iter().map(|table| table.name.span());
        let pictures = manifest.pictures.iter().map(|picture| picture.name.span());
        let levels = manifest.levels.iter().flat_map(|levels| &levels.files);
        let mut assets = tables.chain(pictures).chain(levels.map(|level| level.file.span()));
        if let Some(one_too_many) = assets.nth(MAX_ASSETS) {
            return Err(Diagnostic::error(format!("a manifest holds at most {MAX_ASSETS} assets"))
                .at(Span::new(file, one_too_many), ""));
        }
        Ok(manifest)
    }
}

/// Refuses a file that is not in format `known`. `what` names it.
pub fn check_format(
    sources: &Sources,
    file: FileId,
    what: &str,
    known: i64,
) -> Result<(), Diagnostic> {
    let Version { format } = parse_toml(sources, file)?;
    let Some(format) = format.filter(|format| *format.get_ref() != known) else { return Ok(()) };
    Err(Diagnostic::error(format!(
        "{what} is in format {}, and this version of hack reads format {known}",
        format.get_ref()
    ))
    .at(Span::new(file, format.span()), ""))
}

pub fn parse_toml<T: DeserializeOwned>(sources: &Sources, file: FileId) -> Result<T, Diagnostic> {
    let text = sources.text(file);
    toml::from_str(text).map_err(|error| {
        let place = error.span().unwrap_or_default();
        let found =
            Diagnostic::error(error.message().trim_end()).at(Span::new(file, place.clone()), "");
        match text.get(place) {
            Some(header @ ("[table]" | "[picture]" | "[levels.level]")) => {
                found.with_help(format!("there can be many of these, so write `[{header}]`"))
            }
            _ => found,
        }
    })
}
