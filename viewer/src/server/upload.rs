//! Adding an uploaded run, whole or not at all.
//!
//! The body goes to a temporary file in the upload directory, which is synced and parsed. Under the board's lock it
//! then gets its name, and the board is written. A kill between those two steps leaves a complete file that the board
//! does not list, and uploading the same bytes again adds it.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::Path,
    sync::Arc,
};

use anyhow::Context;
use axum::{
    body::{Body, BodyDataStream, Bytes, HttpBody},
    http::StatusCode,
};
use costgraph_core::Unit;
use futures_util::StreamExt;
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use super::{
    documents::LoadedRun,
    error::{HttpError, HttpResult},
    state::{RequestLimits, ServerState},
    store::{Run, sync_parent_directory},
};

/// File systems allow 255.
const MAX_NAME_BYTES: usize = 200;
/// No run's name can start like this.
const TEMPORARY_PREFIX: &str = ".upload-";

/// Stores `body` as the run `name`, and returns the reader's warnings. `expects_continue` says that the client sends
/// the body only once it is read.
pub async fn add_run(
    state: &Arc<ServerState>,
    name: String,
    body: Body,
    expects_continue: bool,
) -> HttpResult<Vec<String>> {
    let mut body = LimitedBody::new(body, state.limits)?;
    let checked_name = name.clone();
    let temporary = match state.run_blocking(move |state| create_temporary_file(state, &checked_name)).await {
        Ok(temporary) => temporary,
        Err(error) => {
            // A client that is still sending would see a connection reset instead of the error.
            while !expects_continue && body.read_chunk().await?.is_some() {}
            return Err(error);
        }
    };
    let mut file = tokio::fs::File::from_std(temporary.as_file().try_clone()?);
    while let Some(chunk) = body.read_chunk().await? {
        file.write_all(&chunk).await.context("cannot store the upload")?;
    }
    file.flush().await.context("cannot store the upload")?;
    drop(file);
    state.run_blocking(move |state| commit_upload(state, name, temporary)).await
}

/// Removes the temporary files of servers that were killed. A running server holds a lock on each of its own.
pub fn remove_abandoned_uploads(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let is_temporary = entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX);
        if is_temporary && File::options().write(true).open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

struct LimitedBody {
    chunks: BodyDataStream,
    received_bytes: u64,
    limits: RequestLimits,
}

impl LimitedBody {
    fn new(body: Body, limits: RequestLimits) -> HttpResult<Self> {
        check_size(body.size_hint().lower(), limits.max_upload_bytes)?;
        Ok(Self { chunks: body.into_data_stream(), received_bytes: 0, limits })
    }

    async fn read_chunk(&mut self) -> HttpResult<Option<Bytes>> {
        let Ok(chunk) = tokio::time::timeout(self.limits.idle_timeout, self.chunks.next()).await else {
            let message =
                format!("the upload sent nothing for {:?}, which is the --idle-timeout", self.limits.idle_timeout);
            return Err(HttpError::new(StatusCode::REQUEST_TIMEOUT, message));
        };
        let chunk = (chunk.transpose())
            .map_err(|error| HttpError::new(StatusCode::BAD_REQUEST, format!("the upload is incomplete: {error}")))?;
        self.received_bytes += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        check_size(self.received_bytes, self.limits.max_upload_bytes)?;
        Ok(chunk)
    }
}

fn check_size(byte_count: u64, max_bytes: u64) -> HttpResult<()> {
    if byte_count <= max_bytes {
        return Ok(());
    }
    let limit = Unit::Bytes.display(max_bytes as f64);
    let message = format!("the upload is larger than the limit of {limit}; compress it, or raise --max-upload");
    Err(HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, message))
}

/// Accepts only a plain file name, so that joining it to the upload directory stays in that directory.
fn validate_name(name: &str) -> HttpResult<()> {
    // On Windows a colon starts a drive or a stream.
    let is_forbidden = |character: char| {
        matches!(character, '/' | '\\') || character.is_control() || (cfg!(windows) && character == ':')
    };
    if (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.starts_with('.') && !name.contains(is_forbidden) {
        return Ok(());
    }
    let message = format!(
        "a run's name must be a file name of 1 to {MAX_NAME_BYTES} bytes, with no leading dot, slash, backslash or \
         control character"
    );
    Err(HttpError::new(StatusCode::BAD_REQUEST, message))
}

fn check_name_is_free(runs: &[Run], name: &str) -> HttpResult<()> {
    match runs.iter().any(|run| run.name == name) {
        true => Err(HttpError::new(StatusCode::CONFLICT, format!("the board already has a run {name:?}"))),
        false => Ok(()),
    }
}

fn create_temporary_file(state: &ServerState, name: &str) -> HttpResult<NamedTempFile> {
    validate_name(name)?;
    check_name_is_free(&state.store.load_snapshot()?.runs, name)?;
    let directory = state.store.upload_directory();
    let create_file = || -> io::Result<_> {
        fs::create_dir_all(directory)?;
        // `File::create_new` applies the umask. tempfile's default mode would make the file private to its owner.
        let file =
            tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(directory, |path| File::create_new(path))?;
        // Windows enforces locks, so there one would stop the parser from reading the file.
        if cfg!(unix) {
            file.as_file().lock()?;
        }
        Ok(file)
    };
    Ok(create_file().with_context(|| format!("cannot write to {}", directory.display()))?)
}

fn commit_upload(state: &ServerState, name: String, temporary: NamedTempFile) -> HttpResult<Vec<String>> {
    temporary.as_file().sync_all().context("cannot store the upload")?;
    let snapshot = state.store.load_snapshot()?;
    let loaded = LoadedRun::read(temporary.path(), &name, &snapshot.board.input);
    if let Some(error) = &loaded.error {
        return Err(HttpError::unprocessable(error));
    }
    let path = state.store.upload_directory().join(&name);
    state.store.edit(|board| {
        check_name_is_free(&state.store.list_runs(board), &name)?;
        persist_without_replacing(temporary, &path, &name)?;
        board.add_runs([&path]);
        Ok(())
    })?;
    let warnings = loaded.document.warnings.clone();
    state.documents.insert_run(&Run { name, path: Some(path) }, &snapshot.board.input, loaded);
    Ok(warnings)
}

/// Succeeds if `path` is free, or already has the same bytes. It may be the file of a removed run.
fn persist_without_replacing(temporary: NamedTempFile, path: &Path, name: &str) -> HttpResult<()> {
    match temporary.persist_noclobber(path) {
        Ok(_) => {}
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
            if !(path.is_file() && have_equal_contents(failure.file.path(), path)?) {
                let message = format!("the upload directory has a different file called {name:?}; choose another name");
                return Err(HttpError::new(StatusCode::CONFLICT, message));
            }
        }
        Err(failure) => return Err(anyhow::Error::new(failure.error).context(format!("cannot store {name:?}")).into()),
    }
    Ok(sync_parent_directory(path)?)
}

fn have_equal_contents(first: &Path, second: &Path) -> io::Result<bool> {
    let (mut first, mut second) = (BufReader::new(File::open(first)?), BufReader::new(File::open(second)?));
    loop {
        let (first_bytes, second_bytes) = (first.fill_buf()?, second.fill_buf()?);
        let len = first_bytes.len().min(second_bytes.len());
        if len == 0 || first_bytes[..len] != second_bytes[..len] {
            return Ok(first_bytes.is_empty() && second_bytes.is_empty());
        }
        first.consume(len);
        second.consume(len);
    }
}
