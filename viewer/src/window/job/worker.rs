//! A named thread that runs tasks in order and wakes the window after each.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

type Task = Box<dyn FnOnce() + Send>;

/// How a worker competes for the processor.
#[derive(Clone, Copy, PartialEq)]
pub enum Priority {
    /// For tasks that lock a source, whose reader would wait for a preempted thread.
    Normal,
    /// Frames and sources come first. It has an effect only on Linux.
    Low,
}

/// The state that all workers of a window share.
#[derive(Default)]
pub struct WorkerGroup {
    task_count: AtomicUsize,
    /// No task of low priority starts while a test holds this for writing.
    #[cfg(test)]
    pub gate: std::sync::RwLock<()>,
}

impl WorkerGroup {
    pub fn from_context(ctx: &egui::Context) -> Arc<Self> {
        ctx.data_mut(|data| data.get_temp_mut_or_default::<Arc<Self>>(egui::Id::NULL).clone())
    }

    /// The number of tasks that are queued or running.
    pub fn task_count(&self) -> usize {
        self.task_count.load(Ordering::Acquire)
    }
}

/// Counts a task until it has finished, panicked or been discarded, and then requests a frame.
struct TaskGuard(egui::Context, Arc<WorkerGroup>);

impl Drop for TaskGuard {
    fn drop(&mut self) {
        self.0.request_repaint();
        self.1.task_count.fetch_sub(1, Ordering::Release);
    }
}

/// The thread starts with the first task, and exits after the last once this is dropped.
pub struct Worker {
    name: &'static str,
    priority: Priority,
    sender: Option<Sender<Task>>,
}

impl Worker {
    pub fn new(name: &'static str, priority: Priority) -> Self {
        Self { name, priority, sender: None }
    }

    /// Queues `task`. The receiver disconnects with no value if `task` panics or no thread can be started.
    pub fn run<T: Send + 'static>(
        &mut self,
        ctx: &egui::Context,
        task: impl FnOnce() -> T + Send + 'static,
    ) -> Receiver<T> {
        let (guard, (sender, receiver)) = (TaskGuard(ctx.clone(), WorkerGroup::from_context(ctx)), mpsc::channel());
        guard.1.task_count.fetch_add(1, Ordering::Release);
        #[cfg(test)]
        let is_gated = self.priority == Priority::Low;
        self.send(Box::new(move || {
            #[cfg(test)]
            drop(is_gated.then(|| guard.1.gate.read()));
            // The panic hook has printed the message.
            if let Ok(output) = panic::catch_unwind(AssertUnwindSafe(task)) {
                sender.send(output).ok();
            }
            drop((sender, guard));
        }));
        receiver
    }

    /// Drops `value` on the thread, because freeing a result takes time in proportion to its size.
    pub fn drop_in_background(&mut self, value: impl Send + 'static) {
        self.send(Box::new(move || drop(value)));
    }

    fn send(&mut self, task: Task) {
        if self.sender.is_none() {
            let ((sender, tasks), priority) = (mpsc::channel::<Task>(), self.priority);
            let spawned = thread::Builder::new().name(self.name.into()).spawn(move || {
                if priority == Priority::Low {
                    lower_thread_priority();
                }
                tasks.into_iter().for_each(|task| task());
            });
            match spawned {
                Ok(_) => self.sender = Some(sender),
                Err(error) => log::error!("cannot start the {} thread: {error}", self.name),
            }
        }
        if let Some(sender) = &self.sender {
            sender.send(task).ok();
        }
    }
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "std has no API for the priority of a thread")]
fn lower_thread_priority() {
    /// Leaves the thread about a tenth of a contended core.
    const NICE_INCREMENT: libc::c_int = 10;
    // SAFETY: `nice` accesses no memory. On Linux it affects only the calling thread.
    unsafe { libc::nice(NICE_INCREMENT) };
}

#[cfg(not(target_os = "linux"))]
fn lower_thread_priority() {}
