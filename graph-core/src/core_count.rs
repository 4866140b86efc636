//! The number of threads that can run at once.

use std::{sync::LazyLock, thread};

/// Returns the number of cores. It is looked up once, because on Linux that reads several files.
pub(crate) fn get_core_count() -> usize {
    static CORE_COUNT: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORE_COUNT
}
