//! What a query gives back, in a form that every face can write and that can be sent.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Result;

/// Whom an answer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    /// Programs, which get rows.
    Json,
    /// People, who get blocks.
    Text,
}

/// A part of an answer for people.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Block {
    /// Lines that are written as they are, so users' text in them must be escaped already.
    Text(String),
    /// A table, which the face lays out.
    Table {
        /// The columns' titles, which may all be empty.
        header: Vec<String>,
        /// The cells.
        rows: Vec<Vec<String>>,
    },
}

impl Block {
    /// An empty line.
    pub const GAP: Self = Self::Text(String::new());

    /// A table under `header`, or the text `otherwise` if there are no rows.
    pub fn table<const N: usize>(
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
        otherwise: &str,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().map(Vec::from).collect();
        if rows.is_empty() {
            return Self::Text(otherwise.into());
        }
        Self::Table { header: header.map(String::from).into(), rows }
    }

    /// Names on the left and their values on the right.
    pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        Self::table(["", ""], fields.into_iter().map(|(name, value)| [name.into(), value]), "")
    }
}

/// A part of an answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Piece {
    /// A row, in the JSON format.
    Row(Value),
    /// A block, in the text format.
    Block(Block),
    /// Something that the user should know, and that is no result.
    Note(String),
    /// How many rows there are in all, of which the answer has a page.
    Total(usize),
    /// Part of a file that is not text.
    Bytes(Vec<u8>),
    /// How far a long answer has got.
    Progress {
        /// What is being done.
        doing: String,
        /// How many steps are done.
        done: usize,
        /// How many there are.
        all: usize,
    },
}

impl Piece {
    /// The row that it is, if it is one.
    pub fn into_row(self) -> Option<Value> {
        match self {
            Self::Row(row) => Some(row),
            _ => None,
        }
    }
}

/// Where a query puts its answer, whose rows are `R`.
pub struct Answer<'a, R> {
    format: Format,
    write: &'a mut dyn FnMut(Piece) -> Result<()>,
    row: PhantomData<R>,
}

impl<'a, R: Serialize> Answer<'a, R> {
    /// An answer that hands each piece to `write`.
    pub fn new(format: Format, write: &'a mut dyn FnMut(Piece) -> Result<()>) -> Self {
        Self { format, write, row: PhantomData }
    }

    /// Whom it is for.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Gives `rows` to a program, or what `show` makes of them to a person.
    pub fn give<B: IntoIterator<Item = Block>>(
        &mut self,
        rows: &[R],
        show: impl FnOnce(&[R]) -> B,
    ) -> Result<()> {
        match self.format {
            Format::Json => rows.iter().try_for_each(|row| self.row(row)),
            Format::Text => show(rows).into_iter().try_for_each(|block| self.block(block)),
        }
    }

    /// Gives `rows` to a program, or to a person a [table](Block::table) of their `cells`.
    pub fn give_table<const N: usize>(
        &mut self,
        rows: &[R],
        header: [&str; N],
        cells: impl Fn(&R) -> [String; N],
        otherwise: &str,
    ) -> Result<()> {
        self.give(rows, |rows| [Block::table(header, rows.iter().map(cells), otherwise)])
    }

    /// Gives one row, whatever the format.
    pub fn row(&mut self, row: &R) -> Result<()> {
        (self.write)(Piece::Row(serde_json::json!(row)))
    }

    /// Gives one block, whatever the format.
    pub fn block(&mut self, block: Block) -> Result<()> {
        (self.write)(Piece::Block(block))
    }

    /// Tells how many rows there are in all.
    pub fn total(&mut self, rows: usize) -> Result<()> {
        (self.write)(Piece::Total(rows))
    }

    /// Gives bytes that are not text.
    pub fn bytes(&mut self, bytes: Vec<u8>) -> Result<()> {
        (self.write)(Piece::Bytes(bytes))
    }

    /// Tells how many of all steps of `doing` are done.
    pub fn progress(&mut self, doing: &str, done: usize, all: usize) -> Result<()> {
        (self.write)(Piece::Progress { doing: doing.into(), done, all })
    }

    /// Tells the user something beside the result.
    pub fn note(&mut self, note: impl Into<String>) -> Result<()> {
        (self.write)(Piece::Note(note.into()))
    }
}
