//! Acceleration structures, for ray queries.

use std::rc::Rc;

use anyhow::{Result, ensure};
use ash::khr::acceleration_structure::Device as Extension;
use ash::vk::{self, AccelerationStructureTypeKHR as Level};

use super::buffer::Buffer;
use super::context::Context;
use super::features::RAY_QUERY;
use crate::{Unsupported, to_bytes};

const VERTEX_BYTES: usize = 12;

const INSTANCE_ID: u32 = 7;
const INSTANCE_Z: f32 = 1.0;

/// One instance of some opaque triangles.
pub(super) struct Scene {
    pub(super) top: Structure,
    _bottom: Structure,
}

pub(super) struct Structure {
    pub(super) raw: vk::AccelerationStructureKHR,
    extension: Extension,
    _memory: Buffer,
}

impl Scene {
    pub(super) fn new(context: &Rc<Context>, vertices: &[u8]) -> Result<Scene> {
        ensure!(context.features.has(RAY_QUERY), Unsupported("ray queries".into()));
        let (buffer, count) =
            (Buffer::new(context, vertices.len(), vertices)?, (vertices.len() / VERTEX_BYTES) as u32);
        let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
            .vertex_format(vk::Format::R32G32B32_SFLOAT)
            .vertex_data(vk::DeviceOrHostAddressConstKHR { device_address: buffer.address()? })
            .vertex_stride(VERTEX_BYTES as u64)
            .max_vertex(count.saturating_sub(1))
            .index_type(vk::IndexType::NONE_KHR);
        let geometry =
            (vk::GeometryTypeKHR::TRIANGLES, vk::AccelerationStructureGeometryDataKHR { triangles });
        let bottom = Structure::build(context, Level::BOTTOM_LEVEL, geometry, count / 3)?;

        let info =
            vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(bottom.raw);
        let address = unsafe { bottom.extension.get_acceleration_structure_device_address(&info) };
        let transform = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, INSTANCE_Z].map(f32::to_bits);
        let id_and_mask = INSTANCE_ID | 0xff << 24;
        let instance =
            to_bytes(&[&transform[..], &[id_and_mask, 0, address as u32, (address >> 32) as u32]].concat());
        let buffer = Buffer::new(context, instance.len(), &instance)?;
        let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default()
            .data(vk::DeviceOrHostAddressConstKHR { device_address: buffer.address()? });
        let geometry =
            (vk::GeometryTypeKHR::INSTANCES, vk::AccelerationStructureGeometryDataKHR { instances });
        Ok(Scene { top: Structure::build(context, Level::TOP_LEVEL, geometry, 1)?, _bottom: bottom })
    }
}

impl Structure {
    fn build(
        context: &Rc<Context>,
        level: Level,
        (kind, data): (vk::GeometryTypeKHR, vk::AccelerationStructureGeometryDataKHR<'_>),
        primitives: u32,
    ) -> Result<Structure> {
        let extension = Extension::new(&context.instance, &context.device);
        let geometry = vk::AccelerationStructureGeometryKHR::default().geometry_type(kind).geometry(data);
        let geometries = [geometry.flags(vk::GeometryFlagsKHR::OPAQUE)];
        let build =
            vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).geometries(&geometries);
        let (place, mut sizes) = (vk::AccelerationStructureBuildTypeKHR::DEVICE, Default::default());
        unsafe { extension.get_acceleration_structure_build_sizes(place, &build, &[primitives], &mut sizes) };
        let memory = Buffer::new(context, sizes.acceleration_structure_size as usize, &[])?;
        let scratch = Buffer::new(context, sizes.build_scratch_size as usize, &[])?;
        let info = vk::AccelerationStructureCreateInfoKHR::default().buffer(*memory.raw).ty(level);
        let info = info.size(sizes.acceleration_structure_size);
        let raw = unsafe { extension.create_acceleration_structure(&info, None) }?;
        let structure = Structure { raw, extension, _memory: memory };

        let scratch_data = vk::DeviceOrHostAddressKHR { device_address: scratch.address()? };
        let build = build.dst_acceleration_structure(raw).scratch_data(scratch_data);
        let range = vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(primitives);
        context.submit(|commands| unsafe {
            structure.extension.cmd_build_acceleration_structures(commands, &[build], &[&[range]]);
        })?;
        Ok(structure)
    }
}

impl Drop for Structure {
    fn drop(&mut self) {
        unsafe { self.extension.destroy_acceleration_structure(self.raw, None) }
    }
}
