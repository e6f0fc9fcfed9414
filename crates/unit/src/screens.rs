//! Compares the screen with stored pictures.

use std::collections::HashMap;

use hack_devices::{FileName, Palette};
use hack_driver::UnitTest;
use hack_platform::{ROW_WORDS, WORD_PIXELS};
use hack_source::{Diagnostic, Span, counted};

use crate::{Failure, Options, Outcome};

/// This bounds a test's time outside steps, and what it can have written.
const MOST_COMPARISONS: usize = 100;
const EXTENSION: &str = ".png";

/// A screen that a test has found, or blessed, as a picture.
#[derive(Debug)]
pub struct Picture {
    /// With its extension.
    pub name: FileName,
    /// The test's first call that names it.
    pub span: Span,
    screen: Vec<u16>,
    is_blessed: bool,
}

impl Picture {
    /// The file that is to be written, if the stored one is missing or differs.
    pub fn blessed(&self) -> Option<Vec<u8>> {
        self.is_blessed.then(|| hack_run::png(&self.screen, Palette::default()))
    }
}

/// Why a screen does not pass.
pub(crate) enum Mismatch {
    Differs(Diagnostic),
    Unusable(Diagnostic),
}

/// The comparisons of one test.
#[derive(Default)]
pub(crate) struct Screens {
    pub pictures: Vec<Picture>,
    comparisons: usize,
}

impl Screens {
    pub fn compare(
        &mut self,
        screen: &[u16],
        name: &str,
        span: Span,
        options: &Options<'_>,
    ) -> Result<(), Mismatch> {
        self.comparisons += 1;
        if self.comparisons > MOST_COMPARISONS {
            let error = format!("a test may compare the screen at most {MOST_COMPARISONS} times");
            return Err(Mismatch::Unusable(Diagnostic::error(error)));
        }
        let name = file_name(name).map_err(Mismatch::Unusable)?;
        if let Some(earlier) = self.pictures.iter().find(|it| it.name == name) {
            let Some(error) = difference(&earlier.screen, screen, &name) else { return Ok(()) };
            let error = error.at(earlier.span, "here it was the same");
            return Err(Mismatch::Differs(error.with_help("give each screen a name of its own")));
        }
        let mismatch = match stored(&name, options).map_err(Mismatch::Unusable)? {
            Some(stored) => difference(&stored, screen, &name).map(|it| {
                it.with_help("if the screen is right, `--bless` makes it the new picture")
            }),
            None => Some(
                Diagnostic::error(format!("there is no picture {} yet", name.as_str()))
                    .with_help("`--bless` writes it from the screen"),
            ),
        };
        let is_blessed = mismatch.is_some();
        if let Some(error) = mismatch.filter(|_| !options.blesses) {
            return Err(Mismatch::Differs(error));
        }
        self.pictures.push(Picture { name, span, screen: screen.to_vec(), is_blessed });
        Ok(())
    }
}

/// Leaves each picture to be blessed by at most one test, which has passed. A test fails if it
/// would bless a picture that another has a different screen for.
pub fn settle_pictures(tests: &[UnitTest], outcomes: &mut [Outcome]) {
    // Some file systems know no case.
    let key = |picture: &Picture| picture.name.as_str().to_ascii_lowercase();
    // A screen that matches its stored picture has the first claim to it.
    let mut claims = HashMap::new();
    for (test, outcome) in tests.iter().zip(&*outcomes) {
        for picture in outcome.pictures.iter().filter(|it| !it.is_blessed) {
            claims.entry(key(picture)).or_insert_with(|| (&test.name, picture.screen.clone()));
        }
    }
    for (test, Outcome { failure, pictures, .. }) in tests.iter().zip(outcomes) {
        let clashes = |picture: &Picture| {
            let (rival, screen) = claims.get(&key(picture))?;
            (picture.is_blessed && *screen != picture.screen).then(|| clash(picture, rival))
        };
        *failure = failure.take().or_else(|| pictures.iter().find_map(clashes));
        for picture in pictures {
            picture.is_blessed &= failure.is_none() && !claims.contains_key(&key(picture));
            if picture.is_blessed {
                claims.insert(key(picture), (&test.name, picture.screen.clone()));
            }
        }
    }
}

fn clash(picture: &Picture, rival: &str) -> Failure {
    let error = format!("`{rival}` has another screen for {}", picture.name.as_str());
    let error = Diagnostic::error(error).at(picture.span, "");
    Failure::assertion(error.with_help("give each screen a name of its own"))
}

fn file_name(name: &str) -> Result<FileName, Diagnostic> {
    let stem = name.strip_suffix(EXTENSION).unwrap_or(name);
    FileName::new(&format!("{stem}{EXTENSION}")).ok_or_else(|| {
        Diagnostic::error(format!("\"{name}\" cannot be the name of a picture"))
            .with_help("give a short, plain name with no folder, such as \"title\"")
    })
}

fn stored(name: &FileName, options: &Options<'_>) -> Result<Option<Vec<u16>>, Diagnostic> {
    let unusable = |why| Diagnostic::error(format!("cannot use {}: {why}", name.as_str()));
    let Some(bytes) = (options.read_picture)(name).map_err(unusable)? else { return Ok(None) };
    let help = "`--bless` replaces only a picture of the screen: delete it, or choose another name";
    hack_assets::screen_of_png(&bytes).map(Some).map_err(|why| unusable(why).with_help(help))
}

fn difference(expected: &[u16], actual: &[u16], name: &FileName) -> Option<Diagnostic> {
    let pixels = expected.iter().zip(actual).enumerate().flat_map(|(at, (expected, actual))| {
        let bits = (0..WORD_PIXELS).filter(move |bit| (expected ^ actual) >> bit & 1 == 1);
        bits.map(move |bit| (at % ROW_WORDS * WORD_PIXELS + bit, at / ROW_WORDS))
    });
    let (xs, ys): (Vec<usize>, Vec<usize>) = pixels.unzip();
    let ends = |all: &[usize]| Some(*all.iter().min()?..=*all.iter().max()?);
    let (across, down) = ends(&xs).zip(ends(&ys))?;
    let first = format!("({}, {})", across.start(), down.start());
    let place = match xs.len() {
        1 => format!("at {first}"),
        _ => format!("between {first} and ({}, {})", across.end(), down.end()),
    };
    let (name, count) = (name.as_str(), counted(xs.len(), "pixel"));
    Some(Diagnostic::error(format!("the screen differs from {name} in {count}, {place}")))
}
