//! egui_plot, with one filled area or line for each band.

use std::{cell::RefCell, rc::Rc};

use costgraph_benches::egui_host::EguiHost;
use costgraph_core::{Mode, Style};
use costgraph_render::{
    bench::{Contender, Failure, Script, Step},
    offscreen::{Canvas, Gpu},
    wgpu,
};
use egui_plot::{FilledArea, Line, Plot, PlotBounds, PlotPoint, PlotPoints};

use crate::prestacked::{Stacked, StepBounds};

pub struct EguiPlot {
    host: EguiHost,
    stacked: Rc<RefCell<Stacked>>,
    bounds: StepBounds,
    /// Each line's points, made beforehand so that the plot can borrow them.
    lines: Vec<Vec<PlotPoint>>,
}

impl EguiPlot {
    pub fn new(gpu: &Gpu, stacked: &Rc<RefCell<Stacked>>) -> Self {
        Self { host: EguiHost::new(gpu), stacked: stacked.clone(), bounds: StepBounds::default(), lines: Vec::new() }
    }
}

impl Contender for EguiPlot {
    fn set_up(&mut self, script: &Script<'_>, step: &Step) -> Result<(), Failure> {
        self.bounds = StepBounds::new(script, step);
        let stacked = self.stacked.borrow();
        let band_slices = stacked.band_slices(self.bounds.samples.clone()).filter(|_| script.mode == Mode::Lines);
        self.lines = band_slices
            .map(|slice| slice.xs.iter().zip(slice.costs).map(|(&x, &y)| PlotPoint::new(x, y)).collect())
            .collect();
        Ok(())
    }

    fn frame(
        &mut self,
        canvas: &Canvas,
        script: &Script<'_>,
        step: &Step,
    ) -> Result<Vec<wgpu::CommandBuffer>, Failure> {
        let (stacked, bounds, lines, width) =
            (&*self.stacked.borrow(), &self.bounds, &self.lines, Style::default().line_width);
        Ok(self.host.run_frame(canvas, script.size, step.view.pointer, |ui| {
            let plot =
                Plot::new("race").show_background(false).show_axes(false).show_grid(false).show_x(false).show_y(false);
            plot.auto_bounds(false).show(ui, |plot| {
                plot.set_plot_bounds(PlotBounds::from_min_max([step.x.0, 0.0], [step.x.1, bounds.top]));
                for (index, slice) in stacked.band_slices(bounds.samples.clone()).enumerate() {
                    let color = egui::Color32::from_rgb(slice.color.r, slice.color.g, slice.color.b);
                    match lines.get(index) {
                        Some(points) => plot.line(
                            Line::new(slice.name, PlotPoints::Borrowed(points))
                                .color(color)
                                .width(width)
                                .allow_hover(false),
                        ),
                        None => plot.add(
                            FilledArea::new(slice.name, slice.xs, slice.bottoms, slice.tops)
                                .fill_color(color)
                                .allow_hover(false),
                        ),
                    }
                }
            });
        }))
    }
}
