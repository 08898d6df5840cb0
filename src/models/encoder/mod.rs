//! A sentence encoder as a feature family. Running one needs the `encoder` feature.
//!
//! A sentence gives three blocks: the mean of all its tokens' vectors, of the first name's, and of
//! the second name's. A pair's vector is the mean over a sample of its sentences.

#[cfg(feature = "encoder")]
mod bert;
#[cfg(feature = "encoder")]
mod hub;
#[cfg(feature = "encoder")]
mod model;

use std::ops::Range;

#[cfg(feature = "encoder")]
pub use model::Model;
use serde::Serialize;

use crate::error::{Error, Invalid};

/// The most sentences of one pair that are encoded.
pub const SAMPLE: usize = 8;

/// Of a long text, this many bytes are read, from a little before the first name.
const LONGEST: usize = 800;

/// A sentence, and where each of two names stands in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Passage {
    text: String,
    names: [Vec<[usize; 2]>; 2],
}

impl Passage {
    /// The passage of `text`, in which `places` finds the bytes of each name.
    pub fn new(text: &str, places: impl Fn(&str) -> [Vec<Range<usize>>; 2]) -> Self {
        let first = places(text).iter().flatten().map(|place| place.start).min().unwrap_or(0);
        let start = first.saturating_sub(LONGEST / 8).min(text.len().saturating_sub(LONGEST));
        let text =
            &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + LONGEST)];
        let names = places(text).map(|all| all.into_iter().map(|at| [at.start, at.end]).collect());
        Self { text: text.into(), names }
    }
}

/// The mean of `vectors` in finer units. No value is 0, which a table would not keep.
pub fn mean<'a>(vectors: impl ExactSizeIterator<Item = &'a [i8]>) -> Vec<i32> {
    let (count, mut sums) = (vectors.len() as f64, Vec::new());
    for vector in vectors {
        sums.resize(vector.len(), 0.0);
        sums.iter_mut().zip(vector).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    sums.into_iter().map(|sum| 2 * (sum / count).round() as i32 + 1).collect()
}

/// Stands in for the model in a build without one.
#[cfg(not(feature = "encoder"))]
pub struct Model {
    /// What the user calls it.
    pub name: String,
}

#[cfg(not(feature = "encoder"))]
impl Model {
    /// Fails, and says how to get a build that does not.
    pub fn load(name: &str) -> crate::error::Result<Self> {
        Self { name: name.into() }.refuse()
    }

    /// Fails likewise.
    pub fn encode(&self, _: &[&Passage]) -> crate::error::Result<Vec<Vec<i8>>> {
        self.refuse()
    }

    fn refuse<T>(&self) -> crate::error::Result<T> {
        Err(Error::Invalid(Invalid::FeatureMissing {
            feature: "encoder",
            task: format!("running {}", self.name),
        }))
    }
}

/// What the store calls the model that a user calls `name`, which must load. `none` is no model.
pub fn resolve(name: &str) -> crate::error::Result<Option<String>> {
    let folder = std::path::Path::new(name).canonicalize().ok().filter(|path| path.is_dir());
    let name = folder.map_or(name.into(), |folder| folder.display().to_string());
    (name != "none").then(|| Model::load(&name).map(|model| model.name)).transpose()
}
