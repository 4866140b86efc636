use std::fs;

use costgraph_core::Unit;

use super::TestServer;
use crate::testdata;

fn upload_testdata(server: &TestServer, name: &str, path: &str) {
    server.send(&format!("PUT /api/runs/{name}"), fs::read(testdata(path)).unwrap(), 201);
}

#[test]
fn totals_and_changes_are_those_of_the_diff_command() {
    for (paths, selection, options, unit) in [
        (["ghc/cache-hy.hp", "ghc/cache-fixed-hy.hp"], r#"{"hide": ["Tile"]}"#, ["--hide", "Tile"], Unit::Bytes),
        (
            ["folded/imaging-run1.folded", "folded/imaging-run4.folded"],
            r#"{"entry": "main"}"#,
            ["--entry", "main"],
            Unit::Plain,
        ),
    ] {
        let server = TestServer::start();
        ["before", "after"].into_iter().zip(paths).for_each(|(name, path)| upload_testdata(&server, name, path));
        server.send("PUT /api/scenarios/s", selection, 201);
        let total = &crate::json(&[["diff"].as_slice(), &paths, &options].concat())["total"];
        let [after, percent] = ["after", "percent"].map(|key| total[key].as_f64().unwrap());
        for path in ["/", "/trend?scenario=s", "/compare?scenario=s"] {
            let page = server.get_page(path);
            assert!(page.contains(&format!("<strong>{}<", unit.display(after))), "{path} lacks {after}");
            assert!(page.contains(&format!(">{percent:+.1}%<")), "{path} lacks {percent}");
        }
    }
}

#[test]
fn runs_that_cannot_form_a_trend_still_have_their_own_pages() {
    let server = TestServer::start();
    let paths = ["ghc/cache-hy.hp", "csv/ledger-memstats.csv", "massif/imaging.massif", "perf/imaging.perf"];
    for (index, path) in paths.into_iter().enumerate() {
        upload_testdata(&server, &index.to_string(), path);
        let page = server.get_page("/run");
        assert!(page.contains("<svg") && page.contains("class=\"table\""), "{path}");
        assert_eq!(page.contains("class=\"flame\"") && page.contains("Hot path"), index >= 2, "{path}");
    }
    assert!(server.get_page("/trend").contains("0 is in bytes, but"));
    assert!(server.get_page("/compare").contains("the runs cannot be compared"));
    server.send("PUT /api/scenarios/s", r#"{"entry": "absent"}"#, 201);
    assert!(server.get_page("/run?scenario=s").contains("absent"));
    for (path, expected_status) in [("/trend?scenario=x", 404), ("/compare?before=x", 404), ("/runs?last=0", 400)] {
        assert!(server.send(&format!("GET {path}"), "", expected_status).contains("Go to the overview"));
    }
}

#[test]
fn a_scenario_chooses_the_metric_of_counter_logs() {
    let server = TestServer::start();
    for (name, count) in [("a", 4), ("b", 5)] {
        let mut log = Vec::new();
        let (mut tally, mut document) = (costgraph_core::counters::Tally::default(), Default::default());
        tally.add(format!("query:30|ms\nrows:{count}|c").as_bytes(), 0.05);
        let mut counters = costgraph_core::counters::Counters::start(&mut document);
        counters.add(tally.close(0.1));
        counters.save(&mut log).unwrap();
        server.send(&format!("PUT /api/runs/{name}"), log, 201);
    }
    assert!(server.get_page("/edit").contains(">count</option>"));
    server.send("PUT /api/scenarios/s", r#"{"metric": "count"}"#, 201);
    assert!(server.get_page("/trend?scenario=s").contains("+25.0%"));
}

#[test]
fn wall_time_is_that_of_the_first_run_on_every_page() {
    let (server, paths) = (TestServer::start(), ["dtrace-log/solver-run1.log", "dtrace-log/solver-run4.log"]);
    ["first", "second"].into_iter().zip(paths).for_each(|(name, path)| upload_testdata(&server, name, path));
    server.send("PUT /api/scenarios/s", r#"{"clock": {"wall-time": 7}}"#, 201);
    let total = &crate::json(&["diff", paths[0], paths[1], "--wall-time", "7"])["total"];
    let [before, after] =
        ["before", "after"].map(|key| Unit::Seconds.display(total[key].as_f64().unwrap()).to_string());
    assert_ne!(before, after);
    for path in ["/trend?scenario=s&last=1", "/run?scenario=s", "/compare?scenario=s&before=second"] {
        assert!(server.get_page(path).contains(&after), "{path} lacks {after}");
    }
}
