//! What the page says: the frames, each view's cycles, the reasons and the colours.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::browser::Browser;
use super::{GAME, Profile, entry, figure, function_row};
use crate::common::{Scratch, shared};

/// The self or the total column of the chosen function's lines.
fn own_column(browser: &Browser, column: usize) -> Vec<u64> {
    let cells = browser.texts(&format!("#source tr.own td:nth-child({column})"));
    cells.iter().map(|it| figure(it)).collect()
}

/// The self and total cycles in the source's heading.
fn heading_figures(browser: &Browser) -> [u64; 2] {
    let heading = browser.text("#source-figures");
    [1, 3].map(|at| figure(heading.split(' ').nth(at).unwrap()))
}

/// One frame works hardest. Only every other frame waits, and it is not one of those.
const SPIKE: &str = "
    var int frame, turns;
    while (Keyboard.keyPressed() = 0) {
        let frame = frame + 1;
        let turns = 5;
        if (frame = 3333) { let turns = 50; }
        if (frame & 1) { let turns = turns + 1; } else { do Sys.wait(5); }
        while (turns > 0) { do Memory.poke(16384, turns); let turns = turns - 1; }
    }";

#[test]
#[ignore = "needs Chromium"]
fn thousands_of_frames_show_the_worst_the_waiting_and_their_axes() {
    let profile =
        Profile::of(&Scratch::with_main(SPIKE), "profile . --keys 0:5001 --clock 1000000");
    let frames = &profile.json["frames"];
    let [work, waiting] = ["work", "waiting"].map(|kind| frames[kind]["worst"].as_u64().unwrap());
    assert!(waiting > 5 * work && frames["worst"]["number"] == 3333);
    let browser = profile.open();
    for width in [1024, 1366, 1920] {
        browser.resize(width, 650);
        browser.click("#sections button:nth-child(2)");
        let labels = browser.texts("#timeline text:not(.frame)");
        let figures: Vec<u64> = labels
            .iter()
            .filter(|it| it.starts_with(char::is_numeric))
            .map(|it| figure(it))
            .collect();
        assert_eq!(figures, [0, work.div_ceil(2), work, 0, waiting]);

        // Where a bar reaches between the lines of its axis, and where it lies between frame numbers.
        let reading = browser.eval(
            "(() => {
                const rules = all('#timeline line').map((it) => box(it).top);
                const reach = (bar, [zero, top]) => (zero - box(bar).top) / (zero - top);
                const [first, last] = [all('text.frame')[1], all('text.frame')[2]].map((it) =>
                    [+it.getAttribute('x'), +it.textContent.replace(',', '')]);
                const worst = one('#timeline .worst');
                const middle = worst.x.baseVal.value + worst.width.baseVal.value / 2;
                const reaches = (selector) => all(selector).map((it) => reach(it, rules.slice(3, 5)));
                return {
                    width: box(worst).width, reach: reach(worst, [rules[0], rules[2]]),
                    frame: first[1] + (middle - first[0]) * (last[1] - first[1]) / (last[0] - first[0]),
                    most: reaches('.waiting.most'), mean: reaches('.waiting:not(.most)'),
                };
            })()",
        );
        let is_near = |value: &Value, to: f64, by: f64| (value.as_f64().unwrap() - to).abs() <= by;
        assert!(reading["width"].as_f64().unwrap() > 2.9, "{reading}");
        assert!(is_near(&reading["reach"], 1.0, 0.02) && is_near(&reading["frame"], 3333.0, 12.0));
        for (kind, reach) in [("most", 1.0), ("mean", 0.5)] {
            let bars = reading[kind].as_array().unwrap();
            assert!(
                bars.len() > 150 && bars.iter().all(|it| is_near(it, reach, 0.04)),
                "{reading}"
            );
        }
        browser.assert("inView(one('#worst-label'))");
        assert!(browser.text("#worst-label").contains("frame 3,333"));
    }
    browser.click("#timeline .worst");
    assert_eq!(browser.text("#view-note"), "Only the work of frame 3,333");
}

#[test]
#[ignore = "needs Chromium"]
fn the_worst_bar_and_its_button_show_that_frame_everywhere() {
    let browser = GAME.open();
    let worst = &GAME.json["frames"]["worst"];
    let costs = |list: &Value| {
        ["self_cycles", "total_cycles"]
            .map(|it| entry(list, "Textures.paintRuns")[it].as_u64().unwrap())
    };
    for way in ["#timeline .worst", "#views button:last-child", "#worst-label"] {
        browser.click("#views button:first-child");
        browser.click(&function_row("Textures.paintRuns"));
        assert_eq!(heading_figures(&browser), costs(&GAME.json["functions"]));

        browser.click(way);
        let [own, total] = costs(&worst["functions"]);
        assert_eq!(heading_figures(&browser), [own, total], "{way}");
        assert_eq!(own_column(&browser, 1).iter().sum::<u64>(), own);
        let words = browser.texts("#assembly tr:not([class]) td:first-child");
        assert_eq!(words.iter().map(|it| figure(it)).sum::<u64>(), total);
        let share = format!("{:.1}%", 100.0 * own as f64 / worst["work"].as_f64().unwrap());
        assert_eq!(browser.text("#functions .chosen td:nth-child(2)"), share);
        let ran = browser.texts("#functions tr:not(.cold) td.text");
        assert_eq!(ran.len(), worst["functions"].as_array().unwrap().len());
        assert_eq!(ran[0], worst["functions"][0]["name"]);
        assert_eq!(browser.text("#functions [data-function='Game.draw'] td:nth-child(4)"), "1");
    }
    browser.click(&function_row("Output.init"));
    assert!(browser.text("#reason").contains(&format!("no work in frame {}", worst["number"])));
}

#[test]
#[ignore = "needs Chromium and ../shared"]
fn in_pong_work_is_shaded_and_total_means_one_thing() {
    let pong = Scratch::copy_of(&shared("course/11/Pong"));
    let profile = Profile::of(&pong, "profile . --keys 0:30,130:10,0:10 --clock 1000000");
    let run = entry(&profile.json["functions"], "PongGame.run");
    let [total, waiting] = ["total_cycles", "waiting_cycles"].map(|it| run[it].as_u64().unwrap());
    let browser = profile.open();
    browser.click(&function_row("PongGame.run"));
    for (view, expected) in [(1, total - waiting), (2, total)] {
        browser.click(&format!("#views button:nth-child({view})"));
        assert_eq!(heading_figures(&browser)[1], expected);
        assert_eq!(own_column(&browser, 2).iter().sum::<u64>(), expected);
        let whole = figure(browser.text("#functions-note").split(' ').nth(1).unwrap());
        let share = format!("{:.1}%", 100.0 * expected as f64 / whole as f64);
        assert_eq!(browser.text("#functions .chosen td:nth-child(3)"), share);
        assert!(browser.text("#flame .chosen").ends_with(&share));

        let shades = "all('#source tr.own[tabindex]').map((it) =>
            [it.lastChild.textContent, +(it.style.backgroundColor.match(/([\\d.]+)\\)/)?.[1] ?? 0)])";
        let shades: Vec<(String, f64)> = serde_json::from_value(browser.eval(shades)).unwrap();
        let shade = |code: &str| shades.iter().find(|(text, _)| text.contains(code)).unwrap();
        assert!(shade("moveBall").1 > 0.3 && shade("bat.move").1 > 0.2, "{shades:?}");
        assert!(shade("Sys.wait").1 < 0.1 && shade("Sys.wait").0.ends_with(" waiting"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_function_with_no_cycles_to_show_gives_the_reason() {
    let browser = GAME.open();
    let functions = GAME.json["functions"].as_array().unwrap();
    let folded = functions.iter().find(|it| it["rom_words"] == 0 && it["total_cycles"] == 0);
    let folded = folded.unwrap()["name"].as_str().unwrap();
    for (name, reason) in [
        (folded, "Folded away"),
        ("Math.divide", "tuned assembly"),
        ("Math.multiply", "tuned assembly"),
        ("Sys.delay", "All its cycles are waiting"),
        ("Sys.error", "It never ran"),
        ("(table reader)", "no source"),
    ] {
        browser.click(&function_row(name));
        assert!(browser.text("#reason").contains(reason), "{name}: {}", browser.text("#reason"));
        browser.assert("inView(one('#reason')) && one('#assembly td').textContent.length > 0");
        if let Some((_, method)) = name.split_once('.') {
            assert!(browser.text("#source .declaration").contains(&format!(" {method}(")));
        }
    }
    browser.click(&function_row("Textures.paintRuns"));
    assert_eq!(browser.text("#reason"), "");
    drop(browser);

    let table: String = (0..200).map(|at| format!("let t[{at}] = {};\n", at * at % 977)).collect();
    let scratch = Scratch::with_main(&format!(
        "var Array t; let t = 16384;\n{table}do Output.printInt(t[9] / t[3]);"
    ));
    let browser = Profile::of(&scratch, "profile . -Os").open();
    browser.click(&function_row("Main.main"));
    assert!(
        browser.text("#reason").contains("rolled into one loop"),
        "{}",
        browser.text("#reason")
    );
    drop(browser);

    // The book's mapping compiles the Jack code as it stands.
    let browser = Profile::of(&scratch, "profile . -O0").open();
    browser.click(&function_row("Math.divide"));
    assert_eq!(browser.text("#reason"), "");
}

#[test]
#[ignore = "needs Chromium"]
fn the_rom_key_has_every_class_in_a_colour_of_its_own() {
    let mut sizes = BTreeMap::new();
    for function in GAME.json["functions"].as_array().unwrap() {
        let class =
            function["name"].as_str().unwrap().split_once('.').map_or("(compiler)", |it| it.0);
        *sizes.entry(class.to_owned()).or_insert(0) += function["rom_words"].as_u64().unwrap();
    }
    sizes.retain(|_, words| *words > 0);
    assert!(sizes.len() > 30);
    let browser = GAME.open();
    let keys = browser.texts("#rom-key button");
    let shown = keys.iter().map(|it| it.split_once(' ').unwrap());
    assert_eq!(
        shown.map(|(class, words)| (class.to_owned(), figure(words))).collect::<BTreeMap<_, _>>(),
        sizes
    );

    let miscoloured = "all('#rom .block').filter((block) => block.style.background !== all('#rom-key button')
        .find((it) => it.textContent.startsWith(`${block.dataset.class} `)).firstChild.style.background)";
    assert_eq!(browser.eval(miscoloured), json!([]));

    // The browser converts to Oklab, where 0.02 is just noticeable.
    let colours = "all('#rom-key .swatch').map((it) => {
        it.style.color = `oklab(from ${it.style.background} l a b)`;
        return getComputedStyle(it).color.slice(6, -1).split(' ').map(Number);
    })";
    let colours: Vec<[f64; 3]> = serde_json::from_value(browser.eval(colours)).unwrap();
    for (at, a) in colours.iter().enumerate() {
        for (b, key) in colours[..at].iter().zip(&keys) {
            let distance = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
            assert!(distance > 0.09, "{key} and {} are {distance} apart", keys[at]);
        }
    }
}
