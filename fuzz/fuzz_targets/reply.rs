//! The replies of polled URLs, separated by the byte 0xFF twice.
#![no_main]

use costgraph_core::{document::save_history, formats::Document, live::HistoryRecorder};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut recorder, mut document) = (HistoryRecorder::new(None), Document::default());
    let separator = bytes.windows(2).position(|pair| pair == b"\xff\xff");
    let (first, second) = separator.map_or((bytes, bytes), |index| (&bytes[..index], &bytes[index + 2..]));
    for (x, body) in [(0.0, first), (1.0, second), (2.0, first)] {
        if let Err(error) = recorder.add_reply(x, body, &mut document) {
            recorder.add_failure(x, &error.cause, &mut document);
        }
    }
    let mut saved = Vec::new();
    if save_history(&document, &mut saved).is_ok() {
        let reopened = costgraph_fuzz::check_reader(&saved, costgraph_core::formats::reader);
        let [a, b] =
            [&document, &reopened].map(|it| it.profile.samples(it.profile.indices()).map(|it| (it.x, it.total)));
        assert!(!reopened.is_truncated && a.eq(b), "the saved history differs");
    }
});
