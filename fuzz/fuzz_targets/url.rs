//! Addresses.
#![no_main]

use costgraph_core::live::Address;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(address @ Address::Url(_)) = text.parse() {
        let public = address.to_string();
        let Ok(Address::Url(endpoint)) = public.parse() else { panic!("{public} does not parse") };
        assert!(!endpoint.has_credentials() && endpoint.to_string() == public);
    }
});
