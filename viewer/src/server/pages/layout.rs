//! The markup that pages share.

use std::{fmt::Display, sync::LazyLock};

use costgraph_core::{
    Theme,
    analysis::{Change, ChangeKind},
    export::Report,
    stacks::{Selection, build_library_pattern},
};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{display::DisplaySettings, query::PageQuery};
use crate::server::error::HttpError;

/// The title of the selection that has no scenario.
const WHOLE_PROFILE_TITLE: &str = "Whole profile";

/// Smaller changes are shown in a neutral colour.
const MIN_NOTABLE_PERCENT: f64 = 0.5;

const MAX_NOTICE_COUNT: usize = 8;

/// Three stacked bands.
const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E\
    %3Cpath fill='%23f0b429' d='M0 16V9l5-4 4 2 7-7v16'/%3E%3Cpath fill='%2335b5a0' d='M0 16v-4l5-3 4 1 7-5v11'/%3E\
    %3Cpath fill='%233b78e0' d='M0 16v-2l5-2 4 1 7-3v6'/%3E%3C/svg%3E";

/// Inline, because the sign-in page cannot load a file without the token.
static STYLESHEET: LazyLock<String> = LazyLock::new(|| {
    let [light, dark] = [Theme::LIGHT, Theme::DARK].map(|theme| {
        let Theme { warning, live, lines: [_, notice, _], .. } = theme;
        let variables = Report::format_theme_variables(&theme);
        format!(":root {{ {variables} --increase: {warning}; --decrease: {live}; --notice: {notice}; }}")
    });
    let (report, page) = (Report::STYLESHEET, include_str!("../assets/page.css"));
    format!("{light}\n@media (prefers-color-scheme: dark) {{ {dark} }}\n{report}{page}")
});

fn render_document(title: &str, body: &Markup) -> String {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href=(ICON);
                style { (PreEscaped(&*STYLESHEET)) }
            }
            body { (body) }
        }
    };
    document.into_string()
}

pub fn render_page(board_name: &str, title: &str, path: &str, display: DisplaySettings, content: &Markup) -> String {
    let body = html! {
        header.site-header {
            nav {
                a.brand href="/" { img src=(ICON) alt=""; span { (board_name) } }
                @for (href, label) in [("/", "Overview"), ("/runs", "Runs"), ("/compare", "Compare")] {
                    a href=(href) aria-current=[(href == path).then_some("page")] { (label) }
                }
            }
        }
        main data-display=(display.to_cookie_value()) { (content) }
        div #tooltip hidden {}
        script type="module" src="/assets/page.js" {}
        script type="module" src="/assets/report.js" {}
    };
    render_document(&format!("{title} · {board_name}"), &body)
}

fn render_dialog(title: &str, content: &Markup) -> String {
    render_document(title, &html! { main.dialog { section.card { img src=(ICON) alt=""; h1 { (title) } (content) } } })
}

pub fn render_error(error: &HttpError) -> String {
    let content = html! { p role="alert" { (error.message) } a.button href="/" { "Go to the overview" } };
    render_dialog(error.status.canonical_reason().unwrap_or("Error"), &content)
}

/// A form that requests the same URL, with its `parameters` and a token.
pub fn render_sign_in(parameters: &[(String, String)], was_token_wrong: bool) -> String {
    let content = html! {
        p { "It is in the URL that " code { "costgraph serve" } " printed, or in its " code { "COSTGRAPH_TOKEN" } "." }
        (render_notices(was_token_wrong.then_some("That token is wrong.")))
        form.inline {
            @for (key, value) in parameters { input type="hidden" name=(key) value=(value); }
            input type="password" name="token" aria-label="Token" required autofocus;
            button.button.primary { "Sign in" }
        }
    };
    render_dialog("This board needs a token", &content)
}

pub fn format_scenario_title(scenario: Option<&str>) -> &str {
    scenario.unwrap_or(WHOLE_PROFILE_TITLE)
}

/// Like the selection's `Display`, but a library that was chosen in the editor has its name instead of its pattern.
pub fn describe_selection(selection: &Selection) -> String {
    let find_name = |pattern: &String| {
        let name = pattern.rsplit_once('(')?.1.strip_suffix(")$")?.replace('\\', "");
        (build_library_pattern(&[&name]) == *pattern).then_some(name)
    };
    let library = selection.library.as_ref().and_then(find_name).or_else(|| selection.library.clone());
    Selection { library, ..selection.clone() }.to_string()
}

/// A link from a run or a comparison to its scenario's trend.
pub fn render_trend_link(query: &PageQuery) -> Markup {
    let scenario = query.scenario.as_deref();
    html! { a.back href=(PageQuery::for_scenario(scenario).to_url("/trend")) { "‹ " (format_scenario_title(scenario)) } }
}

/// Says which function a flame graph focuses on, with a link to `path` without the focus.
pub fn render_flame_heading(query: &PageQuery, path: &str, title: &str) -> Markup {
    html! {
        header {
            h2 { (title) }
            @if let Some(function) = &query.function {
                p { "Callers and callees of " code { (function) } }
                a href=(PageQuery { function: None, ..query.clone() }.to_url(path)) { "Show all" }
            } @else {
                p { "Select a frame to see its callers and callees." }
            }
        }
    }
}

/// Warnings and errors, if there are any.
pub fn render_notices(messages: impl IntoIterator<Item: Display>) -> Markup {
    let messages: Vec<_> = messages.into_iter().collect();
    html! {
        @if !messages.is_empty() {
            ul.notices role="alert" {
                @for message in messages.iter().take(MAX_NOTICE_COUNT) { li { (message) } }
                @if messages.len() > MAX_NOTICE_COUNT { li { "and " (messages.len() - MAX_NOTICE_COUNT) " more" } }
            }
        }
    }
}

/// The relative change, coloured by its direction.
pub fn render_change(change: Change) -> Markup {
    let is_notable = change.percent().abs() >= MIN_NOTABLE_PERCENT;
    html! {
        span.change.increase[is_notable && change.difference() > 0.0].decrease[is_notable && change.difference() < 0.0] {
            @if change.kind() == ChangeKind::Unchanged { "0%" } @else { (change.format_percent()) }
        }
    }
}

/// A figure in a row of them.
pub fn render_statistic(label: &str, value: impl maud::Render, detail: impl maud::Render) -> Markup {
    html! { div.card { p { (label) } strong { (value) } p { (detail) } } }
}
