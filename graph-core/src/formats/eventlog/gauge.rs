//! A value that the runtime reports at every garbage collection.

/// The points of an extra line that have not been added to the profile yet. A long run reports the same size
/// millions of times, so only the ends of a plateau are kept.
#[derive(Default)]
pub(super) struct Gauge {
    points: Vec<(f64, f64)>,
    last: Option<(f64, f64)>,
    /// Whether `last` is the current end of a plateau, and not yet in `points`.
    is_pending: bool,
}

impl Gauge {
    #[inline]
    pub fn add(&mut self, time: f64, bytes: u64) {
        let point = (time, bytes as f64);
        // Each capability has its own buffer, so time can go backwards.
        if self.last.is_some_and(|last| last.1 == point.1 && last.0 <= time) {
            self.is_pending = true;
        } else {
            self.end_plateau();
            self.points.push(point);
        }
        self.last = Some(point);
    }

    /// Ends the current plateau, if there is one.
    pub fn end_plateau(&mut self) {
        if std::mem::take(&mut self.is_pending) {
            self.points.extend(self.last);
        }
    }

    pub fn drain(&mut self) -> Vec<(f64, f64)> {
        std::mem::take(&mut self.points)
    }
}
