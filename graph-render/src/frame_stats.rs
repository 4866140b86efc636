//! Per-frame statistics.

use std::ops::AddAssign;

/// The work done to prepare a frame, and the amount of geometry that rendering it draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Bytes of band and line geometry uploaded. 0 in a frame whose tiles were all cached.
    pub band_bytes: u64,
    /// Other bytes uploaded: uniforms, colours, shapes, and glyph instances.
    pub other_bytes: u64,
    /// Vertices drawn, of bands, shapes and text.
    pub vertices: u64,
    /// Tiles drawn.
    pub tiles_drawn: u32,
    /// Tiles built from scratch.
    pub tiles_built: u32,
    /// Tiles whose last parts were rebuilt for new samples.
    pub tiles_extended: u32,
    /// Bytes of memory used by cached tiles.
    pub cached_bytes: u64,
}

impl FrameStats {
    /// All bytes uploaded.
    pub fn bytes_uploaded(&self) -> u64 {
        self.band_bytes + self.other_bytes
    }
}

impl AddAssign for FrameStats {
    fn add_assign(&mut self, other: Self) {
        self.band_bytes += other.band_bytes;
        self.other_bytes += other.other_bytes;
        self.vertices += other.vertices;
        self.tiles_drawn += other.tiles_drawn;
        self.tiles_built += other.tiles_built;
        self.tiles_extended += other.tiles_extended;
        self.cached_bytes += other.cached_bytes;
    }
}
