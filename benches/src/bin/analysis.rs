//! Times the computations behind the centre list and the comparison panel.

use costgraph_benches::time_median;
use costgraph_core::{
    analysis::{CentreList, Comparison, RunSeries, SortKey, Statistic, across_runs},
    synthetic::Scene,
};

const OVERLAID_RUN_COUNT: usize = 12;

fn main() -> anyhow::Result<()> {
    println!("| scene | centres | list by size | list by leak | comparison | {OVERLAID_RUN_COUNT} runs on one graph |");
    println!("| --- | --: | --: | --: | --: | --: |");
    let names: Vec<_> = (0..OVERLAID_RUN_COUNT).map(|run| format!("run {run}")).collect();
    for scene in [
        Scene::new(20, 2000),
        Scene::new(200, 10_000),
        Scene::new(20, 1_000_000),
        Scene::SPARSE,
        Scene::new(50_000, 40),
    ] {
        let (profile, other) = (scene.profile()?, Scene { seed: 2, ..scene }.profile()?);
        let list = |key| {
            let mut list = CentreList::new(&profile, profile.indices());
            list.sort(&profile, key);
            list
        };
        let overlay = || {
            let centre = profile.centres().next_back().map(|centre| profile.name(centre));
            let traces: Vec<_> = [&profile, &other]
                .iter()
                .cycle()
                .take(OVERLAID_RUN_COUNT)
                .map(|run| RunSeries::new(run, centre, Statistic::Peak))
                .collect();
            across_runs(&names.iter().map(String::as_str).zip(&traces).collect::<Vec<_>>())
        };
        let times = [
            time_median(|| Ok(list(SortKey::Size)))?,
            time_median(|| Ok(list(SortKey::Leak)))?,
            time_median(|| Ok(Comparison::new(&profile, &other)?))?,
            time_median(|| Ok(overlay()?))?,
        ];
        println!(
            "| {scene} | {} | {} |",
            profile.centre_count(),
            times.map(|time| format!("{:.1} ms", 1e3 * time)).join(" | ")
        );
    }
    Ok(())
}
