//! `costgraph hp2ps`, compared with GHC's hp2ps.

use std::fs::{self, File};

use super::{TestDirectory, run_successfully};
use crate::{json, testdata};

/// The values that a run wrote for `a.hp`.
#[derive(Debug, PartialEq)]
struct RunOutput {
    /// From the bottom up, without OTHER.
    bands: Vec<String>,
    area: String,
    x_range: String,
    pages: usize,
}

impl RunOutput {
    fn read(directory: &TestDirectory) -> Self {
        let (aux, ps) = (directory.read_text("a.aux"), directory.read_text("a.ps"));
        let bands = aux.lines().filter_map(|line| Some(line.strip_prefix("ORDER ")?.rsplit_once(' ')?.0));
        let before_units = ps.split_once(" bytes x seconds)").unwrap().0;
        Self {
            bands: bands.filter(|&name| name != "OTHER").map(String::from).collect(),
            area: before_units.rsplit_once('(').unwrap().1.into(),
            x_range: aux.lines().next().unwrap().into(),
            pages: ps.matches("showpage").count(),
        }
    }
}

fn list_hp_samples() -> Vec<String> {
    let files = ["ghc", "ghc/cases"].into_iter().flat_map(|directory| fs::read_dir(testdata(directory)).unwrap());
    let paths = files.map(|entry| entry.unwrap().path().into_os_string().into_string().unwrap());
    paths.filter(|path| path.ends_with(".hp")).collect()
}

fn compare_on_every_sample(flag_sets: &[&str]) {
    let mut compared = 0;
    for sample in list_hp_samples() {
        let directory = TestDirectory::new().with_testdata("a.hp", &sample);
        for flags in flag_sets {
            if directory.create_command(&format!("hp2ps {flags} a.hp")).output().unwrap().status.success() {
                let expected = RunOutput::read(&directory);
                directory.run(&format!("costgraph hp2ps {flags} a.hp"));
                assert_eq!(RunOutput::read(&directory), expected, "{sample} {flags}");
                compared += 1;
            }
        }
    }
    assert!(compared >= 25 * flag_sets.len(), "hp2ps accepted only {compared} runs");
}

#[test]
fn bands_by_size_and_the_area_are_those_of_hp2ps() {
    compare_on_every_sample(&["", "-t0 -m0", "-c -t5 -m5", "-M", "-t0.01 -m30"]);
}

#[test]
fn bands_in_other_orders_are_those_of_hp2ps() {
    compare_on_every_sample(&["-d", "-d -t0 -m0", "-i -m8", "-d -i-"]);
}

/// `-hy` repeats a name if two modules define a type with that name.
#[test]
fn a_repeated_name_has_the_same_deviation_as_in_hp2ps() {
    let directory = TestDirectory::new();
    let sample = |x: u32| {
        format!("BEGIN_SAMPLE {x}.0\nTwice\t500\nRough\t{}\nTwice\t500\nTwice\t1\nEND_SAMPLE {x}.0\n", 100 * x)
    };
    let header = "JOB \"x\"\nDATE \"today\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT \"bytes\"\n";
    fs::write(directory.path("a.hp"), header.to_owned() + &(1..5).map(sample).collect::<String>()).unwrap();
    let [expected, actual] = ["hp2ps", "costgraph hp2ps"].map(|program| {
        directory.run(&format!("{program} -d a"));
        (RunOutput::read(&directory), directory.read_text("a.aux").lines().nth(1).map(String::from))
    });
    assert_eq!(actual, expected);
    assert_eq!(actual.0.bands, ["Rough", "Twice"]);
}

#[test]
fn each_reads_the_others_aux_file() {
    for (first, second) in [("hp2ps", "hp2ps"), ("costgraph hp2ps", "costgraph hp2ps -c"), ("hp2ps -c", "hp2ps -c")] {
        let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp");
        directory.run(&format!("{first} -d -m12 a"));
        directory.run(&format!("{second} -d -m12 a"));
        let (aux, directory) =
            (directory.read_text("a.aux"), directory.with_testdata("a.hp", "ghc/pair-pipeline-hy.hp"));
        let [expected, actual] = ["hp2ps", "costgraph hp2ps"].map(|program| {
            fs::write(directory.path("a.aux"), &aux).unwrap();
            directory.run(&format!("{program} -pt0.5 a"));
            RunOutput::read(&directory)
        });
        assert_eq!(actual, expected);
    }
}

#[test]
fn a_previous_run_fixes_ranges_and_shades() {
    for color in ["", "-c"] {
        let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp");
        directory.run(&format!("costgraph hp2ps {color} -d a"));
        let before = directory.read_text("a.aux");
        let directory = directory.with_testdata("a.hp", "ghc/cache-fixed-hy.hp");
        directory.run(&format!("costgraph hp2ps {color} -p a"));
        let after = directory.read_text("a.aux");
        let kept = |line: &&str| {
            line.starts_with("Y_RANGE") || line.starts_with("SHADE Fragment") || line.starts_with("SHADE Tile")
        };
        assert_eq!(before.lines().filter(kept).filter(|line| after.lines().any(|other| other == *line)).count(), 3);
    }
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp");
    assert!(directory.run_expecting_status("costgraph hp2ps -p a", 1).contains("a.aux"));
    fs::write(directory.path("a.aux"), "X_RANGE 1.0\nORDER Tile top\n").unwrap();
    assert!(directory.run_expecting_status("costgraph hp2ps -p a", 1).contains("a.aux: line 2"));
    assert_eq!(directory.list_files(), ["a.aux", "a.hp"]);
}

#[test]
fn trace_elements_go_into_other_so_the_top_is_the_true_total() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hc.hp");
    directory.run("costgraph hp2ps a");
    let (aux, peak) =
        (directory.read_text("a.aux"), json(&["stats", "ghc/cache-hc.hp"])["max_total"].as_f64().unwrap());
    assert!(aux.contains(&format!("Y_RANGE {peak:.2}\nORDER OTHER 1\n")), "{aux}");
    let bands = RunOutput::read(&directory).bands;
    assert_eq!(bands.len(), 20);

    // The key names them all, in full, from the top down.
    let text =
        directory.run("gs -q -dSAFER -sDEVICE=pdfwrite -o a.pdf a.ps") + &directory.run("pdftotext -raw a.pdf -");
    let offsets: Vec<_> = bands.iter().map(|name| text.find(name.as_str()).expect(name)).collect();
    assert!(offsets.is_sorted() && text.contains("OTHER"), "{text}");
}

#[test]
fn every_readable_sample_gives_postscript_that_runs() {
    let directory = TestDirectory::new();
    let mut ghostscript = directory.create_command("gs -q -dSAFER -dBATCH -dNOPAUSE -sDEVICE=nullpage");
    for sample in list_hp_samples().iter().filter(|sample| sample.contains("cases/") || sample.contains("killed")) {
        let output = directory.create_command("costgraph hp2ps").arg(sample).output().unwrap();
        assert_eq!(output.status.success(), !sample.ends_with("not-a-profile.hp"), "{sample}");
    }
    let written: Vec<_> = directory.list_files().into_iter().filter(|name| name.ends_with(".ps")).collect();
    for name in ["decimal-comma.ps", "server-killed.ps", "job-newline.ps"] {
        assert!(
            written.contains(&name.into()) && directory.read_text(name).contains(" bytes x seconds) show"),
            "{name}"
        );
    }
    assert_eq!(run_successfully(ghostscript.args(&written)), "");
}

#[test]
fn flags_position_the_picture_and_its_title() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cases/marks.hp");
    let filter = |flags: &str| {
        run_successfully(
            directory
                .create_command(&format!("costgraph hp2ps {flags}"))
                .stdin(File::open(directory.path("a.hp")).unwrap()),
        )
    };
    for (flags, bounds) in [
        ("", "72 108 504 756"),
        ("-g", "72 108 720 540"),
        ("-e8in -g", "0 0 576 384"),
        ("-e300", "0 0 300 200"),
        ("-e127mm", "0 0 360 240"),
    ] {
        let ps = filter(flags);
        assert!(
            ps.contains(&format!("%%BoundingBox: {bounds}\n")) && ps.contains("EPSF") == flags.contains("-e"),
            "{flags}"
        );
    }
    let plain = filter("");
    assert!(filter("-s") == plain && filter("-b") != plain && filter("-b -s") == filter("-b") && filter("-p") == plain);
    assert!(filter("-y").len() < plain.len());
    let has_color = |ps: &str| ps.lines().any(|line| line.ends_with(" C"));
    assert!(has_color(&filter("-c")) && !has_color(&plain) && !has_color(&filter("-dc")));
    assert!(plain.contains("(MAIN) show") && !filter("-m0").contains("(MAIN) show"));
    assert_eq!(directory.list_files(), ["a.hp"]);

    assert!(directory.run_expecting_status("costgraph hp2ps -dc a", 0).contains("is ignored"));
    for flag in ["-x", "-t6", "-e2in", "-m-1"] {
        assert!(
            directory.run_expecting_status(&format!("costgraph hp2ps {flag} a"), 2).contains("-m<count>"),
            "{flag}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_link_called_hp2ps_writes_into_the_working_directory() {
    let (directory, other_directory) =
        (TestDirectory::new(), TestDirectory::new().with_testdata("run.1.hp", "ghc/cases/marks.hp"));
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_costgraph"), other_directory.path("hp2ps")).unwrap();
    for input in ["run.1", "run.1.hp"] {
        directory.run(&format!(
            "{} -c {}",
            other_directory.path("hp2ps").display(),
            other_directory.path(input).display()
        ));
        assert_eq!(directory.list_files(), ["run.1.aux", "run.1.ps"]);
    }
    assert!(directory.run_expecting_status("costgraph hp2ps absent", 1).contains("absent.hp"));
}
