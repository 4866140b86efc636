use costgraph_core::{
    MAX_NAME,
    formats::{self, Document, InputPosition, MAX_LINE},
    stacks::{MAX_DEPTH, MAX_METRICS, Selection},
};

use super::{format_sums, gzip, parse, read, read_error_message};

#[test]
fn exceeding_a_limit_is_an_error_that_keeps_earlier_samples() {
    let valid_lines = "main;kept 1\n".repeat(20);
    for (line, cause) in [
        (format!("{} 1\n", "x".repeat(MAX_LINE)), "the line is longer than the limit"),
        (format!("{} 1\n", "x".repeat(MAX_NAME + 1)), "a name is longer than the limit"),
        (format!("{}f 1\n", "f;".repeat(MAX_DEPTH)), "a stack is deeper than the limit"),
    ] {
        let (document, result) = read(valid_lines.clone() + &line);
        let error = result.unwrap_err();
        assert!(error.position == InputPosition::Line(21) && error.cause.contains(cause), "{error}");
        assert_eq!(format_sums(&document.profile), "kept=20");
    }
    assert!(read_error_message(vec![b'x'; 2 * MAX_LINE + 1]).contains("the line is longer than the limit"));
    assert!(
        read_error_message(format!("t,{}\n1,2\n", "x".repeat(MAX_NAME + 1)))
            .contains("a name is longer than the limit")
    );
    let events: String = (0..=MAX_METRICS).map(|event| format!(" e{event}")).collect();
    assert!(read_error_message(format!("events:{events}\n")).contains("limit of 256 events"));
}

#[test]
fn the_deepest_stack_needs_no_deep_recursion() {
    let stack: Vec<_> = (0..MAX_DEPTH).map(|depth| format!("f{}", depth % 3)).collect();
    let stacks = parse(stack.join(";") + " 5\n").stacks.unwrap();
    let rows = stacks.compute_breakdown(&Selection::default(), 0.0..=0.0).unwrap().rows;
    assert_eq!(rows.iter().map(|row| row.inclusive).collect::<Vec<_>>(), [Some(5.0); 3]);
    assert_eq!(stacks.find_hot_path(&Selection::default(), 0.0..=0.0).unwrap().steps.len(), MAX_DEPTH);
}

#[test]
fn a_gzip_bomb_is_rejected_at_the_limit() {
    let (mut document, mut reader) = (Document::default(), formats::reader());
    // The reader ignores all that follows a log's end, so only decompression takes time.
    reader.feed(&gzip(b"hdrbhetbhetehdredatb\xff\xff"), &mut document).unwrap();
    let mebibyte = gzip(&vec![0; 1 << 20]);
    let (fed, error) = (1..300).find_map(|fed| Some((fed, reader.feed(&mebibyte, &mut document).err()?))).unwrap();
    assert!(fed == 256 && error.cause.contains("limit of 256 MiB"), "{fed}: {error}");
}
