//! Tables of any syntax, which arrive on a pipe line by line.
#![no_main]

use costgraph_core::formats::{self, Document};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    costgraph_fuzz::check_reader(bytes, formats::reader);
    let (mut reader, mut document) = (formats::reader(), Document::default());
    let result = (0..).zip(bytes.split_inclusive(|&byte| byte == b'\n').take(40)).try_for_each(|(index, line)| {
        reader.set_arrival_time(f64::from(index));
        reader.feed(line, &mut document).and_then(|()| reader.preview(&mut document))
    });
    result.and_then(|()| reader.finish(&mut document)).ok();
});
