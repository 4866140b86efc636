//! The source of a pane's samples.

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use costgraph_core::{
    Generation, View,
    counters::{Counters, Metric},
    document::save_history,
    export::{Export, Format, OutputFile},
    formats::Document,
    live::{Address, Options, Source, SourceState, Status},
};

use crate::{demo::Demo, output};

enum SourceKind {
    Single(Arc<Source>),
    /// Also holds the addresses of the runs, and the options that they are read with.
    Trend(Arc<Source>, Vec<Address>, Options),
    Demo(Box<Demo>),
}

/// The kind of data that exists only in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnsavedData {
    Counters,
    /// Polled samples, with their stacks and every metric.
    History,
    Samples,
    /// A CSV or `.hp` file has room for the samples, but not for their stacks.
    SamplesWithStacks,
}

impl UnsavedData {
    pub fn description(self) -> &'static str {
        match self {
            Self::Counters => "These counters cannot be read again",
            Self::History => "This history cannot be polled again",
            Self::Samples => "These samples cannot be read again",
            Self::SamplesWithStacks => "These samples cannot be read again; a save omits their stacks",
        }
    }

    /// A name that no file in the working directory has.
    pub fn suggest_file_name(self) -> String {
        match self {
            Self::Counters => output::find_unused_name("counters", "log"),
            Self::History => output::find_unused_name("samples", "history"),
            Self::Samples | Self::SamplesWithStacks => output::find_unused_name("samples", "csv"),
        }
    }
}

/// A value that changes when a document receives data.
#[derive(PartialEq)]
enum DataVersion {
    /// The generation of the profile, and the index past its last sample.
    Samples(Generation, usize),
    /// For each metric, the totals of its counters. Idle counters append samples of 0, which need no save.
    Counters(Vec<Vec<f64>>),
}

impl DataVersion {
    fn describe(&self, document: &Document) -> UnsavedData {
        match self {
            Self::Counters(_) => UnsavedData::Counters,
            Self::Samples(..) if document.is_history() => UnsavedData::History,
            Self::Samples(..) if document.stacks.is_some() => UnsavedData::SamplesWithStacks,
            Self::Samples(..) => UnsavedData::Samples,
        }
    }

    /// Returns `None` if `document` has no data.
    fn from_document(document: &mut Document) -> Option<Self> {
        let Some(counters) = Counters::of(document) else {
            let profile = &document.profile;
            return (!profile.is_empty()).then(|| Self::Samples(profile.revision(), profile.indices().end));
        };
        let totals = Metric::ALL.map(|metric| {
            let totals = counters.rows(metric, None).into_iter().map(|row| row.total);
            // A level can return to an earlier value, so every sample of one counts as a change.
            let profile = counters.profile(metric);
            let has_levels = metric.is_level() && !profile.is_empty();
            // Slices that a pause holds back are in no total. NaN equals no saved version.
            let pending = counters.is_paused().then_some(f64::NAN);
            totals.chain(has_levels.then(|| profile.indices().end as f64)).chain(pending).collect::<Vec<_>>()
        });
        totals.iter().any(|totals| !totals.is_empty()).then(|| Self::Counters(totals.into()))
    }
}

/// Gives a worker access to a source.
pub enum SourceHandle {
    Shared(Arc<Source>),
    Copied(Box<SourceState>),
}

impl SourceHandle {
    /// Applies `edit` to the source and takes a snapshot of the result, under one lock.
    pub fn edit_and_snapshot(self, edit: impl FnOnce(&mut SourceState)) -> SourceState {
        match self {
            Self::Shared(source) => {
                let mut state = source.lock();
                edit(&mut state);
                state.clone()
            }
            Self::Copied(state) => *state,
        }
    }
}

/// A source of samples, with its display name.
pub struct PaneSource {
    pub name: String,
    /// The arguments with which the source can be reopened.
    address: Option<(Address, Options)>,
    kind: SourceKind,
    id: Generation,
    /// The data as of the last [save](Self::create_save_task).
    saved_version: Arc<Mutex<Option<DataVersion>>>,
}

/// A worker may keep the source alive, so dropping it is not enough to stop its reader.
impl Drop for PaneSource {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl PaneSource {
    /// The display name of a trend that matches no scenario.
    pub const TREND_NAME: &str = "Trend";

    fn new(name: String, kind: SourceKind) -> Self {
        Self { name, address: None, kind, id: Generation::default(), saved_version: Arc::default() }
    }

    /// Starts following `address`. `wake` is the window's waker.
    pub fn open(address: Address, options: Options, wake: impl Fn() + Send + 'static) -> Self {
        let mut source = Self::from_source(address.name(), Source::open_with(address.clone(), options.clone(), wake));
        source.address = Some((address, options));
        source
    }

    /// Wraps a source that has no address. It must have been started with the window's waker.
    pub fn from_source(name: impl Into<String>, source: Source) -> Self {
        Self::new(name.into(), SourceKind::Single(source.into()))
    }

    /// Starts reading `runs` into one trend.
    pub fn open_trend(runs: Vec<Address>, options: Options, wake: impl Fn() + Send + 'static) -> Self {
        Self::new(
            Self::TREND_NAME.into(),
            SourceKind::Trend(Source::trend_with(runs.clone(), options.clone(), wake).into(), runs, options),
        )
    }

    /// The synthetic heap of `costgraph demo`.
    pub fn demo() -> Self {
        Self::new("demo".into(), SourceKind::Demo(Box::new(Demo::new())))
    }

    /// The addresses of the runs, if this is a trend.
    pub fn runs(&self) -> Option<&[Address]> {
        if let SourceKind::Trend(_, runs, _) = &self.kind { Some(runs) } else { None }
    }

    pub fn address(&self) -> Option<&Address> {
        self.address.as_ref().map(|(address, _)| address)
    }

    /// The address, or the addresses of a trend's runs.
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.address().into_iter().chain(self.runs().into_iter().flatten())
    }

    /// Returns `None` for the demo.
    pub fn live_source(&self) -> Option<&Source> {
        if let SourceKind::Single(source) | SourceKind::Trend(source, ..) = &self.kind { Some(source) } else { None }
    }

    /// Changes when the source is reopened or reset.
    pub fn id(&self) -> Generation {
        self.id
    }

    /// Changes whenever the document or the status does. It takes no lock.
    pub fn update_count(&self) -> u64 {
        match &self.kind {
            SourceKind::Single(source) | SourceKind::Trend(source, ..) => source.update_count(),
            SourceKind::Demo(demo) => demo.state.document.profile.indices().end as u64,
        }
    }

    /// It takes no lock.
    pub fn create_handle(&self) -> SourceHandle {
        match &self.kind {
            SourceKind::Single(source) | SourceKind::Trend(source, ..) => SourceHandle::Shared(source.clone()),
            SourceKind::Demo(demo) => SourceHandle::Copied(Box::new(demo.state.clone())),
        }
    }

    /// The current document and status. It waits for the reader's lock, so it is only for decisions that
    /// could discard data, for which the pane's snapshot may be too old.
    pub fn take_snapshot(&self) -> SourceState {
        self.create_handle().edit_and_snapshot(|_| {})
    }

    /// Appends the samples that are due, if this is the demo.
    pub fn advance_demo(&mut self, ctx: &egui::Context) {
        if let SourceKind::Demo(demo) = &mut self.kind {
            ctx.request_repaint_after(demo.advance(ctx.time()));
        }
    }

    /// Stops reading, and keeps what was read.
    pub fn cancel(&self) {
        self.live_source().into_iter().for_each(Source::cancel);
    }

    /// Standard input cannot be read twice, and a UDP port stays bound until its listener exits.
    pub fn can_reopen(&self) -> bool {
        let is_repeatable =
            |address: &Address| matches!(address, Address::File(_) | Address::Relay(_) | Address::Url(_));
        self.runs().map_or(self.address().is_some_and(is_repeatable), |runs| runs.iter().all(is_repeatable))
    }

    /// Reads the source again from its start, if [`can_reopen`](Self::can_reopen).
    pub fn reopen(&mut self, wake: impl Fn() + Send + 'static) {
        if let Some((address, options)) = self.address.clone().filter(|_| self.can_reopen()) {
            *self = Self::open(address, options, wake);
        } else if let SourceKind::Trend(_, runs, options) = &self.kind
            && self.can_reopen()
        {
            *self = Self::open_trend(runs.clone(), options.clone(), wake);
        }
    }

    /// Whether the samples exist only in memory: they came from a pipe or a socket, the file was
    /// deleted, or the relay is gone. A launched program leaves its profile in a file.
    pub fn holds_only_copy(&self) -> bool {
        let shared = self.take_snapshot();
        let is_disconnected = matches!(shared.status, Status::Lost(_) | Status::Ended(_) | Status::Failed(_));
        let is_gone = |address: &Address| match address {
            // A run that was missing from the start is not in the trend.
            Address::File(path) => !path.is_file() && (self.runs().is_none() || path.exists()),
            Address::Relay(_) => is_disconnected,
            _ => true,
        };
        !shared.document.profile.is_empty() && self.addresses().any(is_gone)
    }

    /// The data that would be lost if this source were dropped.
    pub fn unsaved_data(&self) -> Option<UnsavedData> {
        let is_listener = matches!(self.address(), Some(Address::Counters(_)));
        let mut shared = self.live_source().filter(|_| is_listener || self.holds_only_copy())?.snapshot();
        let saved_version = self.saved_version.lock().unwrap_or_else(PoisonError::into_inner);
        let version = DataVersion::from_document(&mut shared.document)?;
        (saved_version.as_ref() != Some(&version)).then(|| version.describe(&shared.document))
    }

    /// The kind of data that a [save](Self::create_save_task) would write, if there is any.
    pub fn describe_data(&self) -> Option<UnsavedData> {
        let mut document = self.take_snapshot().document;
        Some(DataVersion::from_document(&mut document)?.describe(&document))
    }

    /// Returns a task that writes a snapshot of all data, regardless of the view and the selection: counters
    /// as a log, and other samples as `.hp` or CSV if `file` has that extension. Otherwise a history is saved whole,
    /// and anything else as CSV.
    pub fn create_save_task(&self, file: OutputFile) -> impl FnOnce() -> anyhow::Result<()> + Send + use<> {
        let (handle, saved_version) = (self.create_handle(), self.saved_version.clone());
        move || {
            let mut document = handle.edit_and_snapshot(|_| {}).document;
            if let Some(counters) = Counters::of(&mut document) {
                file.write(|out| counters.save(out))?;
            } else if document.is_history() && !Format::from_path(file.path()).is_some_and(Format::is_data) {
                file.write(|out| save_history(&document, out))?;
            } else {
                file.write(|out| Export::new(&document.profile, View::new()).write(data_format(file.path()), out))?;
            }
            let version = DataVersion::from_document(&mut document);
            *saved_version.lock().unwrap_or_else(PoisonError::into_inner) = version;
            Ok(())
        }
    }

    /// Clears the counters, if the document has any.
    pub fn reset_counters(&mut self) {
        if let Some(mut shared) = self.live_source().map(Source::lock) {
            Counters::of(&mut shared.document).into_iter().for_each(|mut counters| counters.reset());
        }
        (self.id, self.saved_version) = (Generation::default(), Arc::default());
    }
}

fn data_format(path: &Path) -> Format {
    Format::from_path(path).filter(|format| format.is_data()).unwrap_or(Format::Csv)
}
