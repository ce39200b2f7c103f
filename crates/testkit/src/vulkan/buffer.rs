//! Buffers, in memory that the host can reach.

use std::rc::Rc;
use std::slice;

use anyhow::{Result, ensure};
use ash::vk::{self, BufferUsageFlags as Usage};

use super::context::{Context, Owned};
use super::features::RAY_QUERY;
use super::formats;
use crate::{Format, Unsupported};

pub(super) struct Buffer {
    pub(super) raw: Owned<vk::Buffer>,
    memory: Owned<vk::DeviceMemory>,
    size: usize,
    format: Format,
}

impl Buffer {
    /// A buffer for any use that holds `data`, cut or filled with zeros to `size`.
    pub(super) fn new(context: &Rc<Context>, size: usize, data: &[u8]) -> Result<Self> {
        let device = &context.device;
        let mut usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER;
        if context.features.has_addresses() {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        if context.features.has(RAY_QUERY) {
            usage |= Usage::ACCELERATION_STRUCTURE_STORAGE_KHR
                | Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        }
        let info = vk::BufferCreateInfo::default().size(size.max(1) as u64).usage(usage);
        let raw = context.own(unsafe { device.create_buffer(&info, None) }, ash::Device::destroy_buffer)?;
        let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = context.allocate(unsafe { device.get_buffer_memory_requirements(*raw) }, visible)?;
        unsafe { device.bind_buffer_memory(*raw, *memory, 0) }?;
        let buffer = Self { raw, memory, size, format: Format::UINT };
        buffer.write(data)?;
        Ok(buffer)
    }

    /// Sets the format of its texel views.
    pub(super) fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    pub(super) fn address(&self) -> Result<u64> {
        let context = &self.raw.context;
        ensure!(context.features.has_addresses(), Unsupported("device addresses".into()));
        Ok(unsafe {
            context
                .device
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(*self.raw))
        })
    }

    pub(super) fn write(&self, data: &[u8]) -> Result<()> {
        self.map(|bytes| {
            let (given, rest) = bytes.split_at_mut(data.len().min(bytes.len()));
            given.copy_from_slice(&data[..given.len()]);
            rest.fill(0);
        })
    }

    pub(super) fn read(&self) -> Result<Vec<u8>> {
        self.map(|bytes| bytes.to_vec())
    }

    fn map<T>(&self, visit: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
        let device = &self.raw.context.device;
        unsafe {
            let start = device.map_memory(*self.memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            let result = visit(slice::from_raw_parts_mut(start.cast(), self.size));
            device.unmap_memory(*self.memory);
            Ok(result)
        }
    }

    pub(super) fn view(&self, uses: vk::FormatFeatureFlags) -> Result<Owned<vk::BufferView>> {
        let context = &self.raw.context;
        let format = formats::for_buffer(context, self.format, uses)?;
        let info = vk::BufferViewCreateInfo::default().buffer(*self.raw).format(format).range(vk::WHOLE_SIZE);
        context
            .own(unsafe { context.device.create_buffer_view(&info, None) }, ash::Device::destroy_buffer_view)
    }
}
