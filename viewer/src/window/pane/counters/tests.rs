use std::{net::UdpSocket, time::Duration};

use costgraph_core::{
    ColorMap,
    counters::{Counters, Metric},
    formats::Document,
    live::{Address, SourceState, Status},
    stacks::Selection,
};
use egui::{Key, Modifiers};
use egui_kittest::{Harness, kittest::Queryable};

use super::{CounterTable, PaneSource};
use crate::window::{pane::snapshot::SnapshotLoader, tests::wait_for_jobs};

struct Fixture {
    source: PaneSource,
    table: CounterTable,
    loader: SnapshotLoader,
    selection: Selection,
    highlight: Option<String>,
}

impl Fixture {
    fn wait_until(&self, condition: impl Fn(&SourceState) -> bool) {
        assert!(
            self.source
                .live_source()
                .unwrap()
                .wait_until(Duration::from_secs(60), || condition(&self.source.take_snapshot()))
        );
    }

    fn row_values(&self) -> Vec<(&str, f64, Option<f64>)> {
        let rows = self.loader.snapshot().counters.iter().flat_map(|snapshot| &snapshot.rows);
        rows.map(|counter| (counter.name.as_str(), counter.total, counter.share)).collect()
    }
}

/// Returns a table whose source has received `datagram`, and a socket that is connected to the source.
fn create_harness(datagram: &str) -> (Harness<'static, Fixture>, UdpSocket) {
    let source = PaneSource::open(Address::Counters("127.0.0.1:0".into()), Default::default(), || {});
    let fixture = Fixture {
        source,
        table: CounterTable::default(),
        loader: SnapshotLoader::default(),
        selection: Selection::default(),
        highlight: None,
    };
    fixture.wait_until(|shared| matches!(shared.status, Status::Waiting(_)));
    let client = UdpSocket::bind("127.0.0.1:0").unwrap();
    client.connect(fixture.source.take_snapshot().status.to_string().split_once("udp://").unwrap().1).unwrap();
    client.send(datagram.as_bytes()).unwrap();
    fixture.wait_until(|shared| !shared.document.profile.is_empty());
    let show = |ui: &mut egui::Ui, fixture: &mut Fixture| {
        let settings = fixture.table.update(ui.ctx(), &fixture.source, &mut fixture.selection);
        // The first update starts a job, and the second collects its output.
        for _ in 0..2 {
            fixture.loader.update(ui.ctx(), &fixture.source, &fixture.selection, settings.clone(), |_| true);
            wait_for_jobs(ui.ctx());
        }
        let snapshot = fixture.loader.snapshot().counters.as_ref().unwrap();
        fixture.table.show(ui, snapshot, &ColorMap::new(), &mut fixture.highlight);
    };
    (Harness::new_ui_state(show, fixture), client)
}

fn click(harness: &mut Harness<'_, Fixture>, label: &str) {
    harness.get_by_label(label).click();
    harness.run_steps(4);
}

#[test]
fn shares_are_relative_to_the_sum_or_the_reference_counter() {
    let (mut harness, _) = create_harness("frame:60|ms\nphysics:15|ms\nhits:3|c");
    assert_eq!(harness.state().row_values(), [("frame", 60.0, Some(0.8)), ("physics", 15.0, Some(0.2))]);
    click(&mut harness, "frame");
    assert_eq!(harness.state().row_values(), [("frame", 60.0, Some(1.0)), ("physics", 15.0, Some(0.25))]);
    assert_eq!(harness.state().highlight.as_deref(), Some("frame"));
    click(&mut harness, "Counts (1)");
    assert_eq!((harness.state().row_values(), &harness.state().highlight), (vec![("hits", 3.0, Some(1.0))], &None));
    assert!(harness.state().source.take_snapshot().document.profile.find("hits").is_some());
}

#[test]
fn counting_continues_during_a_pause_and_restarts_after_a_reset() {
    let (mut harness, client) = create_harness("inc a");
    click(&mut harness, "Pause");
    client.send(b"a:2|c").unwrap();
    std::thread::sleep(Duration::from_millis(250));
    harness.step();
    assert_eq!(harness.state().row_values()[0].1, 1.0);
    click(&mut harness, "Resume");
    harness.state().wait_until(|shared| shared.document.profile.totals(0..usize::MAX).sum == 3.0);
    harness.step();
    assert_eq!(harness.state().row_values()[0].1, 3.0);

    harness.state_mut().source.reset_counters();
    harness.step();
    assert_eq!(harness.state().row_values(), []);
}

#[test]
fn saving_overwrites_a_file_only_after_confirmation() {
    let (mut harness, _) = create_harness("a:7|g");
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    click(&mut harness, "Save…");
    harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
    harness.event(egui::Event::Text(file.to_str().unwrap().into()));
    harness.key_press(Key::Enter);
    harness.run_steps(4);
    assert_eq!(file.metadata().unwrap().len(), 0);
    click(&mut harness, "Replace the file");
    harness.get_by_label_contains("Saved ");
    let mut saved = Document::open(&file).unwrap();
    assert_eq!(Counters::of(&mut saved).unwrap().rows(Metric::Gauge, None)[0].total, 7.0);
}
