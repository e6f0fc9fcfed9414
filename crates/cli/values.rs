//! The spellings of flags' values.

use hack_machine::Keys;
use hack_platform::key;

const FASTEST_CLOCK: f64 = 10e9;

/// `25MHz`, `2.5 mhz`, `32k` or `1000`.
pub fn clock(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_lowercase().replace('_', "");
    let number = lower.strip_suffix("hz").unwrap_or(&lower);
    let scaled = |(prefix, factor)| Some((number.strip_suffix(prefix)?, factor));
    let (digits, factor) =
        [('k', 1e3), ('m', 1e6), ('g', 1e9)].into_iter().find_map(scaled).unwrap_or((number, 1.0));
    let hertz = digits.trim().parse::<f64>().ok().map(|value| (value * factor).round());
    match hertz {
        Some(hertz) if (1.0..=FASTEST_CLOCK).contains(&hertz) => Ok(hertz as u64),
        _ => Err("give a rate from 1Hz to 10GHz, such as 25MHz or 1000".into()),
    }
}

/// A factor, which is infinite for `max`.
pub fn speed(text: &str) -> Result<f64, String> {
    match text.trim_end_matches('x').parse::<f64>() {
        _ if text.eq_ignore_ascii_case("max") => Ok(f64::INFINITY),
        Ok(factor) if factor > 0.0 && factor.is_finite() => Ok(factor),
        _ => Err("give a factor above 0, such as 0.5 or 4, or `max`".into()),
    }
}

/// A whole number, which may have `_` or `,` between its digits.
pub fn count(text: &str) -> Result<u64, String> {
    text.replace(['_', ','], "").parse().map_err(|_| "give a whole number, such as 1000000".into())
}

/// A word, signed or not.
pub fn word(text: &str) -> Result<u16, String> {
    let number = text.trim().parse().ok().filter(|number| (-32768..=65535).contains(number));
    number.map(|number: i32| number as u16).ok_or("give a number from -32768 to 65535".into())
}

/// A list of keys, read in both ways, since `--as-typed` may come after it.
#[derive(Clone)]
pub struct KeyList {
    in_capitals: Keys,
    as_typed: Keys,
}

impl KeyList {
    pub fn keys(&self, as_typed: bool) -> Keys {
        if as_typed { &self.as_typed } else { &self.in_capitals }.clone()
    }
}

pub fn keys(text: &str) -> Result<KeyList, String> {
    Ok(KeyList { in_capitals: text.parse()?, as_typed: Keys::parse(text, key::code_as_typed)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_has_many_spellings() {
        for text in ["25MHz", "25 mhz", "25M", "25000kHz", "0.025GHz", "25_000_000", "25e6Hz"] {
            assert_eq!(clock(text), Ok(25_000_000), "{text}");
        }
        for text in ["", "0", "-1", "fast", "nan", "inf", "11GHz"] {
            assert!(clock(text).is_err(), "{text}");
        }
    }
}
