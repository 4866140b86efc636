//! A flame graph as a file.

use std::io::{self, Write};

use super::{
    MAX_SIDE,
    drawing::{Drawing, Item, Typeface},
    error::check_size,
    invalid_input_error,
    vector::svg,
};
use crate::{
    Style, Viewport,
    flame::{FlameLayout, FlameTree, FlameView},
    layout::Layer,
};

/// The default width, and the greatest default height, in logical points.
const DEFAULT_SIZE: [f32; 2] = [1280.0, 2400.0];

/// A flame graph, to be written in any [`Format`](super::Format) that is a picture. In SVG and HTML each frame has a
/// tooltip with its whole name and its costs.
///
/// ```
/// use costgraph_core::{Span, export::{FlameExport, Format}, flame::{FlameFocus, FlameProfile}};
///
/// let mut profile = FlameProfile::new();
/// profile.push(0.0, ["main", "parse"], 7.0)?;
///
/// let mut svg = Vec::new();
/// FlameExport::new(&profile.build_tree(Span::All, &FlameFocus::TopDown)).write(Format::Svg, &mut svg)?;
/// assert!(String::from_utf8(svg)?.contains(">parse</text>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlameExport {
    /// The frames.
    pub tree: FlameTree,
    /// The zoom and the scroll. The pointer and the clock are ignored.
    pub view: FlameView,
    /// The style. For the colours of a graph over time, share its map or [assign](crate::ColorMap::assign) its profile.
    pub style: Style,
    /// The width in pixels. The default is 1280 points.
    pub width: Option<u32>,
    /// The height in pixels. By default it is what the frames need, up to 2400 points.
    pub height: Option<u32>,
    /// Pixels per logical point. It scales text and spacing.
    pub scale_factor: f32,
}

impl FlameExport {
    /// Creates an export of the whole of `tree`, in the default style.
    pub fn new(tree: &FlameTree) -> Self {
        Self {
            tree: tree.clone(),
            view: FlameView::new(),
            style: Style::default(),
            width: None,
            height: None,
            scale_factor: 1.0,
        }
    }

    /// Sets the style.
    pub fn with_style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Sets the size of the picture.
    pub fn with_size(self, width: u32, height: u32) -> Self {
        Self { width: Some(width), height: Some(height), ..self }
    }

    /// Sets the width of the picture.
    pub fn with_width(self, width: u32) -> Self {
        Self { width: Some(width), ..self }
    }

    /// Returns the view and the viewport, so that another back end can draw the same picture. Fails if
    /// a side is 0 or over [`MAX_SIDE`].
    pub fn arrange(&self) -> io::Result<(FlameView, Viewport)> {
        self.lay_out().map(|(view, viewport, _)| (view, viewport))
    }

    /// Writes the graph as an `svg` element for an HTML page. It has no scripts, styles or IDs. The
    /// rectangle of each function has the class `frame`, and its name as `data-function`.
    pub fn write_inline_svg(&self, out: &mut dyn Write) -> io::Result<()> {
        svg::write(out, &self.draw()?, true)
    }

    fn lay_out(&self) -> io::Result<(FlameView, Viewport, FlameLayout)> {
        let view = FlameView { pointer: None, time: None, ..self.view.clone() };
        let default_size = DEFAULT_SIZE.map(|side| ((side * self.scale_factor) as u32).min(MAX_SIDE));
        let (width, mut height) = (self.width.unwrap_or(default_size[0]), self.height.unwrap_or(default_size[1]));
        check_size([width, height])?;
        let mut typeface = Typeface::new(self.style.font.as_ref())?;
        // Rows are lower in a lower graph, so the height is reduced until it stays the same.
        loop {
            let (viewport, mut layout) =
                (Viewport::new(width, height).with_scale_factor(self.scale_factor), FlameLayout::new());
            let result = layout.update(&self.tree, &view, &self.style, viewport, &mut typeface);
            result.map_err(|error| invalid_input_error(error.to_string()))?;
            match layout.content_height().ceil() as u32 {
                fitted @ 1.. if fitted < height && self.height.is_none() => height = fitted,
                _ => return Ok((view, viewport, layout)),
            }
        }
    }

    pub(super) fn draw(&self) -> io::Result<Drawing> {
        let ((_, viewport, layout), style) = (self.lay_out()?, &self.style);
        let mut drawing =
            Drawing::new(viewport.target, self.tree.title().into(), style.theme.background, style.font.clone());
        drawing.add_layer(layout.display_list(), Layer::Under);
        drawing.add_layer(layout.display_list(), Layer::Over);
        drawing.items.extend(layout.describe_frames().map(Item::Tooltip));
        Ok(drawing)
    }
}
