//! What it takes to be a write, and the form in which the faces handle any of them.

use bytes::Bytes;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::catalog::{Declaration, Entry, typed};
use crate::engine::Engine;
use crate::error::{Invalid, Result};
use crate::sources::{BinaryTable, Input, is_bzip2};

/// A change to a store. Its fields are its parameters, and its doc comments their help. A field that
/// the schema skips is filled by a route's body, or by a command that reads files.
pub trait Write: Serialize + DeserializeOwned + JsonSchema {
    /// What it answers with.
    type Reply: Serialize + DeserializeOwned + JsonSchema;

    /// How it is reached.
    const DECLARATION: Declaration;

    /// What its route's body holds, if it has one.
    const BODY: Option<BodySchema> = None;

    /// Takes that body in.
    fn read(&mut self, _body: &Body) -> Result<()> {
        Ok(())
    }

    /// Does it.
    fn perform(self, engine: &Engine) -> Result<Self::Reply>;

    /// What its command says of the `reply`.
    fn tell(&self, _reply: &Self::Reply) -> String {
        "Done.".into()
    }
}

/// Describes the body of a request.
pub struct BodySchema {
    pub description: &'static str,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

impl BodySchema {
    /// A body that holds a `T`.
    pub const fn of<T: JsonSchema>(description: &'static str) -> Option<Self> {
        Some(Self { description, schema: SchemaGenerator::subschema_for::<T> })
    }
}

type Arguments = Map<String, Value>;

/// Any write's methods, on its arguments and its reply as JSON.
pub struct Handler {
    pub body: Option<BodySchema>,
    /// There is no body if the arguments have all that it would bring.
    pub perform: fn(&Engine, &Arguments, Option<&Body>) -> Result<Value>,
    pub tell: fn(&Arguments, &Value) -> Option<String>,
}

/// A write as it is listed.
pub type WriteEntry = Entry<Handler>;

/// The entry of `W`.
pub const fn entry<W: Write>() -> WriteEntry {
    let handler = Handler {
        body: W::BODY,
        perform: |engine, arguments, body| {
            let mut write: W = typed(arguments)?;
            body.map_or(Ok(()), |body| write.read(body))?;
            Ok(json!(write.perform(engine)?))
        },
        tell: |arguments, reply| {
            Some(typed::<W>(arguments).ok()?.tell(&serde::Deserialize::deserialize(reply).ok()?))
        },
    };
    Entry::new::<W, W::Reply>(W::DECLARATION, handler)
}

/// The first byte of a byte order mark in UTF-8.
const BYTE_ORDER_MARK: u8 = 0xef;

/// The body of a request.
#[derive(Clone, Default)]
pub struct Body(pub Bytes);

impl Body {
    /// It as one JSON value.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.0).map_err(|cause| Invalid::BadBody(cause.to_string()).into())
    }

    /// It as JSON records.
    pub fn records(&self) -> Result<Input> {
        let mut input = self.file()?;
        input.extension = "json".into();
        Ok(input)
    }

    /// It as the file called `name`, which may be packed.
    pub fn upload(&self, name: &str) -> Result<Input> {
        // With the word before it, the name is no path on this machine.
        Input::new(&format!("upload {name}"), std::io::Cursor::new(self.0.clone()))
    }

    /// It as a file of text, whose form follows from its content.
    pub fn file(&self) -> Result<Input> {
        // A compressed body could unpack to far more than the limit. Zstandard starts with a
        // parenthesis, and gzip with a control character.
        let starts_text =
            |byte: &u8| (byte.is_ascii_graphic() && *byte != b'(') || *byte == BYTE_ORDER_MARK;
        if !self.0.trim_ascii_start().first().is_none_or(starts_text)
            || is_bzip2(&self.0)
            || BinaryTable::of(&self.0, "").is_some()
        {
            return Err(Invalid::BadBody("it must be uncompressed text in UTF-8".into()).into());
        }
        Input::new("request", std::io::Cursor::new(self.0.clone()))
    }
}
