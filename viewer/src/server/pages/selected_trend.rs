//! A scenario applied to a range of runs.

use costgraph_core::{
    Profile, Style, View,
    analysis::{Change, compute_run_totals},
    document::SelectedProfile,
    export::Export,
    stacks::Selection,
};

use super::context::{PageContext, apply_default_fold};
use crate::server::store::Run;

pub struct SelectedTrend {
    pub profile: Profile,
    /// Oldest first. Runs that cannot be read have none.
    pub columns: Vec<TrendColumn>,
    /// Problems with the runs or the selection. They begin with `errors`.
    pub warnings: Vec<String>,
    /// A message for each run that is left out or incomplete.
    pub errors: Vec<String>,
}

pub struct TrendColumn {
    pub run_name: String,
    pub total: f64,
}

impl TrendColumn {
    pub fn compare_with(&self, earlier: &Self) -> Change {
        Change { before: earlier.total, after: self.total }
    }
}

impl SelectedTrend {
    /// The error is a message for the page.
    pub fn load(context: &PageContext<'_>, runs: &[Run], selection: &Selection) -> Result<Self, String> {
        let selection = apply_default_fold(&context.resolve_clock(selection));
        let trend = context.state.documents.load_trend(runs, &context.snapshot.board.input)?;
        let mut selected = SelectedProfile::new(selection);
        let profile = selected.update(&trend.document).map_err(|error| error.to_string())?.clone();
        // The x of a column is its index in `run_paths`.
        let totals = compute_run_totals(&profile, profile.indices());
        let columns = profile.samples(profile.indices()).zip(totals).filter_map(|(sample, total)| {
            Some(TrendColumn { run_name: trend.run_paths.get(sample.x as usize)?.clone(), total })
        });
        let (warnings, errors) = (selected.collect_warnings(&trend.document), trend.errors.clone());
        Ok(Self { columns: columns.collect(), warnings, errors, profile })
    }

    pub fn format_total(&self, column: &TrendColumn) -> String {
        self.profile.meta.y_unit.display(column.total).to_string()
    }

    pub fn to_export(&self, style: &Style, [width, height]: [u32; 2]) -> Export<'_> {
        Export::new(&self.profile, View::new()).with_style(style.clone()).with_size(width, height)
    }
}
