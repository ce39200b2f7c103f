//! Reads one entry point of a Vulkan SPIR-V module, of version 1.0 to 1.6, into the IR.
//!
//! Merge instructions are kept where there are some, and aren't needed. The input is never trusted: each operand
//! is checked before the IR's builder sees it, and each declaration before a back end does.
//!
//! | SPIR-V | IR |
//! |---|---|
//! | A struct, an array or a matrix, as a value | Its *leaves*: the scalars, vectors and handles in it, in order |
//! | A pointer | A variable known at compile time, and the values of an index path |
//! | A physical pointer | A 64-bit address |
//! | A call | The callee's code, in place, since a pointer can't be passed |
//! | A phi, or a value that leaves its construct | A local |
//! | An operation on specialization constants | The same operation, at the start of the entry point |
//!
//! With the feature `opencl` it reads kernels too, as the module of that name describes.

// Some of what both flavours share is used only by kernels.
#![cfg_attr(not(feature = "opencl"), allow(dead_code))]

mod annotations;
mod binary;
mod blocks;
mod calls;
mod context;
mod error;
mod exponents;
mod formula;
mod globals;
mod id_map;
mod interface;
mod lengths;
mod lift;
mod limits;
#[cfg(feature = "opencl")]
mod opencl;
mod pointers;
mod sections;
mod tables;
mod types;
mod values;

use prismc_base::{Model, Profile, Result, Stage};
use prismc_ir::{Builder, Module};

use binary::Binary;
use context::Context;
use sections::Sections;

/// Picks one of a module's entry points. What is left out must follow from the rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry<'a> {
    pub name: Option<&'a str>,
    pub stage: Option<Stage>,
}

pub fn read(bytes: &[u8], entry: Entry<'_>) -> Result<Module> {
    translate(bytes, entry, None)
}

/// The control flow graph of each function that the entry point reaches, for Graphviz.
pub fn graphviz(bytes: &[u8], entry: Entry<'_>) -> Result<String> {
    let mut graphs = String::new();
    translate(bytes, entry, Some(&mut graphs)).map(|_| graphs)
}

fn translate(bytes: &[u8], entry: Entry<'_>, graphs: Option<&mut String>) -> Result<Module> {
    let binary = Binary::read(bytes)?;
    let instructions = binary.instructions()?;
    let sections = Sections::new(&instructions, binary.bound())?;
    let entry = sections.entry_point(entry)?;

    let mut module = Module::new(Profile::new(entry.stage, Model(6, 8)));
    let mut context = Context::new(Builder::new(&mut module, entry.name.as_str()), &sections, &entry);
    lift_entry_point(&mut context).map_err(|error| context.instruction.locate(error))?;
    if let Some(graphs) = graphs {
        *graphs = calls::graphviz(&context)?;
    }
    let (id, function) = (context.builder.module.entry, context.builder.finish());
    module.functions[id] = function;
    Ok(module)
}

fn lift_entry_point(context: &mut Context<'_, '_>) -> Result<()> {
    #[cfg(feature = "opencl")]
    if context.sections.is_kernel {
        return opencl::lift_kernel(context);
    }
    globals::declare(context)?;
    calls::lift_entry_point(context, Vec::new())
}
