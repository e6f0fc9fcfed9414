use crate::game::*;
#[test]
fn bot() {
    for level in 0..3 { for fine in [false,true] {
        let mut game = Game::at_raid(&ROM, level);
        if fine {game.tap(b'D');}
        let frames = crate::bot::play(&mut game);
        println!("{level} {fine} frames {} worst {:?} health {} actions {} wrecks {:?}", frames.len(), frames.iter().map(|it| it.1).max(), game.get("Raider.health"), game.get("Player.actions"), game.sentries().iter().filter(|it| it.1==crate::raid::Look::Wreck).count());
    }}
}
pub fn dissect(game: &mut Game, key: u16) {
    use hack_machine::Machine;
    let saved = game.save();
    let total = game.hold(key, 1);
    game.restore(&saved);
    let mut by: std::collections::HashMap<String, (u64, u64)> = Default::default();
    game.0.input_mut().hold(key);
    for _ in 0..total {
        let map = game.0.map();
        let mut site = Some(map.words[game.0.pc() as usize].site);
        let mut os = false;
        while let Some(s) = site {
            let s = &map.sites[s.0 as usize];
            let name = &map.functions[s.function.0 as usize];
            if (name.starts_with("Math.") || name.starts_with("Scale.")) && s.caller.is_some() { os |= name.starts_with("Math."); site = s.caller; continue; }
            let e = by.entry(name.clone()).or_default(); e.0 += 1; e.1 += u64::from(os);
            break;
        }
        game.0.run(1);
    }
    let mut by: Vec<_> = by.into_iter().collect();
    by.sort_by_key(|it| std::cmp::Reverse(it.1));
    let mut classes: std::collections::BTreeMap<&str, u64> = Default::default();
    for (n, c) in &by { *classes.entry(n.split('.').next().unwrap()).or_default() += c.0; }
    let s: String = by.iter().take(60).map(|(n, c)| format!("{n}={:.1}{} ", c.0 as f64 / 1000.0, if c.1>500 {format!("({:.1})", c.1 as f64/1000.0)} else {String::new()})).collect();
    let c: String = classes.iter().filter(|it| *it.1 > 900).map(|(n,c)| format!("{n}={} ", c/1000)).collect();
    println!("DIS {total}: {c}\nDIS {s}");
}
