//! The colours, font sizes and spacing of the panels, derived from the graph themes.

use costgraph_core::{Color, Theme};
use egui::{Color32, CornerRadius, FontId, Margin, Shadow, Stroke, TextStyle, vec2};

/// The height of a button, in points.
pub const CONTROL_HEIGHT: f32 = 24.0;

/// The graph theme that matches egui's current theme.
pub fn current_theme(ctx: &egui::Context) -> Theme {
    if ctx.theme() == egui::Theme::Dark { Theme::DARK } else { Theme::LIGHT }
}

/// Converts a graph colour to egui's type.
pub fn to_egui_color(color: Color) -> Color32 {
    Color32::from_rgba_unmultiplied(color.r, color.g, color.b, color.a)
}

/// The background colour, mixed with `fraction` of the muted text colour.
pub fn tint_background(theme: &Theme, fraction: f32) -> Color32 {
    to_egui_color(theme.background.mix(theme.muted, fraction))
}

/// The background colour of the toolbar and of headers.
pub fn bar_color(theme: &Theme) -> Color32 {
    tint_background(theme, 0.065)
}

/// Installs the light and dark styles, and selects the one that matches `initial_theme`.
pub fn install_styles(ctx: &egui::Context, initial_theme: &Theme) {
    ctx.style_mut_of(egui::Theme::Dark, |style| apply_theme(style, &Theme::DARK));
    ctx.style_mut_of(egui::Theme::Light, |style| apply_theme(style, &Theme::LIGHT));
    ctx.set_theme(if *initial_theme == Theme::LIGHT { egui::Theme::Light } else { egui::Theme::Dark });
}

fn apply_theme(style: &mut egui::Style, theme: &Theme) {
    let sizes =
        [(TextStyle::Small, 11.0), (TextStyle::Body, 12.0), (TextStyle::Button, 12.0), (TextStyle::Heading, 16.0)];
    style.text_styles.extend(sizes.map(|(kind, size)| (kind, FontId::proportional(size))));
    style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
    // A fade-in would redraw the graphs under a menu for a dozen frames.
    style.animation_time = 0.0;
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.4;

    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 4.0), vec2(8.0, 3.0));
    (spacing.menu_margin, spacing.window_margin) = (Margin::same(6), Margin::same(18));
    spacing.interact_size.y = 22.0;

    let (text, accent, line) =
        (to_egui_color(theme.text), to_egui_color(theme.accent), Stroke::new(1.0, tint_background(theme, 0.22)));
    let visuals = &mut style.visuals;
    let shadow = Color32::from_black_alpha(if visuals.dark_mode { 90 } else { 30 });
    // The canvas is cleared to the background colour, which is much cheaper than painting panels.
    visuals.panel_fill = Color32::TRANSPARENT;
    (visuals.window_fill, visuals.window_stroke) =
        (to_egui_color(theme.panel), Stroke::new(1.0, to_egui_color(theme.axis)));
    (visuals.window_corner_radius, visuals.menu_corner_radius) = (CornerRadius::same(8), CornerRadius::same(6));
    visuals.popup_shadow = Shadow { offset: [0, 3], blur: 10, spread: 0, color: shadow };
    visuals.window_shadow = visuals.popup_shadow;
    (visuals.faint_bg_color, visuals.extreme_bg_color) = (bar_color(theme), to_egui_color(theme.background));
    (visuals.weak_text_color, visuals.hyperlink_color) = (Some(to_egui_color(theme.muted)), accent);
    (visuals.warn_fg_color, visuals.error_fg_color) = (to_egui_color(theme.lines[1]), to_egui_color(theme.warning));
    visuals.selection.bg_fill =
        to_egui_color(theme.background.mix(theme.accent, if visuals.dark_mode { 0.24 } else { 0.16 }));
    visuals.selection.stroke = Stroke::new(1.0, accent);
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget, fraction) in [
        (&mut widgets.noninteractive, 0.0),
        (&mut widgets.inactive, 0.2),
        (&mut widgets.hovered, 0.28),
        (&mut widgets.open, 0.28),
        (&mut widgets.active, 0.36),
    ] {
        // `bg_fill` is the fill of a checkbox, which must also be visible on a menu's background.
        (widget.bg_fill, widget.weak_bg_fill) =
            (tint_background(theme, 1.8 * fraction), tint_background(theme, fraction));
        (widget.bg_stroke, widget.fg_stroke) = (Stroke::NONE, Stroke::new(1.0, text));
        (widget.corner_radius, widget.expansion) = (CornerRadius::same(4), 0.0);
    }
    widgets.noninteractive.bg_stroke = line;
}
