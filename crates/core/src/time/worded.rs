//! Dates as publishers write them: in any order, in many languages, with words around them.
//!
//! Invariant: a date is read only if it can mean one day. Its month is a word that stands next to
//! its day, or its year leads. No other word changes it, and one that might is an error.

use jiff::civil;
use jiff::tz::TimeZone;

use super::months::month;
use super::zones;

/// What follows the number of a month in Chinese, Japanese and Korean.
const MONTH_SIGNS: [char; 2] = ['月', '월'];

/// What their words for the halves of the day have.
const HALF_DAY_SIGNS: [char; 3] = ['午', '晚', '오'];

/// The words that may stand between a month and its day or its year.
const CONNECTORS: [&str; 5] = ["de", "del", "of", "the", "m"];

/// The words that may follow a clock, and say nothing of its zone.
const AFTER_CLOCKS: [&str; 11] = ["|", "-", "–", "·", "•", "by", "on", "h", "hrs", "uhr", "uur"];

/// A text with more words is no date.
const MOST_WORDS: usize = 14;

/// Why a text is no date.
pub enum Unread {
    /// It is in no known form.
    Form,
    /// This word stands where a zone goes.
    Zone(String),
}

/// A part of a date.
enum Piece<'a> {
    Number(&'a str),
    Month(i8),
    Word,
}

/// The date and time in `text`, with its zone if it gives one.
pub fn read(text: &str) -> Result<(civil::DateTime, Option<TimeZone>), Unread> {
    let lower = text.to_lowercase().replace("a.m.", "am").replace("p.m.", "pm").replace('|', " | ");
    let separates = |letter: char| letter.is_whitespace() || ",()[]年日년일".contains(letter);
    let words = lower.split(separates).flat_map(|word| word.split_inclusive(MONTH_SIGNS));
    let mut words: Vec<_> =
        words.flat_map(apart_from_clock).filter(|word| !word.is_empty()).collect();
    if words.len() > MOST_WORDS || text.contains(HALF_DAY_SIGNS) {
        return Err(Unread::Form);
    }

    let (mut clock, mut zone) = (None, None);
    if let Some(start) = words.iter().position(|word| split_clock(word).is_some()) {
        let mut time = read_clock(words.remove(start)).ok_or(Unread::Form)?;
        while let Some(&word) = words.get(start) {
            if let "am" | "pm" = word {
                let hour = time.hour() % 12 + if word == "pm" { 12 } else { 0 };
                time = time.with().hour(hour).build().map_err(|_| Unread::Form)?;
            } else if let Some(stated) = zones::zone(word.trim_end_matches('.')) {
                // A number says more than a name, as in "GMT +2".
                zone = zone.filter(|_| !word.starts_with(['+', '-'])).or(Some(stated));
            } else if zone.is_some() || AFTER_CLOCKS.contains(&word) || starts_date(word) {
                // A zone may still follow, as in "12:30 Uhr MEZ".
                if words.get(start + 1).and_then(|next| zones::zone(next)).is_none() {
                    break;
                }
            } else {
                return Err(Unread::Zone(word.to_uppercase()));
            }
            words.remove(start);
        }
        clock = Some(time);
    }
    let date = date(&words, clock.is_some()).ok_or(Unread::Form)?;
    Ok((date.to_datetime(clock.unwrap_or_default()), zone))
}

fn starts_date(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_digit())
        || month(word.trim_end_matches('.')).is_some()
}

/// `word` as the date before its clock, the clock, and what is written against that.
fn apart_from_clock(word: &str) -> [&str; 3] {
    // In ISO 8601, a letter joins the date to its clock.
    let joined = word
        .split_once('t')
        .filter(|(date, clock)| date.contains('-') && split_clock(clock).is_some());
    let (date, rest) = joined.unwrap_or(("", word));
    let (clock, after) = split_clock(rest).unwrap_or((rest, ""));
    [date, clock, after]
}

/// The day that `words` give. A year of two digits is taken only from a date that `has_clock`, as
/// in RFC 822.
fn date(words: &[&str], has_clock: bool) -> Option<civil::Date> {
    let parts = words.iter().flat_map(|word| word.split(['-', '/', '.']));
    let parts = parts.filter(|part| !part.is_empty() && !CONNECTORS.contains(part));
    let pieces: Vec<_> = parts.map(piece).collect::<Option<_>>()?;
    let is_number = |piece: &Piece<'_>| matches!(piece, Piece::Number(_));
    let first = pieces.iter().position(is_number)?;
    let last = pieces.iter().rposition(is_number)?;

    use Piece::{Month, Number};
    let is_year = |number: &str| number.len() == 4;
    let (year, month, day) = match (pieces[..first].last(), &pieces[first..=last]) {
        (_, &[Number(year), Number(month), Number(day)]) if is_year(year) => {
            (year, month.parse().ok()?, day)
        }
        (_, &[Number(year), Month(month), Number(day)]) if is_year(year) => (year, month, day),
        (_, &[Number(day), Month(month), Number(year)])
        | (Some(&Month(month)), &[Number(day), Number(year)]) => (year, month, day),
        _ => return None,
    };
    let year = match year.parse().ok()? {
        short @ 0..50 if year.len() == 2 && has_clock => 2000 + short,
        short @ 50..100 if year.len() == 2 && has_clock => 1900 + short,
        year @ 1000.. => year,
        _ => return None,
    };
    civil::Date::new(year, month, day.parse().ok()?).ok()
}

/// What `part` is, unless it has digits that are no number of a date.
fn piece(part: &str) -> Option<Piece<'_>> {
    let ending = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let digits = &part[..part.len() - ending.len()];
    match ending {
        _ if ending.contains(|letter: char| letter.is_ascii_digit()) => None,
        word if digits.is_empty() => Some(month(word).map_or(Piece::Word, Piece::Month)),
        sign if sign.starts_with(MONTH_SIGNS) => digits.parse().ok().map(Piece::Month),
        // An ordinal's ending, or the letter that some languages put after a year.
        _ => (ending.chars().count() <= 2).then_some(Piece::Number(digits)),
    }
}

/// The clock at the start of `word`, such as `14:30` or `14h30`, and what is written against it.
fn split_clock(word: &str) -> Option<(&str, &str)> {
    let after_hour = word.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let minutes = after_hour.strip_prefix([':', 'h']).filter(|_| after_hour != word)?;
    let rest =
        minutes.trim_start_matches(|letter: char| letter.is_ascii_digit() || ":.".contains(letter));
    Some(word.split_at(word.len() - rest.len())).filter(|_| rest != minutes)
}

fn read_clock(clock: &str) -> Option<civil::Time> {
    let mut numbers = clock.split('.').next()?.split([':', 'h']).map(str::parse);
    let mut next = || numbers.next().unwrap_or(Ok(0)).ok();
    civil::Time::new(next()?, next()?, next()?, 0).ok()
}
