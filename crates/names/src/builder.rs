//! Turns the scans of documents into a change to the names.

use relflow_core::id::{NameId, TextId};
use relflow_core::table::{TableBuilder, Texts};
use relflow_core::validity::Validity;
use relflow_text::{Form, LegalFamily, Scan};
use rustc_hash::FxHashMap;

use crate::counting::distinct;
use crate::names::Names;
use crate::usage::{Filing, Setting, Tie, Usage};

/// A change to the [`Names`] in the making.
#[derive(Default)]
pub struct NamesBuilder {
    usages: TableBuilder<NameId, Usage>,
    /// How many references each spelling gains. A tick names few things many times.
    spellings: FxHashMap<TextId, (String, i32)>,
    filings: TableBuilder<NameId, Filing>,
    short_forms: TableBuilder<NameId, Tie>,
    tickers: TableBuilder<NameId, Tie>,
}

impl NamesBuilder {
    /// Notes the names in the `scan` of one `version` of a document, which comes or goes.
    pub fn add(&mut self, version: i64, validity: Validity, body: &str, scan: &Scan, sign: i32) {
        let setting = |family| Setting::new(validity.year(), family, validity.is_current());
        // Each of these counts once in a document.
        let mut short_forms = Vec::new();
        let mut tickers = Vec::new();
        let mut families = FxHashMap::default();
        for mention in scan.mentions.iter().filter(|mention| !mention.form.is_anaphor()) {
            let name = mention.name.id;
            let [start, end] = mention.span.map(|offset| offset as usize);
            let texts = [&*mention.name.spelling, &body[start..end]];
            let texts = texts.map(|text| self.refer_to(text, sign));
            self.usages.push(name, Usage::new(texts, setting(mention.family), mention), sign);
            families.entry(name).or_insert(mention.family);
            if mention.written != name && mention.form == Form::Name {
                short_forms.push((mention.written, name));
            }
            tickers.extend(mention.ticker.as_deref().map(|symbol| (name, symbol, mention.family)));
        }
        for (written, name) in distinct(short_forms) {
            self.short_forms.push(written, Tie::new(name.0, setting(LegalFamily::Unknown)), sign);
        }
        for (name, symbol, family) in distinct(tickers) {
            let symbol = self.refer_to(symbol, sign);
            self.tickers.push(name, Tie::new(symbol.0, setting(family)), sign);
        }
        for key in distinct(scan.keys().collect()) {
            let uncounted = Setting::new(0, LegalFamily::Unknown, false);
            let setting = families.get(&key).map_or(uncounted, |&family| setting(family));
            self.filings.push(key, Filing { version: version as u32, setting }, sign);
        }
    }

    fn refer_to(&mut self, spelling: &str, sign: i32) -> TextId {
        let id = TextId::of(spelling);
        let (_, references) = self.spellings.entry(id).or_insert_with(|| (spelling.into(), 0));
        *references += sign;
        id
    }

    /// The finished change.
    pub fn finish(mut self) -> Names {
        let spellings = self.spellings.into_iter().map(|(id, (text, count))| (id, text, count));
        Names {
            usages: self.usages.finish(),
            spellings: Texts::of(spellings.collect()),
            filings: self.filings.finish(),
            short_forms: self.short_forms.finish(),
            tickers: self.tickers.finish(),
            ..Names::default()
        }
    }
}
