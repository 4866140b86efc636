//! Negative costs, gaps, empty cells and unaligned series in tables.

use costgraph_core::{
    Profile, Retention,
    formats::{Document, MissingCells, ReadOptions},
    stacks::Selection,
};

use super::{format_sums, parse};

fn parse_with(text: &str, configure: impl FnOnce(&mut ReadOptions)) -> Document {
    let (mut options, mut document) = (ReadOptions::default(), Document::default());
    configure(&mut options);
    document.read(text.as_bytes(), &mut *options.create_reader()).unwrap();
    document
}

/// Formats each sample as `x:total`, with `|` for a gap.
pub fn format_totals(profile: &Profile) -> String {
    let format_sample = |index| {
        let sample = profile.sample(index).unwrap();
        let gap = if profile.follows_gap(index) { "| " } else { "" };
        format!("{gap}{}:{}", sample.x, sample.total + sample.negative_total)
    };
    profile.indices().map(format_sample).collect::<Vec<_>>().join(" ")
}

fn has_note(document: &Document, expected: &str) -> bool {
    document.notes.iter().any(|note| note.contains(expected))
}

#[test]
fn rows_without_costs_are_gaps_in_any_order_and_layout() {
    for text in [
        "t,a,b\n0,1,2\n1,,\n2,NA,NA\n3,-4,0\n",
        "t,a,b\n3,-4,0\n2,,\n1,,\n0,1,2\n",
        "t,name,value\n0,a,1\n0,b,2\n1,a,\n1,b,\n3,a,-4\n3,b,\n",
    ] {
        let document = parse(text);
        assert_eq!(format_totals(&document.profile), "0:3 | 3:-4", "{text}");
        assert!(has_note(&document, "gaps"), "{text}");
    }
    assert_eq!(format_totals(&parse("run,a\nold,1\nbroken,\nnew,2\n").profile), "0:1 1:0 2:2");
}

#[test]
fn missing_option_decides_what_an_empty_cell_means() {
    let wide = "t,a,b\n0,1,10\n1,2,20\n2,3,\n3,4,0\n4,5,50\n";
    let descending = "t,a,b\n4,5,50\n3,4,0\n2,3,\n1,2,20\n0,1,10\n";
    let long = "t,name,value\n0,a,1\n0,b,10\n1,a,2\n1,b,20\n2,a,3\n3,a,4\n3,b,0\n4,a,5\n4,b,50\n";
    for (missing, expected) in [
        (None, "0:11 1:22 2:3 3:4 4:55"),
        (Some(MissingCells::Hold), "0:11 1:22 2:23 3:4 4:55"),
        (Some(MissingCells::Gap), "0:11 1:22 | 2:3 | 3:4 4:55"),
    ] {
        for text in [wide, descending, long] {
            let document = parse_with(text, |options| options.missing = missing);
            assert_eq!(format_totals(&document.profile), expected, "{missing:?} {text}");
        }
    }
}

#[test]
fn unaligned_series_hold_their_levels_and_are_noted() {
    let text = "t,name,value\n0,a,100\n1,b,5\n2,a,200\n3,b,\n4,a,300\n5,b,7\n6,a,\n7,b,\n8,a,100\n";
    let document = parse(text);
    assert_eq!(format_totals(&document.profile), "0:100 1:105 2:205 4:305 5:307 | 8:100");
    assert!(has_note(&document, "unaligned"));
    let document = parse_with(text, |options| options.missing = Some(MissingCells::Zero));
    assert_eq!(format_totals(&document.profile), "0:100 1:5 2:200 | 4:300 5:7 | 8:100");
    assert!(!has_note(&document, "unaligned"));
}

#[test]
fn totals_and_selections_keep_gaps_and_signs() {
    let mut document = parse("t,rx,tx,total\n0,10,-4,6\n1,,,\n2,30,-8,22\n");
    assert_eq!(format_totals(&document.profile), "0:6 | 2:22");
    assert_eq!(format_totals(&document.profile.lines()[0]), "0:6 | 2:22");
    document.select(&Selection { only: vec!["tx".into()], ..Selection::default() }).unwrap();
    assert_eq!(format_totals(&document.profile), "0:-4 | 2:-8");
}

#[test]
fn retention_applies_to_a_table_whose_names_come_and_go() {
    let rows: String = (0..5000).map(|x| format!("{x},n{},1\n", x % 4000)).collect();
    let mut document = Document::default();
    document.profile.set_retention(Retention::Samples(100));
    let mut options = ReadOptions::default();
    options.missing = Some(MissingCells::Zero);
    document.read(format!("t,name,value\n{rows}").as_bytes(), &mut *options.create_reader()).unwrap();
    assert_eq!(document.profile.last().unwrap().x, 4999.0);
    assert!(document.profile.len() < 200 && document.profile.centre_count() < 1300);
}

#[test]
fn ambiguous_exports_are_noted_and_can_be_read_literally() {
    for (text, expected) in [
        ("seconds,Total,a,b\n0,5,3,2\n1,7,4,3\n", "Total=12 a=7 b=5"),
        ("run,a\nold,1\nnew,2\nTotal,3\n", "a=6"),
        ("seconds,a (MB),b (kB)\n0,5,3\n1,7,4\n", "a (MB)=12 b (kB)=7"),
        ("seconds,pid,a\n0,40,3\n1,40,4\n", "a=7 pid=80"),
    ] {
        assert!(has_note(&parse(text), "--literal"), "{text}");
        let document = parse_with(text, |options| options.is_literal = true);
        assert_eq!(format_sums(&document.profile), expected);
        assert!(!has_note(&document, "--literal"));
    }
    let text = "seconds,a (MB),b (ms)\n0,5,3\n1,7,4\n";
    assert!(super::read_error_message(text).contains("--literal"));
    assert_eq!(format_sums(&parse_with(text, |options| options.is_literal = true).profile), "a (MB)=12 b (ms)=7");
}
