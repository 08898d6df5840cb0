//! The word pieces that the network knows, with their embeddings and their clusters.
//!
//! A piece's number is its line in `vocabulary.txt`, and its row in `pieces.bin`.

use std::sync::LazyLock;

use relflow_text::plain_letters;
use rustc_hash::FxHashMap;

/// The number of a word piece.
pub type Piece = u16;

/// The piece for a word that has no others.
pub const UNKNOWN: Piece = 0;
/// The pieces that open and close a sentence.
pub const START: Piece = 1;
pub const END: Piece = 2;

/// How many values an embedding has.
pub const WIDTH: usize = 384;

/// The most pieces that stand for a word.
pub const PIECES_OF_WORD: usize = 3;

/// From this cosine on, two words with one initial are forms of each other, and any two are synonyms.
const FORM_COSINE: f32 = 0.52;
const SYNONYM_COSINE: f32 = 0.7;

/// The most bytes in a piece.
const LONGEST_PIECE: usize = 18;

/// A row has the piece's cluster, a scale, and its embedding in multiples of that.
type Row = [u8; size_of::<u16>() + size_of::<f32>() + WIDTH];
static ROWS: &[Row] = include_bytes!("../weights/pieces.bin").as_chunks().0;

/// The pieces that start a word, and those that continue one.
static PIECES: LazyLock<[FxHashMap<&str, Piece>; 2]> = LazyLock::new(|| {
    let mut pieces = <[FxHashMap<_, _>; 2]>::default();
    for (line, number) in include_str!("../weights/vocabulary.txt").lines().zip(0..) {
        let continuation = line.strip_prefix("##");
        pieces[usize::from(continuation.is_some())].insert(continuation.unwrap_or(line), number);
    }
    pieces
});

/// The first `most` pieces of a `word` in lower case, each the longest that fits.
pub fn pieces(word: &str, most: usize) -> Vec<Piece> {
    let plain: String = plain_letters(word).take(most * LONGEST_PIECE).collect();
    let mut rest = &plain[..];
    let mut found = Vec::new();
    while !rest.is_empty() && found.len() < most {
        let known = &PIECES[usize::from(!found.is_empty())];
        let mut ends = (1..=rest.len().min(LONGEST_PIECE)).rev();
        let Some((end, piece)) = ends.find_map(|end| Some((end, *known.get(rest.get(..end)?)?)))
        else {
            break;
        };
        found.push(piece);
        rest = &rest[end..];
    }
    if found.is_empty() {
        found.push(UNKNOWN);
    }
    found
}

/// Appends the mean embedding of `pieces` to `values`. That of none is zero.
pub fn embed(pieces: &[Piece], values: &mut Vec<f32>) {
    let mut mean = [0.0; WIDTH];
    for &piece in pieces {
        let [_, _, a, b, c, d, multiples @ ..] = &ROWS[usize::from(piece)];
        let scale = f32::from_le_bytes([*a, *b, *c, *d]) / pieces.len() as f32;
        for (sum, multiple) in mean.iter_mut().zip(multiples) {
            *sum += scale * f32::from(multiple.cast_signed());
        }
    }
    values.extend(mean);
}

/// The cluster of a `word` in lower case, if the network knows it whole. Words that share one have
/// like embeddings, as "buy", "bought" and "purchase" do.
pub fn word_cluster(word: &str) -> Option<u16> {
    let [low, high, ..] = ROWS[usize::from(*PIECES[0].get(word)?)];
    Some(u16::from_le_bytes([low, high]))
}

/// What a word in lower case means by itself, as a vector of length one.
pub fn word_embedding(word: &str) -> Vec<f32> {
    unit_embedding(&pieces(word, PIECES_OF_WORD))
}

fn unit_embedding(pieces: &[Piece]) -> Vec<f32> {
    let mut values = Vec::with_capacity(WIDTH);
    embed(pieces, &mut values);
    let length = values.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::EPSILON);
    values.into_iter().map(|value| value / length).collect()
}

/// The irregular forms and the closest synonyms of `word`: "bought" and "purchase" for "buy", but
/// not "president" for "chairman".
pub fn word_variants(word: &str) -> Vec<&'static str> {
    let Some(&piece) = PIECES[0].get(word) else { return Vec::new() };
    let own = unit_embedding(&[piece]);
    let is_variant = |(other, piece): &(&&str, &Piece)| {
        let starts_alike = other.chars().next() == word.chars().next();
        if !starts_alike && word_cluster(other) != word_cluster(word) {
            return false;
        }
        let cosine: f32 = own.iter().zip(unit_embedding(&[**piece])).map(|(a, b)| a * b).sum();
        cosine >= if starts_alike { FORM_COSINE } else { SYNONYM_COSINE }
    };
    PIECES[0].iter().filter(is_variant).map(|(other, _)| *other).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_piece_has_a_row_and_fits_the_limit() {
        assert_eq!(PIECES[0].len() + PIECES[1].len(), ROWS.len());
        assert!(PIECES.iter().flat_map(FxHashMap::keys).all(|piece| piece.len() <= LONGEST_PIECE));
    }

    #[test]
    fn a_word_is_cut_into_its_longest_pieces_without_its_accents() {
        assert_eq!(pieces("café", 3), [PIECES[0]["cafe"]]);
        assert_eq!(pieces("takeovers", 3), [PIECES[0]["takeover"], PIECES[1]["s"]]);
        assert_eq!(pieces("買", 3), [UNKNOWN]);
    }
}
