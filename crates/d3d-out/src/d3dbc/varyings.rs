//! The registers of inputs and outputs, and their declarations.
//!
//! Where a model has registers for any semantic, each varying that is used takes the next one. A feature
//! level passes everything as texture coordinates, packed as in its model 4 signature.

use prismc_base::{Arena, Diagnostic, Error, Result, Stage};
use prismc_d3d::Keyword;
use prismc_d3d::d3dbc::{File, Instruction, Register, ResultFlags, Usage};
use prismc_ir::{Builtin, Data, Interpolation, Module, Sampling, Storage, Variable, VariableId, Varying};

use super::Options;
use super::limits::Limits;
use super::operator::{Code, Fixed};

/// Where a varying lies.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub(super) fixed: Fixed,
    /// The register's lane for each of the varying's.
    pub(super) lanes: [u8; 4],
    /// What its `dcl` says, if it has one.
    usage: Option<(Usage, u8)>,
    is_centroid: bool,
}

pub(super) struct Varyings {
    pub(super) seats: Arena<VariableId, Option<Seat>>,
    is_pixel: bool,
}

/// A `dcl` that names no semantic.
const BARE: Option<(Usage, u8)> = Some((Usage::Position, 0));
const TEXTURE_COORDINATES: u32 = 8;
const COLORS: u32 = 2;
const TARGETS: u32 = 4;
const USAGE_INDICES: u32 = 16;

impl Varyings {
    pub(super) fn new(module: &Module, limits: &Limits, options: Options) -> Result<Varyings> {
        let (used, mut seats) = (module.used_variables(), Arena::filled(None, module.variables.len()));
        let mut seater = Seater { module, limits, counts: [0; 2] };
        for (id, variable) in module.variables.iter() {
            let Some(varying) = variable.varying() else { continue };
            let is_output = matches!(variable.storage, Storage::Output(_));
            if used[id] || is_output && options.fxc_limits {
                seats[id] = Some(seater.seat(variable, varying, is_output)?);
            }
            if varying.builtin == Some(Builtin::Target) && options.fxc_limits && seater.lanes(variable) != 4 {
                return Err(Diagnostic::error(variable.position, "a colour must have four components")
                    .with_code(4529));
            }
        }
        let needed = if limits.is_pixel() { Register::new(File::Color, 0) } else { Register::POSITION };
        let gives = |seat: &Seat| {
            seat.fixed.register == needed || seat.fixed.register.file == File::Output && seat.usage == BARE
        };
        if !seats.values().flatten().any(gives) {
            let what = if limits.is_pixel() { "COLOR0" } else { "POSITION" };
            let message = format!("a {} shader has to write `{what}`", limits.profile);
            return Err(Diagnostic::error(module.functions[module.entry].instructions[0].position, message)
                .with_code(4541));
        }
        Ok(Varyings { seats, is_pixel: limits.is_pixel() })
    }

    /// Each register is declared with its lanes up to the last that the code touches.
    pub(super) fn declarations(&self, code: &Code) -> Vec<Instruction> {
        let (masks, mut declared) = (code.touched_lanes(), Vec::new());
        let declare = |seat: &Seat| {
            let Seat { fixed: Fixed { register, is_scalar }, usage, is_centroid, .. } = *seat;
            let places = code.places.iter().filter(|(_, place)| place.register.register == register);
            let last = places.fold(0, |lanes, (place, _)| lanes | masks[place]).checked_ilog2()?;
            // At a feature level, several varyings share a register.
            if declared.contains(&register) {
                return None;
            }
            declared.push(register);
            let ((usage, index), touched) = (usage?, (2 << last) - 1);
            let is_attribute = register.file == File::Input && !self.is_pixel;
            let mask = if is_scalar || is_attribute || register == Register::FACE { 0xf } else { touched };
            let mut destination = register.mask(mask);
            destination.flags.set(ResultFlags::CENTROID, is_centroid);
            Some(Instruction::declare(usage, index, destination))
        };
        self.seats.values().flatten().filter_map(declare).collect()
    }
}

struct Seater<'a> {
    module: &'a Module,
    limits: &'a Limits,
    /// How many numbered inputs and outputs have been given out.
    counts: [u32; 2],
}

impl Seater<'_> {
    fn lanes(&self, variable: &Variable) -> u8 {
        if let Data::Leaf { ty, .. } = self.module.data[variable.data] { ty.lanes } else { 0 }
    }

    fn seat(&mut self, variable: &Variable, varying: &Varying, is_output: bool) -> Result<Seat> {
        let limits = self.limits;
        let invalid = || -> Error {
            let role = if is_output { "output" } else { "input" };
            let message = format!("{} has no {role} `{}{}`", limits.profile, varying.semantic, varying.index);
            Diagnostic::error(variable.position, message).with_code(4502)
        };
        let numbered =
            |file, count| (varying.index < count).then_some(Register::new(file, varying.index as u16));
        let (is_model_3, usage) = (limits.model() == 3, usage(varying));
        let mut seat =
            Seat { fixed: Register::DEPTH.into(), lanes: [0, 1, 2, 3], usage: None, is_centroid: false };
        seat.is_centroid = limits.is_pixel() && !is_output && varying.sampling == Sampling::Centroid;
        let register = match (limits.profile.stage, is_output, varying.builtin) {
            (Stage::Pixel, true, Some(Builtin::Target)) => numbered(File::Color, TARGETS),
            (Stage::Pixel, true, Some(Builtin::Depth)) => Some(Register::DEPTH),
            (Stage::Pixel, false, Some(builtin @ (Builtin::Position | Builtin::FrontFace))) if is_model_3 => {
                (seat.usage, seat.is_centroid) = (BARE, false);
                Some(if builtin == Builtin::Position { Register::PIXEL_POSITION } else { Register::FACE })
            }
            (Stage::Vertex, true, Some(Builtin::Position)) if !is_model_3 => Some(Register::POSITION),
            (Stage::Vertex, true, Some(Builtin::Position | Builtin::PointSize)) | (_, _, None)
                if !limits.is_level_9() =>
            {
                let usage = usage.filter(|_| varying.index < USAGE_INDICES).ok_or_else(invalid)?;
                seat.fixed.is_scalar = is_output && usage == Usage::PointSize && varying.index == 0;
                if is_model_3 || !limits.is_pixel() && !is_output {
                    seat.usage = Some((usage, varying.index as u8));
                    let is_refused = limits.is_pixel() && (usage, varying.index) == (Usage::Position, 0);
                    (!is_refused).then(|| self.next(variable, is_output)).transpose()?
                } else {
                    seat.usage = BARE.filter(|_| !is_output);
                    match (usage, is_output) {
                        (Usage::TexCoord, true) => numbered(File::Output, TEXTURE_COORDINATES),
                        (Usage::TexCoord, false) => numbered(File::TEXTURE, TEXTURE_COORDINATES),
                        (Usage::Color, true) => numbered(File::Attribute, COLORS),
                        (Usage::Color, false) => numbered(File::Input, COLORS),
                        (Usage::Fog, true) if varying.index == 0 => Some(Register::FOG),
                        (Usage::PointSize, true) if varying.index == 0 => Some(Register::POINT_SIZE),
                        _ => None,
                    }
                }
            }
            (_, _, None) => Some(self.level_9(variable, varying, is_output, &mut seat)?),
            _ => None,
        };
        seat.fixed.register = register.ok_or_else(invalid)?;
        seat.fixed.is_scalar |= matches!(seat.fixed.register, Register::DEPTH | Register::FOG);
        if seat.fixed.is_scalar && self.lanes(variable) != 1 {
            let message = format!("`{}` must be a scalar", varying.semantic);
            return Err(Diagnostic::error(variable.position, message).with_code(4529));
        }
        Ok(seat)
    }

    fn next(&mut self, variable: &Variable, is_output: bool) -> Result<Register> {
        let (file, what, most) = match (is_output, self.limits.is_pixel()) {
            (true, _) => (File::Output, "output registers", 12),
            (false, true) => (File::Input, "input registers", 10),
            (false, false) => (File::Input, "input registers", 16),
        };
        let count = &mut self.counts[usize::from(is_output)];
        *count += 1;
        if *count > most {
            return Err(self
                .limits
                .exceeded(variable.position, &format!("{what} or more"), most, *count)
                .with_code(4506));
        }
        Ok(Register::new(file, *count as u16 - 1))
    }

    fn level_9(
        &self,
        variable: &Variable,
        varying: &Varying,
        is_output: bool,
        seat: &mut Seat,
    ) -> Result<Register> {
        let (limits, packing) = (self.limits, varying.register.expect("the signature has been packed"));
        if !limits.is_pixel() && !is_output {
            seat.usage = Some((Usage::TexCoord, packing.row as u8));
            return Ok(Register::new(File::Input, packing.row as u16));
        }
        if varying.interpolation != Interpolation::Perspective && !is_output {
            return Err(limits.lacks(variable.position, "such interpolation").with_code(4568));
        }
        let mut others = self.module.variables.values().filter_map(Variable::varying);
        let position = others
            .find(|other| other.builtin == Some(Builtin::Position))
            .and_then(|position| position.register);
        let row = packing.row - u32::from(position.is_some_and(|position| position.row < packing.row));
        if row >= TEXTURE_COORDINATES {
            return Err(limits
                .exceeded(variable.position, "interpolators or more", TEXTURE_COORDINATES, row + 1)
                .with_code(4506));
        }
        // A vector that ends a register lies backwards, so that `ps_2_0` can read it with `.wzyx`.
        let is_backwards = packing.lane > 0 && packing.lane + self.lanes(variable) == 4;
        seat.lanes = [0, 1, 2, 3].map(|lane| if is_backwards { 3 - lane } else { packing.lane + lane });
        seat.usage = BARE.filter(|_| !is_output);
        Ok(Register::new(if is_output { File::Output } else { File::TEXTURE }, row as u16))
    }
}

fn usage(varying: &Varying) -> Option<Usage> {
    match varying.semantic.to_ascii_lowercase().as_str() {
        "sv_position" => Some(Usage::Position),
        name => Usage::from_name(name),
    }
}
