//! Columns separated by spaces, JSON lines, and tables that arrive on a pipe.

use costgraph_core::{
    Kind, Retention, Unit,
    formats::{self, Document, MAX_JSON_KEYS, ParseError, ReadOptions, Reader},
};
use proptest::prelude::*;

use super::{assert_warns, format_sums, parse, read_error_message};
use crate::create_proptest_config;

const VMSTAT_HEADER: &str = "\
procs -----------memory---------- ---swap-- -----io---- -system-- ------cpu-----
 r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa st
";
const VMSTAT_ROW: &str = " 5  0      0 195696  72264 396553    0    0  5082  4042  429 1043 62  8 28  0  1\n";

/// Feeds a reader as a pipe does, on a simulated clock.
struct MockPipe {
    reader: Box<dyn Reader>,
    document: Document,
    seconds: f64,
}

impl MockPipe {
    fn new() -> Self {
        Self { reader: formats::reader(), document: Document::default(), seconds: 7.0 }
    }

    /// Sends `text` one second after the previous text.
    fn send(&mut self, text: &str) -> &Document {
        self.seconds += 1.0;
        self.reader.set_arrival_time(self.seconds);
        self.reader.feed(text.as_bytes(), &mut self.document).unwrap();
        self.reader.preview(&mut self.document).unwrap();
        &self.document
    }

    fn send_lines(mut self, text: &str) -> Self {
        text.split_inclusive('\n').for_each(|line| _ = self.send(line));
        self
    }

    fn finish(mut self) -> (Document, Result<(), ParseError>) {
        let result = self.reader.finish(&mut self.document);
        (self.document, result)
    }
}

/// Formats each sample as `x: name=cost ...`, without costs of 0. A `|` precedes a sample that follows a gap.
pub fn format_samples(document: &Document) -> String {
    let profile = &document.profile;
    let samples = profile.indices().zip(profile.samples(profile.indices())).map(|(index, sample)| {
        let costs = sample.iter().filter(|&(_, cost)| cost != 0.0);
        let mut costs: Vec<_> = costs.map(|(centre, cost)| format!(" {}={cost}", profile.name(centre))).collect();
        costs.sort();
        format!("{}{}:{}", if profile.follows_gap(index) { "|" } else { "" }, sample.x, costs.concat())
    });
    samples.collect::<Vec<_>>().join(", ")
}

#[test]
fn files_of_columns_and_json_lines_are_tables() {
    for (text, format, expected) in [
        (
            "time   free   cache\n   0   1000     300\n   1    900     350\n",
            "columns",
            "0: cache=300 free=1000, 1: cache=350 free=900",
        ),
        ("# step loss\n10 0.5\n20 0.25", "columns", "10: loss=0.5, 20: loss=0.25"),
        ("heap stack\n---- -----\n10 5\n20 6\n", "columns", "1: heap=10 stack=5, 2: heap=20 stack=6"),
        ("time  heap used  cache\n0 10 4\n1 12 5\n", "columns", "0: cache=4 heap used=10, 1: cache=5 heap used=12"),
        ("time a b\n0 10 MB 2 kB\n1 1.5 GB 3 kB\n", "columns", "0: a=10000000 b=2000, 1: a=1500000000 b=3000"),
        ("time size unit\n0 10 kB\n1 2 MB\n", "columns", "0: size=10000, 1: size=2000000"),
        ("time  young gen  old\n0 1 kB 2 kB\n1 3 kB 4 kB\n", "columns", "0: old=2 young gen=1, 1: old=4 young gen=3"),
        ("name  free mem  used\nweb 1kB 2 kB\ndb 3kB 4 kB\n", "columns", "0: free mem=1 used=2, 1: free mem=3 used=4"),
        ("time rss state command\n0 5 S a b\n1 6 S a b\n", "columns", "0: rss=5, 1: rss=6"),
        ("10 kB\n2 MB\n", "columns", "1: value=10000, 2: value=2000000"),
        ("cache 10 kB\nheap 2 MB\n", "columns", "0: value=10000, 1: value=2000000"),
        ("0 B 7\n0 A 5\n1 B 8\n1 A 6\n", "columns", "0: A=5 B=7, 1: A=6 B=8"),
        ("{\"t\":0,\"missed_samples\":3}\n", "jsonl", "0: missed_samples=3"),
        ("{\"t\":0,\"root_frame\":3}\n{\"t\":1,\"root_frame\":4}\n", "jsonl", "0: root_frame=3, 1: root_frame=4"),
        ("Time (s) a (kB) b [B]\n0 1 4\n1 2 5\n", "columns", "0: a=1000 b=4, 1: a=2000 b=5"),
        ("{\"t\":0,\"\\\"NaN\":1,\"b\":NaN}\n{\"t\":1,\"b\":2}\n", "jsonl", "0: \"NaN=1, 1: b=2"),
        ("0 5 6\r\n10 7 8\r\n", "columns", "0: column 2=5 column 3=6, 10: column 2=7 column 3=8"),
        ("0 web 1\n0 db 2\n1 web 3\n1 db 4\n", "columns", "0: db=2 web=1, 1: db=4 web=3"),
        ("3\n-1.5\nNaN\n2e3\n", "columns", "1: value=3, 2: value=-1.5, |4: value=2000"),
        (
            "12:00:00 AM CPU %usr\n12:00:01 AM all 5\n12:00:02 AM CPU %usr\n12:00:03 AM all 6\n",
            "columns",
            "1: %usr=5, 3: %usr=6",
        ),
        ("in us sy id UTC\n1 2 3 4 2001-09-09 01:46:40\n", "columns", "1000000000: id=4 in=1 sy=3 us=2"),
        (
            "{\"heap\": 10, \"time\": 0, \"host\": \"a,b\"}\n{\"time\": 1, \"heap\": 20, \"host\": \"a,b\"}\n",
            "jsonl",
            "0: heap=10, 1: heap=20",
        ),
        (
            "{\"gc\": {\"young\": 1}}\n{\"gc\": {\"young\": 2, \"old\": 1.125}}\n",
            "jsonl",
            "1: gc.young=1, 2: gc.old=1.125 gc.young=2",
        ),
        ("{\"t\":0,\"name\":\"a\",\"value\":1}\n{\"t\":0,\"name\":\"#b\",\"value\":2}\n", "jsonl", "0: #b=2 a=1"),
        (
            "{\"ts\":\"2001-09-09T01:46:40Z\",\"a\":1}\n{\"ts\":\"2001-09-09T01:46:41Z\",\"a\":null}\n{\"ts\":\"2001-09-09T01:46:42Z\",\"a\":3}\n",
            "jsonl",
            "1000000000: a=1, |1000000002: a=3",
        ),
    ] {
        let document = parse(text);
        assert_eq!((document.format, &*format_samples(&document)), (format, expected), "{text}");
    }
    assert_eq!(parse("time heap\ns MiB\n0 1\n1 2\n").profile.meta.y_unit, Unit::Named("MiB".into()));
    assert_eq!(parse("benchmark ms\nparse 1\nemit 2\n").profile.meta.kind, Kind::Runs);
}

#[test]
fn output_of_df_is_a_table() {
    let text = "Filesystem     1K-blocks Used Available Use% Mounted on\n\
                /dev/vda1           1000  600       400  60% /\n\
                /dev/vdb1           2000  500      1500  25% /mnt/old disk\n";
    assert!(read_error_message(text).contains("--value-column"));
    let (mut options, mut document) = (ReadOptions::default(), Document::default());
    options.value_columns = vec!["Used".into(), "Available".into()];
    document.read(text.as_bytes(), &mut *options.create_reader()).unwrap();
    assert_eq!(format_samples(&document), "0: Available=400 Used=600, 1: Available=1500 Used=500");
}

#[test]
fn rejected_columns_and_json_get_the_cause() {
    for (text, expected) in [
        ("277M\t/usr/bin\n4.0K\t/usr/games\n", r#"a size such as "277M" has no known unit"#),
        ("disk space used mount point\nvda 5 /\nvdb 7 /mnt\n", "the header has 5 words, but the rows have 3 cells"),
        (r#"{"version":1.2,"mode":"cpu","missed_samples":0,"frames":{"1":{"samples":2}}}"#, "stackprof"),
    ] {
        let message = read_error_message(text);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn numbered_columns_give_no_unit() {
    let units = |text| {
        let meta = parse(text).profile.meta;
        (meta.x_unit, meta.y_unit)
    };
    assert_eq!(
        [units("0 5 6\n10 7 8\n"), units("0 web 1\n0 db 2\n1 web 3\n")],
        [(Unit::Plain, Unit::Plain), (Unit::Plain, Unit::Plain)]
    );
}

#[test]
fn the_rows_of_free_may_lack_their_last_cells() {
    let text = "       total  used  free  shared\nMem:  90  40  50  1\nSwap:  8  2  6\n\n".repeat(3);
    let mut options = ReadOptions::default();
    (options.name_column, options.value_columns) = (Some("name".into()), vec!["used".into()]);
    let mut pipe = MockPipe { reader: options.create_reader(), ..MockPipe::new() };
    text.split_inclusive("\n\n").for_each(|report| _ = pipe.send(report));
    let (document, result) = pipe.finish();
    assert_eq!((result, &document.warnings), (Ok(()), &Vec::new()));
    assert_eq!(format_samples(&document), "0: Mem:=40 Swap:=2, 1: Mem:=40 Swap:=2, 2: Mem:=40 Swap:=2");
}

#[test]
fn one_report_of_free_with_binary_prefixes_is_read_in_bytes() {
    let text = "       total   used   free  shared\nMem:  23Gi  1.5Gi  20Gi  12Mi\nSwap:  8Ki  2Ki  0B\n";
    let mut options = ReadOptions::default();
    (options.name_column, options.value_columns) = (Some("name".into()), vec!["used".into()]);
    let mut pipe = MockPipe { reader: options.create_reader(), ..MockPipe::new() };
    pipe.send(text);
    let (document, result) = pipe.finish();
    assert_eq!((result, document.profile.meta.y_unit.name()), (Ok(()), "bytes"));
    assert_eq!(format_samples(&document), "1: Mem:=1610612736, 2: Swap:=2048");
}

#[test]
fn lines_that_do_not_fit_are_reported_with_their_numbers() {
    assert_warns(&parse("time heap used cache\n0 10 4\n1 12 5\n"), "line 1 is not read as a header");
    assert_warns(&parse("time a b\n0 1 2\n1 3\n2 5 6\n3 7 8\n"), "line 3 was skipped");
    assert_warns(&parse("{\"a\":1}\nstarting\n{\"a\":2}\n{\"a\":"), "2 lines were skipped, from line 2");
    let error = read_error_message("a b\n1 2\n\n3 x\n5 6\n");
    assert!(error.starts_with("line 4: column 2 (\"b\")"), "{error}");
    assert!(read_error_message("{\"a\":\"b\"}\n").contains("no line has a number"));

    let keys: Vec<_> = (0..=MAX_JSON_KEYS).map(|index| format!("{{\"k{index}\":1}}\n")).collect();
    assert!(read_error_message(keys.concat()).starts_with("line 4097: the objects have more than the limit"));
}

#[test]
fn each_row_is_shown_as_it_arrives() {
    for (header, rows, expected) in [
        ("time,a,b\n", ["10,1,2\n", "11,3,4\n", "13,5,6\n"], "10: a=1 b=2, 11: a=3 b=4, 13: a=5 b=6"),
        ("cpu,mem\n", ["1,20\n", "3,40\n", "5,60\n"], "0: cpu=1 mem=20, 1: cpu=3 mem=40, 2: cpu=5 mem=60"),
        ("cpu;mem\n", ["1,5;2\n", "3;4\n", "5;6\n"], "0: cpu=1.5 mem=2, 1: cpu=3 mem=4, 2: cpu=5 mem=6"),
        ("a b\n", ["1 2\n", "a b\n3 4\n", "5 7\n"], "0: a=1 b=2, 1: a=3 b=4, 2: a=5 b=7"),
        ("", ["4\n", "5\n", "6\n"], "0: value=4, 1: value=5, 2: value=6"),
        ("", ["{\"a\":1}\n", "{\"b\":2}\n", "{\"a\":3}\n"], "0: a=1, 1: b=2, 2: a=3"),
        ("", ["{\"a\":1,\"t\":5}\n", "{\"a\":2,\"t\":7}\n", "{\"a\":3,\"t\":8}\n"], "5: a=1, 7: a=2, 8: a=3"),
        ("name,bytes\n", ["a,1\nb,2\na,1\n", "b,4\n", "a,5\n"], ""),
    ] {
        let mut pipe = MockPipe::new();
        assert!(pipe.send(header).profile.is_empty());
        let lengths = rows.map(|row| pipe.send(row).profile.len());
        assert!(pipe.reader.streams() && !pipe.reader.is_inside_sample());
        if expected.is_empty() {
            assert!(format_samples(&pipe.document).ends_with("2: a=5 b=4"), "{}", format_samples(&pipe.document));
            continue;
        }
        assert_eq!((lengths, &*format_samples(&pipe.document)), ([1, 2, 3], expected), "{rows:?}");
        let (document, result) = pipe.finish();
        assert_eq!((&*format_samples(&document), result), (expected, Ok(())), "{rows:?}");
    }
}

#[test]
fn vmstat_streams_through_its_repeated_headers_without_a_rebuild() {
    let mut pipe = MockPipe::new();
    let generation = pipe.send(&[VMSTAT_HEADER, VMSTAT_ROW].concat()).profile.generation();
    for index in 1..1000 {
        let document = pipe.send(&[if index % 20 == 0 { VMSTAT_HEADER } else { "" }, VMSTAT_ROW].concat());
        assert_eq!((document.profile.len(), document.profile.generation()), (index + 1, generation));
    }
    let (Document { profile, warnings, .. }, result) = pipe.finish();
    assert_eq!((profile.centre_count(), profile.extent(), result), (17, Some((0.0, 999.0)), Ok(())));
    assert_eq!((profile.meta.x_unit, warnings), (Unit::Seconds, Vec::new()));
}

#[test]
fn a_file_that_is_piped_at_once_keeps_its_first_column_as_x() {
    let mut pipe = MockPipe::new();
    assert_eq!(format_samples(pipe.send("size,a\n10,1\n20,2\n")), "10: a=1, 20: a=2");
    let mut pipe = MockPipe::new();
    assert_eq!(format_samples(pipe.send("5\n6\n")), "1: value=5, 2: value=6");
    assert_eq!(format_samples(pipe.send("7\n")), "0: value=5, 0.000001: value=6, 1: value=7");

    let mut options = ReadOptions::default();
    options.x_column = Some("size".into());
    let pipe = MockPipe { reader: options.create_reader(), ..MockPipe::new() };
    assert_eq!(format_samples(&pipe.send_lines("size,a\n10,1\n20,2\n").document), "10: a=1, 20: a=2");
}

#[test]
fn an_invalid_row_neither_stops_the_stream_nor_removes_samples() {
    let mut pipe = MockPipe::new().send_lines("time,a\n0,1\n1,2\n2,oops\n3,4\n4,");
    assert_eq!(format_samples(&pipe.document), "0: a=1, 1: a=2, 3: a=4");
    assert_warns(pipe.send("5\n"), "the first is line 4: column 2");
    let (document, result) = pipe.finish();
    assert_eq!(format_sums(&document.profile), "a=12");
    assert!(result.unwrap_err().to_string().starts_with("line 4"));
}

#[test]
fn names_and_values_that_arrive_over_time_are_readings() {
    let text = "cpu 5\nheap 7\ncpu 6\nheap 8\n";
    let pipe = MockPipe::new().send_lines(text);
    assert!(format_samples(&pipe.document).ends_with("3: cpu=6 heap=8"), "{}", format_samples(&pipe.document));
    let (document, result) = pipe.finish();
    assert_eq!(
        (document.format, document.profile.extent().map(|(_, end)| end), result),
        ("columns", Some(3.0), Ok(()))
    );
    assert_eq!(parse(text).format, "folded");
    assert_eq!(parse("Run 3\ntime a\n0 1\n1 2\n").profile.len(), 2);
}

#[test]
fn a_preview_does_not_change_the_format() {
    let text = "main,1;2 3\nmain;parse 4\nmain;emit 5\nmain;emit;write 6\n";
    let (document, result) = MockPipe::new().send_lines(text).finish();
    assert_eq!((document.format, format_samples(&document), result), ("folded", format_samples(&parse(text)), Ok(())));
}

#[test]
fn memory_is_constant_under_retention_and_late_keys_are_read() {
    let mut pipe = MockPipe::new();
    pipe.document.profile.set_retention(Retention::Samples(100));
    let batch = format!("{{\"a\":1,\"padding\":\"{}\"}}\n", "x".repeat(200)).repeat(50);
    let mut send_batches = |count| allocation_counter::measure(|| (0..count).for_each(|_| _ = pipe.send(&batch)));
    send_batches(40);
    let growth = send_batches(100).bytes_current;
    assert!(growth < 20_000, "{growth} bytes");
    pipe.send("{\"a\":1,\"b\":2}\n");
    let (document, result) = pipe.finish();
    assert_eq!((document.profile.indices().end, result), (7001, Ok(())));
    assert!(format_samples(&document).ends_with("140: a=1 b=2"));
}

proptest! {
    #![proptest_config(create_proptest_config(60))]

    #[test]
    fn streamed_samples_equal_those_of_the_file(
        rows in prop::collection::vec([0..50u32, 0..50, 0..50], 3..30),
        (syntax, chunk_len) in (0..5usize, 1..60usize),
    ) {
        let format_row = |(x, [a, b, c]): (usize, &[u32; 3])| match syntax {
            0 => format!("{x},{a},\"{b}\",{c}\n"),
            1 => format!("{x},{a},{b},{}\n", a + b + 100),
            2 => format!("{x},a,{a}\n{x},b,{b}\n{x},c,{c}\n"),
            3 => format!("  {x} {a}  {b} {c}\n"),
            _ => format!("{{\"a\":{a},\"time\":{x},\"b\":{b},\"c\":{c}}}\n"),
        };
        let header = ["time,a,b,c\n", "time,a,b,total\n", "time,name,value\n", "time a b c\n", ""][syntax];
        let text = header.to_owned() + &rows.iter().enumerate().map(format_row).collect::<String>();
        let (mut pipe, expected) = (MockPipe::new(), format_samples(&parse(&text)));
        text.as_bytes().chunks(chunk_len).for_each(|chunk| _ = pipe.send(str::from_utf8(chunk).unwrap()));
        prop_assert_eq!(&format_samples(&pipe.document), &expected);
        prop_assert_eq!(format_samples(&pipe.finish().0), expected);
    }
}
