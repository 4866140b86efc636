//! Offscreen rendering.
//!
//! ```
//! use costgraph_render::{Profile, Style, View, Viewport, offscreen::Gpu};
//!
//! let mut profile = Profile::new().with_title("heap");
//! profile.push(0.0, [("cache", 1.0e6)])?;
//! profile.push(1.0, [("cache", 3.0e6), ("parser", 1.0e6)])?;
//!
//! let image = Gpu::new()?.draw(&profile, &View::new(), &Style::default(), Viewport::new(640, 360))?;
//! assert_eq!(image.pixel(0, 0), Some(Style::default().theme.background));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod canvas;
mod draw;
mod gpu;
mod image;
mod pass_timer;

pub use canvas::Canvas;
use gpu::DRIVER_HINT;
pub use gpu::Gpu;
pub use image::Image;

/// The reason why an offscreen image could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no GPU, and no software rasteriser either.
    #[error("found no graphics adapter. {DRIVER_HINT}")]
    NoAdapter,
    /// The device request failed.
    #[error("the graphics adapter cannot be used ({0}). {DRIVER_HINT}")]
    NoDevice(#[from] wgpu::RequestDeviceError),
    /// The width or height is 0.
    #[error("a picture must be at least one pixel wide and high")]
    Empty,
    /// The frame could not be prepared.
    #[error(transparent)]
    Prepare(#[from] crate::PrepareError),
    /// The device was lost, or ran out of memory.
    #[error("the graphics adapter failed: {0}")]
    Failed(String),
}
