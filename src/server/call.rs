//! One request's parameters and body, read into the engine's terms.

use std::str::FromStr;
use std::time::Duration;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::routes::Route;
use crate::engine::Write;
use crate::live::Service;
use crate::query::{Pair, Query};
use crate::sources::Input;
use crate::{Error, Period, Reader, Result};

/// How long a read waits for the epoch that it names.
const PATIENCE: Duration = Duration::from_secs(30);

/// A request to a [`Route`].
pub struct Call<'a> {
    pub service: &'a Service,
    parameters: Vec<(String, String)>,
    body: Bytes,
}

impl<'a> Call<'a> {
    /// Fails on a parameter that `route` does not have, or lacks.
    pub fn new(
        service: &'a Service,
        route: &Route,
        parameters: Vec<(String, String)>,
        body: Bytes,
    ) -> Result<Self> {
        let known = || route.parameters().map(|(name, _)| name);
        if let Some((name, _)) =
            parameters.iter().find(|(name, _)| !known().any(|known| known == name))
        {
            return Err(Error::Invalid(format!(
                "there is no parameter {name:?}; this route has: {}",
                known().collect::<Vec<_>>().join(", ")
            )));
        }
        match route.parameters().find(|&(name, is_required)| {
            is_required && parameters.iter().all(|given| given.0 != name)
        }) {
            Some((name, _)) => Err(Error::Invalid(format!("the parameter `{name}` is missing"))),
            None => Ok(Self { service, parameters, body }),
        }
    }

    /// Every value of a parameter.
    pub fn all(&self, name: &str) -> Vec<String> {
        self.parameters
            .iter()
            .filter(|given| given.0 == name)
            .map(|given| given.1.clone())
            .collect()
    }

    /// The value of a required parameter.
    pub fn text(&self, name: &str) -> String {
        self.all(name).pop().unwrap_or_default()
    }

    /// The value of an optional parameter.
    pub fn parsed<T: FromStr<Err: std::fmt::Display>>(&self, name: &str) -> Result<Option<T>> {
        self.all(name)
            .pop()
            .map(|text| text.parse().map_err(|cause| Error::Invalid(format!("`{name}`: {cause}"))))
            .transpose()
    }

    /// The values of a parameter that names choices.
    pub fn choices<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        let read = |word: &str| {
            serde_json::from_value(word.into())
                .map_err(|cause| Error::Invalid(format!("`{name}`: {cause}")))
        };
        self.all(name).iter().flat_map(|words| words.split(',')).map(read).collect()
    }

    /// The pairs that two parameters name, which may each be repeated.
    pub fn pairs(&self, first: &str, second: &str) -> Result<Vec<Pair>> {
        match (self.all(first), self.all(second)) {
            (firsts, seconds) if firsts.len() == seconds.len() => {
                Ok(firsts.into_iter().zip(seconds).collect())
            }
            _ => Err(Error::Invalid(format!("`{first}` and `{second}` go together"))),
        }
    }

    pub fn pair(&self) -> Pair {
        (self.text("a"), self.text("b"))
    }

    pub fn top(&self) -> Result<usize> {
        Ok(self.parsed("top")?.unwrap_or(10))
    }

    pub fn period(&self) -> Result<Period> {
        Ok(Period::new(self.parsed("since")?, self.parsed("at")?))
    }

    /// The body as a JSON value.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body)
            .map_err(|cause| Error::Invalid(format!("the body: {cause}")))
    }

    /// The body as JSON records.
    pub fn records(&self) -> Result<Input> {
        // Zstandard starts with a parenthesis.
        if !self.body.trim_ascii().is_empty()
            && !self
                .body
                .trim_ascii_start()
                .first()
                .is_some_and(|byte| (byte.is_ascii_graphic() && *byte != b'(') || *byte == 0xef)
        {
            return Err(Error::Invalid("the body must be uncompressed JSON in UTF-8".into()));
        }
        let mut input = Input::new("request", std::io::Cursor::new(self.body.clone()))?;
        input.extension = "json".into();
        Ok(input)
    }

    /// The latest state, or the first that includes the `epoch` parameter.
    pub fn reader(&self) -> Result<Reader> {
        let (epoch, start) = (self.parsed("epoch")?.unwrap_or(0), std::time::Instant::now());
        let mut reader = self.service.engine.latest();
        while reader.snapshot.position.epoch < epoch {
            reader = self.service.engine.reader()?;
            if reader.snapshot.position.epoch < epoch {
                if start.elapsed() > PATIENCE {
                    return Err(Error::Invalid(format!(
                        "epoch {epoch} has not come; the latest is {}",
                        reader.snapshot.position.epoch
                    )));
                }
                self.service.stop.sleep(Duration::from_millis(50))?;
            }
        }
        Ok(reader)
    }

    /// The rows that answer `query`, with their epoch.
    pub fn rows(&self, query: &Query) -> Result<Value> {
        let reader = self.reader()?;
        Ok(
            json!({"epoch": reader.snapshot.position.epoch, "rows": self.service.answer(&reader, query)?.rows()}),
        )
    }

    /// The one row that answers `query`, with its epoch.
    pub fn row(&self, query: &Query) -> Result<Value> {
        let mut answer = self.rows(query)?;
        let mut row = answer["rows"][0].take();
        row["epoch"] = answer["epoch"].take();
        Ok(row)
    }

    /// The receipt for `write`.
    pub fn write(&self, write: Write) -> Result<Value> {
        Ok(json!(self.service.engine.offer(write)?))
    }
}
