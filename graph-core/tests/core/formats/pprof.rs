use super::{assert_warns, format_sums, parse};

/// Encodes a length-delimited protobuf field. `bytes` must be shorter than 128.
fn encode_field(tag: u8, bytes: &[u8]) -> Vec<u8> {
    [&[tag << 3 | 2, bytes.len() as u8], bytes].concat()
}

/// Encodes a profile in `unit` with one sample of cost 1 for each of `stacks`, whose frames are
/// given outermost first.
fn encode_profile(unit: &str, drop_frames: &str, keep_frames: &str, stacks: &[&[&str]]) -> Vec<u8> {
    let mut strings = vec!["", "cpu", unit, drop_frames, keep_frames];
    let mut bytes = encode_field(1, &[1 << 3, 1, 2 << 3, 2]);
    for stack in stacks {
        let mut locations = Vec::new();
        for name in stack.iter().rev() {
            // The string index also serves as the function ID and the location ID.
            let id = strings.len() as u8;
            strings.push(name);
            locations.push(id);
            bytes.extend(encode_field(5, &[1 << 3, id, 2 << 3, id]));
            bytes.extend(encode_field(4, &[vec![1 << 3, id], encode_field(4, &[1 << 3, id])].concat()));
        }
        bytes.extend(encode_field(2, &[encode_field(1, &locations), encode_field(2, &[1])].concat()));
    }
    bytes.extend(strings.iter().flat_map(|string| encode_field(6, string.as_bytes())));
    bytes.extend([7 << 3, 3, 8 << 3, 4]);
    bytes
}

#[test]
fn drop_frames_removes_matching_frames_and_their_callees() {
    let stacks: [&[&str]; 4] = [
        &["main", "parse", "alloc(unsigned long)", "mmap"],
        &["main", "alloc_kept"],
        &["main", "realloc"],
        &["alloc_thread", "render"],
    ];
    let document = parse(encode_profile("count", "alloc.*", "alloc_kept", &stacks));
    assert_eq!(format_sums(&document.profile), "alloc_kept=1 parse=1 realloc=1 render=1");
    assert_warns(&parse(encode_profile("count", "[", "", &stacks)), "not a valid regular expression");
}

#[test]
fn microseconds_are_displayed_as_time() {
    let unit = parse(encode_profile("microseconds", "", "", &[&["main"]])).profile.meta.y_unit;
    assert_eq!(unit.display(2.5e6).to_string(), "2.50 s");
}
