//! Writers for the vector formats.

pub(super) mod pdf;
pub(super) mod postscript;
pub(super) mod svg;

use std::io::{self, Write};

use super::{Format, drawing::Drawing, error::invalid_input_error};
use crate::{Color, layout::Shape};

/// Writes `drawing` as a file of one page. Fails unless `format` is a vector format.
pub(super) fn write(format: Format, out: &mut dyn Write, drawing: Drawing) -> io::Result<()> {
    match format {
        Format::Svg => svg::write_document(out, &drawing),
        Format::Pdf => pdf::write(out, &drawing),
        Format::Ps | Format::Eps => {
            postscript::write(out, postscript::PageSetup::from_size(drawing.size, format == Format::Eps), &[drawing])
        }
        Format::Html | Format::Csv | Format::Hp => {
            Err(invalid_input_error(format!("a .{} file cannot hold this picture", format.extension())))
        }
    }
}

/// Returns the corner radius of `shape`, limited to half of its shorter side.
fn clamp_corner_radius(shape: &Shape) -> f32 {
    shape.radius.min(shape.rect.width() / 2.0).min(shape.rect.height() / 2.0).max(0.0)
}

/// Converts to red, green, blue and alpha from 0 to 1. Each is rounded up, because some renderers truncate when they
/// convert back to bytes.
fn to_unit_channels(color: Color) -> [f32; 4] {
    color.to_array().map(|byte| (f32::from(byte) / 255.0 * 1e4).ceil() / 1e4)
}
