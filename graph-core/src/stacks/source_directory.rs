//! Looks up a profile's source files, only inside one directory.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use foldhash::HashMap;
use walkdir::WalkDir;

/// Larger files are not source code that anyone reads.
const MAX_SOURCE_BYTES: u64 = 32 << 20;

/// A directory of source files. Paths in a profile are untrusted and may come from another machine, so they
/// are only matched against the files in this directory. Nothing outside it is read, even through a symbolic
/// link.
#[derive(Debug)]
pub struct SourceDirectory {
    root: PathBuf,
    /// The relative paths of the files, keyed by file name.
    files: OnceLock<HashMap<String, Vec<PathBuf>>>,
}

impl SourceDirectory {
    /// Opens the directory at `path`.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let root = fs::canonicalize(path)?;
        fs::read_dir(&root)?;
        Ok(Self { root, files: OnceLock::new() })
    }

    /// The canonical path of the directory.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// Returns the relative path and the text of the file that the profile calls `recorded`, or a warning for
    /// the listing.
    pub(super) fn read(&self, recorded: &str) -> Result<(PathBuf, String), String> {
        let path = self.find(recorded)?;
        let format_error = |error: io::Error| format!("{}: {error}", path.display());
        let canonical = fs::canonicalize(self.root.join(&path)).map_err(format_error)?;
        if !canonical.starts_with(&self.root) {
            return Err(format!("{} is a link to outside the source directory", path.display()));
        }
        let metadata = fs::metadata(&canonical).map_err(format_error)?;
        if !metadata.is_file() || metadata.len() > MAX_SOURCE_BYTES {
            return Err(format!("{} is not a regular file of at most {} MiB", path.display(), MAX_SOURCE_BYTES >> 20));
        }
        let text = String::from_utf8_lossy_owned(fs::read(canonical).map_err(format_error)?);
        Ok((path, text))
    }

    /// Finds the file whose path shares the longest suffix with `recorded`.
    fn find(&self, recorded: &str) -> Result<PathBuf, String> {
        let parts: Vec<_> = recorded.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let name = parts.first().copied().unwrap_or_default();
        let candidates = self.files.get_or_init(|| self.index_files()).get(name).map_or(&[][..], Vec::as_slice);
        // Among equally long matches, prefer one that covers its whole relative path.
        let score = |path: &PathBuf| {
            let matched_count = path
                .iter()
                .rev()
                .zip(&parts)
                .take_while(|(own_part, recorded_part)| own_part == *recorded_part)
                .count();
            (matched_count, parts.len() > 1 && matched_count == path.iter().count())
        };
        let best = candidates.iter().map(score).max();
        match candidates.iter().filter(|path| Some(score(path)) == best).collect::<Vec<_>>()[..] {
            [] => Err(format!("the source directory has no {name}")),
            [path] => Ok(path.clone()),
            [one, other, ..] => Err(format!(
                "the path matches both {} and {}; specify a narrower source directory",
                one.display(),
                other.display()
            )),
        }
    }

    fn index_files(&self) -> HashMap<String, Vec<PathBuf>> {
        let mut files = HashMap::<_, Vec<_>>::default();
        let walk = WalkDir::new(&self.root).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git").flatten() {
            if let Ok(path) = entry.path().strip_prefix(&self.root)
                && !entry.file_type().is_dir()
            {
                files.entry(entry.file_name().to_string_lossy().into_owned()).or_default().push(path.into());
            }
        }
        files
    }
}
