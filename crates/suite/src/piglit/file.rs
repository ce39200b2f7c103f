//! The comment that describes a file's tests.

use anyhow::{Context, Result, bail};

use super::values::Argument;

#[derive(Clone, Default)]
pub(super) struct Test {
    pub(super) name: String,
    pub(super) kernel: String,
    pub(super) build_options: String,
    /// Whether the results are ones that the kernel must not give.
    pub(super) must_differ: bool,
    pub(super) dimensions: Option<usize>,
    pub(super) global_size: Vec<u32>,
    pub(super) local_size: Vec<u32>,
    pub(super) global_offset: Vec<u32>,
    pub(super) inputs: Vec<Argument>,
    pub(super) outputs: Vec<Argument>,
}

/// The number of its first line, and its text.
pub(super) fn comment(text: &str) -> Option<(usize, &str)> {
    let (before, rest) = text.split_once("/*!")?;
    Some((1 + before.matches('\n').count(), rest.split_once("!*/")?.0))
}

/// Each with the line of its header. `[config]` gives what a test leaves out.
pub(super) fn tests(text: &str) -> Vec<(usize, Result<Test>)> {
    let (first_line, comment) = comment(text).unwrap_or_default();
    let (mut defaults, mut tests) = (Vec::new(), Vec::<(usize, Vec<String>)>::new());
    let (mut is_config, mut entry) = (true, String::new());
    for (number, line) in (first_line..).zip(comment.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim();
        entry = entry + " " + line.trim_end_matches('\\');
        if line.ends_with('\\') {
            continue;
        }
        match (std::mem::take(&mut entry).trim(), tests.last_mut()) {
            ("", _) => {}
            ("[config]", _) => is_config = true,
            ("[test]", _) => {
                is_config = false;
                tests.push((number, Vec::new()));
            }
            (entry, Some((_, entries))) if !is_config => entries.push(entry.to_owned()),
            (entry, _) => defaults.push(entry.to_owned()),
        }
    }
    let read = |entries: Vec<String>| {
        let mut test = Test::default();
        defaults.iter().chain(&entries).try_for_each(|entry| test.set(entry)).map(|()| test)
    };
    tests.into_iter().map(|(line, entries)| (line, read(entries))).collect()
}

impl Test {
    fn set(&mut self, entry: &str) -> Result<()> {
        let (key, value) = entry.split_once(':').with_context(|| format!("`{entry}` is no key and value"))?;
        let (key, value) = (key.trim(), value.trim());
        let numbers = || value.split_whitespace().map(str::parse).collect::<Result<Vec<u32>, _>>();
        match key {
            "name" => self.name = value.to_owned(),
            "kernel_name" => self.kernel = value.to_owned(),
            "build_options" => self.build_options = value.to_owned(),
            "expect_test_fail" => self.must_differ = matches!(value, "true" | "1"),
            "dimensions" => self.dimensions = Some(value.parse()?),
            "global_size" => self.global_size = numbers()?,
            "local_size" => self.local_size = numbers()?,
            "global_offset" => self.global_offset = numbers()?,
            "arg_in" => self.inputs.push(Argument::parse(value).context(entry.to_owned())?),
            "arg_out" => self.outputs.push(Argument::parse(value).context(entry.to_owned())?),
            // What a module needs of the device shows in its capabilities.
            "clc_version_min"
            | "clc_version_max"
            | "require_device_extensions"
            | "require_platform_extensions" => {}
            // These keep a test to the drivers that it was written for. It holds on any.
            "device_regex" | "platform_regex" => {}
            _ => bail!("the runner doesn't know the key `{key}`"),
        }
        Ok(())
    }
}
