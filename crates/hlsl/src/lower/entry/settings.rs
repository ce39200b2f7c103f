//! The entry point's attributes, as the IR has them.

use prismc_ir::{self as ir, Primitive, Settings, Winding};

use crate::tree::{Domain, Entry, Modifiers, OutputTopology, Partitioning, Topology};

/// Each input primitive of a geometry shader, and its vertices.
pub(super) const INPUT_PRIMITIVES: [(Modifiers, Primitive, u32); 5] = [
    (Modifiers::POINT, Primitive::Point, 1),
    (Modifiers::LINE, Primitive::Line, 2),
    (Modifiers::TRIANGLE, Primitive::Triangle, 3),
    (Modifiers::LINE_ADJACENCY, Primitive::LineAdjacency, 4),
    (Modifiers::TRIANGLE_ADJACENCY, Primitive::TriangleAdjacency, 6),
];

pub(super) fn stream_primitive(topology: Topology) -> Primitive {
    match topology {
        Topology::Point => Primitive::Point,
        Topology::Line => Primitive::Line,
        Topology::Triangle => Primitive::Triangle,
    }
}

/// How many outer and inner tessellation factors a patch has.
pub(super) fn factors(domain: Domain) -> [usize; 2] {
    match domain {
        Domain::Isoline => [2, 0],
        Domain::Triangle => [3, 1],
        Domain::Quad => [4, 2],
    }
}

/// What the parameters say is added as they are declared.
pub(super) fn from_attributes(entry: &Entry) -> Settings {
    Settings {
        group_size: entry.thread_count.unwrap_or_default(),
        group_size_ids: entry.thread_count_ids,
        wave_size: entry.wave_size.and_then(|(least, most)| (least == most).then_some(least)),
        early_depth_stencil: entry.early_depth_stencil,
        post_depth_coverage: entry.post_depth_coverage,
        promises: entry.promises.clone(),
        output_primitive: entry.output_topology.map(|topology| match topology {
            OutputTopology::Point => Primitive::Point,
            OutputTopology::Line => Primitive::Line,
            _ => Primitive::Triangle,
        }),
        winding: match entry.output_topology {
            Some(OutputTopology::TriangleClockwise) => Some(Winding::Clockwise),
            Some(OutputTopology::TriangleCounterclockwise) => Some(Winding::CounterClockwise),
            _ => None,
        },
        output_vertices: entry.output_control_points.or(entry.max_vertex_count).unwrap_or(0),
        instances: entry.instances.unwrap_or(0),
        domain: entry.domain.map(|domain| match domain {
            Domain::Isoline => ir::Domain::Isoline,
            Domain::Triangle => ir::Domain::Triangle,
            Domain::Quad => ir::Domain::Quad,
        }),
        partitioning: entry.partitioning.map(|partitioning| match partitioning {
            Partitioning::Integer => ir::Partitioning::Integer,
            Partitioning::PowerOfTwo => ir::Partitioning::PowerOfTwo,
            Partitioning::FractionalOdd => ir::Partitioning::FractionalOdd,
            Partitioning::FractionalEven => ir::Partitioning::FractionalEven,
        }),
        maximum_tess_factor: entry.max_tessellation_factor,
        root_signature: entry.root_signature.as_ref().map(|(text, _)| text.clone()),
        root_signature_position: entry.root_signature.as_ref().map_or(0, |(_, span)| span.start.0),
        ..Settings::default()
    }
}
