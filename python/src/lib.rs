//! The engine and the command, for the Python package.

mod waiting;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use pyo3::prelude::*;
use relflow::bindings::{self, Embedded};
use relflow::{DriftFilter, Options};

use self::waiting::{exception, interruptible};

/// The workers allocate and free many short-lived buffers across threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Names with their values.
type Texts = Vec<(String, String)>;

/// A record's place, line and cause.
type Rejection = (String, u32, String);

/// The versions that were stored and replaced, their epoch, the rejected records, and any remarks.
type Ingested = (usize, usize, u64, Vec<Rejection>, Vec<String>);

/// An engine in this process.
#[pyclass(frozen)]
struct Engine(Arc<Embedded>);

#[pymethods]
impl Engine {
    #[new]
    fn open(
        py: Python<'_>,
        folder: PathBuf,
        workers: Option<usize>,
        settings: Texts,
    ) -> PyResult<Self> {
        let options = settings
            .into_iter()
            .fold(Options::default(), |all, (name, value)| all.set(name, value));
        let options = workers.into_iter().fold(options, Options::workers);
        interruptible(py, move |_| Ok(Self(Embedded::open(&folder, options)?.into())))
    }

    /// Answers a request of the HTTP API.
    fn call(
        &self,
        py: Python<'_>,
        method: String,
        route: String,
        parameters: Texts,
        body: &[u8],
    ) -> PyResult<Vec<u8>> {
        let (embedded, body) = (self.0.clone(), body.to_vec());
        interruptible(py, move |_| embedded.call(&method, &route, parameters, body))
    }

    /// Stores the documents of a file or a folder. Gives their number, how many replaced
    /// others, the epoch and the rejected.
    fn ingest(
        &self,
        py: Python<'_>,
        path: PathBuf,
        fields: Texts,
        dates: Option<String>,
        ids: Option<String>,
    ) -> PyResult<Ingested> {
        let (embedded, dates, ids) =
            (self.0.clone(), choice(py, "dates", dates)?, choice(py, "ids", ids)?);
        let ingested = interruptible(py, move |is_interrupted| {
            embedded.ingest(&path, fields, dates, ids, || !is_interrupted.load(Ordering::Relaxed))
        })?;
        let rejected =
            ingested.rejected.into_iter().map(|record| (record.place, record.line, record.cause));
        Ok((ingested.stored, ingested.replaced, ingested.epoch, rejected.collect(), ingested.notes))
    }

    /// The next alert after `position` as JSON, if one comes within `seconds`, and the position then.
    /// Without a position it passes over all that the writes so far support.
    fn next_alert(
        &self,
        py: Python<'_>,
        position: Option<i64>,
        seconds: f64,
    ) -> PyResult<(Option<String>, i64)> {
        let embedded = self.0.clone();
        interruptible(py, move |_| {
            let engine = embedded.engine()?;
            let mut alerts = engine.subscribe(&DriftFilter::default())?.facts(&[])?;
            let Some(position) = position else {
                while alerts.next(Duration::ZERO)?.is_some() {}
                return Ok((None, alerts.position()));
            };
            let mut alerts = alerts.after(position);
            let alert = alerts.next(Duration::try_from_secs_f64(seconds).unwrap_or_default())?;
            Ok((alert.map(|alert| serde_json::json!(alert).to_string()), alerts.position()))
        })
    }

    /// Saves, and lets go of the store.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        let embedded = self.0.clone();
        interruptible(py, move |_| embedded.close())
    }
}

/// The value that `word` stands for in the argument called `name`.
fn choice<T: serde::de::DeserializeOwned>(
    py: Python<'_>,
    name: &str,
    word: Option<String>,
) -> PyResult<Option<T>> {
    serde_json::from_value(word.into())
        .map_err(|cause| exception(py, "invalid", "bad_parameter", &format!("`{name}`: {cause}")))
}

/// The address and the token of the engine that is running on the store in `folder`, if one is.
#[pyfunction]
fn find(folder: PathBuf) -> Option<(String, String)> {
    bindings::find_running(&folder).map(|(address, token)| (address.to_string(), token))
}

/// `path` if it is a file; else the files under it that `ingest` reads.
#[pyfunction]
fn files_in(py: Python<'_>, path: PathBuf) -> PyResult<Vec<PathBuf>> {
    interruptible(py, move |_| bindings::files_in(&path))
}

/// The labels and judgements in a file, as a JSON list. One that cannot be read fails all.
#[pyfunction]
fn labels_in(py: Python<'_>, path: PathBuf) -> PyResult<String> {
    interruptible(py, move |_| Ok(bindings::labels_in(&path)?.to_string()))
}

/// Runs the command, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| relflow::cli::run(words))
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    relflow::cli::release_memory_with(|| mimalloc::collect(true));
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("WRITES", bindings::writes().to_string())?;
    module.add_class::<Engine>()?;
    module.add_function(wrap_pyfunction!(find, module)?)?;
    module.add_function(wrap_pyfunction!(files_in, module)?)?;
    module.add_function(wrap_pyfunction!(labels_in, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
