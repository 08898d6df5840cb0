//! Runs the store's name model, before the write that needs its spans is stored.
//!
//! Invariant: a sentence is read once. What was found in it is taken from the store for as long
//! as any version has that sentence.

use std::collections::BTreeMap;
use std::sync::Mutex;

use relflow_core::id::TextId;
use relflow_text::finder_texts;

use super::transaction::Transaction;
use super::writer::Writer;
use crate::error::Result;
use crate::models::NameModel;
use crate::platform::locked;
use crate::records::{Document, FinderName, FoundSpans};
use crate::view::Position;

/// The model reads this many sentences between two reports of progress.
const SENTENCES_A_STEP: usize = 128;

/// A new model reads this many stored versions at a time. What it finds is kept even if it is
/// then stopped.
const VERSIONS_A_STEP: u32 = 64;

/// Is told how many of how many steps are done.
pub type ReportProgress<'a> = &'a mut dyn FnMut(usize, usize);

/// The name model, once it has been needed.
#[derive(Default)]
pub struct LoadedNameModel {
    loaded: Option<NameModel>,
}

impl LoadedNameModel {
    /// Does what `write` needs of a name model. For documents, gives the spans of each.
    pub fn prepare(
        &mut self,
        writer: &Mutex<Writer>,
        write: &Transaction<'_>,
        progress: ReportProgress<'_>,
    ) -> Result<Vec<FoundSpans>> {
        match write {
            Transaction::Documents(batch) => {
                let FinderName(Some(model)) = locked(writer).store.get()? else {
                    return Ok(Vec::new());
                };
                // The model must see the text as it will be stored. A document that cannot be
                // stored fails the write later.
                let stored = |document: &Document| document.clone().checked().unwrap_or_default();
                let documents: Vec<_> = batch.documents.iter().map(stored).collect();
                self.find(writer, &model, &documents, progress)
            }
            Transaction::Finder(finder @ FinderName(Some(model))) => {
                if locked(writer).store.get::<FinderName>()? != *finder {
                    self.read_stored(writer, model, progress)?;
                }
                Ok(Vec::new())
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Finds and keeps the spans of every stored version.
    fn read_stored(
        &mut self,
        writer: &Mutex<Writer>,
        model: &str,
        progress: ReportProgress<'_>,
    ) -> Result<()> {
        let last = locked(writer).store.get::<Position>()?.version;
        let mut done = 0;
        loop {
            let versions = locked(writer).store.versions_after(done, VERSIONS_A_STEP)?;
            let (numbers, documents): (Vec<_>, Vec<_>) = versions.into_iter().unzip();
            let Some(&latest) = numbers.last() else { return Ok(()) };
            progress(done as usize, last as usize);
            let spans = self.find(writer, model, &documents, &mut |_, _| ())?;
            let store = &locked(writer).store;
            store.atomically(|| {
                let mut versions = numbers.iter().zip(&spans);
                versions.try_for_each(|(&version, found)| store.keep_spans(model, version, found))
            })?;
            done = latest;
        }
    }

    /// The spans of each of `documents`.
    fn find(
        &mut self,
        writer: &Mutex<Writer>,
        model: &str,
        documents: &[Document],
        progress: ReportProgress<'_>,
    ) -> Result<Vec<FoundSpans>> {
        let texts: Vec<_> = documents.iter().map(sentences_for_model).collect();
        let distinct: BTreeMap<_, _> =
            texts.iter().flatten().map(|text| (TextId::of(text), text.as_str())).collect();

        let mut known = FoundSpans::new();
        let mut unread = Vec::new();
        for (id, text) in distinct {
            match locked(writer).store.spans_of(model, id)? {
                Some(spans) => _ = known.insert(id, spans),
                None => unread.push(text),
            }
        }
        for (step, sentences) in unread.chunks(SENTENCES_A_STEP).enumerate() {
            progress(step * SENTENCES_A_STEP, unread.len());
            let spans = self.model(model)?.find(sentences)?;
            known.extend(sentences.iter().map(|text| TextId::of(text)).zip(spans));
        }

        let spans_of = |texts: &Vec<String>| {
            let ids = texts.iter().map(|text| TextId::of(text));
            ids.map(|id| (id, known[&id].clone())).collect()
        };
        Ok(texts.iter().map(spans_of).collect())
    }

    fn model(&mut self, name: &str) -> Result<&NameModel> {
        let model = match self.loaded.take() {
            Some(model) if model.name() == name => model,
            _ => NameModel::load(name)?,
        };
        Ok(self.loaded.insert(model))
    }
}

/// The sentences of `document` that a name model reads. No finder reads a given pair's text.
fn sentences_for_model(document: &Document) -> Vec<String> {
    if document.deleted || document.a.is_some() {
        return Vec::new();
    }
    let mut texts = finder_texts(&document.body());
    texts.retain(|text| NameModel::suits(text));
    texts
}
