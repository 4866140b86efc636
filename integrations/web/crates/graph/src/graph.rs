//! The state of one graph, its options and its frames.

use costgraph_render::{Controller, Graph, Profile, Style, Viewport};
use wasm_bindgen::prelude::*;

use crate::{
    device::Device,
    options::{HostSettings, ProfileSettings, Settings},
    value::{Result, Value},
};

/// One graph's data, settings and caches. Times are in seconds, and positions in physical pixels.
#[wasm_bindgen]
pub struct GraphState {
    pub(crate) profile: Profile,
    pub(crate) profile_settings: ProfileSettings,
    pub(crate) controller: Controller,
    pub(crate) graph: Graph,
    pub(crate) style: Style,
    host: HostSettings,
    viewport: Viewport,
}

#[wasm_bindgen]
impl GraphState {
    /// Creates an empty graph. The view in `options` is the one that a reset restores.
    #[wasm_bindgen(constructor)]
    pub fn new(options: JsValue) -> Result<GraphState> {
        let settings = Settings::default().apply(&Value::new("options", options))?;
        let mut state = Self {
            profile: Profile::new(),
            profile_settings: ProfileSettings::default(),
            controller: Controller::new(settings.view.clone()),
            graph: Graph::new(),
            style: Style::default(),
            host: HostSettings::default(),
            viewport: Viewport::new(0, 0),
        };
        state.commit_settings(settings);
        Ok(state)
    }

    /// Applies all of `options` or, after an error, none.
    #[wasm_bindgen(js_name = setOptions)]
    pub fn set_options(&mut self, options: JsValue) -> Result<()> {
        let options = Value::new("options", options);
        let settings = Settings {
            profile: self.profile_settings.clone(),
            view: self.controller.view.clone(),
            style: self.style.clone(),
            host: self.host.clone(),
            pending_colors: Vec::new(),
        };
        let mut settings = settings.apply(&options)?;
        let has_span = !options.get("span")?.raw.is_undefined();
        let span = std::mem::replace(&mut settings.view.span, self.controller.view.span);
        self.commit_settings(settings);
        // The controller publishes the span to linked graphs, and remembers the last live one.
        if has_span {
            self.controller.set_span(span);
        }
        Ok(())
    }

    /// Sets the size of the next frame.
    #[wasm_bindgen(js_name = setSize)]
    pub fn set_size(&mut self, width: u32, height: u32, scale_factor: f32) {
        self.viewport = Viewport::new(width, height).with_scale_factor(scale_factor);
    }

    /// Whether a frame at `now` would repeat the last one. It also keeps the graph in its links.
    #[wasm_bindgen(js_name = isUpToDate)]
    pub fn is_up_to_date(&mut self, now: f64) -> bool {
        self.advance_clock(now);
        self.graph.layout().is_up_to_date(&self.profile, &self.controller.view, &self.style, self.viewport)
    }

    /// Draws a frame on the canvas of `device`.
    pub fn draw(&mut self, device: &mut Device, now: f64) -> Result<(), JsError> {
        self.advance_clock(now);
        let Self { graph, profile, controller, style, viewport, .. } = self;
        graph.prepare(&mut device.renderer, profile, &controller.view, style, *viewport)?;
        device.present(graph, viewport.target, self.host.background.unwrap_or(style.theme.background))
    }

    /// The seconds from the last frame until the next is needed, or `undefined` at rest.
    #[wasm_bindgen(js_name = getFrameDelay)]
    pub fn get_frame_delay(&self) -> Option<f64> {
        self.graph.next_frame().map(|delay| delay.as_secs_f64())
    }
}

impl GraphState {
    fn advance_clock(&mut self, now: f64) {
        self.controller.advance(now);
        if self.host.is_animation_disabled {
            self.controller.view.time = None;
        }
    }

    fn commit_settings(&mut self, settings: Settings) {
        let Settings { profile, view, style, host, pending_colors } = settings;
        profile.write_changes(&self.profile_settings, &mut self.profile);
        pending_colors.iter().for_each(|(name, color)| style.colors.pin(name, *color));
        (self.profile_settings, self.controller.view, self.style, self.host) = (profile, view, style, host);
    }
}
