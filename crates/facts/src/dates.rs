//! The dates that a text gives, as precisely as it gives them.
//!
//! The reader says which words date a fact. Here they become a year, a month or a day, counted from
//! the day of their document where they need it.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use relflow_core::time::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const COUNTS: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];

/// A year, a month or a day in the world. It prints as ISO 8601: `2006`, `2006-10` or `2006-10-09`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Pod,
    Zeroable,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
#[repr(C)]
pub struct WorldDate {
    year: i16,
    /// These are 0 where they are not said.
    month: i8,
    day: i8,
}

/// Where to look for a month or a day whose year is not said.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// At or before the document's day.
    Past,
    /// On whichever side is nearer.
    Nearest,
    /// At or after it.
    Future,
}

impl WorldDate {
    /// The day of `time`.
    pub fn day_of(time: Time) -> Self {
        Self::from(time.date())
    }

    /// The month of `time`.
    pub fn month_of(time: Time) -> Self {
        Self { day: 0, ..Self::day_of(time) }
    }

    fn year(year: i16) -> Self {
        Self { year, month: 0, day: 0 }
    }

    /// That with these parts, if the calendar has it.
    fn new(year: i16, month: i8, day: i8) -> Option<Self> {
        let is_whole = (1..=9998).contains(&year) && (month > 0 || day == 0);
        Date::new(year, month.max(1), day.max(1)).ok().filter(|_| is_whole)?;
        Some(Self { year, month, day })
    }

    fn first_day(self) -> Date {
        Date::new(self.year, self.month.max(1), self.day.max(1)).unwrap_or_default()
    }

    /// The start of its first day.
    pub fn start(self) -> Time {
        Time::midnight(self.first_day())
    }

    /// The start of its last day.
    pub fn last(self) -> Time {
        let first = self.first_day();
        Time::midnight(match (self.month, self.day) {
            (0, _) => first.last_of_year(),
            (_, 0) => first.last_of_month(),
            _ => first,
        })
    }

    /// Whether all of `other` lies within it.
    pub fn contains(self, other: Self) -> bool {
        self.start() <= other.start() && other.last() <= self.last()
    }

    /// The date that `text` gives in a document of this `time`, if it gives one.
    pub fn read(text: &str, time: Option<Time>, direction: Direction) -> Option<Self> {
        let date = Self::of_words(text, time, direction)?;
        Self::new(date.year, date.month, date.day)
    }

    fn of_words(text: &str, time: Option<Time>, direction: Direction) -> Option<Self> {
        if let Ok(iso) = Self::try_from(text.trim().to_owned()) {
            return Some(iso).filter(|date| date.year >= 1000);
        }
        let lower = text.to_lowercase();
        let words: Vec<_> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|x| !x.is_empty()).collect();
        let year = words.iter().filter(|word| word.len() == 4).find_map(|word| word.parse().ok());
        let month = words.iter().find_map(|word| month_named(word));
        let day = words.iter().find_map(|word| day_numbered(word)).filter(|_| month.is_some());
        if let Some(year) = year {
            return Self::new(year, month.unwrap_or(0), day.unwrap_or(0));
        }
        let today = time?.date();
        let has = |word| words.contains(&word);
        let shift =
            i16::from(has("next")) - i16::from(has("last") || has("previous") || has("past"));
        let direction = match shift {
            0 => direction,
            1 => Direction::Future,
            _ => Direction::Past,
        };
        match month {
            Some(month) if has("year") => Self::new(today.year() + shift, month, day.unwrap_or(0)),
            Some(month) => Self::near(today, month, day.unwrap_or(0), direction, shift != 0),
            None => Self::relative(&words, today, shift, direction),
        }
    }

    /// That `month` and `day` in the year that `direction` gives. "Last May" `is_other` than this one.
    fn near(today: Date, month: i8, day: i8, direction: Direction, is_other: bool) -> Option<Self> {
        let now = Time::midnight(today);
        let dates = (-1..=1).filter_map(|shift| Self::new(today.year() + shift, month, day));
        let fits = |date: &Self| match direction {
            _ if is_other && date.contains(today.into()) => false,
            Direction::Past => date.start().day() <= now.day() + 1,
            Direction::Nearest => true,
            Direction::Future => date.last() >= now,
        };
        dates.filter(fits).min_by_key(|date| date.start().day().abs_diff(now.day()))
    }

    /// The date of `words` that name no month and no year. "Last" makes `shift` -1, and "next" 1.
    fn relative(words: &[&str], today: Date, shift: i16, direction: Direction) -> Option<Self> {
        let has = |word| words.contains(&word);
        if let Some(weekday) = WEEKDAYS.iter().position(|weekday| has(weekday)) {
            let weekday = Weekday::from_monday_zero_offset(weekday as i8).ok()?;
            let ahead = today.weekday().until(weekday);
            // The document's day is that of UTC, where Asia's Tuesday may still be Monday.
            let is_ahead = match direction {
                Direction::Past => shift == 0 && ahead <= 1,
                Direction::Nearest => ahead <= 3,
                Direction::Future => true,
            };
            return today
                .checked_add((ahead - if is_ahead { 0 } else { 7 }).days())
                .ok()
                .map(Self::from);
        }
        let count = |word: &&str| match *word {
            "a" | "an" => Some(1),
            word => COUNTS
                .iter()
                .position(|&count| count == word)
                .map(|at| at as i16 + 1)
                .or(word.parse().ok()),
        };
        let steps = match has("ago") {
            true => match words {
                // "Twenty-five" is not five.
                [.., tens, _, _, "ago"] if tens.ends_with("ty") => return None,
                [.., number, _, "ago"] => -count(number).filter(|count| *count < 1000)?,
                _ => return None,
            },
            false if shift != 0 || has("this") => shift,
            false if has("yesterday") => return today.yesterday().ok().map(Self::from),
            false => return (has("today") || has("tonight")).then(|| today.into()),
        };
        let month_after =
            |span: jiff::Span| Some(Self { day: 0, ..today.checked_add(span).ok()?.into() });
        words.iter().find_map(|word| match word.trim_end_matches('s') {
            "year" => Some(Self::year(today.year() + steps)),
            "month" => month_after(steps.months()),
            "week" | "weekend" => month_after(steps.weeks()),
            "day" | "night" | "morning" | "evening" => {
                today.checked_add(steps.days()).ok().map(Self::from)
            }
            _ => None,
        })
    }
}

/// The month that `word` names, whole or by its first three or four letters.
fn month_named(word: &str) -> Option<i8> {
    let names =
        |month: &&str| *month == word || (matches!(word.len(), 3 | 4) && month.starts_with(word));
    MONTHS.iter().position(names).map(|place| place as i8 + 1)
}

/// The day of a month that `word` is, as "5" and "5th" are.
fn day_numbered(word: &str) -> Option<i8> {
    let digits =
        ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
    digits.parse().ok().filter(|day| (1..=31).contains(day))
}

impl From<Date> for WorldDate {
    fn from(date: Date) -> Self {
        Self { year: date.year(), month: date.month(), day: date.day() }
    }
}

impl fmt::Display for WorldDate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:04}", self.year)?;
        let mut said = [self.month, self.day].into_iter().filter(|&part| part > 0);
        said.try_for_each(|part| write!(formatter, "-{part:02}"))
    }
}

impl From<WorldDate> for String {
    fn from(date: WorldDate) -> Self {
        date.to_string()
    }
}

impl TryFrom<String> for WorldDate {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let read = || {
            let mut parts = text.splitn(3, '-');
            let year = parts.next()?.parse().ok()?;
            let mut part =
                || parts.next().map_or(Some(0), |part| part.parse().ok().filter(|&n| n > 0));
            Self::new(year, part()?, part()?)
        };
        read().ok_or_else(|| format!("{text:?} is no year, month or day in the form 2006-10-09"))
    }
}

/// A date or none, as plain numbers.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(transparent)]
pub(crate) struct PackedDate(u32);

impl PackedDate {
    pub fn of(date: Option<WorldDate>) -> Self {
        Self(date.map_or(0, bytemuck::cast))
    }

    pub fn get(self) -> Option<WorldDate> {
        (self.0 != 0).then(|| bytemuck::cast(self.0))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use relflow_core::testing::seeded;

    use super::*;

    /// A Thursday.
    const TODAY: Date = Date::constant(2013, 2, 14);

    fn read(text: &str, direction: Direction) -> String {
        WorldDate::read(text, Some(Time::midnight(TODAY)), direction)
            .map(String::from)
            .unwrap_or_default()
    }

    #[test]
    fn a_date_is_as_precise_as_its_words() {
        let cases = [
            ("in 2006", "2006"),
            ("since October 2006", "2006-10"),
            ("on Oct. 9, 2006", "2006-10-09"),
            ("9th October 2006", "2006-10-09"),
            ("2006-10-09", "2006-10-09"),
            ("on Tuesday", "2013-02-12"),
            ("Thursday", "2013-02-14"),
            ("last Thursday", "2013-02-07"),
            ("yesterday", "2013-02-13"),
            ("last May", "2012-05"),
            ("last February", "2012-02"),
            ("in December", "2012-12"),
            ("in May last year", "2012-05"),
            ("Jan. 31", "2013-01-31"),
            ("earlier this month", "2013-02"),
            ("last month", "2013-01"),
            ("last year", "2012"),
            ("next year", "2014"),
            ("three years ago", "2010"),
            ("a few years ago", ""),
            ("twenty-five years ago", ""),
            ("recently", ""),
            ("in the 1990s", ""),
            ("February 30", ""),
        ];
        for (text, expected) in cases {
            assert_eq!(read(text, Direction::Past), expected, "{text}");
        }
        assert_eq!(read("effective March 1", Direction::Nearest), "2013-03-01");
        assert_eq!(read("on Saturday", Direction::Nearest), "2013-02-16");
        assert_eq!(read("in December", Direction::Future), "2013-12");
    }

    #[test]
    fn an_undated_document_gives_only_dates_with_their_year() {
        assert_eq!(WorldDate::read("on Tuesday", None, Direction::Past), None);
        assert!(WorldDate::read("in 2006", None, Direction::Past).is_some());
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn any_words_give_a_date_that_reads_back_or_none(
            text in "((last|next|this|ago|may|sep|year|weeks|days|friday|[0-9]{1,5}|é)[ -]){1,5}",
            year in 1..=9999_i16,
        ) {
            let time = Time::midnight(Date::constant(2000, 12, 30).with().year(year).build().unwrap());
            if let Some(date) = WorldDate::read(&text, Some(time), Direction::Nearest) {
                prop_assert_eq!(WorldDate::try_from(date.to_string()), Ok(date));
            }
        }
    }
}
