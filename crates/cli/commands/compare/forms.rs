//! Which files of two paths are a tool's input and its output.

use std::fs;
use std::path::{Path, PathBuf};

use hack_driver::{Kind, shown};
use hack_platform::os;
use hack_source::Diagnostic;

use crate::failure::{Failure, Result};
use crate::files;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Compiler,
    Translator,
    Assembler,
}

/// What each takes and gives. Where folders allow several, the first is meant.
const TOOLS: [(Tool, Kind, Kind); 3] = [
    (Tool::Compiler, Kind::Jack, Kind::Vm),
    (Tool::Translator, Kind::Vm, Kind::Asm),
    (Tool::Assembler, Kind::Asm, Kind::Hack),
];

pub struct Forms {
    pub tool: Tool,
    /// The whole program, with any classes that are not compared.
    pub reference: Vec<PathBuf>,
    /// Where its assets are.
    pub folder: PathBuf,
    /// One file, or a compiler's one or more.
    pub mine: Vec<PathBuf>,
    /// The Jack that was named, and has no VM code to be compared with.
    unmatched: Vec<PathBuf>,
}

impl Forms {
    pub fn of(reference: &Path, mine: &Path) -> Result<Self> {
        let (inputs, outputs) = (listed(reference)?, listed(mine)?);
        let sides = |&(tool, input, output): &(Tool, Kind, Kind)| {
            let (inputs, outputs) = (of_kind(&inputs, input), of_kind(&outputs, output));
            (!inputs.is_empty() && !outputs.is_empty()).then_some((tool, inputs, outputs))
        };
        let Some((tool, sources, products)) = TOOLS.iter().find_map(sides) else {
            return Err(Failure::Usage(format!(
                "cannot compare {} with {}: give .jack and then .vm, .vm and then .asm, or .asm and then .hack",
                reference.display(),
                mine.display()
            )));
        };
        let folder = if reference.is_dir() { reference } else { files::folder_of(reference) };
        let (reference, mine, unmatched) = match tool {
            Tool::Compiler => {
                let (matched, others): (Vec<_>, Vec<_>) =
                    products.into_iter().partition(|it| has_class(&sources, &class_of(it)));
                if matched.is_empty() {
                    let (source, mine) = (sources[0].display(), mine.display());
                    let class = class_of(&sources[0]);
                    return Err(Failure::Usage(format!("{mine} has no {class}.vm for {source}")));
                }
                let program = whole_program(&sources, &listed(folder)?, others);
                let is_unmatched = |source: &PathBuf| !has_class(&matched, &class_of(source));
                let unmatched = sources.into_iter().filter(is_unmatched).collect();
                (program, matched, unmatched)
            }
            Tool::Translator => (sources, vec![one_of(products, reference)?], Vec::new()),
            Tool::Assembler => {
                let source = one_of(sources, if mine.is_dir() { reference } else { mine })?;
                let product = one_of(products, &source)?;
                (vec![source], vec![product], Vec::new())
            }
        };
        Ok(Self { tool, reference, folder: folder.to_owned(), mine, unmatched })
    }

    pub fn note(&self) -> Option<Diagnostic> {
        let names: Vec<String> =
            self.unmatched.iter().map(|it| format!("`{}`", shown(it))).collect();
        let names = (!names.is_empty()).then(|| names.join(", "))?;
        Some(Diagnostic::note(format!("not compared, for want of a `.vm` file: {names}")))
    }
}

/// The file, or the files in the folder that are not hidden, in order of name.
fn listed(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(mut paths) = files::entries(path)? else { return Ok(vec![path.to_owned()]) };
    paths.retain(|path| path.is_file() && !class_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn of_kind(paths: &[PathBuf], kind: Kind) -> Vec<PathBuf> {
    paths.iter().filter(|path| Kind::of(path) == Some(kind)).cloned().collect()
}

pub fn class_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn has_class(paths: &[PathBuf], class: &str) -> bool {
    paths.iter().any(|path| class_of(path) == class)
}

/// A class cannot run alone, so it gets those in its folder if they make a program. Both forms get
/// the `others` of the VM code under test, such as an OS, where the folder lacks them.
fn whole_program(named: &[PathBuf], beside: &[PathBuf], others: Vec<PathBuf>) -> Vec<PathBuf> {
    let code = [Kind::Jack, Kind::Vm, Kind::Manifest].map(|kind| of_kind(beside, kind)).concat();
    let has_start = [os::MAIN, os::INIT].iter().any(|it| has_class(&code, os::class_of(it)));
    let mut program = if has_start { code } else { named.to_vec() };
    let lacking: Vec<_> =
        others.into_iter().filter(|it| !has_class(&program, &class_of(it))).collect();
    program.extend(lacking);
    program
}

/// The only one of `paths`, or the one that is named after `model`.
fn one_of(mut paths: Vec<PathBuf>, model: &Path) -> Result<PathBuf> {
    let name = class_of(&fs::canonicalize(model).unwrap_or_else(|_| model.to_owned()));
    match paths.iter().position(|path| paths.len() == 1 || class_of(path) == name) {
        Some(index) => Ok(paths.swap_remove(index)),
        None => Err(Failure::Usage(format!(
            "{} holds several programs; name one, such as {}",
            files::folder_of(&paths[0]).display(),
            paths[0].display()
        ))),
    }
}
