//! DXIL to IR.
//!
//! DXIL is LLVM 3.7 bitcode in which all code is scalar, metadata declares the interface, and whatever LLVM
//! has no instruction for is a call of a `dx.op` function.
//!
//! | Module | Its job |
//! |---|---|
//! | `bitstream` | Bits to blocks and records |
//! | `llvm` | Records to types, values, metadata and basic blocks |
//! | `interface` | Metadata to settings, inputs, outputs and resources |
//! | `lift` | Blocks to regions, and LLVM's own instructions |
//! | `operations` | The `dx.op` calls |
//!
//! No validator is assumed to have seen the input. Each operand is checked where it is used, so that damage ends
//! in an error with its offset and never in invalid IR.

mod bitstream;
mod error;
mod interface;
mod lift;
mod limits;
mod llvm;
mod operations;

use prismc_base::Result;
use prismc_d3d::{Chunk, Container, Place, Tag};
use prismc_ir::Module;

/// Translates a container with a `DXIL` chunk, or bare bitcode. `graphs` receives each function's control flow
/// graph, for Graphviz.
pub fn translate(bytes: &[u8], graphs: Option<&mut String>) -> Result<Module> {
    let (source, reflection) = if Container::detect(bytes) {
        let container = Container::read(bytes)?;
        let no_code = || Place { chunk: Tag::DXBC, offset: 0 }.error("the container holds no DXIL");
        let source = read_program(container.find(Tag::DXIL).ok_or_else(no_code)?)?;
        // Older compilers keep the names with the code, and may put other statistics here.
        let reflection = container.find(Tag::STAT).filter(|chunk| is_program(chunk));
        (source, reflection.map(read_program).transpose()?)
    } else {
        (llvm::read(bytes, Place { chunk: Tag::DXIL, offset: 0 })?, None)
    };
    let (mut module, interface) = interface::read(&source, reflection.as_ref().unwrap_or(&source))?;
    lift::lift(&source, interface, &mut module, graphs)?;
    Ok(module)
}

/// Where a program's header has the letters `DXIL`. The bitcode's offset counts from there.
const MAGIC_OFFSET: usize = 8;

fn is_program(chunk: &Chunk<'_>) -> bool {
    chunk.data.get(MAGIC_OFFSET..).is_some_and(|rest| rest.starts_with(&Tag::DXIL.0))
}

fn read_program(chunk: &Chunk<'_>) -> Result<llvm::Module> {
    let ([_version, _size, _magic, _dxil_version, offset, length, ..], true) =
        (chunk.data.as_chunks::<4>().0, is_program(chunk))
    else {
        return Err(chunk.place(0).error("the program has no header"));
    };
    let [offset, length] = [offset, length].map(|word| u32::from_le_bytes(*word) as usize);
    let start = offset.saturating_add(MAGIC_OFFSET);
    let bitcode = chunk.data.get(start..).and_then(|rest| rest.get(..length));
    let bitcode =
        bitcode.ok_or_else(|| chunk.place(MAGIC_OFFSET).error("the bitcode runs past its chunk"))?;
    llvm::read(bitcode, chunk.place(start))
}
