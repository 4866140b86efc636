//! Integrations with UI toolkits.

#[cfg(feature = "egui")]
mod egui;
#[cfg(feature = "winit")]
mod winit;

#[cfg(feature = "egui")]
pub use self::egui::{EguiFlameGraph, EguiGraph, EguiRenderer};
#[cfg(feature = "winit")]
pub use self::winit::WinitInput;

/// The smooth-scroll distance, in logical points, that equals one wheel notch.
#[cfg(any(feature = "egui", feature = "winit"))]
const POINTS_PER_NOTCH: f32 = 50.0;
