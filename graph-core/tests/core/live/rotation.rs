use std::{fs, io::Write};

use costgraph_core::live::{Source, Status};

use super::{append_to_file, create_temp_path, format_run, format_samples, wait_for_samples, wait_for_state};

fn get_times(source: &Source) -> Vec<f64> {
    let profile = &source.lock().document.profile;
    profile.samples(profile.indices()).map(|sample| sample.x).collect()
}

#[test]
fn samples_survive_repeated_rotation_with_and_without_append_mode() {
    for is_append_mode in [true, false] {
        let (_directory, path) = create_temp_path();
        let mut producer = fs::File::options().create_new(true).write(true).append(is_append_mode).open(&path).unwrap();
        producer.write_all(format_run("a", 0..5000).as_bytes()).unwrap();
        let source = Source::open(path.clone().into(), || {});
        wait_for_samples(&source, "a", 5000);
        for start in [5000, 5002] {
            fs::File::create(&path).unwrap();
            for time in start..start + 2 {
                producer.write_all(format_samples("a", time..time + 1).as_bytes()).unwrap();
                wait_for_samples(&source, "a", time as usize + 1);
            }
        }
        let state = source.close();
        let meta = &state.document.profile.meta;
        assert_eq!((meta.title.as_str(), meta.subtitle.as_str(), state.rerun_count), ("prog", "today", 0));
        assert_eq!((state.status, state.document.warnings), (Status::Ended("Read to the end".into()), vec![]));
    }
}

#[test]
fn sample_split_by_a_rotation_is_omitted_with_a_warning() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..2)).unwrap();
    let source = Source::open(path.clone().into(), || {});
    wait_for_state(&source, |state| state.status == Status::Following);
    append_to_file(&path, "BEGIN_SAMPLE 2\na\t1");
    wait_for_state(&source, |state| state.status == Status::StalledInSample);
    fs::write(&path, "23\nb\t4\nEND_SAMPLE 2\n").unwrap();
    wait_for_state(&source, |state| state.status.to_string().contains("rewritten"));
    append_to_file(&path, format_samples("a", 3..4));
    wait_for_samples(&source, "a", 3);
    assert_eq!(get_times(&source), [0.0, 1.0, 3.0]);
    assert!(source.lock().document.warnings[0].contains("rotated inside a sample"));

    fs::write(&path, format_run("b", 0..1)).unwrap();
    wait_for_samples(&source, "b", 1);
}

#[test]
fn trimmed_file_duplicates_no_sample_and_another_format_is_a_new_run() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..4)).unwrap();
    let source = Source::open(path.clone().into(), || {});
    wait_for_samples(&source, "a", 4);
    fs::write(&path, format_samples("a", 2..5)).unwrap();
    wait_for_samples(&source, "a", 5);
    assert_eq!(get_times(&source), [0.0, 1.0, 2.0, 3.0, 4.0]);

    fs::write(&path, "time\tb\n0\t1\n1\t2\n").unwrap();
    wait_for_samples(&source, "b", 2);
}
