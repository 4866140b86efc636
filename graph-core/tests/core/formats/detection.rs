//! The format is detected from the content, whatever the compression and encoding.

use costgraph_core::stacks::Selection;

use super::{assert_warns, format_sums, gzip, parse, read, read_error_message, read_testdata};
use crate::{collect_samples, expected::list_valid_samples};

#[test]
fn compression_encoding_and_line_endings_do_not_change_the_result() {
    for path in list_valid_samples().into_iter().filter(|path| path.metadata().unwrap().len() < 30_000) {
        let plain = std::fs::read(&path).unwrap();
        let expected = parse(&plain);
        let mut variants = Vec::new();
        if path.extension().is_none_or(|extension| extension != "gz" && extension != "zst") {
            let (first, second) = plain.split_at(plain.len() / 2);
            variants.extend([gzip(&plain), [gzip(first), gzip(second)].concat()]);
        }
        if let Some(text) = str::from_utf8(&plain).ok().filter(|_| !["pprof", "eventlog"].contains(&expected.format)) {
            let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
            variants.extend([utf16(u16::to_le_bytes), gzip(&utf16(u16::to_be_bytes)), windows.clone().into()]);
            variants.push(text.trim_end().into());
            variants.extend((expected.format != "hp").then(|| text.replace('\n', "\r").into()));
        }
        for (index, variant) in variants.iter().enumerate() {
            let (actual, result) = read(variant);
            assert_eq!(result, Ok(()), "{path:?} {index}");
            assert_eq!(actual.format, expected.format, "{path:?} {index}");
            assert_eq!(collect_samples(&actual.profile), collect_samples(&expected.profile), "{path:?} {index}");
            assert_eq!(actual.warnings.len(), expected.warnings.len(), "{path:?} {index}: {:?}", actual.warnings);
        }
    }
}

#[test]
fn truncated_or_corrupt_gzip_keeps_complete_samples() {
    let plain = read_testdata("perf/imaging.perf");
    let compressed = gzip(&plain);
    let truncated = parse(&compressed[..compressed.len() / 2]);
    assert_warns(&truncated, "gzip data is cut short");
    assert!(truncated.is_truncated && !truncated.profile.is_empty());

    let (damaged, result) = read([&compressed[..], b"what follows is no gzip member"].concat());
    assert!(result.unwrap_err().cause.contains("damaged"));
    assert_eq!(format_sums(&damaged.profile), format_sums(&parse(plain).profile));
    assert!(read_error_message(read_testdata("pprof/case-cut-short.pb.gz")).contains("cut short"));
}

#[test]
fn unsupported_formats_are_identified() {
    for (file, cause) in [
        (&b"PERFILE2h\0\0\0"[..], "perf script -i"),
        (b"PK\x03\x04\x14\0", "save the sheet as CSV"),
        (b"\x7fELF\x02\x01", "a program"),
        (b"{\"nodes\": [1, 2],\n\"samples\": [3, 4]}", "JSON"),
        (b"heap profile: 1: 2 [3: 4] @ heap/1048576\n", "pprof -proto"),
        (br#"{"traceEvents":[{"ph":"X"}]}"#, "Chrome trace"),
        (br#"{"snapshot":{"meta":{}},"nodes":[1]}"#, "--heap-prof"),
        (b"FLR\0\0\x02", "jfrconv"),
        (b"Nettrace\x14\0", "dotnet-trace convert"),
        (b"go 1.26 trace\0\0\0\x01", "go tool trace"),
        (b"\xfb\xa9\x03\xda\x01~", "pyprof2calltree"),
        (b"v 10400 3\nx 4 /app\nm 1 -\n", "heaptrack_interpret"),
        (b"\xff\x00\x01\x02", "binary data of an unknown format"),
        (b"\n# a note\nDear reader\n", "line 3: this is not a profile"),
        (b" \n", "empty"),
        (&gzip(&gzip(b"a;b 1\n")), "decompress the file first"),
        (b"Term\t1472\nEND_SAMPLE 0.1\nBEGIN_SAMPLE 0.2\nTerm\t9\n", "without its JOB header"),
        (b"# TYPE heap_bytes gauge\nheap_bytes 2.5e+07\n", "Prometheus"),
        (b"up 1\nrequests_total{code=\"200\",verb=\"GET\"} 1027\n", "Prometheus"),
        (b"started worker 1\nrequest took 12\n", "not a profile"),
        (b"threads: 4\nuptime: 100\n", "not a profile"),
        (b"Dear reader, hello\nwell, goodbye\n", "not a profile"),
        (b"Bytes Used\tCount\t\tSymbol Name\n 3 MB 100%\t30\t \tmain\n 2 MB 66%\t20\t \t load()\n", "--name-column"),
    ] {
        assert!(read_error_message(file).contains(cause), "{cause}: {}", read_error_message(file));
    }
}

#[test]
fn a_long_header_or_line_does_not_hide_the_format() {
    let header = "# a comment of perf's header\n".repeat(5000);
    assert_eq!(parse([header.as_bytes(), &read_testdata("perf/case-thread-names.perf")].concat()).format, "perf");
    assert_eq!(format_sums(&parse(format!("{}leaf 3\n", "frame;".repeat(50_000))).profile), "leaf=3");
}

#[test]
fn invalid_folded_lines_are_reported() {
    assert_warns(&parse(read_testdata("folded/case-loose-lines.folded")), "2 lines were skipped, from line 7");
    let truncated = parse("a;b 1\na;c 2\na;");
    assert_warns(&truncated, "line 3: the file is cut short");
    assert_eq!(format_sums(&truncated.profile), "b=1 c=2");
    assert!(truncated.is_truncated && !parse("a;b 1\n").is_truncated);
}

#[test]
fn folded_stacks_can_end_in_a_semicolon() {
    let document = parse("main;parse; 10\nmain;render;draw; 20\n");
    assert_eq!((document.format, &format_sums(&document.profile)[..]), ("folded", "draw=20 parse=10"));
    for table in ["run; a\nmon; 10\ntue; 20\n", "0; web; 10\n0; db; 20\n"] {
        assert_eq!(parse(table).format, "csv", "{table}");
    }
}

#[test]
fn a_differential_file_has_two_metrics() {
    let mut document = parse("main;parse;leaf 10 30\nmain;render;leaf 20 5\n");
    assert_eq!(format_sums(&document.profile), "leaf=35");
    assert_warns(&document, "two counts");
    document.select(&Selection { metric: Some("before".into()), ..Selection::default() }).unwrap();
    assert_eq!(format_sums(&document.profile), "leaf=30");
    assert_eq!(format_sums(&parse("main;stage 2 8\nmain 1\n").profile), "main=1 stage 2=8");
}
