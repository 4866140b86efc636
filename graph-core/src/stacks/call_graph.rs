//! Cost estimates from caller-callee pairs. They assume that all calls of a function distribute their cost in
//! the same proportions, regardless of the caller.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet, fast::RandomState};
use indexmap::IndexMap;
use petgraph::{algo::kosaraju_scc, graph::DiGraph};

use super::{
    CostKind, FrameId, FrameTable, Group, MetricRole, Pairs, Site, StringId,
    cost_sums::{Callees, CostPair, CostsByKey},
    resolved::ResolvedSelection,
};

/// The cost that enters each of some vertices.
pub(super) type Flow = Vec<(u32, f64)>;

type SparseCosts = IndexMap<u32, CostPair, RandomState>;

/// Caller-callee pairs with one set of costs, under a selection.
pub(super) struct CallGraph<'a> {
    pairs: &'a Pairs,
    frames: &'a FrameTable,
    resolved: &'a ResolvedSelection,
    costs: &'a [(u32, f64)],
    own: Vec<f64>,
    /// Each vertex's calls to others.
    calls: Vec<Flow>,
    /// The groups of mutually recursive vertices, callers first.
    components: Components,
    /// The share of each vertex's cost that lies beneath the entry.
    pub shares: Vec<f64>,
}

impl<'a> CallGraph<'a> {
    pub fn new(
        pairs: &'a Pairs,
        frames: &'a FrameTable,
        resolved: &'a ResolvedSelection,
        costs: &'a [(u32, f64)],
    ) -> Self {
        let count = pairs.vertices.len();
        let (mut own, mut calls) = (vec![0.0; count], vec![Flow::new(); count]);
        for (site, cost) in pairs.iter_sites(costs) {
            match site.kind {
                CostKind::Own => own[site.vertex as usize] += cost,
                CostKind::Call(callee) if callee != site.vertex && cost > 0.0 => {
                    calls[site.vertex as usize].push((callee, cost));
                }
                CostKind::Call(_) | CostKind::Inclusive => {}
            }
        }
        let components = Components::new(
            count,
            (0..).zip(&calls).flat_map(|(from, calls)| calls.iter().map(move |to| (from, to.0))),
        );
        let mut graph = Self { pairs, frames, resolved, costs, own, calls, components, shares: vec![1.0; count] };
        if let Some(entry) = resolved.entry {
            graph.compute_shares(entry);
        }
        graph
    }

    fn get_function(&self, vertex: u32) -> StringId {
        self.frames.get(self.pairs.vertices[vertex as usize].frame).function
    }

    fn sum_inclusive(&self, vertex: u32) -> f64 {
        self.own[vertex as usize].max(0.0) + self.calls[vertex as usize].iter().map(|call| call.1).sum::<f64>()
    }

    /// Computes `shares`. A cycle counts as one function, since the pairs do not record how often a call
    /// traversed it.
    fn compute_shares(&mut self, entry: StringId) {
        // For each component: the total incoming cost, and the part of it that comes from `entry`.
        let mut incoming = vec![(0.0, 0.0); self.components.members.len()];
        for (component, members) in self.components.members.iter().enumerate() {
            let iter_outgoing = || {
                let calls = members.iter().flat_map(|&member| &self.calls[member as usize]);
                calls
                    .map(|&(callee, cost)| (self.components.index_by_vertex[callee as usize], cost))
                    .filter(|call| call.0 != component)
            };
            let mut total_cost: f64 = members.iter().map(|&member| self.own[member as usize]).sum();
            if self.resolved.metric.role != MetricRole::Calls {
                total_cost += iter_outgoing().map(|call| call.1).sum::<f64>();
            }
            let share = match incoming[component] {
                _ if members.iter().any(|&member| self.get_function(member) == entry) => 1.0,
                (_, 0.0) => 0.0,
                (all, selected) => selected / total_cost.max(all),
            };
            for (callee, cost) in iter_outgoing() {
                incoming[callee] = (incoming[callee].0 + cost, incoming[callee].1 + share * cost);
            }
            members.iter().for_each(|&member| self.shares[member as usize] = share);
        }
    }

    /// The callees of the last split function, or else of the entry, or else the roots.
    pub fn collect_top_callees(&self) -> Callees<(u32, f64)> {
        let vertices = (0..).zip(&self.pairs.vertices).filter(|(_, vertex)| !vertex.is_reentry).map(|(index, _)| index);
        let Some(&first) = self.resolved.split.first().or(self.resolved.entry.as_ref()) else {
            return self.collect_roots(vertices);
        };
        let mut flow: IndexMap<_, _, RandomState> = (vertices.filter(|&vertex| self.get_function(vertex) == first))
            .map(|vertex| (vertex, self.sum_inclusive(vertex) * self.shares[vertex as usize]))
            .collect();
        // A call between two of these vertices is already part of the caller's flow.
        for caller in flow.keys().copied().collect::<Vec<_>>() {
            for &(callee, cost) in &self.calls[caller as usize] {
                flow.entry(callee).and_modify(|flow| *flow = (*flow - cost * self.shares[caller as usize]).max(0.0));
            }
        }
        let mut callees = self.collect_callees(flow.into_iter().collect());
        for next in self.resolved.split.iter().skip(1) {
            callees = self.collect_callees(
                callees.by_function.swap_remove(next).map(|callee| callee.entry_points).unwrap_or_default(),
            );
        }
        callees
    }

    /// The cost of each vertex that no incoming call accounts for.
    fn collect_roots(&self, vertices: impl Iterator<Item = u32>) -> Callees<(u32, f64)> {
        let mut called = vec![0.0; self.own.len()];
        self.calls.iter().flatten().for_each(|&(callee, cost)| called[callee as usize] += cost);
        let mut roots = Callees::default();
        for vertex in vertices {
            let cost = self.sum_inclusive(vertex) - called[vertex as usize];
            if cost > 0.0 {
                roots.add(self.get_function(vertex), (vertex, cost), cost);
            }
        }
        roots
    }

    /// Distributes `flow`, which enters vertices of one function, over its self cost and its callees.
    pub fn collect_callees(&self, flow: Flow) -> Callees<(u32, f64)> {
        let sort_key = |vertex: u32| (self.components.index_by_vertex[vertex as usize], vertex);
        let mut queue = BTreeMap::new();
        flow.into_iter().for_each(|(vertex, cost)| *queue.entry(sort_key(vertex)).or_insert(0.0) += cost);
        let (mut callees, mut seen) = (Callees::default(), HashSet::default());
        while let Some(((_, vertex), cost)) = queue.pop_first() {
            if !seen.insert(vertex) || self.sum_inclusive(vertex) == 0.0 {
                callees.own += cost;
                continue;
            }
            let fraction = cost / self.sum_inclusive(vertex);
            callees.own += fraction * self.own[vertex as usize].max(0.0);
            for &(callee, cost) in &self.calls[vertex as usize] {
                if self.get_function(callee) == self.get_function(vertex) {
                    *queue.entry(sort_key(callee)).or_insert(0.0) += fraction * cost;
                } else {
                    callees.add(self.get_function(callee), (callee, fraction * cost), fraction * cost);
                }
            }
        }
        callees
    }

    /// Adds self and inclusive costs to `costs_by_key`, under the `key` of each frame.
    pub fn accumulate(&self, group: Group, mut key: impl FnMut(FrameId) -> Option<u32>, costs_by_key: &mut CostsByKey) {
        let selected = |(site, cost): (Site, f64)| (site, cost * self.shares[site.vertex as usize]);
        let sites = self.pairs.iter_sites(self.costs).map(selected).filter(|&(_, cost)| cost != 0.0);
        // Sparse, so that the time for one slice does not depend on the keys of the others.
        let mut slice_costs = SparseCosts::default();
        let (mut total, mut positive_total) = (0.0, 0.0);
        for (site, cost) in sites.clone().filter(|(site, _)| site.kind == CostKind::Own) {
            total += cost;
            positive_total += cost.max(0.0);
            if let Some(key) = key(site.frame) {
                slice_costs.entry(key).or_default().own += cost;
            }
        }
        if self.resolved.metric.role == MetricRole::Calls {
            // Call counts have no inclusive value.
        } else if group == Group::Function {
            for (vertex, cost, is_bound) in self.compute_inclusive_by_name() {
                if let Some(key) = key(self.pairs.vertices[vertex as usize].frame).filter(|_| cost != 0.0) {
                    slice_costs.entry(key).or_default().inclusive += cost;
                    slice_costs.entry(key).or_default().is_bound |= is_bound;
                }
            }
        } else {
            self.include_calls(group, sites, key, &mut slice_costs);
        }
        costs_by_key.total += total;
        for (key, entry) in slice_costs {
            let sum = costs_by_key.get_mut(key);
            sum.own += entry.own;
            // An inclusive cost stated by the file may be below the self cost; a computed one never is.
            let inclusive = if entry.inclusive == 0.0 { entry.own } else { entry.inclusive };
            sum.inclusive += inclusive.min(entry.own.max(positive_total));
            sum.is_bound |= entry.is_bound;
        }
    }

    /// Computes inclusive costs as self cost plus calls to other keys. That is an upper bound if those call
    /// back.
    fn include_calls(
        &self,
        group: Group,
        sites: impl Iterator<Item = (Site, f64)>,
        mut key: impl FnMut(FrameId) -> Option<u32>,
        slice_costs: &mut SparseCosts,
    ) {
        for (site, cost) in sites {
            let Some(site_key) = key(site.frame) else { continue };
            let (is_included, is_bound) = match site.kind {
                CostKind::Own => (true, false),
                CostKind::Call(callee) if group == Group::Line => (
                    self.get_function(callee) != self.get_function(site.vertex),
                    self.components.index_by_vertex[callee as usize]
                        == self.components.index_by_vertex[site.vertex as usize],
                ),
                CostKind::Call(callee) => {
                    (self.pairs.definitions[callee as usize].and_then(&mut key) != Some(site_key), true)
                }
                CostKind::Inclusive => (false, false),
            };
            if is_included {
                slice_costs.entry(site_key).or_default().inclusive += cost;
                slice_costs.entry(site_key).or_default().is_bound |= is_bound;
            }
        }
    }

    /// For each full name: one of its vertices, its inclusive cost, and whether that is only an upper bound,
    /// as it is in a cycle without recursion level suffixes.
    fn compute_inclusive_by_name(&self) -> Vec<(u32, f64, bool)> {
        let mut first_vertices = HashMap::default();
        let names: Vec<u32> = (0..)
            .zip(&self.pairs.vertices)
            .map(|(index, vertex)| *first_vertices.entry(vertex.full_name).or_insert(index))
            .collect();
        let name = |vertex: u32| names[vertex as usize];
        let edges =
            (0..).zip(&self.calls).flat_map(|(from, calls)| calls.iter().map(move |to| (name(from), name(to.0))));
        let components = Components::new(names.len(), edges);

        let (mut computed, mut stated) = (vec![0.0; names.len()], vec![None; names.len()]);
        let mut component_costs = vec![0.0; components.members.len()];
        for (site, cost) in self.pairs.iter_sites(self.costs) {
            let (index, cost) = (name(site.vertex) as usize, cost * self.shares[site.vertex as usize]);
            match site.kind {
                CostKind::Inclusive => *stated[index].get_or_insert(0.0) += cost,
                CostKind::Call(callee) if name(callee) as usize == index => {}
                CostKind::Call(callee)
                    if components.index_by_vertex[name(callee) as usize] == components.index_by_vertex[index] =>
                {
                    computed[index] += cost
                }
                CostKind::Call(_) | CostKind::Own => {
                    computed[index] += cost;
                    component_costs[components.index_by_vertex[index]] += cost;
                }
            }
        }
        (0..names.len())
            .filter(|&index| names[index] as usize == index && !self.pairs.vertices[index].is_reentry)
            .map(|index| match stated[index] {
                Some(cost) => (index as u32, cost, false),
                None if components.members[components.index_by_vertex[index]].len() == 1 => {
                    (index as u32, computed[index], false)
                }
                None => (index as u32, computed[index].min(component_costs[components.index_by_vertex[index]]), true),
            })
            .collect()
    }
}

/// The strongly connected components of a graph, in topological order.
struct Components {
    members: Vec<Vec<u32>>,
    /// Each vertex's component.
    index_by_vertex: Vec<usize>,
}

impl Components {
    fn new(count: usize, edges: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut graph = DiGraph::<(), ()>::with_capacity(count, 0);
        for _ in 0..count {
            graph.add_node(());
        }
        graph.extend_with_edges(edges);
        let members: Vec<Vec<u32>> = (kosaraju_scc(&graph).into_iter().rev())
            .map(|members| members.into_iter().map(|node| node.index() as u32).collect())
            .collect();
        let mut index_by_vertex = vec![0; count];
        for (component, members) in members.iter().enumerate() {
            members.iter().for_each(|&member| index_by_vertex[member as usize] = component);
        }
        Self { members, index_by_vertex }
    }
}
