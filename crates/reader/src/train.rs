//! Trains a reader: gathers the material, learns each relation, and joins their weights.
//!
//! Relations are learned apart and joined in their order, so the number of threads changes nothing.

use relflow_core::parallel;

use crate::corpus::Corpus;
use crate::learn::{Learned, learn};
use crate::lesson::Training;
use crate::material::Material;
use crate::reader::{ClaimReader, Judge};
use crate::rows::Rows;
use crate::table::Table;

/// A column of the table is a `u16`, and a relation has two.
const MOST_RELATIONS: usize = 1 << 15;

/// Smaller weights are left out of the table.
const LEAST_WEIGHT: f32 = 0.02;

/// About how many steps of [`parallel::in_order`] it takes to learn a relation from one sentence.
const STEPS_A_SENTENCE: usize = 100;

impl ClaimReader {
    /// Learns from the lessons, and from the unlabelled sentences of `corpus`.
    pub fn train(training: &Training, corpus: &dyn Corpus) -> Self {
        if training.relations.is_empty() {
            return Self::default();
        }
        let material = &Material::gather(training, corpus);
        let count = training.relations.len().min(MOST_RELATIONS);
        let steps = count * material.sentences.len() * STEPS_A_SENTENCE;
        let work = |place| {
            let learned = learn(material, &training.relations[place], place);
            let cells = cells(&material.rows, &learned, place);
            let judge = Judge { curve: learned.curve, filter: training.relations[place].types };
            (learned.relation, judge, cells)
        };
        let mut reader = Self::default();
        let mut weights = Vec::new();
        parallel::in_order(count, steps, work, |(relation, judge, cells)| {
            reader.relations.push(relation);
            reader.judges.push(judge);
            weights.extend(cells);
        });
        reader.weights = Table::new(weights);
        reader.profiles = material.profiles.clone();
        reader
    }
}

/// The weights of the relation at `place` that are worth keeping, with their keys and columns.
fn cells(rows: &Rows, learned: &Learned, place: usize) -> Vec<(u64, u16, f32)> {
    let directions = if learned.relation.is_symmetric { 1 } else { 2 };
    let mut cells = Vec::new();
    for (key, slots) in &rows.slots {
        for (direction, slot) in slots.iter().enumerate().take(directions) {
            let weight = learned.weights[*slot as usize];
            if weight.abs() >= LEAST_WEIGHT {
                cells.push((*key, (2 * place + direction) as u16, weight));
            }
        }
    }
    cells
}
