//! Sorts a module's instructions into its sections, and picks the entry point.

use prismc_base::{Error, Result, Stage};
use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel, Op};

use crate::Entry;
use crate::annotations::Annotations;
use crate::binary::{Id, Instruction};
use crate::error::{at_offset, invalid, require, unsupported};

pub(crate) struct Sections<'a> {
    pub(crate) bound: u32,
    /// Whether it is of the OpenCL flavour.
    pub(crate) is_kernel: bool,
    /// Whether it may run once for each sample.
    pub(crate) shades_samples: bool,
    pub(crate) annotations: Annotations,
    /// The names of the extended instruction sets.
    pub(crate) imports: FxHashMap<Id, String>,
    pub(crate) memory_model: MemoryModel,
    entry_points: Vec<Candidate<'a>>,
    modes: Vec<Instruction<'a>>,
    /// Types, constants and variables.
    pub(crate) globals: Vec<Instruction<'a>>,
    /// The instructions of all functions.
    pub(crate) code: &'a [Instruction<'a>],
    /// Each function, from its `OpFunction` to before its `OpFunctionEnd`.
    pub(crate) functions: FxHashMap<Id, &'a [Instruction<'a>]>,
}

/// An `OpEntryPoint`.
struct Candidate<'a> {
    instruction: Instruction<'a>,
    model: ExecutionModel,
    function: Id,
    name: String,
    interface: &'a [Id],
}

/// The one that is translated.
pub(crate) struct EntryPoint<'a> {
    pub(crate) instruction: Instruction<'a>,
    pub(crate) stage: Stage,
    pub(crate) function: Id,
    pub(crate) name: String,
    /// The variables that it lists.
    pub(crate) interface: &'a [Id],
    pub(crate) modes: Vec<Instruction<'a>>,
}

impl<'a> Sections<'a> {
    pub(crate) fn new(instructions: &'a [Instruction<'a>], bound: u32) -> Result<Self> {
        let first_function = instructions.iter().position(|instruction| instruction.op == Op::Function);
        let (preamble, code) = instructions.split_at(first_function.unwrap_or(instructions.len()));
        let mut sections = Sections {
            bound,
            is_kernel: false,
            shades_samples: false,
            annotations: Annotations::new(),
            imports: FxHashMap::default(),
            memory_model: MemoryModel::GLSL450,
            entry_points: Vec::new(),
            modes: Vec::new(),
            globals: Vec::with_capacity(preamble.len()),
            code,
            functions: FxHashMap::default(),
        };
        for &instruction in preamble {
            sections.add_to_preamble(instruction).map_err(|error| instruction.locate(error))?;
        }
        sections.annotations.spread_non_uniform(code)?;
        for function in code.split_inclusive(|instruction| instruction.op == Op::FunctionEnd) {
            // Debug information may stand between functions.
            if let Some(start) = function.iter().position(|instruction| instruction.op != Op::ExtInst) {
                sections.add_function(&function[start..]).map_err(|error| function[start].locate(error))?;
            }
        }
        Ok(sections)
    }

    fn add_to_preamble(&mut self, instruction: Instruction<'a>) -> Result<()> {
        let mut operands = instruction.operands;
        match instruction.op {
            Op::Extension => {}
            // What other capabilities allow is refused where it is used.
            Op::Capability => match Capability::from_u32(operands.word()?) {
                Some(Capability::Kernel) if cfg!(feature = "opencl") => self.is_kernel = true,
                Some(Capability::Kernel) => return Err(unsupported("in this build, an OpenCL kernel")),
                Some(Capability::SampleRateShading) => self.shades_samples = true,
                Some(Capability::WorkgroupMemoryExplicitLayoutKHR) => {
                    return Err(unsupported("an explicit layout of workgroup memory"));
                }
                _ => {}
            },
            Op::ExtInstImport => _ = self.imports.insert(operands.word()?, operands.string()?),
            Op::MemoryModel => {
                let addressing = operands.named("addressing model", AddressingModel::from_u32)?;
                let is_physical =
                    matches!(addressing, AddressingModel::Physical32 | AddressingModel::Physical64);
                if self.is_kernel && addressing != AddressingModel::Physical64 {
                    return Err(unsupported("a kernel without 64-bit addresses")
                        .with_help("compile it with `-target spir64`"));
                }
                require(self.is_kernel == is_physical, "only a kernel has physical addressing")?;
                self.memory_model = operands.named("memory model", MemoryModel::from_u32)?;
            }
            Op::EntryPoint => {
                let model = operands.named("execution model", ExecutionModel::from_u32)?;
                let (function, name) = (operands.word()?, operands.string()?);
                self.entry_points.push(Candidate {
                    instruction,
                    model,
                    function,
                    name,
                    interface: operands.0,
                });
            }
            Op::ExecutionMode | Op::ExecutionModeId => self.modes.push(instruction),
            Op::Name
            | Op::MemberName
            | Op::Decorate
            | Op::MemberDecorate
            | Op::DecorateId
            | Op::DecorateString
            | Op::MemberDecorateString
            | Op::DecorationGroup
            | Op::GroupDecorate
            | Op::GroupMemberDecorate => self.annotations.read(instruction)?,
            _ => self.globals.push(instruction),
        }
        Ok(())
    }

    fn add_function(&mut self, function: &'a [Instruction<'a>]) -> Result<()> {
        let Instruction { op, mut operands, .. } = function[0];
        require(op == Op::Function, "the instruction stands between functions")?;
        let Some((Instruction { op: Op::FunctionEnd, .. }, function)) = function.split_last() else {
            return Err(invalid("the function has no end"));
        };
        let [_, id] = operands.words()?;
        require(self.functions.insert(id, function).is_none(), "the function is defined twice")
    }

    /// The type and id of each parameter of a function.
    pub(crate) fn parameters(&self, function: Id) -> impl Iterator<Item = (Id, Id)> + use<'a> {
        let header = self
            .functions
            .get(&function)
            .copied()
            .unwrap_or_default()
            .iter()
            .take_while(|next| next.op != Op::Label);
        header.filter_map(|instruction| match (instruction.op, instruction.operands.0) {
            (Op::FunctionParameter, &[ty, id]) => Some((ty, id)),
            _ => None,
        })
    }

    pub(crate) fn entry_point(&self, wanted: Entry<'_>) -> Result<EntryPoint<'a>> {
        let fits = |entry: &&Candidate<'a>| {
            wanted.name.is_none_or(|name| name == entry.name)
                && wanted.stage.is_none_or(|wanted| Some(wanted) == stage(entry.model))
        };
        let mut candidates: Vec<_> = self.entry_points.iter().filter(fits).collect();
        if candidates.iter().any(|entry| entry.name == "main") {
            candidates.retain(|entry| entry.name == "main");
        }
        let [&Candidate { instruction, model, function, ref name, interface }] = candidates[..] else {
            return Err(self.no_single_entry_point(wanted, candidates.len()));
        };
        let stage = stage(model)
            .ok_or_else(|| instruction.locate(unsupported(format_args!("the stage {model:?}"))))?;
        let fits = self.is_kernel == (model == ExecutionModel::Kernel);
        require(fits, "the entry point doesn't fit the module's capabilities")
            .map_err(|error| instruction.locate(error))?;
        let modes =
            self.modes.iter().copied().filter(|mode| mode.operands.0.first() == Some(&function)).collect();
        Ok(EntryPoint { instruction, stage, function, name: name.clone(), interface, modes })
    }

    fn no_single_entry_point(&self, wanted: Entry<'_>, count: usize) -> Error {
        if self.entry_points.is_empty() {
            return at_offset(invalid("the module has no entry point"), 0, "header");
        }
        let stage = wanted.stage.map(|stage| format!("{} ", stage.name())).unwrap_or_default();
        let name = wanted.name.map(|name| format!(" named `{name}`")).unwrap_or_default();
        let error = match count {
            0 => invalid(format!("the module has no {stage}entry point{name}")),
            _ => invalid(format!("the module has {count} {stage}entry points{name}")),
        };
        let list = self.entry_points.iter().map(|entry| format!("`{}` ({:?})", entry.name, entry.model));
        let list = list.collect::<Vec<_>>().join(", ");
        error.with_help(format!(
            "pick one of {list} with `-E NAME`, and its stage with `-T` where names repeat"
        ))
    }
}

fn stage(model: ExecutionModel) -> Option<Stage> {
    Some(match model {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::TessellationControl => Stage::Hull,
        ExecutionModel::TessellationEvaluation => Stage::Domain,
        ExecutionModel::Geometry => Stage::Geometry,
        ExecutionModel::Fragment => Stage::Pixel,
        ExecutionModel::GLCompute | ExecutionModel::Kernel => Stage::Compute,
        ExecutionModel::TaskEXT => Stage::Amplification,
        ExecutionModel::MeshEXT => Stage::Mesh,
        _ => return None,
    })
}
