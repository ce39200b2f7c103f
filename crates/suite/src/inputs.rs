//! The shaders of a test file without their tests, for tools that start from real inputs.

use anyhow::Result;
use prismc_base::Profile;

use crate::Job;
use crate::script::{Body, Requirements};
use crate::toolchain::bytes_of;

/// What the compiler is given for one test.
pub struct Input {
    pub code: Vec<u8>,
    pub flags: Vec<String>,
}

impl Job {
    /// Those of the file that have a model among the job's.
    pub fn inputs(&self) -> Result<Vec<Input>> {
        let (script, mut inputs) = (self.file.script()?, Vec::new());
        let mut requirements = &Requirements::default();
        for body in script.tests.iter().flat_map(|test| &test.sections) {
            match (body, requirements.model(self)) {
                (Body::Require(new), _) => requirements = new,
                (Body::Shader(shader), Some(model)) => {
                    let profile = format!("-T{}", Profile::new(shader.stage, model));
                    let flags = [&[profile], &requirements.flags[..]].concat();
                    inputs.push(Input { code: bytes_of(&shader.code)?, flags });
                }
                (Body::Preprocess(code, _), Some(_)) => {
                    inputs.push(Input { code: bytes_of(code)?, flags: requirements.flags.clone() });
                }
                _ => {}
            }
        }
        Ok(inputs)
    }
}
