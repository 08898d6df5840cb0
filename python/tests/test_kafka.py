"""Against librdkafka's mock cluster, since neither Debian nor conda-forge has a broker."""

import json
import time

import confluent_kafka
import pytest

from conftest import eventually, rows
from gate import open_gate

SOURCE = '[[source]]\nkind = "kafka"\ntopic = "news"\n'


class Cluster:
    def __init__(self):
        self.producer = confluent_kafka.Producer(
            {"test.mock.num.brokers": 1, "log_level": 0}
        )
        (broker,) = self.producer.list_topics("news").brokers.values()
        self.address = (broker.host, broker.port)
        self.table = f'[kafka]\nbrokers = ["{broker.host}:{broker.port}"]\n'

    def send(self, *messages):
        for key, value in messages:
            self.producer.produce(
                "news", json.dumps(value) if isinstance(value, dict) else value, key
            )
        self.producer.flush()

    def first_alert(self):
        consumer = confluent_kafka.Consumer(
            {"bootstrap.servers": "{}:{}".format(*self.address), "group.id": "test"}
        )
        partitions = self.producer.list_topics("alerts").topics["alerts"].partitions
        consumer.assign(
            [confluent_kafka.TopicPartition("alerts", own, 0) for own in partitions]
        )
        message = consumer.poll(90)
        consumer.close()
        return message.key().decode(), json.loads(message.value())


@pytest.fixture
def cluster():
    return Cluster()


def texts():
    return {own["id"]: own["text"] for own in rows("export", "documents")}


def test_a_key_is_an_id_a_tombstone_deletes_and_a_bad_message_stops_nothing(
    cluster, start
):
    cluster.send(
        ("a", {"id": "ignored", "body": "First."}),
        ("b", {"body": "Gone."}),
        ("a", b"{broken"),
        (b"\xff", {"body": "No."}),
    )
    cluster.send(
        ("a", {"body": "Second."}), ("b", None), (None, {"id": "c", "body": "Third."})
    )
    start(f'{cluster.table}{SOURCE}fields = {{ text = "body" }}')
    eventually(
        lambda: (
            texts() == {"a": "Second.", "c": "Third."} and len(rows("rejected")) == 2
        )
    )
    assert all("kafka news, partition" in own["place"] for own in rows("rejected"))
    assert all(own["time"] for own in rows("export", "documents"))


def test_a_keys_last_message_stands_whatever_its_time(cluster, start):
    cluster.send(
        ("again", {"time": "2020-01-01", "text": "First."}),
        ("again", None),
        ("again", {"time": "2020-01-01", "text": "Again."}),
        ("ahead", {"time": f"{time.gmtime().tm_year + 2}-01-01", "text": "Gone."}),
        ("ahead", None),
        (b"\0\0\0\x09", {"text": "A binary key."}),
    )
    start(cluster.table + SOURCE)
    eventually(lambda: rows("status")[0]["versions"] == 5 and rows("rejected"))
    assert texts() == {"again": "Again."}


def test_kill_9_loses_and_doubles_nothing(cluster, start):
    sent = 0
    for turn in range(5):
        process, _ = start(cluster.table + SOURCE)
        # Each is a new version of one of a few documents, so a repeat would show in their number.
        for _ in range(6):
            cluster.send(
                *(
                    (str(own % 50), {"time": "2024-01-01", "text": f"Text {own}."})
                    for own in range(sent, sent + 200)
                )
            )
            sent += 200
            time.sleep(0.05 * turn)
        process.kill()
        process.wait()
    start(cluster.table + SOURCE)
    eventually(
        lambda: (
            set(texts().values()) == {f"Text {own}." for own in range(sent - 50, sent)}
        )
    )
    assert rows("status")[0]["versions"] == sent


def test_documents_come_and_fact_changes_go_through_tls_and_sasl(cluster, start):
    gate = open_gate(cluster.address)
    definition = f"""starters = ["acquirer"]
[watch]
discover = true
[alerts]
facts = true
min_sources = 1
topic = "alerts"
[kafka]
brokers = ["127.0.0.1:{gate.server_address[1]}"]
ca_file = "ca.pem"
sasl = {{ mechanism = "PLAIN", username = "analyst", password_env = "PASSWORD" }}
{SOURCE}"""
    cluster.send(("1", {"text": "Google acquired YouTube."}))
    process, _ = start(definition, PASSWORD="wrong-one")
    failure = eventually(
        lambda: [own["error"] for own in rows("status")[0]["sources"] if own["error"]]
    )[0]
    assert "authentication" in failure.lower() and "wrong-one" not in failure
    process.kill()
    process.wait()

    start(definition, PASSWORD="sesame")
    key, alert = cluster.first_alert()
    assert (key, alert["change"], alert["fact"]["b"]) == (
        alert["fact"]["id"],
        "began",
        "YouTube",
    )
    gate.shutdown()
