//! The ways in which a command fails, and their exit statuses.

use std::io;
use std::process::ExitCode;

use prismc::Cause;

pub(crate) enum Failure {
    /// The command line is wrong.
    Usage {
        message: String,
        help: Option<String>,
    },
    /// A file can't be read or written, or some jobs of a build failed.
    Other(String),
    Compiler(prismc::Error),
}

impl Failure {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Usage { message: message.into(), help: None }
    }

    /// For a flag or a command that doesn't exist, with the nearest one that does.
    pub(crate) fn unknown<'a>(kind: &str, word: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let bare = |name: &str| name.trim_start_matches(['-', '/']).to_lowercase();
        let typed = bare(word.split('=').next().unwrap_or(word));
        let nearest = known.map(|name| (strsim::osa_distance(&typed, &bare(name)), name)).min();
        let help = match nearest {
            Some((distance, name)) if distance <= typed.len() / 3 => format!("did you mean `{name}`?"),
            _ => "see `prismc --help`".to_owned(),
        };
        Self::Usage { message: format!("unknown {kind} `{word}`"), help: Some(help) }
    }

    pub(crate) fn file(verb: &str, path: &str, error: &io::Error) -> Self {
        Self::Other(format!("can't {verb} `{path}`: {error}"))
    }

    pub(crate) fn status(&self) -> ExitCode {
        match self {
            Self::Usage { .. } => ExitCode::from(2),
            Self::Compiler(error) if error.cause() == Cause::Options => ExitCode::from(2),
            Self::Compiler(_) | Self::Other(_) => ExitCode::FAILURE,
        }
    }
}

impl From<prismc::Error> for Failure {
    fn from(error: prismc::Error) -> Self {
        Self::Compiler(error)
    }
}
