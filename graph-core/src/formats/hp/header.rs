//! The lines of a `.hp` file before its first sample.

use crate::{
    Unit,
    formats::{Document, MAX_LINE, ParseError, error::quote_excerpt},
};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const FIELDS: [&[u8]; 3] = [b"DATE", b"SAMPLE_UNIT", b"VALUE_UNIT"];

#[derive(Debug, Default)]
pub(super) enum HeaderParser {
    #[default]
    Start,
    /// The value of JOB so far. It can span lines and contain unescaped quotes, so only the next keyword ends it.
    Job(Vec<u8>),
    Fields,
    Complete,
}

impl HeaderParser {
    #[inline]
    pub fn is_complete(&self) -> bool {
        matches!(self, Self::Complete)
    }

    pub fn has_started(&self) -> bool {
        !matches!(self, Self::Start)
    }

    /// Parses a header line, or returns `false` if it is the first line after the header.
    #[cold]
    pub fn parse_line(&mut self, line: &[u8], line_number: u64, document: &mut Document) -> Result<bool, ParseError> {
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        let (keyword, value) = split_keyword(line);
        let starts_body = keyword == b"BEGIN_SAMPLE" || keyword == b"MARK";
        match self {
            Self::Start | Self::Fields if keyword.is_empty() => {}
            Self::Start if keyword == b"JOB" && memchr::memmem::find(value, b"\"\rDATE").is_some() => {
                return Err(ParseError::on_line(
                    line_number,
                    "the lines end in CR alone; save the file with LF or CR LF",
                ));
            }
            Self::Start if keyword == b"JOB" => {
                document.format = "hp";
                document.profile.meta.y_unit = Unit::Bytes;
                document.profile.meta.title = unquote(value);
                *self = Self::Job(value.into());
            }
            Self::Start => {
                let cause = format!(
                    "this is not a GHC heap profile: it starts with {} where JOB should be. Run the program with +RTS -hT to get one",
                    quote_excerpt(line.trim_ascii())
                );
                return Err(ParseError::on_line(line_number, cause));
            }
            Self::Job(job) if has_closing_quote(job) && (starts_body || FIELDS.contains(&keyword)) => {
                document.profile.meta.title = unquote(job);
                *self = Self::Fields;
                return self.parse_line(line, line_number, document);
            }
            Self::Job(job) if job.len() > MAX_LINE => return Err(create_unclosed_job_error()),
            Self::Job(job) => {
                job.push(b'\n');
                job.extend_from_slice(line.trim_ascii_end());
            }
            Self::Fields if !starts_body => {
                let meta = &mut document.profile.meta;
                match keyword {
                    b"DATE" => meta.subtitle = unquote(value),
                    b"SAMPLE_UNIT" => meta.x_unit = Unit::from_name(&unquote(value)),
                    b"VALUE_UNIT" => meta.y_unit = Unit::from_name(&unquote(value)),
                    _ => {
                        let cause = format!(
                            "expected DATE, SAMPLE_UNIT, VALUE_UNIT or BEGIN_SAMPLE, found {}",
                            quote_excerpt(line)
                        );
                        return Err(ParseError::on_line(line_number, cause));
                    }
                }
            }
            Self::Fields | Self::Complete => *self = Self::Complete,
        }
        Ok(!self.is_complete())
    }

    /// Checks the header at the end of the input.
    pub fn finish(&self, document: &mut Document) -> Result<(), ParseError> {
        match self {
            Self::Start => Err(ParseError::new("the file is empty")),
            // Without a closing quote, the samples would be read as part of JOB.
            Self::Job(job) if job.split(|&byte| byte == b'\n').any(|line| split_keyword(line).0 == b"BEGIN_SAMPLE") => {
                Err(create_unclosed_job_error())
            }
            Self::Job(job) => {
                document.profile.meta.title = unquote(job);
                if !has_closing_quote(job) {
                    document.is_truncated = true;
                    document.warnings.push("the file ends inside its header".into());
                }
                Ok(())
            }
            Self::Fields | Self::Complete => Ok(()),
        }
    }
}

fn create_unclosed_job_error() -> ParseError {
    ParseError::on_line(1, "JOB has no closing quote, or no header line after it")
}

/// Splits `line` into its first word and the rest, both trimmed.
pub(super) fn split_keyword(line: &[u8]) -> (&[u8], &[u8]) {
    let line = line.trim_ascii();
    let (keyword, rest) = line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
    (keyword, rest.trim_ascii_start())
}

fn has_closing_quote(job: &[u8]) -> bool {
    matches!(job.trim_ascii_end(), [_, .., b'"'])
}

fn unquote(value: &[u8]) -> String {
    let value = value.trim_ascii();
    let value = value.strip_prefix(b"\"").unwrap_or(value);
    String::from_utf8_lossy(value.strip_suffix(b"\"").unwrap_or(value)).replace("\"\"", "\"")
}
