//! Declares enums, flags and structs together with their text, so that no field can be forgotten.

use std::fmt::Write;

use prismc_base::Result;

use super::Scanner;
use crate::VariableId;

/// What prints itself and parses back.
pub(crate) trait Text: Sized {
    fn print(&self, out: &mut String);
    fn parse(scanner: &mut Scanner<'_>) -> Result<Self>;
}

/// An enum whose variants have names. The first is the default.
macro_rules! names {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant,)*];

            pub fn name(self) -> &'static str {
                [$($text,)*][self as usize]
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name() == name)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $crate::text::Text for $name {
            fn print(&self, out: &mut String) {
                out.push_str(self.name());
            }

            fn parse(scanner: &mut $crate::text::Scanner<'_>) -> prismc_base::Result<Self> {
                scanner.word_as(stringify!($name), Self::from_name)
            }
        }
    };
}

/// A set of flags, written as their names in lower case with `+` between.
macro_rules! flags {
    ($(#[$meta:meta])* pub struct $name:ident: $bits:ty { $($body:tt)* }) => {
        bitflags::bitflags! {
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name: $bits { $($body)* }
        }

        impl $crate::text::Text for $name {
            fn print(&self, out: &mut String) {
                let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
                out.push_str(&if names.is_empty() { "none".to_owned() } else { names.join("+") });
            }

            fn parse(scanner: &mut $crate::text::Scanner<'_>) -> prismc_base::Result<Self> {
                let flag = |name: &str| Self::from_name(&name.to_uppercase());
                scanner.word_as("flag", |word| word.split('+').filter(|&name| name != "none").map(flag).collect())
            }
        }
    };
}

/// A struct, written as `{field=value …}` without the fields that have their default.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $ty:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name { $($(#[$doc])* pub $field: $ty,)* }

        impl $crate::text::Text for $name {
            fn print(&self, out: &mut String) {
                out.push('{');
                $(if self.$field != <$ty>::default() {
                    out.push_str(if out.ends_with('{') { "" } else { " " });
                    out.push_str(concat!(stringify!($field), "="));
                    $crate::text::Text::print(&self.$field, out);
                })*
                out.push('}');
            }

            fn parse(scanner: &mut $crate::text::Scanner<'_>) -> prismc_base::Result<Self> {
                let mut record = Self::default();
                scanner.expect("{")?;
                while !scanner.eat("}") {
                    let field = scanner.word()?;
                    scanner.expect("=")?;
                    match field {
                        $(stringify!($field) => record.$field = $crate::text::Text::parse(scanner)?,)*
                        _ => return Err(scanner.error(concat!("a field of ", stringify!($name)))),
                    }
                }
                Ok(record)
            }
        }
    };
}

macro_rules! text_by_standard_traits {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            fn print(&self, out: &mut String) {
                write!(out, "{self}").expect("strings grow");
            }

            fn parse(scanner: &mut Scanner<'_>) -> Result<Self> {
                scanner.word_as(stringify!($ty), |word| word.parse().ok())
            }
        }
    )*};
}

text_by_standard_traits!(bool, u8, u32, f32);

impl Text for String {
    fn print(&self, out: &mut String) {
        out.push('"');
        for character in self.chars() {
            match character {
                '"' | '\\' | '\0'..' ' => write!(out, "\\{:02x}", character as u8).expect("strings grow"),
                _ => out.push(character),
            }
        }
        out.push('"');
    }

    fn parse(scanner: &mut Scanner<'_>) -> Result<Self> {
        scanner.string()
    }
}

impl Text for VariableId {
    fn print(&self, out: &mut String) {
        self.0.print(out);
    }

    fn parse(scanner: &mut Scanner<'_>) -> Result<Self> {
        u32::parse(scanner).map(VariableId)
    }
}

impl<T: Text> Text for Option<T> {
    fn print(&self, out: &mut String) {
        match self {
            Some(value) => value.print(out),
            None => out.push('_'),
        }
    }

    fn parse(scanner: &mut Scanner<'_>) -> Result<Self> {
        if scanner.eat("_") { Ok(None) } else { T::parse(scanner).map(Some) }
    }
}

impl<T: Text> Text for Vec<T> {
    fn print(&self, out: &mut String) {
        print_list(self, out);
    }

    fn parse(scanner: &mut Scanner<'_>) -> Result<Self> {
        scanner.list("[", "]", T::parse)
    }
}

impl<T: Text> Text for [T; 3] {
    fn print(&self, out: &mut String) {
        print_list(self, out);
    }

    fn parse(scanner: &mut Scanner<'_>) -> Result<Self> {
        Vec::parse(scanner)?.try_into().map_err(|_| scanner.error("three items"))
    }
}

fn print_list<T: Text>(items: &[T], out: &mut String) {
    out.push('[');
    for (index, item) in items.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { " " });
        item.print(out);
    }
    out.push(']');
}
