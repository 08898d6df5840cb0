//! The hash of words and features. The weights are indexed by it, so any change needs new weights.

/// One hash that depends on two values and on their order.
pub const fn combine(first: u64, second: u64) -> u64 {
    let product = (first.rotate_left(26) ^ second).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 32)
}

/// The hash of no values.
pub const EMPTY: u64 = 0x243f_6a88_85a3_08d3;

/// The hash of a lower-case ASCII word, equal to the key of a token that spells it.
pub const fn word(text: &str) -> u64 {
    let mut key = EMPTY;
    let mut at = 0;
    while at < text.len() {
        key = combine(key, text.as_bytes()[at] as u64);
        at += 1;
    }
    key
}
