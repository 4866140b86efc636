//! Zstandard frames around any format.

use super::{assert_warns, format_sums, parse, read, read_error_message, read_testdata};

/// Encodes a frame with a window of 1 MiB and an uncompressed block for each of `blocks`.
fn encode_frame(blocks: &[&str]) -> Vec<u8> {
    let mut frame = b"\x28\xb5\x2f\xfd\x00\x50".to_vec();
    for (index, block) in blocks.iter().enumerate() {
        let header = block.len() << 3 | usize::from(index + 1 == blocks.len());
        frame.extend([&header.to_le_bytes()[..3], block.as_bytes()].concat());
    }
    frame
}

#[test]
fn frames_are_concatenated_and_skippable_ones_are_ignored() {
    let skippable = b"\x50\x2a\x4d\x18\x03\0\0\0abc".to_vec();
    let bytes = [skippable.clone(), encode_frame(&["a;b 1\na;", "", "c 2\n"]), skippable, encode_frame(&["a;b 4\n"])];
    let document = parse(bytes.concat());
    assert_eq!((format_sums(&document.profile), document.warnings), ("b=5 c=2".into(), vec![]));
}

#[test]
fn a_truncated_or_damaged_frame_keeps_its_complete_blocks() {
    let frame = encode_frame(&["a;b 1\n", "a;c 2\n"]);
    let truncated = parse(&frame[..frame.len() - 2]);
    assert_warns(&truncated, "zstd data is cut short");
    assert_eq!((format_sums(&truncated.profile), truncated.is_truncated), ("b=1".into(), true));

    let mut damaged = frame;
    // The reserved block type, in the header of the second block.
    damaged[15] |= 6;
    let (document, result) = read(damaged);
    assert!(result.unwrap_err().cause.contains("zstd data is damaged"));
    assert_eq!(format_sums(&document.profile), "b=1");

    let mut wrong_checksum = read_testdata("heaptrack/sessions.zst");
    *wrong_checksum.last_mut().unwrap() ^= 1;
    assert!(read_error_message(wrong_checksum).contains("checksum is wrong"));
}
