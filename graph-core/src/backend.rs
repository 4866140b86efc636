//! What a back end needs to draw a [`Layout`](crate::Layout). A host that embeds a graph needs none of it.
//!
//! A back end supplies a [`TextMeasurer`], and draws the lower [`Layer`] of the [`DisplayList`], then
//! each [`Series`], then the other layers. [`Stack`] and [`Envelopes`] give the geometry of a series
//! for a range of the columns of its [`Grid`].

pub use crate::{
    columns::{
        BandRange, Envelope, Envelopes, Grid, Join, LineShape, LineVertex, OcclusionMask, SampleInterpolation, Series,
        Stack, YQuantizer, simplify_polyline,
    },
    layout::{DisplayList, Font, Layer, Shape, Text, TextMeasurer},
    profile::{Edit, Side},
};
