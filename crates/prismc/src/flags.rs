//! Options in the spelling of a command line. One table drives reading, help and completion.

use prismc_base::Span;

use crate::{
    BindingShift, Diagnostic, Dump, Error, Format, Language, MatrixOrder, Options, RegisterClass, Strictness,
    VulkanVersion,
};

/// A flag that sets something in [`Options`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Flag {
    /// Its spelling, dashes included.
    pub name: &'static str,
    /// A placeholder for each value that it takes. One that holds `|` lists all the choices.
    pub values: &'static [&'static str],
    /// What it does, in a line.
    pub help: &'static str,
    apply: Apply,
}

type Apply = fn(&mut Options, &[&str]) -> Result<(), Refusal>;

enum Refusal {
    /// The values don't fit their placeholders.
    Value,
    Explained(Error),
}

impl Options {
    /// Reads the flags of `prismc compile`, less those that name files.
    ///
    /// ```
    /// let options = prismc::Options::from_flags(&["-T", "ps_5_0", "-DFOG=1", "-Zpr"])?;
    /// assert_eq!(options.matrix_order, prismc::MatrixOrder::RowMajor);
    /// # Ok::<(), prismc::Error>(())
    /// ```
    pub fn from_flags(mut words: &[impl AsRef<str>]) -> Result<Self, Error> {
        let mut options = Self::default();
        while let Some(word) = words.first() {
            if !options.take_flag(&mut words)? {
                return Err(wrong_usage(format!("unknown flag `{}`", word.as_ref())));
            }
        }
        Ok(options)
    }

    /// If `words` starts with a [`Flag`], applies it and moves past it and its values. This is for
    /// command lines that have flags of their own as well.
    pub fn take_flag(&mut self, words: &mut &[impl AsRef<str>]) -> Result<bool, Error> {
        let Some((word, rest)) = words.split_first() else { return Ok(false) };
        let Some((flag, joined)) = FLAGS.iter().find_map(|flag| Some((flag, flag.read(word.as_ref())?)))
        else {
            return Ok(false);
        };
        let expected = || flag.values.join(" ");
        let Some((apart, rest)) = rest.split_at_checked(flag.values.len() - joined.iter().len()) else {
            return Err(wrong_usage(format!("`{}` needs a value: {}", flag.name, expected())));
        };
        let values: Vec<&str> = joined.into_iter().chain(apart.iter().map(AsRef::as_ref)).collect();
        (flag.apply)(self, &values).map_err(|refusal| match refusal {
            Refusal::Explained(error) => error,
            Refusal::Value => {
                wrong_usage(format!("`{}` takes {}, not `{}`", flag.name, expected(), values.join(" ")))
            }
        })?;
        *words = rest;
        Ok(true)
    }
}

impl Flag {
    /// Every flag, in the order of the command's help.
    pub fn all() -> &'static [Flag] {
        FLAGS
    }

    /// If `word` is this flag, the value that is joined to it, if any. A name of one or two letters
    /// takes its value straight after it, and a longer one after `=`.
    fn read<'a>(&self, word: &'a str) -> Option<Option<&'a str>> {
        match word.strip_prefix(self.name)? {
            "" => Some(None),
            _ if self.values.is_empty() => None,
            joined if self.name.len() <= "-HV".len() => {
                Some(Some(joined.strip_prefix('=').unwrap_or(joined)))
            }
            joined => joined.strip_prefix('=').map(Some),
        }
    }
}

fn wrong_usage(message: String) -> Error {
    Diagnostic::of_options(*prismc_base::Diagnostic::error(Span::NONE, message)).into()
}

const fn flag(name: &'static str, values: &'static [&'static str], help: &'static str, apply: Apply) -> Flag {
    Flag { name, values, help, apply }
}

const SHIFT: &[&str] = &["N", "SPACE"];
const ALWAYS_OPTIMIZED: &str = "Accepted; the output is always optimized";

#[rustfmt::skip]
const FLAGS: &[Flag] = &[
    flag("-T", &["PROFILE"], "The stage and shader model, such as ps_5_0",
        |options, values| set(&mut options.profile, Some(values[0].parse().map_err(Refusal::Explained)?))),
    flag("-E", &["ENTRY"], "The entry point [default: main]",
        |options, values| set(&mut options.entry, Some(values[0].to_owned()))),
    flag("-D", &["NAME[=VALUE]"], "Define a macro, as 1 if it has no value", define),
    flag("--to", &["spirv|dxbc|d3dbc"], "The format to write [default: spirv]",
        |options, values| set(&mut options.target, choose(values[0], TARGETS)?)),
    flag("-Zpc", &[], "Matrices are column major [default]",
        |options, _| set(&mut options.matrix_order, MatrixOrder::ColumnMajor)),
    flag("-Zpr", &[], "Matrices are row major",
        |options, _| set(&mut options.matrix_order, MatrixOrder::RowMajor)),
    flag("-Gec", &[], "Accept Direct3D 9 HLSL at later profiles",
        |options, _| set(&mut options.strictness, Strictness::Compatible)),
    flag("-Ges", &[], "Refuse Direct3D 9 syntax",
        |options, _| set(&mut options.strictness, Strictness::Strict)),
    flag("-Gis", &[], "Keep every floating-point operation as written",
        |options, _| set(&mut options.ieee_strict, true)),
    flag("-WX", &[], "Treat warnings as errors",
        |options, _| set(&mut options.warnings_as_errors, true)),
    flag("-Od", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("-O0", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("-O1", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("-O2", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("-O3", &[], ALWAYS_OPTIMIZED, |_, _| Ok(())),
    flag("--fxc-limits", &[], "Refuse all that FXC refuses",
        |options, _| set(&mut options.fxc_limits, true)),
    flag("-all_resources_bound", &[], "Promise that every resource is bound",
        |options, _| set(&mut options.all_resources_bound, true)),
    flag("-enable_unbounded_descriptor_tables", &[], "Allow resource arrays without a size under FXC's limits",
        |options, _| set(&mut options.unbounded_descriptor_tables, true)),
    flag("-HV", &["2016|2017|2018|2021|202x"], "The version of HLSL",
        |options, values| set(&mut options.language, Some(choose(values[0], LANGUAGES)?))),
    flag("-enable-16bit-types", &[], "Make half and the min16 types 16 bits wide",
        |options, _| set(&mut options.native_16_bit_types, true)),
    flag("-flegacy-macro-expansion", &[], "Expand the operands of ## as FXC does",
        |options, _| set(&mut options.legacy_macro_expansion, true)),
    flag("-flegacy-resource-reservation", &[], "Keep the registers of unused resources reserved",
        |options, _| set(&mut options.legacy_resource_reservation, true)),
    flag("-fspv-target-env", &["vulkan1.0|vulkan1.1|vulkan1.2|vulkan1.3"], "The Vulkan version [default: vulkan1.2]",
        |options, values| set(&mut options.vulkan.version, choose(values[0], VULKAN_VERSIONS)?)),
    flag("-fvk-b-shift", SHIFT, "Bind b registers of a space, or of `all`, at their number plus N",
        |options, values| shift(options, RegisterClass::ConstantBuffer, values)),
    flag("-fvk-t-shift", SHIFT, "The same for t registers",
        |options, values| shift(options, RegisterClass::ShaderResource, values)),
    flag("-fvk-s-shift", SHIFT, "The same for s registers",
        |options, values| shift(options, RegisterClass::Sampler, values)),
    flag("-fvk-u-shift", SHIFT, "The same for u registers",
        |options, values| shift(options, RegisterClass::UnorderedAccess, values)),
    flag("-fvk-invert-y", &[], "Negate the y of the output position",
        |options, _| set(&mut options.vulkan.invert_y, true)),
    flag("--dump", &["ir|cfg|structure"], "Print the IR after each pass, the input's graph, or the nesting",
        |options, values| set(&mut options.dump, Some(choose(values[0], DUMPS)?))),
];

const TARGETS: &[(&str, Format)] =
    &[("spirv", Format::Spirv), ("dxbc", Format::Dxbc), ("d3dbc", Format::D3dbc), ("dxil", Format::Dxil)];

const LANGUAGES: &[(&str, Language)] = &[
    ("2016", Language::Hlsl2016),
    ("2017", Language::Hlsl2017),
    ("2018", Language::Hlsl2018),
    ("2021", Language::Hlsl2021),
    ("202x", Language::Hlsl202x),
];

const VULKAN_VERSIONS: &[(&str, VulkanVersion)] = &[
    ("vulkan1.0", VulkanVersion::V1_0),
    ("vulkan1.1", VulkanVersion::V1_1),
    ("vulkan1.2", VulkanVersion::V1_2),
    ("vulkan1.3", VulkanVersion::V1_3),
];

const DUMPS: &[(&str, Dump)] = &[("ir", Dump::Ir), ("cfg", Dump::Cfg), ("structure", Dump::Structure)];

fn set<T>(option: &mut T, value: T) -> Result<(), Refusal> {
    *option = value;
    Ok(())
}

fn choose<T: Copy>(value: &str, choices: &[(&str, T)]) -> Result<T, Refusal> {
    let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
    choice.map(|&(_, choice)| choice).ok_or(Refusal::Value)
}

fn number(value: &str) -> Result<u32, Refusal> {
    value.parse().map_err(|_| Refusal::Value)
}

fn define(options: &mut Options, values: &[&str]) -> Result<(), Refusal> {
    let (name, body) = values[0].split_once('=').unwrap_or((values[0], "1"));
    if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        return Err(Refusal::Value);
    }
    options.defines.push((name.to_owned(), body.to_owned()));
    Ok(())
}

fn shift(options: &mut Options, class: RegisterClass, values: &[&str]) -> Result<(), Refusal> {
    let space = if values[1] == "all" { None } else { Some(number(values[1])?) };
    options.vulkan.shifts.push(BindingShift::new(class, number(values[0])?, space));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cause;

    #[test]
    fn values_may_be_joined_or_apart() {
        let joined = ["-Tps_5_0", "-DA=1", "-HV2018", "--to=dxbc", "-fspv-target-env=vulkan1.1"];
        let apart =
            ["-T", "ps_5_0", "-D", "A", "-HV", "2018", "--to", "dxbc", "-fspv-target-env", "vulkan1.1"];
        assert_eq!(Options::from_flags(&joined).unwrap(), Options::from_flags(&apart).unwrap());
    }

    #[test]
    fn every_listed_choice_is_accepted() {
        for flag in FLAGS.iter().filter(|flag| flag.values.len() == 1 && flag.values[0].contains('|')) {
            for choice in flag.values[0].split('|') {
                assert!(Options::from_flags(&[flag.name, choice]).is_ok(), "{} {choice}", flag.name);
            }
        }
    }

    #[test]
    fn wrong_flags_are_the_options_fault() {
        let lines: [&[&str]; 6] = [
            &["-Zprx"],
            &["-T"],
            &["--to", "gif"],
            &["-D=1"],
            &["-fvk-b-shift", "1"],
            &["-fvk-t-shift", "-1", "0"],
        ];
        for words in lines {
            assert_eq!(Options::from_flags(words).unwrap_err().cause(), Cause::Options, "{words:?}");
        }
    }
}
