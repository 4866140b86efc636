//! Choosing and validating the paths of output files.

use std::{
    io,
    path::{Path, PathBuf},
};

use costgraph_core::{export::OutputFile, live::Address};

/// Returns the output file at `path`. Fails if one of `sources` is read from it, or if it cannot
/// be written. Call it before reading a source that cannot be read twice.
pub fn prepare_file<'a>(
    path: impl Into<PathBuf>,
    sources: impl IntoIterator<Item = &'a Address>,
) -> anyhow::Result<OutputFile> {
    // Where `/dev/stdin` exists, it links to the file that the shell has redirected.
    let get_stdin_path = |source: &Address| (*source == Address::Stdin).then_some(Path::new("/dev/stdin"));
    let input_paths = sources.into_iter().filter_map(|source| source.path().or(get_stdin_path(source)));
    let file = OutputFile::new(path).sparing(input_paths)?;
    check_writable(&file)?;
    Ok(file)
}

/// Starts a write and aborts it, which leaves the file system unchanged.
fn check_writable(file: &OutputFile) -> anyhow::Result<()> {
    // Opening a named pipe would block, and closing it would end its reader's input.
    if file.is_stream() {
        return Ok(());
    }
    let mut has_opened = false;
    let result = file.write(|_| {
        has_opened = true;
        Err(io::Error::other("aborted"))
    });
    Ok(if has_opened { Ok(()) } else { result }?)
}

/// The first of `STEM.EXTENSION`, `STEM-2.EXTENSION` and so on that is not in the current directory.
pub fn find_unused_name(stem: &str, extension: &str) -> String {
    let numbered_names = (2..).map(|number| format!("{stem}-{number}.{extension}"));
    let mut names = std::iter::once(format!("{stem}.{extension}")).chain(numbered_names);
    names.find(|name| Path::new(name).symlink_metadata().is_err()).unwrap_or_default()
}
