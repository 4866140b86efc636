//! `costgraph board`.

use std::{
    collections::{HashMap, HashSet},
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, bail};
use costgraph_core::{document::SelectedProfile, formats::Document, stacks::Selection};

use super::json::write_json;
use crate::{
    board::{Board, open_source_directory, read_run},
    cli::{
        options::selection::SelectionOptions,
        signals::SignalGuard,
        terminal::{self, usage_error},
    },
    input::InputOptions,
    text::sanitize,
};

/// Add, list and remove a board's runs and scenarios
///
/// `costgraph FILE` opens the board, and `costgraph export FILE -o OUT.html` writes its report.
#[derive(Debug, clap::Args)]
pub struct BoardCommand {
    /// The board; add creates it if it does not exist
    file: PathBuf,
    #[command(subcommand)]
    action: BoardAction,
}

#[derive(Debug, clap::Subcommand)]
enum BoardAction {
    Add(Box<AddCommand>),
    /// Print the runs and scenarios
    List {
        /// Print JSON instead of text
        #[arg(long)]
        json: bool,
    },
    Remove(RemoveCommand),
}

/// Add runs, a scenario or the source directory
#[derive(Debug, clap::Args)]
struct AddCommand {
    /// Profiles, oldest first
    #[arg(value_name = "RUN", required_unless_present_any = ["scenario", "source_dir"])]
    runs: Vec<PathBuf>,
    /// Save the selection options under this name, replacing any scenario that has it
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    scenario: Option<String>,
    /// The directory that annotated source is read from
    #[arg(long, value_name = "DIR")]
    source_dir: Option<PathBuf>,
    #[command(flatten)]
    selection: SelectionOptions,
    #[command(flatten)]
    input: InputOptions,
}

/// Remove runs or scenarios from the board. No profile is deleted
#[derive(Debug, clap::Args)]
struct RemoveCommand {
    /// A run's path, or its name as list prints it
    #[arg(value_name = "RUN", required_unless_present = "scenario")]
    runs: Vec<PathBuf>,
    /// A scenario's name; may be repeated
    #[arg(long, value_name = "NAME")]
    scenario: Vec<String>,
}

impl BoardCommand {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.action {
            BoardAction::Add(add) => add.run(&self.file)?,
            BoardAction::List { json } => write_list(&mut io::stdout().lock(), &Board::open(&self.file)?, json)?,
            BoardAction::Remove(remove) => {
                // Editing would create a missing board.
                Board::open(&self.file)?;
                edit_board(&self.file, |board| remove.apply(board).with_context(|| self.file.display().to_string()))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Like [`Board::edit`], but a signal during the write leaves no temporary file.
fn edit_board<T>(path: &Path, modify: impl FnOnce(&mut Board) -> anyhow::Result<T>) -> anyhow::Result<T> {
    // The guard is created under the board's lock, so that waiting for the lock can be interrupted.
    let (result, _guard) = Board::edit(path, |board| Ok((modify(board)?, SignalGuard::new()?)))?;
    Ok(result)
}

impl AddCommand {
    fn run(&self, board_path: &Path) -> anyhow::Result<()> {
        let selection = self.selection.to_selection();
        if self.scenario.is_none() && selection != Selection::default() {
            return Err(usage_error("a selection needs a name: add --scenario NAME"));
        }
        // Profiles are read outside the board's lock, because other writers wait for it.
        let input = match self.input.is_empty() {
            true if Board::is_board_file(board_path) => {
                Board::open(board_path).map(|board| board.input).unwrap_or_default()
            }
            _ => self.input.clone(),
        };
        for run in &self.runs {
            read_complete_run(run, &input).context("not added")?;
        }
        self.source_dir.as_deref().map(open_source_directory).transpose()?;

        let (duplicates, newest_run) = edit_board(board_path, |board| {
            let duplicates = board.add_runs(&self.runs);
            if let Some(directory) = &self.source_dir {
                board.set_source_directory(Some(directory));
            }
            if !self.input.is_empty() {
                board.input = self.input.clone();
            }
            if let Some(name) = &self.scenario {
                board.set_scenario(name, selection.clone());
            }
            Ok((duplicates, board.runs.last().cloned()))
        })?;
        for run in duplicates {
            terminal::print_message(format_args!("{} is on the board already", run.display()));
        }
        // A scenario may be meant for future runs, so a mismatch is only a warning.
        if self.scenario.is_some()
            && let Some(document) = newest_run.and_then(|run| read_complete_run(run.0.path()?, &input).ok())
            && let Err(error) = SelectedProfile::new(selection).update(&document)
        {
            terminal::print_message(format_args!("warning: the scenario does not fit the newest run: {error}"));
        }
        Ok(())
    }
}

fn read_complete_run(path: &Path, input: &InputOptions) -> anyhow::Result<Document> {
    let (document, result) = read_run(path, input);
    result.map_err(|error| error.with_input_name(path.display()))?;
    Ok(document)
}

impl RemoveCommand {
    fn apply(&self, board: &mut Board) -> anyhow::Result<()> {
        let index_by_name: HashMap<_, _> = board.run_names().into_iter().map(PathBuf::from).zip(0..).collect();
        let mut removed_indices = HashSet::new();
        for (run, index) in self.runs.iter().zip(board.find_runs(&self.runs)) {
            let Some(index) = index.or_else(|| index_by_name.get(run).copied()) else {
                bail!("the board has no run {}, so nothing was removed", run.display());
            };
            removed_indices.insert(index);
        }
        if let Some(name) = self.scenario.iter().find(|&name| board.scenarios.iter().all(|other| other.name != *name)) {
            bail!("the board has no scenario {name:?}, so nothing was removed");
        }
        let mut indices = 0..;
        board.runs.retain(|_| indices.next().is_some_and(|index| !removed_indices.contains(&index)));
        board.scenarios.retain(|scenario| !self.scenario.contains(&scenario.name));
        Ok(())
    }
}

fn write_list(out: &mut impl Write, board: &Board, as_json: bool) -> anyhow::Result<()> {
    let runs = (board.run_names().into_iter().zip(&board.runs))
        .map(|(name, run)| (name, run.0.full_name(), run.0.path().is_some_and(|path| !path.exists())));
    let source_directory =
        board.source_directory().map(|path| path.canonicalize().unwrap_or(path.into()).display().to_string());
    if as_json {
        let runs: Vec<_> = runs
            .map(|(name, path, is_missing)| serde_json::json!({"name": name, "path": path, "missing": is_missing}))
            .collect();
        let json = serde_json::json!({"runs": runs, "scenarios": board.scenarios, "source_dir": source_directory});
        return Ok(write_json(out, &json)?);
    }
    writeln!(out, "runs:{}", if board.runs.is_empty() { " none" } else { "" })?;
    for (name, _, is_missing) in runs {
        writeln!(out, "  {}{}", sanitize(&name), if is_missing { "  (missing)" } else { "" })?;
    }
    writeln!(out, "scenarios:{}", if board.scenarios.is_empty() { " none" } else { "" })?;
    for scenario in &board.scenarios {
        writeln!(out, "  {}: {}", sanitize(&scenario.name), sanitize(&scenario.selection.to_string()))?;
    }
    if let Some(path) = source_directory {
        writeln!(out, "source directory: {}", sanitize(&path))?;
    }
    Ok(())
}
