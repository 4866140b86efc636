//! The race's table, in Markdown.

use costgraph_render::{
    bench::{Script, Timing},
    wgpu,
};

use crate::{ContenderName, ModeName, value_name};

const PEERS: [ContenderName; 3] = [ContenderName::Implot, ContenderName::ImplotDecimated, ContenderName::EguiPlot];
const LARGE_SCENE_COST_COUNT: usize = 10_000_000;

#[derive(Debug, serde::Serialize)]
pub struct Cell {
    scene: String,
    workload: String,
    mode: ModeName,
    contender: ContenderName,
    frame_ms: f64,
    p99_ms: Option<f64>,
    cpu_ms: f64,
    gpu_ms: Option<f64>,
    worst_ms: f64,
    first_ms: f64,
    #[serde(skip)]
    costs: usize,
}

impl Cell {
    pub fn new(scene: &str, script: &Script<'_>, mode: ModeName, contender: ContenderName, timing: Timing) -> Self {
        let Timing { frame_ms, p99_ms, cpu_ms, gpu_ms, worst_ms, first_ms, .. } = timing;
        let costs = script.profile.samples(script.profile.indices()).map(|sample| sample.iter().count()).sum();
        Self {
            scene: scene.into(),
            workload: script.workload.to_string(),
            mode,
            contender,
            frame_ms,
            p99_ms,
            cpu_ms,
            gpu_ms,
            worst_ms,
            first_ms,
            costs,
        }
    }
}

/// The contenders of one scene, mode and workload.
struct Row<'a>(&'a [Cell]);

impl Row<'_> {
    fn cell(&self, name: ContenderName) -> Option<&Cell> {
        self.0.iter().find(|cell| cell.contender == name)
    }

    fn frame_ms(&self, name: ContenderName) -> Option<f64> {
        self.cell(name).map(|cell| cell.frame_ms)
    }

    /// The speed-up of costgraph over the fastest of the contenders in `over`.
    fn speedup(&self, over: &[ContenderName]) -> Option<f64> {
        Some(
            over.iter().filter_map(|&peer| self.frame_ms(peer)).reduce(f64::min)?
                / self.frame_ms(ContenderName::Costgraph)?,
        )
    }

    /// The least processor time before the submit of any of `names`, less the floor's.
    fn get_net_cpu_ms(&self, names: &[ContenderName]) -> Option<f64> {
        let cpu_ms = names.iter().filter_map(|&name| Some(self.cell(name)?.cpu_ms)).reduce(f64::min)?;
        Some(cpu_ms - self.cell(ContenderName::Floor)?.cpu_ms)
    }

    /// `None` if costgraph's time is not above the floor's, so that there is no ratio.
    fn get_cpu_speedup(&self) -> Option<f64> {
        let own_ms = self.get_net_cpu_ms(&[ContenderName::Costgraph]).filter(|&own_ms| own_ms > 0.0)?;
        Some(self.get_net_cpu_ms(&PEERS)? / own_ms)
    }

    fn get_gpu_speedup(&self) -> Option<f64> {
        let peer_ms = PEERS.iter().filter_map(|&peer| self.cell(peer)?.gpu_ms).reduce(f64::min)?;
        Some(peer_ms / self.cell(ContenderName::Costgraph)?.gpu_ms?)
    }
}

fn rows(cells: &[Cell]) -> impl Iterator<Item = Row<'_>> {
    cells.chunk_by(|a, b| (&a.scene, a.mode, &a.workload) == (&b.scene, b.mode, &b.workload)).map(Row)
}

fn format_value(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| {
        let decimal_count = [0.9995, 9.995, 99.95].iter().filter(|&&limit| value < limit).count();
        format!("{value:.decimal_count$}")
    })
}

type ValueGetter = fn(&Row<'_>) -> Option<f64>;

/// The heading and the value of each numeric column.
const COLUMNS: [(&str, ValueGetter); 14] = [
    ("costgraph", |row| row.frame_ms(ContenderName::Costgraph)),
    ("p99", |row| row.cell(ContenderName::Costgraph)?.p99_ms),
    ("worst", |row| Some(row.cell(ContenderName::Costgraph)?.worst_ms)),
    ("first", |row| Some(row.cell(ContenderName::Costgraph)?.first_ms)),
    ("gpu", |row| row.cell(ContenderName::Costgraph)?.gpu_ms),
    ("implot", |row| row.frame_ms(ContenderName::Implot)),
    ("decimated", |row| row.frame_ms(ContenderName::ImplotDecimated)),
    ("egui_plot", |row| row.frame_ms(ContenderName::EguiPlot)),
    ("recompute", |row| row.frame_ms(ContenderName::Recompute)),
    ("floor", |row| row.frame_ms(ContenderName::Floor)),
    ("lead", |row| row.speedup(&PEERS)),
    ("cpu", |row| row.get_net_cpu_ms(&[ContenderName::Costgraph])),
    ("peer cpu", |row| row.get_net_cpu_ms(&PEERS)),
    ("cpu lead", |row| row.get_cpu_speedup()),
];

fn print_line([scene, mode, workload]: [&str; 3], values: [String; COLUMNS.len()]) {
    print!("| {scene:12} | {mode:7} | {workload:8} |");
    for (value, (heading, _)) in values.iter().zip(COLUMNS) {
        print!(" {value:>0$} |", heading.len().max(6));
    }
    println!();
}

pub fn print_header(adapter: &wgpu::AdapterInfo, [width, height]: [u32; 2], seed: u64) {
    println!("{} ({}), {width}x{height}, seed {seed}. Milliseconds a frame.", adapter.name, adapter.driver_info);
    println!("gpu is the render pass by timestamp queries. cpu is the time before the submit, less the floor's.\n");
    print_line(["scene", "mode", "workload"], COLUMNS.map(|(heading, _)| heading.into()));
    print_line(["---"; 3], COLUMNS.map(|_| "--:".into()));
}

pub fn print_rows(cells: &[Cell]) {
    for row in rows(cells) {
        let Cell { scene, mode, workload, .. } = &row.0[0];
        print_line([scene, &value_name(*mode), workload], COLUMNS.map(|(_, get_value)| format_value(get_value(&row))));
    }
}

pub fn print_summary(cells: &[Cell]) {
    println!();
    print_spread("Lead over the fastest peer", rows(cells).filter_map(|row| row.speedup(&PEERS)));
    print_spread("Lead in processor time, less the floor's", rows(cells).filter_map(|row| row.get_cpu_speedup()));
    print_spread("Lead in the GPU's own time", rows(cells).filter_map(|row| row.get_gpu_speedup()));
    let large = rows(cells).filter(|row| row.0[0].costs >= LARGE_SCENE_COST_COUNT);
    print_spread(
        "Lead over ImPlot with all samples, at 10 million costs",
        large.filter_map(|row| row.speedup(&[ContenderName::Implot])),
    );
    let changing = cells
        .iter()
        .filter(|cell| cell.contender == ContenderName::Costgraph && ["live", "zoom"].contains(&&*cell.workload));
    print_spread(
        "Slowest frame in a hundred over the median, in live and zoom",
        changing.filter_map(|cell| Some(cell.p99_ms? / cell.frame_ms)),
    );
    let own_cells = cells.iter().filter(|cell| cell.contender == ContenderName::Costgraph);
    print_spread("Worst frame over the median", own_cells.map(|cell| cell.worst_ms / cell.frame_ms));
}

fn print_spread(label: &str, ratios: impl Iterator<Item = f64>) {
    let ratios: Vec<_> = ratios.collect();
    if let Some((min, max)) = ratios.iter().copied().reduce(f64::min).zip(ratios.iter().copied().reduce(f64::max)) {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("{label}: {mean:.2}x as a geometric mean, from {min:.2}x to {max:.2}x.");
    }
}
