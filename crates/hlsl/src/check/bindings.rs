//! `register` and `packoffset`.

use prismc_base::{Model, Profile, Span, Stage};
use smallvec::SmallVec;

use super::{Checked, Checker};
use crate::list::List;
use crate::syntax::{Binding, ExpressionId, Name, Tail};
use crate::tree::{BufferKind, ObjectKind, Register, Storage, TypeId};

/// A `register` as written.
#[derive(Clone, Copy)]
struct Reservation {
    target: Target,
    register: Register,
}

/// The profiles that a `register` is for.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    All,
    Stage(Stage),
    Profile(Profile),
    /// FXC takes a subscript on a profile, and then ignores the register.
    None,
}

/// The class of `register(space1)` until the variable's type gives it one.
const ANY_CLASS: u8 = 0;

impl Checker<'_> {
    pub(super) fn buffer_registers(&mut self, tail: &Tail, kind: BufferKind) -> Checked<List<Register>> {
        self.refuse_pack_offset(tail)?;
        let class = if kind == BufferKind::Texture { b't' } else { b'b' };
        let registers = self.registers(tail, Some(class))?;
        match self.program[registers].iter().find(|register| register.class != class) {
            Some(wrong)
                if self.dialect.profile.model >= Model(4, 0) && self.program[registers].len() == 1 =>
            {
                Err(self.error(3530, wrong.span, format!("this buffer needs a `{}` register", class as char)))
            }
            _ => Ok(registers),
        }
    }

    pub(super) fn variable_registers(
        &mut self,
        tail: &Tail,
        ty: TypeId,
        storage: Storage,
    ) -> Checked<List<Register>> {
        if tail.bindings.is_empty() {
            return Ok(List::EMPTY);
        }
        let types = &self.program.types;
        let (kind, is_number) =
            (types.object(types.innermost(ty)).map(|object| object.kind), types.numeric(ty).is_some());
        let class = kind.and_then(ObjectKind::register_class);
        let registers = self.registers(tail, class)?;
        let Some(&Register { class: given, span, .. }) = self.program[registers].first() else {
            return Ok(registers);
        };
        let is_modern = self.dialect.profile.model >= Model(5, 1);
        let is_fitting = match (kind, class) {
            (_, Some(class)) if self.program[registers].iter().any(|register| register.class == class) => {
                true
            }
            // Before model 4 a texture goes with a sampler, so FXC lets each have the other's register.
            (Some(ObjectKind::Texture(..)), Some(b't')) => given == b's',
            (Some(ObjectKind::Sampler(_)), _) => given == b't' && (!is_modern || !self.dialect.is_fxc()),
            (_, Some(_)) => false,
            _ => !(is_number && given == b't' && self.dialect.refuses_as_dxc()),
        };
        if is_fitting || !matches!(storage, Storage::Uniform(_) | Storage::Parameter(_)) {
            return Ok(registers);
        }
        let message =
            format!("a `{}` needs a `{}` register", self.type_name(ty), class.unwrap_or(b'c') as char);
        Err(self.error(3530, span, message))
    }

    /// The registers that apply to the profile. From model 5.1 on, the profile in a `register` is ignored:
    /// FXC takes the first of a class, and DXC the last.
    fn registers(&mut self, tail: &Tail, class: Option<u8>) -> Checked<List<Register>> {
        let mut written = SmallVec::<[Reservation; 2]>::new();
        let mut chosen = SmallVec::<[Register; 2]>::new();
        let profile = self.dialect.profile;
        for binding in &self.syntax[tail.bindings] {
            let Binding::Register { parts, span } = binding else { continue };
            let Reservation { target, mut register } = self.reservation(parts, *span)?;
            if register.class == ANY_CLASS {
                register.class = class.unwrap_or(b'c');
            }
            let differs = |other: &Register| {
                other.class == register.class
                    && (other.index, other.space) != (register.index, register.space)
            };
            let overlaps = |other: Target| {
                other == target || (!self.dialect.is_fxc() && (other == Target::All || target == Target::All))
            };
            self.staged_registers += usize::from(matches!(target, Target::Stage(_) | Target::Profile(_)));
            let applies = match target {
                Target::None => false,
                Target::Stage(stage) if profile.model < Model(5, 1) => stage == profile.stage,
                Target::Profile(other) if profile.model < Model(5, 1) => {
                    (other.stage, other.model) == (profile.stage, profile.model)
                }
                _ => true,
            };
            if written.iter().any(|other| overlaps(other.target) && differs(&other.register))
                || (applies && profile.model < Model(5, 1) && chosen.iter().any(differs))
            {
                return Err(self.error(4509, *span, "this register conflicts with an earlier one"));
            }
            self.hold_to(crate::limits::REGISTERS, written.len(), *span)?;
            written.push(Reservation { target, register });
            match chosen.iter_mut().find(|other| other.class == register.class) {
                Some(earlier) if !self.dialect.is_fxc() => *earlier = register,
                None if applies => chosen.push(register),
                _ => {}
            }
        }
        Ok(self.program.registers.add(chosen))
    }

    fn reservation(
        &mut self,
        parts: &[Option<(Name, Option<ExpressionId>)>; 3],
        span: Span,
    ) -> Checked<Reservation> {
        let mut parts: SmallVec<[_; 3]> = parts.iter().flatten().copied().collect();
        let space = parts.last().and_then(|(name, _)| self.space(self.text(name.text)));
        if space.is_some() {
            parts.pop();
            let is_too_early = self.dialect.is_limited() && self.dialect.profile.model < Model(5, 1);
            self.refuse_if(is_too_early, 3721, span, "a register space needs shader model 5.1")?;
        }
        let first = parts.first().map(|(name, _)| self.text(name.text));
        let has_target = parts.len() > 1
            || first.is_some_and(|first| space.is_some() && Stage::from_prefix(first).is_some());
        let target = if has_target { self.target(parts.remove(0))? } else { Target::All };
        let mut register = Register { class: ANY_CLASS, index: None, space: space.unwrap_or(0), span };
        match *parts {
            [] => self.refuse_if(
                self.dialect.refuses_as_fxc(),
                3530,
                span,
                "a space needs a register before it",
            )?,
            [(name, subscript)] => {
                let Some((class, index)) = numbered(self.text(name.text)) else {
                    return Err(self.error(
                        3530,
                        name.span,
                        "a register is a letter and a number, such as `t0`",
                    ));
                };
                let offset = subscript
                    .map_or(Ok(0), |subscript| self.integer_constant(subscript, "a register's subscript"))?;
                let offset = if self.dialect.is_fxc() { offset as u32 } else { 0 };
                (register.class, register.index) = (class, Some(index.saturating_add(offset)));
            }
            _ => {
                return Err(self.error(
                    3530,
                    span,
                    "expected a profile, a register and a space, in that order",
                ));
            }
        }
        Ok(Reservation { target, register })
    }

    fn space(&self, text: &str) -> Option<u32> {
        let (word, number) = text.split_at_checked("space".len())?;
        let is_space =
            if self.dialect.refuses_as_dxc() { word == "space" } else { word.eq_ignore_ascii_case("space") };
        number.parse().ok().filter(|_| is_space)
    }

    fn target(&mut self, (name, subscript): (Name, Option<ExpressionId>)) -> Checked<Target> {
        self.refuse_if(
            subscript.is_some() && self.dialect.refuses_as_dxc(),
            3530,
            name.span,
            "a profile has no subscript",
        )?;
        if subscript.is_some() {
            return Ok(Target::None);
        }
        let text = self.text(name.text);
        let stage = text.split('_').next().and_then(Stage::from_prefix);
        match (stage, Profile::parse(text)) {
            (Some(_), Ok(profile)) if profile.model < Model(6, 0) || !self.dialect.refuses_as_fxc() => {
                Ok(Target::Profile(profile))
            }
            (Some(stage), _) if text == stage.prefix() || !self.dialect.is_fxc() => Ok(Target::Stage(stage)),
            _ => Err(self.error(3089, name.span, format!("`{text}` is neither a stage nor a profile"))),
        }
    }

    /// In bytes.
    pub(super) fn pack_offset(&mut self, tail: &Tail) -> Checked<Option<u32>> {
        if self.context.buffer.is_none() {
            return self.refuse_pack_offset(tail).map(|()| None);
        }
        let mut offset = None;
        for binding in &self.syntax[tail.bindings] {
            let Binding::PackOffset { register, component, span } = *binding else { continue };
            let lane = match component.map(|component| self.text(component.text)) {
                None | Some("x" | "r") => Some(0),
                Some("y" | "g") => Some(1),
                Some("z" | "b") => Some(2),
                Some("w" | "a") => Some(3),
                Some(_) => None,
            };
            match (numbered(self.text(register.text)), lane) {
                (Some((b'c', index @ ..0x100_0000)), Some(lane)) => offset = Some(16 * index + 4 * lane),
                _ => {
                    return Err(self.error(
                        3530,
                        span,
                        "a `packoffset` is a `c` register and one component, such as `c2.y`",
                    ));
                }
            }
        }
        Ok(offset)
    }

    pub(super) fn refuse_pack_offset(&mut self, tail: &Tail) -> Checked<()> {
        match self.syntax[tail.bindings].iter().find(|binding| matches!(binding, Binding::PackOffset { .. }))
        {
            Some(&Binding::PackOffset { span, .. }) => {
                Err(self.error(3530, span, "only a member of a constant buffer can have a `packoffset`"))
            }
            _ => Ok(()),
        }
    }
}

/// A register's letter, in lower case, and its number. Without digits the number is zero.
fn numbered(text: &str) -> Option<(u8, u32)> {
    let (letter, digits) = text.split_at_checked(1)?;
    let index = if digits.is_empty() { 0 } else { digits.parse().ok()? };
    Some((letter.as_bytes()[0].to_ascii_lowercase(), index))
}
