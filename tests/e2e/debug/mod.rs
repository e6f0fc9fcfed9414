//! `hack debug` and `hack dap`. A transcript is run line by line, and must come out as it is written.

mod editor;
mod languages;
mod scripts;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;

use crate::common::{Scratch, repository};

const PROMPT: &str = "(hack) ";

fn bounce() -> Scratch {
    Scratch::copy_of(&repository("tests/debug/Bounce"))
}

/// Each answer is on stdout. A line that starts with `error: ` is on stderr instead.
#[track_caller]
fn converse(folder: &Scratch, arguments: &str, transcript: &str) {
    let lines = || transcript.lines().map(str::trim).filter(|line| !line.is_empty());
    let commands: String =
        lines().filter_map(|it| Some(it.strip_prefix(PROMPT)?.to_owned() + "\n")).collect();
    let call = format!("debug {arguments} --headless");
    let outcome = folder.hack_with(call.split_whitespace(), &commands).succeeds();
    let (errors, answers): (Vec<&str>, Vec<&str>) = lines()
        .filter(|line| !line.starts_with(PROMPT))
        .partition(|line| line.starts_with("error: "));
    let plain = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let printed: Vec<String> = outcome.stdout.lines().map(plain).collect();
    assert_eq!(
        printed,
        answers.into_iter().map(plain).collect::<Vec<_>>(),
        "\n{}{}",
        outcome.stdout,
        outcome.stderr
    );
    let found: Vec<&str> =
        outcome.stderr.lines().filter(|line| line.starts_with("error: ")).collect();
    assert_eq!(found, errors);
}

#[test]
fn the_manual_finds_its_bug() {
    let page = std::fs::read_to_string(repository("docs/debugging.md")).unwrap();
    let blocks = page.split("```").skip(1).step_by(2).filter(|block| block.contains(PROMPT));
    let transcript = blocks.collect::<String>().replace("$ hack debug Bounce", "");
    let fault = transcript.lines().find_map(|line| line.strip_prefix("Fault: ")).unwrap();
    converse(&bounce(), ".", &format!("{transcript}\nerror: {fault}"));
}
