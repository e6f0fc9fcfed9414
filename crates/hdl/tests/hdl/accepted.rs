//! What either of the course's tools takes, and what it means.

use hack_hdl::{BUILT_INS, Bits, Library, Source, Target};

use crate::{Folder, files, parts};

#[test]
fn these_get_no_message() {
    let whole = files([
        "CHIP Top{PARTS:}",
        "CHIP Top { IN ; OUT ; PARTS: }",
        "CHIP Top { IN a, b,; OUT out,; PARTS: }",
        "CHIP Top { OUT out; PARTS: Not(in=false, out=out); }",
        "CHIP Top { IN a; PARTS: Not(in=a); }",
        "/** é */ CHIP /* a */ Top // b\n{ IN a /***/; PARTS:// c\n / d\n} // e\n/* f */\u{1A}",
        "CHIP Top { IN INa, OUTa, OUT; OUT PARTS; PARTS: Not(in=OUTa, out=PARTS); }",
        "CHIP Top { IN p[16], q[16]; OUT r[16]; BUILTIN And; }",
        "CHIP Top { IN d; OUT q; BUILTIN DFF; CLOCKED d, other; }",
    ]);
    let lists = parts([
        "Not(in=w, out=out); Not(in=a, out=w);",
        "Not ( in = a ,\n out = out ) ;",
        "Not(out=out, in=a);",
        "Not(in=a, out=a-b.c:d); Not(in=a-b.c:d, out=out);",
        "Not(in=a, out=A); Not(in=A, out=out);",
        "Not(in[0]=a[0], out[0..0]=out[0]);",
        "Not(in=clk, out=out);",
        "Not16(in=true, out=w, out[0..7]=low, out[15]=out);",
        "Add16(a=x, b[0]=true, out[0]=out);",
        "HalfAdder(a=a, b=b, sum=out);",
        "Keyboard(out[0]=out);",
    ]);
    for folder in whole.iter().chain(&lists) {
        let loaded = folder.load();
        assert_eq!(loaded.headlines(), [""; 0], "{}", String::from_utf8_lossy(&folder.0[0].1));
        assert!(loaded.chip().is_sound);
    }
}

#[test]
fn connections_have_their_bits() {
    let [folder] = parts(["Not16(in[4..11]=y[8..15], in[0]=true, out[1..3]=w, out[15]=out);"]);
    let loaded = folder.load();
    let (chip, bits) = (loaded.chip(), |pin, low, width| Bits { pin, low, width });
    let feeds = Vec::from_iter(chip.parts()[0].feeds.iter().map(|it| (it.to, it.from)));
    let drives = Vec::from_iter(chip.parts()[0].drives.iter().map(|it| (it.from, it.to)));
    assert_eq!(
        feeds,
        [(bits(0, 4, 8), Source::Input(bits(4, 8, 8))), (bits(0, 0, 1), Source::Constant(true))]
    );
    assert_eq!(
        drives,
        [(bits(0, 1, 3), Target::Internal(0)), (bits(0, 15, 1), Target::Output(bits(0, 0, 1)))]
    );
    assert_eq!(chip.internals[0].to_string(), "w[3]");
}

#[test]
fn each_built_in_chip_can_be_named_by_a_file_with_its_pins() {
    let library = Library::default();
    for built_in in &BUILT_INS {
        let (name, original) = (built_in.name, &library[library.built_in(built_in.name).unwrap()]);
        let text = format!("CHIP Top {{ {} BUILTIN {name}; }}", original.interface());
        let loaded = Folder::of(&[("Top.hdl", &text)]).load();
        assert!(loaded.chip().is_sound && loaded.chip().has_pins_of(original), "{name}");
    }
    assert_eq!(BUILT_INS.iter().filter(|it| it.is_in_java()).count(), 35);
}

#[test]
fn a_byte_order_mark_gets_a_note() {
    let [folder] = files(["\u{FEFF}CHIP Top { PARTS: }"]);
    let note = "the course's Java tool would stop at the byte order mark that starts this file";
    assert_eq!(folder.load().headlines(), [note]);
}
