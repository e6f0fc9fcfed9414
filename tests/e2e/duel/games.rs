//! Whole meetings, which are played both in memory and between two windows.

use super::seat::{ANN, BOB, Table};

const ON_ANN: &str = "Ran on Ann's processor.";
const ON_BOB: &str = "Ran on Bob's processor.";

pub fn chat_and_refusal(table: &mut impl Table) {
    table.press(BOB, "p");
    table.shows(ANN, "Bob invites you to a duel at level 1. Y or N?");
    table.press(ANN, "n");
    table.shows(BOB, "Ann has refused.");
    table.press(BOB, "c");
    table.shows(ANN, "Bob invites you to a chat.");
    table.press(ANN, "y");
    table.both_show("Chat with ");
    table.press(ANN, "Hello, Bob!x<Back>\n");
    table.shows(BOB, "Ann: Hello, Bob!\n");
    table.press(BOB, "oops<Delete>Ready?\n");
    table.both_show("Ann: Hello, Bob!\nBob: Ready?\n");
    table.press(BOB, "<Esc>");
    table.shows(ANN, "Bob has ended the chat.");
    table.press(ANN, "shall we play\n<Esc>");
    table.shows(ANN, "Invite to play");
}

/// With 50 points each.
pub fn level_one(table: &mut impl Table) {
    table.start("1p", ["e\n", "7\n"]);
    table.has(ANN, "May not use: 7");
    table.has(BOB, "May not use: E");
    table.press(BOB, "nop\n");
    table.shows(BOB, "Ann is to move.");
    table.play(ANN, "jmp 5", "Error: unknown command");
    table.shows(BOB, "Enter runs your command.");
    table.press(BOB, "<Delete>\tbad luck\n\t");
    table.both_show("Bob: bad luck");
    table.play(BOB, "mov ax,105e", "Error: forbidden character");
    table.play(ANN, "<F1>mov ax,bl", "Error: size mismatch");
    table.play(BOB, "inc 5", "Error: bad operand");
    table.play(ANN, "<F4>div bx", "Error: divide error");
    table.has(ANN, "Pts 47");
    table.has(ANN, "Clear: ready");

    table.play(BOB, "mov di,105d", ON_ANN);
    table.has(ANN, "DI 105D");
    table.play(ANN, "<F2>f1push di", "Ran on Bob's processor. Stuck line F at 1.");
    table.has(BOB, "Stuck line F at 1");
    table.screen_with(ANN, "the marks", &|screen| screen.marks() == ["FFFE", "105D"]);
    table.play(BOB, "inc di", ON_ANN);
    table.has(ANN, "DI 905E");
    table.play(ANN, "<F1>mov [3],sp", "Ran on Bob's processor. Cleared own registers.");
    table.has(ANN, "DI 0000");
    table.has(ANN, "Pts 15");
    table.has(BOB, "[00]  00 00 00 FE FF 00");
    table.play(BOB, "<F3>mov cx,1234", ON_BOB);
    table.has(BOB, "CX 1234");
    table.press(ANN, "<F1>");
    table.shows(ANN, "That power would take your last point.");
    table.play(ANN, "<F4>sub dl,1", "Ran on both processors.");
    for (player, points) in [(ANN, "Pts 12"), (BOB, "Pts 43")] {
        table.has(player, points);
        table.has(player, "DX 00FF");
        table.has(player, "CF 1");
    }
    table.play(BOB, "nop", ON_ANN);
    table.play(ANN, "ADD  BP , 0105Eh", ON_BOB);
    table.both_show("Ann wins: Bob's processor holds 105E.");
    table.press(BOB, "well played\n");
    table.both_show("Bob: well played");
    to_the_lobby(table);
}

/// With 50 points each.
pub fn level_two(table: &mut impl Table) {
    table.start("2lp", ["x\n1\n2\n3\n4\n105e\n1050\n\n\n\n", "h\n\n\n\n\n\n\n\n82Fh\n"]);
    table.both_show("A long duel at level 2");
    table.has(ANN, "SI 1050");
    table.has(BOB, "BP 082F");
    for (side, chosen) in [(ANN, "May not use: X"), (BOB, "May not use: H")] {
        let screen = table.shows(side, "May not use");
        assert!(screen.panel(true).contains("use: hidden") && screen.panel(false).contains(chosen));
    }
    table.play(ANN, "shl bp,1", "Error: forbidden character");
    table.play(BOB, "mov si,105e", "Error: bad operand (a number has one digit)");
    table.play(ANN, "<F3><F2>10dec si", "Ran on Ann's processor. Stuck line 1 at 0.");
    table.has(ANN, "Pts 47");
    table.play(BOB, "add si,f", ON_ANN);
    table.has(ANN, "SI 105C");
    table.play(ANN, "<F3><F1>nop", "Ran on Ann's processor. Cleared own registers.");
    table.has(ANN, "SI 0000");
    table.play(BOB, "<F4>inc di", "Ran on both processors.");
    table.play(ANN, "mov [0],1", "Error: size mismatch (say BYTE or WORD)");
    table.play(BOB, "div al", "Error: divide error");
    table.play(ANN, "what", "Error: unknown command");
    table.play(BOB, "<F3>rol bp,1", ON_BOB);
    table.both_show("Ann wins: Bob's processor holds 105E.");
    table.has(ANN, "May not use: H");
    table.has(BOB, "Pts 45");
    to_the_lobby(table);
    table.press(ANN, "l");
}

pub fn to_the_lobby(table: &mut impl Table) {
    table.press(ANN, "<Esc>");
    table.press(BOB, "<Esc>");
    table.both_show("Invite to play");
}
