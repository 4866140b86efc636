//! Draws one centre, or the total, of all runs in one graph.

use costgraph_core::{
    ColorMap, Derived, Fate, Kind, Mode, Profile, Style, View,
    analysis::{CompareError, RunSeries, Statistic, across_runs},
    document::{SelectedProfile, align_selections},
};
use costgraph_render::EguiRenderer;
use egui::Ui;

use super::runs::{ComparedRun, RunKey};
use crate::window::{
    job::{Job, Priority},
    pane::{Plot, SampleVersion},
    widgets::{empty_state, outdated_mark},
};

/// The centre, the statistic, and the name and key of each run.
type OverlayRequest = (Option<String>, Statistic, Vec<(String, RunKey)>);

pub struct RunOverlay {
    plot: Plot,
    job: Job<OverlayRequest, Vec<SampleVersion>, anyhow::Result<Profile>>,
    /// Whether each run is drawn as a column instead of a line.
    has_columns: bool,
}

impl RunOverlay {
    pub fn new(renderer: &EguiRenderer, style: &Style) -> Self {
        // Use a separate colour map, so that run names do not consume the colours of centres.
        let style = Style { colors: ColorMap::new(), line_width: 2.0, ..style.clone() };
        let plot = Plot::new(renderer, View::new().with_mode(Mode::Lines), style);
        Self { plot, job: Job::new("run overlay", Priority::Low), has_columns: false }
    }

    /// Fills `ui`. With no `centre`, it draws the total that `statistic` compares.
    pub fn show(&mut self, ui: &mut Ui, runs: &[ComparedRun], centre: Option<&str>, statistic: Statistic) {
        let request =
            (centre.map(String::from), statistic, runs.iter().map(|run| (run.name.clone(), run.key())).collect());
        let (versions, runs) = (runs.iter().map(|run| run.snapshot.sample_version()).collect(), runs.to_vec());
        self.job.update(ui.ctx(), &request, versions, move |(centre, statistic, _), _| {
            overlay_runs(&runs, centre.as_deref(), statistic)
        });
        self.plot.begin_frame();
        outdated_mark::show(ui, self.job.is_outdated(), |ui| match self.job.output().map(|output| &**output) {
            None => {}
            Some(Ok(profile)) => {
                if std::mem::replace(&mut self.has_columns, profile.meta.kind == Kind::Runs) != self.has_columns {
                    self.plot.graph.controller.view.mode = if self.has_columns { Mode::Stacked } else { Mode::Lines };
                }
                self.plot.show(ui, profile);
            }
            Some(Err(error)) => empty_state::show(ui, "These runs do not fit one graph", &error.to_string(), |_| ()),
        });
        self.plot.end_frame(ui.ctx());
    }
}

fn overlay_runs(runs: &[ComparedRun], centre: Option<&str>, statistic: Statistic) -> anyhow::Result<Profile> {
    let mut profiles = Vec::new();
    for (run, selection) in
        runs.iter().zip(align_selections(&runs.iter().map(ComparedRun::inputs).collect::<Vec<_>>())?)
    {
        // A pane's own profile can be reused unless it shows another metric than the first run.
        let profile = match selection == run.snapshot.selection {
            true => run.snapshot.profile.clone(),
            false => SelectedProfile::new(selection).update(&run.snapshot.document)?.clone(),
        };
        profiles.push((run.name.as_str(), profile));
    }
    let mut profile = combine_runs(&profiles, centre, statistic)?;
    (profile.meta.title, profile.meta.subtitle) = (centre.unwrap_or("Total").into(), format!("in {} runs", runs.len()));
    Ok(profile)
}

/// Like [`across_runs`], but a run that does not cover the whole x range becomes an extra line. A centre
/// has a cost in every sample and so would drop to 0, whereas an extra line has its own x values and gaps.
fn combine_runs(runs: &[(&str, Profile)], centre: Option<&str>, statistic: Statistic) -> Result<Profile, CompareError> {
    let series: Vec<_> = runs.iter().map(|(_, run)| RunSeries::new(run, centre, statistic)).collect();
    let named_series: Vec<_> = runs.iter().map(|&(name, _)| name).zip(&series).collect();
    let combined = across_runs(&named_series)?;
    if combined.meta.kind == Kind::Runs {
        return Ok(combined);
    }
    let mut partial_runs = Vec::new();
    for (name, series) in named_series {
        let stretches = series.list_stretches();
        if stretches.len() != 1 || Some(stretches[0]) != combined.extent() {
            partial_runs.push((name, stretches));
        }
    }
    let is_partial = |name: &str| partial_runs.iter().any(|&(partial_name, _)| partial_name == name);
    let mut derived = Derived::new();
    derived.update(&combined, |name| if is_partial(name) { Fate::Drop } else { Fate::Keep });
    let mut profile = derived.into_profile();
    for (name, stretches) in partial_runs {
        let Some(centre) = combined.find(name) else { continue };
        for (from, to) in stretches {
            profile.push_line_gap(name);
            for sample in combined.samples(combined.range(from, to)) {
                profile.push_line(name, sample.x, sample.cost(centre))?;
            }
        }
    }
    Ok(profile)
}

#[cfg(test)]
mod tests {
    use costgraph_core::Unit;

    use super::*;

    fn create_run(xs: impl IntoIterator<Item = u32>) -> Profile {
        let mut profile = Profile::new();
        xs.into_iter().for_each(|x| profile.push(f64::from(x), [("Map", 5.0)]).unwrap());
        profile
    }

    #[test]
    fn a_reduced_run_starts_at_its_first_sample() {
        let mut run = Profile::new();
        (0..20_000).for_each(|x| run.push(f64::from(x), [("Map", f64::from((x + 1) % 3))]).unwrap());
        let profile = combine_runs(&[("long", run)], None, Statistic::Peak).unwrap();
        assert_eq!((profile.extent(), profile.lines().len()), (Some((0.0, 19_999.0)), 0));
    }

    #[test]
    fn line_of_every_shorter_run_ends_at_its_last_sample() {
        let names: Vec<_> = (1..=12).map(|sample_count| format!("{sample_count} samples")).collect();
        let runs: Vec<_> = (1..).zip(&names).map(|(count, name)| (name.as_str(), create_run(0..count))).collect();
        let profile = combine_runs(&runs, None, Statistic::Peak).unwrap();
        let lines: Vec<_> = profile.lines().iter().map(|line| (line.meta.title.clone(), line.len())).collect();
        assert_eq!(lines, names.iter().cloned().zip(1..12).collect::<Vec<_>>());
        assert_eq!((profile.centre_count(), profile.len(), profile.totals(profile.indices()).sum), (1, 12, 60.0));
    }

    #[test]
    fn line_starts_with_its_run_and_keeps_its_gaps_and_the_common_unit() {
        let mut late = create_run([2, 3, 6, 7]).with_units(Unit::Seconds, Unit::Milliseconds);
        late.set_max_interval(Some(2.0));
        let whole = create_run(0..8).with_units(Unit::Seconds, Unit::Seconds);
        let profile = combine_runs(&[("whole", whole), ("late", late)], Some("Map"), Statistic::Peak).unwrap();
        let [line] = profile.lines() else { panic!("expected one extra line") };
        let points = line.indices().map(|index| (line.sample_x(index).unwrap(), line.follows_gap(index)));
        assert_eq!(points.collect::<Vec<_>>(), [(2.0, false), (3.0, false), (6.0, true), (7.0, false)]);
        assert!((profile.last().unwrap().total / line.last().unwrap().total - 1000.0).abs() < 1e-6);
    }
}
