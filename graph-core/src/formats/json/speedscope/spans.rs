//! Converts samples and events to the spans during which each stack was the innermost.

use super::schema::{Event, EventKind, ThreadProfile};
use crate::{
    MAX_VALUE,
    formats::{ParseError, json::cursor::create_error_at},
    stacks::{CallTree, FrameId},
};

/// In nanoseconds, if the unit of the profile is one of time.
pub(super) struct Span {
    pub start: f64,
    pub weight: f64,
    pub node: u32,
}

pub(super) struct SpanCollector<'a> {
    pub profile: &'a ThreadProfile<'a>,
    /// Indexed like the file's shared frames.
    pub frame_ids: &'a [FrameId],
    pub label_frame: Option<FrameId>,
    pub unknown_frame: FrameId,
    /// Converts the profile's values to those of a [`Span`].
    pub scale: f64,
    pub tree: &'a mut CallTree,
    pub spans: &'a mut Vec<Span>,
}

impl SpanCollector<'_> {
    /// Appends the spans of the profile. After an error, those before it are kept.
    pub fn collect(&mut self, warnings: &mut Vec<String>) -> Result<(), ParseError> {
        let profile = self.profile;
        let locate = |item: &'static str, index: usize| {
            move |error: ParseError| {
                create_error_at(profile.offset, format_args!("{item} {index} of this profile: {}", error.cause))
            }
        };
        let (mut start, mut nodes) = (profile.start_value, Vec::new());
        for (index, (&stack_index, &weight)) in profile.samples.iter().zip(&profile.weights).enumerate() {
            // Stacks are numbered in the order of their first samples.
            if stack_index == nodes.len() {
                nodes.push(self.intern_stack(&profile.stacks[stack_index]).map_err(locate("sample", index))?);
            }
            self.add_span(nodes[stack_index], start, weight).map_err(locate("sample", index))?;
            start += weight;
        }

        let mut open_frames = Vec::new();
        let mut time = profile.events.first().map_or(0.0, |event| event.at);
        for (index, &event) in profile.events.iter().enumerate() {
            self.add_event(event, time, &mut open_frames).map_err(locate("event", index))?;
            time = event.at;
        }
        if let Some(&(_, node)) = open_frames.last().filter(|_| !profile.is_truncated) {
            warnings.push(format!(
                "byte {}: {} frames of this profile are never closed, so they last until its endValue",
                profile.offset,
                open_frames.len()
            ));
            self.add_span(node, time, (profile.end_value - time).max(0.0))
                .map_err(locate("event", profile.events.len() - 1))?;
        }
        Ok(())
    }

    fn add_span(&mut self, node: u32, start: f64, weight: f64) -> Result<(), ParseError> {
        let (start, scaled_weight) = (self.scale * start, self.scale * weight);
        if !(0.0..=MAX_VALUE).contains(&scaled_weight) || start.abs() > MAX_VALUE {
            return Err(ParseError::new(format_args!(
                "the weight {weight:e} is negative, or a value exceeds {MAX_VALUE:e}"
            )));
        }
        // Rounding to nanoseconds removes the error of decimal fractions such as 0.01 s.
        let weight = if self.scale > 1.0 { scaled_weight.round() } else { scaled_weight };
        self.spans.extend((weight > 0.0).then_some(Span { start, weight, node }));
        Ok(())
    }

    fn get_frame(&self, index: u32) -> Result<FrameId, ParseError> {
        let frame = self.frame_ids.get(index as usize).copied();
        frame.ok_or_else(|| {
            ParseError::new(format_args!("frame {index} is not among the {} shared frames", self.frame_ids.len()))
        })
    }

    fn intern_stack(&mut self, stack: &[u32]) -> Result<u32, ParseError> {
        stack.iter().max().map(|&index| self.get_frame(index)).transpose()?;
        let frames = stack.iter().map(|&index| self.frame_ids[index as usize]);
        let frames = self.label_frame.into_iter().chain(frames).chain(stack.is_empty().then_some(self.unknown_frame));
        Ok(self.tree.intern_stack(frames)?)
    }

    /// `open_frames` has the frame index and the node of each open frame. `time` is that of the previous event.
    fn add_event(&mut self, event: Event, time: f64, open_frames: &mut Vec<(u32, u32)>) -> Result<(), ParseError> {
        if event.at < time {
            return Err(ParseError::new(format_args!("it is at {}, before the previous event at {time}", event.at)));
        }
        let innermost = open_frames.last().copied();
        if let Some((_, node)) = innermost {
            self.add_span(node, time, event.at - time)?;
        }
        if event.kind == EventKind::Open {
            CallTree::check_depth(open_frames.len() + 1)?;
            let parent = innermost.map_or_else(|| self.tree.intern_stack(self.label_frame), |(_, node)| Ok(node))?;
            open_frames.push((event.frame, self.tree.intern_child(parent, self.get_frame(event.frame)?)?));
        } else if open_frames.pop().is_none_or(|(frame, _)| frame != event.frame) {
            return Err(ParseError::new(format_args!(
                "it closes frame {}, which is not the innermost open frame",
                event.frame
            )));
        }
        Ok(())
    }
}
