//! The rows of the centre list, which a job computes.

use std::sync::Arc;

use costgraph_core::{
    CentreStats, Profile, Span,
    analysis::{CentreList, SortKey},
};
use costgraph_render::EguiGraph;

use crate::window::{
    job::{Job, Priority},
    pane::{
        sample_range::{find_described_samples, get_described_span, is_in_gap},
        snapshot::{Epoch, PaneSnapshot, SampleVersion},
    },
    widgets::search::SearchQuery,
};

pub const SPARKLINE_POINT_COUNT: usize = 24;

/// The revision of the profile, and the indices of the samples that the rows describe.
type RowVersion = SampleVersion;

/// Which rows are listed, and in which order.
#[derive(Clone, PartialEq)]
pub struct RowOrder {
    pub key: SortKey,
    pub is_reversed: bool,
    pub query: SearchQuery,
}

pub struct Rows {
    /// The IDs in the rows are valid only in this profile. The graph may show a later one, so use names there.
    pub profile: Profile,
    pub list: CentreList,
    /// The rows that match the search, in display order.
    pub shown: Vec<CentreStats>,
    /// Whether each point of a sparkline is in a gap.
    pub sparkline_gaps: [bool; SPARKLINE_POINT_COUNT],
    /// One row for each extra line that matches the search. They precede `shown`.
    pub lines: Vec<Rows>,
    /// The position in `shown` of each centre, by its index.
    positions: Vec<Option<u32>>,
    version: RowVersion,
}

impl Rows {
    fn compute(profile: &Profile, version: RowVersion, order: &RowOrder, previous: Option<&Self>) -> Self {
        let (profile, mut list) = match previous.filter(|previous| previous.version == version) {
            Some(previous) => (previous.profile.clone(), previous.list.clone()),
            None => (profile.clone(), CentreList::new(profile, version.1.clone())),
        };
        list.sort(&profile, order.key);
        let matches = list.rows().iter().filter(|row| order.query.matches(profile.name(row.centre)));
        let mut shown: Vec<_> = matches.copied().collect();
        if order.is_reversed {
            shown.reverse();
        }
        let mut positions = vec![None; profile.centre_index_bound()];
        (0..).zip(&shown).for_each(|(position, row)| positions[row.centre.index()] = Some(position));

        let ends = profile.sample_x(version.1.start).zip(profile.sample_x(version.1.end.saturating_sub(1)));
        let sparkline_gaps = std::array::from_fn(|point| {
            let fraction = (point as f64 + 0.5) / SPARKLINE_POINT_COUNT as f64;
            ends.is_some_and(|(first, last)| is_in_gap(&profile, first + fraction * (last - first)))
        });
        Self { profile, list, shown, sparkline_gaps, lines: Vec::new(), positions, version }
    }

    /// Adds the rows of the extra lines of `profile`, over `span`.
    fn with_lines(mut self, profile: &Profile, span: Span, order: &RowOrder) -> Self {
        let unfiltered = RowOrder { query: SearchQuery::default(), ..order.clone() };
        let lines = profile.lines().iter().filter(|line| order.query.matches(&line.meta.title)).map(|line| {
            let mut rows = Self::compute(line, (line.revision(), span.samples(line)), &unfiltered, None);
            let axis = profile.secondary_axis.as_ref().filter(|axis| axis.line_names.contains(&line.meta.title));
            rows.profile.meta.x_unit.clone_from(&profile.meta.x_unit);
            rows.profile.meta.y_unit.clone_from(axis.map_or(&profile.meta.y_unit, |axis| &axis.unit));
            rows
        });
        self.lines = lines.filter(|rows| !rows.shown.is_empty()).collect();
        self
    }

    /// The position in the table of the centre called `name`.
    pub fn find_position(&self, name: &str) -> Option<usize> {
        self.positions[self.profile.find(name)?.index()].map(|position| self.lines.len() + position as usize)
    }
}

/// Computes the rows for the range of a graph.
pub struct RowJob(pub Job<(Epoch, Span, RowOrder), (RowVersion, usize), Rows>);

impl Default for RowJob {
    fn default() -> Self {
        Self(Job::new("centre list", Priority::Low))
    }
}

impl RowJob {
    /// Returns whether new rows have arrived.
    pub fn update(
        &mut self,
        ctx: &egui::Context,
        snapshot: &Arc<PaneSnapshot>,
        graph: &EguiGraph,
        order: RowOrder,
    ) -> bool {
        let version = (snapshot.profile.revision(), find_described_samples(graph, &snapshot.profile));
        let (request, snapshot) = ((snapshot.epoch(), get_described_span(graph), order), snapshot.clone());
        let line_point_count = snapshot.profile.lines().iter().map(|line| line.indices().end).sum();
        self.0.update(ctx, &request, (version.clone(), line_point_count), move |(_, span, order), previous| {
            Rows::compute(&snapshot.profile, version, &order, previous).with_lines(&snapshot.profile, span, &order)
        })
    }
}

#[cfg(test)]
mod tests {
    use costgraph_core::Retention;

    use super::*;

    fn compute_rows(profile: &Profile) -> Rows {
        let order = RowOrder { key: SortKey::Name, is_reversed: false, query: SearchQuery::default() };
        Rows::compute(profile, (profile.revision(), profile.indices()), &order, None)
    }

    #[test]
    fn rows_keep_their_names_when_retention_drops_and_reuses_ids() {
        let mut profile = Profile::new().with_retention(Retention::Samples(100));
        let mut history = Vec::new();
        for x in 1..=5000 {
            profile.push(f64::from(x), [(format!("{x:04}").as_str(), f64::from(x))]).unwrap();
            history.extend((x % 1000 == 0).then(|| compute_rows(&profile)));
        }
        assert!(profile.centre_index_bound() < 5000 && history[4].find_position("1000").is_none());
        for rows in history {
            assert_eq!(rows.shown.len(), rows.profile.len());
            for (position, row) in rows.shown.iter().enumerate() {
                let name = rows.profile.name(row.centre);
                assert_eq!((name.parse(), rows.find_position(name)), (Ok(row.max), Some(position)));
            }
        }
    }

    #[test]
    fn sparkline_omits_the_points_in_a_gap() {
        let mut profile = Profile::new();
        profile.set_max_interval(Some(2.0));
        (0..=6).chain(12..=24).for_each(|x| profile.push(f64::from(x), [("sent", -1.0)]).unwrap());
        assert_eq!(compute_rows(&profile).sparkline_gaps, std::array::from_fn(|point| (6..12).contains(&point)));
    }
}
