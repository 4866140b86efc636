use std::{
    fs,
    net::UdpSocket,
    sync::{Arc, Barrier},
};

use costgraph_core::{
    formats::{Document, ParseError, Reader},
    live::{Options, Source, Status},
};

use super::{TEST_TIMEOUT, append_to_file, create_temp_path, format_run, format_samples, wait_for_state};

fn is_panic_error(status: &Status) -> bool {
    matches!(status, Status::Failed(error) if error.to_string().contains("panicked: injected"))
}

#[test]
fn reader_panic_becomes_an_error() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..2)).unwrap();
    let options = Options { reader: Arc::new(|| panic!("injected")), ..Options::default() };
    let source = Source::open_with(path.into(), options, || {});
    wait_for_state(&source, |state| state.status.is_finished());
    assert!(is_panic_error(&source.close().status));
}

#[test]
fn wake_panic_ends_a_counter_source() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"inc a", socket.local_addr().unwrap()).unwrap();
    // The first two calls precede the start of the receiver thread.
    let call_count = std::cell::Cell::new(0);
    let source = Source::listen(socket, Options::default(), move || {
        assert!(call_count.replace(call_count.get() + 1) != 2, "injected");
    });
    wait_for_state(&source, |state| is_panic_error(&state.status));
}

#[test]
fn wait_condition_can_lock_the_source() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..2)).unwrap();
    let source = Source::open(path.into(), || {});
    assert!(source.wait_until(TEST_TIMEOUT, || source.lock().document.profile.len() == 2));
    assert!(!source.wait_until(std::time::Duration::from_millis(1), || source.status().is_finished()));
}

#[cfg(unix)]
#[test]
fn named_pipe_is_drained_after_a_parse_error() {
    let (_directory, path) = create_temp_path();
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    let source = Source::open(path.clone().into(), || {});
    let input = format_run("a", 0..2) + &"invalid\n".repeat(2_000_000);
    fs::write(&path, input).unwrap();
    wait_for_state(&source, |state| matches!(state.status, Status::Failed(_)) && state.document.profile.len() == 2);
}

#[test]
fn snapshot_is_unchanged_while_reading_continues() {
    let (_directory, path) = create_temp_path();
    fs::write(&path, format_run("a", 0..2)).unwrap();
    let source = Source::open(path.clone().into(), || {});
    wait_for_state(&source, |state| state.document.profile.len() == 2);
    let (update_count, before) = (source.update_count(), source.snapshot().document.profile);
    append_to_file(&path, format_samples("a", 2..5));
    wait_for_state(&source, |state| state.document.profile.len() == 5);
    let after = source.snapshot().document.profile;
    assert_eq!((before.len(), after.len(), before.revision()), (2, 5, after.revision()));
    assert!(source.update_count() > update_count);
}

/// Adds a sample for each chunk, and waits twice at a barrier before it returns.
struct BlockingReader(Arc<Barrier>);

impl Reader for BlockingReader {
    fn feed(&mut self, _: &[u8], document: &mut Document) -> Result<(), ParseError> {
        document.format = "custom";
        document.profile.push(document.profile.len() as f64, [("a", 1.0)])?;
        (0..2).for_each(|_| _ = self.0.wait());
        Ok(())
    }

    fn flush(&mut self, _: &mut Document) -> Result<(), ParseError> {
        Ok(())
    }

    fn finish(&mut self, _: &mut Document) -> Result<(), ParseError> {
        Ok(())
    }
}

#[test]
fn custom_reader_runs_without_the_lock() {
    let ((_directory, path), barrier) = (create_temp_path(), Arc::new(Barrier::new(2)));
    let reader_barrier = barrier.clone();
    let options =
        Options { reader: Arc::new(move || Box::new(BlockingReader(reader_barrier.clone()))), ..Options::default() };
    let source = Source::open_with(path.clone().into(), options, || {});
    let mut revisions = Vec::new();
    for sample_count in 0..3 {
        append_to_file(&path, "x");
        barrier.wait();
        assert_eq!(source.snapshot().document.profile.len(), sample_count);
        barrier.wait();
        wait_for_state(&source, |state| state.document.profile.len() == sample_count + 1);
        revisions.push(source.snapshot().document.profile.revision());
    }
    assert_eq!(revisions, [revisions[0]; 3]);
}
