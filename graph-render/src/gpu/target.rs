//! The attachments of the render pass that graphs are drawn in.

use costgraph_core::Color;
use wgpu::TextureFormat;

/// The attachments of the render pass that graphs are drawn in.
///
/// ```
/// # use costgraph_render::{Target, wgpu::TextureFormat};
/// let target = Target::new(TextureFormat::Bgra8UnormSrgb).with_samples(4).with_depth(TextureFormat::Depth32Float);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The format of the colour attachment, which must be the pass's only one.
    pub format: TextureFormat,
    /// The sample count. Graphs are anti-aliased without multisampling too.
    pub samples: u32,
    /// The format of the depth attachment, if there is one. Graphs neither test nor write depth.
    pub depth: Option<TextureFormat>,
}

impl Target {
    /// Describes a pass with one sample and no depth attachment.
    pub fn new(format: TextureFormat) -> Self {
        Self { format, samples: 1, depth: None }
    }

    /// Sets the sample count.
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Sets the format of the depth attachment.
    pub fn with_depth(self, format: TextureFormat) -> Self {
        Self { depth: Some(format), ..self }
    }

    /// Returns the clear value for `color`, such as a theme's background.
    pub fn clear_color(&self, color: Color) -> wgpu::Color {
        let [r, g, b, a] = self.premultiply_color(color).map(f64::from);
        wgpu::Color { r, g, b, a }
    }

    /// Whether shaders write linear light. Otherwise they write sRGB-encoded values.
    pub(crate) fn is_linear(&self) -> bool {
        use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        self.format.is_srgb() || matches!(self.format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
    }

    /// The 8-bit RGBA format that shaders read and write in the same colour space as this target.
    pub(crate) fn rgba8_format(&self) -> TextureFormat {
        if self.is_linear() { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm }
    }

    /// Converts `color` to the colour space that shaders write, with straight alpha.
    pub(crate) fn encode_color(&self, color: Color) -> [f32; 4] {
        if self.is_linear() { color.to_linear() } else { color.to_array().map(|channel| f32::from(channel) / 255.0) }
    }

    fn premultiply_color(&self, color: Color) -> [f32; 4] {
        let [r, g, b, a] = self.encode_color(color);
        [r * a, g * a, b * a, a]
    }

    pub(crate) fn multisample_state(&self) -> wgpu::MultisampleState {
        wgpu::MultisampleState { count: self.samples, ..Default::default() }
    }

    pub(crate) fn depth_stencil_state(&self) -> Option<wgpu::DepthStencilState> {
        self.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: format.has_depth_aspect().then_some(false),
            depth_compare: format.has_depth_aspect().then_some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }
}
