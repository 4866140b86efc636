//! The profile: samples, centre names and annotations.

mod annotations;
mod append;
#[cfg(feature = "formats")]
mod decode;
mod derived;
mod error;
mod feed;
mod generation;
mod meta;
mod names;
mod query;
mod readings;
mod retention;
mod slots;
mod storage;

use std::{collections::VecDeque, ops::Range, sync::Arc};

pub use append::LateSamples;
#[cfg(feature = "formats")]
pub(crate) use decode::decode_name;
pub(crate) use derived::MaskedProfile;
pub use derived::{Derived, Fate};
pub(crate) use error::check_name;
pub use error::{MAX_NAME, MAX_VALUE, PushError};
pub use feed::{Feed, FeedId};
pub use generation::Generation;
pub use meta::{Kind, Limit, Marker, Meta, SecondaryAxis};
pub use names::{CentreId, MAX_CENTRES};
pub use query::{CentreStats, Totals};
pub use retention::Retention;
pub(crate) use slots::SlotMap;
#[cfg(feature = "formats")]
pub(crate) use storage::SharedDeque;
#[cfg(test)]
pub(crate) use storage::take_read_cost_count;
pub(crate) use storage::{BLOCK_LEN, RowStat, SampleStore};
pub use storage::{Edit, Sample, Side};

use crate::Unit;

/// Changes whenever a profile's samples, centres, markers or extra lines do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ContentVersion {
    revision: Generation,
    indices: Range<usize>,
    names_revision: Generation,
    annotations_revision: Generation,
    centre_count: usize,
    is_loading: bool,
}

/// Samples in order of x, each with the costs of the centres present in it, and an index that
/// answers queries about any range in logarithmic time.
///
/// ```
/// use costgraph_core::{Profile, Unit};
///
/// let mut profile = Profile::new().with_title("heap").with_units(Unit::Seconds, Unit::Bytes);
/// profile.push(0.0, [("parser", 100.0), ("cache", 300.0)])?;
/// profile.push(2.0, [("cache", 500.0)])?;
///
/// let totals = profile.totals(profile.indices());
/// assert_eq!((totals.max_total, totals.integral), (500.0, 900.0));
/// # Ok::<(), costgraph_core::PushError>(())
/// ```
///
/// Samples are addressed by index, counted from the first one ever pushed, so an index stays valid
/// when a [`Retention`] limit drops older samples.
///
/// A clone is a cheap snapshot: it shares the stored costs, so a worker thread can read it while
/// the original grows.
#[derive(Debug, Default)]
pub struct Profile {
    /// Title, kind and units. Free to change at any time.
    pub meta: Meta,
    /// Constant costs to draw over the bands.
    pub limits: Vec<Limit>,
    /// A second y axis, on the right, for some of the extra lines.
    pub secondary_axis: Option<SecondaryAxis>,
    pub(crate) store: SampleStore,
    names: Arc<names::NameTable>,
    /// Changes when all centres are dropped.
    run_id: Generation,
    /// Changes when a centre is renamed or dropped.
    names_revision: Generation,
    markers: Arc<VecDeque<Marker>>,
    lines: Vec<Profile>,
    /// For an extra line, a number that no other line of its profile has. It selects the colour.
    pub(crate) line_slot: usize,
    estimated: Arc<Vec<Range<usize>>>,
    annotations_revision: Generation,
    retention: Retention,
    reorder_window: f64,
    is_loading: bool,
    /// In a trend, whether each sample is the peak of its run rather than the sum.
    pub(crate) has_run_peaks: bool,
    /// Whether the next sample follows a gap.
    has_pending_gap: bool,
    /// Whether this is a clone that still has the generation of its original.
    is_snapshot: bool,
    row: append::RowBuffer,
    expiry: retention::NameExpiry,
    aligner: readings::Aligner,
    receiver: Option<Box<feed::Receiver>>,
}

/// The clone has no [feed](Profile::feed), and no record of earlier [readings](Profile::push_reading).
impl Clone for Profile {
    fn clone(&self) -> Self {
        Self {
            meta: self.meta.clone(),
            limits: self.limits.clone(),
            secondary_axis: self.secondary_axis.clone(),
            store: self.store.clone(),
            names: self.names.clone(),
            markers: self.markers.clone(),
            lines: self.lines.clone(),
            estimated: self.estimated.clone(),
            is_snapshot: true,
            row: Default::default(),
            expiry: self.expiry.clone_interned(),
            aligner: self.aligner.clone_settings(),
            receiver: None,
            ..*self
        }
    }
}

impl Profile {
    /// An empty profile of [`Kind::Levels`], with x in seconds.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the title.
    pub fn with_title(mut self, title: impl Into<String>) -> Self {
        self.meta.title = title.into();
        self
    }

    /// Sets the units of x and of the costs.
    pub fn with_units(mut self, x: Unit, y: Unit) -> Self {
        (self.meta.x_unit, self.meta.y_unit) = (x, y);
        self
    }

    /// Sets what a sample measures.
    pub fn with_kind(mut self, kind: Kind) -> Self {
        self.meta.kind = kind;
        self
    }

    /// Adds a constant cost to draw over the bands.
    pub fn with_limit(mut self, name: impl Into<String>, cost: f64) -> Self {
        self.limits.push(Limit { name: name.into(), cost });
        self
    }

    /// Draws the extra lines called `line_names` against a second y axis, in `unit`.
    pub fn with_secondary_axis(mut self, unit: Unit, line_names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.secondary_axis =
            Some(SecondaryAxis { unit, line_names: line_names.into_iter().map(Into::into).collect() });
        self
    }

    /// Changes when all samples are replaced. Appending, late data and retention leave it alone.
    pub fn generation(&self) -> Generation {
        self.store.generation()
    }

    /// Changes whenever stored samples change or move to another index. Appending and retention
    /// leave it alone, so whatever is cached about a range of indices is valid while it is equal.
    pub fn revision(&self) -> Generation {
        self.store.revision()
    }

    /// What has changed since `revision`, which must be of the current [generation](Self::generation).
    /// Older edits are merged, so the result may cover more than that.
    pub fn edits_since(&self, revision: Generation) -> impl Iterator<Item = Edit> + Clone {
        self.store.edits_since(revision)
    }

    /// Changes when all centres are dropped, as by [`clear`](Self::clear).
    pub(crate) fn run_id(&self) -> Generation {
        self.run_id
    }

    /// Changes when a centre is renamed or dropped. While it is equal, [`Self::centres`] only grows.
    pub(crate) fn names_revision(&self) -> Generation {
        self.names_revision
    }

    pub(crate) fn content_version(&self) -> ContentVersion {
        ContentVersion {
            revision: self.revision(),
            indices: self.indices(),
            names_revision: self.names_revision,
            annotations_revision: self.annotations_revision,
            centre_count: self.centre_count(),
            is_loading: self.is_loading,
        }
    }

    /// Gives a snapshot cache keys of its own before it diverges from its original.
    #[inline]
    fn detach_snapshot(&mut self) {
        if std::mem::take(&mut self.is_snapshot) {
            self.store.start_generation();
            (self.run_id, self.names_revision) = Default::default();
        }
    }

    /// The unit in which x is formatted. No run lasts thirty years, so that many seconds are a date.
    pub fn axis_unit(&self) -> &Unit {
        let first_x = self.extent().or_else(|| self.lines.first()?.extent()).map(|(first, _)| first);
        match &self.meta.x_unit {
            Unit::Seconds if first_x.is_some_and(|x| (1e9..1e10).contains(&x)) => &Unit::UnixTime,
            unit => unit,
        }
    }

    /// Whether a backlog is still being read.
    pub fn is_loading(&self) -> bool {
        self.is_loading
    }

    /// Sets whether a backlog is still being read. Meanwhile graphs use neutral colours, because the
    /// sizes that decide colours and band order are not known yet.
    pub fn set_loading(&mut self, is_loading: bool) {
        self.is_loading = is_loading;
    }

    /// The number of samples kept.
    #[inline]
    pub fn len(&self) -> usize {
        self.indices().len()
    }

    /// Whether there are no samples.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.indices().is_empty()
    }

    /// The indices of the samples kept.
    #[inline]
    pub fn indices(&self) -> Range<usize> {
        self.store.indices()
    }

    /// The sample at `index`, if it is kept.
    #[inline]
    pub fn sample(&self, index: usize) -> Option<Sample<'_>> {
        self.indices().contains(&index).then(|| self.store.sample(index))
    }

    /// The x of the sample at `index`, if it is kept.
    #[inline]
    pub fn sample_x(&self, index: usize) -> Option<f64> {
        self.indices().contains(&index).then(|| self.store.x(index))
    }

    /// The kept samples of a range of indices.
    pub fn samples(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = Sample<'_>> + ExactSizeIterator {
        self.store.clamp(range).map(|index| self.store.sample(index))
    }

    /// The newest sample.
    #[inline]
    pub fn last(&self) -> Option<Sample<'_>> {
        self.sample(self.indices().end.checked_sub(1)?)
    }

    /// The x of the oldest and of the newest sample.
    pub fn extent(&self) -> Option<(f64, f64)> {
        self.store.extent()
    }

    /// Whether there is a [gap](Self::push_gap) between the sample at `index` and the one before it.
    pub fn follows_gap(&self, index: usize) -> bool {
        index > self.indices().start && index < self.indices().end && !self.store.is_joined_to_previous(index)
    }

    /// The number of centres, whether or not a kept sample lists them.
    #[inline]
    pub fn centre_count(&self) -> usize {
        self.names.ids().len()
    }

    /// A bound on [`CentreId::index`]: the length of a table with an entry for each centre.
    #[inline]
    pub fn centre_index_bound(&self) -> usize {
        self.names.index_bound()
    }

    /// Every centre, in order of appearance.
    pub fn centres(&self) -> impl DoubleEndedIterator<Item = CentreId> + ExactSizeIterator + Clone {
        self.names.ids().iter().copied()
    }

    /// Whether `centre` is one of this profile's, and has not been dropped.
    #[inline]
    pub fn contains(&self, centre: CentreId) -> bool {
        self.names.contains(centre)
    }

    /// The name of `centre`. Empty if the id is stale.
    #[inline]
    pub fn name(&self, centre: CentreId) -> &str {
        self.names.name(centre).unwrap_or_default()
    }

    /// The centre called `name`.
    #[inline]
    pub fn find(&self, name: &str) -> Option<CentreId> {
        self.names.find(name)
    }
}
