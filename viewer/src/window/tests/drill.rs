use std::fs;

use costgraph_core::{Interval, View, live::Address, stacks::Group};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, vec2};
use egui_kittest::kittest::Queryable;

use super::{TestApp, sample_path};

impl TestApp {
    fn split_path(&mut self, index: usize) -> String {
        self.pane(index).selection.split.join(" ")
    }

    pub(super) fn band_names(&mut self, index: usize) -> Vec<String> {
        self.pane(index).with_profile(|profile| {
            profile.largest_first(profile.indices()).iter().map(|stats| profile.name(stats.centre).into()).collect()
        })
    }

    fn double_click(&mut self, pos: Pos2) {
        self.hover(pos);
        let button =
            |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        // The harness runs one frame per event, and its frames are too far apart for a double-click.
        self.0.input_mut().events.extend([true, false, true, false].map(button));
        self.0.step();
        self.run_until_idle();
    }

    /// A point of the lowest band of a graph with one column.
    fn lowest_band_position(&self) -> Pos2 {
        let graph: Rect = self.graph_rects()[0];
        graph.lerp_inside(vec2(0.5, 0.7))
    }
}

#[test]
fn double_click_splits_a_band_and_breadcrumbs_undo_it() {
    let mut app = TestApp::with_profiles(&["../folded/context.folded"]);
    app.press_key(Key::G);
    app.double_click(app.find("main", 0).rect().center());
    assert_eq!(app.band_names(0), ["A1", "is_even", "A2"]);
    for split_path in ["main A1", "main A1 B"] {
        app.double_click(app.lowest_band_position());
        assert_eq!(app.split_path(0), split_path);
    }
    assert_eq!(app.band_names(0), ["C2"], "A1 never reaches C1");
    app.press_key(Key::Backspace);
    assert_eq!(app.split_path(0), "main A1");
    app.click("main", 0);
    assert_eq!(app.split_path(0), "main");
    app.click("All", 0);
    assert_eq!(app.band_names(0).len(), 4);
}

#[test]
fn selected_range_narrows_the_breakdown_and_the_hot_path() {
    let directory = tempfile::tempdir().unwrap();
    let runs = [("1.folded", "main;parse 90"), ("2.folded", "main;render 10")].map(|(name, text)| {
        fs::write(directory.path().join(name), format!("{text}\n")).unwrap();
        Address::File(directory.path().join(name))
    });
    let mut app = TestApp::with_profiles(&[]);
    app.viewer().add_trend(runs.into(), &View::new());
    app.pane(0).centre_list.settings.shown = Some(false);
    app.run_until_idle();
    assert!(app.row_names().contains(&"parse".into()));
    let x = app.pane(0).with_profile(|profile| profile.last().unwrap().x);
    app.pane(0).plot.graph.controller.view.selection = Some(Interval::new(x - 0.25, x + 0.25));
    app.run_until_idle();
    assert_eq!(["parse", "render"].map(|name| app.row_names().contains(&name.into())), [false, true]);
    app.press_key(Key::H);
    assert_eq!(app.split_path(0), "main render");
}

#[test]
fn hot_path_shows_the_source_of_its_last_function() {
    let mut app = TestApp::with_profiles(&["../callgrind/imaging-run4.callgrind"]);
    app.press_key(Key::H);
    assert!(app.split_path(0).ends_with("main gaussian_blur") && app.has_text("estimated"));
    assert!(!app.has_text("Image gaussian_blur("));
    app.0.get_by_role_and_label(egui::Role::TextInput, "Source directory").focus();
    app.type_and_submit(sample_path("../programs").to_str().unwrap());
    assert!(app.has_text("Image gaussian_blur("));
}

#[test]
fn runs_and_scenarios_are_kept_on_the_board_and_no_file_is_deleted() {
    let directory = tempfile::tempdir().unwrap();
    let [board, runs @ ..] =
        ["board.toml", "1.callgrind", "2.callgrind", "3.callgrind"].map(|name| directory.path().join(name));
    runs.iter().for_each(|run| _ = fs::copy(sample_path("../callgrind/imaging-run1.callgrind"), run).unwrap());
    let mut app = TestApp::with_profiles(&[]);
    app.open(runs.clone());
    [Key::R, Key::E].into_iter().for_each(|key| app.press_key(key));
    let trend = app.viewer().columns.panes().position(|pane| pane.source.runs().is_some()).unwrap();
    assert_eq!(app.pane(trend).with_profile(|profile| profile.len()), 3);

    app.press_key(Key::F);
    app.0.get_by_value("By function").click();
    app.run_until_idle();
    app.click_menu_item("By library");
    app.0.get_by_role_and_label(egui::Role::TextInput, "Name of a new scenario").focus();
    app.type_and_submit("Libraries");
    app.click("Remove 2.callgrind; its file stays", 0);
    assert!(runs[1].exists());
    app.viewer().save_board_as(&board, false);

    let mut reopened = TestApp::with_profiles(&[]);
    reopened.open([board]);
    let pane = reopened.pane(trend);
    assert_eq!((pane.source.name.as_str(), pane.selection.group), ("Libraries", Some(Group::Library)));
    assert_eq!(pane.with_profile(|profile| profile.len()), 2);
    reopened.press_key(Key::R);
    reopened.click("Remove Libraries", 0);
    assert!(reopened.viewer().board.scenarios.is_empty());
}

#[test]
fn a_heap_of_library_internals_opens_as_my_code_and_a_button_toggles_that() {
    let mut app = TestApp::with_profiles(&["../heaptrack/sessions.zst"]);
    assert!(app.band_names(0).iter().any(|name| name.starts_with("shop::AuditLog::record")));
    app.find("Only my code", 0).click();
    app.run_until_idle();
    assert!(app.band_names(0)[0].starts_with("std::") && !app.pane(0).selection.my_code);
}

#[test]
fn the_menus_group_and_filter_by_label() {
    let mut app = TestApp::with_profiles(&["../pprof/orders-labels.pb.gz"]);
    for label in ["Grouping", "By tenant", "Libraries, entry and more", "tenant=south"] {
        app.0.query_all_by_label(label).last().unwrap().click();
        app.run_until_idle();
    }
    assert_eq!(app.band_names(0), ["tenant=south"]);
}
