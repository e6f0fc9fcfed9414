//! Recursion as textbooks have it, which ends for reasons of its own and needs no `depth`.

use crate::dice::Dice;
use crate::model::*;
use crate::outline::Outline;

const BASE_CASE: &str = "`n < 1 ? n = 0 ? ~(n > 0)`";

/// `n` falls by one, and there is one call at each level.
const CHAINS: [&[&str]; 5] = [
    &["if ($base) { return `x ? x - y`; }
    ...
    !!!
    return $self(n - 1, `y, x ? y, x + y ? x + n, y ? x, y ? $T, x`, a)`? ? ? + 1 ? + x`;"],
    &["if (n > 0) {
        - let a[n] = `x ? a[n - 1] + y`;
        !!!
        if ($C) { return $self(n - 1, y, x, a); }
        return `$self(n - 1, x + 1, y, a) ? -$self(n - 1, x, y, a)`;
    }
    return y;"],
    &["if ($base) {
        !!!
        return $T;
    }
    let $kept = `a[n] ? x + n ? $T`;
    ...
    return `$kept + $self(n - 1, x, y, a) ? $self(n - 1, y, $kept, a) - $kept + y`;"],
    &[
        "if ($base) { return `true ? x`; }\n...\nreturn $other(n - 1, `y, x ? x, y`, a);",
        "if ($base) { return `false ? y`; }\n!!!\nreturn $other(n - 1, x + n, y, a)`? ? + y`;",
    ],
    &["if ($base) { return 0; }
    - if (a[n] `= ? >` x) { return n; }
    return $self(n - 1, x, y, `a ? a ? pool`);"],
];

const VOID_CHAINS: [&[&str]; 3] = [
    &["if ($base) { return; }
    - `let a[n] = x; ? do Main.note(x); ? let $V = $V + x;`
    ...
    !!!
    do $self(n - 1, `y, x ? x + y, x ? x, y`, a);
    - `? ? let a[n] = y;`
    return;"],
    &["if (n > 0) {
        - let a[n] = a[n] + x;
        do $self(n - 1, y, x, a);
    } else {
        !!!
        - do Main.note(x - y);
    }
    return;"],
    &[
        "- let a[n] = x;\nif (n > 0) { do $other(n - 1, y, x, a); }\nreturn;",
        "if ($base) { return; }\n!!!\n...\ndo $other(n - 1, x + 1, y, a);\nreturn;",
    ],
];

/// Two calls at each level, or a loop round one.
const TREES: [&str; 3] = [
    "if (n < 2) { return `n ? x ? a[0]`; }
    !!!
    return $self(n - 1, x, y, a) `+ ? -` $self(n - `2 ? 1`, `x, y ? y, x`, a);",
    "if ($base) { return x + 1; }
    ...
    return $self(n - 1, $self(n - 1, `x, y ? y, x`, a), `y ? x`, a);",
    "if ($base) { return 1; }
    let $i = 0;
    while ($i < `2 ? (n & 1 + 1)`) {
        if (`true ? a[$i] < x ? $C`) {
            - let a[n] = $i;
            `let $sum = $sum + $self(n - 1, x + $i, y, a); ? if ($self(n - 1, x, $i, a) > y) { \
                return $i; }`
            !!!
        }
        let $i = $i + 1;
    }
    return $sum;",
];

const TOWERS: &str = "
    if ($base) { return; }
    do $self(n - 1, `y, x ? x, y ? x + 1, y`, a);
    - `let a[x & 7] = a[y & 7] + n; ? do Main.note(x); ? let $V = $V + y;`
    ...
    !!!
    do $self(n - 1, `y, x ? x, y ? x, y - 1`, a);
    return;";

/// Each has whether it gives a value, and how many calls 16 words may take.
const RANGES: [(&str, bool, i32); 4] = [
    (
        "if (low > high) { return -1; }
        let $middle = `(low + high) / 2 ? low + ((high - low) / 2)`;
        - if (a[$middle] = x) { return $middle; }
        !!!
        if (a[$middle] < x) { return $self(a, $middle + 1, high, x); }
        return $self(a, low, $middle - 1, x);",
        true,
        6,
    ),
    (
        "if (`~(low < high) ? (high - low) < 1`) { return a[low]; }
        let $middle = (low + high) / 2;
        return `Math.max( ? Math.min(`$self(a, low, $middle, x), $self(a, $middle + 1, high, x));",
        true,
        15,
    ),
    (
        "if ((high - low) < 2) { return; }
        let $middle = (low + high) / 2;
        do $self(a, low, $middle, x);
        - `let a[$middle] = a[low] + x; ? `
        !!!
        do $self(a, $middle, high, `x ? x + 1`);
        - `? let $i = low; while ($i < high) { let a[$i] = a[$i] + a[$middle]; let $i = $i + 1; }`
        return;",
        false,
        15,
    ),
    (
        "if (low < high) {
            let $pivot = a[high]; let $middle = low; let $i = low;
            while ($i < high) {
                if (a[$i] < $pivot) {
                    - let $t = a[$i]; let a[$i] = a[$middle]; let a[$middle] = $t;
                    let $middle = $middle + 1;
                }
                let $i = $i + 1;
            }
            - let a[high] = a[$middle]; let a[$middle] = $pivot;
            do $self(a, low, $middle - 1, x);
            do $self(a, $middle + 1, high, x);
        }
        return;",
        false,
        40,
    ),
];

/// With `y` below 128 it takes at most 12 steps.
const EUCLID: &str = "
    if (y `= 0 ? < 1`) { return x; }
    !!!
    return $self(y, x - ((x / y) * y));";

pub fn outline(dice: &Dice) -> Outline {
    let within = |low, high| Type::Within(Bounds { low, high });
    let array = ("a", Type::Array(Bounds::first(16)));
    let falling = |bodies: &[&str], result, levels, turns| Outline {
        parameters: vec![("n", within(0, levels)), ("x", Type::Int), ("y", Type::Int), array],
        result,
        bodies: bodies.iter().map(|body| body.replace("$base", BASE_CASE)).collect(),
        turns,
        levels,
    };
    let (long, short) = (dice.one_of(&[3, 7, 15]), dice.between(2, 4));
    match dice.below(16) {
        0..=4 => falling(dice.one_of(&CHAINS), Some(Type::Int), long, long + 1),
        5..=7 => falling(dice.one_of(&VOID_CHAINS), None, long, long + 1),
        8..=10 => falling(&[dice.one_of(&TREES)], Some(Type::Int), short, 2 << short),
        11 => falling(&[TOWERS], None, short, 2 << short),
        12 => {
            let parameters = vec![("x", within(-300, 700)), ("y", within(-20, 107))];
            Outline { levels: 12, ..Outline::plain(parameters, Some(Type::Int), EUCLID, 8) }
        }
        _ => {
            let (body, has_value, turns) = dice.one_of(&RANGES);
            let parameters =
                vec![array, ("low", within(0, 3)), ("high", within(2, 15)), ("x", Type::Int)];
            let result = has_value.then_some(Type::Int);
            Outline { levels: 16, ..Outline::plain(parameters, result, body, turns) }
        }
    }
}
