//! What it takes to be a route that writes, and the form in which the router holds any of them.

use std::sync::Arc;

use axum::Json;
use axum::extract::{RawPathParams, Request};
use axum::routing::MethodFilter;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::call::Call;
use super::refusal::Refusal;
use super::state::{Server, blocking};
use crate::catalog::{self, Parameter};
use crate::error::Result;
use crate::live::Service;

/// A write. Its fields are its parameters, and its doc comments their description.
pub trait Action: DeserializeOwned + JsonSchema {
    /// What it answers with.
    type Reply: Serialize + JsonSchema;

    /// What its body holds, if it has one.
    const BODY: Option<BodySchema> = None;

    /// Does it.
    fn perform(self, service: &Service, call: &Call) -> Result<Self::Reply>;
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

/// The method of a write.
#[derive(Clone, Copy)]
pub enum Verb {
    Post,
    Delete,
}

impl Verb {
    pub fn filter(self) -> MethodFilter {
        match self {
            Self::Post => MethodFilter::POST,
            Self::Delete => MethodFilter::DELETE,
        }
    }

    /// Its key in an OpenAPI path item.
    pub fn key(self) -> &'static str {
        match self {
            Self::Post => "post",
            Self::Delete => "delete",
        }
    }
}

/// An [`Action`] at its path.
pub struct Route {
    pub verb: Verb,
    pub path: &'static str,
    pub body: Option<BodySchema>,
    pub summary: fn() -> String,
    pub parameters: fn() -> Vec<Parameter>,
    pub reply_schema: fn(&mut SchemaGenerator) -> Schema,
    perform: fn(&Service, &Call) -> Result<Value>,
}

impl Route {
    pub const fn of<A: Action>(verb: Verb, path: &'static str) -> Self {
        Self {
            verb,
            path,
            body: A::BODY,
            summary: catalog::summary::<A>,
            parameters: catalog::parameters::<A>,
            reply_schema: SchemaGenerator::subschema_for::<A::Reply>,
            perform: perform::<A>,
        }
    }

    /// Answers a request. What the path holds counts as a parameter.
    pub async fn handle(
        &'static self,
        server: Arc<Server>,
        path: RawPathParams,
        request: Request,
    ) -> Result<Json<Value>, Refusal> {
        let mut call = Call::receive(request, &server.bodies).await?;
        let turn = server.writes.enter()?;
        call.parameters.extend(path.iter().map(|(name, value)| (name.into(), value.into())));
        let work = move || {
            // The place is taken for as long as the work lasts, even if the client has gone.
            let _turn = turn;
            (self.perform)(&server.service, &call)
        };
        blocking(work).await.map(Json)
    }
}

fn perform<A: Action>(service: &Service, call: &Call) -> Result<Value> {
    let arguments = catalog::arguments(&catalog::parameters::<A>(), &call.parameters)?;
    let action: A = catalog::typed(&arguments)?;
    Ok(json!(action.perform(service, call)?))
}
