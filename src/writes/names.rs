//! Correcting names.

use relflow_core::name_type::NameType;
use relflow_text::{Correction, Corrections, OverruledCorrections};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::write::{Body, BodySchema, Write, WriteEntry, entry};
use crate::catalog::Declaration;
use crate::catalog::prose::count;
use crate::engine::{Engine, Receipt};
use crate::error::{Invalid, Result};
use crate::sources::{Dialect, read_corrections};

pub(super) const WRITES: &[WriteEntry] = &[
    entry::<MergeNames>(),
    entry::<SplitName>(),
    entry::<IgnoreNames>(),
    entry::<SetNameType>(),
    entry::<ImportNames>(),
];

impl Engine {
    /// Corrects names, in stored documents too. If one correction fails, none is made.
    pub fn correct(&self, corrections: impl IntoIterator<Item = Correction>) -> Result<Receipt> {
        self.require_workers()?;
        let corrections: Vec<_> = corrections.into_iter().collect();
        let reader = self.reader()?;
        corrections.iter().try_for_each(|correction| reader.check_correction(correction))?;
        self.edit(|store| {
            let names = store.names()?;
            store.edit_both(|known, overruled: &mut OverruledCorrections| {
                let mut receipt = Receipt::of(corrections.len());
                for correction in corrections {
                    names.check(&correction).map_err(Invalid::BadCorrection)?;
                    receipt.replaced +=
                        overruled.make(known, correction).map_err(Invalid::BadCorrection)?;
                }
                Ok(receipt)
            })
        })
    }

    /// Makes many corrections, also of names that no document has yet. Those that are in force
    /// already are passed over. If one fails, none is made.
    pub fn import_names(&self, corrections: Vec<Correction>) -> Result<Receipt> {
        self.require_workers()?;
        self.edit(|store| {
            let names = store.names()?;
            corrections
                .iter()
                .try_for_each(|one| names.check(one))
                .map_err(Invalid::BadCorrection)?;
            store.edit_both(|known: &mut Corrections, overruled: &mut OverruledCorrections| {
                let before = known.iter().len();
                let replaced =
                    overruled.make_all(known, corrections).map_err(Invalid::BadCorrection)?;
                Ok(Receipt { replaced, ..Receipt::of(known.iter().len() + replaced - before) })
            })
        })
    }

    /// Takes corrections back, and brings back those that they displaced.
    pub fn uncorrect(&self, corrections: impl IntoIterator<Item = Correction>) -> Result<Receipt> {
        self.require_workers()?;
        self.edit(|store| {
            store.edit_both(|known, overruled: &mut OverruledCorrections| {
                let mut receipt = Receipt::default();
                for correction in corrections {
                    overruled.undo(known, &correction).map_err(Invalid::BadCorrection)?;
                    receipt.changed += 1;
                }
                Ok(receipt)
            })
        })
    }

    fn make_or_undo(
        &self,
        corrections: impl IntoIterator<Item = Correction>,
        undo: bool,
    ) -> Result<Receipt> {
        if undo { self.uncorrect(corrections) } else { self.correct(corrections) }
    }
}

fn told(receipt: &Receipt, is_undone: bool) -> String {
    let changed = count(receipt.changed, "correction");
    let replaced = match receipt.replaced {
        0 => String::new(),
        some => format!(", in place of {}", count(some, "earlier one")),
    };
    match is_undone {
        true => format!("Took back {changed}."),
        false => format!("Made {changed}{replaced}; the same command with --undo reverts it."),
    }
}

/// Make several names one thing, in stored documents too
#[derive(Serialize, Deserialize, JsonSchema)]
struct MergeNames {
    /// The name that answers use
    keep: String,
    /// The names that join it
    other: Vec<String>,
    /// Take this correction back
    #[serde(default)]
    undo: bool,
}

impl Write for MergeNames {
    type Reply = Receipt;

    const DECLARATION: Declaration =
        Declaration::named("merge_names").at("/v1/names/merge").command(
            &["names", "merge"],
            &["keep", "other"],
            &["relflow names merge 'Barack Obama' Obama"],
        );

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        let corrections = self
            .other
            .into_iter()
            .map(|other| Correction::Merge { keep: self.keep.clone(), other });
        engine.make_or_undo(corrections, self.undo)
    }

    fn tell(&self, receipt: &Receipt) -> String {
        told(receipt, self.undo)
    }
}

/// Make a spelling a name of its own
#[derive(Serialize, Deserialize, JsonSchema)]
struct SplitName {
    /// The thing that it was taken for
    name: String,
    /// The spelling
    alias: String,
    /// Take this correction back
    #[serde(default)]
    undo: bool,
}

impl Write for SplitName {
    type Reply = Receipt;

    const DECLARATION: Declaration =
        Declaration::named("split_name").at("/v1/names/split").command(
            &["names", "split"],
            &["name", "alias"],
            &["relflow names split Apple 'Apple Corps'"],
        );

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        let corrections = [Correction::Split { name: self.name, alias: self.alias }];
        engine.make_or_undo(corrections, self.undo)
    }

    fn tell(&self, receipt: &Receipt) -> String {
        told(receipt, self.undo)
    }
}

/// Say that what was discovered is no name
#[derive(Serialize, Deserialize, JsonSchema)]
struct IgnoreNames {
    /// Any spelling of each
    name: Vec<String>,
    /// Take this correction back
    #[serde(default)]
    undo: bool,
}

impl Write for IgnoreNames {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("ignore_names")
        .at("/v1/names/ignore")
        .command(&["names", "ignore"], &["name"], &["relflow names ignore 'Q3 Results'"]);

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        let corrections = self.name.into_iter().map(|name| Correction::Ignore { name });
        engine.make_or_undo(corrections, self.undo)
    }

    fn tell(&self, receipt: &Receipt) -> String {
        told(receipt, self.undo)
    }
}

/// Give a name its type
#[derive(Serialize, Deserialize, JsonSchema)]
struct SetNameType {
    /// Any of its spellings
    name: String,
    /// Its type, which undoing does not need
    #[serde(rename = "type")]
    name_type: Option<NameType>,
    /// Take this correction back
    #[serde(default)]
    undo: bool,
}

impl Write for SetNameType {
    type Reply = Receipt;

    const DECLARATION: Declaration =
        Declaration::named("set_name_type").at("/v1/names/type").command(
            &["names", "type"],
            &["name", "type"],
            &["relflow names type Amazon organisation"],
        );

    fn perform(self, engine: &Engine) -> Result<Receipt> {
        // Undoing takes back whichever type was given.
        let name_type = self.name_type.or(self.undo.then_some(NameType::Other));
        let name_type = name_type.ok_or_else(|| Invalid::MissingParameter("type".into()))?;
        let corrections = [Correction::Type { name: self.name, name_type }];
        engine.make_or_undo(corrections, self.undo)
    }

    fn tell(&self, receipt: &Receipt) -> String {
        told(receipt, self.undo)
    }
}

/// Merges names, and gives them types and your own ids
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ImportNames {
    #[serde(default)]
    #[schemars(skip)]
    pub corrections: Vec<Correction>,
    /// Take these corrections back
    #[serde(default)]
    pub undo: bool,
}

/// A row of the table that is imported.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "it only describes the body")]
struct ImportedName {
    /// The name that answers use
    name: String,
    /// Another name of the same thing
    alias: Option<String>,
    /// Its type
    r#type: Option<String>,
    /// Your own identifier for it
    id: Option<String>,
}

impl Write for ImportNames {
    type Reply = Receipt;

    const DECLARATION: Declaration = Declaration::named("import_names").at("/v1/names/import");

    const BODY: Option<BodySchema> =
        BodySchema::of::<Vec<ImportedName>>("The rows, as CSV, JSON Lines or an array");

    fn read(&mut self, body: &Body) -> Result<()> {
        for row in read_corrections(body.file()?, &Dialect::default())? {
            self.corrections.extend(row.map_err(|record| Invalid::BadRecord(record.to_string()))?);
        }
        Ok(())
    }

    fn perform(mut self, engine: &Engine) -> Result<Receipt> {
        if !self.undo {
            return engine.import_names(self.corrections);
        }
        // The file may repeat a row, or have some that changed nothing.
        let reader = engine.reader()?;
        let mut in_force: rustc_hash::FxHashSet<_> =
            reader.snapshot.rules.corrections.iter().collect();
        self.corrections.retain(|correction| in_force.remove(correction));
        engine.uncorrect(self.corrections)
    }

    fn tell(&self, receipt: &Receipt) -> String {
        told(receipt, self.undo)
    }
}
