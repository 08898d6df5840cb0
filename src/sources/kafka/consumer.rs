//! Reads every partition of a topic.
//!
//! Invariant: a partition's offset is a cursor, stored with the documents before it. The brokers
//! keep none, so a crash neither loses a message nor repeats one.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, Consumer as _};
use rdkafka::error::RDKafkaErrorCode;
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use relflow_core::time::Time;

use super::client::{PATIENCE, Witness, config};
use super::settings::{Brokers, Topic};
use crate::error::{Error, Result};
use crate::records::{BATCH_BYTES, Batch, Dating, Document, Rejected, size};
use crate::sources::documents::document_in;
use crate::sources::encoding::decode;
use crate::sources::fields::{Dialect, Parsed};
use crate::sources::outlet::Outlet;

/// A batch is stored after this long, however small.
const BATCH_TIME: Duration = Duration::from_millis(200);

/// How often the topic is looked at for new partitions.
const RECOUNT: Duration = Duration::from_secs(30);

/// A topic that is being read.
pub struct Consumer {
    config: ClientConfig,
    topic: String,
    dialect: Dialect,
    /// There is none before the first poll, or after one that has failed.
    reading: Option<Reading>,
}

struct Reading {
    client: BaseConsumer<Witness>,
    /// The start of its cursors' keys. Another cluster's topic of that name has other offsets.
    prefix: String,
    /// How many partitions are being read, and when they were last counted.
    partitions: usize,
    counted: Option<Instant>,
}

impl Consumer {
    /// A consumer that connects at its first poll.
    pub fn new(brokers: &Brokers, topic: &Topic) -> Result<Self> {
        let mut config = config(brokers)?;
        // The library wants a group's name, though no group is joined.
        config.set("group.id", "relflow").set("enable.auto.commit", "false");
        config.set("auto.offset.reset", "earliest").set("isolation.level", "read_committed");
        Ok(Self { config, topic: topic.topic.clone(), dialect: topic.dialect(), reading: None })
    }

    /// Stores the messages that come within a moment. After a failure it goes on from its cursors.
    pub fn poll(&mut self, outlet: &dyn Outlet) -> Result<()> {
        let mut reading = match self.reading.take() {
            Some(reading) => reading,
            None => {
                let client = self.config.create_with_context(Witness::default());
                let client = client.map_err(|cause| Error::Source(cause.to_string()))?;
                Reading { client, prefix: String::new(), partitions: 0, counted: None }
            }
        };
        if reading.counted.is_none_or(|time| time.elapsed() > RECOUNT) {
            reading.assign(&self.topic, outlet)?;
        }
        reading.store_batch(&self.dialect, outlet)?;
        self.reading = Some(reading);
        Ok(())
    }
}

impl Reading {
    fn failure(&self, error: impl std::fmt::Display) -> Error {
        // Reasons come only to those who poll. This client is dropped, so no message is lost.
        while let Some(Err(_)) = self.client.poll(Duration::ZERO) {}
        self.client.context().explain(error)
    }

    /// Reads all partitions of `topic` from their cursors, unless it does so already.
    fn assign(&mut self, topic: &str, outlet: &dyn Outlet) -> Result<()> {
        let metadata = self
            .client
            .fetch_metadata(Some(topic), PATIENCE)
            .map_err(|error| self.failure(error))?;
        let about =
            metadata.topics().first().ok_or_else(|| self.failure("there is no such topic"))?;
        if let Some(error) = about.error() {
            return Err(self.failure(RDKafkaErrorCode::from(error)));
        }
        self.counted = Some(Instant::now());
        if about.partitions().len() == self.partitions {
            return Ok(());
        }
        let cluster = self.client.client().fetch_cluster_id(PATIENCE).unwrap_or_default();
        self.prefix = format!("kafka {cluster} {topic} ");
        self.partitions = about.partitions().len();
        let mut starts = TopicPartitionList::new();
        for partition in about.partitions() {
            let next = outlet.place(&format!("{}{}", self.prefix, partition.id()))?;
            let start = next.map_or(Offset::Beginning, Offset::Offset);
            starts
                .add_partition_offset(topic, partition.id(), start)
                .map_err(|error| self.failure(error))?;
        }
        self.client.assign(&starts).map_err(|error| self.failure(error))
    }

    fn store_batch(&self, dialect: &Dialect, outlet: &dyn Outlet) -> Result<()> {
        let end = Instant::now() + BATCH_TIME;
        let mut records = Vec::new();
        let mut bytes = 0;
        let mut offsets = BTreeMap::new();
        let mut failure = None;
        while bytes < BATCH_BYTES && failure.is_none() && Instant::now() < end {
            match self.client.poll(end.saturating_duration_since(Instant::now())) {
                Some(Ok(message)) => {
                    offsets.insert(message.partition(), message.offset() + 1);
                    let record = read(&message, dialect);
                    bytes += size(&record);
                    records.push(record);
                }
                Some(Err(error)) => failure = Some(error),
                None => {}
            }
        }
        if !records.is_empty() {
            let cursor = |(partition, next): (i32, i64)| {
                (format!("{}{partition}", self.prefix), Some(next.to_string()))
            };
            let cursors = offsets.into_iter().map(cursor).collect();
            outlet.put(Batch { cursors, ..Batch::of(records, Dating::InOrder) })?;
        }
        failure.map_or(Ok(()), |error| Err(self.failure(error)))
    }
}

/// The document that `message` is. Its key is its id, and without a value it is a deletion.
fn read(message: &impl Message, dialect: &Dialect) -> Parsed<Document> {
    // A number in binary is valid UTF-8 too, but tidying it as an id would make two keys one.
    let as_text = |key| str::from_utf8(key).ok().filter(|text| !text.contains(char::is_control));
    let id = message.key().map(|key| as_text(key).ok_or(())).transpose();
    let value = message.payload().map(|bytes| decode(bytes, Some(encoding_rs::UTF_8)));
    let time = message
        .timestamp()
        .to_millis()
        .filter(|&time| time > 0)
        .map(|time| Time(time.saturating_mul(1000)));
    let document = match (id, &value) {
        (Err(_), _) => Err("its key is not text".into()),
        (Ok(id), Some(json)) => document_in(json, id, time, dialect),
        (Ok(id), None) => {
            Document { id: id.map(String::from), time, deleted: true, ..Document::default() }
                .checked()
        }
    };
    document.map_err(|cause| {
        let place = format!(
            "kafka {}, partition {}, offset {}",
            message.topic(),
            message.partition(),
            message.offset()
        );
        Rejected::new(&place, 0, cause, &value.unwrap_or_default())
            .of_document(id.ok().flatten().map(String::from))
    })
}
