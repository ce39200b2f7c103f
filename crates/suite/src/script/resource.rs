//! The sections that describe resources, samplers and vertices.

use anyhow::{Context, Result, bail, ensure};
use prismc_testkit::{Address, Attribute, Filter, Format, Image, Resource, Role, Sampler, Shape};

use super::words::{COMPARISONS, Words, float, integer};

/// The name that a script knows a resource by, such as `uav 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name {
    pub(crate) view: View,
    pub(crate) space: u32,
    pub(crate) index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum View {
    Constants,
    Read,
    Sampler,
    Write,
    Counter,
    Colour,
    Depth,
    Vertices,
}

pub(super) const VIEWS: &[(&str, View)] = &[
    ("cb", View::Constants),
    ("srv", View::Read),
    ("sampler", View::Sampler),
    ("uav", View::Write),
    ("counter", View::Counter),
    ("rtv", View::Colour),
    ("dsv", View::Depth),
    ("vb", View::Vertices),
];

impl Name {
    pub(crate) const FIRST_TARGET: Name = Name::new(View::Colour, 0);
    pub(crate) const DEPTH: Name = Name::new(View::Depth, 0);

    pub(crate) const fn new(view: View, index: u32) -> Self {
        Self { view, space: 0, index }
    }

    /// Reads what follows the view's word.
    pub(super) fn parse(view: View, words: &mut Words) -> Result<Self> {
        let index = if view == View::Depth { 0 } else { words.count()? };
        Ok(Self { view, index, space: if words.eat("space") { words.count()? } else { 0 } })
    }
}

/// The lines of a resource's section, which may come in any order.
#[derive(Default)]
pub(super) struct Description {
    format: Option<Format>,
    size: Option<Size>,
    stride: Option<u32>,
    levels: Option<u32>,
    pub(super) data: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Size {
    Buffer(u32),
    Raw(u32),
    Scene,
    /// A structured buffer whose data is its counter.
    Counter,
    Image(Image),
}

impl Description {
    pub(super) fn add(&mut self, words: &mut Words) -> Result<()> {
        if words.eat("format") {
            self.format = Some(words.format()?);
        } else if words.eat("stride") {
            self.stride = Some(words.count()?);
        } else if words.eat("levels") {
            self.levels = Some(words.count()?);
        } else if words.eat("size") {
            self.size = Some(parse_size(words.group()?)?);
        } else {
            self.data.extend(words.list(|words| parse_datum(words.word()?))?.concat());
        }
        Ok(())
    }

    /// The name changes where the section gives only a buffer's counter.
    pub(super) fn finish(self, mut name: Name) -> Result<(Name, Resource)> {
        if matches!(self.size, Some(Size::Counter)) {
            name.view = View::Counter;
        }
        let (role, format) = match name.view {
            _ if matches!(self.size, Some(Size::Scene)) => (Role::Scene, Format::UINT),
            View::Depth => (Role::Target, Format::DEPTH),
            View::Counter => (Role::Write, Format::UINT),
            View::Write if self.stride == Some(4) => (Role::Write, self.format.unwrap_or(Format::UINT)),
            View::Colour => (Role::Target, self.format.unwrap_or(Format::FLOAT4)),
            View::Write => (Role::Write, self.format.unwrap_or(Format::FLOAT4)),
            _ => (Role::Read, self.format.unwrap_or(Format::FLOAT4)),
        };
        let shape = match (self.size, self.stride) {
            (Some(Size::Scene), _) => Shape::Raw(self.data.len() as u32),
            (Some(Size::Counter), _) => Shape::Raw(4),
            (None, _) if name.view == View::Counter => Shape::Raw(4),
            (None, _) => bail!("the resource has no size"),
            (Some(Size::Buffer(count)), Some(stride)) => Shape::Structured { count, stride },
            (Some(Size::Buffer(count)), None) => Shape::Typed(count),
            (Some(Size::Raw(count)), _) => {
                Shape::Raw((count * self.format.map_or(4, Format::size)).max(self.data.len() as u32))
            }
            (Some(Size::Image(image)), _) => {
                Shape::Image(Image { levels: self.levels.unwrap_or(1), ..image })
            }
        };
        Ok((name, Resource { role, format, shape, data: self.data }))
    }
}

/// Whatever the format, a word is a float if it has a point, and else an integer.
fn parse_datum(word: &str) -> Result<[u8; 4]> {
    match integer(word) {
        Ok(whole) => Ok((whole as u32).to_le_bytes()),
        Err(_) => Ok(float::<f32>(word)?.to_le_bytes()),
    }
}

fn parse_size(mut words: Words) -> Result<Size> {
    let kind = words.word()?;
    let numbers = words.list(Words::count)?;
    ensure!(!numbers.contains(&0), "a size is zero");
    let line = |width| Image { dimensions: 1, ..Image::new(width, 1) };
    let cube = |width| Image { layers: 6, is_cube: true, ..Image::new(width, width) };
    let array = |image: Image, count| Image { layers: image.layers * count, is_array: true, ..image };
    Ok(Size::Image(match (kind, &numbers[..]) {
        ("buffer", &[count]) => return Ok(Size::Buffer(count)),
        ("raw_buffer", &[count]) => return Ok(Size::Raw(count)),
        ("counter_buffer", &[_]) => return Ok(Size::Counter),
        ("scene", &[]) => return Ok(Size::Scene),
        ("1d", &[width]) => line(width),
        ("1darray", &[width, count]) => array(line(width), count),
        ("2d", &[width, height]) => Image::new(width, height),
        ("2darray", &[width, height, count]) => array(Image::new(width, height), count),
        ("2dms", &[samples, width, height]) => Image { samples, ..Image::new(width, height) },
        ("2dmsarray", &[samples, width, height, count]) => {
            array(Image { samples, ..Image::new(width, height) }, count)
        }
        ("3d", &[width, height, depth]) => {
            Image { dimensions: 3, size: [width, height, depth], ..Image::new(1, 1) }
        }
        ("cube", &[width]) => cube(width),
        ("cubearray", &[width, count]) => array(cube(width), count),
        _ => bail!("unknown size `{kind}` with {} numbers", numbers.len()),
    }))
}

const FILTERS: &[(&str, Filter)] = &[("point", Filter::Point), ("linear", Filter::Linear)];

const ADDRESSES: &[(&str, Address)] = &[
    ("wrap", Address::Wrap),
    ("mirror", Address::Mirror),
    ("clamp", Address::Clamp),
    ("border", Address::Border),
    ("mirror_once", Address::MirrorOnce),
];

pub(super) fn add_to_sampler(sampler: &mut Sampler, words: &mut Words) -> Result<()> {
    match words.word()? {
        "filter" => sampler.filters = words.array(|words| words.choose(FILTERS))?,
        "address" => sampler.address = words.array(|words| words.choose(ADDRESSES))?,
        "comparison" => sampler.comparison = Some(words.choose(COMPARISONS)?),
        other => bail!("unknown sampler state `{other}`"),
    }
    Ok(())
}

/// An attribute follows the earlier ones of its buffer.
pub(super) fn add_to_layout(layout: &mut Vec<Attribute>, words: &mut Words) -> Result<()> {
    let (buffer, format) = (words.count()?, words.format()?);
    let semantic = words.word().context("the semantic is missing")?.to_ascii_uppercase();
    layout.push(Attribute {
        semantic,
        index: words.count_or(0)?,
        format,
        buffer,
        offset: stride(layout, buffer),
    });
    Ok(())
}

pub(crate) fn stride(layout: &[Attribute], buffer: u32) -> u32 {
    layout.iter().filter(|it| it.buffer == buffer).map(|it| it.format.size()).sum()
}
