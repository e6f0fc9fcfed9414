//! The computer as an opponent.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::model::Command;
use super::seat::Seat;
use crate::built_in::CLOCK_HZ;
use crate::common::seeds;

const SYMBOLS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

struct Game {
    seat: Seat,
    is_long: bool,
    /// The computer's commands, each with whether it was wrong.
    replies: Vec<(String, bool)>,
    dearest: u64,
}

impl Game {
    fn new(points: u16) -> Game {
        let mut seat = Seat::new(points);
        seat.press(&format!("2Ann\n{points}\n"));
        Game { seat, is_long: false, replies: Vec::new(), dearest: 0 }
    }

    /// From the lobby or from a result. At level 2 it takes the first values of the registers.
    fn start(&mut self, is_long: bool, forbidden: char, registers: Option<[u16; 8]>) {
        if self.verdict().is_some() {
            self.seat.press("<Esc>");
        }
        let length =
            if std::mem::replace(&mut self.is_long, is_long) == is_long { "" } else { "l" };
        let values: String = registers.iter().flatten().map(|it| format!("{it:x}\n")).collect();
        let level = 1 + u8::from(registers.is_some());
        self.seat.press(&format!("{level}{length}p{forbidden}\n{values}"));
        self.replies.clear();
    }

    fn verdict(&self) -> Option<String> {
        let text = self.seat.screen().text();
        text.lines().find(|it| it.contains(" wins: ") || it.contains("A draw")).map(str::to_owned)
    }

    /// Gives the verdict, if this move or the reply ends the duel.
    fn play(&mut self, keys: &str) -> Option<String> {
        let cycles = self.seat.press(&format!("{keys}\n"));
        assert!(cycles < CLOCK_HZ, "a move took {cycles} cycles");
        self.dearest = self.dearest.max(cycles);
        let text = self.seat.screen().text();
        if let Some((_, reply)) =
            text.rsplit_once("Computer: ").filter(|it| !it.1.contains("\nAnn: "))
        {
            let (command, outcome) = reply.split_once('\n').unwrap();
            let is_wrong = outcome.starts_with("Error: ");
            assert!(!is_wrong || outcome.starts_with("Error: forbidden"), "{text}");
            self.replies.push((command.into(), is_wrong));
        }
        self.verdict()
    }

    #[track_caller]
    fn lose(&mut self, most_turns: usize, mut keys: impl FnMut() -> String) {
        let verdict = (0..most_turns).find_map(|_| self.play(&keys()));
        let is_lost = verdict.is_some_and(|it| it.starts_with("Computer wins"));
        assert!(is_lost, "{:?}\n{}", self.replies, self.seat.screen().text());
    }

    fn faults(&self) -> usize {
        self.replies.iter().filter(|it| it.1).count()
    }
}

/// The most turns and faults that it takes against a player who does nothing.
fn worst_case(is_long: bool, registers: Option<[u16; 8]>) -> (usize, usize) {
    let (mut game, mut worst) = (Game::new(100), (0, 0));
    for forbidden in SYMBOLS.chars() {
        game.start(is_long, forbidden, registers);
        game.lose(20, || "nop".into());
        game.seat.shows("Ann's processor holds 105E");
        worst = (worst.0.max(game.replies.len()), worst.1.max(game.faults()));
    }
    println!("dearest move: {} cycles", game.dearest);
    worst
}

#[test]
fn it_goes_round_any_character_that_is_shown() {
    assert_eq!([false, true].map(|is_long| worst_case(is_long, None)), [(2, 0), (5, 0)]);
}

#[test]
fn it_finds_out_any_character_that_is_hidden() {
    let registers = Some([0x9A31, 0xFFFF, 0x7C42, 0x2B6D, 0x8000, 0x55AA, 0xC0DE, 0x3E17]);
    assert_eq!([false, true].map(|is_long| worst_case(is_long, registers)), [(2, 1), (7, 1)]);
}

#[test]
fn until_a_fault_its_moves_do_not_depend_on_the_hidden_character() {
    let mut game = Game::new(100);
    let mut replies = |forbidden| {
        game.start(true, forbidden, Some([0; 8]));
        game.lose(20, || "nop".into());
        game.replies.clone()
    };
    let unhindered = replies('Z');
    for forbidden in SYMBOLS.chars() {
        let hit = unhindered.iter().position(|it| it.0.contains(forbidden));
        let mut expected = unhindered[..hit.map_or(unhindered.len(), |it| it + 1)].to_vec();
        expected.last_mut().unwrap().1 = hit.is_some();
        assert!(replies(forbidden).starts_with(&expected), "{forbidden}");
    }
}

#[test]
fn it_beats_a_random_player() {
    let mut game = Game::new(200);
    for seed in seeds(40) {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let (is_long, forbidden) = (seed & 1 == 1, *SYMBOLS.as_bytes().choose(random).unwrap());
        game.start(is_long, forbidden.into(), (seed & 2 == 2).then(|| random.random()));
        game.lose(60, || {
            let stick =
                format!("<F2>{:x}{}", random.random_range(0..16), random.random_range(0..2));
            let power =
                *["", "", "", "<F1>", &stick, &stick, "<F3>", "<F4>"].choose(random).unwrap();
            power.to_owned() + &Command::random(random, if is_long { 15 } else { !0 }).text(random)
        });
    }
    println!("dearest move: {} cycles", game.dearest);
}

#[test]
fn it_sticks_a_line_against_a_threat_and_clears_against_a_lasting_one() {
    let mut game = Game::new(500);
    game.start(false, 'E', None);
    assert_eq!(game.play("mov ax,105d"), None);
    game.seat.shows("Stuck line 0 at 1");
    assert!(game.play("inc ax").unwrap().starts_with("Computer wins"));

    // No command here has an E, a 1 or a 5, and each keeps the computer from winning.
    game.start(true, 'Z', None);
    let steps = ["mov ax,8", "rol ax,4", "add ax,3", "add ax,ax", "rol ax,4", "nop", "nop", "nop"];
    let powers = steps.map(|step| {
        assert_eq!(game.play(&format!("<F2>01{step}")), None);
        let text = game.seat.screen().text();
        let outcome = text.rsplit_once("Ran on Ann's processor.").unwrap().1;
        outcome.lines().next().unwrap().trim().to_owned()
    });
    let stuck = "Stuck line 0 at 1.";
    assert_eq!(powers, ["", "", "", "", stuck, stuck, "Cleared own registers.", ""]);
}

#[test]
fn it_sees_threats_from_memory_and_from_a_half() {
    let threats = [
        "mov word [0],8; rol word [0],4; add word [0],3; ror word [0],b; sub word [0],2; nop; nop",
        "mov word [0],a; mov ax,d; rol ax,4; add ax,ax; add ax,3",
        "mov ah,8; mov al,6; rol al,4; sub al,2",
    ];
    for steps in threats {
        let mut game = Game::new(999);
        game.start(true, 'Z', None);
        steps.split(';').for_each(|step| assert_eq!(game.play(&format!("<F2>01{step}")), None));
        game.seat.shows("Stuck line 0 at 1.\nF1 Clear");
    }
}

/// A stuck top line keeps it from any way, so that it searches again with fewer suspects.
#[test]
fn it_moves_within_a_second_however_it_is_hindered() {
    let mut game = Game::new(999);
    for forbidden in "MOVAHLSXDRI145E".chars() {
        game.start(true, forbidden, Some([0x8810; 8]));
        if (0..4).all(|_| game.play("<F2>f1nop").is_none()) {
            game.seat.press("<Esc>y");
        }
    }
    println!("dearest move: {} cycles", game.dearest);
}
