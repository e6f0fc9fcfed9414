//! From files to VM code, or to the course's XML.

use std::collections::HashSet;

use hack_asm::Assembly;
use hack_assets::{Assets, Class, Packed, Read, Wanted};
use hack_jack::{Input, Origin, Trees};
use hack_platform::os;
use hack_source::{Diagnostic, FileId, Sources, Warnings, words};
use hack_vm::{Module, Program};

use crate::project::class_name;
use crate::{ASSERT, Build, Executable, Failed, File, Kind, Project, Rom, link};

/// Each class's name with one stage of it as text.
type Texts = Vec<(String, String)>;

impl Build<'_> {
    /// Reads and checks every file. `read_asset` gives the files that the manifest names.
    pub fn load(&mut self, project: &Project, read_asset: Read<'_>) -> Result<Executable, Failed> {
        match &project.files[..] {
            [file] if Kind::of(&file.name) == Some(Kind::Asm) => {
                self.machine_code(file, hack_asm::assemble)
            }
            [file] if Kind::of(&file.name) == Some(Kind::Hack) => {
                self.machine_code(file, hack_asm::read_hack)
            }
            _ => self.program(project, read_asset).map(Executable::Vm),
        }
    }

    /// As [`Build::load`], for Jack and VM files.
    ///
    /// `X.jack` wins over `X.vm`, and either replaces the OS class of that name. The user's modules
    /// come first, in order of name.
    pub fn program(&mut self, project: &Project, read_asset: Read<'_>) -> Result<Program, Failed> {
        let mut inputs = Vec::new();
        for file in project.files_of(Kind::Jack) {
            inputs.extend(self.add(file).map(|file| Input { file, origin: Origin::User }));
        }
        let has_jack = !inputs.is_empty();
        let mut classes: HashSet<String> = self.classes_of(&inputs).collect();
        let vm_files: Vec<FileId> = project
            .files_of(Kind::Vm)
            .filter(|file| classes.insert(class_name(&file.name).to_owned()))
            .filter_map(|file| self.add(file).ok())
            .collect();
        let written: Vec<FileId> =
            inputs.iter().map(|input| input.file).chain(vm_files.iter().copied()).collect();
        // Or else it would be suggested for a misspelt name, and its words would keep assets.
        if !written.iter().any(|&file| has_word(self.sources.text(file), ASSERT)) {
            classes.insert(ASSERT.to_owned());
        }
        let knows_assert = !classes.contains(ASSERT);
        let assets = self.assets(project, &written, knows_assert, read_asset);
        let has_bad_assets = assets.is_err();
        let Assets { classes: declared, counts } = assets.unwrap_or_default();
        let said_of_assets = self.diagnostics.len();
        let generated = self.add_classes(declared, &inputs);
        let generated_classes: HashSet<String> = self.classes_of(&generated).collect();
        inputs.extend(generated);

        let mut modules = Vec::new();
        for file in vm_files {
            let class = class_name(self.sources.name(file));
            if !generated_classes.contains(class) {
                let module = hack_vm::parse(file, class, self.sources.text(file));
                modules.extend(self.keep(module));
            }
        }
        classes.extend(generated_classes);
        // One `.vm` file may hold many classes, among them a `Random` of the user's own.
        let in_vm_code = modules.iter().flat_map(Module::functions).map(|it| os::class_of(it.0));
        let is_ours = |class: &&str| os::DRIVERS.contains(class) || *class == ASSERT;
        classes.extend(in_vm_code.filter(is_ours).map(str::to_owned));
        let replaces_os = os::CLASSES.into_iter().any(|class| classes.contains(class));
        let needs_link_check = replaces_os || !modules.is_empty();

        let os = self.os;
        let is_needed = |input: &Input| !classes.contains(class_name(os.sources.name(input.file)));
        inputs.extend(os.inputs().filter(is_needed));
        modules.extend(os.modules.iter().filter(|module| !classes.contains(&module.name)).cloned());
        if let Some(memo) = &mut self.memo {
            memo.note(&self.sources, &inputs, &modules);
        }
        if has_bad_assets {
            // Without the generated classes, other messages would mislead.
            self.diagnostics.truncate(said_of_assets);
            return Err(Failed);
        }
        let none = Trees::default();
        let trees = self.memo.as_ref().map_or(&none, |memo| &memo.trees);
        let (compiled, diagnostics) =
            hack_jack::compile_with(&self.sources, &inputs, &modules, trees);
        self.diagnostics.extend(diagnostics);
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Failed);
        }
        modules.extend(compiled);
        let program = link::link(modules, has_jack);
        if needs_link_check {
            let is_vm = |file| Kind::of(self.sources.name(file)) == Some(Kind::Vm);
            let mut found = link::check(&program, |file| !self.is_users(file) || is_vm(file));
            found.extend(hack_vm::lint(&program, is_vm).folded(&self.sources));
            self.diagnostics.extend(found);
        }
        if let Some((file, counts)) = counts {
            self.use_counts(&program, file, &counts);
        }
        if self.diagnostics.iter().any(Diagnostic::is_error) { Err(Failed) } else { Ok(program) }
    }

    /// The course's `XT.xml` of each Jack file.
    pub fn tokens_xml(&mut self, project: &Project) -> Result<Texts, Failed> {
        self.each_class(project, hack_jack::tokens_xml)
    }

    /// The course's `X.xml` of each Jack file. Only the syntax is checked.
    pub fn syntax_xml(&mut self, project: &Project) -> Result<Texts, Failed> {
        self.each_class(project, hack_jack::syntax_xml)
    }

    fn each_class(
        &mut self,
        project: &Project,
        stage: fn(&Sources, FileId) -> Result<String, Vec<Diagnostic>>,
    ) -> Result<Texts, Failed> {
        let text = |file: &File| {
            let id = self.add(file)?;
            Ok((class_name(&file.name).to_owned(), self.keep(stage(&self.sources, id))?))
        };
        // Every file has its say before the first failure ends the build.
        let texts: Vec<_> = project.files_of(Kind::Jack).map(text).collect();
        texts.into_iter().collect()
    }

    fn machine_code(
        &mut self,
        file: &File,
        read: fn(FileId, &str) -> Result<Assembly, Vec<Diagnostic>>,
    ) -> Result<Executable, Failed> {
        let id = self.add(file)?;
        let Assembly { words, compiled, warnings } = self.keep(read(id, self.sources.text(id)))?;
        self.diagnostics.extend(warnings.folded(&self.sources));
        Ok(Executable::Rom(Rom::new(words, compiled)))
    }

    fn classes_of(&self, inputs: &[Input]) -> impl Iterator<Item = String> {
        inputs.iter().map(|input| class_name(self.sources.name(input.file)).to_owned())
    }

    /// What the manifest declares, if there is one.
    fn assets(
        &mut self,
        project: &Project,
        written: &[FileId],
        knows_assert: bool,
        read: Read<'_>,
    ) -> Result<Assets, Failed> {
        let Some(manifest) = project.files_of(Kind::Manifest).next() else {
            return Ok(Assets::default());
        };
        let id = self.add(manifest)?;
        let level = project.level.as_ref().map(|level| self.add(level)).transpose()?;
        let is_known =
            |file: &&FileId| knows_assert || class_name(self.sources.name(**file)) != ASSERT;
        let callers = written.iter().chain(self.os.files.iter().filter(is_known));
        let wanted = if self.is_library {
            Wanted::All
        } else {
            Wanted::by(callers.map(|&file| self.sources.text(file)))
        };
        let mut warnings = Warnings::default();
        let mut fresh = Packed::default();
        let packed = self.memo.as_mut().map_or(&mut fresh, |memo| &mut memo.packed);
        let sources = &mut self.sources;
        let assets =
            hack_assets::generate(sources, id, read, level, &wanted, packed, &mut warnings);
        self.diagnostics.extend(warnings.folded(&self.sources));
        self.keep(assets)
    }

    fn add_classes(&mut self, classes: Vec<Class>, written: &[Input]) -> Vec<Input> {
        let mut inputs = Vec::new();
        for class in classes {
            let mut names = written.iter().map(|input| self.sources.name(input.file));
            if let Some(rival) = names.find(|name| class_name(name) == class.name) {
                let error =
                    Diagnostic::error(format!("the class `{}` is declared twice", class.name));
                self.diagnostics.push(error.at(class.declared, format!("it is also in `{rival}`")));
                continue;
            }
            let file = self.sources.add(format!("<assets>/{}.jack", class.name), class.text);
            inputs.push(Input { file, origin: Origin::Generated });
        }
        inputs
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.contains(word) && words(text).any(|it| it == word)
}
