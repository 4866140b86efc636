//! Lets a graph that has not changed stay on the canvas without being drawn again.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use egui::{Rect, Shape, Ui, UiBuilder, emath::GuiRounding, epaint::PaintCallback};

/// A shared flag that tells whether the canvas holds a graph's current image.
#[derive(Clone, Debug, Default)]
pub struct GraphMark(Arc<AtomicBool>);

impl GraphMark {
    /// Whether drawing the graph can be skipped in this frame.
    pub fn is_on_canvas(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn set_on_canvas(&self, is_on_canvas: bool) {
        self.0.store(is_on_canvas, Ordering::Relaxed);
    }

    /// A placeholder shape that covers `rect`. Add it in every frame, whether or not the graph is drawn.
    pub fn shape(&self, rect: Rect) -> Shape {
        Shape::Callback(PaintCallback { rect, callback: Arc::new(self.clone()) })
    }
}

/// The state of one graph's image on the canvas.
#[derive(Default)]
pub struct RetainedImage {
    mark: GraphMark,
    is_shown: bool,
    /// The clip rectangle of the last frame, if the graph was shown in it.
    clip_rect: Option<Rect>,
}

impl RetainedImage {
    /// Whether the graph has been shown in this frame.
    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    pub fn begin_frame(&mut self) {
        // Another graph may have been painted over its rectangle while it was hidden.
        if !std::mem::take(&mut self.is_shown) {
            self.clip_rect = None;
        }
    }

    /// Returns the `Ui` for a graph that fills `ui`, and whether it must be drawn there rather than only
    /// allocated. `None` if it is not visible.
    pub fn begin_paint(&mut self, ui: &mut Ui, is_up_to_date: impl FnOnce(&Ui) -> bool) -> Option<(Ui, bool)> {
        let rect = Some(ui.max_rect()).filter(|&rect| rect.is_positive() && ui.is_rect_visible(rect))?;
        self.is_shown = true;
        // egui rounds a widget's rectangle to its layout grid. Round first, so that it stays the same.
        let ui = ui.new_child(UiBuilder::new().max_rect(rect.round_ui()));
        if self.clip_rect.replace(ui.clip_rect()) != self.clip_rect || !is_up_to_date(&ui) {
            self.mark.set_on_canvas(false);
        }
        ui.painter().add(self.mark.shape(rect));
        Some((ui, !self.mark.is_on_canvas()))
    }
}
