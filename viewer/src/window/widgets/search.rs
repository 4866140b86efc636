//! A text field that filters a table by name.

use egui::{Event, Key, Role, TextEdit, Ui, WidgetInfo};

use super::controls;
pub use crate::search_query::SearchQuery;

/// The field in which a [`SearchQuery`] is typed.
#[derive(Default)]
pub struct SearchField {
    text: String,
    query: SearchQuery,
    needs_focus: bool,
}

impl SearchField {
    /// Requests the keyboard focus for the next frame.
    pub fn focus(&mut self) {
        self.needs_focus = true;
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn set_text(&mut self, text: &str) {
        (self.text, self.query) = (text.into(), SearchQuery::new(text));
    }

    pub fn query(&self) -> SearchQuery {
        self.query.clone()
    }

    /// Clears the field, and returns the query as a regular expression.
    pub fn take(&mut self) -> Option<String> {
        std::mem::take(self).query.pattern().map(String::from)
    }

    pub fn is_empty(&self) -> bool {
        self.query.pattern().is_none()
    }

    /// Shows the field in the rest of the row. Returns whether the query changed.
    pub fn show(&mut self, ui: &mut Ui, label: &str) -> bool {
        let field = TextEdit::singleline(&mut self.text).id_salt(label).hint_text("Search: text or regex");
        let response = ui.add(controls::style_text_field(ui, field));
        response.widget_info(|| WidgetInfo {
            current_text_value: Some(self.text.clone()),
            ..WidgetInfo::labeled(Role::TextInput, true, label)
        });
        if std::mem::take(&mut self.needs_focus) {
            response.request_focus();
        }
        // Escape removes the focus before the frame begins, so the active graph has already consumed the event.
        // Look for it in the raw input.
        let is_escape = |event: &Event| matches!(event, Event::Key { key: Key::Escape, pressed: true, .. });
        let is_cancelled = response.lost_focus() && ui.input(|input| input.raw.events.iter().any(is_escape));
        if is_cancelled {
            self.text.clear();
        }
        if response.changed() || is_cancelled {
            self.query = SearchQuery::new(&self.text);
        }
        response.changed() || is_cancelled
    }
}
