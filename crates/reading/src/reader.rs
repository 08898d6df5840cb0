//! From the network's outputs to a reading.

use std::sync::LazyLock;

use relflow_text::MarkedSentence;
use rten_tensor::{AsView, NdTensorView};

use crate::input::{Window, windows};
use crate::network::{Network, Outputs};
use crate::reading::{OrderReading, PairReading, StarterScore, ValueKind, rounded, sentence_bytes};
use crate::stance::Stage;
use crate::starter::{RIVAL_RELATIONS, STARTERS};

/// A starter with lower log odds is left out of a reading.
const LEAST_LOG_ODDS: f32 = -4.0;

/// The most positions in a value.
const LONGEST_VALUE: usize = 16;

/// The columns of the scores that follow those of the starters.
const HOSTILE: usize = STARTERS.len();
const FRIENDLY: usize = HOSTILE + 1;
const RECALLED: usize = FRIENDLY + 1;

/// Makes readings. Keep one for each thread.
pub struct SentenceReader(LazyLock<Network>);

impl Default for SentenceReader {
    fn default() -> Self {
        Self(LazyLock::new(Network::new))
    }
}

impl SentenceReader {
    /// Does `work`, which reads many sentences, without a change of threads for each.
    pub fn in_one_go<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.0.on_its_thread(work)
    }

    /// The reading of `sentence`, of which [`pair_bytes`](crate::pair_bytes) gives each pair's part.
    pub fn read(&self, sentence: &MarkedSentence) -> Vec<u8> {
        sentence_bytes(&self.read_pairs(sentence))
    }

    /// The reading of each pair of `sentence`.
    pub fn read_pairs(&self, sentence: &MarkedSentence) -> Vec<PairReading> {
        let mut readings = vec![PairReading::default(); sentence.pairs.len()];
        for window in windows(sentence) {
            let decoder =
                Decoder { outputs: self.0.read(&window), window: &window, text: &sentence.text };
            for (place, &(slot, _)) in window.pairs.iter().enumerate() {
                readings[slot] = decoder.pair([2 * place, 2 * place + 1]);
            }
        }
        readings
    }
}

struct Decoder<'a> {
    outputs: Outputs,
    window: &'a Window,
    text: &'a str,
}

impl Decoder<'_> {
    /// The reading of the pair whose two orders have these `rows`.
    fn pair(&self, rows: [usize; 2]) -> PairReading {
        let [forward, backward] = rows;
        let mut scores =
            [self.starter_scores(forward, backward), self.starter_scores(backward, forward)];
        drop_beaten_rivals(&mut scores);
        let [best_forward, best_backward] =
            scores.map(|scores| scores.into_iter().fold(f32::MIN, f32::max));
        let telling_row = if best_backward > best_forward { backward } else { forward };
        PairReading {
            orders: [self.order(forward, &scores[0]), self.order(backward, &scores[1])],
            stage: self.stage(telling_row, STARTERS.len()),
        }
    }

    /// The log odds of each starter in `row`. A symmetric one has the mean of both orders.
    fn starter_scores(&self, row: usize, reverse: usize) -> Scores {
        std::array::from_fn(|starter| {
            let [score, of_reverse] = [row, reverse].map(|row| self.outputs.scores[[row, starter]]);
            if STARTERS[starter].is_symmetric { score.midpoint(of_reverse) } else { score }
        })
    }

    fn order(&self, row: usize, scores: &Scores) -> OrderReading {
        let likely = scores.iter().enumerate().filter(|(_, score)| **score >= LEAST_LOG_ODDS);
        let starters: Vec<_> = likely
            .map(|(starter, &score)| StarterScore {
                starter: starter as u8,
                log_odds: rounded(score),
                stage: self.stage(row, starter),
            })
            .collect();
        let score = |column| self.outputs.scores[[row, column]];
        let percent = |column| (100.0 / (1.0 + (-score(column)).exp())).round() as u8;
        let has_facts = !starters.is_empty();
        let bounds = self.outputs.bounds.as_ref().filter(|_| has_facts);
        OrderReading {
            starters,
            values: bounds.map(|bounds| self.values(bounds.slice(row))).unwrap_or_default(),
            is_recalled: has_facts && score(RECALLED) > 0.0,
            tone: [percent(HOSTILE), percent(FRIENDLY)],
            vector: std::array::from_fn(|at| rounded(self.outputs.vectors[[row, at]])),
        }
    }

    fn stage(&self, row: usize, relation: usize) -> Stage {
        Stage::likeliest(&self.outputs.stances.slice((row, relation)).to_slice())
    }

    /// For each kind of value, the likeliest run of positions, if that is likelier than none.
    fn values(&self, bounds: NdTensorView<'_, f32, 2>) -> Vec<(ValueKind, String)> {
        let positions = &self.window.positions;
        let closing = positions.len() - 1;
        let value = |kind: ValueKind| {
            let merit = |&(first, last): &(usize, usize)| {
                bounds[[2 * kind as usize, first]] + bounds[[2 * kind as usize + 1, last]]
            };
            let runs = (1..closing).flat_map(|first| {
                (first..closing.min(first + LONGEST_VALUE)).map(move |last| (first, last))
            });
            let best = runs.max_by(|one, other| merit(one).total_cmp(&merit(other)));
            let (first, last) = best.filter(|run| merit(run) > merit(&(0, 0)))?;
            let words = self.text.get(positions[first].span.start..positions[last].span.end)?;
            Some((kind, words.split_whitespace().collect::<Vec<_>>().join(" ")))
        };
        ValueKind::ALL.into_iter().filter_map(value).collect()
    }
}

/// The log odds of each starter in one order.
type Scores = [f32; STARTERS.len()];

/// Leaves the likeliest kind of deal alone among its rivals, in both `orders`.
fn drop_beaten_rivals(orders: &mut [Scores; 2]) {
    let rivals =
        || (0..STARTERS.len()).filter(|&at| RIVAL_RELATIONS.contains(&STARTERS[at].relation));
    let best = |at: &usize| orders[0][*at].max(orders[1][*at]);
    let winner = rivals().max_by(|one, other| best(one).total_cmp(&best(other)));
    for beaten in rivals().filter(|&at| Some(at) != winner) {
        orders[0][beaten] = f32::MIN;
        orders[1][beaten] = f32::MIN;
    }
}
