//! Raw and structured memory: buffers, and what a thread group shares.

use prismc_base::{Diagnostic, Model, Result};
use prismc_d3d::code::{File, Opcode};
use prismc_ir::{AtomicOp, Builtin, Data, Flags, Op, ResourceKind, Storage, Type, Value};
use smallvec::SmallVec;

use super::address::{Offset, Unit};
use super::{Selector, Site, halves, lanes_of};
use crate::dxbc::bindings::Use;
use crate::dxbc::operator::{Operator, Register};
use crate::machine::{Cell, Kind, Lane, PlaceId, Reading, Source, Vector};

/// How many loads are remembered.
const MOST_RECENT: usize = 8;

/// The accesses that the next one may join, since nothing has come between.
#[derive(Default)]
pub(super) struct Recent {
    /// Each load reads four words, and those that nothing wants are pruned.
    loads: Vec<(Location, Vector)>,
    /// The last store, its words and its operation.
    store: Option<(Location, Vector, usize)>,
}

impl Recent {
    pub(super) fn forget_writable(&mut self) {
        self.loads.retain(|load| !load.0.is_writable);
        self.store = None;
    }
}

/// Where an access goes.
#[derive(Clone)]
struct Location {
    memory: PlaceId,
    is_writable: bool,
    /// None in raw memory.
    element: Option<Lane>,
    bytes: Offset,
}

impl Location {
    fn advanced(&self, words: usize) -> Location {
        let mut further = self.clone();
        further.bytes.constant = self.bytes.constant.wrapping_add(4 * words as u32);
        further
    }

    /// How many words lie between an earlier location and this one, if that is known.
    fn words_after(&self, start: &Location) -> Option<usize> {
        let is_alike = (self.memory, self.element, &self.bytes.terms)
            == (start.memory, start.element, &start.bytes.terms);
        let bytes = self.bytes.constant.checked_sub(start.bytes.constant)?;
        (is_alike && bytes % 4 == 0).then_some(bytes as usize / 4)
    }
}

impl Selector<'_, '_> {
    /// The number of a handle's binding, its register, and what is added to that.
    pub(super) fn binding(
        &mut self,
        handle: Value,
        wanted: Use,
    ) -> Result<(usize, Register, [Option<Cell>; 3])> {
        let used = self.function.resource(handle).expect("handles trace");
        let mut element = Offset::default();
        if let Some(index) = used.index {
            element.terms.push((self.scalar(index), 1));
            if let Some(number) = self.module.constants.splat(index) {
                element = Offset { constant: number as u32, ..Offset::default() };
            }
        }
        if !element.terms.is_empty() && self.model() < Model(5, 1) {
            let message = "before model 5.1, the index into an array of resources must be a constant";
            return Err(Diagnostic::error(self.code.position, message).with_code(3512));
        }
        let (number, register) = self.interface.bindings.register(used.variable, element.constant, wanted);
        let non_uniform = used.non_uniform && !element.terms.is_empty();
        Ok((number, Register { non_uniform, ..register }, [None, self.relative(&element, 1), None]))
    }

    pub(super) fn resource(&mut self, handle: Value, wanted: Use) -> Result<PlaceId> {
        let (_, register, indices) = self.binding(handle, wanted)?;
        Ok(self.code.place(register, indices))
    }

    fn locate(&mut self, root: Value, mut path: &[Value], ty: Type) -> Result<Location> {
        let id = self.function.resource(root).expect("handles trace").variable;
        let variable = &self.module.variables[id];
        let (memory, unit, is_structured) = match variable.storage {
            Storage::Shared => {
                let (number, is_structured) = self.interface.storage.shared(id)?;
                (self.place(Register::new(File::GroupShared, &[number])), Unit::PackedBytes, is_structured)
            }
            Storage::Resource(_) => {
                let (number, register, indices) = self.binding(root, Use::Data)?;
                (self.code.place(register, indices), Unit::Bytes, self.interface.bindings[number].stride > 0)
            }
            _ => return Err(self.lacks("such memory")),
        };
        let (mut data, element) = (variable.data, is_structured.then(|| self.scalar(path[0])));
        let mut bytes = Offset::default();
        if let Data::Words { .. } = self.module.data[data] {
            self.add_term(&mut bytes, self.scalar(path[1]), 1);
            return Ok(Location { memory, is_writable: !variable.is_read_only(), element, bytes });
        }
        if is_structured {
            (data, path) = (self.module.data.child(data, 0).expect("it is an array"), &path[1..]);
        }
        let address = self.address(data, path, unit);
        bytes = address.offset;
        if let Some(lane) = address.lane {
            self.add_term(&mut bytes, lane, 4 * halves(ty).count() as u32);
        }
        Ok(Location { memory, is_writable: !variable.is_read_only(), element, bytes })
    }

    /// The element, if there is one, and the offset.
    fn coordinates(&mut self, location: &Location) -> Vector {
        location.element.into_iter().chain([self.sum(&location.bytes)]).collect()
    }

    fn access_sources(&mut self, location: &Location, last: Vector) -> SmallVec<[Source; 3]> {
        self.coordinates(location).iter().map(|&lane| lane.into()).chain([last.into()]).collect()
    }

    pub(super) fn load_words(&mut self, site: Site<'_>) -> Result<()> {
        let location = self.locate(site.operands[0], &site.operands[1..], site.ty)?;
        self.recent.store.take_if(|_| location.is_writable);
        let count = usize::from(site.ty.lanes) * halves(site.ty).count();
        let mut words = SmallVec::<[Lane; 8]>::new();
        while words.len() < count {
            let run = self.load_run(location.advanced(words.len()), (count - words.len()).min(4));
            words.extend_from_slice(&run);
        }
        if site.flags.contains(Flags::SPARSE) {
            let opcode =
                if location.element.is_some() { Opcode::LdStructuredFeedback } else { Opcode::LdRawFeedback };
            let sources = self.access_sources(&location, lanes_of(location.memory, 0, count.min(4) as u8));
            self.read_status(site, Operator::second(opcode), &sources);
        }
        self.define_from_memory(site, &words);
        Ok(())
    }

    fn load_run(&mut self, location: Location, count: usize) -> Vector {
        let within = |(start, words): &(Location, Vector)| {
            Some(words.get(location.words_after(start)?..)?.get(..count)?.iter().copied().collect())
        };
        if let Some(words) = self.recent.loads.iter().rev().find_map(within) {
            return words;
        }
        let opcode = if location.element.is_some() { Opcode::LdStructured } else { Opcode::LdRaw };
        let sources = self.access_sources(&location, lanes_of(location.memory, 0, 4));
        let words = self.code.compute(opcode.into(), Kind::Value, 4, &sources);
        if self.recent.loads.len() == MOST_RECENT {
            self.recent.loads.remove(0);
        }
        self.recent.loads.push((location, words));
        words[..count].iter().copied().collect()
    }

    /// Each run of words that are written takes one instruction.
    pub(super) fn store_words(&mut self, site: Site<'_>, mask: u8) -> Result<()> {
        let &[value, root, ref path @ ..] = site.operands else { unreachable!("a store has a root") };
        let location = self.locate(root, path, value.ty())?;
        self.check_model_4_store(root, path)?;
        let words: SmallVec<[Lane; 8]> = self.in_memory_order(value, mask).collect();
        let mut first = 0;
        for run in words.chunk_by(|a, b| a.is_used() == b.is_used()).flat_map(|run| run.chunks(4)) {
            if run[0].is_used() {
                self.store_run(location.advanced(first), run.iter().copied().collect());
            }
            first += run.len();
        }
        Ok(())
    }

    fn store_run(&mut self, mut location: Location, mut words: Vector) {
        if let Some((start, earlier, operation)) = self.recent.store.take()
            && location.words_after(&start) == Some(earlier.len())
            && earlier.len() + words.len() <= 4
            && let joined = earlier.iter().chain(words.iter()).copied().collect()
            && self.code.spread(joined) == 1
        {
            self.code.withdraw(operation);
            (location, words) = (start, joined);
        }
        let opcode = if location.element.is_some() { Opcode::StoreStructured } else { Opcode::StoreRaw };
        let sources = self.access_sources(&location, words);
        let operation =
            self.code.write(opcode.into(), lanes_of(location.memory, 0, words.len() as u8), &sources);
        self.recent.forget_writable();
        self.recent.store = Some((location, words, operation));
    }

    /// In model 4, each thread writes only its own element of shared memory.
    fn check_model_4_store(&self, root: Value, path: &[Value]) -> Result<()> {
        let variable = |value: Value| value.variable().map(|id| &self.module.variables[id]);
        if self.model() >= Model(5, 0) || variable(root).is_none_or(|root| root.storage != Storage::Shared) {
            return Ok(());
        }
        let input = path.first().and_then(|&index| variable(self.function.operands_if(index, Op::Load)?[0]));
        if input.and_then(|input| input.varying()?.builtin) == Some(Builtin::GroupIndex) {
            return Ok(());
        }
        let message = "in model 4, a thread can only write the shared element that `SV_GroupIndex` picks";
        Err(Diagnostic::error(self.code.position, message).with_code(3677))
    }

    pub(super) fn atomic(&mut self, site: Site<'_>, atomic: AtomicOp) -> Result<Vector> {
        use Opcode::*;
        let &[value, comparand, root, ref path @ ..] = site.operands else { unreachable!("it has a root") };
        let variable = &self.module.variables[self.function.resource(root).expect("handles trace").variable];
        let (memory, coordinates) = match variable.resource() {
            Some(image) if image.kind == ResourceKind::Image => {
                (self.resource(root, Use::Data)?, self.lanes(path[0], 0xf))
            }
            _ => {
                let location = self.locate(root, path, value.ty())?;
                (location.memory, self.coordinates(&location))
            }
        };
        let [silent, answering] = match atomic {
            AtomicOp::Exchange => [ImmAtomicExch; 2],
            AtomicOp::CompareExchange => [AtomicCmpStore, ImmAtomicCmpExch],
            _ if value.ty().scalar.is_float() => return Err(self.lacks("atomic arithmetic on floats")),
            AtomicOp::Add => [AtomicIAdd, ImmAtomicIAdd],
            AtomicOp::And => [AtomicAnd, ImmAtomicAnd],
            AtomicOp::Or => [AtomicOr, ImmAtomicOr],
            AtomicOp::Xor => [AtomicXor, ImmAtomicXor],
            AtomicOp::SMin => [AtomicIMin, ImmAtomicIMin],
            AtomicOp::SMax => [AtomicIMax, ImmAtomicIMax],
            AtomicOp::UMin => [AtomicUMin, ImmAtomicUMin],
            AtomicOp::UMax => [AtomicUMax, ImmAtomicUMax],
        };
        let reading = if coordinates.len() == 1 { Reading::Scalar } else { Reading::Whole };
        let place = [Lane::Fixed(memory, 0).into(), Source::from(coordinates).read(reading)];
        let values =
            [comparand, value].into_iter().filter(|it| it.is_present()).map(|it| self.scalar(it).into());
        let sources: SmallVec<[Source; 4]> = place.into_iter().chain(values).collect();
        let opcode = if self.is_read[site.index] { answering } else { silent };
        Ok(self.code.compute(opcode.into(), Kind::Effect, usize::from(opcode == answering), &sources))
    }

    pub(super) fn count(&mut self, site: Site<'_>) -> Result<Vector> {
        let (number, register, indices) = self.binding(site.operands[0], Use::Data)?;
        self.interface.bindings.note_counter(number);
        let opcode =
            if site.op == Op::CounterIncrement { Opcode::ImmAtomicAlloc } else { Opcode::ImmAtomicConsume };
        let buffer = Lane::Fixed(self.code.place(register, indices), 0);
        Ok(self.code.compute(opcode.into(), Kind::Effect, 1, &[buffer.into()]))
    }

    pub(super) fn buffer_length(&mut self, site: Site<'_>) -> Result<Vector> {
        let (number, register, indices) = self.binding(site.operands[0], Use::Data)?;
        let buffer = lanes_of(self.code.place(register, indices), 0, 1);
        let size = self.code.compute(Opcode::BufInfo.into(), Kind::Value, 1, &[buffer.into()]);
        let binding = &self.interface.bindings[number];
        let (start, last) = match &self.module.data[binding.variable.data] {
            Data::Struct { members, .. } if let Some(last) = members.last() => (last.offset, last.data),
            _ => (0, binding.variable.data),
        };
        Ok(match self.module.data[last] {
            // The buffer is raw, so its size is in bytes.
            Data::Array { stride, .. } if binding.stride == 0 => {
                let bytes = self.apply(Opcode::IAdd, [size, size.filled(start.wrapping_neg())]);
                self.apply(Opcode::UDiv, [bytes, size.filled(stride)])
            }
            _ => size,
        })
    }
}
