use std::{net::UdpSocket, time::Duration};

use costgraph_core::{
    Kind, Profile, Unit,
    formats::Document,
    live::{Address, Options, Source},
    scopes::Scopes,
};

use crate::{HEAP, allocate_in, lock_heap};

const INTERVAL: Duration = Duration::from_millis(5);
const TIMEOUT: Duration = Duration::from_secs(20);

fn get_last_cost(profile: &Profile, name: &str) -> Option<f64> {
    let last = profile.samples(profile.indices()).next_back()?;
    last.iter().find(|&(centre, _)| profile.name(centre) == name).map(|(_, cost)| cost)
}

#[test]
fn the_heap_feeds_a_profile() {
    let (_lock, scopes, mut profile) = (lock_heap(), Scopes::new(), Profile::new());
    let reporter = HEAP.feed(&mut profile, INTERVAL);
    let _block = allocate_in(&scopes, "fed", 1234);
    drop(reporter);
    profile.receive();
    assert_eq!((profile.meta.kind, &profile.meta.y_unit), (Kind::Levels, &Unit::Bytes));
    assert_eq!(get_last_cost(&profile, "fed"), Some(1234.0));
}

#[test]
fn a_viewer_follows_the_heap_file() {
    const NAMES: [&str; 4] = ["app::parse", "(12)id", "END_SAMPLE", "(gap)"];
    let (_lock, scopes, directory) = (lock_heap(), Scopes::new(), tempfile::tempdir().unwrap());
    let path = directory.path().join("app.hp");
    let reporter = HEAP.write_to(&path, INTERVAL).unwrap();
    let viewer = Source::open(Address::File(path.clone()), || {});
    let _blocks = (NAMES.map(|name| allocate_in(&scopes, name, 77)), allocate_in(&scopes, "two\nlines", 5));
    assert!(viewer.wait_until(TIMEOUT, || get_last_cost(&viewer.lock().document.profile, "two lines") == Some(5.0)));
    drop(reporter);

    let document = Document::open(&path).unwrap();
    assert_eq!(NAMES.map(|name| get_last_cost(&document.profile, name)), [Some(77.0); 4]);
    assert!(document.profile.meta.y_unit == Unit::Bytes && document.warnings.is_empty());
    let error = HEAP.write_to(path.join("below a file.hp"), INTERVAL).unwrap_err();
    assert!(error.to_string().contains("below a file.hp"), "{error}");
}

#[test]
fn gauges_reach_a_viewer_and_return_to_zero() {
    let (_lock, scopes, socket) = (lock_heap(), Scopes::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let block = allocate_in(&scopes, "sent", 4321);
    let _reporter = HEAP.send_to(socket.local_addr().unwrap()).unwrap();
    let viewer = Source::listen(socket, Options::default(), || {});
    let get_level = || get_last_cost(&viewer.lock().document.profile, "sent").unwrap_or(0.0);
    assert!(viewer.wait_until(TIMEOUT, || get_level() == 4321.0));
    drop(block);
    assert!(viewer.wait_until(TIMEOUT, || get_level() == 0.0));
}
