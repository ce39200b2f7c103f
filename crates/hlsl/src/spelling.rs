//! "Did you mean".

use prismc_base::Error;

/// Longer names get no suggestion.
const LONGEST: usize = 63;

/// The distances from one prefix of a name to each prefix of another.
type Row = [u8; LONGEST + 1];

/// Adds the candidate that is most like `name`, if any is much like it.
pub(crate) fn suggest<'a>(error: Error, name: &str, candidates: impl Iterator<Item = &'a str>) -> Error {
    let allowed = name.len() / 3;
    let near = candidates.filter(|&other| {
        other != name && name.len().max(other.len()) <= LONGEST && other.len().abs_diff(name.len()) <= allowed
    });
    match near.map(|other| (edit_distance(name, other), other)).min() {
        Some((distance, other)) if distance <= allowed => error.with_help(format!("did you mean `{other}`?")),
        _ => error,
    }
}

/// The insertions, deletions, replacements and swaps between two names, letter case aside.
fn edit_distance(left: &str, right: &str) -> usize {
    let (left, right) = (left.as_bytes(), right.as_bytes());
    let is_same = |i: usize, j: usize| left[i].eq_ignore_ascii_case(&right[j]);
    let mut last: Row = std::array::from_fn(|j| j as u8);
    let mut before = last;
    for i in 0..left.len() {
        let mut row: Row = [i as u8 + 1; _];
        for j in 0..right.len() {
            let edited = (last[j] + u8::from(!is_same(i, j))).min(last[j + 1] + 1).min(row[j] + 1);
            let is_swap = i > 0 && j > 0 && is_same(i, j - 1) && is_same(i - 1, j);
            row[j + 1] = if is_swap { edited.min(before[j - 1] + 1) } else { edited };
        }
        (before, last) = (last, row);
    }
    last[right.len()].into()
}
