use crate::{json, run};

const SMALL_BENCH_ARGS: [&str; 7] = ["bench", "--scene", "5x300", "--size", "320x200", "--seconds", "0.01"];

#[test]
fn throughput_is_reported_for_each_mode_and_workload() {
    let report = json(&[&SMALL_BENCH_ARGS[..], &["--workload", "hover"]].concat());
    let cells = report["cells"].as_array().unwrap();
    assert_eq!(cells.iter().map(|cell| cell["mode"].as_str().unwrap()).collect::<Vec<_>>(), ["stacked", "lines"]);
    for cell in cells {
        let get_value = |name: &str| cell[name].as_f64().unwrap();
        assert!((get_value("samples_per_second") / get_value("frames_per_second") - 300.0).abs() < 1e-6);
        assert!(get_value("vertices_per_second") > 0.0 && get_value("upload_bytes_per_frame") > 0.0);
    }
    assert_eq!(run(&SMALL_BENCH_ARGS, 0).0.lines().filter(|line| line.starts_with("5x300")).count(), 4);
    assert!(run(&["bench", "--scene", "many"], 2).1.contains("BANDSxSAMPLES"));
}
