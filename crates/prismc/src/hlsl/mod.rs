//! Source text, from the caller's options and includes to the crates that read it.

mod predefined;

use std::io;

use prismc_base::{Diagnostics, Model};
use prismc_hlsl::Version;
use prismc_preprocess::{Preprocessed, Preprocessor, Rules, SourceFile};

use crate::{Include, Includes, Language, Options, Source};

/// What is kept from one source to the next.
#[derive(Default)]
pub(crate) struct FrontEnd {
    preprocessor: Preprocessor,
}

/// What the tokens are wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Parsing,
    /// FXC prints text in spite of faults for which it would not compile it.
    Printing,
}

impl FrontEnd {
    pub(crate) fn preprocess(
        &mut self,
        file: &SourceFile,
        options: &Options,
        purpose: Purpose,
        includes: &mut dyn Includes,
        reports: &mut Diagnostics,
    ) -> Preprocessed {
        if self.preprocessor.is_overgrown() {
            *self = Self::default();
        }
        let version = version(options);
        let mut defines: Vec<(&str, &str)> = predefined::macros(version, options);
        defines.retain(|(name, _)| options.defines.iter().all(|(given, _)| given != name));
        defines.extend(options.defines.iter().map(|(name, body)| (name.as_str(), body.as_str())));
        let options = prismc_preprocess::Options {
            rules: match version {
                Version::Fxc => Rules::Fxc,
                _ if options.legacy_macro_expansion => Rules::DxcLegacy,
                _ => Rules::Dxc,
            },
            defines: &defines,
            fxc_limits: options.fxc_limits,
            recover: purpose == Purpose::Printing,
            final_macro: None,
        };
        self.preprocessor.run(file, &options, &mut CallersIncludes(includes), reports)
    }

    pub(crate) fn print(&self, tokens: &Preprocessed) -> String {
        tokens.to_text(self.preprocessor.interner())
    }
}

fn version(options: &Options) -> Version {
    match options.language {
        Some(Language::Hlsl2016) => Version::V2016,
        Some(Language::Hlsl2017) => Version::V2017,
        Some(Language::Hlsl2018) => Version::V2018,
        Some(Language::Hlsl2021) => Version::V2021,
        Some(Language::Hlsl202x) => Version::V202x,
        None if options.profile.is_some_and(|profile| profile.0.model >= Model(6, 0)) => Version::V2021,
        None => Version::Fxc,
    }
}

struct CallersIncludes<'a>(&'a mut dyn Includes);

impl prismc_preprocess::Includes for CallersIncludes<'_> {
    fn include(&mut self, name: &str, angled: bool, includers: &[SourceFile]) -> io::Result<SourceFile> {
        let includers: Vec<Source> = includers.iter().map(Source::from_file).collect();
        let source = self.0.find(&Include { name, angled, includers: &includers })?;
        source.to_file().ok_or_else(|| io::Error::other(format!("it is {}, not text", source.format())))
    }
}
