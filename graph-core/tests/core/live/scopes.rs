use std::{
    net::UdpSocket,
    thread,
    time::{Duration, Instant},
};

use costgraph_core::{
    Kind, Profile,
    live::{Options, Source},
    scopes::Scopes,
};

const SLEEP_DURATION: Duration = Duration::from_millis(20);

#[test]
fn time_is_attributed_to_the_innermost_scope() {
    let (scopes, start) = (Scopes::new(), Instant::now());
    let outer = scopes.enter("outer");
    let inner = (scopes.enter("inner"), scopes.enter("inner"));
    thread::sleep(SLEEP_DURATION);
    drop(inner);
    thread::sleep(SLEEP_DURATION);
    let open = scopes.take();
    assert!(open.iter().all(|(_, seconds)| *seconds >= SLEEP_DURATION.as_secs_f64()), "{open:?}");
    assert!(open.len() == 2 && open[0].1 + open[1].1 <= start.elapsed().as_secs_f64(), "{open:?}");

    drop(outer);
    scopes.take();
    thread::sleep(SLEEP_DURATION);
    assert_eq!(scopes.take(), [("inner", 0.0), ("outer", 0.0)]);
}

#[test]
fn threads_feed_a_profile() {
    let (scopes, mut profile) = (Scopes::new(), Profile::new());
    let reporter = scopes.feed(&mut profile, Duration::from_millis(5));
    let work = || {
        let _scope = scopes.enter("work");
        thread::sleep(SLEEP_DURATION);
    };
    thread::scope(|threads| (0..3).for_each(|_| _ = threads.spawn(work)));
    drop(reporter);
    profile.receive();
    assert!(profile.totals(profile.indices()).sum >= 3.0 * SLEEP_DURATION.as_secs_f64());
    assert_eq!((profile.meta.kind, profile.centre_count()), (Kind::Amounts, 1));
}

#[test]
fn sums_reach_a_viewer_under_their_names() {
    let (scopes, socket) = (Scopes::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let reporter = scopes.send_to(socket.local_addr().unwrap()).unwrap();
    let viewer = Source::listen(socket, Options::default(), || {});
    for name in ["app::parse", "port:80|c", "app::2"] {
        let _scope = scopes.enter(name);
        thread::sleep(SLEEP_DURATION);
    }
    drop(reporter);
    let document = viewer.close().document;
    let profile = &document.profile;
    assert!(["app::parse", "port_80_c", "app.2"].iter().all(|name| profile.find(name).is_some()));
    assert!(profile.totals(profile.indices()).sum >= 59.9 && document.warnings.is_empty());
}
