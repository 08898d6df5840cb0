//! Runs the two stages of the network on one window. tools/reader/network.py defines them.

use std::sync::{Arc, LazyLock};

use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value, ValueOrView};
use rten_tensor::{AsView, NdTensor};

use crate::input::Window;
use crate::starter::STARTERS;
use crate::vocabulary::{WIDTH, embed};

/// The deep stage reads a sentence only if the shallow one gives some fact these log odds. Most
/// sentences state none, and are spared two thirds of the work.
const GATE: f32 = -2.0;

static SHALLOW: LazyLock<Model> = LazyLock::new(|| load(include_bytes!("../weights/shallow.onnx")));
static DEEP: LazyLock<Model> = LazyLock::new(|| load(include_bytes!("../weights/deep.onnx")));

fn load(bytes: &'static [u8]) -> Model {
    let mut options = ModelOptions::with_all_ops();
    options.prepack_weights(true).load_static_slice(bytes).expect("the built-in weights load")
}

/// What the network says. Each table has a row for each pair, and then one for its reverse.
pub struct Outputs {
    /// The log odds of each starter, of the two tones, and of being recalled.
    pub scores: NdTensor<f32, 2>,
    /// For each starter, and then for any relation, the logits of the stages.
    pub stances: NdTensor<f32, 3>,
    /// For the start and the end of each value, the logit of each position. The first means none.
    /// Only the deep stage gives these.
    pub bounds: Option<NdTensor<f32, 3>>,
    /// The shallow stage's vectors, which every pair has.
    pub vectors: NdTensor<f32, 2>,
}

/// Runs the network on a thread of its own, so that no sum depends on how work was divided.
pub struct Network(Arc<ThreadPool>);

impl Network {
    pub fn new() -> Self {
        Self(Arc::new(ThreadPool::with_num_threads(1)))
    }

    /// Does `work` on that thread, where a reading wakes no other.
    pub fn on_its_thread<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.0.run(work)
    }

    pub fn read(&self, window: &Window) -> Outputs {
        let length = window.positions.len();
        let mut words = Vec::with_capacity(length * WIDTH);
        for position in &window.positions {
            embed(&position.pieces, &mut words);
        }
        let words = NdTensor::from_data([1, length, WIDTH], words);
        let roles = row(window.positions.iter().map(|position| position.role.into()));
        let things = row(window
            .positions
            .iter()
            .map(|position| position.thing.map_or(-1, |thing| thing as i32)));
        let first = row(window.pairs.iter().flat_map(|&(_, [x, y])| [x as i32, y as i32]));
        let second = row(window.pairs.iter().flat_map(|&(_, [x, y])| [y as i32, x as i32]));
        let pairs = || [things.view().into(), first.view().into(), second.view().into()];

        let [states, scores, stances, vectors] =
            self.run(&SHALLOW, [words.into(), roles.into()].into_iter().chain(pairs()));
        let shallow = Outputs {
            scores: table(scores),
            stances: table(stances),
            bounds: None,
            vectors: table(vectors),
        };
        let may_state_fact =
            shallow.scores.slice((.., ..STARTERS.len())).iter().any(|&score| score >= GATE);
        if !may_state_fact {
            return shallow;
        }
        let [scores, stances, bounds] = self.run(&DEEP, [states.into()].into_iter().chain(pairs()));
        Outputs {
            scores: table(scores),
            stances: table(stances),
            bounds: Some(table(bounds)),
            ..shallow
        }
    }

    /// All outputs of a `stage` for all its `inputs`, both in the order in which it declares them.
    fn run<'a, const N: usize>(
        &self,
        stage: &Model,
        inputs: impl Iterator<Item = ValueOrView<'a>>,
    ) -> [Value; N] {
        let inputs = stage.input_ids().iter().copied().zip(inputs).collect();
        let outputs = std::array::from_fn(|place| stage.output_ids()[place]);
        let options = RunOptions::default().with_thread_pool(Some(self.0.clone()));
        stage.run_n(inputs, outputs, Some(options)).expect("the built-in network takes any window")
    }
}

fn row(values: impl Iterator<Item = i32>) -> NdTensor<i32, 2> {
    let values: Vec<_> = values.collect();
    NdTensor::from_data([1, values.len()], values)
}

fn table<const N: usize>(output: Value) -> NdTensor<f32, N> {
    output.try_into().expect("the built-in network gives tables of these ranks")
}
