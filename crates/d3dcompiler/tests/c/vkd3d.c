/* A program that is built against libvkd3d-dev, and run on our libvkd3d-utils. */
#define COBJMACROS
#define INITGUID
#define WIDL_C_INLINE_WRAPPERS
#include <stdio.h>
#include <string.h>
#include <vkd3d_utils.h>

#define CHECK(condition) if (!(condition)) return fprintf(stderr, "line %d: %s\n", __LINE__, #condition), 1

/* Debian 12's headers are older than the compiler's functions, so the program links without this one. */
extern HRESULT WINAPI compile(const void *, SIZE_T, const char *, const void *, void *, const char *, const char *, UINT, UINT,
                              ID3DBlob **, ID3DBlob **) __asm__("D3DCompile") __attribute__((weak));

int main(void)
{
    static const char source[] = "RWBuffer<uint> words; [numthreads(1, 1, 1)] void main() { words[0] = 1; }";
    ID3DBlob *code, *messages, *serialized;
    CHECK(compile);
    CHECK(FAILED(compile(source, strlen(source), NULL, NULL, NULL, "absent", "cs_5_0", 0, 0, &code, &messages)));
    CHECK(strstr(ID3D10Blob_GetBufferPointer(messages), "X3501") && ID3D10Blob_Release(messages) == 0);
    CHECK(compile(source, strlen(source), NULL, NULL, NULL, "main", "cs_5_0", 0, 0, &code, NULL) == S_OK);

    D3D12_DESCRIPTOR_RANGE range = {D3D12_DESCRIPTOR_RANGE_TYPE_UAV, 1};
    D3D12_ROOT_PARAMETER table = {D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE, .DescriptorTable = {1, &range}};
    D3D12_ROOT_SIGNATURE_DESC layout = {1, &table};
    CHECK(D3D12SerializeRootSignature(&layout, D3D_ROOT_SIGNATURE_VERSION_1_0, &serialized, NULL) == S_OK);

    ID3D12Device *device;
    ID3D12PipelineState *pipeline;
    D3D12_COMPUTE_PIPELINE_STATE_DESC state = {.CS = {ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code)}};
    CHECK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device) == S_OK);
    CHECK(ID3D12Device_CreateRootSignature(device, 0, ID3D10Blob_GetBufferPointer(serialized), ID3D10Blob_GetBufferSize(serialized),
                                           &IID_ID3D12RootSignature, (void **)&state.pRootSignature) == S_OK);
    CHECK(ID3D12Device_CreateComputePipelineState(device, &state, &IID_ID3D12PipelineState, (void **)&pipeline) == S_OK);

    ID3D12Fence *fence;
    HANDLE event = vkd3d_create_event();
    CHECK(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence) == S_OK);
    CHECK(ID3D12Fence_SetEventOnCompletion(fence, 1, event) == S_OK && vkd3d_wait_event(event, 1) == VKD3D_WAIT_TIMEOUT);
    CHECK(ID3D12Fence_Signal(fence, 1) == S_OK && vkd3d_wait_event(event, VKD3D_INFINITE) == VKD3D_WAIT_OBJECT_0);
    CHECK(vkd3d_wait_event(event, 0) == VKD3D_WAIT_TIMEOUT);
    vkd3d_destroy_event(event);
    return 0;
}
