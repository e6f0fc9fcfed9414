//! Real editors.

use std::process::Command;

use super::{BALL, MAIN};
use crate::common::{HACK, Scratch, repository};

#[test]
#[ignore = "needs Neovim 0.12 as `nvim`"]
fn neovim_completes_renames_and_fixes_with_the_manuals_lines() {
    let manual = std::fs::read_to_string(repository("docs/editors.md")).unwrap();
    let lines = manual.split_once("```lua").unwrap().1.split_once("```").unwrap().0;
    let folder = Scratch::new();
    let main =
        MAIN.replace("do Output.printInt", "/* é😀 */ do Output.printint").replace('\n', "\r\n");
    folder.write("init.lua", lines).write("game/Main.jack", &main).write("game/Ball.jack", BALL);
    let found = std::env::var_os("PATH").unwrap();
    let ours = std::path::Path::new(HACK).parent().unwrap().to_owned();
    let path =
        std::env::join_paths([ours].into_iter().chain(std::env::split_paths(&found))).unwrap();

    let mut nvim = Command::new("nvim");
    nvim.current_dir(folder.path("game")).env("PATH", path);
    for name in ["CONFIG", "CACHE", "DATA", "STATE"] {
        nvim.env(format!("XDG_{name}_HOME"), folder.path(name));
    }
    nvim.args(["--headless", "-n", "-u", "../init.lua", "-S"])
        .arg(repository("tests/e2e/lsp/neovim.lua"));
    let output = nvim.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let typed = main.replace("        return;", "        do ball.move(1, 2);\r\n        return;");
    assert_eq!(
        folder.read("game/Main.jack"),
        typed.replace("printint", "printInt").replace("Ball", "Dot")
    );
    assert_eq!(folder.read("game/Dot.jack"), BALL.replace("Ball", "Dot"));
    assert!(!folder.path("game/Ball.jack").exists());
}
