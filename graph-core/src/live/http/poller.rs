//! The schedule of polls.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant, SystemTime},
};

use super::{Endpoint, HistoryRecorder, client::Client};
use crate::{
    Unit,
    formats::ParseError,
    live::{Status, polling::POLL_INTERVAL, writer::SourceWriter},
};

/// Shorter intervals would only load the service.
const MIN_INTERVAL: Duration = Duration::from_millis(10);

/// Bounds the interval and the timeout, so that adding them to an instant cannot overflow.
const MAX_DURATION: Duration = Duration::from_secs(365 * 86_400);

/// How long a source that does not follow waits for its first reply: enough for a service to start.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(2);

pub fn poll_endpoint(mut endpoint: Endpoint, writer: &SourceWriter) -> Result<(), ParseError> {
    if endpoint.has_placeholder() {
        return Err(ParseError::new(
            "the URL was saved without the secret in its path; pass the full URL with the board",
        ));
    }
    let interval = writer.options.interval.clamp(MIN_INTERVAL, MAX_DURATION);
    let mut document = writer.create_document();
    let start_date = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64().floor();
    document.profile.meta.subtitle = format!("{endpoint} from {} UTC", Unit::UnixTime.display(start_date));
    writer.publish_document(document, false);
    writer.set_status(Status::Waiting(format!("Waiting for the first reply from {endpoint}")));

    // Go would otherwise profile the CPU for 30 s in each request. It accepts only whole seconds.
    if endpoint.path().ends_with("/pprof/profile") && endpoint.find_parameter("seconds").is_none() {
        endpoint.add_parameter("seconds", interval.as_secs_f64().round().max(1.0));
    }
    let profile_duration = endpoint.find_parameter("seconds").and_then(|seconds| seconds.parse().ok());
    let timeout = writer.options.timeout.saturating_add(Duration::from_secs(profile_duration.unwrap_or(0)));
    let client = Client::new(endpoint, timeout.min(MAX_DURATION));

    // A request cannot be interrupted, so a detached thread makes them. There is never more than one at a time.
    let ((request_sender, requests), (reply_sender, replies)) = (mpsc::channel(), mpsc::channel());
    thread::Builder::new().name("costgraph-http".into()).spawn(move || {
        requests.iter().try_for_each(|()| reply_sender.send(client.fetch())).ok();
    })?;

    let mut recorder = HistoryRecorder::new(writer.options.metric.clone());
    let (start_time, mut first_reply_time, mut last_cause) = (Instant::now(), None, None);
    'polling: loop {
        let request_time = Instant::now();
        request_sender.send(()).ok();
        let body = loop {
            match replies.recv_timeout(POLL_INTERVAL) {
                Ok(body) => break body,
                Err(RecvTimeoutError::Timeout) if writer.is_closing() => break 'polling,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(ParseError::new("internal error: the HTTP client panicked"));
                }
            }
        };
        // A profile of an interval starts with the request. Any other is taken just before the reply.
        let sample_time = if profile_duration.is_some() { request_time } else { Instant::now() };
        let x = first_reply_time.map_or(0.0, |first| sample_time.duration_since(first).as_micros() as f64 / 1e6);
        let reply = body.and_then(|body| recorder.decode(&body).map_err(|error| error.to_string()));
        last_cause = writer.update_state(|state| {
            let result = reply.and_then(|reply| {
                recorder.add_decoded(x, reply, &mut state.document).map_err(|error| error.to_string())
            });
            state.status = match &result {
                Ok(()) => Status::Following,
                Err(cause) if first_reply_time.is_none() => {
                    Status::Waiting(format!("The poll failed: {cause}; trying again"))
                }
                Err(cause) => {
                    recorder.add_failure(x, cause, &mut state.document);
                    Status::Lost(format!("The poll failed: {cause}; trying again"))
                }
            };
            result.err()
        });
        first_reply_time = first_reply_time.or(last_cause.is_none().then_some(sample_time));
        if first_reply_time.is_none() && !writer.options.follow && start_time.elapsed() + interval >= STARTUP_TIMEOUT {
            break;
        }
        // After a slow reply the next poll starts at once, and the missed ones are not made up for.
        while let Some(remaining) = interval.checked_sub(request_time.elapsed()).filter(|_| !writer.is_closing()) {
            writer.sleep(remaining);
        }
        if writer.is_closing() {
            break;
        }
    }
    match first_reply_time.is_some() || writer.is_cancelled() {
        true => Ok(()),
        false => Err(ParseError::new(last_cause.unwrap_or("no reply arrived in time".into()))),
    }
}
