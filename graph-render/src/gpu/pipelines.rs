//! Render pipelines and their bind group layouts.

use std::sync::OnceLock;

use wgpu::{BindGroupLayout, RenderPipeline, ShaderModule, ShaderStages, TextureSampleType};

use super::{CellInstance, PlotUniform, ShapeInstance, ShapeUniform, Target, TrapezoidInstance};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PipelineKind {
    BandCells,
    /// Up to four simple lines, behind a detailed one.
    BackSmoothLines,
    /// One line whose texels are polylines with at most this many segments.
    TwoSegmentLine,
    ThreeSegmentLine,
    FiveSegmentLine,
    /// One line whose texels are ranges.
    RangeLine,
    /// One line in both formats.
    MixedLine,
    /// Up to four simple lines that are behind no detailed one.
    FrontSmoothLines,
    /// Band interiors, without blending.
    OpaqueTrapezoids,
    /// Bands with an anti-aliased top edge.
    EdgeTrapezoids,
    RoundedRects,
    /// Rounded rectangles and glyphs, in any order.
    ShapesAndGlyphs,
    /// Blends the band layer into the target.
    Composite,
}

const PIPELINE_KIND_COUNT: usize = PipelineKind::Composite as usize + 1;

/// The colour attachment that a pipeline draws to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attachment {
    /// The host's.
    Target,
    /// The intermediate texture of translucent bands.
    BandLayer,
}

#[derive(Debug)]
pub(crate) struct Pipelines {
    /// A plot's uniform and colour table.
    pub plot_layout: BindGroupLayout,
    /// A tile's height texture.
    pub tile_layout: BindGroupLayout,
    /// The shapes' uniform, and the glyph atlas or the band layer.
    pub shape_layout: BindGroupLayout,
    device: wgpu::Device,
    target: Target,
    plot_shader: ShaderModule,
    shapes_shader: ShaderModule,
    /// By `is_wide`, then attachment, then kind. Created on first use, since most graphs need only a few.
    cache: [[[OnceLock<RenderPipeline>; PIPELINE_KIND_COUNT]; 2]; 2],
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, target: Target) -> Self {
        let entry = |binding, visibility, ty| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let texture = |sample_type| wgpu::BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let color_texture = texture(TextureSampleType::Float { filterable: false });
        let uniform = |size: usize| wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(size as u64),
        };
        let create_layout = |label, entries: &[_]| {
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries })
        };
        Self {
            plot_layout: create_layout(
                "costgraph plot bind group layout",
                &[
                    entry(0, ShaderStages::VERTEX, uniform(size_of::<PlotUniform>())),
                    entry(1, ShaderStages::VERTEX, color_texture),
                ],
            ),
            tile_layout: create_layout(
                "costgraph tile bind group layout",
                &[entry(0, ShaderStages::FRAGMENT, texture(TextureSampleType::Uint))],
            ),
            shape_layout: create_layout(
                "costgraph shape bind group layout",
                &[
                    entry(0, ShaderStages::VERTEX, uniform(size_of::<ShapeUniform>())),
                    entry(1, ShaderStages::FRAGMENT, color_texture),
                ],
            ),
            device: device.clone(),
            target,
            plot_shader: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("costgraph plot shader"),
                source: wgpu::ShaderSource::Wgsl(
                    concat!(
                        include_str!("shaders/plot.wgsl"),
                        include_str!("shaders/bands.wgsl"),
                        include_str!("shaders/lines.wgsl"),
                    )
                    .into(),
                ),
            }),
            shapes_shader: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("costgraph shapes shader"),
                source: wgpu::ShaderSource::Wgsl(include_str!("shaders/shapes.wgsl").into()),
            }),
            cache: Default::default(),
        }
    }

    pub fn get_or_create(&self, kind: PipelineKind, attachment: Attachment) -> &RenderPipeline {
        self.get_or_create_variant(kind, attachment, false)
    }

    /// `is_wide` is `IS_WIDE` of `lines.wgsl`. Only detailed lines depend on it.
    pub fn get_or_create_variant(&self, kind: PipelineKind, attachment: Attachment, is_wide: bool) -> &RenderPipeline {
        let (kind, is_wide) = match kind {
            PipelineKind::BackSmoothLines | PipelineKind::FrontSmoothLines => (PipelineKind::FrontSmoothLines, false),
            _ => (kind, is_wide),
        };
        self.cache[usize::from(is_wide)][attachment as usize][kind as usize]
            .get_or_init(|| self.create_pipeline(kind, attachment, is_wide))
    }

    fn create_pipeline(&self, kind: PipelineKind, attachment: Attachment, is_wide: bool) -> RenderPipeline {
        use PipelineKind::*;
        let (plot, tile) = (Some(&self.plot_layout), Some(&self.tile_layout));
        let (module, bind_group_layouts, instance_layout): (_, &[_], _) = match kind {
            OpaqueTrapezoids | EdgeTrapezoids => (&self.plot_shader, &[plot], TrapezoidInstance::LAYOUT),
            BandCells | BackSmoothLines | TwoSegmentLine | ThreeSegmentLine | FiveSegmentLine | RangeLine
            | MixedLine | FrontSmoothLines => (&self.plot_shader, &[plot, tile], CellInstance::LAYOUT),
            RoundedRects | ShapesAndGlyphs | Composite => {
                (&self.shapes_shader, &[Some(&self.shape_layout)], ShapeInstance::LAYOUT)
            }
        };
        let (vertex_entry, fragment_entry) = match kind {
            OpaqueTrapezoids => ("vs_opaque_trapezoid", "fs_opaque_trapezoid"),
            EdgeTrapezoids => ("vs_edge_trapezoid", "fs_edge_trapezoid"),
            BandCells => ("vs_band_cell", "fs_band_cell"),
            BackSmoothLines | FrontSmoothLines => ("vs_smooth_lines", "fs_smooth_lines"),
            TwoSegmentLine => ("vs_detailed_line", "fs_two_segment_line"),
            ThreeSegmentLine => ("vs_detailed_line", "fs_three_segment_line"),
            FiveSegmentLine => ("vs_detailed_line", "fs_five_segment_line"),
            RangeLine => ("vs_detailed_line", "fs_range_line"),
            MixedLine => ("vs_detailed_line", "fs_mixed_line"),
            RoundedRects => ("vs_shape", "fs_rounded"),
            ShapesAndGlyphs => ("vs_shape", "fs_any_shape"),
            Composite => ("vs_shape", "fs_image"),
        };
        let target = match attachment {
            Attachment::Target => self.target,
            Attachment::BandLayer => Target::new(self.target.rgba8_format()),
        };
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(&format!("costgraph {kind:?} pipeline layout for {attachment:?}")),
            bind_group_layouts,
            ..Default::default()
        });
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("costgraph {kind:?} pipeline for {attachment:?}")),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex_entry),
                compilation_options: Default::default(),
                buffers: &[Some(instance_layout)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment_entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: if is_wide { &[("IS_WIDE", 1.0)] } else { &[] },
                    ..Default::default()
                },
                targets: &[Some(wgpu::ColorTargetState {
                    format: target.format,
                    blend: (kind != OpaqueTrapezoids).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
            depth_stencil: target.depth_stencil_state(),
            multisample: target.multisample_state(),
            multiview_mask: None,
            cache: None,
        })
    }
}
