//! What can go wrong with a model. Every error names the model as the user did.

/// The result of loading or running a model.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a step failed, before it is known which model to blame.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why a model cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name has none of the accepted forms.
    #[error("{name} is neither a folder nor a Hugging Face name: {cause}")]
    BadName {
        /// The model's name.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A file is not in the cache, and could not be fetched whole.
    #[error("cannot download the model {name}: {cause}")]
    CannotDownload {
        /// The model's name.
        name: String,
        /// The file, and what happened.
        cause: String,
    },
    /// A file is missing or damaged, or the model is of a kind that cannot be run.
    #[error("cannot load the model {name}: {cause}")]
    CannotLoad {
        /// The model's name.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The model loaded, but could not read a text.
    #[error("the model {name} failed: {cause}")]
    Failed {
        /// The model's name.
        name: String,
        /// What happened.
        cause: String,
    },
}

impl Error {
    pub(crate) fn cannot_download(name: &str, file: &str, cause: Cause) -> Self {
        Self::CannotDownload { name: name.into(), cause: format!("{file}: {}", describe(&cause)) }
    }

    /// Files are fetched while a model loads, so `cause` may already be one of our errors.
    pub(crate) fn cannot_load(name: &str, cause: Cause) -> Self {
        match cause.downcast::<Self>() {
            Ok(error) => *error,
            Err(cause) => Self::CannotLoad { name: name.into(), cause: describe(&cause) },
        }
    }

    pub(crate) fn failed(name: &str, cause: Cause) -> Self {
        Self::Failed { name: name.into(), cause: describe(&cause) }
    }
}

/// An error and its sources on one line.
fn describe(cause: &Cause) -> String {
    let mut description = String::new();
    let mut next: Option<&dyn std::error::Error> = Some(cause.as_ref());
    while let Some(error) = next {
        // candle puts a backtrace after the first line.
        let message = error.to_string();
        let first_line = message.lines().next().unwrap_or_default();
        if !description.contains(first_line) {
            if !description.is_empty() {
                description.push_str(": ");
            }
            description.push_str(first_line);
        }
        next = error.source();
    }
    description
}
