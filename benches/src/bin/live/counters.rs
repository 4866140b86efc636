//! Counter lines, and scope guards.

use std::{
    hint::black_box,
    net::UdpSocket,
    thread,
    time::{Duration, Instant},
};

use costgraph_core::{
    Profile,
    live::{Options, Source},
    scopes::Scopes,
};

pub fn measure_lines() -> anyhow::Result<()> {
    const SECONDS: usize = 5;
    const NAMES: usize = 200;
    for (rate, per_datagram) in [(100_000, 1), (1_000_000, 20)] {
        let (socket, client) = (UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?);
        client.connect(socket.local_addr()?)?;
        let source = Source::listen(socket, Options::default(), || {});
        let line = |index: usize| format!("shop.endpoint{}.hits:1|c\n", index % NAMES);
        let datagrams: Vec<String> =
            (0..NAMES).map(|first| (first..first + per_datagram).map(line).collect()).collect();

        let (start, total) = (Instant::now(), SECONDS * rate);
        for (sent, datagram) in (0..total).step_by(per_datagram).zip(datagrams.iter().cycle()) {
            if sent as f64 > start.elapsed().as_secs_f64() * rate as f64 {
                thread::sleep(Duration::from_micros(500));
            }
            client.send(datagram.as_bytes())?;
        }
        let achieved_rate = total as f64 / start.elapsed().as_secs_f64();
        let profile = source.close().document.profile;
        let counted = profile.totals(profile.indices()).sum;
        println!(
            "{achieved_rate:.0} counter lines a second, {per_datagram} to a datagram: {counted} of {total} counted"
        );
    }
    Ok(())
}

pub fn measure_guards() {
    const ROUNDS: u32 = 5_000_000;
    for threads in [1, 2] {
        let scopes = Scopes::new();
        let _reporter = scopes.feed(&mut Profile::new(), Duration::from_millis(10));
        let work = || {
            for _ in 0..ROUNDS {
                let _outer = scopes.enter(black_box("handle_request"));
                let _inner = scopes.enter(black_box("parse"));
            }
        };
        let start = Instant::now();
        thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
        println!("a scope guard, threads busy with them: {threads}: {:.1?}", start.elapsed() / (2 * ROUNDS));
    }
}
