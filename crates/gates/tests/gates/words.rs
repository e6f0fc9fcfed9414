//! How many operations a cycle takes, which is what makes a user's CPU quick.

use hack_gates::WordCircuit;
use hack_machine::Engine;

use crate::Chips;

fn operations(chips: &Chips, name: &str) -> usize {
    WordCircuit::new(&chips.load(name).design(), Engine::Interpreter).unwrap().operations
}

#[test]
fn slices_become_operations_on_words_however_they_are_built() {
    let mux = "CHIP Mux { IN a, b, sel; OUT out; PARTS:
        Xor(a=a, b=b, out=differ); And(a=differ, b=sel, out=flips); Xor(a=a, b=flips, out=out); }";
    for chips in [Chips::default(), Chips::ours(), Chips::ours().with(mux)] {
        // The loads count too.
        let found = ["Add16", "Inc16", "Xor16", "Mux16"].map(|name| operations(&chips, name));
        assert_eq!(found, [3, 3, 3, 7]);
    }
}

#[test]
fn a_sum_is_found_whatever_its_name_and_its_carries() {
    let bit = |at: usize| {
        let carry = if at == 0 { "false".to_owned() } else { format!("c{at}") };
        format!(
            "Xor(a=p[{at}], b=q[{at}], out=h{at}); Xor(a=h{at}, b={carry}, out=r[{at}]);
             Mux(a=p[{at}], b={carry}, sel=h{at}, out=c{});",
            at + 1
        )
    };
    let text = format!(
        "CHIP Plus {{ IN p[16], q[16]; OUT r[16]; PARTS: {} }}",
        String::from_iter((0..16).map(bit))
    );
    assert_eq!(operations(&Chips::ours().with(&text), "Plus"), 3);
}

#[test]
fn a_cpu_takes_few_and_a_mistake_costs_only_where_it_is() {
    let miswired = Chips::ours().edited("Mux16", "b=b[7]", "b=b[6]");
    let uncarried = Chips::ours().edited("Add16", "c=into9", "c=false");
    let found =
        [Chips::default(), Chips::ours(), miswired, uncarried].map(|it| operations(&it, "CPU"));
    assert_eq!(found, [66, 67, 109, 182]);
}
