//! The `[require]` section.

use anyhow::{Result, anyhow, bail};
use prismc_base::{Model, Profile};
use prismc_testkit::Feature;

use super::words::Words;
use crate::condition::parse_model;
use crate::{Job, Route};

#[derive(Clone, Debug, Default)]
pub(crate) struct Requirements {
    pub(crate) lowest: Option<Model>,
    pub(crate) below: Option<Model>,
    /// Stands in for the plain profile of its stage.
    pub(crate) profile: Option<Profile>,
    pub(crate) features: Vec<Feature>,
    /// For the compiler that reads the HLSL.
    pub(crate) flags: Vec<String>,
    /// FXC may refuse the shaders, so `--fxc-limits` is left out.
    pub(crate) is_beyond_fxc: bool,
    /// The shaders have no form in Direct3D bytecode.
    pub(crate) is_spirv_only: bool,
}

const FEATURES: &[(&str, &[Feature])] = &[
    ("clip-planes", &[Feature::ClipDistance]),
    ("cull-distance", &[Feature::CullDistance]),
    ("denorm preserve", &[Feature::DenormalsKept]),
    ("depth-bounds", &[Feature::DepthBounds]),
    ("float64", &[Feature::Float64]),
    ("fog", &[]),
    ("geometry-shader", &[Feature::GeometryShaders]),
    ("int64", &[Feature::Int64]),
    ("mesh-shader", &[Feature::MeshShaders]),
    ("point-size", &[Feature::LargePoints]),
    ("rov", &[Feature::OrderedViews]),
    ("rt-vp-array-index", &[Feature::LayerFromAnyStage]),
    ("tessellation-shader", &[Feature::Tessellation]),
    ("wave-ops", &[Feature::Waves]),
];

const COMPATIBLE: &str = "-Gec";
const UNBOUNDED: &str = "-enable_unbounded_descriptor_tables";
const NATIVE_16_BIT: &str = "-enable-16bit-types";

const OPTIONS: &[(&str, &str)] = &[
    ("row-major", "-Zpr"),
    ("column-major", "-Zpc"),
    ("backcompat", COMPATIBLE),
    ("unbounded-descriptor-arrays", UNBOUNDED),
];

impl Requirements {
    pub(super) fn add(&mut self, words: &mut Words) -> Result<()> {
        if words.eat("shader model >=") {
            self.lowest = Some(parse_model(words.word()?)?);
        } else if words.eat("shader model <") {
            self.below = Some(parse_model(words.word()?)?);
        } else if words.eat("profile") {
            self.profile = Some(Profile::parse(words.word()?).map_err(|error| anyhow!("{}", error.message))?);
        } else if words.eat("options:") {
            self.flags.extend(words.list(|words| words.choose(OPTIONS))?.into_iter().map(String::from));
        } else if words.eat("arguments:") {
            self.flags.extend(words.rest().split_whitespace().map(String::from));
        } else if words.eat("format") {
            let format = words.format()?;
            if words.eat("uav-load") {
                self.features.push(Feature::Load(format));
            }
        } else if words.eat("native-16-bit") {
            self.features.extend([Feature::Float16, Feature::Int16]);
            self.flags.push(NATIVE_16_BIT.into());
        } else if words.eat("beyond-fxc") {
            self.is_beyond_fxc = true;
        } else if words.eat("spirv-only") {
            self.is_spirv_only = true;
        } else if let Some(features) = words.pick(FEATURES) {
            self.features.extend(features);
        } else {
            bail!("unknown requirement `{}`", words.rest());
        }
        Ok(())
    }

    /// The lowest model of the job's generation that is allowed. `None` excludes the tests.
    pub(crate) fn model(&self, job: &Job) -> Option<Model> {
        let (first, last) = job.models.range();
        let model = self.lowest.map_or(first, |lowest| lowest.max(first));
        let is_off_route = match job.settings.route {
            Route::Direct | Route::RoundTrip => false,
            Route::Bytecode => self.is_spirv_only,
            Route::Microsoft => self.is_spirv_only || self.is_beyond_fxc && model < Model(6, 0),
        };
        (model <= last && self.below.is_none_or(|below| model < below) && !is_off_route).then_some(model)
    }

    pub(crate) fn flags_at(&self, model: Model) -> Vec<String> {
        let exists = |flag: &&String| match flag.as_str() {
            COMPATIBLE => model < Model(5, 1),
            UNBOUNDED => model < Model(6, 0),
            NATIVE_16_BIT => model >= Model(6, 2),
            _ => true,
        };
        let mut flags: Vec<String> = self.flags.iter().filter(exists).cloned().collect();
        // Given both orders, the suite expects columns.
        let has_columns = flags.iter().any(|flag| flag == "-Zpc");
        flags.retain(|flag| !(has_columns && flag == "-Zpr"));
        if model >= Model(6, 0) {
            flags.extend(["-flegacy-macro-expansion", "-flegacy-resource-reservation"].map(String::from));
        }
        flags
    }
}
