//! An `.aux` file, a NUL, and a `.hp` file as hp2ps reads it. The `.aux` file that they give must read back.
#![no_main]

use costgraph_core::{
    export::hp2ps::{Aux, Chart, ChartOptions},
    formats::HpReader,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let previous = String::from_utf8_lossy(parts.next().unwrap_or_default()).parse().unwrap_or_default();
    let document = costgraph_fuzz::check_reader(parts.next().unwrap_or_default(), || Box::new(HpReader::verbatim()));
    let options = ChartOptions {
        color: bytes.len().is_multiple_of(2),
        by_deviation: bytes.len().is_multiple_of(3),
        ..ChartOptions::default()
    };
    let Ok(chart) = Chart::new(&document.profile, options, &previous) else { return };
    chart.aux().to_string().parse::<Aux>().expect("our own .aux file is valid");
    // Other characters would trigger a slow search of the system's fonts.
    if bytes.is_ascii() {
        chart.write(&mut std::io::sink()).expect("a chart can be written");
    }
});
