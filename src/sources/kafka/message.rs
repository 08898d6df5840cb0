//! The document that one message is.

use rdkafka::Message;
use relflow_core::time::Time;
use serde_json::Value;

use crate::records::{Document, Rejected};
use crate::sources::document_record::document;
use crate::sources::encoding::decode;
use crate::sources::fields::{Dialect, Parsed, Record};

/// How a topic's messages are written.
pub struct Form {
    pub dialect: Dialect,
    /// Whether a message's key is its document's id.
    pub key_is_id: bool,
}

impl Form {
    /// The document that `message` is. Without a value it is a deletion.
    pub fn read(&self, message: &impl Message) -> Parsed<Document> {
        // A number in binary is valid UTF-8 too, but tidying it as an id would make two keys one.
        let is_text = |text: &&str| !text.contains(char::is_control);
        let key = message.key().filter(|_| self.key_is_id);
        let id = key.and_then(|key| str::from_utf8(key).ok()).filter(is_text);
        let value = message
            .payload()
            .map(|bytes| decode(without_schema_id(bytes), Some(encoding_rs::UTF_8)));
        let millis = message.timestamp().to_millis().filter(|&millis| millis > 0);
        let time = millis.map(|millis| Time(millis.saturating_mul(1000)));
        let read = match &value {
            Some(json) => self.document_in(json, id, key.is_some()),
            None => Document { id: id.map(String::from), deleted: true, ..Document::default() }
                .checked(),
        };
        read.map(|own| Document { time: own.time.or(time), ..own }).map_err(|cause| {
            let (topic, partition) = (message.topic(), message.partition());
            let place =
                format!("kafka {topic}, partition {partition}, offset {}", message.offset());
            Rejected::new(&place, 0, cause, &value.unwrap_or_default())
                .of_document(id.map(String::from))
        })
    }

    /// The document in one JSON object, whose own id gives way to `id`.
    fn document_in(&self, json: &str, id: Option<&str>, has_key: bool) -> Result<Document, String> {
        let mut object: serde_json::Map<_, _> = serde_json::from_str(json)
            .map_err(|cause| format!("this is no JSON object: {cause}"))?;
        // Kafka Connect sends a record's schema along with it.
        if let (true, Some(Value::Object(payload))) =
            (object.contains_key("schema"), object.get_mut("payload"))
        {
            object = std::mem::take(payload);
        }
        let mut record = Record::of(object, &self.dialect);
        match id {
            // Of two fields with one name, the first is read.
            Some(id) => record.fields.insert(0, ("id".into(), id.into())),
            None if has_key && record.id().is_none() => {
                return Err("its key is not text, and its value has no `id`".into());
            }
            None => {}
        }
        document(record, &|_| ())
    }
}

/// `value` without the five bytes by which a schema registry's clients name its schema.
fn without_schema_id(value: &[u8]) -> &[u8] {
    match value {
        [0, _, _, _, _, b'{', ..] => &value[5..],
        _ => value,
    }
}
