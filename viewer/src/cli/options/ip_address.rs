//! The value of `--bind`.

use std::net::IpAddr;

pub fn parse_ip_address(text: &str) -> Result<IpAddr, &'static str> {
    let text = if text == "localhost" { "127.0.0.1" } else { text.trim_matches(['[', ']']) };
    text.parse().map_err(|_| "expected an IP address, such as 0.0.0.0 for every interface")
}
