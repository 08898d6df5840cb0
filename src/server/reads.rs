//! The routes of the catalog's queries.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{Method, header};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::call::Call;
use super::refusal::Refusal;
use super::state::{ServerState, Turn, blocking};
use crate::catalog::{
    self, Block, Context, Entry, FilePlace, Format, Parameter, Piece, Question, Reply,
};
use crate::engine::Engine;
use crate::error::{Error, Invalid, Result};
use crate::query::Reader;
use crate::sources::Dialect;

/// How long a read waits for the epoch that it names, and a stream for its client to take more.
const PATIENCE: Duration = Duration::from_secs(30);

/// A stream is sent in chunks of about this many bytes.
const CHUNK: usize = 64 << 10;

/// The parameter that every read has.
#[derive(Deserialize, JsonSchema)]
struct Freshness {
    /// Wait until the answer includes this epoch, which a write's receipt gave
    epoch: Option<u64>,
}

/// The parameter of a route that streams text.
#[derive(Deserialize, JsonSchema)]
struct Streaming {
    /// Send the rows as JSON Lines
    #[serde(default)]
    json: bool,
}

/// Whether the query can be asked without a file, which a GET could not bring.
pub fn answers_get(entry: &Entry) -> bool {
    entry.declaration.file.as_ref().is_none_or(|file| file.place == FilePlace::From)
}

/// The parameters of the query's route. A body takes the place of the positional ones.
pub fn parameters(entry: &Entry, has_body: bool) -> Vec<Parameter> {
    let declaration = &entry.declaration;
    let mut all = entry.parameters();
    all.retain(|parameter| !declaration.command_only.contains(&&*parameter.name));
    if has_body {
        all.retain(|parameter| !declaration.is_replaced_by_file(&parameter.name));
    }
    for parameter in &mut all {
        parameter.is_required |= declaration.is_replaced_by_file(&parameter.name);
    }
    if matches!(declaration.reply, Reply::Text(_)) {
        all.extend(catalog::parameters::<Streaming>());
    }
    all.extend(catalog::parameters::<Freshness>());
    all
}

/// Answers a request for the query of `entry`.
pub async fn handle(
    server: Arc<ServerState>,
    entry: &'static Entry,
    request: Request,
) -> Result<Response, Refusal> {
    let has_body = request.method() == Method::POST;
    let call = Call::receive(request, &server.bodies).await?;
    let turn = server.reads.enter()?;
    let read =
        blocking(move || Read::prepare(&server.engine, entry, &call, has_body, Some(turn))).await?;
    match entry.declaration.reply {
        Reply::Text(_) => read.stream().await,
        reply => Ok(Json(blocking(move || read.rows(reply)).await?).into_response()),
    }
}

/// The bytes that the route of `entry` would answer `call` with.
pub fn answer(engine: &Engine, entry: &Entry, call: &Call) -> Result<Vec<u8>> {
    let read = Read::prepare(engine, entry, call, !call.body.0.is_empty(), None)?;
    let mut bytes = Vec::new();
    match entry.declaration.reply {
        Reply::Text(_) => read.write_chunks(|chunk| {
            bytes.extend(chunk);
            Ok(())
        })?,
        reply => bytes = read.rows(reply)?.to_string().into(),
    }
    Ok(bytes)
}

/// A question, and what it is to be answered from.
struct Read {
    question: Box<dyn Question>,
    context: Context,
    wants_json: bool,
    _turn: Option<Turn>,
}

impl Read {
    fn prepare(
        engine: &Engine,
        entry: &Entry,
        call: &Call,
        has_body: bool,
        turn: Option<Turn>,
    ) -> Result<Self> {
        let arguments = catalog::arguments(&parameters(entry, has_body), &call.parameters)?;
        entry.declaration.check_exclusive(&arguments)?;
        let Freshness { epoch } = catalog::typed(&arguments)?;
        let Streaming { json: wants_json } = catalog::typed(&arguments)?;

        let mut question = entry.question(&arguments)?;
        if has_body
            && let Some(record) =
                question.read_file(call.body.file()?, &Dialect::default())?.first()
        {
            return Err(Invalid::BadRecord(record.to_string()).into());
        }

        let mut reader = reader_at(engine, epoch.unwrap_or(0))?;
        if entry.declaration.is_heavy {
            reader = reader.with_own_connection()?;
        }
        Ok(Self { question, context: engine.context(reader), wants_json, _turn: turn })
    }

    /// The whole answer as one JSON object, with its epoch.
    fn rows(self, reply: Reply) -> Result<Value> {
        let pieces = self.question.pieces(&self.context, Format::Json)?;
        let total = pieces
            .iter()
            .find_map(|piece| if let Piece::Total(total) = piece { Some(*total) } else { None });
        let mut rows: Vec<_> = pieces.into_iter().filter_map(Piece::into_row).collect();
        let epoch = self.context.reader.snapshot.position.epoch;
        match rows.first_mut() {
            Some(row) if reply == Reply::Row => {
                row["epoch"] = epoch.into();
                Ok(row.take())
            }
            _ if total.is_some() => Ok(json!({"epoch": epoch, "total": total, "rows": rows})),
            _ => Ok(json!({"epoch": epoch, "rows": rows})),
        }
    }

    /// The answer as a stream. A failure after the first chunk breaks the connection off, so that
    /// the client cannot take a part for the whole.
    async fn stream(self) -> Result<Response, Refusal> {
        let media_type =
            if self.wants_json { "application/jsonl" } else { self.question.text_type() };
        let (sender, mut chunks) = mpsc::channel(2);
        let runtime = Handle::current();
        let writing = tokio::task::spawn_blocking(move || {
            let send = |chunk| {
                runtime.block_on(sender.send_timeout(chunk, PATIENCE)).map_err(|_| Error::Stopped)
            };
            self.write_chunks(send)
        });

        let Some(first) = chunks.recv().await else {
            writing.await.map_err(|_| Refusal::internal())??;
            return Err(Refusal::internal());
        };
        let rest = futures_util::stream::poll_fn(move |context| chunks.poll_recv(context));
        let end = async move { writing.await.unwrap_or(Err(Error::Stopped)).map(|()| Vec::new()) };
        let body = futures_util::stream::iter([first])
            .chain(rest)
            .map(Ok)
            .chain(futures_util::stream::once(end));
        let is_text = !media_type.ends_with("parquet");
        let content_type =
            if is_text { format!("{media_type}; charset=utf-8") } else { media_type.into() };
        Ok(([(header::CONTENT_TYPE, content_type)], Body::from_stream(body)).into_response())
    }

    /// Sends the answer's bytes, in at least one chunk.
    fn write_chunks(self, mut send: impl FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        let format = if self.wants_json { Format::Json } else { Format::Text };
        let mut chunk = Vec::new();
        self.question.ask(&self.context, format, &mut |piece| {
            match piece {
                Piece::Row(row) => chunk.extend(format!("{row}\n").bytes()),
                Piece::Block(Block::Text(text)) => chunk.extend((text + "\n").bytes()),
                Piece::Bytes(bytes) => chunk.extend(bytes),
                _ => return Ok(()),
            }
            if chunk.len() < CHUNK { Ok(()) } else { send(std::mem::take(&mut chunk)) }
        })?;
        send(chunk)
    }
}

/// The latest state, or the first that includes `epoch`.
fn reader_at(engine: &Engine, epoch: u64) -> Result<Reader> {
    let start = Instant::now();
    engine.mend()?;
    let latest = engine.latest();
    if latest.snapshot.position.epoch >= epoch {
        return Ok(latest);
    }
    loop {
        let reader = engine.reader()?;
        let latest = reader.snapshot.position.epoch;
        if latest >= epoch {
            return Ok(reader);
        }
        if start.elapsed() > PATIENCE {
            return Err(Invalid::EpochNotReached { wanted: epoch, latest }.into());
        }
        engine.stop.sleep(Duration::from_millis(50))?;
    }
}
