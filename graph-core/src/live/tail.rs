//! Reading a file that may grow or be rewritten meanwhile.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use crate::formats::{document::READ_CHUNK_BYTES, read_buffer::ReadBuffer};

/// This many bytes at each end of the range already read are compared at every poll, to detect a
/// new run that has outgrown the old length since the last one. They include the profile's date
/// and a sample's time.
const FINGERPRINT_BYTES: usize = 2048;

/// A write updates a file's modification time before its length. A new time with no new bytes
/// after this delay indicates an in-place edit.
const EDIT_DETECTION_DELAY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct FileVersion {
    len: u64,
    modified: Option<SystemTime>,
}

impl FileVersion {
    fn from_path(path: &Path) -> io::Result<Self> {
        fs::metadata(path).map(|metadata| Self { len: metadata.len(), modified: metadata.modified().ok() })
    }
}

/// The part of a `.hp` file's state that is needed to detect later that a new run has replaced it.
pub(super) struct FileFingerprint {
    version: FileVersion,
    suffix: Vec<u8>,
}

impl FileFingerprint {
    pub fn from_path(path: &Path) -> io::Result<Self> {
        let version = FileVersion::from_path(path)?;
        Ok(Self { version, suffix: Self::read_suffix(path, version.len)? })
    }

    /// Whether `path` now holds a new run. A file that has only grown is still being written by the
    /// old run, unless it had no cost line yet: a new run can start with the same header.
    pub fn is_superseded(&self, path: &Path) -> bool {
        let Some(version) = FileVersion::from_path(path).ok().filter(|version| *version != self.version) else {
            return false;
        };
        let has_grown = version.len > self.version.len && self.suffix.contains(&b'\t');
        !(has_grown && Self::read_suffix(path, self.version.len).is_ok_and(|suffix| suffix == self.suffix))
    }

    /// Reads up to [`FINGERPRINT_BYTES`] that precede the offset `end`.
    fn read_suffix(path: &Path, end: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; end.min(FINGERPRINT_BYTES as u64) as usize];
        // A named pipe has length 0, and opening it would block until it has a writer.
        if end > 0 {
            read_at(&File::open(path)?, end - bytes.len() as u64, &mut bytes)?;
        }
        Ok(bytes)
    }
}

/// The result of polling a file.
pub(super) enum TailEvent<'a> {
    Unchanged,
    /// The next bytes of the file.
    Appended(&'a [u8]),
    /// The start or end of the range already read has changed.
    Rewritten,
    /// The file was modified, but both ends of the range already read are unchanged.
    Edited,
}

/// Reads a file sequentially, like `tail -f`.
pub(super) struct FileTail {
    path: PathBuf,
    file: File,
    version: FileVersion,
    is_deleted: bool,
    /// When the modification time was seen to change without the length.
    touch_time: Option<Instant>,
    offset: u64,
    /// The first and last [`FINGERPRINT_BYTES`] before `offset`.
    prefix: Vec<u8>,
    suffix: Vec<u8>,
    buffer: ReadBuffer,
}

impl FileTail {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.into(),
            version: FileVersion::from_path(path)?,
            file: File::open(path)?,
            is_deleted: false,
            touch_time: None,
            offset: 0,
            prefix: Vec::new(),
            suffix: Vec::new(),
            buffer: ReadBuffer::new(FINGERPRINT_BYTES + READ_CHUNK_BYTES),
        })
    }

    pub fn rewind(&mut self) {
        (self.offset, self.touch_time) = (0, None);
        self.prefix.clear();
        self.suffix.clear();
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of bytes read.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The file's length at the last poll.
    pub fn len(&self) -> u64 {
        self.version.len
    }

    /// The time since the file was last modified.
    pub fn age(&self) -> Duration {
        self.version.modified.and_then(|time| time.elapsed().ok()).unwrap_or_default()
    }

    /// Whether the path no longer exists. The producer may still be appending to the open file.
    pub fn is_deleted(&self) -> bool {
        self.is_deleted
    }

    pub fn poll(&mut self) -> io::Result<TailEvent<'_>> {
        self.reopen_if_changed();
        // One read covers both the old suffix and the new bytes, so a rewrite cannot fall between them.
        let (suffix_len, buffer) = (self.suffix.len(), self.buffer.as_mut_slice());
        let len = read_at(&self.file, self.offset - suffix_len as u64, buffer)?;
        let mut prefix = [0; FINGERPRINT_BYTES];
        let prefix_len = read_at(&self.file, 0, &mut prefix[..self.prefix.len()])?;
        let bytes = &buffer[..len];
        if !bytes.starts_with(&self.suffix) || prefix[..prefix_len] != self.prefix {
            return Ok(TailEvent::Rewritten);
        }
        let appended = &bytes[suffix_len..];
        if appended.is_empty() {
            let is_edited = self.touch_time.take_if(|time| time.elapsed() > EDIT_DETECTION_DELAY).is_some();
            return Ok(if is_edited { TailEvent::Edited } else { TailEvent::Unchanged });
        }
        self.prefix.extend(appended.iter().take(FINGERPRINT_BYTES - self.prefix.len()));
        bytes[len.saturating_sub(FINGERPRINT_BYTES)..].clone_into(&mut self.suffix);
        self.offset += appended.len() as u64;
        Ok(TailEvent::Appended(appended))
    }

    /// The path may now refer to a different file. Only the contents show whether that is a new
    /// run: `rsync`, for example, replaces a file with a longer copy.
    fn reopen_if_changed(&mut self) {
        let version = FileVersion::from_path(&self.path);
        self.is_deleted = version.is_err();
        if let Ok(version) = version
            && version != self.version
            && self.path.is_file()
            && let Ok(file) = File::open(&self.path)
        {
            self.touch_time = (version.len == self.version.len).then(Instant::now);
            (self.file, self.version) = (file, version);
        }
    }
}

/// Reads from `offset` until `buffer` is full or the file ends. Returns the number of bytes read.
fn read_at(mut file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    file.seek(SeekFrom::Start(offset))?;
    let mut filled_len = 0;
    while filled_len < buffer.len() {
        match file.read(&mut buffer[filled_len..]) {
            Ok(0) => break,
            Ok(len) => filled_len += len,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled_len)
}
