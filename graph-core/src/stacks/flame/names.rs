//! The names of a flame graph's frames under a selection, and which centres the selection keeps.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{
    analysis::{extract_module, shorten_name},
    flame::{FlameProfile, FunctionId, NodeId, ROOT},
    stacks::{
        FrameId, FrameTable, Group, NameFilter, SelectError, Selection, StringId, grouping::FrameGroups,
        resolved::ResolvedSelection,
    },
};

/// What decides the centre of a stack in the graph over time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Centre {
    pub frame: FrameId,
    /// Whether it is the self cost of a split function.
    pub is_split_self: bool,
    /// The key by which centres are grouped, and the frame of the stack's label with that key.
    pub label: Option<(StringId, FrameId)>,
}

impl From<FrameId> for Centre {
    fn from(frame: FrameId) -> Self {
        Self { frame, ..Self::default() }
    }
}

#[derive(Debug)]
pub(super) struct FrameNames {
    /// Names every frame, in any library.
    names: FrameGroups,
    /// Names the centres, as the graph over time does.
    centres: FrameGroups,
    filter: NameFilter,
    /// Whether a call within one library, file or module adds no frame.
    merges_equal_callees: bool,
    /// By frame, computed on first use.
    functions: Vec<Option<FunctionId>>,
    has_filters: bool,
    is_included: HashMap<Centre, bool>,
}

impl FrameNames {
    /// Without `has_full_stacks` the frames are vertices of a call graph, which have no file or line.
    pub fn new(
        resolved: &ResolvedSelection,
        selection: &Selection,
        has_full_stacks: bool,
    ) -> Result<Self, SelectError> {
        let group = if has_full_stacks || resolved.group == Group::Library { resolved.group } else { Group::Function };
        let resolved = ResolvedSelection { group, ..resolved.clone() };
        let groups_modules = selection.group == Some(Group::Module);
        Ok(Self {
            centres: FrameGroups::new(&resolved),
            filter: NameFilter::new(selection)?,
            merges_equal_callees: groups_modules
                || (resolved.split.is_empty() && matches!(group, Group::Library | Group::File)),
            names: FrameGroups::new(&ResolvedSelection { library: None, ..resolved }),
            functions: Vec::new(),
            has_filters: selection.library.is_some() || !selection.only.is_empty() || !selection.hide.is_empty(),
            is_included: HashMap::default(),
        })
    }

    /// The node of `profile` for a call of `frame` from `parent`.
    #[inline]
    pub fn intern_child(
        &mut self,
        profile: &mut FlameProfile,
        frames: &FrameTable,
        parent: NodeId,
        frame: FrameId,
    ) -> NodeId {
        self.functions.resize(frames.iter().len(), None);
        let function = *self.functions[frame as usize].get_or_insert_with(|| {
            let name = self.names.get_group(frames, frame).map_or("", |group| self.names.name(group));
            let name = extract_module(name).filter(|_| self.filter.groups_by_module).unwrap_or(name);
            profile.intern_function(name, create_label)
        });
        let is_merged = self.merges_equal_callees && parent != ROOT && profile.get_function(parent) == function;
        if is_merged { parent } else { profile.intern_child(parent, function) }
    }

    /// Whether the selection keeps `centre`.
    #[inline]
    pub fn is_included(&mut self, frames: &FrameTable, centre: Centre) -> bool {
        !self.has_filters
            || *self.is_included.entry(centre).or_insert_with(|| {
                let group = match centre.is_split_self {
                    true => Some(self.centres.get_self_group(frames, frames.get(centre.frame).function)),
                    false => self.centres.get_group(frames, centre.frame).map(|group| {
                        centre.label.map_or(group, |(key, label)| self.centres.get_label_group(frames, key, label))
                    }),
                };
                let name = group.map(|group| self.centres.name(group));
                name.is_some_and(|name| self.filter.accepts(name))
            })
    }
}

fn create_label(name: &Arc<str>) -> Arc<str> {
    let label = shorten_name(name);
    if *label == **name { name.clone() } else { label.into() }
}
