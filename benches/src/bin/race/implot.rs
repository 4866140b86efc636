//! ImPlot, given all samples or one for each pixel column.

use std::{cell::RefCell, rc::Rc};

use costgraph_core::{Mode, Style};
use costgraph_render::{
    bench::{Contender, Failure, Script, Step},
    offscreen::{Canvas, Gpu},
    wgpu,
};
use dear_imgui_rs::{self as imgui, Condition, WindowFlags};
use dear_imgui_wgpu::{FramebufferExtent, GammaMode, WgpuInitInfo, WgpuRenderer};
use dear_implot::{
    AxisFlags, ImPlotExt, ItemFlags, LinePlot, Plot, PlotColorElement, PlotCond, PlotContext, PlotItemStyled,
    ShadedBetweenPlot, StyleVar, XAxis, YAxis,
};

use crate::prestacked::{Stacked, StepBounds};

/// Dear ImGui allows one context at a time, so both contenders draw with the same.
struct ImPlotContext {
    plots: PlotContext,
    renderer: WgpuRenderer,
    context: imgui::Context,
}

pub struct ImPlot {
    library: Rc<RefCell<ImPlotContext>>,
    stacked: Rc<RefCell<Stacked>>,
    decimates: bool,
    bounds: StepBounds,
    /// The samples for this frame, if there were more than pixel columns.
    decimated: Option<Stacked>,
    /// Part of the plot's ID. ImPlot retains every band that a plot has had, so each run uses a new plot.
    runs: u32,
}

impl ImPlot {
    /// Returns the contender that receives all samples, and the one that receives a decimated copy.
    pub fn pair(gpu: &Gpu, stacked: &Rc<RefCell<Stacked>>) -> anyhow::Result<[Self; 2]> {
        let mut context = imgui::Context::create();
        context.set_ini_filename(None::<String>)?;
        let mut renderer = WgpuRenderer::new(
            WgpuInitInfo::new(gpu.device.clone(), gpu.queue.clone(), Canvas::PLAIN.format),
            &mut context,
        )?;
        renderer.set_gamma_mode(GammaMode::Linear);
        let library = Rc::new(RefCell::new(ImPlotContext { plots: PlotContext::create(&context), renderer, context }));
        Ok([false, true].map(|decimates| Self {
            library: library.clone(),
            stacked: stacked.clone(),
            decimates,
            bounds: StepBounds::default(),
            decimated: None,
            runs: 0,
        }))
    }

    fn plot(&self, ui: &imgui::Ui, plots: &PlotContext, script: &Script<'_>, step: &Step, line_width: f32) {
        let plot = ui.implot(plots);
        let _padding = plot.push_style_var_vec2(StyleVar::PlotPadding, [0.0; 2]);
        let elements = [
            PlotColorElement::FrameBg,
            PlotColorElement::PlotBg,
            PlotColorElement::PlotBorder,
            PlotColorElement::InlayText,
        ];
        let mut color_tokens = Vec::from(elements.map(|element| plot.push_style_color(element, [0.0; 4])));
        if let Some(token) = plot.begin_plot_with_size(&format!("##{}{}", self.decimates, self.runs), [-1.0; 2]) {
            plot.setup_x_axis(XAxis::X1, None, AxisFlags::NO_DECORATIONS);
            plot.setup_y_axis(YAxis::Y1, None, AxisFlags::NO_DECORATIONS);
            plot.setup_axes_limits(step.x.0, step.x.1, 0.0, self.bounds.top, PlotCond::Always);
            let (all, flags) = (self.stacked.borrow(), ItemFlags::NO_LEGEND | ItemFlags::NO_FIT);
            let (stacked, samples) = self
                .decimated
                .as_ref()
                .map_or((&*all, self.bounds.samples.clone()), |decimated| (decimated, 0..usize::MAX));
            for slice in stacked.band_slices(samples) {
                let color = slice.color.to_array().map(|channel| f32::from(channel) / 255.0);
                if script.mode == Mode::Lines {
                    let line = LinePlot::new(slice.name, slice.xs, slice.costs).with_item_flags(flags);
                    line.with_line_color(color).with_line_weight(line_width).plot(&plot);
                } else {
                    let band =
                        ShadedBetweenPlot::new(slice.name, slice.xs, slice.bottoms, slice.tops).with_item_flags(flags);
                    band.with_fill_color(color).with_fill_alpha(1.0).plot(&plot);
                }
            }
            token.end();
        }
        while color_tokens.pop().is_some() {}
    }
}

impl Contender for ImPlot {
    fn set_up(&mut self, script: &Script<'_>, step: &Step) -> Result<(), Failure> {
        self.bounds = StepBounds::new(script, step);
        self.runs += u32::from(step.is_run_start);
        let (samples, columns) = (&self.bounds.samples, script.size[0] as usize);
        self.decimated = (self.decimates && samples.len() > columns).then(|| {
            let column_start = |column: usize| samples.start + column * samples.len() / columns;
            let sample_indices: Vec<_> = (0..columns)
                .filter_map(|column| script.profile.find_peak_index(column_start(column)..column_start(column + 1)))
                .collect();
            self.stacked.borrow().decimated(&sample_indices)
        });
        Ok(())
    }

    fn frame(
        &mut self,
        canvas: &Canvas,
        script: &Script<'_>,
        step: &Step,
    ) -> Result<Vec<wgpu::CommandBuffer>, Failure> {
        let ImPlotContext { plots, renderer, context } = &mut *self.library.borrow_mut();
        let (size, style) = (script.size.map(|side| side as f32), Style::default());
        context.io_mut().set_display_size(size);
        context.io_mut().set_delta_time(1.0 / 60.0);
        context.io_mut().add_mouse_pos_event(step.view.pointer.map_or([-1.0; 2], |position| [position.x, position.y]));
        let ui = context.frame();
        let padding = ui.push_style_var(imgui::StyleVar::WindowPadding([0.0; 2]));
        let window = ui.window("race").position([0.0; 2], Condition::Always).size(size, Condition::Always);
        window
            .flags(WindowFlags::NO_DECORATION | WindowFlags::NO_BACKGROUND)
            .build(|| self.plot(ui, plots, script, step, style.line_width));
        drop(padding);

        let frame = context.render(renderer.renderer_consumer()?);
        let mut rendered = Ok(());
        let extent = FramebufferExtent::from_texture(canvas.view().texture());
        let commands =
            canvas.record(style.theme.background, |pass| rendered = renderer.render(frame, pass, extent).map(drop));
        rendered?;
        Ok(vec![commands])
    }
}
