use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use costgraph_core::{Profile, PushError, Retention};

use crate::collect_samples;

#[test]
fn samples_from_threads_that_overtake_each_other_are_all_kept() {
    let mut profile = Profile::new();
    let (feed, generation) = (profile.feed(), profile.generation());
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "d"] {
            let feed = feed.clone();
            scope.spawn(move || (0..500).for_each(|x| feed.push(x.into(), [(name, 1.0)]).unwrap()));
        }
        (0..50).for_each(|_| _ = profile.receive());
    });
    profile.receive();
    assert_eq!((profile.len(), profile.generation()), (2000, generation));
    assert!(profile.samples(profile.indices()).is_sorted_by_key(|sample| sample.x));
    assert!(profile.centre_stats(profile.indices()).iter().all(|stats| stats.sum == 500.0));
}

#[test]
fn every_kind_of_message_reaches_the_profile() {
    let mut profile = Profile::new();
    profile.push(1.0, [("own", 1.0)]).unwrap();
    let feed = profile.feed();
    // The iterator uses the feed, which must not be locked meanwhile.
    feed.push_ids(2.0, ["fed"].into_iter().map(|name| (feed.intern(name).unwrap(), 7.0))).unwrap();
    feed.mark(2.0, "start").unwrap();
    [3.0, 2.0].into_iter().for_each(|x| feed.push_line("line", x, x).unwrap());
    feed.push_gap();
    feed.push_reading("read", 9.0, 2.0).unwrap();
    feed.end_series("read");
    feed.push_reading("fed", 10.0, 3.0).unwrap();
    std::assert_matches!(feed.push_now([("fed", f64::NAN)]), Err(PushError::InvalidCost { centre, .. }) if centre == "fed");
    assert!(profile.receive() && !profile.receive());

    let totals: Vec<_> = profile.samples(1..9).map(|sample| (sample.x, sample.total)).collect();
    assert_eq!(totals, [(2.0, 7.0), (9.0, 9.0), (10.0, 3.0)]);
    assert_eq!([1, 2, 3].map(|index| profile.follows_gap(index)), [false, true, false]);
    assert_eq!((profile.markers(2.0, 2.0).len(), profile.lines()[0].extent()), (1, Some((2.0, 3.0))));
}

#[test]
fn clearing_the_profile_clears_the_names_of_its_feed() {
    let mut profile = Profile::new();
    let feed = profile.feed();
    let id = feed.intern("interned").unwrap();
    feed.push(5.0, [("old", 1.0)]).unwrap();
    profile.receive();
    profile.clear();
    feed.push_ids(0.0, [(id, 1.0)]).unwrap();
    profile.receive();
    assert_eq!((collect_samples(&profile), profile.centre_count()), (vec![(0.0, vec![("interned".into(), 1.0)])], 1));
}

#[test]
fn a_feed_that_is_not_received_wakes_once_and_obeys_the_retention_limit() {
    for retention in [Retention::Samples(100), Retention::Span(100.0)] {
        let mut profile = Profile::new().with_retention(retention);
        let (feed, wake_count) = (profile.feed(), Arc::new(AtomicUsize::new(0)));
        let counter = wake_count.clone();
        feed.on_push(move || _ = counter.fetch_add(1, Ordering::Relaxed));
        (0..10_000).for_each(|x| feed.push(x.into(), [("a", 1.0)]).unwrap());
        profile.receive();
        assert!((100..228).contains(&profile.indices().end));
        assert_eq!((profile.last().unwrap().x, wake_count.load(Ordering::Relaxed)), (9999.0, 1));
    }
}

#[test]
fn retention_keeps_the_held_levels_of_a_feed_that_is_not_received() {
    for retention in [Retention::Samples(2), Retention::Span(100.0)] {
        let mut profile = Profile::new().with_retention(retention);
        let feed = profile.feed();
        feed.push_reading("changed", 1800.0, 1.0).unwrap();
        feed.push_reading("ended", 1800.0, 2.0).unwrap();
        profile.receive();
        // "slow" holds for ten of its intervals, which is longer than the five minutes of "timed out".
        let readings = [("changed", 1801.0, 3.0), ("new", 1802.0, 4.0), ("slow", 1400.0, 0.0), ("slow", 1500.0, 5.0)];
        for (name, x, level) in readings.into_iter().chain([("new", 1801.0, 9.0), ("timed out", 1500.0, 6.0)]) {
            feed.push_reading(name, x, level).unwrap();
        }
        feed.end_series("ended");
        feed.push_line("limit", 1802.0, 7.0).unwrap();
        (1..=10_000).for_each(|step| feed.push_reading("busy", 1900.0 + f64::from(step) / 64.0, 8.0).unwrap());
        feed.push_line("limit", 2056.0, 7.0).unwrap();
        profile.receive();

        let expected = [("busy", 8.0), ("changed", 3.0), ("new", 4.0), ("slow", 5.0)];
        let (_, last_costs) = collect_samples(&profile).pop().unwrap();
        assert_eq!(last_costs, expected.map(|(name, level)| (name.to_string(), level)), "{retention:?}");
        assert_eq!(profile.lines()[0].len(), 2);
    }
}
