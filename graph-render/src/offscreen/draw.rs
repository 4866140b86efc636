//! Draws graphs to an image in one call.

use costgraph_core::{
    Profile, Style, View, Viewport,
    flame::{FlameTree, FlameView},
};

use super::{Canvas, Error, Gpu, Image};
use crate::{FlameGraph, Graph, Renderer};

impl Gpu {
    /// Draws one graph on its theme's background.
    pub fn draw(&self, profile: &Profile, view: &View, style: &Style, viewport: Viewport) -> Result<Image, Error> {
        self.draw_all(&[(profile, view, viewport)], style)
    }

    /// Draws a flame graph on its theme's background.
    pub fn draw_flame_graph(
        &self,
        tree: &FlameTree,
        view: &FlameView,
        style: &Style,
        viewport: Viewport,
    ) -> Result<Image, Error> {
        let canvas = Canvas::new(self, viewport.target, Canvas::PLAIN)?;
        let (mut renderer, mut graph) = (Renderer::new(&self.device, &self.queue, Canvas::PLAIN), FlameGraph::new());
        graph.prepare(&mut renderer, tree, view, style, viewport)?;
        self.queue.submit([canvas.record(style.theme.background, |pass| graph.render(&renderer, pass))]);
        canvas.read()
    }

    /// Draws `graphs` on one image, whose size is the target of the first viewport.
    pub fn draw_all(&self, graphs: &[(&Profile, &View, Viewport)], style: &Style) -> Result<Image, Error> {
        let (.., Viewport { target, .. }) = graphs.first().ok_or(Error::Empty)?;
        let canvas = Canvas::new(self, *target, Canvas::PLAIN)?;
        let (mut renderer, mut prepared) = (Renderer::new(&self.device, &self.queue, Canvas::PLAIN), Vec::new());
        for &(profile, view, viewport) in graphs {
            prepared.push_mut(Graph::new()).prepare(&mut renderer, profile, view, style, viewport)?;
        }
        let render = |pass: &mut _| prepared.iter().for_each(|graph| graph.render(&renderer, pass));
        self.queue.submit([canvas.record(style.theme.background, render)]);
        canvas.read()
    }
}
