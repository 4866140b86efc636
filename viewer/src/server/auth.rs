//! The middleware that every request passes: the token, the same-origin check and the security headers.

use std::sync::Arc;

use anyhow::ensure;
use axum::{
    Router,
    extract::{Query, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::{self, Next},
    response::{Html, IntoResponse, Redirect, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use subtle::ConstantTimeEq;

use super::{error::HttpError, pages};

const SECURITY_HEADERS: [(&str, &str); 6] = [
    // The report's graphs and tables have style attributes.
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    // With `no-referrer`, a browser would send `Origin: null` from our own forms.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// The secret that every request must have.
pub struct Token(String);

impl Token {
    /// Fails if `text` cannot be sent in a header.
    pub fn new(text: &str) -> anyhow::Result<Self> {
        let is_valid = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        ensure!(is_valid, "a token must consist of visible ASCII characters");
        Ok(Self(text.into()))
    }

    /// Creates a random token of 128 bits.
    pub fn generate() -> anyhow::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot generate a token: {error}"))?;
        Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn matches(&self, candidate: &str) -> bool {
        self.0.as_bytes().ct_eq(candidate.trim().as_bytes()).into()
    }
}

struct Authenticator {
    token: Token,
    /// Includes the port, because the servers of one host share their cookies.
    cookie_name: String,
}

/// Wraps every route of `router`, and its fallback.
pub fn protect(router: Router, token: Token, port: u16) -> Router {
    let authenticator = Arc::new(Authenticator { token, cookie_name: format!("costgraph_token_{port}") });
    router.layer(middleware::from_fn_with_state(authenticator, guard_request))
}

async fn guard_request(State(authenticator): State<Arc<Authenticator>>, request: Request, next: Next) -> Response {
    let mut response = match authenticator.intercept(&request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

impl Authenticator {
    /// Returns the response to a request that must not reach its handler.
    fn intercept(&self, request: &Request) -> Option<Response> {
        let headers = request.headers();
        let Query(mut parameters) = Query::<Vec<(String, String)>>::try_from_uri(request.uri()).unwrap_or_default();
        let url_token = parameters.extract_if(.., |(key, _)| key == "token").last().map(|(_, token)| token);
        if request.method() == Method::GET && url_token.as_ref().is_some_and(|token| self.token.matches(token)) {
            return Some(self.sign_in(request, &parameters));
        }
        let authorization = get_header(headers, "authorization").and_then(|value| value.split_once(' '));
        let has_bearer_token = authorization
            .is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && self.token.matches(token));
        let has_cookie = || {
            CookieJar::from_headers(headers)
                .get(&self.cookie_name)
                .is_some_and(|cookie| self.token.matches(cookie.value()))
        };
        if !has_bearer_token && !has_cookie() {
            let body = match get_header(headers, "accept").is_some_and(|types| types.contains("text/html")) {
                true => Html(pages::render_sign_in(&parameters, url_token.is_some())).into_response(),
                false => "the token is missing or wrong; send the header Authorization: Bearer TOKEN\n".into_response(),
            };
            return Some((StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response());
        }
        let message = "requests from other sites are refused; a proxy without HTTPS must forward the Host header";
        (!is_origin_allowed(request, has_bearer_token))
            .then(|| HttpError::new(StatusCode::FORBIDDEN, message).into_response())
    }

    /// Stores the token in a cookie, and redirects to the URL without it, which is then safe to share.
    fn sign_in(&self, request: &Request, parameters: &[(String, String)]) -> Response {
        // Each proxy of a chain may append its protocol. The first is the browser's.
        let protocol = get_header(request.headers(), "x-forwarded-proto").and_then(|list| list.split(',').next());
        let cookie = Cookie::build((self.cookie_name.clone(), self.token.0.clone()))
            .path("/")
            .http_only(true)
            // With `Strict`, a link from a chat or a CI page would arrive without the cookie.
            .same_site(SameSite::Lax)
            .secure(protocol.is_some_and(|protocol| protocol.trim().eq_ignore_ascii_case("https")));
        // A path that starts with two slashes would name another host.
        let path = format!("/{}", request.uri().path().trim_start_matches(['/', '\\']));
        let url = pages::format_url(&path, parameters.iter().map(|(key, value)| (key.as_str(), Some(value.as_str()))));
        (CookieJar::new().add(cookie), Redirect::to(&url)).into_response()
    }
}

/// A browser sends the cookie with requests from other ports of this host too, so `SameSite` is not enough.
fn is_origin_allowed(request: &Request, has_bearer_token: bool) -> bool {
    let (headers, is_safe) = (request.headers(), request.method().is_safe());
    // Browsers send `Sec-Fetch-Site` only over HTTPS or to loopback.
    match (get_header(headers, "sec-fetch-site"), get_header(headers, "origin")) {
        (Some("same-origin"), _) => true,
        (Some(_), _) => is_safe && get_header(headers, "sec-fetch-dest") == Some("document"),
        (None, Some(origin)) => {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == get_header(headers, "host"))
        }
        (None, None) => is_safe || has_bearer_token,
    }
}

fn get_header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
