//! Estimates the clock of live data from the times at which samples arrive.
//!
//! x is fitted against arrival time by exponentially weighted least squares, so the data's clock
//! need not run at wall speed. The right edge of a scrolling graph advances at the fitted rate and is
//! steered towards the fitted position by a few percent. It does not wait for samples, so neither
//! jitter nor a long interval changes its speed. Times are in seconds on the host's clock.

/// The fit forgets with this time constant, or with [`FIT_INTERVALS`] intervals if that is longer.
const FIT_SECONDS: f64 = 6.0;
const FIT_INTERVALS: f64 = 10.0;
/// The weight of the expected rate in the fit, in square seconds. A fifth of a second of frames outweighs it.
const PRIOR_WEIGHT: f64 = 0.02;
/// The expected rate can be wrong by any factor, so its weight falls to 0 at this time variation.
const PRIOR_FADE_VARIATION: f64 = 0.2;
/// The weight of the newest interval in its mean and deviation.
const INTERVAL_SMOOTHING: f64 = 0.15;
/// Steering changes the speed by at most this fraction, with this time constant.
const MAX_STEERING: f64 = 0.06;
const STEERING_SECONDS: f64 = 1.0;
/// The time constant for errors that steering would take too long to remove.
const CATCH_UP_SECONDS: f64 = 0.1;
/// The edge trails the data by one interval, so that the plot is filled, but by no more than this.
const MAX_DELAY: f64 = 0.15;
/// Added to every estimate of how late a sample can be.
const GRACE_SECONDS: f64 = 0.3;
const BRAKING_SECONDS: f64 = 0.4;
/// A source counts as live for at least this long after a sample.
const MIN_LIVE_SECONDS: f64 = 2.0;

/// Weighted least squares of x against time.
#[derive(Clone, Copy, Debug, Default)]
struct LinearFit {
    point_count: u32,
    weight: f64,
    mean_time: f64,
    mean_x: f64,
    time_variation: f64,
    covariation: f64,
    prior_rate: Option<f64>,
}

impl LinearFit {
    fn add(&mut self, time: f64, x: f64, decay: f64) {
        let (time_offset, x_offset, old_weight) = (time - self.mean_time, x - self.mean_x, self.weight * decay);
        (self.weight, self.point_count) = (old_weight + 1.0, self.point_count.saturating_add(1));
        self.mean_time += time_offset / self.weight;
        self.mean_x += x_offset / self.weight;
        self.time_variation = self.time_variation * decay + time_offset * time_offset * old_weight / self.weight;
        self.covariation = self.covariation * decay + time_offset * x_offset * old_weight / self.weight;
    }

    /// The x per second, or 0 while it is unknown.
    fn rate(&self) -> f64 {
        let fade = (1.0 - self.time_variation / PRIOR_FADE_VARIATION).max(0.0);
        let prior_weight = self.prior_rate.map_or(0.0, |_| PRIOR_WEIGHT * fade);
        let rate =
            (self.covariation + prior_weight * self.prior_rate.unwrap_or(0.0)) / (self.time_variation + prior_weight);
        if rate.is_finite() { rate.max(0.0) } else { 0.0 }
    }

    fn x_at(&self, time: f64) -> f64 {
        self.mean_x + self.rate() * (time - self.mean_time)
    }
}

/// Tracks arrivals, and moves the right edge of a scrolling graph.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ArrivalClock {
    /// The time of the last update.
    time: Option<f64>,
    newest_x: Option<f64>,
    edge: f64,
    last_arrival: Option<f64>,
    /// The mean time between arrivals, and the mean deviation from it.
    interval: f64,
    deviation: f64,
    /// Whether the last arrival came after the timeout, or was the first.
    was_overdue: bool,
    is_catching_up: bool,
    fit: LinearFit,
}

impl ArrivalClock {
    /// Advances to `now`, where the newest sample is at `newest_x`. `expected_rate` is the x per
    /// second that the unit of x suggests. With no `now`, the edge is at the newest sample.
    pub fn update(&mut self, now: Option<f64>, newest_x: Option<f64>, expected_rate: Option<f64>) {
        let is_continuous = |&(previous, now): &(f64, f64)| now > previous - 1.0 && newest_x >= self.newest_x;
        let Some((previous_time, now)) = self.time.zip(now).filter(is_continuous) else {
            *self = Self { time: now, newest_x, edge: newest_x.unwrap_or_default(), ..Self::default() };
            return;
        };
        let now = now.max(previous_time);
        self.time = Some(now);
        let elapsed = self.running_time(now) - self.running_time(previous_time);
        let previous_edge = self.edge;
        self.edge += self.fit.rate() * elapsed;
        let rate = self.fit.rate();
        if self.last_arrival.is_some() && rate > 0.0 {
            self.steer(now, elapsed, rate);
            // The edge moves back only if an overestimated rate took it past where a dead source would stop it.
            let max_edge = self.newest_x.unwrap_or_default() + rate * (self.timeout() + BRAKING_SECONDS);
            self.edge = self.edge.max(previous_edge.min(max_edge));
        }
        if let Some(x) = newest_x.filter(|_| newest_x != self.newest_x) {
            self.record_arrival(now, x, expected_rate);
        }
    }

    fn steer(&mut self, now: f64, elapsed: f64, rate: f64) {
        /// An error that no screen shows.
        const SETTLED_SECONDS: f64 = 0.004;
        let delay = (self.interval + 2.0 * self.deviation).min(MAX_DELAY);
        let error = (self.fit.x_at(self.running_time(now) - delay) - self.edge) / rate;
        self.is_catching_up = error.abs() > if self.is_catching_up { SETTLED_SECONDS } else { self.tolerance() };
        let decay = |time_constant: f64| error * (1.0 - (-elapsed / time_constant).exp());
        let steering = decay(STEERING_SECONDS).clamp(-MAX_STEERING * elapsed, MAX_STEERING * elapsed);
        self.edge += rate * if self.is_catching_up { decay(CATCH_UP_SECONDS) } else { steering };
    }

    fn record_arrival(&mut self, now: f64, x: f64, expected_rate: Option<f64>) {
        let (previous_x, timeout, rate) = (self.newest_x.replace(x), self.timeout(), self.fit.rate());
        let Some(interval) = self.last_arrival.replace(now).map(|last| now - last) else {
            // The step in x is the only hint of the interval, and it may span a pause before the graph was shown.
            let interval = previous_x.zip(expected_rate).map_or(0.0, |(previous_x, rate)| (x - previous_x) / rate);
            self.interval = interval.min(60.0);
            self.fit = LinearFit { prior_rate: expected_rate, ..LinearFit::default() };
            self.fit.add(now, x, 0.0);
            (self.was_overdue, self.is_catching_up) = (true, true);
            self.edge = previous_x.filter(|_| expected_rate.is_some()).unwrap_or(x);
            return;
        };
        // The data's clock has jumped, paused or changed speed.
        if self.fit.point_count >= 4 && (x - self.fit.x_at(now)).abs() > rate * self.tolerance() {
            self.fit = LinearFit { prior_rate: Some(rate), ..LinearFit::default() };
            self.is_catching_up = true;
        }
        // One late arrival is an outage, and two in a row are a new interval.
        let is_overdue = interval > timeout;
        if self.fit.point_count == 1 && self.was_overdue || is_overdue && self.was_overdue {
            self.interval = interval;
        } else {
            let difference = interval.min(timeout) - self.interval;
            self.interval += INTERVAL_SMOOTHING * difference;
            self.deviation += INTERVAL_SMOOTHING * (difference.abs() - self.deviation);
        }
        self.was_overdue = is_overdue;
        self.is_catching_up |= is_overdue || self.fit.point_count < 4;
        self.fit.add(now, x, (-interval / FIT_SECONDS.max(FIT_INTERVALS * self.interval)).exp());
    }

    /// How far an arrival can be from the fit without being a discontinuity.
    fn tolerance(&self) -> f64 {
        GRACE_SECONDS + 4.0 * self.deviation + 0.5 * self.interval
    }

    /// How long after an arrival the edge starts to brake.
    fn timeout(&self) -> f64 {
        self.interval + self.tolerance()
    }

    /// A clock that follows `time` until the timeout, and then slows to a stop.
    fn running_time(&self, time: f64) -> f64 {
        let Some(braking_start) = self.last_arrival.map(|last| last + self.timeout()) else { return time };
        let braking_time = (time - braking_start).clamp(0.0, BRAKING_SECONDS);
        time.min(braking_start) + braking_time - braking_time * braking_time / (2.0 * BRAKING_SECONDS)
    }

    /// Whether a sample has arrived since the clock started.
    pub fn has_arrivals(&self) -> bool {
        self.last_arrival.is_some()
    }

    /// The x of the right edge.
    pub fn edge(&self) -> f64 {
        self.edge
    }

    /// An upper bound of the x per second at which the edge moves. Infinite while it catches up.
    pub fn speed(&self) -> f64 {
        let is_running = self.time_since_arrival().is_some_and(|time| time < self.timeout() + BRAKING_SECONDS);
        match self.fit.rate() {
            rate if !is_running || rate == 0.0 => 0.0,
            _ if self.is_catching_up => f64::INFINITY,
            rate => rate,
        }
    }

    /// How much longer the source counts as live, if it does.
    pub fn remaining_live_time(&self) -> Option<f64> {
        let remaining = (self.timeout() + BRAKING_SECONDS).max(MIN_LIVE_SECONDS) - self.time_since_arrival()?;
        (remaining > 0.0).then_some(remaining)
    }

    fn time_since_arrival(&self) -> Option<f64> {
        Some(self.time? - self.last_arrival?)
    }
}
