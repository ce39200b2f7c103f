//! One line of a build list to its jobs.
//!
//! `-D FOG={0,1} -o sky_{FOG}.spv` stands for `-D FOG=0 -o sky_0.spv` and `-D FOG=1 -o sky_1.spv`.

use rustc_hash::FxHashSet;

use super::words::Word;
use crate::failure::Failure;

const MOST_PERMUTATIONS: usize = 1 << 18;

/// A macro that takes several values.
struct Axis<'a> {
    /// Which word defines it.
    position: usize,
    /// That word up to its brace.
    head: &'a str,
    /// `{NAME}`
    placeholder: String,
    values: Vec<&'a str>,
}

/// The words of each job. The last macro changes fastest.
pub(super) fn expand(words: Vec<Word>) -> Result<Vec<Vec<String>>, Failure> {
    let mut axes: Vec<Axis> = (0..words.len()).filter_map(|position| axis(&words, position)).collect();
    // `-D B={A}` asks for the value of `A`.
    let placeholders: FxHashSet<String> = axes.iter().map(|axis| axis.placeholder.clone()).collect();
    axes.retain(|axis| {
        let body = &words[axis.position].text[axis.head.len()..];
        body == axis.placeholder || !placeholders.contains(body)
    });
    if axes.is_empty() {
        return Ok(vec![words.into_iter().map(|word| word.text).collect()]);
    }
    let count = axes.iter().fold(1, |count: usize, axis| count.saturating_mul(axis.values.len()));
    if count > MOST_PERMUTATIONS {
        return Err(Failure::Other(format!(
            "exceeded the limit of {MOST_PERMUTATIONS} permutations in one line"
        )));
    }
    Ok((0..count).map(|number| permutation(&words, &axes, number)).collect())
}

/// Quoted braces are a macro's body, as they would be in a shell, unless the line asks for the value.
fn axis(words: &[Word], position: usize) -> Option<Axis<'_>> {
    let word = &words[position];
    let follows_flag = position > 0 && words[position - 1].text == "-D";
    let definition = if follows_flag { &word.text } else { word.text.strip_prefix("-D")? };
    let (name, body) = definition.split_once('=')?;
    let values = split_values(body.strip_prefix('{')?.strip_suffix('}')?)?;
    let placeholder = format!("{{{name}}}");
    let is_axis = word.has_bare_brace || words.iter().any(|word| word.text.contains(&placeholder));
    is_axis.then(|| Axis { position, head: &word.text[..word.text.len() - body.len()], placeholder, values })
}

/// A comma between brackets belongs to its value: `{float2(0,1),0}` has two. There are none if the
/// list's braces aren't a pair, as in `{A}+{B}`.
fn split_values(list: &str) -> Option<Vec<&str>> {
    let (mut depth, mut is_one_list) = (0, true);
    let separates = |character| {
        depth += i32::from(matches!(character, '(' | '{')) - i32::from(matches!(character, ')' | '}'));
        is_one_list &= depth >= 0;
        character == ',' && depth == 0
    };
    let values = list.split(separates).map(str::trim).collect();
    is_one_list.then_some(values)
}

fn permutation(words: &[Word], axes: &[Axis], mut number: usize) -> Vec<String> {
    let mut words: Vec<String> = words.iter().map(|word| word.text.clone()).collect();
    for axis in axes.iter().rev() {
        words[axis.position] = [axis.head, axis.values[number % axis.values.len()]].concat();
        number /= axis.values.len();
    }
    // A value may hold another macro's placeholder, so each is read back from its word.
    for axis in axes.iter().rev() {
        let value = words[axis.position].split_once('=').map_or("", |(_, value)| value).to_owned();
        for (position, word) in words.iter_mut().enumerate() {
            if position != axis.position && word.contains(&axis.placeholder) {
                *word = word.replace(&axis.placeholder, &value);
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::words::lines;

    fn jobs(line: &str) -> Option<Vec<String>> {
        let jobs = expand(lines(line).remove(0).words.unwrap()).ok()?;
        Some(jobs.iter().map(|words| words.join(" ")).collect())
    }

    #[test]
    fn every_combination_is_a_job() {
        let expected =
            ["-D A=0 -DB=x -o 0x", "-D A=0 -DB=y -o 0y", "-D A=1 -DB=x -o 1x", "-D A=1 -DB=y -o 1y"];
        assert_eq!(jobs("-D A={0,1} -DB={x,y} -o {A}{B}").unwrap(), expected);
    }

    #[test]
    fn quoted_braces_are_a_body_unless_the_value_is_asked_for() {
        assert_eq!(jobs("-D 'A={0,1}' -o a").unwrap(), ["-D A={0,1} -o a"]);
        assert_eq!(jobs("-D 'A={f(0,1), 2}' -o {A}").unwrap(), ["-D A=f(0,1) -o f(0,1)", "-D A=2 -o 2"]);
    }

    #[test]
    fn one_macro_may_hold_the_value_of_another() {
        assert_eq!(jobs("-DB={A} -DA={0,1}").unwrap(), ["-DB=0 -DA=0", "-DB=1 -DA=1"]);
        assert_eq!(jobs("-DA={1} -DC={2} -DB={A}+{C}").unwrap(), ["-DA=1 -DC=2 -DB=1+2"]);
        assert_eq!(jobs("-DB={{A},2} -DA={1} {B}").unwrap(), ["-DB=1 -DA=1 1", "-DB=2 -DA=1 2"]);
    }

    #[test]
    fn too_many_are_refused() {
        let line: String = (0..70).map(|number| format!("-DA{number}={{0,1}} ")).collect();
        assert_eq!(jobs(&line), None);
    }
}
