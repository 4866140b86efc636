//! The address of a source as a board stores it.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use costgraph_core::live::{Address, AddressError};
use serde::{Deserialize, Serialize, Serializer, ser::Error};

/// A source's address, serialised in command-line syntax. A URL is serialised without its credentials.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct SourcePath(pub Address);

impl SourcePath {
    /// Resolves a file path against `directory`.
    pub(super) fn make_absolute(&mut self, directory: &Path) {
        if let Address::File(path) = &mut self.0 {
            *path = directory.join(&path);
        }
    }

    /// Makes a file path relative to `directory`, if they have a common root.
    pub(super) fn make_relative(&mut self, directory: &Path) {
        if let Address::File(path) = &mut self.0 {
            let absolute = resolve_parent_links(path);
            *path = pathdiff::diff_paths(&absolute, directory).unwrap_or(absolute);
            if path.as_os_str().is_empty() {
                path.push(".");
            }
        }
    }

    /// A key that is equal for all spellings of one address.
    pub(super) fn identity(&self) -> PathBuf {
        self.0.path().map_or_else(|| self.0.to_string().into(), resolve_parent_links)
    }
}

/// Makes `path` absolute and resolves the symbolic links in its directories, so that `..` is
/// unambiguous. The last component is kept: it may be missing, or be a link such as `latest.hp`
/// that must be followed on every open.
pub(super) fn resolve_parent_links(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = path
        .ancestors()
        .skip(1)
        .find_map(|directory| Some(directory.canonicalize().ok()?.join(path.strip_prefix(directory).ok()?)));
    resolved.unwrap_or(path)
}

impl TryFrom<String> for SourcePath {
    type Error = AddressError;

    fn try_from(text: String) -> Result<Self, AddressError> {
        text.parse().map(Self)
    }
}

impl Serialize for SourcePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(path) = self.0.path() else { return serializer.collect_str(&self.0) };
        match path.to_str() {
            None => Err(S::Error::custom(format!("the name of {} is not UTF-8", path.display()))),
            // A bare `-` would be read back as standard input.
            Some("-") => serializer.serialize_str("./-"),
            Some(text) => serializer.serialize_str(&text.replace(MAIN_SEPARATOR, "/")),
        }
    }
}
