//! The listing's tables of class linkage, printed straight from the `IFCE` chunk.

use prismc_base::Result;

use crate::Chunk;
use crate::bytes::Reader;
use crate::text::one_line;

const TYPE_SIZE: usize = 12;
const INSTANCE_SIZE: usize = 16;
const SLOT_SIZE: usize = 16;
const RULE: &str = "// +----------+---------+---------------------------------------\n";

pub(super) fn tables(text: &mut String, chunk: &Chunk<'_>) -> Result<()> {
    let mut header = chunk.reader();
    let [instance_count, type_count, record_count, slot_count, instances, types, records] = header.words()?;
    if type_count > 0 {
        class_types(text, header.table(types, type_count, TYPE_SIZE)?, type_count)?;
    }
    if instance_count > 0 {
        class_instances(text, header.table(instances, instance_count, INSTANCE_SIZE)?, instance_count)?;
    }
    if record_count > 0 {
        put!(text, "// Interface slots, {slot_count} total:\n//\n//             Slots\n{RULE}");
        slots(text, header.table(records, record_count, SLOT_SIZE)?, record_count, chunk.data.len())?;
    }
    Ok(())
}

fn class_types(text: &mut String, mut table: Reader<'_>, count: u32) -> Result<()> {
    text.push_str("//\n// Available Class Types:\n//\n");
    text.push_str("// Name                             ID CB Stride Texture Sampler\n");
    text.push_str("// ------------------------------ ---- --------- ------- -------\n");
    for id in 0..count {
        let (name, [_, stride, textures, samplers]) = (table.name()?, table.half_words()?);
        put!(text, "// {:30} {id:4} {stride:9} {textures:7} {samplers:7}\n", one_line(&name));
    }
    text.push_str("//\n");
    Ok(())
}

fn class_instances(text: &mut String, mut table: Reader<'_>, count: u32) -> Result<()> {
    text.push_str("// Available Class Instances:\n//\n");
    text.push_str("// Name                        Type CB CB Offset Texture Sampler\n");
    text.push_str("// --------------------------- ---- -- --------- ------- -------\n");
    for _ in 0..count {
        let (name, [class, _, buffer, offset, texture, sampler]) = (table.name()?, table.half_words()?);
        let [texture, sampler] =
            [texture, sampler].map(|slot| if slot == u16::MAX { "-".into() } else { slot.to_string() });
        put!(text, "// {:27} {class:4} {buffer:2} {offset:9} {texture:>7} {sampler:>7}\n", one_line(&name));
    }
    text.push_str("//\n");
    Ok(())
}

/// `room` is the size of the chunk, which the lists of all records must share.
fn slots(text: &mut String, mut table: Reader<'_>, count: u32, mut room: usize) -> Result<()> {
    let mut first = 0_u64;
    for _ in 0..count {
        let [span, classes, type_ids, table_ids] = table.words()?;
        room =
            room.checked_sub(classes as usize).ok_or_else(|| table.last_place().error("tables overlap"))?;
        let range = if span > 1 {
            format!("{first:4}-{}", first + u64::from(span) - 1)
        } else {
            format!("{first:4}")
        };
        first += u64::from(span);

        let (mut type_ids, mut table_ids) =
            (table.table(type_ids, classes, 2)?, table.table(table_ids, classes, 4)?);
        put!(text, "// | Type ID  |{range:9}|");
        (0..classes).try_for_each(|_| type_ids.half_word().map(|id| put!(text, "{id:<4} ")))?;
        text.push_str("\n// | Table ID |         |");
        (0..classes).try_for_each(|_| table_ids.word().map(|id| put!(text, "{id:<4} ")))?;
        put!(text, "\n{RULE}");
    }
    Ok(())
}
