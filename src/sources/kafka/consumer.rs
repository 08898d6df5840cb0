//! Reads every partition of a topic.
//!
//! Invariant: a partition's offset is a cursor, stored with the documents before it. The brokers
//! keep none, so a crash neither loses a message nor repeats one. Wherever the topic no longer
//! goes on from a cursor, that is reported.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, Consumer as _};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use relflow_core::id::fingerprint;

use super::client::{PATIENCE, Witness, config};
use super::message::Form;
use super::settings::{Brokers, Topic};
use crate::error::{Error, Result};
use crate::records::{BATCH_BYTES, Batch, Dating, Rejected, size};
use crate::sources::outlet::Outlet;

/// A batch is stored after this long, however small.
const BATCH_TIME: Duration = Duration::from_millis(200);

/// How often the topic is looked at for new partitions.
const RECOUNT: Duration = Duration::from_secs(30);

/// A topic that is being read.
pub struct Consumer {
    config: ClientConfig,
    topic: Topic,
    /// There is none before the first poll, or after one that has failed.
    reading: Option<Reading>,
}

struct Reading {
    client: BaseConsumer<Witness>,
    topic: String,
    /// The start of its cursors' keys. Another cluster's topic of that name has other offsets.
    prefix: String,
    /// How many partitions are being read, and when they were last counted.
    partitions: usize,
    counted: Option<Instant>,
    /// For each partition that starts one message early, that message's offset and fingerprint. A
    /// topic that was deleted and made again has another message there.
    expected: BTreeMap<i32, (i64, u64)>,
}

impl Consumer {
    /// A consumer that connects at its first poll.
    pub fn new(brokers: &Brokers, topic: &Topic) -> Result<Self> {
        let mut config = config(brokers)?;
        // The library wants a group's name, though no group is joined.
        config.set("group.id", brokers.group.as_deref().unwrap_or("relflow"));
        config.set("enable.auto.commit", "false");
        config.set("auto.offset.reset", "error").set("isolation.level", "read_committed");
        Ok(Self { config, topic: topic.clone(), reading: None })
    }

    /// Stores the messages that come within a moment. After a failure it goes on from its cursors.
    pub fn poll(&mut self, outlet: &dyn Outlet) -> Result<()> {
        let mut reading = match self.reading.take() {
            Some(reading) => reading,
            None => self.connect()?,
        };
        if reading.counted.is_none_or(|time| time.elapsed() > RECOUNT) {
            reading.assign(&self.topic, outlet)?;
        }
        let form = Form { dialect: self.topic.dialect(), key_is_id: self.topic.key_is_id() };
        reading.store_batch(&form, outlet)?;
        self.reading = Some(reading);
        Ok(())
    }

    fn connect(&self) -> Result<Reading> {
        let client = self.config.create_with_context(Witness::default());
        Ok(Reading {
            client: client.map_err(|cause| Error::Source(cause.to_string()))?,
            topic: self.topic.topic.clone(),
            prefix: String::new(),
            partitions: 0,
            counted: None,
            expected: BTreeMap::new(),
        })
    }
}

impl Reading {
    fn failure(&self, error: impl std::fmt::Display) -> Error {
        // Reasons come only to those who poll. This client is dropped, so no message is lost.
        while let Some(Err(_)) = self.client.poll(Duration::ZERO) {}
        self.client.context().explain(error)
    }

    /// The keys under which a partition has its next offset, and its last message's fingerprint.
    fn keys(&self, partition: i32) -> [String; 2] {
        ["", " last"].map(|ending| format!("{}{partition}{ending}", self.prefix))
    }

    /// Reads all partitions of `topic` from their cursors, unless it does so already.
    fn assign(&mut self, topic: &Topic, outlet: &dyn Outlet) -> Result<()> {
        let metadata = self.client.fetch_metadata(Some(&self.topic), PATIENCE);
        let metadata = metadata.map_err(|error| self.failure(error))?;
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
        self.prefix = format!("kafka {cluster} {} ", self.topic);
        self.partitions = about.partitions().len();
        self.rewind_if_changed(topic, outlet)?;
        self.expected.clear();
        let mut starts = TopicPartitionList::new();
        for partition in about.partitions() {
            let start = self.start(partition.id(), outlet)?;
            let added = starts.add_partition_offset(&self.topic, partition.id(), start);
            added.map_err(|error| self.failure(error))?;
        }
        self.client.assign(&starts).map_err(|error| self.failure(error))
    }

    /// Drops the cursors if the messages are now read in another way, or the user has asked for it.
    fn rewind_if_changed(&self, topic: &Topic, outlet: &dyn Outlet) -> Result<()> {
        let key = format!("{}form", self.prefix);
        let form = fingerprint(&(topic.dialect(), topic.key_is_id(), &topic.rewind));
        let stale = match outlet.place::<u64>(&key)? {
            Some(known) if known == form => return Ok(()),
            None if topic.rewind.is_none() => Vec::new(),
            _ => outlet.cursors_under(&self.prefix)?,
        };
        let dropped = stale.into_iter().map(|rest| (format!("{}{rest}", self.prefix), None));
        let cursors = dropped.chain([(key, Some(form.to_string()))]).collect();
        outlet.put(Batch { cursors, ..Batch::default() })
    }

    /// Where `partition` is read from.
    fn start(&mut self, partition: i32, outlet: &dyn Outlet) -> Result<Offset> {
        let [offset_key, last_key] = self.keys(partition);
        let Some(next) = outlet.place::<i64>(&offset_key)? else { return Ok(Offset::Beginning) };
        let bounds = self.client.fetch_watermarks(&self.topic, partition, PATIENCE);
        let (earliest, end) = bounds.map_err(|error| self.failure(error))?;
        if next < earliest {
            let cause =
                format!("offsets {next} to {} left the broker before they were read", earliest - 1);
            return self.start_over(partition, &cause, outlet).map(|()| Offset::Beginning);
        }
        if next > end {
            let cause = format!(
                "it ends before offset {next}, so it was cut or made anew, and is read again"
            );
            return self.start_over(partition, &cause, outlet).map(|()| Offset::Beginning);
        }
        let Some(last) = outlet.place(&last_key)?.filter(|_| next > earliest) else {
            return Ok(Offset::Offset(next));
        };
        self.expected.insert(partition, (next - 1, last));
        Ok(Offset::Offset(next - 1))
    }

    /// Drops the cursor of `partition`, and keeps the `cause` among the rejected records.
    fn start_over(&self, partition: i32, cause: &str, outlet: &dyn Outlet) -> Result<()> {
        let place = format!("kafka {}, partition {partition}", self.topic);
        let cursors = self.keys(partition).map(|key| (key, None)).into();
        outlet.put(Batch {
            cursors,
            rejected: vec![Rejected::new(&place, 0, cause, "")],
            ..Batch::default()
        })
    }

    fn store_batch(&mut self, form: &Form, outlet: &dyn Outlet) -> Result<()> {
        let end = Instant::now() + BATCH_TIME;
        let mut records = Vec::new();
        let mut bytes = 0;
        let mut lasts = BTreeMap::new();
        let mut failure = None;
        let mut replaced = None;
        while bytes < BATCH_BYTES && failure.is_none() && replaced.is_none() && Instant::now() < end
        {
            let message = match self.client.poll(end.saturating_duration_since(Instant::now())) {
                Some(Ok(message)) => message,
                other => {
                    failure = other.and_then(Result::err).filter(|error| !is_harmless(error));
                    continue;
                }
            };
            let mark =
                fingerprint(&(message.timestamp().to_millis(), message.key(), message.payload()));
            match self.expected.remove(&message.partition()) {
                // Compaction may have removed the expected message, and then a later one comes.
                Some((offset, last)) if offset == message.offset() => {
                    replaced = (last != mark).then_some(message.partition());
                }
                _ => {
                    lasts.insert(message.partition(), (message.offset() + 1, mark));
                    records.push(form.read(&message));
                    bytes += records.last().map_or(0, size);
                }
            }
        }
        if !records.is_empty() {
            let cursors = lasts.into_iter().flat_map(|(partition, (next, mark))| {
                self.keys(partition)
                    .into_iter()
                    .zip([Some(next.to_string()), Some(mark.to_string())])
            });
            outlet
                .put(Batch { cursors: cursors.collect(), ..Batch::of(records, Dating::InOrder) })?;
        }
        if let Some(partition) = replaced {
            self.start_over(
                partition,
                "the topic was made anew, and is read from its start",
                outlet,
            )?;
            return Err(self.failure("the topic was made anew"));
        }
        failure.map_or(Ok(()), |error| Err(self.failure(error)))
    }
}

/// Whether reading goes on despite `error`. The library looks for its group though it joins none,
/// and one broker that is down is no failure while others answer.
fn is_harmless(error: &KafkaError) -> bool {
    use RDKafkaErrorCode::{
        BrokerTransportFailure, CoordinatorNotAvailable, GroupAuthorizationFailed, NotCoordinator,
        Resolve,
    };
    matches!(
        error,
        KafkaError::MessageConsumption(
            GroupAuthorizationFailed
                | CoordinatorNotAvailable
                | NotCoordinator
                | BrokerTransportFailure
                | Resolve
        )
    )
}
