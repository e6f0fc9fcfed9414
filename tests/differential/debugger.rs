//! The debugger's motions, in both directions, against a trace of every step.

use std::collections::HashMap;

use hack_debugger::{Cause, Debugger, Host, Motion, Prompt, Reply};
use hack_devices::{Palette, Setup};
use hack_driver::{Build, Executable, Project};
use hack_generator::Program;
use hack_machine::Machine;
use hack_run::{Input, Options, Session, Status};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::common::{OS, seeds};
use crate::vm_code;

/// Far enough for a few snapshots.
const LONGEST_RUN: u64 = 2_500_000;

fn session(code: &Executable, input: Input, cycle_limit: Option<u64>, strict: bool) -> Session {
    let (devices, clock_hz) = (Some(Setup::bare(25_000_000)), 25_000_000);
    let options = Options { input, devices, clock_hz, cycle_limit, strict, ..Default::default() };
    Session::new(code, options).unwrap()
}

fn work(debugger: &mut Debugger, session: &mut Session, slice: u64) -> Cause {
    std::iter::repeat_with(|| debugger.work(session, slice, false)).flatten().next().unwrap()
}

#[derive(Clone, Copy)]
struct Moment {
    position: u32,
    depth: usize,
    is_waiting: bool,
    watched: u16,
}

/// The state at each cycle of a run in which nothing stops.
fn trace(mut session: Session, watched: u16) -> Vec<Moment> {
    let mut moments = Vec::new();
    loop {
        let vm = session.machine().vm().unwrap();
        let (position, depth, is_waiting) = (vm.position(), vm.depth(), vm.waiting() > 0);
        let moment = Moment { position, depth, is_waiting, watched: vm.cell(watched) };
        moments.resize(vm.cycles() as usize + 1, moment);
        if session.end().is_some() {
            return moments;
        }
        session.run(1, false, &mut ());
    }
}

/// Where `motion` ends, by its plain definition. `depth` is that of the call that it starts in.
fn expected(
    moments: &[Moment],
    (now, depth): (usize, usize),
    (motion, is_reverse): (&Motion, bool),
    is_line: impl Fn(u32) -> bool,
    breakpoints: &[u32],
    is_watched: bool,
) -> usize {
    let cycles: Box<dyn Iterator<Item = usize>> =
        if is_reverse { Box::new((0..now).rev()) } else { Box::new(now + 1..moments.len()) };
    let (mut lowest, mut last) = (depth, now);
    for cycle in cycles {
        let it = moments[cycle];
        lowest = lowest.min(it.depth);
        let is_reached = match motion {
            Motion::Step { .. } => is_line(it.position),
            Motion::Next => is_line(it.position) && it.depth == lowest,
            Motion::Finish => it.depth < depth,
            Motion::Instruction => !it.is_waiting,
            _ => false,
        };
        let has_changed = is_watched && it.watched != moments[last].watched;
        last = cycle;
        if is_reached || has_changed || breakpoints.contains(&it.position) {
            break;
        }
    }
    last
}

fn wander(seed: u64) {
    let (program, mut build) = (Program::generate(seed), Build::new(&OS));
    let code = Executable::Vm(vm_code(&program, &mut build).unwrap());
    let start = |limit| session(&code, Input::Keys(program.keys().collect()), Some(limit), false);
    let mut random = StdRng::seed_from_u64(seed);
    let watched = random.random_range(16..24);
    let moments = trace(start(LONGEST_RUN), watched);
    let mut session = start(LONGEST_RUN);
    let mut debugger = Debugger::new(&code, build.sources.clone(), &mut session, false);
    let steps = debugger.code().steps.clone();
    let is_users = |at| debugger.code().function_at(at).is_some_and(|it| !it.is_system);
    let is_users: Vec<bool> = (0..=steps.len() as u32).map(is_users).collect();
    let is_stop = |at: u32| steps.get(at as usize).is_some_and(|step| step.is_stop);
    let mut lines: Vec<u32> = moments.iter().map(|moment| moment.position).collect();
    lines.retain(|&at| is_stop(at) && is_users[at as usize]);
    let (mut breakpoints, mut is_watched, mut is_in_system) = (Vec::new(), false, false);

    for turn in 0..120 {
        match (turn % 30, lines.choose(&mut random)) {
            (0, _) => {
                let numbers: Vec<u32> = debugger.points().iter().map(|it| it.number).collect();
                numbers.into_iter().for_each(|number| debugger.delete(number));
                (breakpoints, is_watched) = (Vec::new(), false);
            }
            (1 | 12, Some(&line)) => {
                debugger.add_break(&session, &format!("*{line}"), None).unwrap();
                breakpoints.push(line);
            }
            (20, _) => {
                is_watched = debugger.add_watch(&session, &format!("RAM[{watched}]"), None).is_ok()
            }
            _ => {}
        }
        let step = Motion::Step { into_system: false };
        let (next, others) =
            (Motion::Next, [Motion::Continue, Motion::Finish, Motion::Instruction]);
        let motions = [&[step.clone(), step.clone(), next.clone(), next][..], &others].concat();
        let (motion, is_reverse) = (motions.choose(&mut random).unwrap(), random.random_bool(0.4));
        let (now, frames) = (session.machine().cycles() as usize, debugger.frames());
        if *motion == Motion::Finish && frames.len() < 2 {
            continue;
        }
        let is_outside = !is_in_system && !is_users[(frames[0].position as usize).min(steps.len())];
        let meant = if *motion == Motion::Next && is_outside { &step } else { motion };
        let is_line = |at: u32| is_stop(at) && (is_in_system || is_users[at as usize]);
        let from = (now, frames.len());
        let expected =
            expected(&moments, from, (meant, is_reverse), is_line, &breakpoints, is_watched);
        let cause = if is_reverse {
            debugger.go_back(&mut session, motion.clone(), 1, &mut || false).unwrap()
        } else {
            debugger.go(&session, motion.clone(), 1).unwrap();
            work(&mut debugger, &mut session, random.random_range(1_000..2_000_000))
        };
        let story =
            format!("seed {seed}, turn {turn}: {motion:?} {is_reverse} from {now}: {cause:?}");
        assert_eq!(session.machine().cycles() as usize, expected, "{story}");
        is_in_system = matches!(cause, Cause::Reached | Cause::Returned(_))
            && (is_in_system || *motion != Motion::Finish)
            && !is_users[(session.machine().position() as usize).min(steps.len())];
        if turn % 10 == 0 {
            let mut plain = start(expected as u64);
            while plain.run(u64::MAX, false, &mut ()) == Status::Running {}
            assert!(plain.machine().ram() == session.machine().ram(), "{story}");
        }
    }
}

#[test]
fn every_motion_ends_where_a_trace_of_all_steps_says() {
    seeds(24).into_par_iter().for_each(wander);
}

/// Takes keys, the time and chance, colours the screen, and makes and frees blocks.
const RESTLESS: &str = "class Main {
    static int sum, turn;
    function void main() {
        var Array block;
        while (turn < 150) {
            let block = Array.new(1 + Random.below(40));
            let block[0] = Clock.millis();
            let sum = (sum * 31) + block[0] + Keyboard.keyPressed();
            do Memory.poke(16384 + turn, sum);
            do Palette.set(sum & 4095, turn);
            if (sum & 1) { do block.dispose(); }
            do Sys.wait(150);
            do Clock.waitUntil(Clock.millis() + 2);
            let turn = turn + 1;
        }
        return;
    }
}";

/// The run is long enough for snapshots to be dropped.
fn revisit(is_checked: bool) {
    let mut build = Build::new(&OS);
    let project = Project::of_texts([("Main.jack", RESTLESS)]);
    let code = build.load(&project, &mut |_| Err("no assets".into())).unwrap();
    let mut session = session(&code, Input::Live, None, is_checked);
    let mut debugger = Debugger::new(&code, build.sources.clone(), &mut session, false);
    let mut random = StdRng::seed_from_u64(is_checked.into());
    let mut seen: HashMap<u16, (u64, Vec<u16>, Palette, Reply)> = HashMap::new();
    let (mut turn, mut revisits) = (None, 0);
    for round in 0..60 {
        let target =
            if round == 0 { 149 } else { *[0, 9, 50, 90, 120, 149].choose(&mut random).unwrap() };
        let condition = format!("turn = {target}");
        let number = debugger.add_break(&session, "14", Some(&condition)).unwrap().number;
        if Some(target) > turn {
            debugger.go(&session, Motion::Continue, 1).unwrap();
            work(&mut debugger, &mut session, 1 << 24);
        } else if Some(target) < turn {
            debugger.go_back(&mut session, Motion::Continue, 1, &mut || false).unwrap();
        }
        debugger.delete(number);
        turn = Some(target);
        let mut obey = |line: &str, debugger: &mut Debugger| {
            let host = Host { is_interrupted: &mut || false, save: &|_, _| Ok(()) };
            Prompt::default().obey(line, debugger, &mut session, host).unwrap()
        };
        assert_eq!(obey("print turn", &mut debugger), Reply::Text(format!("turn = {target}\n")));
        let has_changed = match round % 12 {
            3 => obey(&format!("key {}:7", 65 + round), &mut debugger) != Reply::Quit,
            9 => obey("set sum = sum + 1", &mut debugger) != Reply::Quit,
            _ => false,
        };
        let heap = obey("heap all", &mut debugger);
        seen.retain(|&turn, _| !has_changed || turn < target);
        let state =
            (session.machine().cycles(), session.machine().ram().to_vec(), session.palette(), heap);
        if let Some(before) = seen.get(&target) {
            assert!(*before == state, "round {round}, turn {target}");
            revisits += 1;
        }
        seen.insert(target, state);
    }
    assert!(revisits > 20);
}

#[test]
fn the_past_is_as_it_was_whatever_keys_and_changes_came_in() {
    rayon::join(|| revisit(false), || revisit(true));
}
