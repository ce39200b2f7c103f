//! Small pieces of writing text, shared by the listings.

use std::fmt::{self, Display};

/// `write!` to a `String`, which can't fail.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut *$text, format_args!($($format)*));
    }};
}

pub(crate) const LANES: [char; 4] = ['x', 'y', 'z', 'w'];

/// The letters of a mask's lanes: `xzw`.
pub(crate) fn mask_letters(mask: u8) -> impl Display {
    fmt::from_fn(move |formatter| {
        (0..4).filter(|lane| mask >> lane & 1 != 0).try_for_each(|lane| LANES[lane].fmt(formatter))
    })
}

/// A name that stays on its line, whatever it holds.
pub(crate) fn one_line(name: &str) -> String {
    name.replace(char::is_control, "?")
}

/// Bytes between quotes, in the way that [`Cursor::string`](crate::cursor::Cursor::string) reads.
pub(crate) fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |formatter| write!(formatter, "\"{}\"", bytes.escape_ascii()))
}

/// Six decimals, as Microsoft's C library prints them: ties go away from zero.
pub(crate) fn six_decimals(value: f64) -> impl Display {
    fmt::from_fn(move |formatter| {
        let (sign, size) = (if value.is_sign_negative() { "-" } else { "" }, value.abs());
        match value {
            _ if value.is_nan() && sign.is_empty() => formatter.write_str("1.#QNAN0"),
            _ if value.is_nan() => formatter.write_str("-1.#IND00"),
            _ if value.is_infinite() => write!(formatter, "{sign}1.#INF00"),
            _ if (size * 128.0) % 2.0 == 1.0 && size < 1e9 => {
                write!(formatter, "{sign}{:.6}", size.next_up())
            }
            _ => write!(formatter, "{value:.6}"),
        }
    })
}
