//! Trains the finder and writes its weights. docs/finder.md has the commands.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use relflow_finder::train::{Labelled, train};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [data, weights, templates @ ..] = arguments.as_slice() else {
        return Err("usage: train DATA_FOLDER WEIGHTS_FOLDER TEMPLATES...".into());
    };
    let read = |path: &PathBuf| {
        fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))
    };

    let lines = read(&data.join("labelled.jsonl"))?;
    let labelled: Vec<Labelled> =
        lines.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let sentences = read(&data.join("sentences.txt"))?;
    let corpus: Vec<&str> = sentences.lines().collect();

    let templates: Vec<String> = templates.iter().map(read).collect::<Result<_, _>>()?;

    let model = train(&labelled, &corpus, &templates.join("\n"))?;
    for (number, part) in model.parts().enumerate() {
        fs::write(weights.join(format!("{number}.bin")), part)?;
    }
    Ok(())
}
