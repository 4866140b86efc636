//! Animated ranges. Each is a function of the host's time, and so the same at any frame rate.

use crate::Interval;

/// The x range. Its offset from the target decays exponentially, so a target that scrolls is
/// followed without lag.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PanAnimation {
    target: Option<Interval>,
    /// The offset of each end from the target at `time`.
    offsets: [f64; 2],
    time: f64,
}

impl PanAnimation {
    const TIME_CONSTANT: f64 = 0.045;
    /// A fraction of the range that is less than a pixel on any screen.
    const SETTLED_FRACTION: f64 = 1e-4;

    /// Returns the range at `now`. A change of `target` is eased only if `is_jump`.
    pub fn update(&mut self, target: Interval, now: Option<f64>, is_jump: bool) -> Interval {
        let (Some(now), Some(previous)) = (now, self.target.replace(target)) else {
            (self.offsets, self.time) = ([0.0; 2], now.unwrap_or(0.0));
            return target;
        };
        let decay = (-(now - self.time).max(0.0) / Self::TIME_CONSTANT).exp();
        let jump = if is_jump { [previous.from - target.from, previous.to - target.to] } else { [0.0; 2] };
        (self.offsets, self.time) = ([0, 1].map(|end| self.offsets[end] * decay + jump[end]), now);
        let range = Interval::new(target.from + self.offsets[0], target.to + self.offsets[1]);
        if range.length() > 0.0
            && self.offsets.iter().any(|offset| offset.abs() > Self::SETTLED_FRACTION * target.length())
        {
            return range;
        }
        self.offsets = [0.0; 2];
        target
    }

    pub fn is_moving(&self) -> bool {
        self.offsets != [0.0; 2]
    }
}

/// The y range. It changes by a constant factor per frame, slowed where data that was in view would
/// move by more than 14% of the plot in a frame at 60 Hz.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScaleAnimation {
    start: Interval,
    target: Option<Interval>,
    start_time: f64,
    is_moving: bool,
}

impl ScaleAnimation {
    /// Short enough for a spike to be whole within 200 ms, counting the frame that first has it.
    const MIN_SECONDS: f64 = 0.175;
    /// The fraction of the plot's height that data moves per second at most.
    const MAX_SPEED: f64 = 0.14 * 60.0;
    /// The natural logarithm of the factor by which the range shrinks per second at most.
    const MAX_SHRINK_RATE: f64 = 0.1 * 60.0;

    /// Returns the range at `now`. With no `now`, that is `target`.
    pub fn update(&mut self, target: Interval, now: Option<f64>) -> Interval {
        let Some((now, previous_target)) = now.zip(self.target) else {
            *self = Self { start: target, target: Some(target), ..Self::default() };
            return target;
        };
        let current = self.range_at(previous_target, now);
        if previous_target != target {
            *self = Self { start: current, target: Some(target), start_time: now, is_moving: true };
        }
        self.is_moving = current != target;
        current
    }

    fn range_at(&self, target: Interval, now: f64) -> Interval {
        // The factor by which the picture is stretched at the end.
        let zoom = self.start.length() / target.length();
        let duration = Self::MIN_SECONDS.max(zoom.ln() / Self::MAX_SHRINK_RATE);
        let elapsed = (now - self.start_time).max(0.0);
        if !self.is_moving || elapsed >= duration {
            return target;
        }
        let current_zoom = zoom.powf(elapsed / duration).max(1.0 - Self::MAX_SPEED * elapsed);
        // Every value's position on screen is interpolated by the same fraction.
        let fraction = if (zoom - 1.0).abs() > 1e-6 { (current_zoom - 1.0) / (zoom - 1.0) } else { elapsed / duration };
        let length = self.start.length() / current_zoom;
        let from = self.start.from + (target.from - self.start.from) * (fraction * length / target.length());
        Interval::new(from, from + length)
    }

    pub fn is_moving(&self) -> bool {
        self.is_moving
    }
}
