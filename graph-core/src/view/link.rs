//! An axis that several graphs share.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::{ArrivalClock, Span};
use crate::Interval;

/// A graph is left out once another has been laid out this many times since it was last active.
const MAX_MISSED_FRAMES: u64 = 3;

/// What one graph contributes to a link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Contribution {
    /// The range that the graph would give the axis by itself.
    range: Option<Interval>,
    /// The x under its pointer.
    cursor: Option<f64>,
}

#[derive(Debug, Default)]
struct Member {
    contribution: Contribution,
    /// The link's frame number when the graph was last laid out, and when it was last active.
    updated_frame: Option<u64>,
    active_frame: u64,
}

#[derive(Debug, Default)]
struct LinkState {
    /// The last span that a controller chose, and whether it is being dragged.
    span: Option<(Span, bool)>,
    /// `None` where a graph has left.
    members: Vec<Option<Member>>,
    /// The union of the contributions of the active graphs and their number, unless it must be recomputed.
    /// Without it, a frame would take time quadratic in the graphs.
    combined: Option<(Contribution, usize)>,
    /// Advances when a graph is laid out for the second time in one frame.
    frame: u64,
    clock: ArrivalClock,
    /// The number of active graphs when `clock` was last updated.
    clock_member_count: usize,
}

impl LinkState {
    fn combine(&mut self) -> (Contribution, usize) {
        *self.combined.get_or_insert_with(|| {
            let active = self.members.iter().flatten().filter(|it| self.frame - it.active_frame < MAX_MISSED_FRAMES);
            let range = active.clone().filter_map(|member| member.contribution.range).reduce(Interval::union);
            let cursor = active.clone().find_map(|member| member.contribution.cursor);
            (Contribution { range, cursor }, active.count())
        })
    }

    fn read(&mut self) -> (Option<Span>, Contribution) {
        (self.span.map(|(span, _)| span), self.combine().0)
    }

    /// Returns the index of a new member.
    fn add_member(&mut self) -> usize {
        let index = self.members.iter().position(Option::is_none).unwrap_or(self.members.len());
        self.members.resize_with(self.members.len().max(index + 1), || None);
        (self.members[index], self.combined) = (Some(Member::default()), None);
        index
    }

    /// Returns the member at `index`, marked as active.
    fn activate(&mut self, index: usize) -> &mut Member {
        let member = self.members[index].get_or_insert_default();
        if self.frame - std::mem::replace(&mut member.active_frame, self.frame) >= MAX_MISSED_FRAMES {
            self.combined = None;
        }
        member
    }

    fn set_range(&mut self, index: usize, range: Option<Interval>) {
        let frame = self.frame;
        if self.activate(index).updated_frame == Some(frame) {
            (self.frame, self.combined) = (frame + 1, None);
        }
        let member = self.activate(index);
        member.updated_frame = Some(member.active_frame);
        let previous = std::mem::replace(&mut member.contribution.range, range);
        match (self.combined.as_mut().and_then(|(combined, _)| combined.range.as_mut()), previous, range) {
            _ if previous == range => {}
            // The union only grows, unless an end that the graph had provided has retreated.
            (Some(union), Some(old), Some(new))
                if (new.from <= old.from || union.from < old.from) && (old.to <= new.to || old.to < union.to) =>
            {
                *union = union.union(new)
            }
            _ => self.combined = None,
        }
    }
}

/// An axis that several graphs share. Put a clone in each [`View`](crate::View), as its `time_link`
/// or its `scale_link`. A graph stops affecting the others a few frames after it was last prepared.
#[derive(Clone, Debug, Default)]
pub struct Link(Arc<Mutex<LinkState>>);

/// Clones are equal.
impl PartialEq for Link {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Link {
    /// A link with no graphs yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the span of every graph whose [`Controller`](crate::Controller) has this time link.
    pub fn set_span(&self, span: Span) {
        self.publish_span(span, false);
    }

    pub(crate) fn publish_span(&self, span: Span, is_dragging: bool) {
        self.0.lock().span = Some((span, is_dragging));
    }

    pub(crate) fn published_span(&self) -> Option<(Span, bool)> {
        self.0.lock().span
    }
}

/// A member of a link, which leaves it when this is dropped.
#[derive(Debug)]
struct MemberHandle {
    link: Link,
    index: usize,
}

impl Drop for MemberHandle {
    fn drop(&mut self) {
        let state = &mut *self.link.0.lock();
        (state.members[self.index], state.combined) = (None, None);
    }
}

/// One graph's membership of a link, which ends when this is dropped.
#[derive(Debug, Default)]
pub(crate) struct Membership {
    handle: Option<MemberHandle>,
    /// The combined state of the link when this graph last read it.
    seen: (Option<Span>, Contribution),
}

impl Membership {
    /// Returns the state of the link, and the index of this graph's member.
    fn lock_link(&self) -> Option<(MutexGuard<'_, LinkState>, usize)> {
        self.handle.as_ref().map(|handle| (handle.link.0.lock(), handle.index))
    }

    /// Joins or leaves `link`, and returns the union of its graphs' ranges. Call it once a frame.
    pub fn share_range(&mut self, link: Option<&Link>, range: Option<Interval>) -> Option<Interval> {
        if self.handle.as_ref().map(|handle| &handle.link) != link {
            self.handle = link.map(|link| MemberHandle { link: link.clone(), index: link.0.lock().add_member() });
        }
        let Some(seen) = self.lock_link().map(|(mut state, index)| {
            state.set_range(index, range);
            state.read()
        }) else {
            return range;
        };
        self.seen = seen;
        seen.1.range
    }

    /// Returns the x under the pointer of any of the link's graphs.
    pub fn share_cursor(&mut self, cursor: Option<f64>) -> Option<f64> {
        self.seen.1.cursor = self.lock_link().map_or(cursor, |(mut state, index)| {
            if std::mem::replace(&mut state.activate(index).contribution.cursor, cursor) != cursor {
                state.combined = None;
            }
            state.combine().0.cursor
        });
        self.seen.1.cursor
    }

    /// Updates and returns the clock that the link's graphs scroll by, if there is a link.
    pub fn update_clock(&self, now: Option<f64>, newest_x: Option<f64>, rate: Option<f64>) -> Option<ArrivalClock> {
        let (mut state, _) = self.lock_link()?;
        // A longer run that joins the link is not an arrival.
        let (_, member_count) = state.combine();
        if std::mem::replace(&mut state.clock_member_count, member_count) != member_count {
            state.clock = ArrivalClock::default();
        }
        state.clock.update(now, newest_x, rate);
        Some(state.clock)
    }

    /// Keeps a graph in the link for a frame in which its last picture is shown again.
    pub fn keep_active(&self) {
        if let Some((mut state, index)) = self.lock_link() {
            state.activate(index);
        }
    }

    /// Whether another graph has changed the link since this one last read it.
    pub fn is_stale(&self) -> bool {
        self.lock_link().is_some_and(|(mut state, _)| state.read() != self.seen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cached_union_equals_a_recomputed_one() {
        let (link, mut rng) = (Link::new(), fastrand::Rng::with_seed(1));
        let mut memberships: [Membership; 6] = Default::default();
        for _ in 0..5000 {
            let membership = &mut memberships[rng.usize(..6)];
            let range = Interval::new(rng.u8(..4).into(), rng.u8(4..8).into());
            match rng.u8(..20) {
                0 => *membership = Membership::default(),
                1 => membership.keep_active(),
                2 => _ = membership.share_cursor(rng.bool().then_some(range.to)),
                choice => _ = membership.share_range(Some(&link), (choice > 3).then_some(range)),
            }
            let state = &mut *link.0.lock();
            let cached = state.combine();
            state.combined = None;
            assert_eq!(cached, state.combine());
        }
    }
}
