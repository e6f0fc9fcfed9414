//! What earlier releases did and stored still holds. `tests/released/README.md` has the format.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use crate::common::{Scratch, repository, screen_of_png};

#[test]
fn the_commands_and_files_of_every_release_still_work() {
    let entries = fs::read_dir(repository("tests/released")).unwrap();
    let releases: Vec<_> =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let text = fs::read_to_string(release.join("cases.txt")).unwrap();
        text.split("\n\n").collect::<Vec<_>>().par_iter().for_each(|case| run_case(&release, case));
    }
}

fn run_case(release: &Path, case: &str) {
    let folder = Scratch::copy_of(release);
    let lines: Vec<&str> = case.lines().filter(|line| !line.starts_with('#')).collect();
    assert!(!lines.is_empty(), "a case has no command: {case}");
    for step in lines.chunk_by(|_, next| !next.starts_with('$')) {
        let place = format!("{}: {}", release.display(), step[0]);
        run_step(&folder, step, &place);
    }
}

/// Runs the command on the first line, and checks what the other lines say of it.
fn run_step(folder: &Scratch, step: &[&str], place: &str) {
    let text_after = |mark: char| -> String {
        let lines = step.iter().filter_map(|line| line.strip_prefix(mark));
        lines.map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line))).collect()
    };
    let arguments = step[0].strip_prefix("$ hack ").expect(place).split(' ');
    let outcome = folder.hack_with(arguments, &text_after('<'));
    let status = step.iter().find_map(|line| line.strip_prefix("exits ")).unwrap_or("0");
    assert_eq!(outcome.status, status.parse().ok(), "{place}\n{}", outcome.stderr);
    let stdout = text_after('>');
    if !stdout.is_empty() {
        assert_eq!(outcome.stdout.trim_end_matches('\n'), stdout.trim_end_matches('\n'), "{place}");
    }
    folder.write("stdout", &outcome.stdout).write("stderr", &outcome.stderr);
    for check in step.iter().filter(|line| !line.starts_with(['$', '<', '>'])) {
        assert!(holds(folder, check), "{place}\nnot so: {check}\n{}", outcome.stderr);
    }
}

fn holds(folder: &Scratch, check: &str) -> bool {
    let bytes = |name| fs::read(folder.path(name)).expect(name);
    let json = |name| serde_json::from_str::<Value>(&folder.read(name)).expect(name);
    match check.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["exits", _] => true,
        ["empty", file] => bytes(file).is_empty(),
        ["has", file, text] => bytes(file).windows(text.len()).any(|it| it == text.as_bytes()),
        ["same", new, old] => bytes(new) == bytes(old),
        ["same-screen", new, old] => {
            screen_of_png(&folder.path(new)) == screen_of_png(&folder.path(old))
        }
        ["same-input", new, old] => input(&folder.read(new)) == input(&folder.read(old)),
        ["same-fields", new, old] => has_fields(&json(new), &json(old)),
        ["same-figures", new, old] => has_figures(&json(new), &json(old)),
        _ => panic!("unknown check: {check}"),
    }
}

/// A recording's settings and key presses, however they are spread over lines.
fn input(recording: &str) -> Vec<&str> {
    let lines = recording.lines().map(|line| line.split('#').next().unwrap().trim());
    let values = lines.filter_map(|line| line.strip_prefix("set ").or(line.strip_prefix("keys ")));
    values.flat_map(|value| value.split(',')).collect()
}

/// Whether each field of `old` is in `new`, with the same kind of value.
fn has_fields(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(name, old)| new.get(name).is_some_and(|new| has_fields(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            old.iter().all(|old| new.iter().any(|new| has_fields(new, old)))
        }
        (Value::Number(new), Value::Number(old)) => new.is_f64() == old.is_f64(),
        _ => std::mem::discriminant(new) == std::mem::discriminant(old),
    }
}

/// Whether `new` is `old`, but for added fields.
fn has_figures(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(name, old)| new.get(name).is_some_and(|new| has_figures(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| has_figures(new, old))
        }
        _ => new == old,
    }
}
