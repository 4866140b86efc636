//! Draws live, stacked cost-centre graphs with wgpu, at a cost per frame that depends on the size
//! of the picture and not on the length of the profile.
//!
//! It is middleware: the host owns the device, the queue and the pass.
//!
//! ```
//! use costgraph_render::{Graph, Profile, Renderer, Style, Target, View, Viewport, wgpu};
//! # use costgraph_render::offscreen::{Canvas, Gpu};
//! # let gpu = Gpu::new()?;
//! # let (device, queue, format) = (&gpu.device, &gpu.queue, wgpu::TextureFormat::Rgba8Unorm);
//! # let canvas = Canvas::new(&gpu, [800, 400], Canvas::PLAIN)?;
//!
//! let mut renderer = Renderer::new(device, queue, Target::new(format));
//! let (mut profile, mut graph) = (Profile::new(), Graph::new());
//! let (view, style) = (View::new(), Style::default());
//!
//! // Every frame:
//! # let now = 0.0;
//! profile.push(now, [("parser", 1.2e6), ("cache", 4.0e6)])?;
//! graph.prepare(&mut renderer, &profile, &view, &style, Viewport::new(800, 400))?;
//! # queue.submit([canvas.record(style.theme.background, |pass| {
//! graph.render(&renderer, pass);
//! # })]);
//! renderer.end_frame();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Controller`] adds zooming, panning and a tooltip. A [`FlameGraph`] draws call stacks in the same way.
//! Everything in `costgraph-core` is
//! re-exported, and so is the [`wgpu`] that this crate uses.
//!
//! # Features
//!
//! None is on by default.
//!
//! | feature | adds |
//! | --- | --- |
//! | `egui` | `EguiGraph` and `EguiFlameGraph`, widgets |
//! | `winit` | `WinitInput`, which feeds a controller from window events |
//! | `png` | writing an [`offscreen::Image`] as a PNG |
//! | `time-zones` | the system's time zone database, for `TimeZone::system` |
//! | `bench` | synthetic scenes and frame timing |

mod band_layer;
#[cfg(all(feature = "bench", not(target_family = "wasm")))]
pub mod bench;
mod error;
mod flame_graph;
mod frame_stats;
mod gpu;
mod graph;
mod host;
// It blocks on the GPU, which a browser does not allow.
#[cfg(not(target_family = "wasm"))]
pub mod offscreen;
mod painter;
mod plot;
mod renderer;
mod shapes;
mod text;
mod tiles;

// The optional modules of the core crate exist only if the host enables their features there, so they
// cannot be named here. Named re-exports, which give the documentation its order, take precedence.
#[doc(hidden)]
pub use costgraph_core::*;
#[doc(inline)]
pub use costgraph_core::{
    Action, AxisStyle, Button, CentreId, Color, ColorMap, Controller, Feed, FeedId, FontData, GraphEvent, Hit, Input,
    Interval, Key, Kind, Layout, Legend, Limit, LineHit, Link, Marker, Meta, Mode, Modifiers, Order, Point, Profile,
    PushError, Rect, Retention, RollingWindow, Sample, Scale, ScrollClock, SecondaryAxis, SettingError, Span, Style,
    Theme, TimeZone, Unit, ValueFormatter, View, Viewport, Visibility, XAxis, YAxis, flame,
};
pub use error::PrepareError;
pub use flame_graph::FlameGraph;
pub use frame_stats::FrameStats;
pub use gpu::Target;
pub use graph::Graph;
#[cfg(feature = "winit")]
pub use host::WinitInput;
#[cfg(feature = "egui")]
pub use host::{EguiFlameGraph, EguiGraph, EguiRenderer};
pub use renderer::Renderer;
pub use wgpu;
