//! Reads operands and literals.

use prismc_base::Result;

use crate::code::{File, Modifier, Operand, Precision, Relative, Selection, Swizzle};
use crate::cursor::{Cursor, is_in_word};

/// Where an operand stands, which decides what its lanes mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Declared,
    Destination,
    Source,
    /// Inside another operand's brackets.
    Index,
}

pub(super) fn parse(cursor: &mut Cursor<'_>, role: Role) -> Result<Operand> {
    let modifier = cursor.keyword()?;
    let start = *cursor;
    let mut operand = match cursor.eat_keyword().ok_or_else(|| cursor.expected("an operand"))? {
        File::Literal if cursor.eat("(") => match list(cursor, number)?[..] {
            [x] => Operand::scalar(x),
            [x, y, z, w] => Operand::vector([x, y, z, w]),
            _ => return Err(start.error("a literal has one value or four")),
        },
        File::DoubleLiteral if cursor.eat("(") => match list(cursor, double)?[..] {
            [x] => Operand::doubles([x, 0]).select(Selection::Scalar),
            [x, y] => Operand::doubles([x, y]),
            _ => return Err(start.error("a double literal has one value or two")),
        },
        File::Literal | File::DoubleLiteral => return Err(start.expected("an operand")),
        file => register(cursor, file, role)?,
    };
    if !{ *cursor }.take_joined(is_in_word).is_empty() {
        return Err(start.expected("an operand"));
    }
    annotations(cursor, &mut operand)?;
    if matches!(modifier, Modifier::Absolute | Modifier::NegateAbsolute) {
        cursor.expect("|")?;
    }
    Ok(Operand { modifier, ..operand })
}

fn register(cursor: &mut Cursor<'_>, file: File, role: Role) -> Result<Operand> {
    let mut operand = Operand::new(file, &[]);
    if !{ *cursor }.take_joined(|next| next.is_ascii_digit()).is_empty() {
        operand = Operand::new(file, &[cursor.integer()?]);
    }
    while cursor.eat_joined("[") {
        let dimension = usize::from(operand.dimensions);
        if dimension == operand.relative.len() {
            return Err(cursor.error("a register has at most three indices"));
        }
        (operand.relative[dimension], operand.values[dimension]) = index(cursor, role)?;
        operand.dimensions += 1;
        cursor.expect("]")?;
    }
    operand.selection =
        if cursor.eat_joined(".") { selection(cursor, role)? } else { implied_selection(file, role) };
    Ok(operand)
}

fn index(cursor: &mut Cursor<'_>, role: Role) -> Result<(Option<Relative>, u32)> {
    if role == Role::Index || !cursor.rest().starts_with(|next: char| next.is_ascii_alphabetic()) {
        return Ok((None, cursor.integer()?));
    }
    let start = *cursor;
    let relative = Relative::from_operand(&parse(cursor, Role::Index)?);
    let relative = relative.ok_or_else(|| start.error("this operand can't be an index"))?;
    Ok((Some(relative), if cursor.eat("+") { cursor.integer()? } else { 0 }))
}

fn selection(cursor: &mut Cursor<'_>, role: Role) -> Result<Selection> {
    let start = *cursor;
    let lanes: Vec<u8> = cursor.lanes().collect();
    match (role, &lanes[..]) {
        (Role::Declared | Role::Destination, _) if lanes.is_sorted_by(|earlier, later| earlier < later) => {
            Ok(Selection::Mask({ start }.mask()))
        }
        (Role::Declared | Role::Destination, _) => {
            Err(start.error("a mask names each lane once, in the order `xyzw`"))
        }
        (_, &[lane]) => Ok(Selection::Lane(lane)),
        (_, &[x, y, z, w]) => Ok(Selection::Swizzle(Swizzle::new([x, y, z, w]))),
        _ => Err(start.expected("a swizzle of one lane or four")),
    }
}

/// The lanes of a register that is written without any, as FXC stores them.
fn implied_selection(file: File, role: Role) -> Selection {
    use File::*;
    match (file, role) {
        (OutputDepth | OutputDepthGreaterEqual | OutputDepthLessEqual | OutputStencilReference, _) => {
            Selection::Scalar
        }
        (InputCoverage | InnerCoverage, _) => Selection::Scalar,
        (
            PrimitiveId | OutputCoverage | OutputControlPointId | ForkInstanceId | JoinInstanceId,
            Role::Declared,
        )
        | (ThreadIdInGroupFlattened | GsInstanceId, Role::Declared) => Selection::None,
        (PrimitiveId | OutputCoverage | OutputControlPointId | ForkInstanceId | JoinInstanceId, _)
        | (ThreadIdInGroupFlattened | GsInstanceId, _) => Selection::Scalar,
        (Sampler | Resource | Uav | GroupShared | Label | Null | Rasterizer | Stream, _)
        | (FunctionBody | FunctionTable | Interface, _) => Selection::None,
        (_, Role::Declared | Role::Destination) => Selection::Mask(0xf),
        (_, Role::Source | Role::Index) => Selection::Swizzle(Swizzle::IDENTITY),
    }
}

fn annotations(cursor: &mut Cursor<'_>, operand: &mut Operand) -> Result<()> {
    while cursor.eat("{") {
        if cursor.eat("nonuniform") {
            operand.non_uniform = true;
        } else {
            let start = *cursor;
            operand.precision = cursor.keyword()?;
            if operand.precision >= Precision::Any16 {
                return Err(start.error("only a signature can have this precision"));
            }
            if cursor.eat("as") {
                cursor.keyword::<Precision>()?;
            }
        }
        cursor.expect("}")?;
    }
    Ok(())
}

/// Items between commas, and the closing parenthesis.
pub(super) fn list<'a, T>(
    cursor: &mut Cursor<'a>,
    item: impl Fn(&mut Cursor<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = vec![item(cursor)?];
    while cursor.eat(",") {
        items.push(item(cursor)?);
    }
    cursor.expect(")").map(|()| items)
}

/// A float's bits if it has a point or an exponent, and otherwise an integer.
pub(super) fn number(cursor: &mut Cursor<'_>) -> Result<u32> {
    let mut after = *cursor;
    let text = numeral(&mut after);
    if text.contains(['x', 'X']) || !text.contains(['.', 'e', 'E']) {
        return cursor.integer();
    }
    let value = match special(text) {
        Some((bits, _)) => bits,
        None => text.parse().map(f32::to_bits).map_err(|_| cursor.expected("a number"))?,
    };
    *cursor = after;
    Ok(value)
}

fn double(cursor: &mut Cursor<'_>) -> Result<u64> {
    let start = *cursor;
    let text = numeral(cursor).trim_end_matches(['l', 'L']);
    let bits = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => special(text).map(|(_, bits)| bits).or_else(|| text.parse().ok().map(f64::to_bits)),
    };
    bits.ok_or_else(|| start.expected("a number"))
}

fn numeral<'a>(cursor: &mut Cursor<'a>) -> &'a str {
    cursor.take(|next| next.is_ascii_alphanumeric() || "+-.#".contains(next))
}

/// The bits, as a float and as a double, of what Microsoft's C library prints for values that aren't finite.
fn special(text: &str) -> Option<(u32, u64)> {
    match text {
        "1.#INF00" => Some((0x7f80_0000, 0x7ff0 << 48)),
        "-1.#INF00" => Some((0xff80_0000, 0xfff0 << 48)),
        "1.#QNAN0" => Some((0x7fc0_0000, 0x7ff8 << 48)),
        "-1.#IND00" | "-1.#QNAN0" => Some((0xffc0_0000, 0xfff8 << 48)),
        _ => None,
    }
}
