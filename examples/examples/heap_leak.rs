//! A simulated service whose heap is charged to scopes, with a planted leak. It uses no GPU crate.
//!
//! ```sh
//! cargo run --release -p costgraph-examples --example heap_leak -- service.hp 30 &
//! costgraph service.hp                    # live
//! costgraph stats service.hp --sort leak  # `sessions` is first, although it is the smallest scope
//! ```

use std::{
    alloc::System,
    collections::VecDeque,
    error::Error,
    thread,
    time::{Duration, Instant},
};

use costgraph_core::scopes::{ScopedAllocator, Scopes};

#[global_allocator]
static HEAP: ScopedAllocator = ScopedAllocator::new(System);

const CACHE_CAPACITY: usize = 800;
const BATCH_SIZE: usize = 250;
const REQUEST_COUNT: u32 = 3000;

#[derive(Default)]
struct Service {
    /// Large, but bounded.
    cache: VecDeque<Vec<u8>>,
    /// Grows, and is flushed.
    log_batch: Vec<String>,
    /// The leak: nothing removes a session.
    sessions: Vec<Vec<u8>>,
}

impl Service {
    fn handle_request(&mut self, scopes: &Scopes, request_index: u32) {
        {
            let _scope = scopes.enter("sessions");
            self.sessions.push(vec![0; 400]);
        }
        {
            let _scope = scopes.enter("cache");
            self.cache.truncate(CACHE_CAPACITY - 1);
            self.cache.push_front(vec![0; 8192]);
        }
        let _scope = scopes.enter("log");
        if self.log_batch.len() == BATCH_SIZE {
            self.log_batch.clear();
        }
        self.log_batch.push(format!("GET /items/{request_index:08}\n").repeat(400));
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("usage: heap_leak OUTPUT.hp [SECONDS]")?;
    let duration = Duration::try_from_secs_f64(arguments.next().map_or(Ok(30.0), |seconds| seconds.parse())?)?;

    let (scopes, mut service) = (Scopes::new(), Service::default());
    let _index = {
        let _scope = scopes.enter("search index");
        vec![1_u8; 3 << 20]
    };
    let _reporter = HEAP.write_to(path, duration / 300)?;
    let start = Instant::now();
    for request_index in 0..REQUEST_COUNT {
        service.handle_request(&scopes, request_index);
        thread::sleep((duration * request_index / REQUEST_COUNT).saturating_sub(start.elapsed()));
    }
    Ok(())
}
