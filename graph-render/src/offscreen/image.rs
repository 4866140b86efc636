//! Pixels that were read back.

use std::fmt;

use costgraph_core::Color;

/// Pixels that were read back from a [`Canvas`](super::Canvas).
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Red, green, blue and alpha, row by row from the top. Where the canvas was cleared to a
    /// transparent colour, they are premultiplied.
    pub rgba: Vec<u8>,
}

impl Image {
    /// Returns the pixel at (`x`, `y`), or `None` if that is out of bounds.
    pub fn pixel(&self, x: u32, y: u32) -> Option<Color> {
        let &[r, g, b, a] =
            self.rgba.as_chunks().0.get(y as usize * self.width as usize + x as usize).filter(|_| x < self.width)?;
        Some(Color { r, g, b, a })
    }

    /// Writes the image as a PNG.
    #[cfg(feature = "png")]
    pub fn write_png(&self, out: impl std::io::Write) -> std::io::Result<()> {
        let mut straight = self.rgba.clone();
        for [r, g, b, a] in straight.as_chunks_mut::<4>().0.iter_mut().filter(|[.., a]| !matches!(*a, 0 | u8::MAX)) {
            [r, g, b]
                .into_iter()
                .for_each(|channel| *channel = (u32::from(*channel) * 255 / u32::from(*a)).min(255) as u8);
        }
        let mut encoder = png::Encoder::new(out, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&straight)?;
        Ok(writer.finish()?)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}
