//! Runs each example. `cargo test` builds them with this test, unless it is given `--test`.
#![allow(clippy::unwrap_used)]

use std::{
    collections::HashMap,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use costgraph_core::{
    Color,
    analysis::{CentreList, SortKey},
    formats::Document,
};

const PROFILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/ghc/cache-hy.hp");

fn create_command(name: &str) -> Command {
    // Cargo documents the path of examples in a profile's directory, but not that of a test binary.
    let test = std::env::current_exe().unwrap();
    let path = test.ancestors().map(|directory| directory.join("examples").join(name)).find(|path| path.is_file());
    Command::new(path.unwrap_or_else(|| panic!("the example {name} is not built")))
}

/// Kills the process when dropped.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// Runs an example on a display of its own until the screen has shown two different pictures with
/// at least `band_count` bands: areas of one colour that is not grey.
fn assert_animates(name: &str, band_count: usize) {
    let directory = tempfile::tempdir().unwrap();
    let mut xvfb = Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x800x24", "-fbdir"]).arg(directory.path());
    let mut xvfb = ChildGuard(xvfb.stdout(Stdio::piped()).spawn().unwrap());
    let display_number = BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut app = ChildGuard(
        create_command(name)
            .env("DISPLAY", format!(":{display_number}"))
            .env_remove("WAYLAND_DISPLAY")
            .spawn()
            .unwrap(),
    );

    let (start, mut previous_areas) = (Instant::now(), None);
    loop {
        assert!(start.elapsed() < Duration::from_secs(120), "{name} shows no moving graph");
        assert_eq!(app.0.try_wait().unwrap(), None, "{name} ended");
        std::thread::sleep(Duration::from_millis(200));
        // The pixels are at the end of Xvfb's file.
        let screen = std::fs::read(directory.path().join("Xvfb_screen0")).unwrap();
        let mut areas = HashMap::<Color, usize>::new();
        for pixel in screen.rchunks_exact(4).take(1280 * 800).step_by(7) {
            *areas.entry(Color { r: pixel[2], g: pixel[1], b: pixel[0], a: 255 }).or_default() += 1;
        }
        areas.retain(|color, area| {
            *area > 200 && color.r.max(color.g).max(color.b) - color.r.min(color.g).min(color.b) > 25
        });
        if areas.len() >= band_count && previous_areas.replace(areas.clone()).is_some_and(|before| before != areas) {
            return;
        }
    }
}

fn assert_is_png(path: &Path, width: u32) {
    let bytes = std::fs::read(path).unwrap();
    assert_eq!((&bytes[1..4], &bytes[16..20]), (&b"PNG"[..], &width.to_be_bytes()[..]));
    assert!(bytes.len() > 50_000, "{} is blank", path.display());
}

#[test]
fn the_windows_show_moving_graphs() {
    for (name, band_count) in [
        ("winit", 5),
        ("egui", 5),
        ("flame", 5),
        ("dashboard", 5),
        ("overlay", 2),
        ("network", 4),
        ("processes", 1),
        ("scopes", 3),
    ] {
        assert_animates(name, band_count);
    }
}

#[test]
fn every_page_with_a_rust_snippet_is_a_doctest() {
    let pages =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.is_file() && std::fs::read_to_string(path).unwrap().contains("```rust"));
    let names: Vec<_> = pages.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect();
    assert!(names.contains(&"embedding.md".into()));
    // The integrations are outside the workspace, and compile their own pages.
    for name in names.iter().filter(|&name| !["bevy.md", "web.md"].contains(&name.as_str())) {
        assert!(
            include_str!("../src/lib.rs").contains(&format!("/docs/{name}\")")),
            "src/lib.rs does not include {name}"
        );
    }
}

#[test]
fn the_pictures_are_written() {
    let directory = tempfile::tempdir().unwrap();
    assert!(create_command("png").arg(PROFILE).arg(directory.path().join("out.png")).status().unwrap().success());
    assert_is_png(&directory.path().join("out.png"), 2000);
    assert!(create_command("gallery").arg(directory.path()).status().unwrap().success());
    assert_is_png(&directory.path().join("gallery-light.png"), 1800);
}

#[test]
fn statistics_need_no_gpu() {
    let output = create_command("statistics").arg(PROFILE).env("WGPU_BACKEND", "none").output().unwrap();
    assert!(
        String::from_utf8(output.stdout).unwrap().starts_with("peak total 12.1 MiB\n\"Variant\" peaks at 1.72 MiB\n")
    );
}

#[test]
fn the_planted_leak_ranks_first() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("service.hp");
    assert!(create_command("heap_leak").arg(&path).arg("2").status().unwrap().success());
    let profile = Document::open(path).unwrap().profile;
    let mut list = CentreList::new(&profile, profile.indices());
    assert_ne!(profile.name(list.rows()[0].centre), "sessions");
    list.sort(&profile, SortKey::Leak);
    assert_eq!(profile.name(list.rows()[0].centre), "sessions");
}
