//! Asking before a source contacts another machine.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;

/// Makes sources wait for permission before they contact a host that is not loopback. Use it for addresses that the
/// user did not type, such as those in a shared file. Clones share their state.
///
/// A source that waits looks up no name and opens no connection.
#[derive(Clone, Debug, Default)]
pub struct HostPermissions(Arc<Mutex<BTreeMap<String, Permission>>>);

#[derive(Debug)]
enum Permission {
    Allowed,
    /// Each source that waits holds a clone.
    Requested(Arc<()>),
}

/// A source's request to contact a host. Dropping it withdraws the request.
pub(super) struct HostRequest {
    permissions: HostPermissions,
    host: String,
    token: Arc<()>,
}

impl HostPermissions {
    /// Lets sources contact `host`, as [`Address::remote_host`](super::Address::remote_host) spells it.
    pub fn allow(&self, host: &str) {
        self.0.lock().insert(host.to_ascii_lowercase(), Permission::Allowed);
    }

    /// Fails the sources that are waiting for `host`. A source that is opened later asks again.
    pub fn deny(&self, host: &str) {
        self.0.lock().remove(&host.to_ascii_lowercase());
    }

    /// The hosts that sources are waiting for, in alphabetical order.
    pub fn list_requests(&self) -> Vec<String> {
        let is_waiting = |permission: &Permission| matches!(permission, Permission::Requested(token) if Arc::strong_count(token) > 1);
        self.0.lock().iter().filter(|(_, permission)| is_waiting(permission)).map(|(host, _)| host.clone()).collect()
    }

    pub(super) fn request(&self, host: String) -> HostRequest {
        let token = match self.0.lock().entry(host.clone()).or_insert_with(|| Permission::Requested(Arc::default())) {
            Permission::Allowed => Arc::default(),
            Permission::Requested(token) => token.clone(),
        };
        HostRequest { permissions: self.clone(), host, token }
    }
}

impl HostRequest {
    /// Whether the host is allowed, or `None` while there is no answer.
    pub fn get_answer(&self) -> Option<bool> {
        match self.permissions.0.lock().get(&self.host) {
            Some(Permission::Requested(token)) if Arc::ptr_eq(token, &self.token) => None,
            permission => Some(matches!(permission, Some(Permission::Allowed))),
        }
    }
}
