//! A buffer that the kernel can fill at full speed.

/// The start of a large allocation is typically 16 bytes past that of a page. AMD's Zen processors copy from
/// the page cache to such an address five times slower than to an aligned one.
const ALIGNMENT: usize = 64;

#[derive(Debug)]
pub(crate) struct ReadBuffer(Box<[u8]>);

impl ReadBuffer {
    pub fn new(len: usize) -> Self {
        Self(vec![0; len + ALIGNMENT].into())
    }

    /// The `len` aligned bytes.
    pub fn as_mut_slice(&mut self) -> &mut [u8] {
        let (start, len) = (self.0.as_ptr().addr().wrapping_neg() % ALIGNMENT, self.0.len() - ALIGNMENT);
        &mut self.0[start..][..len]
    }
}
