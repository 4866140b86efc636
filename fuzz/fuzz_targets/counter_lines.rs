//! Counter datagrams. The saved log must read back with the same totals.
#![no_main]

use costgraph_core::{
    counters::{Counters, Metric, Tally},
    formats::{self, Document},
};

/// Separates datagrams. Each datagram gets its own slice.
const DATAGRAM_SEPARATOR: u8 = 0xff;

fn collect_totals(document: &mut Document) -> [Vec<(String, f64)>; Metric::ALL.len()] {
    let counters = Counters::start(document);
    Metric::ALL.map(|metric| {
        let mut rows: Vec<_> = counters.rows(metric, None).iter().map(|row| (row.name.to_owned(), row.total)).collect();
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        rows
    })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut tally, mut document, mut now) = (Tally::default(), Document::default(), 0.0);
    let mut counters = Counters::start(&mut document);
    for datagram in bytes.split(|&byte| byte == DATAGRAM_SEPARATOR).take(100) {
        tally.add(datagram, now + 0.05);
        now += 0.1;
        counters.add(tally.close(now));
    }
    counters.add(tally.finish(now + 0.1));

    let (mut log, mut reopened) = (Vec::new(), Document::default());
    counters.save(&mut log).expect("writing to a Vec cannot fail");
    reopened.read(&log[..], &mut *formats::reader()).expect("a saved log opens");
    assert_eq!(collect_totals(&mut reopened), collect_totals(&mut document));
    costgraph_fuzz::exercise_profile(&document.profile);
});
