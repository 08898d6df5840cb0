//! Tests with the pinned models, which are downloaded if they are not in the cache.

use relflow_models::{Encoder, NameModel};

const SENTENCE: &str = "Renée Halvorsen left Norvane Corp. in March and moved to New Zealand.";

fn finds_names(name: &str) {
    let model = NameModel::load(name).unwrap();
    let long = "The council met again and talked for many hours about the budget. ".repeat(60);
    let long = long + "It then travelled to New Zealand.";
    let sentences = [SENTENCE, "", "Nothing happened that day.", &long];
    let found = model.find(&sentences).unwrap();

    let mut names = Vec::new();
    for (sentence, spans) in sentences.iter().zip(&found) {
        assert_eq!(&model.find(&[sentence]).unwrap()[0], spans);
        for span in spans {
            let text = &sentence[span.start as usize..span.end as usize];
            names.push((text.trim_end_matches('.'), span.name_type.as_str()));
        }
    }
    let expected = [
        ("Renée Halvorsen", "person"),
        ("Norvane Corp", "organisation"),
        ("New Zealand", "place"),
        ("New Zealand", "place"),
    ];
    assert_eq!(names, expected);
}

#[test]
fn bert_finds_names() {
    finds_names("dslim/bert-base-NER");
}

#[test]
fn distilbert_finds_names() {
    finds_names("dslim/distilbert-NER");
}

#[test]
fn the_encoder_gives_the_vectors_that_stores_hold() {
    let encoder = Encoder::load("sentence-transformers/all-MiniLM-L6-v2").unwrap();
    let names = [vec![[0, 16]], vec![[22, 35]]];
    let vectors = encoder.encode(&[(SENTENCE, &names)]).unwrap();
    let starts: Vec<_> = vectors[0].chunks(384).map(|block| &block[..8]).collect();
    let expected: [[i8; 8]; 3] = [
        [-5, -3, -2, 5, 2, 7, -6, -15],
        [-4, 7, -8, 2, -9, -2, 6, -3],
        [-15, -2, -1, -1, -9, 9, -9, -8],
    ];
    assert_eq!(starts, expected);
}
