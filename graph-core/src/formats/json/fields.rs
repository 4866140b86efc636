//! Reads the top-level object of a profile, whole or truncated.

use super::cursor::Cursor;
use crate::formats::{Document, ParseError};

/// The fields of a file, as far as they have been read.
pub(super) trait ProfileFields<'a>: Default {
    /// Consumes the value of `key`. If the file ends inside it, its complete elements or nodes are kept.
    fn read_field(&mut self, key: &[u8], cursor: &mut Cursor<'a>) -> Result<(), ParseError>;

    /// Stores the profile in `document`. If `is_truncated`, any field may be incomplete or absent.
    fn publish(self, is_truncated: bool, document: &mut Document) -> Result<(), ParseError>;
}

/// Reads the profile in `bytes`. A truncated one gets a warning, or an error if none of its costs can be used.
pub(super) fn read_profile<'a, F: ProfileFields<'a>>(
    bytes: &'a [u8],
    document: &mut Document,
) -> Result<(), ParseError> {
    let (mut cursor, mut fields) = (Cursor::new(bytes), F::default());
    let parsed = cursor.read_object(|key, cursor| fields.read_field(key, cursor)).and_then(|()| cursor.expect_end());
    if parsed != Err(cursor.create_truncation_error()) {
        return parsed.and_then(|()| fields.publish(false, document));
    }
    let published = fields.publish(true, document);
    document.is_truncated = true;
    if document.profile.is_empty() {
        return parsed;
    }
    document.warnings.push(format!("byte {}: the file is cut short, so any later costs are missing", bytes.len()));
    published
}

pub(super) fn create_missing_field_error(name: &str) -> ParseError {
    ParseError::new(format_args!("the profile has no {name:?} field"))
}
