//! Parsed runs and their trends, cached until their files change.

use std::{path::Path, sync::Arc};

use costgraph_core::{
    document::{Trend, TrendBuilder},
    formats::Document,
};

use super::{cache::Cache, file_stamp::FileStamp, store::Run};
use crate::{board::read_run, input::InputOptions};

/// The memory of the runs that are kept, and that of the trends.
const RUN_CACHE_BYTES: u64 = 512 << 20;
const TREND_CACHE_BYTES: u64 = 384 << 20;
/// The weights of a smaller run and of a smaller trend, which bound their numbers.
const MIN_RUN_BYTES: u64 = 64 << 10;
const MIN_TREND_BYTES: u64 = TREND_CACHE_BYTES / 3;

/// What could be read of a run.
#[derive(Default)]
pub struct LoadedRun {
    pub document: Document,
    /// The error that stopped the reader. It starts with the run's name.
    pub error: Option<String>,
}

impl LoadedRun {
    /// Parses the file at `path`. Messages call it `name`.
    pub fn read(path: &Path, name: &str, input: &InputOptions) -> Self {
        log::debug!("parsing the run {name}");
        let (document, result) = read_run(path, input);
        let error = result.err().map(|error| error.with_input_name(name).to_string());
        let error = error.or_else(|| document.profile.is_empty().then(|| format!("{name}: there are no samples")));
        Self { document, error }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct RunKey {
    name: String,
    stamp: Option<FileStamp>,
    input_options: String,
}

impl RunKey {
    fn new(run: &Run, input: &InputOptions) -> Self {
        Self { name: run.name.clone(), stamp: run.read_stamp(), input_options: format!("{input:?}") }
    }
}

pub struct DocumentCache {
    runs: Cache<RunKey, Arc<LoadedRun>>,
    trends: Cache<Vec<RunKey>, Result<Arc<Trend>, String>>,
}

impl DocumentCache {
    pub fn new() -> Self {
        Self { runs: Cache::new(RUN_CACHE_BYTES), trends: Cache::new(TREND_CACHE_BYTES) }
    }

    pub fn load_run(&self, run: &Run, input: &InputOptions) -> Arc<LoadedRun> {
        let key = RunKey::new(run, input);
        let create_failure =
            |cause| LoadedRun { error: Some(format!("{}: {cause}", run.name)), ..LoadedRun::default() };
        // A board may name a URL, a socket or a pipe. Opening one would contact a host or block.
        self.get_or_insert_run(&key, || match (&run.path, key.stamp) {
            (Some(path), Some(_)) => LoadedRun::read(path, &run.name, input),
            (Some(_), None) => create_failure("it is missing, or is not a regular file"),
            (None, _) => create_failure("it is a live source, and the server reads only files"),
        })
    }

    /// Caches a run that the caller has just parsed.
    pub fn insert_run(&self, run: &Run, input: &InputOptions, loaded: LoadedRun) {
        self.get_or_insert_run(&RunKey::new(run, input), || loaded);
    }

    fn get_or_insert_run(&self, key: &RunKey, load: impl FnOnce() -> LoadedRun) -> Arc<LoadedRun> {
        self.runs.get_or_compute(key, || {
            let loaded = load();
            let weight = MIN_RUN_BYTES.max(loaded.document.estimate_memory_bytes() as u64);
            (Arc::new(loaded), weight)
        })
    }

    pub fn load_trend(&self, runs: &[Run], input: &InputOptions) -> Result<Arc<Trend>, String> {
        self.trends.get_or_compute(&runs.iter().map(|run| RunKey::new(run, input)).collect(), || {
            let mut builder = TrendBuilder::new();
            for run in runs {
                let loaded = self.load_run(run, input);
                builder.add_run(&run.name, loaded.document.clone(), loaded.error.clone());
            }
            let trend = builder.build().map(Arc::new).map_err(|error| error.to_string());
            let weight = trend.as_ref().map_or(0, |trend| trend.document.estimate_memory_bytes() as u64);
            (trend, weight.max(MIN_TREND_BYTES))
        })
    }
}
