use costgraph_core::{Color, ColorMap, formats::Document};

use crate::{list_testdata_files, testdata};

/// The 20 largest centres of a file that is opened alone, with their colours.
fn list_largest_colors(path: &std::path::Path) -> Vec<(String, Color)> {
    let (profile, colors) = (Document::open(path).unwrap().profile, ColorMap::new());
    colors.assign(&profile);
    let names = profile.largest_first(profile.indices()).into_iter().take(20).map(|stats| profile.name(stats.centre));
    names.map(|name| (name.to_string(), colors.color(name))).collect()
}

#[test]
fn the_largest_centres_have_distinct_colours() {
    let (mut normal, mut deuteranope) = (1f32, 1f32);
    for path in list_testdata_files("ghc", "hp") {
        let colors = list_largest_colors(&path);
        for (index, (_, a)) in colors.iter().enumerate() {
            for (distance, deuteranope_distance) in colors[..index].iter().map(|(_, b)| a.distances(*b)) {
                (normal, deuteranope) = (normal.min(distance), deuteranope.min(deuteranope_distance));
            }
        }
    }
    println!("least distance {normal:.3}, with deuteranopia {deuteranope:.3}");
    assert!(normal >= 0.08 && deuteranope >= 0.04);
}

#[test]
fn runs_opened_separately_mostly_agree() {
    for (before, after) in [
        ("cache-hy", "cache-fixed-hy"),
        ("lazyfold-before-hc", "lazyfold-after-hc"),
        ("lazyfold-before-hc", "lazyfold-partial-hc"),
    ] {
        let [before, after] = [before, after].map(|name| list_largest_colors(&testdata(&format!("ghc/{name}.hp"))));
        let shared = before.iter().filter(|(name, _)| after.iter().any(|other| other.0 == *name)).count();
        let kept = before.iter().filter(|entry| after.contains(entry)).count();
        println!("{kept} of {shared} keep their colour");
        assert!(shared >= 10, "the runs share only {shared} names");
        assert!(kept * 10 >= shared * 9);
    }
}

#[test]
fn colours_show_on_both_themes_and_never_change() {
    let colors = ColorMap::new();
    let list_colors = || (0..500).map(|number| colors.color(&format!("centre {number}"))).collect::<Vec<_>>();
    let first = list_colors();
    assert!(first.iter().all(|color| (0.5..0.89).contains(&color.lightness())));
    colors.assign_names(["other", "centre 400"]);
    assert_eq!(list_colors(), first);
}

#[test]
fn later_colours_differ_from_a_pinned_one() {
    let (pinned, colors) = (ColorMap::new().color("a"), ColorMap::new());
    colors.pin("mine", pinned);
    assert!(colors.color("a").distances(pinned).0 >= 0.08);
    assert_eq!(pinned.to_string().parse(), Ok(colors.color("mine")));
}
