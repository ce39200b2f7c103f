//! "Did you mean".

use prismc_base::Error;

/// Adds the candidate that is most like `name`, if any is much like it.
pub(crate) fn suggest<'a>(error: Error, name: &str, candidates: impl Iterator<Item = &'a str>) -> Error {
    const LONGEST: usize = 64;
    let allowed = name.len() / 3;
    let near = candidates.filter(|&other| {
        other != name && name.len() <= LONGEST && other.len().abs_diff(name.len()) <= allowed
    });
    match near.map(|other| (edit_distance(name, other), other)).min() {
        Some((distance, other)) if distance <= allowed => error.with_help(format!("did you mean `{other}`?")),
        _ => error,
    }
}

/// The insertions, deletions, replacements and swaps between two names, letter case aside.
fn edit_distance(left: &str, right: &str) -> usize {
    let (left, right) = (left.to_ascii_lowercase().into_bytes(), right.to_ascii_lowercase().into_bytes());
    let mut rows = vec![(0..=right.len()).collect::<Vec<_>>()];
    for i in 0..left.len() {
        let mut row = vec![i + 1];
        for j in 0..right.len() {
            let edited =
                (rows[i][j] + usize::from(left[i] != right[j])).min(rows[i][j + 1] + 1).min(row[j] + 1);
            let is_swap = i > 0 && j > 0 && left[i] == right[j - 1] && left[i - 1] == right[j];
            row.push(if is_swap { edited.min(rows[i - 1][j - 1] + 1) } else { edited });
        }
        rows.push(row);
    }
    rows[left.len()][right.len()]
}
