//! The ranges on screen: what the view asks for, shared over links and animated.

use std::time::Duration;

use super::{
    axis::clamp_y_range,
    easing::{PanAnimation, ScaleAnimation},
    fit::{self, FitInput},
};
use crate::{
    Interval, Link, Profile, Scale, ScrollClock, Span, View,
    columns::to_linear,
    view::{ArrivalClock, Membership},
};

/// The x range of a graph.
#[derive(Debug, Default)]
pub(super) struct XCamera {
    /// The x range of the profile, and of those linked to it.
    pub extent: Interval,
    pub link: Membership,
    /// Tracks this graph's own samples. A time link has a clock for those of all its graphs.
    clock: ArrivalClock,
    animation: PanAnimation,
    /// The span of the last frame, and whether it followed a clock.
    previous: (Span, bool),
    /// The plot widths per second at which the picture scrolls.
    scroll_speed: f64,
}

impl XCamera {
    /// Returns the range of this frame. `may_grow` is false once the source has ended.
    pub fn update(&mut self, profile: &Profile, view: &View, may_grow: bool) -> Interval {
        let own_extent = fit::drawn_extent(profile);
        let extent = self.link.share_range(view.time_link.as_ref(), own_extent);
        self.extent = extent.unwrap_or(Interval::new(0.0, 1.0));
        let now = view.time.filter(|_| !profile.is_loading());
        let rate = profile.meta.x_unit.seconds().map(f64::recip);
        let newest_x = |extent: Option<Interval>| extent.map(|extent| extent.to);
        // The end of the newest step depends on the interval before it, so it can move backwards.
        let own_newest_x = profile.store.last_x().filter(|_| profile.lines().is_empty()).or(newest_x(own_extent));
        self.clock.update(now, own_newest_x, rate);
        let clock = self.link.update_clock(now, newest_x(extent), rate).unwrap_or(self.clock);

        let edge_and_speed = match (view.clock, view.span, now) {
            (ScrollClock::Host { origin }, Span::Last(_) | Span::All, Some(now)) => {
                Some((origin + now * rate.unwrap_or(1.0), rate.unwrap_or(1.0)))
            }
            // Only a window scrolls. Any other view shows a new sample in the first frame after it.
            (_, Span::Last(_), Some(_)) if may_grow && clock.has_arrivals() => Some((clock.edge(), clock.speed())),
            _ => None,
        };
        let (edge, speed) = edge_and_speed.unwrap_or((self.extent.to, 0.0));
        let target = view.span.resolve(Interval::new(extent.map_or(edge - 1.0, |it| it.from.min(edge)), edge));
        self.scroll_speed = speed / target.length();

        let current = (view.span, edge_and_speed.is_some());
        let is_jump = std::mem::replace(&mut self.previous, current) != current;
        let now = now.filter(|_| extent.is_some() && !view.dragging);
        Span::from(self.animation.update(target, now, is_jump)).resolve(self.extent)
    }

    /// Starts again without animation, for a new run.
    pub fn reset(&mut self) {
        (self.clock, self.animation) = Default::default();
    }

    /// Whether samples are still arriving.
    pub fn is_receiving(&self) -> bool {
        self.clock.remaining_live_time().is_some()
    }

    /// How long the picture of a plot of `width` stays the same, if it changes without input.
    pub fn next_frame(&self, width: f32, shows_status: bool) -> Option<Duration> {
        if self.animation.is_moving() || self.link.is_stale() {
            return Some(Duration::ZERO);
        }
        let pixels_per_second = self.scroll_speed * f64::from(width);
        let pixel_time = (pixels_per_second > 0.0).then(|| pixels_per_second.recip().min(1.0));
        let status_time = self.clock.remaining_live_time().filter(|_| shows_status);
        Duration::try_from_secs_f64(pixel_time.into_iter().chain(status_time).reduce(f64::min)?).ok()
    }
}

/// The range of one y axis.
#[derive(Debug, Default)]
pub(super) struct YCamera {
    pub link: Membership,
    animation: ScaleAnimation,
    /// The last fitted range, which a live graph keeps for as long as the data suits it.
    held: Option<Interval>,
    /// Since when the held range has been somewhat too large.
    loose_since: Option<f64>,
    /// Whether the axis is logarithmic, and whether it shows percentages. A change is not animated.
    axis_kind: (bool, bool),
}

impl YCamera {
    /// The fraction of the height that a live graph leaves free, so that noise does not rescale it.
    const LIVE_HEADROOM: f64 = 0.2;
    /// A held range is refitted at once if the data needs less than this fraction of it.
    const MIN_FILL: f64 = 0.5;
    /// It is also refitted if the data needs less than this fraction for this many seconds.
    const LOOSE_FILL: f64 = 0.66;
    const LOOSE_SECONDS: f64 = 3.0;

    /// Returns the range of this frame, on the scale along which the axis is linear. `headroom` is the
    /// fraction to leave free in a graph that is not live.
    pub fn update(&mut self, input: &FitInput<'_>, link: Option<&Link>, is_live: bool, headroom: f64) -> Interval {
        let (view, is_log) = (input.view, input.is_log());
        let axis_kind = (is_log, input.is_percent());
        if std::mem::replace(&mut self.axis_kind, axis_kind) != axis_kind || input.is_empty() {
            self.reset();
        }
        let follows_live = is_live && view.span.follows();
        let scale = match view.scale {
            Scale::Fixed { bottom, top } if input.shown.is_some() => {
                self.link.share_range(None, None);
                self.held = None;
                let target = clamp_y_range(Interval::new(to_linear(bottom, is_log), to_linear(top, is_log)), is_log);
                return self.animation.update(target, view.time.filter(|_| !view.dragging));
            }
            Scale::Auto | Scale::Fixed { .. } if follows_live => Scale::Rolling,
            scale => scale,
        };
        let now = view.time.filter(|_| follows_live);
        let data = input.data_range(scale, self.held.filter(|_| now.is_some()));
        let own = match (data, now) {
            (Some(data), Some(now)) => self.hold(input, data, now),
            (Some(data), None) => input.pad(data, headroom),
            (None, _) => self.held.filter(|_| now.is_some()).unwrap_or(Interval::new(0.0, 1.0)),
        };
        self.held = (data.is_some() || (now.is_some() && self.held.is_some())).then_some(own);
        let link = link.filter(|_| !is_log && !input.is_percent());
        let target = self.link.share_range(link, self.held).unwrap_or(own);
        if input.is_empty() {
            // The first sample has no earlier scale to ease from.
            return target;
        }
        self.animation.update(target, view.time)
    }

    fn hold(&mut self, input: &FitInput<'_>, data: Interval, now: f64) -> Interval {
        let held =
            self.held.filter(|held| held.union(data) == *held && data.length() >= Self::MIN_FILL * held.length());
        let is_loose = held.is_some_and(|held| data.length() < Self::LOOSE_FILL * held.length());
        self.loose_since = is_loose.then(|| self.loose_since.unwrap_or(now));
        let has_expired = self.loose_since.take_if(|since| now - *since >= Self::LOOSE_SECONDS).is_some();
        held.filter(|_| !has_expired).unwrap_or_else(|| input.pad(data, Self::LIVE_HEADROOM))
    }

    /// Starts again without animation.
    pub fn reset(&mut self) {
        (self.animation, self.held, self.loose_since) = Default::default();
    }

    pub fn is_moving(&self) -> bool {
        self.animation.is_moving() || self.link.is_stale()
    }
}
