//! What a shader needs around it to run, and to leave its outputs where they can be read.
//!
//! A pixel shader gets a vertex shader that hands vertex data on, and a target for each colour. A vertex shader gets a
//! geometry shader that stores its outputs.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, bail};
use prismc::reflection::{Reflection, Scalar, Stage as Reflected, Varying};
use prismc::{Compiler, NoIncludes, Options, Source};
use prismc_base::Stage;
use prismc_testkit::{
    Attribute, Bound, Class, Comparison, Draw, Format, Image, Pass, Primitives, Resource, Role, Shader,
    Shape, Slot, Topology, Unsupported, VertexBuffer, Work,
};

use super::data::{self, Data, SIDE};

const VERTICES: u32 = 16;
/// Of a vertex's outputs.
const MOST_WORDS: u32 = 256;
/// Where those are stored.
const SPACE: u32 = 3;

pub(super) struct Scaffold {
    stage: Stage,
    neighbour: Option<Shader>,
    /// By semantic and index.
    attributes: BTreeMap<(String, u32), Scalar>,
    /// By location.
    targets: BTreeMap<u32, Scalar>,
}

impl Scaffold {
    pub(super) fn new(reflections: &[Reflection]) -> Result<Self> {
        let inputs = reflections.iter().flat_map(|reflection| &reflection.inputs);
        let (attributes, targets) = Default::default();
        let mut scaffold = Self { stage: Stage::Compute, neighbour: None, attributes, targets };
        match reflections[0].stage {
            Reflected::Compute => {}
            Reflected::Vertex => {
                scaffold.stage = Stage::Vertex;
                scaffold.neighbour =
                    Some(compile(Stage::Geometry, "gs_6_0", &storing(&reflections[0].outputs))?);
                let fed = inputs.filter(|input| input.location.is_some());
                scaffold.attributes = fed.filter_map(|it| Some((semantic(it), it.scalar?))).collect();
            }
            Reflected::Pixel => {
                let rows = rows(inputs);
                (scaffold.stage, scaffold.targets) = (Stage::Pixel, self::rows(&reflections[0].outputs));
                scaffold.neighbour = Some(compile(Stage::Vertex, "vs_6_0", &handing_on(&rows))?);
                scaffold.attributes =
                    rows.iter().map(|(&row, &scalar)| (("ROW".into(), row), scalar)).collect();
            }
            _ => bail!(Unsupported("a scaffold for this stage".into())),
        }
        Ok(scaffold)
    }

    pub(super) fn pass(
        &self,
        module: &[u8],
        mut bindings: Vec<(Slot, Bound)>,
        data: &mut Data,
    ) -> Result<Pass> {
        let work = match self.stage {
            Stage::Compute => Work::Dispatch([1; 3]),
            Stage::Pixel => self.draw(Topology::TriangleList, 3, data)?,
            _ => {
                let shape = Shape::Raw(4 * VERTICES * MOST_WORDS);
                let outputs = Resource { role: Role::Write, format: Format::UINT, shape, data: Vec::new() };
                let slot = Slot::Register { class: Class::UnorderedAccess, space: SPACE, register: 0 };
                bindings.push((slot, Bound::Resource(data.create("outputs", &outputs)?)));
                self.draw(Topology::PointList, VERTICES, data)?
            }
        };
        let shaders = [Shader::new(self.stage, module)].into_iter().chain(self.neighbour.clone()).collect();
        Ok(Pass { shaders, bindings, push_constants: Vec::new(), work })
    }

    fn draw(&self, topology: Topology, count: u32, data: &mut Data) -> Result<Work> {
        let mut draw = Draw::new(Primitives::Vertices { topology, count, instances: 1 });
        for (((semantic, index), scalar), buffer) in self.attributes.clone().into_iter().zip(0..) {
            let data = match (semantic.as_str(), scalar) {
                ("BLENDINDICES", Scalar::Float32) => data.whole_floats(4 * count as usize),
                _ => data.numbers(scalar, 4 * count as usize),
            };
            draw.vertex_buffers.push(VertexBuffer { stride: 16, data });
            draw.attributes.push(Attribute {
                semantic,
                index,
                format: data::format(scalar, 4),
                buffer,
                offset: 0,
            });
        }
        let target = |format| Resource {
            role: Role::Target,
            format,
            shape: Shape::Image(Image::new(SIDE, SIDE)),
            data: Vec::new(),
        };
        for (&index, &scalar) in &self.targets {
            draw.targets.resize(index as usize, None);
            draw.targets
                .push(Some(data.create(&format!("SV_Target{index}"), &target(data::format(scalar, 4)))?));
        }
        if draw.targets.is_empty() {
            draw.depth = Some((data.create("depth", &target(Format::DEPTH))?, Comparison::Always));
        }
        Ok(Work::Draw(draw.into()))
    }
}

/// The module calls it `in.TEXCOORD1`.
fn semantic(input: &Varying) -> (String, u32) {
    let name = input.semantic.trim_start_matches("in.").to_uppercase();
    let (name, index) = name.split_at(name.trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
    (name.into(), index.parse().unwrap_or(input.index))
}

fn rows<'a>(varyings: impl IntoIterator<Item = &'a Varying>) -> BTreeMap<u32, Scalar> {
    varyings.into_iter().filter_map(|varying| Some((varying.location?.index, varying.scalar?))).collect()
}

fn vector(scalar: Scalar) -> &'static str {
    if data::format(scalar, 4) == Format::FLOAT4 { "float4" } else { "uint4" }
}

/// Its one triangle covers the targets.
fn handing_on(rows: &BTreeMap<u32, Scalar>) -> String {
    let mut parameters = String::from("uint id : SV_VertexID");
    for (row, &scalar) in rows {
        _ = write!(parameters, ", [[vk::location({row})]] inout {} row{row} : ROW{row}", vector(scalar));
    }
    format!(
        "float4 main({parameters}) : SV_Position {{ return float4(id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0.5, 1); }}"
    )
}

fn storing(outputs: &[Varying]) -> String {
    let (mut fields, mut values) = (String::new(), Vec::new());
    if outputs.iter().any(|output| output.builtin == Some("position")) {
        fields += "float4 position : SV_Position;";
        values.extend((0..4).map(|lane| format!("position[{lane}]")));
    }
    for (row, scalar) in rows(outputs) {
        _ = write!(fields, "[[vk::location({row})]] {} row{row} : ROW{row};", vector(scalar));
    }
    for (place, lanes) in outputs.iter().filter_map(|output| Some((output.location?, output.lanes))) {
        values.extend((0..lanes).map(|lane| format!("row{}[{}]", place.index, place.component + lane)));
    }
    let store = |(word, value)| format!("words[id * {MOST_WORDS} + {word}] = asuint(vertex[0].{value});");
    let stores: String = values.into_iter().enumerate().map(store).collect();
    format!(
        "struct Vertex {{ {fields} }};
         struct Unused {{ float4 position : SV_Position; }};
         RWStructuredBuffer<uint> words : register(u0, space{SPACE});
         [maxvertexcount(1)]
         void main(point Vertex vertex[1], uint id : SV_PrimitiveID, inout PointStream<Unused> unused) {{ {stores} }}"
    )
}

fn compile(stage: Stage, profile: &str, text: &str) -> Result<Shader> {
    let (source, options) = (Source::new("neighbour.hlsl", text), Options::from_flags(&["-T", profile])?);
    Ok(Shader::new(stage, Compiler::new().compile(&source, &options, &mut NoIncludes)?.code))
}
