//! Handling of SIGINT, SIGTERM and SIGHUP.
//!
//! A signal handler cannot be removed, so one handler is installed on first use and consults the
//! state below. With no guard alive it performs the signal's default action.

use std::{
    ffi::c_int,
    io::{self, Write},
    sync::{
        LazyLock, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use anyhow::anyhow;
use costgraph_core::{export::OutputFile, live::Program};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    low_level,
};

/// The number of [`SignalGuard`]s alive.
static GUARD_COUNT: AtomicUsize = AtomicUsize::new(0);
/// Whether a signal has arrived since `GUARD_COUNT` was last 0.
static IS_TRIGGERED: AtomicBool = AtomicBool::new(false);
/// Whether the last signal was SIGINT.
static IS_SIGINT: AtomicBool = AtomicBool::new(false);
/// The number of running child programs that Ctrl-C is meant for.
static CHILD_COUNT: AtomicUsize = AtomicUsize::new(0);

/// While this is alive, a termination signal only sets a flag. A second Ctrl-C terminates the
/// process. A second SIGTERM or SIGHUP does not, because `timeout` and shells send those twice.
pub struct SignalGuard(());

impl SignalGuard {
    /// How often a waiting loop should check [`Self::is_triggered`].
    pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

    pub fn new() -> anyhow::Result<Self> {
        static CREATION_LOCK: Mutex<()> = Mutex::new(());
        install_handler()?;
        let _lock = CREATION_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        if GUARD_COUNT.load(SeqCst) == 0 {
            IS_TRIGGERED.store(false, SeqCst);
        }
        GUARD_COUNT.fetch_add(1, SeqCst);
        Ok(Self(()))
    }

    pub fn is_triggered(&self) -> bool {
        IS_TRIGGERED.load(SeqCst)
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        GUARD_COUNT.fetch_sub(1, SeqCst);
    }
}

/// Ignores SIGINT until `program` exits, as a shell does: the terminal sends Ctrl-C to both processes.
pub fn ignore_sigint_while_running(program: &Program) -> anyhow::Result<()> {
    install_handler()?;
    let program = program.clone();
    CHILD_COUNT.fetch_add(1, SeqCst);
    thread::Builder::new().name("costgraph-child".into()).spawn(move || {
        program.wait().ok();
        CHILD_COUNT.fetch_sub(1, SeqCst);
    })?;
    Ok(())
}

/// Calls `callback` on another thread at the first termination signal, instead of exiting. Its argument
/// is whether that was SIGINT. A second Ctrl-C still terminates the process.
pub fn on_termination(callback: impl FnOnce(bool) + Send + 'static) -> anyhow::Result<()> {
    let guard = SignalGuard::new()?;
    thread::Builder::new().name("costgraph-signals".into()).spawn(move || {
        while !guard.is_triggered() {
            thread::sleep(SignalGuard::POLL_INTERVAL);
        }
        // Keep the guard, so that a repeated SIGHUP or SIGTERM does not interrupt the shutdown.
        std::mem::forget(guard);
        callback(IS_SIGINT.load(SeqCst));
    })?;
    Ok(())
}

/// Writes `file` atomically. An error or a termination signal cancels the write, and leaves no
/// temporary file.
pub fn write_file(file: &OutputFile, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let guard = SignalGuard::new()?;
    Ok(file.write_cancellable(|| guard.is_triggered(), write)?)
}

/// Makes a write that exceeds the file size limit fail with an error. By default SIGXFSZ would
/// kill the process and leave its temporary file.
pub fn catch_file_size_limit() -> io::Result<()> {
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    Ok(())
}

#[expect(unsafe_code, reason = "signal-hook's safe API cannot combine several conditions in one handler")]
fn install_handler() -> anyhow::Result<()> {
    static RESULT: LazyLock<io::Result<()>> = LazyLock::new(|| {
        for signal in [SIGINT, SIGTERM].into_iter().chain(get_hangup_signal()) {
            // SAFETY: `handle_signal` is async-signal-safe. It only accesses atomics and calls
            // `emulate_default_handler`, which is documented to be so.
            unsafe { low_level::register(signal, move || handle_signal(signal)) }?;
        }
        Ok(())
    });
    RESULT.as_ref().copied().map_err(|error| anyhow!("cannot install the signal handler: {error}"))
}

fn handle_signal(signal: c_int) {
    if signal == SIGINT && CHILD_COUNT.load(SeqCst) > 0 {
        return;
    }
    IS_SIGINT.store(signal == SIGINT, SeqCst);
    if GUARD_COUNT.load(SeqCst) == 0 || (IS_TRIGGERED.swap(true, SeqCst) && signal == SIGINT) {
        low_level::emulate_default_handler(signal).ok();
    }
}

/// Returns SIGHUP unless it is ignored, as it is under `nohup`.
#[cfg(unix)]
#[expect(unsafe_code, reason = "neither std nor signal-hook can query the disposition of a signal")]
fn get_hangup_signal() -> Option<c_int> {
    // SAFETY: `sigaction` is a C struct for which all zeros is a valid value, and with a null new
    // action the call only writes the current one to `action`.
    let is_ignored = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    };
    (!is_ignored).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn get_hangup_signal() -> Option<c_int> {
    None
}

#[cfg(test)]
mod tests {
    use super::SignalGuard;

    #[test]
    fn dropping_one_guard_does_not_trigger_another() {
        let outer = SignalGuard::new().unwrap();
        drop(SignalGuard::new().unwrap());
        assert!(!outer.is_triggered());
    }
}
