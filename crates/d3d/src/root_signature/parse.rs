//! The text of `[RootSignature("…")]`. Names may be in any letter case, and arguments in any order.

use prismc_base::{Error, Position, Result, Span};

use super::words::{self, Names};
use super::{Class, Contents, Parameter, Range, RootSignature, StaticSampler, Version, Visibility};
use crate::Keyword;
use crate::cursor::Cursor;
use crate::text::one_line;

/// How many characters an error quotes on each side of its place.
const CONTEXT: usize = 40;

impl RootSignature {
    /// The text is pieced together from string literals, so all errors get the one `span`.
    pub fn parse(text: &str, version: Version, span: Span) -> Result<Self> {
        let signature =
            Self::from_text(Cursor::new(text, Position(0)), version).map_err(|error| quote(error, text));
        signature.and_then(|signature| signature.check().map(|()| signature)).map_err(|mut error| {
            (error.message, error.span) = (format!("in the root signature: {}", error.message), span);
            error.with_code(4612)
        })
    }

    fn from_text(mut text: Cursor<'_>, version: Version) -> Result<Self> {
        let (mut flags, mut parameters, mut samplers) = (None, Vec::new(), Vec::new());
        while !text.rest().is_empty() {
            let start = text;
            match &*text.word().to_ascii_lowercase() {
                "rootflags" if flags.is_some() => return Err(start.error("`RootFlags` is given twice")),
                "rootflags" => {
                    text.expect("(")?;
                    flags = Some(flag_set(&mut text, words::ROOT_FLAGS)?);
                    text.expect(")")?;
                }
                "rootconstants" => parameters.push(constants(&mut text)?),
                "descriptortable" => parameters.push(table(&mut text, version)?),
                "staticsampler" => samplers.push(sampler(&mut text)?),
                name => match Class::from_name(name).filter(|&class| class != Class::Sampler) {
                    Some(class) => parameters.push(descriptor(&mut text, class, version)?),
                    None => return Err(start.expected("a root parameter, `RootFlags` or `StaticSampler`")),
                },
            }
            if !text.rest().is_empty() {
                text.expect(",")?;
            }
        }
        Ok(Self { version, flags: flags.unwrap_or(0), parameters, samplers })
    }
}

fn quote(error: Error, text: &str) -> Error {
    let place = error.span.start.0 as usize;
    let (start, end) =
        (text.floor_char_boundary(place.saturating_sub(CONTEXT)), text.ceil_char_boundary(place + CONTEXT));
    error.with_note(format!("near `{}`", one_line(text[start..end].trim())))
}

/// What every clause with a register has.
struct Binding {
    register: u32,
    space: u32,
}

/// Reads a clause's parentheses. `argument` reads the value for a name, which is in lower case, and
/// returns whether it knows the name.
fn clause<'a>(
    text: &mut Cursor<'a>,
    class: Class,
    argument: &mut dyn FnMut(&str, &mut Cursor<'a>) -> Result<bool>,
) -> Result<Binding> {
    let (mut register, mut space, mut seen) = (None, 0, Vec::new());
    let wanted = |article: &str| format!("{article} `{}` register", class.letter());
    text.expect("(")?;
    loop {
        let start = *text;
        let word = text.word();
        if text.eat("=") {
            let name = word.to_ascii_lowercase();
            if seen.contains(&name) {
                return Err(start.error(format!("`{word}` is given twice")));
            } else if name == "space" {
                space = number(text)?;
            } else if !argument(&name, text)? {
                return Err(start.error(format!("`{word}` is no argument here")));
            }
            seen.push(name);
        } else {
            let number = word.strip_prefix(class.letter()).and_then(|digits| digits.parse().ok());
            let number = number.filter(|_| register.is_none());
            register = Some(number.ok_or_else(|| start.expected(wanted("one")))?);
        }
        if !text.eat(",") {
            let register = register.ok_or_else(|| text.expected(wanted("a")))?;
            return text.expect(")").map(|()| Binding { register, space });
        }
    }
}

fn constants(text: &mut Cursor<'_>) -> Result<Parameter> {
    let (start, mut words, mut visibility) = (*text, None, Visibility::All);
    let Binding { register, space } = clause(text, Class::ConstantBuffer, &mut |name, text| {
        match name {
            "num32bitconstants" => words = Some(number(text)?),
            "visibility" => visibility = text.keyword()?,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let words = words.ok_or_else(|| start.error("`RootConstants` needs `num32BitConstants`"))?;
    Ok(Parameter { visibility, contents: Contents::Constants { register, space, words } })
}

fn descriptor(text: &mut Cursor<'_>, class: Class, version: Version) -> Result<Parameter> {
    let (mut flags, mut visibility) = (0, Visibility::All);
    let Binding { register, space } = clause(text, class, &mut |name, text| {
        match name {
            "flags" => flags = descriptor_flags(text, words::DESCRIPTOR_FLAGS, version)?,
            "visibility" => visibility = text.keyword()?,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    Ok(Parameter { visibility, contents: Contents::Descriptor { class, register, space, flags } })
}

fn table(text: &mut Cursor<'_>, version: Version) -> Result<Parameter> {
    let (mut ranges, mut visibility) = (Vec::new(), None);
    text.expect("(")?;
    loop {
        let start = *text;
        match text.word() {
            name if let Some(class) = Class::from_name(name) => ranges.push(range(text, class, version)?),
            name if name.eq_ignore_ascii_case("visibility") && visibility.is_none() => {
                visibility = Some(text.expect("=").and_then(|()| text.keyword())?);
            }
            _ => return Err(start.expected("`CBV`, `SRV`, `UAV`, `Sampler` or one `visibility`")),
        }
        if !text.eat(",") {
            let visibility = visibility.unwrap_or(Visibility::All);
            return text.expect(")").map(|()| Parameter { visibility, contents: Contents::Table(ranges) });
        }
    }
}

fn range(text: &mut Cursor<'_>, class: Class, version: Version) -> Result<Range> {
    let (mut count, mut flags, mut offset) = (1, 0, Range::APPEND);
    let Binding { register, space } = clause(text, class, &mut |name, text| {
        match name {
            "numdescriptors" if text.eat("unbounded") => count = Range::UNBOUNDED,
            "numdescriptors" => count = number(text)?,
            "offset" if text.eat("DESCRIPTOR_RANGE_OFFSET_APPEND") => {}
            "offset" => offset = number(text)?,
            "flags" => flags = descriptor_flags(text, words::RANGE_FLAGS, version)?,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    Ok(Range { class, count, register, space, flags, offset })
}

fn sampler(text: &mut Cursor<'_>) -> Result<StaticSampler> {
    let mut sampler = StaticSampler {
        filter: words::ANISOTROPIC,
        address_modes: [words::WRAP; 3],
        level_bias: 0.0,
        anisotropy: 16,
        comparison: words::LESS_EQUAL,
        border_color: words::OPAQUE_WHITE,
        levels: [0.0, f32::MAX],
        register: 0,
        space: 0,
        visibility: Visibility::All,
    };
    let Binding { register, space } = clause(text, Class::Sampler, &mut |name, text| {
        match name {
            "filter" => {
                sampler.filter =
                    named(text, words::REDUCTIONS, "a filter")? | named(text, words::FILTERS, "a filter")?
            }
            "addressu" | "addressv" | "addressw" => {
                let axis = usize::from(name.as_bytes()[name.len() - 1] - b'u');
                sampler.address_modes[axis] = named(text, words::ADDRESS_MODES, "an address mode")?;
            }
            "miplodbias" => sampler.level_bias = float(text)?,
            "maxanisotropy" => sampler.anisotropy = number(text)?,
            "comparisonfunc" => sampler.comparison = named(text, words::COMPARISONS, "a comparison")?,
            "bordercolor" => sampler.border_color = named(text, words::BORDER_COLORS, "a border colour")?,
            "minlod" => sampler.levels[0] = float(text)?,
            "maxlod" => sampler.levels[1] = float(text)?,
            "visibility" => sampler.visibility = text.keyword()?,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    Ok(StaticSampler { register, space, ..sampler })
}

fn descriptor_flags(text: &mut Cursor<'_>, names: Names, version: Version) -> Result<u32> {
    match version {
        Version::V1_0 => Err(text.error("`flags` needs version 1.1")),
        Version::V1_1 => flag_set(text, names),
    }
}

fn flag_set(text: &mut Cursor<'_>, names: Names) -> Result<u32> {
    if text.eat("0") {
        return Ok(0);
    }
    let mut flags = named(text, names, "a flag, or 0")?;
    while text.eat("|") {
        flags |= named(text, names, "a flag")?;
    }
    Ok(flags)
}

fn named(text: &mut Cursor<'_>, names: Names, what: &str) -> Result<u32> {
    text.longest(names.iter().map(|&(name, value)| (value, name))).ok_or_else(|| text.expected(what))
}

fn number(text: &mut Cursor<'_>) -> Result<u32> {
    let start = *text;
    text.eat("+");
    text.word().parse().map_err(|_| start.expected("a decimal number of 32 bits"))
}

fn float(text: &mut Cursor<'_>) -> Result<f32> {
    let start = *text;
    let digits = text.take(|next| next.is_ascii_digit() || "+-.eE".contains(next));
    text.eat_joined("f");
    digits.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| start.expected("a number"))
}
