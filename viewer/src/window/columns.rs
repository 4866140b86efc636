//! The arrangement of panes in columns.

use egui::{Id, Pos2, Rect};

use super::pane::Pane;

/// A vertical stack of panes.
pub struct PaneColumn {
    pub panes: Vec<Pane>,
    /// The width relative to the other columns.
    pub width: f32,
    /// Keys of the board's column that this version does not know. They are saved again.
    pub unknown_keys: toml::Table,
}

impl Default for PaneColumn {
    fn default() -> Self {
        Self { panes: Vec::new(), width: 1.0, unknown_keys: toml::Table::new() }
    }
}

/// The column and row of a pane.
pub type PaneIndex = (usize, usize);

/// The columns, of which there is always at least one.
pub struct PaneColumns {
    pub list: Vec<PaneColumn>,
    /// The pane that receives keyboard input, or the empty column that was last hovered.
    active: PaneIndex,
    /// Whether the active pane fills the window.
    pub is_maximised: bool,
    /// The rectangle of each pane and each empty column in the last frame.
    pub screen_rects: Vec<(Rect, PaneIndex)>,
}

impl PaneColumns {
    pub fn new(mut list: Vec<PaneColumn>) -> Self {
        list.resize_with(list.len().max(1), PaneColumn::default);
        let first = list.iter().position(|column| !column.panes.is_empty());
        Self { list, active: (first.unwrap_or(0), 0), is_maximised: false, screen_rects: Vec::new() }
    }

    /// All panes, in column-major order.
    pub fn panes(&self) -> impl Iterator<Item = &Pane> {
        self.list.iter().flat_map(|column| &column.panes)
    }

    pub fn panes_mut(&mut self) -> impl Iterator<Item = &mut Pane> {
        self.list.iter_mut().flat_map(|column| &mut column.panes)
    }

    pub fn active_index(&self) -> PaneIndex {
        self.active
    }

    pub fn get(&self, (column, row): PaneIndex) -> Option<&Pane> {
        self.list.get(column)?.panes.get(row)
    }

    pub fn get_by_id(&mut self, id: Id) -> Option<&mut Pane> {
        self.panes_mut().find(|pane| pane.id == id)
    }

    /// The pane that receives keyboard input.
    pub fn active(&mut self) -> Option<&mut Pane> {
        self.list.get_mut(self.active.0)?.panes.get_mut(self.active.1)
    }

    /// Activates the pane at an index, which is clamped to the existing columns and rows.
    pub fn activate(&mut self, (column, row): PaneIndex) {
        let column = column.min(self.list.len() - 1);
        self.active = (column, row.min(self.list[column].panes.len().saturating_sub(1)));
    }

    /// Activates the pane or empty column that contains `point`.
    pub fn activate_at(&mut self, point: Pos2) {
        if let Some(&(_, index)) = self.screen_rects.iter().find(|(rect, _)| rect.contains(point)) {
            self.activate(index);
        }
    }

    fn pane_indices(&self) -> impl Iterator<Item = PaneIndex> {
        self.list
            .iter()
            .enumerate()
            .flat_map(|(position, column)| (0..column.panes.len()).map(move |row| (position, row)))
    }

    pub fn find(&self, id: Id) -> Option<PaneIndex> {
        self.pane_indices().find(|&(column, row)| self.list[column].panes[row].id == id)
    }

    /// Moves the activation by `steps` panes, wrapping around.
    pub fn cycle_active(&mut self, steps: isize) {
        let pane_indices: Vec<_> = self.pane_indices().collect();
        let current = pane_indices.iter().position(|&index| index == self.active).unwrap_or(0);
        if let Some(next) = (current as isize + steps).checked_rem_euclid(pane_indices.len() as isize) {
            self.active = pane_indices[next as usize];
        }
    }

    /// Appends panes to the active column. In an empty window they are arranged in a grid.
    pub fn add(&mut self, panes: Vec<Pane>) {
        if panes.is_empty() {
            return;
        }
        let first = (self.active.0, self.list[self.active.0].panes.len());
        let is_empty_window = self.list.len() == 1 && first.1 == 0;
        let rows = panes.len().div_ceil(if is_empty_window { panes.len().isqrt().max(1) } else { 1 });
        for (position, pane) in panes.into_iter().enumerate() {
            self.insert(pane, (first.0 + position / rows, usize::MAX));
        }
        self.activate(first);
        self.is_maximised = false;
    }

    /// Inserts `pane` and activates it. A column index just past the last one adds a column.
    fn insert(&mut self, pane: Pane, (column, row): PaneIndex) {
        if column >= self.list.len() {
            self.add_column();
        }
        let panes = &mut self.list[column].panes;
        self.active = (column, row.min(panes.len()));
        panes.insert(self.active.1, pane);
    }

    /// Appends an empty column of average width, and activates it.
    pub fn add_column(&mut self) {
        let width = self.list.iter().map(|column| column.width).sum::<f32>() / self.list.len() as f32;
        self.list.push(PaneColumn { width, ..PaneColumn::default() });
        (self.active, self.is_maximised) = ((self.list.len() - 1, 0), false);
    }

    /// Closes the active column and its graphs.
    pub fn close_column(&mut self) {
        self.list.remove(self.active.0);
        *self = Self::new(std::mem::take(&mut self.list));
    }

    /// Removes the active pane. Its column stays.
    pub fn remove_active(&mut self) -> Option<Pane> {
        self.active()?;
        let pane = self.list[self.active.0].panes.remove(self.active.1);
        self.activate(self.active);
        if self.active().is_none() {
            self.cycle_active(0);
        }
        self.is_maximised = false;
        Some(pane)
    }

    /// The index that a pane would have after moving by `right` columns and `down` rows, if the move is
    /// possible. Moving past the last column adds one, unless the pane is alone in its column.
    pub fn find_move_target(&self, (column, row): PaneIndex, right: isize, down: isize) -> Option<PaneIndex> {
        let to = (column.checked_add_signed(right)?, row.checked_add_signed(down)?);
        let count = self.list.get(column)?.panes.len();
        (to.1 < count && (to.0 < self.list.len() || count > 1)).then_some(to)
    }

    /// Moves the active pane to `index`.
    pub fn move_to(&mut self, index: PaneIndex) {
        if let Some(pane) = self.remove_active() {
            self.insert(pane, index);
        }
    }
}
