//! The ways in which a file, a setting or a request can be wrong.

use std::net::SocketAddr;
use std::path::PathBuf;

use relflow_core::time::Time;

/// What is not as it must be. Renaming a variant would change a reason that programs match on.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Invalid {
    // Settings.
    #[error("there is no setting {name:?}; the settings are {known}")]
    UnknownSetting { name: String, known: String },
    #[error("setting {name} = {value}: {cause}")]
    BadSetting { name: String, value: String, cause: String },
    #[error("this store was made with the {profile} profile")]
    ProfileFixed { profile: String },
    #[error("that setting changes the counts, so it cannot be tried without storing it")]
    SettingChangesCounts,

    // Writes.
    #[error("document {number}: {cause}")]
    BadDocument { number: usize, cause: String },
    #[error("{0}")]
    BadLabel(String),
    #[error("the labels of {a} : {b} have been changed elsewhere; it now has {now}")]
    LabelsChanged { a: String, b: String, now: String },
    #[error("{0}")]
    BadName(String),
    #[error(transparent)]
    BadCorrection(#[from] relflow_text::CorrectionError),
    #[error("{0}")]
    BadRecord(String),
    #[error("there is no starter {name:?}; the sets and their relations are {known}")]
    UnknownStarter { name: String, known: String },
    #[error("there is a relation {0:?} already")]
    RelationExists(String),
    #[error("there is nothing to undo: no relation {relation:?} was {change}")]
    NothingToUndo { relation: String, change: String },

    // Files.
    #[error("{place}, line {line}: cannot read on: {cause}")]
    UnreadableFile { place: String, line: u32, cause: std::io::Error },
    #[error("{0}")]
    UnreadableFolder(walkdir::Error),
    #[error(
        "{0}: nothing of it is stored, since its ids only number its rows, and documents from another \
         file have them; set `ids` to `per-file` if these are other documents, or to `shared` if \
         they are edits of those"
    )]
    RowNumbersTaken(String),
    #[error(
        "{place}, line {line}: the rest is not read, since nearly all of its {count} records so far are bad"
    )]
    TooManyBadRecords { place: String, line: u32, count: usize },
    #[error(
        "{place}, line {line}: this is not text; save it as text in UTF-8, or a spreadsheet as CSV"
    )]
    NotText { place: String, line: u32 },
    #[error(
        "{place}, line {line}: a header with `{needed}` is needed, but the columns are {found}"
    )]
    MissingColumns { place: String, line: u32, needed: String, found: String, first: &'static str },
    #[error("{place}, record {record}: {cause}")]
    BrokenArchive { place: String, record: u64, cause: String },
    #[error("{place}: {cause}")]
    BadDefinition { place: String, cause: String },
    #[error("{place}: it holds no question")]
    NoQuestions { place: String },
    #[error("{} exists already; name another file", .0.display())]
    FileExists(PathBuf),
    #[error("{} is not empty; name a new folder", .0.display())]
    FolderNotEmpty(PathBuf),
    #[error("the folder's name must be Unicode")]
    FolderNotUnicode,
    #[error("this format is not text")]
    BinaryToTerminal,
    #[error("{} holds your own documents", .0.display())]
    NotDemoStore(PathBuf),
    #[error("{} is damaged, or from a later release", .0.display())]
    DamagedEmbeddings(PathBuf),

    // Requests.
    #[error("there is no parameter {name:?}; this route has: {known}")]
    UnknownParameter { name: String, known: String },
    #[error("the parameter `{0}` is missing")]
    MissingParameter(String),
    #[error("`{name}`: {cause}")]
    BadParameter { name: String, cause: String },
    #[error("a parameter is wrong: {0}")]
    BadValue(String),
    #[error("`{0}` and `{1}` go together")]
    UnpairedParameters(&'static str, &'static str),
    #[error("`{0}` and `{1}` do not go together")]
    ConflictingParameters(&'static str, &'static str),
    #[error("the body: {0}")]
    BadBody(String),
    #[error("epoch {wanted} has not come; the latest is {latest}")]
    EpochNotReached { wanted: u64, latest: u64 },

    // Questions.
    #[error("`like` needs at least one example pair")]
    NoExamples,
    #[error("{0:?} is not one word")]
    NotOneWord(String),
    #[error("the period from {since} to {until} ends before it begins")]
    BackwardPeriod { since: Time, until: Time },
    #[error("from {first} to {last} there are over {most} such steps")]
    TooManySteps { first: Time, last: Time, most: usize },
    #[error("cross-validation needs labels in two folds or more")]
    TooFewFolds,
    #[error("{0}")]
    FitFailed(String),

    // Starting up.
    #[error(
        "listening on {0} needs a token: set RELFLOW_TOKEN, and have clients send it as \
         `Authorization: Bearer`"
    )]
    TokenNeeded(SocketAddr),
    #[error("--hosts needs RELFLOW_CLUSTER_SECRET: one long random text for all processes")]
    SecretNeeded,
    #[error("cannot {action}: {cause}")]
    CannotStart { action: String, cause: String },
    #[error("{0}")]
    BadSource(String),
    #[error("this relflow was built without its `{feature}` feature, which {task} needs")]
    FeatureMissing { feature: &'static str, task: String },

    // Models.
    #[error("the paper profile takes no encoder")]
    EncoderWithPaperProfile,
    #[error("{0} is neither a folder nor a Hugging Face name")]
    BadModelName(String),
    #[error("cannot load the model {name}: {cause}")]
    BadModel { name: String, cause: String },
    #[error("the model {name} failed: {cause}")]
    ModelFailed { name: String, cause: String },
}

impl Invalid {
    pub(super) fn hint(&self) -> Option<String> {
        Some(match self {
            Self::RowNumbersTaken(_) => "the flags are --ids per-file and --ids shared".into(),
            Self::ProfileFixed { .. } => "use a new --store for another".into(),
            Self::SettingChangesCounts => "store it with `relflow settings`".into(),
            Self::MissingColumns { first, .. } => {
                format!("rename them, or map them as in --field {first}=COLUMN")
            }
            Self::NotDemoStore(_) => "give the demo another --store".into(),
            Self::DamagedEmbeddings(_) => "`relflow clicks train` replaces it".into(),
            Self::RelationExists(_) => "`relflow relations merge` joins two".into(),
            Self::BinaryToTerminal => "send it to a file with `> FILE`".into(),
            Self::NotOneWord(_) => "`clicks similar` takes a query".into(),
            Self::TooManySteps { .. } => "choose a longer --every".into(),
            Self::FeatureMissing { feature, .. } => {
                format!("install it with `--features {feature}`")
            }
            _ => return None,
        })
    }
}
