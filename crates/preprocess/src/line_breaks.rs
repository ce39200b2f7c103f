//! The line breaks and splices that DXC reads and FXC doesn't.
//!
//! To DXC a carriage return alone ends a line, and blanks may stand between a backslash and the line
//! break that it joins. Both are respelled in as many bytes, so that every offset stays, and the outline
//! and the lexer need to know only one spelling.

use std::sync::Arc;

pub(crate) fn respell(text: &Arc<str>) -> Arc<str> {
    if !may_need_respelling(text.as_bytes()) {
        return text.clone();
    }
    let mut bytes = text.as_bytes().to_vec();
    // The backslash that only blanks have followed so far.
    let mut backslash = None;
    for offset in 0..bytes.len() {
        match bytes[offset] {
            b'\\' => backslash = Some(offset),
            b' ' | b'\t' => {}
            b'\r' | b'\n' => {
                if let Some(backslash) = backslash.take() {
                    bytes.swap(backslash, offset - 1);
                }
                let original = text.as_bytes();
                if original.get(offset + 1) != Some(&b'\n') && !original[..offset].ends_with(b"\n") {
                    bytes[offset] = b'\n';
                }
            }
            _ => backslash = None,
        }
    }
    String::from_utf8(bytes).expect("only ASCII has changed").into()
}

/// It has no branches, so that it compiles to vector instructions.
fn may_need_respelling(bytes: &[u8]) -> bool {
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    pairs.fold(false, |found, (&byte, &next)| {
        found | (byte == b'\r') & (next != b'\n') | (byte == b'\\') & ((next == b' ') | (next == b'\t'))
    })
}
