use costgraph_core::{
    Kind, Unit,
    formats::{Document, InputPosition},
};

use super::{assert_warns, format_sums, parse, read, read_error_message};
use crate::collect_samples;

fn parse_xs(text: &str) -> Vec<f64> {
    collect_samples(&parse(text).profile).into_iter().map(|sample| sample.0).collect()
}

#[test]
fn dialects_give_the_same_result() {
    let summarize = |document: &Document| {
        (format_sums(&document.profile), document.profile.totals(0..9), document.profile.extent())
    };
    let expected = summarize(&parse("t,a,b\n0.5,1200.5,0\n2,3,1000000\n"));
    for text in [
        "t\ta\tb\r0.5\t1200.5\t\r2\t3\t1e6",
        "sep=;\nt;a;b\n0,5;1.200,5;-\n2;3;1.000.000\n",
        "t;a;b\n0,5;1\u{202f}200,5;NA\n2;3;1 000 000\n",
        "t|a|b\n0.5|1'200.5|null\n2|3|10,00,000\n",
        "t, \"a\", \"b\"\n 0.5 , \"1,200.5\"\n+2, 3, \"1,000,000\"\n",
        "t,a,b\n\"0,5\",\"1200,5\",0\n2,3,1000000\n",
        "Report,,,\nmade by,me,,\n,,,\nt,a,b,\n\n2,3,1000000,\n,,,\n0.5,1200.5,,\n",
        ",t,a,,b\n,0.5,1200.5,,0\n,2,3,,1000000\n",
        "# a comment, with \"a quote\nt,a,b\n0.5,1200.5,0\nt,a,b\n2,3,1000000\n",
        "t,cost,name\n2,1,a\n2,1000000,b\n2,2,a\n0.5,1200.5,a\n0.5,,b\n",
    ] {
        let document = parse(text);
        assert_eq!(summarize(&document), expected, "{text}");
        assert_eq!(document.warnings, [""; 0], "{text}");
    }
}

#[test]
fn headers_may_be_missing_or_numbers() {
    assert_eq!(format_sums(&parse("0,1,\n1,2,3\n").profile), "column 2=3 column 3=3");
    assert_eq!(format_sums(&parse("0,a,1\n0,b,2\n").profile), "a=1 b=2");
    assert_eq!(format_sums(&parse("0;a;1 200\n0;b;2 000\n").profile), "a=1200 b=2000");
    assert_eq!(format_sums(&parse(",2023,2024\n0,1,2\n").profile), "2023=1 2024=2");
    assert_eq!(format_sums(&parse("as of;3.3.2024\n\nday;size\n1;5\n").profile), "size=5");
    assert_eq!(format_sums(&parse("t,'=cmd(),\"two\nlines\"\n0,1,2\n").profile), "=cmd()=1 two\nlines=2");
}

#[test]
fn a_long_table_may_have_remarks() {
    let document = parse("t,name,cost,remarks\n0,a,1,checked\n0,b,2,\n1,a,4,odd\n");
    assert_eq!(format_sums(&document.profile), "a=5 b=2");
    assert_warns(&document, "\"remarks\" is omitted");
    assert_eq!(format_sums(&parse("t,host,size,remarks\n0,a,1,checked\n1,a,4,odd\n").profile), "size=5");
}

#[test]
fn names_that_differ_only_in_case_get_a_warning() {
    let document = parse("t,name,cost\n0,Heap,1\n1,heap,2\n");
    assert_eq!(document.profile.centre_count(), 2);
    assert_warns(&document, "\"Heap\" and \"heap\" differ only in letter case");
    for side_by_side in ["t,MVAR,MVar\n0,1,2\n", "t,name,cost\n0,MVAR,1\n1,MVAR,1\n1,MVar,2\n"] {
        let document = parse(side_by_side);
        assert_eq!((document.profile.centre_count(), document.warnings), (2, vec![]));
    }
}

#[test]
fn units_come_from_headings() {
    let meta = parse("time (ms),what,bytes\n1,a,2\n").profile.meta;
    assert_eq!((meta.x_unit, meta.y_unit), (Unit::Milliseconds, Unit::Bytes));
}

#[test]
fn labels_name_columns_in_file_order() {
    for text in ["build,a\nzeta,1\nalpha,2\n", "build,what,cost\nzeta,a,1\nalpha,a,1\nalpha,a,1\n"] {
        let profile = parse(text).profile;
        assert_eq!((profile.meta.kind, profile.last().unwrap().total), (Kind::Runs, 2.0));
        assert_eq!(profile.markers(0.0, 9.0).map(|marker| &marker.text).collect::<Vec<_>>(), ["zeta", "alpha"]);
    }
}

#[test]
fn unambiguous_date_formats_are_parsed() {
    let expected = [1_704_205_800.0, 1_706_711_400.0];
    for (second, last) in [
        ("2024-01-02 14:30", "2024-01-31T15:30:00+01:00"),
        ("2024-01-02 15:30:00 +0100", "2024-01-31 14:30:00 UTC"),
        ("02.01.2024 14:30", "31.1.2024 14:30:00"),
        ("2/1/2024 14:30", "31/1/2024 14:30"),
        ("1/2/24 2:30 PM", "1/31/24 2:30:00 pm"),
        ("Jan 2 2024 14:30", "Jan 31 2024 14:30"),
        ("02-Jan-24 14:30", "31-Jan-24 14:30"),
        ("January 2, 2024 14:30", "January 31, 2024 14:30"),
    ] {
        assert_eq!(parse_xs(&format!("when;a\n{last};1\n{second};2\n")), expected, "{second}");
    }
    assert_eq!(parse_xs("when,a\n00:01:30.5,1\n1:00,2\n"), [90.5, 3600.0]);
    assert!(
        read_error_message("when,a\n01/02/2024,1\n01/03/2024,2\n")
            .contains("line 2: \"01/02/2024\" could have the day or")
    );
    assert!(read_error_message("when,a\n31/31/2024,1\n").contains("not a valid date"));
}

#[test]
fn an_invalid_row_reports_its_line_and_keeps_earlier_rows() {
    for (row, cause) in [
        ("3,5x,1", "column 2 (\"a\"): \"5x\" is not a number"),
        ("3,1,12 kB", "column 3 (\"b\"): \"12 kB\" has a unit"),
        ("3,1,200,5", "the row has 4 cells"),
        ("#REF!,4,4", "\"#REF!\" is not a number"),
        ("later,4,4", "column 1 (\"t\"): \"later\" is not a number"),
        ("3,\"1,2\n4,1,1", "a quote opens here and is never closed"),
    ] {
        let (document, result) = read(format!("t,a,b\n1,1,1\n2,1,1\n{row}\n"));
        let error = result.unwrap_err();
        assert!(error.position == InputPosition::Line(4) && error.cause.contains(cause), "{error}");
        assert_eq!(format_sums(&document.profile), "a=2 b=2");
    }
}

#[test]
fn ambiguous_or_skipped_input_is_reported() {
    assert!(read_error_message("t\ta\n1\t1,200\n2\t990\n").contains("line 2: the comma in \"1,200\" could separate"));
    assert_warns(&parse("t;a\n1;1.200\n"), "the point in \"1.200\" could separate");
    assert_warns(&parse("t,a,b\n1,1,1\nmade by a tool\n"), "line 3 was skipped");
    let truncated = parse("t,a,b\n1,1,1\n2,1");
    assert_warns(&truncated, "may be cut short");
    assert!(truncated.is_truncated);
}

#[test]
fn column_types_follow_the_majority_of_all_rows() {
    let rows = |count, row: &str| (0..count).map(|x| format!("{x},{row}\n")).collect::<String>();
    let text = format!("t,a,b\n{}{}", rows(8, "1,n.a."), rows(20, "1,2"));
    assert!(read_error_message(text).contains("line 2: column 3"), "column b is numeric, so it does not hold names");
    assert_eq!(format_sums(&parse(format!("{}t,a,b\n{}", "note,7\n".repeat(9), rows(20, "1,2"))).profile), "a=20 b=40");
    let mixed = format!("t,a,name\n{}{}", rows(8, "1,404"), rows(20, "1,name"));
    assert_eq!(format_sums(&parse(mixed).profile), "404=8 name=20");
}

#[test]
fn the_last_row_can_change_the_inferred_format() {
    let rows = |row: &str| (0..10_000).map(|x| format!("{x};{row}\n")).collect::<String>();
    assert_eq!(format_sums(&parse(format!("t;a\n{}10000;0,5\n", rows("1.000"))).profile), "a=10000000.5");
    assert_eq!(format_sums(&parse(format!("t;a;b\n{}10000;1;7\n", rows("1;"))).profile), "a=10001 b=7");
    assert_eq!(format_sums(&parse(format!("t;a\n{}10000;1,500\n", rows("1"))).profile), "a=10001.5");
    let days = "2/1/2024,1\n".repeat(12_000);
    assert_eq!(parse_xs(&format!("t,a\n{days}31/1/2024,1\n"))[0], 1_704_153_600.0);
}
