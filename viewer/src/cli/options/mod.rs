//! Options that several commands share.

pub mod flame;
pub mod hosts;
pub mod hp2any;
pub mod ip_address;
pub mod live;
pub mod picture;
pub mod program;
pub mod range;
pub mod selection;
pub mod source;
pub mod window;
