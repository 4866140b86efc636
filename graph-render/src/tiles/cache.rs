//! The tiles of one series, built when first visible and evicted under a memory budget.

use std::ops::Range;

use costgraph_core::{
    Generation, Mode,
    backend::{Grid, Series, Side, YQuantizer},
};
use foldhash::HashMap;

use super::{
    buffers::TileBuffers,
    builders::BuilderPool,
    geometry::{RebuildScope, TileGeometry, get_drawn_columns},
    line_cells::LineOptions,
    mesh::{MeshLengths, TILE_COLUMNS},
};
use crate::{
    FrameStats,
    gpu::{Attachment, GpuContext, PipelineKind},
};

/// The tiles that a frame needs.
pub(crate) struct TileRequest<'a> {
    pub series: &'a Series<'a>,
    /// The visible columns.
    pub columns: Range<i64>,
    /// `PlotUniform::line_radius`.
    pub line_radius: f32,
    pub budget_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct TileKey {
    mode: Mode,
    side: Side,
    grid: Grid,
    quantizer: YQuantizer,
    /// `None` for stacked bands.
    line_options: Option<LineOptions>,
    first_column: i64,
}

#[derive(Debug)]
struct Tile {
    geometry: TileGeometry,
    buffers: TileBuffers,
    last_visible_frame: u64,
}

impl Tile {
    /// An open tile also keeps its mesh on the CPU.
    fn size_bytes(&self) -> u64 {
        self.buffers.size_bytes() * if self.geometry.is_open() { 2 } else { 1 }
    }
}

#[derive(Debug, Default)]
pub(crate) struct TileCache {
    /// The generations of the profile and of the band order. A change invalidates every tile.
    generations: Option<(Generation, Generation)>,
    /// The profile's revision in the previous frame.
    revision: Generation,
    /// Boxed, because a stale tile is moved out while it is built.
    tiles: HashMap<TileKey, Box<Tile>>,
    /// The visible tiles in drawing order, each with its visible instances.
    draw_list: Vec<(TileKey, Range<MeshLengths>)>,
    /// The index of the profile's first retained sample in the previous frame.
    first_sample_index: usize,
    frame_number: u64,
    size_bytes: u64,
}

impl TileCache {
    /// Builds and uploads the requested tiles that are missing or stale.
    pub fn prepare(
        &mut self,
        gpu: &GpuContext,
        builders: &mut BuilderPool,
        request: &TileRequest<'_>,
        stats: &mut FrameStats,
    ) {
        let series = request.series;
        self.remove_invalid_tiles(series);
        self.frame_number += 1;
        self.draw_list.clear();
        let line_options = (series.mode == Mode::Lines).then(|| LineOptions::new(request.line_radius));
        self.prepare_tiles(gpu, builders, request, line_options, stats);

        // The highlighted line has tiles of its own, since the shared ones cull it where it is hidden.
        if let Some((options, band)) = line_options.zip(series.highlight)
            && let Some(&centre) = series.centres.get(band as usize)
        {
            self.prepare_tiles(
                gpu,
                builders,
                request,
                Some(LineOptions { foreground: Some(centre), ..options }),
                stats,
            );
        }
        self.evict_to_budget(request.budget_bytes);
        stats.cached_bytes += self.size_bytes;
    }

    fn remove_invalid_tiles(&mut self, series: &Series<'_>) {
        let generations = Some((series.profile.generation(), series.order));
        if std::mem::replace(&mut self.generations, generations) != generations {
            self.tiles.clear();
            self.size_bytes = 0;
        }
        let previous_revision = std::mem::replace(&mut self.revision, series.profile.revision());
        for edit in series.profile.edits_since(previous_revision) {
            self.tiles
                .retain(|key, tile| tile.geometry.apply_edit(key.grid.column(edit.from_x), key.grid.column(edit.to_x)));
            self.size_bytes = self.tiles.values().map(|tile| tile.size_bytes()).sum();
        }
        let first_sample_index = series.profile.indices().start;
        if std::mem::replace(&mut self.first_sample_index, first_sample_index) != first_sample_index {
            // Otherwise the tiles of samples that retention has dropped would stay until the budget is full.
            self.tiles.retain(|_, tile| tile.geometry.get_rebuild_scope(series) != RebuildScope::Full);
            self.size_bytes = self.tiles.values().map(|tile| tile.size_bytes()).sum();
        }
    }

    /// Updates the visible tiles that have `line_options`, and appends them to the draw list.
    fn prepare_tiles(
        &mut self,
        gpu: &GpuContext,
        builders: &mut BuilderPool,
        TileRequest { series, columns, .. }: &TileRequest<'_>,
        line_options: Option<LineOptions>,
        stats: &mut FrameStats,
    ) {
        let drawn = get_drawn_columns(series, line_options);
        let visible = columns.start.max(drawn.start)..columns.end.min(drawn.end);
        if visible.is_empty() {
            return;
        }
        let Series { mode, side, grid, quantizer, .. } = **series;
        let keys = (visible.start.div_euclid(TILE_COLUMNS) * TILE_COLUMNS..visible.end)
            .step_by(TILE_COLUMNS as usize)
            .map(|first_column| TileKey { mode, side, grid, quantizer, line_options, first_column });
        self.rebuild_stale_tiles(gpu, builders, series, keys.clone(), stats);
        for key in keys {
            let Some(tile) = self.tiles.get_mut(&key) else { continue };
            tile.last_visible_frame = self.frame_number;
            let Range { start, end } = tile.geometry.get_instance_range(columns);
            let count_quads = |lengths: MeshLengths| {
                lengths.opaque_trapezoids + lengths.edge_trapezoids + lengths.cells.iter().sum::<usize>()
            };
            stats.vertices += 4 * (count_quads(end) - count_quads(start)) as u64;
            stats.tiles_drawn += 1;
            self.draw_list.push((key, start..end));
        }
    }

    fn rebuild_stale_tiles(
        &mut self,
        gpu: &GpuContext,
        builders: &mut BuilderPool,
        series: &Series<'_>,
        keys: impl Iterator<Item = TileKey>,
        stats: &mut FrameStats,
    ) {
        let (mut stale, mut full_count) = (Vec::new(), 0);
        for key in keys {
            match self.tiles.get(&key).map_or(RebuildScope::Full, |tile| tile.geometry.get_rebuild_scope(series)) {
                RebuildScope::None => continue,
                RebuildScope::Tail => stats.tiles_extended += 1,
                RebuildScope::Full => full_count += 1,
            }
            let cached = self.tiles.remove(&key).inspect(|tile| self.size_bytes -= tile.size_bytes());
            let tile = cached.unwrap_or_else(|| {
                Box::new(Tile {
                    geometry: TileGeometry::new(key.first_column, key.line_options),
                    buffers: TileBuffers::new(),
                    last_visible_frame: 0,
                })
            });
            stale.push((key, tile));
        }
        stats.tiles_built += full_count as u32;
        builders.build_tiles(series, stale.iter_mut().map(|(_, tile)| &mut tile.geometry).collect(), full_count);
        for (key, mut tile) in stale {
            tile.geometry.upload_mesh(|mesh, unchanged, growth_factor| {
                stats.band_bytes += tile.buffers.upload(gpu, mesh, unchanged, growth_factor)
            });
            self.size_bytes += tile.size_bytes();
            self.tiles.insert(key, tile);
        }
    }

    /// Evicts the least recently visible tiles. Visible tiles stay even if they exceed the budget.
    fn evict_to_budget(&mut self, budget_bytes: u64) {
        while self.size_bytes > budget_bytes {
            let hidden = self.tiles.iter().filter(|(_, tile)| tile.last_visible_frame < self.frame_number);
            let key = hidden.min_by_key(|(_, tile)| tile.last_visible_frame).map(|(&key, _)| key);
            let Some(tile) = key.and_then(|key| self.tiles.remove(&key)) else { return };
            self.size_bytes -= tile.size_bytes();
        }
    }

    pub fn render(
        &self,
        gpu: &GpuContext,
        attachment: Attachment,
        plot_bind_group: &wgpu::BindGroup,
        pass: &mut wgpu::RenderPass<'_>,
    ) {
        let kinds: &[PipelineKind] = match self.draw_list.first() {
            Some((TileKey { mode: Mode::Lines, .. }, _)) => &[
                PipelineKind::BackSmoothLines,
                PipelineKind::TwoSegmentLine,
                PipelineKind::ThreeSegmentLine,
                PipelineKind::FiveSegmentLine,
                PipelineKind::RangeLine,
                PipelineKind::MixedLine,
                PipelineKind::FrontSmoothLines,
            ],
            _ => &[PipelineKind::OpaqueTrapezoids, PipelineKind::EdgeTrapezoids, PipelineKind::BandCells],
        };
        // The tiles of the highlighted line follow all others.
        let layers = self.draw_list.chunk_by(|(a, _), (b, _)| a.line_options == b.line_options);
        for (tiles, &kind) in layers.flat_map(|tiles| kinds.iter().map(move |kind| (tiles, kind))) {
            let non_empty = tiles.iter().filter(|(_, range)| range.start.get(kind) < range.end.get(kind));
            for (index, (key, range)) in non_empty.enumerate() {
                if index == 0 {
                    let is_wide = key.line_options.is_some_and(LineOptions::is_wide);
                    pass.set_pipeline(gpu.pipelines.get_or_create_variant(kind, attachment, is_wide));
                    pass.set_bind_group(0, plot_bind_group, &[]);
                }
                self.tiles[key].buffers.draw(kind, range.start.get(kind) as u32..range.end.get(kind) as u32, pass);
            }
        }
    }
}
