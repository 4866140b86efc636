//! Opening the files that a board names.

use std::{fs::File, path::Path};

use anyhow::Context;
use costgraph_core::{
    formats::{Document, ParseError},
    stacks::SourceDirectory,
};

use crate::input::InputOptions;

/// Reads the profile at `path`. After an error, the document has the samples before it.
pub(crate) fn read_run(path: &Path, input: &InputOptions) -> (Document, Result<(), ParseError>) {
    let mut document = Document::default();
    let result = (File::open(path).map_err(ParseError::from))
        .and_then(|file| document.read(file, &mut *input.to_read_options().create_reader()));
    (document, result)
}

pub(crate) fn open_source_directory(path: &Path) -> anyhow::Result<SourceDirectory> {
    SourceDirectory::open(path).with_context(|| format!("cannot open the source directory {}", path.display()))
}
