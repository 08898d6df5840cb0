//! The engine and the command, for the Python package.
//!
//! An engine serves the HTTP API on loopback, so the package has one client for its own engine and
//! for any other. Only opening, closing and reading files are calls into this module.

#[path = "../../src/cli/main.rs"]
#[expect(dead_code, reason = "the program's `main` is not called here")]
mod cli;
mod waiting;

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use pyo3::prelude::*;
use relflow::Receipt;
use relflow::internal::engine::{self, Options, Write};
use relflow::internal::error::{Error, Invalid, Result};
use relflow::internal::live::{AlertFinder, AlertRules, Alerting, Service};
use relflow::internal::platform::{Stop, locked};
use relflow::internal::server::relay::Announcement;
use relflow::internal::server::{self, Access, Serving};
use relflow::internal::sources::{self, Dialect, Input, read_in_batches};
use serde_json::{Value, json};

use self::waiting::interruptible;

/// An answer lists at most so many rejected records.
const MOST_LISTED: usize = 10_000;

/// A record's place, line and cause.
type Rejection = (String, u32, String);

/// An engine in this process.
#[pyclass(frozen)]
struct Engine(Arc<Mutex<Option<Running>>>);

struct Running {
    service: Arc<Service>,
    _serving: Serving,
    is_alerting: bool,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.service.stop.raise();
    }
}

impl Engine {
    fn weak_service(&self) -> Weak<Service> {
        locked(&self.0).as_ref().map(|own| Arc::downgrade(&own.service)).unwrap_or_default()
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn open(
        py: Python<'_>,
        folder: PathBuf,
        workers: Option<usize>,
        settings: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let options = settings
            .into_iter()
            .fold(Options::default(), |all, (name, value)| all.set(name, value));
        let options = workers.into_iter().fold(options, Options::workers);
        interruptible(py, move |_| {
            let service = Service::new(engine::Engine::open(folder, options)?);
            let listener = server::listen(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)))?;
            let serving = server::start(service.clone(), listener, Access::new(None)?)?;
            service.start_chores();
            Ok(Self(Arc::new(
                Some(Running { service, _serving: serving, is_alerting: false }).into(),
            )))
        })
    }

    /// Stores the documents of a file or a folder. Gives their number, how many replaced
    /// others, the epoch and the rejected.
    fn ingest(
        &self,
        py: Python<'_>,
        path: PathBuf,
        fields: Vec<(String, String)>,
        dates: Option<String>,
        ids: Option<String>,
    ) -> PyResult<(usize, usize, u64, Vec<Rejection>)> {
        // After Ctrl-C a read may block for ever, and must not keep the store from closing.
        let service = self.weak_service();
        interruptible(py, move |stop| {
            let dialect = Dialect {
                fields,
                dates: choice("dates", dates)?,
                ids: choice("ids", ids)?,
                has_flags: false,
            };
            ingest(&service, &path, &dialect, stop)
        })
    }

    /// Has alerts looked for from now on. What the store's past supports is logged first.
    fn look_for_alerts(&self, py: Python<'_>) -> PyResult<()> {
        let running = self.0.clone();
        interruptible(py, move |_| {
            let mut running = locked(&running);
            let Some(running) = running.as_mut().filter(|own| !own.is_alerting) else {
                return Ok(());
            };
            AlertFinder::new(&running.service, AlertRules::default())?
                .look_now(&running.service)?;
            Alerting::start(&running.service, AlertRules::default(), Vec::new())?;
            running.is_alerting = true;
            Ok(())
        })
    }

    /// Saves, and lets go of the store.
    fn close(&self, py: Python<'_>) -> PyResult<()> {
        let running = self.0.clone();
        interruptible(py, move |_| {
            let Some(running) = locked(&running).take() else { return Ok(()) };
            let service = running.service.clone();
            drop(running);
            service.engine.shut()?;
            // The store is free once the last task has noticed the stop.
            while Arc::strong_count(&service) > 1 {
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
            Ok(())
        })
    }
}

fn ingest(
    service: &Weak<Service>,
    path: &std::path::Path,
    dialect: &Dialect,
    stop: &Stop,
) -> Result<(usize, usize, u64, Vec<Rejection>)> {
    let mut receipt = Receipt::default();
    let mut rejected = Vec::new();
    for file in sources::files_in(path)?.0 {
        read_in_batches(Input::open(&file)?, dialect, |batch| {
            stop.sleep(std::time::Duration::ZERO)?;
            let listed = batch.rejected.iter().take(MOST_LISTED - rejected.len());
            rejected.extend(listed.map(|own| (own.place.clone(), own.line, own.cause.clone())));
            let service = service.upgrade().ok_or(Error::Stopped)?;
            receipt += service.engine.write(Write::Documents(batch))?;
            Ok(())
        })?;
    }
    Ok((receipt.changed, receipt.replaced, receipt.epoch, rejected))
}

/// The value that `word` stands for in the argument called `name`.
fn choice<T: serde::de::DeserializeOwned>(name: &str, word: Option<String>) -> Result<Option<T>> {
    let refused = |cause: serde_json::Error| Invalid::BadParameter {
        name: name.into(),
        cause: cause.to_string(),
    };
    Ok(serde_json::from_value(word.into()).map_err(refused)?)
}

/// The address and the token of the engine that is running on the store in `folder`, if one is.
#[pyfunction]
fn find(folder: PathBuf) -> Option<(String, String)> {
    Announcement::find(&folder).map(|own| (own.address.to_string(), own.secret))
}

/// `path` if it is a file; else the files under it that `ingest` reads.
#[pyfunction]
fn files_in(py: Python<'_>, path: PathBuf) -> PyResult<Vec<PathBuf>> {
    interruptible(py, move |_| Ok(sources::files_in(&path)?.0))
}

/// The labels and judgements in a file, as a JSON list. One that cannot be read fails all.
#[pyfunction]
fn labels_in(py: Python<'_>, path: PathBuf) -> PyResult<String> {
    interruptible(py, move |_| {
        let (lessons, rejected) =
            sources::read_label_set(Input::open(&path)?, &Dialect::default())?;
        if let Some(record) = rejected.first() {
            return Err(Invalid::BadRecord(record.to_string()).into());
        }
        let all = lessons
            .labels
            .iter()
            .map(|own| json!(own))
            .chain(lessons.judgements.iter().map(|own| json!(own)));
        Ok(all.collect::<Value>().to_string())
    })
}

/// Runs the command, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| cli::run_words(words))
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Engine>()?;
    module.add_function(wrap_pyfunction!(find, module)?)?;
    module.add_function(wrap_pyfunction!(files_in, module)?)?;
    module.add_function(wrap_pyfunction!(labels_in, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
