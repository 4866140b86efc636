//! Board files. A board that parses must survive a round trip unchanged.
#![no_main]

use costgraph::board::Board;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(board) = Board::parse(text) else { return };
    let saved = board.to_toml(Some(text)).expect("a board that opens can be saved");
    let reopened = Board::parse(&saved).expect("a saved board opens");
    assert_eq!(reopened.to_toml(None).ok(), board.to_toml(None).ok());
});
