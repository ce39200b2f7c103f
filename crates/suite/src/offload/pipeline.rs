//! The YAML description of a pipeline.

use anyhow::{Context, Result};
use regex_lite::Regex;
use serde::Deserialize;

use super::numbers::Numbers;

/// Declares a mapping whose keys are its fields' names in Pascal case.
macro_rules! mapping {
    ($(#[$meta:meta])* $name:ident { $($(#[$attribute:meta])* $field:ident: $ty:ty,)* }) => {
        $(#[$meta])*
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        pub(super) struct $name { $($(#[$attribute])* pub(super) $field: $ty,)* }
    };
}

mapping! { Pipeline {
    shaders: Vec<Shader>,
    buffers: Vec<Buffer>,
    descriptor_sets: Vec<Set>,
    #[serde(default)] samplers: Vec<Sampler>,
    #[serde(default)] push_constants: Vec<PushConstants>,
    #[serde(default)] results: Vec<Expectation>,
    #[serde(default)] dispatch_parameters: Dispatch,
    bindings: Option<Drawing>,
}}

mapping! { Shader { #[serde(default)] specialization_constants: Vec<Constant>, }}

mapping! { Constant {
    #[serde(rename = "ConstantID")] id: u32,
    #[serde(rename = "Type")] format: Numbers,
    value: String,
}}

mapping! { Buffer {
    name: String,
    format: Numbers,
    channels: Option<u32>,
    stride: Option<u32>,
    array_size: Option<usize>,
    fill_size: Option<usize>,
    fill_value: Option<String>,
    output_props: Option<Extent>,
    #[serde(default)] data: Data,
}}

mapping! { Extent { width: u32, height: u32, mip_levels: Option<u32>, }}

mapping! { Set { resources: Vec<Descriptor>, }}

mapping! { Descriptor {
    name: String,
    kind: Kind,
    #[serde(default)] has_counter: bool,
    direct_x_binding: Option<Register>,
    vulkan_binding: Option<Binding>,
    heap_index: Option<u32>,
}}

mapping! { Register { register: u32, space: u32, }}

mapping! { Binding { binding: u32, counter_binding: Option<u32>, }}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum Kind {
    Buffer,
    RWBuffer,
    StructuredBuffer,
    #[serde(alias = "AppendStructuredBuffer", alias = "ConsumeStructuredBuffer")]
    RWStructuredBuffer,
    ByteAddressBuffer,
    RWByteAddressBuffer,
    ConstantBuffer,
    Texture2D,
    RWTexture2D,
    /// With the sampler of the same name.
    SampledTexture2D,
    #[serde(alias = "SamplerComparison")]
    Sampler,
}

mapping! { Sampler {
    name: String,
    min_filter: Option<String>,
    mag_filter: Option<String>,
    address: Option<String>,
    comparison_op: Option<String>,
    #[serde(rename = "MinLOD")] first_level: Option<f32>,
    #[serde(rename = "MaxLOD")] last_level: Option<f32>,
    #[serde(rename = "MipLODBias", default)] level_bias: f32,
}}

mapping! { PushConstants { values: Vec<Pushed>, }}

mapping! { Pushed { format: Numbers, offset: usize, data: Data, }}

mapping! { Expectation {
    result: String,
    rule: Rule,
    actual: String,
    expected: String,
    #[serde(rename = "ULPT", default)] last_places: u64,
    #[serde(default)] epsilon: f64,
    #[serde(default)] zero_tolerance: f64,
    denorm_mode: Option<String>,
}}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub(super) enum Rule {
    #[serde(rename = "BufferExact")]
    Exact,
    #[serde(rename = "BufferFloatULP")]
    LastPlaces,
    #[serde(rename = "BufferFloatEpsilon")]
    Epsilon,
}

mapping! { #[derive(Default)] Dispatch { dispatch_group_count: Option<[u32; 3]>, vertex_count: Option<u32>, }}

mapping! { Drawing {
    render_target: String,
    vertex_buffer: Option<String>,
    #[serde(default)] vertex_attributes: Vec<Attribute>,
    topology: Option<String>,
    patch_control_points: Option<u32>,
}}

mapping! { Attribute { name: String, format: Numbers, channels: u32, offset: u32, }}

/// Numbers, or for an array of buffers a list of such lists.
#[derive(Default, Deserialize)]
pub(super) struct Data(Vec<Item>);

/// The reader of YAML has given each number a type of its own by now, so they are spelled again.
enum Item {
    Number(String),
    List(Vec<Item>),
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Item, D::Error> {
        fn spell(value: Value) -> Item {
            match value {
                Value::Sequence(items) => Item::List(items.into_iter().map(spell).collect()),
                Value::String(text) => Item::Number(text),
                Value::Bool(truth) => Item::Number(truth.to_string()),
                Value::Number(number) => Item::Number(number.to_string()),
                other => Item::Number(format!("{other:?}")),
            }
        }
        use serde_yaml_ng::Value;
        Value::deserialize(deserializer).map(spell)
    }
}

impl Data {
    /// The bytes of each buffer.
    pub(super) fn encode(&self, format: Numbers) -> Result<Vec<Vec<u8>>> {
        fn bytes(item: &Item, format: Numbers) -> Result<Vec<u8>> {
            match item {
                Item::Number(word) => format.encode(word),
                Item::List(items) => Ok(all(items, format)?.concat()),
            }
        }
        fn all(items: &[Item], format: Numbers) -> Result<Vec<Vec<u8>>> {
            items.iter().map(|item| bytes(item, format)).collect()
        }
        let parts = all(&self.0, format)?;
        Ok(if matches!(self.0[..], [Item::List(_), ..]) { parts } else { vec![parts.concat()] })
    }
}

impl Pipeline {
    pub(super) fn parse(text: &str) -> Result<Pipeline> {
        // LLVM's reader passes over an empty item, and to YAML `-0` is an integer without a sign.
        let text = Regex::new(r",\s*,")?.replace_all(text, ",");
        let text = Regex::new(r"(\s|,|\[)-0(\s|,|\])")?.replace_all(&text, "$1'-0'$2");
        serde_yaml_ng::from_str(&text).context("can't read the pipeline")
    }

    pub(super) fn buffer(&self, name: &str) -> Result<usize> {
        self.buffers
            .iter()
            .position(|buffer| buffer.name == name)
            .with_context(|| format!("there is no buffer `{name}`"))
    }
}

impl Buffer {
    /// The first contents of each buffer of the array.
    pub(super) fn contents(&self) -> Result<Vec<Vec<u8>>> {
        let Some(size) = self.fill_size else { return self.data.encode(self.format) };
        let number = self.format.encode(self.fill_value.as_deref().unwrap_or("0"))?;
        Ok(vec![number.into_iter().cycle().take(size).collect(); self.array_size.unwrap_or(1)])
    }
}
