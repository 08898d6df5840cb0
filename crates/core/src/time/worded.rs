//! Dates as publishers write them: in any order, in many languages, with words in between.
//!
//! Invariant: a date is read only if it can mean one day: its month is a word, or its year leads.

use jiff::civil;
use jiff::tz::Offset;

use super::zones;

/// How each month's name starts, in English, German, Dutch, the Nordic and Romance languages,
/// Polish, Czech, Hungarian, Turkish, Indonesian, Greek, Russian and Ukrainian.
const MONTHS: [&str; 12] = [
    "jan jän ene gen ian tammi sty led oca ιαν янв січ",
    "feb fév fev helmi lut úno şub φεβ фев лют",
    "mar mär mrz mrt maa már břez μάρ μαρ мар бер",
    "apr avr abr ápr huhti kwi dub nis απρ апр кві",
    "may mai mag mei maj máj touko květ μάι μαΐ μαϊ май мая тра",
    "jun juin giu iun jún kesä cze červen červn haz ιούν ιουν июн чер",
    "jul juil lug iul júl heinä lip červenec červenc tem ιούλ ιουλ июл лип",
    "aug aoû aou ago agu ağu elo sie srp αύγ αυγ авг сер",
    "sep set szep syys wrz zář eyl σεπ сен вер",
    "oct okt ott out loka paź říj eki οκτ окт жов",
    "nov noi marras lis kas νοέ νοε ноя лис",
    "dec dez déc dic des joulu gru pro ara δεκ дек гру",
];

/// What follows the number of a month in Chinese, Japanese and Korean.
const MONTH_SIGNS: [char; 2] = ['月', '월'];

/// A text with more words is no date.
const MOST_WORDS: usize = 14;

/// What has been read of a date.
#[derive(Default)]
struct Parts {
    /// The numbers that are no part of the clock, as they are written.
    numbers: Vec<String>,
    month: Option<i8>,
    clock: Option<civil::Time>,
    offset: Option<Offset>,
}

/// The date and time in `text`, with its offset if it gives one.
pub fn read(text: &str) -> Option<(civil::DateTime, Option<Offset>)> {
    // A browser adds the zone's long name in brackets.
    let lower = text.split('(').next()?.to_lowercase().replace("a.m.", "am").replace("p.m.", "pm");
    let separators = |letter: char| letter.is_whitespace() || ",|年日년일".contains(letter);
    let words = lower.split(separators).flat_map(|word| word.split_inclusive(MONTH_SIGNS));
    let words: Vec<_> = words.collect();
    if words.len() > MOST_WORDS {
        return None;
    }
    let mut parts = Parts::default();
    for word in words {
        parts.take(word)?;
    }
    Some((parts.date()?.to_datetime(parts.clock.unwrap_or_default()), parts.offset))
}

impl Parts {
    /// Notes what `word` says. Fails on a clock that shows no time.
    fn take(&mut self, word: &str) -> Option<()> {
        if let Some(Ok(month)) = word.strip_suffix(MONTH_SIGNS).map(str::parse) {
            self.month = Some(month);
            return Some(());
        }
        if let Some(clock) = self.clock {
            if let Some(offset) = zones::offset(word) {
                // Of a name and a number, the first stands.
                self.offset.get_or_insert(offset);
                return Some(());
            }
            if let "am" | "pm" = word {
                let hour = clock.hour() % 12 + if word == "pm" { 12 } else { 0 };
                self.clock = clock.with().hour(hour).build().ok();
                return Some(());
            }
        }
        // In ISO 8601, a letter joins the date to its clock.
        if let Some((date, clock)) = word.split_once('t').filter(|(date, _)| date.contains('-'))
            && clock.contains(':')
        {
            return self.take(date).and_then(|()| self.take(clock));
        }
        if self.clock.is_none()
            && let Some((clock, rest)) = split_clock(word)
        {
            self.clock = Some(read_clock(clock)?);
            return if rest.is_empty() { Some(()) } else { self.take(rest) };
        }
        for piece in word.split(['-', '/', '.']) {
            let digits: String = piece.chars().take_while(char::is_ascii_digit).collect();
            if digits.is_empty() {
                // A weekday may look like a month, but comes before it.
                self.month = month(piece).or(self.month);
            } else {
                self.numbers.push(digits);
            }
        }
        Some(())
    }

    fn date(&self) -> Option<civil::Date> {
        let is_year = |number: &str| number.len() == 4;
        let (year, month, day) = match (&self.numbers[..], self.month) {
            ([year, month, day], _) if is_year(year) => (year, month.parse().ok()?, day),
            ([year, day], Some(month)) if is_year(year) => (year, month, day),
            // RFC 822 has years of two digits, and always a clock.
            ([day, year], Some(month)) if is_year(year) || self.clock.is_some() => {
                (year, month, day)
            }
            _ => return None,
        };
        let year = match year.parse().ok()? {
            short @ 0..50 if year.len() == 2 => 2000 + short,
            short @ 50..100 if year.len() == 2 => 1900 + short,
            year @ 1000.. => year,
            _ => return None,
        };
        civil::Date::new(year, month, day.parse().ok()?).ok()
    }
}

/// The month whose name `word` is. The longest start wins, as Czech June starts its July.
fn month(word: &str) -> Option<i8> {
    let starts =
        MONTHS.iter().zip(1..).flat_map(|(all, month)| all.split(' ').map(move |own| (own, month)));
    let fitting = starts.filter(|(start, _)| word.starts_with(start));
    fitting.max_by_key(|(start, _)| start.len()).map(|(_, month)| month)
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
