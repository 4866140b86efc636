//! `.cpuprofile`: a call tree, and the node and time of each sample.

use foldhash::HashMap;
use serde::Deserialize;

use super::call_frame::{CallFrame, CallFrameInterner};
use crate::{
    Unit,
    formats::{
        Document, ParseError,
        buffering::BufferingReader,
        json::{
            cursor::{Cursor, create_error_at},
            fields::{ProfileFields, read_profile},
            tree::TreeImporter,
        },
        reader::InputFormat,
        time_grid::TimeGrid,
    },
    stacks::{CallData, Costs, StackMetric, Stacks},
};

pub(in crate::formats::json) const FORMAT: InputFormat = InputFormat {
    name: "cpuprofile",
    matches_head: |_| false,
    create_reader: || {
        Box::new(BufferingReader::new(|bytes: &[u8], document: &mut _| read_profile::<CpuProfile<'_>>(bytes, document)))
    },
};

// The indices of the metrics. `CPU` leaves out `(idle)`.
const CPU: usize = 0;
const WALL: usize = 1;
const SAMPLES: usize = 2;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProfileNode<'a> {
    id: u64,
    #[serde(borrow)]
    call_frame: CallFrame<'a>,
    #[serde(default)]
    hit_count: u64,
    #[serde(default)]
    children: Vec<u64>,
    /// Profiles that were extracted from a trace have this instead of `children`.
    parent: Option<u64>,
}

/// The fields of the file. Times are in microseconds.
#[derive(Default)]
struct CpuProfile<'a> {
    /// With their byte offsets.
    nodes: Vec<(usize, ProfileNode<'a>)>,
    start_time: f64,
    end_time: f64,
    samples: Vec<u64>,
    samples_offset: usize,
    time_deltas: Vec<f64>,
}

/// A node of the file, after its import into the call tree.
#[derive(Clone, Copy)]
struct ImportedNode {
    tree_node: u32,
    is_idle: bool,
}

impl<'a> ProfileFields<'a> for CpuProfile<'a> {
    fn read_field(&mut self, key: &[u8], cursor: &mut Cursor<'a>) -> Result<(), ParseError> {
        match key {
            b"nodes" => self.nodes = cursor.read_elements()?,
            b"startTime" => self.start_time = cursor.read()?,
            b"endTime" => self.end_time = cursor.read()?,
            b"samples" => {
                self.samples_offset = cursor.get_offset();
                cursor.read_array(&mut self.samples)?;
            }
            b"timeDeltas" => cursor.read_array(&mut self.time_deltas)?,
            _ => cursor.skip_value()?,
        }
        Ok(())
    }

    fn publish(mut self, is_truncated: bool, document: &mut Document) -> Result<(), ParseError> {
        let (stacks, imported) = self.import_tree()?;
        if is_truncated {
            let sample_count = self.samples.len().min(self.time_deltas.len());
            if sample_count < 2 {
                return Err(ParseError::new("no sample has a known duration"));
            }
            self.samples.truncate(sample_count);
            self.time_deltas.truncate(sample_count);
            // The last sample that was read must not last until the end of the recording.
            self.end_time = self.start_time;
        } else if self.samples.is_empty() {
            return Ok(document.set_runs(stacks, [self.sum_hit_counts(&imported)?])?);
        }
        self.build_timeline(&imported)?.publish(stacks, document)
    }
}

impl CpuProfile<'_> {
    /// For each node, the index of its parent.
    fn find_parents(&self) -> Result<Vec<Option<usize>>, ParseError> {
        let mut indices = HashMap::default();
        for (index, (offset, node)) in self.nodes.iter().enumerate() {
            if indices.insert(node.id, index).is_some() {
                return Err(create_error_at(*offset, format_args!("node id {} is defined twice", node.id)));
            }
        }
        let mut parents = vec![None; self.nodes.len()];
        for (offset, node) in &self.nodes {
            let edges =
                node.children.iter().map(|&child| (node.id, child)).chain(node.parent.map(|parent| (parent, node.id)));
            for (parent, child) in edges {
                let find =
                    |id| indices.get(&id).ok_or_else(|| create_error_at(*offset, format_args!("node {id} is missing")));
                let parent = *find(parent)?;
                if parents[*find(child)?].replace(parent).is_some_and(|previous| previous != parent) {
                    return Err(create_error_at(*offset, format_args!("node {child} has two parents")));
                }
            }
        }
        Ok(parents)
    }

    /// Returns stacks without costs, and the imported nodes by their IDs.
    fn import_tree(&self) -> Result<(Stacks, HashMap<u64, ImportedNode>), ParseError> {
        let parents = self.find_parents()?;
        let (mut interner, mut importer) = (CallFrameInterner::default(), TreeImporter::default());
        let (mut imported, mut import_indices, mut path) = (HashMap::default(), vec![None; parents.len()], Vec::new());
        for index in 0..parents.len() {
            let ancestors = std::iter::successors(Some(index), |&index| parents[index]);
            path.extend(ancestors.take_while(|&index| import_indices[index].is_none()).take(parents.len() + 1));
            if path.len() > parents.len() {
                return Err(create_error_at(self.nodes[index].0, "the ancestors of this node form a cycle"));
            }
            while let Some(index) = path.pop() {
                let (offset, node) = &self.nodes[index];
                let is_root = parents[index].is_none() && node.call_frame.is_pseudo_function("(root)");
                let frame = (!is_root).then(|| interner.intern(&node.call_frame)).transpose()?;
                let mut tree_node =
                    importer.add_node(*offset, parents[index].and_then(|parent| import_indices[parent]), frame)?;
                // A sample of the root has an empty stack.
                if is_root {
                    tree_node = importer.tree.intern_stack([interner.frames.intern_unknown_frame()])?;
                }
                import_indices[index] = Some(imported.len());
                imported
                    .insert(node.id, ImportedNode { tree_node, is_idle: node.call_frame.is_pseudo_function("(idle)") });
            }
        }
        let metrics = vec![
            StackMetric::new("cpu", Unit::Nanoseconds),
            StackMetric::new("wall", Unit::Nanoseconds),
            StackMetric::new("samples", Unit::Named("samples".into())),
        ];
        Ok((Stacks::new(interner.frames, CallData::Tree(importer.tree), metrics), imported))
    }

    /// A sample lasts until the next one. V8 can write samples out of order, with negative deltas.
    fn build_timeline(&self, imported: &HashMap<u64, ImportedNode>) -> Result<TimeGrid, ParseError> {
        let create_error = |cause| create_error_at(self.samples_offset, cause);
        if self.samples.len() != self.time_deltas.len() {
            return Err(create_error(format!(
                "there are {} samples but {} timeDeltas",
                self.samples.len(),
                self.time_deltas.len()
            )));
        }
        let to_nanoseconds = |microseconds: f64| (1e3 * microseconds).round() as u64;
        let (mut elapsed, mut samples) = (0.0, Vec::with_capacity(self.samples.len()));
        for (index, (id, delta)) in self.samples.iter().zip(&self.time_deltas).enumerate() {
            let node = imported
                .get(id)
                .ok_or_else(|| create_error(format!("sample {index} refers to the missing node {id}")))?;
            elapsed += delta;
            samples.push((to_nanoseconds(elapsed), *node));
        }
        samples.sort_by_key(|&(time, _)| time);
        let end = to_nanoseconds(self.end_time - self.start_time).max(samples.last().map_or(0, |&(time, _)| time));
        let mut grid = TimeGrid::new(0..=end.saturating_sub(1), samples.len(), SAMPLES + 1);
        let mut rest = &samples[..];
        for run in samples.chunk_by(|a, b| a.1.tree_node == b.1.tree_node) {
            rest = &rest[run.len()..];
            let (start, ImportedNode { tree_node, is_idle }) = run[0];
            let stop = rest.first().map_or(end, |&(time, _)| time);
            for metric in [CPU, WALL].into_iter().skip(usize::from(is_idle)) {
                grid.spread(metric, tree_node, start..=stop, (stop - start) as f64);
            }
            run.iter().for_each(|&(time, _)| grid.add(SAMPLES, tree_node, time, 1.0));
        }
        Ok(grid)
    }

    /// Divides the duration in proportion to the hit counts, for a file without samples.
    fn sum_hit_counts(&self, imported: &HashMap<u64, ImportedNode>) -> Result<Vec<Costs>, ParseError> {
        let total: f64 = self.nodes.iter().map(|(_, node)| node.hit_count as f64).sum();
        if total == 0.0 {
            return Err(ParseError::new("the profile has no samples; the program may have run too briefly"));
        }
        let interval = 1e3 * (self.end_time - self.start_time).max(0.0) / total;
        let mut costs = vec![Costs::new(); SAMPLES + 1];
        for (_, node) in self.nodes.iter().filter(|(_, node)| node.hit_count > 0) {
            let (ImportedNode { tree_node, is_idle }, count) = (imported[&node.id], node.hit_count as f64);
            for (metric, cost) in [(CPU, count * interval), (WALL, count * interval), (SAMPLES, count)]
                .into_iter()
                .skip(usize::from(is_idle))
            {
                costs[metric].push((tree_node, cost));
            }
        }
        Ok(costs)
    }
}
