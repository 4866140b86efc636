//! Reporters of the live bytes of scopes.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    net::ToSocketAddrs,
    path::Path,
    time::{Duration, Instant},
};

use super::{statsd::StatsdClient, thread::Reporter};
use crate::{Kind, Profile, Unit, scopes::heap::ScopedAllocator};

/// Half of a viewer's default slice, so that each slice has a new level.
const SEND_INTERVAL: Duration = Duration::from_millis(50);

impl<A: Sync> ScopedAllocator<A> {
    /// Pushes the live bytes to a profile's [feed](Profile::feed) once in each `interval`, and sets its kind and
    /// units to bytes over seconds.
    ///
    /// # Panics
    ///
    /// Like [`std::thread::spawn`], if the operating system cannot create a thread.
    pub fn feed(&'static self, profile: &mut Profile, interval: Duration) -> Reporter {
        (profile.meta.kind, profile.meta.x_unit, profile.meta.y_unit) = (Kind::Levels, Unit::Seconds, Unit::Bytes);
        let feed = profile.feed();
        // The feed rejects a sample only if the host has pushed one with a greater x.
        let report = move || _ = feed.push_now(self.iter_nonempty_scopes().map(|(name, bytes)| (name, bytes as f64)));
        Reporter::spawn(interval, report).expect("cannot start the scope reporter thread")
    }

    /// Creates or truncates a `.hp` file, and appends the live bytes to it once in each `interval`. The viewer
    /// follows the file while it grows. If a write fails, a warning is logged and no more is written.
    pub fn write_to(&'static self, path: impl AsRef<Path>, interval: Duration) -> io::Result<Reporter> {
        let path = path.as_ref().to_owned();
        let add_path = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let mut file = BufWriter::new(File::create(&path).map_err(add_path)?);
        write_header(&mut file).map_err(add_path)?;
        let (mut file, start) = (Some(file), Instant::now());
        Reporter::spawn(interval, move || {
            if let Some(Err(error)) = file.as_mut().map(|file| self.write_sample(file, start.elapsed())) {
                log::warn!("cannot write to {}: {error}", path.display());
                file = None;
            }
        })
    }

    /// Sends the live bytes, as StatsD gauges, to a viewer that listens on `udp://ADDRESS`. The viewer need not be
    /// running: sending never blocks, and datagrams sent without one are lost.
    pub fn send_to(&'static self, address: impl ToSocketAddrs) -> io::Result<Reporter> {
        let client = StatsdClient::new(address)?;
        // Zeros are sent too, because a gauge holds its level and any datagram may be lost.
        Reporter::spawn(SEND_INTERVAL, move || client.send("g", self.live_bytes()))
    }

    fn iter_nonempty_scopes(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.live_bytes().into_iter().filter(|&(_, bytes)| bytes > 0)
    }

    fn write_sample(&self, out: &mut impl Write, time: Duration) -> io::Result<()> {
        let seconds = time.as_secs_f64();
        writeln!(out, "BEGIN_SAMPLE {seconds:.6}")?;
        for (name, bytes) in self.iter_nonempty_scopes() {
            // Readers strip one leading id, so with this one no name is mistaken for an id or a keyword.
            writeln!(out, "(0){}\t{bytes}", name.replace(char::is_control, " "))?;
        }
        writeln!(out, "END_SAMPLE {seconds:.6}")?;
        out.flush()
    }
}

fn write_header(out: &mut impl Write) -> io::Result<()> {
    let executable = std::env::current_exe().unwrap_or_default();
    let job = executable.file_stem().unwrap_or_default().to_string_lossy();
    writeln!(out, "JOB \"{}\"", job.replace(|character: char| character == '"' || character.is_control(), " "))?;
    writeln!(out, "DATE \"{:.0}\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT \"bytes\"", jiff::Timestamp::now())?;
    out.flush()
}
