//! Where models come from and where they are kept, by the conventions of Hugging Face's own tools.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

/// Is told a file's name, how many of its bytes have arrived, and its size if that is known.
pub type Progress = Arc<dyn Fn(&str, u64, Option<u64>) + Send + Sync>;

/// How models are fetched.
#[derive(Clone)]
pub struct Hub {
    /// The hub's address.
    pub endpoint: String,
    /// The access token, which private and gated models need.
    pub token: Option<String>,
    /// The folder of Hugging Face's cache.
    pub cache: PathBuf,
    /// Whether requests are forbidden.
    pub offline: bool,
    /// Follows each download.
    pub progress: Option<Progress>,
}

impl Hub {
    /// The settings that the environment gives.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var_os(name))
    }

    fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let filled = |name: &str| variable(name).filter(|value| !value.is_empty());
        let path = |name: &str| filled(name).map(PathBuf::from);
        let text = |name: &str| filled(name).map(|value| value.to_string_lossy().trim().to_owned());

        let user_cache = path("XDG_CACHE_HOME")
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))
            .unwrap_or_else(std::env::temp_dir);
        let home = path("HF_HOME").unwrap_or_else(|| user_cache.join("huggingface"));
        let is_on = |name: &str| {
            ["1", "on", "true", "yes"].contains(&&*text(name).unwrap_or_default().to_lowercase())
        };
        let saved_token = || {
            let file = path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token"));
            Some(std::fs::read_to_string(file).ok()?.trim().to_owned())
                .filter(|token| !token.is_empty())
        };
        Self {
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: text("HF_TOKEN")
                .or_else(saved_token)
                .filter(|_| !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")),
            cache: path("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            offline: is_on("HF_HUB_OFFLINE"),
            progress: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn hub(variables: &[(&str, &str)]) -> Hub {
        Hub::from_variables(|wanted| {
            variables.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.into())
        })
    }

    #[test]
    fn the_most_specific_variable_places_the_cache() {
        let variables = [("XDG_CACHE_HOME", "/x"), ("HF_HOME", "/h"), ("HF_HUB_CACHE", "/c")];
        assert_eq!(hub(&variables[..1]).cache, Path::new("/x/huggingface/hub"));
        assert_eq!(hub(&variables[..2]).cache, Path::new("/h/hub"));
        assert_eq!(hub(&variables).cache, Path::new("/c"));
    }

    #[test]
    fn variables_give_the_address_the_token_and_offline_use() {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("token"), "saved\n").unwrap();
        let home = ("HF_HOME", home.path().to_str().unwrap());

        let plain = hub(&[home, ("HF_ENDPOINT", ""), ("HF_HUB_OFFLINE", "0")]);
        assert_eq!(plain.endpoint, "https://huggingface.co");
        assert_eq!(plain.token.as_deref(), Some("saved"));
        assert!(!plain.offline);
        assert_eq!(hub(&[home, ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")]).token, None);
        assert_eq!(hub(&[home, ("HF_TOKEN_PATH", "/nowhere")]).token, None);

        let endpoint = ("HF_ENDPOINT", "https://hub.example");
        let set = hub(&[home, endpoint, ("HF_TOKEN", "given"), ("HF_HUB_OFFLINE", "True")]);
        assert_eq!(set.endpoint, "https://hub.example");
        assert_eq!(set.token.as_deref(), Some("given"));
        assert!(set.offline);
    }
}
