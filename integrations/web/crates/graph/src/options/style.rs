//! The options that are stored in a style.

use std::sync::Arc;

use costgraph_render::{AxisStyle, Color, FontData, Theme, TimeZone, ValueFormatter};
use js_sys::{ArrayBuffer, Function, Uint8Array};
use wasm_bindgen::prelude::*;

use super::Settings;
use crate::{
    groups::COLOR_MAPS,
    value::{Result, Value},
};

#[wasm_bindgen]
extern "C" {
    /// Reports an exception as uncaught, without unwinding.
    #[wasm_bindgen(js_name = reportError)]
    fn report_error(error: &JsValue);
}

impl Settings {
    /// Returns whether `option` is one of a style's.
    pub(super) fn apply_style_option(&mut self, option: &Value<'_>) -> Result<bool> {
        let Self { style, host, pending_colors, .. } = self;
        match option.name.as_str() {
            "theme" => style.theme = convert_theme(option)?,
            "colors" => *pending_colors = option.to_entries()?.into_iter().map(convert_pin).collect::<Result<_>>()?,
            "colorGroup" => {
                let name = option.to_text()?;
                let colors = host.color_group.insert(COLOR_MAPS.with(|maps| maps.get_or_create(name)));
                style.colors = colors.as_ref().clone();
            }
            "background" => host.background = option.to_optional(Value::to_color)?,
            "labelPlates" => style.label_plates = option.to_bool()?,
            "bandOpacity" => style.band_opacity = option.to_number()? as f32,
            "font" => style.font = option.to_optional(convert_font)?,
            "fontSize" => style.font_size = option.to_number()? as f32,
            "lineWidth" => style.line_width = option.to_number()? as f32,
            "showTitle" => style.title = option.to_bool()?,
            "showAxes" => style.axes = option.to_bool()?,
            "xAxis" => style.x_axis = convert_axis(option)?,
            "yAxis" => style.y_axis = convert_axis(option)?,
            "secondaryAxis" => style.secondary_axis = convert_axis(option)?,
            "timeZone" => {
                // src/time-zone.ts has replaced the name with a TZif file.
                let time_zone = TimeZone::tzif("", &Uint8Array::new(&option.raw).to_vec());
                style.time_zone = time_zone.map_err(|_| option.create_error("a time zone"))?;
            }
            "legend" => style.legend = option.to_choice()?,
            "bandLabels" => style.band_labels = option.to_bool()?,
            "liveMark" => style.live_mark = option.to_bool()?,
            "bare" => style.bare = option.to_bool()?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn convert_pin(entry: Value<'_>) -> Result<(String, Color)> {
    match entry.to_color()? {
        color if color.a == u8::MAX => Ok((entry.name, color)),
        _ => Err(entry.create_error("opaque; use options.bandOpacity for translucent bands")),
    }
}

fn convert_theme(option: &Value<'_>) -> Result<Theme> {
    if !option.raw.is_object() {
        return option.to_choice();
    }
    let mut theme: Theme = option.get("base")?.to_optional(Value::to_choice)?.unwrap_or_default();
    for entry in option.to_entries()?.iter().filter(|entry| !entry.raw.is_undefined()) {
        match entry.name.as_str() {
            "base" => {}
            "background" => theme.background = entry.to_color()?,
            "text" => theme.text = entry.to_color()?,
            "muted" => theme.muted = entry.to_color()?,
            "grid" => theme.grid = entry.to_color()?,
            "axis" => theme.axis = entry.to_color()?,
            "panel" => theme.panel = entry.to_color()?,
            "accent" => theme.accent = entry.to_color()?,
            "warning" => theme.warning = entry.to_color()?,
            "live" => theme.live = entry.to_color()?,
            "lines" => {
                let colors = entry.to_elements()?.iter().map(Value::to_color).collect::<Result<Vec<_>>>()?;
                theme.lines = colors.try_into().map_err(|_| entry.create_error("an array of 3 colours"))?;
            }
            _ => return Err(entry.create_unknown_key_error()),
        }
    }
    Ok(theme)
}

fn convert_font(option: &Value<'_>) -> Result<FontData> {
    let create_error = || option.create_error("the bytes of a TrueType or OpenType font");
    if !option.raw.is_instance_of::<Uint8Array>() && !option.raw.is_instance_of::<ArrayBuffer>() {
        return Err(create_error());
    }
    let font = FontData::new(Uint8Array::new(&option.raw).to_vec());
    // The renderer would report an invalid font only at the next frame.
    let face_ids = fontdb::Database::new().load_font_source(fontdb::Source::Binary(Arc::new(font.clone())));
    if face_ids.is_empty() { Err(create_error()) } else { Ok(font) }
}

fn convert_axis(option: &Value<'_>) -> Result<AxisStyle> {
    let [title, format_tick, format_tooltip] = option.to_fields(["title", "formatTick", "formatTooltip"])?;
    Ok(AxisStyle {
        title: title.to_optional(Value::to_text)?.unwrap_or_default(),
        tick_formatter: format_tick.to_optional(convert_formatter)?,
        tooltip_formatter: format_tooltip.to_optional(convert_formatter)?,
    })
}

/// If the function throws or returns no string, the error is reported and the plain number is drawn.
fn convert_formatter(option: &Value<'_>) -> Result<ValueFormatter> {
    let function = option.raw.dyn_ref::<Function>().ok_or_else(|| option.create_error("a function"))?.clone();
    let result_name = format!("the result of {option}");
    Ok(ValueFormatter::new(move |value| {
        let result = function.call1(&JsValue::UNDEFINED, &value.into());
        result.and_then(|text| Value::new(&result_name, text).to_text()).unwrap_or_else(|error| {
            report_error(&error);
            value.to_string()
        })
    }))
}
