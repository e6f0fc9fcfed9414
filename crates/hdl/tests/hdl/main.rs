//! Chips as texts, and what is said of them. `UPDATE_EXPECT=1` writes the expectations.

mod accepted;
mod limits;
mod lookup;
mod loops;
mod mutations;
mod syntax;
mod wiring;

use expect_test::Expect;
use hack_hdl::{Chip, ChipFile, ChipId, Library, Listing, Shelf};
use hack_source::{Diagnostic, Fix};

/// Files by name. The first is the one that is loaded.
#[derive(Clone)]
struct Folder(Vec<(String, Vec<u8>)>);

impl Shelf for Folder {
    fn find(&mut self, chip: &str, _: &str) -> Result<Option<String>, Diagnostic> {
        Ok(self.listing().find(chip).map(|it| it.display().to_string()))
    }

    fn read(&mut self, file: &str) -> Result<Vec<u8>, Diagnostic> {
        Ok(self.0.iter().find(|it| it.0 == file).unwrap().1.clone())
    }

    fn names(&mut self, _: &str) -> Vec<String> {
        self.listing().names()
    }
}

impl Folder {
    fn of(files: &[(&str, &str)]) -> Self {
        Self(files.iter().map(|&(name, text)| (name.to_owned(), text.into())).collect())
    }

    fn listing(&self) -> Listing {
        self.0.iter().map(|it| it.0.clone().into()).collect()
    }

    fn load(&self) -> Loaded {
        let ((name, bytes), mut library) = (self.0[0].clone(), Library::default());
        let top = library.load(ChipFile { name, bytes }, &mut self.clone()).unwrap();
        Loaded { library, top }
    }

    fn saved(&self, save: impl Fn(&str) -> Vec<u8>) -> Self {
        let saved = |(name, bytes): &(String, Vec<u8>)| {
            (name.clone(), save(std::str::from_utf8(bytes).unwrap()))
        };
        Self(self.0.iter().map(saved).collect())
    }

    fn fixed(&self, loaded: &Loaded, fix: &Fix) -> Self {
        let (mut edits, file) = (fix.edits.clone(), fix.edits[0].0.file);
        edits.sort_by_key(|(span, _)| span.start);
        assert!(edits.is_sorted_by(|a, b| a.0.end <= b.0.start), "{fix:?}");
        let mut text = loaded.library.sources.text(file).to_owned();
        edits.iter().rev().for_each(|(span, new)| text.replace_range(span.range(), new));
        let (mut folder, name) = (self.clone(), loaded.library.sources.name(file));
        folder.0.iter_mut().find(|it| it.0 == name).unwrap().1 = text.into();
        folder
    }
}

struct Loaded {
    library: Library,
    top: ChipId,
}

impl Loaded {
    fn chip(&self) -> &Chip {
        &self.library[self.top]
    }

    fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.library.loaded().flat_map(|id| &self.library[id].diagnostics)
    }

    fn headlines(&self) -> Vec<&str> {
        self.diagnostics().map(|it| it.headline.as_str()).collect()
    }

    /// Each message but that on a byte order mark, with the lines and columns of its places.
    fn gist(&self) -> Vec<String> {
        let gist = |it: &Diagnostic| {
            let places = it.labels.iter().map(|it| self.library.sources.position(it.0));
            format!("{} {:?} {:?}", it.headline, Vec::from_iter(places), it.help)
        };
        self.diagnostics().filter(|it| !it.headline.contains("byte order")).map(gist).collect()
    }
}

/// A chip with pins for most purposes.
fn top(parts: &str) -> String {
    format!(
        "CHIP Top {{\n    IN a, b, sel, x[16], y[16];\n    OUT out;\n    PARTS:\n    {}\n}}\n",
        parts.replace('\n', "\n    ")
    )
}

/// The messages on each folder, and after each the lines that its fix changes.
///
/// A fix must take its message away, and the way in which files are saved must not matter.
#[track_caller]
fn check(folders: impl IntoIterator<Item = Folder>, expected: Expect) {
    let mut report = String::new();
    for folder in folders {
        let loaded = folder.load();
        if loaded.diagnostics().next().is_none() {
            report += "no message\n";
        }
        for diagnostic in loaded.diagnostics() {
            report += &(diagnostic.render(&loaded.library.sources, false) + "\n");
            for fix in &diagnostic.fixes {
                let fixed = folder.fixed(&loaded, fix);
                let count = |it: &Loaded| {
                    it.headlines().into_iter().filter(|it| *it == diagnostic.headline).count()
                };
                assert!(count(&fixed.load()) < count(&loaded), "{report}{fix:?}");
                for (old, new) in folder.0.iter().zip(&fixed.0) {
                    let [old, new] = [old, new].map(|it| String::from_utf8_lossy(&it.1));
                    let changed = new.lines().filter(|line| old.lines().all(|it| it != *line));
                    changed.for_each(|line| report += &format!("fixed: {}\n", line.trim()));
                }
            }
        }
        let saves: [fn(&str) -> Vec<u8>; 5] = [
            |text| text.replace('\n', "\r\n").into(),
            |text| text.replace('\n', "\r").into(),
            |text| format!("\u{FEFF}{text}").into(),
            |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for save in saves {
            assert_eq!(folder.saved(save).load().gist(), loaded.gist());
        }
        let has_error = loaded.diagnostics().any(Diagnostic::is_error);
        assert_eq!(loaded.chip().is_sound, !has_error, "{report}");
        report += "\n";
    }
    expected.assert_eq(&format!("{}\n", report.trim_end()));
}

/// A folder for each text, which is that of `Top.hdl`.
fn files<const N: usize>(texts: [&str; N]) -> [Folder; N] {
    texts.map(|text| Folder::of(&[("Top.hdl", text)]))
}

/// A folder for each list of parts of [`top`].
fn parts<const N: usize>(lists: [&str; N]) -> [Folder; N] {
    lists.map(|list| Folder::of(&[("Top.hdl", &top(list))]))
}
