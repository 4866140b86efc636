use costgraph_core::stacks::{Group, Selection};

use super::{assert_warns, format_sums, open_testdata, parse, read_error_message, read_testdata};
use crate::stacks::select;

fn select_metric(name: &str) -> Selection {
    Selection { metric: Some(name.into()), ..Selection::default() }
}

#[test]
fn event_sums_equal_the_stated_totals() {
    for (file, key) in
        [("callgrind/wordindex-instr-cache.callgrind", "totals:"), ("callgrind/imaging.cachegrind", "summary:")]
    {
        let (document, text) = (open_testdata(file), String::from_utf8(read_testdata(file)).unwrap());
        let fields = |key| text.lines().find_map(|line| line.strip_prefix(key)).unwrap().split_whitespace();
        assert!(fields("events:").count() >= 9);
        for (event, total) in fields("events:").zip(fields(key)) {
            assert_eq!(select(&document, &select_metric(event)).totals(0..1).sum.to_string(), total, "{file}: {event}");
        }
    }
}

#[test]
fn positions_are_relative_and_inlined_lines_keep_their_file() {
    let document = parse(
        "positions: instr line\nevents: A B\nevent: C = A + 10 * B : cost\nfl=(1) a.c\nfn=(1) f\n0x10 5 1 1\n+2 +2 2\n\
         jump=1 +9 +9\n* -1\nfi=(2) b.h\n+1 * 4\ncfn=(2) g\ncalls=3 0x50 +40\n* +1 8\nfe=(1)\nfn=(2)\n0x50 +1 8\n",
    );
    let by_line = Selection { group: Some(Group::Line), ..Selection::default() };
    assert_eq!(format_sums(&select(&document, &by_line)), "a.c:5=1 a.c:7=2 a.c:8=8 b.h:6=4");
    assert_eq!(format_sums(&select(&document, &select_metric("C"))), "f=17 g=8");
    assert_eq!(format_sums(&select(&document, &select_metric("calls"))), "g=3");
}

#[test]
fn oprofile_data_has_every_counter() {
    let document = open_testdata("callgrind/case-oprofile.callgrind");
    assert_eq!(format_sums(&select(&document, &select_metric("L2_LINES_IN"))), "gaussian_blur=32 sharpen=29");
    let by_library = Selection { group: Some(Group::Library), ..Selection::default() };
    assert_eq!(format_sums(&select(&document, &by_library)), "imaging=50 libfilters.so=950");
    assert_eq!(document.stacks.unwrap().compute_breakdown(&by_library, 0.0..=0.0).unwrap().rows[0].inclusive, None);
}

#[test]
fn context_suffixes_are_stripped_but_lifetimes_are_not() {
    let document =
        parse("events: A\nob=/lib/x.so\nfn=f'2'main\n1 1\nfn=g<'a, &'b T>'main\n1 2\nfn=???\n1 4\nfn=_ZN1a1bEv\n1 8\n");
    assert_eq!(format_sums(&document.profile), "[x.so]=4 a::b()=8 f=1 g<'a, &'b T>=2");
}

#[test]
fn the_threads_of_a_part_are_one_sample() {
    let part = |part, thread| format!("part: {part}\nthread: {thread}\nevents: A\nfn=f\n1 {thread}\n");
    let profile = parse([part(1, 1), part(2, 1), part(1, 2)].concat()).profile;
    assert_eq!(profile.samples(0..9).map(|sample| sample.total).collect::<Vec<_>>(), [3.0, 1.0]);
}

#[test]
fn an_unmarked_cycle_has_only_an_upper_bound() {
    let call = |to: &str, cost| format!("cfn={to}\ncalls=1 1\n1 {cost}\n");
    let text =
        format!("events: A\nfn=main\n1 90\n{}fn=a\n1 6\n{}fn=b\n1 4\n{}", call("a", 10), call("b", 9), call("a", 5));
    let rows = parse(text).stacks.unwrap().compute_breakdown(&Selection::default(), 0.0..=0.0).unwrap().rows;
    let found: Vec<_> =
        rows.iter().map(|row| (row.name.as_str(), row.inclusive.unwrap(), row.is_upper_bound)).collect();
    assert_eq!(found, [("main", 100.0, false), ("a", 10.0, true), ("b", 9.0, true)]);
}

#[test]
fn errors_and_warnings_name_the_cause() {
    assert_eq!(
        read_error_message(read_testdata("callgrind/case-undefined-name.callgrind")),
        "line 6: function (17) is used but never defined"
    );
    assert!(read_error_message("events: A\nfn=f\n1 2 3\n").starts_with("line 3: there are more costs"));
    assert_warns(&parse(&read_testdata("callgrind/imaging-run1.callgrind")[..6000]), "some costs are missing");
    assert_warns(&parse(&read_testdata("callgrind/imaging-parts.callgrind")[..20_000]), "last part is left out");
    let mut xdebug = open_testdata("callgrind/case-xdebug.callgrind");
    xdebug.select(&select_metric("memory")).unwrap();
    assert!(xdebug.profile.last().unwrap().cost(xdebug.profile.find("php::usort").unwrap()) < 0.0);
}

#[test]
fn addresses_in_a_stripped_binary_are_named_after_the_binary() {
    let document = parse("events: Ir\nob=/bin/app\nfn=0x0000000000001169\n0 3\nfn=0x00000000000011a0'2\n0 4\n");
    assert_eq!(format_sums(&document.profile), "[app]=7");

    // The start-up code calls libc, which calls `main`, which calls another function of the binary.
    let call = |callee: &str, cost| format!("cob=/{callee}\ncalls=1 0\n0 {cost}\n");
    let document = parse(format!(
        "events: Ir\nob=/app\nfn=0x10\n0 1\n{}fn=0x20\n0 9\n{}fn=0x30\n0 90\nob=/libc\nfn=start\n0 1\n{}",
        call("libc\ncfn=start", 100),
        call("app\ncfn=0x30", 90),
        call("app\ncfn=0x20", 99),
    ));
    let steps = document.stacks.unwrap().find_hot_path(&Selection::default(), 0.0..=0.0).unwrap().steps;
    let self_costs: Vec<_> = steps.iter().map(|step| (step.function.as_str(), step.own.round())).collect();
    assert_eq!(self_costs, [("[app]", 1.0), ("start", 1.0), ("[app]", 99.0)]);
}

#[test]
fn xdebug_times_are_displayed_as_time() {
    let profile = parse("events: Time_(10ns)\nfn=work\n3 5000000000\n").profile;
    assert_eq!(profile.meta.y_unit.display(profile.totals(0..1).sum).to_string(), "50.0 s");
}

#[test]
fn shares_of_negative_self_costs_are_of_the_sum_of_magnitudes() {
    let stacks = parse("events: Memory_(bytes)\nfn=work\n3 -192\nfn=main\n1 64\n").stacks.unwrap();
    let breakdown = stacks.compute_breakdown(&Selection::default(), 0.0..=0.0).unwrap();
    assert_eq!((breakdown.total, breakdown.scale.share(-192.0)), (256.0, 0.75));
    assert_eq!((&*breakdown.rows[0].name, breakdown.rows[0].own), ("work", -192.0));
}

#[test]
fn allocations_are_linear_in_the_number_of_parts() {
    let measure_bytes = |part_count: usize| {
        let format_part =
            |part| format!("part: {part}\nevents: A\nfn=main\n1 1\ncfn=f{part}\ncalls=1 1\n1 2\nfn=f{part}\n1 2\n");
        let document = parse((1..=part_count).map(format_part).collect::<String>());
        let selection = Selection { entry: Some("main".into()), ..Selection::default() };
        let allocations = allocation_counter::measure(|| {
            let breakdown = document.stacks.as_ref().unwrap().compute_breakdown(&selection, 0.0..=1e9).unwrap();
            assert_eq!(breakdown.rows[0].inclusive, Some(3.0 * part_count as f64));
            assert_eq!(breakdown.rows.len(), part_count + 1);
        });
        allocations.bytes_total
    };
    assert!(measure_bytes(1000) < 15 * measure_bytes(100));
}
