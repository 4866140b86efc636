//! The limits of an export, and the errors for exceeding them.

use std::io;

/// The maximum width and height of a picture, in pixels. It is the texture size limit of most GPUs.
pub const MAX_SIDE: u32 = 16_384;

pub(super) fn check_size([width, height]: [u32; 2]) -> io::Result<()> {
    if (1..=MAX_SIDE).contains(&width) && (1..=MAX_SIDE).contains(&height) {
        return Ok(());
    }
    Err(invalid_input_error(format!("the picture is {width}x{height}, but each side must be from 1 to {MAX_SIDE}")))
}

pub(super) fn invalid_input_error(cause: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, cause)
}
