//! Damaged VM code, assembly, ROM text, manifests and levels. Jack and scripts have their own tests.

use hack_driver::{Build, BuiltIn, Executable, File, Options, Os, Project};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const VM: &str = "function Sys.init 1\ncall Main.main 0\nlabel END\ngoto END
function Main.main 2 // sums\nlabel MORE\npush static 3\npush local 1\nadd\npop that 2
push constant 9\nif-goto MORE\npush temp 7\nreturn";
const ASM: &str = "@i\nM=1 // one\n(LOOP)\n@100\nD=D-A\n@END\nD;JGT\n@R15\nAM=M+1\n(END)\n0;JMP";
const HACK: &str = "0000000000000111\n1110110000010000\n1110101010000111\n";
const MANIFEST: &str = r#"format = 1
[[table]]
name = "T.sine"
length = 8
formula = "min(sin(i * pi / 4), 2 ^ -1)"
scale = 64
[levels]
class = "Levels"
walls = "R#FT"
goals = "T"
allowance = "2 * route + goals"
[[levels.level]]
file = "keep.dta"
"#;
const PIECES: [&str; 16] =
    ["", "", "\n", "\r", " ", "\"", "/*", "//", "(", "=", "-", "0", "99999", "65536", "é", "\0"];

fn damaged(text: &[u8], random: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    let mut bytes = text.to_vec();
    for _ in 0..random.random_range(1..3) {
        let start = random.random_range(0..=bytes.len());
        let end = bytes.len().min(start + [0, 1, 1, 4, 30].choose(random).unwrap());
        bytes.splice(start..end, PIECES.choose(random).unwrap().bytes());
    }
    bytes
}

#[test]
fn no_mutation_panics_or_is_refused_without_a_message() {
    let (os, mut random) = (Os::default(), Xoshiro256PlusPlus::seed_from_u64(1));
    let level = BuiltIn::ALL[0].asset("levels/keep.dta").unwrap().bytes;
    let alone = [("A.asm", ASM), ("A.hack", HACK), ("Main.vm", VM)].map(|file| (vec![file], 0));
    let with_level = [0, 2].map(|victim| (vec![("hack.toml", MANIFEST), ("Main.vm", VM)], victim));
    for (texts, victim) in alone.into_iter().chain(with_level) {
        let mut refused = 0;
        for _ in 0..300 {
            let mut project = Project::of_texts(texts.iter().copied());
            let mut level = File { name: "keep.dta".into(), bytes: level.clone() };
            let file = project.files.get_mut(victim).unwrap_or(&mut level);
            file.bytes = damaged(&file.bytes, &mut random);
            let mut build = Build::of_library(&os);
            let is_built = match build.load(&project, &mut |_| Ok(level.clone())) {
                Ok(Executable::Vm(program)) => build.rom(&program, &Options::default()).is_ok(),
                loaded => loaded.is_ok(),
            };
            let messages = build.diagnostics.iter().map(|it| it.render(&build.sources, false));
            let errors = messages.filter(|message| message.starts_with("error")).count();
            assert_eq!(errors == 0, is_built, "{project:?}");
            refused += usize::from(!is_built);
        }
        assert!((30..300).contains(&refused), "{refused} of {texts:?}");
    }
}
