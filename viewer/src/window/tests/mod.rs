//! Tests of the user interface through egui_kittest. `tests/cli/window.rs` tests the real window.

mod background;
mod boards;
mod centre_list;
mod compare;
mod drill;
mod export;
mod flame;
mod graphs;
mod layout;
mod open;
mod polling;
mod unsaved;

use std::{
    cell::Cell,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::{Duration, Instant},
};

use costgraph_core::{
    Profile, Style, View,
    live::{Address, Status},
};
use costgraph_render::{
    EguiRenderer,
    offscreen::{Canvas, Gpu},
};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Role};
use egui_kittest::{Harness, Node, kittest::Queryable};

use super::{Viewer, job::WorkerGroup, pane::Pane};

pub(super) static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap());

/// The path of a GHC profile in the test data.
pub(super) fn sample_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/ghc").join(name)
}

/// Waits until no source is reading its backlog.
pub(super) fn wait_for_sources(viewer: &Viewer) {
    for source in viewer.columns.panes().filter_map(|pane| pane.source.live_source()) {
        assert!(source.wait_until(Duration::from_secs(60), || !matches!(source.status(), Status::Loading(_))));
    }
}

/// Waits until no background task is queued or running.
pub(super) fn wait_for_jobs(ctx: &egui::Context) {
    let (group, start) = (WorkerGroup::from_context(ctx), Instant::now());
    while group.task_count() > 0 {
        assert!(start.elapsed() < Duration::from_secs(60), "timed out waiting for the background tasks");
        std::thread::sleep(Duration::from_micros(200));
    }
}

thread_local! {
    /// Whether each frame of a [`TestApp`] ends by waiting for its jobs, so that the next one has their outputs.
    static WAITS_FOR_JOBS: Cell<bool> = const { Cell::new(true) };
}

impl Pane {
    fn with_profile<R>(&self, read: impl FnOnce(&Profile) -> R) -> R {
        read(&self.snapshot().profile)
    }
}

/// A 1280x720 window. Each action runs frames until none is requested, and so fails if the window never
/// becomes idle.
struct TestApp(Harness<'static, Option<Viewer>>);

impl TestApp {
    fn with_profiles(samples: &[&str]) -> Self {
        let show = |ui: &mut egui::Ui, viewer: &mut Option<Viewer>| match viewer {
            Some(viewer) => {
                viewer.show(ui);
                if WAITS_FOR_JOBS.get() {
                    wait_for_jobs(ui.ctx());
                }
            }
            // Fonts take effect from the next frame.
            None => {
                let renderer = EguiRenderer::with_target(&GPU.device, &GPU.queue, Canvas::PLAIN);
                *viewer = Some(Viewer::new(ui.ctx(), renderer, Style::default()));
            }
        };
        let mut app = Self(Harness::builder().with_size([1280.0, 720.0]).with_max_steps(40).build_ui_state(show, None));
        app.open(samples.iter().map(|name| sample_path(name)));
        app
    }

    fn viewer(&mut self) -> &mut Viewer {
        self.0.state_mut().as_mut().unwrap()
    }

    fn open(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.viewer().open(paths.into_iter().map(Address::File).collect());
        self.run_until_idle();
    }

    fn run_until_idle(&mut self) {
        self.0.run();
        wait_for_sources(self.viewer());
        self.0.run();
        // `run` does not wait for a repaint that is requested with a delay.
        let start = Instant::now();
        while self.viewer().columns.panes().any(Pane::is_preloading) {
            assert!(start.elapsed() < Duration::from_secs(60), "timed out waiting for a graph to preload");
            std::thread::sleep(Duration::from_millis(10));
            self.0.run();
        }
    }

    fn pane(&mut self, index: usize) -> &mut Pane {
        self.viewer().columns.panes_mut().nth(index).unwrap()
    }

    fn view(&mut self, index: usize) -> View {
        self.pane(index).plot.graph.controller.view.clone()
    }

    /// The names of the panes, with `|` between columns.
    fn describe_layout(&mut self) -> String {
        let names = |panes: &[Pane]| {
            panes.iter().map(|pane| pane.source.name.trim_end_matches(".hp")).collect::<Vec<_>>().join(" ")
        };
        self.viewer().columns.list.iter().map(|column| names(&column.panes)).collect::<Vec<_>>().join(" | ")
    }

    /// The widget at `index` among those labelled `name`.
    #[track_caller]
    fn find<'a>(&'a self, name: &'a str, index: usize) -> Node<'a> {
        self.0.get_all_by_label(name).nth(index).expect(name)
    }

    fn has_text(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    fn graph_rects(&self) -> Vec<Rect> {
        self.0.query_all_by_role(Role::Image).map(|graph| graph.rect()).collect()
    }

    #[track_caller]
    fn click(&mut self, name: &str, index: usize) {
        self.find(name, index).click();
        self.run_until_idle();
    }

    /// Clicks the item of an open menu whose label contains `name`. The label also has a shortcut or an
    /// arrow.
    #[track_caller]
    fn click_menu_item(&mut self, name: &str) {
        self.0.get_all_by_label_contains(name).last().unwrap().click();
        self.run_until_idle();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.run_until_idle();
    }

    fn press_key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// Replaces the text of the focused field, and presses Enter.
    fn type_and_submit(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.0.event(Event::Text(text.into()));
        self.press_key(Key::Enter);
    }

    fn hover(&mut self, position: Pos2) {
        self.0.hover_at(position);
        self.run_until_idle();
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with_modifiers(Modifiers::NONE, from, to);
    }

    fn drag_with_modifiers(&mut self, modifiers: Modifiers, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
        self.hover(from);
        for event in
            [button(from, true), Event::PointerMoved(from.lerp(to, 0.5)), Event::PointerMoved(to), button(to, false)]
        {
            self.0.event(event);
            self.0.run_steps(2);
        }
        self.run_until_idle();
    }
}
