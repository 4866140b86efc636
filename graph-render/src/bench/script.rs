//! The input of each frame of a benchmark.

use std::{fmt, str::FromStr};

use costgraph_core::{Mode, Point, Profile, Scale, Span, View};

/// The change between frames. Every frame differs from the previous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// A sample is appended. The whole history is in view, under the rolling scale.
    Live,
    /// A sample is appended. The last tenth is in view, scrolling.
    Window,
    /// A view of a quarter of the run moves.
    Pan,
    /// The view zooms by 3%, in to a tenth of the run and out again.
    Zoom,
    /// The pointer moves.
    Hover,
}

impl Workload {
    /// Every workload.
    pub const ALL: [Self; 5] = [Self::Live, Self::Window, Self::Pan, Self::Zoom, Self::Hover];
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["live", "window", "pan", "zoom", "hover"][*self as usize])
    }
}

impl FromStr for Workload {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|workload| workload.to_string().eq_ignore_ascii_case(name));
        found.ok_or("expected live, window, pan, zoom or hover")
    }
}

/// A workload on a profile.
#[derive(Clone, Copy, Debug)]
pub struct Script<'a> {
    /// The whole run. Workloads that append start without its last tenth.
    pub profile: &'a Profile,
    /// The change between frames.
    pub workload: Workload,
    /// The drawing mode.
    pub mode: Mode,
    /// The picture's width and height.
    pub size: [u32; 2],
}

/// One frame of a [`Script`].
#[derive(Clone, Debug)]
pub struct Step {
    /// The number of the profile's samples that exist in this frame.
    pub sample_count: usize,
    /// Whether the run starts, or starts again, here. Such a frame is not timed with the others.
    pub is_run_start: bool,
    /// The view to draw.
    pub view: View,
    /// The x range of that view.
    pub x: (f64, f64),
}

impl Script<'_> {
    /// Returns the input of frame number `frame`.
    pub fn get_step(&self, frame: usize) -> Step {
        const ZOOM: f64 = 0.97;
        const ZOOM_FRAMES: usize = 76;
        const PAN_FRAMES: usize = 150;
        let (first, last) = self.profile.extent().unwrap_or((0.0, 1.0));
        let (sample_count, length) = (self.profile.len(), last - first);
        let triangle_wave = |half_period: usize| half_period - (frame % (2 * half_period)).abs_diff(half_period);
        let to_span = |from: f64, fraction: f64| Span::Range {
            from: first + from * length,
            to: first + (from + fraction) * length,
        };

        let mut view = View::new().with_mode(self.mode);
        let (mut samples, mut starts) = (sample_count, frame == 0);
        match self.workload {
            Workload::Live | Workload::Window => {
                let reserved_count = (sample_count / 10).max(1);
                let appended = frame % (reserved_count + 1);
                (samples, starts) = (sample_count.saturating_sub(reserved_count) + appended, appended == 0);
                view.scale = Scale::Rolling;
                if self.workload == Workload::Window {
                    view.span = Span::Last(length / 10.0);
                }
            }
            Workload::Pan => view.span = to_span(0.75 * triangle_wave(PAN_FRAMES) as f64 / PAN_FRAMES as f64, 0.25),
            Workload::Zoom => {
                let fraction = ZOOM.powi(triangle_wave(ZOOM_FRAMES) as i32);
                view.span = to_span(0.6 * (1.0 - fraction), fraction);
            }
            Workload::Hover => {
                let [x, y] = [0.043, 0.071].map(|speed| (speed * frame as f32).sin());
                view.pointer =
                    Some(Point::new((0.45 + 0.35 * x) * self.size[0] as f32, (0.6 + 0.3 * y) * self.size[1] as f32));
            }
        }
        let newest = self.profile.samples(0..samples).next_back().map_or(last, |sample| sample.x);
        let x = match view.span {
            Span::All => (first, newest),
            Span::Last(length) => (newest - length, newest),
            Span::Range { from, to } => (from, to),
        };
        Step { sample_count: samples, is_run_start: starts, view, x }
    }
}
