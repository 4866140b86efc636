//! Measures the largest profiles: a billion costs, 100,000 centres, and loading by columns.

use anyhow::Context;
use costgraph_benches::{compare_frames, time_median};
use costgraph_render::{Profile, offscreen::Gpu, synthetic::Scene};

fn read_peak_memory_gib() -> anyhow::Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM in /proc/self/status")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / (1024.0 * 1024.0))
}

fn measure_columns(scene: Scene) -> anyhow::Result<()> {
    let source = scene.profile()?;
    let rows: Vec<Vec<f64>> =
        source.samples(source.indices()).map(|sample| sample.iter().map(|(_, cost)| cost).collect()).collect();
    let xs: Vec<_> = source.samples(source.indices()).map(|sample| sample.x).collect();
    let names: Vec<_> = source.centres().map(|centre| source.name(centre)).collect();
    let columns: Vec<Vec<f64>> = (0..names.len()).map(|band| rows.iter().map(|row| row[band]).collect()).collect();
    let row_seconds = time_median(|| {
        let mut profile = Profile::new();
        xs.iter().zip(&rows).try_for_each(|(&x, row)| profile.push(x, names.iter().zip(row.iter().copied())))?;
        Ok(profile)
    })?;
    let column_seconds = time_median(|| {
        let mut profile = Profile::new();
        profile.push_columns(&xs, names.iter().zip(&columns))?;
        Ok(profile)
    })?;
    let [row_ns, column_ns] = [row_seconds, column_seconds].map(|it| 1e9 * it / (scene.bands * scene.samples) as f64);
    println!("| {scene} | {row_ns:.1} | {column_ns:.1} | {:.1} |", row_ns / column_ns);
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let create_scene = |bands, samples| Scene { seed: 23, ..Scene::new(bands, samples) };
    println!("| scene | push, ns a cost | push_columns | speed-up |\n| --- | --: | --: | --: |");
    for (bands, samples) in [(1, 2_000_000), (20, 200_000), (500, 8000)] {
        measure_columns(create_scene(bands, samples))?;
    }

    let gpu = Gpu::new()?;
    println!("\nProcessor time before the submit, 100000x70 over 1000x70:\n");
    let profiles = [create_scene(1000, 70).profile()?, create_scene(100_000, 70).profile()?];
    compare_frames(&gpu, &profiles, |timing| timing.cpu_ms)?;
    drop(profiles);

    let profiles = [create_scene(200, 10_000).profile()?, create_scene(200, 5_000_000).profile()?];
    // Before the frames, because the workloads that append do so to a copy of the profile.
    println!("\nPeak memory of the process, with a billion costs: {:.2} GiB", read_peak_memory_gib()?);
    println!("\nFrame time, 200x5000000 over 200x10000:\n");
    compare_frames(&gpu, &profiles, |timing| timing.frame_ms)
}
