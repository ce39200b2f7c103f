//! Source text, from the caller's options and includes to the crates that read it.

mod predefined;

use std::io;

use prismc_base::{Diagnostics, Span};
use prismc_hlsl::tree::Majority;
use prismc_hlsl::{Dialect, Files, LowerOptions, Version};
use prismc_ir::Module;
use prismc_preprocess::{Preprocessed, Preprocessor, Rules, SourceFile, TokenKind};

use crate::{
    BufferLayout, Diagnostic, Error, Format, Include, Includes, Language, MatrixOrder, Options, Source,
    Strictness,
};

/// What is kept from one source to the next.
#[derive(Default)]
pub(crate) struct FrontEnd {
    preprocessor: Preprocessor,
    files: Files,
}

/// What the tokens are wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Parsing,
    /// FXC prints text in spite of faults for which it would not compile it.
    Printing,
}

impl FrontEnd {
    pub(crate) fn preprocess(
        &mut self,
        file: &SourceFile,
        options: &Options,
        purpose: Purpose,
        includes: &mut dyn Includes,
        reports: &mut Diagnostics,
    ) -> Preprocessed {
        if self.preprocessor.is_overgrown() {
            self.preprocessor.clear();
            self.files = Files::default();
        }
        let version = version(options);
        let mut defines: Vec<(&str, &str)> = predefined::macros(version, options);
        defines.retain(|(name, _)| options.defines.iter().all(|(given, _)| given != name));
        defines.extend(options.defines.iter().map(|(name, body)| (name.as_str(), body.as_str())));
        let options = prismc_preprocess::Options {
            rules: match version {
                Version::Fxc => Rules::Fxc,
                _ if options.legacy_macro_expansion => Rules::DxcLegacy,
                _ => Rules::Dxc,
            },
            defines: &defines,
            fxc_limits: options.fxc_limits,
            recover: purpose == Purpose::Printing,
            final_macro: root_signature_macro(options),
        };
        self.preprocessor.run(file, &options, &mut CallersIncludes(includes), reports)
    }

    /// There is nothing where the text has errors, which are in `reports`. It takes the tokens out of `text`.
    pub(crate) fn lower(
        &mut self,
        text: &mut Preprocessed,
        dialect: &Dialect,
        options: &Options,
        reports: &mut Diagnostics,
    ) -> Option<prismc_base::Result<Module>> {
        if reports.has_errors() {
            return None;
        }
        let (interner, entry) =
            (self.preprocessor.interner_mut(), options.entry.as_deref().unwrap_or("main"));
        let (program, entry) =
            self.files.check(std::mem::take(&mut text.tokens), interner, dialect, entry, reports)?;
        let module = prismc_hlsl::lower(program, &entry, interner, dialect, lowering(options), reports);
        Some(module.and_then(|mut module| {
            if let Some((text, span)) = self.root_signature(text, options)? {
                (module.settings.root_signature, module.settings.root_signature_position) =
                    (Some(text), span.start.0);
            }
            Ok(module)
        }))
    }

    /// The text of the macro that holds the root signature, if the options name one, and its place.
    pub(crate) fn root_signature(
        &self,
        text: &Preprocessed,
        options: &Options,
    ) -> prismc_base::Result<Option<(String, Span)>> {
        let Some(name) = root_signature_macro(options) else { return Ok(None) };
        let refuse = |span, complaint| {
            prismc_base::Diagnostic::error(span, format!("the root signature's macro `{name}` {complaint}"))
        };
        let tokens = text.final_macro.as_ref().ok_or_else(|| refuse(Span::NONE, "is not defined"))?;
        let mut joined = String::new();
        for token in tokens {
            if token.kind != TokenKind::String
                || !prismc_hlsl::unescape(self.preprocessor.interner().text(token.text), &mut joined)
            {
                return Err(refuse(token.span, "must hold only strings"));
            }
        }
        Ok(Some((joined, tokens.first().map_or(Span::NONE, |first| first.span))))
    }

    pub(crate) fn print(&self, tokens: &Preprocessed) -> String {
        tokens.to_text(self.preprocessor.interner())
    }
}

pub(crate) fn dialect(options: &Options) -> Result<Dialect, Error> {
    let Some(profile) = options.shader_profile() else {
        let report = prismc_base::Diagnostic::error(Span::NONE, "HLSL needs a profile")
            .with_help("name the stage and the shader model, as in `-T ps_5_0`");
        return Err(Diagnostic::of_options(*report).into());
    };
    Ok(Dialect {
        version: version(options),
        majority: match options.matrix_order {
            MatrixOrder::ColumnMajor => Majority::Column,
            MatrixOrder::RowMajor => Majority::Row,
        },
        native_16_bit: options.native_16_bit_types,
        backwards_compatible: options.strictness == Strictness::Compatible,
        strict: options.strictness == Strictness::Strict,
        fxc_limits: options.fxc_limits,
        ..Dialect::new(profile)
    })
}

fn root_signature_macro(options: &Options) -> Option<&str> {
    let given = options.root_signature_macro.as_deref();
    match options.profile?.root_signature() {
        Some(_) => options.entry.as_deref().or(given).or(Some("main")),
        None => given,
    }
}

fn lowering(options: &Options) -> LowerOptions {
    let (is_bytecode, is_dxc) = (options.writes_bytecode(), options.follows_dxc_spirv());
    let layout = match options.vulkan.layout.filter(|_| !is_bytecode) {
        None if is_dxc => prismc_hlsl::BufferLayout::Relaxed,
        None | Some(BufferLayout::Direct3d) => prismc_hlsl::BufferLayout::Direct3D,
        Some(BufferLayout::Gl) => prismc_hlsl::BufferLayout::Gl,
        Some(BufferLayout::Scalar) => prismc_hlsl::BufferLayout::Scalar,
    };
    // No shading language but HLSL lets two varyings share a location.
    let sequential_locations = is_dxc || matches!(options.target, Format::Wgsl | Format::Glsl | Format::Msl);
    LowerOptions {
        layout,
        sequential_locations,
        as_dxc_spirv: is_dxc,
        class_linkage: !is_bytecode,
        default_set: options.vulkan.default_set,
        row_major_raw_matrices: options.vulkan.legacy_buffer_matrix_order && !is_bytecode,
        ieee_strict: options.ieee_strict,
    }
}

fn version(options: &Options) -> Version {
    match options.language {
        Some(Language::Hlsl2016) => Version::V2016,
        Some(Language::Hlsl2017) => Version::V2017,
        Some(Language::Hlsl2018) => Version::V2018,
        Some(Language::Hlsl2021) => Version::V2021,
        Some(Language::Hlsl202x) => Version::V202x,
        None if options.is_fxc() => Version::Fxc,
        None => Version::V2021,
    }
}

struct CallersIncludes<'a>(&'a mut dyn Includes);

impl prismc_preprocess::Includes for CallersIncludes<'_> {
    fn include(&mut self, name: &str, angled: bool, includers: &[SourceFile]) -> io::Result<SourceFile> {
        let includers: Vec<Source> = includers.iter().map(Source::from_file).collect();
        let source = self.0.find(&Include { name, angled, includers: &includers })?;
        source.to_file().ok_or_else(|| io::Error::other(format!("it is {}, not text", source.format())))
    }
}
