//! The form that adds, edits and removes a scenario.

use std::sync::Arc;

use axum::{
    Form,
    body::Bytes,
    extract::State,
    response::{Html, IntoResponse, Redirect, Response},
};
use costgraph_core::stacks::{Group, Selection, build_library_pattern};
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    choices::ScenarioChoices,
    context::{PageContext, PageRequest},
    layout::render_notices,
    query::PageQuery,
    run_list::RemovalForm,
};
use crate::server::{error::HttpResult, scenarios, state::ServerState, store::Run};

const GROUPS: [(Group, &str); 5] = [
    (Group::Function, "function"),
    (Group::Module, "module"),
    (Group::Library, "library"),
    (Group::File, "file"),
    (Group::Line, "line"),
];

/// An empty field leaves its setting unset.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ScenarioForm {
    name: String,
    metric: String,
    library: String,
    entry: String,
    group: String,
    skip: String,
    my_code: bool,
    /// A pattern on each line.
    only: String,
    hide: String,
}

impl ScenarioForm {
    /// Returns `base` with the form's fields. Settings that the form lacks are kept.
    fn apply_to(&self, base: Selection) -> Selection {
        let to_option = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let to_list = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).map(String::from).collect();
        Selection {
            metric: to_option(&self.metric),
            library: to_option(&self.library),
            entry: to_option(self.entry.trim()),
            group: GROUPS.iter().find(|(_, name)| *name == self.group).map(|&(group, _)| group),
            skip: to_option(&self.skip),
            my_code: self.my_code,
            only: to_list(&self.only),
            hide: to_list(&self.hide),
            ..base
        }
    }
}

pub fn render_editor(context: &PageContext<'_>) -> HttpResult<Bytes> {
    let (name, selection) = (context.query.scenario.as_deref().unwrap_or_default(), context.find_selection()?);
    let runs = get_newest_runs(context)?;
    context.cache_page(runs, || Ok(render_form(context, runs, name, &selection, None)))
}

/// The URL's scenario, if it has one, is the one that is edited.
pub async fn save_scenario(
    State(state): State<Arc<ServerState>>,
    request: PageRequest,
    Form(form): Form<ScenarioForm>,
) -> Response {
    let save = move |context: &PageContext<'_>| {
        let (old_name, name) = (context.query.scenario.as_deref(), form.name.trim());
        let result = context.state.store.edit(|board| {
            scenarios::rename_scenario(board, old_name, name)?;
            let base = scenarios::find_index(board, name).map(|index| board.scenarios[index].selection.clone());
            scenarios::set_scenario(board, name, form.apply_to(base.unwrap_or_default()))
        });
        let Err(error) = result else {
            return Ok(Redirect::to(&PageQuery::for_scenario(Some(name)).to_url("/trend")).into_response());
        };
        let selection = form.apply_to(context.find_selection().unwrap_or_default());
        let page = render_form(context, get_newest_runs(context)?, name, &selection, Some(&error.message));
        Ok((error.status, Html(page)).into_response())
    };
    request.respond(&state, save).await
}

pub async fn remove_scenario(
    State(state): State<Arc<ServerState>>,
    request: PageRequest,
    Form(form): Form<RemovalForm>,
) -> Response {
    let remove = move |context: &PageContext<'_>| {
        context.state.store.edit(|board| scenarios::remove_scenario(board, &form.name))?;
        Ok(Redirect::to("/"))
    };
    request.respond(&state, remove).await
}

fn get_newest_runs<'a>(context: &'a PageContext<'_>) -> HttpResult<&'a [Run]> {
    Ok(&context.snapshot.runs[PageQuery::default().resolve_run_range(&context.snapshot)?])
}

fn render_form(
    context: &PageContext<'_>,
    runs: &[Run],
    name: &str,
    selection: &Selection,
    error: Option<&str>,
) -> Bytes {
    let mut choices = ScenarioChoices::default();
    runs.iter().rev().for_each(|run| choices.add_document(&context.load_run(run).document));
    let metrics = choices.metrics.iter().map(|metric| (metric.clone(), metric.as_str()));
    let libraries = choices.libraries.iter().map(|library| (build_library_pattern(&[library]), library.as_str()));
    let groups = GROUPS.map(|(_, name)| (name.to_owned(), name));
    let group = GROUPS.iter().find(|(group, _)| Some(*group) == selection.group).map(|&(_, name)| name);
    let other_settings =
        Some(ScenarioForm::default().apply_to(selection.clone())).filter(|rest| *rest != Selection::default());
    let filters = [("only", "Only these centres", &selection.only), ("hide", "Hide these centres", &selection.hide)];
    let old_name = context.query.scenario.as_deref();
    let title = if old_name.is_some() { "Edit scenario" } else { "New scenario" };
    let content = html! {
        div.editor {
            header.page-header { div { h1 { (title) } p { "The choices are those of the newest runs." } } }
            (render_notices(error))
            form.card.fields #scenario method="post" {
                label.full { "Name" input name="name" value=(name) required autofocus[old_name.is_none()]; }
                label { "Metric" (render_select("metric", "The run's default", metrics, selection.metric.as_deref())) }
                label { "Library" (render_select("library", "All libraries", libraries, selection.library.as_deref())) }
                label {
                    "Entry function"
                    input name="entry" list="functions" value=[&selection.entry] placeholder="The whole program" autocomplete="off";
                    small { "Only the cost beneath it counts." }
                }
                label { "Group by" (render_select("group", "The run's default", groups, group)) }
                label.full {
                    "Skip frames" input name="skip" value=[&selection.skip];
                    small { "A regular expression. The cost of a matching frame goes to its caller." }
                }
                label.full.checkbox {
                    input type="checkbox" name="my_code" value="true" checked[selection.my_code];
                    "Only my code" small { "Charge standard libraries and runtimes to their callers." }
                }
                @for (key, label, patterns) in filters {
                    label { (label) textarea name=(key) rows="2" { (patterns.join("\n")) } small { "A regular expression on each line." } }
                }
                @if let Some(other_settings) = other_settings { p.full { "These settings are kept: " (other_settings) } }
                datalist #functions { @for function in choices.list_functions() { option value=(function) {} } }
            }
            div.buttons {
                button.button.primary form="scenario" { "Save" }
                a.button href=(old_name.map_or("/".into(), |_| PageQuery::for_scenario(old_name).to_url("/trend"))) { "Cancel" }
                @if let Some(old_name) = old_name {
                    form method="post" action="/edit/remove" data-confirm={ "Remove the scenario " (old_name) "?" } {
                        button.button.danger name="name" value=(old_name) { "Remove" }
                    }
                }
            }
        }
    };
    context.render_page(title, &content)
}

/// `options` are values and labels. A `current` value that is not among them is added, so that saving keeps it.
fn render_select<'a>(
    key: &str,
    unset_label: &str,
    options: impl IntoIterator<Item = (String, &'a str)>,
    current: Option<&'a str>,
) -> Markup {
    let mut options: Vec<_> = options.into_iter().collect();
    if let Some(current) = current.filter(|current| options.iter().all(|(value, _)| value != current)) {
        options.push((current.into(), current));
    }
    html! {
        select name=(key) {
            option value="" { (unset_label) }
            @for (value, label) in options { option value=(value) selected[Some(value.as_str()) == current] { (label) } }
        }
    }
}
