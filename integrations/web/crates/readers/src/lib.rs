//! The WebAssembly module that reads profile files. It is separate from the one that draws, so that
//! a page downloads it only when it opens a file.

use costgraph_core::{
    Choice, Kind, Profile, TimeZone,
    formats::{Document, MissingCells, ReadOptions, Reader},
};
use js_sys::{Array, Float64Array, Object, Uint8Array, Uint32Array};
use wasm_bindgen::prelude::*;

/// Reads one input in chunks, and returns it as the `ProfileFile` of `src/readers.ts`.
#[wasm_bindgen]
pub struct ProfileReader {
    input_name: String,
    reader: Box<dyn Reader>,
    document: Document,
    error: Option<String>,
}

#[wasm_bindgen]
impl ProfileReader {
    /// `input_name` is used in error messages. The other parameters are those of [`ReadOptions`], with
    /// the time zone as a TZif file.
    #[wasm_bindgen(constructor)]
    #[expect(clippy::too_many_arguments, reason = "reading an options object would enlarge the module")]
    pub fn new(
        input_name: String,
        encoding: Option<String>,
        x_column: Option<String>,
        name_column: Option<String>,
        value_columns: Vec<String>,
        time_zone_file: Option<Vec<u8>>,
        missing: Option<String>,
        is_literal: bool,
    ) -> Result<ProfileReader, JsError> {
        let mut options = ReadOptions::default();
        options.encoding = encoding.map(|label| label.parse()).transpose()?;
        options.time_zone = time_zone_file.map(|tzif| TimeZone::tzif("", &tzif)).transpose()?;
        (options.x_column, options.name_column, options.value_columns) = (x_column, name_column, value_columns);
        (options.missing, options.is_literal) = (missing.and_then(|name| MissingCells::from_name(&name)), is_literal);
        Ok(Self { input_name, reader: options.create_reader(), document: Document::default(), error: None })
    }

    /// Parses the next chunk. Returns `false` after an error, when no more chunks may be passed.
    pub fn feed(&mut self, chunk: &[u8]) -> bool {
        if let Err(error) = self.reader.feed(chunk, &mut self.document) {
            // The first error is the one to report.
            self.reader.flush(&mut self.document).ok();
            self.error = Some(error.with_input_name(&self.input_name).to_string());
        }
        self.error.is_none()
    }

    /// Ends the input. An error is returned only if no sample was readable, and is otherwise a warning.
    pub fn finish(&mut self) -> Result<JsValue, JsError> {
        let Self { document, reader, input_name, error } = self;
        let error =
            error.take().or_else(|| Some(reader.finish(document).err()?.with_input_name(input_name).to_string()));
        match error {
            Some(message) if document.profile.is_empty() => return Err(JsError::new(&message)),
            _ => document.warnings.extend(error),
        }
        Ok(create_object(&[
            ("data", convert_profile(&document.profile)),
            ("format", document.format.into()),
            ("warnings", document.warnings.iter().map(JsValue::from).collect::<Array>().into()),
            ("notes", document.notes.iter().map(JsValue::from).collect::<Array>().into()),
        ]))
    }
}

fn convert_profile(profile: &Profile) -> JsValue {
    let mut name_index_by_centre = vec![0; profile.centre_index_bound()];
    (0u32..).zip(profile.centres()).for_each(|(index, centre)| name_index_by_centre[centre.index()] = index);
    let samples = || profile.samples(profile.indices());
    let row_lengths: Vec<_> = samples().map(|sample| sample.len() as u32).collect();
    let (name_indices, costs): (Vec<_>, Vec<_>) = (samples().flat_map(|sample| sample.iter()))
        .map(|(centre, cost)| (name_index_by_centre[centre.index()], cost))
        .unzip();
    let markers = (profile.markers(f64::NEG_INFINITY, f64::INFINITY))
        .map(|marker| create_object(&[("x", marker.x.into()), ("text", (&marker.text).into())]));
    let [xs, flags] = convert_positions(profile);
    create_object(&[
        ("options", convert_options(profile)),
        ("names", profile.centres().map(|centre| JsValue::from(profile.name(centre))).collect::<Array>().into()),
        xs,
        flags,
        ("rowLengths", Uint32Array::from(&row_lengths[..]).into()),
        ("nameIndices", Uint32Array::from(&name_indices[..]).into()),
        ("costs", Float64Array::from(&costs[..]).into()),
        ("markers", markers.collect::<Array>().into()),
        ("lines", profile.lines().iter().map(convert_line).collect::<Array>().into()),
    ])
}

fn convert_options(profile: &Profile) -> JsValue {
    let meta = &profile.meta;
    let kind = match meta.kind {
        Kind::Levels => "levels",
        Kind::Amounts => "amounts",
        Kind::Runs => "runs",
    };
    let limits: Vec<_> = profile.limits.iter().map(|limit| (limit.name.as_str(), limit.cost.into())).collect();
    let secondary_lines = profile.secondary_axis.as_ref().map_or(JsValue::NULL, |axis| {
        let names = axis.line_names.iter().map(JsValue::from).collect::<Array>();
        create_object(&[("unit", axis.unit.name().into()), ("names", names.into())])
    });
    create_object(&[
        ("title", (&meta.title).into()),
        ("subtitle", (&meta.subtitle).into()),
        ("kind", kind.into()),
        ("xUnit", meta.x_unit.name().into()),
        ("yUnit", meta.y_unit.name().into()),
        ("limits", create_object(&limits)),
        ("secondaryLines", secondary_lines),
    ])
}

fn convert_line(line: &Profile) -> JsValue {
    let costs: Vec<f64> = line.samples(line.indices()).map(|point| point.iter().map(|(_, cost)| cost).sum()).collect();
    let [xs, flags] = convert_positions(line);
    create_object(&[("name", (&line.meta.title).into()), xs, flags, ("costs", Float64Array::from(&costs[..]).into())])
}

/// Returns the `xs` and `flags` properties.
fn convert_positions(profile: &Profile) -> [(&'static str, JsValue); 2] {
    let xs: Vec<_> = profile.samples(profile.indices()).map(|sample| sample.x).collect();
    let to_flags = |index| u8::from(profile.follows_gap(index)) | u8::from(profile.is_estimated(index)) << 1;
    let flags: Vec<_> = profile.indices().map(to_flags).collect();
    [("xs", Float64Array::from(&xs[..]).into()), ("flags", Uint8Array::from(&flags[..]).into())]
}

fn create_object(entries: &[(&str, JsValue)]) -> JsValue {
    let pairs: Array = entries.iter().map(|(key, value)| Array::of2(&(*key).into(), value)).collect();
    Object::from_entries(&pairs).unwrap_or_default().into()
}
