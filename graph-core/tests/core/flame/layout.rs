use costgraph_core::{
    Button, Input, Interval, Key, Modifiers, Point, Rect, Span, Style, Viewport,
    backend::Layer,
    flame::{FlameController, FlameEvent, FlameFocus, FlameLayout, FlameProfile, FlameTree},
};

use super::{create_profile, create_tree};
use crate::harness::FixedWidthMeasurer;

struct FlameHarness {
    tree: FlameTree,
    controller: FlameController,
    layout: FlameLayout,
    style: Style,
    viewport: Viewport,
    now: f64,
}

impl FlameHarness {
    /// The plot is 1000 pixels wide.
    fn new(tree: FlameTree) -> Self {
        let (controller, layout, style) = Default::default();
        let mut harness = Self { tree, controller, layout, style, viewport: Viewport::new(1024, 300), now: 0.0 };
        harness.advance_until_idle();
        harness
    }

    fn advance(&mut self) {
        self.now += 1.0 / 60.0;
        let view = self.controller.advance(self.now);
        self.layout.update(&self.tree, view, &self.style, self.viewport, &mut FixedWidthMeasurer).unwrap();
    }

    fn advance_until_idle(&mut self) {
        let is_idle = (0..120).any(|_| {
            self.advance();
            self.layout.next_frame().is_none()
        });
        assert!(is_idle && self.layout.is_up_to_date(&self.tree, &self.controller.view, &self.style, self.viewport));
    }

    fn send(&mut self, inputs: impl IntoIterator<Item = Input>) {
        inputs.into_iter().for_each(|input| _ = self.controller.handle(input, &self.layout));
    }

    fn click(&mut self, point: Point) {
        self.send([
            Input::Move(point),
            Input::Press(Button::Primary, Modifiers::default()),
            Input::Release(Button::Primary),
            Input::Leave,
        ]);
    }

    fn find_frame(&self, name: &str) -> Option<Rect> {
        self.layout.frames().find(|(_, node)| node.is_some_and(|node| node.name() == name)).map(|(rect, _)| rect)
    }

    fn get_fill(&self, name: &str) -> costgraph_core::Color {
        let center = self.find_frame(name).unwrap().center();
        self.layout.display_list().shapes(Layer::Under).iter().rfind(|shape| shape.rect.contains(center)).unwrap().color
    }

    fn has_text(&self, layer: Layer, expected: &str) -> bool {
        self.layout.display_list().texts(layer).any(|text| text.text.contains(expected))
    }
}

const STACKS: [(&str, f64); 4] =
    [("main;parse;lex", 20.0), ("main;parse", 5.0), ("main;emit;write", 70.0), ("idle", 5.0)];

#[test]
fn frames_are_as_wide_as_their_costs_and_sorted_by_name() {
    let harness = FlameHarness::new(create_tree(&STACKS));
    let get_extent = |name| harness.find_frame(name).map(|rect| (rect.left - harness.layout.plot().left, rect.width()));
    let expected = [(0.0, 50.0), (50.0, 950.0), (50.0, 700.0), (750.0, 250.0), (750.0, 200.0)];
    assert_eq!(["idle", "main", "emit", "parse", "lex"].map(get_extent), expected.map(Some));
    assert_eq!(harness.find_frame("lex").unwrap().top, harness.find_frame("parse").unwrap().bottom);
}

#[test]
fn click_zooms_with_easing_and_the_zoom_survives_a_new_tree() {
    let mut harness = FlameHarness::new(create_tree(&STACKS));
    harness.click(harness.find_frame("parse").unwrap().center());
    assert_eq!(
        harness.controller.take_events(),
        [FlameEvent::FrameClicked { name: "parse".into(), button: Button::Primary }]
    );
    let mut widths = Vec::new();
    for _ in 0..40 {
        harness.advance();
        widths.push(harness.find_frame("parse").unwrap().width());
    }
    widths.dedup();
    assert!(
        widths.len() > 8 && widths.is_sorted() && (widths[0], widths[widths.len() - 1]) == (250.0, 1000.0),
        "{widths:?}"
    );

    harness.tree = create_tree(&[("main;parse;lex", 1.0), ("main;parse", 1.0), ("a", 500.0)]);
    harness.advance();
    assert_eq!(["parse", "lex"].map(|name| harness.find_frame(name).unwrap().width()), [1000.0, 500.0]);
    harness.click(harness.find_frame("parse").unwrap().center());
    assert_eq!(harness.controller.view.zoom, ["main"]);
    harness.send([Input::Key(Key::Escape)]);
    harness.advance_until_idle();
    assert!(harness.find_frame("a").is_some());
}

#[test]
fn narrow_frames_merge_and_can_be_reached_by_clicks() {
    let mut profile = FlameProfile::new();
    (0..100_000).for_each(|index| profile.push(0.0, ["main", &format!("f{index:05}"), "leaf"], 1.0).unwrap());
    profile.push(0.0, ["main", "f50000 wide"], 100_000.0).unwrap();
    let mut harness = FlameHarness::new(profile.build_tree(Span::All, &FlameFocus::TopDown));
    let widths = |harness: &FlameHarness| {
        Vec::from_iter(harness.layout.frames().map(|(rect, node)| (rect.width(), node.is_some())))
    };
    assert_eq!(widths(&harness), [(1000.0, true), (250.0, false), (250.0, false), (500.0, true)]);
    let point = Point::new(100.0, harness.find_frame("f50000 wide").unwrap().center().y);
    for _ in 0..4 {
        harness.click(point);
        harness.advance_until_idle();
    }
    assert!(harness.find_frame("leaf").is_some() && harness.layout.frames().count() <= 2003);
}

#[test]
fn deep_hot_path_is_scrolled_into_view_and_the_wheel_reaches_both_ends() {
    let names: Vec<_> = (0..60).map(|depth| format!("f{depth}")).collect();
    let mut harness = FlameHarness::new(create_tree(&[(&names[..40].join(";"), 95.0), (&names.join(";"), 5.0)]));
    assert_eq!(["f0", "f39", "f59"].map(|name| harness.find_frame(name).is_some()), [false, true, false]);
    for (notches, name) in [(1.0, "f0"), (-1.0, "f59")] {
        for _ in 0..30 {
            harness.send([
                Input::Move(Point::new(900.0, 100.0)),
                Input::Wheel { x: 0.0, y: notches, modifiers: Modifiers::default() },
            ]);
            harness.advance();
        }
        harness.advance_until_idle();
        let (rect, plot) = (harness.find_frame(name).unwrap(), harness.layout.plot());
        assert!(
            rect.top == plot.top || (plot.bottom - rect.height()..=plot.bottom).contains(&rect.bottom),
            "{name} is at {rect:?}"
        );
    }
}

#[test]
fn functions_have_the_colours_of_the_graph_and_use_none_up() {
    let mut harness = FlameHarness::new(create_tree(&STACKS));
    assert_eq!(harness.style.colors.entries(), []);
    harness.style.colors.assign_names(["write", "lex"]);
    harness.advance();
    assert_eq!(
        ["write", "lex"].map(|name| harness.get_fill(name)),
        ["write", "lex"].map(|name| harness.style.colors.color(name))
    );
    harness.controller.view.highlight = Some("lex".into());
    harness.advance();
    assert_eq!(["write", "lex"].map(|name| harness.get_fill(name) == harness.style.colors.color(name)), [false, true]);
}

#[test]
fn heading_and_tooltip_state_the_figures() {
    let mut profile = create_profile(&STACKS);
    profile.is_estimate = true;
    let mut harness =
        FlameHarness::new(profile.build_tree(Span::All, &FlameFocus::TopDown).with_search(|name| name == "parse"));
    harness.send([Input::Move(harness.find_frame("parse").unwrap().center())]);
    harness.advance();
    assert!(["total 100", "matched 25.0%", "estimate"].iter().all(|text| harness.has_text(Layer::Over, text)));
    assert!(["parse", "25 (25.0%)", "5 (5.00%)"].iter().all(|text| harness.has_text(Layer::Top, text)));
    assert_eq!(harness.layout.hover().unwrap().path(), ["main", "parse"]);
}

#[test]
fn callers_are_above_the_function_and_callees_below_it() {
    let harness =
        FlameHarness::new(create_profile(&STACKS).build_tree(Span::All, &FlameFocus::Function("parse".into())));
    let [caller, function, callee] = ["main", "parse", "lex"].map(|name| harness.find_frame(name).unwrap());
    assert_eq!((caller.top, caller.bottom, function.bottom), (harness.layout.plot().top, function.top, callee.top));
    assert_eq!([caller, function, callee].map(|rect| rect.width()), [1000.0, 1000.0, 800.0]);
}

#[test]
fn differential_frames_are_coloured_by_their_change() {
    let [before, after] =
        [[("same", 5.0), ("old", 5.0)], [("same", 5.0), ("new", 5.0)]].map(|stacks| create_tree(&stacks));
    let harness = FlameHarness::new(FlameTree::compare(&before, &after).unwrap());
    assert_eq!(
        ["new", "old"].map(|name| harness.get_fill(name)),
        [harness.style.theme.warning, harness.style.theme.accent]
    );
    assert!(harness.has_text(Layer::Over, "vanished") && harness.find_frame("same").unwrap().width() == 500.0);
}

#[test]
fn degenerate_sizes_trees_and_input_do_not_panic() {
    let deep_stack = vec!["recurse"; 100_000].join(";");
    for stacks in [
        &[][..],
        &[("zero", 0.0)],
        &[("up", 1.0), ("down", -1.0)],
        &[(&deep_stack, 1.0)],
        &[("tiny", 1e-300), ("huge", 1e30)],
    ] {
        for focus in [FlameFocus::TopDown, FlameFocus::Inverted, FlameFocus::Function("recurse".into())] {
            let mut harness = FlameHarness::new(create_profile(stacks).build_tree(Span::All, &focus));
            assert!(harness.layout.frames().count() <= 40);
            for (width, height) in [(0, 0), (1, 1), (30, 40), (400, 35)] {
                harness.viewport = Viewport::new(width, height);
                harness.advance();
                harness.send([
                    Input::Move(Point::new(15.0, 26.0)),
                    Input::Pinch(1e30),
                    Input::Key(Key::Right),
                    Input::Key(Key::Down),
                ]);
                harness.send([Input::Press(Button::Primary, Modifiers::default()), Input::Move(Point::new(0.0, 0.0))]);
                harness.advance();
                harness.send([Input::Release(Button::Primary)]);
                harness.advance_until_idle();
            }
        }
    }
    let FlameHarness { tree, mut controller, mut layout, style, viewport, .. } =
        FlameHarness::new(create_tree(&STACKS));
    controller.view.window = Some(Interval::new(0.0, f64::NAN));
    assert!(layout.update(&tree, &controller.view, &style, viewport, &mut FixedWidthMeasurer).is_err());
    assert_eq!(layout.frames().count(), 0);
}

#[test]
fn label_loses_its_qualifiers_and_then_its_end() {
    let name = "net/http.(*Server).ListenAndServe";
    let get_label = |width: f64| {
        let harness = FlameHarness::new(create_tree(&[(name, width), ("~", 1000.0 - width)]));
        let rect = harness.find_frame(name).unwrap();
        let label = harness.layout.display_list().texts(Layer::Over).find(|text| text.rect.overlaps(&rect));
        assert!(label.is_none_or(|label| label.rect.right <= rect.right));
        label.map(|label| label.text.to_owned())
    };
    let labels = [400.0, 130.0, 70.0, 20.0].map(get_label);
    assert_eq!(
        [labels[0].as_deref(), labels[1].as_deref(), labels[3].as_deref()],
        [Some(name), Some("ListenAndServe"), None]
    );
    assert!(labels[2].as_ref().is_some_and(|label| label.starts_with("Lis") && label.ends_with('…')), "{labels:?}");
}
