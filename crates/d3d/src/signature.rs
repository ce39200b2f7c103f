//! Signatures: which semantic travels in which lanes of which register.

use std::borrow::Cow;

use prismc_base::Result;

use crate::bytes::Writer;
use crate::code::Precision;
use crate::{Chunk, Keyword, Tag};

keywords! {
    /// What the pipeline does with an element. The numbers are `D3D_NAME`'s.
    pub enum SystemValue "system value" {
        None = 0 "NONE",
        Position = 1 "POS",
        ClipDistance = 2 "CLIPDST",
        CullDistance = 3 "CULLDST",
        RenderTargetArrayIndex = 4 "RTINDEX",
        ViewportArrayIndex = 5 "VPINDEX",
        VertexId = 6 "VERTID",
        PrimitiveId = 7 "PRIMID",
        InstanceId = 8 "INSTID",
        IsFrontFace = 9 "FFACE",
        SampleIndex = 10 "SAMPLE",
        QuadEdgeFactor = 11 "QUADEDGE",
        QuadInsideFactor = 12 "QUADINT",
        TriangleEdgeFactor = 13 "TRIEDGE",
        TriangleInsideFactor = 14 "TRIINT",
        LineDetailFactor = 15 "LINEDET",
        LineDensityFactor = 16 "LINEDEN",
        Barycentrics = 23 "BARYCEN",
        ShadingRate = 24 "SHDINGRATE",
        CullPrimitive = 25 "CULLPRIM",
        /// FXC stores this and the ones below as `None`; readers tell them by their semantics.
        Target = 64 "TARGET",
        Depth = 65 "DEPTH",
        Coverage = 66 "COVERAGE",
        DepthGreaterEqual = 67 "DEPTHGE",
        DepthLessEqual = 68 "DEPTHLE",
        StencilReference = 69 "STENCILREF",
        InnerCoverage = 70 "INNERCOV",
    }

    pub enum ComponentType "component type" {
        Unknown = 0 "unknown",
        Uint = 1 "uint",
        Int = 2 "int",
        Float = 3 "float",
        Uint16 = 4 "uint16",
        Int16 = 5 "int16",
        Float16 = 6 "fp16",
        Uint64 = 7 "uint64",
        Int64 = 8 "int64",
        Float64 = 9 "double",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element<'a> {
    pub semantic: Cow<'a, str>,
    pub index: u32,
    pub system_value: SystemValue,
    pub component_type: ComponentType,
    /// [`Element::NO_REGISTER`] for what has a register file of its own, such as `oDepth`.
    pub register: u32,
    pub mask: u8,
    /// In an input, the lanes that are read. In an output, the lanes that are never written.
    pub usage_mask: u8,
    pub stream: u32,
    pub precision: Precision,
}

impl Element<'_> {
    pub const NO_REGISTER: u32 = u32::MAX;
}

/// Which optional fields the elements of a chunk have.
fn has_stream(tag: Tag) -> bool {
    tag == Tag::OSG5 || has_precision(tag)
}

fn has_precision(tag: Tag) -> bool {
    matches!(tag, Tag::ISG1 | Tag::OSG1 | Tag::PSG1)
}

fn element_words(tag: Tag) -> usize {
    6 + usize::from(has_stream(tag)) + usize::from(has_precision(tag))
}

pub const INPUT_TAGS: [Tag; 2] = [Tag::ISGN, Tag::ISG1];
pub const OUTPUT_TAGS: [Tag; 3] = [Tag::OSGN, Tag::OSG5, Tag::OSG1];
pub const PATCH_CONSTANT_TAGS: [Tag; 2] = [Tag::PCSG, Tag::PSG1];

pub(crate) fn is_signature(tag: Tag) -> bool {
    INPUT_TAGS.contains(&tag) || OUTPUT_TAGS.contains(&tag) || PATCH_CONSTANT_TAGS.contains(&tag)
}

/// Reads a signature chunk of any flavour.
pub fn read<'a>(chunk: &'a Chunk<'_>) -> Result<Vec<Element<'a>>> {
    let mut header = chunk.reader();
    let [count, offset] = header.words()?;
    let mut table = header.table(offset, count, 4 * element_words(chunk.tag))?;
    let mut elements = Vec::with_capacity(count as usize);
    for _ in 0..count {
        let stream = if has_stream(chunk.tag) { table.word()? } else { 0 };
        let (semantic, index) = (table.name()?, table.word()?);
        let (system_value, component_type, register) = (table.keyword()?, table.keyword()?, table.word()?);
        let [mask, usage_mask, ..] = table.array::<4>()?;
        let precision = if has_precision(chunk.tag) { table.keyword()? } else { Precision::Full };
        elements.push(Element {
            semantic,
            index,
            system_value,
            component_type,
            register,
            mask,
            usage_mask,
            stream,
            precision,
        });
    }
    Ok(elements)
}

/// Writes a signature chunk of the flavour that `tag` names.
pub fn write(tag: Tag, elements: &[Element<'_>]) -> Chunk<'static> {
    let mut writer = Writer::default();
    writer.words(&[elements.len() as u32, 8]);
    let table = writer.reserve(elements.len() * element_words(tag));
    for (index, element) in elements.iter().enumerate() {
        let record = [
            element.stream,
            writer.name(&element.semantic),
            element.index,
            element.system_value.code(),
            element.component_type.code(),
            element.register,
            u32::from_le_bytes([element.mask, element.usage_mask, 0, 0]),
            element.precision.code(),
        ];
        writer.fill(table, index, &record[usize::from(!has_stream(tag))..][..element_words(tag)]);
    }
    Chunk::new(tag, writer.finish())
}
