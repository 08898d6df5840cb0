//! What the current documents show of one local name.

use relflow_core::id::NameId;
use relflow_core::name_type::NameType;
use relflow_text::LegalFamily;

use crate::counting::{commonest_first, distinct};
use crate::names::Names;
use crate::usage::{Filing, Usage};

/// A mention with a legal form, a ticker and a fact each count as this many mentions for a type.
pub const SURE_VOTES: i32 = 4;

/// A common word needs this many documents, since few tell little.
const FEWEST_FOR_COMMON: usize = 5;
const FEWEST_FOR_ARTICLES: usize = 20;

/// The counts of a local name.
pub struct Profile<'a> {
    pub id: NameId,
    pub spelling: &'a str,
    /// Its mentions of each type.
    pub types: [i32; 4],
    /// The weight of the further evidence for each type.
    pub votes: [i32; 4],
    /// Its documents, in ascending order.
    pub filings: Vec<Filing>,
    /// Its commonest ticker.
    pub ticker: Option<&'a str>,
    /// How many documents give it any.
    ticker_documents: usize,
    /// How many of its mentions follow "a", and how many have common words.
    indefinite: i32,
    common: i32,
}

impl<'a> Profile<'a> {
    /// That of each name in the current documents, in ascending order of identifier.
    pub fn all(names: &'a Names) -> Vec<Self> {
        let mut all = Vec::new();
        names.usages.for_each(|id, usages, counts| {
            let current = usages.iter().zip(counts).filter(|(usage, _)| usage.setting.is_current());
            all.extend(Self::of(names, id, current.map(|(usage, &count)| (usage, count))));
        });
        all.sort_unstable_by_key(|profile| profile.id);
        all
    }

    fn of<'u>(
        names: &'a Names,
        id: NameId,
        usages: impl Iterator<Item = (&'u Usage, i32)> + Clone,
    ) -> Option<Self> {
        let shown = usages.clone().map(|(usage, count)| (names.spellings.get(usage.shown), count));
        let filings = names.filings.row(id).into_iter().map(|(filing, _)| filing);
        let tickers = names.tickers.row(id).into_iter().filter(|(tie, _)| tie.setting.is_current());
        let tickers = commonest_first(tickers.map(|(tie, count)| (names.symbol(tie), count)));
        let mut profile = Self {
            id,
            spelling: commonest_first(shown).first()?.0,
            types: [0; 4],
            votes: [0; 4],
            filings: filings.filter(|filing| filing.setting.is_current()).collect(),
            ticker: tickers.first().map(|&(symbol, _)| symbol),
            ticker_documents: tickers.iter().map(|&(_, count)| count as usize).sum(),
            indefinite: 0,
            common: 0,
        };
        for (usage, count) in usages {
            profile.types[usage.name_type() as usize] += count;
            profile.indefinite += count * i32::from(usage.is_indefinite & usage.is_name);
            profile.common += count * i32::from(usage.has_common_words & usage.is_name);
        }
        // A ticker beside few of its mentions is that of its parent, or a slip.
        profile.ticker.take_if(|_| 20 * profile.ticker_documents < profile.filings.len());
        profile.votes[NameType::Organisation as usize] = SURE_VOTES * profile.formal() as i32;
        Some(profile)
    }

    /// How many documents give it a legal form of `family`.
    pub fn documents_in(&self, family: LegalFamily) -> usize {
        self.filings.iter().filter(|filing| filing.setting.family() == family).count()
    }

    /// How many give it any legal form.
    pub fn incorporated(&self) -> usize {
        self.filings.len() - self.documents_in(LegalFamily::Unknown)
    }

    /// About how many show it to be a company, by a legal form or a ticker.
    fn formal(&self) -> usize {
        self.incorporated().max(self.ticker_documents)
    }

    /// Whether it is used as a common word is, and hardly ever as a company's name.
    pub fn seems_common(&self) -> bool {
        let mentions: i32 = self.types.iter().sum();
        let documents = self.filings.len();
        // A product is counted too: "an Ormphone".
        let is_product = likeliest(|at| self.types[at]) == NameType::Other;
        let indefinite =
            if documents < FEWEST_FOR_ARTICLES || is_product { 0 } else { self.indefinite };
        documents >= FEWEST_FOR_COMMON
            && 50 * self.formal() < documents
            && 10 * indefinite + 2 * self.common > mentions
    }

    /// Whether it is in a document of about that `year`. An undated one is of any.
    pub fn is_around(&self, year: i16) -> bool {
        let is_near = |own: i16| own.abs_diff(year) <= 1 || own == 0 || year == 0;
        self.filings.iter().any(|filing| is_near(filing.setting.year))
    }

    /// The years of its documents, in ascending order.
    pub fn years(&self) -> Vec<i16> {
        distinct(self.filings.iter().map(|filing| filing.setting.year).collect())
    }

    /// Whether it is in the document that has this `version`.
    pub fn is_in(&self, version: u32) -> bool {
        self.filings.binary_search_by_key(&version, |filing| filing.version).is_ok()
    }
}

/// The type with the most `votes`, or the first of those.
pub fn likeliest(votes: impl Fn(usize) -> i32) -> NameType {
    NameType::ALL
        .into_iter()
        .rev()
        .max_by_key(|&one| votes(one as usize))
        .unwrap_or(NameType::Other)
}
