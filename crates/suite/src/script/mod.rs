//! The `.shader_test` format: a list of `[sections]`, read into tests.
//!
//! Reading never fails as a whole. A section that can't be read becomes [`Body::Invalid`], and fails the
//! test that it belongs to.

mod command;
mod fixed;
mod probe;
mod require;
mod resource;
mod shader;
mod words;

use anyhow::{Context, Result, bail};
use prismc_testkit::{Attribute, Resource, Sampler};

pub(crate) use self::command::{Command, Setting, Step};
pub(crate) use self::probe::{Probe, Scalar};
pub(crate) use self::require::Requirements;
use self::resource::{Description, VIEWS};
pub(crate) use self::resource::{Name, View, stride};
use self::shader::STAGES;
pub(crate) use self::shader::{Code, Shader};
use self::words::Words;
pub(crate) use self::words::integer;
use crate::Job;
use crate::condition::Condition;

pub(crate) struct Script {
    pub(crate) tests: Vec<Test>,
}

/// One shader, with the state that is set before it and the commands that follow it.
pub(crate) struct Test {
    /// The line of the shader's header.
    pub(crate) line: usize,
    pub(crate) sections: Vec<Body>,
}

#[derive(Debug)]
pub(crate) enum Body {
    Require(Requirements),
    Resource(Name, Resource),
    /// A constant or vertex buffer.
    Data(Name, Vec<u8>),
    Sampler(Name, Sampler),
    InputLayout(Vec<Attribute>),
    /// What `#include` finds under this name.
    File(String, Vec<u8>),
    Shader(Shader),
    Effect,
    /// With where it must be refused.
    Preprocess(Code, Condition),
    Commands(Vec<Step>),
    /// Lines that the last shader's diagnostics hold, or with `!` don't.
    Messages(Vec<String>),
    /// The same for the listing of its SPIR-V.
    Spirv(Vec<String>),
    /// The same for the listing of its Direct3D bytecode.
    Bytecode(Vec<String>),
    Invalid(String),
}

impl Body {
    /// Whether it can pass or fail, rather than only set state.
    pub(crate) fn is_check(&self) -> bool {
        self.is_subject()
            || matches!(
                self,
                Body::Commands(_) | Body::Messages(_) | Body::Spirv(_) | Body::Bytecode(_) | Body::Invalid(_)
            )
    }

    fn is_subject(&self) -> bool {
        matches!(self, Body::Shader(_) | Body::Effect | Body::Preprocess(..))
    }
}

impl Script {
    pub(crate) fn parse(text: &str) -> Self {
        let (mut tests, mut waiting) = (Vec::<Test>::new(), Vec::new());
        for section in split(text) {
            let body = section.parse().unwrap_or_else(|error| Body::Invalid(format!("{error:#}")));
            let (is_check, starts_test) = (body.is_check(), body.is_subject() || section.names_a_stage());
            waiting.push(body);
            match tests.last_mut() {
                _ if !is_check => {}
                Some(last) if !starts_test => last.sections.append(&mut waiting),
                _ => tests.push(Test { line: section.line, sections: std::mem::take(&mut waiting) }),
            }
        }
        Self { tests }
    }

    pub(crate) fn applies_to(&self, job: &Job) -> bool {
        let mut requirements = &Requirements::default();
        self.tests.iter().flat_map(|test| &test.sections).any(|body| {
            if let Body::Require(new) = body {
                requirements = new;
            }
            body.is_check() && requirements.model(job).is_some()
        })
    }
}

/// Whether the first thing in the text is a section that a script can start with.
pub(crate) fn is_script(text: &str) -> bool {
    split(text).first().is_some_and(|section| !section.header.is_empty() && section.parse().is_ok())
}

struct Section<'a> {
    line: usize,
    /// Empty for text before the first header.
    header: &'a str,
    /// Comment lines are left empty, so that lines keep their numbers.
    lines: Vec<&'a str>,
}

fn split(text: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let text = if text.starts_with('%') { "" } else { text };
        match (header(text), sections.last_mut()) {
            (Some(header), _) => sections.push(Section { line, header, lines: Vec::new() }),
            (None, Some(section)) => section.lines.push(text),
            (None, None) if text.trim().is_empty() => {}
            (None, None) => sections.push(Section { line, header: "", lines: Vec::new() }),
        }
    }
    sections
}

const ONE_WORD_HEADERS: [&str; 8] =
    ["require", "test", "preproc", "effect", "dsv", "messages", "spirv", "bytecode"];

/// An HLSL attribute may start a line too. It is one word, with or without arguments.
fn header(line: &str) -> Option<&str> {
    let (inside, _) = line.strip_prefix('[')?.split_once(']')?;
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|it| it.is_ascii_lowercase());
    let has_words = |(first, rest): (&str, &str)| {
        is_word(first) && !rest.trim_start().starts_with('(') && !rest.trim().is_empty()
    };
    (ONE_WORD_HEADERS.contains(&inside) || inside.split_once(' ').is_some_and(has_words)).then_some(inside)
}

impl Section<'_> {
    fn names_a_stage(&self) -> bool {
        Words::new(self.header).pick(STAGES).is_some()
    }

    fn parse(&self) -> Result<Body> {
        let mut header = Words::new(self.header);
        let body = self.parse_body(&mut header).and_then(|body| header.finish().map(|()| body));
        body.with_context(|| format!("can't read the section at line {}", self.line))
    }

    fn parse_body(&self, header: &mut Words) -> Result<Body> {
        if let Some(stage) = header.pick(STAGES) {
            let (code, refused) = shader::parse(header, self.text())?;
            return Ok(Body::Shader(Shader { stage, code, refused }));
        }
        if let Some(view) = header.pick(VIEWS) {
            return self.parse_view(Name::parse(view, header)?);
        }
        let expectations =
            || self.lines.iter().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect();
        Ok(match header.word().context("text stands before the first section")? {
            "require" => Body::Require(self.fold(|all: &mut Requirements, _, words| all.add(words))?),
            "input" if header.eat("layout") => {
                Body::InputLayout(self.fold(|all, _, words| resource::add_to_layout(all, words))?)
            }
            "file" => Body::File(header.word()?.into(), self.text().into_bytes()),
            "effect" => shader::parse(header, self.text()).map(|_| Body::Effect)?,
            "preproc" => {
                shader::parse(header, self.text()).map(|(code, refused)| Body::Preprocess(code, refused))?
            }
            "test" => Body::Commands(
                self.fold(|all: &mut Vec<_>, line, words| Step::parse(line, words).map(|it| all.push(it)))?,
            ),
            "messages" => Body::Messages(expectations()),
            "spirv" => Body::Spirv(expectations()),
            "bytecode" => Body::Bytecode(expectations()),
            other => bail!("unknown section `{other}`"),
        })
    }

    fn parse_view(&self, name: Name) -> Result<Body> {
        if name.view == View::Sampler {
            return Ok(Body::Sampler(name, self.fold(|all, _, words| resource::add_to_sampler(all, words))?));
        }
        let description = self.fold(|all: &mut Description, _, words| all.add(words))?;
        match name.view {
            View::Constants | View::Vertices => Ok(Body::Data(name, description.data)),
            _ => description.finish(name).map(|(name, resource)| Body::Resource(name, resource)),
        }
    }

    fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }

    /// Gives each line that isn't empty to `add`, which must use it up.
    fn fold<T: Default>(&self, add: impl Fn(&mut T, usize, &mut Words) -> Result<()>) -> Result<T> {
        let mut all = T::default();
        for (line, text) in (self.line + 1..).zip(&self.lines) {
            let mut words = Words::new(text);
            if !words.is_empty() {
                add(&mut all, line, &mut words)
                    .and_then(|()| words.finish())
                    .with_context(|| format!("line {line}"))?;
            }
        }
        Ok(all)
    }
}
