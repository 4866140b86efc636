//! The centre list.

use std::fmt::Write;

use costgraph_core::Span;
use egui::{Key, Modifiers, Pos2, Role, pos2};
use egui_kittest::kittest::{NodeT, Queryable};

use super::TestApp;

impl TestApp {
    /// The names in the rows that are laid out, in every table.
    pub(super) fn row_names(&self) -> Vec<String> {
        self.0.query_all_by_role(Role::ListItem).filter_map(|row| row.accesskit_node().label()).collect()
    }

    /// The centre that a graph highlights.
    pub(super) fn highlighted_name(&mut self, index: usize) -> Option<String> {
        let pane = self.pane(index);
        let centre = pane.plot.graph.layout().highlight()?;
        Some(pane.with_profile(|profile| profile.name(centre).into()))
    }

    pub(super) fn screen_position(&mut self, x: f64, cost: f64) -> Pos2 {
        let layout = self.pane(0).plot.graph.layout();
        pos2(layout.x_axis().pixel(x), layout.y_axis().pixel(cost))
    }

    fn search(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::F);
        self.type_and_submit(text);
    }
}

#[test]
fn column_headers_sort_and_reverse() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp"]);
    assert_eq!(app.row_names()[..2], ["Variant", "Fragment"]);
    for (title, first) in [
        ("Peak", "Posting"),
        ("Growth", "Fragment"),
        ("Growth", "Posting"),
        ("Share", "Variant"),
        ("Centre", "(,)"),
        ("Leak", "Audit"),
    ] {
        app.click(title, 0);
        assert_eq!(app.row_names()[0], first, "{title}");
    }
}

#[test]
fn shortcuts_hide_the_list_and_sort_it_by_leak() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp"]);
    let width_with_list = app.graph_rects()[0].width();
    app.press_key(Key::I);
    assert!(app.row_names().is_empty() && app.graph_rects()[0].width() > width_with_list + 400.0);
    app.press_key(Key::K);
    assert_eq!(app.row_names()[0], "Audit");
}

#[test]
fn statistics_cover_the_visible_range() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp"]);
    app.click("Peak", 0);
    app.pane(0).plot.graph.controller.view.span = Span::Range { from: 2.9, to: 3.2 };
    app.run_until_idle();
    assert_eq!(app.row_names()[0], "Fragment");
}

#[test]
fn selected_range_narrows_the_list_without_zooming() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp"]);
    app.click("Peak", 0);
    let [from, to] = [2.9, 3.2].map(|x| app.screen_position(x, 5e5));
    app.drag_with_modifiers(Modifiers::COMMAND, from, to);
    app.hover(pos2(640.0, 5.0));
    assert_eq!((app.row_names()[0].as_str(), app.view(0).span), ("Fragment", Span::All));
    app.click_menu_item(" selected");
    assert_eq!((app.row_names()[0].as_str(), app.view(0).selection), ("Posting", None));
}

#[test]
fn hover_is_shared_with_the_graph_and_scrolls_the_list() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp"]);
    app.hover(app.find("Tile", 0).rect().center());
    assert_eq!(app.highlighted_name(0).as_deref(), Some("Tile"));
    app.click("Centre", 0);
    assert_eq!(app.highlighted_name(0), None);
    assert!(!app.row_names().contains(&"Variant".into()));

    let bottom_band = app.screen_position(2.0, 5e5);
    app.hover(bottom_band);
    let row = app.find("Variant", 0);
    assert_eq!(row.accesskit_node().toggled(), Some(true.into()));
    assert!(row.rect().bottom() <= 720.0);

    // The list scrolls to the row again when the order changes under a stationary pointer.
    app.pane(0).centre_list.settings.reversed = true;
    app.run_until_idle();
    assert!(app.row_names().contains(&"Variant".into()));
}

#[test]
fn search_matches_a_literal_or_a_regular_expression() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp"]);
    for (text, found) in [
        ("pRICE", &["Price", "PriceList"][..]),
        ("^p.*e$", &["Price", "Page"]),
        ("[]", &["[]"]),
        ("(#", &["->(#,#)"]),
        ("zz", &[]),
    ] {
        app.search(text);
        assert_eq!(app.row_names(), found, "{text}");
    }
    assert!(app.has_text("No name matches"));
    app.press(Modifiers::COMMAND, Key::F);
    app.press_key(Key::Escape);
    assert_eq!(app.row_names()[0], "Variant");
}

#[test]
fn hiding_and_solo_can_be_undone_above_the_list() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp"]);
    app.click("Show Variant", 0);
    assert!(!app.view(0).visibility.shows("Variant") && app.row_names()[0] == "Variant");
    app.click_menu_item("1 hidden");
    assert!(app.view(0).visibility.shows_all());

    app.hover(app.find("Tile", 0).rect().center());
    app.click("Show it alone", 0);
    assert_eq!(app.view(0).visibility.solo.as_deref(), Some("Tile"));
    app.click_menu_item("Tile alone");
    assert!(app.view(0).visibility.shows_all());
}

#[test]
fn modules_and_filters_change_the_graph_too() {
    let mut app = TestApp::with_profiles(&["server-hT.hp"]);
    app.click("Group by module", 0);
    assert_eq!(app.row_names()[..2], ["Main", "Data.IntMap.Internal"]);
    app.search("data.");
    app.click("Sort and filter", 0);
    app.click_menu_item("Keep only the matches");
    assert_eq!(app.row_names(), ["Data.IntMap.Internal", "Data.Dynamic"]);
    assert!(app.pane(0).with_profile(|profile| profile.totals(profile.indices()).max_total) < 3e5);
    app.click_menu_item("Only data");
    assert_eq!(app.row_names()[0], "Main");
}

#[test]
fn only_visible_rows_are_laid_out() {
    let mut text = String::from("JOB \"many\"\n");
    for sample in 1..=500 {
        writeln!(text, "BEGIN_SAMPLE {sample}").unwrap();
        (0..100).for_each(|centre| writeln!(text, "c{sample}_{centre}\t{}", centre + 1).unwrap());
        writeln!(text, "END_SAMPLE {sample}").unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.open([file.path().into()]);
    assert!((20..40).contains(&app.row_names().len()));
    app.search("^c499_7$");
    assert_eq!(app.row_names(), ["c499_7"]);
}

#[test]
fn an_extra_line_has_a_row_that_hides_it() {
    let mut app = TestApp::with_profiles(&["server-hT.eventlog"]);
    app.find("heap size", 0).click();
    app.run_until_idle();
    assert!(!app.view(0).visibility.shows("heap size") && app.view(0).visibility.shows("live bytes"));
}

#[test]
fn a_single_sample_has_no_trend_columns() {
    let app = TestApp::with_profiles(&["cases/one-sample.hp"]);
    let count = |title| app.0.query_all_by_label(title).count();
    assert_eq!(["Total", "Share", "Trend", "Growth", "Leak"].map(count), [1, 1, 0, 0, 0]);
}
