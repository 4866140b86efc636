use egui::{Key, Modifiers, pos2, vec2};

use super::TestApp;

const THREE_PROFILES: [&str; 3] = ["cache-hd.hp", "cache-hm.hp", "server-hT.hp"];

#[test]
fn buttons_add_and_close_columns_and_move_graphs() {
    let mut app = TestApp::with_profiles(&THREE_PROFILES);
    assert_eq!(app.describe_layout(), "cache-hd cache-hm server-hT");
    for (button, index, expected) in [
        ("Move left", 0, "cache-hd cache-hm server-hT"),
        ("Move right", 1, "cache-hd server-hT | cache-hm"),
        ("Move right", 0, "server-hT | cache-hd cache-hm"),
        ("Move left", 2, "server-hT cache-hm | cache-hd"),
        ("New column", 0, "server-hT cache-hm | cache-hd | "),
        ("Close the graph", 1, "server-hT | cache-hd | "),
        ("Close the column", 1, "server-hT | "),
        ("Close the column", 0, ""),
    ] {
        app.click(button, index);
        assert_eq!(app.describe_layout(), expected, "{button} {index}");
    }
    assert!(app.has_text("No profile is open"));
}

#[test]
fn dragging_a_header_moves_the_pane() {
    let mut app = TestApp::with_profiles(&THREE_PROFILES);
    app.click("New column", 0);
    app.drag(app.find("cache-hm.hp", 0).rect().center(), pos2(1000.0, 600.0));
    assert_eq!(app.describe_layout(), "cache-hd server-hT | cache-hm");
    app.drag(app.find("cache-hd.hp", 0).rect().center(), pos2(300.0, 690.0));
    assert_eq!(app.describe_layout(), "server-hT cache-hd | cache-hm");
    app.drag(app.find("cache-hd.hp", 0).rect().center(), pos2(1000.0, 150.0));
    assert_eq!(app.describe_layout(), "server-hT | cache-hd cache-hm");
}

#[test]
fn dragging_a_divider_respects_the_minimum_width() {
    let mut app = TestApp::with_profiles(&THREE_PROFILES[..2]);
    app.press(Modifiers::COMMAND, Key::ArrowRight);
    for (to, width) in [(508.0, 500.0), (10.0, 160.0)] {
        let left = app.graph_rects()[0];
        app.drag(left.right_center(), pos2(to, left.center().y));
        assert!((app.graph_rects()[0].width() - width).abs() < 2.0, "{:?}", app.graph_rects());
    }
}

#[test]
fn maximised_pane_fills_the_window() {
    let mut app = TestApp::with_profiles(&THREE_PROFILES);
    let before = app.graph_rects();
    app.click("Maximise or restore", 1);
    assert!(app.has_text("cache-hm.hp") && !app.has_text("cache-hd.hp"));
    assert!(app.graph_rects()[0].height() > 3.0 * before[1].height());
    app.press_key(Key::F);
    assert_eq!(app.graph_rects(), before);
}

#[test]
fn twelve_sources_form_a_grid_at_any_window_size() {
    let mut app = TestApp::with_profiles(&["cache-hm.hp"; 12]);
    assert_eq!(app.viewer().columns.list.iter().map(|column| column.panes.len()).collect::<Vec<_>>(), [4, 4, 4]);
    app.press_key(Key::F3);
    for size in
        [vec2(0.0, 0.0), vec2(1.0, 900.0), vec2(900.0, 1.0), vec2(90.0, 90.0), vec2(300.0, 200.0), vec2(1280.0, 720.0)]
    {
        app.0.set_size(size);
        app.run_until_idle();
    }
    assert_eq!(app.graph_rects().len(), 12);
}
