//! The flame graph of a pane and of the comparison panel.

use std::{fs, io::Write, time::Duration};

use costgraph_core::{Interval, Span, flame::FlameFocus};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role, pos2, vec2};
use egui_kittest::kittest::Queryable;

use super::{TestApp, WorkerGroup, sample_path};
use crate::window::{pane::FlamePosition, widgets::outdated_mark};

const RECORDING: &str = "../perf/imaging.perf";

impl TestApp {
    /// The centre of the widest frame of `function` in the first pane.
    fn find_frame(&mut self, function: &str) -> Pos2 {
        let frames = self.pane(0).flame.plot.graph.layout().frames();
        let rects = frames.filter(|(_, node)| node.is_some_and(|node| node.name() == function)).map(|(rect, _)| rect);
        let center = rects.max_by(|a, b| a.width().total_cmp(&b.width())).expect(function).center();
        pos2(center.x, center.y)
    }

    fn click_frame(&mut self, function: &str, button: PointerButton) {
        let pos = self.find_frame(function);
        self.hover(pos);
        let create_event = |pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        self.0.input_mut().events.extend([true, false].map(create_event));
        self.0.step();
        self.run_until_idle();
    }

    fn get_flame_total(&mut self) -> f64 {
        self.pane(0).flame.tree().unwrap().root().cost()
    }

    fn sum_costs(&mut self, span: Span) -> f64 {
        self.pane(0).with_profile(|profile| profile.totals(span.samples(profile)).sum)
    }
}

#[test]
fn profile_decides_the_position_and_a_key_toggles_it() {
    let cases = [
        ("../folded/context.folded", FlamePosition::InsteadOfGraph, 1),
        (RECORDING, FlamePosition::UnderGraph, 2),
        ("cache-hy.hp", FlamePosition::Hidden, 1),
    ];
    for (name, position, graph_count) in cases {
        let mut app = TestApp::with_profiles(&[name]);
        assert_eq!((app.pane(0).flame.position, app.graph_rects().len()), (position, graph_count));
        app.press_key(Key::G);
        assert_eq!((app.pane(0).flame.position, app.graph_rects().len()), (FlamePosition::Hidden, 1));
    }
}

#[test]
fn tree_follows_the_view_and_a_selection_while_it_is_dragged() {
    let mut app = TestApp::with_profiles(&[RECORDING]);
    assert_eq!(app.get_flame_total(), app.sum_costs(Span::All));
    let graph = app.graph_rects().into_iter().min_by(|a, b| a.top().total_cmp(&b.top())).unwrap();
    let pos = graph.lerp_inside(vec2(0.3, 0.5));
    app.hover(pos);
    app.0.event(Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed: true,
        modifiers: Modifiers::COMMAND,
    });
    let totals = [150.0, 400.0].map(|distance| {
        app.hover(pos + vec2(distance, 0.0));
        let selection = app.view(0).selection.unwrap();
        assert_eq!(app.get_flame_total(), app.sum_costs(selection.into()));
        app.get_flame_total()
    });
    assert!(totals[0] < totals[1]);

    let mut app = TestApp::with_profiles(&[RECORDING]);
    let span = Span::Range { from: 0.02, to: 0.05 };
    app.pane(0).plot.graph.controller.set_span(span);
    app.run_until_idle();
    assert_eq!(app.get_flame_total(), app.sum_costs(span));
}

#[test]
fn tree_follows_a_growing_file() {
    let bytes = fs::read(sample_path("pair-cache-hc.eventlog")).unwrap();
    let (mut file, (head, tail)) = (tempfile::NamedTempFile::new().unwrap(), bytes.split_at(bytes.len() * 3 / 4));
    file.write_all(head).unwrap();
    let mut app = TestApp::with_profiles(&[]);
    app.open([file.path().into()]);
    let sample_count = app.pane(0).flame.tree().unwrap().sample_count();
    file.write_all(tail).unwrap();
    let source = app.pane(0).source.live_source().unwrap();
    assert!(source.wait_until(Duration::from_secs(60), || source.snapshot().document.profile.len() > sample_count));
    app.0.run_steps(8);
    assert!(app.pane(0).flame.tree().unwrap().sample_count() > sample_count);
}

#[test]
fn previous_tree_stays_until_the_job_finishes() {
    let mut app = TestApp::with_profiles(&["../folded/context.folded"]);
    let group = WorkerGroup::from_context(&app.viewer().ctx);
    let gate = group.gate.write().unwrap();
    app.run_without_waiting(|app| app.0.key_press(Key::V));
    assert!(*app.pane(0).flame.tree().unwrap().focus() == FlameFocus::TopDown && app.has_text(outdated_mark::LABEL));
    drop(gate);
    app.run_until_idle();
    assert_eq!(*app.pane(0).flame.tree().unwrap().focus(), FlameFocus::Inverted);
}

#[test]
fn hovering_one_graph_highlights_the_other() {
    let mut app = TestApp::with_profiles(&[RECORDING]);
    let frame = app.find_frame("sharpen");
    app.hover(frame);
    assert_eq!(app.highlighted_name(0).as_deref(), Some("sharpen"));
    let plot = app.pane(0).plot.graph.layout().plot();
    app.hover(pos2(plot.center().x, plot.bottom - 10.0));
    let band = app.highlighted_name(0);
    assert!(band.is_some() && app.pane(0).flame.plot.graph.controller.view.highlight == band);
    app.hover(pos2(600.0, 5.0));
    assert_eq!((app.highlighted_name(0), &app.pane(0).flame.plot.graph.controller.view.highlight), (None, &None));
}

#[test]
fn click_zooms_and_shows_the_source_and_the_menu_shows_callers() {
    let mut app = TestApp::with_profiles(&["../callgrind/imaging-run4.callgrind"]);
    app.viewer().board.set_source_directory(Some(&sample_path("../programs")));
    app.click_frame("sharpen", PointerButton::Primary);
    assert_eq!(app.pane(0).flame.plot.capture().zoom.last().unwrap(), "sharpen");
    assert!(app.has_text("void sharpen("));
    app.press_key(Key::Escape);
    app.click_frame("gaussian_blur", PointerButton::Secondary);
    app.click_menu_item("Show its callers and callees");
    assert!(app.pane(0).flame.tree().unwrap().callers().unwrap().find_child("main").is_some());
}

#[test]
fn board_restores_the_flame_graph_and_the_comparison() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("board.toml");
    let mut app = TestApp::with_profiles(&[RECORDING, "../perf/imaging-dwarf.perf"]);
    app.viewer().columns.activate((0, 0));
    app.press_key(Key::V);
    app.click("Set as baseline", 0);
    app.pane(0).plot.graph.controller.view.selection = Some(Interval::new(0.02, 0.05));
    app.click_frame("sharpen", PointerButton::Primary);
    app.press(Modifiers::COMMAND, Key::G);
    app.type_and_submit("blur");
    app.press_key(Key::C);
    app.click("Swap before and after", 0);
    let shown = app.viewer().compare.flame.tree().unwrap().root();
    let expected = (shown.baseline_cost(), shown.cost());
    app.viewer().save_board_as(&path, false);

    let mut reopened = TestApp::with_profiles(&[]);
    reopened.open([path]);
    let settings = reopened.pane(0).flame.plot.capture();
    assert_eq!(settings, app.pane(0).flame.plot.capture());
    assert_eq!(
        (settings.focus, settings.zoom, &*settings.search),
        (FlameFocus::Inverted, vec!["sharpen".into()], "blur")
    );
    let tree = reopened.pane(0).flame.tree().unwrap().clone();
    assert!(tree.root().baseline_cost().is_some() && tree.matched_share() > Some(0.0));
    assert_eq!(tree.root().cost(), app.get_flame_total());
    let restored = reopened.viewer().compare.flame.tree().unwrap().root();
    assert_eq!((restored.baseline_cost(), restored.cost()), expected);
    reopened.click("Graph of all runs", 0);
    assert!(reopened.0.query_by_role_and_label(Role::Image, "Total").is_some());
}

#[test]
fn export_writes_the_flame_graph_on_screen() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.svg");
    let mut app = TestApp::with_profiles(&["../folded/context.folded"]);
    app.press_key(Key::V);
    app.press(Modifiers::COMMAND, Key::E);
    app.type_and_submit(path.to_str().unwrap());
    assert!(fs::read_to_string(path).unwrap().contains("inverted"));
}
