//! The roles, units and order that the table reader infers.

use costgraph_core::{
    Kind, Unit,
    formats::{Document, ParseError, ReadOptions},
};
use jiff::tz::TimeZone;
use proptest::prelude::*;

use super::{assert_warns, format_sums, parse, read, read_error_message};
use crate::{collect_samples, create_proptest_config};

fn read_with(text: impl AsRef<[u8]>, configure: impl FnOnce(&mut ReadOptions)) -> Result<Document, ParseError> {
    let (mut options, mut document) = (ReadOptions::default(), Document::default());
    configure(&mut options);
    document.read(text.as_ref(), &mut *options.create_reader()).map(|()| document)
}

/// The x of each sample, relative to the first.
fn collect_offsets(document: &Document) -> Vec<f64> {
    let samples = collect_samples(&document.profile);
    samples.iter().map(|sample| sample.0 - samples[0].0).collect()
}

#[track_caller]
fn assert_table(text: &str, expected_offsets: &[f64], expected_sums: &str) -> Document {
    let document = parse(text);
    assert_eq!(
        (&collect_offsets(&document)[..], &format_sums(&document.profile)[..]),
        (expected_offsets, expected_sums),
        "{text}"
    );
    document
}

#[track_caller]
fn assert_rejected(text: &str, expected_parts: &[&str]) {
    let message = read_error_message(text);
    assert!(expected_parts.iter().all(|part| message.contains(part)), "{message}");
    assert!(read(text).0.profile.is_empty(), "{text}");
}

#[track_caller]
fn assert_has_note(document: &Document, expected: &str) {
    assert!(document.notes.iter().any(|note| note.contains(expected)), "{expected}: {:?}", document.notes);
}

#[test]
fn date_and_time_columns_form_one_x() {
    let table = "Date,Time,Heap\n2026-02-03,23:59:59,10\n2026-02-04,00:00:01,20\n2026-02-04,00:00:02,30\n";
    let document = assert_table(table, &[0.0, 2.0, 3.0], "Heap=60");
    assert_has_note(&document, "wide table: x from \"Date\", \"Time\" (dates, in UTC");
    assert_table("Time,Date,a,b\n10:00,2026-02-03,1,2\n10:00,2026-02-04,1,2\n", &[0.0, 86_400.0], "a=2 b=4");
    assert_table(
        "d,t,who,n\n2026-02-03,10:00,a,1\n2026-02-03,10:00,b,2\n2026-02-03,10:01,a,4\n",
        &[0.0, 60.0],
        "a=5 b=2",
    );
}

#[test]
fn x_is_not_always_the_first_column() {
    assert_table(
        ",time (s),heap,stack\n0,100.0,10,5\n1,100.5,20,5\n2,101.0,30,5\n",
        &[0.0, 0.5, 1.0],
        "heap=60 stack=15",
    );
    assert_table("id,step,loss\n1,10,3\n2,30,2\n", &[0.0, 20.0], "loss=5");
    assert_table("Series;Time;Value\nweb;0;10\nweb;5;20\ndb;0;1\ndb;5;2\n", &[0.0, 5.0], "db=3 web=30");
    assert_table("heap,when\n5,2024-01-01\n7,2024-01-02\n", &[0.0, 86_400.0], "heap=12");
    assert_table("heap,stack,seconds\n5,1,0\n9,1,2\n7,1,3\n", &[0.0, 2.0, 3.0], "heap=21 stack=3");
    assert_table("render,parse,run\n5,10,mon\n5,20,tue\nend of report\n", &[0.0, 1.0], "parse=30 render=10");
    assert_rejected("Date,Time,Heap\n46056,10:00:00,1\n46056,10:00:01,2\n", &["\"Time\"", "--x-column"]);
    // Without another candidate, the index is x.
    assert_table(",heap,stack\n0,10,5\n1,25,5\n2,30,5\n", &[0.0, 1.0, 2.0], "heap=65 stack=15");
    assert_table("test,time,memory\nparse,3,10\nemit,4,20\n", &[0.0, 1.0], "memory=30 time=7");

    assert_warns(&parse("size,seconds\n800,1\n900,3\n"), "--x-column \"seconds\"");
    let table = "SIZE,seconds\n800,1\n900,3\n";
    assert_rejected(table, &["\"SIZE\"", "\"seconds\"", "--x-column"]);
    let document = read_with(table, |options| options.x_column = Some("Size".into())).unwrap();
    assert_eq!((collect_offsets(&document), format_sums(&document.profile)), (vec![0.0, 100.0], "seconds=4".into()));
}

#[test]
fn ids_and_second_axes_are_not_stacked() {
    assert_table("t,build,test\n0,10,1\n1,12,1\n2,19,1\n", &[0.0, 1.0, 2.0], "build=41 test=3");
    assert_table("time,pid,rss\n0,4001,100\n0,4002,300\n1,4001,110\n1,4002,310\n", &[0.0, 1.0], "4001=210 4002=610");
    assert_warns(
        &assert_table("seconds,pid,rss\n0,4001,100\n1,4001,110\n", &[0.0, 1.0], "rss=210"),
        "\"pid\" is omitted",
    );
    assert_warns(&assert_table("step,elapsed,heap\n0,1,5\n1,4,5\n2,6,5\n", &[0.0, 1.0, 2.0], "heap=15"), "\"elapsed\"");
}

#[test]
fn ambiguous_names_need_an_option() {
    let remarks = "seconds,heap,phase\n0,10,init\n1,20,init\n2,30,run\n";
    assert_rejected(remarks, &["--name-column \"phase\"", "--value-column \"heap\""]);
    assert_eq!(
        format_sums(&read_with(remarks, |options| options.value_columns.push("heap".into())).unwrap().profile),
        "heap=60"
    );
    let by_phase = read_with(remarks, |options| options.name_column = Some("phase".into())).unwrap();
    assert_eq!(format_sums(&by_phase.profile), "init=30 run=30");

    let hosts = "t,host,cpu,mem\n0,a,1,10\n0,b,2,20\n1,a,3,30\n1,b,4,40\n";
    assert_rejected(hosts, &["\"host\"", "--value-column"]);
    assert_eq!(
        format_sums(&read_with(hosts, |options| options.value_columns.push("mem".into())).unwrap().profile),
        "a=40 b=60"
    );
    assert_rejected("t,worker,rss\n0,1,100\n0,2,300\n1,1,110\n1,2,310\n", &["--name-column \"worker\""]);
    assert_rejected(
        "t,host,pool,value\n0,a,x,1\n0,a,y,2\n0,b,x,3\n0,b,y,4\n",
        &["\"host\"", "\"pool\"", "--name-column"],
    );
    assert_table("time,series,value\n0,web,100\n0.5,db,50\n", &[0.0, 0.5], "db=50 web=100");
}

#[test]
fn column_options_are_validated() {
    let error = read_with("t,a\n0,1\n", |options| options.x_column = Some("b".into())).unwrap_err();
    assert_eq!(error.to_string(), "--x-column \"b\" matches no column; the table has \"t\", \"a\"");
    let error = read_with("t,a\n0,1\n", |options| {
        (options.x_column, options.name_column) = (Some("a".into()), Some("a".into()))
    });
    assert!(error.unwrap_err().to_string().contains("given twice"));
    assert_eq!(
        format_sums(&read_with("5,1\n7,2\n", |options| options.x_column = Some("column 2".into())).unwrap().profile),
        "column 1=12"
    );
}

#[test]
fn times_of_day_wrap_at_midnight() {
    assert_table("time,a\n23:59:58,1\n23:59:59,1\n00:00:01,1\n", &[0.0, 1.0, 3.0], "a=3");
    assert_table("time,a\n00:00:01,1\n00:00:00,1\n23:59:58,1\n", &[0.0, 2.0, 3.0], "a=3");
    assert_table("time,name,n\n23:59,a,1\n00:01,a,1\n23:59,b,2\n00:01,b,2\n", &[0.0, 120.0], "a=2 b=4");
    assert_table("time,name,n\n01:00,a,1\n23:00,a,1\n01:00,b,2\n23:00,b,2\n", &[0.0, 79_200.0], "a=2 b=4");
}

#[test]
fn a_time_zone_resolves_the_repeated_hour() {
    let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
    let read_in_zone = |text| read_with(text, |options| options.time_zone = Some(zone.clone())).unwrap();
    let table = "time,a\n2025-10-26 02:00,1\n2025-10-26 02:30,2\n2025-10-26 02:00,3\n2025-10-26 02:30,4\n";
    assert_rejected(table, &["line 4", "--time-zone"]);
    assert_eq!(collect_offsets(&read_in_zone(table)), [0.0, 1800.0, 3600.0, 5400.0]);
    let long = "time,name,n\n2025-10-26 02:00,a,1\n2025-10-26 02:00,b,1\n2025-10-26 02:00,a,1\n2025-10-26 02:00,b,1\n";
    assert_eq!(collect_offsets(&read_in_zone(long)), [0.0, 3600.0]);
    // An explicit offset takes precedence.
    let mixed = read_in_zone("time,a\n2024-01-01 00:00,1\n2024-01-01T00:00Z,1\n");
    assert_eq!(mixed.profile.extent(), Some((1_704_063_600.0, 1_704_067_200.0)));
}

#[test]
fn large_numbers_under_a_time_heading_are_unix_times() {
    for table in ["time,a\n1700000000,1\n1700000030,3\n", "timestamp,a\n1700000000000,1\n1700000030000,3\n"] {
        let profile = parse(table).profile;
        assert_eq!((profile.extent(), profile.meta.x_unit), (Some((1.7e9, 1_700_000_030.0)), Unit::UnixTime));
    }
    assert_eq!(parse("time (ns),a\n1700000000,1\n").profile.meta.x_unit, Unit::Nanoseconds);
    let timer: String = (10..99).map(|step| format!("{step}00000000,1\n")).collect();
    assert_eq!(parse(format!("time,a\n{timer}")).profile.meta.x_unit, Unit::Named("time".into()));
}

#[test]
fn version_numbers_are_labels() {
    for heading in ["version", "v"] {
        let profile = parse(format!("{heading},a\n1.8,1\n1.9,2\n1.10,3\n1.11,4\n")).profile;
        assert_eq!((profile.meta.kind, profile.last().unwrap().total), (Kind::Runs, 4.0));
    }
}

#[test]
fn sorting_and_merging_are_noted() {
    assert_has_note(&assert_table("t,a\n3,1\n2,2\n0,4\n", &[0.0, 2.0, 3.0], "a=7"), "sorted by x");
    // An x that is a prefix of the next one is a different x.
    assert_table("t,name,n\n1,a,1\n1,b,2\n10,a,3\n10,b,4\n10,a,\n", &[0.0, 9.0], "a=4 b=6");
    assert_has_note(&assert_table("t,name,n\n0,a,1\n0,a,2\n", &[0.0], "a=3"), "merged by adding their costs: 1");
    assert_warns(&parse("t,n\n0,1\n0,2\n0,3\n"), "repeat an x");
    assert_eq!(
        parse("t,name,n\n0,a,1\n1,a,2\n").notes,
        ["long table: x from \"t\", names from \"name\", costs from \"n\""]
    );
}

#[test]
fn concatenated_runs_are_rejected() {
    let long = "seconds,name,bytes\n0,a,10\n1,a,20\n2,a,30\nseconds,name,bytes\n0,a,10\n1,a,20\n";
    assert_rejected(long, &["line 6", "goes back", "--x-column \"seconds\""]);
    assert_eq!(
        format_sums(&read_with(long, |options| options.x_column = Some("seconds".into())).unwrap().profile),
        "a=90"
    );
    assert_rejected("t,a\n0.1,1\n1.1,1\n2.1,1\n0.2,1\n1.2,1\n2.2,1\n", &["line 5", "goes back"]);
}

#[test]
fn totals_are_not_stacked() {
    for (table, name) in [
        ("seconds,heap,stack,Total\n0,10,5,15\n1,20,5,25\n2,30,5,35\n", "Total"),
        ("seconds,Total,heap,stack\n0,15,10,5\n1,25,20,5\n2,35,30,5\n", "Total"),
        ("seconds,heap,rss,stack\n0,10,15,5\n1,20,25,5\n2,30,35,5\n", "rss"),
        ("t,heap,stack,total memory\n0,10,5,16\n1,20,5,27\n2,30,5,35\n", "total memory"),
    ] {
        let document = assert_table(table, &[0.0, 1.0, 2.0], "heap=60 stack=15");
        let [line] = document.profile.lines() else { panic!("expected one line: {table}") };
        assert_eq!((&line.meta.title[..], line.last().unwrap().total), (name, 35.0));
        assert_has_note(&document, "is a total");
    }
    assert!(assert_table("run,a,b,Total\nmon,1,2,3\n", &[0.0], "a=1 b=2").profile.lines().is_empty());
    assert_table("t,name,n\n0,a,1\n0,b,2\n0,total,3\n", &[0.0], "a=1 b=2");
    assert_table("run,parse,render\nmon,10,5\ntue,20,5\nTotal,30,10\n", &[0.0, 1.0], "parse=30 render=10");
    assert_has_note(&assert_table("t,a\n0,1\n1,2\nAverage,1.5\n", &[0.0, 1.0], "a=3"), "line 4: a row of totals");
    let listed = read_with("t,a,Total\n0,1,2\n", |options| options.value_columns = vec!["a".into(), "Total".into()]);
    assert_eq!(format_sums(&listed.unwrap().profile), "Total=2 a=1");
}

#[test]
fn units_are_kept_or_converted() {
    let named = |name: &str| Unit::Named(name.into());
    for (table, expected_sums, expected_unit) in [
        ("t,a (kB),b [kB]\n0,1,2\n", "a (kB)=1 b [kB]=2", named("kB")),
        ("t,a,b\ns,MB,MB\n0,1,2\n", "a=1 b=2", named("MB")),
        ("seconds,heap (MB),stack (kB)\n0,100,512\n", "heap=100000000 stack=512000", Unit::Bytes),
        ("seconds,heap (MB),stack (kB)\n0,100,5\n", "heap=100000000 stack=5000", Unit::Bytes),
        ("t,parse_ms,emit_us\n0,500,250000\n", "emit=0.25 parse=0.5", Unit::Seconds),
        ("t,a,b\n0,900 KiB,1 KiB\n1,1.5 MiB,0\n", "a=2494464 b=1024", Unit::Bytes),
        ("t,user,system\n0,12.5%,3%\n", "system=3 user=12.5", Unit::Percent),
        ("t,name,kB\n0,a,5 kB\n0,b,2 MB\n", "a=5 b=2000", named("kB")),
        ("t,name,value,unit\n0,a,1,KiB\n0,b,2,B\n", "a=1024 b=2", Unit::Bytes),
    ] {
        let profile = parse(table).profile;
        assert_eq!((&format_sums(&profile)[..], profile.meta.y_unit), (expected_sums, expected_unit), "{table}");
    }
    assert_table("t,a\n500 ms,1\n2 s,1\n", &[0.0, 1.5], "a=2");
}

#[test]
fn incompatible_units_are_never_added() {
    for table in ["seconds,rss (MB),cpu (%)\n0,100,5\n", "t,rss (MB),cpu\n0,100,5\n", "t,rss (MB),cpu\n0,100,5%\n"] {
        assert_rejected(table, &["\"rss (MB)\"", "incompatible units", "--value-column"]);
        let chosen = read_with(table, |options| options.value_columns.push("rss (MB)".into())).unwrap();
        assert_eq!(format_sums(&chosen.profile), "rss (MB)=100");
    }
    assert!(read_error_message("t,name,value,unit\n0,a,1,kB\n0,b,2,ms\n").contains("line 3"));
    assert!(read_error_message("t,a\n0,1 kB\n1,2 ms\n").contains("line 3"));
}

#[test]
fn a_header_can_be_a_comment() {
    assert_table("# time,heap,stack\n0,10,5\n1,20,5\n", &[0.0, 1.0], "heap=30 stack=10");
    assert_table("# saved by a script\n0,10,5\n", &[0.0], "column 2=10 column 3=5");
    assert_rejected("Term\t1472\nPrice\t3160\n", &["line 1", "looks like data"]);
}

#[test]
fn names_in_a_legacy_encoding_stay_distinct() {
    let table = b"t;\xca\xfd\xf8;\xca\xee\xe4\r\n1;2;30\r\n";
    let escaped = parse(table);
    assert_eq!(format_sums(&escaped.profile), r"\xCA\xEE\xE4=30 \xCA\xFD\xF8=2");
    assert_warns(&escaped, "--encoding");
    let decoded = read_with(table, |options| options.encoding = "windows-1251".parse().ok()).unwrap();
    assert_eq!(format_sums(&decoded.profile), "Код=30 Кэш=2");
    let invalid = read_with(b"t,a\xff\n0,1\n", |options| options.encoding = "shift_jis".parse().ok());
    assert!(invalid.unwrap_err().to_string().starts_with("byte 3: the text is not valid Shift_JIS"));
    assert_eq!(parse(b"JOB \"x\"\nBEGIN_SAMPLE 1\n\xe9\t1\n\xe8\t2\nEND_SAMPLE 1\n").profile.centre_count(), 2);
}

proptest! {
    #![proptest_config(create_proptest_config(100))]

    /// The provisional layout sees only the first rows, which differ between the two orders.
    #[test]
    fn row_order_does_not_change_the_layout(
        common in prop::sample::select(vec!["1", "", "0", "1.500", "2 kB", "word"]),
        rare in prop::sample::select(vec!["3", "0,5", "1 MB", "4%", "other"]),
        rare_count in prop::sample::select(vec![1, 30]),
    ) {
        let row = |x: usize| format!("{x};{};{}\n", x % 7, if x < 20 { common } else { rare });
        let rows: Vec<_> = (0..20 + rare_count).map(row).collect();
        let read_rows = |rows: String| {
            let (document, result) = read(format!("t;a;b\n{rows}"));
            result.ok().map(|()| (format_sums(&document.profile), document.profile.meta))
        };
        prop_assert_eq!(read_rows(rows.concat()), read_rows(rows.iter().rev().cloned().collect()));
    }
}

#[test]
fn columns_that_add_up_to_more_than_their_total_are_rejected() {
    for text in [
        "       total  used  free  available\nMem:  100  30  60  70\nSwap:  0  0  0  0\n",
        "t,used,free,available,Total\n0,30,60,70,100\n1,40,50,60,100\n",
    ] {
        let error = read_error_message(text);
        assert!(error.starts_with("line 1: the other columns add up to more than"), "{error}");
        let chosen = read_with(text, |options| options.value_columns = vec!["used".into(), "free".into()]);
        assert_eq!(chosen.unwrap().profile.sample(0).unwrap().total, 90.0);
    }
    // Rounded parts, and parts that leave a remainder, are stacked.
    assert_table("t,a,b,c,total\n0,34,34,33,100\n", &[0.0], "a=34 b=34 c=33");
    assert_table("t,a,b,total\n0,30,20,100\n", &[0.0], "a=30 b=20");
}
