//! `hack.toml`: what its classes store when they run, and what it refuses.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::common::Scratch;

mod packing;

/// Runs statements that fill the screen's first words, and gives those.
fn stored(scratch: &Scratch, statements: &str, words: usize) -> Vec<i16> {
    scratch.write("Main.jack", crate::common::main_class(statements));
    let run = |flag| {
        let line = format!("run . --headless {flag} --dump 16384:{}", 16383 + words);
        scratch.hack(&line).succeeds().dumped()
    };
    let words = run("--vm");
    assert_eq!(run("-O2"), words);
    words
}

fn with_manifest(text: &str) -> Scratch {
    let scratch = Scratch::with_main("");
    scratch.write("hack.toml", text);
    scratch
}

/// A PNG of rows in which `#` is black, `.` white and a space clear.
fn picture(rows: &[impl AsRef<str>]) -> Vec<u8> {
    let colour = |letter| match letter {
        '#' => [0, 0, 160, 255],
        '.' => [255, 200, 0, 255],
        _ => [0; 4],
    };
    let pixels: Vec<u8> =
        rows.iter().flat_map(|row| row.as_ref().chars()).flat_map(colour).collect();
    let mut bytes = Vec::new();
    let mut encoder =
        png::Encoder::new(&mut bytes, rows[0].as_ref().len() as u32, rows.len() as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

#[test]
fn a_table_that_no_jack_names_is_still_checked_and_serves_vm_code() {
    let table = |formula| format!("[[table]]\nname = 'T.odd'\nlength = 3\nformula = '{formula}'");
    with_manifest(&table("1 / (i - 2)")).hack("check .").exits(1).says("hack.toml:4");
    let scratch = with_manifest(&table("2 * i + 1"));
    scratch.hack("build . --emit vm -o out").succeeds();
    let caller = "function Main.main 0\npush constant 8000\ncall T.oddInto 1\nreturn";
    scratch.write("Main.vm", caller).write("out/Main.vm", caller);
    for folder in [".", "out"] {
        let run = scratch.hack(&format!("run {folder} --prefer vm --headless --dump 8000:8002"));
        assert_eq!(run.succeeds().dumped(), [1, 3, 5]);
    }
}

#[test]
fn a_text_is_its_characters_however_its_lines_end() {
    let scratch = with_manifest("[[table]]\nname = 'T.words'\nfile = 'words.txt'");
    for text in ["Hi\n\n~\n", "\u{feff}Hi\r\n\r\n~", "Hi\r\r~\r"] {
        scratch.write("words.txt", text);
        assert_eq!(stored(&scratch, "do T.wordsInto(16384);", 7), [72, 105, 10, 10, 126, 10, 0]);
    }
    scratch.write("words.txt", "Hi\nZoë").hack("check .").exits(1).says("words.txt:2:3");
    scratch.write("words.txt", "").hack("check .").exits(1).says("from 1 to");
}

#[test]
fn a_sprite_is_drawn_at_any_place_and_clipped() {
    let mut random = StdRng::seed_from_u64(7);
    let row = |_| String::from_iter((0..37).map(|_| ['#', '.', ' '][random.random_range(0..3)]));
    let rows: Vec<String> = (0..9).map(row).collect();
    let scratch = with_manifest("[[picture]]\nname = 'A.it'\nfile = 'it.png'\nform = 'sprite'");
    scratch.write("it.png", picture(&rows));
    let edges = [(-36, -8), (-37, 9), (511, 255), (512, 9), (9, 256), (-32768, 0), (32767, -32768)];
    let anywhere = (0..150).map(|_| (random.random_range(-50..520), random.random_range(-12..260)));
    let mut pixels = vec![false; 512 * 256];
    let mut statements = String::from("var Array it; let it = A.it();");
    for (left, top) in anywhere.chain(edges) {
        statements += &format!("do Sprite.draw(it, A.itWidth(), A.itHeight(), {left}, {top});");
        for (y, row) in (top..).zip(&rows).filter(|(y, _)| (0..256).contains(y)) {
            for (x, pixel) in (left..).zip(row.chars()).filter(|(x, _)| (0..512).contains(x)) {
                let old = &mut pixels[(y * 512 + x) as usize];
                *old = pixel == '#' || pixel == ' ' && *old;
            }
        }
    }
    let expected = crate::common::screen_of_pixels(pixels).into_iter().map(|word| word as i16);
    assert!(stored(&scratch, &statements, 8192).into_iter().eq(expected));
    scratch.hack("run . --headless --check").succeeds();
}

#[test]
fn a_formula_is_scaled_and_rounded() {
    let scratch = with_manifest(
        "\u{feff}[[table]]\r\nname = 'Trig.sine'\r\nlength = 360\r\nformula = 'sin(2 * pi * i / n)'\r\nscale = 64",
    );
    let expected =
        (0..360).map(|degrees| (f64::from(degrees).to_radians().sin() * 64.0).round() as i16);
    let statements = "var Array sine; let sine = Trig.sine(); do Trig.sineInto(16384);
        do Memory.poke(16744, sine[90]); do Memory.poke(16745, Trig.sineLength());";
    assert_eq!(stored(&scratch, statements, 362), expected.chain([64, 360]).collect::<Vec<_>>());
}

#[test]
fn packed_tables_come_back_word_for_word() {
    let mut random = StdRng::seed_from_u64(1);
    let (mut manifest, mut statements, mut expected) = (String::new(), String::new(), Vec::new());
    for table in 0..30 {
        let spread = 1 << (table / 2);
        let mut last: i16 = random.random();
        let mut next = |_| {
            let value = match random.random_range(0..40) {
                0 if table % 3 == 0 => [i16::MIN, i16::MAX, 0, -1][random.random_range(0..4)],
                _ => last.wrapping_add(random.random_range(-spread..=spread)),
            };
            last = if table % 2 == 0 { value } else { last };
            value
        };
        let values: Vec<i16> = (0..1 + table * 9).map(&mut next).collect();
        manifest += &format!("[[table]]\nname = 'T.t{table}'\nvalues = {values:?}\n");
        statements += &format!("do T.t{table}Into({});", 16384 + expected.len());
        expected.extend(values);
    }
    expected.push(0);
    assert_eq!(stored(&with_manifest(&manifest), &statements, expected.len()), expected);
}

#[test]
fn a_packed_bitmap_is_drawn_in_its_place() {
    let mut random = StdRng::seed_from_u64(2);
    let mut rows: Vec<String> = Vec::new();
    for y in 0..200 {
        let back = [1, 2, 3, 4, 8, 16][y / 34];
        let fresh: String = (0..32).map(|_| if random.random() { '#' } else { '.' }).collect();
        let repeats = y >= back && random.random_bool(0.8);
        rows.push(if repeats { rows[y - back].clone() } else { fresh.repeat(3)[..70].into() });
    }
    let scratch = with_manifest("[[picture]]\nname = 'Art.rug'\nfile = 'art/rug.png'");
    scratch.write("art/rug.png", picture(&rows));
    let screen = stored(&scratch, "do Art.rugDraw(3, 10);", 8192);
    for (x, y) in (0..512usize).flat_map(|x| (0..256usize).map(move |y| (x, y))) {
        let pixel =
            rows.get(y.wrapping_sub(10)).and_then(|row| row.as_bytes().get(x.wrapping_sub(48)));
        assert_eq!(
            screen[y * 32 + x / 16] >> (x % 16) & 1 == 1,
            pixel == Some(&b'#'),
            "({x}, {y})"
        );
    }
}

#[test]
fn tiles_sprites_and_runs_have_their_documented_layouts() {
    let cases: [(&str, &[i16]); 5] = [
        ("tile = [2, 3]", &[1, 2, 3, 2, 0, 3]),
        ("form = 'sprite'", &[!15, 9, !11, 2, !15, 15]),
        ("form = 'runs'", &[4, 9, 12, 4, 2, 0, 1, 2, 3, 1, 1, 3, 1, 2, 3]),
        (
            "form = 'sprite-runs'",
            &[4, 12, 18, 4, 1, 0, 3, 2, 0, 1, 2, 3, 1, 0, 3, 1, 1, 3, 2, 0, 1, 2, 3, 1, 2, 3],
        ),
        (
            "form = 'runs'\nfold = 2",
            &[4, 10, 16, 4, 1, 1, 2, 1, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1],
        ),
    ];
    for (keys, words) in cases {
        let scratch =
            with_manifest(&format!("[[picture]]\nname = 'Art.p'\nfile = 'p.png'\n{keys}"));
        scratch.write("p.png", picture(&["#..#", ".# .", "####"]));
        let statements = "do Memory.poke(16384, Art.pLength()); do Art.pInto(16385);";
        assert_eq!(
            stored(&scratch, statements, words.len() + 1),
            [&[words.len() as i16], words].concat()
        );
    }
}

#[test]
fn levels_give_their_cells_and_facts() {
    let scratch = with_manifest(
        "[levels]\nclass = 'L'\nwalls = '#k'\ngoals = 'k'\nallowance = '10 * route + goals'\n[[levels.level]]\nfile = 'a.dta'",
    );
    scratch.write("a.dta", "k S E\n#");
    let facts = ["width", "height", "startColumn", "startRow", "goals", "route", "allowance"];
    let poke = |(at, fact)| format!("do Memory.poke({}, L.{fact}(0));", 16395 + at);
    let statements: String = facts.iter().enumerate().map(poke).collect();
    let words = stored(&scratch, &format!("do L.load(0, 16384, 6); {statements}"), 18);
    assert_eq!(words, [3, 0, 0, 0, 1, 0, 2, 0, 0, 0, 0, 5, 2, 2, 0, 1, 4, 41]);
}

#[test]
fn things_are_halls_with_codes_of_their_own() {
    let levels = "[levels]\nclass = 'L'\nthings = 'kD'\n[[levels.level]]\nfile = 'a.dta'";
    let scratch = with_manifest(levels);
    scratch.write("a.dta", "SD kE#");
    let statements = "do L.load(0, 16384, 6); do Memory.poke(16390, L.things(0));";
    assert_eq!(stored(&scratch, statements, 7), [0, 4, 0, 3, 1, 2, 2]);
    assert_eq!(scratch.hack("check .").succeeds().stderr.matches("warning").count(), 0);
    scratch.write("hack.toml", levels.replace("kD", "k#"));
    scratch.hack("check .").exits(1).says("'#' already has a meaning").says("hack.toml:3:");
}

#[test]
fn a_bad_manifest_is_refused_with_its_place() {
    let table = "[[table]]\nname = 'T.t'\n";
    let art = "[[picture]]\nname = 'T.t'\n";
    let cases = [
        ("format = 2\nsounds = 1".into(), "1:10", "in format 2"),
        ("[table]\nname = 'T.t'".into(), "1:1", "write `[[table]]`"),
        (format!("{table}value = [1]"), "3:1", "unknown field `value`"),
        (format!("{table}values = [1, 65536]"), "3:14", "outside a word's range"),
        (format!("{table}length = 3"), "2:8", "either `values`"),
        (format!("{table}length = 99999999999\nformula = 'i'"), "3:10", "from 1 to 16384"),
        (format!("{table}length = 3\nformula = '1 + coss(i)'"), "4:16", "did you mean `cos`"),
        (format!("{table}length = 3\nformula = 'sqrt(1 - i)'"), "4:11", "at i = 2"),
        (format!("{table}values = [1]\n{table}values = [2]"), "5:8", "two assets make `T.t`"),
        ("[[table]]\nname = 'T.do'\nvalues = [1]".into(), "2:8", "cannot be a name"),
        (format!("{art}file = 'none.png'"), "3:8", "cannot read `none.png`"),
        (format!("{art}file = '../p.png'"), "3:8", "not a file inside"),
        (format!("{art}file = 'Main.jack'"), "3:8", "as a PNG picture"),
        (format!("{art}file = 'p.png'\ntile = [0, 1]"), "4:8", "cannot be cut"),
        (format!("{art}file = 'p.png'\nfold = 1"), "4:8", "goes with"),
        (format!("{art}file = 'p.png'\nform = 'runs'\nprefer = 'size'"), "5:10", "goes with"),
        ("[levels]\nclass = 'L'\nwalls = '#S'".into(), "3:9", "already has a meaning"),
        ("[levels]\nclass = 'L'".into(), "2:9", "at least one"),
    ];
    for (manifest, place, cause) in cases {
        let scratch = with_manifest(&manifest);
        scratch.write("p.png", picture(&["#."]));
        scratch.hack("check .").exits(1).says(&format!("hack.toml:{place}")).says(cause);
    }
}
