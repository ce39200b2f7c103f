//! Metadata: a graph of lists, strings and constants, in which DXIL declares a shader's interface.

use prismc_base::{Error, Result, Span};

use super::read::Reader;
use super::{List, Module, Value, ValueId, ValueKind};
use crate::error::{invalid, require};
use crate::limits;

const STRING: u64 = 1;
const VALUE: u64 = 2;
const NODE: u64 = 3;
const NAME: u64 = 4;
const DISTINCT_NODE: u64 = 5;
const KIND: u64 = 6;
const NAMED_NODE: u64 = 10;

#[derive(Default)]
pub(super) struct Metadata {
    items: Vec<Item>,
    /// Zero for null, and otherwise one more than a position in `items`. They aren't checked until they are used.
    fields: Vec<u32>,
    named: Vec<(List, Item)>,
    /// The numbers that this module gives to the attachments that matter.
    pub(super) kinds: [Option<u64>; Attachment::ALL.len()],
}

#[derive(Clone, Copy)]
pub(super) enum Attachment {
    Precise,
    ControlFlow,
    Loop,
}

impl Attachment {
    pub(super) const ALL: [(Attachment, &[u8]); 3] = [
        (Attachment::Precise, b"dx.precise"),
        (Attachment::ControlFlow, b"dx.controlflow.hints"),
        (Attachment::Loop, b"llvm.loop"),
    ];
}

#[derive(Clone, Copy)]
enum Item {
    Text(List),
    Value(ValueId),
    Node {
        fields: List,
        offset: u32,
    },
    /// Debug information.
    Other,
}

/// A list in the metadata. Asking it for what it doesn't hold gives an error with its place.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    module: &'a Module,
    fields: &'a [u32],
    offset: u32,
}

impl Module {
    /// The first node under a name, such as `dx.entryPoints`.
    pub(crate) fn named_node(&self, name: &str) -> Result<Node<'_>> {
        let found = self.metadata.named.iter().find(|(found, _)| found.of(&self.text) == name.as_bytes());
        let list = found.and_then(|&(_, item)| self.as_node(item));
        list.ok_or_else(|| self.place(0).error(format!("the module has no `{name}`")))?.node(0)
    }

    pub(super) fn numbered_node(&self, number: u64) -> Option<Node<'_>> {
        self.as_node(*self.metadata.items.get(number as usize)?)
    }

    fn as_node(&self, item: Item) -> Option<Node<'_>> {
        let Item::Node { fields, offset } = item else { return None };
        Some(Node { module: self, fields: fields.of(&self.metadata.fields), offset })
    }
}

impl<'a> Node<'a> {
    pub(crate) fn len(self) -> usize {
        self.fields.len()
    }

    pub(crate) fn locate(self, error: Error) -> Error {
        self.module.place(self.offset).locate(error)
    }

    #[cold]
    pub(crate) fn error(self, message: impl std::fmt::Display) -> Error {
        self.module.place(self.offset).error(message)
    }

    pub(crate) fn is_null(self, index: usize) -> bool {
        self.fields.get(index).is_none_or(|&field| field == 0)
    }

    pub(crate) fn value(self, index: usize) -> Result<Value> {
        self.get(index, "a value", |item| match item {
            Item::Value(id) => self.module.values.get(id).copied(),
            _ => None,
        })
    }

    pub(crate) fn bits(self, index: usize) -> Result<u64> {
        match self.value(index)?.kind {
            ValueKind::Bits(bits) => Ok(bits),
            _ => Err(self.mismatch(index, "a number")),
        }
    }

    pub(crate) fn number(self, index: usize) -> Result<u32> {
        self.bits(index)?.try_into().map_err(|_| self.mismatch(index, "a 32-bit number"))
    }

    /// A number in a range. `what` names it for an error.
    pub(crate) fn within(
        self,
        index: usize,
        what: &str,
        range: std::ops::RangeInclusive<u32>,
    ) -> Result<u32> {
        self.keyword(index, what, |number| range.contains(&number).then_some(number))
    }

    /// What a number stands for. `what` names it for an error.
    pub(crate) fn keyword<T>(
        self,
        index: usize,
        what: &str,
        decode: impl FnOnce(u32) -> Option<T>,
    ) -> Result<T> {
        let number = self.number(index)?;
        decode(number).ok_or_else(|| self.error(format_args!("{number} is not a possible {what}")))
    }

    pub(crate) fn text(self, index: usize) -> Result<std::borrow::Cow<'a, str>> {
        let bytes = self.get(index, "a string", |item| match item {
            Item::Text(text) => Some(text.of(&self.module.text)).filter(|bytes| !bytes.contains(&0)),
            _ => None,
        })?;
        limits::NAME_BYTES.check(bytes.len(), Span::NONE).map_err(|error| self.locate(error))?;
        Ok(String::from_utf8_lossy(bytes))
    }

    pub(crate) fn node(self, index: usize) -> Result<Node<'a>> {
        self.get(index, "a list", |item| self.module.as_node(item))
    }

    /// A list, which is empty if the field is null.
    pub(crate) fn list(self, index: usize) -> Result<Node<'a>> {
        if self.is_null(index) { Ok(Node { fields: &[], ..self }) } else { self.node(index) }
    }

    /// In a list of tags, each followed by its value, the position of one tag's value.
    pub(crate) fn tagged(self, tag: u32) -> Result<Option<usize>> {
        /// More than there are tags.
        const LONGEST: usize = 128;
        if self.len() > LONGEST {
            return Err(self.error("a list of properties is too long"));
        }
        for index in (0..self.len()).step_by(2) {
            if self.number(index)? == tag {
                return Ok(Some(index + 1));
            }
        }
        Ok(None)
    }

    pub(crate) fn tagged_node(self, tag: u32) -> Result<Option<Node<'a>>> {
        self.tagged(tag)?.map(|index| self.node(index)).transpose()
    }

    pub(crate) fn tagged_number(self, tag: u32) -> Result<Option<u32>> {
        self.tagged(tag)?.map(|index| self.number(index)).transpose()
    }

    fn get<T>(self, index: usize, what: &str, view: impl FnOnce(Item) -> Option<T>) -> Result<T> {
        let position = self.fields.get(index).and_then(|field| field.checked_sub(1));
        let item = position.and_then(|position| self.module.metadata.items.get(position as usize));
        item.copied().and_then(view).ok_or_else(|| self.mismatch(index, what))
    }

    #[cold]
    fn mismatch(self, index: usize, what: &str) -> Error {
        self.error(format_args!("field {index} of a metadata node should be {what}"))
    }
}

impl Reader<'_> {
    pub(super) fn read_metadata(&mut self, buffer: &mut Vec<u64>) -> Result<()> {
        let Module { metadata, text, .. } = &mut self.module;
        let mut name = None;
        while let Some(code) = self.stream.next_record(buffer)? {
            let mut text = || List::append(text, buffer.iter().map(|&byte| byte as u8));
            let mut node = |bias: u32| {
                let fields = buffer.iter().map(|&field| (field as u32).wrapping_add(bias));
                Item::Node {
                    fields: List::append(&mut metadata.fields, fields),
                    offset: self.stream.offset(),
                }
            };
            match code {
                STRING => metadata.items.push(Item::Text(text())),
                VALUE => {
                    require(buffer.len() == 2, "a value in the metadata is malformed")?;
                    metadata.items.push(Item::Value(ValueId(buffer[1] as u32)));
                }
                NODE | DISTINCT_NODE => metadata.items.push(node(0)),
                NAME => name = Some(text()),
                NAMED_NODE => {
                    let name = name.take().ok_or_else(|| invalid("a named node has no name"))?;
                    metadata.named.push((name, node(1)));
                }
                KIND => metadata.note_kind(buffer),
                _ => metadata.items.push(Item::Other),
            }
        }
        Ok(())
    }
}

impl Metadata {
    fn note_kind(&mut self, record: &[u64]) {
        let [number, spelled @ ..] = record else { return };
        for (attachment, name) in Attachment::ALL {
            if spelled.iter().copied().eq(name.iter().map(|&byte| u64::from(byte))) {
                self.kinds[attachment as usize] = Some(*number);
            }
        }
    }
}
