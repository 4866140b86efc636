//! Reads several sources as one trend.

use std::time::Duration;

use super::{Address, Options, Source, Status, writer::SourceWriter};
use crate::{document::TrendBuilder, formats::ParseError};

/// How often cancellation is checked while a run is being read.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

impl Source {
    /// Reads each of `addresses` to its end, and combines them with a [`TrendBuilder`]. A run that
    /// cannot be read is left out, with a warning.
    pub fn trend(addresses: Vec<Address>, wake: impl Fn() + Send + 'static) -> Self {
        Self::trend_with(addresses, Options::default(), wake)
    }

    /// Like [`trend`](Self::trend), with `options` for reading each run. Files are never followed.
    pub fn trend_with(addresses: Vec<Address>, options: Options, wake: impl Fn() + Send + 'static) -> Self {
        let options = Options { follow: false, ..options };
        Self::spawn("the trend".into(), Options::default(), wake, move |writer| read_runs(&addresses, &options, writer))
    }
}

fn read_runs(addresses: &[Address], options: &Options, writer: &SourceWriter) -> Result<(), ParseError> {
    let mut builder = TrendBuilder::new();
    for (index, address) in addresses.iter().enumerate() {
        writer.set_status(Status::Loading(Some(index as f32 / addresses.len() as f32)));
        let source = Source::open_with(address.clone(), options.clone(), || {});
        while !source.wait_until(POLL_INTERVAL, || source.status().is_finished()) {
            if writer.is_cancelled() {
                return Ok(());
            }
            // The run may be waiting for permission, which the owner has to notice.
            if let status @ Status::Waiting(_) = source.status() {
                writer.set_status(status);
            }
        }
        let shared = source.close();
        let error = if let Status::Failed(error) = &shared.status { Some(error.to_string()) } else { None };
        builder.add_run(address.full_name(), shared.document, error);
    }
    let document = builder.build().map_err(ParseError::new)?.document;
    let run_count = document.profile.len();
    writer.publish_document(document, false);
    writer.set_status(Status::Ended(format!("{run_count} runs")));
    Ok(())
}
