//! Inputs and outputs. Model 3 declares them; before it, the register tells the semantic.
//!
//! Stages link by semantic, and lanes stay in their places: `dcl_fog o1.z` meets `dcl_fog v0.z`.

use prismc_base::Result;
use prismc_d3d::Keyword;
use prismc_d3d::d3dbc::{Destination, File, Opcode, Program, Register, ResultFlags, Usage, Version};
use prismc_ir::{
    Builtin, Interpolation, Module, Op, Packing, Sampling, Scalar, Storage, Type, Value, VariableId, Varying,
};

use super::registers::VARYING_REGISTERS;
use super::{Lifter, VECTOR, each_declaration};
use crate::{invalid, require};

/// A vertex shader of Direct3D 8 declares nothing. These are the usual meanings of its registers.
#[rustfmt::skip]
const UNDECLARED: [(Usage, u16); VARYING_REGISTERS as usize] = {
    use Usage::*;
    [
        (Position, 0), (BlendWeight, 0), (BlendIndices, 0), (Normal, 0), (PointSize, 0), (Color, 0), (Color, 1),
        (TexCoord, 0), (TexCoord, 1), (TexCoord, 2), (TexCoord, 3), (TexCoord, 4), (TexCoord, 5), (TexCoord, 6),
        (TexCoord, 7), (Position, 1), (Normal, 1),
    ]
};

/// Some lanes of a register, and the variable that they travel in.
#[derive(Clone, Copy)]
struct Link {
    register: Register,
    mask: u8,
    variable: VariableId,
    ty: Type,
}

#[derive(Default)]
pub(super) struct Varyings {
    inputs: Vec<Link>,
    outputs: Vec<Link>,
}

/// What a register holds, where its file decides that.
fn implied(version: Version, Register { file, index }: Register) -> Option<(Usage, u16)> {
    let is_old = version.model.0 < 3;
    match (version.is_pixel(), file, index) {
        (false, File::Input, _) if version.model.0 == 1 => UNDECLARED.get(usize::from(index)).copied(),
        (false, File::Rasterizer, ..3) if is_old => {
            Some(([Usage::Position, Usage::Fog, Usage::PointSize][usize::from(index)], 0))
        }
        (false, File::Attribute, ..2) | (true, File::Input, ..2) if is_old => Some((Usage::Color, index)),
        (false, File::Output, ..8) | (true, File::TEXTURE, ..8) if is_old => Some((Usage::TexCoord, index)),
        (true, File::Miscellaneous, ..2) => Some((Usage::Position, 0)),
        (true, File::Color, ..4) => Some((Usage::Color, index)),
        (true, File::Depth, 0) => Some((Usage::Depth, 0)),
        _ => None,
    }
}

fn is_input(version: Version, file: File) -> bool {
    matches!(file, File::Input | File::Miscellaneous) || file == File::TEXTURE && version.is_pixel()
}

impl Varyings {
    pub(super) fn declare(module: &mut Module, program: &Program) -> Result<Self> {
        let (version, mut varyings) = (program.version, Self::default());
        each_declaration(program, &[Opcode::Dcl], |declaration, destination| {
            let register = destination.register;
            let is_named = match (version.is_pixel(), register.file) {
                (_, File::Sampler) => return Ok(()),
                (false, File::Input) => true,
                (true, File::Input) | (false, File::Output) => version.model.0 >= 3,
                _ => false,
            };
            let named = declaration.usage().map(|(usage, index)| (usage, index.into()));
            let semantic = if is_named { named } else { implied(version, register) };
            let semantic = semantic.filter(|_| register.index < VARYING_REGISTERS && destination.mask != 0);
            let semantic = semantic
                .ok_or_else(|| invalid(format!("`{}` can't be declared so", register.name(version))))?;
            varyings.add(module, version, destination, semantic)
        })?;
        if version.is_pixel() && version.model.0 == 1 {
            varyings.add(module, version, Register::new(File::Color, 0).mask(0xf), (Usage::Color, 0))?;
            varyings.outputs.last_mut().expect("it was just added").register = Register::new(File::Temp, 0);
        }
        Ok(varyings)
    }

    fn add(
        &mut self,
        module: &mut Module,
        version: Version,
        Destination { register, mask, flags, .. }: Destination,
        (usage, index): (Usage, u16),
    ) -> Result<()> {
        let (is_pixel, is_input) = (version.is_pixel(), is_input(version, register.file));
        let mut varying = Varying {
            semantic: usage.name().to_ascii_uppercase(),
            index: index.into(),
            ..Varying::default()
        };
        let mut ty = VECTOR;
        match (is_pixel, is_input, usage, index) {
            _ if register == Register::FACE => {
                (varying.semantic, varying.builtin, ty) =
                    ("VFACE".into(), Some(Builtin::FrontFace), Type::BOOL);
            }
            _ if register == Register::PIXEL_POSITION => {
                (varying.semantic, varying.builtin) = ("VPOS".into(), Some(Builtin::Position));
                varying.interpolation = Interpolation::NoPerspective;
            }
            (false, true, ..) => varying.register = Some(Packing { row: register.index.into(), lane: 0 }),
            (false, false, Usage::Position, 0) => varying.builtin = Some(Builtin::Position),
            (false, false, Usage::PointSize, 0) => {
                (varying.builtin, ty) = (Some(Builtin::PointSize), Type::F32)
            }
            (false, false, ..) => {}
            (true, true, ..) => {
                ty = ty.with_lanes(8 - mask.leading_zeros() as u8);
                if flags.contains(ResultFlags::CENTROID) || usage == Usage::Color && version.model.0 >= 2 {
                    varying.sampling = Sampling::Centroid;
                }
            }
            (true, false, Usage::Depth, _) => (varying.builtin, ty) = (Some(Builtin::Depth), Type::F32),
            (true, false, ..) => varying.builtin = Some(Builtin::Target),
        }

        // A vertex attribute has a whole register to itself, and may feed several.
        let (is_attribute, links) =
            (is_input && !is_pixel, if is_input { &mut self.inputs } else { &mut self.outputs });
        for link in links.iter() {
            let other = module.variables[link.variable].varying().expect("a link has a varying");
            let repeats =
                !is_attribute && (&other.semantic, other.index) == (&varying.semantic, varying.index);
            let overlaps = link.register == register && (is_attribute || link.mask & mask != 0);
            require(!repeats && !overlaps, "the semantic or the register is declared twice")?;
        }
        let name = format!("{}.{}{index}", if is_input { "in" } else { "out" }, varying.semantic);
        let storage = if is_input { Storage::Input(varying.into()) } else { Storage::Output(varying.into()) };
        let data = module.data.leaf(ty);
        links.push(Link { register, mask, variable: module.add_variable(name, data, storage), ty });
        Ok(())
    }
}

impl Lifter<'_> {
    pub(super) fn require_input(&mut self, register: Register) -> Result<()> {
        self.link(register, true).map(drop)
    }

    pub(super) fn require_output(&mut self, register: Register) -> Result<()> {
        self.link(register, false).map(drop)
    }

    /// The coordinate that `t#` is, or that it starts as.
    pub(super) fn coordinate(&mut self, index: u16) -> Result<Value> {
        let link = self.link(Register::new(File::TEXTURE, index), true)?;
        Ok(self.load_input(link))
    }

    /// Declares the register, if its file tells enough.
    fn link(&mut self, register: Register, reads: bool) -> Result<Link> {
        let (version, varyings) = (self.state.version, &mut self.state.varyings);
        let find = |varyings: &Varyings| {
            let links = if reads { &varyings.inputs } else { &varyings.outputs };
            links.iter().copied().find(|link| link.register == register)
        };
        let is_implied = find(varyings).is_none() && is_input(version, register.file) == reads;
        if let Some(semantic) = implied(version, register).filter(|_| is_implied) {
            varyings.add(self.builder.module, version, register.mask(0xf), semantic)?;
        }
        let what = if reads { "input" } else { "output" };
        find(varyings).ok_or_else(|| invalid(format!("`{}` is no declared {what}", register.name(version))))
    }

    pub(super) fn load_inputs(&mut self) {
        for link in self.state.varyings.inputs.clone() {
            if link.register.file != File::TEXTURE {
                let value = self.load_input(link);
                self.store(link.register, value, link.mask);
            }
        }
    }

    fn load_input(&mut self, link: Link) -> Value {
        let builder = &mut self.builder;
        let value = builder.load(link.ty, link.variable, &[]);
        if link.ty.scalar == Scalar::Bool {
            let (front, back) = (builder.float(VECTOR, 1.0), builder.float(VECTOR, -1.0));
            return builder.select(value, front, back);
        }
        if link.register == Register::PIXEL_POSITION {
            let corner = builder.unary(Op::Floor, value);
            return builder.blend(value, corner, 0b11);
        }
        let zero = builder.zero(Type::F32);
        builder.shuffle((0..4).map(|lane| if lane < link.ty.lanes { (value, lane) } else { (zero, 0) }))
    }

    /// Before model 3, colours are clamped on their way to the pixel shader. So is `ps_1_x`'s `r0`.
    pub(super) fn store_outputs(&mut self) {
        for link in self.state.varyings.outputs.clone() {
            let mut value = self.load(link.register);
            if matches!(link.register.file, File::Attribute | File::Temp) {
                value = self.builder.unary(Op::Saturate, value);
            }
            if link.ty.lanes == 1 {
                value = self.builder.lane(value, link.mask.trailing_zeros() as u8);
            }
            self.builder.store(link.variable, &[], value);
        }
    }
}
