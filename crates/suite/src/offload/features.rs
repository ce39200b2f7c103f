//! `REQUIRES:` and `UNSUPPORTED:` lines.
//!
//! A word about the platform excludes a test. A word about the device only skips it.

use prismc_testkit::{Device, Feature};

use super::file::File;
use crate::Route;

const DEVICE_FEATURES: [(&str, Feature); 10] = [
    ("Half", Feature::Float16),
    ("Double", Feature::Float64),
    ("Int16", Feature::Int16),
    ("Int64", Feature::Int64),
    ("VulkanInt64BufferAtomics", Feature::Int64BufferAtomics),
    ("Int64GroupSharedAtomics", Feature::Int64SharedAtomics),
    ("Int64TypedResourceAtomics", Feature::Int64ImageAtomics),
    ("MeshShader", Feature::MeshShaders),
    ("DerivativesInCompute", Feature::ComputeDerivatives),
    ("VK_KHR_shader_maximal_reconvergence", Feature::MaximalReconvergence),
];

fn device_feature(word: &str) -> Option<Feature> {
    let listed = DEVICE_FEATURES.iter().find(|(name, _)| *name == word).map(|row| row.1);
    listed.or_else(|| word.strip_prefix("WaveSize_")?.parse().ok().map(Feature::WaveSize))
}

pub(super) fn on_vulkan(condition: &str) -> bool {
    holds(condition, &|word| word == "Vulkan")
}

pub(super) fn fails_with_dxc(file: &File<'_>) -> bool {
    let mut conditions = file.lines("UNSUPPORTED").chain(file.lines("XFAIL"));
    conditions
        .any(|condition| holds(condition, &|word| matches!(word, "Vulkan" | "DXC")) && !on_vulkan(condition))
}

pub(super) fn excludes(file: &File<'_>, route: Route, tags: Option<&[String]>) -> bool {
    let is_lavapipe = tags.is_some_and(|tags| tags.iter().any(|tag| tag == "llvmpipe"));
    let fails = |platform: &[&str]| unmet(file, platform, &|_| true).is_some();
    route == Route::Bytecode
        || fails(if is_lavapipe { &["Vulkan", "Lavapipe"] } else { &["Vulkan"] })
        || route == Route::Microsoft && fails(&["DirectX", "DXC"])
}

/// The condition that the device doesn't meet.
pub(super) fn lacking<'a>(file: &File<'a>, device: &dyn Device) -> Option<&'a str> {
    unmet(file, &["Vulkan"], &|feature| device.supports(feature))
}

fn unmet<'a>(file: &File<'a>, platform: &[&str], supports: &dyn Fn(Feature) -> bool) -> Option<&'a str> {
    let has = |word: &str| {
        platform.contains(&word) || word.starts_with("SM_6_") || device_feature(word).is_some_and(supports)
    };
    let conditions = |directive| file.lines(directive).flat_map(|line| line.split(','));
    let required = conditions("REQUIRES").find(|condition| !holds(condition, &has));
    required.or_else(|| conditions("UNSUPPORTED").find(|condition| holds(condition, &has)))
}

/// Evaluates words joined by `!`, `&&`, `||` and parentheses.
fn holds(condition: &str, has: &dyn Fn(&str) -> bool) -> bool {
    let condition = condition.trim();
    let split = |operator: &str| {
        let is_outside = |&(at, _): &(usize, &str)| {
            condition[..at].matches('(').count() == condition[..at].matches(')').count()
        };
        let (at, _) = condition.match_indices(operator).find(is_outside)?;
        Some([&condition[..at], &condition[at + operator.len()..]].map(|side| holds(side, has)))
    };
    if let Some([left, right]) = split("||") {
        left || right
    } else if let Some([left, right]) = split("&&") {
        left && right
    } else if let Some(negated) = condition.strip_prefix('!') {
        !holds(negated, has)
    } else if let Some(inside) = condition.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        holds(inside, has)
    } else {
        has(condition)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn and_binds_tighter_than_or() {
        assert!(on_vulkan("Vulkan || Metal && Clang"));
        assert!(!on_vulkan("(Vulkan || Metal) && Clang"));
        assert!(on_vulkan("!Metal && !(Clang && Vulkan)"));
    }
}
