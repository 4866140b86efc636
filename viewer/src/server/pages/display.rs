//! The theme and the width for which graphs are drawn.
//!
//! Graphs are laid out on the server. `page.js` stores the browser's settings in a cookie, and reloads a page that
//! was drawn for others.

use axum::http::HeaderMap;
use axum_extra::extract::CookieJar;
use costgraph_core::Theme;

const COOKIE_NAME: &str = "costgraph_display";

/// The layouts of `page.css`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Narrow,
    Medium,
    Wide,
}

#[derive(Clone, Copy, Debug)]
pub struct DisplaySettings {
    is_dark: bool,
    pub width: Width,
}

impl DisplaySettings {
    pub fn from_headers(headers: &HeaderMap) -> Self {
        let cookies = CookieJar::from_headers(headers);
        let (theme, width) =
            cookies.get(COOKIE_NAME).and_then(|cookie| cookie.value().split_once('-')).unwrap_or_default();
        let width = match width {
            "narrow" => Width::Narrow,
            "medium" => Width::Medium,
            _ => Width::Wide,
        };
        Self { is_dark: theme == "dark", width }
    }

    /// The cookie's value, such as `dark-narrow`.
    pub fn to_cookie_value(self) -> String {
        format!("{}-{:?}", if self.is_dark { "dark" } else { "light" }, self.width).to_lowercase()
    }

    pub fn theme(self) -> Theme {
        if self.is_dark { Theme::DARK } else { Theme::LIGHT }
    }

    /// The size of a graph that fills a card, in pixels.
    pub fn graph_size(self) -> [u32; 2] {
        match self.width {
            Width::Narrow => [360, 380],
            Width::Medium => [720, 400],
            Width::Wide => [1224, 420],
        }
    }

    /// The size of a scenario's graph in the overview.
    pub fn thumbnail_size(self) -> [u32; 2] {
        match self.width {
            Width::Narrow => [360, 260],
            Width::Medium => [720, 260],
            Width::Wide => [600, 260],
        }
    }
}
