//! Times the readers against other tools and against the `.hp` reader, on the files that
//! `benches/make-profiles.sh` makes.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Context;
use clap::Parser;
use costgraph_benches::{find_viewer_binary, time_median, time_process};
use costgraph_core::{
    document::SelectedProfile,
    formats::{self, Document},
    stacks::{Group, Selection},
};

const SIZES: [&str; 2] = ["small", "large"];
const PEERS: [(&str, &[&str]); 3] =
    [("massif", &["ms_print"]), ("callgrind", &["callgrind_annotate"]), ("pprof", &["go", "tool", "pprof", "-top"])];

#[derive(Parser)]
struct Options {
    /// The directory that make-profiles.sh filled
    directory: PathBuf,
    /// Leave out the other tools, which take minutes
    #[arg(long)]
    no_peers: bool,
}

fn time_program(program: &Path, arguments: &[&str], file: &Path) -> anyhow::Result<f64> {
    time_process(Command::new(program).args(arguments).arg(file))
}

fn describe_file(file: &Path) -> anyhow::Result<String> {
    let bytes = file.metadata().with_context(|| file.display().to_string())?.len();
    Ok(format!(
        "{} | {}",
        file.file_name().unwrap_or_default().display(),
        costgraph_core::Unit::Bytes.display(bytes as f64)
    ))
}

fn compare_with_peers(directory: &Path) -> anyhow::Result<()> {
    let costgraph = find_viewer_binary()?;
    println!("| file | size | tool | its time | `costgraph stats` | ratio |\n| --- | --: | --- | --: | --: | --: |");
    for ((extension, peer), size) in PEERS.iter().flat_map(|peer| SIZES.map(|size| (peer, size))) {
        let file = directory.join(format!("{size}.{extension}"));
        let (theirs, ours) =
            (time_program(peer[0].as_ref(), &peer[1..], &file)?, time_program(&costgraph, &["stats"], &file)?);
        let (name, tool) = (describe_file(&file)?, peer.join(" "));
        println!("| {name} | `{tool}` | {:.0} ms | {:.1} ms | {:.1}x |", theirs * 1e3, ours * 1e3, theirs / ours);
    }
    Ok(())
}

fn compare_with_hp(directory: &Path) -> anyhow::Result<()> {
    println!("\n| file | size | reading | MB/s | against `.hp` |\n| --- | --: | --: | --: | --: |");
    for size in SIZES {
        let mut hp = None;
        for extension in ["hp", "eventlog", "perf", "csv", "long.csv"] {
            let file = directory.join(format!("{size}.{extension}"));
            let (name, bytes) = (describe_file(&file)?, std::fs::read(&file)?);
            let time = time_median(|| {
                let mut document = Document::default();
                document.read(&bytes[..], &mut *formats::reader())?;
                Ok(document)
            })?;
            let rate = bytes.len() as f64 / time / 1e6;
            println!("| {name} | {:.2} ms | {rate:.0} | {:.2}x |", time * 1e3, rate / *hp.get_or_insert(rate));
        }
    }
    Ok(())
}

fn time_selections(directory: &Path) -> anyhow::Result<()> {
    println!("\n| file | size | reading | new entry | new grouping | inclusive costs | hot path |");
    println!("| --- | --: | --: | --: | --: | --: | --: |");
    for (extension, group) in
        [("massif", Group::Library), ("callgrind", Group::Library), ("pprof", Group::Line), ("perf", Group::Library)]
    {
        let file = directory.join(format!("large.{extension}"));
        let document = Document::open(&file)?;
        let (stacks, full_range, empty_selection) =
            (document.require_stacks()?, f64::MIN..=f64::MAX, Selection::default());
        let entry = stacks.find_hot_path(&empty_selection, full_range.clone())?.steps.pop().map(|step| step.function);
        let select =
            |selection: Selection| time_median(|| Ok(SelectedProfile::new(selection.clone()).update(&document)?.len()));
        let times = [
            time_median(|| Ok(Document::open(&file)?))?,
            select(Selection { entry, ..empty_selection.clone() })?,
            select(Selection { group: Some(group), ..empty_selection.clone() })?,
            time_median(|| Ok(stacks.compute_breakdown(&empty_selection, full_range.clone())?))?,
            time_median(|| Ok(stacks.find_hot_path(&empty_selection, full_range.clone())?))?,
        ];
        println!("| {} | {} |", describe_file(&file)?, times.map(|time| format!("{:.1} ms", time * 1e3)).join(" | "));
    }
    Ok(())
}

fn main() -> anyhow::Result<()> {
    let Options { directory, no_peers } = Options::parse();
    if !no_peers {
        compare_with_peers(&directory)?;
    }
    compare_with_hp(&directory)?;
    time_selections(&directory)
}
