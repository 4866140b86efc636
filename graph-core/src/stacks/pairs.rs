//! Caller-callee pairs, the only call data in callgrind files and D's `trace.log`.

use std::borrow::Cow;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::{FrameId, FrameTable, StackLimitError, StringId, tree::check_path_count};

/// A function, with as much calling context as the file distinguishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Vertex {
    /// The name including the context, such as `is_even'2'is_odd`.
    pub full_name: StringId,
    /// Distinguishes the functions of a stripped binary, which share one name. Otherwise [`StringId::NONE`].
    pub address: StringId,
    /// Its function and library.
    pub frame: FrameId,
    /// Whether the function was already on the stack when it was entered.
    pub is_reentry: bool,
}

/// The kind of cost that a site holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CostKind {
    /// The self cost of the vertex.
    Own,
    /// The inclusive cost of the calls to this callee vertex.
    Call(u32),
    /// The vertex's inclusive cost, where the file states it.
    Inclusive,
}

/// A location in a vertex that has a cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub vertex: u32,
    pub frame: FrameId,
    pub kind: CostKind,
}

impl Site {
    fn map_vertices(self, mut map: impl FnMut(u32) -> u32) -> Self {
        let vertex = map(self.vertex);
        let kind = if let CostKind::Call(callee) = self.kind { CostKind::Call(map(callee)) } else { self.kind };
        Self { vertex, kind, ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pairs {
    pub(super) vertices: IndexSet<Vertex, RandomState>,
    pub(super) sites: IndexSet<Site, RandomState>,
    /// For each vertex, the frame of its first site with a self cost. A call counts as a call into
    /// that frame's file or library.
    pub(super) definitions: Vec<Option<FrameId>>,
    has_calls: bool,
}

impl Pairs {
    pub fn intern_vertex(&mut self, vertex: Vertex) -> u32 {
        let (index, is_new) = self.vertices.insert_full(vertex);
        self.definitions.extend(is_new.then_some(None));
        index as u32
    }

    #[inline]
    pub fn intern_site(&mut self, site: Site) -> Result<u32, StackLimitError> {
        if site.kind == CostKind::Own {
            self.definitions[site.vertex as usize].get_or_insert(site.frame);
        } else {
            self.has_calls = true;
        }
        check_path_count(self.sites.insert_full(site).0)
    }

    /// The vertices and sites that `costs` refers to, and `costs` with their new indices.
    ///
    /// A call graph takes time proportional to its vertices, so building one on all pairs for each of
    /// many slices would take quadratic time.
    pub(super) fn restrict<'a>(&'a self, costs: &'a [(u32, f64)]) -> (Cow<'a, Self>, Cow<'a, [(u32, f64)]>) {
        /// Copying is slower than scanning up to this many unused sites for each used one.
        const MAX_UNUSED_RATIO: usize = 8;
        if self.sites.len() <= MAX_UNUSED_RATIO * costs.len() {
            return (Cow::Borrowed(self), Cow::Borrowed(costs));
        }
        let mut subset = Self { has_calls: self.has_calls, ..Self::default() };
        let mut subset_costs = Vec::with_capacity(costs.len());
        for (site, cost) in self.iter_sites(costs) {
            let site = site.map_vertices(|vertex| {
                let index = subset.intern_vertex(self.vertices[vertex as usize]);
                subset.definitions[index as usize] = self.definitions[vertex as usize];
                index
            });
            subset_costs.push((subset.sites.insert_full(site).0 as u32, cost));
        }
        (Cow::Owned(subset), Cow::Owned(subset_costs))
    }

    pub(super) fn has_calls(&self) -> bool {
        self.has_calls
    }

    pub(super) fn iter_sites<'a>(&'a self, costs: &'a [(u32, f64)]) -> impl Iterator<Item = (Site, f64)> + Clone {
        costs.iter().map(|&(site, cost)| (self.sites[site as usize], cost))
    }

    pub(super) fn iter_own_costs<'a>(&'a self, costs: &'a [(u32, f64)]) -> impl Iterator<Item = (Site, f64)> {
        self.iter_sites(costs).filter(|(site, _)| site.kind == CostKind::Own)
    }

    /// Adds the pairs `other`, whose frames have the IDs `ids` in `frames`. Returns the new index of each of
    /// its sites.
    pub fn import(
        &mut self,
        frames: &mut FrameTable,
        (other, other_frames): (&Self, &FrameTable),
        ids: &[FrameId],
    ) -> Result<Vec<u32>, StackLimitError> {
        let vertices: Vec<_> = (other.vertices.iter())
            .map(|vertex| {
                let full_name = frames.import_text(other_frames, vertex.full_name);
                let address = frames.import_text(other_frames, vertex.address);
                self.intern_vertex(Vertex { full_name, address, frame: ids[vertex.frame as usize], ..*vertex })
            })
            .collect();
        (other.sites.iter())
            .map(|site| {
                let site = site.map_vertices(|vertex| vertices[vertex as usize]);
                self.intern_site(Site { frame: ids[site.frame as usize], ..site })
            })
            .collect()
    }
}
