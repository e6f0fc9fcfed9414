//! Two real ROMs on a wire in memory, where messages can be crossed and changed at will.

use hack_devices::Loss;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::games::{chat_and_refusal, level_one, level_two, to_the_lobby};
use super::model::{Command, Processor, values_in};
use super::seat::{ANN, BOB, Pair, Table};
use crate::common::seeds;

const BROKEN: &str = "The other computer has broken the rules.";

fn met(points: u16) -> Pair {
    let mut pair = Pair::new([1, 2]);
    pair.meet(points);
    pair
}

#[test]
fn they_chat_and_duel_at_both_levels() {
    let pair = &mut met(50);
    chat_and_refusal(pair);
    level_one(pair);
    level_two(pair);
}

#[test]
fn a_name_and_points_are_asked_for_until_they_are_right() {
    let mut pair = Pair::new([1, 2]);
    pair.press(ANN, "1");
    for name in ["", "  ", "4th"] {
        pair.press(ANN, &format!("{name}\n"));
        pair.shows(ANN, "A name starts with a letter.");
    }
    pair.press(ANN, " Ann of Green Gables\n");
    for points in ["", "0", "-1", "1e2"] {
        pair.press(ANN, &format!("{points}\n"));
        pair.shows(ANN, "Give a number from 1 to 999.");
    }
    pair.press(ANN, "7\n");
    pair.shows(ANN, "Waiting for the other player");
    pair.press(BOB, "1B\n999\n");
    pair.shows(BOB, "Ann of Green G is here.");
    pair.both_show("You each start with 7 points");
}

#[test]
fn a_duel_also_ends_by_points_in_a_draw_or_by_resigning() {
    let pair = &mut met(4);
    pair.start("p", ["z\n", "z\n"]);
    pair.play(ANN, "<F4>mov ax,105e", "Ran on both");
    pair.both_show("A draw: both processors hold 105E.");
    to_the_lobby(pair);

    pair.start("p", ["z\n", "z\n"]);
    pair.play(ANN, "<F2>00nop", "Ran on");
    pair.play(BOB, "nop", "Ran on");
    pair.press(ANN, "<F2>");
    pair.shows(ANN, "That power would take your last point.");
    pair.play(ANN, "x", "Error");
    pair.play(BOB, "nop", "Ran on");
    pair.play(ANN, "y", "Error");
    pair.both_show("Bob wins: Ann has no points left.");
    to_the_lobby(pair);

    pair.start("p", ["z\n", "z\n"]);
    pair.press(BOB, "<Esc>n<Esc>y");
    pair.press(ANN, "nop\n");
    pair.both_show("Ann wins: Bob has resigned.");
}

#[test]
fn clearing_works_once() {
    let pair = &mut met(100);
    pair.start("p", ["z\n", "z\n"]);
    pair.play(ANN, "<F1>nop", "Ran on");
    pair.press(ANN, "<F1>");
    pair.shows(ANN, "only once");
    pair.has(ANN, "Clear: used");
}

#[test]
fn invitations_that_cross_end_alike_on_both_sides() {
    let crossed = |seeds, keys: [&str; 2]| {
        let mut pair = Pair::new(seeds);
        pair.meet(9);
        pair.press(ANN, keys[ANN]);
        pair.press(BOB, keys[BOB]);
        pair.settle();
        pair.0.map(|seat| seat.screen().text().lines().last().unwrap().to_owned())
    };
    let waits = "Your invitation waits for an answer.  Esc takes it back.";
    assert!(crossed([1, 2], ["c", "c"]).iter().all(|it| it.contains("Esc ends the chat")));
    assert_eq!(
        crossed([1, 2], ["c", "2p"]),
        ["Bob invites you to a duel at level 2. Y or N?", waits]
    );
    let [one, other] =
        [[1, 2], [2, 1]].map(|seeds| crossed(seeds, ["p", "lp"]).map(|it| it == waits));
    assert!(one[ANN] != one[BOB] && other == one.map(|it| !it));
    assert!(crossed([1, 1], ["p", "p"]).iter().all(|it| it.contains("Try again")));

    let mut pair = met(9);
    pair.press(ANN, "p");
    pair.shows(BOB, "Y or N?");
    pair.press(ANN, "<Esc>");
    pair.press(BOB, "yz\n");
    pair.shows(BOB, "Ann has called the duel off.");
    pair.press(BOB, "<Esc>");
    pair.both_show("Invite to play");
}

#[test]
fn the_chat_scrolls() {
    let mut pair = met(9);
    pair.press(ANN, "c");
    pair.press(BOB, "c");
    pair.settle();
    for line in 1..=60 {
        pair.press(ANN, &format!("line {line}\n"));
        pair.settle();
    }
    pair.shows(BOB, "Chat with Ann\nAnn: line 42\n");
    pair.press(BOB, "<PageUp><PageUp><PageUp>");
    pair.shows(BOB, "More below\nAnn: line 13\n");
    pair.press(BOB, &format!("{}\n", "x".repeat(70)));
    pair.both_show(&format!("Ann: line 60\nBob: {}\n", "x".repeat(56)));
}

#[test]
fn a_partner_may_leave_or_be_reset_and_come_back_but_a_lost_link_stays_lost() {
    let pair = &mut met(9);
    pair.press(BOB, "<Esc>");
    pair.shows(ANN, "Bob has left.");
    pair.press(BOB, "1Bob\n8\n");
    pair.both_show("You each start with 8 points");
    pair.start("p", ["z\n", "z\n"]);
    pair.0[BOB].session.reset();
    pair.press(ANN, "nop\n");
    pair.settle();
    pair.press(BOB, "1Cy\n5\n");
    pair.shows(ANN, "Ann wins: Bob has left.");
    pair.press(ANN, "<Esc>");
    pair.both_show("You each start with 5 points");

    pair.0[ANN].wire.lock().lose(Loss::Quit);
    pair.shows(ANN, "The link is lost. Esc leaves.");
    pair.press(ANN, "p<Esc>1Ann\n9\n");
    pair.shows(ANN, "The link is lost.");
}

#[test]
fn a_move_crosses_as_its_codes() {
    let pair = &mut met(999);
    pair.start("p", ["z\n", "z\n"]);
    let names =
        "mov nop clc inc dec shl shr push pop ror rol rcr rcl sar mul div imul idiv add sub";
    let of_commands =
        names.split(' ').zip("0123456789abcdefghij".chars()).map(|(name, code)| match code {
            '1' | '2' => (name.to_owned(), format!("{code}--"), 0, 2),
            '3' | '4' | '7' | '8' | 'e'..='h' => (format!("{name} bx"), format!("{code}K-"), 0, 2),
            _ => (format!("{name} byte [bx],c1"), format!("{code}R#"), 0xC1, 1),
        });
    let places = "ax bx cx dx si di sp bp ah al bh bl ch cl dh dl [si] [di] [bx]".split(' ');
    let places = places.map(str::to_owned).chain((0..16).map(|it| format!("[{it:02x}]")));
    let of_operands =
        places.zip("IKMOACEGabcdefghBDRijklmnopqrstuvwx".chars()).map(|(name, code)| {
            let (other, other_code, size) =
                if name.ends_with(['h', 'l']) { ("al", 'b', 1) } else { ("ax", 'I', 2) };
            (format!("mov {other},{name}"), format!("0{other_code}{code}"), 0, size)
        });
    for (turn, (text, codes, number, size)) in of_commands.chain(of_operands).enumerate() {
        pair.press(turn % 2, &format!("{text}\n"));
        let words = pair.intercept(turn % 2);
        let head = [u16::from(b'M') * 256 + text.len() as u16 + 12, 0, 32, 0, text.len() as u16];
        let letters = text.bytes().chain(codes.bytes()).map(u16::from);
        let expected = Vec::from_iter(head.into_iter().chain(letters).chain([0, number, size]));
        assert_eq!(words[..words.len() - 2], expected, "{text}");
        pair.deliver(1 - turn % 2, &words);
    }
    pair.shows(BOB, "Your turn");
}

#[test]
fn no_changed_word_of_a_move_is_believed() {
    let pair = &mut met(20);
    let mut words_changed = 0;
    for at in 0.. {
        pair.start("p", ["z\n", "z\n"]);
        pair.press(ANN, "<F2>31add al,5\n");
        let mut words = pair.intercept(ANN);
        let Some(word) = words.get_mut(at) else { break };
        *word = word.wrapping_sub(1);
        words_changed += 1;
        pair.deliver(BOB, &words[..words.len() - usize::from(at == 0)]);
        let screen = pair.shows(BOB, "Esc leaves.").text();
        assert!(screen.contains(BROKEN) || screen.contains("disagree"), "{screen}");
        pair.shows(ANN, "Bob has left.");
        pair.press(ANN, "<Esc>");
        pair.press(BOB, "<Esc>1Bob\n20\n");
        pair.both_show("You each start with 20 points");
    }
    assert_eq!(words_changed, 21);
}

#[test]
fn what_could_not_have_been_typed_is_refused() {
    let message = |kind: u8, bytes: &[u8]| {
        let head = u16::from(kind) * 256 + bytes.len() as u16;
        Vec::from_iter([head].into_iter().chain(bytes.iter().map(|&it| it.into())))
    };
    let nop = |head: &[u8]| message(b'M', &[head, b"\x03nop1--\0\0\x02\0\0"].concat());
    let setup = |ban: u8, ax: [u8; 2]| message(b'S', &[&[ban][..], &ax, &[0; 14]].concat());
    let cases = [
        ("", vec![7]),
        ("", vec![u16::MAX]),
        ("", message(b'Z', b"")),
        ("", message(b'Y', b"")),
        ("", message(b'I', b"\x02\0\0")),
        ("", message(b'T', b"\x02a\x07")),
        ("", message(b'T', b"\x01ab")),
        ("", message(b'T', &[&[57][..], &[b'a'; 57]].concat())),
        ("", message(b'T', &[0; 200])),
        ("", message(b'E', b"\x01\0\0\x03\xE8\x01A")),
        ("", message(b'E', b"\x01\0\0\0\x09\x019")),
        ("", setup(b'Z', [0, 0])),
        ("", nop(b"\0\x20\0")),
        ("p", setup(b'!', [0, 0])),
        ("p", setup(b'Z', [0, 1])),
        ("2p", setup(b'Z', [0x10, 0x5E])),
        ("pz\n", nop(b"\x01\x20\0")),
        ("pz\n", nop(b"\0\x20\x01")),
        ("pz\n", nop(b"\x02\x20\0")),
        ("pz\n", nop(b"\x05\x20\0")),
        ("pz\nnop\n", nop(b"\0\x20\0")),
    ];
    for (keys, words) in cases {
        let mut pair = met(30);
        if let Some((lobby, later)) = keys.split_once('p') {
            pair.press(ANN, &format!("{lobby}p"));
            pair.settle();
            pair.press(BOB, "yz\n");
            for line in later.split_inclusive('\n') {
                pair.settle();
                pair.press(ANN, line);
            }
        }
        pair.settle();
        pair.deliver(BOB, &words);
        assert!(pair.0[BOB].screen().text().contains(BROKEN), "{keys:?} {words:?}");
    }
    let mut pair = met(30);
    pair.deliver(BOB, &message(b'H', b"\x02"));
    pair.shows(BOB, "The other computer has another version.");
}

#[test]
fn random_duels_agree_with_a_model() {
    let pair = &mut met(999);
    pair.start("p", ["z\n", "z\n"]);
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    let (mut models, mut points, mut stuck) = (<[Processor; 2]>::default(), [999; 2], None);
    for side in [ANN, BOB].repeat(150) {
        let (command, line) =
            (Command::random(random, u16::MAX), (random.random_range(0..16), random.random()));
        let stick = format!("<F2>{:x}{}", line.0, u8::from(line.1));
        let (other, powers) =
            (1 - side, [("", 0), (&stick, 2), (&stick, 2), ("<F3>", 5), ("<F4>", 3)]);
        let (power, cost) = *powers.choose(random).unwrap();
        pair.press(side, &format!("{power}{}\n", command.text(random)));
        let is_run_on = |it| cost == 3 || it == if cost == 5 { side } else { other };
        let after = [ANN, BOB].map(|it| {
            let model = Processor { stuck, ..models[it].clone() };
            if is_run_on(it) { model.after(&command) } else { Some(model) }
        });
        stuck = None;
        if let [Some(ann), Some(bob)] = after {
            (models, stuck) = ([ann, bob], (cost == 2).then_some(line));
            points[side] -= cost;
        } else {
            points[side] -= 1;
        }
        let screen = pair.shows(other, "Your turn");
        for player in [ANN, BOB] {
            let expected = [vec![points[player].to_string()], models[player].values()].concat();
            assert_eq!(
                values_in(&screen.panel(player == other))[..26],
                expected,
                "{}",
                screen.text()
            );
        }
    }
}

/// Whatever is pressed, and however late the words cross, neither side finds the other at fault.
#[test]
fn random_keys_never_put_the_two_out_of_step() {
    let keys = [
        "p",
        "p",
        "c",
        "y",
        "y",
        "y",
        "n",
        "2",
        "1",
        "l",
        "<Esc>",
        "<Esc>y",
        "\t",
        "z\n",
        "z\n",
        "\n\n\n\n",
        "<Delete>nop\n",
        "<Delete>mov ax,105e\n",
        "<F1>",
        "<F2>01",
        "<F3>",
        "<F4>",
    ];
    let mut screens = std::collections::BTreeSet::new();
    for seed in seeds(6) {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut pair = met(40);
        for _ in 0..400 {
            let side = random.random_range(0..2);
            let text = pair.0[side].screen().text();
            assert!(!text.contains("Esc leaves"), "seed {seed}:\n{text}");
            screens.extend(
                ["Chat with", "Your turn", "wins", "has left"]
                    .into_iter()
                    .filter(|it| text.contains(it)),
            );
            pair.press(
                side,
                match () {
                    _ if text.contains("The practice bench") => "1Ann\n40\n",
                    _ => keys.choose(random).unwrap(),
                },
            );
            if random.random_bool(0.6) {
                let words = pair.intercept(side);
                pair.deliver(1 - side, &words);
            }
        }
    }
    assert_eq!(screens.len(), 4);
}
