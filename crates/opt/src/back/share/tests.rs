//! Programs are words between spaces. `f:` starts a function that keeps its return address in the
//! cell that follows, `>f` calls it and `RET` returns. `#` counts a call at the next word, and the
//! words from `FIXED` on may not get slower. Each line is a site, whose span starts at its number.

use expect_test::{Expect, expect};
use hack_asm::debug::{CallMark, Event, Flow, FunctionId, Probe, Site, SiteId, Unwind, When, Word};
use hack_asm::{Compiled, Compute, Line};
use hack_source::{FileId, Span};

#[derive(Default)]
struct Program {
    compiled: Compiled,
    may_slow: Vec<bool>,
    is_fixed: bool,
    cell: u16,
}

impl Program {
    fn shared(text: &str) -> Compiled {
        let mut program = Program::default();
        program.compiled.map.functions.push("start".into());
        for (number, line) in (0..).zip(text.lines()) {
            let map = &mut program.compiled.map;
            let mut words = line.split_whitespace().peekable();
            if let Some(name) = words.next_if(|word| word.ends_with(':')) {
                let name = name.trim_end_matches(':');
                map.functions.push(name.into());
                program.compiled.listing.lines.push(Line::Comment(String::new()));
                program.compiled.listing.lines.push(Line::Label(name.into()));
                program.cell = words.next().unwrap().parse().unwrap();
            }
            let function = FunctionId(map.functions.len() as u32 - 1);
            let span = Some(Span { file: FileId(0), start: number, end: number });
            map.sites.push(Site { function, span, caller: None });
            if line.contains(':') {
                program.add(&format!("@{} M=D", program.cell), Flow::Plain);
            }
            words.for_each(|word| program.word(word));
        }
        super::share(&mut program.compiled, &program.may_slow, &[]);
        assert_eq!(program.compiled.listing.word_count(), program.compiled.map.words.len());
        program.compiled
    }

    fn word(&mut self, word: &str) {
        let map = &mut self.compiled.map;
        let (here, site) = (map.words.len(), SiteId(map.sites.len() as u32 - 1));
        let (address, function) = (here as u16, map.site(site).function);
        match word {
            "FIXED" => self.is_fixed = true,
            "#" => map.calls.push(CallMark { address, when: When::Executed, function }),
            "RET" => self.add(&format!("@{} A=M 0;JMP", self.cell), Flow::Return),
            "HALT" => {
                map.probes.push(Probe { address, event: Event::NoReturn, site });
                self.add("(end) @end 0;JMP", Flow::Plain);
            }
            _ if word.starts_with('>') => {
                self.add(&format!("@b{here} D=A @{} 0;JMP (b{here})", &word[1..]), Flow::Call);
            }
            _ => self.add(word, Flow::Plain),
        }
    }

    /// `flow` is that of the last word.
    fn add(&mut self, text: &str, flow: Flow) {
        let Compiled { listing, map } = &mut self.compiled;
        for word in text.split(' ') {
            let line = match (word.strip_prefix('@'), word.strip_prefix('(')) {
                (Some(name), _) => name.parse().map_or(Line::Symbol(name.into()), Line::Number),
                (_, Some(name)) => Line::Label(name.trim_end_matches(')').into()),
                _ => Line::Compute(Compute::from_text(word).unwrap()),
            };
            if line.is_instruction() {
                let unwind = if self.cell == 0 { Unwind::Root } else { Unwind::Cell(self.cell) };
                let site = SiteId(map.sites.len() as u32 - 1);
                map.words.push(Word { site, flow: Flow::Plain, unwind });
                self.may_slow.push(!self.is_fixed);
            }
            listing.lines.push(line);
        }
        if flow != Flow::Plain {
            map.words.last_mut().unwrap().flow = flow;
        }
    }
}

fn check(text: &str, expected: Expect) {
    let lines = Program::shared(text).listing.lines;
    let shown =
        lines.iter().filter(|line| !matches!(line, Line::Comment(_))).map(|line| match line {
            Line::Label(_) => format!("\n{line}"),
            _ => format!(" {}", line.to_string().trim()),
        });
    expected.assert_eq(shown.collect::<String>().trim());
}

fn address(compiled: &Compiled, label: &str) -> u16 {
    let before = compiled.listing.lines.iter().take_while(|&it| *it != Line::Label(label.into()));
    before.filter(|line| line.is_instruction()).count() as u16
}

/// The lines of a backtrace, with these labels' addresses in these cells.
fn lines(compiled: &Compiled, pc: u16, cells: &[(usize, &str)]) -> Vec<Option<u32>> {
    let mut ram = [0; 64];
    cells.iter().for_each(|&(cell, label)| ram[cell] = address(compiled, label));
    let frames = compiled.map.backtrace(pc, &ram);
    frames.iter().map(|frame| frame.span.map(|span| span.start)).collect()
}

/// Twelve words, which read through pointers.
const SUM: &str = "@20 A=M D=M @21 A=M D=D+M @22 A=M D=D+M @23 A=M M=D";

#[test]
fn a_repeat_becomes_a_subroutine_that_its_first_user_runs_into() {
    check(
        &format!("{SUM} @30 M=D {SUM} @31 M=D HALT"),
        expect![[r#"
        @$back.2 D=A
        ($shared.1) @R1 M=D @20 A=M D=M @21 A=M D=D+M @22 A=M D=D+M @23 A=M M=D @R1 A=M 0;JMP
        ($back.2) @30 M=D @$back.3 D=A @$shared.1 0;JMP
        ($back.3) @31 M=D
        (end) @end 0;JMP"#]],
    );
}

#[test]
fn d_is_carried_in_where_it_is_in_use() {
    let user = |number| format!("@{number} D=A @24 M=D+M @25 M=D+M @26 M=D+M {SUM} @{number} M=D ");
    check(
        &format!("{}{}{}HALT", user(30), user(31), user(32)),
        expect![[r#"
        @30 D=A @R10 M=D @$back.2 D=A
        ($shared.1) @R1 M=D @R10 D=M @24 M=D+M @25 M=D+M @26 M=D+M @20 A=M D=M @21 A=M D=D+M @22 A=M D=D+M @23 A=M M=D @R1 A=M 0;JMP
        ($back.2) @30 M=D @31 D=A @R10 M=D @$back.3 D=A @$shared.1 0;JMP
        ($back.3) @31 M=D @32 D=A @R10 M=D @$back.4 D=A @$shared.1 0;JMP
        ($back.4) @32 M=D
        (end) @end 0;JMP"#]],
    );
}

#[test]
fn arguments_are_ordered_and_shared_with_their_call() {
    check(
        "@7 D=A @41 M=D @42 M=0 >f
         @7 D=A @41 M=D @42 M=1 >f
         @7 D=A @41 M=D @42 M=-1 >f HALT
         f: 40 @41 D=M RET",
        expect![[r#"
            @42 M=0 @b6 D=A
            ($shared.6) @40 M=D @7 D=A @41 M=D @f$entered 0;JMP
            (b6) @42 M=1 @b16 D=A @$shared.6 0;JMP
            (b16) @42 M=-1 @b26 D=A @$shared.6 0;JMP
            (b26)
            (end) @end 0;JMP
            (f)
            (f$entered) @41 D=M @40 A=M 0;JMP"#]],
    );
}

#[test]
fn equal_tails_merge() {
    check(
        "@20 D=M @else D;JEQ
         @5 D=A @21 M=D+M @22 M=0 @join 0;JMP
         (else) @6 D=A @21 M=D+M @22 M=0
         (join) HALT",
        expect![[r#"
            @20 D=M @else D;JEQ @5 D=A @$tail.3 0;JMP
            (else) @6 D=A
            ($tail.3) @21 M=D+M @22 M=0
            (end) @end 0;JMP"#]],
    );
}

#[test]
fn a_tail_that_may_fault_is_told_who_runs_it() {
    check(
        &format!("@20 D=M @else D;JEQ @30 M=0 {SUM} @join 0;JMP\n(else) @31 M=0 {SUM} (join) HALT"),
        expect![[r#"
            @20 D=M @else D;JEQ @30 M=0 @$shared.3 D=0;JMP
            (else) @31 M=0 D=1
            ($shared.3) @R1 M=D @20 A=M D=M @21 A=M D=D+M @22 A=M D=D+M @23 A=M M=D
            (end) @end 0;JMP"#]],
    );
}

#[test]
fn a_value_is_loaded_once_and_not_past_a_change() {
    check(
        "@9 D=A @20 M=D @30 D=M @21 M=D @9 D=A @22 M=D @30 M=0 @30 D=M @23 M=D @24 M=0 HALT",
        expect![[r#"
            @9 D=A @20 M=D @22 M=D @30 D=M @21 M=D @30 M=0 @30 D=M @23 M=D @24 M=0
            (end) @end 0;JMP"#]],
    );
}

#[test]
fn words_that_may_not_get_slower_stay() {
    let text = format!("@30 M=0 FIXED {SUM} {SUM} {SUM} @next 0;JMP (next) HALT");
    assert_eq!(Program::shared(&text).listing.word_count(), 2 + 3 * 12 + 2 + 2);
}

#[test]
fn a_call_that_may_come_back_to_its_caller_is_not_put_inside_a_fragment() {
    check(
        &format!(">f HALT\nf: 40 >f {SUM} @30 M=D >f {SUM} @31 M=D RET"),
        expect![[r#"
        @b0 D=A @f 0;JMP
        (b0)
        (end) @end 0;JMP
        ($back.7) @30 M=D @b26 D=A
        (f) @40 M=D @b8 D=A @f 0;JMP
        (b8) @$back.7 D=A
        ($shared.6) @R1 M=D @20 A=M D=M @21 A=M D=D+M @22 A=M D=D+M @23 A=M M=D @R1 A=M 0;JMP
        (b26) @$back.8 D=A @$shared.6 0;JMP
        ($back.8) @31 M=D @40 A=M 0;JMP"#]],
    );
}

#[test]
fn a_backtrace_names_the_user_that_is_running() {
    let text = format!("{SUM} >f\n{SUM} >f\nHALT\nf: 40 FIXED (inside) @41 A=M D=M RET");
    let compiled = Program::shared(&text);
    let in_fragment =
        compiled.map.sharing.meanings.iter().find(|it| it.visit.is_some() && !it.is_early);
    let pc = in_fragment.unwrap().address + 1;
    for (line, back) in [(0, "b12"), (1, "b28")] {
        assert_eq!(lines(&compiled, pc, &[(40, back)]), [Some(line)]);
        assert_eq!(
            lines(&compiled, address(&compiled, "inside"), &[(40, back)]),
            [Some(3), Some(line)]
        );
    }
}

#[test]
fn marks_and_probes_survive_in_a_listing_longer_than_their_addresses_reach() {
    let body = format!("{SUM} ").repeat(20);
    let users: String = (100..400).map(|cell| format!("# @{cell} M=0 {body}\n")).collect();
    let Compiled { listing, map } = Program::shared(&format!("{users}HALT"));
    let rom = listing.words().unwrap();
    let marked: Vec<u16> = map.calls.iter().map(|mark| rom[usize::from(mark.address)]).collect();
    assert_eq!(marked, (100..400).collect::<Vec<_>>());
    assert_eq!(rom[usize::from(map.probes[0].address)], map.probes[0].address);
}
