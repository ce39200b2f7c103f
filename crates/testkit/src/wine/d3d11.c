/* Carries out the commands of d3d11.rs, each of which is little more than one call of Direct3D 11. */
#define COBJMACROS
#include <d3d11.h>

#include "protocol.h"

#define CREATE(kind, ...) TRY(ID3D11Device_Create##kind(device, __VA_ARGS__))
#define CONTEXT(method, ...) ID3D11DeviceContext_##method(context, __VA_ARGS__)
#define EVERY_STAGE(method, slot, item) do { \
        CONTEXT(VS##method, slot, 1, item); CONTEXT(HS##method, slot, 1, item); \
        CONTEXT(DS##method, slot, 1, item); CONTEXT(GS##method, slot, 1, item); \
        CONTEXT(PS##method, slot, 1, item); CONTEXT(CS##method, slot, 1, item); \
    } while (0)
#define SET_SHADER(Stage, XS) do { \
        ID3D11##Stage##Shader **shader = keep(); \
        CREATE(Stage##Shader, code.data, code.size, NULL, shader); \
        CONTEXT(XS##SetShader, *shader, NULL, 0); \
        return S_OK; \
    } while (0)

enum { SLOTS = 8 };

static ID3D11Device *device;
static ID3D11DeviceContext *context;

/* Outputs are bound in one call, so they wait here for the draw or dispatch. */
static struct
{
    ID3D11RenderTargetView *targets[SLOTS];
    ID3D11DepthStencilView *depth;
    ID3D11UnorderedAccessView *views[SLOTS];
    ID3D11Buffer *counters[SLOTS];
    UINT counts[SLOTS];
} outputs;

static HRESULT open_device(void)
{
    D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
    return D3D11CreateDevice(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, &level, 1, D3D11_SDK_VERSION,
                             &device, NULL, &context);
}

static HRESULT unbind(void)
{
    memset(&outputs, 0, sizeof(outputs));
    ID3D11DeviceContext_ClearState(context);
    return S_OK;
}

static HRESULT reset(void)
{
    unbind();
    release_all();
    return S_OK;
}

static HRESULT create_buffer(void)
{
    const D3D11_BUFFER_DESC *description = fields();
    D3D11_SUBRESOURCE_DATA data = {.pSysMem = blob().data};
    CREATE(Buffer, description, &data, keep_and_name());
    return S_OK;
}

static HRESULT create_texture(void)
{
    UINT dimensions = word();
    const void *description = fields();
    if (dimensions == 1)
        CREATE(Texture1D, description, NULL, keep_and_name());
    else if (dimensions == 2)
        CREATE(Texture2D, description, NULL, keep_and_name());
    else
        CREATE(Texture3D, description, NULL, keep_and_name());
    return S_OK;
}

static HRESULT update(void)
{
    ID3D11Resource *resource = object();
    UINT index = word(), row = word(), slice = word();
    CONTEXT(UpdateSubresource, resource, index, NULL, blob().data, row, slice);
    return S_OK;
}

static HRESULT copy(void)
{
    ID3D11Resource *from = object(), *to = object();
    CONTEXT(CopyResource, to, from);
    return S_OK;
}

static HRESULT resolve(void)
{
    ID3D11Resource *from = object(), *to = object();
    UINT index = word(), format = word();
    CONTEXT(ResolveSubresource, to, index, from, index, format);
    return S_OK;
}

static HRESULT read_rows(void)
{
    ID3D11Resource *staging = object();
    UINT index = word(), left = word(), top = word(), slice = word(), width = word(), height = word();
    D3D11_MAPPED_SUBRESOURCE mapped;
    TRY(CONTEXT(Map, staging, index, D3D11_MAP_READ, 0, &mapped));
    for (UINT row = top; row < top + height; ++row)
        append((char *)mapped.pData + slice * mapped.DepthPitch + row * mapped.RowPitch + left, width);
    CONTEXT(Unmap, staging, index);
    return S_OK;
}

static HRESULT clear_colour(void)
{
    ID3D11RenderTargetView **view = keep();
    CREATE(RenderTargetView, object(), NULL, view);
    CONTEXT(ClearRenderTargetView, *view, fields());
    return S_OK;
}

static HRESULT clear_depth(void)
{
    ID3D11DepthStencilView **view = keep();
    CREATE(DepthStencilView, object(), NULL, view);
    CONTEXT(ClearDepthStencilView, *view, D3D11_CLEAR_DEPTH, *(const float *)fields(), 0);
    return S_OK;
}

static HRESULT set_shader(void)
{
    char stage = blob().data[0];
    struct blob code = blob();
    switch (stage)
    {
        case 'v': SET_SHADER(Vertex, VS);
        case 'h': SET_SHADER(Hull, HS);
        case 'd': SET_SHADER(Domain, DS);
        case 'g': SET_SHADER(Geometry, GS);
        case 'p': SET_SHADER(Pixel, PS);
        case 'c': SET_SHADER(Compute, CS);
        default: return E_INVALIDARG;
    }
}

static HRESULT set_layout(void)
{
    struct blob code = blob();
    D3D11_INPUT_ELEMENT_DESC elements[word() + 1];
    UINT count = ARRAYSIZE(elements) - 1;
    memset(elements, 0, sizeof(elements));
    for (UINT index = 0; index < count; ++index)
    {
        elements[index].SemanticName = blob().data;
        elements[index].SemanticIndex = word();
        elements[index].Format = word();
        elements[index].InputSlot = word();
        elements[index].AlignedByteOffset = word();
    }
    ID3D11InputLayout **layout = keep();
    CREATE(InputLayout, elements, count, code.data, code.size, layout);
    CONTEXT(IASetInputLayout, *layout);
    return S_OK;
}

static HRESULT set_vertices(void)
{
    UINT slot = word(), stride = word(), offset = 0;
    ID3D11Buffer *buffer = object();
    CONTEXT(IASetVertexBuffers, slot, 1, &buffer, &stride, &offset);
    return S_OK;
}

static HRESULT set_constants(void)
{
    UINT slot = word();
    ID3D11Buffer *buffer = object();
    EVERY_STAGE(SetConstantBuffers, slot, &buffer);
    return S_OK;
}

static HRESULT set_sampler(void)
{
    UINT slot = word();
    ID3D11SamplerState **sampler = keep();
    CREATE(SamplerState, fields(), sampler);
    EVERY_STAGE(SetSamplers, slot, sampler);
    return S_OK;
}

static HRESULT set_read_view(void)
{
    UINT slot = word();
    ID3D11Resource *resource = object();
    ID3D11ShaderResourceView **view = keep();
    CREATE(ShaderResourceView, resource, fields(), view);
    EVERY_STAGE(SetShaderResources, slot, view);
    return S_OK;
}

static HRESULT set_write_view(void)
{
    UINT slot = word();
    if (slot >= SLOTS)
        return E_INVALIDARG;
    ID3D11Resource *resource = object();
    ID3D11UnorderedAccessView **view = keep();
    CREATE(UnorderedAccessView, resource, fields(), view);
    outputs.views[slot] = *view;
    return S_OK;
}

static HRESULT set_counter(void)
{
    UINT slot = word() % SLOTS;
    outputs.counters[slot] = object();
    outputs.counts[slot] = word();
    return S_OK;
}

static HRESULT set_target(void)
{
    UINT slot = word() % SLOTS;
    ID3D11RenderTargetView **view = keep();
    CREATE(RenderTargetView, object(), NULL, view);
    outputs.targets[slot] = *view;
    return S_OK;
}

static HRESULT set_depth(void)
{
    ID3D11DepthStencilView **view = keep();
    CREATE(DepthStencilView, object(), NULL, view);
    outputs.depth = *view;
    D3D11_DEPTH_STENCIL_DESC test = {
        .DepthEnable = TRUE, .DepthWriteMask = D3D11_DEPTH_WRITE_MASK_ALL, .DepthFunc = word()};
    ID3D11DepthStencilState **state = keep();
    CREATE(DepthStencilState, &test, state);
    CONTEXT(OMSetDepthStencilState, *state, 0);
    return S_OK;
}

static HRESULT finish(void)
{
    for (UINT slot = 0; slot < SLOTS; ++slot)
        if (outputs.counters[slot])
            CONTEXT(CopyStructureCount, outputs.counters[slot], 0, outputs.views[slot]);
    return unbind();
}

static HRESULT draw(void)
{
    UINT topology = word(), vertices = word(), instances = word(), mask = word(), targets = word();
    struct blob viewports = blob();
    D3D11_RASTERIZER_DESC raster = {
        .FillMode = D3D11_FILL_SOLID, .CullMode = D3D11_CULL_NONE, .DepthClipEnable = TRUE};
    ID3D11RasterizerState **state = keep();
    CREATE(RasterizerState, &raster, state);
    CONTEXT(RSSetState, *state);
    CONTEXT(RSSetViewports, viewports.size / sizeof(D3D11_VIEWPORT), (const D3D11_VIEWPORT *)viewports.data);
    CONTEXT(OMSetBlendState, NULL, NULL, mask);
    CONTEXT(OMSetRenderTargetsAndUnorderedAccessViews, targets, outputs.targets, outputs.depth,
            targets, SLOTS - targets, outputs.views + targets, outputs.counts + targets);
    CONTEXT(IASetPrimitiveTopology, topology);
    CONTEXT(DrawInstanced, vertices, instances, 0, 0);
    return finish();
}

static HRESULT dispatch(void)
{
    UINT x = word(), y = word(), z = word();
    CONTEXT(CSSetUnorderedAccessViews, 0, SLOTS, outputs.views, outputs.counts);
    CONTEXT(Dispatch, x, y, z);
    return finish();
}

int main(void)
{
    static const struct command commands[] = {
        {"open", open_device}, {"reset", reset}, {"unbind", unbind},
        {"create buffer", create_buffer}, {"create texture", create_texture},
        {"update", update}, {"copy", copy}, {"resolve", resolve}, {"read", read_rows},
        {"clear colour", clear_colour}, {"clear depth", clear_depth},
        {"set shader", set_shader}, {"set layout", set_layout}, {"set vertices", set_vertices},
        {"set constants", set_constants}, {"set sampler", set_sampler},
        {"set read view", set_read_view}, {"set write view", set_write_view}, {"set counter", set_counter},
        {"set target", set_target}, {"set depth", set_depth},
        {"draw", draw}, {"dispatch", dispatch}, {NULL, NULL},
    };
    return serve(commands);
}
