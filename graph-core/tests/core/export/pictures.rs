use costgraph_core::{
    Kind, Layout, Mode, Profile, Scale, Span, Style, Unit, View,
    backend::{Font, TextMeasurer},
    export::{Cell, Export, Format, MAX_SIDE, Panel, Report, Summary},
    synthetic::Scene,
};
use proptest::prelude::*;

use super::{export_bytes, export_text};
use crate::create_proptest_config;

fn assert_under_a_megabyte(scene: Scene) {
    let profile = scene.profile().unwrap();
    for mode in [Mode::Stacked, Mode::Lines] {
        for format in [Format::Svg, Format::Pdf, Format::Ps] {
            let size = export_bytes(&Export::new(&profile, View::new().with_mode(mode)), format).len();
            assert!(size < 1_000_000, "{scene}, {mode:?}, {format:?}: {size} bytes");
        }
    }
}

#[test]
fn many_bands_stay_under_a_megabyte() {
    assert_under_a_megabyte(Scene::new(200, 10_000));
}

#[test]
fn many_overlapping_lines_stay_under_a_megabyte() {
    assert_under_a_megabyte(Scene::new(5000, 40));
}

#[test]
fn many_samples_stay_under_a_megabyte() {
    assert_under_a_megabyte(Scene::new(20, 500_000));
}

/// With this many centres, the columns are processed in several chunks.
#[test]
fn column_chunks_leave_no_gap() {
    let mut profile = Profile::new();
    for x in 0..20_000 {
        profile.push(x.into(), [("floor".into(), 1000.0), (x.to_string(), 100.0)]).unwrap();
    }
    let export =
        Export::new(&profile, View::new()).with_style(Style { bare: true, ..Style::default() }).with_size(900, 50);
    let svg = export_text(&export, Format::Svg);
    let floor = format!(r#"<path fill="{}" d="M"#, export.style.colors.color("floor"));
    let extents = svg.lines().filter_map(|line| {
        let (start, steps) = line.strip_prefix(&floor)?.trim_end_matches("\"/>").split_once('l')?;
        let left: i32 = start.split(' ').next()?.parse().ok()?;
        let width =
            steps.replace('-', " -").split_whitespace().step_by(2).map(str::parse::<i32>).sum::<Result<i32, _>>();
        Some((left, left + width.ok()?)).filter(|(left, right)| right - left > 100)
    });
    let extents: Vec<_> = extents.collect();
    assert!(extents.len() > 2 && extents[0].0 <= 0 && extents[extents.len() - 1].1 >= 5 * 900, "{extents:?}");
    assert!(extents.array_windows().all(|[first, second]| second.0 < first.1), "{extents:?}");
}

fn create_ramp(from: f64, to: f64, peak: f64, unit: Unit) -> Profile {
    let mut profile = Profile::new().with_units(Unit::Seconds, unit);
    profile.push(from, [("shared", 0.0)]).and(profile.push(to, [("shared", peak), ("own", 0.0)])).unwrap();
    profile
}

struct HalfEmMeasurer;

impl TextMeasurer for HalfEmMeasurer {
    fn width(&mut self, text: &str, font: Font) -> f32 {
        0.5 * font.size * text.len() as f32
    }
}

#[test]
fn graphs_with_equal_units_share_their_scales() {
    let profiles = [
        create_ramp(0.0, 4.0, 100.0, Unit::Bytes),
        create_ramp(1.0, 9.0, 400.0, Unit::Bytes),
        create_ramp(0.0, 2.0, 7.0, Unit::Seconds),
        create_ramp(1000.0, 1001.0, 50.0, Unit::Bytes),
    ];
    let export = Export::side_by_side(profiles.iter().map(|profile| Panel { profile, view: View::new() }));
    let arranged = export.arrange().unwrap();
    let ranges: Vec<_> = (arranged.iter())
        .map(|(panel, viewport)| {
            let mut layout = Layout::new();
            layout.update(panel.profile, &panel.view, &export.style, *viewport, &mut HalfEmMeasurer).unwrap();
            ((layout.x_axis().range().from, layout.x_axis().range().to), (layout.y_axis().range().to / 1.04).round())
        })
        .collect();
    assert_eq!(ranges, [((0.0, 9.0), 400.0), ((0.0, 9.0), 400.0), ((0.0, 9.0), 7.0), ((1000.0, 1001.0), 400.0)]);
    assert!(
        arranged
            .iter()
            .all(|(_, own)| arranged.iter().filter(|(_, other)| own.rect.overlaps(&other.rect)).count() == 1)
    );

    let svg = export_text(&export, Format::Svg);
    assert_eq!(svg.matches(&format!(r#"<path fill="{}""#, export.style.colors.color("shared"))).count(), 4);
    let plots: Vec<_> = svg.lines().filter_map(|line| line.strip_prefix("<clipPath")?.split_once(" width=")).collect();
    assert!(plots.len() == 4 && plots.iter().all(|plot| plot.1 == plots[0].1), "{plots:?}");
}

#[test]
fn a_summary_has_signed_means_that_exclude_gaps() {
    let mut profile = Profile::new().with_max_interval(2.0);
    for (x, cost) in [(0.0, 10.0), (1.0, 10.0), (99.0, 30.0), (100.0, 30.0)] {
        profile.push(x, [("received", cost), ("sent", -3.0 * cost)]).unwrap();
    }
    let summary = Summary::new(&profile, profile.indices());
    let values: Vec<_> = (summary.list.rows().iter())
        .map(|row| summary.format_row(row)[..3].iter().map(|cell| cell.value.unwrap()).collect::<Vec<_>>())
        .collect();
    assert_eq!(values, [[75.0, -60.0, -90.0], [25.0, 20.0, 30.0]]);
    assert!(summary.headline.ends_with("peak total 30 above zero and -90 below"), "{}", summary.headline);
}

#[test]
fn invalid_exports_are_rejected() {
    let profile = Profile::new();
    let error = |export: Export<'_>, format| export.write(format, &mut Vec::new()).unwrap_err().to_string();
    for (width, height) in [(0, 100), (100, MAX_SIDE + 1)] {
        assert!(
            error(Export::new(&profile, View::new()).with_size(width, height), Format::Pdf).contains("from 1 to 16384")
        );
    }
    let panel = Panel { profile: &profile, view: View::new() };
    assert_eq!(error(Export::side_by_side([panel.clone(), panel]), Format::Csv), "a .csv file holds one profile");
}

#[test]
fn a_report_keeps_its_order_and_escapes_all_text() {
    let (profile, style) = (create_ramp(0.0, 1.0, 5.0, Unit::Bytes), Style::default());
    let export = Export::new(&profile, View::new()).with_style(style.clone());
    let mut report = Report::new("<1>", &style);
    report.heading("<2>").text("<3>").graphs(&export).unwrap().centres(&export.panels[0]).unwrap();
    report.table(&["<4>", "rise"], [vec![Cell::text("<5>"), Cell::change(2048.0, &Unit::Bytes)]]).unwrap();
    let mut page = Vec::new();
    report.write(&mut page).unwrap();
    let page = String::from_utf8(page).unwrap();
    let parts =
        ["&lt;1&gt;", "&lt;2&gt;", "&lt;3&gt;", "<figure>", "2 samples", "&lt;4&gt;", "&lt;5&gt;", ">+2.00 KiB"];
    assert!(parts.map(|part| page.find(part).expect(part)).is_sorted());
}

proptest! {
    #![proptest_config(create_proptest_config(60))]

    #[test]
    fn any_profile_view_and_size_gives_finite_numbers(
        samples in prop::collection::vec((prop_oneof![Just(0.0), 0.0..1.0, 0.0..1e9], prop_oneof![Just(0.0), 0.0..1e-9, 0.0..1e25]), 0..12),
        kind in prop::sample::select(vec![Kind::Levels, Kind::Amounts, Kind::Runs]),
        mode in prop::sample::select(vec![Mode::Stacked, Mode::Lines, Mode::Percent]),
        span in prop_oneof![Just(Span::All), (0.0..2.0).prop_map(Span::Last), (-2.0..2.0, -2.0..2.0).prop_map(|(from, to)| Span::Range { from, to })],
        scale in prop::sample::select(vec![Scale::Auto, Scale::Fixed { bottom: 1.0, top: 2.0 }]),
        (width, height, log, count) in (prop_oneof![1..40u32, 40..600u32], prop_oneof![1..40u32, 40..400u32], any::<bool>(), 0..4usize),
    ) {
        let (mut profile, mut x) = (Profile::new().with_kind(kind).with_title("title"), 0.0);
        for (index, (step, cost)) in samples.into_iter().enumerate() {
            x += step;
            profile.push(x, [(["a", "b", "c"][index % 3], cost)]).and(profile.push_line("line", x, cost)).unwrap();
        }
        let panel = Panel { profile: &profile, view: View { span, mode, scale, log, ..View::new() } };
        let export = Export::side_by_side(vec![panel; count]).with_size(width, height);
        for format in [Format::Svg, Format::Ps, Format::Html] {
            let text = export_text(&export, format);
            prop_assert!(["NaN", "inf ", "inf\"", "width=\"-", "height=\"-", "2147483"].iter().all(|bad| !text.contains(bad)), "{format:?}");
        }
        prop_assert!(export_bytes(&export, Format::Pdf).starts_with(b"%PDF-1.4"));
    }
}
