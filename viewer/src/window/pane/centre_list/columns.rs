//! The columns of the centre list.

use costgraph_core::{
    CentreStats, Kind, Meta,
    analysis::{LIKELY_LEAK_SCORE, SortKey, select_peak},
};
use egui::{Color32, Rect, Stroke, Ui, pos2, vec2};

use super::rows::{Rows, SPARKLINE_POINT_COUNT};
use crate::{
    board::ListColumn,
    window::widgets::{area, table},
};

impl ListColumn {
    /// From left to right.
    pub(super) const ALL: [Self; 7] =
        [Self::Name, Self::Trend, Self::Total, Self::Share, Self::Peak, Self::Growth, Self::Leak];
    /// The value columns of a profile with one sample, which has no trend, from right to left.
    pub(super) const SINGLE_SAMPLE: [Self; 2] = [Self::Share, Self::Total];
    /// The order in which columns are given space in a narrow list.
    const BY_PRIORITY: [Self; 6] = [Self::Trend, Self::Peak, Self::Leak, Self::Share, Self::Growth, Self::Total];

    /// The value columns that fit in `width`, from right to left. `sorted` is always included.
    pub(super) fn select_fitting(mut width: f32, sorted: Self) -> Vec<Self> {
        let others = Self::BY_PRIORITY.into_iter().filter(|&column| column != sorted);
        width -= sorted.width();
        let fit: Vec<_> = (others.take_while(|column| {
            width -= column.width();
            width >= 0.0
        }))
        .collect();
        Self::ALL[1..].iter().rev().copied().filter(|column| *column == sorted || fit.contains(column)).collect()
    }

    pub(super) fn width(self) -> f32 {
        match self {
            Self::Name => 0.0,
            Self::Trend => 54.0,
            Self::Total => 76.0,
            Self::Share => 50.0,
            Self::Peak => 62.0,
            Self::Growth => 70.0,
            Self::Leak => 42.0,
        }
    }

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Name => "Centre",
            Self::Trend => "Trend",
            Self::Total => "Total",
            Self::Share => "Share",
            Self::Peak => "Peak",
            Self::Growth => "Growth",
            Self::Leak => "Leak",
        }
    }

    /// The title above the values of a profile with `meta`. See [`RowCells::format_total`].
    pub(super) fn get_heading(self, meta: &Meta) -> &'static str {
        if self == Self::Total && meta.kind == Kind::Levels && meta.x_unit.seconds().is_none() {
            "Mean"
        } else {
            self.title()
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Name => "Click a swatch to hide its centre. Right-click a row for more.",
            Self::Trend => "The cost through the range in view, against its own peak. Sorts by growth.",
            Self::Total => "The area of the band in view, the sum of its costs, or its mean if x is not a time.",
            Self::Share => "The share of all centres' totals.",
            Self::Peak => "The cost in view that is farthest from zero.",
            Self::Growth => "How far the best-fitting line rises across the range in view.",
            Self::Leak => "How steadily it grows across the range in view, from 0 to 100, whatever its size.",
        }
    }

    pub(super) fn sort_key(self) -> SortKey {
        match self {
            Self::Name => SortKey::Name,
            Self::Total | Self::Share => SortKey::Size,
            Self::Peak => SortKey::Peak,
            Self::Trend | Self::Growth => SortKey::Growth,
            Self::Leak => SortKey::Leak,
        }
    }
}

/// The data for the cells of one row.
pub struct RowCells<'a> {
    pub rows: &'a Rows,
    pub stats: &'a CentreStats,
    pub band_color: Color32,
}

impl RowCells<'_> {
    pub fn paint(&self, ui: &Ui, column: ListColumn, cell: Rect, text_color: Color32) {
        let (list, stats, unit) = (&self.rows.list, self.stats, &self.rows.profile.meta.y_unit);
        let faint = ui.visuals().weak_text_color().gamma_multiply(0.55);
        let (text, text_color) = match column {
            ListColumn::Name => return,
            ListColumn::Trend => return self.paint_sparkline(ui, cell),
            ListColumn::Total => (self.format_total(), text_color),
            ListColumn::Share => match 100.0 * list.share(stats) {
                share @ (0.0 | 0.05..) => (format!("{share:.1}%"), text_color),
                _ => ("<0.1%".into(), text_color),
            },
            ListColumn::Peak => (unit.display(select_peak(stats.min, stats.max)).to_string(), text_color),
            ListColumn::Growth => match list.compute_rise(stats) {
                0.0 => ("–".into(), faint),
                rise => (format!("{}{}", if rise > 0.0 { "+" } else { "−" }, unit.display(rise.abs())), text_color),
            },
            ListColumn::Leak => match list.compute_leak_score(stats.centre) {
                ..0.005 => ("–".into(), faint),
                leak => (
                    format!("{:.0}", 100.0 * leak),
                    if leak >= LIKELY_LEAK_SCORE { ui.visuals().error_fg_color } else { text_color },
                ),
            },
        };
        table::paint_value(ui, cell, text.replacen('-', "−", usize::from(text.starts_with('-'))), text_color);
    }

    /// An integral over time is in the cost unit times seconds. Over any other x it has no useful unit, so it is
    /// shown as a mean.
    fn format_total(&self) -> String {
        let Meta { kind, x_unit, y_unit, .. } = &self.rows.profile.meta;
        match x_unit.seconds() {
            _ if *kind != Kind::Levels || self.rows.list.length() == 0.0 => y_unit.display(self.stats.sum).to_string(),
            Some(seconds) => format!("{}·s", y_unit.display(self.stats.integral * seconds)),
            None => y_unit.display(self.stats.integral / self.rows.list.length()).to_string(),
        }
    }

    fn paint_sparkline(&self, ui: &Ui, cell: Rect) {
        let rect = Rect::from_min_max(cell.min + vec2(8.0, 4.0), cell.max - vec2(0.0, 4.0));
        let heights = self.rows.list.compute_sparkline(self.stats.centre, SPARKLINE_POINT_COUNT);
        let bottom = heights.iter().copied().fold(0.0, f32::min);
        let top = heights.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let to_y = |height: f32| rect.bottom() - rect.height() * (height - bottom) / (top - bottom);
        let step = rect.width() / (SPARKLINE_POINT_COUNT - 1) as f32;
        let points: Vec<_> = (heights.iter().zip(self.rows.sparkline_gaps).enumerate())
            .map(|(index, (&height, is_gap))| (!is_gap).then(|| pos2(rect.left() + step * index as f32, to_y(height))))
            .collect();
        let (fill, stroke) = (self.band_color.gamma_multiply(0.25), Stroke::new(1.2, self.band_color));
        for segment in points.split(Option::is_none).filter(|segment| !segment.is_empty()) {
            area::paint(ui.painter(), segment.iter().flatten().copied().collect(), to_y(0.0), fill, stroke);
        }
    }
}
