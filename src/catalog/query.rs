//! What it takes to be a query, and the form in which the faces handle any of them.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::declaration::Declaration;
use super::output::{Answer, Format, Piece};
use super::parameters::{Parameter, parameters, summary, typed};
use crate::error::Result;
use crate::query::{Backlog, Health, Reader};
use crate::records::Rejected;
use crate::sources::{Dialect, Input};
use crate::store::unless_truncated;

/// What a query is answered from.
pub struct Context {
    /// One epoch of the store.
    pub reader: Reader,
    /// How the sources and tasks of a running engine are doing.
    pub sources: Vec<Health>,
    /// What that engine has yet to read.
    pub backlog: Option<Backlog>,
}

/// A question. Its fields are its parameters, and its doc comments their help.
pub trait Query: Serialize + DeserializeOwned + JsonSchema + Send + 'static {
    /// One row of its answer.
    type Row: Serialize + JsonSchema;

    /// How it is reached.
    const DECLARATION: Declaration;

    /// Takes in one of its [files](Declaration::file), and returns the unreadable records.
    fn read(&mut self, _input: Input, _dialect: &Dialect) -> Result<Vec<Rejected>> {
        Ok(Vec::new())
    }

    /// The media type of its answer in the text format.
    fn media_type(&self) -> &'static str {
        "text/plain"
    }

    /// Answers it.
    fn answer(&self, context: &Context, answer: &mut Answer<'_, Self::Row>) -> Result<()>;
}

/// Any query, with its parameters given.
pub trait Question: Send {
    /// See [`Query::DECLARATION`].
    fn declaration(&self) -> Declaration;

    /// Its parameters, for another process.
    fn arguments(&self) -> Map<String, Value>;

    /// See [`Query::read`].
    fn read_file(&mut self, input: Input, dialect: &Dialect) -> Result<Vec<Rejected>>;

    /// See [`Query::media_type`].
    fn text_type(&self) -> &'static str;

    /// Answers it, and hands each piece of the answer to `write`.
    fn ask(
        &self,
        context: &Context,
        format: Format,
        write: &mut dyn FnMut(Piece) -> Result<()>,
    ) -> Result<()>;

    /// Its whole answer.
    fn pieces(&self, context: &Context, format: Format) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        self.ask(context, format, &mut |piece| {
            pieces.push(piece);
            Ok(())
        })?;
        Ok(pieces)
    }
}

impl<Q: Query> Question for Q {
    fn declaration(&self) -> Declaration {
        Q::DECLARATION
    }

    fn arguments(&self) -> Map<String, Value> {
        match serde_json::json!(self) {
            Value::Object(fields) => fields,
            _ => Map::new(),
        }
    }

    fn read_file(&mut self, input: Input, dialect: &Dialect) -> Result<Vec<Rejected>> {
        self.read(input, dialect)
    }

    fn text_type(&self) -> &'static str {
        self.media_type()
    }

    fn ask(
        &self,
        context: &Context,
        format: Format,
        write: &mut dyn FnMut(Piece) -> Result<()>,
    ) -> Result<()> {
        unless_truncated(|| self.answer(context, &mut Answer::new(format, write)))
    }
}

pub type Parse = fn(&Map<String, Value>) -> Result<Box<dyn Question>>;

/// A query as the catalog lists it, or with another `Handler` a write.
pub struct Entry<Handler = Parse> {
    /// How it is reached.
    pub declaration: Declaration,
    /// Gives the schema of one row of its answer.
    pub row_schema: fn(&mut SchemaGenerator) -> Schema,
    summary: fn() -> String,
    parameters: fn() -> Vec<Parameter>,
    /// What is done with its arguments.
    pub handler: Handler,
}

impl<Handler> Entry<Handler> {
    /// The entry whose parameters are the fields of `T`, and whose rows are `Row`.
    pub const fn new<T: JsonSchema, Row: JsonSchema>(
        declaration: Declaration,
        handler: Handler,
    ) -> Self {
        Self {
            declaration,
            row_schema: SchemaGenerator::subschema_for::<Row>,
            summary: summary::<T>,
            parameters: parameters::<T>,
            handler,
        }
    }

    /// What it answers, in a line.
    pub fn summary(&self) -> String {
        (self.summary)()
    }

    /// Its parameters.
    pub fn parameters(&self) -> Vec<Parameter> {
        (self.parameters)()
    }
}

impl Entry {
    /// The entry of `Q`.
    pub const fn of<Q: Query>() -> Self {
        Self::new::<Q, Q::Row>(Q::DECLARATION, |arguments| Ok(Box::new(typed::<Q>(arguments)?)))
    }

    /// The question that an object of `arguments` asks.
    pub fn question(&self, arguments: &Map<String, Value>) -> Result<Box<dyn Question>> {
        (self.handler)(arguments)
    }
}
