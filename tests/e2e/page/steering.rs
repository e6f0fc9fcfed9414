//! Finding one's way: keys, zoom, and windows of each size.

use serde_json::json;

use super::browser::{Browser, DOWN, END, ENTER, ESCAPE, LEFT, RIGHT, UP};
use super::{GAME, Profile, figure, flame_box, function_row};
use crate::common::Scratch;

fn focused_function(browser: &Browser) -> String {
    browser.eval("document.activeElement.dataset.function").as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_chosen(browser: &Browser, name: &str) {
    assert!(browser.text("#source-name").starts_with(&format!("{name} in ")), "{name}");
    assert_eq!(browser.texts("#functions [aria-selected=true] .text"), [name]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_keys_choose_and_zoom_in_the_flame_graph() {
    let browser = GAME.open();
    browser.tab_to("#flame button");
    browser.press(&[DOWN; 7]);
    assert_eq!(focused_function(&browser), "Display.paintStrip");
    browser.press(&[RIGHT, ENTER]);
    assert_chosen(&browser, "Strip.write");
    browser.press(&[LEFT, UP, ENTER]);
    assert_chosen(&browser, "Display.draw");
    browser.press(&[DOWN, '+']);
    assert_eq!(browser.text("#trail b"), "Display.paintStrip");
    browser.press(&['-']);
    assert_eq!(browser.text("#trail b"), "Display.draw");
    browser.press(&[ESCAPE]);
    browser.assert("one('#trail').hidden && inView(document.activeElement)");
    assert_eq!(focused_function(&browser), "Display.paintStrip");
}

#[test]
#[ignore = "needs Chromium"]
fn the_keys_sort_and_choose_functions_and_lines() {
    let browser = GAME.open();
    let calls = || -> Vec<u64> {
        browser.texts("#functions td:nth-child(4)").iter().map(|it| figure(it)).collect()
    };
    browser.tab_to("#functions th:nth-child(4) button");
    browser.press(&[ENTER]);
    assert!(calls().iter().rev().is_sorted() && !calls().is_sorted());
    assert_eq!(browser.texts("#functions [aria-sort=descending]"), ["calls"]);
    browser.press(&[ENTER]);
    assert!(calls().is_sorted());

    browser.tab_to("#functions th:nth-child(2) button");
    browser.press(&[ENTER]);
    browser.tab_to("#functions tbody tr");
    browser.press(&[END]);
    browser.assert("document.activeElement === one('#functions tbody').lastChild");
    browser.assert("inView(document.activeElement)");
    browser.tab_to("#functions th:nth-child(2) button");
    browser.press(&[ENTER, ENTER]);
    browser.tab_to("#functions tbody tr");
    browser.press(&[DOWN, DOWN, DOWN, UP, ENTER]);
    assert_chosen(&browser, &browser.texts("#functions td.text")[2]);

    browser.tab_to("#source tr.own");
    browser.press(&[DOWN, ENTER]);
    let line = browser.text("#source tr:focus[aria-selected=true] .place");
    assert_eq!(browser.text("#assembly-name"), format!("Assembly of line {line}"));
    browser.press(&[ENTER]);
    assert_eq!(browser.text("#assembly-name"), "Assembly");
    browser.tab_to("#assembly-panel .pane");
}

#[test]
#[ignore = "needs Chromium"]
fn the_keys_reach_the_frames_the_rom_and_the_divider() {
    let browser = GAME.open();
    let worst = GAME.json["frames"]["worst"]["number"].as_u64().unwrap();
    browser.tab_to("#timeline");
    browser.press(&[LEFT]);
    assert!(browser.text("#frames-reading").starts_with(&format!("Frame {}:", worst - 1)));
    browser.press(&[ENTER]);
    assert_eq!(browser.text("#views [aria-pressed=true]"), "Worst frame");

    browser.tab_to("#rom-key button");
    browser.press(&[RIGHT, ENTER]);
    let class = browser.text("#rom-key :focus").split(' ').next().unwrap().to_owned();
    let undimmed = "[...new Set(all('#rom .block:not(.dim)').map((it) => it.dataset.class))]";
    assert_eq!(browser.eval(undimmed), json!([class]));

    let height = || browser.eval("one('#source-panel').offsetHeight").as_i64().unwrap();
    let before = height();
    browser.tab_to("#divider");
    browser.press(&[UP]);
    assert_eq!(height(), before + 40);
    browser.drag_down("#divider", -100);
    assert!(height().abs_diff(before + 140) <= 1);
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_in_the_tables_is_cut_at_any_width() {
    let browser = GAME.open();
    // Text that leaves its pane, or whose cell does; and panes that scroll sideways.
    let cut = "all('.pane').flatMap((pane) => [pane, ...pane.querySelectorAll('td, th')].filter((it) =>
        it.scrollWidth > it.clientWidth || it !== pane && box(it).right > box(pane).left + pane.clientWidth + 1
    )).map((it) => it.textContent.slice(0, 80))";
    let broken_instructions = "all('#assembly td.text').filter((it) => it.textContent.includes('=')
        && it.offsetHeight > 20).length";
    for name in ["Textures.paintRuns", "Math.divide", "Game.play"] {
        browser.click(&function_row(name));
        for width in [1024, 1100, 1249, 1250, 1280, 1366, 1920] {
            browser.resize(width, 700);
            assert_eq!(browser.eval(cut), json!([]), "{name} at {width}");
            assert_eq!(browser.eval(broken_instructions), 0, "{name} at {width}");
            browser.assert("document.documentElement.scrollWidth === innerWidth");
            browser.assert("one('#source th.text').offsetWidth > 300");
            browser.assert("all('#flame button').every((it) => !it.textContent || it.scrollWidth <= it.clientWidth)");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_zoom_leaves_a_trail_and_labels_keep_the_methods_name() {
    let browser = Browser::open(&GAME.page, 1024, 600);
    let labels = || -> Vec<(String, String)> {
        let labelled = "all('#flame [data-function]').filter((it) => it.textContent)";
        let pairs =
            browser.eval(&format!("{labelled}.map((it) => [it.dataset.function, it.textContent])"));
        serde_json::from_value(pairs).unwrap()
    };
    let whole = labels();
    assert!(whole.iter().any(|(name, label)| !label.starts_with(name)), "none is shortened");
    for (name, label) in whole.iter().filter(|(name, label)| !label.starts_with(name)) {
        let method = name.split_once('.').map_or(name.as_str(), |(_, method)| method);
        assert!(method.starts_with(label.trim_end_matches('…')), "{name} as {label}");
    }

    browser.double_click(&flame_box("Strip.writeBelow"));
    browser.assert("all('#trail > *').every(inView)");
    assert!(
        browser.texts("#trail .link").ends_with(&["Display.draw".into(), "Strip.write".into()])
    );
    assert_eq!(browser.text("#trail b"), "Strip.writeBelow");
    assert!(browser.text(&flame_box("Strip.writeWall")).starts_with("Strip.writeWall "));
    browser.click("#trail .link:last-of-type");
    assert_eq!(browser.text("#trail b"), "Strip.write");
    browser.click("#trail .back");
    assert_eq!(labels(), whole);

    browser.double_click(&flame_box("Walls.paint"));
    assert_ne!(labels(), whole);
    browser.click(&function_row("Band.next"));
    browser.press(&[ESCAPE]);
    assert_eq!(labels(), whole);
}

#[test]
#[ignore = "needs Chromium"]
fn a_chosen_function_is_in_view_and_marked_in_a_short_window() {
    let browser = GAME.open();
    for (width, height) in [(1366, 480), (1024, 420)] {
        browser.resize(width, height);
        for (selector, method) in [
            (flame_box("Strip.write"), " write("),
            (function_row("Band.next"), " next("),
            (function_row("Textures.paintRuns"), " paintRuns("),
        ] {
            browser.click(&selector);
            let own = browser.texts("#source tr.own .text");
            assert!(own[0].contains(method) && own.last().unwrap() == "}", "{own:?}");
            assert_eq!(own.iter().filter(|it| it.starts_with("function ")).count(), 1);
            browser.assert("all('#source tr.own').slice(0, 3).every(inView)");
            browser.assert("inView(one('#source-name')) && inView(one('#functions tr.chosen'))");
            browser.assert("getComputedStyle(one('#source .own .place')).boxShadow !== 'none'");
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_is_one_file_and_a_users_text_stays_text() {
    let markup = "</script><!--<script>document.body.remove()</script><b id=x>";
    let scratch = Scratch::new();
    let main = crate::common::main_class(&format!("do Output.printString(\"{markup}\");"));
    scratch.write("<b id=x>'\"&amp;/Main.jack", main);
    let outcome =
        scratch.hack_with(["profile", "<b id=x>'\"&amp;", "--headless", "--html", "page.html"], "");
    outcome.succeeds();
    let browser = Browser::open(&scratch.read("page.html"), 1366, 650);
    browser.click(&function_row("Main.main"));
    assert!(browser.text("#source").contains(markup));
    assert_eq!(browser.text("h1"), "<b id=x>'\"&amp;");
    browser.assert("all('#x, [src], [href]').length === 0");
    browser.assert("performance.getEntriesByType('resource').length === 0");
}

#[test]
#[ignore = "needs Chromium"]
fn assembly_and_runs_of_no_cycles_have_pages_too() {
    let scratch = Scratch::with_main("do Output.printInt(Keyboard.keyPressed() + 7);");
    scratch.write(
        "asm/Loop.asm",
        "@2\nD=A\n(constructor)\n@constructor\nD=D-1;JGT\n(END)\n@END\n0;JMP\n",
    );
    let browser = Profile::of(&scratch, "profile asm/Loop.asm").open();
    browser.click(&function_row("constructor"));
    assert_eq!(browser.texts("#source tr.own .text"), ["@constructor", "D=D-1;JGT"]);
    browser.assert("one('#frames').hidden");
    drop(browser);
    let browser = Profile::of(&scratch, "profile Main.jack --cycles 0").open();
    browser.click(&function_row("Main.main"));
    assert_eq!(browser.text("#reason"), "It never ran.");
}
