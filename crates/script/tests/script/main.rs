//! Scripts, run on files in memory.

mod chips;
mod language;
mod mutation;
mod notes;

use hack_driver::{Executable, Rom};
use hack_hdl::{ChipFile, ChipId, Library, Shelf};
use hack_script::{Folder, Loaded, Report, Settings, Unavailable, Verdict};
use hack_source::{Diagnostic, Sources};
use hack_vm::Program;

const LIMIT: u64 = 50_000;

/// Names and texts. The `.vm` files in `os/` are built in.
struct Files<'a>(&'a [(&'a str, &'a str)]);

fn unavailable(errors: Vec<Diagnostic>) -> Unavailable {
    Diagnostic::error(errors[0].headline.clone()).into()
}

impl Files<'_> {
    fn text(&self, name: &str) -> Result<&str, Unavailable> {
        let found = self.0.iter().find(|file| file.0 == name);
        found.map(|file| file.1).ok_or_else(|| unavailable(vec![Diagnostic::error("no such file")]))
    }
}

impl Folder for Files<'_> {
    fn load(&mut self, name: &str) -> Result<Loaded, Unavailable> {
        let mut sources = Sources::default();
        if name.ends_with(".asm") {
            let text = self.text(name)?;
            let assembly =
                hack_asm::assemble(sources.add(name, text), text).map_err(unavailable)?;
            let code = Executable::Rom(Rom::new(assembly.words, assembly.compiled));
            return Ok(Loaded { code, sources, notes: Vec::new() });
        }
        let mut modules = Vec::new();
        for &(name, text) in self.0.iter().filter(|file| file.0.ends_with(".vm")) {
            let class = name.trim_start_matches("os/").trim_end_matches(".vm");
            let module =
                hack_vm::parse(sources.add(name, text), class, text).map_err(unavailable)?;
            modules.push(hack_vm::Module { built_in: name.starts_with("os/"), ..module });
        }
        Ok(Loaded { code: Executable::Vm(Program { modules }), sources, notes: Vec::new() })
    }

    fn load_chip(
        &mut self,
        name: &str,
        _: &[&str],
        library: &mut Library,
    ) -> Result<Option<ChipId>, Diagnostic> {
        let file =
            self.text(name).ok().map(|text| ChipFile { name: name.into(), bytes: text.into() });
        file.map(|file| library.load(file, self)).transpose()
    }

    fn read(&mut self, name: &str) -> Result<(String, Vec<u8>), Unavailable> {
        Ok((name.to_owned(), self.text(name)?.into()))
    }

    fn check_output(&mut self, _: &str) -> Result<(), Unavailable> {
        Ok(())
    }
}

impl Shelf for Files<'_> {
    fn find(&mut self, chip: &str, _: &str) -> Result<Option<String>, Diagnostic> {
        Ok(Some(format!("{chip}.hdl")).filter(|name| self.text(name).is_ok()))
    }

    fn read(&mut self, file: &str) -> Result<Vec<u8>, Diagnostic> {
        Ok(self.text(file).unwrap().into())
    }

    fn names(&mut self, _: &str) -> Vec<String> {
        Vec::new()
    }
}

/// The report on `script`, and the messages about it.
fn run(script: &str, files: &[(&str, &str)]) -> (Report, String) {
    run_named("T.tst", script, files)
}

fn run_named(name: &str, script: &str, files: &[(&str, &str)]) -> (Report, String) {
    let mut sources = Sources::default();
    let file = sources.add(name, script);
    let report = hack_script::run(
        &mut sources,
        file,
        &mut Files(files),
        Settings { records_waves: true, ..Settings::with_limit(LIMIT) },
    );
    let said = match &report.verdict {
        Verdict::Failed(failure) => failure.render(&sources, false),
        _ => String::new(),
    };
    (report, said)
}
