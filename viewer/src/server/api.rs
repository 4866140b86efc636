//! The handlers of `/api/`.

use std::sync::Arc;

use axum::{
    Json,
    body::{Body, Bytes},
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
};
use costgraph_core::stacks::Selection;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    error::{HttpError, HttpResult},
    scenarios,
    state::ServerState,
    store::Run,
    upload,
};

type SharedState = State<Arc<ServerState>>;

pub async fn list_runs(State(state): SharedState) -> HttpResult<Json<Value>> {
    let describe_run = |run: &Run| json!({"name": run.name, "bytes": run.read_stamp().map(|stamp| stamp.len)});
    state
        .run_blocking(move |state| Ok(Json(state.store.load_snapshot()?.runs.iter().map(describe_run).collect())))
        .await
}

pub async fn put_run(
    State(state): SharedState,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> HttpResult<(StatusCode, Json<Value>)> {
    let warnings = upload::add_run(&state, name.clone(), body, headers.contains_key(header::EXPECT)).await?;
    Ok((StatusCode::CREATED, Json(json!({"name": name, "warnings": warnings}))))
}

pub async fn delete_run(State(state): SharedState, Path(name): Path<String>) -> HttpResult<StatusCode> {
    state.run_blocking(move |state| state.store.remove_run(&name)).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn list_scenarios(State(state): SharedState) -> HttpResult<Json<Value>> {
    state.run_blocking(|state| Ok(Json(serde_json::to_value(&state.store.load_snapshot()?.board.scenarios)?))).await
}

#[derive(Deserialize)]
struct ScenarioBody {
    /// Allowed so that an element of the list can be sent back.
    name: Option<String>,
    #[serde(flatten)]
    selection: Selection,
    /// Must be the last field, so that it receives only the keys that no other field takes.
    #[serde(flatten)]
    unknown_keys: Map<String, Value>,
}

/// The body is JSON whatever its content type, so that `curl -d` works.
pub async fn put_scenario(State(state): SharedState, Path(name): Path<String>, body: Bytes) -> HttpResult<StatusCode> {
    let body: ScenarioBody = serde_json::from_slice(&body)
        .map_err(|error| HttpError::unprocessable(format!("the body is not a scenario: {error}")))?;
    if let Some(other_name) = body.name.filter(|other_name| *other_name != name) {
        return Err(HttpError::unprocessable(format!("the body names {other_name:?}, but the URL names {name:?}")));
    }
    let modify = move |board: &mut _| {
        let is_new = scenarios::set_scenario(board, &name, body.selection)?;
        // Ignoring a misspelt key would select something else silently. The board's own unknown keys are kept.
        let stored_keys = &board.scenarios[scenarios::find_index(board, &name)?].unknown_keys;
        match body.unknown_keys.keys().find(|key| !stored_keys.contains_key(*key)) {
            Some(key) => Err(HttpError::unprocessable(format!("a scenario has no key {key:?}"))),
            None => Ok(if is_new { StatusCode::CREATED } else { StatusCode::NO_CONTENT }),
        }
    };
    state.run_blocking(|state| state.store.edit(modify)).await
}

pub async fn delete_scenario(State(state): SharedState, Path(name): Path<String>) -> HttpResult<StatusCode> {
    state.run_blocking(move |state| state.store.edit(|board| scenarios::remove_scenario(board, &name))).await?;
    Ok(StatusCode::NO_CONTENT)
}
