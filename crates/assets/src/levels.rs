//! The class that holds a program's levels.

use hack_source::{Diagnostic, FileId, Warnings};
use toml::Spanned;

use crate::Build;
use crate::formula::Formula;
use crate::level::{Legend, Level};
use crate::manifest::Levels;
use crate::pack::{Data, Shape};

/// The most kinds of wall, and of thing.
const MAX_KINDS: usize = 64;

/// Adds the declared levels, or `replacement` alone, and gives the errors found.
pub fn add(
    build: &mut Build,
    declared: &Levels,
    replacement: Option<FileId>,
    warnings: &mut Warnings,
) -> Vec<Diagnostic> {
    let legend = match legend(build, declared) {
        Ok(legend) => legend,
        Err(error) => return vec![error],
    };
    let mut errors = Vec::new();
    let mut files = Vec::new();
    if let Some(file) = replacement {
        files.push((file, declared.allowance.as_ref()));
    } else {
        for level in &declared.files {
            let file = build.read(&level.file);
            match file.and_then(|file| build.sources.add_bytes(file.name, &file.bytes)) {
                Ok(file) => {
                    files.push((file, level.allowance.as_ref().or(declared.allowance.as_ref())))
                }
                Err(error) => errors.push(error),
            }
        }
        if declared.files.is_empty() {
            errors.push(
                build.error(&declared.class, "`[levels]` needs at least one `[[levels.level]]`"),
            );
        }
    }
    let mut levels = Vec::new();
    for (file, formula) in files {
        match Level::read(build.sources.text(file), file, &legend, warnings) {
            Ok(level) => match allowance(build, &level, formula) {
                Ok(allowance) => levels.push((level, allowance)),
                Err(error) => errors.push(error),
            },
            Err(found) => errors.extend(found),
        }
    }
    if errors.is_empty() {
        errors.extend(write(build, declared, &levels).err());
    }
    // A fault in the shared formula is found once for each level.
    errors.dedup();
    errors
}

fn legend(build: &Build, declared: &Levels) -> Result<Legend, Diagnostic> {
    let mut legend = Legend { walls: vec!['#'], goals: Vec::new(), things: Vec::new() };
    if let Some(walls) = &declared.walls {
        legend.walls = kinds(build, walls, &[], "wall")?;
    }
    if let Some(things) = &declared.things {
        legend.things = kinds(build, things, &legend.walls, "thing")?;
    }
    if let Some(goals) = &declared.goals {
        let letters = goals.get_ref();
        if let Some(letter) = letters.chars().find(|letter| !legend.walls.contains(letter)) {
            return Err(build.error(goals, format!("the goal {letter:?} is not one of `walls`")));
        }
        legend.goals =
            legend.walls.iter().copied().filter(|&wall| letters.contains(wall)).collect();
    }
    Ok(legend)
}

/// The characters for the kinds of `what`, of which none may be `taken`.
fn kinds(
    build: &Build,
    letters: &Spanned<String>,
    taken: &[char],
    what: &str,
) -> Result<Vec<char>, Diagnostic> {
    let mut kinds = Vec::new();
    for letter in letters.get_ref().chars() {
        let is_taken = "SE".contains(letter) || taken.contains(&letter) || kinds.contains(&letter);
        if letter.is_whitespace() || is_taken {
            return Err(build.error(letters, format!("{letter:?} already has a meaning")));
        }
        if kinds.len() == MAX_KINDS {
            let message = format!("there are at most {MAX_KINDS} kinds of {what}");
            return Err(build.error(letters, message));
        }
        kinds.push(letter);
    }
    Ok(kinds)
}

fn allowance(
    build: &Build,
    level: &Level,
    text: Option<&Spanned<String>>,
) -> Result<usize, Diagnostic> {
    let Some(text) = text else { return Ok(level.route) };
    let formula = Formula::read(build, text, &["route", "goals", "width", "height"])?;
    let facts = [level.route, level.goals, level.width, level.height].map(|fact| fact as f64);
    let value = formula.evaluate(&facts).round();
    if value >= 0.0 {
        Ok(value as usize)
    } else {
        Err(build.error(text, format!("the allowance comes to {value}")))
    }
}

fn write(
    build: &mut Build,
    declared: &Levels,
    levels: &[(Level, usize)],
) -> Result<(), Diagnostic> {
    type Fact = fn(&(Level, usize)) -> usize;
    let facts: [(&str, &str, Fact); 7] = [
        ("width", "The number of columns.", |(level, _)| level.width),
        ("height", "The number of rows.", |(level, _)| level.height),
        ("startColumn", "The start's column, from 0.", |(level, _)| level.start.0),
        ("startRow", "The start's row, from 0.", |(level, _)| level.start.1),
        ("goals", "The number of goals.", |(level, _)| level.goals),
        ("route", "The steps past every goal to an exit.", |(level, _)| level.route),
        ("allowance", "The allowance.", |(_, allowance)| *allowance),
    ];
    let things: (&str, &str, Fact) = ("things", "The number of things.", |(level, _)| level.things);
    let facts = facts.into_iter().chain(declared.things.as_ref().map(|_| things));
    let name = &declared.class;
    let span = build.span(name);
    let class = build.classes.class(name.get_ref(), span)?;
    class.function(
        span,
        "The number of levels.",
        "int count()",
        &[format!("return {};", levels.len())],
    )?;
    for (name, doc, fact) in facts {
        let case = |(index, level)| {
            format!("if (level = {index}) {{ return {}; }}", fact(level).min(i16::MAX as usize))
        };
        let mut body: Vec<String> = levels.iter().enumerate().map(case).collect();
        body.push("return 0;".into());
        class.function(span, doc, &format!("int {name}(int level)"), &body)?;
    }
    let mut body = Vec::new();
    for (index, (level, _)) in levels.iter().enumerate() {
        let filler = format!("_level{index}");
        body.push(format!(
            "if (level = {index}) {{ do {}.{filler}(to, stride); }}",
            name.get_ref()
        ));
        let cells = Data { words: level.cells.clone(), width: level.width, shape: Shape::Cells };
        class.filler(filler, cells);
    }
    body.push("return;".into());
    let doc = "Stores the cells' codes from `to` on, with rows `stride` words apart.";
    class.function(span, doc, "void load(int level, Array to, int stride)", &body)
}
