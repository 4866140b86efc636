//! Atomic file output.

use std::{
    fs::{self, File, Metadata},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

/// A failure to write a file. An existing file at the path is unchanged.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    /// The file's path.
    pub path: PathBuf,
    /// The underlying error.
    pub cause: io::Error,
}

/// A file that is written atomically.
///
/// The bytes go to a temporary file in the same directory, which is renamed when it is complete. An existing file
/// keeps its permissions, and a symbolic link is followed. A pipe or a device cannot be replaced, so it is written
/// directly.
///
/// ```no_run
/// # use costgraph_core::export::OutputFile;
/// OutputFile::new("notes.txt").sparing(["prog.hp"])?.write(|out| out.write_all(b"all or nothing"))?;
/// # Ok::<(), costgraph_core::export::WriteError>(())
/// ```
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Creates a handle for `path`, without accessing the file system.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }

    /// The path of the file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file is a pipe or a device.
    pub fn is_stream(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
    }

    /// Whether writing this file would replace the one at `path`. Neither needs to exist.
    pub fn overwrites(&self, path: &Path) -> bool {
        let canonicalize = |path| {
            let target = resolve_symlinks(&std::path::absolute(path).ok()?);
            Some(target.parent()?.canonicalize().ok()?.join(target.file_name()?))
        };
        !self.is_stream() && canonicalize(self.path()).is_some_and(|target| Some(target) == canonicalize(path))
    }

    /// Fails if the file is one of `inputs`, after resolving links and relative paths.
    pub fn sparing(self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, WriteError> {
        let canonical_path = fs::canonicalize(&self.path).ok().filter(|canonical_path| canonical_path.is_file());
        match canonical_path.is_some() && inputs.into_iter().any(|input| fs::canonicalize(input).ok() == canonical_path)
        {
            true => Err(self.create_error(io::Error::other("it is also an input; choose another name"))),
            false => Ok(self),
        }
    }

    /// Writes the output of `write_contents`. If that fails, the temporary file is removed.
    pub fn write(&self, write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), WriteError> {
        self.write_cancellable(|| false, write_contents)
    }

    /// Like [`write`](Self::write), but fails soon after `is_cancelled` returns `true`, for example on Ctrl-C.
    pub fn write_cancellable(
        &self,
        is_cancelled: impl Fn() -> bool,
        write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        let write_buffered = |file: &File| {
            const BUFFER_BYTES: usize = 128 << 10;
            let mut out =
                BufWriter::with_capacity(BUFFER_BYTES, CancellableWriter { file, is_cancelled: &is_cancelled });
            write_contents(&mut out)?;
            out.flush()
        };
        let result = match fs::metadata(&self.path) {
            Ok(existing) if !existing.is_file() => File::create(&self.path).and_then(|file| write_buffered(&file)),
            existing => replace_atomically(&resolve_symlinks(&self.path), existing.ok(), write_buffered),
        };
        result.map_err(|cause| self.create_error(cause))
    }

    fn create_error(&self, cause: io::Error) -> WriteError {
        WriteError { path: self.path.clone(), cause }
    }
}

fn replace_atomically(
    path: &Path,
    existing: Option<Metadata>,
    write_buffered: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    // `rename` needs write permission only on the directory, so check the read-only flag of `path`.
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    // `File::create_new` applies the umask. tempfile's default mode would make the file private to its owner.
    let directory = path.parent().unwrap_or(Path::new("."));
    let temporary = tempfile::Builder::new().prefix(".costgraph-").make_in(directory, |path| File::create_new(path))?;
    if let Some(existing) = &existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    write_buffered(temporary.as_file())?;
    if existing.is_some() {
        // Without a sync, a power failure could persist the rename but not the data, and lose both versions.
        temporary.as_file().sync_data()?;
    }
    temporary.persist(path)?;
    Ok(())
}

/// Follows symbolic links from `path`. Unlike `canonicalize`, it works if the target does not exist.
fn resolve_symlinks(path: &Path) -> PathBuf {
    /// Linux's limit, which also terminates a cycle of links.
    const MAX_SYMLINK_DEPTH: usize = 40;
    let follow_link = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow_link).take(MAX_SYMLINK_DEPTH).last().unwrap_or_default()
}

struct CancellableWriter<'a> {
    file: &'a File,
    is_cancelled: &'a dyn Fn() -> bool,
}

impl Write for CancellableWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.flush()?;
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        // Not `ErrorKind::Interrupted`, on which `write_all` retries.
        if (self.is_cancelled)() { Err(io::Error::other("interrupted")) } else { Ok(()) }
    }
}
