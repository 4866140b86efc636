use costgraph_core::{
    Unit,
    stacks::{Clock, Selection, demangle},
};
use proptest::prelude::*;

use super::{assert_warns, open_testdata, parse, read_testdata};
use crate::{assert_close, create_proptest_config};

fn load_demangling_cases() -> Vec<(String, String)> {
    let text = String::from_utf8(read_testdata("dtrace-log/demangle.tsv")).unwrap();
    text.lines().map(|line| line.split_once('\t').unwrap()).map(|(symbol, name)| (symbol.into(), name.into())).collect()
}

#[test]
fn unit_is_seconds_only_for_a_reliable_rate() {
    assert_eq!(open_testdata("dtrace-log/case-table-overflow.log").profile.meta.y_unit, Unit::Seconds);
    for (file, ticks) in
        [("dtrace-log/solver-run1.log", 226_059_367.0), ("dtrace-log/case-macos-negative.log", 40_564_598_230.0)]
    {
        assert!(!open_testdata(file).profile.meta.y_unit.name().contains("second"));
        assert_warns(&open_testdata(file), "--clock-hz");
        for (clock, seconds) in [(Clock::Hertz(2e9), ticks / 2e9), (Clock::WallTime(7.0), 7.0)] {
            let mut document = open_testdata(file);
            document.select(&Selection { clock: Some(clock), ..Selection::default() }).unwrap();
            assert_eq!(document.profile.meta.y_unit, Unit::Seconds);
            assert_close(document.profile.totals(0..1).sum, seconds, file);
            assert!(!document.warnings.concat().contains("--clock-hz"));
        }
    }
}

#[test]
fn both_kinds_of_negative_time_are_explained() {
    assert_warns(&open_testdata("dtrace-log/case-table-overflow.log"), "raw ticks, which are intact");
    assert_warns(&open_testdata("dtrace-log/case-macos-negative.log"), "\"_Dmain\" is negative, and counts as 0");
    assert_warns(&parse(&read_testdata("dtrace-log/solver-run1.log")[..500]), "cut short");
}

#[test]
fn calls_are_counted() {
    let rows = open_testdata("dtrace-log/solver-run1.log")
        .stacks
        .unwrap()
        .compute_breakdown(&Selection::default(), 0.0..=0.0)
        .unwrap()
        .rows;
    let calls = |name: &str| rows.iter().find(|row| row.name == name).unwrap().calls.unwrap();
    assert_eq!(["long solver.search(int)", "void solver.B(bool)", "_Dmain"].map(calls), [127.0, 2.0, 1.0]);
}

#[test]
fn names_are_demangled_as_their_runtimes_do() {
    for (symbol, name) in load_demangling_cases() {
        assert_eq!(demangle(&symbol), name);
    }
    for (symbol, name) in [
        ("__D4mesh6refineFiZv", "void mesh.refine(int)"),
        ("_D1a__T1fVde18P1Vai10VAiA2i1N2ZQyFZv", "void a.f!(3.00000, '\\n', [1, -2]).f()"),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("_RNvCs1234_7mycrate3foo", "mycrate::foo"),
        ("__ZNK1A1fEPKc", "A::f(char const*) const"),
        ("_DYNAMIC", "_DYNAMIC"),
        ("_Zork", "_Zork"),
    ] {
        assert_eq!(demangle(symbol), name);
    }
}

#[test]
fn cyclic_or_exponential_references_are_not_demangled() {
    let doubling = format!("_D1fFHiiHQeQg{}Zv", "HQgQi".repeat(200));
    for symbol in [
        "_D1fFAQbZv".into(),
        format!("_D1f{}i", "A".repeat(100_000)),
        doubling,
        format!("_D{}", "1aF".repeat(60) + &"S1aF".repeat(60)),
    ] {
        assert_eq!(demangle(&symbol), symbol);
    }
}

proptest! {
    #![proptest_config(create_proptest_config(2000))]

    #[test]
    fn corrupt_symbols_still_yield_a_name(pair in prop::sample::select(load_demangling_cases()), index in any::<prop::sample::Index>(), insert in "[0-9A-Za-z_é]{1,3}") {
        let mut symbol = pair.0;
        symbol.insert_str(index.index(symbol.len()), &insert);
        prop_assert!(!demangle(&symbol).is_empty());
    }
}
