//! The assembler, the `.hack` reader and the disassembler.

use hack_asm::{Assembly, assemble, disassemble, read_hack, write_hack};
use hack_source::{Diagnostic, FileId, Sources};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

fn words(text: &str) -> Vec<u16> {
    assemble(FileId::default(), text).unwrap_or_else(|errors| panic!("{text}: {errors:?}")).words
}

type Reader = fn(FileId, &str) -> Result<Assembly, Vec<Diagnostic>>;

/// Whether `text` was accepted, and the messages about it.
fn messages(read: Reader, text: &str) -> (bool, String) {
    let mut sources = Sources::default();
    let result = read(sources.add("T", text), text);
    let accepted = result.is_ok();
    let diagnostics =
        result.map_or_else(|errors| errors, |assembly| assembly.warnings.folded(&sources));
    (accepted, diagnostics.iter().map(|it| it.render(&sources, false)).collect())
}

#[test]
fn encodes_instructions_labels_and_variables() {
    let text = "@i\nM=1\n(LOOP)\n@sum\nAMD=D|M;JLE\n@i\n@LOOP\n0;JMP\n@KBD\n@R13\n@THAT\n@32767";
    assert_eq!(words(text), [16, 0xEFC8, 17, 0xF57E, 16, 2, 0xEA87, 24576, 13, 4, 32767]);
}

#[test]
fn takes_the_spellings_of_both_official_assemblers() {
    for (spelling, plain) in [
        ("DM=A+D", "MD=D+A"),
        ("ADM=M&D", "AMD=D&M"),
        ("D=A|D", "D=D|A"),
        (" A M = M + 1 ; J G T // why", "AM=M+1;JGT"),
        ("D=M;", "D=M"),
        ("D=NOTD\nM=NOT M", "D=!D\nM=!M"),
        ("D=M[5]", "@5\nD=M"),
        ("M[x]=D", "@x\nM=D"),
        ("(a)\nD;JGT[a]", "@0\nD;JGT"),
        ("@ 1 2", "@12"),
        ("@+7\n@007", "@7\n@7"),
        ("( a b )\n@ab", "@0"),
        ("@a-b\n@1st\n@x!&|", "@16\n@17\n@18"),
        ("/* a\n b */ D=/**/A /* // */", "D=A"),
        ("// /* \nD=A", "D=A"),
        ("(L) @i M=1 D=M @L 0;JMP", "@16\nM=1\nD=M\n@0\n0;JMP"),
        ("D=A 0;JMP", "D=A\n0;JMP"),
        ("\t@1\r\n\r\nD=A\r@2", "@1\nD=A\n@2"),
    ] {
        assert_eq!(words(spelling), words(plain), "{spelling}");
    }
}

#[test]
fn refuses_with_the_cause() {
    for (text, cause) in [
        ("@32768", "write `@32767` and then `A=!A`"),
        ("@-1", "write `A=-1`"),
        ("@99999999999999999999", "out of range"),
        ("@0x10", "in decimal it is 16"),
        ("@1.5", "not a whole number"),
        ("@SCREEN+32", "does not work out"),
        ("(a)\n(a)", "defined twice"),
        ("(R1)", "cannot be a label"),
        ("(12)", "cannot be a number"),
        ("(a", "no closing"),
        ("MA=1", "write `AM`"),
        ("D=1+D", "write `D+1`"),
        ("d=m", "write `D=M`"),
        ("D=MD", "cannot compute `MD`"),
        ("D=A+M", "never both"),
        ("D=5", "only constants"),
        ("D=D A", "no effect"),
        ("0;JUMP", "`JUMP` is not a jump"),
        ("M[1]=M[2]", "only one"),
        ("LOOP:", "`(LOOP)`"),
        ("@", "needs a number"),
        ("D=A\n/* open", "T:2:1"),
    ] {
        let (accepted, said) = messages(assemble, text);
        assert!(!accepted && said.contains(cause), "{text}: {said}");
    }
}

#[test]
fn warns_of_a_jump_to_a_misspelt_label() {
    let (accepted, said) = messages(assemble, "(LOOP)\n@LOPP\n0;JMP");
    assert!(accepted && said.contains("did you mean `LOOP`?"), "{said}");
}

#[test]
fn warns_of_variables_that_were_not_meant() {
    for (text, warning) in [
        ("@kbd D=M", "`kbd` is a variable, not `KBD`"),
        ("@r2 M=0 @r2 M=D+M", "`r2` is a variable, not `R2`"),
        ("@KEYBOARD D=M", "write `@KBD`"),
        ("@R16 M=D", "the registers are `R0` to `R15`"),
        ("@SCREN D=A", "is like `SCREEN`"),
        ("@back D=A\n(BACK)", "`back` is used only once, and is like `BACK`"),
        ("(LOOP) @loop D=M 0;JMP", "there is no label `loop`"),
        ("@i M=0 @I M=M+1 @i D=M", "`I` is used only once, and is like `i`"),
        ("@count M=D @counter D=M", "`counter` is used only once, and is like `count`"),
        ("@totl M=0 @total M=M+1 @total D=M", "`totl` is used only once, and is like `total`"),
        ("@sum M=0 @sum D=M @smu M=M+1 @smu D=M", "`smu` is never set, and is like `sum`"),
        ("(SUM) @SUM M=D", "`SUM` is a label, and is used as a variable"),
    ] {
        let (accepted, said) = messages(assemble, &text.replace(' ', "\n"));
        let is_alone = said.matches("warning:").count() == 1;
        assert!(accepted && is_alone && said.contains(warning), "{text}: {said}");
    }
}

#[test]
fn sound_variables_get_no_warning() {
    for text in [
        "@SCREEN D=A @screen M=D @screen A=M",
        "@end M=D @end D=M (END)",
        "(MAX) @max M=D",
        "@row1 M=D @row1 D=M @row2 M=D",
        "@xmax M=D @xmax D=M @ymax M=D",
        "@i M=D @i D=M @j M=D",
        "@Ball.0 M=D @Ball.0 D=M @Wall.0 D=M",
        "@array D=A @result M=D",
    ] {
        assert_eq!(messages(assemble, &text.replace(' ', "\n")), (true, String::new()), "{text}");
    }
}

#[test]
fn the_rom_may_be_full_but_no_more() {
    assert_eq!(words(&"D=A\n".repeat(32768)).len(), 32768);
    assert!(messages(assemble, &"D=A\n".repeat(32770)).1.contains("2 more than"));
    let past_the_end = format!("@END\n{}(END)", "D=A\n".repeat(32767));
    assert!(messages(assemble, &past_the_end).1.contains("stands for 32768"));
    assert!(messages(read_hack, &write_hack(&[0; 32769])).1.contains("1 more than"));
}

#[test]
fn the_map_names_the_label_and_line_of_each_word() {
    let mut sources = Sources::default();
    let text = "@1\n(A)\n(B)\n\nD=M[4]\n";
    let map = assemble(sources.add("T", text), text).unwrap().compiled.map;
    let place = |address| {
        let frame = map.backtrace(address, &[])[0];
        (map.function_name(frame.function), sources.line(frame.span.unwrap()))
    };
    assert_eq!([place(0), place(1), place(2)], [("(start)", 1), ("B", 5), ("B", 5)]);
}

#[test]
fn every_word_disassembles_to_text_that_assembles_back() {
    let mut random = StdRng::seed_from_u64(1);
    let noise: Vec<u16> = (0..32768).map(|_| random.random()).collect();
    for rom in [(0..=32767).collect(), (32768..=65535).collect(), noise] {
        assert_eq!(words(&disassemble(&rom).to_string()), rom);
        assert_eq!(read_hack(FileId::default(), &write_hack(&rom)).unwrap().words, rom);
    }
}

#[test]
fn a_hack_file_may_be_untidy_but_not_wrong() {
    let untidy = " 0000000000000011\t\r\n\r\n1110110000010000";
    assert_eq!(read_hack(FileId::default(), untidy).unwrap().words, [3, 0xEC10]);
    assert!(messages(read_hack, "0000000000000011\n101").1.contains("has 3 digits"));
    assert!(messages(read_hack, "0000000200000011").1.contains("T:1:8"));
}
