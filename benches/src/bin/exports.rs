//! Times whole runs of `costgraph hp2ps` and `costgraph stats` against GHC's hp2ps, and of
//! `costgraph export` in every format. The `costgraph` binary must be in the same directory.

use std::{fs, path::Path, process::Command};

use costgraph_benches::{find_viewer_binary, measure_peak_memory, time_process, write_scene};
use costgraph_core::{export::Format, synthetic::Scene};

const HP2PS_SCENES: [Scene; 4] =
    [Scene::new(5, 20), Scene::new(200, 10_000), Scene::new(2000, 1000), Scene::new(20, 100_000)];
const EXPORT_SCENES: [Scene; 4] =
    [Scene::new(20, 200), Scene::new(200, 10_000), Scene::new(20, 500_000), Scene::SPARSE];

/// Returns the duration of a command in milliseconds, and the formatted size of the file `output`.
fn measure_command(directory: &Path, program: &Path, args: &[&str], output: &str) -> anyhow::Result<(f64, String)> {
    let time = time_process(Command::new(program).args(args).current_dir(directory))?;
    let size = match fs::metadata(directory.join(output))?.len() as f64 {
        bytes if bytes < 1e6 => format!("{:.0} kB", bytes / 1e3),
        bytes => format!("{:.1} MB", bytes / 1e6),
    };
    Ok((time * 1e3, size))
}

fn main() -> anyhow::Result<()> {
    let (directory, costgraph) = (tempfile::tempdir()?, find_viewer_binary()?);
    let directory = directory.path();
    let write_input = |scene| write_scene(scene, &directory.join("in.hp"));

    println!("| scene | `hp2ps -c` | `costgraph hp2ps -c` | speed-up |\n| --- | --: | --: | --: |");
    for scene in HP2PS_SCENES {
        write_input(scene)?;
        let (theirs, their_size) = measure_command(directory, Path::new("hp2ps"), &["-c", "in.hp"], "in.ps")?;
        let (ours, our_size) = measure_command(directory, &costgraph, &["hp2ps", "-c", "in.hp"], "in.ps")?;
        println!("| {scene} | {theirs:.1} ms, {their_size} | {ours:.1} ms, {our_size} | {:.1}x |", theirs / ours);
    }

    println!("\n| scene | `hp2ps -c` | `costgraph stats` | speed-up |\n| --- | --: | --: | --: |");
    for scene in HP2PS_SCENES {
        write_input(scene)?;
        let run = |program: &Path, args: &[&str]| {
            anyhow::Ok((
                measure_command(directory, program, args, "in.hp")?.0,
                measure_peak_memory(Command::new(program).args(args).current_dir(directory))?,
            ))
        };
        let (theirs, ours) = (run(Path::new("hp2ps"), &["-c", "in.hp"])?, run(&costgraph, &["stats", "in.hp"])?);
        println!(
            "| {scene} | {:.1} ms, {:.1} MiB | {:.1} ms, {:.1} MiB | {:.1}x |",
            theirs.0,
            theirs.1,
            ours.0,
            ours.1,
            theirs.0 / ours.0
        );
    }

    let extensions: Vec<_> = Format::ALL.into_iter().map(Format::extension).chain(["png"]).collect();
    let mut rows: Vec<_> = extensions.iter().map(|extension| format!("| .{extension} |")).collect();
    for scene in EXPORT_SCENES {
        write_input(scene)?;
        for (extension, row) in extensions.iter().zip(&mut rows) {
            let output = format!("out.{extension}");
            let (time, size) = measure_command(directory, &costgraph, &["export", "in.hp", "-o", &output], &output)?;
            *row += &format!(" {time:.0} ms, {size} |");
        }
    }
    println!("\n| format | {} |", EXPORT_SCENES.map(|scene| scene.to_string()).join(" | "));
    println!("| --- |{}\n{}", " --: |".repeat(EXPORT_SCENES.len()), rows.join("\n"));
    Ok(())
}
