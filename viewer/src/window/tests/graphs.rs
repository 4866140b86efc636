use costgraph_core::{Mode, Order, Span};
use egui::{Event, Key, Modifiers, vec2};

use super::TestApp;
use crate::window::command::Command;

const RUNS: [&str; 2] = ["cache-hy.hp", "cache-fixed-hy.hp"];

#[test]
fn keys_reach_only_the_active_graph() {
    let mut app = TestApp::with_profiles(&RUNS);
    let modes = |app: &mut TestApp| [app.view(0).mode, app.view(1).mode];
    app.press_key(Key::M);
    assert_eq!(modes(&mut app), [Mode::Lines, Mode::Stacked]);
    app.hover(app.graph_rects()[1].center());
    app.press_key(Key::P);
    assert_eq!(modes(&mut app), [Mode::Lines, Mode::Percent]);

    // Keys that arrive in one frame apply in order.
    let press = |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
    app.0.input_mut().events.extend([Key::M, Key::PageUp, Key::P].map(press));
    app.run_until_idle();
    assert_eq!(modes(&mut app), [Mode::Percent, Mode::Lines]);
}

#[test]
fn each_graph_has_its_own_mode_and_order() {
    let mut app = TestApp::with_profiles(&RUNS);
    for (name, mode) in
        [("Lines", Mode::Lines), ("Percent", Mode::Percent), ("Stacked", Mode::Stacked), ("Lines", Mode::Lines)]
    {
        app.click(name, 1);
        assert_eq!([app.view(0).mode, app.view(1).mode], [Mode::Stacked, mode]);
    }
    app.click("More", 0);
    app.click_menu_item("Band order");
    app.click_menu_item("By name");
    assert_eq!([app.view(0).order, app.view(1).order], [Order::Name, Order::Size]);
}

#[test]
fn centre_has_one_color_in_every_graph() {
    let mut app = TestApp::with_profiles(&RUNS);
    for name in ["Variant", "Tile", "Audit"] {
        let colors = [0, 1].map(|index| {
            let centre = app.pane(index).with_profile(|profile| profile.find(name)).unwrap();
            app.pane(index).plot.graph.layout().color(centre).unwrap()
        });
        assert_eq!(colors[0], colors[1], "{name}");
    }
}

#[test]
fn linked_graphs_share_their_axes_until_they_are_unlinked() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp", "server-hT.hp"]);
    let compare_axes = |app: &mut TestApp| {
        let [first, second] = [0, 1].map(|index| {
            let layout = app.pane(index).plot.graph.layout();
            (layout.x_axis().range(), layout.y_axis().range())
        });
        (first.0 == second.0, first.1 == second.1)
    };
    assert_eq!(compare_axes(&mut app), (false, false));
    app.find("Link the time axes", 0).click();
    app.0.run_steps(3);
    assert_eq!(compare_axes(&mut app), (true, false), "linking takes effect immediately");
    app.press_key(Key::PageDown);
    app.press_key(Key::Plus);
    assert!(!app.view(0).span.follows());
    assert_eq!(compare_axes(&mut app), (true, false));
    app.press_key(Key::Y);
    assert_eq!(compare_axes(&mut app), (true, true));
    [Key::T, Key::Y, Key::Num0].into_iter().for_each(|key| app.press_key(key));
    assert_eq!(compare_axes(&mut app), (false, false));
}

#[test]
fn overview_selects_moves_and_resizes_the_range() {
    let mut app = TestApp::with_profiles(&RUNS[..1]);
    let costgraph_core::Interval { from: first, to: last } = app.pane(0).plot.graph.layout().extent();
    for (drag_start, drop, expected) in
        [(0.2, 0.4, [0.2, 0.4]), (0.3, 0.6, [0.5, 0.7]), (0.5, 0.1, [0.1, 0.7]), (0.4, 0.95, [0.4, 1.0])]
    {
        let overview = app.find("The whole run", 0).rect().shrink2(vec2(5.0, 0.0));
        app.drag(overview.lerp_inside(vec2(drag_start, 0.5)), overview.lerp_inside(vec2(drop, 0.5)));
        let Span::Range { from, to } = app.view(0).span else { panic!("no range") };
        let shares = [from, to].map(|x| (x - first) / (last - first));
        assert!(
            (shares[0] - expected[0]).abs() + (shares[1] - expected[1]).abs() < 0.02,
            "{shares:?} for {expected:?}"
        );
    }
}

#[test]
fn help_lists_every_command_and_shortcuts_are_unique() {
    let mut app = TestApp::with_profiles(&RUNS[..1]);
    app.press(Modifiers::SHIFT, Key::Questionmark);
    for (index, &(_, name, modifiers, key)) in Command::ALL.iter().enumerate() {
        let listed = app
            .0
            .ctx
            .content_rect()
            .contains_rect(egui_kittest::kittest::Queryable::get_all_by_label(&app.0, name).last().unwrap().rect());
        assert!(listed, "{name} is outside the window");
        assert!(!Command::ALL[..index].iter().any(|other| (other.2, other.3) == (modifiers, key)), "{name}");
    }
    app.press_key(Key::M);
    app.press_key(Key::Escape);
    assert!(!app.viewer().is_help_shown);
    assert_eq!(app.view(0).mode, Mode::Stacked);
}
