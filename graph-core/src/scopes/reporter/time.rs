//! Reporters of the time spent in scopes.

use std::{io, mem, net::ToSocketAddrs, time::Duration};

use super::{statsd::StatsdClient, thread::Reporter};
use crate::{Kind, Profile, Unit, scopes::timing::Scopes};

/// Much shorter than a viewer's slice, so that time is attributed to the right slice.
const SEND_INTERVAL: Duration = Duration::from_millis(10);

impl Scopes {
    /// Pushes the sums to a profile's [feed](Profile::feed), one sample for each `slice` of time,
    /// and sets its kind and units to seconds spent.
    ///
    /// # Panics
    ///
    /// Like [`std::thread::spawn`], if the operating system cannot create a thread.
    pub fn feed(&self, profile: &mut Profile, slice: Duration) -> Reporter {
        (profile.meta.kind, profile.meta.x_unit, profile.meta.y_unit) = (Kind::Amounts, Unit::Seconds, Unit::Seconds);
        let (scopes, feed) = (self.clone(), profile.feed());
        let mut start = feed.now();
        // The feed rejects a sample only if the host has pushed one with a greater x.
        Reporter::spawn(slice, move || _ = feed.push(mem::replace(&mut start, feed.now()), scopes.take()))
            .expect("cannot start the scope reporter thread")
    }

    /// Sends the sums, as StatsD timings, to a viewer that listens on `udp://ADDRESS`. The viewer
    /// need not be running: sending never blocks, and datagrams sent without one are lost.
    pub fn send_to(&self, address: impl ToSocketAddrs) -> io::Result<Reporter> {
        let (scopes, client) = (self.clone(), StatsdClient::new(address)?);
        Reporter::spawn(SEND_INTERVAL, move || {
            let sums = scopes.take().into_iter().filter(|(_, seconds)| *seconds > 0.0);
            client.send("ms", sums.map(|(name, seconds)| (name, seconds * 1e3)));
        })
    }
}
