//! Direct3D 9's fixed state, which on Vulkan is built into the shaders by the compiler's flags.

use anyhow::Result;

use super::words::{COMPARISONS, Words};

/// Replaces the flags of the same `subject`.
#[derive(Clone, Debug)]
pub(crate) struct FixedState {
    pub(crate) subject: String,
    pub(crate) flags: String,
}

const FOG_SOURCES: &[(&str, &str)] = &[("ortho", "z"), ("non-ortho", "w")];

impl FixedState {
    /// `None` if the line is another command.
    pub(super) fn parse(words: &mut Words) -> Result<Option<Self>> {
        let (subject, flags) = if words.eat("alpha test") {
            ("alpha test".into(), alpha_test(words)?)
        } else if words.eat("fog") {
            ("fog".into(), fog(words)?)
        } else if words.eat("fog-colour") {
            ("fog colour".into(), format!("--fog-color {}", numbers::<4>(words)?))
        } else if words.eat("clip-plane") {
            let index = words.count()?;
            let flags = if words.eat("disable") {
                "".into()
            } else {
                format!("--clip-plane {index} {}", numbers::<4>(words)?)
            };
            (format!("clip plane {index}"), flags)
        } else if words.eat("shade mode") {
            ("shade mode".into(), words.choose(&[("flat", "--flat-shading"), ("gouraud", "")])?.into())
        } else if words.eat("point-size") {
            ("point size".into(), format!("--point-size {}", numbers::<3>(words)?))
        } else if words.eat("point-sprite") {
            ("point sprite".into(), words.choose(&[("on", "--point-sprite"), ("off", "")])?.into())
        } else {
            return Ok(None);
        };
        Ok(Some(Self { subject, flags }))
    }
}

fn numbers<const N: usize>(words: &mut Words) -> Result<String> {
    Ok(words.array::<_, N>(Words::float)?.map(|number| number.to_string()).join(" "))
}

fn alpha_test(words: &mut Words) -> Result<String> {
    let names: Vec<_> = COMPARISONS.iter().map(|&(name, _)| (name, name)).collect();
    let name = words.choose(&names)?.replace(' ', "-");
    let reference = if words.is_empty() { 0.0 } else { words.float()? };
    Ok(format!("--alpha-test {name} {reference}"))
}

fn fog(words: &mut Words) -> Result<String> {
    if let Some(flags) = words.pick(&[("disable", ""), ("none", "--fog vertex")]) {
        return Ok(flags.into());
    }
    let (mode, source) = (words.word()?, words.choose(FOG_SOURCES)?);
    let curve = match mode {
        "linear" => format!("--fog-range {}", numbers::<2>(words)?),
        _ => format!("--fog-density {}", words.float()?),
    };
    Ok(format!("--fog {mode} --fog-source {source} {curve}"))
}
