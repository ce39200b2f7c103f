//! The line breaks and splices that DXC reads and FXC doesn't.
//!
//! To DXC a carriage return alone ends a line, and blanks may stand between a backslash and the line
//! break that it joins. Both are respelled in as many bytes, so that every offset stays, and the outline
//! and the lexer need to know only one spelling.

use std::borrow::Cow;
use std::sync::Arc;

use memchr::memchr2_iter;

pub(crate) fn respell(text: &Arc<str>) -> Arc<str> {
    let bytes = text.as_bytes();
    let mut respelled = Cow::Borrowed(bytes);
    for offset in memchr2_iter(b'\\', b'\r', bytes) {
        let (before, after) = (&bytes[..offset], &bytes[offset + 1..]);
        if bytes[offset] == b'\\' {
            let blanks = after.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            if blanks > 0 && matches!(after.get(blanks), Some(b'\r' | b'\n')) {
                respelled.to_mut().swap(offset, offset + blanks);
            }
        } else if !after.starts_with(b"\n") && !before.ends_with(b"\n") {
            respelled.to_mut()[offset] = b'\n';
        }
    }
    match respelled {
        Cow::Borrowed(_) => text.clone(),
        Cow::Owned(bytes) => String::from_utf8(bytes).expect("only ASCII has changed").into(),
    }
}
