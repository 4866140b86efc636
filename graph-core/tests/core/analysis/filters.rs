use costgraph_core::{
    document::SelectedProfile,
    formats::{self, Document},
    stacks::{Group, Selection},
};

use crate::{collect_samples, testdata};

fn build_selection(only: &[&str], hide: &[&str], group: Option<Group>) -> Selection {
    let [only, hide] = [only, hide].map(|patterns| patterns.iter().map(|&pattern| pattern.into()).collect());
    Selection { only, hide, group, ..Selection::default() }
}

fn parse_stacks() -> Document {
    let text = "main;db::get 1\nmain;db::put 2\nmain;web::serve;db::get 4\nmain;web::serve 8\nmain 16\n";
    let mut document = Document::default();
    document.read(text.as_bytes(), &mut *formats::reader()).unwrap();
    document
}

fn format_selected_costs(selection: &Selection) -> String {
    let mut document = parse_stacks();
    document.select(selection).unwrap();
    let costs = collect_samples(&document.profile).remove(0).1;
    costs.iter().map(|(name, cost)| format!("{name}={cost}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn names_are_filtered_and_then_grouped() {
    let module = Some(Group::Module);
    assert_eq!(format_selected_costs(&build_selection(&["get", "^main"], &[], None)), "db::get=5 main=16");
    assert_eq!(format_selected_costs(&build_selection(&["::"], &["put"], None)), "db::get=5 web::serve=8");
    assert_eq!(format_selected_costs(&build_selection(&[], &[], module)), "db=7 main=16 web=8");
    assert_eq!(format_selected_costs(&build_selection(&["^db$"], &["put"], module)), "db=5");
    assert_eq!(
        format_selected_costs(&Selection { entry: Some("serve".into()), ..build_selection(&[], &[], module) }),
        "db=4 web=8"
    );
}

#[test]
fn grouping_by_module_preserves_totals_and_module_names() {
    for (file, name) in [("server-hT.hp", "Data.IntMap.Internal"), ("cache-hm.hp", "Shop.Audit")] {
        let document = Document::open(testdata("ghc").join(file)).unwrap();
        let mut selected = SelectedProfile::new(build_selection(&[], &[], Some(Group::Module)));
        let (read, grouped) = (&document.profile, selected.update(&document).unwrap());
        assert_eq!(grouped.totals(grouped.indices()).sum, read.totals(read.indices()).sum);
        assert!(grouped.find(name).is_some() && selected.collect_warnings(&document).is_empty(), "{file}");
    }
}

#[test]
fn ineffective_or_empty_selections_warn() {
    let warning = |selection| {
        let mut document = Document::open(testdata("ghc/cache-hy.hp")).unwrap();
        document.select(&selection).map(|()| document.warnings.join("\n"))
    };
    assert!(warning(build_selection(&["Absent"], &[], None)).unwrap().contains("leaves none"));
    assert!(warning(build_selection(&[], &[], Some(Group::Module))).unwrap().contains("none is grouped"));
    assert!(warning(build_selection(&[], &["("], None)).unwrap_err().to_string().contains("not a regular expression"));
}

#[test]
fn filter_updates_incrementally() {
    let (mut document, mut selected) = (Document::default(), SelectedProfile::new(build_selection(&[], &["b"], None)));
    for (x, name, total) in [(0.0, "a", 1.0), (1.0, "b", 0.0), (2.0, "c", 1.0)] {
        document.profile.push(x, [(name, 1.0)]).unwrap();
        assert_eq!(selected.update(&document).unwrap().last().map(|last| (last.x, last.total)), Some((x, total)));
    }
}
