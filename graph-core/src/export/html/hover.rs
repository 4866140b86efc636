//! The tooltip data of an HTML report, for every sample that is drawn.
//!
//! The browser does the hit testing, so the only geometry is each sample's x. Values are formatted here, and each
//! distinct string is stored once.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::{
    AxisStyle, Kind, Layout, Mode, Profile, Style, Unit,
    columns::{Join, SampleInterpolation, Series},
};

/// Only the largest centres of a sample are included. No plot is tall enough to point at more.
const MAX_CENTRES_PER_SAMPLE: usize = 250;

#[derive(Default)]
struct StringTable {
    list: Vec<String>,
    indices: HashMap<String, usize>,
}

impl StringTable {
    fn intern(&mut self, text: String) -> usize {
        *self.indices.entry(text).or_insert_with_key(|text| {
            self.list.push(text.clone());
            self.list.len() - 1
        })
    }
}

/// The `Sample` type of `report.js`.
type SampleData = ([f32; 3], usize, Vec<(&'static str, usize)>, Option<Vec<u32>>, Vec<usize>);

struct TooltipBuilder<'a> {
    layout: &'a Layout,
    profile: &'a Profile,
    style: &'a Style,
    texts: StringTable,
    band_names: BTreeMap<u32, &'a str>,
}

/// Serializes the `Plot` type of `report.js`.
pub fn serialize_tooltip_data(layout: &Layout, profile: &Profile, style: &Style) -> serde_json::Result<String> {
    let mut builder =
        TooltipBuilder { layout, profile, style, texts: StringTable::default(), band_names: BTreeMap::new() };
    let (mut stacks, mut lines) = (Vec::new(), Vec::new());
    for series in layout.series(profile) {
        if series.is_extra_line {
            lines.push((&series.profile.meta.title, series.colors[0].to_string(), builder.list_line_points(&series)));
        } else {
            stacks.push((series.clip.bottom, builder.list_samples(&series)));
        }
    }
    if stacks.is_empty() {
        return Ok("null".into());
    }
    let plot = layout.plot();
    let bounds = [plot.left, plot.top, plot.right, plot.bottom];
    serde_json::to_string(&(bounds, builder.texts.list, builder.band_names, stacks, lines))
}

impl TooltipBuilder<'_> {
    /// Returns the index of each sample that `series` draws, with the pixel x of its left, middle and right.
    fn list_drawn_samples(&self, series: &Series<'_>) -> Vec<(usize, [f32; 3])> {
        let axis = self.layout.x_axis();
        let indices = series.stacked_points(axis.columns()).map(|point| point.map(SampleInterpolation::nearest));
        let columns: Vec<_> = axis.columns().zip(indices).collect();
        let locate_run = |run: &[(i64, Option<usize>)]| {
            let index = run[0].1?;
            let [left, right] =
                [run[0].0, run[run.len() - 1].0 + 1].map(|column| axis.pixel(series.grid.x(column, 0.0)));
            let is_point = series.grid.join == Join::Line;
            let middle = if is_point { axis.pixel(series.profile.sample_x(index)?) } else { left.midpoint(right) };
            Some((index, [left, middle, right].map(|pixel| (pixel * 10.0).round() / 10.0)))
        };
        columns.chunk_by(|a, b| a.1 == b.1).filter_map(locate_run).collect()
    }

    fn list_samples(&mut self, series: &Series<'_>) -> Vec<SampleData> {
        let (profile, style) = (self.profile, self.style);
        let is_drawn =
            |cost: f64| if series.mode == Mode::Lines { cost != 0.0 } else { series.side.magnitude(cost) > 0.0 };
        let (mut samples, mut previous_bands) = (Vec::new(), None);
        for (index, xs) in self.list_drawn_samples(series) {
            let Some(sample) = series.profile.sample(index) else { continue };
            let mut costs: Vec<_> = sample.iter().filter(|&(_, cost)| is_drawn(cost)).collect();
            if costs.len() > MAX_CENTRES_PER_SAMPLE {
                costs.select_nth_unstable_by(MAX_CENTRES_PER_SAMPLE, |a, b| {
                    b.1.abs().total_cmp(&a.1.abs()).then(a.0.cmp(&b.0))
                });
                costs.truncate(MAX_CENTRES_PER_SAMPLE);
            }
            costs.sort_unstable_by_key(|(centre, _)| series.bands[centre.index()]);
            let bands: Vec<_> = costs.iter().map(|(centre, _)| series.bands[centre.index()]).collect();
            self.band_names.extend(bands.iter().copied().zip(costs.iter().map(|&(centre, _)| profile.name(centre))));

            let mut intern_cost = |cost| self.intern_value(cost, &profile.meta.y_unit, &style.y_axis);
            let cost_indices = costs.iter().map(|&(_, cost)| intern_cost(cost)).collect();
            let mut totals = match sample.negative_total < 0.0 {
                true => {
                    vec![("above zero", intern_cost(sample.total)), ("below zero", intern_cost(sample.negative_total))]
                }
                false => vec![("total", intern_cost(sample.total))],
            };
            if profile.is_estimated(index) {
                totals.push(("estimated", self.texts.intern(String::new())));
            }
            let changed_bands = (previous_bands.as_ref() != Some(&bands)).then(|| bands.clone());
            samples.push((xs, self.intern_x(sample.x), totals, changed_bands, cost_indices));
            previous_bands = Some(bands);
        }
        samples
    }

    /// Returns the `LinePoint`s of `report.js`.
    fn list_line_points(&mut self, series: &Series<'_>) -> Vec<([f32; 3], usize, usize)> {
        let (profile, style, name) = (self.profile, self.style, &series.profile.meta.title);
        let (unit, axis_style) = match profile.secondary_axis.as_ref().filter(|axis| axis.line_names.contains(name)) {
            Some(axis) => (&axis.unit, &style.secondary_axis),
            None => (&profile.meta.y_unit, &style.y_axis),
        };
        let samples = self.list_drawn_samples(series).into_iter();
        let create_point = |(index, xs)| {
            let sample = series.profile.sample(index)?;
            Some((
                xs,
                self.intern_x(sample.x),
                self.intern_value(sample.total + sample.negative_total, unit, axis_style),
            ))
        };
        samples.filter_map(create_point).collect()
    }

    fn intern_value(&mut self, value: f64, unit: &Unit, axis_style: &AxisStyle) -> usize {
        self.texts.intern(axis_style.display_tooltip(value, unit.display(value)).to_string())
    }

    fn intern_x(&mut self, x: f64) -> usize {
        let (profile, style) = (self.profile, self.style);
        self.texts.intern(match profile.markers(x, x).next() {
            Some(run) if profile.meta.kind == Kind::Runs => run.text.clone(),
            _ => {
                let default =
                    profile.axis_unit().display_in_zone(x, self.layout.x_axis().resolution(), &style.time_zone);
                style.x_axis.display_tooltip(x, default).to_string()
            }
        })
    }
}
