//! Conversion of `GraphOptions`. Options are applied to a copy of the settings, so that an error
//! leaves the graph as it was.

mod profile;
mod style;
mod view;

use std::rc::Rc;

use costgraph_render::{
    Color, ColorMap, Layout, Link, Profile, SettingError, Style, View, Viewport,
    backend::{Font, TextMeasurer},
};
pub use profile::ProfileSettings;
use wasm_bindgen::JsValue;

use crate::value::{Result, Value, create_range_error};

/// Everything that options set.
#[derive(Clone, Default)]
pub struct Settings {
    pub profile: ProfileSettings,
    pub view: View,
    pub style: Style,
    pub host: HostSettings,
    /// The colours to pin once all options are known to be valid. A `ColorMap` cannot be copied.
    pub pending_colors: Vec<(String, Color)>,
}

/// The settings that the libraries leave to their host.
#[derive(Clone, Default)]
pub struct HostSettings {
    /// The clear colour, if it is not the theme's background.
    pub background: Option<Color>,
    pub is_animation_disabled: bool,
    // Holding these keeps the graph's groups alive.
    time_link: Option<Rc<Link>>,
    scale_link: Option<Rc<Link>>,
    color_group: Option<Rc<ColorMap>>,
}

impl Settings {
    /// Applies each property of `options` that is not `undefined`.
    pub fn apply(mut self, options: &Value<'_>) -> Result<Self> {
        for option in options.to_entries()?.iter().filter(|option| !option.raw.is_undefined()) {
            let is_known = self.profile.apply_option(option)?
                | self.apply_view_option(option)?
                | self.apply_style_option(option)?;
            if !is_known {
                return Err(option.create_unknown_key_error());
            }
        }
        self.validate()?;
        Ok(self)
    }

    /// Lays out an empty graph, which is how the library validates a view and a style.
    fn validate(&self) -> Result<()> {
        struct ZeroWidth;
        impl TextMeasurer for ZeroWidth {
            fn width(&mut self, _: &str, _: Font) -> f32 {
                0.0
            }
        }
        if self.host.is_animation_disabled && self.view.clock != Default::default() {
            return Err(create_range_error("options.clock must be \"data\" if options.animate is false"));
        }
        let view = View { time_link: None, scale_link: None, ..self.view.clone() };
        (Layout::new().update(&Profile::new(), &view, &self.style, Viewport::new(0, 0), &mut ZeroWidth))
            .map_err(convert_setting_error)
    }
}

/// Names the setting by its option.
fn convert_setting_error(mut error: SettingError) -> JsValue {
    const OPTION_NAMES: [(&str, &str); 5] = [
        ("font_size", "options.fontSize"),
        ("line_width", "options.lineWidth"),
        ("band_opacity", "options.bandOpacity"),
        ("rolling_window", "options.rollingWindow"),
        ("top of Scale::Fixed", "options.scale.top"),
    ];
    if let Some((_, name)) = OPTION_NAMES.iter().find(|(suffix, _)| error.setting.ends_with(suffix)) {
        error.setting = name;
    }
    create_range_error(error)
}

/// Converts `{ samples }` with `from_samples`, or `{ span }` with `from_span`.
fn convert_window<T>(option: &Value<'_>, from_samples: fn(usize) -> T, from_span: fn(f64) -> T) -> Result<T> {
    let [samples, span] = option.to_fields(["samples", "span"])?;
    match (samples.raw.is_undefined(), span.raw.is_undefined()) {
        (false, true) => samples.to_positive().and_then(|_| samples.to_index()).map(from_samples),
        (true, false) => span.to_positive().map(from_span),
        _ => Err(option.create_error("either { samples } or { span }")),
    }
}
