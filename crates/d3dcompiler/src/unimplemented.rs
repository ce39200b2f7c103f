//! Exports that programs link against, for what prismc doesn't do: linking, effects, traces and compression.
//!
//! Each has its real count of parameters, since on 32-bit Windows the callee removes them.

use crate::com::Status;

macro_rules! unimplemented_exports {
    ($($name:ident($($parameter:ident),*);)+) => {
        winapi! {$(
            #[unsafe(no_mangle)]
            fn $name($($parameter: usize),*) -> Status {
                $(let _ = $parameter;)*
                Status::NOT_IMPLEMENTED
            }
        )+}
    };
}

unimplemented_exports! {
    D3DAssemble(data, size, name, macros, include, flags, code, messages);
    D3DCompressShaders(count, shaders, flags, blob);
    D3DCreateFunctionLinkingGraph(flags, graph);
    D3DCreateLinker(linker);
    D3DDecompressShaders(data, size, count, first, indices, flags, shaders, total);
    D3DDisassemble10Effect(effect, flags, listing);
    D3DDisassemble11Trace(data, size, trace, first, count, flags, listing);
    D3DDisassembleRegion(data, size, flags, comment, first, count, end, listing);
    D3DGetTraceInstructionOffsets(data, size, flags, first, count, offsets, total);
    D3DLoadModule(data, size, module);
    D3DReflectLibrary(data, size, interface, reflection);
    D3DReturnFailure1(first, second, third);
    DebugSetMute();
}
