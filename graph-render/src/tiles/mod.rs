//! Tiles: ranges of 256 columns with cached geometry.
//!
//! A tile is built in *parts*, left to right. A new sample rebuilds and uploads only the last one or
//! two. A part of a dense tile is 16 columns, drawn with *cells*: quads whose fragment shader computes
//! coverage from one texel for each column.
//!
//! ```text
//!  tile    | part 0 | part 1 | part 2 |  ...  | part 15 |      256 columns, each 1 to 2 pixels wide
//!                  /          \
//!  part       +---+--+--------+
//!             |   |/\|        |    cells over the edges of up to 4 bands (the lanes);
//!             |~~~/  \~~~~~~~~|    a spike gets a narrow cell of its own
//!             +---+--+--------+
//!             |               |    an opaque trapezoid inside a thick band
//!             +---------------+
//!             |~~~~~~~~~~~~~~~|    cells over the next 4 edges
//!             +---------------+
//!              | | |  ...  | |
//!  texels      0 1 2       14 15   Rgba32Uint, shared by the cells over the same edges
//!              |
//!  texel      [ lane 0 | lane 1 | lane 2 | lane 3 ]
//!                 |
//!  lane       [ slope: i16 | height: u16 ]   in steps; `line_texels` has the formats for lines
//! ```
//!
//! | series | geometry |
//! | --- | --- |
//! | stacked, over 16 samples in the tile | opaque trapezoids inside thick bands, and cells over the edges |
//! | stacked, fewer | a trapezoid for each band between neighbouring samples, in parts of 8 segments |
//! | lines, nearly straight or with slight noise | smooth cells, shared by up to 4 lines |
//! | other lines | detailed cells, whose texels each have the line within reach of a half column |
//!
//! Lines are drawn in three passes: smooth cells that are behind a detailed line, detailed cells, and
//! the other smooth cells. A smooth line between two detailed ones that it overlaps becomes detailed.
//!
//! # Rejected alternatives
//!
//! - A triangle strip with a quad for each band in each column. Rasterisers, especially software
//!   ones, spend more on setting up a quad one column wide than on shading its pixels.
//! - Cells for stacked tiles with few samples. Trapezoids draw those about a quarter faster.
//! - Tessellated strokes for lines with few samples. They look different from cells, which shows at
//!   tile borders, and their joins are correct only at the scale that they were tessellated for.
//! - A loop over the columns within a line's radius, with a texel that has only its own column. It
//!   halves the texels, but takes twice as long on llvmpipe. Only lines over 1.5 pixels wide loop.
//! - Dilating lines on the CPU. A column is 1 to 2 pixels wide while its tile is cached, so the width
//!   of a steep line would be wrong by up to 40%.
//! - Indexed draws with four vertices for each quad. They quadruple the instance data to save about 2%
//!   of llvmpipe's time.
//! - Sampling a float texture, which needs no mip level. It is no faster, and may change bit patterns.
//! - Storage buffers in place of the texture. WebGL 2 has none.
//! - Multisampling. The host's pass may have none, so the shaders anti-alias.

mod band_cells;
mod buffers;
mod builders;
mod cache;
mod covering;
mod geometry;
mod line_cells;
mod line_texels;
mod mesh;
mod polyline;
mod smooth_lines;
mod trapezoids;

pub(crate) use builders::BuilderPool;
pub(crate) use cache::{TileCache, TileRequest};
