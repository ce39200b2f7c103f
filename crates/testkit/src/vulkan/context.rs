//! The instance, the device and its queue; ownership of objects; running commands.

use std::ops::Deref;
use std::rc::Rc;

use anyhow::{Context as _, Result};
use ash::prelude::VkResult;
use ash::vk;

use super::features::Features;

pub(super) struct Context {
    /// Keeps the loader's library open.
    _entry: ash::Entry,
    pub(super) instance: ash::Instance,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) device: ash::Device,
    pub(super) features: Features,
    queue: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
}

const NO_DRIVER: &str = "found no Vulkan 1.3 driver; `cargo xtask test` installs one";

impl Context {
    pub(super) fn open() -> Result<Self> {
        let entry = unsafe { ash::Entry::load() }.context(NO_DRIVER)?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = unsafe { entry.create_instance(&info, None) }.context(NO_DRIVER)?;
        let (physical, family) = choose_device(&instance).context(NO_DRIVER)?;
        let (device, features) = Features::create_device(&instance, physical, family)?;
        let queue = unsafe { device.get_device_queue(family, 0) };
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        let pool = unsafe { device.create_command_pool(&info, None) }?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = unsafe { device.allocate_command_buffers(&info) }?[0];
        Ok(Self { _entry: entry, instance, physical, device, features, queue, pool, commands })
    }

    /// Runs what `record` records, and waits until the host and later commands can see its writes.
    pub(super) fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let (device, commands) = (&self.device, [self.commands]);
        let written =
            vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(
                vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ,
            );
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let readers = all | vk::PipelineStageFlags::HOST;
        unsafe {
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(self.commands, &vk::CommandBufferBeginInfo::default())?;
            record(self.commands);
            device.cmd_pipeline_barrier(
                self.commands,
                all,
                readers,
                Default::default(),
                &[written],
                &[],
                &[],
            );
            device.end_command_buffer(self.commands)?;
            let submission = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(self.queue, &[submission], vk::Fence::null())?;
            Ok(device.queue_wait_idle(self.queue)?)
        }
    }

    pub(super) fn own<T: Copy>(self: &Rc<Self>, made: VkResult<T>, destroy: Destroy<T>) -> Result<Owned<T>> {
        let raw = made.with_context(|| format!("can't create a {}", std::any::type_name::<T>()))?;
        Ok(Owned { raw, context: self.clone(), destroy })
    }

    pub(super) fn allocate(
        self: &Rc<Self>,
        needs: vk::MemoryRequirements,
        properties: vk::MemoryPropertyFlags,
    ) -> Result<Owned<vk::DeviceMemory>> {
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let (index, _) = (0..)
            .zip(memory.memory_types_as_slice())
            .find(|(index, it)| {
                needs.memory_type_bits >> index & 1 != 0 && it.property_flags.contains(properties)
            })
            .context("the driver has no fitting kind of memory")?;
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = if self.features.has_addresses() { info.push_next(&mut addressed) } else { info };
        self.own(unsafe { self.device.allocate_memory(&info, None) }, ash::Device::free_memory)
    }
}

/// A device, with a queue family that both draws and dispatches.
fn choose_device(instance: &ash::Instance) -> Option<(vk::PhysicalDevice, u32)> {
    let properties = |device| unsafe { instance.get_physical_device_properties(device) };
    let usable = |device| {
        let families = unsafe { instance.get_physical_device_queue_family_properties(device) };
        let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(wanted))?;
        (properties(device).api_version >= vk::API_VERSION_1_3).then_some((device, family as u32))
    };
    let devices = unsafe { instance.enumerate_physical_devices() }.ok()?.into_iter().filter_map(usable);
    devices.min_by_key(|&(device, _)| properties(device).device_type != vk::PhysicalDeviceType::CPU)
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

/// A Vulkan object that is destroyed when dropped.
pub(super) struct Owned<T: Copy> {
    raw: T,
    pub(super) context: Rc<Context>,
    destroy: Destroy<T>,
}

impl<T: Copy> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.raw
    }
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { (self.destroy)(&self.context.device, self.raw, None) }
    }
}
