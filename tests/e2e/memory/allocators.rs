//! A student's `Memory.alloc`, and the blocks that it gives.

use crate::common::{Outcome, Scratch};

/// `alloc` is on line 3, and `Main.main` starts on its line 4.
fn run(top: u16, alloc: &str, statements: &str) -> Outcome {
    let memory = format!(
        "class Memory {{ static int top;
function void init() {{ let top = {top}; return; }}
function int alloc(int size) {{ var Array block; var int i; {alloc} }}
function void deAlloc(Array block) {{ let top = block; return; }} }}"
    );
    let body = format!("var Array a, b;\n{}", statements.replace("; ", ";\n"));
    // Our own `Output` would take the first block, for its font.
    let output = "class Output { function void init() { return; } }";
    Scratch::with_main(&body)
        .write("Memory.jack", memory)
        .write("Output.jack", output)
        .hack("run . --headless --check")
}

const SOUND: &str = "let top = top + size; return top - size;";

#[test]
fn a_block_over_one_in_use() {
    let one_short = "let block = top; let top = top + size - 1; return block;";
    run(3000, one_short, "let a = Array.new(5); let b = Array.new(3);")
        .exits(1)
        .says("`Memory.alloc` gives 3 words at address 3004, over a block of 5 words that is still in use")
        .says("--> Memory.jack:3")
        .says("at Main.main (Main.jack:5)")
        .says("the block, at address 3000, was made in Main.main (Main.jack:4)");
    let round_it =
        "let a = Array.new(2); let b = Array.new(2); do a.dispose(); let a = Array.new(9);";
    run(3000, SOUND, round_it).exits(1).says("overlapping").says("made in Main.main (Main.jack:5)");
}

#[test]
fn a_block_outside_the_heap() {
    let one = "let a = Array.new(4);";
    run(2047, SOUND, one)
        .exits(1)
        .says("outside the heap: `Memory.alloc` gives 4 words at address 2047");
    run(16381, SOUND, one).exits(1).says("at address 16381, but the heap is 2048 to 16383");
    run(0, "return -9;", one).exits(1).says("at address -9");
}

#[test]
fn sound_allocators_raise_no_alarm() {
    let clears = "let block = top; let top = top + size; while (i < size) { let block[i] = 0; let i = i + 1; } return block;";
    for (top, alloc, statements) in [
        (2048, SOUND, "let a = Array.new(14335); let b = Array.new(1); let a = Memory.alloc(0);"),
        (2048, SOUND, "let a = Memory.alloc(0); let b = Array.new(2);"),
        (2048, SOUND, "let a = Array.new(2); do Memory.init(); let b = Array.new(2);"),
        (2048, "return 0;", "let a = Array.new(2);"),
        (2048, "return -1;", "let a = Array.new(2);"),
        (
            2048,
            clears,
            "let a = Array.new(2); let a[1] = 7; do a.dispose(); let b = Array.new(4); if (b[1] | b[3]) {}",
        ),
    ] {
        assert!(!run(top, alloc, statements).succeeds().stderr.contains("never written"));
    }
}

#[test]
fn what_the_allocator_leaves_in_a_block_is_stale() {
    let header_inside = "let block = top; let block[0] = size; let top = top + size; return block;";
    run(3000, header_inside, "let a = Array.new(2); if (a[0]) {}")
        .exits(1)
        .says("stale data: index 0");
}
