//! The table of routes.

use std::sync::Arc;

use axum::{
    Router,
    http::header,
    routing::{MethodRouter, get, post, put},
};
use costgraph_core::export::Report;

use super::{api, pages, state::ServerState};

pub fn create_router(state: Arc<ServerState>) -> Router {
    Router::new()
        .route("/", pages::serve_page(pages::render_overview))
        .route("/trend", pages::serve_page(pages::render_trend))
        .route("/run", pages::serve_page(pages::render_run))
        .route("/compare", pages::serve_page(pages::render_comparison))
        .route("/runs", pages::serve_page(pages::render_run_list))
        .route("/runs/remove", post(pages::remove_run))
        .route("/edit", pages::serve_page(pages::render_editor).post(pages::save_scenario))
        .route("/edit/remove", post(pages::remove_scenario))
        .route("/assets/page.js", serve_script(include_str!("assets/page.js")))
        .route("/assets/report.js", serve_script(Report::SCRIPT))
        .route("/api/runs", get(api::list_runs))
        .route("/api/runs/{*name}", put(api::put_run).delete(api::delete_run))
        .route("/api/scenarios", get(api::list_scenarios))
        .route("/api/scenarios/{*name}", put(api::put_scenario).delete(api::delete_scenario))
        .fallback(pages::render_not_found)
        .with_state(state)
}

fn serve_script(source: &'static str) -> MethodRouter<Arc<ServerState>> {
    get(async move || ([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], source))
}
