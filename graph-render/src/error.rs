//! The error of [`Graph::prepare`](crate::Graph::prepare).

use costgraph_core::SettingError;

use crate::gpu::Target;

/// The reason why a frame could not be prepared.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PrepareError {
    /// The glyphs in use do not fit in the largest texture that the device supports. The graph is
    /// drawn without some of its text.
    #[error("the text does not fit in the glyph atlas; use a smaller font or scale factor")]
    AtlasFull,
    /// The viewport's target exceeds the device's maximum texture size. Nothing is drawn.
    #[error("a picture of {}x{} is larger than this adapter's limit of {limit} pixels a side", .size[0], .size[1])]
    TooLarge {
        /// The target's width and height.
        size: [u32; 2],
        /// The device's maximum width and height.
        limit: u32,
    },
    /// The device cannot render to or blend with the renderer's target. Nothing is drawn, and
    /// wgpu's validation error is logged when the renderer is created.
    #[error(
        "the device cannot render with blending to format {:?} with sample count {} and depth format {:?}",
        .0.format, .0.samples, .0.depth
    )]
    UnsupportedTarget(Target),
    /// `Style::font` cannot be parsed. Nothing is drawn.
    #[error("Style::font is not a TrueType or OpenType font")]
    InvalidFont,
    /// A setting of the view, style or viewport cannot be honoured. Nothing is drawn.
    #[error(transparent)]
    InvalidSetting(#[from] SettingError),
}
