//! Markers, extra lines and the flags of estimated samples.

use std::{ops::Range, sync::Arc};

use super::{
    Generation, LateSamples, Marker, Profile, PushError,
    error::{check_cost, check_x},
};

impl Profile {
    /// Adds a marker. Markers may come in any order.
    pub fn mark(&mut self, x: f64, text: impl Into<String>) -> Result<(), PushError> {
        check_x(x)?;
        let position = self.markers.partition_point(|marker| marker.x <= x);
        Arc::make_mut(&mut self.markers).insert(position, Marker { x, text: text.into() });
        self.annotations_revision = Generation::new();
        Ok(())
    }

    /// The markers with `from <= x <= to`, in order of x.
    pub fn markers(&self, from: f64, to: f64) -> impl DoubleEndedIterator<Item = &Marker> + ExactSizeIterator {
        let start = self.markers.partition_point(|marker| marker.x < from);
        let end = self.markers.partition_point(|marker| marker.x <= to);
        self.markers.range(start..end.max(start))
    }

    /// Appends a point to the extra line called `name`: a heap size, for example. Extra lines are
    /// drawn over the bands and count towards no total.
    pub fn push_line(&mut self, name: &str, x: f64, cost: f64) -> Result<(), PushError> {
        self.change_line(name, |line| line.push(x, [(name, cost)]))
    }

    /// Like [`push_line`](Self::push_line), for many points `(x, cost)` in any order.
    pub fn extend_line(&mut self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Result<(), PushError> {
        let mut points: Vec<_> = points.into_iter().collect();
        points.iter().try_for_each(|&(x, cost)| check_x(x).and_then(|()| check_cost(name, cost)))?;
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.change_line(name, |line| {
            let mut late = LateSamples::default();
            points.into_iter().try_for_each(|(x, cost)| line.push_named(x, [(name, cost)], Some(&mut late)))?;
            line.insert(&mut late)
        })
    }

    /// Declares a [gap](Self::push_gap) in the extra line called `name`.
    pub fn push_line_gap(&mut self, name: &str) {
        self.lines.iter_mut().filter(|line| line.meta.title == name).for_each(Self::push_gap);
    }

    fn change_line(
        &mut self,
        name: &str,
        change: impl FnOnce(&mut Self) -> Result<(), PushError>,
    ) -> Result<(), PushError> {
        if let Some(line) = self.lines.iter_mut().find(|line| line.meta.title == name) {
            change(line)?;
        } else {
            let mut line = Self::new().with_title(name).with_retention(self.retention);
            line.reorder_window = self.reorder_window;
            line.set_max_interval(self.store.max_interval());
            change(&mut line)?;
            if !line.is_empty() {
                self.drop_expired_annotations();
                let mut is_used = vec![false; self.lines.len() + 1];
                self.lines
                    .iter()
                    .for_each(|other| is_used.get_mut(other.line_slot).into_iter().for_each(|it| *it = true));
                line.line_slot = is_used.iter().position(|is_used| !is_used).unwrap_or_default();
                self.lines.push(line);
            }
        }
        self.annotations_revision = Generation::new();
        Ok(())
    }

    /// The extra lines. Each is a profile of one centre, whose name is also its title.
    pub fn lines(&self) -> &[Profile] {
        &self.lines
    }

    /// Flags the sample at `index` as estimated rather than measured. Graphs draw estimated samples
    /// paler. Flag samples in ascending order of index.
    pub fn mark_estimated(&mut self, index: usize) {
        let ranges = Arc::make_mut(&mut self.estimated);
        match ranges.last_mut() {
            Some(last) if last.end >= index => last.end = last.end.max(index + 1),
            _ => ranges.push(index..index + 1),
        }
        self.annotations_revision = Generation::new();
    }

    /// The runs of [estimated](Self::mark_estimated) samples, as ascending ranges of indices.
    pub fn estimated_ranges(&self) -> &[Range<usize>] {
        &self.estimated
    }

    /// Whether the sample at `index` is [estimated](Self::mark_estimated).
    pub fn is_estimated(&self, index: usize) -> bool {
        let position = self.estimated.partition_point(|range| range.end <= index);
        self.estimated.get(position).is_some_and(|range| range.contains(&index))
    }

    #[cfg(feature = "formats")]
    pub(crate) fn clear_estimated_ranges(&mut self) {
        (self.estimated, self.annotations_revision) = Default::default();
    }

    pub(super) fn clear_annotations(&mut self) {
        (self.markers, self.lines, self.estimated, self.annotations_revision) = Default::default();
    }

    /// Drops the markers before `x`, and the lines that end before it.
    pub(super) fn drop_annotations_before(&mut self, x: f64) {
        let (marker_count, line_count) = (self.markers.partition_point(|marker| marker.x < x), self.lines.len());
        self.lines.retain(|line| line.store.last_x().is_some_and(|last| last >= x));
        if marker_count > 0 {
            Arc::make_mut(&mut self.markers).drain(..marker_count);
        }
        if marker_count > 0 || self.lines.len() < line_count {
            self.annotations_revision = Generation::new();
        }
    }

    /// Copies everything but the samples and centres from `source`, with only the lines whose name
    /// satisfies `keep_line`. Allocates only for what has changed.
    pub(crate) fn copy_metadata(&mut self, source: &Self, keep_line: impl Fn(&str) -> bool) {
        (self.is_loading, self.has_run_peaks) = (source.is_loading, source.has_run_peaks);
        if self.meta != source.meta {
            self.meta = source.meta.clone();
        }
        if (&self.limits, &self.secondary_axis) != (&source.limits, &source.secondary_axis) {
            (self.limits, self.secondary_axis) = (source.limits.clone(), source.secondary_axis.clone());
        }
        if self.annotations_revision != source.annotations_revision {
            self.annotations_revision = source.annotations_revision;
            (self.markers, self.estimated) = (source.markers.clone(), source.estimated.clone());
            self.lines = source.lines.iter().filter(|line| keep_line(&line.meta.title)).cloned().collect();
        }
        if self.retention != source.retention {
            self.retention = source.retention;
        }
    }
}
