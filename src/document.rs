//! Documents as users give them, and the span of time for which each version stands.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::Time;
use crate::id::DocumentId;
use crate::store::Rejected;
use crate::text::{check_pair, composed};

/// The most bytes in one record.
pub const RECORD_LIMIT: usize = 16 << 20;

/// One version of a document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
}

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
        (self.deleted && other.deleted) || *self == Self { time: self.time, ..other.clone() }
    }

    /// Title and text as one; evidence points into this.
    pub(crate) fn body(&self) -> Cow<'_, str> {
        match (&self.title, &self.text) {
            (Some(title), Some(text)) => format!("{title}\n\n{text}").into(),
            (title, text) => title.as_deref().or(text.as_deref()).unwrap_or_default().into(),
        }
    }
}

/// One transaction stores about this much text.
pub const BATCH_BYTES: usize = 4 << 20;

/// About how much memory a record takes.
pub fn size(record: &Result<Document, Rejected>) -> usize {
    100 + record.as_ref().map_or_else(|bad| bad.record.len(), |document| document.body().len())
}

/// How the documents of a batch come by their times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dating {
    /// They keep the times that they have, or none.
    #[default]
    AsGiven,
    /// An undated one is dated now, unless it says what the current version does.
    OnArrival,
    /// Each is what its source shows now: if it differs from the current version, it follows it.
    AsCurrent,
}

/// Documents that are stored together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    /// The new versions.
    pub documents: Vec<Document>,
    /// New rows of clicks.
    #[serde(default)]
    pub clicks: Vec<crate::clicks::Click>,
    /// The unreadable records that came with them.
    pub rejected: Vec<Rejected>,
    /// How they are dated.
    pub dating: Dating,
    /// How far their source has got, by key; `None` removes a key.
    pub cursors: Vec<(String, Option<String>)>,
}

impl Batch {
    /// The batch of what a reader of clicks gave.
    pub fn of_clicks(rows: Vec<Result<crate::clicks::Click, Rejected>>) -> Self {
        let mut batch = Self::default();
        for row in rows {
            row.map_or_else(|bad| batch.rejected.push(bad), |good| batch.clicks.push(good));
        }
        batch
    }

    /// The batch of what a reader gave.
    pub fn of(records: Vec<Result<Document, Rejected>>, dating: Dating) -> Self {
        let mut batch = Self { dating, ..Self::default() };
        records.into_iter().for_each(|record| {
            record.map_or_else(|bad| batch.rejected.push(bad), |good| batch.documents.push(good))
        });
        batch
    }
}

/// Why a record past [`RECORD_LIMIT`] is refused.
pub fn too_large() -> String {
    format!("the record is larger than {} MiB", RECORD_LIMIT >> 20)
}

/// `text` trimmed, with composed accents and Unix line ends.
pub fn tidy(text: String) -> String {
    if text.is_ascii() && text.trim().len() == text.len() && !text.contains('\r') {
        return text;
    }
    composed(text.trim()).replace("\r\n", "\n").replace('\r', "\n")
}

/// The document time for which a version stands: from its own time until the next version's.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Validity {
    from: i64,
    until: i64,
}

impl Validity {
    const UNDATED: i64 = i64::MIN;
    const OPEN: i64 = i64::MAX;

    /// The validity of the current version.
    pub fn current(time: Option<Time>) -> Self {
        Self { from: time.map_or(Self::UNDATED, |time| time.0), until: Self::OPEN }
    }

    /// The validity of a version that one dated `next` follows.
    ///
    /// A version without a time, or corrected at its own time, never stood at any known time.
    /// One that an undated version replaced stood at its own time and is not known to have lasted.
    pub fn superseded(time: Option<Time>, next: Option<Time>) -> Option<Self> {
        let from = time.filter(|_| time != next)?.0;
        Some(Self { from, until: next.map_or(from, |next| next.0) })
    }

    /// Whether no later version exists.
    pub fn is_current(self) -> bool {
        self.until == Self::OPEN
    }

    /// The version's own time.
    pub fn from(self) -> Option<Time> {
        (self.from != Self::UNDATED).then_some(Time(self.from))
    }

    /// When the next version took over, if that is known.
    pub fn until(self) -> Option<Time> {
        (self.until != Self::OPEN && self.until != self.from).then_some(Time(self.until))
    }
}

/// A stored version with its validity: what the dataflow reads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edition {
    /// The version's place in the log.
    pub version: i64,
    /// The document that it is a version of.
    pub document: DocumentId,
    /// When it stands.
    pub validity: Validity,
    /// Its title and text.
    pub body: String,
    /// The pair that the whole text is about, if given.
    pub pair: Option<(String, String)>,
}

impl Edition {
    /// The edition of the stored `document`.
    pub fn new(version: i64, document: &Document, validity: Validity) -> Self {
        Self {
            version,
            document: DocumentId::of(document.id.as_deref().unwrap_or_default()),
            validity,
            body: document.body().into_owned(),
            pair: document.a.clone().zip(document.b.clone()),
        }
    }
}
