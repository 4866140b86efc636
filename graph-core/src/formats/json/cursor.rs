//! Walks the containers of a JSON document, and leaves its other values to serde_json.
//!
//! Call trees nest deeper than a recursive parser can safely follow, and errors need the position of a value.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, Visitor},
};

use crate::formats::{InputPosition, ParseError, error::quote_excerpt};

/// A string that may contain invalid UTF-8, or the unpaired surrogates that JavaScript allows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct JsonText<'a>(pub Cow<'a, [u8]>);

impl<'de: 'a, 'a> Deserialize<'de> for JsonText<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextVisitor;
        impl<'de> Visitor<'de> for TextVisitor {
            type Value = JsonText<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(JsonText(bytes.into()))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(JsonText(bytes.to_vec().into()))
            }
        }
        deserializer.deserialize_bytes(TextVisitor)
    }
}

/// A position in a JSON document.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    offset: usize,
    /// Whether the last token opened a container, so that no comma is expected.
    is_at_first_entry: bool,
}

/// A node of a tree that [`Cursor::read_tree`] has read.
pub(super) struct TreeNode<T> {
    /// `None` for the root.
    pub parent_index: Option<usize>,
    pub offset: usize,
    pub fields: T,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0, is_at_first_entry: false }
    }

    /// The byte offset of the next token.
    pub fn get_offset(&mut self) -> usize {
        self.peek();
        self.offset
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while self.bytes.get(self.offset)?.is_ascii_whitespace() {
            self.offset += 1;
        }
        Some(self.bytes[self.offset])
    }

    #[inline]
    fn accept(&mut self, token: u8) -> bool {
        let is_match = self.peek() == Some(token);
        self.offset += usize::from(is_match);
        is_match
    }

    /// Consumes `token`. After `{` or `[`, use [`next_key`](Self::next_key) or [`has_element`](Self::has_element).
    #[inline]
    pub fn expect(&mut self, token: u8) -> Result<(), ParseError> {
        self.is_at_first_entry = matches!(token, b'{' | b'[');
        if self.accept(token) { Ok(()) } else { Err(self.create_token_error(&format!("`{}`", char::from(token)))) }
    }

    /// Fails unless the document has ended.
    pub fn expect_end(&mut self) -> Result<(), ParseError> {
        self.peek().map_or(Ok(()), |_| Err(self.create_token_error("the end of the file")))
    }

    #[inline]
    fn has_entry(&mut self, closing_token: u8) -> Result<bool, ParseError> {
        let is_first = std::mem::take(&mut self.is_at_first_entry);
        if self.accept(closing_token) {
            return Ok(false);
        }
        if !is_first {
            self.expect(b',')?;
        }
        Ok(true)
    }

    /// Moves to the next element of an array, or past its end.
    #[inline]
    pub fn has_element(&mut self) -> Result<bool, ParseError> {
        self.has_entry(b']')
    }

    /// Moves to the next value of an object and returns its key, or moves past the object's end.
    pub fn next_key(&mut self) -> Result<Option<Cow<'a, [u8]>>, ParseError> {
        if !self.has_entry(b'}')? {
            return Ok(None);
        }
        let JsonText(key) = self.read()?;
        self.expect(b':')?;
        Ok(Some(key))
    }

    /// Reads one value.
    #[inline]
    pub fn read<T: Deserialize<'a>>(&mut self) -> Result<T, ParseError> {
        let mut values = serde_json::Deserializer::from_slice(&self.bytes[self.offset..]).into_iter();
        let value = values.next().ok_or_else(|| self.create_truncation_error())?;
        let value = value.map_err(|error| self.convert_error(&error))?;
        self.offset += values.byte_offset();
        // Every value is inside an object, and a number at the end of the file may lack digits.
        if self.offset < self.bytes.len() { Ok(value) } else { Err(self.create_truncation_error()) }
    }

    /// Reads an array into the empty `elements`. After an error, it has those before the error.
    pub fn read_array<T: Deserialize<'a>>(&mut self, elements: &mut Vec<T>) -> Result<(), ParseError> {
        let mut start = *self;
        // One call of serde_json is faster than one for each element, but keeps nothing if it fails.
        self.read().map(|all| *elements = all).or_else(|error| {
            start.expect(b'[')?;
            while start.has_element()? {
                elements.push(start.read()?);
            }
            Err(error)
        })
    }

    /// Reads an array, with the offset of each element.
    pub fn read_elements<T: Deserialize<'a>>(&mut self) -> Result<Vec<(usize, T)>, ParseError> {
        let mut elements = Vec::new();
        self.expect(b'[')?;
        while self.has_element()? {
            elements.push((self.get_offset(), self.read()?));
        }
        Ok(elements)
    }

    /// Consumes the text up to and including the next `]`. That is a whole value only if it is an array of numbers.
    pub fn take_flat_array(&mut self) -> &'a [u8] {
        let rest = &self.bytes[self.offset..];
        let text = memchr::memchr(b']', rest).map_or(rest, |index| &rest[..=index]);
        self.offset += text.len();
        text
    }

    pub fn skip_value(&mut self) -> Result<(), ParseError> {
        self.read().map(|IgnoredAny| ())
    }

    /// Reads an object. `read_field` gets each key, and must consume its value.
    pub fn read_object(
        &mut self,
        mut read_field: impl FnMut(&[u8], &mut Self) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        self.expect(b'{')?;
        while let Some(key) = self.next_key()? {
            read_field(&key, self)?;
        }
        Ok(())
    }

    /// Reads an object whose `children` are objects of the same kind, into `nodes` in pre-order. `read_field` gets
    /// the other keys. After an error the last node is removed, since it may lack fields.
    pub fn read_tree<T: Default>(
        &mut self,
        nodes: &mut Vec<TreeNode<T>>,
        read_field: impl FnMut(&mut T, &[u8], &mut Self) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        nodes.clear();
        self.read_nodes(nodes, read_field).inspect_err(|_| _ = nodes.pop())
    }

    fn read_nodes<T: Default>(
        &mut self,
        nodes: &mut Vec<TreeNode<T>>,
        mut read_field: impl FnMut(&mut T, &[u8], &mut Self) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        let mut parent_index = None;
        loop {
            let mut index = nodes.len();
            nodes.push(TreeNode { parent_index, offset: self.get_offset(), fields: T::default() });
            self.expect(b'{')?;
            parent_index = loop {
                match self.next_key()? {
                    Some(key) if *key == *b"children" => self.expect(b'[')?,
                    Some(key) => {
                        read_field(&mut nodes[index].fields, &key, self)?;
                        continue;
                    }
                    None => match nodes[index].parent_index {
                        Some(parent_index) => index = parent_index,
                        None => return Ok(()),
                    },
                }
                if self.has_element()? {
                    break Some(index);
                }
            };
        }
    }

    #[cold]
    fn create_token_error(&self, expected: &str) -> ParseError {
        match &self.bytes[self.offset..] {
            [] => self.create_truncation_error(),
            rest => create_error_at(self.offset, format_args!("expected {expected}, found {}", quote_excerpt(rest))),
        }
    }

    #[cold]
    pub fn create_truncation_error(&self) -> ParseError {
        create_error_at(self.bytes.len(), "the file is cut short before it has both costs and their function names")
    }

    /// serde_json reports a line and a column relative to `offset`, as a suffix of its message.
    #[cold]
    fn convert_error(&self, error: &serde_json::Error) -> ParseError {
        const MAX_CAUSE_CHARS: usize = 200;
        if error.is_eof() {
            return self.create_truncation_error();
        }
        let lines = self.bytes[self.offset..].split_inclusive(|&byte| byte == b'\n');
        let line_offset: usize = lines.take(error.line().saturating_sub(1)).map(<[u8]>::len).sum();
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        create_error_at(
            self.offset + line_offset + error.column().saturating_sub(1),
            format_args!("{cause:.MAX_CAUSE_CHARS$}"),
        )
    }
}

/// Creates an error at a byte offset. Most JSON profiles are a single line.
pub(super) fn create_error_at(offset: usize, cause: impl fmt::Display) -> ParseError {
    ParseError { position: InputPosition::Byte(offset as u64), cause: cause.to_string() }
}
