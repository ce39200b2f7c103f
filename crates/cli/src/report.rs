//! All that goes to standard error: diagnostics, failures and progress.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, OnceLock};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressStyle};
use prismc::{Diagnostic, Style};
use rustc_hash::FxHashSet;

use crate::failure::Failure;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MessageFormat {
    Full,
    Short,
    Fxc,
}

impl MessageFormat {
    pub(crate) fn named(name: &str) -> Option<Self> {
        match name {
            "full" => Some(Self::Full),
            "short" => Some(Self::Short),
            "fxc" => Some(Self::Fxc),
            _ => None,
        }
    }

    /// With the line breaks that end it.
    pub(crate) fn render(self, diagnostic: &Diagnostic, colored: bool) -> String {
        match self {
            Self::Full if colored => diagnostic.render(Style::Colored) + "\n\n",
            Self::Full => diagnostic.render(Style::Full) + "\n\n",
            Self::Short => diagnostic.render(Style::Short) + "\n",
            Self::Fxc => diagnostic.render(Style::Fxc) + "\n",
        }
    }
}

pub(crate) struct Reporter {
    format: MessageFormat,
    /// The short form of what was shown. A fault in a shared header is told once, not for each job.
    shown: Mutex<FxHashSet<String>>,
    progress: OnceLock<ProgressBar>,
}

impl Reporter {
    pub(crate) fn new() -> Self {
        Self { format: MessageFormat::Full, shown: Mutex::default(), progress: OnceLock::new() }
    }

    pub(crate) fn choose(&mut self, format: Option<MessageFormat>) {
        self.format = format.unwrap_or(self.format);
    }

    /// A job of a build may have a `format` of its own.
    pub(crate) fn diagnostics(&self, diagnostics: &[Diagnostic], format: Option<MessageFormat>) {
        let mut text = String::new();
        for diagnostic in diagnostics {
            let short = diagnostic.render(Style::Short);
            if self.shown.lock().expect("nothing panics while it holds the lock").insert(short) {
                text += &format.unwrap_or(self.format).render(diagnostic, colored());
            }
        }
        self.print(&text);
    }

    pub(crate) fn failure(&self, failure: &Failure) {
        match failure {
            Failure::Compiler(error) => self.diagnostics(&error.diagnostics, None),
            Failure::Usage { message, help } => self.error(None, message, help.as_deref()),
            Failure::Other(message) => self.error(None, message, None),
        }
    }

    /// An error of the command's own, which may have a `file:line`.
    pub(crate) fn error(&self, place: Option<&str>, message: &str, help: Option<&str>) {
        let is_full = self.format == MessageFormat::Full;
        let red = if is_full && colored() {
            AnsiColor::BrightRed.on_default().bold()
        } else {
            anstyle::Style::new()
        };
        let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
        let help = help
            .map(|help| format!("{}{help}", if is_full { "\n  = help: " } else { "; " }))
            .unwrap_or_default();
        self.print(&format!("{place}{red}error{red:#}: {message}{help}\n"));
    }

    pub(crate) fn line(&self, line: &str) {
        self.print(&format!("{line}\n"));
    }

    pub(crate) fn start_progress(&self, jobs: usize) {
        if io::stderr().is_terminal() {
            let style =
                ProgressStyle::with_template("[{bar:30}] {pos}/{len} {wide_msg}").expect("a valid template");
            self.progress
                .get_or_init(|| ProgressBar::new(jobs as u64).with_style(style.progress_chars("=> ")));
        }
    }

    pub(crate) fn advance(&self, name: &str) {
        if let Some(progress) = self.progress.get() {
            progress.set_message(name.to_owned());
            progress.inc(1);
        }
    }

    pub(crate) fn end_progress(&self) {
        self.progress.get().map(ProgressBar::finish_and_clear);
    }

    /// If standard error is closed, there is nowhere left to say so.
    fn print(&self, text: &str) {
        if text.is_empty() {
            return;
        }
        let write = || drop(AutoStream::always(io::stderr()).write_all(text.as_bytes()));
        match self.progress.get() {
            Some(progress) => progress.suspend(write),
            None => write(),
        }
    }
}

fn colored() -> bool {
    AutoStream::choice(&io::stderr()) != ColorChoice::Never
}
