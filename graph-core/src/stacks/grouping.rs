//! Grouping frames into centres.

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexSet;
use regex::Regex;

use super::{
    Frame, FrameId, FrameTable, Group, Selection, StringId,
    frames::{UNKNOWN, extract_file_name},
    resolved::ResolvedSelection,
};

/// An index into [`FrameGroups`].
pub(super) type GroupId = u32;

/// The centre names for a grouping, created on first use.
#[derive(Debug)]
pub(super) struct FrameGroups {
    group: Group,
    merges_lines: bool,
    library: Option<Regex>,
    /// The name for stacks whose frames are all skipped.
    skipped_name: &'static str,
    names: IndexSet<String, RandomState>,
    /// Keyed by the fields of a frame that determine its group.
    cache: HashMap<Frame, Option<GroupId>>,
}

impl FrameGroups {
    pub fn new(resolved: &ResolvedSelection) -> Self {
        Self {
            group: if resolved.split.is_empty() { resolved.group } else { Group::Function },
            merges_lines: resolved.merges_lines,
            library: resolved.library.clone(),
            skipped_name: if resolved.my_code && resolved.skip.is_none() { Selection::RUNTIME } else { "(skipped)" },
            names: IndexSet::default(),
            cache: HashMap::default(),
        }
    }

    pub fn name(&self, group_id: GroupId) -> &str {
        &self.names[group_id as usize]
    }

    /// The group for the self cost of a split function.
    pub fn get_self_group(&mut self, frames: &FrameTable, function: StringId) -> GroupId {
        self.names.insert_full(Selection::format_self_centre(frames.get_str(function))).0 as GroupId
    }

    /// The group for the samples whose label `key` has `frame`, which is [`FrameTable::NONE`] if they lack it.
    pub fn get_label_group(&mut self, frames: &FrameTable, key: StringId, frame: FrameId) -> GroupId {
        let name = match frame {
            FrameTable::NONE => format!("(no {})", frames.get_str(key)),
            _ => frames.get_str(frames.get(frame).function).into(),
        };
        self.names.insert_full(name).0 as GroupId
    }

    /// The group of a frame, or `None` if the library filter excludes it.
    pub fn get_group(&mut self, frames: &FrameTable, id: FrameId) -> Option<GroupId> {
        let frame @ Frame { function, file, library, line } = frames.get(id);
        let key = match self.group {
            Group::Library => Frame { library, ..Frame::default() },
            Group::File => Frame { library, file, ..Frame::default() },
            Group::Function | Group::Module => Frame { library, function, ..Frame::default() },
            Group::Line => frame,
        };
        *self.cache.entry(key).or_insert_with(|| {
            if self.library.as_ref().is_some_and(|pattern| !pattern.is_match(frames.get_str(library))) {
                return None;
            }
            let name = match self.group {
                Group::Library if library == StringId::NONE => UNKNOWN.into(),
                Group::Library => extract_file_name(frames.get_str(library)).into(),
                Group::File if file == StringId::NONE => frames.format_placeholder(library),
                Group::File => frames.get_str(file).into(),
                Group::Line if file != StringId::NONE && line != 0 => format!("{}:{line}", frames.get_str(file)),
                Group::Function | Group::Module | Group::Line if id == FrameTable::NONE => self.skipped_name.into(),
                Group::Function if self.merges_lines && line != 0 => {
                    let name = frames.get_str(function);
                    name.strip_suffix(&format!(" ({}:{line})", frames.get_str(file))).unwrap_or(name).into()
                }
                Group::Function | Group::Module | Group::Line => frames.get_str(function).into(),
            };
            Some(self.names.insert_full(name).0 as GroupId)
        })
    }
}
