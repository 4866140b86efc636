//! Parse errors and their positions.

use std::{fmt, io};

use crate::{
    PushError,
    stacks::{SelectError, StackLimitError},
};

/// A position in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputPosition {
    /// The input as a whole.
    Whole,
    /// A line, counted from 1.
    Line(u64),
    /// A byte offset, counted from 0.
    Byte(u64),
}

/// The error that stopped a reader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ParseError {
    /// The position of the error.
    pub position: InputPosition,
    /// The cause and, if it is known, the remedy.
    pub cause: String,
}

impl ParseError {
    /// Creates an error on `line`, counted from 1.
    pub fn on_line(line: u64, cause: impl fmt::Display) -> Self {
        Self { position: InputPosition::Line(line), cause: cause.to_string() }
    }

    /// Creates an error without a position.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { position: InputPosition::Whole, cause: cause.to_string() }
    }

    /// Sets the position, unless the error already has one.
    pub(crate) fn with_default_position(self, position: InputPosition) -> Self {
        if self.position == InputPosition::Whole { Self { position, ..self } } else { self }
    }

    /// Adds the name of the input.
    pub fn with_input_name(self, input: impl fmt::Display) -> ReadError {
        ReadError { input: input.to_string(), error: self }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            InputPosition::Whole => f.write_str(&self.cause),
            InputPosition::Line(line) => write!(f, "line {line}: {}", self.cause),
            InputPosition::Byte(byte) => write!(f, "byte {byte}: {}", self.cause),
        }
    }
}

impl From<io::Error> for ParseError {
    fn from(error: io::Error) -> Self {
        Self::new(error)
    }
}

impl From<PushError> for ParseError {
    fn from(error: PushError) -> Self {
        Self::new(error)
    }
}

impl From<StackLimitError> for ParseError {
    fn from(error: StackLimitError) -> Self {
        Self::new(error)
    }
}

impl From<SelectError> for ParseError {
    fn from(error: SelectError) -> Self {
        Self::new(error)
    }
}

/// A [`ParseError`] in a named input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ReadError {
    /// The file's path, or the source's address.
    pub input: String,
    /// The error in that input.
    pub error: ParseError,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.input, self.error)
    }
}

/// Quotes and escapes the start of `bytes` for use in a message.
pub(crate) fn quote_excerpt(bytes: &[u8]) -> String {
    const MAX_EXCERPT_BYTES: usize = 48;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_EXCERPT_BYTES)]);
    format!("{text:?}{}", if bytes.len() > MAX_EXCERPT_BYTES { "..." } else { "" })
}
