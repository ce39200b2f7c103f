//! Sound inputs for each reader: the shaders under `tests/`, and what prismc makes of them.

use std::collections::BTreeSet;
use std::{fs, panic};

use anyhow::Result;
use fastrand::Rng;
use prismc::{Format, Listing, Source};
use prismc_suite::{Job, Models, Settings, find, workspace};

use crate::reader::{compile, options_of};
use crate::{Reader, damage};

/// A larger seed only makes each run slower.
const LARGEST: usize = 16 << 10;

pub struct Seeds(Vec<(Reader, Vec<u8>)>);

impl Seeds {
    pub fn gather() -> Result<Self> {
        let mut seeds = Self(Vec::new());
        for file in find(&workspace().join("tests/shaders"))? {
            let inputs = |models| Job { file: file.clone(), models, settings: Settings::default() }.inputs();
            let classic = inputs(Models::Classic)?;
            let later = if classic.is_empty() { inputs(Models::Modern)? } else { classic };
            for input in inputs(Models::Legacy)?.into_iter().chain(later) {
                seeds.add_input(input.code, &input.flags);
            }
        }
        let samples = fs::read_dir(workspace().join("tests/dxil"))?.map(|entry| Ok(entry?.path()));
        for path in samples.collect::<Result<BTreeSet<_>>>()? {
            if path.extension().is_some_and(|extension| extension == "dxil") {
                seeds.add_binary(fs::read(path)?);
            }
        }
        seeds.0.retain(|(_, seed)| seed.len() <= LARGEST);
        Ok(seeds)
    }

    fn add_input(&mut self, code: Vec<u8>, flags: &[String]) {
        if Source::new("", &code).format() != Format::Hlsl {
            return self.add_binary(code);
        }
        let text = [format!("// {}\n", flags.join(" ")).into_bytes(), code].concat();
        let source = Source::new("seed", &text);
        if text.contains(&b'#') {
            self.0.push((Reader::Preprocessor, text.clone()));
        }
        self.0.push((Reader::Hlsl, text));
        let mut options = options_of(&source);
        for target in options.profile.map(|profile| [Format::Spirv, profile.bytecode()]).into_iter().flatten()
        {
            options.target = target;
            // What goes wrong with a sound shader is for its own test to report.
            if let Ok(Ok(Some(binary))) = panic::catch_unwind(|| compile(&source, &options)) {
                self.add_binary(binary);
            }
        }
    }

    fn add_binary(&mut self, binary: Vec<u8>) {
        let source = Source::new("seed", &binary);
        let listings = [Listing::Microsoft, Listing::Exact].map(|form| prismc::disassemble(&source, form));
        self.0.extend(listings.into_iter().flatten().map(|listing| (Reader::Assembler, listing.into())));
        let reader = match source.format() {
            Format::Dxbc => Reader::Dxbc,
            Format::D3dbc => Reader::D3dbc,
            Format::Dxil => Reader::Dxil,
            _ => Reader::Spirv,
        };
        self.0.push((reader, binary));
    }

    pub fn of(&self, reader: Reader) -> Vec<&[u8]> {
        self.0.iter().filter(|seed| seed.0 == reader).map(|seed| &seed.1[..]).collect()
    }

    /// One of the reader's seeds, damaged in a few places. There is none if it has no seeds.
    pub fn mutant(&self, reader: Reader, number: u64) -> Option<Vec<u8>> {
        let (mut random, seeds) = (Rng::with_seed(number), self.of(reader));
        let mut mutant = random.choice(&seeds)?.to_vec();
        for _ in 0..random.choice([1, 1, 1, 2, 3])? {
            let donor = if random.bool() { mutant.clone() } else { random.choice(&seeds)?.to_vec() };
            let damage = if reader.reads_text() { damage::text } else { damage::binary };
            mutant = damage(&mutant, &donor, &mut random)?;
        }
        Some(mutant)
    }
}
