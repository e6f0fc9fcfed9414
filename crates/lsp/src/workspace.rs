//! The open documents, and the programs that they belong to.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use hack_driver::{Kind, Memo, Prefer, Selection, TESTS};
use hack_hdl::is_chip_file;
use hack_source::Diagnostic;

use crate::Host;
use crate::client::Client;
use crate::documents::Documents;
use crate::program::{Key, Program};

pub struct Workspace<'h> {
    pub host: &'h dyn Host,
    pub client: Client,
    pub documents: Documents,
    programs: BTreeMap<Key, Program>,
    checks: u64,
}

impl<'h> Workspace<'h> {
    pub fn new(host: &'h dyn Host, client: Client) -> Self {
        Self { host, client, documents: Documents::new(), programs: BTreeMap::new(), checks: 0 }
    }

    pub fn programs(&self) -> &BTreeMap<Key, Program> {
        &self.programs
    }

    pub fn key_of(&self, path: &Path) -> Option<Key> {
        self.files().key_of(path)
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.files().read(path)
    }

    /// Adds to the messages of a chip, unless it has changed since the check `serial`.
    pub fn take_verdicts(&mut self, key: &Key, serial: u64, verdicts: Vec<Diagnostic>) {
        if let Some(program) = self.programs.get_mut(key).filter(|it| it.serial == serial) {
            program.build.diagnostics.extend(verdicts);
            program.chips.iter_mut().for_each(|chips| chips.are_judged = true);
        }
    }

    /// The program that has all uses of what `key`'s declares: that of its tests, if it has some.
    pub fn with_tests(&self, key: Key) -> Key {
        let tests = Key::Tests(key.root().to_owned());
        let has_tests = matches!(key, Key::Folder(_)) && self.files().select(&tests).is_some();
        if has_tests { tests } else { key }
    }

    /// Whether `path` is a copy of one of our classes, which is there to be read and not judged.
    pub fn is_in_library(&self, path: &Path) -> bool {
        self.host.library().is_some_and(|library| path.starts_with(library))
    }

    /// Checks a program if any of its files has changed, and tells whether one has. The disk is read
    /// each time, since not every editor says when it changes.
    pub fn refresh(&mut self, key: &Key) -> bool {
        let files = Files::new(self.host, &self.documents);
        let read = |path: &Path| files.read(path);
        let Some(selection) = files.select(key) else { return self.programs.remove(key).is_some() };
        if self.programs.get(key).is_some_and(|it| it.is_current(&selection, &read)) {
            return false;
        }
        let memo = self.programs.remove(key).map_or_else(Memo::default, |it| it.build.into_memo());
        self.checks += 1;
        let program = Program::check(key.clone(), self.checks, selection, &read, memo);
        self.programs.insert(key.clone(), program);
        true
    }

    /// Keeps just the programs of the open documents, and refreshes those that may read `touched`.
    pub fn settle(&mut self, touched: &BTreeSet<PathBuf>) {
        let files = self.files();
        let live: BTreeSet<Key> = self.documents.keys().filter_map(|it| files.key_of(it)).collect();
        self.programs.retain(|key, _| live.contains(key));
        for key in &live {
            if !self.programs.contains_key(key)
                || touched.iter().any(|it| it.starts_with(key.root()))
            {
                self.refresh(key);
            }
        }
    }

    fn files(&self) -> Files<'_> {
        Files::new(self.host, &self.documents)
    }
}

/// The disk at one moment, with the open documents laid over it.
struct Files<'a> {
    host: &'a dyn Host,
    documents: &'a Documents,
    /// What each program that has been asked about reads.
    members: RefCell<BTreeMap<Key, HashSet<PathBuf>>>,
}

impl<'a> Files<'a> {
    fn new(host: &'a dyn Host, documents: &'a Documents) -> Self {
        Self { host, documents, members: RefCell::default() }
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        self.documents
            .get(path)
            .map_or_else(|| self.host.read(path), |it| Ok(it.text.clone().into()))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let below = self.documents.range(folder.to_owned()..).map(|(path, _)| path);
        let open =
            below.take_while(|it| it.starts_with(folder)).filter(|it| it.parent() == Some(folder));
        let all = self.host.files_in(folder).into_iter().chain(open.cloned());
        all.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn reads(&self, key: &Key, path: &Path) -> bool {
        let read = || self.select(key).into_iter().flat_map(|it| it.read).collect();
        self.members.borrow_mut().entry(key.clone()).or_insert_with(read).contains(path)
    }

    fn select(&self, key: &Key) -> Option<Selection> {
        let of = |folder, prefer| Selection::of_folder(folder, self.list(folder), prefer).ok();
        match key {
            Key::Folder(folder) => of(folder, None),
            Key::VmCode(folder) => of(folder, Some(Prefer::Vm)),
            Key::Tests(folder) => of(folder, None)?.with_tests(self.list(&folder.join(TESTS))),
            Key::Alone(file) => Selection::of_file(file, None).ok(),
            // Any of them may become a part.
            Key::Chip(_) => {
                Some(self.list(key.root()).into_iter().filter(|it| is_chip_file(it)).collect())
            }
        }
    }

    fn key_of(&self, path: &Path) -> Option<Key> {
        if is_chip_file(path) {
            return Some(Key::Chip(path.to_owned()));
        }
        let (kind, folder) = (Kind::of(path)?, path.parent()?);
        let tested = folder.parent().filter(|_| folder.ends_with(TESTS));
        let tests = tested.map(|program| Key::Tests(program.to_owned()));
        let keys = [Key::Folder(folder.to_owned()), Key::VmCode(folder.to_owned())];
        let reads_it = |key: &Key| self.reads(key, path);
        match kind {
            Kind::Manifest => keys.into_iter().find(reads_it),
            Kind::Asm | Kind::Hack => Some(Key::Alone(path.to_owned())),
            Kind::Jack | Kind::Vm => {
                tests.into_iter().chain(keys).find(reads_it).or(Some(Key::Alone(path.to_owned())))
            }
        }
    }
}
