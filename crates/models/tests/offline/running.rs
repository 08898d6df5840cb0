//! What holds of every model, whatever its weights.

use relflow_models::{Encoder, Error, NameModel};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::tiny::{self, Family, WIDTH};

fn name(folder: &TempDir) -> &str {
    folder.path().to_str().unwrap()
}

/// Sentences of many lengths, which fill several batches and need up to a dozen windows.
fn sentences() -> Vec<String> {
    let words =
        ["Åsa", "met", "Renée", "in", "Orvik.", "東京", "[SEP]", "a", "Norvane's", "🙂", "x-y"];
    let sentence = |length: usize| {
        let chosen: Vec<_> =
            (0..length).map(|at| words[(at * at + length) % words.len()]).collect();
        chosen.join(" ")
    };
    (0..70).map(sentence).collect()
}

#[test]
fn spans_are_whole_words_in_order_and_do_not_depend_on_the_batch() {
    let sentences = sentences();
    let sentences: Vec<_> = sentences.iter().map(String::as_str).collect();
    for family in [Family::Bert, Family::DistilBert] {
        let model = NameModel::load(name(&tiny::model(family))).unwrap();
        let found = model.find(&sentences).unwrap();
        assert_eq!(found.len(), sentences.len());
        for (sentence, spans) in sentences.iter().zip(&found) {
            assert_eq!(&model.find(&[sentence]).unwrap()[0], spans);
            assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
            for span in spans {
                assert!(span.start < span.end);
                let is_letter = |letter: char| letter.is_ascii_alphabetic() || letter == 'é';
                for edge in [span.start, span.end] {
                    let (before, after) = sentence.split_at(edge as usize);
                    assert!(!(before.ends_with(is_letter) && after.starts_with(is_letter)));
                }
            }
        }
        assert!(found.iter().flatten().any(|span| span.start > 200), "late windows are read");
        assert!(model.find(&[]).unwrap().is_empty());
    }
}

#[test]
fn vectors_do_not_depend_on_the_batch() {
    let sentences = sentences();
    let names = [vec![[0, 4]], vec![[5, 9]]];
    let passages: Vec<_> = sentences.iter().map(|text| (text.as_str(), &names)).collect();
    let encoder = Encoder::load(name(&tiny::model(Family::Bert))).unwrap();
    let vectors = encoder.encode(&passages).unwrap();
    assert_eq!(vectors.len(), passages.len());
    for (passage, vector) in passages.iter().zip(&vectors) {
        assert_eq!(&encoder.encode(&[*passage]).unwrap()[0], vector);
    }
}

#[test]
fn a_vector_has_a_block_for_the_text_and_one_for_each_name() {
    let encoder = Encoder::load(name(&tiny::model(Family::Bert))).unwrap();
    let text = "Ann met Bo";
    let both = [vec![[0, 3]], vec![[8, 10]]];
    let only_bo = [vec![[8, 10]], vec![]];
    let vectors = encoder.encode(&[(text, &both), (text, &only_bo)]).unwrap();
    let block = |passage: usize, block: usize| &vectors[passage][block * WIDTH..][..WIDTH];
    assert_eq!(vectors[0].len(), 3 * WIDTH);
    assert_eq!(block(0, 0), block(1, 0));
    assert_eq!(block(0, 2), block(1, 1));
    assert_ne!(block(0, 1), block(0, 2));
    assert_eq!(block(1, 2), [0; WIDTH]);
}

fn load_failure(folder: &TempDir) -> String {
    match NameModel::load(name(folder)) {
        Err(Error::CannotLoad { cause, .. }) => cause,
        other => panic!("{:?}", other.err()),
    }
}

#[test]
fn an_unsuitable_configuration_is_explained_on_one_line() {
    for (key, value, explanation) in [
        ("model_type", json!("roberta"), "its model_type is \"roberta\""),
        ("hidden_act", json!("relu"), "its hidden_act"),
        ("num_attention_heads", json!(0), "config.json"),
        ("num_attention_heads", json!(3), "number of heads"),
        ("max_position_embeddings", json!(1), "fewer than four"),
        ("hidden_size", json!(32), "shape mismatch"),
        ("num_hidden_layers", json!(2), "layer.1"),
        ("id2label", json!({}), "no labels for names"),
        ("id2label", json!({"0": "POSITIVE"}), "its label POSITIVE"),
        ("id2label", json!({"0": "O", "1": "B-PER"}), "classifier"),
    ] {
        let folder = tiny::model(Family::Bert);
        let path = folder.path().join("config.json");
        let mut config: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        config[key] = value;
        std::fs::write(path, config.to_string()).unwrap();
        let failure = load_failure(&folder);
        assert!(failure.contains(explanation) && !failure.contains('\n'), "{failure}");
    }
}

#[test]
fn a_damaged_or_missing_file_is_named() {
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        let folder = tiny::model(Family::DistilBert);
        std::fs::write(folder.path().join(file), "nonsense").unwrap();
        assert!(load_failure(&folder).contains(file));
        std::fs::remove_file(folder.path().join(file)).unwrap();
        assert!(load_failure(&folder).contains(file));
    }
}

#[test]
fn a_token_that_the_network_lacks_is_an_error() {
    let folder = tiny::model(Family::Bert);
    let path = folder.path().join("vocab.txt");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + "\nOrvik").unwrap();
    let model = NameModel::load(name(&folder)).unwrap();
    assert!(matches!(model.find(&["Orvik"]), Err(Error::Failed { .. })));
}
