//! The names in the documents: how each is written, and where.
//!
//! Invariant: every table is a sum over editions, superseded ones included, under local names. The
//! joins are applied on reading, so a change to them rewrites nothing here.

use std::collections::BTreeMap;
use std::sync::Arc;

use relflow_core::id::{NameId, TextId};
use relflow_core::name_type::NameType;
use relflow_core::table::{Table, Texts, Value, pack_fields};
use relflow_text::{Country, LegalFamily};
use serde::{Deserialize, Serialize};

use crate::counting::{commonest_first, distinct};
use crate::findings::Reason;
use crate::joins::Joins;
use crate::usage::{Filing, Setting, Tie, Usage};

/// A name's further ticker is listed if it has one in this many of the documents of its commonest.
const TICKER_RARITY: i32 = 5;

/// The names of a store. A change to them has the same shape, and is added on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names {
    /// For each local name, its mentions other than anaphors.
    pub(crate) usages: Table<NameId, Usage>,
    /// The texts that `usages` and `tickers` refer to.
    pub(crate) spellings: Texts<TextId>,
    /// For each [key](relflow_text::Scan::keys), the versions that have it.
    pub(crate) filings: Table<NameId, Filing>,
    /// For each spelling that a document used for another name, such as a surname, those names.
    pub(crate) short_forms: Table<NameId, Tie>,
    /// For each local name, the symbols that follow it.
    pub(crate) tickers: Table<NameId, Tie>,
    /// Which local names are one thing. It is set, and no part of a change.
    pub joins: Arc<Joins>,
}

pack_fields!(Names { usages, spellings, filings, short_forms, tickers; joins });

impl Names {
    /// Adds a change.
    pub fn add(&mut self, change: &Self) {
        self.usages.add(&change.usages);
        self.spellings.add(&change.spellings);
        self.filings.add(&change.filings);
        self.short_forms.add(&change.short_forms);
        self.tickers.add(&change.tickers);
    }

    /// Leaves the spellings that nothing refers to in no layer.
    pub fn purge(&mut self) {
        self.spellings.purge();
    }

    /// The entries of `table` that count for `name`, each with its local name and its count.
    fn entries<V: Value>(
        &self,
        table: &Table<NameId, V>,
        name: NameId,
        setting: fn(&V) -> Setting,
    ) -> Vec<(NameId, V, i32)> {
        let row = |id| table.row(id).into_iter().map(move |(value, count)| (id, value, count));
        let all = self.joins.local_ids(name).flat_map(row);
        all.filter(|(id, value, _)| self.joins.name_of(setting(value).local_name(*id)) == name)
            .collect()
    }

    /// The usages of `name`. Superseded versions count only if no current one has the name, so that
    /// history leaves today's answers alone.
    fn usages(&self, name: NameId) -> Vec<(NameId, Usage, i32)> {
        let mut usages = self.entries(&self.usages, name, |usage| usage.setting);
        if usages.iter().any(|(_, usage, _)| usage.setting.is_current()) {
            usages.retain(|(_, usage, _)| usage.setting.is_current());
        }
        usages
    }

    /// Whether any version mentions `name`.
    pub fn has(&self, name: NameId) -> bool {
        !self.usages(name).is_empty()
    }

    /// Calls `each` with every name and its number of mentions in the current documents.
    pub fn for_each(&self, mut each: impl FnMut(NameId, u64)) {
        let mut joined = BTreeMap::<NameId, u64>::new();
        self.usages.for_each(|id, usages, counts| {
            let current = |(usage, &count): (&Usage, &i32)| {
                u64::from(usage.setting.is_current()) * u64::from(count.unsigned_abs())
            };
            if !self.joins.concerns(id) {
                return each(id, usages.iter().zip(counts).map(current).sum());
            }
            for entry @ (usage, _) in usages.iter().zip(counts) {
                *joined.entry(self.joins.name_of(usage.setting.local_name(id))).or_default() +=
                    current(entry);
            }
        });
        joined.into_iter().for_each(|(name, mentions)| each(name, mentions));
    }

    /// How answers show `name`: as most of the mentions do that have it as their own local name.
    pub fn spelling(&self, name: NameId) -> &str {
        let mut usages = self.usages(name);
        let is_own = |(id, ..): &(NameId, Usage, i32)| *id == name;
        let is_namesake = |(id, usage, _): &(NameId, Usage, i32)| {
            usage.setting.family().apart(*id) == name
                && LegalFamily::of(self.spellings.get(usage.written)) != LegalFamily::Unknown
        };
        // Only its legal form tells a namesake apart.
        let shows_form = usages.iter().any(is_namesake);
        if shows_form {
            usages.retain(is_namesake);
        } else if usages.iter().any(is_own) {
            usages.retain(is_own);
        }
        let text = |usage: Usage| if shows_form { usage.written } else { usage.shown };
        let shown =
            usages.iter().map(|&(_, usage, count)| (self.spellings.get(text(usage)), count));
        commonest_first(shown).first().map_or("", |(spelling, _)| spelling)
    }

    /// Every way in which `name` is written, the commonest first.
    pub fn written(&self, name: NameId) -> Vec<&str> {
        let usages = self.usages(name).into_iter();
        let written = usages.map(|(_, usage, count)| (self.spellings.get(usage.written), count));
        commonest_first(written).into_iter().map(|(spelling, _)| spelling).collect()
    }

    /// The other local names that the store has joined to `name`, the commonest first.
    pub fn joined(&self, name: NameId) -> Vec<(&str, Reason)> {
        let usages = self.usages(name).into_iter();
        let by_id = commonest_first(usages.map(|(id, _, count)| (id, count)));
        let wholly =
            by_id.into_iter().filter_map(|(id, _)| Some((id, self.joins.reason(id, name)?)));
        let mut joined: Vec<(&str, Reason)> = Vec::new();
        for (id, reason) in wholly.chain(self.joins.partly_joined(name)) {
            let spelling = self.local_spelling(id);
            if spelling != self.spelling(name) && joined.iter().all(|(known, _)| *known != spelling)
            {
                joined.push((spelling, reason));
            }
        }
        joined
    }

    /// How most of the documents that have the local name `id` show it.
    pub fn local_spelling(&self, id: NameId) -> &str {
        let usages = self.usages.row(id).into_iter();
        let shown = usages.map(|(usage, count)| {
            (self.spellings.get(usage.shown), count * i32::from(usage.setting.is_current()))
        });
        commonest_first(shown).first().map_or("", |(spelling, _)| spelling)
    }

    /// The type of `name`: that of the last refit, or else that of most of its mentions.
    pub fn name_type(&self, name: NameId) -> NameType {
        self.joins.name_type(name).unwrap_or_else(|| {
            let usages = self.usages(name).into_iter();
            let types = commonest_first(usages.map(|(_, usage, count)| (usage.name_type(), count)));
            types.first().map_or(NameType::Other, |&(name_type, _)| name_type)
        })
    }

    /// The tickers that the current documents give `name`, or its code if it is a country.
    pub fn identifiers(&self, name: NameId) -> Vec<&str> {
        let code = self.joins.local_ids(name).find_map(|id| Country::named(id)?.code);
        if let Some(code) = code.filter(|_| self.name_type(name) == NameType::Place) {
            return vec![code];
        }
        let ties = self.entries(&self.tickers, name, |tie| tie.setting).into_iter();
        let current = ties.filter(|(_, tie, _)| tie.setting.is_current());
        let tickers = commonest_first(current.map(|(_, tie, count)| (self.symbol(tie), count)));
        let is_usual = |(_, count): &&(&str, i32)| TICKER_RARITY * count >= tickers[0].1;
        tickers.iter().filter(is_usual).map(|(symbol, _)| *symbol).collect()
    }

    pub(crate) fn symbol(&self, ticker: Tie) -> &str {
        self.spellings.get(TextId(ticker.id))
    }

    /// How many current documents mention `name`.
    pub fn documents(&self, name: NameId) -> usize {
        self.current_versions(name).len()
    }

    /// Their versions, in order of arrival.
    pub fn current_versions(&self, name: NameId) -> Vec<i64> {
        let filings = self.entries(&self.filings, name, |filing| filing.setting).into_iter();
        let counted = filings.filter(|(_, filing, _)| filing.setting.is_current());
        distinct(counted.map(|(_, filing, _)| filing.version.into()).collect())
    }

    /// The versions that have any of `keys`, in order of arrival.
    pub fn versions(&self, keys: &[NameId]) -> Vec<i64> {
        let filings = keys.iter().flat_map(|&key| self.filings.row(key));
        distinct(filings.map(|(filing, _)| filing.version.into()).collect())
    }

    /// The other names for which current documents use the spelling with this folded key, or to which
    /// the store has joined it at some time.
    pub fn full_names(&self, short_form: NameId) -> Vec<NameId> {
        let ties = self.short_forms.row(short_form).into_iter();
        let ties = ties.filter(|(tie, _)| tie.setting.is_current());
        let in_documents =
            ties.map(|(tie, _)| self.joins.name_of(tie.setting.local_name(NameId(tie.id))));
        distinct(in_documents.chain(self.joins.names_for(short_form)).collect())
    }
}
