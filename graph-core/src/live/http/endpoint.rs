//! A URL, with its credentials kept apart.

use std::fmt;

use base64::Engine;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use ureq::http::Uri;

/// The query parameters of pprof and Prometheus endpoints. Any other may be a secret.
const PUBLIC_PARAMETERS: [&str; 10] =
    ["seconds", "gc", "debug", "name[]", "match[]", "collect[]", "exclude[]", "format", "module", "usedonly"];

/// Stands for a segment of the path that may be a secret.
const SECRET_PLACEHOLDER: &str = "***";
/// A segment with this many characters outside words is taken for a token. That is 48 bits in hexadecimal.
const MIN_TOKEN_LEN: usize = 12;
/// A longer run of letters is not a word.
const MAX_WORD_LEN: usize = 15;
/// The characters that people type in a path or a query, but that a request cannot contain.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}');

/// An `http://` or `https://` URL.
///
/// Its credentials are the user info, every query parameter that is not one of pprof's or Prometheus's, and every
/// segment of the path that looks like a token. They are sent to its host, and omitted when it is displayed or debugged.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    is_tls: bool,
    /// In lowercase. An IPv6 address has its brackets.
    host: String,
    port: Option<u16>,
    path: String,
    /// Each is `key=value`, as written.
    parameters: Vec<String>,
    user_info: Option<String>,
}

impl Endpoint {
    /// Parses a URL. The error does not quote `text`.
    pub(in crate::live) fn parse(text: &str) -> Result<Self, &'static str> {
        const INVALID: &str = "expected a URL such as http://HOST:PORT/PATH; percent-encode /, ? and # in a password";
        let (scheme, rest) = text.split_once("://").ok_or(INVALID)?;
        let is_tls = scheme.eq_ignore_ascii_case("https");
        let (authority, target) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (user_info, server) =
            authority.rsplit_once('@').map_or((None, authority), |(info, server)| (Some(info), server));
        let target = target.split('#').next().unwrap_or_default();
        let target = utf8_percent_encode(target, ESCAPED).to_string();
        let (path, query) = target.split_once('?').unwrap_or((&target, ""));
        let path = if path.is_empty() { "/" } else { path };
        let uri: Uri = format!("http://{server}{path}?{query}").parse().map_err(|_| INVALID)?;
        let host = uri.host().filter(|host| !host.is_empty()).ok_or(INVALID)?;
        // `user:12/34@host` would otherwise be the host `user`, with the password in its port and path.
        let has_stray_at_sign = user_info.is_none()
            && uri.port().is_some()
            && path.split('/').nth(1).is_some_and(|segment| segment.contains('@'));
        let suffix = server.strip_prefix(host).ok_or(INVALID)?;
        let has_invalid_port =
            !suffix.is_empty() && uri.port().is_none_or(|port| suffix.strip_prefix(':') != Some(port.as_str()));
        if has_stray_at_sign || has_invalid_port || !(is_tls || scheme.eq_ignore_ascii_case("http")) {
            return Err(INVALID);
        }
        Ok(Self {
            is_tls,
            host: host.to_ascii_lowercase(),
            port: uri.port_u16(),
            // Without the user info, a literal `@` could make the displayed URL invalid.
            path: path.replace('@', "%40"),
            parameters: query.split('&').filter(|parameter| !parameter.is_empty()).map(String::from).collect(),
            user_info: user_info.map(String::from),
        })
    }

    /// The host's name or address.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// Whether displaying it omits anything.
    pub fn has_credentials(&self) -> bool {
        self.user_info.is_some() || self.to_string() != self.format_request_url()
    }

    /// Whether it was parsed from a displayed URL, whose path has lost a secret.
    pub(super) fn has_placeholder(&self) -> bool {
        self.path.split('/').any(|segment| segment == SECRET_PLACEHOLDER)
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    pub(super) fn find_parameter(&self, key: &str) -> Option<&str> {
        self.parameters.iter().find_map(|parameter| parameter.strip_prefix(key)?.strip_prefix('='))
    }

    pub(super) fn add_parameter(&mut self, key: &str, value: impl fmt::Display) {
        self.parameters.push(format!("{key}={value}"));
    }

    /// The URL to request: with every parameter, but without the user info.
    pub(super) fn format_request_url(&self) -> String {
        self.format_url(&self.path, |_| true)
    }

    /// The value of the `Authorization` header.
    pub(super) fn format_authorization(&self) -> Option<String> {
        let user_info = self.user_info.as_ref()?;
        let mut credentials: Vec<_> = percent_decode_str(user_info).collect();
        credentials.extend((!user_info.contains(':')).then_some(b':'));
        Some(format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(credentials)))
    }

    /// The endpoint that a redirect to `location` names, with this one's user info. Returns `None` unless it is on
    /// the same server, or is the upgrade from port 80 to TLS on port 443.
    pub(super) fn resolve_redirect(&self, location: &str) -> Option<Self> {
        let (scheme, origin) = (self.scheme(), self.format_origin());
        let url = match location.split(['/', '?', '#']).next().unwrap_or_default() {
            _ if location.starts_with("//") => format!("{scheme}:{location}"),
            _ if location.starts_with('/') => format!("{origin}{location}"),
            "" => format!("{origin}{}{location}", self.path),
            first if first.contains(':') => location.into(),
            _ => format!("{origin}{}/{location}", self.path.rsplit_once('/')?.0),
        };
        let target = Self { user_info: self.user_info.clone(), ..Self::parse(&url).ok()? };
        let [from, to] = [self, &target].map(|it| (it.is_tls, it.port.unwrap_or(if it.is_tls { 443 } else { 80 })));
        (target.host == self.host && (from == to || [from, to] == [(false, 80), (true, 443)])).then_some(target)
    }

    fn scheme(&self) -> &'static str {
        if self.is_tls { "https" } else { "http" }
    }

    fn format_origin(&self) -> String {
        format!("{}://{}{}", self.scheme(), self.host, self.port.map(|port| format!(":{port}")).unwrap_or_default())
    }

    fn format_url(&self, path: &str, is_included: impl Fn(&str) -> bool) -> String {
        let query: Vec<_> = self.parameters.iter().map(String::as_str).filter(|it| is_included(it)).collect();
        format!("{}{path}{}{}", self.format_origin(), if query.is_empty() { "" } else { "?" }, query.join("&"))
    }
}

fn is_public(parameter: &str) -> bool {
    let key = percent_decode_str(parameter.split('=').next().unwrap_or_default()).decode_utf8_lossy();
    // Some servers also separate parameters with semicolons.
    PUBLIC_PARAMETERS.contains(&&*key) && !parameter.contains(';')
}

/// Whether a `segment` of a path has a parameter, such as `;jsessionid=1`, or looks random. A word is a lowercase
/// or capitalised run of letters, between the punctuation that names use.
fn is_secret(segment: &str) -> bool {
    let is_word = |part: &str| {
        let letters = part.strip_prefix(|first: char| first.is_ascii_uppercase()).unwrap_or(part);
        part.len() <= MAX_WORD_LEN && letters.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let token_len: usize = segment.split(['-', '_', '.', ':']).filter(|part| !is_word(part)).map(str::len).sum();
    token_len >= MIN_TOKEN_LEN || segment.contains([';', '='])
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let segments: Vec<_> =
            self.path.split('/').map(|it| if is_secret(it) { SECRET_PLACEHOLDER } else { it }).collect();
        f.write_str(&self.format_url(&segments.join("/"), is_public))
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Endpoint").field(&self.to_string()).finish()
    }
}
