//! Having what is stored learned from, and saved.

use relflow_clicks::TrainingOptions;
use relflow_core::settings::Profile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::write::{Write, WriteEntry, entry};
use crate::catalog::Declaration;
use crate::engine::{Engine, Receipt};
use crate::error::{Invalid, Result};
use crate::query::{Status, Trained};
use crate::records::Settings;
use crate::store::EncoderName;

pub(super) const WRITES: &[WriteEntry] =
    &[entry::<Refit>(), entry::<Save>(), entry::<TrainEmbeddings>(), entry::<SetEncoder>()];

/// Reclusters and relearns, and answers with the status once that is done
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Refit {
    /// Only if new lessons or enough new text call for it
    #[serde(default)]
    pub if_due: bool,
}

impl Write for Refit {
    type Reply = Status;

    const DECLARATION: Declaration = Declaration::named("refit").at("/v1/refit");

    fn perform(self, engine: &Engine) -> Result<Status> {
        if self.if_due {
            engine.refit_if_due()?
        } else {
            engine.refit()?
        }
        Ok(Status { sources: engine.health(), ..engine.latest().status()? })
    }
}

/// Brings the checkpoint up to date
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Save {}

impl Write for Save {
    type Reply = ();

    const DECLARATION: Declaration = Declaration::named("save");

    fn perform(self, engine: &Engine) -> Result<()> {
        engine.save()
    }
}

/// Learns word embeddings anew from all clicks
#[derive(Serialize, Deserialize, JsonSchema)]
struct TrainEmbeddings {
    #[serde(flatten)]
    options: TrainingOptions,
}

impl Write for TrainEmbeddings {
    type Reply = Trained;

    const DECLARATION: Declaration = Declaration::named("train_embeddings").at("/v1/clicks/train");

    fn perform(self, engine: &Engine) -> Result<Trained> {
        engine.reader()?.train_embeddings(self.options)
    }
}

/// Sets or removes the sentence encoder
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SetEncoder {
    /// A model that has proved to load
    pub model: Option<String>,
}

impl Write for SetEncoder {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("set_encoder");

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        engine.edit(|store| {
            if store.get::<Settings>()?.counting.profile == Profile::Paper {
                return Err(Invalid::EncoderWithPaperProfile.into());
            }
            store.put(&EncoderName(self.model)).map(|()| Receipt::of(1))
        })
    }
}
