//! Root signatures, from an attribute or a macro to their chunk.

use prismc_base::{Diagnostic, Model, Position, Result, Span};
use prismc_d3d::Container;
use prismc_d3d::root_signature::{self, RootSignature, Version};
use prismc_ir::Module;

use crate::{Options, RootSignatureVersion};

fn parse(text: &str, version: RootSignatureVersion, span: Span) -> Result<RootSignature> {
    let version = match version {
        RootSignatureVersion::V1_0 => Version::V1_0,
        RootSignatureVersion::V1_1 => Version::V1_1,
    };
    RootSignature::parse(text, version, span)
}

/// What the `rootsig_1_x` profiles give: a container with nothing else.
pub(crate) fn alone(text: &str, version: RootSignatureVersion, span: Span) -> Result<Vec<u8>> {
    Ok(Container { chunks: vec![parse(text, version, span)?.write()], debug_only: false }.write())
}

/// Adds the module's root signature, if it has one, to the container of its code.
pub(crate) fn attach(container: &mut Container<'_>, module: &Module, options: &Options) -> Result<()> {
    let Some(text) = &module.settings.root_signature else { return Ok(()) };
    let span = Span::from(Position(module.settings.root_signature_position));
    if module.profile.model < Model(5, 0) && options.fxc_limits {
        return Err(Diagnostic::error(span, "a root signature needs model 5.0").with_code(4615));
    }
    container.chunks.push(parse(text, options.root_signature_version, span)?.write());
    root_signature::verify(container).map_err(|mut error| {
        error.span = span;
        error.with_code(4614)
    })
}
