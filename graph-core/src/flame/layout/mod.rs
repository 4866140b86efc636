//! From a tree and a view to a picture, for any back end.

mod camera;
mod colors;
mod description;
mod frames;
mod labels;

use std::{sync::Arc, time::Duration};

use super::{FlameNode, FlameTree, FlameView};
use crate::{
    Color, Generation, Point, Rect, SettingError, Style, Viewport,
    layout::{
        DisplayList, DisplayListBuilder, Layer, TextMeasurer, band_labels::choose_text_color, compute_bounds, settings,
    },
};
use camera::Camera;
use colors::FrameColors;
use frames::{Frame, FrameWalker};

/// In ems: the margins at the sides and at the bottom, and the height of the heading without and with a title.
const SIDE_MARGIN: f32 = 1.0;
const BOTTOM_MARGIN: f32 = 0.5;
const HEADING_HEIGHTS: [f32; 2] = [2.0, 3.2];
/// In ems.
const MIN_LABELLED_WIDTH: f32 = 3.0;
/// How far a frame fades to the background if it is not highlighted or matched, or is above the zoomed one.
const DIMMING: f32 = 0.72;
const ANCESTOR_DIMMING: f32 = 0.45;

/// What a picture file says about a frame while the pointer is over it.
#[cfg(feature = "export")]
#[derive(Debug)]
pub(crate) struct FrameTooltip {
    pub rect: Rect,
    pub name: Arc<str>,
    /// Whether `name` is that of a function, and not a description of merged frames.
    pub is_function: bool,
    pub figures: Vec<(&'static str, String)>,
}

#[derive(Debug)]
struct LayoutInputs {
    tree: FlameTree,
    /// Its time is cleared.
    view: FlameView,
    style: Style,
    viewport: Viewport,
    colors_version: (Generation, u64),
}

/// The position of everything in a flame graph. A back end draws only its [display list](Self::display_list).
///
/// Keep one for each graph and [`update`](Self::update) it for each frame, because it holds the state
/// of animations.
#[derive(Debug, Default)]
pub struct FlameLayout {
    pub(super) camera: Camera,
    bounds: Rect,
    plot: Rect,
    frames: Vec<Frame>,
    colors: FrameColors,
    display_list: DisplayList,
    inputs: Option<LayoutInputs>,
}

impl FlameLayout {
    /// An empty layout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lays out a frame, in time that depends on the size of `viewport` and hardly on that of `tree`.
    /// After an error the layout is empty.
    pub fn update(
        &mut self,
        tree: &FlameTree,
        view: &FlameView,
        style: &Style,
        viewport: Viewport,
        measurer: &mut dyn TextMeasurer,
    ) -> Result<(), SettingError> {
        self.display_list.clear();
        self.frames.clear();
        (self.bounds, self.plot) = Default::default();
        let previous = self.inputs.take();
        validate(view, style, viewport)?;
        let is_new_zoom = previous.as_ref().is_some_and(|LayoutInputs { view: old, .. }| {
            (&old.zoom, old.zooms_callers, old.window) != (&view.zoom, view.zooms_callers, view.window)
        });
        if previous.as_ref().is_none_or(|previous| !Arc::ptr_eq(&previous.tree.branches, &tree.branches)) {
            self.camera.walkers.iter_mut().for_each(FrameWalker::invalidate);
        }
        if previous.is_some_and(|previous| previous.tree.focus() != tree.focus()) {
            self.camera = Camera::default();
        }
        self.inputs = Some(LayoutInputs {
            tree: tree.clone(),
            view: FlameView { time: None, ..view.clone() },
            style: style.clone(),
            viewport,
            colors_version: style.colors.content_version(),
        });

        let mut list = std::mem::take(&mut self.display_list);
        let mut builder = DisplayListBuilder::new(&mut list, measurer, style, viewport.scale_factor);
        let em = builder.em;
        self.bounds = compute_bounds(viewport);
        builder.fill_rect(Layer::Under, self.bounds, 0.0, style.backdrop);
        let heading_height = HEADING_HEIGHTS[usize::from(style.title && !tree.title().is_empty())] * em;
        let inner = self.bounds.grow(-SIDE_MARGIN * em, 0.0);
        let plot = Rect { top: inner.top + heading_height, bottom: inner.bottom - BOTTOM_MARGIN * em, ..inner }.round();
        self.plot = if style.bare { self.bounds } else { plot };
        self.camera.scale_factor = viewport.scale_factor;
        if self.plot.is_empty() {
            (self.camera, self.plot) = Default::default();
        } else {
            self.camera.update((tree, view), (self.plot, em), is_new_zoom, &mut self.frames);
            self.colors.update(&tree.branches[0].outline, style);
            self.draw(&mut builder, tree, view, style);
        }
        self.display_list = list;
        Ok(())
    }

    fn draw(&mut self, builder: &mut DisplayListBuilder<'_>, tree: &FlameTree, view: &FlameView, style: &Style) {
        let hover =
            view.pointer.filter(|_| !view.dragging).and_then(|pointer| Some((pointer, self.find_index(pointer)?)));
        self.draw_frames(builder, tree, view, style, hover.map(|(_, index)| index));
        if style.bare {
            return;
        }
        let heading = Rect { top: self.bounds.top, bottom: self.plot.top, ..self.plot };
        description::draw_heading(builder, tree, style, heading, self.colors.neutral);
        if tree.branches[0].get_total_width() == 0.0 {
            description::draw_empty_message(builder, tree, &style.theme, self.plot);
        }
        self.draw_scroll_bar(builder, style.theme.axis);
        if let Some((pointer, index)) = hover {
            let frame = &self.frames[index];
            let color = self.colors.get_color(frame, &tree.branches[frame.branch_index], style, false);
            description::draw_tooltip(builder, (tree, frame, color), &style.theme, self.bounds, pointer);
        }
    }

    fn draw_frames(
        &mut self,
        builder: &mut DisplayListBuilder<'_>,
        tree: &FlameTree,
        view: &FlameView,
        style: &Style,
        hovered_index: Option<usize>,
    ) {
        let (em, gap, theme) = (builder.em, builder.hairline_width, &style.theme);
        let is_named = |frame: &Frame, name: &str| frame.merged_slots.is_none() && tree.get_frame_name(frame) == name;
        let hovered_name = hovered_index.map(|index| tree.get_frame_name(&self.frames[index]));
        let highlight = (view.highlight.as_deref())
            .filter(|name| hovered_name.is_none() && self.frames.iter().any(|frame| is_named(frame, name)));
        for frame in &self.frames {
            let branch = &tree.branches[frame.branch_index];
            // Whether it is highlighted or matched, if any frames are.
            let is_marked = match (highlight, &tree.matches) {
                (Some(name), _) => Some(is_named(frame, name)),
                (None, Some(matches)) => {
                    let function = branch.outline.get_node(frame.node).function;
                    Some(frame.merged_slots.is_none() && matches[frame.branch_index].is_match[function as usize])
                }
                (None, None) => None,
            };
            let is_focus = frame.depth == 0;
            let is_dimmed = is_marked == Some(false) && !is_focus;
            let is_ancestor = frame.branch_index == self.camera.zoomed_branch_index
                && (1..self.camera.zoomed_depth).contains(&frame.depth);
            let dimming = if is_dimmed {
                DIMMING
            } else if is_ancestor {
                ANCESTOR_DIMMING
            } else {
                0.0
            };
            let color = self
                .colors
                .get_color(frame, branch, style, is_focus || is_marked == Some(true))
                .mix(theme.background, dimming);

            // A gap would leave too little of a narrow frame.
            let right = frame.rect.right - if frame.rect.width() > 3.0 * gap { gap } else { 0.0 };
            let rect = Rect { right, bottom: frame.rect.bottom - gap, ..frame.rect };
            let (mut visible, radius) = (rect.intersect(&self.plot), (0.17 * em).min(rect.width() / 6.0));
            if (is_focus || hovered_name.is_some_and(|name| is_named(frame, name)))
                && visible.width().min(visible.height()) > 2.0 * gap
            {
                builder.fill_rect(Layer::Under, visible, radius, theme.text);
                visible = visible.grow(-gap, -gap);
            }
            builder.fill_rect(Layer::Under, visible, radius, color);

            let is_whole =
                rect.top + 0.1 * em >= self.plot.top - gap && rect.bottom - 0.1 * em <= self.plot.bottom + gap;
            if rect.width() >= MIN_LABELLED_WIDTH * em && is_whole && frame.merged_slots.is_none() && !style.bare {
                let text_color = if is_dimmed { theme.text.with_alpha(140) } else { choose_text_color(color) };
                labels::draw(builder, tree, frame, rect, text_color);
            }
        }
    }

    fn draw_scroll_bar(&self, builder: &mut DisplayListBuilder<'_>, color: Color) {
        let Camera { content_rows, row_capacity, scroll, .. } = self.camera;
        if content_rows.length() > row_capacity {
            let (em, plot) = (builder.em, self.plot);
            let height = (plot.height() * (row_capacity / content_rows.length()) as f32).max(em).min(plot.height());
            let position =
                ((scroll - content_rows.from) / (content_rows.length() - row_capacity)).clamp(0.0, 1.0) as f32;
            let thumb =
                Rect::new(plot.right + 0.3 * em, plot.top + position * (plot.height() - height), 0.35 * em, height);
            builder.fill_rect(Layer::Under, thumb, 0.2 * em, color);
        }
    }

    /// Whether [`update`](Self::update) would produce the same picture for these arguments.
    pub fn is_up_to_date(&self, tree: &FlameTree, view: &FlameView, style: &Style, viewport: Viewport) -> bool {
        self.next_frame().is_none()
            && self.inputs.as_ref().is_some_and(|inputs| {
                (&inputs.tree, &inputs.style, inputs.viewport) == (tree, style, viewport)
                    && inputs.view == FlameView { time: None, ..view.clone() }
                    && inputs.colors_version == style.colors.content_version()
            })
    }

    /// The rectangle of the whole graph.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// The rectangle in which frames are drawn. It is empty if the graph is too small.
    pub fn plot(&self) -> Rect {
        self.plot
    }

    /// The height in pixels of a graph that has just enough room for the frames of this one.
    pub fn content_height(&self) -> f32 {
        let row_count = self.camera.content_rows.length().max(3.0) as f32;
        self.bounds.height() - self.plot.height() + row_count * self.camera.row_height
    }

    /// The frame under the view's pointer.
    pub fn hover(&self) -> Option<FlameNode<'_>> {
        self.hit_test(self.inputs.as_ref()?.view.pointer?)
    }

    /// The frame at `point`, unless several are merged there.
    pub fn hit_test(&self, point: Point) -> Option<FlameNode<'_>> {
        self.find_frame(point).filter(|(frame, _)| frame.merged_slots.is_none()).map(|(_, node)| node)
    }

    /// The rectangle of each frame in view, with its node. Merged frames have none.
    pub fn frames(&self) -> impl Iterator<Item = (Rect, Option<FlameNode<'_>>)> {
        (self.frames.iter()).map(|frame| (frame.rect, self.get_node(frame).filter(|_| frame.merged_slots.is_none())))
    }

    /// Zero during an animation, and `None` at rest.
    pub fn next_frame(&self) -> Option<Duration> {
        (self.inputs.is_some() && self.camera.is_moving()).then_some(Duration::ZERO)
    }

    /// The whole picture. For back ends.
    pub fn display_list(&self) -> &DisplayList {
        &self.display_list
    }

    /// The tooltip of every frame in view.
    #[cfg(feature = "export")]
    pub(crate) fn describe_frames(&self) -> impl Iterator<Item = FrameTooltip> {
        self.frames.iter().filter_map(|frame| {
            let (tree, is_function) = (&self.inputs.as_ref()?.tree, frame.merged_slots.is_none());
            let function = tree.branches[frame.branch_index].outline.get_function(frame.node);
            let name = if is_function { function.name.clone() } else { tree.get_frame_name(frame).into() };
            Some(FrameTooltip {
                rect: frame.rect.intersect(&self.plot),
                name,
                is_function,
                figures: tree.list_figures(frame),
            })
        })
    }

    pub(super) fn has_callers(&self) -> bool {
        self.inputs.as_ref().is_some_and(|inputs| inputs.tree.callers().is_some())
    }

    pub(super) fn find_frame(&self, point: Point) -> Option<(&Frame, FlameNode<'_>)> {
        let frame = &self.frames[self.find_index(point)?];
        Some((frame, self.get_node(frame)?))
    }

    fn find_index(&self, point: Point) -> Option<usize> {
        self.frames.iter().position(|frame| frame.rect.contains(point)).filter(|_| self.plot.contains(point))
    }

    fn get_node(&self, frame: &Frame) -> Option<FlameNode<'_>> {
        Some(FlameNode { branch: &self.inputs.as_ref()?.tree.branches[frame.branch_index], id: frame.node })
    }
}

fn validate(view: &FlameView, style: &Style, viewport: Viewport) -> Result<(), SettingError> {
    settings::validate_style(style, viewport)?;
    view.time.map_or(Ok(()), |time| settings::check_finite("FlameView::time", time))?;
    view.scroll.map_or(Ok(()), |scroll| settings::check_finite("FlameView::scroll", scroll))?;
    view.window.map_or(Ok(()), |window| {
        let is_valid = window.length() > 0.0 && window.length().is_finite();
        settings::check("the length of FlameView::window", window.length(), is_valid, "finite and above 0")
    })
}
