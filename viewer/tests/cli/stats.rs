use crate::{json, run};

#[test]
fn json_centres_are_sorted_by_size() {
    let stats = json(&["stats", "ghc/cache-hy.hp"]);
    assert_eq!(
        (&stats["format"], &stats["x_unit"], &stats["y_unit"]),
        (&"hp".into(), &"seconds".into(), &"bytes".into())
    );
    assert_eq!((stats["samples"].as_u64(), stats["max_total"].as_f64()), (Some(198), Some(12_726_688.0)));
    assert_eq!(stats["centres"].as_array().unwrap().len(), 45);
    assert_eq!((&stats["centres"][0]["name"], &stats["centres"][1]["name"]), (&"Variant".into(), &"Fragment".into()));
}

#[test]
fn ranges_include_their_ends_and_keep_the_colours() {
    let file = "ghc/cases/marks.hp";
    let part = json(&["stats", file, "--from", "0.2", "--to", "0.4"]);
    assert_eq!((part["samples"].as_u64(), part["from"].as_f64()), (Some(2), Some(0.2)));
    assert_eq!(json(&["stats", file, "--last", "0.25"]), part);
    assert_eq!(json(&["stats", file])["centres"][0]["color"], part["centres"][0]["color"]);
    assert!(json(&["stats", file, "--from", "9"])["from"].is_null());
    run(&["stats", file, "--from", "2", "--to", "1"], 2);
    run(&["stats", file, "--last", "nan"], 2);
}

#[test]
fn the_table_has_human_units() {
    let (table, _) = run(&["stats", "ghc/cache-hy.hp"], 0);
    assert!(table.lines().any(|line| line.contains("1.72 MiB") && line.contains("Variant")), "{table}");
}

#[test]
fn errors_name_the_file_and_line() {
    let (_, error) = run(&["stats", "ghc/cases/not-a-profile.hp"], 1);
    assert!(error.contains("not-a-profile.hp: line 1: "), "{error}");
    assert!(run(&["stats", "absent.hp"], 1).1.contains("absent.hp"));
    assert!(run(&["stats", "ghc/cases/cut-mid-sample.hp"], 0).1.contains("warning"));
}

#[test]
fn a_damaged_file_shows_what_was_readable_and_fails() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "JOB \"x\"\nBEGIN_SAMPLE 1\nkept\t5\nEND_SAMPLE 1\nnonsense\n").unwrap();
    let (table, error) = run(&["stats", file.path().to_str().unwrap()], 1);
    assert!(table.contains("kept") && error.contains("line 5"), "{table}{error}");
}

#[test]
fn sorting_by_leak_finds_a_band_under_one_percent() {
    let stats = json(&["stats", "ghc/cache-hy.hp", "--sort", "leak"]);
    let centres = stats["centres"].as_array().unwrap();
    assert!(centres.is_sorted_by_key(|centre| -centre["leak"].as_f64().unwrap()));
    let audit = centres[..3].iter().find(|centre| centre["name"] == "Audit").unwrap();
    assert!(audit["max"].as_f64().unwrap() < 0.01 * stats["max_total"].as_f64().unwrap());

    let (table, _) = run(&["stats", "ghc/cache-hy.hp", "--sort", "leak"], 0);
    let score = format!(" {:.0} ", 100.0 * audit["leak"].as_f64().unwrap());
    assert!(table.lines().any(|line| line.ends_with("Audit") && line.contains(&score)), "{table}");
}

#[test]
fn notes_are_printed_and_in_json() {
    let directory = tempfile::tempdir().unwrap();
    let paths = ["n10", "n2"].map(|name| directory.path().join(name).to_str().unwrap().to_owned());
    paths.iter().for_each(|path| std::fs::write(path, "main;work 1\n").unwrap());
    let args = ["stats", "--trend", &paths[0], &paths[1]];
    let note = json(&args)["notes"][0].take();
    assert!(run(&args, 0).0.ends_with(&format!("note: {}\n", note.as_str().unwrap())));
}

#[test]
fn an_unknown_counter_metric_is_rejected_before_collecting() {
    let (_, error) = run(&["stats", "udp://127.0.0.1:0", "--for", "5", "--metric", "cuont"], 2);
    assert!(error.contains("\"cuont\" is unknown") && error.contains("\"count\""), "{error}");
}

#[test]
fn tables_have_negative_costs_gaps_and_unaligned_series() {
    let stats = json(&["stats", "series/rx-tx.csv"]);
    assert_eq!([&stats["samples"], &stats["max_total"], &stats["min_total"]], [3.0, 30.0, -8.0]);
    assert_eq!([&stats["centres"][1]["sum"], &stats["centres"][1]["min"]], [-18.0, -8.0]);
    let stats = json(&["stats", "series/negative-hidden-column.csv", "--hide", "delta"]);
    assert_eq!([&stats["samples"], &stats["max_total"], &stats["min_total"]], [4.0, 4.0, 0.0]);
    assert_eq!(json(&["stats", "series/unaligned-long.csv"])["max_total"], 150.0);
    assert_eq!(json(&["stats", "series/two-rates.csv", "--missing", "hold"])["centres"][0]["integral"], 1200.0);
    let stats = json(&["stats", "series/outage.csv"]);
    assert_eq!([&stats["centres"][0]["integral"], &stats["centres"][0]["min"]], [20.0, 10.0]);
    assert!(run(&["stats", "series/rx-tx.csv"], 0).0.contains('⣿'));
}

#[test]
fn dates_are_printed_in_the_time_zone_and_boards_store_input_options() {
    let directory = tempfile::tempdir().unwrap();
    let [table, board] = ["a.csv", "board.toml"].map(|name| directory.path().join(name).to_str().unwrap().to_owned());
    std::fs::write(&table, "time,a\n2024-01-31T10:00:00Z,1\n2024-01-31T11:00:00Z,2\n").unwrap();
    assert!(run(&["stats", &table, "--time-zone", "+02:00"], 0).0.contains("from 2024-01-31 12:00:00"));
    run(&["board", &board, "add", &table, "--missing", "hold", "--literal"], 0);
    let saved = std::fs::read_to_string(&board).unwrap();
    assert!(saved.contains("missing = \"hold\"") && saved.contains("literal = true"), "{saved}");
    run(&["board", &board, "list"], 0);
}
