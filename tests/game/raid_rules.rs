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
