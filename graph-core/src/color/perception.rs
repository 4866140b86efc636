//! Perceptual distances between colours, in OKLab.

use palette::{FromColor, LinSrgb, Oklab, color_difference::EuclideanDistance};

use super::Color;

/// Full deuteranopia in linear sRGB, from Machado, Oliveira and Fernandes (2009).
const DEUTERANOPIA: [[f32; 3]; 3] =
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]];

/// The distances at which two bands are easy to tell apart.
const MIN_DISTANCE: f32 = 0.08;
const MIN_DEUTERANOPE_DISTANCE: f32 = 0.04;

/// A colour under normal vision and under deuteranopia.
#[derive(Clone, Copy, Debug)]
pub(super) struct PerceivedColor {
    pub normal: Oklab,
    deuteranope: Oklab,
}

impl PerceivedColor {
    pub fn new(color: Color) -> Self {
        let [r, g, b, _] = color.to_linear();
        let [dr, dg, db] = DEUTERANOPIA.map(|row| (row[0] * r + row[1] * g + row[2] * b).clamp(0.0, 1.0));
        Self {
            normal: Oklab::from_color(LinSrgb::new(r, g, b)),
            deuteranope: Oklab::from_color(LinSrgb::new(dr, dg, db)),
        }
    }

    /// The distance to `other`, scaled so that 1 is easy to tell apart under both kinds of vision.
    pub fn separation(&self, other: &Self) -> f32 {
        (self.normal.distance(other.normal) / MIN_DISTANCE)
            .min(self.deuteranope.distance(other.deuteranope) / MIN_DEUTERANOPE_DISTANCE)
    }
}

impl Color {
    /// Perceived lightness, from 0 for black to 1 for white.
    pub fn lightness(self) -> f32 {
        let [r, g, b, _] = self.to_linear();
        Oklab::from_color(LinSrgb::new(r, g, b)).l
    }

    /// The OKLab distance to another colour: for normal vision, and for deuteranopia.
    pub fn distances(self, other: Self) -> (f32, f32) {
        let (this, other) = (PerceivedColor::new(self), PerceivedColor::new(other));
        (this.normal.distance(other.normal), this.deuteranope.distance(other.deuteranope))
    }
}
