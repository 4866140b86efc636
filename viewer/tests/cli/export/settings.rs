//! Data and settings that only the library can express, in every picture format.

use std::{fs, io::ErrorKind};

use costgraph_core::{
    FontData, Kind, Mode, Profile, Style, Theme, TimeZone, Unit, ValueFormatter, View, Viewport,
    export::{Export, Format, OutputFile, hp2ps},
};
use costgraph_render::offscreen::Gpu;
use serde_json::json;

use super::{TestDirectory, pictures::Image, report::evaluate_in_page};

const SIZE: [u32; 2] = [800, 400];
const FORMATS: [Format; 3] = [Format::Svg, Format::Pdf, Format::Ps];
/// 2027-01-15 08:00 UTC.
const START: f64 = 1.8e9;

/// 100 seconds with negative costs, a secondary axis, estimated samples from 75 to 90, and an outage from 40 to 60
/// that has one sample.
fn create_network_profile(interval: f64) -> Profile {
    let mut profile = Profile::new()
        .with_title("network")
        .with_units(Unit::UnixTime, Unit::BytesPerSecond)
        .with_secondary_axis(Unit::Milliseconds, ["latency"])
        .with_max_interval(5.0);
    let seconds = (0..=(100.0 / interval) as u32).map(|index| f64::from(index) * interval);
    for second in seconds.filter(|&second| second <= 40.0 || second == 50.0 || second >= 60.0) {
        let wave = (second / 9.0).sin().powi(2);
        let costs =
            [("video", 4096.0), ("web", 1024.0 + 2048.0 * wave), ("backup", -3072.0), ("calls", -2048.0 * wave)];
        profile.push(START + second, costs).unwrap();
        profile.push_line("latency", START + second, if second < 50.0 { 20.0 } else { second }).unwrap();
        if (75.0..90.0).contains(&second) {
            profile.mark_estimated(profile.len() - 1);
        }
    }
    profile
}

fn create_style() -> Style {
    let mut style = Style { time_zone: TimeZone::posix("JST-9").unwrap(), ..Style::new(Theme::LIGHT) };
    (style.x_axis.title, style.y_axis.title) = ("local time".into(), "traffic".into());
    style.secondary_axis.title = "round trip".into();
    style.secondary_axis.tick_formatter = Some(ValueFormatter::new(|value| format!("<{value:.0}>")));
    style
}

fn write_export(directory: &TestDirectory, export: &Export<'_>, format: Format) {
    let path = directory.path(&format!("out.{}", format.extension()));
    OutputFile::new(path).write(|out| export.write(format, out)).unwrap();
}

fn rasterize_export(directory: &TestDirectory, export: &Export<'_>, format: Format) -> Image {
    write_export(directory, export, format);
    Image::rasterize(directory, format.extension())
}

fn create_export<'a>(profile: &'a Profile, mode: Mode, style: &Style) -> Export<'a> {
    Export::new(profile, View::new().with_mode(mode)).with_style(style.clone()).with_size(SIZE[0], SIZE[1])
}

fn draw_on_gpu(gpu: &Gpu, directory: &TestDirectory, export: &Export<'_>) -> Image {
    let panel = &export.panels[0];
    let image = gpu.draw(panel.profile, &panel.view, &export.style, Viewport::new(SIZE[0], SIZE[1])).unwrap();
    image.write_png(fs::File::create(directory.path("out.png")).unwrap()).unwrap();
    Image::rasterize(directory, "png")
}

#[track_caller]
fn assert_matches_gpu(gpu: &Gpu, export: &Export<'_>, formats: &[Format]) {
    const MAX_DIFFERENCE: f64 = 0.006;
    let directory = TestDirectory::new();
    let expected = draw_on_gpu(gpu, &directory, export);
    for &format in formats {
        let actual = rasterize_export(&directory, export, format);
        let difference = actual.measure_difference(&expected).max(expected.measure_difference(&actual));
        assert!(
            difference <= MAX_DIFFERENCE,
            "{:?} as {format:?}: {:.2}% differs",
            export.panels[0].view.mode,
            100.0 * difference
        );
    }
}

#[test]
fn negative_costs_gaps_estimates_and_axes_look_like_the_png() {
    let (gpu, style) = (Gpu::new().unwrap(), create_style());
    for (kind, interval, mode) in [
        (Kind::Levels, 2.0, Mode::Stacked),
        (Kind::Levels, 2.0, Mode::Lines),
        (Kind::Levels, 0.015625, Mode::Percent),
        (Kind::Amounts, 2.0, Mode::Stacked),
    ] {
        let profile = create_network_profile(interval).with_kind(kind);
        assert_matches_gpu(&gpu, &create_export(&profile, mode, &style), &FORMATS);
    }
}

#[test]
fn a_gap_is_empty_and_a_sample_between_two_gaps_is_drawn() {
    let (directory, style) = (TestDirectory::new(), Style { bare: true, ..Style::new(Theme::LIGHT) });
    for (interval, mode) in [(2.0, Mode::Stacked), (2.0, Mode::Lines), (0.015625, Mode::Lines)] {
        let profile = create_network_profile(interval);
        for format in FORMATS {
            let image = rasterize_export(&directory, &create_export(&profile, mode, &style), format);
            let count_painted_rows = |xs: std::ops::Range<usize>| {
                let is_painted = |pixel: &[u8; 3]| pixel.iter().any(|&channel| channel < 230);
                image.pixels.chunks(image.width).filter(|row| row[xs.clone()].iter().any(is_painted)).count()
            };
            let case = format!("every {interval} as {mode:?} in {format:?}");
            assert_eq!([325..395, 405..475].map(count_painted_rows), [0, 0], "{case}");
            // A line that bent towards the sample across a gap would paint many rows.
            let expected = if mode == Mode::Lines { 4..=24 } else { 200..=400 };
            for row_count in [316..325, 395..405, 475..484].map(count_painted_rows) {
                assert!(expected.contains(&row_count), "{case}: {row_count} rows");
            }
        }
    }
}

#[test]
fn band_opacity_is_honoured_or_an_error() {
    let (profile, style) = (create_network_profile(2.0), Style { band_opacity: 0.4, ..create_style() });
    let export = create_export(&profile, Mode::Stacked, &style);
    assert_matches_gpu(&Gpu::new().unwrap(), &export, &[Format::Svg, Format::Pdf]);
    let mut output = Vec::new();
    let error = export.write(Format::Eps, &mut output).unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidInput && error.to_string().contains("Style::band_opacity"));
    assert!(output.is_empty());
    // Lines are opaque.
    create_export(&profile, Mode::Lines, &style).write(Format::Eps, &mut output).unwrap();
}

#[test]
fn the_host_font_is_drawn_and_can_be_searched() {
    let (directory, profile) = (TestDirectory::new(), create_network_profile(2.0));
    let embedded = Style { font_size: 16.0, ..create_style() };
    let style = Style { font: Some(FontData::new(dejavu::serif::bold())), ..embedded.clone() };
    let export = create_export(&profile, Mode::Lines, &style);
    let expected = draw_on_gpu(&Gpu::new().unwrap(), &directory, &export);
    for format in FORMATS {
        let [embedded_difference, host_difference] = [&create_export(&profile, Mode::Lines, &embedded), &export]
            .map(|export| rasterize_export(&directory, export, format).measure_difference(&expected));
        assert!(host_difference < embedded_difference / 2.0, "{format:?}: {host_difference}, {embedded_difference}");
    }
    for text in [directory.run("pdftotext -raw out.pdf -"), directory.read_text("out.svg")] {
        assert!(["traffic", "round trip", "local time", "JST"].iter().all(|label| text.contains(label)));
    }

    let invalid = Style { font: Some(FontData::new(*b"not a font")), ..embedded };
    for format in FORMATS.into_iter().chain([Format::Html]) {
        let error = create_export(&profile, Mode::Lines, &invalid).write(format, &mut Vec::new()).unwrap_err();
        assert!(error.to_string().contains("Style::font"), "{error}");
    }
}

#[test]
fn the_report_has_negative_costs_lines_formatters_and_local_time() {
    let (directory, profile, mut style) = (TestDirectory::new(), create_network_profile(2.0), create_style());
    style.y_axis.tooltip_formatter = Some(ValueFormatter::new(|value| format!("{:.0}k", value / 1024.0)));
    style.band_opacity = 0.8;
    write_export(&directory, &create_export(&profile, Mode::Stacked, &style), Format::Html);
    let actual = evaluate_in_page(
        &directory,
        "out.html",
        "{ above: hover(0.28, 0.45), below: hover(0.28, 0.7), gap: hover(0.45, 0.45), estimated: hover(0.8, 0.45),
           headline: document.querySelector('h2 + p').textContent,
           backup: [...document.querySelector('tbody').rows[listNames().indexOf('backup')].cells].map((cell) => cell.textContent) }",
    );
    let totals = ["above zero", "5k", "below zero", "-3k", "latency", "<20>"];
    for (key, band) in [("above", ["video", "4k"]), ("below", ["backup", "-3k"])] {
        let cells = actual[key].as_array().unwrap();
        assert!(cells[0].as_str().unwrap().contains("17:00:28"), "{actual}");
        assert_eq!(json!(cells[2..]), json!([&band[..], &totals].concat()));
    }
    assert_eq!(actual["gap"], json!([]));
    assert!(actual["estimated"].as_array().unwrap().contains(&json!("estimated")));
    let headline = actual["headline"].as_str().unwrap();
    assert!(headline.contains("17:00:00 JST") && headline.ends_with("7k above zero and -5k below"), "{headline}");
    assert_eq!([0, 3].map(|index| &actual["backup"][index]), [&json!("backup"), &json!("-3k")]);
}

#[test]
fn hp2ps_draws_negative_costs_and_gaps() {
    let mut profile = Profile::new().with_max_interval(2.0);
    for x in [0.0, 1.0, 9.0, 10.0] {
        profile.push(x, [("credit", 100.0), ("debit", -300.0)]).unwrap();
    }
    let options = hp2ps::ChartOptions { color: true, paper: hp2ps::Paper::Encapsulated(648.0), ..Default::default() };
    let chart = hp2ps::Chart::new(&profile, options, &hp2ps::Aux::default()).unwrap();
    assert_eq!(chart.area(), -400.0);
    assert!(chart.aux().to_string().contains("ORDER credit 1\nORDER debit 2\n"), "{}", chart.aux());

    let directory = TestDirectory::new();
    OutputFile::new(directory.path("out.eps")).write(|out| chart.write(out)).unwrap();
    assert!(directory.read_text("out.eps").contains("(-400 "));
    let image = Image::rasterize(&directory, "eps");
    let count_colored_rows = |x: usize| {
        let column = image.pixels.iter().skip(x).step_by(image.width);
        column.filter(|pixel| pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 40).count()
    };
    // The positive band alone would fill a quarter of the plot's height.
    assert!(count_colored_rows(70) > 300 && count_colored_rows(300) == 0);
}
