//! From a profile and a view to a picture, for any back end.

mod annotations;
mod arrangement;
mod axes;
mod axis;
mod background;
pub(crate) mod band_labels;
mod bands;
mod camera;
mod context;
mod display_list;
pub(crate) mod easing;
mod fit;
mod hit;
mod inputs;
pub(crate) mod legend;
mod lines;
mod mask;
mod overlays;
mod ranking;
mod regions;
pub(crate) mod settings;
#[cfg(test)]
mod tests;
mod ticks;
mod title;
pub(crate) mod tooltip;

use std::time::Duration;

pub use axis::{XAxis, YAxis};
pub use display_list::{DisplayList, Font, Layer, Shape, Text, TextMeasurer};
pub(crate) use display_list::{DisplayListBuilder, TextRun};
pub use hit::{Hit, LineHit};
pub use settings::SettingError;

use crate::{
    AxisStyle, CentreId, Color, Interval, Mode, Point, Profile, Rect, Scale, Style, Unit, View, Viewport,
    columns::{Grid, Join, Series},
    profile::Side,
};
use context::{FrameContext, FrameGeometry, SourceActivity};
use regions::{Margins, Regions, grow_margin};

/// The fraction of the plot's height that is left free above the data.
const HEADROOM: f64 = 0.04;
/// Larger than any target, and small enough for arithmetic in subpixels.
const MAX_COORDINATE: f32 = 60_000.0;
/// How often a graph checks whether its background work is complete.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The position of everything in a graph. It is independent of the back end, which draws the lower
/// layer of the [display list](Self::display_list), then each [series](Self::series), then the other layers.
///
/// Keep one for each graph and [`update`](Self::update) it for each frame, because it holds the order
/// of the bands and the state of animations. Hosts use it to position overlays:
///
/// ```
/// # fn overlay(layout: &costgraph_core::Layout) {
/// let (x, y) = (layout.x_axis().pixel(2.5), layout.y_axis().pixel(4.0e6));
/// # }
/// ```
#[derive(Debug, Default)]
pub struct Layout {
    geometry: FrameGeometry,
    arrangement: arrangement::Arrangement,
    lines: Vec<lines::ExtraLine>,
    x_camera: camera::XCamera,
    /// For the primary and the secondary axis.
    y_cameras: [camera::YCamera; 2],
    margins: Margins,
    /// What the title line reports.
    activity: Option<SourceActivity>,
    display_list: DisplayList,
    annotations: annotations::Annotations,
    inputs: Option<inputs::LayoutInputs>,
}

impl Layout {
    /// An empty layout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lays out a frame. Once warm, it allocates only for new samples and centres. After an error the
    /// layout is empty.
    pub fn update(
        &mut self,
        profile: &Profile,
        view: &View,
        style: &Style,
        viewport: Viewport,
        measurer: &mut dyn TextMeasurer,
    ) -> Result<(), SettingError> {
        self.display_list.clear();
        self.annotations.clear();
        self.geometry = FrameGeometry::default();
        let keeps_margins = self.inputs.as_ref().is_some_and(|inputs| inputs.has_same_frame(view, style, viewport));
        self.update_data(profile, view, style, viewport).inspect_err(|_| self.inputs = None)?;

        let (scale_factor, bounds) = (viewport.scale_factor, compute_bounds(viewport));
        if !(keeps_margins && self.arrangement.bands.has_grown && view.time.is_some()) {
            self.margins = Margins::default();
        }
        let mut list = std::mem::take(&mut self.display_list);
        let mut builder = DisplayListBuilder::new(&mut list, measurer, style, scale_factor);
        builder.fill_rect(Layer::Under, bounds, 0.0, style.backdrop);
        let regions = Regions::new(&mut builder, bounds, profile, &self.arrangement.bands, style, &mut self.margins);
        self.geometry = FrameGeometry { bounds, scale_factor, mode: view.mode, ..FrameGeometry::default() };
        self.update_axes(&mut builder, profile, view, style, &regions);
        self.activity = self.find_activity(profile, view, style).filter(|_| regions.title.is_some());
        if !self.geometry.plot.is_empty() && !style.bare {
            let (shown, x_range) = (self.arrangement.mask.apply(profile), self.geometry.x_axis.range());
            let frame = FrameContext {
                source: profile,
                shown,
                samples: shown.range(x_range.from, x_range.to),
                lines: &self.lines,
                view,
                style,
                bands: &self.arrangement.bands,
                geometry: &self.geometry,
                has_axes: regions.has_axes,
            };
            self.annotations.draw(&mut builder, &frame, &regions, self.activity, &mut self.x_camera.link);
        }
        self.display_list = list;
        Ok(())
    }

    /// Prepares, in the background, to lay out `profile` instead of the current one. Returns the delay until
    /// the next call, or `None` once it is ready, which a small profile is at once.
    ///
    /// The first [`update`](Self::update) with another profile sorts its centres and masks the hidden ones, in time
    /// that grows with the profile. A host that keeps drawing the previous profile until this returns `None` has no
    /// such slow frame. The same holds for each snapshot of a profile that is [loading](Profile::is_loading).
    pub fn preload(&mut self, profile: &Profile, view: &View, style: &Style) -> Option<Duration> {
        (!self.arrangement.preload(profile, view, style)).then_some(POLL_INTERVAL)
    }

    /// Validates the settings, and brings the bands, lines and mask up to date.
    fn update_data(
        &mut self,
        profile: &Profile,
        view: &View,
        style: &Style,
        viewport: Viewport,
    ) -> Result<(), SettingError> {
        settings::validate(profile, view, style, viewport)?;
        // Only an animated graph has an earlier picture to show meanwhile.
        let can_defer = view.time.is_some() && self.inputs.as_ref().is_some_and(inputs::LayoutInputs::is_animated);
        match &mut self.inputs {
            Some(inputs) => inputs.update(profile, view, style, viewport),
            None => self.inputs = Some(inputs::LayoutInputs::new(profile, view, style, viewport)),
        }
        if self.arrangement.update(profile, view, style, can_defer)? {
            self.x_camera.reset();
            self.y_cameras.iter_mut().for_each(camera::YCamera::reset);
        }
        lines::update(&mut self.lines, profile, view, style)
    }

    /// Decides the ranges of the axes, and the plot that their labels leave.
    fn update_axes(
        &mut self,
        builder: &mut DisplayListBuilder<'_>,
        profile: &Profile,
        view: &View,
        style: &Style,
        regions: &Regions,
    ) {
        let (shown, mut plot) = (self.arrangement.mask.apply(profile), regions.plot);
        let x_range = self.x_camera.update(profile, view, style.live_mark);
        // The newest sample is fitted from the moment it starts to scroll in.
        let fitted_to = if view.span.follows() { x_range.to.max(self.x_camera.extent.to) } else { x_range.to };
        let primary = fit::FitInput {
            shown: Some(shown),
            source: profile,
            lines: &self.lines,
            has_limits: !style.bare,
            view,
            x_range: Interval::new(x_range.from, fitted_to),
        };
        let headroom = if style.bare && view.mode != Mode::Lines { 0.0 } else { HEADROOM };
        let mut fit_axis = |index: usize, input: fit::FitInput<'_>, unit: &Unit, axis_style: &AxisStyle| {
            let link = view.scale_link.as_ref().filter(|_| index == 0);
            let range = self.y_cameras[index].update(&input, link, self.arrangement.bands.has_grown, headroom);
            let axis = YAxis::new(range, input.is_log(), input.has_negative(), regions.plot);
            let labels = &mut self.annotations.y_labels[index];
            let width = if regions.has_axes {
                labels.measure(builder, &axis, unit, axis_style, regions.plot.height())
            } else {
                0.0
            };
            (axis, grow_margin(&mut self.margins.y_labels[index], width))
        };
        let (y_axis, left_margin) = match view.mode {
            Mode::Percent => fit_axis(0, primary, &Unit::Percent, &AxisStyle::default()),
            _ => fit_axis(0, primary, &profile.meta.y_unit, &style.y_axis),
        };
        let secondary = fit::FitInput { shown: None, ..primary };
        let secondary = (profile.secondary_axis.as_ref().filter(|_| !secondary.is_empty()))
            .map(|axis| fit_axis(1, secondary, &axis.unit, &style.secondary_axis));
        if secondary.is_none() {
            self.y_cameras[1].reset();
        }
        plot.left += left_margin;
        plot.right -= secondary.map_or(0.0, |(_, margin)| margin);
        self.geometry = FrameGeometry {
            plot,
            x_axis: XAxis::new(x_range, plot, Join::for_profile(shown)),
            y_axis: y_axis.with_plot(plot),
            secondary_axis: secondary.map(|(axis, _)| axis.with_plot(plot)),
            ..self.geometry
        };
    }

    fn find_activity(&self, profile: &Profile, view: &View, style: &Style) -> Option<SourceActivity> {
        // A still picture has no state to report.
        view.time?;
        match (style.live_mark && self.arrangement.bands.has_grown, view.span.follows()) {
            _ if profile.is_loading() => Some(SourceActivity::Loading),
            _ if self.arrangement.is_pending() => Some(SourceActivity::Updating),
            (false, _) => None,
            (true, false) => Some(SourceActivity::Paused),
            (true, true) if self.x_camera.is_receiving() => Some(SourceActivity::Live),
            (true, true) => Some(SourceActivity::Idle),
        }
    }

    /// Whether [`update`](Self::update) would produce the same picture for these arguments. A host that
    /// keeps the last frame's pixels can then skip the graph, which stays a member of its links.
    pub fn is_up_to_date(&self, profile: &Profile, view: &View, style: &Style, viewport: Viewport) -> bool {
        self.x_camera.link.keep_active();
        self.y_cameras[0].link.keep_active();
        self.next_frame().is_none()
            && self.inputs.as_ref().is_some_and(|inputs| inputs.matches(profile, view, style, viewport))
    }

    /// Returns `view` with the ranges of this frame fixed. Links, animation and the rolling scale all
    /// move them, so this is the view that exports the picture on screen.
    pub fn freeze(&self, view: &View) -> View {
        let Interval { from: bottom, to: top } = self.y_axis().range();
        match self.plot().is_empty() {
            true => view.clone(),
            false => View { span: self.x_axis().range().into(), scale: Scale::Fixed { bottom, top }, ..view.clone() },
        }
    }

    /// The rectangle of the whole graph.
    pub fn bounds(&self) -> Rect {
        self.geometry.bounds
    }

    /// The rectangle in which samples are drawn. It is empty if the graph is too small.
    pub fn plot(&self) -> Rect {
        self.geometry.plot
    }

    /// Maps x to pixels, and back.
    pub fn x_axis(&self) -> &XAxis {
        &self.geometry.x_axis
    }

    /// Maps costs to pixels, and back.
    pub fn y_axis(&self) -> &YAxis {
        &self.geometry.y_axis
    }

    /// The [secondary axis](Profile::secondary_axis), if a line is drawn against it.
    pub fn secondary_axis(&self) -> Option<&YAxis> {
        self.geometry.secondary_axis.as_ref()
    }

    /// The x range of the whole profile, and of any that share its time link.
    pub fn extent(&self) -> Interval {
        self.x_camera.extent
    }

    /// Physical pixels per logical point.
    pub fn scale_factor(&self) -> f32 {
        self.geometry.scale_factor
    }

    /// Whether the profile has grown since it was first drawn whole and, in an animated view, whether
    /// samples are still arriving.
    pub fn is_live(&self) -> bool {
        self.arrangement.bands.has_grown
            && (self.x_camera.is_receiving() || self.inputs.as_ref().is_some_and(|it| !it.is_animated()))
    }

    /// The sample and band under the view's pointer.
    pub fn hover(&self) -> Option<&Hit> {
        self.annotations.hover.band.as_ref()
    }

    /// The extra line under the view's pointer.
    pub fn line_hover(&self) -> Option<&LineHit> {
        self.annotations.hover.line.as_ref()
    }

    /// The centre that is highlighted, by the pointer or by the view.
    pub fn highlight(&self) -> Option<CentreId> {
        self.annotations.highlight
    }

    /// The colour of `centre` in this graph.
    pub fn color(&self, centre: CentreId) -> Option<Color> {
        let bands = &self.arrangement.bands;
        let band = *bands.by_centre.get(centre.index())? as usize;
        bands.colors.get(band).copied().filter(|_| bands.centres[band] == centre)
    }

    /// The colour of the extra line at `index` of [`Profile::lines`].
    pub fn line_color(&self, index: usize) -> Option<Color> {
        self.lines.get(index).map(|line| line.color)
    }

    /// Finds the sample and band at `point`. `profile` must be the one that was laid out.
    pub fn hit_test(&self, profile: &Profile, point: Point) -> Option<Hit> {
        let shown = self.plot().contains(point).then(|| self.arrangement.mask.apply(profile))?;
        hit::find_band(&self.geometry, shown, &self.arrangement.bands, point, &mut Default::default())
            .map(|(hit, _)| hit)
    }

    /// The name in the legend at `point`.
    pub fn legend_entry(&self, point: Point) -> Option<&str> {
        self.annotations.legend.entry_at(point)
    }

    /// How far the legend scrolls, if `point` is on it.
    pub(crate) fn legend_scroll_limit(&self, point: Point) -> Option<usize> {
        self.annotations.legend.scroll_limit(point)
    }

    /// How long after this frame the next is needed, if no sample or input comes first: zero during an
    /// animation, the time that one pixel takes while scrolling, and `None` at rest.
    pub fn next_frame(&self) -> Option<Duration> {
        match self.y_cameras.iter().any(camera::YCamera::is_moving) {
            _ if self.inputs.is_none() => None,
            true => Some(Duration::ZERO),
            false => {
                let is_live = self.activity == Some(SourceActivity::Live);
                let poll_delay = self.arrangement.is_pending().then_some(POLL_INTERVAL);
                self.x_camera.next_frame(self.plot().width(), is_live).into_iter().chain(poll_delay).min()
            }
        }
    }

    /// Everything but the bands and lines. For back ends.
    pub fn display_list(&self) -> &DisplayList {
        &self.display_list
    }

    /// What to draw in the plot, back to front: the centres, on each side of zero if they are stacked,
    /// and then each extra line. For back ends. `profile` must be the one that was laid out.
    pub fn series<'a>(&'a self, profile: &'a Profile) -> impl Iterator<Item = Series<'a>> {
        let (geometry, highlight) =
            (&self.geometry, self.highlight().map(|centre| self.arrangement.bands.band(centre)));
        let bands = geometry.band_series(self.arrangement.mask.apply(profile), &self.arrangement.bands);
        let lines = self.lines.iter().filter(|line| line.is_shown).filter_map(move |line| {
            let (profile, mapping) = (profile.lines().get(line.index)?, geometry.line_axis(line).series_mapping(None));
            Some(Series {
                profile,
                mode: Mode::Lines,
                side: Side::Positive,
                is_extra_line: true,
                grid: Grid { join: Join::Line, ..geometry.x_axis.grid() },
                quantizer: mapping.quantizer,
                zero_pixel: mapping.zero_pixel,
                row_height: mapping.row_height,
                clip: mapping.clip,
                bands: &[0],
                centres: &[],
                order: profile.run_id(),
                colors: std::slice::from_ref(&line.color),
                coloring: line.coloring,
                highlight: None,
                trees: &self.arrangement.bands.trees,
            })
        });
        let series = bands.map(move |series| Series { highlight, ..series }).chain(lines);
        (!geometry.plot.is_empty()).then_some(series).into_iter().flatten()
    }
}

/// The whole pixels of the rectangle of `viewport`, limited to [`MAX_COORDINATE`].
pub(crate) fn compute_bounds(viewport: Viewport) -> Rect {
    let max_bounds = Rect::default().grow(MAX_COORDINATE, MAX_COORDINATE);
    if viewport.rect.is_empty() { Rect::default() } else { viewport.rect.intersect(&max_bounds).round() }
}
