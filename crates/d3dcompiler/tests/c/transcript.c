/* Prints how a d3dcompiler DLL answers, so that two of them can be compared line by line.
 *
 *     transcript DLL            compiles with DLL, and leaves out what depends on the choice of instructions
 *     transcript DLL COMPILER   takes the bytecode from COMPILER, and leaves out nothing
 */
#define COBJMACROS
#define INITGUID
#include <windows.h>
#include <d3dcompiler.h>
#include <d3d12shader.h>
#include <stdio.h>
#include <string.h>

#include "shaders.h"

#define CALL(function, ...) ((__typeof__(function) *)(void *)GetProcAddress(library, #function))(__VA_ARGS__)
#define METHOD(object, name, ...) (object)->lpVtbl->name(object __VA_OPT__(,) __VA_ARGS__)
#define SHOW(status) printf("%s: %#lx\n", #status, (unsigned long)(status))
#define DATA(blob) METHOD(blob, GetBufferPointer)
#define BYTES(blob) DATA(blob), METHOD(blob, GetBufferSize)
#define TEXT_OF(text) text, strlen(text)

/* MinGW lacks it. */
HRESULT WINAPI D3DSetBlobPart(const void *, SIZE_T, D3D_BLOB_PART, UINT, const void *, SIZE_T, ID3DBlob **);

static HMODULE library, compiler;
static int is_exact;
enum { PRIVATE_DATA = 10, UNBOUNDED_DESCRIPTOR_TABLES = 1 << 20 };

static void words(const void *data, size_t size)
{
    for (size_t i = 0; i < size / 4; ++i)
        printf(" %x", ((const UINT *)data)[i]);
    printf("\n");
}

#define FIELDS(desc, first, last) words(&(desc).first, (char *)(&(desc).last + 1) - (char *)&(desc).first)

static void print_type(ID3D11ShaderReflectionType *type, const char *role, int depth)
{
    D3D11_SHADER_TYPE_DESC desc;
    if (!type || FAILED(METHOD(type, GetDesc, &desc))) {
        printf("%*s%s: %s\n", 2 * depth, "", role, type ? "invalid" : "null");
        return;
    }
    printf("%*s%s: %s", 2 * depth, "", role, desc.Name ? desc.Name : "unnamed");
    FIELDS(desc, Class, Offset);
    for (UINT i = 0; i < desc.Members; ++i) {
        const char *name = METHOD(type, GetMemberTypeName, i);
        ID3D11ShaderReflectionType *member = METHOD(type, GetMemberTypeByIndex, i);
        print_type(member, name, depth + 1);
        if (member != METHOD(type, GetMemberTypeByName, name))
            printf("by name it is another\n");
    }
    if (depth > 2)
        return;
    ID3D11ShaderReflectionType *base = METHOD(type, GetBaseClass);
    print_type(METHOD(type, GetMemberTypeByIndex, 99), "member 99", depth + 1);
    printf("%*sits name: %s\n", 2 * depth + 2, "", METHOD(type, GetMemberTypeName, 99) ?: "null");
    print_type(METHOD(type, GetSubType), "subtype", depth + 1);
    print_type(base, "base", depth + 1);
    printf("%*sitself %lx %lx, base %lx %lx\n", 2 * depth + 2, "", METHOD(type, IsEqual, type), METHOD(type, IsOfType, type),
           base ? METHOD(type, IsEqual, base) : 0, base ? METHOD(type, IsOfType, base) : 0);
    for (UINT i = 0; i < METHOD(type, GetNumInterfaces); ++i) {
        print_type(METHOD(type, GetInterfaceByIndex, i), "interface", depth + 1);
        SHOW(METHOD(type, ImplementsInterface, METHOD(type, GetInterfaceByIndex, i)));
    }
}

static void print_buffer(ID3D11ShaderReflection *shader, ID3D11ShaderReflectionConstantBuffer *buffer)
{
    D3D11_SHADER_BUFFER_DESC desc;
    METHOD(buffer, GetDesc, &desc);
    printf("buffer %s %d", desc.Name, buffer == METHOD(shader, GetConstantBufferByName, desc.Name));
    FIELDS(desc, Type, uFlags);
    for (UINT i = 0; i < desc.Variables; ++i) {
        ID3D11ShaderReflectionVariable *variable = METHOD(buffer, GetVariableByIndex, i);
        D3D11_SHADER_VARIABLE_DESC found;
        METHOD(variable, GetDesc, &found);
        printf("  %s %d %d %d, slots %x %x %x,", found.Name, variable == METHOD(buffer, GetVariableByName, found.Name),
               variable == METHOD(shader, GetVariableByName, found.Name), buffer == METHOD(variable, GetBuffer),
               METHOD(variable, GetInterfaceSlot, 0), METHOD(variable, GetInterfaceSlot, 1), METHOD(variable, GetInterfaceSlot, 2));
        FIELDS(found, StartOffset, uFlags);
        printf("    textures, samplers");
        FIELDS(found, StartTexture, SamplerSize);
        printf("    default");
        words(found.DefaultValue, found.DefaultValue ? found.Size : 0);
        print_type(METHOD(variable, GetType), "type", 2);
    }
}

static void print_signature(ID3D11ShaderReflection *shader, const char *role,
                            HRESULT (STDMETHODCALLTYPE *get)(ID3D11ShaderReflection *, UINT, D3D11_SIGNATURE_PARAMETER_DESC *))
{
    D3D11_SIGNATURE_PARAMETER_DESC desc;
    HRESULT status;
    for (UINT i = 0; SUCCEEDED(status = get(shader, i, &desc)); ++i) {
        printf("%s %s, masks %x %x, stream %u, precision %u,", role, desc.SemanticName, desc.Mask, desc.ReadWriteMask, desc.Stream, desc.MinPrecision);
        FIELDS(desc, SemanticIndex, ComponentType);
    }
    printf("past the last %s: %#lx\n", role, status);
}

static void print_reflection(ID3DBlob *code)
{
    ID3D11ShaderReflection *shader;
    ID3D12ShaderReflection *later;
    D3D11_SHADER_DESC desc = {0};
    D3D_FEATURE_LEVEL level = 0;
    UINT size[4] = {0};

    if (FAILED(CALL(D3DReflect, BYTES(code), &IID_ID3D11ShaderReflection, (void **)&shader)) ||
        FAILED(CALL(D3DReflect, BYTES(code), &IID_ID3D12ShaderReflection, (void **)&later))) {
        printf("no reflection\n");
        return;
    }
    SHOW(METHOD(shader, GetDesc, &desc));
    printf("version %x,", desc.Version);
    FIELDS(desc, Flags, OutputParameters);
    FIELDS(desc, GSOutputTopology, TessellatorDomain);
    if (is_exact) {
        printf("%s, %u %u %u %u,", desc.Creator ?: "no creator", METHOD(shader, GetMovInstructionCount), METHOD(shader, GetMovcInstructionCount),
               METHOD(shader, GetConversionInstructionCount), METHOD(shader, GetBitwiseInstructionCount));
        FIELDS(desc, InstructionCount, cTextureStoreInstructions);
    }
    size[3] = METHOD(shader, GetThreadGroupSize, size, size + 1, size + 2);
    SHOW(METHOD(shader, GetMinFeatureLevel, &level));
    printf("level %x, needs %llx, primitive %u, per sample %d, threads", level, METHOD(shader, GetRequiresFlags),
           METHOD(shader, GetGSInputPrimitive), METHOD(shader, IsSampleFrequencyShader));
    words(size, sizeof(size));
    if (desc.Creator)
        SHOW(METHOD(shader, GetNumInterfaceSlots));
    for (UINT i = 0; i < desc.BoundResources; ++i) {
        D3D11_SHADER_INPUT_BIND_DESC binding;
        D3D12_SHADER_INPUT_BIND_DESC named;
        METHOD(shader, GetResourceBindingDesc, i, &binding);
        METHOD(later, GetResourceBindingDescByName, binding.Name, &named);
        printf("binding %s, space %u, id %u,", binding.Name, named.Space, named.uID);
        FIELDS(binding, Type, NumSamples);
    }
    for (UINT i = 0; i < desc.ConstantBuffers; ++i)
        print_buffer(shader, METHOD(shader, GetConstantBufferByIndex, i));
    print_signature(shader, "input", shader->lpVtbl->GetInputParameterDesc);
    print_signature(shader, "output", shader->lpVtbl->GetOutputParameterDesc);
    print_signature(shader, "patch constant", shader->lpVtbl->GetPatchConstantParameterDesc);
    printf("references left: %lu %lu\n", METHOD(shader, Release), METHOD(later, Release));
}

/* A container is shown as its tags, and anything else as its first word that doesn't depend on the code.
 * A container with interfaces has no checksum here, since Microsoft's differs from run to run. */
static void print_blob(const char *role, UINT number, HRESULT status, ID3DBlob **blob)
{
    printf("%s %u: %#lx", role, number, status);
    if (SUCCEEDED(status)) {
        const char *bytes = DATA(*blob);
        const UINT *header = (const UINT *)bytes;
        int is_container = !memcmp(bytes, "DXBC", 4), has_checksum = is_exact && is_container;
        for (UINT i = 0; is_container && i < header[7]; ++i) {
            printf(" %.4s", bytes + header[8 + i]);
            has_checksum &= memcmp(bytes + header[8 + i], "IFCE", 4) != 0;
        }
        words(header + (number == D3D_BLOB_LEGACY_SHADER), has_checksum ? 28 : 4);
        METHOD(*blob, Release);
    } else {
        printf("\n");
    }
}

static void print_parts(ID3DBlob *code)
{
    ID3DBlob *part;
    for (UINT i = 0; i <= PRIVATE_DATA; ++i)
        print_blob("part", i, CALL(D3DGetBlobPart, BYTES(code), i, 0, &part), &part);
    for (UINT flags = 1; flags <= 16; flags *= 2)
        print_blob("strip", flags, CALL(D3DStripShader, BYTES(code), flags, &part), &part);
    print_blob("inputs", 0, CALL(D3DGetInputSignatureBlob, BYTES(code), &part), &part);
    print_blob("outputs", 0, CALL(D3DGetOutputSignatureBlob, BYTES(code), &part), &part);
    print_blob("both", 0, CALL(D3DGetInputAndOutputSignatureBlob, BYTES(code), &part), &part);
}

static ID3DBlob *compile(const char *profile, const char *text)
{
    ID3DBlob *code = NULL;
    UINT flags = strstr(text, "[]") ? UNBOUNDED_DESCRIPTOR_TABLES : 0;
    pD3DCompile function = (pD3DCompile)(void *)GetProcAddress(compiler, "D3DCompile");
    printf("\n== %s: %#lx\n", profile, function(TEXT_OF(text), NULL, NULL, NULL, "main", profile, flags, 0, &code, NULL));
    return code;
}

static void print_misuse(ID3DBlob *code)
{
    ID3D11ShaderReflection *shader;
    ID3DBlob *blob, *edited;
    D3D11_SHADER_BUFFER_DESC buffer;
    D3D11_SHADER_VARIABLE_DESC variable;
    D3D11_SHADER_INPUT_BIND_DESC binding;
    void *object;

    SHOW(CALL(D3DReflect, NULL, 100, &IID_ID3D11ShaderReflection, &object));
    SHOW(CALL(D3DReflect, DATA(code), 100, &IID_ID3D11ShaderReflection, &object));
    SHOW(CALL(D3DReflect, BYTES(code), &IID_ID3D10Blob, &object));
    SHOW(CALL(D3DReflect, BYTES(code), &IID_IUnknown, &object));
    SHOW(CALL(D3DReflect, BYTES(code), &IID_ID3D11ShaderReflection, (void **)&shader));
    SHOW(METHOD(shader, QueryInterface, &IID_IUnknown, &object));
    SHOW(METHOD(shader, QueryInterface, &IID_ID3D11ShaderReflection, &object));
    SHOW(METHOD(shader, QueryInterface, &IID_ID3D10Blob, &object));
    SHOW(METHOD(shader, GetDesc, NULL));
    SHOW(METHOD(shader, GetResourceBindingDesc, 99, &binding));
    SHOW(METHOD(shader, GetResourceBindingDescByName, "absent", &binding));
    SHOW(METHOD(METHOD(shader, GetConstantBufferByIndex, 99), GetDesc, &buffer));
    SHOW(METHOD(METHOD(METHOD(shader, GetConstantBufferByName, "absent"), GetVariableByIndex, 0), GetDesc, &variable));
    SHOW(METHOD(METHOD(METHOD(shader, GetVariableByName, "absent"), GetBuffer), GetDesc, &buffer));
    print_type(METHOD(METHOD(shader, GetVariableByName, "absent"), GetType), "its type", 0);
    SHOW(CALL(D3DGetBlobPart, NULL, 0, 0, 0, &blob));
    SHOW(CALL(D3DGetBlobPart, DATA(code), 100, 0, 0, &blob));
    SHOW(CALL(D3DGetBlobPart, BYTES(code), 0, 1, &blob));
    SHOW(CALL(D3DGetBlobPart, BYTES(code), 0, 0, NULL));
    SHOW(CALL(D3DStripShader, DATA(code), 100, 1, &blob));
    SHOW(CALL(D3DDisassemble, DATA(code), 100, 0, NULL, &blob));
    SHOW(CALL(D3DCreateBlob, 8, NULL));
    SHOW(CALL(D3DCreateBlob, 0, &blob));
    SHOW(METHOD(blob, QueryInterface, &IID_ID3D10Blob, &object));
    SHOW(METHOD(blob, Release));

    SHOW(CALL(D3DDisassemble, BYTES(code), 0, "// a comment\n", &blob));
    printf("%d after the text\n", (int)(METHOD(blob, GetBufferSize) - strlen(DATA(blob))));
    if (is_exact)
        printf("%s", (char *)DATA(blob));
    SHOW(CALL(D3DSetBlobPart, BYTES(code), D3D_BLOB_INPUT_SIGNATURE_BLOB, 0, "mine", 4, &edited));
    SHOW(CALL(D3DSetBlobPart, BYTES(code), PRIVATE_DATA, 0, "mine", 4, &edited));
    print_parts(edited);
    SHOW(CALL(D3DStripShader, BYTES(code), D3DCOMPILER_STRIP_REFLECTION_DATA, &blob));
    print_reflection(blob);
    SHOW(CALL(D3DGetInputSignatureBlob, BYTES(code), &blob));
    print_reflection(blob);
}

static const char *const files[][2] = {
    {"outer.h", "#include <inner.h>\n#define OUTER INNER\n"},
    {"inner.h", "#ifndef GUARD\n#define GUARD\nstatic const float INNER = SCALE;\n#endif\n"},
    {"second.h", "#include \"inner.h\"\n"},
};

static const char *name_of(const void *data)
{
    for (size_t i = 0; i < ARRAYSIZE(files); ++i)
        if (data == files[i][1])
            return files[i][0];
    return data ? "the source" : "null";
}

static int open_files;

static HRESULT WINAPI open_file(ID3DInclude *self, D3D_INCLUDE_TYPE type, const char *name, LPCVOID parent, LPCVOID *data, UINT *size)
{
    printf("open %s, type %d, from %s\n", name, type, name_of(parent));
    for (size_t i = 0; i < ARRAYSIZE(files); ++i) {
        if (!strcmp(name, files[i][0])) {
            *size = strlen(*data = files[i][1]);
            ++open_files;
            return S_OK;
        }
    }
    return E_FAIL;
}

static HRESULT WINAPI close_file(ID3DInclude *self, LPCVOID data)
{
    --open_files;
    return S_OK;
}

/* Messages are shown by their first code. */
static void attempt(const char *role, const char *text, ID3DInclude *include, const char *entry, const char *profile, UINT flags)
{
    const D3D_SHADER_MACRO macros[] = {{"SCALE", "2"}, {"EMPTY", NULL}, {NULL, NULL}};
    ID3DBlob *code = (void *)1, *messages = (void *)1;
    HRESULT status = CALL(D3DCompile, text, text ? strlen(text) : 9, "main.hlsl", macros, include, entry, profile, flags, 0, &code, &messages);
    const char *number = messages > (ID3DBlob *)1 ? strstr(DATA(messages), " X") : NULL;
    printf("%s: %#lx, %s,%.6s, %d files open\n", role, status, code > (ID3DBlob *)1 ? "code" : "no code", number ?: " none", open_files);
}

static void print_compiling(void)
{
    static const char plain[] = "float4 main() : SV_Target { return EMPTY SCALE; }";
    static const char including[] = "#include \"outer.h\"\n#include \"second.h\"\nfloat4 main() : SV_Target { return OUTER; }";
    static const char doubtful[] = "float2 main(float4 color : COLOR) : SV_Target { return color; }";
    ID3DIncludeVtbl methods = {open_file, close_file};
    ID3DInclude include = {&methods};
    ID3DBlob *blob, *messages;

    attempt("plain", plain, NULL, "main", "ps_4_0", 0);
    attempt("no source", NULL, NULL, "main", "ps_4_0", 0);
    attempt("no entry point", plain, NULL, NULL, "ps_4_0", 0);
    attempt("another entry point", plain, NULL, "absent", "ps_4_0", 0);
    attempt("an unknown profile", plain, NULL, "main", "ps_9_9", 0);
    attempt("model 6", plain, NULL, "main", "ps_6_0", 0);
    attempt("both matrix orders", plain, NULL, "main", "ps_4_0", D3DCOMPILE_PACK_MATRIX_ROW_MAJOR | D3DCOMPILE_PACK_MATRIX_COLUMN_MAJOR);
    attempt("strict and compatible", plain, NULL, "main", "ps_4_0", D3DCOMPILE_ENABLE_STRICTNESS | D3DCOMPILE_ENABLE_BACKWARDS_COMPATIBILITY);
    attempt("an error", "float4 main() : SV_Target { return colour; }", NULL, "main", "ps_4_0", 0);
    attempt("a warning", doubtful, NULL, "main", "ps_4_0", 0);
    attempt("includes", including, &include, "main", "ps_4_0", 0);
    attempt("a failing include", "#include \"outer.h\"\n#include \"absent.h\"", &include, "main", "ps_4_0", 0);
    attempt("no includes", including, NULL, "main", "ps_4_0", 0);
    SHOW(CALL(D3DCompile, TEXT_OF(doubtful), NULL, NULL, NULL, "main", "ps_4_0", 0, 0, NULL, NULL));
    SHOW(CALL(D3DCompile, doubtful, sizeof(doubtful), NULL, NULL, NULL, "main", "ps_4_0", 0, 0, &blob, NULL));
    SHOW(CALL(D3DCompile2, TEXT_OF(doubtful), NULL, NULL, NULL, "main", "ps_4_0", D3DCOMPILE_SKIP_OPTIMIZATION, 0, 0, NULL, 0, &blob, NULL));
    SHOW(CALL(D3DPreprocess, TEXT_OF("#define A 41\nA"), "main.hlsl", NULL, NULL, &blob, &messages));
    printf("%s, %d after the text, %s\n", strstr(DATA(blob), "41") ? "expanded" : "as it was",
           (int)(METHOD(blob, GetBufferSize) - strlen(DATA(blob))), messages ? "messages" : "no messages");

    CreateDirectoryW(L"caf\x00e9", NULL);
    const char *const texts[] = {"#include \"beside.h\"\n", doubtful};
    const WCHAR *const paths[] = {L"caf\x00e9\\main.hlsl", L"caf\x00e9\\beside.h"};
    for (int i = 0; i < 2; ++i) {
        CALL(D3DCreateBlob, strlen(texts[i]), &blob);
        memcpy(DATA(blob), TEXT_OF(texts[i]));
        SHOW(CALL(D3DWriteBlobToFile, blob, paths[i], TRUE));
    }
    SHOW(CALL(D3DWriteBlobToFile, blob, paths[1], FALSE));
    SHOW(CALL(D3DReadFileToBlob, paths[0], &blob));
    SHOW(METHOD(blob, GetBufferSize));
    SHOW(CALL(D3DCompileFromFile, paths[0], NULL, D3D_COMPILE_STANDARD_FILE_INCLUDE, "main", "ps_4_0", 0, 0, &blob, NULL));
    SHOW(CALL(D3DCompileFromFile, L"absent.hlsl", NULL, NULL, "main", "ps_4_0", 0, 0, &blob, &messages));
}

int main(int count, char **arguments)
{
    library = LoadLibraryA(arguments[1]);
    compiler = LoadLibraryA(arguments[count - 1]);
    if (!library || !compiler)
        return fprintf(stderr, "a library doesn't load: error %lu\n", GetLastError()), 1;
    is_exact = count > 2;
    setvbuf(stdout, NULL, _IONBF, 0);

    /* prismc doesn't compile the last shader, which has dynamic linkage. */
    for (size_t i = 0; i < ARRAYSIZE(shaders) - !is_exact; ++i) {
        ID3DBlob *code = compile(shaders[i].profile, shaders[i].text);
        if (!code)
            continue;
        print_reflection(code);
        print_parts(code);
    }
    ID3DBlob *code = compile("ps_2_0", "float4 tint; float4 main() : COLOR { return tint; }");
    if (code) {
        print_reflection(code);
        print_parts(code);
    }
    if ((code = compile("ps_5_0", "[RootSignature(\"CBV(b0)\")] float4 main() : SV_Target { return 1; }")))
        print_parts(code);
    print_misuse(compile(shaders[1].profile, shaders[1].text));
    print_compiling();
    printf("done\n");
    return 0;
}
