//! Frame scheduling.

use std::time::{Duration, Instant};

/// The minimum interval between frames on a GPU. Vertical sync further limits those that are presented.
const HARDWARE_MIN_INTERVAL: Duration = Duration::from_millis(4);
/// The minimum interval between frames on a software rasteriser: 60 frames a second.
const SOFTWARE_MIN_INTERVAL: Duration = Duration::from_micros(16_667);
/// The user counts as interacting for this long after an input event.
const INTERACTION_TIMEOUT: Duration = Duration::from_secs(1);
/// Without interaction, a software rasteriser starts frames this multiple of their cost apart, which
/// leaves the CPU to the profiled program.
const IDLE_FRAME_COST_FACTOR: u32 = 12;
/// The upper bound of that interval, so that a live graph keeps moving even if frames are slow.
const MAX_IDLE_INTERVAL: Duration = Duration::from_millis(500);

/// Decides when a requested frame may start. After an idle period it starts immediately.
pub struct FrameScheduler {
    is_software: bool,
    requested_time: Option<Instant>,
    last_input_time: Option<Instant>,
    last_frame_time: Option<Instant>,
    last_paint_time: Option<Instant>,
    /// The durations of the last frames. The minimum is used, because a frame that compiles a shader is an
    /// outlier.
    recent_costs: [Duration; 3],
}

impl FrameScheduler {
    /// Creates a scheduler with a frame requested for `now`.
    pub fn new(is_software: bool, now: Instant) -> Self {
        Self {
            is_software,
            requested_time: Some(now),
            last_input_time: None,
            last_frame_time: None,
            last_paint_time: None,
            recent_costs: Default::default(),
        }
    }

    /// Requests a frame after `delay`. egui expresses "never" as a delay that overflows `Instant`.
    pub fn request_frame(&mut self, now: Instant, delay: Duration) {
        self.requested_time = self.requested_time.into_iter().chain(now.checked_add(delay)).min();
    }

    /// Requests a frame in response to input.
    pub fn record_input(&mut self, now: Instant) {
        self.last_input_time = Some(now);
        self.request_frame(now, Duration::ZERO);
    }

    /// Records a frame. `cost` is its duration, or `None` if it painted nothing.
    pub fn record_frame(&mut self, start: Instant, cost: Option<Duration>) {
        (self.requested_time, self.last_frame_time) = (None, Some(start));
        if let Some(cost) = cost {
            self.last_paint_time = Some(start);
            self.recent_costs = [cost, self.recent_costs[0], self.recent_costs[1]];
        }
    }

    /// The start time of the next frame, if one is requested.
    pub fn next_frame_time(&self) -> Option<Instant> {
        let requested_time = self.requested_time?;
        let min_interval = if self.is_software { SOFTWARE_MIN_INTERVAL } else { HARDWARE_MIN_INTERVAL };
        let is_interactive =
            self.last_input_time.is_some_and(|last_input_time| requested_time < last_input_time + INTERACTION_TIMEOUT);
        let idle_delay =
            (self.recent_costs.into_iter().min().unwrap_or_default() * IDLE_FRAME_COST_FACTOR).min(MAX_IDLE_INTERVAL);
        let idle_deadline = self
            .last_paint_time
            .filter(|_| self.is_software && !is_interactive)
            .map(|last_paint_time| last_paint_time + idle_delay);
        [
            Some(requested_time),
            self.last_frame_time.map(|last_frame_time| last_frame_time + min_interval),
            idle_deadline,
        ]
        .into_iter()
        .flatten()
        .max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COST: Duration = Duration::from_millis(10);

    fn run_three_frames(is_software: bool) -> (FrameScheduler, Instant) {
        let now = Instant::now();
        let mut scheduler = FrameScheduler::new(is_software, now);
        [COST, COST, 30 * COST].into_iter().for_each(|cost| scheduler.record_frame(now, Some(cost)));
        (scheduler, now)
    }

    #[test]
    fn no_frame_is_scheduled_without_a_request() {
        let (mut scheduler, now) = run_three_frames(true);
        scheduler.request_frame(now, Duration::MAX);
        assert_eq!(scheduler.next_frame_time(), None);
    }

    #[test]
    fn only_an_idle_software_rasteriser_is_throttled() {
        for (is_software, idle_interval, interactive_interval) in [
            (true, IDLE_FRAME_COST_FACTOR * COST, SOFTWARE_MIN_INTERVAL),
            (false, HARDWARE_MIN_INTERVAL, HARDWARE_MIN_INTERVAL),
        ] {
            let (mut scheduler, now) = run_three_frames(is_software);
            scheduler.request_frame(now, Duration::ZERO);
            assert_eq!(scheduler.next_frame_time(), Some(now + idle_interval));
            scheduler.record_input(now);
            assert_eq!(scheduler.next_frame_time(), Some(now + interactive_interval));
        }
    }

    #[test]
    fn request_after_an_idle_period_is_not_delayed() {
        let (mut scheduler, now) = run_three_frames(true);
        scheduler.request_frame(now + MAX_IDLE_INTERVAL, Duration::ZERO);
        assert_eq!(scheduler.next_frame_time(), Some(now + MAX_IDLE_INTERVAL));
    }
}
