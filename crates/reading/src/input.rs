//! A marked sentence as the network's input: a position for each word piece, and one for each mention.
//!
//! The training script gets its input from here too, so the two cannot differ.

use std::ops::Range;

use relflow_core::name_type::NameType;
use relflow_text::{Kind, MarkedSentence, Reference, Tokens};
use serde::Serialize;

use crate::parallel::ParallelLists;
use crate::vocabulary::{self, END, PIECES_OF_WORD, Piece, START};

/// The most pieces that stand for a name.
const PIECES_OF_NAME: usize = 8;

/// The most positions that are read at once, and how many of them lead up to the first name.
const WINDOW: usize = 126;
const LEAD: usize = 24;

/// What stands at a position. The network has an embedding for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "i32")]
pub enum Role {
    /// A piece of a word in lower case, a number or a mark.
    Plain,
    /// A piece of a word with a capital.
    Capitalised,
    /// A mention.
    Mention(Reference),
}

impl From<Role> for i32 {
    fn from(role: Role) -> Self {
        match role {
            Role::Plain => 0,
            Role::Capitalised => 1,
            Role::Mention(Reference::Name(Some(NameType::Person))) => 2,
            Role::Mention(Reference::Name(Some(NameType::Organisation))) => 3,
            Role::Mention(Reference::Name(Some(NameType::Place))) => 4,
            Role::Mention(Reference::Name(Some(NameType::Other))) => 5,
            Role::Mention(Reference::Name(None)) => 6,
            Role::Mention(Reference::Pronoun | Reference::Title) => 7,
            Role::Mention(Reference::Adjective) => 8,
        }
    }
}

/// One position of the input.
#[derive(Clone, Debug, Serialize)]
pub struct Position {
    /// The pieces whose mean embedding stands here.
    pub pieces: Vec<Piece>,
    /// What they are.
    pub role: Role,
    /// For a mention, its [thing](relflow_text::Mark::thing).
    pub thing: Option<usize>,
    /// The bytes of the sentence that it stands for.
    pub span: Range<usize>,
}

impl Position {
    fn edge(piece: Piece) -> Self {
        Self { pieces: vec![piece], role: Role::Plain, thing: None, span: 0..0 }
    }
}

/// A stretch of a sentence, and the pairs that are read in it.
#[derive(Clone, Debug, Serialize)]
pub struct Window {
    /// Its positions, between one that opens and one that closes it.
    pub positions: Vec<Position>,
    /// The slot of each of those pairs, with the places of its two mentions.
    pub pairs: Vec<(usize, [usize; 2])>,
}

/// The windows in which `sentence` is read: one, unless it is very long or has parallel lists. A pair
/// whose names are further apart than a window, or that those lists keep apart, is in none.
pub fn windows(sentence: &MarkedSentence) -> Vec<Window> {
    let (positions, places) = positions(sentence);
    let pairs = sentence.pairs.iter().map(|marks| marks.map(|mark| places[mark]));
    let mut unread: Vec<_> = pairs.enumerate().collect();
    let written = |one: &Position| (&sentence.text[one.span.clone()], one.thing.is_some());
    let Some(lists) = ParallelLists::of(&positions.iter().map(written).collect::<Vec<_>>()) else {
        return windows_of(&positions, unread);
    };
    let read = |kept: Vec<usize>| {
        let own = unread.extract_if(.., |(_, places)| places.iter().all(|at| kept.contains(at)));
        let moved = own.map(|(slot, places)| {
            (slot, places.map(|at| kept.partition_point(|&other| other < at)))
        });
        let pairs = moved.collect();
        windows_of(&kept.iter().map(|&at| positions[at].clone()).collect::<Vec<_>>(), pairs)
    };
    lists.readings(positions.len()).flat_map(read).collect()
}

/// The windows over `positions` for the pairs that are `unread`, each with its slot.
fn windows_of(positions: &[Position], mut unread: Vec<(usize, [usize; 2])>) -> Vec<Window> {
    unread.retain(|(_, [x, y])| x.abs_diff(*y) < WINDOW - LEAD);
    let mut windows = Vec::new();
    while let Some(first) = unread.iter().flat_map(|(_, places)| *places).min() {
        let end = positions.len().min(first.saturating_sub(LEAD) + WINDOW);
        let stretch = end.saturating_sub(WINDOW)..end;
        let within =
            unread.extract_if(.., |(_, places)| places.iter().all(|place| stretch.contains(place)));
        windows.push(Window {
            pairs: within
                .map(|(slot, places)| (slot, places.map(|place| 1 + place - stretch.start)))
                .collect(),
            positions: [&[Position::edge(START)], &positions[stretch], &[Position::edge(END)]]
                .concat(),
        });
    }
    windows
}

/// The positions of the whole sentence, and the place of each mark among them.
fn positions(sentence: &MarkedSentence) -> (Vec<Position>, Vec<usize>) {
    let tokens = Tokens::of(&sentence.text);
    let token_at = |byte: usize| tokens.partition_point(|token| token.source.end <= byte);
    let mut positions = Vec::new();
    let mut places = Vec::new();
    let mut done = 0;
    for mark in &sentence.marks {
        let name = token_at(mark.span.start)..token_at(mark.span.end);
        let is_title = mark.reference == Reference::Title;
        let words_end = if is_title { name.end } else { name.start };
        positions.extend((done..words_end).flat_map(|at| word(&tokens, at)));
        places.push(positions.len());
        let words = name.filter(|&at| !tokens.is(at, Kind::Mark)).map(|at| tokens.text(at));
        // A title is read as if it went on to say where it is held.
        let words = words.map(|word| if is_title { "there" } else { word });
        let pieces = words.flat_map(|word| vocabulary::pieces(word, PIECES_OF_WORD));
        positions.push(Position {
            pieces: pieces.take(PIECES_OF_NAME).collect(),
            role: Role::Mention(mark.reference),
            thing: Some(mark.thing),
            span: mark.span.clone(),
        });
        done = token_at(mark.end);
    }
    positions.extend((done..tokens.len()).flat_map(|at| word(&tokens, at)));
    (positions, places)
}

/// The positions of the token at `at`, which is no mention.
fn word(tokens: &Tokens, at: usize) -> impl Iterator<Item = Position> {
    let role = if tokens.is_capitalised(at) { Role::Capitalised } else { Role::Plain };
    // The later digits of a number change no fact.
    let most = if tokens.is(at, Kind::Number) { 1 } else { PIECES_OF_WORD };
    let pieces = vocabulary::pieces(tokens.text(at), most).into_iter();
    pieces.map(move |piece| Position {
        pieces: vec![piece],
        role,
        thing: None,
        span: tokens[at].source.clone(),
    })
}
