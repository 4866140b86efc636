//! The options that are stored in a view.

use costgraph_render::{Interval, RollingWindow, Scale, ScrollClock, Span};

use super::{Settings, convert_window};
use crate::{
    groups::{SCALE_LINKS, TIME_LINKS},
    value::{Result, Value},
};

impl Settings {
    /// Returns whether `option` is one of a view's.
    pub(super) fn apply_view_option(&mut self, option: &Value<'_>) -> Result<bool> {
        let Self { view, host, .. } = self;
        match option.name.as_str() {
            "span" => view.span = convert_span(option)?,
            "mode" => view.mode = option.to_choice()?,
            "scale" if option.raw.is_object() => {
                let [bottom, top] = option.to_fields(["bottom", "top"])?;
                view.scale = Scale::Fixed { bottom: bottom.to_finite()?, top: top.to_finite()? };
            }
            "scale" => view.scale = option.to_choice()?,
            "rollingWindow" => {
                view.rolling_window = convert_window(option, RollingWindow::Samples, RollingWindow::Span)?;
            }
            "minTop" => view.min_top = option.to_optional(Value::to_finite)?,
            "log" => view.log = option.to_bool()?,
            "order" => view.order = option.to_choice()?,
            "bandOrder" => view.band_order = option.to_optional(Value::to_texts)?.map(Into::into),
            "hidden" => view.visibility.hidden = option.to_texts()?.into_iter().collect(),
            "solo" => view.visibility.solo = option.to_optional(Value::to_text)?,
            "highlight" => view.highlight = option.to_optional(Value::to_text)?,
            "selection" => view.selection = option.to_optional(convert_interval)?,
            "clock" if option.raw == "data" => view.clock = ScrollClock::Data,
            "clock" => {
                let [origin] = option.to_fields(["origin"])?;
                view.clock = ScrollClock::Host { origin: origin.to_finite()? };
            }
            "animate" => host.is_animation_disabled = !option.to_bool()?,
            "timeLink" => {
                let name = option.to_optional(Value::to_text)?;
                host.time_link = name.map(|name| TIME_LINKS.with(|links| links.get_or_create(name)));
                view.time_link = host.time_link.as_deref().cloned();
            }
            "scaleLink" => {
                let name = option.to_optional(Value::to_text)?;
                host.scale_link = name.map(|name| SCALE_LINKS.with(|links| links.get_or_create(name)));
                view.scale_link = host.scale_link.as_deref().cloned();
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn convert_span(option: &Value<'_>) -> Result<Span> {
    const EXPECTED: &str = "\"all\", { last } or { from, to }";
    if !option.raw.is_object() {
        return if option.raw == "all" { Ok(Span::All) } else { Err(option.create_error(EXPECTED)) };
    }
    let [last, from, to] = option.to_fields(["last", "from", "to"])?;
    let [from, to] = [from.to_optional(Value::to_number)?, to.to_optional(Value::to_number)?];
    match last.to_optional(Value::to_positive)? {
        None => Ok(Span::between(from, to)),
        Some(length) if from.is_none() && to.is_none() => Ok(Span::Last(length)),
        Some(_) => Err(option.create_error(EXPECTED)),
    }
}

fn convert_interval(option: &Value<'_>) -> Result<Interval> {
    let [from, to] = option.to_fields(["from", "to"])?;
    let [from, to] = [from.to_finite()?, to.to_finite()?];
    Ok(Interval::new(from.min(to), from.max(to)))
}
