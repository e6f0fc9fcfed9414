//! The modelled codings: what they store when they run, and when they are chosen.

use std::collections::HashMap;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{picture, stored, with_manifest};
use crate::common::{Scratch, repository, seeds};

/// Assets of the class `A` that are stored one after another from the start of the screen.
struct Gallery {
    scratch: Scratch,
    manifest: String,
    statements: String,
    expected: Vec<i16>,
}

impl Gallery {
    fn new() -> Self {
        let scratch = with_manifest("");
        Self { scratch, manifest: String::new(), statements: String::new(), expected: Vec::new() }
    }

    fn add(&mut self, name: &str, declaration: &str, words: &[i16]) {
        self.manifest += &format!("{declaration}\nname = 'A.{name}'\n");
        self.statements += &format!("do A.{name}Into({});", 16384 + self.expected.len());
        self.expected.extend(words);
    }

    fn table(&mut self, name: &str, words: impl Iterator<Item = i16>) {
        let words = Vec::from_iter(words);
        self.add(name, &format!("[[table]]\nvalues = {words:?}"), &words);
    }

    fn picture(&mut self, name: &str, keys: &str, rows: &[String], words: &[i16]) {
        self.scratch.write(format!("{name}.png"), picture(rows));
        self.add(name, &format!("[[picture]]\nfile = '{name}.png'\n{keys}"), words);
    }

    /// Checks the words, and that nothing is stored after them.
    fn check(mut self) -> Scratch {
        self.scratch.write("hack.toml", &self.manifest);
        self.expected.resize(8192, 0);
        assert!(stored(&self.scratch, &self.statements, 8192) == self.expected);
        self.scratch.hack("run . --headless --check").succeeds();
        self.scratch
    }
}

/// The functions that run a model when the program does.
fn modelled(scratch: &Scratch) -> Vec<String> {
    scratch.hack("profile . --headless -Os --folded stacks").succeeds();
    let stacks = scratch.read("stacks");
    let frames = stacks.lines().filter(|line| line.contains("._ask")).flat_map(|it| it.split(';'));
    let name = |frame: &str| {
        let (_, private) = frame.split_once("._")?;
        let name =
            private.strip_prefix("fill_").or(private.starts_with("level").then_some(private));
        name.map(String::from)
    };
    let mut names: Vec<String> = frames.filter_map(name).collect();
    names.sort();
    names.dedup();
    names
}

/// Overlapping discs of black, white, grey and nothing, with a patch of noise.
fn discs(random: &mut StdRng, width: i32, height: i32) -> Vec<String> {
    let disc = |shade: usize| {
        let centre = (random.random_range(0..width), random.random_range(0..height));
        (centre, random.random_range(5..30), ["##", "..", "#.", "  "][shade % 4].as_bytes())
    };
    let discs: Vec<_> = (0..(width * height / 900 + 4) as usize).map(disc).collect();
    let mut pixel = |x: i32, y: i32| {
        if x < 18 && y < 3 {
            return ['#', '.', ' '][random.random_range(0..3)];
        }
        let covers = |&&((cx, cy), radius, _): &&((i32, i32), i32, &[u8])| {
            (x - cx).pow(2) + (y - cy).pow(2) < radius * radius
        };
        discs.iter().find(covers).map_or('.', |(.., shade)| shade[(x + y) as usize % 2].into())
    };
    (0..height).map(|y| (0..width).map(|x| pixel(x, y)).collect()).collect()
}

fn noise(random: &mut StdRng, width: usize, height: usize) -> Vec<String> {
    let row = |_| (0..width).map(|_| if random.random() { '#' } else { '.' }).collect();
    (0..height).map(row).collect()
}

/// For each 16 pixels, the bits of those that are black, after a mask of the clear if `is_sprite`.
fn screen_words(rows: &[String], is_sprite: bool) -> Vec<i16> {
    let mut words = Vec::new();
    for pixels in rows.iter().flat_map(|row| row.as_bytes().chunks(16)) {
        let bits = |set: &[u8]| {
            pixels.iter().rev().fold(0, |word, pixel| word << 1 | i16::from(set.contains(pixel)))
        };
        words.extend(is_sprite.then(|| !bits(b"#.")));
        words.push(bits(b"#"));
    }
    words
}

fn run_words(rows: &[String], fold: Option<usize>) -> Vec<i16> {
    let list = |column: Vec<bool>| {
        let is_black = |y: usize| column.get(y) == Some(&true);
        let edges = (0..=column.len()).filter(|&y| is_black(y) != is_black(y.wrapping_sub(1)));
        let edges: Vec<i16> = edges.map(|y| y as i16).collect();
        [vec![edges.len() as i16 / 2], edges].concat()
    };
    let mut words = vec![0; rows[0].len()];
    let mut starts = HashMap::new();
    for x in 0..rows[0].len() {
        let is_black = |row: &String| row.as_bytes()[x] == b'#';
        let upward = fold.map(|fold| list(rows[..fold].iter().rev().map(is_black).collect()));
        let downward = list(rows[fold.unwrap_or(0)..].iter().map(is_black).collect());
        let lists = [upward.unwrap_or_default(), downward].concat();
        words[x] = *starts.entry(lists).or_insert_with_key(|lists| {
            words.extend(lists);
            (words.len() - lists.len()) as i16
        });
    }
    words
}

#[test]
fn modelled_tables_come_back_word_for_word() {
    for seed in seeds(2) {
        let mut random = StdRng::seed_from_u64(seed);
        let mut gallery = Gallery::new();
        let extremes = [i16::MIN, i16::MAX, 0, -1, 1, i16::MIN + 1];
        let step: i16 = random.random_range(200..20000);
        gallery.table("zeros", (0..2000).map(|_| 0));
        gallery.table("least", (0..700).map(|_| i16::MIN));
        gallery.table("wrapping", (0..1000).map(|i| step.wrapping_mul(i)));
        gallery.table("squares", (0..1000).map(|i: i16| i.wrapping_mul(i)));
        gallery.table("swing", (0..500).map(|i| extremes[i % 2]));
        let spike = |i: usize| if i % 40 < 2 { extremes[random.random_range(0..6)] } else { 0 };
        gallery.table("spikes", (0..1000).map(spike));
        let sized = |i: i32| if i % 9 == 0 { random.random::<i16>() >> (i % 16) } else { 1 };
        gallery.table("sizes", (0..900).map(sized));
        gallery.table("noise", (0..200).map(|_| random.random()));
        gallery.table("short", 0..64);
        let chosen = modelled(&gallery.check());
        assert_eq!(chosen, ["least", "sizes", "spikes", "squares", "swing", "wrapping", "zeros"]);
    }
}

#[test]
fn modelled_bitmaps_and_sprites_come_back_word_for_word() {
    for seed in seeds(2) {
        let mut random = StdRng::seed_from_u64(seed);
        let mut gallery = Gallery::new();
        let pictures = [
            ("wide", discs(&mut random, 500, 120)),
            ("narrow", discs(&mut random, 9, 600)),
            ("sprite", discs(&mut random, 70, 150)),
            ("row", vec!["##...".repeat(409)]),
            ("noise", noise(&mut random, 64, 30)),
            ("white", vec![".".repeat(64); 100]),
            ("black", vec!["#".repeat(64); 100]),
        ];
        for (name, rows) in &pictures {
            let keys = if *name == "sprite" { "form = 'sprite'" } else { "" };
            gallery.picture(name, keys, rows, &screen_words(rows, *name == "sprite"));
        }
        let chosen = modelled(&gallery.check());
        for name in ["wide", "narrow", "sprite", "row"] {
            assert!(chosen.contains(&name.into()), "{name} is not among {chosen:?}");
        }
    }
}

#[test]
fn modelled_runs_come_back_word_for_word() {
    for seed in seeds(2) {
        let mut random = StdRng::seed_from_u64(seed);
        let mut gallery = Gallery::new();
        let mut solid = |width, height| {
            let rows = discs(&mut random, width, height);
            Vec::from_iter(rows.iter().map(|row| row.replace("#.#", "###").replace("#.#", "###")))
        };
        let pictures = [
            ("whole", solid(320, 100), None),
            ("folded", solid(320, 100), Some(41)),
            ("top", solid(80, 60), Some(0)),
            ("bottom", solid(80, 60), Some(60)),
            ("white", vec![".".repeat(400); 2], None),
            ("row", vec!["#..".repeat(100)], Some(1)),
            // One column of this outgrows the decoder's queue.
            ("noise", noise(&mut random, 1, 1000), None),
        ];
        for (name, rows, fold) in &pictures {
            let keys = fold.map_or(String::new(), |fold| format!("fold = {fold}"));
            gallery.picture(name, &format!("form = 'runs'\n{keys}"), rows, &run_words(rows, *fold));
        }
        assert_eq!(
            modelled(&gallery.check()),
            ["bottom", "folded", "row", "top", "white", "whole"]
        );
    }
}

#[test]
fn a_rich_drawing_is_modelled_in_its_place_and_a_lesser_one_and_a_level_stay_quick() {
    let mut random = StdRng::seed_from_u64(3);
    let scratch = with_manifest(
        "[[picture]]\nname = 'Art.back'\nfile = 'back.png'
        [[picture]]\nname = 'Art.ship'\nfile = 'ship.png'
        [levels]\nclass = 'Maze'\nwalls = '#R'\n[[levels.level]]\nfile = 'a.dta'",
    );
    let slanted = |y: usize| "#########..............".repeat(22)[y..y + 416].to_owned();
    let back = [(0..60).map(slanted).collect(), discs(&mut random, 416, 10)].concat();
    let ship = discs(&mut random, 48, 200);
    let cell = |x: usize, y: usize| match (x, y) {
        (0, 0) => 'S',
        (1, 0) => 'E',
        _ if (x + y).is_multiple_of(2) => ['#', 'R'][x / 15],
        _ => ' ',
    };
    let level: Vec<String> = (0..23).map(|y| (0..30).map(|x| cell(x, y)).collect()).collect();
    scratch.write("back.png", picture(&back)).write("ship.png", picture(&ship));
    scratch.write("a.dta", level.join("\n"));

    let mut expected = vec![0x1235; 8192];
    let mut place = |start: usize, words: Vec<i16>, width: usize| {
        for (y, row) in words.chunks(width).enumerate() {
            expected[start + 32 * y..][..width].copy_from_slice(row);
        }
    };
    place(5 * 32 + 1, screen_words(&back, false), 26);
    place(28, screen_words(&ship, false), 3);
    let code = |letter| " E#R".find(letter).unwrap_or(0) as i16;
    place(230 * 32 + 1, level.concat().chars().map(code).collect(), 30);
    let statements = "var int i;
        while (i < 8192) { do Memory.poke(16384 + i, 4661); let i = i + 1; }
        do Art.backDraw(1, 5); do Art.shipDraw(28, 0); do Maze.load(0, 23745, 32);";
    assert!(stored(&scratch, statements, 8192) == expected);
    assert_eq!(modelled(&scratch), ["back"]);

    let manifest = scratch.read("hack.toml");
    for (prefer, chosen) in [("size", &["back", "ship"][..]), ("speed", &[])] {
        scratch
            .write("hack.toml", manifest.replace(".png'", &format!(".png'\nprefer = '{prefer}'")));
        assert!(stored(&scratch, statements, 8192) == expected);
        assert_eq!(modelled(&scratch), chosen);
    }
}

#[test]
fn a_model_is_left_out_where_it_gains_little_or_takes_too_long() {
    let mut gallery = Gallery::new();
    gallery.table("squares", (0..150).map(|i| i * i));
    assert!(modelled(&gallery.check()).is_empty());

    let mut random = StdRng::seed_from_u64(4);
    let row = |_| (0..512).map(|_| if random.random_bool(0.1) { '#' } else { '.' }).collect();
    let rows: Vec<String> = (0..128).map(row).collect();
    let mut gallery = Gallery::new();
    gallery.picture("snow", "", &rows, &screen_words(&rows, false));
    assert!(modelled(&gallery.check()).is_empty());
}

#[test]
fn a_picture_in_parts_comes_whole_and_can_be_interrupted_or_begun_again() {
    let mut random = StdRng::seed_from_u64(5);
    for (width, height, parts) in [(512, 200, 8..60), (16, 4, 1..2)] {
        let rows = discs(&mut random, width, height);
        let declared = "[[picture]]\nname = 'A.p'\nfile = 'p.png'\nprefer = 'parts'";
        let table = "[[table]]\nname = 'A.t'\nlength = 900\nformula = 'i * i / 30'";
        let scratch = with_manifest(&format!("{declared}\n{table}"));
        scratch.write("p.png", picture(&rows));
        let statements = "var Array table; var int part;
            do A.pDrawPart(0, 0, 0); do A.pDrawPart(0, 0, 1);
            let table = A.t();
            do Screen.clearScreen();
            while (A.pDrawPart(0, 0, part)) { let part = part + 1; }
            do Memory.poke(24574, part + 1); do Memory.poke(24575, table[899]);";
        let screen = stored(&scratch, statements, 8192);
        let drawn =
            screen.chunks(32).take(height as usize).flat_map(|it| &it[..width as usize / 16]);
        assert!(drawn.eq(&screen_words(&rows, false)));
        assert!(parts.contains(&screen[8190]), "{} parts", screen[8190]);
        assert_eq!(screen[8191], 26940);

        let interrupted = "do A.pDrawPart(0, 0, 0); do A.t();
            do Memory.poke(24574, 1 - A.pDrawPart(0, 0, 1)); do Memory.poke(24575, 26940);";
        let whole = stored(&scratch, interrupted, 8192);
        assert!(whole[..8190] == screen[..8190] && whole[8190] == 1);
    }
}

#[test]
fn the_games_title_shows_in_ten_million_cycles_and_its_keys_are_read_in_twenty() {
    let scratch = Scratch::copy_of(&repository("jack-src/hackenstein"));
    let screen = |flags| {
        scratch.hack(&format!("run . --headless {flags} --dump 16384:24575")).succeeds().dumped()
    };
    let title = screen("--keys 0:1");
    assert!(screen("--cycles 10000000") == title);
    assert!(screen("--cycles 20000000 --keys 32:1,0:99") != title);
}
