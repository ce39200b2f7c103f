//! The values of numbers, characters and strings.

use crate::syntax::{FloatSuffix, Literal};

/// Reads a number token.
pub(super) fn number(text: &str) -> Option<Literal> {
    let is_hexadecimal = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
    if is_hexadecimal {
        integer(&text[2..], 16)
    } else if text.bytes().any(|byte| matches!(byte | 0x20, b'.' | b'e' | b'f' | b'h')) {
        float(text)
    } else if matches!(text.as_bytes(), [b'0', b'b' | b'B', ..]) {
        integer(&text[2..], 2)
    } else {
        // FXC takes a run of zeros for a decimal number.
        let is_octal = text.starts_with('0') && text.bytes().any(|byte| matches!(byte, b'1'..=b'9'));
        integer(text, if is_octal { 8 } else { 10 })
    }
}

fn integer(text: &str, radix: u32) -> Option<Literal> {
    let (digits, suffix) = text.split_at(text.bytes().take_while(u8::is_ascii_hexdigit).count());
    let count = |letter| suffix.bytes().filter(|byte| byte | 0x20 == letter).count();
    let (unsigned, longs) = (count(b'u'), count(b'l'));
    if unsigned > 1 || longs > 2 || unsigned + longs != suffix.len() {
        return None;
    }
    let value = u64::from_str_radix(digits, radix).ok()?;
    Some(Literal::Integer { value, is_decimal: radix == 10, is_unsigned: unsigned == 1, longs: longs as u8 })
}

fn float(text: &str) -> Option<Literal> {
    if let Some((_, special)) = text.split_once('#') {
        let value = match special.strip_suffix('f').unwrap_or(special) {
            "INF" => f64::INFINITY,
            "IND" => -f64::NAN,
            "QNAN" | "SNAN" => f64::NAN,
            _ => return None,
        };
        return Some(Literal::Float { value, suffix: None });
    }
    let (digits, suffix) =
        text.split_at(text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).len());
    let suffix = match suffix {
        "" => None,
        "h" | "H" => Some(FloatSuffix::Half),
        "f" | "F" => Some(FloatSuffix::Float),
        "l" | "L" | "lf" | "LF" => Some(FloatSuffix::Double),
        _ => return None,
    };
    Some(Literal::Float { value: digits.parse().ok()?, suffix })
}

/// Appends what a string or a character token stands for. An unknown escape is the escaped character.
/// Returns whether the code of each numeric escape fits in a byte.
pub fn unescape(token: &str, text: &mut String) -> bool {
    let content = token.get(1..token.len().saturating_sub(1)).unwrap_or_default();
    let (plain, rest) = content.split_at(content.find('\\').unwrap_or(content.len()));
    text.push_str(plain);
    let (mut fits, mut characters) = (true, rest.chars().peekable());
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        let is_octal = characters.peek().is_some_and(|digit| digit.is_digit(8));
        if is_octal || characters.next_if_eq(&'x').is_some() {
            let (radix, most) = if is_octal { (8, 3) } else { (16, usize::MAX) };
            let digits =
                std::iter::from_fn(|| characters.next_if(|digit| digit.is_digit(radix))?.to_digit(radix));
            let code = digits.take(most).fold(0, |code, digit| {
                fits &= code * radix + digit <= 0xff;
                (code * radix + digit) & 0xff
            });
            text.push(code as u8 as char);
            continue;
        }
        text.extend(characters.next().map(|escaped| match escaped {
            'a' => '\x07',
            'b' => '\x08',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            other => other,
        }));
    }
    fits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_keep_their_radix_and_suffix() {
        let integer = |value, is_decimal, is_unsigned, longs| {
            Some(Literal::Integer { value, is_decimal, is_unsigned, longs })
        };
        assert_eq!(number("0xfeU"), integer(254, false, true, 0));
        assert_eq!(number("017"), integer(15, false, false, 0));
        assert_eq!(number("00"), integer(0, true, false, 0));
        assert_eq!(number("3llu"), integer(3, true, true, 2));
    }

    #[test]
    fn floats_take_every_form() {
        let float = |value, suffix| Some(Literal::Float { value, suffix });
        assert_eq!(number("1.e-1f"), float(0.1, Some(FloatSuffix::Float)));
        assert_eq!(number(".5H"), float(0.5, Some(FloatSuffix::Half)));
        assert_eq!(number("1.#INF"), float(f64::INFINITY, None));
    }

    #[test]
    fn malformed_numbers_are_refused() {
        for text in ["09", "0x", "1uu", "45s", "1e", "1.2.3", "18446744073709551616"] {
            assert_eq!(number(text), None, "{text}");
        }
    }

    #[test]
    fn escapes_are_replaced() {
        let mut text = String::new();
        unescape(r#""\x41\1012\n\q\"""#, &mut text);
        assert_eq!(text, "AA2\nq\"");
    }
}
