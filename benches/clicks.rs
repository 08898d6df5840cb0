//! Time and memory of `clicks ingest` and `clicks train` on ten times the rows.

mod common;

use std::io::Write;

use common::process::relflow;
use rand::{RngExt, SeedableRng};

/// Queries of three words from one of many topics, each with clicks on that topic's documents. A
/// tenth of the rows are clicks on one document, so that a million give it 100,000.
fn generate(rows: usize, mut file: impl Write) {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(2009);
    writeln!(file, "query\tdocument\tclicks").unwrap();
    for row in 0..rows {
        let topic = random.random_range(0..rows / 100);
        let mut skewed = |size: f64| size.powf(random.random()) as usize;
        let query = format!(
            "t{} w{} q{}",
            topic * 3 + skewed(4.0),
            skewed(8.0),
            skewed(6.0) * topic % 5000
        );
        let document =
            if row % 10 == 0 { "portal".into() } else { format!("{topic}/{}", skewed(20.0)) };
        writeln!(file, "{query}\t{document}\t{}", skewed(50.0)).unwrap();
    }
}

fn main() {
    let rows = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(1_000_000);
    let [few, many] = [rows / 10, rows].map(|rows| {
        let folder = tempfile::tempdir().unwrap();
        let store = folder.path().join("store");
        let file = folder.path().join("clicks.tsv");
        generate(rows, std::io::BufWriter::new(std::fs::File::create(&file).unwrap()));
        [
            relflow(&store, &["clicks", "ingest", file.to_str().unwrap()]),
            relflow(&store, &["clicks", "train"]),
        ]
    });
    println!("{:<20}{:>10}{rows:>10}{:>10}", "rows", rows / 10, 10);
    for (step, (few, many)) in ["ingest", "train"].into_iter().zip(few.iter().zip(&many)) {
        for (unit, few, many) in
            [("seconds", few.seconds, many.seconds), ("GiB", few.gibibytes, many.gibibytes)]
        {
            println!(
                "{:<20}{few:>10.2}{many:>10.2}{:>10.1}",
                format!("{step}, {unit}"),
                many / few
            );
        }
    }
}
