//! The options that are stored in a profile.

use costgraph_render::{Kind, Limit, Meta, Profile, Retention, SecondaryAxis, Unit};

use super::convert_window;
use crate::value::{Result, Value};

/// A profile's settings, without its data.
#[derive(Clone, Default)]
pub struct ProfileSettings {
    meta: Meta,
    limits: Vec<Limit>,
    secondary_axis: Option<SecondaryAxis>,
    retention: Retention,
    max_interval: Option<f64>,
    reorder_window: f64,
    reading_timeout: Option<f64>,
    is_loading: bool,
}

impl ProfileSettings {
    /// Returns whether `option` is one of a profile's.
    pub fn apply_option(&mut self, option: &Value<'_>) -> Result<bool> {
        const KINDS: [(&str, Kind); 3] = [("levels", Kind::Levels), ("amounts", Kind::Amounts), ("runs", Kind::Runs)];
        match option.name.as_str() {
            "title" => self.meta.title = option.to_text()?,
            "subtitle" => self.meta.subtitle = option.to_text()?,
            "kind" => self.meta.kind = option.to_named(&KINDS)?,
            "xUnit" => self.meta.x_unit = Unit::from_name(&option.to_text()?),
            "yUnit" => self.meta.y_unit = Unit::from_name(&option.to_text()?),
            "limits" => {
                let convert = |limit: Value<'_>| Ok(Limit { cost: limit.to_finite()?, name: limit.name });
                self.limits = option.to_entries()?.into_iter().map(convert).collect::<Result<_>>()?;
            }
            "secondaryLines" => self.secondary_axis = option.to_optional(convert_secondary_axis)?,
            "retention" if option.raw == "all" => self.retention = Retention::All,
            "retention" => self.retention = convert_window(option, Retention::Samples, Retention::Span)?,
            "maxInterval" => self.max_interval = option.to_optional(Value::to_positive)?,
            "reorderWindow" => self.reorder_window = option.to_number_where(|x| x >= 0.0, "a non-negative number")?,
            "readingTimeout" => self.reading_timeout = Some(option.to_positive()?),
            "loading" => self.is_loading = option.to_bool()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Writes the settings to `profile`, where they differ from the `previous` ones.
    pub fn write_changes(&self, previous: &Self, profile: &mut Profile) {
        (profile.meta, profile.limits) = (self.meta.clone(), self.limits.clone());
        profile.secondary_axis = self.secondary_axis.clone();
        profile.set_loading(self.is_loading);
        if self.retention != previous.retention {
            profile.set_retention(self.retention);
        }
        if self.max_interval != previous.max_interval {
            profile.set_max_interval(self.max_interval);
        }
        *profile = std::mem::take(profile).with_reorder_window(self.reorder_window);
        if let Some(timeout) = self.reading_timeout {
            *profile = std::mem::take(profile).with_reading_timeout(timeout);
        }
    }
}

fn convert_secondary_axis(option: &Value<'_>) -> Result<SecondaryAxis> {
    let [unit, names] = option.to_fields(["unit", "names"])?;
    let unit = Unit::from_name(&unit.to_optional(Value::to_text)?.unwrap_or_default());
    Ok(SecondaryAxis { unit, line_names: names.to_texts()? })
}
