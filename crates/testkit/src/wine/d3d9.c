/* Carries out the commands of d3d9.rs, each of which is little more than one call of Direct3D 9. */
#define COBJMACROS
#include <d3d9.h>

#include "protocol.h"

#define DEVICE(method, ...) TRY(IDirect3DDevice9_##method(device, __VA_ARGS__))

enum { TARGETS = 4, SAMPLERS = 16 };

static IDirect3DDevice9 *device;

static HRESULT open_device(void)
{
    IDirect3D9 *direct3d = Direct3DCreate9(D3D_SDK_VERSION);
    if (!direct3d)
        return E_FAIL;
    HWND window = CreateWindowA("static", "", WS_OVERLAPPEDWINDOW, 0, 0, 64, 64, NULL, NULL, NULL, NULL);
    D3DPRESENT_PARAMETERS present = {.Windowed = TRUE, .SwapEffect = D3DSWAPEFFECT_DISCARD};
    TRY(IDirect3D9_CreateDevice(direct3d, D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window,
                                D3DCREATE_HARDWARE_VERTEXPROCESSING, &present, &device));
    DEVICE(SetRenderState, D3DRS_CULLMODE, D3DCULL_NONE);
    return S_OK;
}

static HRESULT unbind(void)
{
    for (UINT slot = 1; slot < TARGETS; ++slot)
        DEVICE(SetRenderTarget, slot, NULL);
    for (UINT slot = 0; slot < SAMPLERS; ++slot)
        DEVICE(SetTexture, slot, NULL);
    DEVICE(SetPixelShader, NULL);
    return S_OK;
}

static HRESULT reset(void)
{
    release_all();
    return S_OK;
}

static HRESULT create_target(void)
{
    UINT width = word(), height = word(), format = word();
    DEVICE(CreateRenderTarget, width, height, format, D3DMULTISAMPLE_NONE, 0, TRUE, keep_and_name(), NULL);
    return S_OK;
}

static HRESULT create_texture(void)
{
    D3DRESOURCETYPE kind = word();
    UINT width = word(), height = word(), depth = word(), levels = word(), format = word();
    if (kind == D3DRTYPE_CUBETEXTURE)
        DEVICE(CreateCubeTexture, width, levels, 0, format, D3DPOOL_MANAGED, keep_and_name(), NULL);
    else if (kind == D3DRTYPE_VOLUMETEXTURE)
        DEVICE(CreateVolumeTexture, width, height, depth, levels, 0, format, D3DPOOL_MANAGED, keep_and_name(), NULL);
    else
        DEVICE(CreateTexture, width, height, levels, 0, format, D3DPOOL_MANAGED, keep_and_name(), NULL);
    return S_OK;
}

/* Wine pads no rows of 32-bit channels, so a level is copied whole. */
static HRESULT update(void)
{
    void *texture = object();
    UINT level = word(), face = word();
    struct blob data = blob();
    D3DLOCKED_RECT rectangle;
    D3DLOCKED_BOX box;
    switch (IDirect3DResource9_GetType((IDirect3DResource9 *)texture))
    {
        case D3DRTYPE_CUBETEXTURE:
            TRY(IDirect3DCubeTexture9_LockRect((IDirect3DCubeTexture9 *)texture, face, level, &rectangle, NULL, 0));
            memcpy(rectangle.pBits, data.data, data.size);
            return IDirect3DCubeTexture9_UnlockRect((IDirect3DCubeTexture9 *)texture, face, level);
        case D3DRTYPE_VOLUMETEXTURE:
            TRY(IDirect3DVolumeTexture9_LockBox((IDirect3DVolumeTexture9 *)texture, level, &box, NULL, 0));
            memcpy(box.pBits, data.data, data.size);
            return IDirect3DVolumeTexture9_UnlockBox((IDirect3DVolumeTexture9 *)texture, level);
        default:
            TRY(IDirect3DTexture9_LockRect((IDirect3DTexture9 *)texture, level, &rectangle, NULL, 0));
            memcpy(rectangle.pBits, data.data, data.size);
            return IDirect3DTexture9_UnlockRect((IDirect3DTexture9 *)texture, level);
    }
}

/* Direct3D 9 clears only to 8-bit colours, so the texels are written one by one. */
static HRESULT fill(void)
{
    IDirect3DSurface9 *target = object();
    UINT count = word();
    struct blob texel = blob();
    D3DLOCKED_RECT locked;
    TRY(IDirect3DSurface9_LockRect(target, &locked, NULL, 0));
    for (UINT index = 0; index < count; ++index)
        memcpy((char *)locked.pBits + index * texel.size, texel.data, texel.size);
    return IDirect3DSurface9_UnlockRect(target);
}

static HRESULT read_rows(void)
{
    IDirect3DSurface9 *target = object();
    UINT left = word(), top = word(), width = word(), height = word();
    D3DLOCKED_RECT locked;
    TRY(IDirect3DSurface9_LockRect(target, &locked, NULL, D3DLOCK_READONLY));
    for (UINT row = top; row < top + height; ++row)
        append((char *)locked.pBits + row * locked.Pitch + left, width);
    return IDirect3DSurface9_UnlockRect(target);
}

static HRESULT set_vertex_shader(void)
{
    IDirect3DVertexShader9 **shader = keep();
    DEVICE(CreateVertexShader, fields(), shader);
    DEVICE(SetVertexShader, *shader);
    return S_OK;
}

static HRESULT set_pixel_shader(void)
{
    IDirect3DPixelShader9 **shader = keep();
    DEVICE(CreatePixelShader, fields(), shader);
    DEVICE(SetPixelShader, *shader);
    return S_OK;
}

static HRESULT set_constants(void)
{
    UINT vertex_count = word(), pixel_count = word();
    const float *values = fields();
    DEVICE(SetVertexShaderConstantF, 0, values, vertex_count);
    DEVICE(SetPixelShaderConstantF, 0, values, pixel_count);
    return S_OK;
}

static HRESULT set_texture(void)
{
    UINT slot = word();
    DEVICE(SetTexture, slot, object());
    return S_OK;
}

static HRESULT set_sampler(void)
{
    static const D3DSAMPLERSTATETYPE states[] = {
        D3DSAMP_MINFILTER, D3DSAMP_MAGFILTER, D3DSAMP_MIPFILTER, D3DSAMP_ADDRESSU, D3DSAMP_ADDRESSV, D3DSAMP_ADDRESSW};
    UINT slot = word();
    for (UINT index = 0; index < ARRAYSIZE(states); ++index)
        DEVICE(SetSamplerState, slot, states[index], word());
    return S_OK;
}

static HRESULT set_target(void)
{
    UINT slot = word();
    DEVICE(SetRenderTarget, slot, object());
    return S_OK;
}

static HRESULT set_layout(void)
{
    IDirect3DVertexDeclaration9 **layout = keep();
    DEVICE(CreateVertexDeclaration, fields(), layout);
    DEVICE(SetVertexDeclaration, *layout);
    return S_OK;
}

static HRESULT set_vertices(void)
{
    UINT slot = word(), stride = word();
    struct blob data = blob();
    IDirect3DVertexBuffer9 **buffer = keep();
    void *locked;
    DEVICE(CreateVertexBuffer, data.size, 0, 0, D3DPOOL_MANAGED, buffer, NULL);
    TRY(IDirect3DVertexBuffer9_Lock(*buffer, 0, 0, &locked, 0));
    memcpy(locked, data.data, data.size);
    TRY(IDirect3DVertexBuffer9_Unlock(*buffer));
    DEVICE(SetStreamSource, slot, *buffer, 0, stride);
    return S_OK;
}

static HRESULT draw(void)
{
    UINT topology = word(), primitives = word();
    TRY(IDirect3DDevice9_BeginScene(device));
    HRESULT drawn = IDirect3DDevice9_DrawPrimitive(device, topology, 0, primitives);
    TRY(IDirect3DDevice9_EndScene(device));
    return drawn;
}

int main(void)
{
    static const struct command commands[] = {
        {"open", open_device}, {"reset", reset}, {"unbind", unbind},
        {"create target", create_target}, {"create texture", create_texture},
        {"update", update}, {"fill", fill}, {"read", read_rows},
        {"set vertex shader", set_vertex_shader}, {"set pixel shader", set_pixel_shader},
        {"set constants", set_constants}, {"set texture", set_texture}, {"set sampler", set_sampler},
        {"set target", set_target}, {"set layout", set_layout}, {"set vertices", set_vertices},
        {"draw", draw}, {NULL, NULL},
    };
    return serve(commands);
}
