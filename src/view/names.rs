//! The names in the documents: how each is written, and where.
//!
//! Invariant: every table here is a sum over editions, superseded ones included.

use bytemuck::{Pod, Zeroable};
use relflow_core::id::{NameId, TextId};
use relflow_core::name_type::NameType;
use relflow_core::table::{Table, TableBuilder, Texts, pack_fields};
use relflow_text::Scan;
use serde::{Deserialize, Serialize};

use crate::records::Edition;

/// One way in which documents name a thing.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct NameUsage {
    /// What the document as a whole calls the thing.
    shown: TextId,
    /// What stands in the text.
    written: TextId,
    name_type: u32,
    is_current: u32,
}

/// A version that a correction of a name may change, with one bit for whether it is a current
/// version that mentions the name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(transparent)]
pub struct FiledVersion(i64);

impl FiledVersion {
    fn new(version: i64, is_counted: bool) -> Self {
        Self(version << 1 | i64::from(is_counted))
    }

    fn version(self) -> i64 {
        self.0 >> 1
    }

    fn is_counted(self) -> bool {
        self.0 & 1 == 1
    }
}

/// The names of a store. A change to them has the same shape, and is added on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names {
    /// For each name, its mentions other than pronouns.
    usages: Table<NameId, NameUsage>,
    /// The texts that `usages` refers to.
    spellings: Texts<TextId>,
    /// For each [key](Scan::keys), the versions that have it.
    filings: Table<NameId, FiledVersion>,
    /// For each spelling that a document used for another name, such as a surname, those names.
    short_forms: Table<NameId, NameId>,
}

pack_fields!(Names { usages, spellings, filings, short_forms; });

impl Names {
    /// Adds a change.
    pub fn add(&mut self, change: &Self) {
        self.usages.add(&change.usages);
        self.spellings.add(&change.spellings);
        self.filings.add(&change.filings);
        self.short_forms.add(&change.short_forms);
    }

    /// Leaves the spellings that nothing refers to in no layer.
    pub fn purge(&mut self) {
        self.spellings.purge();
    }

    /// Whether any version mentions `name`.
    pub fn has(&self, name: NameId) -> bool {
        self.usages.total(name) > 0
    }

    /// Calls `each` with every name and its number of mentions in the current documents.
    pub fn for_each(&self, mut each: impl FnMut(NameId, u64)) {
        self.usages.for_each(|name, usages, counts| {
            let current = usages.iter().zip(counts).filter(|(usage, _)| usage.is_current == 1);
            each(name, current.map(|(_, &count)| count as u64).sum());
        });
    }

    /// How answers show `name`: as most of its mentions do.
    pub fn spelling(&self, name: NameId) -> &str {
        let shown = self.tally(name, |usage| self.spellings.get(usage.shown));
        shown.first().copied().unwrap_or_default()
    }

    /// Every way in which `name` is written, the commonest first.
    pub fn written(&self, name: NameId) -> Vec<&str> {
        self.tally(name, |usage| self.spellings.get(usage.written))
    }

    /// The type that most mentions of `name` have.
    pub fn name_type(&self, name: NameId) -> NameType {
        let types = self.tally(name, |usage| NameType::ALL[usage.name_type as usize]);
        types.first().copied().unwrap_or(NameType::Other)
    }

    /// The values of `aspect` among the usages of `name`, the commonest first. Superseded versions
    /// count only if no current one has the name, so that history leaves today's answers alone.
    fn tally<T: Copy + Ord>(&self, name: NameId, aspect: impl Fn(&NameUsage) -> T) -> Vec<T> {
        let mut usages = self.usages.row(name);
        if usages.iter().any(|(usage, _)| usage.is_current == 1) {
            usages.retain(|(usage, _)| usage.is_current == 1);
        }
        let mut values: Vec<_> =
            usages.iter().map(|(usage, count)| (aspect(usage), *count)).collect();
        values.sort_unstable();
        let mut totals: Vec<_> = values
            .chunk_by(|(one, _), (other, _)| one == other)
            .map(|same| (-same.iter().map(|(_, count)| count).sum::<i32>(), same[0].0))
            .collect();
        totals.sort_unstable();
        totals.into_iter().map(|(_, value)| value).collect()
    }

    /// How many current documents mention `name`.
    pub fn documents(&self, name: NameId) -> usize {
        self.filings.with_row(name, |filings, _| {
            filings.iter().filter(|filing| filing.is_counted()).count()
        })
    }

    /// The versions that have any of `keys`, in order of arrival.
    pub fn versions(&self, keys: &[NameId]) -> Vec<i64> {
        let filings = keys.iter().flat_map(|&key| self.filings.row(key));
        let mut versions: Vec<_> = filings.map(|(filing, _)| filing.version()).collect();
        versions.sort_unstable();
        versions.dedup();
        versions
    }

    /// The other names for which documents have used the spelling with this folded key.
    pub fn full_names(&self, short_form: NameId) -> Vec<NameId> {
        self.short_forms.with_row(short_form, |names, _| names.to_vec())
    }
}

/// A change to the [`Names`] in the making.
#[derive(Default)]
pub struct NamesBuilder {
    usages: TableBuilder<NameId, NameUsage>,
    /// How many references each spelling gains. A tick names few things many times.
    spellings: rustc_hash::FxHashMap<TextId, (String, i32)>,
    filings: TableBuilder<NameId, FiledVersion>,
    short_forms: TableBuilder<NameId, NameId>,
    keys: Vec<NameId>,
}

impl NamesBuilder {
    /// Notes the names of an edition that comes or goes.
    pub fn add(&mut self, edition: &Edition, scan: &Scan, sign: i32) {
        let is_current = edition.validity.is_current();
        for mention in scan.mentions.iter().filter(|mention| !mention.is_pronoun) {
            let [start, end] = mention.span.map(|offset| offset as usize);
            let usage = NameUsage {
                shown: self.refer_to(&mention.name.spelling, sign),
                written: self.refer_to(&edition.body[start..end], sign),
                name_type: mention.name_type as u32,
                is_current: is_current.into(),
            };
            self.usages.push(mention.name.id, usage, sign);
            if mention.written != mention.name.id {
                self.short_forms.push(mention.written, mention.name.id, sign);
            }
        }

        let mut named: Vec<_> = scan.mentions.iter().map(|mention| mention.name.id).collect();
        named.sort_unstable();
        self.keys.clear();
        self.keys.extend(scan.keys());
        self.keys.sort_unstable();
        self.keys.dedup();
        for &key in &self.keys {
            let is_counted = is_current && named.binary_search(&key).is_ok();
            self.filings.push(key, FiledVersion::new(edition.version, is_counted), sign);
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
        }
    }
}
