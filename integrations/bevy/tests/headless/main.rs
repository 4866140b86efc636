//! Tests that run a Bevy app with no window and read its pixels back. One binary, so that Bevy links once.
#![allow(clippy::unwrap_used)]

mod harness;
mod input;
mod overlay;
mod rendering;
mod snippet;
