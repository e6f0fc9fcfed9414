//! `hack dap`

use std::process::Command;

use crate::common::{HACK, Scratch, repository};

#[test]
#[ignore = "needs Node.js, and `npm ci` in tests/debug/editor"]
fn the_protocol_s_test_client_can_do_all_that_is_offered() {
    let mut node = Command::new("node");
    node.current_dir(repository("tests/debug/editor")).env("HACK", HACK);
    let output = node.args(["--test", "dap.test.js"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

fn framed(text: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{text}", text.len())
}

#[test]
fn a_wrong_message_is_passed_over_and_a_lost_frame_ends_the_adapter() {
    let folder = Scratch::new();
    let threads = framed(r#"{"seq":7,"type":"request","command":"threads"}"#);
    let wrong = [framed("{"), framed("[]"), framed(&"[".repeat(100_000))].concat();
    let outcome = folder.hack_with(["dap"], &(wrong + &threads)).succeeds();
    assert_eq!(outcome.stdout.matches("is not a request").count(), 3);
    assert!(outcome.stdout.contains(r#""request_seq":7"#), "{}", outcome.stdout);
    folder.hack_with(["dap"], &threads[..30]).succeeds();
    folder.hack_with(["dap"], "{\"seq\":1}\n").exits(1).says("no `Content-Length`");
    folder.hack_with(["dap"], "Content-Length: 99999999999\r\n\r\n").exits(1).says("16 MiB");
}
