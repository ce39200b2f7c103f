/* Compiles many times on several threads with small stacks, and fails if the process grows.
 *
 *     endurance DLL COUNT
 */
#define COBJMACROS
#define INITGUID
#include <windows.h>
#include <d3dcompiler.h>
#include <psapi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shaders.h"

enum { THREADS = 4, STACK = 256 << 10, SLACK = 1 << 20, DEPTH = 100000 };

static pD3DCompile compile;
static __typeof__(D3DReflect) *reflect;

static BOOL compiles(const char *text, const char *profile)
{
    ID3DBlob *code, *messages;
    ID3D11ShaderReflection *shader;
    BOOL holds = SUCCEEDED(compile(text, strlen(text), NULL, NULL, NULL, "main", profile, 0, 0, &code, &messages));
    if (holds && (holds = SUCCEEDED(reflect(ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code),
                                            &IID_ID3D11ShaderReflection, (void **)&shader))))
        shader->lpVtbl->Release(shader);
    if (code)
        ID3D10Blob_Release(code);
    if (messages)
        ID3D10Blob_Release(messages);
    return holds;
}

static DWORD WINAPI work(void *count)
{
    for (size_t i = 0; i < (size_t)count; ++i) {
        const struct shader *shader = &shaders[i % 6];
        if (!compiles(shader->text, shader->profile) || compiles("float4 main() : SV_Target { return colour; }", "ps_5_0"))
            return 1;
    }
    return 0;
}

/* Nesting past the limit is refused before it overflows the stack. */
static DWORD WINAPI nest(void *piece)
{
    char *text = calloc(DEPTH + 100, strlen(piece)), *end = text + sprintf(text, "float main(float x : X) : SV_Target { ");
    for (int i = 0; i < DEPTH; ++i)
        end += sprintf(end, "%s", (char *)piece);
    BOOL holds = !compiles(text, "ps_5_0");
    free(text);
    return !holds;
}

static void on_threads(LPTHREAD_START_ROUTINE routine, void *argument)
{
    HANDLE threads[THREADS];
    for (int i = 0; i < THREADS; ++i)
        threads[i] = CreateThread(NULL, STACK, routine, argument, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    for (int i = 0; i < THREADS; ++i) {
        DWORD failed = 1;
        WaitForSingleObject(threads[i], INFINITE);
        if (!GetExitCodeThread(threads[i], &failed) || failed)
            exit((fprintf(stderr, "a thread failed: %#lx\n", failed), 1));
        CloseHandle(threads[i]);
    }
}

static size_t memory(void)
{
    PROCESS_MEMORY_COUNTERS counters;
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
    return counters.WorkingSetSize;
}

int main(int count, char **arguments)
{
    HMODULE library = count == 3 ? LoadLibraryA(arguments[1]) : NULL;
    if (!library)
        return fprintf(stderr, "the library doesn't load: error %lu\n", GetLastError()), 1;
    compile = (pD3DCompile)(void *)GetProcAddress(library, "D3DCompile");
    reflect = (void *)GetProcAddress(library, "D3DReflect");

    on_threads(work, (void *)50);
    size_t before = memory();
    on_threads(work, (void *)(size_t)(atoi(arguments[2]) / THREADS / 2));
    size_t after = memory();
    printf("%s compiles: %u KB before, %u KB after\n", arguments[2], (UINT)(before >> 10), (UINT)(after >> 10));
    const char *const pieces[] = {"(", "{", "if (x) ", "x ? x : ", "abs(", "-x + "};
    for (size_t i = 0; i < ARRAYSIZE(pieces); ++i)
        on_threads(nest, (void *)pieces[i]);
    return after > before + SLACK;
}
