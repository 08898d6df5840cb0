//! Kafka when it goes wrong, against librdkafka's mock cluster and the errors that it can inject.

#[expect(dead_code, unused_imports, reason = "these tests need only some of the helpers")]
mod common;

use std::time::Duration;

use common::{Place, eventually};
use rdkafka::ClientConfig;
use rdkafka::mocking::MockCluster;
use rdkafka::producer::{BaseProducer, BaseRecord, DefaultProducerContext, Producer};
use rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};

struct Cluster(MockCluster<'static, DefaultProducerContext>);

impl Cluster {
    fn with(values: &[&str]) -> Self {
        let cluster = Self(MockCluster::new(1).unwrap());
        for topic in ["news", "alerts"] {
            cluster.0.create_topic(topic, 1, 1).unwrap();
        }
        cluster.send(values);
        cluster
    }

    fn producer(&self) -> BaseProducer {
        ClientConfig::new().set("bootstrap.servers", self.0.bootstrap_servers()).create().unwrap()
    }

    fn send(&self, values: &[&str]) {
        let producer = self.producer();
        for value in values {
            producer.send(BaseRecord::<str, _>::to("news").payload(*value)).unwrap();
        }
        producer.flush(Duration::from_secs(20)).unwrap();
    }

    fn definition(&self, more: &str) -> String {
        let brokers = self.0.bootstrap_servers();
        format!(
            "[kafka]\nbrokers = [\"{brokers}\"]\n[[source]]\nkind = \"kafka\"\ntopic = \"news\"\n{more}"
        )
    }

    /// What the keys of its cursors start with.
    fn prefix(&self) -> String {
        format!(
            "kafka {}",
            self.producer().client().fetch_cluster_id(Duration::from_secs(20)).unwrap()
        )
    }
}

#[test]
fn an_account_without_a_right_on_the_group_reads_all_the_same() {
    let cluster = Cluster::with(&[
        r#"{"text": "One."}"#,
        "\0\0\0\0\x01{\"schema\": {}, \"payload\": {\"text\": \"Two.\"}}",
    ]);
    let refusals = [RDKafkaRespErr::RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED; 1000];
    cluster.0.request_errors(RDKafkaApiKey::FindCoordinator, &refusals);
    let place = Place::new();
    let _run = place.start(&cluster.definition(""));
    place.await_documents(2);
}

#[test]
fn a_topic_is_read_again_once_its_fields_are_put_right() {
    let cluster = Cluster::with(&[r#"{"words": "One."}"#]);
    let place = Place::new();
    let run = place.start(&cluster.definition(""));
    eventually(|| place.json("rejected").pop());
    run.stop();
    let _run = place.start(&cluster.definition("fields = { text = \"words\" }"));
    place.await_documents(1);
}

/// The mock cannot delete a topic, so the store's cursors are made those of another cluster.
#[test]
fn a_topic_that_was_made_anew_is_reported_and_read_from_its_start() {
    for texts in [&["Three."][..], &["Three.", "Four.", "Five."]] {
        let old = Cluster::with(&[r#"{"text": "One."}"#, r#"{"text": "Two."}"#]);
        let place = Place::new();
        let run = place.start(&old.definition(""));
        place.await_documents(2);
        run.stop();

        let values: Vec<_> = texts.iter().map(|text| format!(r#"{{"text": "{text}"}}"#)).collect();
        let new = Cluster::with(&values.iter().map(String::as_str).collect::<Vec<_>>());
        relflow::probes::move_cursors(&place.path(".relflow"), &old.prefix(), &new.prefix())
            .unwrap();
        let _run = place.start(&new.definition(""));
        place.await_documents(2 + texts.len() as u64);
        assert!(place.ok("rejected").out.contains("anew"));
    }
}

#[test]
fn alerts_go_on_after_a_fatal_error_of_the_producer() {
    let cluster = Cluster::with(&[]);
    let place = Place::new();
    let alerts =
        "[watch]\ndiscover = true\n[alerts]\nfacts = true\nmin_sources = 1\ntopic = \"alerts\"";
    let _run = place.start(&format!("starters = [\"acquirer\"]\n{}", cluster.definition(alerts)));
    cluster.send(&[r#"{"text": "Nothing yet."}"#]);
    place.await_documents(1);
    cluster.0.request_errors(
        RDKafkaApiKey::Produce,
        &[RDKafkaRespErr::RD_KAFKA_RESP_ERR_OUT_OF_ORDER_SEQUENCE_NUMBER],
    );
    place.write("deal.txt", "Google acquired YouTube.");
    place.ok("ingest deal.txt");
    let producer = cluster.producer();
    let end =
        || producer.client().fetch_watermarks("alerts", 0, Duration::from_secs(20)).unwrap().1;
    eventually(|| (end() > 0).then_some(()));
}
