//! A mistake in a definition, with its place.

use toml::Spanned;

/// Where in the text something is wrong, and what.
pub struct Mistake {
    pub offset: usize,
    pub cause: String,
}

impl Mistake {
    pub fn at<T>(value: &Spanned<T>, cause: impl Into<String>) -> Self {
        Self { offset: value.span().start, cause: cause.into() }
    }

    /// The parser's `error`, which is at `offset` unless it knows better.
    pub fn of(error: &toml::de::Error, offset: usize) -> Self {
        Self {
            offset: error.span().map_or(offset, |span| span.start),
            cause: error.message().into(),
        }
    }
}
