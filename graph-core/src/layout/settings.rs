//! Validation of the settings of a frame.

use crate::{Profile, RollingWindow, Scale, ScrollClock, Span, Style, View, Viewport};

/// A setting that cannot be honoured. Nothing is drawn.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{setting} is {value}, but must be {expected}")]
#[non_exhaustive]
pub struct SettingError {
    /// The name of the setting, such as `Style::font_size`.
    pub setting: &'static str,
    /// Its value.
    pub value: f64,
    /// The values that are allowed.
    pub expected: &'static str,
}

pub(crate) fn check(
    setting: &'static str,
    value: f64,
    is_valid: bool,
    expected: &'static str,
) -> Result<(), SettingError> {
    if is_valid { Ok(()) } else { Err(SettingError { setting, value, expected }) }
}

pub(crate) fn check_finite(setting: &'static str, value: f64) -> Result<(), SettingError> {
    check(setting, value, value.is_finite(), "finite")
}

fn check_positive(setting: &'static str, value: f64) -> Result<(), SettingError> {
    check(setting, value, value > 0.0, "above 0")
}

pub(crate) fn validate_style(style: &Style, viewport: Viewport) -> Result<(), SettingError> {
    let [scale_factor, font_size, line_width, opacity] =
        [viewport.scale_factor, style.font_size, style.line_width, style.band_opacity].map(f64::from);
    check("Viewport::scale_factor", scale_factor, (0.01..=64.0).contains(&scale_factor), "from 0.01 to 64")?;
    let is_valid_size = font_size >= 1.0 && font_size * scale_factor <= 3072.0;
    check("Style::font_size", font_size, is_valid_size, "from 1 point to 3,072 pixels")?;
    let is_valid_width = line_width > 0.0 && line_width * scale_factor <= 64.0;
    check("Style::line_width", line_width, is_valid_width, "above 0 and at most 64 pixels")?;
    check("Style::band_opacity", opacity, (0.0..=1.0).contains(&opacity), "from 0 to 1")
}

pub(super) fn validate(profile: &Profile, view: &View, style: &Style, viewport: Viewport) -> Result<(), SettingError> {
    validate_style(style, viewport)?;
    profile.limits.iter().try_for_each(|limit| check_finite("the cost of a limit", limit.cost))?;
    view.time.map_or(Ok(()), |time| check_finite("View::time", time))?;
    view.min_top.map_or(Ok(()), |min_top| check_finite("View::min_top", min_top))?;
    match view.span {
        Span::Last(length) => check_positive("the length of Span::Last", length)?,
        Span::Range { from, to } => {
            check("an end of Span::Range", f64::NAN, !from.is_nan() && !to.is_nan(), "a number")?
        }
        Span::All => {}
    }
    match view.rolling_window {
        RollingWindow::Samples(count) => check_positive("View::rolling_window", count as f64)?,
        RollingWindow::Span(length) => check_positive("View::rolling_window", length)?,
    }
    if let ScrollClock::Host { origin } = view.clock {
        check_finite("the origin of ScrollClock::Host", origin)?;
    }
    if let Scale::Fixed { bottom, top } = view.scale {
        check_finite("the bottom of Scale::Fixed", bottom)?;
        check("the top of Scale::Fixed", top, top > bottom && top.is_finite(), "finite and above the bottom")?;
        check("the top of Scale::Fixed", top, top > 0.0 || !view.is_log(), "above 0 on a logarithmic axis")?;
    }
    Ok(())
}
