/* Runs the kernel of sums.cl on Vulkan 1.2: dispatch MODULE.spv. docs/opencl.md walks through it. */

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

enum { GROUPS = 4, GROUP_SIZE = 64, COUNT = GROUPS * GROUP_SIZE };

/* At the offsets that `prismc reflect` gives. */
struct arguments {
    uint32_t global_offset[3], work_dim;
    VkDeviceAddress out, numbers;
    float scale;
};

struct memory {
    float out[GROUPS], numbers[COUNT];
};

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) require((call) >= VK_SUCCESS, #call)

static VkPhysicalDevice physical;
static VkDevice device;
static uint32_t family;

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

/* The first device, with the two features that every kernel needs. */
static void open_device(void)
{
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo instance_info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    uint32_t count = 1;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));
    require(count == 1, "finding a device");

    VkQueueFamilyProperties families[16];
    count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (!(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        require(++family < count, "finding a compute queue");

    float priority = 1;
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = family, .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkPhysicalDeviceFeatures features = {.shaderInt64 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features newer = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .bufferDeviceAddress = VK_TRUE};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &newer, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue, .pEnabledFeatures = &features};
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
}

/* A buffer that the host can read and write. Its address is the kernel's `global` pointer. */
static void *allocate(VkDeviceSize size, VkDeviceAddress *address)
{
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = size,
                               .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBuffer buffer;
    CHECK(vkCreateBuffer(device, &info, NULL, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t kind = 0;
    while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & wanted) != wanted)
        require(++kind < kinds.memoryTypeCount, "finding memory");

    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO), .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags, .allocationSize = needs.size,
                                       .memoryTypeIndex = kind};
    VkDeviceMemory memory;
    void *mapped;
    CHECK(vkAllocateMemory(device, &allocation, NULL, &memory));
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    CHECK(vkMapMemory(device, memory, 0, size, 0, &mapped));
    *address = vkGetBufferDeviceAddress(device, &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer});
    return mapped;
}

static VkPipeline create_pipeline(const char *path, VkPipelineLayout layout)
{
    static uint32_t code[1 << 16];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "opening the module");
    VkShaderModuleCreateInfo module_info = {TYPE(SHADER_MODULE_CREATE_INFO), .pCode = code,
                                            .codeSize = fread(code, 1, sizeof code, file)};
    fclose(file);
    VkShaderModule module;
    CHECK(vkCreateShaderModule(device, &module_info, NULL, &module));

    /* Constant 0 is the width of a group. Constant 3 + 3 is the size of argument 3, which is `local`. */
    uint32_t values[] = {GROUP_SIZE, GROUP_SIZE * sizeof(float)};
    VkSpecializationMapEntry entries[] = {{0, 0, 4}, {3 + 3, 4, 4}};
    VkSpecializationInfo constants = {2, entries, sizeof values, values};
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module,
                  .pName = "sums", .pSpecializationInfo = &constants}};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

static void dispatch(const char *path, const struct arguments *arguments)
{
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *arguments};
    VkPipelineLayoutCreateInfo layout_info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .pushConstantRangeCount = 1,
                                              .pPushConstantRanges = &range};
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));

    VkCommandPoolCreateInfo pool_info = {TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = family};
    VkCommandBufferAllocateInfo allocation = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandBufferCount = 1};
    VkCommandBuffer commands;
    CHECK(vkCreateCommandPool(device, &pool_info, NULL, &allocation.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &allocation, &commands));

    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, create_pipeline(path, layout));
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *arguments, arguments);
    vkCmdDispatch(commands, GROUPS, 1, 1);
    VkMemoryBarrier to_host = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                         NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(device, family, 0, &queue);
    VkSubmitInfo submission = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}

int main(int count, char **words)
{
    require(count == 2, "naming one module");
    open_device();
    VkDeviceAddress address;
    struct memory *memory = allocate(sizeof *memory, &address);
    for (int i = 0; i < COUNT; ++i)
        memory->numbers[i] = i;

    struct arguments arguments = {.work_dim = 1, .out = address + offsetof(struct memory, out),
                                  .numbers = address + offsetof(struct memory, numbers), .scale = 0.5f};
    dispatch(words[1], &arguments);
    for (int i = 0; i < GROUPS; ++i)
        printf("%g\n", memory->out[i]);
    return 0;
}
