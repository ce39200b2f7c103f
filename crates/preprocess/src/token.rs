//! What the preprocessor hands to the parser.

use prismc_base::{Interner, Span, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// Whether white space or a comment came before it.
    pub spaced: bool,
    /// The spelling of a name or a literal, with its quotes, escapes and suffix. For other kinds it
    /// means nothing.
    pub text: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Name,
    /// Digits with their fraction, exponent and suffix, not yet checked. A swizzle is no part of
    /// it: `1.xxx` and `1.0f.xxx` are each a number, a dot and a name. `1.#INF` is one number.
    Number,
    String,
    Character,
    /// `#pragma pack_matrix(row_major)`, which can stand between any two tokens.
    PackRowMajor,
    /// `#pragma pack_matrix(column_major)`.
    PackColumnMajor,
    /// FXC's `#pragma pack_matrix()`, which undoes both.
    PackDefault,
    /// A character that HLSL has no use for.
    Stray,
    /// The last token of every stream.
    End,

    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Semicolon,
    Colon,
    ColonColon,
    Question,
    Dot,
    Ellipsis,
    Arrow,
    Hash,
    HashHash,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Ampersand,
    Bar,
    Caret,
    Tilde,
    Bang,
    PlusPlus,
    MinusMinus,
    AmpersandAmpersand,
    BarBar,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    EqualEqual,
    BangEqual,
    Equal,
    PlusEqual,
    MinusEqual,
    StarEqual,
    SlashEqual,
    PercentEqual,
    AmpersandEqual,
    BarEqual,
    CaretEqual,
    ShiftLeftEqual,
    ShiftRightEqual,
}

impl Token {
    pub fn spelling<'a>(&self, interner: &'a Interner) -> &'a str {
        self.kind.spelling().unwrap_or_else(|| interner.text(self.text))
    }
}

impl TokenKind {
    /// How every token of the kind is written. `None` where [`Token::text`] tells.
    pub fn spelling(self) -> Option<&'static str> {
        use TokenKind::*;
        Some(match self {
            Name | Number | String | Character | Stray => return None,
            PackRowMajor => "#pragma pack_matrix(row_major)",
            PackColumnMajor => "#pragma pack_matrix(column_major)",
            PackDefault => "#pragma pack_matrix()",
            End => "",
            OpenParen => "(",
            CloseParen => ")",
            OpenBracket => "[",
            CloseBracket => "]",
            OpenBrace => "{",
            CloseBrace => "}",
            Comma => ",",
            Semicolon => ";",
            Colon => ":",
            ColonColon => "::",
            Question => "?",
            Dot => ".",
            Ellipsis => "...",
            Arrow => "->",
            Hash => "#",
            HashHash => "##",
            Plus => "+",
            Minus => "-",
            Star => "*",
            Slash => "/",
            Percent => "%",
            Ampersand => "&",
            Bar => "|",
            Caret => "^",
            Tilde => "~",
            Bang => "!",
            PlusPlus => "++",
            MinusMinus => "--",
            AmpersandAmpersand => "&&",
            BarBar => "||",
            ShiftLeft => "<<",
            ShiftRight => ">>",
            Less => "<",
            Greater => ">",
            LessEqual => "<=",
            GreaterEqual => ">=",
            EqualEqual => "==",
            BangEqual => "!=",
            Equal => "=",
            PlusEqual => "+=",
            MinusEqual => "-=",
            StarEqual => "*=",
            SlashEqual => "/=",
            PercentEqual => "%=",
            AmpersandEqual => "&=",
            BarEqual => "|=",
            CaretEqual => "^=",
            ShiftLeftEqual => "<<=",
            ShiftRightEqual => ">>=",
        })
    }
}
