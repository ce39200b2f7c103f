/* What Rust's standard library for MSVC expects of a runtime, and MinGW's doesn't have. */
#include <windows.h>
#include <ntsecapi.h>

/* The stack probe has another name here. The table of `type_info` is only ever pointed at. */
__asm__(".text\n"
        ".globl __chkstk\n"
        "__chkstk: jmp ___chkstk_ms\n"
        ".section .rdata, \"dr\"\n"
        ".globl \"??_7type_info@@6B@\"\n"
        "\"??_7type_info@@6B@\": .quad 0\n"
        ".text\n");

/* Wine 8 has no bcryptprimitives.dll. Defining the import here keeps it out of the import table. */
static BOOL WINAPI random_bytes(PBYTE bytes, SIZE_T size)
{
    return RtlGenRandom(bytes, (ULONG)size);
}

BOOL (WINAPI *const __imp_ProcessPrng)(PBYTE, SIZE_T) = random_bytes;
