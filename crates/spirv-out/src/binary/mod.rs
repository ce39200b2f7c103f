//! A SPIR-V module under construction: ids, sections, and what must be declared once.

mod capabilities;
mod section;
mod types;

use prismc_base::{Diagnostic, Limit, Result, Span};
use prismc_ir::Type;
use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, Decoration, ExecutionModel, GLOp, MemoryModel, Op, StorageClass};

use crate::{Options, Version};
pub(crate) use capabilities::DEMOTE;
use section::Section;
pub(crate) use types::Leaf;

pub(crate) type Id = u32;
pub(crate) type Ids = SmallVec<[Id; 8]>;

const WORDS: Limit = Limit::new("words in one SPIR-V instruction", section::MOST_WORDS);
const IDS: Limit = Limit::new("ids in a SPIR-V module", 0x3f_ffff);

/// The id of the module's one function.
const MAIN: Id = 1;
const FIRST_BLOCK: Id = 2;
/// Tools that have no number from Khronos write zero.
const GENERATOR: u32 = 0;

pub(crate) struct Assembler {
    pub(crate) version: Version,
    next_id: Id,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
    standard_library: Option<Id>,
    /// The variables that the entry point lists.
    interface: Vec<Id>,
    declared: types::Declared,
    modes: Section,
    pub(crate) strings: Section,
    pub(crate) sources: Section,
    names: Section,
    decorations: Section,
    globals: Section,
    locals: Section,
    pub(crate) code: Section,
    /// The block that code is added to.
    pub(crate) block: Id,
}

pub(crate) struct EntryPoint<'a> {
    pub(crate) model: ExecutionModel,
    pub(crate) name: &'a str,
}

impl Assembler {
    pub(crate) fn new(version: Version, instructions: usize) -> Assembler {
        Assembler {
            version,
            next_id: FIRST_BLOCK + 1,
            capabilities: vec![Capability::Shader],
            extensions: Vec::new(),
            standard_library: None,
            interface: Vec::new(),
            declared: types::Declared::default(),
            modes: Section::default(),
            strings: Section::default(),
            sources: Section::default(),
            names: Section::with_capacity(256),
            decorations: Section::with_capacity(256),
            globals: Section::with_capacity(512),
            locals: Section::default(),
            code: Section::with_capacity(instructions * 8),
            block: FIRST_BLOCK,
        }
    }

    #[inline]
    pub(crate) fn id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    pub(crate) fn require(&mut self, capability: Capability) {
        if !self.has(capability) {
            self.capabilities.push(capability);
            if let Some(extension) = capabilities::extension(capability, self.version) {
                self.require_extension(extension);
            }
        }
    }

    pub(crate) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub(crate) fn require_extension(&mut self, extension: &'static str) {
        if !self.extensions.contains(&extension) {
            self.extensions.push(extension);
        }
    }

    pub(crate) fn mode(&mut self, mode: u32, operands: &[u32]) {
        self.modes.add(Op::ExecutionMode, [MAIN, mode], operands);
    }

    pub(crate) fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.names.add_text(Op::Name, &[id], name, &[]);
        }
    }

    pub(crate) fn name_member(&mut self, id: Id, member: u32, name: &str) {
        if !name.is_empty() {
            self.names.add_text(Op::MemberName, &[id, member], name, &[]);
        }
    }

    pub(crate) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.add(Op::Decorate, [id, decoration as u32], operands);
    }

    pub(crate) fn decorate_text(&mut self, id: Id, decoration: Decoration, text: &str) {
        self.decorations.add_text(Op::DecorateString, &[id, decoration as u32], text, &[]);
    }

    pub(crate) fn decorate_id(&mut self, id: Id, decoration: Decoration, other: Id) {
        self.decorations.add(Op::DecorateId, [id, decoration as u32, other], &[]);
    }

    pub(crate) fn decorate_member(&mut self, id: Id, member: u32, decoration: Decoration, operands: &[u32]) {
        self.decorations.add(Op::MemberDecorate, [id, member, decoration as u32], operands);
    }

    pub(crate) fn variable(&mut self, class: StorageClass, ty: Id, initializer: Option<Id>) -> Id {
        let (pointer, id) = (self.pointer_type(class, ty), self.id());
        let is_listed = match class {
            StorageClass::Function => false,
            StorageClass::Input | StorageClass::Output => true,
            _ => self.version >= Version::V1_4,
        };
        self.interface.extend(is_listed.then_some(id));
        let section = if class == StorageClass::Function { &mut self.locals } else { &mut self.globals };
        section.add(Op::Variable, [pointer, id, class as u32], initializer.as_slice());
        id
    }

    /// Adds an instruction that gives a scalar or a vector.
    #[inline]
    pub(crate) fn emit(&mut self, op: Op, ty: impl Into<Leaf>, operands: &[u32]) -> Id {
        let ty = self.ty(ty);
        self.emit_typed(op, ty, operands)
    }

    #[inline]
    pub(crate) fn emit_typed(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.add(op, [ty, id], operands);
        id
    }

    /// Adds an instruction that gives nothing.
    #[inline]
    pub(crate) fn effect(&mut self, op: Op, operands: &[u32]) {
        self.code.add(op, [], operands);
    }

    /// Adds an instruction of `GLSL.std.450`.
    pub(crate) fn standard(&mut self, op: GLOp, ty: Type, operands: &[Id]) -> Id {
        let library = self.standard_library.unwrap_or_else(|| self.id());
        self.standard_library = Some(library);
        let (ty, id) = (self.ty(ty), self.id());
        self.code.add(Op::ExtInst, [ty, id, library, op as u32], operands);
        id
    }

    pub(crate) fn begin_block(&mut self, label: Id) {
        self.effect(Op::Label, &[label]);
        self.block = label;
    }

    /// The same bits as another type.
    #[inline]
    pub(crate) fn cast(&mut self, value: Id, from: impl Into<Leaf>, to: impl Into<Leaf>) -> Id {
        let to = to.into();
        if from.into() == to { value } else { self.emit(Op::Bitcast, to, &[value]) }
    }

    /// The same number at another width or, at the same width, the same bits.
    #[inline]
    pub(crate) fn adapt(&mut self, value: Id, from: impl Into<Leaf>, to: impl Into<Leaf>) -> Id {
        let (from, to) = (from.into(), to.into());
        match from.ty.scalar {
            scalar if scalar.bits() == to.ty.scalar.bits() => self.cast(value, from, to),
            scalar if scalar.is_float() => self.emit(Op::FConvert, to, &[value]),
            _ => self.emit(if from.signed || to.signed { Op::SConvert } else { Op::UConvert }, to, &[value]),
        }
    }

    /// One lane of a value of type `ty`.
    pub(crate) fn lane(&mut self, value: Id, ty: impl Into<Leaf>, lane: u8) -> Id {
        match ty.into() {
            leaf if leaf.ty.lanes == 1 => value,
            leaf => self.emit(Op::CompositeExtract, leaf.with_lanes(1), &[value, lane.into()]),
        }
    }

    /// A value of type `ty`, from its lanes or from shorter vectors.
    pub(crate) fn construct(&mut self, ty: impl Into<Leaf>, parts: &[Id]) -> Id {
        if let [whole] = *parts { whole } else { self.emit(Op::CompositeConstruct, ty, parts) }
    }

    /// Drops lanes, or adds zeros.
    pub(crate) fn resize(&mut self, value: Id, ty: Type, lanes: u8) -> Id {
        if lanes == 1 {
            self.lane(value, ty, 0)
        } else if lanes < ty.lanes {
            self.emit(
                Op::VectorShuffle,
                ty.with_lanes(lanes),
                &[value, value, 0, 1, 2][..usize::from(lanes) + 2],
            )
        } else {
            let zeros = (ty.lanes..lanes).map(|_| self.scalar(ty.scalar, 0));
            let parts: Ids = [value].into_iter().chain(zeros).collect();
            self.construct(ty.with_lanes(lanes), &parts)
        }
    }

    /// A pointer to a part of type `pointee`.
    pub(crate) fn chain(&mut self, class: StorageClass, pointee: Id, base: Id, steps: &[Id]) -> Id {
        if steps.is_empty() {
            return base;
        }
        let (pointer, id) = (self.pointer_type(class, pointee), self.id());
        self.code.add(Op::AccessChain, [pointer, id, base], steps);
        id
    }

    pub(crate) fn finish(mut self, entry: EntryPoint<'_>, options: &Options) -> Result<Vec<u8>> {
        let void = self.ty(Type::VOID);
        let signature = self.new_type(Op::TypeFunction, &[void]);
        self.name(MAIN, entry.name);
        self.globals.add(Op::Function, [void, MAIN, 0, signature], &[]);
        self.globals.add(Op::Label, [FIRST_BLOCK], &[]);
        self.effect(Op::FunctionEnd, &[]);
        IDS.check(self.next_id as usize, Span::NONE)?;

        let head = self.head(entry, options)?;
        let sections = [
            head,
            self.modes,
            self.strings,
            self.sources,
            self.names,
            self.decorations,
            self.globals,
            self.locals,
            self.code,
        ];
        let mut bytes = Vec::with_capacity(sections.iter().map(|section| section.words.len() * 4).sum());
        for section in sections {
            WORDS.check(section.longest, Span::NONE)?;
            bytes.extend(section.words.iter().flat_map(|word| word.to_le_bytes()));
        }
        Ok(bytes)
    }

    /// From the header to the entry point.
    fn head(&self, entry: EntryPoint<'_>, options: &Options) -> Result<Section> {
        let mut head = Section::with_capacity(64 + self.interface.len());
        head.words.extend([spirv::MAGIC_NUMBER, self.version as u32, GENERATOR, self.next_id, 0]);
        for &capability in &self.capabilities {
            capabilities::check_version(capability, self.version)?;
            head.add(Op::Capability, [capability as u32], &[]);
        }
        for extension in &self.extensions {
            if !options.allows_extension(extension) {
                let message =
                    format!("the shader needs {extension}, which is not among the allowed extensions");
                let help = format!("add `-fspv-extension={extension}`");
                return Err(Diagnostic::error(Span::NONE, message).with_help(help));
            }
            head.add_text(Op::Extension, &[], extension, &[]);
        }
        if let Some(library) = self.standard_library {
            head.add_text(Op::ExtInstImport, &[library], "GLSL.std.450", &[]);
        }
        let addressing = match self.has(Capability::PhysicalStorageBufferAddresses) {
            true => AddressingModel::PhysicalStorageBuffer64,
            false => AddressingModel::Logical,
        };
        head.add(Op::MemoryModel, [addressing as u32, MemoryModel::GLSL450 as u32], &[]);
        head.add_text(Op::EntryPoint, &[entry.model as u32, MAIN], entry.name, &self.interface);
        Ok(head)
    }
}
