//! The JSON profiles of V8, speedscope and GHC.

use costgraph_core::{
    formats::Document,
    stacks::{MAX_DEPTH, Selection},
};

use super::{assert_warns, format_sums, open_testdata, parse, read, read_error_message};

fn select_sums(document: &Document, metric: &str) -> String {
    let mut document = document.clone();
    document.select(&Selection { metric: Some(metric.into()), ..Selection::default() }).unwrap();
    format_sums(&document.profile)
}

const CPU_NODES: &str = r#"{"nodes":[
    {"id":4,"callFrame":{"functionName":"f\ud800","url":"node:fs"},"hitCount":1},
    {"id":1,"callFrame":{"functionName":"(root)","url":""},"children":[2,3]},
    {"id":2,"callFrame":{"functionName":"(idle)","url":""},"hitCount":1},
    {"id":3,"callFrame":{"functionName":"","url":"file:///a%20b.js","lineNumber":4},"hitCount":2,"children":[4]}],
    "startTime":1000,"endTime":1100"#;

#[test]
fn a_cpu_sample_lasts_until_the_next_in_time_order() {
    let document = parse(format!(r#"{CPU_NODES},"samples":[3,2,4,3],"timeDeltas":[10,30,-5,45]}}"#));
    assert_eq!(format_sums(&document.profile), r"(anonymous) (a b.js:5)=45000 f\xED\xA0\x80=5000");
    assert!(select_sums(&document, "wall").contains("(idle)=40000"));
    assert!(select_sums(&document, "samples").starts_with("(anonymous) (a b.js:5)=2 (idle)=1"));
}

#[test]
fn a_cpu_profile_without_samples_uses_its_hit_counts() {
    let document = parse(format!("{CPU_NODES}}}"));
    assert_eq!(document.profile.len(), 1);
    assert!(format_sums(&document.profile).starts_with("(anonymous) (a b.js:5)=50000"));
}

#[test]
fn errors_have_a_byte_offset() {
    let with_samples = |samples: &str| format!(r#"{CPU_NODES},"samples":{samples},"timeDeltas":[1]}}"#);
    for (text, token, cause) in [
        (with_samples("[9]"), "[9]", "sample 0 refers to the missing node 9"),
        (with_samples("[3,3]"), "[3,3]", "2 samples but 1 timeDeltas"),
        (with_samples("[3,\n @]"), "@", "expected value"),
        (with_samples("[3]").replace("[4]}", "[4,1]}"), r#"{"id":4"#, "cycle"),
        (with_samples("[3]").replace("[4]}", "[4,2]}"), r#"{"id":3"#, "node 2 has two parents"),
        (with_samples("[3]") + " @", "@", "expected the end of the file"),
    ] {
        let message = read_error_message(&text);
        assert!(
            message.starts_with(&format!("byte {}: ", text.find(token).unwrap())) && message.contains(cause),
            "{message}"
        );
    }
    assert!(read_error_message(&CPU_NODES[..CPU_NODES.len() - 9]).contains("cut short"));
}

#[test]
fn a_tree_can_be_as_deep_as_the_limit() {
    let nest = |depth: usize| {
        let node = r#"{"callFrame":{"functionName":"f"},"selfSize":1,"children":["#;
        format!(r#"{{"head":{}{}}}"#, node.repeat(depth), "]}".repeat(depth))
    };
    assert_eq!(format_sums(&parse(nest(MAX_DEPTH)).profile), format!("f={MAX_DEPTH}"));
    assert!(read_error_message(nest(MAX_DEPTH + 1)).contains("deeper than the limit"));
}

fn encode_speedscope(profile: &str) -> String {
    format!(r#"{{"profiles":[{{{profile}}}],"shared":{{"frames":[{{"name":"a"}},{{"name":"b"}}]}}}}"#)
}

fn encode_events(events: &[(char, u32, u32)]) -> String {
    let events = events.iter().map(|(kind, frame, at)| format!(r#"{{"type":"{kind}","frame":{frame},"at":{at}}}"#));
    let events = events.collect::<Vec<_>>().join(",");
    encode_speedscope(&format!(r#""type":"evented","unit":"nanoseconds","endValue":9000,"events":[{events}]"#))
}

#[test]
fn events_give_self_time_to_the_innermost_open_frame() {
    let document = parse(encode_events(&[('O', 0, 0), ('O', 1, 1000), ('C', 1, 3500), ('C', 0, 4000), ('O', 1, 8000)]));
    assert_eq!(format_sums(&document.profile), "a=1500 b=3500");
    assert_eq!(
        document.profile.samples(0..9).map(|sample| sample.absolute_total() as u32).collect::<Vec<_>>(),
        [1000, 1000, 1000, 1000, 0, 0, 0, 0, 1000]
    );
    assert_warns(&document, "never closed");
}

#[test]
fn an_invalid_event_keeps_those_before_it() {
    for (event, cause) in
        [(('C', 0, 20), "not the innermost"), (('O', 2, 20), "not among the 2"), (('C', 1, 5), "before the previous")]
    {
        let (document, result) = read(encode_events(&[('O', 0, 0), ('O', 1, 10), event]));
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with("byte 13: event 2") && message.contains(cause), "{message}");
        assert!(format_sums(&document.profile).starts_with("a=10"));
    }
}

#[test]
fn samples_that_are_not_times_are_one_sample() {
    let encode = |weights| {
        encode_speedscope(&format!(r#""type":"sampled","unit":"bytes","samples":[[0,1],[],[1]],"weights":{weights}"#))
    };
    let profile = parse(encode("[1,2,4.5]")).profile;
    assert_eq!((profile.len(), &*format_sums(&profile)), (1, "[unknown]=2 b=5.5"));
    assert!(read_error_message(encode("[1,2]")).contains("3 samples but 2 weights"));
    assert!(read_error_message(encode("[1,-2,3]")).contains("sample 1 of this profile"));
}

#[test]
fn allocations_match_in_ghc_json_and_in_its_speedscope_export() {
    for (path, metric) in [("ghc-json/primes.prof", "alloc"), ("speedscope/primes-two-units.speedscope.json", "bytes")]
    {
        assert!(select_sums(&open_testdata(path), metric).contains("Main.isPrime=272838984"), "{path}");
    }
    // fib 27 makes 2 * fib(28) - 1 calls.
    assert!(select_sums(&open_testdata("ghc-json/primes.prof"), "calls").contains("Main.fib=635621"));
}

/// Reads `text` up to the end of the last `marker`, and returns the sums of a profile that is reported as truncated.
#[track_caller]
fn sum_prefix(text: &str, marker: &str) -> String {
    let document = parse(&text[..text.rfind(marker).unwrap() + marker.len()]);
    assert!(document.is_truncated && document.warnings.len() == 1, "{:?}", document.warnings);
    assert_warns(&document, "cut short");
    format_sums(&document.profile)
}

#[test]
fn a_truncated_cpu_profile_has_the_samples_with_a_duration() {
    let text = format!(r#"{CPU_NODES},"samples":[3,4,3,3],"timeDeltas":[10,30,5,45]}}"#);
    // The last delta may lack digits, and no sample lasts until `endTime`.
    assert_eq!(sum_prefix(&text, "5,4"), r"(anonymous) (a b.js:5)=30000 f\xED\xA0\x80=5000");
    assert!(read_error_message(&text[..text.find("timeDeltas").unwrap()]).contains("cut short"));
}

#[test]
fn a_truncated_tree_has_its_complete_nodes() {
    let open_node = |name, size| format!(r#"{{"callFrame":{{"functionName":"{name}"}},"selfSize":{size},"children":["#);
    let heap = format!(
        r#"{{"head":{}{}]}},{}]}}]}},"samples":[]}}"#,
        open_node("a", 1),
        open_node("b", 2),
        open_node("c", 345)
    );
    assert_eq!(sum_prefix(&heap, "34"), "a=1 b=2");
    assert_eq!(sum_prefix(&heap, "samples"), "a=1 b=2 c=345");

    let ghc = r#"{"tick_interval":1,"cost_centres":[{"id":1,"label":"f","module":"M"}],
        "profile":{"id":1,"ticks":2,"children":[{"id":1,"ticks":34}]}}"#;
    assert_eq!(sum_prefix(ghc, "3"), "M.f=2000");
}

#[test]
fn a_truncated_speedscope_file_needs_its_frames_and_the_unit() {
    let sampled = r#""type":"sampled","unit":"bytes","samples":[[0],[1],[1]],"weights":[1,2,34]"#;
    let text = format!(
        r#"{{"shared":{{"frames":[{{"name":"a"}},{{"name":"b"}}]}},"profiles":[{{{sampled}}},
        {{"unit":"bytes","endValue":900,"events":[{{"type":"O","frame":0,"at":0}},{{"type":"O","frame":1,"at":70}}]}},
        {{"samples":[[0]],"weights":[55],"unit":"seconds"}}]}}"#
    );
    assert_eq!(sum_prefix(&text, "2,3"), "a=1 b=2");
    assert_eq!(sum_prefix(&text, "70}]"), "a=71 b=36");
    let document = parse(&text[..text.rfind("unit").unwrap()]);
    assert_eq!(
        (document.require_stacks().unwrap().metrics().len(), &*format_sums(&document.profile)),
        (1, "a=71 b=866")
    );
    let frames_last = encode_speedscope(sampled);
    assert!(read_error_message(&frames_last[..frames_last.len() - 9]).contains("cut short"));
}
