//! Ranges of data, and positions on a render target in physical pixels from its top left corner.

/// A range of x or y values, with both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub from: f64,
    /// The upper end.
    pub to: f64,
}

impl Interval {
    pub(crate) const EVERYTHING: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    /// An interval from its ends.
    pub const fn new(from: f64, to: f64) -> Self {
        Self { from, to }
    }

    /// The distance between its ends.
    pub fn length(self) -> f64 {
        self.to - self.from
    }

    /// Whether `value` lies in it.
    pub fn contains(self, value: f64) -> bool {
        self.from <= value && value <= self.to
    }

    /// The smallest interval that contains both.
    pub fn union(self, other: Self) -> Self {
        Self::new(self.from.min(other.from), self.to.max(other.to))
    }
}

/// A position in physical pixels. The centre of the top left pixel is (0.5, 0.5).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// From the left.
    pub x: f32,
    /// From the top.
    pub y: f32,
}

impl Point {
    /// A point from its coordinates.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }
}

/// A rectangle in physical pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The x of its left side.
    pub left: f32,
    /// The y of its top.
    pub top: f32,
    /// The x of its right side.
    pub right: f32,
    /// The y of its bottom.
    pub bottom: f32,
}

impl Rect {
    /// A rectangle from its top left corner and its size.
    pub const fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    /// The rectangle with these opposite corners.
    pub fn between(a: Point, b: Point) -> Self {
        Self { left: a.x.min(b.x), top: a.y.min(b.y), right: a.x.max(b.x), bottom: a.y.max(b.y) }
    }

    /// Its width.
    pub fn width(&self) -> f32 {
        self.right - self.left
    }

    /// Its height.
    pub fn height(&self) -> f32 {
        self.bottom - self.top
    }

    /// Its centre.
    pub fn center(&self) -> Point {
        Point::new((self.left + self.right) / 2.0, (self.top + self.bottom) / 2.0)
    }

    /// Whether it has no area. One with a NaN side has none.
    pub fn is_empty(&self) -> bool {
        !(self.right > self.left && self.bottom > self.top)
    }

    /// Whether a point is inside. The right side and the bottom are outside.
    pub fn contains(&self, point: Point) -> bool {
        (self.left..self.right).contains(&point.x) && (self.top..self.bottom).contains(&point.y)
    }

    /// The intersection with `other`, which may be [empty](Self::is_empty).
    pub fn intersect(&self, other: &Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    /// Whether its intersection with `other` has an area.
    pub fn overlaps(&self, other: &Self) -> bool {
        !self.intersect(other).is_empty()
    }

    /// Moves the sides outwards, or inwards if negative.
    pub fn grow(&self, x: f32, y: f32) -> Self {
        Self { left: self.left - x, top: self.top - y, right: self.right + x, bottom: self.bottom + y }
    }

    /// Moves each side to the nearest whole pixel.
    pub fn round(&self) -> Self {
        Self { left: self.left.round(), top: self.top.round(), right: self.right.round(), bottom: self.bottom.round() }
    }

    /// The point of the rectangle that is nearest to `point`.
    pub(crate) fn clamp(&self, point: Point) -> Point {
        Point::new(point.x.min(self.right).max(self.left), point.y.min(self.bottom).max(self.top))
    }
}

/// The position of a graph on a render target.
///
/// ```
/// # use costgraph_core::{Rect, Viewport};
/// let corner = Viewport::new(2560, 1440).with_rect(Rect::new(40.0, 40.0, 800.0, 400.0)).with_scale_factor(2.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The width and height of the whole target.
    pub target: [u32; 2],
    /// The graph's rectangle. It may reach outside the target.
    pub rect: Rect,
    /// Nothing is drawn outside this: the visible part of a scrolling panel, for example.
    pub clip: Rect,
    /// Physical pixels for each logical point. Text and spacing grow with it.
    pub scale_factor: f32,
}

impl Viewport {
    /// The whole of a target of this size, at a scale factor of 1.
    pub fn new(width: u32, height: u32) -> Self {
        let rect = Rect::new(0.0, 0.0, width as f32, height as f32);
        Self { target: [width, height], rect, clip: rect, scale_factor: 1.0 }
    }

    /// Sets the graph's rectangle.
    pub fn with_rect(self, rect: Rect) -> Self {
        Self { rect, ..self }
    }

    /// Sets the part of the target that may be drawn on.
    pub fn with_clip(self, clip: Rect) -> Self {
        Self { clip, ..self }
    }

    /// Sets the physical pixels for each logical point.
    pub fn with_scale_factor(self, scale_factor: f32) -> Self {
        Self { scale_factor, ..self }
    }

    /// The whole pixels of the graph that can be seen.
    pub fn visible(&self) -> Rect {
        let [width, height] = self.target;
        self.rect.intersect(&self.clip).round().intersect(&Self::new(width, height).rect)
    }
}
