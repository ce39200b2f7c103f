//! What each profile has, by FXC's figures, and the errors for a shader that needs more.

use prismc_base::{Diagnostic, Error, Model, Position, Profile, Result, Span, Stage, Variant};
use prismc_d3d::d3dbc::{File, Opcode, Version};
use prismc_passes::direct3d9::Flow;

use super::operator::Code;
use super::swizzles::Swizzles;
use super::{Placed, phases};
use crate::machine::{Allocation, Kind};

pub(super) struct Limits {
    pub(super) profile: Profile,
    pub(super) version: Version,
    pub(super) flow: Flow,
    pub(super) temporaries: usize,
    pub(super) constants: u32,
    /// Those of arithmetic, where textures have slots of their own.
    slots: u32,
    texture_slots: Option<u32>,
    pub(super) samplers: u32,
    pub(super) has_every_swizzle: bool,
    pub(super) has_derivatives: bool,
    /// Whether reads of textures may depend on each other only so often.
    pub(super) has_phases: bool,
}

/// The `i` registers, and the `b` registers.
pub(super) const CONTROL_REGISTERS: u32 = 16;
pub(super) const MOST_SAMPLERS: usize = 16;
pub(super) const NESTED_BRANCHES: usize = 24;
/// The `if`s, `else`s and loops of a vertex shader before model 3.
const STATIC_FLOW: usize = 16;
const MOST_SLOTS: u32 = 32_768;
/// Up to so many, the error waits for the scratch registers to be counted too.
const HOPELESS_TEMPORARIES: usize = 256;
/// As far as a register's number reaches. Devices have at least 256.
const VERTEX_CONSTANTS: u32 = 2048;

impl Limits {
    pub(super) fn of(profile: Profile) -> Result<Limits> {
        use Variant::*;
        let Profile { stage, model, variant } = profile;
        let is_pixel = stage == Stage::Pixel;
        let (temporaries, constants, slots, samplers) = match (is_pixel, model.0, variant) {
            (false, 1, _) => (12, VERTEX_CONSTANTS, 128, 0),
            (false, 2, Plain) => (12, VERTEX_CONSTANTS, 256, 0),
            (false, 2, _) => (13, VERTEX_CONSTANTS, 256, 0),
            (false, 3, _) => (32, VERTEX_CONSTANTS, MOST_SLOTS, 4),
            (false, _, Level9_1) => (12, 256, 256, 0),
            (false, _, Level9_3) => (32, 256, 256, 0),
            (true, 2, Plain) | (true, _, Level9_1) => (12, 32, 64, 16),
            (true, _, A) => (22, 32, 512, 16),
            (true, _, B | Level9_3) => (32, 32, 512, 16),
            (true, 3, _) => (32, 224, MOST_SLOTS, 16),
            _ => {
                let error =
                    Diagnostic::unsupported(Span::NONE, format!("{profile} can't be written as D3DBC"));
                return Err(error.with_help("choose `vs_1_1`, or a profile of model 2 or 3"));
            }
        };
        let is_rich = model == Model(3, 0) || matches!(variant, A | Level9_3);
        Ok(Limits {
            profile,
            version: Version::of(profile),
            flow: Flow::of(profile),
            temporaries,
            constants,
            slots,
            texture_slots: (slots == 64).then_some(32),
            samplers,
            has_every_swizzle: !is_pixel || is_rich,
            has_derivatives: is_pixel && is_rich,
            has_phases: is_pixel && !is_rich,
        })
    }

    pub(super) fn swizzles(&self) -> Swizzles {
        if self.has_every_swizzle { Swizzles::Every } else { Swizzles::Few }
    }

    pub(super) fn is_pixel(&self) -> bool {
        self.version.is_pixel()
    }

    /// The model of the code, which is 2 for a feature level.
    pub(super) fn model(&self) -> u8 {
        self.version.model.0
    }

    pub(super) fn is_level_9(&self) -> bool {
        self.profile.model.0 == 4
    }

    pub(super) fn lacks(&self, position: Position, what: &str) -> Error {
        Diagnostic::error(position, format!("{} has no {what}", self.profile)).with_code(4532)
    }

    /// `position` is where the first thing stands that doesn't fit.
    pub(super) fn exceeded(&self, position: Position, what: &str, most: u32, needed: u32) -> Error {
        Diagnostic::limit(
            position,
            format!("this shader needs {needed} {what}, and {} has {most}", self.profile),
        )
    }

    /// Refuses code that is far too long before time is spent on it.
    pub(super) fn check_size(&self, code: &Code) -> Result<()> {
        let counted = || {
            code.operations.iter().filter(|operation| !matches!(operation.kind, Kind::Removed | Kind::Copy))
        };
        match counted().nth(2 * MOST_SLOTS as usize) {
            Some(first) => Err(self
                .exceeded(first.position, "instruction slots or more", self.slots, counted().count() as u32)
                .with_code(5609)),
            None => Ok(()),
        }
    }

    /// The same for code that needs far too many registers, among which scratch ones would be slow to find.
    pub(super) fn check_allocation(&self, code: &Code, allocation: &Allocation) -> Result<()> {
        match allocation.first_beyond(&code.operations, self.temporaries) {
            Some(first) if allocation.registers as usize > HOPELESS_TEMPORARIES => Err(self
                .exceeded(
                    first.position,
                    "temporary registers",
                    self.temporaries as u32,
                    allocation.registers,
                )
                .with_code(TOO_MANY_TEMPORARIES)),
            _ => Ok(()),
        }
    }

    pub(super) fn check(&self, body: &Placed) -> Result<()> {
        let temporaries = body.iter().filter_map(|(instruction, position)| {
            let register = instruction.destination?.register;
            (register.file == File::Temp).then_some((u32::from(register.index) + 1, *position))
        });
        self.check_each(temporaries, "temporary registers", self.temporaries as u32, TOO_MANY_TEMPORARIES)?;

        let running = |count: &dyn Fn(Opcode) -> u32| -> Vec<_> {
            let mut sum = 0;
            let add = |(instruction, position): &(prismc_d3d::d3dbc::Instruction, Position)| {
                sum += count(instruction.opcode);
                (sum, *position)
            };
            body.iter().map(add).collect()
        };
        // The listing counts `texkill` as arithmetic, but it takes a texture's slot.
        let is_texture =
            |opcode| matches!(opcode, Opcode::Tex | Opcode::TexKill) && self.texture_slots.is_some();
        let slots =
            running(&|opcode| if is_texture(opcode) { 0 } else { opcode.slots(self.version).total() });
        let what =
            if self.texture_slots.is_some() { "arithmetic instruction slots" } else { "instruction slots" };
        self.check_each(slots.into_iter(), what, self.slots, 5608)?;
        if let Some(most) = self.texture_slots {
            self.check_each(
                running(&|opcode| is_texture(opcode).into()).into_iter(),
                "texture instruction slots",
                most,
                5607,
            )?;
        }
        if !self.is_pixel() && self.model() < 3 {
            let counts = running(&|opcode| matches!(opcode, Opcode::If | Opcode::Else | Opcode::Rep).into());
            self.check_each(
                counts.into_iter(),
                "instructions of static control flow",
                STATIC_FLOW as u32,
                5913,
            )?;
        }
        if self.has_phases {
            let what = "levels of texture reads that depend on each other";
            self.check_each(phases::orders(body).into_iter(), what, phases::HIGHEST_ORDER, TOO_DEPENDENT)?;
        }
        Ok(())
    }

    fn check_each(
        &self,
        amounts: impl Iterator<Item = (u32, Position)>,
        what: &str,
        most: u32,
        code: u16,
    ) -> Result<()> {
        let mut beyond = amounts.filter(|&(amount, _)| amount > most);
        let Some((first, position)) = beyond.next() else { return Ok(()) };
        Err(self
            .exceeded(position, what, most, beyond.map(|(amount, _)| amount).fold(first, u32::max))
            .with_code(code))
    }
}

pub(super) const TOO_MANY_TEMPORARIES: u16 = 4505;
pub(super) const TOO_DEPENDENT: u16 = 5426;
