//! `Printer` and `--printer`. Poppler's tools read the pages back.

use std::fs;
use std::process::Command;

use rand::prelude::*;
use rand::rngs::StdRng;

use super::{said, saying};
use crate::common::Scratch;

/// A program that has copied `bytes` from the disk to the printer, and what it said of that.
fn print(bytes: &[u8], name: &str) -> (Scratch, crate::common::Outcome) {
    let folder = saying(
        r#"let file = File.open("job"); let i = file.read();
        while (i > (-1)) { do Printer.write(i); let i = file.read(); }
        say(Printer.finish()); say(Printer.isReady());"#,
    );
    let outcome =
        folder.write("job", bytes).hack(&format!("run . --headless --disk . --printer {name}"));
    (folder, outcome.succeeds())
}

fn pages(folder: &Scratch) -> usize {
    let pdf = fs::read(folder.path("out.pdf")).unwrap();
    pdf.windows(9).filter(|it| it == b"/MediaBox").count()
}

#[test]
fn any_other_name_gets_the_bytes_of_every_job_and_nothing_printed_changes_nothing() {
    let bytes = Vec::from_iter(0..=255);
    assert_eq!(fs::read(print(&bytes, "out.prn").0.path("out.prn")).unwrap(), bytes);
    let folder = saying("do Printer.write(65); do Printer.finish(); do Printer.write(66 + 256);");
    assert_eq!(folder.hack("run . --headless --printer -").stdout, "AB");
    let folder = saying("say(Printer.finish());");
    assert_eq!(said(folder.write("out.pdf", "old"), "--printer out.pdf"), [-1]);
    assert_eq!(folder.read("out.pdf"), "old");
    folder.hack("run . --headless --printer Main.jack").exits(2).says("would be lost");
}

#[test]
fn pages_end_at_a_form_feed_or_sixty_lines_and_have_a_limit() {
    for (job, count) in
        [("a\n".repeat(60) + "\x0C", 1), ("a\r\n".repeat(61), 2), ("a\x0C\x0Cb".into(), 3)]
    {
        assert_eq!(pages(&print(job.as_bytes(), "out.pdf").0), count);
    }
    let (folder, outcome) = print("a\x0C".repeat(101).as_bytes(), "out.pdf");
    assert_eq!((pages(&folder), outcome.says("100 pages").stdout.as_str()), (100, "0\n0\n"));
}

#[test]
fn no_bytes_upset_it() {
    let mut random = StdRng::seed_from_u64(1);
    let mut job = Vec::new();
    for _ in 0..20_000 {
        let [letter, first, second]: [u8; 3] = random.random();
        let is_long = b"KLYZ*^(".contains(&(letter & 127));
        job.extend([0x1B, letter & 127, first, if is_long { 0 } else { second }, 0, 65]);
    }
    job.retain(|&byte| byte != 0x0C);
    assert!(pages(&print(&job, "out.pdf").0) > 1);
}

#[test]
#[ignore = "needs pdftotext"]
fn text_stays_text_and_commands_leave_none() {
    let job = b"\x1B@\x1BEBold\x1BF (a\\b) \x1B-1\x1Bx1\x1BD\x14\x00under\x1B-0\t%caf\xE9\r\n\
        \x1B(U\x01\x00Z\x1BK\x02\x00AB\x1BC\x00\x0B\nlast";
    let folder = print(job, "out.pdf").0;
    let text =
        Command::new("pdftotext").arg("-layout").arg(folder.path("out.pdf")).arg("-").output();
    let text = String::from_utf8(text.unwrap().stdout).unwrap();
    assert_eq!(
        Vec::from_iter(text.split_whitespace()),
        ["Bold", "(a\\b)", "under", "%café", "last"]
    );
}

#[test]
#[ignore = "needs pdftoppm"]
fn bit_images_have_their_size_and_place() {
    let band = |head: &[u8], column: &[u8]| [head, &[60, 0], &column.repeat(60)].concat();
    let job = [
        &b"\x1BA\x48"[..],
        &band(b"\x1BK", &[0xF0]),
        b"\r\n",
        &band(b"\x1BL", &[0x0F]),
        &band(b"\x1B*\x27", &[0xFF, 0xFF, 0xFF]),
    ];
    let folder = print(&job.concat(), "out.pdf").0;
    let mut command = Command::new("pdftoppm");
    let picture =
        command.args(["-gray", "-r", "360"]).arg(folder.path("out.pdf")).output().unwrap().stdout;
    let pixels = &picture[picture.len() - 3060 * 3960..];
    let is_ink = |x: usize, y: usize| pixels[(180 + y) * 3060 + 90 + x] < 128;
    // Each is a left, top, width and height, in 360ths of an inch.
    let boxes = [(0, 0, 360, 20), (0, 380, 180, 20), (180, 360, 120, 48)];
    for (x, y) in (0..100).flat_map(|x| (0..110).map(move |y| (4 * x + 2, 4 * y + 2))) {
        let holds = |&(left, top, width, height): &(usize, usize, usize, usize)| {
            (left..left + width).contains(&x) && (top..top + height).contains(&y)
        };
        assert_eq!(is_ink(x, y), boxes.iter().any(holds), "at {x}, {y}");
    }
}
