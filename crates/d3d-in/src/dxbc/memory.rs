//! Raw and structured buffers, shared memory, atomics and barriers.

use prismc_base::{Result, Stage};
use prismc_d3d::Keyword;
use prismc_d3d::code::{File, Instruction, Opcode, Operand, SyncFlags};
use prismc_ir::{AtomicOp, Barrier, Detail, Op, Scalar, Type, Value, Values};

use super::images::coordinate_mask;
use super::lanes::{self, Lanes};
use super::operands::{picks, written};
use super::resources::Shape;
use super::{Lifter, control};
use crate::{invalid, lanes_of, require};

const WRITABLE: [File; 2] = [File::Uav, File::GroupShared];

/// A word in a buffer or in shared memory.
#[derive(Clone, Copy)]
enum Address {
    Buffer { root: Value, element: Value, bytes: Value },
    Shared { root: Value, word: Value },
}

fn atomic_op(opcode: Opcode) -> AtomicOp {
    use Opcode::*;
    match opcode {
        AtomicAnd | ImmAtomicAnd => AtomicOp::And,
        AtomicOr | ImmAtomicOr => AtomicOp::Or,
        AtomicXor | ImmAtomicXor => AtomicOp::Xor,
        AtomicIMin | ImmAtomicIMin => AtomicOp::SMin,
        AtomicIMax | ImmAtomicIMax => AtomicOp::SMax,
        AtomicUMin | ImmAtomicUMin => AtomicOp::UMin,
        AtomicUMax | ImmAtomicUMax => AtomicOp::UMax,
        AtomicCmpStore | ImmAtomicCmpExch => AtomicOp::CompareExchange,
        ImmAtomicExch => AtomicOp::Exchange,
        _ => AtomicOp::Add,
    }
}

impl Lifter<'_, '_> {
    pub(super) fn load_words(&mut self, instruction: &Instruction) -> Result<()> {
        let (resource, sources) = instruction.sources().split_last().expect("its row has one");
        let target = self.resource(resource, &[File::Resource, File::Uav, File::GroupShared])?;
        let address = self.address_from(instruction, target, sources)?;
        self.write_mapped(instruction)?;
        let Some(mask) = written(&instruction.operands[0]) else { return Ok(()) };
        // Only the words that are wanted: one past the end could make the whole load give zeros.
        let wanted = picks(resource, mask).iter().fold(0_u8, |wanted, word| wanted | 1 << word);
        let mut words = Lanes::from_elem((self.builder.u32(0), 0), 4);
        for (first, count) in runs(wanted, address) {
            let (root, path) = self.path(address, first);
            let run = self.builder.load(Type::I32.with_lanes(count), root, &path);
            words[first.into()..][..count.into()].copy_from_slice(&lanes::split(run));
        }
        self.write_swizzled(instruction, resource, &words)
    }

    pub(super) fn store_words(&mut self, instruction: &Instruction) -> Result<()> {
        let (resource, (value, sources)) =
            (&instruction.operands[0], instruction.sources().split_last().expect("its row has one"));
        let target = self.resource(resource, &WRITABLE)?;
        let address = self.address_from(instruction, target, sources)?;
        for (first, count) in runs(resource.selection.mask(), address) {
            let words = self.read_moved(value, ((1 << count) - 1) << first)?;
            let (words, (root, path)) =
                (lanes::join(&mut self.builder, &words, Scalar::I32), self.path(address, first));
            self.builder.store(root, &path, words);
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, instruction: &Instruction) -> Result<()> {
        let (resource, results) = instruction.destinations().split_last().expect("its row has one");
        let [place, comparand @ .., value] = instruction.sources() else { unreachable!("its row has them") };
        let (root, path) = match self.resource(resource, &WRITABLE)? {
            (root, Shape::Image(image)) => {
                require(image.texel.scalar().is_integer(), "an atomic needs a resource of integers")?;
                let coordinate = self.read(place, coordinate_mask(image), Scalar::I32)?;
                (root, Values::from_slice(&[coordinate, Value::NONE]))
            }
            target => {
                let (first, second) =
                    (self.read(place, 0b01, Scalar::I32)?, self.read(place, 0b10, Scalar::I32)?);
                let address = self.address(target, first, second);
                self.path(address, 0)
            }
        };
        let comparand =
            comparand.first().map_or(Ok(Value::NONE), |source| self.read(source, 1, Scalar::I32))?;
        let mut operands = Values::from_slice(&[self.read(value, 1, Scalar::I32)?, comparand, root]);
        operands.extend(path);
        let old = self.builder.emit(
            Op::Atomic,
            Type::I32,
            &operands,
            Detail::Atomic(atomic_op(instruction.opcode)),
        );
        results.iter().try_for_each(|destination| self.write_everywhere(destination, old))
    }

    pub(super) fn step_counter(&mut self, instruction: &Instruction) -> Result<()> {
        let (buffer, shape) = self.resource(&instruction.operands[1], &[File::Uav])?;
        require(matches!(shape, Shape::Words { stride: 1.. }), "only a structured buffer has a counter")?;
        let is_up = instruction.opcode == Opcode::ImmAtomicAlloc;
        let op = if is_up { Op::CounterIncrement } else { Op::CounterDecrement };
        let count = self.builder.emit(op, Type::I32, &[buffer], Detail::None);
        self.write_everywhere(&instruction.operands[0], count)
    }

    pub(super) fn barrier(&mut self, instruction: &Instruction) -> Result<()> {
        const MEANINGS: [(SyncFlags, Barrier); 4] = [
            (SyncFlags::THREADS, Barrier::WAIT_GROUP),
            (SyncFlags::GROUP_SHARED, Barrier::SHARED),
            (SyncFlags::UAV_GROUP, Barrier::RESOURCES_IN_GROUP),
            (SyncFlags::UAV_GLOBAL, Barrier::RESOURCES),
        ];
        let flags: SyncFlags = control(instruction)?;
        require(!flags.is_empty(), "`sync` waits for nothing")?;
        require(
            flags == SyncFlags::UAV_GLOBAL || self.stage() == Stage::Compute,
            "only a compute shader has a group",
        )?;
        let barrier = MEANINGS.iter().filter(|row| flags.contains(row.0)).map(|row| row.1).collect();
        self.builder.effect(Op::Barrier, &[], Detail::Barrier(barrier));
        Ok(())
    }

    /// Writes a scalar to all of a destination's lanes.
    pub(super) fn write_everywhere(&mut self, destination: &Operand, value: Value) -> Result<()> {
        self.write(destination, &[(value, 0); 4][..destination.selection.mask().count_ones() as usize])
    }

    /// `sources` are a byte offset, or an element and a byte offset.
    fn address_from(
        &mut self,
        instruction: &Instruction,
        target: (Value, Shape),
        sources: &[Operand],
    ) -> Result<Address> {
        let is_structured = sources.len() == 2;
        if !matches!(target.1, Shape::Words { stride } | Shape::Shared { stride } if (stride != 0) == is_structured)
        {
            let kind = if is_structured { "structured" } else { "raw" };
            return Err(invalid(format!("`{}` needs {kind} memory", instruction.opcode.name())));
        }
        let first = self.read(&sources[0], 1, Scalar::I32)?;
        let second = sources.get(1).map_or(Ok(Value::NONE), |source| self.read(source, 1, Scalar::I32))?;
        Ok(self.address(target, first, second))
    }

    /// Raw memory has only `first`, which is then the byte offset.
    fn address(&mut self, (root, shape): (Value, Shape), first: Value, second: Value) -> Address {
        let builder = &mut self.builder;
        match shape {
            Shape::Shared { stride: 0 } => {
                Address::Shared { root, word: builder.with_bits(Op::UShr, first, 2) }
            }
            Shape::Shared { stride } => {
                let start = builder.with_bits(Op::IMul, first, (stride / 4).into());
                let within = builder.with_bits(Op::UShr, second, 2);
                Address::Shared { root, word: builder.binary(Op::IAdd, start, within) }
            }
            Shape::Words { stride: 0 } => Address::Buffer { root, element: builder.u32(0), bytes: first },
            _ => Address::Buffer { root, element: first, bytes: second },
        }
    }

    /// The root and the path of the word that lies `words` past an address.
    fn path(&mut self, address: Address, words: u8) -> (Value, Values) {
        match address {
            Address::Buffer { root, element, bytes } => (
                root,
                Values::from_slice(&[element, self.builder.with_bits(Op::IAdd, bytes, 4 * u64::from(words))]),
            ),
            Address::Shared { root, word } => {
                (root, Values::from_slice(&[self.builder.with_bits(Op::IAdd, word, words.into())]))
            }
        }
    }
}

/// The first lane and the length of each access that a mask needs. Shared memory has only scalars.
fn runs(mask: u8, address: Address) -> impl Iterator<Item = (u8, u8)> {
    let is_shared = matches!(address, Address::Shared { .. });
    let starts = if is_shared { mask } else { mask & !(mask << 1) };
    lanes_of(starts)
        .map(move |first| (first, if is_shared { 1 } else { (mask >> first).trailing_ones() as u8 }))
}
