//! The listing's table of resource bindings.

use prismc_base::Model;

use crate::Keyword;

use crate::reflection::{Binding, BindingFlags, BindingKind, Reflection, ViewDimension};
use crate::text::one_line;

pub(super) fn table(text: &mut String, reflection: &Reflection<'_>) {
    if reflection.bindings.is_empty() {
        return;
    }
    let has_ids = reflection.model >= Model(5, 1);
    let (title, rule) = if has_ids { ("      ID", " -------") } else { ("", "") };
    text.push_str("//\n// Resource Bindings:\n//\n");
    put!(
        text,
        "// Name                                 Type  Format         Dim{title}      HLSL Bind  Count\n"
    );
    put!(
        text,
        "// ------------------------------ ---------- ------- -----------{rule} -------------- ------\n"
    );
    for binding in &reflection.bindings {
        let (kind, format, dimension) = description(binding);
        put!(text, "// {:30} {kind:>10} {format:>7} {dimension:>11}", one_line(&binding.name));
        let file = binding.kind.file().name();
        if has_ids {
            put!(text, " {:>7}", format!("{}{}", file.to_ascii_uppercase(), binding.id));
        }
        let space = if binding.space == 0 { String::new() } else { format!(",space{}", binding.space) };
        let count = if binding.count == 0 { "unbounded".into() } else { binding.count.to_string() };
        put!(text, " {:>14} {count:>6} \n", format!("{file}{}{space}", binding.register));
    }
    text.push_str("//\n");
}

/// The columns Type, Format and Dim.
fn description(binding: &Binding<'_>) -> (&'static str, String, String) {
    let untyped = |kind, format: &str| (kind, format.into(), binding.kind.name().into());
    let unformatted = |kind| (kind, "NA".into(), "NA".into());
    match binding.kind {
        BindingKind::Sampler if binding.flags.contains(BindingFlags::COMPARISON_SAMPLER) => {
            unformatted("sampler_c")
        }
        BindingKind::ConstantBuffer | BindingKind::TextureBuffer | BindingKind::Sampler => {
            unformatted(binding.kind.name())
        }
        BindingKind::Texture | BindingKind::TypedUav => {
            let lanes = binding.flags.lanes();
            let is_multisampled =
                matches!(binding.dimension, ViewDimension::Texture2DMs | ViewDimension::Texture2DMsArray);
            let samples = if is_multisampled { binding.samples } else { 0 };
            let numbered = |name: &str, number, least| {
                if number >= least { format!("{name}{number}") } else { name.into() }
            };
            (
                binding.kind.name(),
                numbered(binding.return_type.name(), lanes, 2),
                numbered(binding.dimension.name(), samples, 1),
            )
        }
        BindingKind::Raw => untyped("texture", "byte"),
        BindingKind::RawUav => untyped("UAV", "byte"),
        BindingKind::Structured => untyped("texture", "struct"),
        _ => untyped("UAV", "struct"),
    }
}
