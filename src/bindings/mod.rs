//! What a binding for another language needs: queries and writes by their routes, with no network
//! in between. The Python package is built on this.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use relflow_core::time::DateOrder;
use serde_json::{Value, json};

use crate::catalog::{Parameter, QUERIES};
use crate::engine::{Engine, Options};
use crate::error::{Error, Invalid, Result};
use crate::platform::locked;
use crate::records::Ids;
use crate::server::relay::Announcement;
use crate::server::{self, Access, Call, Serving};
use crate::sources::{self, Dialect, Input};
use crate::writes::{self, Ingested};

/// An engine inside another program. It keeps learning by itself, and the `relflow` command hands
/// it its requests on loopback.
pub struct Embedded(Mutex<Option<(Engine, Serving)>>);

impl Embedded {
    /// Opens the store in `folder`, as [`Engine::open`] does.
    pub fn open(folder: &Path, options: Options) -> Result<Self> {
        let engine = Engine::open(folder, options)?;
        let listener = server::listen(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)))?;
        let serving = server::start(engine.clone(), listener, Access::new(None)?)?;
        engine.start_chores();
        Ok(Self(Mutex::new(Some((engine, serving)))))
    }

    /// The engine, unless it is closed.
    pub fn engine(&self) -> Result<Engine> {
        locked(&self.0).as_ref().map(|(engine, _)| engine.clone()).ok_or(Error::Stopped)
    }

    /// The body of the answer that a server would give to `method` at `route`. The route is written
    /// as [`writes()`] or the OpenAPI description has it, and `{id}` is among the `parameters`.
    pub fn call(
        &self,
        method: &str,
        route: &str,
        parameters: Vec<(String, String)>,
        body: Vec<u8>,
    ) -> Result<Vec<u8>> {
        let (engine, call) = (self.engine()?, Call::direct(parameters, body));
        let wanted = if method == "GET" { None } else { Some((Some(route), method == "DELETE")) };
        if let Some(write) = writes::all()
            .find(|entry| Some((entry.declaration.route, entry.declaration.deletes)) == wanted)
        {
            return Ok(server::perform(&engine, write, &call)?.to_string().into());
        }
        let query = QUERIES.iter().find(|entry| entry.declaration.route == Some(route));
        server::answer(
            &engine,
            query.ok_or_else(|| Invalid::BadValue(format!("there is no route {route}")))?,
            &call,
        )
    }

    /// Stores a file or a folder as [`Engine::ingest_path`] does, with other columns for some
    /// `fields`, for as long as it `goes_on`. A read that blocks does not keep the store from closing.
    pub fn ingest(
        &self,
        path: &Path,
        fields: Vec<(String, String)>,
        dates: Option<DateOrder>,
        ids: Option<Ids>,
        goes_on: impl Fn() -> bool,
    ) -> Result<Ingested> {
        let dialect = Dialect { fields, dates, ids, has_flags: false };
        writes::documents::ingest_files(path, &dialect, |batch| {
            if goes_on() { self.engine()?.append(batch) } else { Err(Error::Stopped) }
        })
    }

    /// Saves, ends the calls that are under way, and waits until the store is free.
    pub fn close(&self) -> Result<()> {
        let Some((engine, serving)) = locked(&self.0).take() else { return Ok(()) };
        engine.stop.raise();
        drop(serving);
        engine.shut()?;
        while Arc::strong_count(&engine.shared) > 1 {
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }
}

impl Drop for Embedded {
    fn drop(&mut self) {
        if let Ok(engine) = self.engine() {
            engine.stop.raise();
        }
    }
}

/// Each write that takes parameters alone, as JSON: its `name`, `summary`, `method`, `route`, and
/// `parameters` with their `name`, `help` and whether they are `required`.
pub fn writes() -> Value {
    let parameter = |parameter: Parameter| json!({"name": parameter.name, "help": parameter.help, "required": parameter.is_required});
    let described =
        writes::all().filter(|entry| entry.handler.body.is_none()).filter_map(|entry| {
            Some(json!({
                "name": entry.declaration.name,
                "summary": entry.summary(),
                "method": if entry.declaration.deletes { "DELETE" } else { "POST" },
                "route": entry.declaration.route?,
                "parameters": entry.parameters().into_iter().map(parameter).collect::<Value>(),
            }))
        });
    described.collect()
}

/// The address and the token of the engine that is running on the store in `folder`, if one is.
pub fn find_running(folder: &Path) -> Option<(SocketAddr, String)> {
    Announcement::find(folder).map(|found| (found.address, found.secret))
}

/// `path` if it is a file; else the files under it that `ingest` reads.
pub fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    Ok(sources::files_in(path)?.0)
}

/// The labels and judgements in a file, as a JSON list. One that cannot be read fails all.
pub fn labels_in(path: &Path) -> Result<Value> {
    let (lessons, rejected) = sources::read_label_set(Input::open(path)?, &Dialect::default())?;
    if let Some(record) = rejected.first() {
        return Err(Invalid::BadRecord(record.to_string()).into());
    }
    let labels = lessons.labels.iter().map(|label| json!(label));
    Ok(labels.chain(lessons.judgements.iter().map(|judgement| json!(judgement))).collect())
}
