//! Tests that draw, on the default adapter. Any wgpu validation error fails the test.
#![allow(clippy::unwrap_used)]

mod caching;
mod flame;
mod gaps;
mod lines;
mod live_data;
mod reference;
mod rules;
mod signs;
mod style;
mod targets;
mod text;
mod widget;
mod winit_input;

use std::sync::LazyLock;

use costgraph_render::{
    Color, FrameStats, Graph, Order, Profile, Renderer, Style, Target, View, Viewport,
    offscreen::{Canvas, Gpu, Image},
};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());

/// A renderer, a graph and a canvas that is cleared to transparent, so that alpha equals coverage.
struct RenderFixture {
    gpu: Gpu,
    renderer: Renderer,
    graph: Graph,
    canvas: Canvas,
    style: Style,
    viewport: Viewport,
}

impl RenderFixture {
    fn new(width: u32, height: u32) -> Self {
        Self::with_target(&GPU, Canvas::PLAIN, width, height)
    }

    fn bare(width: u32, height: u32) -> Self {
        let mut fixture = Self::new(width, height);
        fixture.style.bare = true;
        fixture
    }

    fn with_target(gpu: &Gpu, target: Target, width: u32, height: u32) -> Self {
        Self {
            gpu: gpu.clone(),
            renderer: Renderer::new(&gpu.device, &gpu.queue, target),
            graph: Graph::new(),
            canvas: Canvas::new(gpu, [width, height], target).unwrap(),
            style: Style::default(),
            viewport: Viewport::new(width, height),
        }
    }

    fn prepare(&mut self, profile: &Profile, view: &View) -> FrameStats {
        self.graph.prepare(&mut self.renderer, profile, view, &self.style, self.viewport).unwrap();
        self.gpu.queue.submit([]);
        self.renderer.end_frame()
    }

    fn draw(&mut self, profile: &Profile, view: &View) -> Image {
        self.prepare(profile, view);
        self.gpu.queue.submit([self.canvas.record(Color::TRANSPARENT, |pass| self.graph.render(&self.renderer, pass))]);
        self.canvas.read().unwrap()
    }

    /// Draws with nothing cached, but in the same colours.
    fn draw_uncached(&mut self, profile: &Profile, view: &View) -> Image {
        self.graph = Graph::new();
        self.draw(profile, view)
    }
}

/// A view whose bands are in the order of the centres' ids.
fn ordered_view() -> View {
    View { order: Order::Appearance, ..View::new() }
}

/// A profile whose centres are named by their index in each sample's costs. Zeros are left out.
fn build_profile<const N: usize>(samples: impl IntoIterator<Item = (f64, [f64; N])>) -> Profile {
    let mut profile = Profile::new();
    let ids: [_; N] = std::array::from_fn(|centre| profile.intern(&centre.to_string()).unwrap());
    for (x, costs) in samples {
        profile.push_ids(x, ids.into_iter().zip(costs).filter(|&(_, cost)| cost > 0.0)).unwrap();
    }
    profile
}

fn get_pixel(image: &Image, x: u32, y: u32) -> Color {
    image.pixel(x, y).unwrap()
}

/// The largest difference of any channel.
fn max_channel_difference(a: Color, b: Color) -> u8 {
    a.to_array().into_iter().zip(b.to_array()).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

/// The number of pixels in which two images differ by more than `tolerance`.
fn count_differing_pixels(a: &Image, b: &Image, tolerance: u8) -> usize {
    a.rgba
        .chunks(4)
        .zip(b.rgba.chunks(4))
        .filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance))
        .count()
}

/// The summed coverage of the pixel column at `x`.
fn column_coverage(image: &Image, x: u32) -> f32 {
    (0..image.height).map(|y| f32::from(get_pixel(image, x, y).a) / 255.0).sum()
}
