//! Detects that a file has changed, without reading it.

use std::{path::Path, time::SystemTime};

/// The metadata that changes when a file is written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp {
    pub len: u64,
    modified: Option<SystemTime>,
    /// The inode and its change time, which differ even if a copy preserves the modification time.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl FileStamp {
    /// Returns `None` unless `path` is a regular file.
    pub fn read(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some(Self {
            len: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}
