use std::{fs, sync::Arc};

use costgraph_core::{
    Retention,
    formats::{Document, ParseError, Reader},
    live::{Address, Options, Source, Status},
};

use super::{HEADER, append_to_file, create_temp_path, format_run, format_samples, wait_for_samples, wait_for_state};
use crate::{collect_samples, list_testdata_files, testdata};

fn open_source(path: &std::path::Path) -> Source {
    Source::open(Address::File(path.into()), || {})
}

#[test]
fn file_written_in_random_chunks_matches_the_complete_file() {
    let original = testdata("ghc/cache-hm.hp");
    let (expected, bytes) = (Document::open(&original).unwrap().profile, fs::read(&original).unwrap());
    let (_directory, path) = create_temp_path();
    let source = open_source(&path);
    wait_for_state(&source, |state| matches!(state.status, Status::Waiting(_)));
    let (mut random, mut rest) = (fastrand::Rng::with_seed(5), &bytes[..]);
    while let Some(chunk) = rest.split_off(..random.usize(1..900).min(rest.len())).filter(|chunk| !chunk.is_empty()) {
        append_to_file(&path, chunk);
        std::thread::sleep(std::time::Duration::from_millis(3));
        let seen = collect_samples(&source.lock().document.profile);
        assert_eq!(seen, collect_samples(&expected)[..seen.len()]);
    }
    wait_for_state(&source, |state| state.document.profile.len() == expected.len());
    let state = source.close();
    assert_eq!((collect_samples(&state.document.profile), state.rerun_count), (collect_samples(&expected), 0));
}

#[test]
fn followed_file_matches_document_open() {
    for path in list_testdata_files("ghc/cases", "hp") {
        let source = open_source(&path);
        match Document::open(&path) {
            Ok(expected) => wait_for_state(&source, |state| {
                collect_samples(&state.document.profile) == collect_samples(&expected.profile)
                    && (&state.document.warnings, &state.status) == (&expected.warnings, &Status::Following)
            }),
            Err(error) => wait_for_state(&source, |state| state.status == Status::Failed(error.clone())),
        }
    }
}

#[test]
fn rerun_is_detected_after_truncation_overwrite_rename_or_deletion() {
    let (directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..500)).unwrap();
    let source = open_source(&path);
    wait_for_samples(&source, "a", 500);

    fs::write(&path, format_run("b", 0..3)).unwrap();
    wait_for_samples(&source, "b", 3);

    // Overwritten in place with a longer run, so the file never shrinks.
    std::io::Write::write_all(
        &mut fs::File::options().write(true).open(&path).unwrap(),
        format_run("c", 0..9).as_bytes(),
    )
    .unwrap();
    wait_for_samples(&source, "c", 9);

    let other = directory.path().join("other");
    fs::write(&other, format_run("d", 0..20)).unwrap();
    fs::rename(&other, &path).unwrap();
    wait_for_samples(&source, "d", 20);

    fs::remove_file(&path).unwrap();
    wait_for_state(&source, |state| matches!(state.status, Status::Lost(_)) && state.document.profile.len() == 20);
    fs::write(&path, format_run("e", 0..2)).unwrap();
    wait_for_samples(&source, "e", 2);
    assert_eq!(source.lock().rerun_count, 4);
}

#[test]
fn longer_copy_continues_the_run_and_an_edit_is_detected() {
    let (directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..500)).unwrap();
    let source = open_source(&path);
    wait_for_samples(&source, "a", 500);
    let generation = source.lock().document.profile.revision();

    let copy = directory.path().join("copy");
    fs::write(&copy, format_run("a", 0..600)).unwrap();
    fs::rename(&copy, &path).unwrap();
    wait_for_samples(&source, "a", 600);
    assert_eq!(source.lock().document.profile.revision(), generation);

    fs::write(&copy, format_run("a", 0..600).replace("a\t300\n", "a\t999\n")).unwrap();
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(2);
    fs::File::options().write(true).open(&copy).unwrap().set_modified(later).unwrap();
    fs::rename(&copy, &path).unwrap();
    wait_for_state(&source, |state| state.document.profile.sample(299).is_some_and(|sample| sample.total == 999.0));
}

#[test]
fn stall_inside_a_sample_is_reported_until_the_sample_ends() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..2)).unwrap();
    let source = open_source(&path);
    wait_for_state(&source, |state| state.status == Status::Following);
    append_to_file(&path, "BEGIN_SAMPLE 2\na\t1");
    wait_for_state(&source, |state| state.status == Status::StalledInSample && state.document.profile.len() == 2);
    append_to_file(&path, "23\nEND_SAMPLE 2\n");
    wait_for_state(&source, |state| state.status == Status::Following && state.document.profile.len() == 3);
    assert_eq!(source.lock().document.profile.last().unwrap().total, 123.0);
}

#[test]
fn truncation_warning_is_removed_when_the_file_grows() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..2) + "BEGIN_SAMPLE 2\na\t1").unwrap();
    let source = open_source(&path);
    wait_for_state(&source, |state| state.document.warnings.len() == 1);
    append_to_file(&path, "\nEND_SAMPLE 2\n");
    wait_for_samples(&source, "a", 3);
    let state = source.close();
    assert_eq!((state.document.warnings.len(), state.rerun_count), (0, 0));
}

#[test]
fn parse_error_keeps_earlier_samples_until_a_new_run() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..2) + "nonsense\n" + &format_samples("a", 2..4)).unwrap();
    let source = open_source(&path);
    wait_for_state(&source, |state| state.status.to_string().contains("prog.hp: line 11: "));
    wait_for_samples(&source, "a", 2);
    fs::write(&path, format_run("b", 0..1)).unwrap();
    wait_for_state(&source, |state| state.status == Status::Following);
    wait_for_samples(&source, "b", 1);
}

/// A non-streaming format with one sample, whose cost is the length of the file.
#[derive(Default)]
struct LengthReader(usize);

impl Reader for LengthReader {
    fn feed(&mut self, bytes: &[u8], _: &mut Document) -> Result<(), ParseError> {
        self.0 += bytes.len();
        Ok(())
    }

    fn flush(&mut self, _: &mut Document) -> Result<(), ParseError> {
        Ok(())
    }

    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        if self.0 < 3 {
            return Err(ParseError::new("too short"));
        }
        document.format = "length";
        Ok(document.profile.push(0.0, [("length", self.0 as f64)])?)
    }

    fn streams(&self) -> bool {
        false
    }
}

#[test]
fn non_streaming_format_is_reread_when_the_file_changes() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, "ab").unwrap();
    let options = Options { reader: Arc::new(|| Box::new(LengthReader::default())), ..Options::default() };
    let source = Source::open_with(path.clone().into(), options, || {});
    wait_for_state(&source, |state| matches!(state.status, Status::Failed(_)));
    for len in [4.0, 6.0] {
        append_to_file(&path, "cd");
        wait_for_state(&source, |state| state.document.profile.last().is_some_and(|last| last.total == len));
    }
    wait_for_state(&source, |state| state.status == Status::Following && state.document.profile.len() == 1);
}

#[test]
fn cancelling_a_load_keeps_what_was_read() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..20_000)).unwrap();
    // The reader thread blocks in `wake` until the test lets it take another step.
    let (step_sender, steps) = std::sync::mpsc::channel();
    let source = Source::open(path.into(), move || _ = steps.recv());
    while !matches!(source.lock().status, Status::Loading(Some(_))) {
        step_sender.send(()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    source.cancel();
    drop(step_sender);
    wait_for_state(&source, |state| state.status == Status::Cancelled);
    let profile = &source.lock().document.profile;
    assert!(!profile.is_loading() && !profile.is_empty());
}

#[test]
fn without_following_a_file_is_read_once_and_retention_applies() {
    let (_directory, path) = create_temp_path();
    let options = Options { follow: false, retention: Retention::Samples(100), ..Options::default() };
    let read = || Source::open_with(path.clone().into(), options.clone(), || {}).close();
    std::assert_matches!(read().status, Status::Failed(_));
    fs::write(&path, "").unwrap();
    assert!(read().status.to_string().contains("empty"));
    fs::write(&path, HEADER.to_owned() + &format_samples("a", 0..20_000)).unwrap();
    let profile = read().document.profile;
    assert!(profile.len() < 300 && profile.indices().end == 20_000);
}

#[test]
fn growing_table_is_followed_as_one_run() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, "time,a\n0,1\n1,2\n").unwrap();
    let source = open_source(&path);
    wait_for_samples(&source, "a", 2);
    append_to_file(&path, "2,3\n");
    wait_for_samples(&source, "a", 3);
    assert_eq!(source.close().rerun_count, 0);
}
