//! One module for each command.

pub mod bench;
pub mod board;
mod board_report;
pub mod demo;
pub mod diff;
pub mod export;
pub mod hp2ps;
mod json;
pub mod manual;
pub mod relay;
pub mod run;
pub mod serve;
pub mod stats;
pub mod view;
