//! Enumerations that have a number in bytecode and a name in listings.

/// A value that is stored as a number and printed as a name.
pub trait Keyword: Copy + PartialEq + 'static {
    /// What an error calls a value of this kind.
    const SUBJECT: &'static str;
    const ALL: &'static [Self];

    fn code(self) -> u32;
    fn from_code(code: u32) -> Option<Self>;
    fn name(self) -> &'static str;

    /// Finds a value by its name, in any letter case.
    fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.name().eq_ignore_ascii_case(name))
    }
}

/// Declares [`Keyword`] enumerations from rows of variant, number and name.
macro_rules! keywords {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident $subject:literal {
            $($(#[$note:meta])* $variant:ident = $code:literal $text:literal,)*
        }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name {
            $($(#[$note])* $variant = $code,)*
        }

        impl $crate::Keyword for $name {
            const SUBJECT: &'static str = $subject;
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            #[inline]
            fn code(self) -> u32 {
                self as u32
            }

            #[inline]
            fn from_code(code: u32) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    )*};
}
