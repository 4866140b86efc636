//! Everything in a picture but the bands, as a list for any back end to draw.

use std::{
    fmt::{self, Write},
    ops::Range,
};

use crate::{Color, Point, Rect, Style, elide_middle};

/// When a part of a picture is drawn. Within a layer, shapes come before text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Before the bands. It has no text.
    Under,
    /// After the bands.
    Over,
    /// Last: the tooltip.
    Top,
}

/// A filled rectangle with rounded corners.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// Its bounds.
    pub rect: Rect,
    /// The radius of its corners, in pixels.
    pub radius: f32,
    /// Its colour.
    pub color: Color,
}

/// How a line of text is shaped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    /// The size of the em, in pixels.
    pub size: f32,
    /// Whether the text is a number. Numbers change from frame to frame and need no kerning, so a
    /// back end may assemble them from cached characters.
    pub is_numeric: bool,
}

/// One line of text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text<'a> {
    /// The characters, none of which is a control character.
    pub text: &'a str,
    /// How it is shaped.
    pub font: Font,
    /// The left end of its baseline.
    pub origin: Point,
    /// Its bounds.
    pub rect: Rect,
    /// Its colour.
    pub color: Color,
}

/// Measures text for a layout.
pub trait TextMeasurer {
    /// The width of one line of text, in pixels.
    fn width(&mut self, text: &str, font: Font) -> f32;
}

/// Text that has been measured but not yet positioned.
#[derive(Clone, Debug)]
pub(crate) struct TextRun {
    bytes: Range<usize>,
    font: Font,
    pub width: f32,
}

impl TextRun {
    /// Its bounds, with its left end at `left` and its vertical centre at `center_y`.
    pub fn rect(&self, left: f32, center_y: f32) -> Rect {
        Rect::new(left, center_y - 0.6 * self.font.size, self.width, 1.2 * self.font.size)
    }
}

/// Shapes and text, by layer.
#[derive(Debug, Default)]
pub struct DisplayList {
    shapes: [Vec<Shape>; 3],
    texts: [Vec<(TextRun, Point, Color)>; 3],
    strings: String,
}

impl DisplayList {
    /// The shapes of `layer`, back to front.
    pub fn shapes(&self, layer: Layer) -> &[Shape] {
        &self.shapes[layer as usize]
    }

    /// The text of `layer`.
    pub fn texts(&self, layer: Layer) -> impl Iterator<Item = Text<'_>> + Clone {
        self.texts[layer as usize].iter().map(|(run, position, color)| Text {
            text: &self.strings[run.bytes.clone()],
            font: run.font,
            origin: Point::new(position.x.round(), (position.y + BASELINE_OFFSET * run.font.size).round()),
            rect: run.rect(position.x, position.y),
            color: *color,
        })
    }

    pub(crate) fn clear(&mut self) {
        self.shapes.iter_mut().for_each(Vec::clear);
        self.texts.iter_mut().for_each(Vec::clear);
        self.strings.clear();
    }
}

/// From the centre of a line down to its baseline, in ems: half the height of a capital.
pub(super) const BASELINE_OFFSET: f32 = 0.36;

/// Appends to a [`DisplayList`].
pub(crate) struct DisplayListBuilder<'a> {
    pub list: &'a mut DisplayList,
    pub measurer: &'a mut dyn TextMeasurer,
    /// The size of ordinary text in pixels, and the unit of all spacing.
    pub em: f32,
    /// One logical point, in whole pixels.
    pub hairline_width: f32,
    /// The colour behind each [label](Self::draw_label). May be transparent.
    pub plate_color: Color,
}

impl<'a> DisplayListBuilder<'a> {
    pub fn new(
        list: &'a mut DisplayList,
        measurer: &'a mut dyn TextMeasurer,
        style: &Style,
        scale_factor: f32,
    ) -> Self {
        let plate_color = if style.label_plates { style.theme.background.with_alpha(246) } else { Color::TRANSPARENT };
        let (em, hairline_width) = (style.font_size * scale_factor, scale_factor.round().max(1.0));
        Self { list, measurer, em, hairline_width, plate_color }
    }

    pub fn font(&self) -> Font {
        Font { size: self.em, is_numeric: false }
    }

    /// Fills `rect`, rounded to whole pixels so that it is sharp.
    pub fn fill_rect(&mut self, layer: Layer, rect: Rect, radius: f32, color: Color) {
        if color.a > 0 && !rect.round().is_empty() {
            self.list.shapes[layer as usize].push(Shape { rect: rect.round(), radius, color });
        }
    }

    /// Fills `rect`, with a thin border.
    pub fn draw_panel(&mut self, layer: Layer, rect: Rect, fill: Color, border: Color) {
        let (radius, hairline) = (0.35 * self.em, self.hairline_width);
        self.fill_rect(layer, rect.round(), radius, border);
        self.fill_rect(layer, rect.round().grow(-hairline, -hairline), radius - hairline, fill);
    }

    /// Draws a hairline through `x`, as high as `bounds`.
    pub fn draw_vertical_line(&mut self, layer: Layer, x: f32, bounds: Rect, color: Color) {
        let left = (x - self.hairline_width / 2.0).round();
        self.fill_rect(layer, Rect::new(left, bounds.top, self.hairline_width, bounds.height()), 0.0, color);
    }

    /// Draws a hairline through `y`, as wide as `bounds`.
    pub fn draw_horizontal_line(&mut self, layer: Layer, y: f32, bounds: Rect, color: Color) {
        let top = (y - self.hairline_width / 2.0).round();
        self.fill_rect(layer, Rect::new(bounds.left, top, bounds.width(), self.hairline_width), 0.0, color);
    }

    /// Measures a number, or another short text that is never elided.
    pub fn format_text(&mut self, text: impl fmt::Display) -> TextRun {
        let start = self.list.strings.len();
        write_single_line(&mut self.list.strings, text);
        self.measure_from(start, Font { size: self.em, is_numeric: true })
    }

    /// Measures a name, elided in the middle to fit `max_width`. `None` if too little of it fits.
    pub fn fit_text(&mut self, text: &str, font: Font, max_width: f32) -> Option<TextRun> {
        /// A lower bound of the width of a visible character, in ems.
        const MIN_CHAR_WIDTH: f32 = 0.25;
        const MAX_CHARS: usize = 400;
        let max_chars = ((max_width / (MIN_CHAR_WIDTH * font.size)) as usize).min(MAX_CHARS);
        let (start, mut run) = (self.list.strings.len(), None);
        elide_middle(text, max_width, max_chars, |candidate| {
            self.list.strings.truncate(start);
            write_single_line(&mut self.list.strings, candidate);
            run.insert(self.measure_from(start, font)).width
        })?;
        run
    }

    /// Draws `run` with its left end at `left` and its vertical centre at `center_y`.
    pub fn draw_text(&mut self, layer: Layer, run: TextRun, left: f32, center_y: f32, color: Color) {
        self.list.texts[layer as usize].push((run, Point::new(left, center_y), color));
    }

    /// Like [`Self::draw_text`], for text that has only the host's background behind it.
    pub fn draw_label(&mut self, run: TextRun, left: f32, center_y: f32, color: Color) {
        self.draw_indented_label(run, left, 0.0, center_y, color);
    }

    /// Like [`draw_label`](Self::draw_label), with the text `indent` pixels into the plate, after a symbol.
    pub fn draw_indented_label(&mut self, run: TextRun, left: f32, indent: f32, center_y: f32, color: Color) {
        let plate = Rect { left, ..run.rect(left + indent, center_y) }.grow(0.25 * self.em, 0.1 * self.em);
        self.fill_rect(Layer::Under, plate, 0.3 * self.em, self.plate_color);
        self.draw_text(Layer::Over, run, left + indent, center_y, color);
    }

    /// Removes the text of `layer` that overlaps `rect`, which a panel would partly hide.
    pub fn remove_text(&mut self, layer: Layer, rect: Rect) {
        self.list.texts[layer as usize].retain(|(run, position, _)| !run.rect(position.x, position.y).overlaps(&rect));
    }

    fn measure_from(&mut self, start: usize, font: Font) -> TextRun {
        let width = self.measurer.width(&self.list.strings[start..], font);
        TextRun { bytes: start..self.list.strings.len(), font, width }
    }
}

/// Appends `text` to `output`, with a space for each control character or line separator.
fn write_single_line(output: &mut String, text: impl fmt::Display) {
    let (start, breaks_line) =
        (output.len(), |char: char| char.is_control() || matches!(char, '\u{2028}' | '\u{2029}'));
    // Writing to a string cannot fail.
    write!(output, "{text}").ok();
    if output[start..].contains(breaks_line) {
        let replaced = output[start..].replace(breaks_line, " ");
        output.replace_range(start.., &replaced);
    }
}
