//! A font file supplied by the host.

use std::{fmt, sync::Arc};

/// The contents of a TrueType or OpenType file. Clones share the bytes, and only clones are equal.
///
/// ```no_run
/// use costgraph_core::{FontData, Style};
///
/// let style = Style { font: Some(FontData::new(std::fs::read("Inter.ttf")?)), ..Style::default() };
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone)]
pub struct FontData(Arc<[u8]>);

impl FontData {
    /// Wraps `bytes`. A back end reports an error when it first uses data that is not a font.
    pub fn new(bytes: impl Into<Arc<[u8]>>) -> Self {
        Self(bytes.into())
    }
}

impl AsRef<[u8]> for FontData {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl PartialEq for FontData {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for FontData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FontData({} bytes)", self.0.len())
    }
}
