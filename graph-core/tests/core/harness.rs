//! A graph with no back end, for tests of the layout and the controller.

use costgraph_core::{
    Controller, GraphEvent, Input, Interval, Layout, Point, Profile, Style, View, Viewport,
    backend::{Font, Layer, TextMeasurer},
};

/// Every character is 0.6 em wide.
pub struct FixedWidthMeasurer;

impl TextMeasurer for FixedWidthMeasurer {
    fn width(&mut self, text: &str, font: Font) -> f32 {
        0.6 * font.size * text.chars().count() as f32
    }
}

pub struct LayoutHarness {
    pub profile: Profile,
    pub controller: Controller,
    pub style: Style,
    pub layout: Layout,
    pub now: f64,
}

impl LayoutHarness {
    pub fn new(profile: Profile, view: View) -> Self {
        let (controller, style, layout) = (Controller::new(view), Style::default(), Layout::new());
        let mut harness = Self { profile, controller, style, layout, now: 0.0 };
        harness.advance(0.0);
        harness
    }

    /// Samples at x = 0, 1, 2 and so on, of a large centre and a small one.
    pub fn with_constant_samples(sample_count: u32, view: View) -> Self {
        let mut profile = Profile::new().with_title("constant");
        (0..sample_count).for_each(|x| profile.push(x.into(), [("small", 10.0), ("large", 90.0)]).unwrap());
        Self::new(profile, view)
    }

    /// Advances the clock, and lays out a frame.
    pub fn advance(&mut self, seconds: f64) {
        self.now += seconds;
        let view = self.controller.advance(self.now);
        self.layout
            .update(&self.profile, view, &self.style, Viewport::new(1000, 500), &mut FixedWidthMeasurer)
            .unwrap();
    }

    /// Lays out frames until no more are requested.
    pub fn advance_until_idle(&mut self) {
        self.advance(0.0);
        assert!((0..20).any(|_| {
            self.advance(1.0);
            self.layout.next_frame().is_none()
        }));
    }

    pub fn send(&mut self, inputs: impl IntoIterator<Item = Input>) {
        inputs.into_iter().for_each(|input| _ = self.controller.handle(input, &self.layout, self.now));
        self.advance(0.0);
    }

    pub fn take_events(&mut self) -> Vec<GraphEvent> {
        self.controller.take_events(&self.layout, &self.profile)
    }

    pub fn append(&mut self, large_cost: f64) {
        let x = self.profile.last().map_or(0.0, |last| last.x + 1.0);
        self.profile.push(x, [("small", 10.0), ("large", large_cost)]).unwrap();
    }

    pub fn to_pixel(&self, x: f64, y: f64) -> Point {
        Point::new(self.layout.x_axis().pixel(x), self.layout.y_axis().pixel(y))
    }

    pub fn x_range(&self) -> Interval {
        self.layout.x_axis().range()
    }

    pub fn y_range(&self) -> Interval {
        self.layout.y_axis().range()
    }

    pub fn collect_texts(&self, layer: Layer) -> Vec<String> {
        self.layout.display_list().texts(layer).map(|text| text.text.to_string()).collect()
    }

    pub fn has_text(&self, expected: &str) -> bool {
        self.layout.display_list().texts(Layer::Over).any(|text| text.text == expected)
    }

    /// The centre of the last label that says `expected`, outside the plot.
    pub fn find_legend_entry(&self, expected: &str) -> Point {
        let texts = self.layout.display_list().texts(Layer::Over).filter(|text| text.text == expected);
        texts.map(|text| text.rect.center()).find(|&point| !self.layout.plot().contains(point)).unwrap()
    }
}
