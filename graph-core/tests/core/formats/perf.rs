use costgraph_core::{
    Kind, Unit,
    stacks::{Group, Selection},
};

use super::{assert_warns, format_sums, open_testdata, parse};
use crate::{assert_close, stacks::select};

fn select_metric(name: &str) -> Selection {
    Selection { metric: Some(name.into()), ..Selection::default() }
}

#[test]
fn cost_is_spread_over_time() {
    let profile = open_testdata("perf/imaging.perf").profile;
    assert_eq!(
        (profile.meta.kind, &profile.meta.y_unit, profile.meta.title.as_str()),
        (Kind::Amounts, &Unit::Nanoseconds, "imaging")
    );
    let first_x = |name| {
        let centre = profile.find(name).unwrap();
        profile.samples(profile.indices()).find(|sample| sample.cost(centre) > 0.0).unwrap().x
    };
    assert!(profile.len() > 10 && first_x("load_frame") == 0.0 && first_x("sharpen") < first_x("build_quadtree"));
}

#[test]
fn events_are_never_added_and_names_are_demangled() {
    let document = open_testdata("perf/wordindex-two-events-mangled.perf");
    let faults = select(&document, &select_metric("page-faults"));
    assert_eq!(faults.meta.y_unit, Unit::Named("page-faults".into()));
    assert_eq!(faults.totals(faults.indices()).sum % 40.0, 0.0);
    let names = format_sums(&document.profile);
    assert!(names.contains("std::") && !names.contains("_ZN"), "{names}");
}

#[test]
fn frames_have_libraries_and_lines() {
    let by = |group| Selection { group: Some(group), ..Selection::default() };
    let libraries = format_sums(&select(&open_testdata("perf/case-thread-names.perf"), &by(Group::Library)));
    assert_eq!(libraries, "[JIT app cache]=3000 [kernel.kallsyms]=500 [unknown]=200 browser=3000");
    assert_eq!(
        format_sums(&select(&open_testdata("perf/case-no-period-srcline.perf"), &by(Group::Line))),
        "[libregex.so]=1 scan.c:88=2"
    );
}

#[test]
fn alternative_field_lists_are_parsed() {
    let untimed = parse("app 12 cycles:\n\t1 add (/x/app (deleted))\n\napp 2 12 500 cycles:\n\t2 add+0x1\n\n");
    assert_eq!((untimed.profile.meta.kind, format_sums(&untimed.profile).as_str()), (Kind::Runs, "add=501"));
    let flat = parse(
        "app 1 1.000000: PERF_RECORD_COMM: app:1/1\nWarning: 2 chunks lost\n  app 1 1.000001: 7 cycles: beef add (/a)\n",
    );
    assert_eq!(format_sums(&flat.profile), "add=7");
    assert_warns(&flat, "line 2 was skipped");
    let cut = parse("app 1 1.000001: 7 cycles:\n\t1 f (/a)\n\napp 1 1.000002: 7 cycles:\n\t1 g (/a)\n\t2 ma");
    assert_eq!(format_sums(&cut.profile), "f=7");
    assert_warns(&cut, "cut short");
}

const WORK: &str = "app 7 1.000000: 1000 cpu-clock:\n\t1 work (/a)\n\t2 main (/a)\n\napp 7 2.000000: 1000 cpu-clock:\n\t1 work (/a)\n\t2 main (/a)\n\n";

#[test]
fn off_cpu_time_is_a_metric_and_a_column() {
    let measured = "app 7 18446744069.414584: 250000000 offcpu-time:\n\t3 read (/a)\n\t2 main (/a)\n\n";
    let switched = |out: &str, back: &str| {
        format!(
            "app 7 1.250000: sched:sched_switch: {out}\n\t3 read (/a)\n\t2 main (/a)\n\nswapper 0 1.500000: sched:sched_switch: {back}\n\t4 idle (/k)\n\n"
        )
    };
    for waits in [
        measured.into(),
        switched(
            "prev_comm=app prev_pid=7 prev_state=S ==> next_comm=swapper next_pid=0",
            "prev_pid=0 ==> next_pid=7 next_prio=120",
        ),
        switched("app:7 [120] S ==> swapper/0:0 [120]", "swapper/0:0 [120] R ==> app:7 [120]"),
    ] {
        let document = parse(format!("{WORK}{waits}"));
        assert_eq!(
            (format_sums(&document.profile).as_str(), document.profile.extent()),
            ("work=2000", Some((0.0, 1.0)))
        );
        let off_cpu = select(&document, &select_metric("offcpu"));
        assert_close(off_cpu.totals(off_cpu.indices()).sum, 25e7, &waits);
        let rows = document.stacks.unwrap().compute_breakdown(&Selection::default(), 0.0..=9.0).unwrap().rows;
        let waits: Vec<_> = rows.iter().map(|row| (row.name.as_str(), row.off_cpu.unwrap().round())).collect();
        assert_eq!(waits, [("main", 25e7), ("work", 0.0), ("read", 25e7)]);
    }
}

#[test]
fn core_types_of_a_hybrid_cpu_count_one_event() {
    let sample = |event, function| format!("app 1 1.000000: 5 {event}:\n\t1 {function} (/a)\n\n");
    let events = [("cpu_atom/cycles/P", "f"), ("cpu_core/cycles/P", "g"), ("cpu_core/instructions/P", "h")];
    let document = parse(events.map(|(event, function)| sample(event, function)).concat());
    assert_eq!((format_sums(&document.profile).as_str(), document.profile.meta.y_unit.name()), ("f=5 g=5", "cycles"));
    assert_eq!(format_sums(&select(&document, &select_metric("instructions"))), "h=5");
}

#[test]
fn tabs_missing_indentation_and_extra_fields_give_the_same_frames() {
    for text in [
        "app 42 [001] 10.000100: 1 cycles:u:\n        401000\tleaf (/bin/app)\n        402000\tmain (/bin/app)\n\n",
        "app\t42 [001] 10.000100:\t\t1 cycles:u:\n        401000\tleaf (/bin/app)\n\n",
        "app 42 cycles:\n401000 leaf (/bin/app)\n402000 main (/bin/app)\n\n",
        "  app 42 10.000100: 1 cycles:ppp:  401000 leaf+0x4f (/bin/app) ilen: 3 insn: 48 29 d0\n",
        "  app 42 10.000100: 1 cycles:ppp:  401000 leaf+0x4f (/bin/app)    7fa0 4K\n",
        "  app 42 10.000100: 1 cycles:ppp:     0   401000 leaf+0x4f (/bin/app)\n",
    ] {
        let document = parse(text);
        assert_eq!((document.format, format_sums(&document.profile).as_str()), ("perf", "leaf=1"), "{text}");
        assert_eq!(document.stacks.unwrap().libraries(), ["app"], "{text}");
    }
}

#[test]
fn inlined_frames_with_source_lines_keep_their_library() {
    let document = parse(
        "t 1 1.000000: 5 cpu-clock:\n\t11a6 inner+0x3d\n  t.c:3 (inlined)\n\t11a6 outer+0x3d\n  t.c:4 (inlined)\n\
         \t11a6 rec+0x3d (/opt/t)\n  t.c:5\n\n",
    );
    let selection = Selection { library: Some("/opt/t$".into()), ..Selection::default() };
    assert_eq!(format_sums(&select(&document, &selection)), "inner=5");
}
