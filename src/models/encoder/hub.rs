//! Finds a model's files: in a folder, or on Hugging Face by way of a cache.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Error, Invalid, Result};
use crate::sources::web::{describe, trust_ring};

/// What a model consists of.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// The folder with the [`FILES`] of the model called `name`, which are downloaded if need be.
pub fn folder(name: &str) -> Result<PathBuf> {
    let is_word = |word: &str| {
        word.starts_with(char::is_alphanumeric)
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    if Path::new(name).is_absolute() {
        return Ok(name.into());
    } else if name.split('/').count() > 2 || !name.split('/').all(is_word) {
        return Err(Error::Invalid(Invalid::BadModelName(name.into())));
    }
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = cache.unwrap_or_else(std::env::temp_dir).join("relflow/models").join(name);
    for file in FILES.into_iter().filter(|file| !folder.join(file).is_file()) {
        download(name, file, &folder)?;
    }
    Ok(folder)
}

fn download(name: &str, file: &str, folder: &Path) -> Result<()> {
    let hub = std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let failed = |cause| Error::Source(format!("cannot download {file} of {name}: {cause}"));
    trust_ring();
    let client = reqwest::blocking::Client::builder().timeout(Duration::from_secs(300)).build();
    let response = client.and_then(|client| {
        let request =
            client.get(format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/')));
        match std::env::var("HF_TOKEN") {
            Ok(token) if !token.is_empty() => request.bearer_auth(token).send(),
            _ => request.send(),
        }
    });
    let mut response = response.map_err(|error| failed(describe(&error)))?;
    if !response.status().is_success() {
        return Err(failed(format!("the hub answered {}", response.status())));
    }
    let draft = folder.join(format!("{file}.{}", std::process::id()));
    let mut save = || {
        std::fs::create_dir_all(folder)?;
        std::io::copy(&mut response, &mut std::fs::File::create(&draft)?)?;
        std::fs::rename(&draft, folder.join(file))
    };
    save()
        .map_err(|error| failed(describe(&error)))
        .inspect_err(|_| _ = std::fs::remove_file(&draft))
}
