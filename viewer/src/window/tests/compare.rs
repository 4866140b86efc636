//! The panel that compares runs.

use egui::{Key, Role};
use egui_kittest::kittest::{NodeT, Queryable};

use super::{TestApp, sample_path};

impl TestApp {
    /// Opens the profiles with the comparison panel shown and the centre lists hidden.
    fn with_comparison(samples: &[&str]) -> Self {
        let mut app = Self::with_profiles(samples);
        app.viewer().columns.panes_mut().for_each(|pane| pane.centre_list.settings.shown = Some(false));
        app.click("Compare runs", 0);
        app
    }

    fn has_graph(&self, title: &str) -> bool {
        self.0.query_by_role_and_label(Role::Image, title).is_some()
    }

    /// The values of the combo boxes: the earlier run, the later run and the kind of change.
    fn combo_box_values(&self) -> Vec<String> {
        let mut all: Vec<_> = self.0.query_all_by_role(Role::ComboBox).collect();
        all.sort_by_key(|choice| (choice.rect().top() as i32 / 16, choice.rect().left() as i32));
        all.iter().filter_map(|choice| choice.accesskit_node().value()).collect()
    }
}

#[test]
fn changes_are_sorted_by_size_and_a_click_overlays_the_centre() {
    let mut app = TestApp::with_comparison(&["cache-fixed-hy.hp", "cache-hy.hp"]);
    assert_eq!(app.row_names()[..3], ["Total", "Audit", "Price"]);
    assert!(app.has_graph("Total"));
    app.click("Audit", 0);
    assert!(app.has_graph("Audit"));
    assert_eq!([app.highlighted_name(0), app.highlighted_name(1)], [Some("Audit".into()), Some("Audit".into())]);
    app.press_key(Key::C);
    assert_eq!((app.graph_rects().len(), app.highlighted_name(0)), (2, None));
}

#[test]
fn runs_can_be_selected_and_changes_filtered() {
    let mut app = TestApp::with_comparison(&["cache-hy.hp", "cache-hd.hp", "cache-fixed-hy.hp"]);
    assert_eq!(app.combo_box_values()[..2], ["cache-hy.hp", "cache-hd.hp"]);
    app.0.get_by_value(&app.combo_box_values()[2]).click();
    app.run_until_idle();
    app.click_menu_item(" appeared");
    assert_eq!(app.row_names()[..2], ["Total", "Bin"]);
    app.click("Swap before and after", 0);
    assert_eq!(app.row_names()[..2], ["Total", "IntMap"]);

    app.click("Before", 0);
    app.0.get_by_role_and_label(Role::Button, "cache-fixed-hy.hp").click();
    app.run_until_idle();
    assert_eq!(app.combo_box_values(), ["cache-fixed-hy.hp", "cache-hy.hp", "0 appeared"]);
}

#[test]
fn centre_list_row_opens_the_comparison() {
    let mut app = TestApp::with_profiles(&["cache-hy.hp", "cache-fixed-hy.hp"]);
    app.find("Variant", 0).click_secondary();
    app.run_until_idle();
    app.click_menu_item("See it in all runs");
    assert!(app.has_graph("Variant"));
}

#[test]
fn runs_with_equal_names_are_labelled_with_their_directories() {
    let directory = tempfile::tempdir().unwrap();
    let copies = ["monday", "tuesday"].map(|day| {
        std::fs::create_dir(directory.path().join(day)).unwrap();
        let copy = directory.path().join(day).join("prog.hp");
        std::fs::copy(sample_path("server-hT.hp"), &copy).unwrap();
        copy
    });
    let mut app = TestApp::with_comparison(&[]);
    assert!(app.has_text("Nothing to compare yet"));
    app.open(copies);
    assert_eq!(
        app.combo_box_values()[..2],
        ["monday/prog.hp", "tuesday/prog.hp"].map(|name| name.replace('/', std::path::MAIN_SEPARATOR_STR))
    );
}

#[test]
fn incompatible_runs_show_the_reason() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "JOB \"x\"\nVALUE_UNIT \"seconds\"\nBEGIN_SAMPLE 1\na\t5\nEND_SAMPLE 1\n").unwrap();
    let mut app = TestApp::with_comparison(&["server-hT.hp"]);
    app.open([file.path().into()]);
    assert!(app.has_text("cannot be compared: one run is in bytes") && app.has_text("do not fit one graph"));

    let mut app = TestApp::with_profiles(&["server-hT.hp", "server-killed.hp"]);
    app.click("Group by module", 0);
    app.press_key(Key::C);
    assert!(app.has_text("grouped or filtered differently"));
}

#[test]
fn runs_with_different_default_metrics_are_compared_by_the_first_one() {
    let directory = tempfile::tempdir().unwrap();
    let runs = [("before", "Ir Dr", "100 7"), ("after", "Dr Ir", "7 100")].map(|(name, events, costs)| {
        let path = directory.path().join(name);
        std::fs::write(&path, format!("# callgrind format\nevents: {events}\nfl=a.c\nfn=main\n1 {costs}\n")).unwrap();
        path
    });
    let mut app = TestApp::with_comparison(&[]);
    app.open(runs);
    app.0.get_by_label("Kind of change").click();
    app.run_until_idle();
    assert!(app.has_text("1 unchanged") && app.has_graph("Total"));
}
