//! Documents as users give them.

use std::borrow::Cow;

use relflow_core::time::Time;
use relflow_text::{check_pair, tidy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most bytes in one record.
pub const RECORD_LIMIT: usize = 16 << 20;

/// One version of a document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Document {
    /// The same id makes a new version. Without one, the other fields decide the id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// When the text was published or changed. The version with the latest time is current.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Time>,
    /// Read as the first sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Shown with the evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Shown with the evidence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// With `b`, makes the whole text one snippet for the ordered pair `a : b`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub a: Option<String>,
    /// See `a`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub b: Option<String>,
    /// Withdraws the document from `time` on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    /// If the fields above are what a record's markup shows, that markup.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub given: Option<Box<Given>>,
}

/// A record's `title`, `text`, `a` and `b` as they were given.
pub type Given = [Option<String>; 4];

impl Document {
    /// An undated document whose id follows from its content.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }

    /// The withdrawal of the document called `id`.
    pub fn deletion(id: impl Into<String>) -> Self {
        Self { deleted: true, ..Self::default() }.with_id(id)
    }

    /// Makes this a version of the document called `id`.
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Dates this version.
    pub fn with_time(self, time: Time) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Makes the whole text one snippet for `a : b`.
    pub fn with_pair(self, a: impl Into<String>, b: impl Into<String>) -> Self {
        Self { a: Some(a.into()), b: Some(b.into()), ..self }
    }

    /// The form that is stored: trimmed, composed, with an id. Fails with what is wrong.
    pub(crate) fn checked(mut self) -> Result<Self, String> {
        let Self { id, title, text, url, source, a, b, .. } = &mut self;
        let mut size = 0;
        for field in [id, title, text, url, source, a, b] {
            *field = field.take().map(tidy).filter(|value| !value.is_empty());
            size += field.as_ref().map_or(0, String::len);
        }
        if size > RECORD_LIMIT {
            return Err(too_large());
        }
        if self.text.is_none() && self.title.is_none() {
            match (self.deleted, &self.id) {
                (true, Some(_)) => {}
                (true, None) => return Err("a deletion needs the document's `id`".into()),
                (false, _) => return Err("the record has neither `text` nor `title`".into()),
            }
        }
        match (&self.a, &self.b) {
            (Some(a), Some(b)) => check_pair(a, b)?,
            (None, None) => {}
            _ => return Err("`a` and `b` go together, but only one is given".into()),
        }
        if self.id.is_none() {
            self.id = Some(self.derived_id());
        }
        Ok(self)
    }

    fn derived_id(&self) -> String {
        let mut bytes = self.time.map_or(Vec::new(), |time| time.0.to_le_bytes().into());
        for field in [&self.title, &self.text, &self.url, &self.source, &self.a, &self.b] {
            bytes.push(0xff); // never part of UTF-8
            bytes.extend(field.as_deref().unwrap_or_default().as_bytes());
        }
        format!("{:024x}", xxhash_rust::xxh3::xxh3_128(&bytes) >> 32)
    }

    /// Whether `other` differs at most in its time.
    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        (self.deleted && other.deleted)
            || *self == Self { time: self.time, given: self.given.clone(), ..other.clone() }
    }

    /// The fields that can hold markup.
    pub(crate) fn texts_mut(&mut self) -> [&mut Option<String>; 4] {
        [&mut self.title, &mut self.text, &mut self.a, &mut self.b]
    }

    /// The document as it was given, with any markup.
    pub(crate) fn with_markup(mut self) -> Self {
        let Some(given) = self.given.take() else { return self };
        let [title, text, a, b] = *given;
        Self { title, text, a, b, ..self }
    }

    /// The bytes of its texts.
    pub(crate) fn size(&self) -> usize {
        let given = self.given.iter().flat_map(|given| given.iter());
        [&self.title, &self.text].into_iter().chain(given).flatten().map(String::len).sum()
    }

    /// Title and text as one; evidence points into this.
    #[doc(hidden)]
    pub fn body(&self) -> Cow<'_, str> {
        match (&self.title, &self.text) {
            (Some(title), Some(text)) => format!("{title}\n\n{text}").into(),
            (title, text) => title.as_deref().or(text.as_deref()).unwrap_or_default().into(),
        }
    }
}

/// Why a record past [`RECORD_LIMIT`] is refused.
pub fn too_large() -> String {
    format!("the record is larger than {} MiB", RECORD_LIMIT >> 20)
}
