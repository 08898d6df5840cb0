//! What drift has detected on each link, in tables that a checkpoint can hold.
//!
//! Invariant: a row holds all that ranking and filtering need, so listing findings reads no history.

use std::sync::{Arc, Mutex};

use bytemuck::{Pod, Zeroable};
use relflow_core::id::PairId;
use relflow_core::table::{Pack, Packer, Table, TableBuilder, Unpacker};
use relflow_core::time::Time;
use relflow_drift::{Basis, Direction, DriftKind, Event, Mark, SOURCES, sources};
use relflow_text::Statement;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::platform::locked;

const KINDS: [DriftKind; 4] =
    [DriftKind::Changed, DriftKind::Appeared, DriftKind::Withdrawn, DriftKind::Surge];
const DIRECTIONS: [Option<Direction>; 3] = [None, Some(Direction::Worse), Some(Direction::Better)];

/// An [`Event`] without its evidence, as plain numbers.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
pub struct Summary {
    /// Its place among the events of its link.
    number: u32,
    /// The pages that it rests on, or 0 if it rests on a test.
    pages: u32,
    /// The likeliest, the earliest and the latest time.
    times: [i64; 3],
    p_bits: u64,
    score_bits: u64,
    sources: [u32; SOURCES],
    source_count: u32,
    kind: u16,
    direction: u16,
}

impl Summary {
    fn new(number: usize, event: &Event, statements: &[Statement]) -> Self {
        let Mark { kind, time, earliest, latest } = event.mark;
        let cited = sources(event, statements);
        let mut summary = Self {
            number: number as u32,
            times: [time.0, earliest.0, latest.0],
            score_bits: event.score.to_bits(),
            source_count: cited.len() as u32,
            kind: place(&KINDS, kind),
            direction: place(&DIRECTIONS, event.direction),
            ..Self::zeroed()
        };
        summary.sources[..cited.len()].copy_from_slice(&cited);
        match event.basis {
            Basis::Test(p) => summary.p_bits = p.to_bits(),
            Basis::Pages(pages) => summary.pages = pages as u32,
        }
        summary
    }

    /// What happened, and when.
    pub fn mark(&self) -> Mark {
        let [time, earliest, latest] = self.times.map(Time);
        Mark { kind: KINDS[usize::from(self.kind)], time, earliest, latest }
    }

    /// Its rank among findings.
    pub fn score(&self) -> f64 {
        f64::from_bits(self.score_bits)
    }

    /// Which way things went.
    pub fn direction(&self) -> Option<Direction> {
        DIRECTIONS[usize::from(self.direction)]
    }

    /// Its [`sources`].
    pub fn sources(&self) -> &[u32] {
        &self.sources[..self.source_count as usize]
    }

    fn basis(&self) -> Basis {
        match self.pages {
            0 => Basis::Test(f64::from_bits(self.p_bits)),
            pages => Basis::Pages(pages as usize),
        }
    }
}

fn place<T: PartialEq>(all: &[T], one: T) -> u16 {
    all.iter().position(|listed| *listed == one).expect("every value is listed") as u16
}

/// A statement that is evidence for an event.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(C)]
struct Citation {
    /// Twice the event's number, and one more if the statement comes after it.
    side: u32,
    /// The statement's place in the link's history.
    statement: u32,
}

/// The events of one link.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Detected {
    /// By time.
    pub summaries: Vec<Summary>,
    citations: Vec<Citation>,
}

impl Detected {
    /// The `events` that were found in `statements`.
    pub fn new(events: &[Event], statements: &[Statement]) -> Self {
        let mut detected = Self::default();
        for (number, event) in events.iter().enumerate() {
            detected.summaries.push(Summary::new(number, event, statements));
            for (side, places) in (2 * number as u32..).zip([&event.before, &event.after]) {
                let citations = places.iter().map(|&at| Citation { side, statement: at as u32 });
                detected.citations.extend(citations);
            }
        }
        detected.citations.sort_unstable();
        detected.citations.dedup();
        detected
    }

    /// The whole event that one of its `summary` stands for.
    pub fn event(&self, summary: &Summary) -> Event {
        let cited = |side: u32| {
            let of_side = self.citations.iter().filter(|citation| citation.side == side);
            of_side.map(|citation| citation.statement as usize).collect()
        };
        Event {
            mark: summary.mark(),
            basis: summary.basis(),
            score: summary.score(),
            direction: summary.direction(),
            before: cited(2 * summary.number),
            after: cited(2 * summary.number + 1),
        }
    }
}

/// The events of a link that has changed since the refit, with the number of changes that they reflect.
struct Retested {
    changes: i32,
    detected: Arc<Detected>,
}

/// The events of all links at one refit, and of those that have been tested again since.
#[derive(Default)]
pub struct Kept {
    /// The sensitivity that they were found at.
    pub sensitivity: f64,
    /// Each link's events at the refit.
    pub summaries: Table<PairId, Summary>,
    citations: Table<PairId, Citation>,
    retested: Mutex<FxHashMap<PairId, Retested>>,
}

impl Kept {
    /// Keeps what was detected on `links` at this `sensitivity`.
    pub fn new(sensitivity: f64, links: Vec<(PairId, Detected)>) -> Self {
        let mut summaries = TableBuilder::default();
        let mut citations = TableBuilder::default();
        for (link, detected) in links {
            for summary in detected.summaries {
                summaries.push(link, summary, 1);
            }
            for citation in detected.citations {
                citations.push(link, citation, 1);
            }
        }
        Self {
            sensitivity,
            summaries: summaries.finish(),
            citations: citations.finish(),
            retested: Mutex::default(),
        }
    }

    /// The events of `link` at the refit.
    pub fn at_refit(&self, link: PairId) -> Detected {
        Detected {
            summaries: self.summaries.with_row(link, |row, _| row.to_vec()),
            citations: self.citations.with_row(link, |row, _| row.to_vec()),
        }
    }

    /// The events of `link` after a number of `changes` since the refit. Only the first who asks for
    /// them has to `detect` them.
    pub fn after(
        &self,
        link: PairId,
        changes: i32,
        detect: impl FnOnce() -> Detected,
    ) -> Arc<Detected> {
        if let Some(known) =
            locked(&self.retested).get(&link).filter(|retested| retested.changes == changes)
        {
            return known.detected.clone();
        }
        let detected = Arc::new(detect());
        locked(&self.retested).insert(link, Retested { changes, detected: detected.clone() });
        detected
    }
}

impl Pack for Kept {
    fn pack(&self, packer: &mut Packer) -> std::io::Result<()> {
        packer.value(&self.sensitivity)?;
        self.summaries.pack(packer)?;
        self.citations.pack(packer)
    }

    fn unpack(unpacker: &mut Unpacker<'_>) -> Option<Self> {
        Some(Self {
            sensitivity: unpacker.value()?,
            summaries: unpacker.read()?,
            citations: unpacker.read()?,
            retested: Mutex::default(),
        })
    }
}
