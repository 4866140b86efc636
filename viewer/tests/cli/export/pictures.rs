//! The vector files as other programs render them, compared with the GPU's picture.

use std::{fs::File, io::BufReader};

use costgraph_core::{Kind, Profile, synthetic::Scene};

use super::{SPECIAL_NAMES, TestDirectory, create_special_names_profile, run_successfully};

const GHOSTSCRIPT: &str = "gs -q -dSAFER -dEPSCrop -r72 -sDEVICE=png16m -dGraphicsAlphaBits=4 -dTextAlphaBits=4";

pub struct Image {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    /// Exports in one format, and renders the file with an external program.
    fn render(directory: &TestDirectory, arguments: &str, extension: &str) -> Self {
        let mut export = directory.create_command(&format!("costgraph export {arguments} -o out.{extension}"));
        if extension != "png" {
            export.env("WGPU_BACKEND", "none");
        }
        run_successfully(&mut export);
        Self::rasterize(directory, extension)
    }

    /// Renders the file `out.{extension}` with an external program.
    pub fn rasterize(directory: &TestDirectory, extension: &str) -> Self {
        match extension {
            "svg" => _ = directory.run("rsvg-convert out.svg -o out.png"),
            "pdf" => _ = directory.run("pdftoppm -r 72 -png -singlefile out.pdf out"),
            "ps" | "eps" => assert_eq!(directory.run(&format!("{GHOSTSCRIPT} -o out.png out.{extension}")), ""),
            _ => {}
        }
        let mut decoder = png::Decoder::new(BufReader::new(File::open(directory.path("out.png")).unwrap()));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let pixels = bytes.chunks(info.color_type.samples()).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
        Self { width: info.width as usize, pixels }
    }

    /// Returns the fraction of pixels that differ from their 3x3 neighbourhood in `other`. The neighbourhood allows
    /// for differences in anti-aliasing.
    pub fn measure_difference(&self, other: &Self) -> f64 {
        const CHANNEL_TOLERANCE: u8 = 24;
        assert_eq!((self.width, self.pixels.len()), (other.width, other.pixels.len()));
        let is_different = |&index: &usize| {
            let neighbors = || {
                [index - self.width, index, index + self.width]
                    .into_iter()
                    .flat_map(|index| &other.pixels[index - 1..=index + 1])
            };
            self.pixels[index] != other.pixels[index]
                && (0..3).any(|channel| {
                    let value = self.pixels[index][channel];
                    neighbors().all(|pixel| pixel[channel].saturating_add(CHANNEL_TOLERANCE) < value)
                        || neighbors().all(|pixel| pixel[channel].saturating_sub(CHANNEL_TOLERANCE) > value)
                })
        };
        (self.width + 1..self.pixels.len() - self.width - 1).filter(is_different).count() as f64
            / self.pixels.len() as f64
    }
}

#[track_caller]
fn assert_matches_png(directory: &TestDirectory, arguments: &str, extensions: &[&str], max_difference: f64) {
    let png = Image::render(directory, arguments, "png");
    for extension in extensions {
        let drawn = Image::render(directory, arguments, extension);
        let difference = drawn.measure_difference(&png).max(png.measure_difference(&drawn));
        assert!(
            difference <= max_difference,
            "{arguments}: {:.2}% of the .{extension} differs from the PNG",
            100.0 * difference
        );
    }
}

#[test]
fn every_vector_format_looks_like_the_png() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp");
    assert_matches_png(&directory, "a.hp --size 800x450", &["svg", "pdf", "ps", "eps"], 0.01);
    assert_matches_png(&directory, "a.hp --size 400x300 --bare --from 1 --to 2", &["svg", "pdf", "ps"], 0.006);
    // The comparison detects a real difference.
    let [early, late] =
        ["--to 2", "--to 2.1"].map(|range| Image::render(&directory, &format!("a.hp --size 400x300 {range}"), "svg"));
    assert!(early.measure_difference(&late) > 0.05);
}

#[test]
fn other_modes_and_kinds_look_like_the_png() {
    let sparse = Scene { bands: 12, samples: 3000, lifetime: Some(200), seed: 3 };
    let directory =
        (TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp").with_testdata("b.hp", "ghc/cases/marks.hp"))
            .with_profile("noisy.hp", &Scene::new(30, 3000).profile().unwrap())
            .with_profile("sparse.hp", &sparse.profile().unwrap());
    std::fs::write(directory.path("runs.csv"), "run,a,b\nfirst,1,2\nsecond,3,0\nthird,2,5\n").unwrap();
    for arguments in [
        "a.hp --mode percent --theme dark",
        "a.hp --mode lines",
        "a.hp --log",
        "a.hp b.hp",
        "noisy.hp",
        "noisy.hp --mode lines",
        "sparse.hp",
        "runs.csv",
    ] {
        assert_matches_png(&directory, &format!("{arguments} --size 640x360"), &["svg", "pdf"], 0.012);
    }
}

#[test]
fn a_spike_of_one_sample_keeps_its_height() {
    let mut profile = Profile::new().with_kind(Kind::Levels);
    for index in 0..20_000 {
        profile.push(index.into(), [("floor", 10.0), ("spike", if index == 12_345 { 90.0 } else { 0.0 })]).unwrap();
    }
    let directory = TestDirectory::new().with_profile("a.hp", &profile);
    for extension in ["svg", "pdf", "ps"] {
        let image = Image::render(&directory, "a.hp --bare --size 300x100", extension);
        for row in [0, 40, 85] {
            let painted: Vec<_> =
                (0..300).filter(|x| image.pixels[row * 300 + x].iter().any(|&channel| channel < 230)).collect();
            assert!(
                matches!(painted[..], [183..=186, ..]) && painted.len() <= 4,
                ".{extension}, row {row}: {painted:?}"
            );
        }
    }
}

#[test]
fn special_characters_in_names_are_escaped() {
    let directory = TestDirectory::new().with_profile("a.hp", &create_special_names_profile());
    for extension in ["svg", "pdf", "ps", "eps"] {
        directory.run(&format!("costgraph export a.hp -o a.{extension}"));
    }
    directory.run("rsvg-convert -f pdf a.svg -o svg.pdf");
    directory.run("gs -q -dSAFER -dEPSCrop -sDEVICE=pdfwrite -o ps.pdf a.ps");
    directory.run("gs -q -dSAFER -dEPSCrop -sDEVICE=pdfwrite -o eps.pdf a.eps");
    for pdf in ["a.pdf", "svg.pdf", "ps.pdf", "eps.pdf"] {
        let text = directory.run(&format!("pdftotext -raw {pdf} -")).replace(' ', "");
        for name in SPECIAL_NAMES.into_iter().chain(["</title><b>x</b> (a\\"]) {
            // A long name is shortened in the middle, and Ghostscript drops what the font lacks.
            let start: String = name.replace(' ', "").chars().take(if pdf == "a.pdf" { 9 } else { 7 }).collect();
            assert!(text.contains(&start), "{pdf} lacks {start}: {text}");
        }
    }
    assert!(
        directory
            .run("pdffonts a.pdf")
            .lines()
            .any(|line| line.contains("+DejaVuSans") && line.contains("yes yes yes"))
    );
    assert_eq!(directory.read_text("a.ps").lines().filter(|line| line.starts_with("%%EOF")).count(), 1);
}

#[test]
fn characters_that_the_embedded_font_lacks_use_a_fallback_font() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cases/one-sample.hp");
    for extension in ["pdf", "ps"] {
        // Without a fallback font, both titles would be the same box glyph.
        let [thin, dense] = ["一", "鬱"]
            .map(|title| Image::render(&directory, &format!("a.hp --size 300x200 --title {title}"), extension));
        assert!(dense.measure_difference(&thin) > 0.0005, ".{extension}");
    }
}

#[test]
fn two_runs_write_the_same_bytes() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hc.hp");
    for extension in ["svg", "pdf", "ps", "eps", "html", "csv", "hp"] {
        let [first, second] = ["first", "second"].map(|name| {
            directory.run(&format!("costgraph export a.hp -o {name}.{extension}"));
            std::fs::read(directory.path(&format!("{name}.{extension}"))).unwrap()
        });
        assert!(first == second, ".{extension}");
    }
}

#[test]
fn each_of_several_graphs_has_its_title_or_file_name() {
    let directory = TestDirectory::new()
        .with_testdata("before.hp", "ghc/cache-hy.hp")
        .with_testdata("after.hp", "ghc/cache-fixed-hy.hp");
    directory.run("costgraph export before.hp after.hp --title Leaking -o both.SVG");
    let svg = directory.read_text("both.SVG");
    assert!(svg.contains(">Leaking</text>") && svg.contains(">after.hp</text>") && svg.contains(r#"width="1600""#));
}

#[test]
fn a_bare_png_has_the_bands_in_the_colours_that_stats_gives() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp");
    let image = Image::render(&directory, "a.hp --bare --size 300x400 --mode percent", "png");
    let stats = crate::json(&["stats", "ghc/cache-hy.hp"]);
    let mut column: Vec<_> =
        image.pixels.iter().skip(150).step_by(300).rev().map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}")).collect();
    column.dedup();
    let mut colors = column.iter();
    assert!((0..5).all(|band| colors.any(|color| *color == stats["centres"][band]["color"])), "{column:?}");
}

#[test]
fn with_no_adapter_a_png_says_what_to_install() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp");
    let output =
        directory.create_command("costgraph export a.hp -o out.png").env("WGPU_BACKEND", "none").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("apt install mesa-vulkan-drivers"));
    assert_eq!((output.status.code(), directory.list_files()), (Some(1), vec!["a.hp".into()]));
}
