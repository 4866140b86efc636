//! Reading a board's file, and the locked read-modify-write that saves it.

use std::{
    fmt,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use costgraph_core::export::OutputFile;

use super::{
    lock::BoardLock,
    model::{Board, FileSnapshot},
    source_path::resolve_parent_links,
    toml_format::FORMAT,
};

/// A board of 100 graphs takes a few dozen KiB.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// Another writer changed the file in a way that [`Board::save`] cannot merge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConflictError(PathBuf);

impl fmt::Display for ConflictError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} has changed since it was opened here", self.0.display())
    }
}

impl std::error::Error for ConflictError {}

impl Board {
    /// Whether `path` has the extension `.toml`, or the `format` line of a board near its start.
    pub fn is_board_file(path: &Path) -> bool {
        const HEADER_BYTES: u64 = 4 << 10;
        let is_format_line =
            |line: &str| line.trim_start_matches('\u{feff}').starts_with("format") && line.contains(FORMAT);
        // Only regular files are probed, because reading from a pipe consumes its data.
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
            || (path.is_file()
                && read_prefix(path, HEADER_BYTES)
                    .is_ok_and(|header| String::from_utf8_lossy(&header).lines().any(is_format_line)))
    }

    /// Reads a board. An error names the file, the line and the cause.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let read_board = || {
            let bytes = read_prefix(path, MAX_FILE_BYTES + 1)?;
            check_size(bytes.len())?;
            Self::from_file_text(path, String::from_utf8(bytes).context("a board must be saved as UTF-8")?)
        };
        read_board().with_context(|| path.display().to_string())
    }

    /// The file that the board was last read from or saved to.
    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// Reads the board at `path`, applies  `modify` and saves the result, all under the board's lock.
    /// A missing or empty file is an empty board. If `modify` fails, nothing is written.
    ///
    /// Other writers block while `modify` runs, so do slow work before this call.
    pub fn edit<T>(path: &Path, modify: impl FnOnce(&mut Self) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let _lock = lock_board(path)?;
        let mut board = Self::open_if_present(path)?.unwrap_or_default();
        let result = modify(&mut board)?;
        board.write_file(path)?;
        Ok(result)
    }

    /// Writes the board atomically, under its lock, keeping the file's comments. It replaces only an
    /// empty file or a board that this version can read.
    ///
    /// If `path` is the board's own file, the runs, scenarios and source directory that another
    /// writer changed since it was read are merged into `self`. Any other change to the file is a
    /// [`ConflictError`].
    pub fn save(&mut self, path: &Path) -> anyhow::Result<()> {
        self.merge_and_write(path, false)
    }

    /// Like [`save`](Self::save), but overwrites conflicting changes.
    pub fn save_overwriting(&mut self, path: &Path) -> anyhow::Result<()> {
        self.merge_and_write(path, true)
    }

    fn merge_and_write(&mut self, path: &Path, overwrite_conflicts: bool) -> anyhow::Result<()> {
        let _lock = lock_board(path)?;
        let current = Self::open_if_present(path)
            .context("not saved, since that would replace a file that cannot be read as a board")?;
        let mut merged = self.clone();
        if let Some((current, file)) = current.zip(self.file.as_ref())
            && resolve_links(&file.path) == resolve_links(path)
        {
            let base = Self::from_file_text(path, file.text.clone())?;
            ensure!(overwrite_conflicts || base.has_same_layout(&current), ConflictError(path.into()));
            merged.merge_runs_and_scenarios(&base, &current);
            merged.file = current.file;
        }
        merged.write_file(path)?;
        *self = merged;
        Ok(())
    }

    /// Returns `None` unless `path` is a regular file with some content.
    fn open_if_present(path: &Path) -> anyhow::Result<Option<Self>> {
        let has_content = fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0);
        has_content.then(|| Self::open(path)).transpose()
    }

    fn from_file_text(path: &Path, text: String) -> anyhow::Result<Self> {
        let (mut board, directory) = (Self::parse(&text)?, base_directory(path));
        board.source_paths_mut().for_each(|source| source.make_absolute(&directory));
        Ok(Self { file: Some(FileSnapshot { path: resolve_parent_links(path), text }), ..board })
    }

    /// The caller must hold the board's lock.
    fn write_file(&mut self, path: &Path) -> anyhow::Result<()> {
        let (mut relative, directory) = (self.clone(), base_directory(path));
        relative.source_paths_mut().for_each(|source| source.make_relative(&directory));
        let serialize = || -> anyhow::Result<_> {
            let text = relative.to_toml(self.file.as_ref().map(|file| file.text.as_str()))?;
            // Never write a board that `open` would refuse.
            check_size(text.len())?;
            relative.validate()?;
            Ok(text)
        };
        let text = serialize().with_context(|| format!("cannot write {}", path.display()))?;
        OutputFile::new(path).write(|out| out.write_all(text.as_bytes()))?;
        self.file = Some(FileSnapshot { path: resolve_parent_links(path), text });
        Ok(())
    }
}

fn lock_board(path: &Path) -> anyhow::Result<BoardLock> {
    BoardLock::acquire(&resolve_links(path)).with_context(|| format!("cannot write {}", path.display()))
}

fn check_size(byte_count: usize) -> anyhow::Result<()> {
    ensure!(byte_count as u64 <= MAX_FILE_BYTES, "it is larger than a board's limit of {} MiB", MAX_FILE_BYTES >> 20);
    Ok(())
}

fn read_prefix(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The canonical form of `path`, which need not exist.
fn resolve_links(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| resolve_parent_links(path))
}

/// The directory that a board's paths are relative to: that of the target, if `path` is a link.
fn base_directory(path: &Path) -> PathBuf {
    let mut directory = resolve_links(path);
    directory.pop();
    directory
}
