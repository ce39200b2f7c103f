//! Runs a script: walks its sections, compiles its shaders and carries out its commands.

mod state;

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use prismc::{Format, Listing, Source};
use prismc_base::{Model, Profile, Stage};
use prismc_testkit::{Device, Draw, Primitives, Topology, Unsupported, Work, disassemble};

use self::state::State;
use crate::condition::Condition;
use crate::job::{Skip, is_skip, worse};
use crate::script::{Body, Code, Command, Requirements, Script, Shader, Step, Test};
use crate::toolchain::{Built, Files, Request, Toolchain, messages_of_refusal, warnings_of};
use crate::worker::Session;
use crate::{Api, Route};

const PASS_THROUGH: &str = "float4 main(float4 position : POSITION) : SV_Position { return position; }";

pub(crate) fn run_script(script: &Script, session: &mut Session) -> Result<()> {
    let mut runner = Runner {
        tags: session.tags(),
        requirements: &Requirements::default(),
        shaders: Vec::new(),
        includes: Files::default(),
        state: State::default(),
        last: Last::default(),
    };
    for test in &script.tests {
        match session.start(test.line) {
            true => {
                if let Some(result) = runner.run_test(test, session) {
                    session.finish(test.line, result)?;
                }
            }
            false => runner.pass_over(test),
        }
    }
    Ok(())
}

struct Runner<'a> {
    tags: Vec<String>,
    requirements: &'a Requirements,
    /// The latest of each stage, with the very latest last.
    shaders: Vec<&'a Shader>,
    includes: Files,
    state: State,
    last: Last,
}

/// What came of the current test's own shader.
#[derive(Default)]
struct Last {
    messages: String,
    built: Option<Rc<Built>>,
    /// Whether the shader was skipped, so that nothing is known of it.
    is_unbuilt: bool,
    /// Whether a command was skipped that probes may count on.
    is_undone: bool,
}

impl<'a> Runner<'a> {
    /// The first failure or else skip, or `None` if the file's conditions exclude the test. The rest still runs after an
    /// error, because later tests count on the state that it leaves.
    fn run_test(&mut self, test: &'a Test, session: &mut Session) -> Option<Result<()>> {
        let mut result = None;
        self.last = Last::default();
        for body in &test.sections {
            self.set(body);
            if let Some(model) = self.requirements.model(session.job).filter(|_| body.is_check()) {
                let checked = self.check(body, model, session);
                result = Some(worse(result.unwrap_or(Ok(())), checked));
            }
        }
        result
    }

    /// Takes on the state of a test that is known to crash.
    fn pass_over(&mut self, test: &'a Test) {
        test.sections.iter().for_each(|body| self.set(body));
    }

    fn set(&mut self, body: &'a Body) {
        match body {
            Body::Require(requirements) => self.requirements = requirements,
            Body::File(name, text) => {
                Rc::make_mut(&mut self.includes).insert(0, (name.clone(), text.clone()))
            }
            Body::Shader(shader) => {
                self.shaders.retain(|earlier| earlier.stage != shader.stage);
                self.shaders.push(shader);
            }
            _ => self.state.declare(body),
        }
    }

    fn check(&mut self, body: &Body, model: Model, session: &mut Session) -> Result<()> {
        let route = session.job.settings.route;
        match body {
            Body::Shader(shader) => self
                .check_shader(shader, model, session.toolchain)
                .inspect_err(|error| self.last.is_unbuilt = is_skip(error)),
            Body::Messages(_) | Body::Spirv(_) | Body::Bytecode(_) if self.last.is_unbuilt => Ok(()),
            Body::Preprocess(code, refused) => {
                self.check_preprocessor(code, refused, model, session.toolchain)
            }
            Body::Effect => session
                .toolchain
                .check_that_we_read_hlsl()
                .and(Err(anyhow::anyhow!("effects are not supported"))),
            Body::Commands(_) if self.shaders.last().is_some_and(|last| self.is_refused(last, model)) => {
                Ok(())
            }
            Body::Commands(steps) => {
                steps.iter().map(|step| self.run_step(step, model, session)).fold(Ok(()), worse)
            }
            Body::Messages(lines) if route != Route::Microsoft => expect_lines(&self.last.messages, lines),
            Body::Spirv(lines) if route == Route::Direct => match &self.last.built {
                Some(built) => expect_lines(&disassemble(&built.code)?, lines),
                None => bail!("there is no SPIR-V to look at"),
            },
            Body::Bytecode(lines) if matches!(route, Route::Bytecode | Route::Microsoft) => {
                let built = self.last.built.as_ref().context("there is no bytecode to look at")?;
                let bytecode = Source::new("", &built.bytecode);
                ensure!(
                    route == Route::Bytecode || matches!(bytecode.format(), Format::Dxbc | Format::D3dbc),
                    Skip("the listing is not FXC's to make".into())
                );
                let listing = prismc::disassemble(&bytecode, Listing::Microsoft)?;
                let rows = listing.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
                expect_lines(&rows.collect::<Vec<_>>().join("\n"), lines)
            }
            Body::Invalid(message) => bail!("{message}"),
            _ => Ok(()),
        }
    }

    fn is_refused(&self, shader: &Shader, model: Model) -> bool {
        shader.refused.holds(model, &self.tags)
    }

    fn request(&self, stage: Stage, code: Code, model: Model) -> Request {
        let model = if matches!(stage, Stage::Hull | Stage::Domain) { model.max(Model(5, 0)) } else { model };
        Request {
            code,
            profile: self
                .requirements
                .profile
                .filter(|it| it.stage == stage)
                .unwrap_or(Profile::new(stage, model)),
            flags: self.requirements.flags_at(model),
            spirv_flags: Vec::new(),
            is_held_to_fxc: model < Model(6, 0) && !self.requirements.is_beyond_fxc,
            includes: self.includes.clone(),
        }
    }

    fn check_shader(&mut self, shader: &Shader, model: Model, toolchain: &mut Toolchain) -> Result<()> {
        let request = self.request(shader.stage, shader.code.clone(), model);
        if self.is_refused(shader, model)
            && request.profile.model < Model(4, 0)
            && !matches!(shader.stage, Stage::Vertex | Stage::Pixel)
        {
            toolchain.check_that_we_read_hlsl()?;
            let profile = request.profile.to_string();
            ensure!(
                prismc::Options::from_flags(&["-T", &profile]).is_err(),
                "`{profile}` must be no profile"
            );
        } else if self.is_refused(shader, model) {
            self.last.messages = toolchain.refuse(&request)?;
            let control = self.request(Stage::Vertex, Code::Hlsl(PASS_THROUGH.into()), model);
            let control = Request { flags: Vec::new(), includes: Files::default(), ..control };
            toolchain
                .build(&control)
                .context("the refusal shows nothing, since the simplest shader fails too")?;
        } else {
            let built = toolchain.build(&request)?;
            (self.last.messages, self.last.built) = (built.warnings.clone(), Some(built));
        }
        Ok(())
    }

    /// The rules are FXC's at every model, since no profile is given.
    fn check_preprocessor(
        &mut self,
        code: &Code,
        refused: &Condition,
        model: Model,
        toolchain: &mut Toolchain,
    ) -> Result<()> {
        let result = toolchain.preprocess(code, self.requirements.flags.clone(), &self.includes)?;
        if refused.holds(model, &self.tags) {
            self.last.messages = messages_of_refusal(result)?;
            return Ok(());
        }
        let output = result.map_err(|error| anyhow::anyhow!("the text was refused:\n{error}"))?;
        self.last.messages = warnings_of(&output);
        expect_lines(&output.code, &["pass".into(), "!fail".into()])
    }

    fn run_step(&mut self, step: &Step, model: Model, session: &mut Session) -> Result<()> {
        let is_probe = matches!(step.command, Command::Probe(_));
        if is_probe && self.last.is_undone
            || !step.conditions.iter().all(|condition| condition.holds(model, &self.tags))
        {
            return Ok(());
        }
        let result = match self.run_command(&step.command, model, session) {
            Err(_) if step.driver_bug.holds(model, &self.tags) => {
                Err(Skip("the file marks a fault of this driver".into()).into())
            }
            result => result.with_context(|| format!("line {}", step.line)),
        };
        result.inspect_err(|error| self.last.is_undone |= !is_probe && is_skip(error))
    }

    fn run_command(&mut self, command: &Command, model: Model, session: &mut Session) -> Result<()> {
        let device = &mut *session.device;
        if !matches!(command, Command::Set(_)) {
            check_features(self.requirements, device)?;
        }
        let (stages, mut work) = match *command {
            Command::Set(ref setting) => {
                self.state.set(setting);
                return Ok(());
            }
            Command::Clear(target, value) => return self.state.clear(device, target, value),
            Command::Copy(from, to) => return self.state.copy(device, from, to),
            Command::Address(offset, buffer) => return self.state.write_address(device, offset, buffer),
            Command::Probe(ref probe) => return self.state.probe(device, probe),
            Command::Dispatch(groups) => (&[Stage::Compute][..], Work::Dispatch(groups)),
            Command::Draw(primitives) => (stages_for(primitives), self.state.draw(device, primitives)?),
            Command::DrawQuad => {
                let primitives = self.state.set_quad();
                (stages_for(primitives), self.state.draw(device, primitives)?)
            }
        };
        let api = session.job.settings.api;
        ensure!(api != Api::D3d11 || model <= Model(5, 0), Unsupported("shader model 5.1".into()));
        ensure!(
            api == Api::Vulkan || !self.state.has_fixed_state(),
            Skip("fixed state is set only on Vulkan".into())
        );
        let (mut shaders, mut is_direct3d_9) =
            (Vec::new(), model < Model(4, 0) || self.state.has_fixed_state());
        for &stage in stages {
            let given = self.shaders.iter().find(|it| it.stage == stage && !self.is_refused(it, model));
            let code = match (given, stage) {
                (Some(shader), _) => shader.code.clone(),
                (None, Stage::Vertex) => Code::Hlsl(PASS_THROUGH.into()),
                (None, Stage::Geometry | Stage::Pixel | Stage::Amplification) => continue,
                (None, _) => bail!("there is no {} shader", stage.name()),
            };
            let spirv_flags = self.state.spirv_flags(stage, &code);
            is_direct3d_9 |=
                matches!(&code, Code::Binary(bytes) if Source::new("", bytes).format() == Format::D3dbc);
            let request = Request { spirv_flags, ..self.request(stage, code, model) };
            let built =
                session.toolchain.build(&request).with_context(|| format!("the {} shader", stage.name()))?;
            shaders.push(prismc_testkit::Shader::new(stage, built.code.clone()));
        }
        if let (Work::Draw(draw), true) = (&mut work, is_direct3d_9) {
            draw.origin = Draw::DIRECT3D_9_ORIGIN;
        }
        self.state.run(device, shaders, work)
    }
}

fn check_features(requirements: &Requirements, device: &dyn Device) -> Result<()> {
    match requirements.features.iter().find(|&&feature| !device.supports(feature)) {
        Some(feature) => bail!(Unsupported(format!("{feature:?}"))),
        None => Ok(()),
    }
}

fn stages_for(primitives: Primitives) -> &'static [Stage] {
    use Stage::*;
    match primitives {
        Primitives::Mesh(_) => &[Amplification, Mesh, Pixel],
        Primitives::Vertices { topology: Topology::PatchList(_), .. } => {
            &[Vertex, Hull, Domain, Geometry, Pixel]
        }
        Primitives::Vertices { .. } => &[Vertex, Geometry, Pixel],
    }
}

/// Each line must occur in the text, or must not if it starts with `!`.
fn expect_lines(text: &str, lines: &[String]) -> Result<()> {
    for line in lines {
        match line.strip_prefix('!').map(str::trim_start) {
            Some(absent) => ensure!(!text.contains(absent), "`{absent}` must not occur in:\n{text}"),
            None => ensure!(text.contains(line), "`{line}` must occur in:\n{text}"),
        }
    }
    Ok(())
}
