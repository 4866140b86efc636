//! Requests to one endpoint. No error quotes the request or the reply, since either can contain credentials.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ureq::{
    Agent,
    http::StatusCode,
    tls::{RootCerts, TlsConfig},
};

use super::{Endpoint, decode::read_limited};
use crate::live::address::is_loopback_host;

const MAX_REDIRECTS: usize = 5;

/// Prometheus's protocol buffer format is not read. pprof endpoints ignore this header.
const ACCEPT: &str = "text/plain;version=0.0.4,application/openmetrics-text;q=0.9,*/*;q=0.1";

pub(super) struct Client {
    agent: Agent,
    endpoint: Endpoint,
    /// For a whole poll: connecting, redirects and the body.
    timeout: Duration,
}

impl Client {
    pub fn new(endpoint: Endpoint, timeout: Duration) -> Self {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds much faster than aws-lc")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let mut config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .accept(ACCEPT)
            .user_agent(concat!("costgraph/", env!("CARGO_PKG_VERSION")));
        if is_loopback_host(endpoint.host()) {
            config = config.proxy(None);
        }
        Self { agent: config.build().new_agent(), endpoint, timeout }
    }

    /// Returns the body of the reply, or the cause of the failure.
    pub fn fetch(&self) -> Result<Vec<u8>, String> {
        let (start_time, mut endpoint) = (Instant::now(), self.endpoint.clone());
        for _ in 0..=MAX_REDIRECTS {
            let mut request = self.agent.get(endpoint.format_request_url());
            if let Some(authorization) = endpoint.format_authorization() {
                request = request.header("Authorization", authorization);
            }
            let remaining = self.timeout.saturating_sub(start_time.elapsed());
            let request = request.config().timeout_global(Some(remaining)).build();
            let response = request.call().map_err(|error| self.describe_error(error))?;
            let location = response.headers().get("Location").and_then(|location| location.to_str().ok());
            match (response.status(), location) {
                (StatusCode::OK, _) => {
                    let body = read_limited(response.into_body().into_reader());
                    return body.map_err(|error| self.describe_error(error.into()));
                }
                (status, Some(location)) if status.is_redirection() => {
                    endpoint = (endpoint.resolve_redirect(location))
                        .ok_or("the reply redirects to another server, which is not followed; poll that one instead")?;
                }
                (StatusCode::UNAUTHORIZED, _) if !endpoint.has_credentials() => {
                    return Err("HTTP 401 Unauthorized; put the credentials in the URL".into());
                }
                (status, _) => return Err(format!("HTTP {status}")),
            }
        }
        Err(format!("more than {MAX_REDIRECTS} redirects"))
    }

    fn describe_error(&self, error: ureq::Error) -> String {
        match error {
            ureq::Error::Timeout(_) => format!("no complete reply within the timeout of {:?}", self.timeout),
            ureq::Error::Io(error) => error.to_string(),
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => "the URL is invalid".into(),
            ureq::Error::Protocol(_) => "the reply is not valid HTTP".into(),
            error => error.to_string(),
        }
    }
}
