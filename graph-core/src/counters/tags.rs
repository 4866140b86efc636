//! Series names: a counter's name combined with its tags.

use std::borrow::Cow;

/// Returns `name{key=value,...}`, with the tags sorted so that their order and dialect do not
/// matter. `field_tags` is DogStatsD's `key:value,...` list, and may be empty.
pub(super) fn format_series_name<'a>(name: &'a str, field_tags: &str) -> Cow<'a, str> {
    let name = name.trim_ascii();
    if field_tags.is_empty() && !name.contains('=') {
        return name.into();
    }
    let mut tags = Vec::new();
    let (prefix, suffix) = match find_inline_tags(name) {
        Some((prefix, list, separator, suffix)) => {
            tags.extend(list.split(separator).map(|tag| split_tag(tag, '=')));
            (prefix, suffix)
        }
        None => (name, ""),
    };
    tags.extend(field_tags.split(',').map(|tag| split_tag(tag, ':')));
    tags.retain(|&tag| tag != ("", None));
    tags.sort_unstable();
    tags.dedup();

    let mut series = [prefix, suffix].concat();
    if series.is_empty() || tags.is_empty() {
        return series.into();
    }
    for (index, (key, value)) in tags.into_iter().enumerate() {
        series.extend([if index == 0 { "{" } else { "," }, key]);
        series.extend(value.into_iter().flat_map(|value| ["=", value]));
    }
    series.push('}');
    series.into()
}

fn split_tag(tag: &str, delimiter: char) -> (&str, Option<&str>) {
    let tag = tag.trim_ascii();
    tag.split_once(delimiter).map_or((tag, None), |(key, value)| (key, Some(value)))
}

/// Finds tags inside a name: InfluxDB's `name,k=v`, Graphite's `name;k=v`, Librato's `name#k=v` or
/// SignalFx's `name[k=v]`. Returns the text before them, the list, its separator and the text after.
fn find_inline_tags(name: &str) -> Option<(&str, &str, char, &str)> {
    let equals = name.find('=')?;
    let start = name[..equals].find([',', ';', '#', '['])?;
    // A key has no spaces, so `f(a, b=1)` is a plain name.
    if name[start..equals].contains(' ') {
        return None;
    }
    let (prefix, list) = (&name[..start], &name[start + 1..]);
    Some(match name.as_bytes()[start] {
        b'[' => {
            let (list, suffix) = list.split_once(']')?;
            (prefix, list, ',', suffix)
        }
        b';' => (prefix, list, ';', ""),
        _ => (prefix, list, ',', ""),
    })
}
