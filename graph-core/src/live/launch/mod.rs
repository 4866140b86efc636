//! Starting a GHC program and following its heap profile.

mod discovery;
mod plan;

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::{Child, ExitStatus},
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{Options, Source, Status, follow, polling::POLL_INTERVAL, writer::SourceWriter};
use crate::formats::ParseError;
use discovery::ProfileDiscovery;
use plan::LaunchPlan;

/// After this long without a sample, the status lists the usual causes.
const FIRST_SAMPLE_TIMEOUT: Duration = Duration::from_secs(3);

/// A GHC program to start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// A name to search for in `PATH`, or a path relative to the current directory.
    pub program: PathBuf,
    /// Its arguments, which may include `+RTS` flags.
    pub args: Vec<OsString>,
    /// Its working directory, where it writes its `.hp` file. Defaults to the current directory.
    pub dir: Option<PathBuf>,
    /// If `true`, no flag is added. Otherwise, unless the arguments or `GHCRTS` request a heap
    /// profile, the program gets `-hc` if it was built with `-prof`, and `-hT` if not.
    pub as_is: bool,
}

/// A program started by [`Launch::start`]. Dropping this leaves it running.
#[derive(Clone, Debug)]
pub struct Program {
    child: Arc<Mutex<Child>>,
    name: String,
    profile_path: Arc<OnceLock<PathBuf>>,
}

impl Launch {
    /// Starts the program, which inherits this process's standard streams, and a source that
    /// follows its `.hp` file. The source ends when the program exits. No file is written or deleted.
    pub fn start(&self, options: Options, wake: impl Fn() + Send + 'static) -> io::Result<(Source, Program)> {
        let plan = LaunchPlan::new(&self.program, &self.args, self.dir.as_deref(), !self.as_is)?;
        let discovery = ProfileDiscovery::new(&plan);
        let child = plan.to_command().spawn().map_err(|error| {
            io::Error::new(error.kind(), format!("cannot start {}: {error}", self.program.display()))
        })?;
        let program =
            Program { child: Arc::new(Mutex::new(child)), name: plan.name.clone(), profile_path: Arc::default() };
        let followed = program.clone();
        let source = Source::spawn(plan.name.clone(), options, wake, move |writer| {
            follow_program(&followed, &plan, &discovery, writer)
        });
        Ok((source, program))
    }
}

impl Program {
    /// The program's file name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `.hp` file of this run, once it exists.
    pub fn profile_path(&self) -> Option<&Path> {
        self.profile_path.get().map(PathBuf::as_path)
    }

    /// The program's exit status, or `None` while it is running.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.child.lock().try_wait().ok().flatten()
    }

    /// Waits for the program to exit.
    pub fn wait(&self) -> io::Result<ExitStatus> {
        loop {
            // The source's thread also polls the child, so the lock cannot be held while waiting.
            if let Some(status) = self.child.lock().try_wait()? {
                return Ok(status);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}

fn follow_program(
    program: &Program,
    plan: &LaunchPlan,
    discovery: &ProfileDiscovery,
    writer: &SourceWriter,
) -> Result<(), ParseError> {
    let (start, name) = (Instant::now(), &program.name);
    let should_stop = || writer.is_closing() || program.exit_status().is_some();
    let get_waiting_status = |has_file| match start.elapsed() < FIRST_SAMPLE_TIMEOUT {
        true => Status::Waiting(format!("Waiting for the first sample of {name}")),
        false => Status::Waiting(format!("No samples yet. {}", explain_missing_samples(plan, has_file, false))),
    };
    let tail = loop {
        let is_stopping = should_stop();
        match discovery.find_profile(start.elapsed(), is_stopping) {
            None if !is_stopping => writer.set_status(get_waiting_status(false)),
            tail => break tail,
        }
        writer.sleep(POLL_INTERVAL);
    };
    let has_file = tail.is_some();
    let result = tail.map_or(Ok(()), |tail| {
        writer.set_input_name(program.profile_path.get_or_init(|| tail.path().into()).display().to_string());
        follow::follow_file(tail, writer, should_stop, || Some(get_waiting_status(true)))
    });

    let Some(exit_status) = program.exit_status() else { return result };
    let mut message = match exit_status.code() {
        Some(0) => format!("{name} has finished"),
        Some(code) => format!("{name} exited with status {code}"),
        None => format!("{name} was killed ({exit_status})"),
    };
    let has_samples = writer.has_samples();
    if !has_samples {
        message = format!("{message}, with no samples. {}", explain_missing_samples(plan, has_file, true));
    }
    match result {
        Err(error) if has_samples => Err(ParseError { cause: format!("{}; {message}", error.cause), ..error }),
        _ => {
            writer.set_status(Status::Ended(message));
            Ok(())
        }
    }
}

/// The most likely reason that the program has produced no samples.
fn explain_missing_samples(plan: &LaunchPlan, has_file: bool, has_exited: bool) -> String {
    let path = plan.profile_path.display();
    if !has_file && plan.is_wrapper {
        format!(
            "{path} was not written. {} is not a GHC program itself; a script must pass +RTS flags on to one that is \
             linked with -rtsopts, and run it in the same directory.",
            plan.name
        )
    } else if !has_file {
        format!(
            "{path} was not written. The program must be linked with -rtsopts and get one -h flag, any flag but -hT \
             needs a build with -prof, and the directory must be writable."
        )
    } else if has_exited {
        "GHC takes a sample every 0.1 s of work, so a short or idle run has none; try +RTS -i0.01 -RTS.".into()
    } else if plan.is_biographical {
        "With -hb, GHC writes all its samples when the program exits.".into()
    } else {
        "GHC takes a sample every 0.1 s of work, and none while the program is idle.".into()
    }
}
