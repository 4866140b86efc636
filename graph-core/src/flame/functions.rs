//! Interned functions.

use std::sync::Arc;

use foldhash::HashMap;

pub(crate) type FunctionId = u32;

#[derive(Clone, Debug)]
pub(super) struct Function {
    pub name: Arc<str>,
    /// The text of its frames, which may be shorter than `name`.
    pub label: Arc<str>,
    /// Whether a stack ends in it, which makes it a band of the graph over time.
    pub has_own_cost: bool,
}

#[derive(Clone, Debug)]
pub(super) struct FunctionTable {
    /// Indexed by [`FunctionId`]. The first is that of the root.
    pub list: Vec<Function>,
    ids: HashMap<Arc<str>, FunctionId>,
}

impl Default for FunctionTable {
    fn default() -> Self {
        let root = Function { name: "all".into(), label: "all".into(), has_own_cost: false };
        Self { list: vec![root], ids: HashMap::default() }
    }
}

impl FunctionTable {
    pub fn find(&self, name: &str) -> Option<FunctionId> {
        self.ids.get(name).copied()
    }

    /// Returns the ID of `name`. `create_label` is called only for a new function.
    pub fn intern(&mut self, name: &str, create_label: impl FnOnce(&Arc<str>) -> Arc<str>) -> FunctionId {
        self.find(name).unwrap_or_else(|| {
            let (name, id) = (Arc::from(name), self.list.len() as FunctionId);
            self.list.push(Function { label: create_label(&name), name: Arc::clone(&name), has_own_cost: false });
            self.ids.insert(name, id);
            id
        })
    }
}
