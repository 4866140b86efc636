//! Builds and incrementally updates the geometry of one tile. It uses no GPU, so any thread can run it.

use std::ops::Range;

use costgraph_core::backend::Series;

use super::{
    band_cells::BandCellBuilder,
    line_cells::{LineCellBuilder, LineOptions},
    mesh::{Mesh, MeshLengths, PART_COLUMNS, TILE_COLUMNS},
    polyline::{PolylineVertex, collect_vertices},
    trapezoids::TrapezoidBuilder,
};

/// With more samples than this in a stacked tile, cells are cheaper than trapezoids.
const MAX_TRAPEZOID_SAMPLES: usize = 16;
/// The number of segments in a part that consists of trapezoids.
const PART_SEGMENTS: usize = 8;
/// The number of columns on either side of a stacked part that can affect it.
const BAND_HALO_COLUMNS: i64 = 2;

/// One thread's scratch space.
#[derive(Default)]
pub(super) struct TileBuilder {
    band_cells: BandCellBuilder,
    line_cells: LineCellBuilder,
    trapezoids: TrapezoidBuilder,
    vertices: Vec<PolylineVertex>,
}

/// The state of a tile that new samples can still change.
#[derive(Debug, Default)]
struct OpenState {
    mesh: Mesh,
    /// The polyline of the last build, if the tile consists of trapezoids.
    vertices: Option<Vec<PolylineVertex>>,
    /// The end of the profile's indices at the last build. `None` after an edit.
    end_index: Option<usize>,
    /// The column of the newest sample at the last build, or the first that an edit has changed.
    newest_column: i64,
    /// The prefix of the mesh that the last build did not change.
    unchanged: MeshLengths,
}

/// How much of a tile must be rebuilt before it is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RebuildScope {
    None,
    Tail,
    Full,
}

#[derive(Debug)]
pub(super) struct TileGeometry {
    first_column: i64,
    /// `None` for stacked bands.
    line_options: Option<LineOptions>,
    /// Each part's first column, and its start in the mesh.
    parts: Vec<(i64, MeshLengths)>,
    lengths: MeshLengths,
    /// The index of the first sample that the tile depends on.
    first_sample_index: usize,
    open_state: Option<Box<OpenState>>,
}

/// Returns the columns in which `series` draws anything, including the caps of lines.
pub(super) fn get_drawn_columns(series: &Series<'_>, line_options: Option<LineOptions>) -> Range<i64> {
    let drawn = series.grid.drawn_columns(series.profile);
    let margin = line_options.filter(|_| !drawn.is_empty()).map_or(0, |options| options.halo_columns as i64);
    drawn.start - margin..drawn.end + margin
}

impl TileGeometry {
    pub fn new(first_column: i64, line_options: Option<LineOptions>) -> Self {
        let lengths = MeshLengths::default();
        Self { first_column, line_options, parts: Vec::new(), lengths, first_sample_index: 0, open_state: None }
    }

    pub fn get_rebuild_scope(&self, series: &Series<'_>) -> RebuildScope {
        let indices = series.profile.indices();
        match &self.open_state {
            _ if self.parts.is_empty() || self.first_sample_index < indices.start => RebuildScope::Full,
            Some(state) if state.end_index != Some(indices.end) => RebuildScope::Tail,
            _ => RebuildScope::None,
        }
    }

    /// Marks the columns from `first_column` to `last_column` as stale. Returns `false` if the whole
    /// tile must be rebuilt, because it no longer has its mesh.
    pub fn apply_edit(&mut self, first_column: i64, last_column: i64) -> bool {
        let halo = self.halo_columns();
        let is_affected =
            first_column - halo < self.first_column + TILE_COLUMNS && last_column + halo >= self.first_column;
        let Some(state) = &mut self.open_state else { return !is_affected };
        // Vertices refer to samples by index, and an edit anywhere before them moves those.
        state.vertices.iter_mut().for_each(Vec::clear);
        if is_affected {
            (state.end_index, state.newest_column) = (None, state.newest_column.min(first_column));
        }
        true
    }

    /// Rebuilds the stale parts. [`Self::upload_mesh`] must be called next.
    pub fn build(&mut self, builder: &mut TileBuilder, series: &Series<'_>) {
        let (profile, grid, start) = (series.profile, series.grid, self.first_column);
        let is_full = self.get_rebuild_scope(series) == RebuildScope::Full;
        let mut state = (self.open_state.take().filter(|_| !is_full))
            .unwrap_or_else(|| Box::new(OpenState { newest_column: start, ..OpenState::default() }));
        let has_cells = self.line_options.is_some()
            || grid.samples(profile, start..start + TILE_COLUMNS).len() > MAX_TRAPEZOID_SAMPLES;
        state.unchanged = match has_cells {
            true => self.build_cells(builder, series, &mut state),
            false => self.build_trapezoids(builder, series, &mut state),
        };
        // A tile depends on its halo, and on the sample before that.
        let halo_samples = grid.samples(profile, start - self.halo_columns()..start);
        self.first_sample_index = halo_samples.start.saturating_sub(1).max(profile.indices().start);
        state.end_index = Some(profile.indices().end);
        state.newest_column = profile.last().map_or(start, |last| grid.column(last.x));
        self.lengths = state.mesh.lengths();
        self.open_state = Some(state);
    }

    /// Calls `upload` with the mesh, its unchanged prefix, and the factor by which it is expected to
    /// grow. Then drops the mesh, if no new sample can change it.
    pub fn upload_mesh(&mut self, upload: impl FnOnce(&Mesh, MeshLengths, f32)) {
        let Some(state) = &self.open_state else { return };
        let filled_columns = state.newest_column - self.first_column;
        if filled_columns >= TILE_COLUMNS + self.halo_columns() {
            upload(&state.mesh, state.unchanged, 1.0);
            self.open_state = None;
        } else {
            let growth_factor = 1.5 * TILE_COLUMNS as f32 / filled_columns.max(PART_COLUMNS as i64) as f32;
            upload(&state.mesh, state.unchanged, growth_factor);
        }
    }

    pub fn is_open(&self) -> bool {
        self.open_state.is_some()
    }

    /// Returns the range of the mesh that has the parts in `columns`.
    pub fn get_instance_range(&self, columns: &Range<i64>) -> Range<MeshLengths> {
        let count_parts_before = |limit: i64| self.parts.partition_point(|&(column, _)| column < limit);
        self.get_part_start(count_parts_before(columns.start).saturating_sub(1))
            ..self.get_part_start(count_parts_before(columns.end))
    }

    fn halo_columns(&self) -> i64 {
        self.line_options.map_or(BAND_HALO_COLUMNS, |options| options.halo_columns as i64)
    }

    fn get_part_start(&self, index: usize) -> MeshLengths {
        self.parts.get(index).map_or(self.lengths, |&(_, start)| start)
    }

    /// Keeps the first `part_count` parts, and returns the remaining lengths of `mesh`.
    fn truncate_parts(&mut self, part_count: usize, mesh: &mut Mesh) -> MeshLengths {
        let lengths = if part_count == 0 { MeshLengths::default() } else { self.get_part_start(part_count) };
        self.parts.truncate(part_count);
        mesh.truncate(lengths);
        lengths
    }

    /// Returns the prefix of the mesh that did not change.
    fn build_cells(&mut self, builder: &mut TileBuilder, series: &Series<'_>, state: &mut OpenState) -> MeshLengths {
        let start = self.first_column;
        let unchanged_columns = match state.vertices.take() {
            Some(_) => 0,
            None => (state.newest_column - self.halo_columns() - start).clamp(0, TILE_COLUMNS),
        };
        let unchanged = self.truncate_parts(unchanged_columns as usize / PART_COLUMNS, &mut state.mesh);
        let drawn = get_drawn_columns(series, self.line_options);
        for column in (start..drawn.end.min(start + TILE_COLUMNS)).step_by(PART_COLUMNS).skip(self.parts.len()) {
            self.parts.push((column, state.mesh.lengths()));
            match self.line_options {
                _ if column + PART_COLUMNS as i64 <= drawn.start => {}
                Some(options) => builder.line_cells.build_part(series, options, column, &mut state.mesh),
                None => builder.band_cells.build_part(series, column, &mut state.mesh),
            }
        }
        unchanged
    }

    /// Returns the prefix of the mesh that did not change.
    fn build_trapezoids(
        &mut self,
        builder: &mut TileBuilder,
        series: &Series<'_>,
        state: &mut OpenState,
    ) -> MeshLengths {
        let (TileBuilder { vertices, trapezoids, .. }, start) = (builder, self.first_column);
        collect_vertices(series, start..start + TILE_COLUMNS, vertices);
        let previous = state.vertices.get_or_insert_default();
        // A segment also depends on the vertex after its end.
        let unchanged_segments =
            vertices.iter().zip(&*previous).take_while(|(new, old)| new == old).count().saturating_sub(2);
        previous.clone_from(vertices);
        let unchanged = self.truncate_parts(unchanged_segments / PART_SEGMENTS, &mut state.mesh);
        let segment_count = vertices.len().saturating_sub(1);
        for first in (0..segment_count).step_by(PART_SEGMENTS).skip(self.parts.len()) {
            self.parts.push((start + vertices[first].x as i64, state.mesh.lengths()));
            let segments = first..segment_count.min(first + PART_SEGMENTS);
            trapezoids.build_part(series, start, vertices, segments, &mut state.mesh);
        }
        if self.parts.is_empty() {
            self.parts.push((start, unchanged));
        }
        unchanged
    }
}
