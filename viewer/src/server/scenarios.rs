//! Validating and storing scenarios.

use axum::http::StatusCode;
use costgraph_core::stacks::{Clock, Selection};

use super::error::{HttpError, HttpResult};
use crate::board::Board;

const MAX_NAME_BYTES: usize = 200;

/// Adds the scenario `name` or replaces its selection. Returns whether it is new.
pub fn set_scenario(board: &mut Board, name: &str, selection: Selection) -> HttpResult<bool> {
    if name.trim().is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        let message = format!("a scenario's name must have 1 to {MAX_NAME_BYTES} bytes, and no control character");
        return Err(HttpError::unprocessable(message));
    }
    validate_selection(&selection).map_err(HttpError::unprocessable)?;
    let is_new = find_index(board, name).is_err();
    board.set_scenario(name, selection);
    Ok(is_new)
}

/// Gives the scenario `old_name` a new name. With no `old_name`, it only checks that `name` is free.
pub fn rename_scenario(board: &mut Board, old_name: Option<&str>, name: &str) -> HttpResult<()> {
    if old_name != Some(name) && find_index(board, name).is_ok() {
        return Err(HttpError::new(StatusCode::CONFLICT, format!("the board already has a scenario {name:?}")));
    }
    if let Some(old_name) = old_name {
        let index = find_index(board, old_name)?;
        board.scenarios[index].name = name.into();
    }
    Ok(())
}

pub fn remove_scenario(board: &mut Board, name: &str) -> HttpResult<()> {
    board.scenarios.remove(find_index(board, name)?);
    Ok(())
}

pub fn find_index(board: &Board, name: &str) -> HttpResult<usize> {
    let index = board.scenarios.iter().position(|scenario| scenario.name == name);
    index.ok_or_else(|| HttpError::not_found("scenario", name))
}

/// Checks what no run could accept. A metric or a function that the runs lack is allowed: future runs may have it.
fn validate_selection(selection: &Selection) -> Result<(), String> {
    let Selection { library, skip, only, hide, fold, clock, .. } = selection;
    for (key, patterns) in [("library", library.as_slice()), ("skip", skip.as_slice()), ("only", only), ("hide", hide)]
    {
        for pattern in patterns {
            regex::Regex::new(pattern).map_err(|error| {
                // The error's other lines draw the pattern with a caret under it.
                let cause = error.to_string();
                let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                format!("{key}: {pattern:?} is not a regular expression: {cause}")
            })?;
        }
    }
    match (fold, clock) {
        (Some(share), _) if !(0.0..=1.0).contains(share) => Err("fold must be a share from 0 to 1".into()),
        (_, Some(Clock::Hertz(value) | Clock::WallTime(value))) if *value <= 0.0 => Err("clock must be above 0".into()),
        _ => Ok(()),
    }
}
