//! An advisory lock that serialises the edits of one board across threads and processes.
//!
//! A save replaces the board by renaming, so a lock on the board itself would stay with the old
//! inode. The lock is taken on a sibling file, `.NAME.lock`.

use std::{
    ffi::OsString,
    fs::File,
    io,
    path::{Path, PathBuf},
};

/// Holds the lock until it is dropped. The operating system releases it if the process dies.
pub struct BoardLock {
    path: PathBuf,
    file: File,
}

impl BoardLock {
    /// Blocks until the lock is free. `board_path` must have its symbolic links resolved.
    pub fn acquire(board_path: &Path) -> io::Result<Self> {
        let mut name = OsString::from(".");
        name.push(board_path.file_name().unwrap_or_default());
        let path = board_path.with_file_name(name).with_added_extension("lock");
        loop {
            // NFS needs write access for an exclusive lock, but another user's lock file may be read-only.
            let file = File::options().append(true).create(true).open(&path);
            let file = file.or_else(|error| File::open(&path).map_err(|_| error))?;
            file.lock()?;
            if is_linked_at(&file, &path)? {
                return Ok(Self { path, file });
            }
        }
    }
}

impl Drop for BoardLock {
    fn drop(&mut self) {
        // Unlink before unlocking, so that a waiter sees that its file is stale. Other platforms have
        // no stable API for file identity, so the lock file stays there.
        if cfg!(unix) {
            std::fs::remove_file(&self.path).ok();
        }
        self.file.unlock().ok();
    }
}

/// Whether `path` still names `file`, which the previous holder may have unlinked.
#[cfg(unix)]
fn is_linked_at(file: &File, path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    let locked = file.metadata()?;
    match path.metadata() {
        Ok(linked) => Ok((linked.dev(), linked.ino()) == (locked.dev(), locked.ino())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

#[cfg(not(unix))]
fn is_linked_at(_: &File, _: &Path) -> io::Result<bool> {
    Ok(true)
}
