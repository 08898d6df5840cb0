//! Cuts a long sentence into windows that overlap.
//!
//! Every token takes its label from exactly one window, in which it has context on both sides.

use std::ops::Range;

/// Some of a sentence's tokens.
pub struct Window {
    /// Those that the model reads.
    pub read: Range<usize>,
    /// Those whose labels are kept. They lie within `read`.
    pub kept: Range<usize>,
}

/// The windows of at most `size` tokens over a sentence of `length` tokens, in order.
pub fn windows(length: usize, size: usize) -> Vec<Window> {
    let margin = size / 8;
    let mut windows = Vec::new();
    let mut next = 0;
    while next < length {
        let start = next.saturating_sub(margin);
        let end = length.min(start + size);
        let kept_end = if end == length { end } else { end - margin };
        windows.push(Window { read: start..end, kept: next..kept_end });
        next = kept_end;
    }
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_is_kept_once_and_has_context() {
        for size in [2, 7, 8, 30] {
            for length in 0..100 {
                let windows = windows(length, size);
                assert!(windows.iter().flat_map(|window| window.kept.clone()).eq(0..length));
                assert_eq!(windows.len() <= 1, length <= size);
                for Window { read, kept } in windows {
                    assert!(read.len() <= size);
                    assert!(read.start == 0 || read.start + size / 8 <= kept.start);
                    assert!(read.end == length || kept.end + size / 8 <= read.end);
                }
            }
        }
    }
}
