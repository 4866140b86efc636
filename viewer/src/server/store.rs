//! The served board: a cached snapshot of its file, and edits under its lock.

use std::{
    collections::{HashMap, HashSet},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, anyhow};
use costgraph_core::stacks::Selection;

use super::{
    error::{HttpError, HttpResult},
    file_stamp::FileStamp,
};
use crate::board::Board;

pub struct BoardStore {
    /// Canonical.
    path: PathBuf,
    upload_directory: PathBuf,
    /// The snapshot, with the stamp of its file. The stamp is cleared to force a reload.
    cached: Mutex<(Option<FileStamp>, Arc<BoardSnapshot>)>,
}

/// The board as it was read.
#[derive(Default)]
pub struct BoardSnapshot {
    pub board: Board,
    /// Increases with each reload.
    pub revision: u64,
    /// Oldest first.
    pub runs: Vec<Run>,
}

/// A run of the board.
pub struct Run {
    /// An upload's file name, or any other run's path relative to the board. Unlike the short names of a trend's
    /// columns, it does not change when runs are added, so URLs stay valid.
    pub name: String,
    /// `None` for a live source, which the server never opens.
    pub path: Option<PathBuf>,
}

impl Run {
    pub fn read_stamp(&self) -> Option<FileStamp> {
        FileStamp::read(self.path.as_ref()?)
    }
}

impl BoardSnapshot {
    pub fn find_run_index(&self, name: &str) -> HttpResult<usize> {
        self.runs.iter().rposition(|run| run.name == name).ok_or_else(|| HttpError::not_found("run", name))
    }

    /// The selection of the scenario called `name`, or with `None` the whole profile.
    pub fn find_selection(&self, name: Option<&str>) -> HttpResult<Selection> {
        let Some(name) = name else { return Ok(Selection::default()) };
        let scenario = self.board.scenarios.iter().find(|scenario| scenario.name == name);
        Ok(scenario.ok_or_else(|| HttpError::not_found("scenario", name))?.selection.clone())
    }
}

impl BoardStore {
    /// Opens the board, and creates it if its file is missing or empty.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        if !path.metadata().is_ok_and(|metadata| metadata.len() > 0) {
            Board::edit(path, |_| Ok(()))?;
        }
        let path = path.canonicalize().with_context(|| path.display().to_string())?;
        let store = Self { upload_directory: path.with_extension("runs"), path, cached: Mutex::default() };
        store.load_snapshot()?;
        Ok(store)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `NAME.runs`, beside the board `NAME.toml`. The first upload creates it.
    pub fn upload_directory(&self) -> &Path {
        &self.upload_directory
    }

    /// The current board. The file is parsed only if it has changed.
    pub fn load_snapshot(&self) -> anyhow::Result<Arc<BoardSnapshot>> {
        let (cached_stamp, snapshot) = &mut *self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        // The stamp is read first, so that a write during the read causes another reload.
        let stamp = FileStamp::read(&self.path);
        if stamp.is_none() || stamp != *cached_stamp {
            let board = Board::open(&self.path)?;
            *snapshot =
                Arc::new(BoardSnapshot { runs: self.list_runs(&board), board, revision: snapshot.revision + 1 });
            *cached_stamp = stamp;
        }
        Ok(Arc::clone(snapshot))
    }

    /// Like [`Board::edit`]. When it returns, the change is on disk and in the snapshot.
    pub fn edit<T>(&self, modify: impl FnOnce(&mut Board) -> HttpResult<T>) -> HttpResult<T> {
        let mut rejection = None;
        let result = Board::edit(&self.path, |board| {
            modify(board).map_err(|error| anyhow!(rejection.insert(error).message.clone()))
        });
        let output = result.map_err(|error| rejection.unwrap_or_else(|| error.into()))?;
        sync_parent_directory(&self.path)?;
        self.cached.lock().unwrap_or_else(PoisonError::into_inner).0 = None;
        self.load_snapshot()?;
        Ok(output)
    }

    /// Removes a run from the board, and leaves its file.
    pub fn remove_run(&self, name: &str) -> HttpResult<()> {
        self.edit(|board| {
            let index = self.list_runs(board).iter().position(|run| run.name == name);
            board.runs.remove(index.ok_or_else(|| HttpError::not_found("run", name))?);
            Ok(())
        })
    }

    /// Names the runs of `board`, oldest first.
    pub fn list_runs(&self, board: &Board) -> Vec<Run> {
        let (board_directory, upload_directory) = (self.path.with_file_name(""), self.upload_directory.canonicalize());
        // Memoised, because most runs share a directory.
        let mut is_upload_directory = HashMap::new();
        let mut find_upload_name = |path: &Path| {
            let (directory, upload_directory) = (path.parent()?, upload_directory.as_ref().ok());
            let is_upload = *is_upload_directory.entry(directory.as_os_str().to_owned()).or_insert_with(|| {
                directory == self.upload_directory
                    || directory.canonicalize().is_ok_and(|path| Some(&path) == upload_directory)
            });
            path.file_name().filter(|_| is_upload)?.to_str().map(String::from)
        };
        let upload_names: Vec<_> = board.runs.iter().map(|run| find_upload_name(run.0.path()?)).collect();
        let taken_names: HashSet<_> = upload_names.iter().flatten().collect();
        let runs = board.runs.iter().zip(&upload_names).map(|(run, upload_name)| {
            let name = upload_name.clone().unwrap_or_else(|| {
                let relative_path = run.0.path().and_then(|path| path.strip_prefix(&board_directory).ok());
                let name = relative_path.map_or_else(|| run.0.full_name(), |path| path.display().to_string());
                if taken_names.contains(&name) { format!("./{name}") } else { name }
            });
            Run { name, path: run.0.path().map(Path::to_owned) }
        });
        runs.collect()
    }
}

/// Makes the directory entry of `path` durable. Windows cannot open a directory as a file.
pub fn sync_parent_directory(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(directory) if cfg!(unix) => std::fs::File::open(directory)?.sync_all(),
        _ => Ok(()),
    }
}
