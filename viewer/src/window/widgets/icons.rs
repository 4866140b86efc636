//! Vector icons and flat icon buttons.

use egui::{Color32, Pos2, Rect, Response, Role, Sense, Shape, Stroke, TextStyle, Ui, WidgetInfo, vec2};

use super::theme::CONTROL_HEIGHT;

/// Polylines on a grid from 0 to 12, each stored as interleaved x and y coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Icon(pub &'static [&'static [u8]]);

const GRID_SIZE: f32 = 12.0;
const FRAME: &[u8] = &[0, 1, 12, 1, 12, 11, 0, 11, 0, 1];

impl Icon {
    pub const CLOSE: Self = Self(&[&[2, 2, 10, 10], &[10, 2, 2, 10]]);
    pub const COLUMN: Self = Self(&[FRAME, &[4, 1, 4, 11], &[6, 6, 10, 6], &[8, 4, 8, 8]]);
    pub const COUNTERS: Self = Self(&[&[0, 7, 3, 7, 5, 1, 7, 11, 9, 7, 12, 7]]);
    pub const FILE: Self = Self(&[&[2, 0, 7, 0, 10, 3, 10, 12, 2, 12, 2, 0]]);
    pub const DIRECTORY: Self = Self(&[&[0, 1, 4, 1, 6, 3, 12, 3, 12, 11, 0, 11, 0, 1]]);
    pub const HELP: Self = Self(&[&[3, 3, 4, 1, 6, 0, 8, 1, 9, 3, 8, 5, 6, 6, 6, 8], &[6, 10, 6, 12]]);
    pub const LEFT: Self = Self(&[&[6, 2, 2, 6, 6, 10], &[2, 6, 11, 6]]);
    pub const LINES: Self = Self(&[&[0, 6, 4, 2, 8, 4, 12, 0], &[0, 11, 4, 8, 8, 10, 12, 7]]);
    pub const LINK_SCALE: Self = Self(&[&[6, 0, 6, 12], &[3, 3, 6, 0, 9, 3], &[3, 9, 6, 12, 9, 9]]);
    pub const LINK_TIME: Self = Self(&[&[0, 6, 12, 6], &[3, 3, 0, 6, 3, 9], &[9, 3, 12, 6, 9, 9]]);
    pub const MAXIMISE: Self = Self(&[&[7, 1, 11, 1, 11, 5], &[11, 1, 7, 5], &[5, 11, 1, 11, 1, 7], &[1, 11, 5, 7]]);
    pub const MENU: Self =
        Self(&[&[5, 1, 6, 1, 6, 2, 5, 2, 5, 1], &[5, 5, 6, 5, 6, 6, 5, 6, 5, 5], &[5, 9, 6, 9, 6, 10, 5, 10, 5, 9]]);
    pub const PAUSE: Self = Self(&[&[4, 1, 4, 11], &[8, 1, 8, 11]]);
    pub const PERCENT: Self =
        Self(&[&[11, 1, 1, 11], &[1, 1, 4, 1, 4, 4, 1, 4, 1, 1], &[8, 8, 11, 8, 11, 11, 8, 11, 8, 8]]);
    pub const PLAY: Self = Self(&[&[3, 1, 11, 6, 3, 11, 3, 1]]);
    pub const RESET: Self =
        Self(&[&[0, 4, 0, 1, 3, 1], &[9, 1, 12, 1, 12, 4], &[12, 8, 12, 11, 9, 11], &[3, 11, 0, 11, 0, 8]]);
    pub const RESTORE: Self = Self(&[&[7, 1, 7, 5, 11, 5], &[11, 1, 7, 5], &[5, 11, 5, 7, 1, 7], &[1, 11, 5, 7]]);
    pub const RIGHT: Self = Self(&[&[6, 2, 10, 6, 6, 10], &[1, 6, 10, 6]]);
    pub const SAVE: Self = Self(&[&[6, 0, 6, 8], &[3, 5, 6, 8, 9, 5], &[0, 8, 0, 11, 12, 11, 12, 8]]);
    pub const SAVE_AS: Self = Self(&[&[1, 11, 1, 8, 9, 0, 12, 3, 4, 11, 1, 11]]);
    pub const STACKED: Self = Self(&[&[0, 11, 0, 5, 4, 2, 8, 4, 12, 1, 12, 11, 0, 11], &[0, 9, 4, 7, 8, 8, 12, 6]]);
    pub const THEME: Self =
        Self(&[&[5, 0, 2, 2, 1, 5, 1, 7, 2, 10, 5, 12, 8, 12, 11, 10, 12, 8, 8, 8, 5, 6, 4, 3, 5, 0]]);
    pub const UP: Self = Self(&[&[2, 6, 6, 2, 10, 6], &[6, 2, 6, 11]]);

    /// Paints the icon, centred on `centre`.
    pub fn paint(self, ui: &Ui, centre: Pos2, color: Color32) {
        let scale = ui.pixels_per_point();
        // Align the edges of axis-parallel strokes with pixel boundaries, so that they are sharp.
        let width = (1.2 * scale).round().max(1.0);
        let corner = (((centre - vec2(GRID_SIZE, GRID_SIZE) / 2.0) * scale).floor()
            + egui::Vec2::splat(width % 2.0 / 2.0))
            / scale;
        let stroke = Stroke::new(width / scale, color);
        for line in self.0 {
            let points: Vec<_> = line.as_chunks().0.iter().map(|&[x, y]| corner + vec2(x.into(), y.into())).collect();
            ui.painter().add(match points.split_last() {
                Some((last, rest)) if rest.first() == Some(last) => Shape::closed_line(rest.to_vec(), stroke),
                _ => Shape::line(points, stroke),
            });
        }
    }
}

/// A flat button with an icon. `name` is its tooltip and its accessibility label.
#[derive(Clone, Copy, Debug)]
pub struct IconButton<'a> {
    icon: Icon,
    name: &'a str,
    key: &'a str,
    caption: &'a str,
    selected: Option<bool>,
}

impl<'a> IconButton<'a> {
    pub fn new(icon: Icon, name: &'a str) -> Self {
        Self { icon, name, key: "", caption: "", selected: None }
    }

    /// Adds a shortcut to the tooltip.
    pub fn key(self, key: &'a str) -> Self {
        Self { key, ..self }
    }

    /// Shows `caption` beside the icon.
    pub fn caption(self, caption: &'a str) -> Self {
        Self { caption, ..self }
    }

    /// Makes it a toggle button with the given state.
    pub fn selected(self, selected: bool) -> Self {
        Self { selected: Some(selected), ..self }
    }
}

impl egui::Widget for IconButton<'_> {
    fn ui(self, ui: &mut Ui) -> Response {
        const CAPTION_PADDING: f32 = 9.0;
        let caption = (!self.caption.is_empty()).then(|| {
            ui.painter().layout_no_wrap(
                self.caption.into(),
                TextStyle::Button.resolve(ui.style()),
                Color32::PLACEHOLDER,
            )
        });
        let width = CONTROL_HEIGHT + caption.as_ref().map_or(0.0, |caption| caption.size().x.round() + CAPTION_PADDING);
        let (rect, response) = ui.allocate_exact_size(vec2(width, CONTROL_HEIGHT), Sense::click());
        response.widget_info(|| WidgetInfo {
            selected: self.selected,
            ..WidgetInfo::labeled(Role::Button, ui.is_enabled(), self.name)
        });

        let visuals = ui.visuals();
        let (fill, text_color) = match self.selected {
            Some(true) => (visuals.selection.bg_fill, visuals.selection.stroke.color),
            _ if response.hovered() || response.has_focus() => {
                (ui.style().interact(&response).weak_bg_fill, visuals.text_color())
            }
            _ => (Color32::TRANSPARENT, visuals.weak_text_color().lerp_to_gamma(visuals.text_color(), 0.4)),
        };
        ui.painter().rect_filled(rect, visuals.widgets.inactive.corner_radius, fill);
        let square = Rect::from_min_size(rect.min, vec2(CONTROL_HEIGHT, CONTROL_HEIGHT));
        self.icon.paint(ui, square.center(), text_color);
        if let Some(caption) = caption {
            ui.painter().galley(square.right_center() - vec2(-1.0, caption.size().y / 2.0), caption, text_color);
        }
        response.on_hover_ui(|ui| {
            ui.horizontal(|ui| {
                ui.label(self.name);
                if !self.key.is_empty() {
                    ui.weak(self.key);
                }
            });
        })
    }
}
