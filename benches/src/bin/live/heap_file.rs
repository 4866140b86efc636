//! A `.hp` file that grows as if a program were writing it.

use std::{fmt::Write as _, io::Write as _, net::TcpListener, path::Path, time::Duration};

use anyhow::ensure;
use costgraph_core::{
    Profile,
    live::{Address, Relay, Source},
    synthetic::Scene,
};
use tempfile::NamedTempFile;

pub struct HeapFile {
    file: NamedTempFile,
    /// The whole run, of which the first `written` samples are in the file.
    pub profile: Profile,
    written: usize,
}

impl HeapFile {
    pub fn new(scene: Scene) -> anyhow::Result<Self> {
        let mut file = NamedTempFile::new()?;
        file.write_all(b"JOB \"bench\"\nDATE \"\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT \"bytes\"\n")?;
        Ok(Self { file, profile: scene.profile()?, written: 0 })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn address(&self) -> Address {
        Address::File(self.path().into())
    }

    /// Appends samples, each with a write of its own, until the file has `len`.
    pub fn grow_to(&mut self, len: usize) -> anyhow::Result<()> {
        let mut text = String::new();
        for sample in self.profile.samples(self.written..len) {
            text.clear();
            writeln!(text, "BEGIN_SAMPLE {:.6}", sample.x)?;
            for (centre, cost) in sample.iter() {
                writeln!(text, "{}\t{}", self.profile.name(centre), cost as u64)?;
            }
            writeln!(text, "END_SAMPLE {:.6}", sample.x)?;
            self.file.write_all(text.as_bytes())?;
            self.written += 1;
        }
        Ok(())
    }

    /// Starts a relay and waits until it has read the file. Returns its address, and the values that keep
    /// it alive.
    pub fn serve(&self) -> anyhow::Result<(Address, (Relay, Source))> {
        let source = Source::open(self.address(), || {});
        wait_for_samples(&source, self.written)?;
        let relay = Relay::serve(TcpListener::bind("127.0.0.1:0")?, &source)?;
        Ok((Address::Relay(relay.address().to_string()), (relay, source)))
    }
}

/// Waits until a source has read its backlog and has `len` samples.
pub fn wait_for_samples(source: &Source, len: usize) -> anyhow::Result<()> {
    let has_all = source.wait_until(Duration::from_secs(60), || {
        let shared = source.lock();
        !shared.document.profile.is_loading() && shared.document.profile.len() >= len
    });
    ensure!(has_all, "samples are missing: {}", source.lock().status);
    Ok(())
}
