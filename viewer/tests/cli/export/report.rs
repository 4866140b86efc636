//! The HTML report, in a real browser.

use std::fs;

use serde_json::{Value, json};

use super::{SPECIAL_NAMES, TestDirectory, create_special_names_profile, run_successfully};

const CHROMIUM: &str = "chromium --headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --user-data-dir=browser --window-size=1400,1000 --dump-dom";

/// Exports a report, and returns the value of a JavaScript expression in it. That may use `report_driver.js`.
fn evaluate_in_report(directory: &TestDirectory, arguments: &str, expression: &str) -> Value {
    directory.run(&format!("costgraph export {arguments} -o a.html"));
    evaluate_in_page(directory, "a.html", expression)
}

/// Returns the value of `expression` in the report called `file_name`.
pub fn evaluate_in_page(directory: &TestDirectory, file_name: &str, expression: &str) -> Value {
    let driver = format!("<script>{}\nsaveResult({expression})</script>", include_str!("report_driver.js"));
    fs::write(directory.path("instrumented.html"), directory.read_text(file_name) + &driver).unwrap();
    let is_root = directory.run("id -u").trim() == "0";
    let page = run_successfully(
        directory
            .create_command(CHROMIUM)
            .args(is_root.then_some("--no-sandbox"))
            .arg(directory.path("instrumented.html")),
    );
    let bytes = page.split_once("data-report=\"").expect("the script failed").1.split_once('"').unwrap().0;
    serde_json::from_slice(&bytes.split(',').map(|byte| byte.parse().unwrap()).collect::<Vec<u8>>()).unwrap()
}

#[test]
fn the_tooltip_sorting_and_search_work() {
    let directory = TestDirectory::new().with_testdata("a.hp", "ghc/cache-hy.hp");
    let actual = evaluate_in_report(
        &directory,
        "a.hp",
        "{ bottom: hover(0.5, 0.97), above: hover(0.1, 0.02), outside: hover(1.05, 0.5), all: listNames(),
           byPeak: sortBy('peak').slice(0, 2), byLeastPeak: sortBy('peak').at(-1), byName: sortBy('centre'),
           searched: search('aUDi'), absent: search('zzz'),
           sparklines: (search(''), document.querySelectorAll('td svg path').length),
           fetched: performance.getEntriesByType('resource').length }",
    );
    assert_eq!(actual["bottom"].as_array().unwrap()[2..5], [json!("Variant"), json!("1.72 MiB"), json!("total")]);
    assert_eq!((&actual["above"][2], &actual["sparklines"]), (&json!("total"), &json!(45)));
    assert_eq!((&actual["outside"], &actual["fetched"]), (&json!([]), &json!(0)));

    let list_sorted_names = |sort: &str| -> Vec<Value> {
        let stats = crate::json(&["stats", "ghc/cache-hy.hp", "--sort", sort]);
        stats["centres"].as_array().unwrap().iter().map(|centre| centre["name"].clone()).collect()
    };
    assert_eq!(actual["all"], json!(list_sorted_names("size")));
    assert_eq!(
        (&actual["byPeak"], &actual["byLeastPeak"]),
        (&json!(list_sorted_names("max")[..2]), &list_sorted_names("max")[0])
    );
    let find_position =
        |name: &str| actual["byName"].as_array().unwrap().iter().position(|other| other == name).unwrap();
    assert!(["Audit", "Fragment", "Tile", "Variant"].map(find_position).is_sorted());
    assert_eq!((&actual["searched"], &actual["absent"]), (&json!(["Audit"]), &json!([])));
}

#[test]
fn special_characters_are_escaped_in_each_of_two_graphs() {
    let directory = TestDirectory::new()
        .with_profile("a.hp", &create_special_names_profile())
        .with_testdata("b.hp", "ghc/cases/marks.hp");
    let actual = evaluate_in_report(
        &directory,
        "a.hp b.hp --mode percent",
        "{ names: listNames(), first: hover(0.5, 0.95), fifth: hover(0.5, 0.16), other: hover(0.05, 0.97, 1),
           injected: document.querySelectorAll('img, b').length }",
    );
    assert_eq!((&actual["names"], &actual["injected"]), (&json!(SPECIAL_NAMES), &json!(0)));
    assert_eq!(
        (&actual["first"][2], &actual["first"][3], &actual["fifth"][2]),
        (&json!(SPECIAL_NAMES[0]), &json!("702"), &json!(SPECIAL_NAMES[4]))
    );
    assert!(actual["other"][3].as_str().unwrap().ends_with('B'), "{actual}");
}

#[test]
fn lines_have_tooltips_and_search_covers_hidden_rows() {
    let mut profile = costgraph_core::Profile::new();
    for x in [0.0, 1.0] {
        profile.push(x, (1..=600).map(|rank| (format!("centre {rank}"), 6000.0 / f64::from(rank)))).unwrap();
    }
    let actual = evaluate_in_report(
        &TestDirectory::new().with_profile("a.hp", &profile),
        "a.hp --mode lines",
        "{ near: hover(0.5, 0.525), first: listNames().length, last: search('centre 600'), more: (search(''), showMore().length) }",
    );
    assert_eq!((&actual["near"][2], &actual["near"][3]), (&json!("centre 2"), &json!("3.00k")));
    assert_eq!(
        (&actual["first"], &actual["last"], &actual["more"]),
        (&json!(200), &json!(["centre 600"]), &json!(600))
    );
}

/// An expression for the texts of the row that starts with `name`, in the table that has the column `heading`.
fn find_row(heading: &str, name: &str) -> String {
    format!(
        "[...document.querySelectorAll('table')].filter((table) => table.tHead?.textContent.includes('{heading}'))
         .flatMap((table) => [...table.rows]).map((row) => [...row.cells].map((cell) => cell.textContent.trim()))
         .find((texts) => texts[0] === '{name}')"
    )
}

#[test]
fn the_report_has_leak_scores_and_the_changes_of_two_runs() {
    let directory =
        TestDirectory::new().with_testdata("a.hp", "ghc/cache-fixed-hy.hp").with_testdata("b.hp", "ghc/cache-hy.hp");
    let change = evaluate_in_report(&directory, "a.hp b.hp", &find_row("before", "Audit"));
    assert_eq!(change, json!(["Audit", "640 B", "30.5 KiB", "+29.8 KiB", "×49"]));
    assert_eq!(evaluate_in_report(&directory, "b.hp", &find_row("leak", "Audit"))[5], "98");
}

#[test]
fn the_report_has_each_run_of_a_trend_and_inclusive_costs() {
    let directory = TestDirectory::new()
        .with_testdata("old.pb", "pprof/ledger-cpu-run1.pb.gz")
        .with_testdata("new.pb", "pprof/ledger-cpu-run4.pb.gz")
        .with_testdata("orders.pb", "pprof/orders-labels.pb.gz");
    let runs = evaluate_in_report(&directory, "--trend old.pb new.pb", &find_row("oldnew", "main.audit"));
    assert_eq!(runs, json!(["main.audit", "80.0 ms", "330 ms", "+312.5%"]));
    let costs = evaluate_in_report(&directory, "orders.pb", &find_row("inclusive", "main.validateOrders"));
    assert_eq!(costs, json!(["main.validateOrders", "20.0 ms", "1.3%", "1.17 s", "78.0%"]));
}

#[test]
fn a_picture_of_a_cpp_heap_names_the_leaking_function() {
    let directory = TestDirectory::new().with_testdata("a.zst", "heaptrack/sessions.zst");
    for (option, expected) in [("", ">shop::AuditLog::record<"), ("--all-code", ">std::__new_allocator::allocate<")] {
        directory.run(&format!("costgraph export a.zst -o a.svg {option}"));
        assert!(directory.read_text("a.svg").contains(expected), "{expected}");
    }
    assert!(
        directory.run("costgraph stats a.zst --json").contains("std::__new_allocator<char>::allocate(unsigned long")
    );
}
