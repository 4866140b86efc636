//! Two baselines: one quad over the whole target, and lyon tessellating every band in each frame.

use std::{cell::RefCell, rc::Rc};

use costgraph_core::{Mode, Style};
use costgraph_render::{
    bench::{Contender, Failure, Script, Step},
    offscreen::{Canvas, Gpu},
    wgpu::{self, util::DeviceExt},
};
use lyon::{
    math::{Point, point},
    path::Polygon,
    tessellation::{
        BuffersBuilder, FillOptions, FillTessellator, FillVertex, StrokeOptions, StrokeTessellator, StrokeVertex,
        VertexBuffers,
    },
};

use crate::prestacked::{Stacked, StepBounds};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 2],
    color: [u8; 4],
}

type Mesh = VertexBuffers<Vertex, u32>;

/// Draws triangles in flat colours: those of `stacked`, or one quad.
pub struct FlatRenderer {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    stacked: Option<Rc<RefCell<Stacked>>>,
    bounds: StepBounds,
}

impl FlatRenderer {
    pub fn new(gpu: &Gpu, stacked: Option<&Rc<RefCell<Stacked>>>) -> Self {
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("flat.wgsl"));
        let attributes = &wgpu::vertex_attr_array![0 => Float32x2, 1 => Unorm8x4];
        let buffers = &[Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: Default::default(),
            attributes,
        })];
        let targets = &[Some(Canvas::PLAIN.format.into())];
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("flat pipeline"),
            layout: None,
            vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { gpu: gpu.clone(), pipeline, stacked: stacked.cloned(), bounds: StepBounds::default() }
    }

    fn tessellate(
        &self,
        stacked: &Stacked,
        script: &Script<'_>,
        step: &Step,
        line_width: f32,
    ) -> Result<Mesh, Failure> {
        let [width, height] = script.size.map(|side| side as f32);
        let pixel = |(x, y): (&f64, &f64)| {
            point(((x - step.x.0) / (step.x.1 - step.x.0)) as f32 * width, (y / self.bounds.top) as f32 * height)
        };
        let (mut mesh, mut fill, mut stroke) = (Mesh::new(), FillTessellator::new(), StrokeTessellator::new());
        for slice in stacked.band_slices(self.bounds.samples.clone()) {
            let vertex = |position: Point| Vertex {
                position: [2.0 * position.x / width - 1.0, 2.0 * position.y / height - 1.0],
                color: slice.color.to_array(),
            };
            if script.mode == Mode::Lines {
                let points: Vec<_> = slice.xs.iter().zip(slice.costs).map(pixel).collect();
                let mut output = BuffersBuilder::new(&mut mesh, |input: StrokeVertex<'_, '_>| vertex(input.position()));
                stroke.tessellate_polygon(
                    Polygon { points: &points, closed: false },
                    &StrokeOptions::DEFAULT.with_line_width(line_width),
                    &mut output,
                )?;
            } else {
                let points: Vec<_> = slice
                    .xs
                    .iter()
                    .zip(slice.tops)
                    .chain(slice.xs.iter().zip(slice.bottoms).rev())
                    .map(pixel)
                    .collect();
                let mut output = BuffersBuilder::new(&mut mesh, |input: FillVertex<'_>| vertex(input.position()));
                let options = FillOptions::DEFAULT.with_sweep_orientation(lyon::tessellation::Orientation::Horizontal);
                fill.tessellate_polygon(Polygon { points: &points, closed: true }, &options, &mut output)?;
            }
        }
        Ok(mesh)
    }
}

impl Contender for FlatRenderer {
    fn set_up(&mut self, script: &Script<'_>, step: &Step) -> Result<(), Failure> {
        self.bounds = StepBounds::new(script, step);
        Ok(())
    }

    fn frame(
        &mut self,
        canvas: &Canvas,
        script: &Script<'_>,
        step: &Step,
    ) -> Result<Vec<wgpu::CommandBuffer>, Failure> {
        let style = Style::default();
        let mesh = match &self.stacked {
            Some(stacked) => self.tessellate(&stacked.borrow(), script, step, style.line_width)?,
            None => {
                let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
                Mesh {
                    vertices: corners.map(|position| Vertex { position, color: style.theme.accent.to_array() }).into(),
                    indices: vec![0, 1, 2, 2, 1, 3],
                }
            }
        };
        let create_buffer = |label, contents, usage| {
            self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some(label),
                contents,
                usage,
            })
        };
        let vertices = create_buffer("flat vertices", bytemuck::cast_slice(&mesh.vertices), wgpu::BufferUsages::VERTEX);
        let indices = create_buffer("flat indices", bytemuck::cast_slice(&mesh.indices), wgpu::BufferUsages::INDEX);
        Ok(vec![canvas.record(style.theme.background, |pass| {
            if !mesh.indices.is_empty() {
                pass.set_pipeline(&self.pipeline);
                pass.set_vertex_buffer(0, vertices.slice(..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..mesh.indices.len() as u32, 0, 0..1);
            }
        })])
    }
}
