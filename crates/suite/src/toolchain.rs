//! From a test's shader to the device's code, by one route.

use std::collections::HashMap;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail};
use prismc::{Cause, Compiler, Format, Include, Includes, Options, Output, Source};
use prismc_base::{Model, Profile};
use prismc_testkit::{Answer, Reference, assemble, validate};

use crate::job::Skip;
use crate::script::Code;
use crate::{Api, Route, Settings, worker, workspace};

/// All that a shader's compilation depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    pub(crate) code: Code,
    pub(crate) profile: Profile,
    /// For the compiler that reads the HLSL.
    pub(crate) flags: Vec<String>,
    /// For the step that writes the final SPIR-V.
    pub(crate) spirv_flags: Vec<String>,
    /// Whether `--fxc-limits` must give the same verdict.
    pub(crate) is_held_to_fxc: bool,
    pub(crate) includes: Files,
}

/// Names and contents.
pub(crate) type Files = Rc<Vec<(String, Vec<u8>)>>;

pub(crate) struct Built {
    pub(crate) code: Rc<[u8]>,
    /// What `code` was translated from, on a route through bytecode.
    pub(crate) bytecode: Vec<u8>,
    pub(crate) warnings: String,
    /// What made it.
    calls: Vec<Call>,
}

/// One use of the compiler, as it can be made again from the command line.
#[derive(Clone, PartialEq)]
struct Call {
    input: Rc<[u8]>,
    flags: Vec<String>,
    includes: Files,
}

pub(crate) struct Toolchain {
    settings: Settings,
    compiler: Compiler,
    reference: Option<Reference>,
    built: HashMap<Request, Rc<Built>>,
    /// Those behind the current test.
    calls: Vec<Call>,
}

type Compiled<T = Vec<u8>> = std::result::Result<Output<T>, prismc::Error>;

const LIMITS: &str = "--fxc-limits";

impl Toolchain {
    pub(crate) fn new(settings: Settings) -> Self {
        Self {
            settings,
            compiler: Compiler::new(),
            reference: None,
            built: HashMap::new(),
            calls: Vec::new(),
        }
    }

    /// Fails unless the result is valid.
    pub(crate) fn build(&mut self, request: &Request) -> Result<Rc<Built>> {
        let spirv_flags = [&request.spirv_flags[..], &self.settings.spirv_flags].concat();
        let request = &Request { spirv_flags, ..request.clone() };
        if let Some(built) = self.built.get(request) {
            self.calls.extend(built.calls.iter().cloned());
            return Ok(built.clone());
        }
        let first_call = self.calls.len();
        let built = self.build_afresh(request)?;
        let built = Rc::new(Built { calls: self.calls[first_call..].to_vec(), ..built });
        self.built.insert(request.clone(), built.clone());
        Ok(built)
    }

    fn build_afresh(&mut self, request: &Request) -> Result<Built> {
        let Settings { route, api, .. } = self.settings;
        let (mut code, mut warnings) = (bytes_of(&request.code)?, String::new());
        let format = Source::new("", &code).format();
        match (format, route) {
            (Format::Hlsl, Route::Microsoft) => code = self.ask_microsoft(&code, request)?,
            (Format::Hlsl, _) => {
                let output = self.compile_hlsl(&code, request)?;
                (warnings, code) = (warnings_of(&output), output.code);
            }
            (Format::Spirv | Format::Dxil, Route::Bytecode) => {
                code = self.translate(&code, vec!["--to".into(), "dxbc".into()])?
            }
            _ => {}
        }
        let bytecode = code.clone();
        if api == Api::Vulkan {
            if (format, route) != (Format::Hlsl, Route::Direct) {
                // Direct3D 9's fixed state goes by semantics, so a round trip builds it in on the first way.
                let are_applied = (format, route) == (Format::Hlsl, Route::RoundTrip);
                code = self
                    .translate(&code, if are_applied { Vec::new() } else { request.spirv_flags.clone() })?;
            }
            validate(&code).context("the SPIR-V is invalid")?;
        }
        Ok(Built { code: code.into(), bytecode, warnings, calls: Vec::new() })
    }

    fn translate(&mut self, binary: &[u8], flags: Vec<String>) -> Result<Vec<u8>> {
        let output = self.compile(binary, flags, &Files::default())?;
        Ok(output.map_err(|error| anyhow!("the binary was refused:\n{error}"))?.code)
    }

    /// What runs is compiled as users compile by default. The limits must only not refuse it.
    fn compile_hlsl(&mut self, source: &[u8], request: &Request) -> Result<Output> {
        let mut flags = self.hlsl_flags(request);
        let output = self.compile(source, flags.clone(), &request.includes)?;
        let output = output.map_err(|error| anyhow!("the shader was refused:\n{error}"))?;
        if request.is_held_to_fxc {
            flags.push(LIMITS.into());
            let limited = self.compile(source, flags, &request.includes)?;
            limited.map_err(|error| anyhow!("{LIMITS} refuses a shader that FXC accepts:\n{error}"))?;
        }
        Ok(output)
    }

    /// Fails unless the compiler refuses the shader, and gives its messages.
    pub(crate) fn refuse(&mut self, request: &Request) -> Result<String> {
        let flags = match request.code {
            Code::Hlsl(_) => {
                self.check_that_we_read_hlsl()?;
                self.hlsl_flags(request)
                    .into_iter()
                    .chain(request.is_held_to_fxc.then(|| LIMITS.into()))
                    .collect()
            }
            _ => request.spirv_flags.clone(),
        };
        messages_of_refusal(self.compile(&bytes_of(&request.code)?, flags, &request.includes)?)
    }

    pub(crate) fn check_that_we_read_hlsl(&self) -> Result<()> {
        match self.settings.route {
            Route::Microsoft => bail!(Skip("only Microsoft's compiler would be tested".into())),
            _ => Ok(()),
        }
    }

    fn hlsl_flags(&self, request: &Request) -> Vec<String> {
        let format = if request.profile.model < Model(4, 0) { "d3dbc" } else { "dxbc" };
        let mut flags = [&["-T".into(), request.profile.to_string()], &request.flags[..]].concat();
        match self.settings.route {
            Route::Direct | Route::RoundTrip => flags.extend_from_slice(&request.spirv_flags),
            Route::Bytecode => flags.extend(["--to".into(), format.into()]),
            Route::Microsoft => {}
        }
        flags
    }

    fn ask_microsoft(&mut self, source: &[u8], request: &Request) -> Result<Vec<u8>> {
        let compiler = if request.profile.model < Model(6, 0) { "fxc" } else { "dxc" };
        let arguments = [vec![compiler.into()], self.hlsl_flags(request)].concat();
        let reference = match &mut self.reference {
            Some(reference) => reference,
            none => {
                let default = workspace().join("../shared/tools/reference");
                none.insert(Reference::new(self.settings.reference.as_ref().unwrap_or(&default))?)
            }
        };
        match reference.compile(&arguments, source, &request.includes)? {
            Answer::Bytecode(bytecode) => Ok(bytecode),
            Answer::Refused(messages) => {
                let first = messages.lines().find_map(|line| Some(&line[line.find("error")?..]));
                bail!(Skip(format!("{compiler} refuses the shader: {}", first.unwrap_or(messages.trim()))))
            }
        }
    }

    pub(crate) fn preprocess(
        &mut self,
        code: &Code,
        flags: Vec<String>,
        includes: &Files,
    ) -> Result<Compiled<String>> {
        self.check_that_we_read_hlsl()?;
        self.call(&bytes_of(code)?, flags, includes, Compiler::preprocess)
    }

    fn compile(&mut self, input: &[u8], flags: Vec<String>, includes: &Files) -> Result<Compiled> {
        self.call(input, flags, includes, Compiler::compile)
    }

    /// The outer error is a wrong flag or a panic.
    fn call<T>(
        &mut self,
        input: &[u8],
        flags: Vec<String>,
        includes: &Files,
        method: impl FnOnce(&mut Compiler, &Source, &Options, &mut dyn Includes) -> T,
    ) -> Result<T> {
        let options = Options::from_flags(&flags).map_err(|error| anyhow!("{error}"))?;
        self.calls.push(Call { input: input.into(), flags, includes: includes.clone() });
        let source = Source::new("shader", input);
        let mut find = |include: &Include<'_>| find_include(includes, include);
        // After a panic, the compiler that was taken is dropped.
        let mut compiler = std::mem::take(&mut self.compiler);
        let result =
            panic::catch_unwind(AssertUnwindSafe(|| method(&mut compiler, &source, &options, &mut find)));
        let result = result.map_err(|_| anyhow!("the compiler {}", worker::last_panic()))?;
        self.compiler = compiler;
        Ok(result)
    }

    pub(crate) fn start_test(&mut self) {
        self.calls.clear();
    }

    /// Writes the current test's inputs into `folder`, and gives the commands that compile them.
    pub(crate) fn save(&self, folder: &Path) -> Result<String> {
        let mut commands = String::new();
        let is_new = |&(index, call): &(usize, &Call)| !self.calls[..index].contains(call);
        for (number, (_, call)) in self.calls.iter().enumerate().filter(is_new).enumerate() {
            let is_text = Source::new("", &call.input).format() == Format::Hlsl;
            let name = format!("{number}.{}", if is_text { "hlsl" } else { "bin" });
            let includes = call.includes.iter().map(|(name, text)| (name, &text[..]));
            for (name, bytes) in includes.chain([(&name, &*call.input)]) {
                let path = folder.join(name);
                std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
                std::fs::write(path, bytes)?;
            }
            let (input, output) = (folder.join(name), folder.join(format!("{number}.out")));
            commands += &format!(
                "\nprismc compile {} {} -o {}",
                input.display(),
                call.flags.join(" "),
                output.display()
            );
        }
        Ok(commands)
    }
}

pub(crate) fn bytes_of(code: &Code) -> Result<Vec<u8>> {
    match code {
        Code::Hlsl(bytes) | Code::Binary(bytes) => Ok(bytes.clone()),
        Code::SpirvAssembly(text) => assemble(text),
    }
}

pub(crate) fn warnings_of<T>(output: &Output<T>) -> String {
    output.diagnostics.iter().map(|it| format!("{it}\n")).collect()
}

/// A bug in the compiler or in the flags is no refusal of the shader.
pub(crate) fn messages_of_refusal<T>(compiled: Compiled<T>) -> Result<String> {
    let Err(error) = compiled else { bail!("the shader was accepted, and must be refused") };
    if error.diagnostics.iter().any(|it| matches!(it.cause(), Cause::Internal | Cause::Options)) {
        bail!("the shader was refused for the wrong reason:\n{error}");
    }
    Ok(error.to_string())
}

/// Looks beside each open file, the innermost first, without regard to letter case or the kind of slash.
fn find_include(files: &Files, include: &Include<'_>) -> io::Result<Source> {
    let name = include.name.replace('\\', "/");
    let found = include.includers.iter().rev().find_map(|includer| {
        let path = Path::new(includer.name()).with_file_name(&name);
        files.iter().find(|(name, _)| path.as_os_str().eq_ignore_ascii_case(name))
    });
    found.map(|(name, text)| Source::new(name, text)).ok_or_else(|| io::ErrorKind::NotFound.into())
}
