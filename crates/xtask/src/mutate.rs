//! `cargo xtask mutate`: many damaged inputs, and the seeds for `cargo fuzz`.

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::Result;
use prismc_generate::kind_of;
use prismc_mutate::{Reader, Seeds};
use rayon::prelude::*;

use crate::install;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How many inputs for each reader
    #[arg(default_value_t = 3000)]
    count: u64,
    /// The first input's number
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Only these readers
    #[arg(long, value_delimiter = ',', value_parser = reader)]
    readers: Vec<Reader>,
    /// Only write the undamaged inputs to fuzz/corpus
    #[arg(long)]
    write_corpus: bool,
}

fn reader(name: &str) -> Result<Reader, String> {
    let found = Reader::ALL.into_iter().find(|reader| reader.name() == name);
    found.ok_or_else(|| format!("the readers are {}", Reader::ALL.map(Reader::name).join(", ")))
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode> {
    install::require(install::VULKAN)?;
    std::panic::set_hook(Box::new(|_| ()));
    let seeds = Seeds::gather()?;
    let mut holds = true;
    for &reader in if arguments.readers.is_empty() { &Reader::ALL } else { &arguments.readers[..] } {
        if arguments.write_corpus {
            let folder = format!("fuzz/corpus/{}", reader.name());
            for (number, seed) in seeds.of(reader).iter().enumerate() {
                crate::keep(&folder, &format!("seed-{number}"), seed)?;
            }
        } else {
            holds &= exercise(reader, &seeds, &arguments)?;
        }
    }
    Ok(crate::status(holds))
}

/// Keeps the smallest input of each kind of failure in target/mutants, and tells whether all went well.
fn exercise(reader: Reader, seeds: &Seeds, arguments: &Arguments) -> Result<bool> {
    let numbers = (arguments.seed..arguments.seed + arguments.count).into_par_iter();
    let mutants = numbers.filter_map(|number| Some((number, seeds.mutant(reader, number)?)));
    let outcomes: Vec<_> =
        mutants.map(|(number, mutant)| (number, reader.exercise(&mutant), mutant)).collect();
    let (mut accepted, mut refused) = (0, 0);
    let mut kinds = BTreeMap::<String, Vec<_>>::new();
    for (number, outcome, mutant) in outcomes {
        match outcome {
            Ok(true) => accepted += 1,
            Ok(false) => refused += 1,
            Err(error) => kinds.entry(kind_of(&format!("{error:#}"))).or_default().push((number, mutant)),
        }
    }
    for (kind, mutants) in &kinds {
        let (number, smallest) = mutants.iter().min_by_key(|(_, mutant)| mutant.len()).expect("it has one");
        let name = format!("{}-{number}", reader.name());
        crate::keep("target/mutants", &name, smallest)?;
        println!("target/mutants/{name} ({} alike): {kind}", mutants.len());
    }
    let failed: usize = kinds.values().map(Vec::len).sum();
    println!("{}: {accepted} accepted, {refused} refused, {failed} failed", reader.name());
    Ok(failed == 0 && accepted > 0)
}
