//! Direct3D bytecode as text, and back.

use prismc_base::Position;
use prismc_d3d::Form;

use crate::source::Content;
use crate::{Diagnostic, Error, Format, Source};

/// The forms of a listing. [`assemble`] reads both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Listing {
    /// What FXC prints, with reflection in comments. It rounds floats to six decimals.
    Microsoft,
    /// Assembles to the same bytes.
    Exact,
}

/// Lists DXBC or D3DBC.
///
/// ```
/// use prismc::{Listing, Source};
///
/// let bytecode = prismc::assemble(&Source::new("nothing.asm", "ps_4_0\nret"))?;
/// let listing = prismc::disassemble(&Source::new("nothing.dxbc", bytecode), Listing::Microsoft)?;
/// assert!(listing.contains("ps_4_0\nret"));
/// # Ok::<(), prismc::Error>(())
/// ```
pub fn disassemble(source: &Source, listing: Listing) -> Result<String, Error> {
    let Content::Binary(Format::Dxbc | Format::D3dbc, bytes) = &source.content else {
        let message =
            format!("only DXBC and D3DBC can be disassembled, and this is {}", source.description());
        return Err(Error::unsupported(source, message));
    };
    let form = match listing {
        Listing::Microsoft => Form::Microsoft,
        Listing::Exact => Form::Exact,
    };
    prismc_d3d::disassemble(bytes, form)
        .map_err(|report| Diagnostic::without_places(*report, Some(source)).into())
}

/// Turns a listing of either form into bytecode.
pub fn assemble(source: &Source) -> Result<Vec<u8>, Error> {
    let Content::Text { text, .. } = &source.content else {
        return Err(Error::unsupported(
            source,
            format!("only text can be assembled, and this is {}", source.format()),
        ));
    };
    let start = Position(1);
    prismc_d3d::assemble(text, start)
        .map_err(|report| Diagnostic::in_text(*report, source, text, start).into())
}
