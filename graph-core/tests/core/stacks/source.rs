use std::{fs, path::Path};

use costgraph_core::stacks::{Listing, Selection, SourceDirectory};

use crate::{
    formats::{open_testdata, parse},
    testdata,
};

fn annotate_file(recorded: &str, directory: &Path) -> Listing {
    let stacks = parse(format!("events: A\nfl={recorded}\nfn=f\n2 5\n")).stacks.unwrap();
    let annotation =
        stacks.annotate(&Selection::default(), 0.0..=0.0, "f", Some(&SourceDirectory::open(directory).unwrap()));
    annotation.unwrap().listings.remove(0)
}

#[test]
fn lines_have_self_and_inclusive_costs() {
    let directory = SourceDirectory::open(testdata("programs")).unwrap();
    let stacks = open_testdata("callgrind/imaging-run1.callgrind").stacks.unwrap();
    let annotate =
        |function| stacks.annotate(&Selection::default(), 0.0..=0.0, function, Some(&directory)).unwrap().listings;

    let blur = annotate("gaussian_blur");
    assert_eq!(blur.iter().flat_map(|listing| &listing.lines).map(|line| line.own).sum::<f64>(), 3_341_696.0);
    assert!(blur.iter().any(|listing| listing.found.as_deref() == Some("filters.c")));
    let main = annotate("main").remove(0).lines;
    let call = main.iter().find(|line| line.text.contains("gaussian_blur(")).unwrap();
    assert!(call.own < 1000.0 && call.inclusive > 3_408_705.0, "{call:?}");
}

#[test]
fn longest_path_suffix_selects_the_file() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["net", "disk"] {
        fs::create_dir(directory.path().join(name)).unwrap();
        fs::write(directory.path().join(name).join("io.c"), format!("first\r\n{name}\r\n")).unwrap();
    }
    assert_eq!(annotate_file("C:\\build\\net\\io.c", directory.path()).lines[1].text, "net");
    let ambiguous = annotate_file("io.c", directory.path());
    assert!(ambiguous.warning.unwrap().contains("matches both") && ambiguous.lines[0].own == 5.0);
    fs::write(directory.path().join("short.c"), "one line").unwrap();
    assert!(annotate_file("short.c", directory.path()).warning.unwrap().contains("has changed"));
}

#[cfg(unix)]
#[test]
fn files_outside_the_directory_are_not_read() {
    let outside = tempfile::tempdir().unwrap();
    let (directory, secret) = (outside.path().join("src"), outside.path().join("secret.c"));
    fs::create_dir(&directory).unwrap();
    fs::write(&secret, "secret\nsecret\n").unwrap();
    std::os::unix::fs::symlink(&secret, directory.join("link.c")).unwrap();
    std::os::unix::fs::symlink(outside.path(), directory.join("up")).unwrap();
    for recorded in [secret.to_str().unwrap(), "../secret.c", "link.c", "up/secret.c", "up", ".."] {
        let listing = annotate_file(recorded, &directory);
        assert!(listing.found.is_none() && listing.warning.is_some(), "{recorded}");
        assert!(listing.lines.iter().all(|line| line.text.is_empty()), "{recorded}");
    }
}

#[test]
fn negative_costs_are_listed_like_positive_ones() {
    let document = crate::formats::parse("events: Memory\nfl=a.php\nfn=keep\n1 500\nfn=release\n7 -300\n");
    let (stacks, selection) = (document.stacks.unwrap(), Selection::default());
    let breakdown = stacks.compute_breakdown(&selection, 0.0..=0.0).unwrap();
    assert_eq!(breakdown.rows.iter().filter(|row| row.is_significant(&breakdown.scale)).count(), 2);
    let annotation = stacks.annotate(&selection, 0.0..=0.0, "release", None).unwrap();
    assert_eq!(
        annotation.listings[0].lines.iter().map(|line| (line.number, line.own)).collect::<Vec<_>>(),
        [(7, -300.0)]
    );
}
