//! The level of detail: what each column of a picture shows.
//!
//! x is divided into *columns* whose width is a power of two, aligned to x = 0, and y into *rows* of
//! at most a pixel. Neither changes while a view pans or its scale changes a little, so whatever a
//! back end builds from a range of columns can be cached. [`Stack`] gives the edges of stacked bands
//! and [`Envelopes`] the shapes of lines.

mod band_reader;
mod band_tree;
mod envelopes;
mod grid;
mod occlusion;
mod preculling;
mod quantizer;
mod series;
mod simplify;
mod stack;
mod table;

pub use band_reader::BandRange;
pub use envelopes::{Envelope, Envelopes, LineShape, LineVertex};
pub use grid::{Grid, Join, SampleInterpolation};
pub use occlusion::OcclusionMask;
pub use quantizer::YQuantizer;
pub use series::Series;
pub use simplify::simplify_polyline;
pub use stack::Stack;
pub(crate) use {
    band_reader::{BandReader, has_wide_sample},
    band_tree::{BandOrder, BandTreeCache, CostSummary, MIN_TREE_CENTRES},
    grid::RUN_WIDTH,
    quantizer::to_linear,
};
