//! A case: one pixel or compute shader, with its inputs and its result in the comment that opens it.
//!
//! ```text
//! // profile: ps_5_0, entry main
//! // uniforms: u = (1, 2, 3, 4)
//! // expected: (2, 4, 6, 8)
//! ```
//!
//! The result is the first pixel, or the first `float4` of the structured buffer at `u0`.

use std::path::Path;

use anyhow::{Context, Result};
use prismc_base::{Model, Profile, Stage};
use prismc_testkit::{Format, Region, Resource, Role, Shape, to_bytes};

use crate::condition::Condition;
use crate::file::{files_under, read, read_text};
use crate::script::{
    Body, Code, Command, Name, Probe, Requirements, Scalar, Script, Shader, Step, Test, View,
};

pub(crate) fn is_case(text: &str) -> bool {
    field(text, "profile").is_ok() && field(text, "expected").is_ok()
}

pub(crate) fn read_case(path: &Path) -> Result<Script> {
    let text = read_text(path)?;
    let (line, target) = field(&text, "profile")?;
    let (profile, entry) = target.split_once(", entry ").unwrap_or((target, "main"));
    let Profile { stage, model, .. } = Profile::parse(profile).ok().context("the profile is unknown")?;
    let requirements = Requirements {
        lowest: Some(model),
        below: Some(Model(model.0, model.1 + 1)),
        flags: vec!["-E".into(), entry.into()],
        is_beyond_fxc: true,
        ..Requirements::default()
    };
    let uniforms = field(&text, "uniforms").map_or(Ok(Vec::new()), |(_, list)| floats(list))?;
    let uniforms: Vec<u32> = uniforms.iter().map(|&bits| bits as u32).collect();
    let mut sections =
        vec![Body::Require(requirements), Body::Data(Name::new(View::Constants, 0), to_bytes(&uniforms))];
    if text.contains("#include") {
        sections.extend(neighbours(path)?);
    }

    let (mut run, mut resource) = (Command::DrawQuad, Name::FIRST_TARGET);
    if stage == Stage::Compute {
        (run, resource) = (Command::Dispatch([1; 3]), Name::new(View::Write, 0));
        let shape = Shape::Structured { count: 1, stride: 16 };
        sections.push(Body::Resource(
            resource,
            Resource { role: Role::Write, format: Format::FLOAT4, shape, data: Vec::new() },
        ));
    }
    let (expected_line, expected) = field(&text, "expected")?;
    let region = Some(Region { x: 0, y: 0, z: 0, width: 1, height: 1 });
    let probe = Probe { resource, region, scalar: Scalar::F32, expected: floats(expected)?, tolerance: 0 };
    sections.push(Body::Shader(Shader { stage, code: Code::Hlsl(read(path)?), refused: Condition::never() }));
    sections
        .push(Body::Commands(vec![Step::new(line, run), Step::new(expected_line, Command::Probe(probe))]));
    Ok(Script { tests: vec![Test { line: 1, sections }] })
}

/// A field of the opening comment, with its line.
fn field<'a>(text: &'a str, name: &str) -> Result<(usize, &'a str)> {
    let comment = text.lines().map_while(|line| line.strip_prefix("//"));
    let value = |(line, text): (usize, &'a str)| {
        Some((line, text.trim().strip_prefix(name)?.strip_prefix(':')?.trim()))
    };
    (1..).zip(comment).find_map(value).with_context(|| format!("the case has no `{name}`"))
}

/// The bits of the numbers in parentheses.
fn floats(text: &str) -> Result<Vec<u64>> {
    let list = text.split(['(', ')']).nth(1).context("a list in parentheses is missing")?;
    list.split(',').map(|number| Scalar::F32.parse(number.trim())).collect()
}

/// The other files under the case's folder.
fn neighbours(path: &Path) -> Result<Vec<Body>> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().context("a file has a folder")?;
    let others = files_under(folder)?.into_iter().filter(|other| *other != path);
    others
        .map(|other| Ok(Body::File(other.strip_prefix(folder)?.display().to_string(), read(&other)?)))
        .collect()
}
