//! One run in a scenario: its flame graph, hot path and annotated source.

use std::{io, ops::RangeInclusive};

use axum::body::Bytes;
use costgraph_core::{
    Span, View,
    document::SelectedProfile,
    export::{Export, FlameExport},
    stacks::Selection,
};
use maud::{Markup, html};

use super::{
    context::{PageContext, apply_default_fold, embed_report},
    layout::{format_scenario_title, render_flame_heading, render_notices, render_trend_link},
    query::PageQuery,
};
use crate::{
    board::open_source_directory,
    server::{documents::LoadedRun, error::HttpResult},
};

const ALL_SAMPLES: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;

/// The page is not cached, because source files may change.
pub fn render_run(context: &PageContext<'_>) -> HttpResult<Bytes> {
    let (snapshot, selection) = (&context.snapshot, context.resolve_clock(&context.find_selection()?));
    let index = context.find_run_index(context.query.run.as_deref(), 0)?;
    let (run, previous, next) = (&snapshot.runs[index], snapshot.runs[..index].last(), snapshot.runs.get(index + 1));
    let (loaded, query) = (context.load_run(run), PageQuery { run: Some(run.name.clone()), ..context.query.clone() });
    let (meta, scenarios) = (&loaded.document.profile.meta, &snapshot.board.scenarios);
    let details = [loaded.document.format, &meta.title, &meta.subtitle].into_iter().filter(|text| !text.is_empty());
    let content = html! {
        header.page-header {
            div { (render_trend_link(&query)) h1 { (run.name) } p { (details.collect::<Vec<_>>().join(" · ")) } }
            nav.segments aria-label="Other runs" {
                a href=[previous.map(|run| query.to_run_url(&run.name))] { "‹ Older" }
                a href=[previous.map(|previous| query.to_comparison_url(&previous.name, &run.name))] { "What changed" }
                a href=[next.map(|run| query.to_run_url(&run.name))] { "Newer ›" }
            }
        }
        @if !scenarios.is_empty() {
            nav.tabs aria-label="Scenarios" {
                @for scenario in scenarios.iter().map(|scenario| Some(scenario.name.as_str())).chain([None]) {
                    a href=(PageQuery::for_scenario(scenario).to_run_url(&run.name))
                        aria-current=[(scenario == query.scenario.as_deref()).then_some("true")] { (format_scenario_title(scenario)) }
                }
            }
        }
        (render_notices(&loaded.error))
        @if !loaded.document.profile.is_empty() { (render_sections(context, &query, &loaded, &selection)) }
    };
    Ok(context.render_page(&run.name, &content))
}

fn render_sections(context: &PageContext<'_>, query: &PageQuery, loaded: &LoadedRun, selection: &Selection) -> Markup {
    let (document, mut selected) = (&loaded.document, SelectedProfile::new(apply_default_fold(selection)));
    if let Err(error) = selected.update(document) {
        return render_notices([error]);
    }
    let (profile, style, [width, height]) =
        (selected.profile(document), context.create_style(), context.display.graph_size());
    style.colors.assign(profile);
    let export = Export::new(profile, View::new()).with_style(style.clone()).with_size(width, height);
    let source_directory = context.snapshot.board.source_directory().map(open_source_directory).transpose();
    html! {
        (render_notices(selected.collect_warnings(document)))
        @if profile.len() > 1 || document.stacks.is_none() {
            section.card { header { h2 { "Samples" } } (embed_report(&style, |report| report.graphs(&export))) }
        }
        @if let Some(stacks) = &document.stacks {
            section.card data-url=(PageQuery { function: None, ..query.clone() }.to_url("/run")) {
                (render_flame_heading(query, "/run", "Flame graph"))
                (embed_report(&style, |report| {
                    let tree = document.build_flame_tree(selection, Span::All, &query.to_flame_focus()).map_err(io::Error::other)?;
                    report.flame_graph(&FlameExport::new(&tree).with_style(style.clone()).with_width(width))
                }))
            }
            section.card {
                header { h2 { "Hot path and source" } }
                (render_notices(source_directory.as_ref().err().map(|error| format!("{error:#}"))))
                div.scroller.listings {
                    (embed_report(&style, |report| {
                        let directory = source_directory.as_ref().ok().and_then(Option::as_ref);
                        report.hot_path(stacks, selection, "Hot path", ALL_SAMPLES, directory)
                    }))
                }
            }
        }
        @if let Some(stacks) = document.stacks.as_ref().filter(|stacks| stacks.has_calls()) {
            section.card {
                header { h2 { "Inclusive costs" } }
                (embed_report(&style, |report| report.inclusive_costs(stacks, selection, ALL_SAMPLES)))
            }
        }
        section.card {
            header { h2 { "Cost centres" } }
            @if document.stacks.is_none() { p { "This run has no call stacks, so it has no flame graph or hot path." } }
            (embed_report(&style, |report| report.centres(&export.panels[0])))
        }
    }
}
