//! The files of one model. A file is downloaded when it is first read, and never again.

use std::path::{Path, PathBuf};

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use serde::de::DeserializeOwned;

use super::client::NotFound;
use super::name::HubName;
use super::settings::Hub;
use super::snapshot::{CONFIG, CachedRevision, WEIGHTS};
use crate::error::{Cause, Error, Result};

pub struct Files<'a> {
    name: &'a str,
    folder: PathBuf,
    /// Where missing files come from. A local folder has none.
    snapshot: Option<CachedRevision<'a>>,
}

impl<'a> Files<'a> {
    /// The files of the model that a user calls `name`.
    pub fn open(name: &'a str, hub: &'a Hub) -> Result<Self> {
        if Path::new(name).is_absolute() {
            return Ok(Self { name, folder: name.into(), snapshot: None });
        }
        let hub_name = HubName::parse(name)?;

        let snapshot = CachedRevision::find(hub, hub_name)
            .map_err(|cause| Error::cannot_download(name, CONFIG, cause))?;
        Ok(Self { name, folder: snapshot.folder.clone(), snapshot: Some(snapshot) })
    }

    /// Whether `file` can be read without a request.
    pub fn has(&self, file: &str) -> bool {
        self.folder.join(file).is_file()
    }

    /// Whether the model has `file`, which is downloaded to find out.
    pub fn exists(&self, file: &str) -> Result<bool> {
        match self.fetch(file) {
            Ok(()) => Ok(self.has(file)),
            Err(cause) if cause.is::<NotFound>() => Ok(false),
            Err(cause) => Err(Error::cannot_download(self.name, file, cause)),
        }
    }

    pub fn read(&self, file: &str) -> Result<Vec<u8>, Cause> {
        self.fetch(file).map_err(|cause| Error::cannot_download(self.name, file, cause))?;
        let path = self.folder.join(file);
        std::fs::read(&path).map_err(|error| format!("{}: {error}", path.display()).into())
    }

    pub fn read_json<T: DeserializeOwned>(&self, file: &str) -> Result<T, Cause> {
        serde_json::from_slice(&self.read(file)?).map_err(|error| format!("{file}: {error}").into())
    }

    /// The parts of the model's configuration that `T` asks for.
    pub fn config<T: DeserializeOwned>(&self) -> Result<T, Cause> {
        self.read_json(CONFIG)
    }

    pub fn weights(&self) -> Result<VarBuilder<'static>, Cause> {
        let bytes = self.read(WEIGHTS)?;
        VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu)
            .map_err(|error| format!("{WEIGHTS}: {error}").into())
    }

    fn fetch(&self, file: &str) -> Result<(), Cause> {
        match &self.snapshot {
            Some(snapshot) if !self.has(file) => snapshot.download(file),
            _ => Ok(()),
        }
    }
}
