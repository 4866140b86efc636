use std::{cell::Cell, fs, io, path::Path};

use costgraph_core::export::OutputFile;

fn list_file_names(directory: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_failed_or_cancelled_write_keeps_the_old_file_and_removes_the_temporary_file() {
    let directory = tempfile::tempdir().unwrap();
    let file = OutputFile::new(directory.path().join("out.csv"));
    file.write(|out| out.write_all(b"old")).unwrap();

    let full = file.write(|out| out.write_all(&[0; 1 << 20]).and(Err(io::ErrorKind::StorageFull.into()))).unwrap_err();
    assert!(full.to_string().contains("out.csv: "), "{full}");

    let chunk_count = Cell::new(0);
    let endless = |out: &mut dyn io::Write| loop {
        chunk_count.set(chunk_count.get() + 1);
        out.write_all(&[0; 1 << 16])?;
    };
    assert!(
        file.write_cancellable(|| chunk_count.get() > 5, endless).unwrap_err().to_string().ends_with("interrupted")
    );
    assert!(file.write_cancellable(|| true, |_| Ok(())).is_err());

    assert_eq!(fs::read(file.path()).unwrap(), b"old");
    assert_eq!(list_file_names(directory.path()), ["out.csv"]);
}

#[test]
fn a_write_error_names_the_file() {
    let directory = tempfile::tempdir().unwrap();
    let error = |path: &Path| OutputFile::new(path).write(|out| out.write_all(b"new")).unwrap_err().to_string();
    let missing = error(&directory.path().join("absent/out.svg"));
    assert!(missing.contains("out.svg: ") && !missing.contains(".costgraph-"), "{missing}");
    assert!(error(directory.path()).starts_with("cannot write"));

    let path = directory.path().join("kept.svg");
    fs::write(&path, "old").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(error(&path).ends_with("it is read-only"));
    assert_eq!(fs::read(&path).unwrap(), b"old");
}

#[cfg(unix)]
#[test]
fn links_are_written_through_but_never_to_an_input() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempfile::tempdir().unwrap();
    let [real, link, plain] = ["real.hp", "link.hp", "plain"].map(|name| directory.path().join(name));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    symlink("real.hp", &link).unwrap();
    OutputFile::new(&link).write(|out| out.write_all(b"first")).unwrap();
    fs::write(&plain, "").unwrap();
    assert_eq!(mode(&real), mode(&plain));

    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    OutputFile::new(&link).sparing([&plain]).unwrap().write(|out| out.write_all(b"second")).unwrap();
    assert_eq!((fs::read(&real).unwrap(), mode(&real), link.is_symlink()), (b"second".into(), 0o640, true));

    for (output, input) in [(&link, &real), (&real, &link), (&directory.path().join("./real.hp"), &real)] {
        assert!(OutputFile::new(output).sparing([input]).unwrap_err().to_string().contains("also an input"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_is_an_error() {
    let error = OutputFile::new("/dev/full").write(|out| out.write_all(b"more")).unwrap_err();
    assert_eq!(error.cause.kind(), io::ErrorKind::StorageFull);
}
