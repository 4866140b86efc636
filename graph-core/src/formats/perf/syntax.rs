//! Parses the lines of `perf script`. Any name in them may contain spaces, digits and brackets.

use memchr::memmem;

use crate::formats::fields::{parse_integer, split_at_first, split_at_last, split_parenthesized_suffix};

/// `command pid/tid [cpu] seconds: period event: payload`, of which any part may be absent.
pub(super) struct Header<'a> {
    /// The command, the ids and the CPU.
    thread: &'a [u8],
    /// In nanoseconds.
    pub time: Option<u64>,
    pub period: Option<u64>,
    pub event: &'a [u8],
    payload: &'a [u8],
}

impl<'a> Header<'a> {
    /// Parses a line that has a timestamp: a word with 6 or 9 decimals, followed by a colon.
    #[inline]
    pub fn parse_timed(line: &'a [u8]) -> Option<Self> {
        memchr::memchr_iter(b':', line).find_map(|colon| {
            let (before, after) = (&line[..colon], &line[colon + 1..]);
            let (thread, timestamp) = before
                .split_at(colon - before.iter().rev().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count());
            let (seconds, fraction) = split_at_last(timestamp, b'.')?;
            let scale = match (thread, fraction.len(), after) {
                ([] | [.., b' ' | b'\t'], 6, [] | [b' ' | b'\t', ..]) => 1000,
                ([] | [.., b' ' | b'\t'], 9, [] | [b' ' | b'\t', ..]) => 1,
                _ => return None,
            };
            let time =
                parse_integer(seconds)?.saturating_mul(1_000_000_000).saturating_add(parse_integer(fraction)? * scale);
            Some(Self::parse_fields(thread, Some(time), after))
        })
    }

    #[inline]
    fn parse_fields(thread: &'a [u8], time: Option<u64>, rest: &'a [u8]) -> Self {
        let (first, after_first) = split_first_word(rest);
        let (second, _) = split_first_word(after_first);
        // With no event, a number before a symbol is an address.
        let is_period = second.is_empty() || second.ends_with(b":") || second.iter().all(u8::is_ascii_hexdigit);
        let period = parse_integer(first).filter(|_| is_period);
        let rest = if period.is_some() { after_first } else { rest.trim_ascii_start() };
        let (event, payload) = match split_first_word(rest) {
            ([event @ .., b':'], payload) => (event, payload),
            _ => (&b""[..], rest),
        };
        Self { thread, time, period, event, payload }
    }

    /// Parses a line without a timestamp that is followed by frames. A number before the event is a period
    /// only if an ID precedes it, or it is too large to be an ID.
    pub fn parse_untimed(line: &'a [u8]) -> Self {
        const MAX_ID: u64 = 1 << 22;
        let colon = memmem::find(line, b": ").or(line.ends_with(b":").then(|| line.len() - 1));
        let Some(colon) = colon else {
            return Self { thread: line, time: None, period: None, event: b"", payload: b"" };
        };
        let (thread, event) = split_last_word(&line[..colon]);
        let (before, number) = split_last_word(thread);
        let period = parse_integer(number)
            .filter(|&period| before.is_empty() || period > MAX_ID || is_id(split_last_word(before).1));
        Self { thread, time: None, period, event, payload: line[colon + 1..].trim_ascii_start() }
    }

    /// Whether it is a `PERF_RECORD_*` line, as `--show-mmap-events` and similar options add.
    #[inline]
    pub fn is_record(&self) -> bool {
        (if self.event.is_empty() { self.payload } else { self.event }).starts_with(b"PERF_RECORD_")
    }

    pub fn command(&self) -> &'a [u8] {
        let mut command = self.thread;
        for is_part in [|word: &[u8]| word.starts_with(b"[") && is_id(word), is_id] {
            if let (before @ [_, ..], word) = split_last_word(command)
                && is_part(word)
            {
                command = before;
            }
        }
        command
    }

    /// The only frame of a sample without a call graph. A tracepoint has its payload in that position.
    #[inline]
    pub fn frame(&self) -> Option<FrameLine<'a>> {
        let is_tracepoint = || {
            let name = split_at_first(self.event, b':').map_or(&b""[..], |(_, name)| name);
            !name.iter().all(|character| b"ukhIGHpPSDWeb".contains(character)) && !self.payload.ends_with(b")")
        };
        let frame = FrameLine::parse(self.payload).filter(|_| !is_tracepoint())?;
        // `-F +addr` writes a data address before the instruction's.
        let is_address = |next: &FrameLine<'_>| {
            next.address.iter().any(u8::is_ascii_digit) && !next.location.is_empty() && !next.location.starts_with(b"(")
        };
        Some(FrameLine::parse(frame.location).filter(is_address).unwrap_or(frame))
    }

    /// The threads that a `sched_switch` stops and starts. perf has two formats for it: `prev_pid=7 ... ==>
    /// ... next_pid=9`, and `name:7 [120] S ==> name:9 [120]`.
    pub fn switch(&self) -> Option<(u64, u64)> {
        let thread = |side: &[u8]| match memmem::rfind(side, b"_pid=") {
            Some(index) => parse_integer(split_first_word(&side[index + 5..]).0),
            None => parse_integer(split_at_last(&side[..memmem::rfind(side, b" [")?], b':')?.1),
        };
        let arrow = self.event.ends_with(b"sched_switch").then(|| memmem::find(self.payload, b" ==> "))??;
        thread(&self.payload[..arrow]).zip(thread(&self.payload[arrow..]))
    }
}

/// `address symbol+0xoffset (binary)`.
pub(super) struct FrameLine<'a> {
    pub address: &'a [u8],
    /// The text after the address.
    pub location: &'a [u8],
}

impl<'a> FrameLine<'a> {
    #[inline]
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let line = line.trim_ascii_start();
        match line.split_at(line.iter().take_while(|byte| byte.is_ascii_hexdigit()).count()) {
            (address @ [_, ..], [b' ' | b'\t', location @ ..] | location @ []) => Some(Self { address, location }),
            _ => None,
        }
    }

    /// Whether the symbol is followed by a binary, or by `(inlined)`.
    pub fn has_binary(&self) -> bool {
        split_parenthesized_suffix(self.strip_trailing_fields()).is_some()
    }

    /// The location without the fields that options such as `-F +insn` and `+iregs` append to it.
    fn strip_trailing_fields(&self) -> &'a [u8] {
        const LABELS: [&[u8]; 4] = [b" ilen:", b" insn:", b" ABI:", b" IPC:"];
        let location = self.location.trim_ascii_start();
        let end = LABELS.iter().filter_map(|label| memmem::find(location, label)).min().unwrap_or(location.len());
        let location = location[..end].trim_ascii_end();
        // Fields without a label can only be found after the binary.
        let ends_with_binary =
            |text: &&[u8]| split_parenthesized_suffix(text).is_some_and(|(_, note)| matches!(note, [b'/' | b'[', ..]));
        if split_parenthesized_suffix(location).is_some() {
            return location;
        }
        memchr::memrchr_iter(b')', location)
            .take(2)
            .map(|index| &location[..=index])
            .find(ends_with_binary)
            .unwrap_or(location)
    }

    /// Each is empty if it is unknown.
    pub fn symbol_and_binary(&self) -> (&'a [u8], &'a [u8]) {
        let location = self.strip_trailing_fields();
        let (symbol, binary) = split_parenthesized_suffix(location).unwrap_or((location, b""));
        let symbol = match split_at_last(symbol, b'+') {
            Some((symbol, [b'0', b'x', offset @ ..])) if offset.iter().all(u8::is_ascii_hexdigit) => symbol,
            _ => symbol,
        };
        let clear_unknown = |name: &'a [u8]| if name == b"[unknown]" { &b""[..] } else { name };
        (clear_unknown(symbol), clear_unknown(binary.strip_suffix(b" (deleted)").unwrap_or(binary)))
    }
}

/// Whether a word is `12`, `12/13`, `-1` or `[003]`.
fn is_id(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(|byte| byte.is_ascii_digit() || b"-/[]".contains(byte))
}

#[inline]
fn split_first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

fn split_last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii();
    let (rest, word) = text.split_at(text.iter().rposition(u8::is_ascii_whitespace).map_or(0, |index| index + 1));
    (rest.trim_ascii_end(), word)
}
