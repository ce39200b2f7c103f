//! Loads and stores of what lies in registers: inputs, outputs, constants, tables and local arrays.

use prismc_base::{Diagnostic, Result, Stage};
use prismc_d3d::code::{File, Opcode};
use prismc_ir::{Builtin, Op, Rate, ResourceKind, Storage, Value, VariableId};
use smallvec::SmallVec;

use super::address::{Address, Offset, Unit};
use super::{Half, Selector, Site, halves, lanes_of};
use crate::dxbc::bindings::Use;
use crate::dxbc::operator::Register;
use crate::machine::{Kind, Lane, ONE, Reading, Source, Vector};

/// The bytes of one register.
const ROW: u32 = 16;

impl Selector<'_, '_> {
    pub(super) fn load(&mut self, site: Site<'_>) -> Result<()> {
        let (&root, path) = site.operands.split_first().expect("a load has a root");
        let id = self.function.resource(root).expect("handles trace").variable;
        match &self.module.variables[id].storage {
            Storage::Input(_) | Storage::Output(_) => self.lows[site.index] = self.load_varying(id, path)?,
            Storage::Local | Storage::Table(_) => {
                let address = self.address(self.module.variables[id].data, path, Unit::Leaves);
                for half in halves(site.ty) {
                    let lanes = self.load_element(id, &address, half)?;
                    let lanes = address.lane.map_or(lanes, |lane| self.extract(lanes, lane));
                    self.define(site.index, half, lanes);
                }
            }
            &Storage::Specialization { default, .. } => {
                halves(site.ty).for_each(|half| self.define(site.index, half, self.written(default, half)));
            }
            Storage::Resource(resource) if resource.kind != ResourceKind::StorageBuffer => {
                self.load_constant(site, id)?;
            }
            _ => self.load_words(site)?,
        }
        Ok(())
    }

    pub(super) fn store(&mut self, site: Site<'_>, mask: u8) -> Result<()> {
        let &[value, root, ref path @ ..] = site.operands else { unreachable!("a store has a root") };
        let id = self.function.resource(root).expect("handles trace").variable;
        let variable = &self.module.variables[id];
        match &variable.storage {
            Storage::Output(varying) => {
                let (register, first, count) = self.interface.varyings.register(id, Op::Store);
                let mut to = lanes_of(self.place(register), first, count);
                if let Some(&lane) = path.get(usize::from(varying.rate == Rate::Vertex)) {
                    let lane =
                        self.scalar(lane).literal().ok_or_else(|| self.lacks("indexed lanes of outputs"))?;
                    to = self.extract(to, Lane::Literal(lane));
                }
                let from = self.written(value, Half::Low).masked(mask);
                self.code.assign(Kind::Output, to, self.stored(value, from));
            }
            Storage::Local => {
                let address = self.address(variable.data, path, Unit::Leaves);
                halves(value.ty())
                    .try_for_each(|half| self.store_element(id, &address, value, half, mask))?;
            }
            _ => self.store_words(site, mask)?,
        }
        Ok(())
    }

    /// A move can apply a float's modifiers.
    fn stored(&self, value: Value, lanes: Vector) -> Source {
        if value.ty().scalar == prismc_ir::Scalar::F32 { self.code.floats(lanes) } else { lanes.into() }
    }

    fn load_varying(&mut self, id: VariableId, mut path: &[Value]) -> Result<Vector> {
        let variable = &self.module.variables[id];
        let varying = variable.varying().expect("it is an input or an output");
        let is_control_point = self.module.profile.stage == Stage::Hull && varying.rate == Rate::Vertex;
        let in_patch_phase = self
            .module
            .patch_constants
            .is_some_and(|id| std::ptr::eq(&self.module.functions[id], self.function));
        if matches!(variable.storage, Storage::Output(_)) && !(is_control_point && in_patch_phase) {
            return Err(self.lacks("way to read an output"));
        }
        let (mut register, first, count) = self.interface.varyings.register(id, Op::Load);
        let mut vertex = None;
        if varying.rate == Rate::Vertex {
            let mut offset = Offset::default();
            self.add_term(&mut offset, self.scalar(path[0]), 1);
            let last = self.interface.varyings.vertices(register.file).saturating_sub(1);
            if offset.constant > last {
                offset = Offset { constant: 0, terms: [(self.scalar(path[0]), 1)][..].into() };
            }
            (register.indices[0], vertex, path) = (offset.constant, self.relative(&offset, 1), &path[1..]);
        }
        if register.file == File::InputControlPoint && is_control_point && !in_patch_phase {
            register.file = File::Input;
        }
        let mut lanes = lanes_of(self.code.place(register, [vertex, None, None]), first, count);
        if varying.builtin == Some(Builtin::FragCoord) && count == 4 {
            lanes[3] = self.apply(Opcode::Div, [Lane::Literal(ONE).into(), lanes[3].into()])[0];
        }
        Ok(path.first().map_or(lanes, |&lane| self.extract(lanes, self.scalar(lane))))
    }

    pub(super) fn interpolate(&mut self, site: Site<'_>) -> Result<Vector> {
        let id = site.operands[0].variable().expect("the passes trace it");
        let variable = &self.module.variables[id];
        if variable.varying().expect("`adopt` leaves only inputs").builtin == Some(Builtin::Position) {
            let message = "the position can't be evaluated at another place";
            return Err(Diagnostic::error(self.code.position, message).with_code(4596));
        }
        let mut sources = SmallVec::<[Source; 2]>::from_slice(&[self.load_varying(id, &[])?.into()]);
        let opcode = match site.op {
            Op::InterpolateCentroid => Opcode::EvalCentroid,
            Op::InterpolateSample => {
                sources.push(self.scalar(site.operands[1]).into());
                Opcode::EvalSampleIndex
            }
            _ => {
                let sixteenths = self.sixteenths(self.lanes(site.operands[1], 0xf));
                sources.push(Source::from(sixteenths).read(Reading::Whole));
                Opcode::EvalSnapped
            }
        };
        Ok(self.code.compute(opcode.into(), Kind::Value, site.ty.lanes.into(), &sources))
    }

    fn sixteenths(&mut self, pixels: Vector) -> Vector {
        if pixels.all_literals(|_| true) {
            return pixels.map_literals(|bits| (f32::from_bits(bits) * 16.0).floor() as i32 as u32);
        }
        let scaled = self.apply(Opcode::Mul, [pixels, pixels.filled(16f32.to_bits())]);
        let whole = self.apply(Opcode::RoundNi, [scaled]);
        self.apply(Opcode::FToI, [whole])
    }

    /// The register of an element of a table or a local array, unless a constant index is past its end.
    fn element(&mut self, id: VariableId, address: &Address, half: Half) -> Result<Option<Vector>> {
        let (variable, Address { offset, leaf, .. }) = (&self.module.variables[id], address);
        let length = self.module.data.leaves(variable.data);
        let mut offset = offset.clone();
        if offset.constant >= length {
            if offset.terms.is_empty() {
                return Ok(None);
            }
            offset = Offset { constant: 0, terms: [(self.sum(&offset), 1)][..].into() };
        }
        let relative = self.relative(&offset, 1);
        let (register, indices, first) = if matches!(variable.storage, Storage::Local) {
            let number = self.arrays.number((id, half), length, self.code.position);
            (Register::new(File::IndexableTemp, &[number, offset.constant]), [None, relative, None], 0)
        } else {
            let (row, lane) = self.interface.storage.table(id, half, self.code.position)?;
            (
                Register::new(File::ImmediateConstantBuffer, &[row + offset.constant]),
                [relative, None, None],
                lane,
            )
        };
        Ok(Some(lanes_of(self.code.place(register, indices), first, leaf.lanes)))
    }

    fn load_element(&mut self, id: VariableId, address: &Address, half: Half) -> Result<Vector> {
        Ok(match self.element(id, address, half)? {
            None => (0..address.leaf.lanes).map(|_| Lane::Literal(0)).collect(),
            Some(lanes) if self.module.variables[id].is_read_only() => lanes,
            Some(lanes) => self.code.compute(Opcode::Mov.into(), Kind::Value, lanes.len(), &[lanes.into()]),
        })
    }

    fn store_element(
        &mut self,
        id: VariableId,
        at: &Address,
        value: Value,
        half: Half,
        mask: u8,
    ) -> Result<()> {
        let Some(mut to) = self.element(id, at, half)? else { return Ok(()) };
        let mut from = self.written(value, half).masked(mask);
        match at.lane {
            None => {}
            Some(lane @ Lane::Literal(_)) => to = self.extract(to, lane),
            Some(lane) => {
                let (old, new) = (self.load_element(id, at, half)?, self.words(value, half, 1)[0]);
                let numbers = (0..old.len() as u32).map(Lane::Literal).collect();
                let hit = self.apply(Opcode::IEq, [old.map(|_| lane), numbers]);
                from = self.apply(Opcode::MovC, [hit, old.map(|_| new), old]);
            }
        }
        self.code.assign(Kind::Effect, to, self.stored(value, from));
        Ok(())
    }

    /// From a constant buffer or a texture buffer.
    fn load_constant(&mut self, site: Site<'_>, id: VariableId) -> Result<()> {
        let path = &site.operands[1..];
        let mut address = self.address(self.module.variables[id].data, path, Unit::Bytes);
        // As in FXC, a constant that lies past the array stays in the index, or the buffer would have to grow.
        if (1..=address.offset.constant).contains(&address.reach) {
            address.offset.terms.push((Lane::Literal(address.offset.constant / ROW), ROW));
            address.offset.constant %= ROW;
        }
        let Address { offset, leaf, lane, reach } = &address;
        if offset.terms.iter().any(|term| term.1 % ROW != 0) || offset.constant % 4 != 0 {
            return Err(self.lacks("constant arrays whose elements don't start at multiples of 16 bytes"));
        }
        let width = halves(*leaf).count() as u32;
        let (first, count) = (offset.constant / 4, width * u32::from(leaf.lanes));
        let (number, mut register, mut indices) = self.binding(site.operands[0], Use::Data)?;
        let member = path.first().and_then(|&step| self.module.constants.splat(step));
        let rows = (first + count).div_ceil(4).max(reach.div_ceil(ROW));
        self.interface.bindings.note_load(
            number,
            member,
            rows,
            !offset.terms.is_empty(),
            self.code.position,
        )?;

        let relative = self.relative(offset, ROW);
        let mut words = SmallVec::<[Lane; 12]>::new();
        for row in first / 4..(first + count).div_ceil(4) {
            let lanes = if register.file == File::ConstantBuffer {
                let last = usize::from(register.dimensions) - 1;
                (register.indices[last], indices[last]) = (row, relative);
                lanes_of(self.code.place(register, indices), 0, 4)
            } else {
                let terms = relative.map(|cell| (Lane::Cell(cell), 1)).into_iter().collect();
                let row = Source::from(self.sum(&Offset { constant: row, terms })).read(Reading::Whole);
                let texel = lanes_of(self.code.place(register, indices), 0, 4);
                self.code.compute(Opcode::Ld.into(), Kind::Value, 4, &[row, texel.into()])
            };
            words.extend_from_slice(&lanes);
        }
        let words = &words[first as usize % 4..][..count as usize];
        for (half, first) in halves(*leaf).zip(0..) {
            let lanes = words.iter().copied().skip(first).step_by(width as usize).collect();
            let lanes = lane.map_or(lanes, |lane| self.extract(lanes, lane));
            self.define(site.index, half, lanes);
        }
        Ok(())
    }
}
