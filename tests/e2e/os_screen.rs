//! What the OS draws, against a model that follows the platform's rules a pixel at a time.

use std::collections::HashSet;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sha2::{Digest, Sha256};

use crate::common::{LEVELS, Scratch, shared};

const SCREEN: &str = "--dump 16384:24575";

#[derive(Clone, Copy, Debug)]
enum Shape {
    Pixel(i32, i32),
    Line(i32, i32, i32, i32),
    Rectangle(i32, i32, i32, i32),
    Circle(i32, i32, i32),
}

fn rectangle(x1: i32, y1: i32, x2: i32, y2: i32) -> impl Iterator<Item = (i32, i32)> {
    (y1..=y2).flat_map(move |y| (x1..=x2).map(move |x| (x, y)))
}

fn line(from: (i32, i32), to: (i32, i32)) -> Vec<(i32, i32)> {
    if (to.0 - from.0).abs() < (to.1 - from.1).abs() {
        return line((from.1, from.0), (to.1, to.0)).into_iter().map(|(y, x)| (x, y)).collect();
    }
    let (from, to) = (from.min(to), from.max(to));
    let (long, short) = (to.0 - from.0, (to.1 - from.1).abs());
    let (mut error, mut y, mut pixels) = (2 * short - long, from.1, vec![from]);
    for x in from.0 + 1..=to.0 {
        if error >= 0 {
            (error, y) = (error - 2 * long, y + (to.1 - from.1).signum());
        }
        error += 2 * short;
        pixels.push((x, y));
    }
    pixels
}

fn circle(x: i32, y: i32, radius: i32) -> Vec<(i32, i32)> {
    let (mut a, mut b, mut error, mut pixels) = (0, radius, 1 - radius, Vec::new());
    loop {
        for (dx, dy) in [(a, b), (a, -b), (b, a), (b, -a)] {
            pixels.extend(rectangle(x - dx.abs(), y + dy, x + dx.abs(), y + dy));
        }
        if b <= a {
            return pixels;
        }
        (error, b) =
            if error < 0 { (error + 2 * a + 3, b) } else { (error + 2 * (a - b) + 5, b - 1) };
        a += 1;
    }
}

impl Shape {
    fn pixels(self) -> Vec<(i32, i32)> {
        match self {
            Shape::Pixel(x, y) => vec![(x, y)],
            Shape::Line(x1, y1, x2, y2) => line((x1, y1), (x2, y2)),
            Shape::Rectangle(x1, y1, x2, y2) => rectangle(x1, y1, x2, y2).collect(),
            Shape::Circle(x, y, radius) => circle(x, y, radius),
        }
    }

    fn words(self) -> [i32; 5] {
        match self {
            Shape::Pixel(x, y) => [1, x, y, 0, 0],
            Shape::Line(x1, y1, x2, y2) => [2, x1, y1, x2, y2],
            Shape::Rectangle(x1, y1, x2, y2) => [3, x1, y1, x2, y2],
            Shape::Circle(x, y, radius) => [4, x, y, radius, 0],
        }
    }
}

fn black_pixels(screen: &[i16]) -> HashSet<(i32, i32)> {
    let is_black = |&(x, y): &(i32, i32)| screen[(y * 32 + x / 16) as usize] >> (x % 16) & 1 == 1;
    rectangle(0, 0, 511, 255).filter(is_black).collect()
}

/// Draws `shapes` in black on white, and in white on black. They reach the program as data.
fn check(shapes: &[Shape]) {
    let scratch = Scratch::with_main(
        "var Array it;
        let it = 8000;
        do Screen.drawRectangle(0, 0, 511, 255);
        if (it[-1]) { do Screen.clearScreen(); }
        do Screen.setColor(it[-1]);
        while (it[0] > 0) {
            if (it[0] = 1) { do Screen.drawPixel(it[1], it[2]); }
            if (it[0] = 2) { do Screen.drawLine(it[1], it[2], it[3], it[4]); }
            if (it[0] = 3) { do Screen.drawRectangle(it[1], it[2], it[3], it[4]); }
            if (it[0] = 4) { do Screen.drawCircle(it[1], it[2], it[3]); }
            let it = it + 5;
        }",
    );
    let data = (8000..).zip(shapes.iter().flat_map(|shape| shape.words()));
    let data: String = data.map(|(address, value)| format!(" --set {address}={value}")).collect();
    let expected: HashSet<_> = shapes.iter().flat_map(|shape| shape.pixels()).collect();
    for level in LEVELS {
        for (colour, flip) in [(2, 0), (0, -1)] {
            let run = format!("run . --headless {level} {SCREEN} --set 7999={colour}{data}");
            let screen: Vec<_> =
                scratch.hack(&run).succeeds().dumped().iter().map(|it| it ^ flip).collect();
            let drawn = black_pixels(&screen);
            let wrong: Vec<_> = drawn.symmetric_difference(&expected).take(9).collect();
            assert!(wrong.is_empty(), "{level}, colour {colour}: {wrong:?}");
        }
    }
}

#[test]
fn short_lines_in_every_direction() {
    let line = |(dx, dy): (i32, i32)| {
        let (x, y) = (256 + 27 * dx, 128 + 13 * dy);
        Shape::Line(x, y, x + dx, y + dy)
    };
    check(&rectangle(-9, -9, 9, 9).map(line).collect::<Vec<_>>());
}

#[test]
fn long_lines_and_pixels() {
    let mut random = StdRng::seed_from_u64(2);
    let mut point = || (random.random_range(0..512), random.random_range(0..256));
    let mut shapes = vec![Shape::Line(511, 0, 0, 255), Shape::Line(511, 255, 0, 255)];
    for _ in 0..100 {
        let [(x1, y1), (x2, y2), (x, y)] = [point(), point(), point()];
        shapes.extend([Shape::Line(x1, y1, x2, y2), Shape::Pixel(x, y)]);
    }
    check(&shapes);
}

#[test]
fn rectangles_of_each_width_at_each_offset() {
    let shape = |(offset, width): (i32, i32)| {
        let (x, y) = (128 * (offset % 4) + offset, 4 * width + offset / 4 * 2);
        Shape::Rectangle(x, y, x + 2 * width + offset % 2, y)
    };
    check(&rectangle(0, 0, 7, 50).map(shape).collect::<Vec<_>>());
    let tall = |index: i32| {
        Shape::Rectangle(
            index * 31 % 250,
            8 * index,
            index * 31 % 250 + index * index / 4,
            8 * index + index % 7,
        )
    };
    check(&(0..32).map(tall).collect::<Vec<_>>());
}

#[test]
fn circles_of_each_radius() {
    let shape =
        |radius: i32| Shape::Circle(30 + (radius + 3) % 9 * 55, 30 + (radius + 3) / 9 * 60, radius);
    check(&(-3..28).map(shape).collect::<Vec<_>>());
    check(&[Shape::Circle(127, 127, 127), Shape::Circle(411, 155, 100)]);
    assert_eq!(HashSet::<_>::from_iter(circle(9, 9, 3)).len(), 37);
}

fn printed(body: &str) -> HashSet<(i32, i32)> {
    black_pixels(
        &Scratch::with_main(body)
            .hack(&format!("run . --headless -q {SCREEN}"))
            .succeeds()
            .dumped(),
    )
}

fn cell(row: i32, column: i32, height: i32, width: i32) -> impl Iterator<Item = (i32, i32)> {
    rectangle(8 * column, 11 * row + 1, 8 * column + width - 1, 11 * row + height)
}

#[test]
fn the_cursor_wraps_at_both_ends() {
    let drawn = printed(
        "do Output.moveCursor(3, 63); do Output.printChar(0); do Output.printChar(200);
        do Output.printChar(128); do Output.printChar(-1);
        do Output.moveCursor(22, 63); do Output.printChar(0); do Output.printChar(0);
        do Output.backSpace(); do Output.printChar(129); do Output.backSpace();
        do Output.printChar(127); do Output.println(); do Output.printChar(32); do Output.printChar(31);",
    );
    let boxes = [(3, 63), (4, 0), (5, 0), (22, 62), (0, 1)];
    assert_eq!(
        drawn,
        boxes.into_iter().flat_map(|(row, column)| cell(row, column, 9, 6)).collect()
    );
}

#[test]
fn moving_and_printing_blank_just_one_cell() {
    let drawn = printed(
        "do Screen.drawRectangle(0, 0, 511, 255); do Output.printChar(32); do Output.println();
        do Output.moveCursor(7, 9);",
    );
    let white: HashSet<_> =
        rectangle(0, 0, 511, 255).filter(|pixel| !drawn.contains(pixel)).collect();
    assert_eq!(white, cell(0, 0, 11, 8).chain(cell(7, 9, 11, 8)).collect());
}

#[test]
fn glyphs_differ_and_look_the_same_in_both_halves_of_a_word() {
    let drawn = printed(
        "var int c; let c = 32;
        while (c < 127) { do Output.printChar(c); do Output.printChar(c); let c = c + 1; }",
    );
    let glyph = |index: i32| -> Vec<bool> {
        cell(index / 64, index % 64, 11, 8).map(|pixel| drawn.contains(&pixel)).collect()
    };
    assert!((0..95).all(|code| glyph(2 * code) == glyph(2 * code + 1)));
    assert_eq!((0..95).map(|code| glyph(2 * code)).collect::<HashSet<_>>().len(), 95);
}

#[test]
#[ignore = "needs ../shared"]
fn the_courses_picture_has_the_java_hash() {
    let scratch = Scratch::copy_of(&shared("course/12/ScreenTest"));
    for level in LEVELS {
        let screen =
            scratch.hack(&format!("run . --headless {level} {SCREEN}")).succeeds().dumped();
        let hash =
            Sha256::digest(screen.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(hash, "d48db672e8dca8d354965fc6e54c4670832b8bc748dad01e051d3764d1b39e89");
    }
}
