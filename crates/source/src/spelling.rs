//! Words: those of a text, and for messages plurals, numbers and suggestions for misspelt names.

/// `1 argument`, `2 arguments`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// With a comma between thousands.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// The runs of ASCII letters, digits and `_` in `text`, with an empty one between any two other signs.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
}

/// Longer names are not compared, since a comparison takes the product of the lengths.
const LONGEST_NAME: usize = 80;

/// The candidate that `name` is most likely a slip for: the same but for case, or about one edit
/// in three letters away. Ties go to the first in alphabetical order, whatever the order given.
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let allowed = name.len().div_ceil(3).min(name.len().saturating_sub(1)).min(3);
    let folded = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|known| *known != name && known.len().abs_diff(name.len()) <= allowed)
        .map(|known| (strsim::osa_distance(&folded, &known.to_lowercase()), known))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, known)| known)
}

#[cfg(test)]
mod tests {
    use super::did_you_mean;

    #[test]
    fn suggests_only_near_names() {
        let known = ["length", "printInt", "x", "count"];
        assert_eq!(did_you_mean("lenght", known), Some("length"));
        assert_eq!(did_you_mean("PRINTINT", known), Some("printInt"));
        assert_eq!(did_you_mean("X", known), Some("x"));
        assert_eq!(did_you_mean("y", known), None);
        assert_eq!(did_you_mean("total", known), None);
    }
}
