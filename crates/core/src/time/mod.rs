//! Document time, and the ways people write it.
//!
//! Invariant: the order of day and month is never guessed, and the local time zone plays no part.

mod months;
mod worded;
mod zones;

use std::fmt;
use std::str::FromStr;

use jiff::fmt::temporal::Pieces;
use jiff::fmt::{rfc2822, strtime};
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, civil};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Microseconds in a day.
pub const DAY: i64 = 86_400_000_000;

/// An instant, to the microsecond. It prints as ISO 8601 in UTC, and as a plain date at midnight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Time(#[doc(hidden)] pub i64);

/// Which number comes first in a date such as `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 1 February 2024.
    DayFirst,
    /// 2 January 2024.
    MonthFirst,
}

/// Why a text could not be read as a time.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    /// It is in no known form.
    #[error("{0:?} is not a date; write it like 2024-03-31")]
    Unreadable(String),
    /// It gives these two days, with the day or with the month first.
    #[error("{0:?} could be {1} or {2}")]
    Ambiguous(String, Time, Time),
    /// It is a date only in the other order.
    #[error("{0:?} does not fit the given order of day and month")]
    WrongOrder(String),
    /// This word follows its time of day, and may change what that means.
    #[error("{0:?} has {1} where a time zone goes; write one like +02:00 or Europe/Berlin")]
    UnknownZone(String, String),
    /// It is a number that gives these two times, as a date and hour or as Unix time.
    #[error("{0:?} could be {1} or {2}; write it like 2024-03-31T08:00")]
    AmbiguousNumber(String, Time, Time),
}

impl DateError {
    /// The message, with the flag that would settle it where a command has `--dates`.
    pub fn with_flag(&self) -> String {
        match self {
            Self::Ambiguous(..) => format!("{self}: pass --dates day-first or --dates month-first"),
            _ => self.to_string(),
        }
    }
}

/// The spellings of a date that can mean only one day.
const DATES: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %B %Y",
    "%d %b %Y",
    "%B %d %Y",
    "%b %d %Y",
    "%d-%b-%y",
    "%d-%b-%Y",
    "%A %B %d %Y",
    "%A %d %B %Y",
    "%a %d %b %Y",
    "%a %b %d %Y",
    "%Y年%m月%d日",
    "%Y%m%d%H%M%S",
];

/// The spellings that depend on the order.
const DAY_FIRST: &[&str] = &["%d/%m/%y", "%d/%m/%Y", "%d-%m-%Y", "%d.%m.%y", "%d.%m.%Y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%y", "%m/%d/%Y", "%m-%d-%Y", "%m.%d.%y", "%m.%d.%Y"];

/// What can follow a date: a time of day, and then a zone.
const CLOCKS: &[&str] = &[" %H:%M", " %H:%M:%S%.f", " %I:%M %p", " %I:%M:%S %p"];
const ZONES: &[&str] = &["", " UTC", " GMT", " %z", " %:z"];

impl Time {
    /// The present moment.
    pub fn now() -> Self {
        Self(Timestamp::now().as_microsecond())
    }

    /// The calendar day in UTC.
    #[doc(hidden)]
    pub fn date(self) -> civil::Date {
        Offset::UTC.to_datetime(self.timestamp()).date()
    }

    /// Without the fraction of a second.
    #[doc(hidden)]
    pub fn to_the_second(self) -> Self {
        Self(self.0 - self.0.rem_euclid(1_000_000))
    }

    /// The start of `date`.
    #[doc(hidden)]
    pub fn midnight(date: civil::Date) -> Self {
        Self(date.duration_since(civil::date(1970, 1, 1)).as_secs() * 1_000_000)
    }

    /// The number of its day, from 1970-01-01.
    #[doc(hidden)]
    pub fn day(self) -> i64 {
        self.0.div_euclid(DAY)
    }

    /// The number of its week. Weeks start on Monday, and 1970-01-01 was a Thursday.
    #[doc(hidden)]
    pub fn week(self) -> i64 {
        (self.day() + 3).div_euclid(7)
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_microsecond(self.0).unwrap_or(Timestamp::MAX)
    }

    /// The instant of `civil` in this zone, or else in UTC.
    fn at(civil: civil::DateTime, zone: Option<TimeZone>) -> Option<Self> {
        let timestamp = zone.unwrap_or(TimeZone::UTC).to_timestamp(civil).ok()?;
        Some(Self(timestamp.as_microsecond()))
    }

    /// Reads any usual spelling. A time without a zone is in UTC.
    #[doc(hidden)]
    pub fn read(text: &str, order: Option<DateOrder>) -> Result<Self, DateError> {
        let text = text.trim();
        // ISO 8601 lets 24:00 stand for the end of a day.
        if let Some(mark) = ["T24:00", " 24:00"].into_iter().find(|mark| text.contains(mark))
            && let Ok(start) = Self::read(&text.replace(mark, &mark.replace("24", "00")), order)
        {
            return Ok(Self(start.0.saturating_add(DAY)));
        }
        if let Some(compact) = Self::compact(text) {
            // Ten digits are as likely to be seconds, but twelve would be milliseconds of 1976.
            return match Self::standard(text).filter(|_| text.len() == 10) {
                Some(unix) => Err(DateError::AmbiguousNumber(text.into(), compact, unix)),
                None => Ok(compact),
            };
        }
        if let Some(time) = Self::standard(text).or_else(|| Self::spelled(text, DATES)) {
            return Ok(time);
        }
        let day_first = Self::spelled(text, DAY_FIRST);
        let month_first = Self::spelled(text, MONTH_FIRST);
        match (day_first, month_first, order) {
            // The given order fits, or none is given and only one is possible.
            (Some(time), _, Some(DateOrder::DayFirst))
            | (_, Some(time), Some(DateOrder::MonthFirst))
            | (Some(time), None, None)
            | (None, Some(time), None) => Ok(time),
            (Some(one), Some(other), None) if one == other => Ok(one),
            (Some(one), Some(other), None) => Err(DateError::Ambiguous(text.into(), one, other)),
            (None, None, _) => {
                let (civil, zone) = worded::read(text).map_err(|cause| match cause {
                    worded::Unread::Form => DateError::Unreadable(text.into()),
                    worded::Unread::Zone(word) => DateError::UnknownZone(text.into(), word),
                })?;
                Self::at(civil, zone).ok_or_else(|| DateError::Unreadable(text.into()))
            }
            _ => Err(DateError::WrongOrder(text.into())),
        }
    }

    /// ISO 8601 (down to a bare month or year), RFC 2822 and Unix time.
    fn standard(text: &str) -> Option<Self> {
        if let Ok(pieces) = Pieces::parse(text) {
            let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
            let offset = pieces.to_numeric_offset().map(TimeZone::fixed);
            return Self::at(
                civil,
                if offset.is_some() { offset } else { pieces.to_time_zone().ok()? },
            );
        }
        // A bare year or month stands for its first day.
        match text.len() {
            4 => return Self::standard(&format!("{text}-01-01")),
            7 => return Self::standard(&format!("{text}-01")),
            _ => {}
        }
        if let Ok(number) = text.parse::<f64>() {
            // Seconds, milliseconds, microseconds or nanoseconds: whichever gives 1973 to 2286.
            let plausible = |micros: &f64| (1e14..1e16).contains(&micros.abs());
            let micros =
                [1e6, 1e3, 1.0, 1e-3].map(|unit| number * unit).into_iter().find(plausible);
            return micros.map(|micros| Self(micros.round() as i64));
        }
        // The RFC knows only America's zones by name, and takes all others for UTC.
        let has_plain_zone =
            text.ends_with(|last: char| last.is_ascii_digit()) || text.ends_with(" GMT");
        let parsed = rfc2822::parse(text).ok().filter(|_| has_plain_zone)?;
        Some(Self(parsed.timestamp().as_microsecond()))
    }

    /// A date of this century or the last with its hour, or with its minute, in digits alone.
    fn compact(text: &str) -> Option<Self> {
        let is_recent = text.starts_with("19") || text.starts_with("20");
        if !is_recent
            || !matches!(text.len(), 10 | 12)
            || !text.bytes().all(|byte| byte.is_ascii_digit())
        {
            return None;
        }
        Self::in_format(&format!("{text:0<14}"), "%Y%m%d%H%M%S")
    }

    /// The time that `text` gives in the first of the `dates` formats that fits.
    fn spelled(text: &str, dates: &[&str]) -> Option<Self> {
        let words = text.split([' ', ',']).filter(|word| !word.is_empty());
        let mut words: Vec<_> = words.map(without_ending).collect();
        // Twitter and `date` put the year last.
        if let [_, _, _, clock, .., year] = words[..]
            && clock.contains(':')
            && year.len() == 4
            && year.bytes().all(|b| b.is_ascii_digit())
        {
            words[3..].rotate_right(1);
        }
        let plain = words.join(" ").replace("Sept ", "Sep ");
        let clocks = if plain.contains(':') { CLOCKS } else { &[""] };
        for date in dates {
            for clock in clocks {
                for zone in ZONES {
                    if let Some(time) = Self::in_format(&plain, &format!("{date}{clock}{zone}")) {
                        return Some(time);
                    }
                }
            }
        }
        None
    }

    fn in_format(text: &str, format: &str) -> Option<Self> {
        let parts = strtime::parse(format, text).ok()?;
        // `%Y` also takes a short number, which is a day or a two-digit year in another format.
        let civil = parts.to_datetime().ok().filter(|civil| civil.year() >= 1000)?;
        Self::at(civil, parts.offset().map(TimeZone::fixed))
    }
}

/// `3rd` and `Mar.` without their endings.
fn without_ending(word: &str) -> &str {
    let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
    ordinal.filter(|day| day.parse::<u8>().is_ok()).unwrap_or(word.trim_end_matches('.'))
}

impl FromStr for Time {
    type Err = DateError;

    fn from_str(text: &str) -> Result<Self, DateError> {
        Self::read(text, None)
    }
}

impl JsonSchema for Time {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Time".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "title": "DATE", "examples": ["2024-03-31"]})
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 % DAY == 0 { self.date().fmt(f) } else { self.timestamp().fmt(f) }
    }
}

impl TryFrom<String> for Time {
    type Error = DateError;

    fn try_from(text: String) -> Result<Self, DateError> {
        text.parse()
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        Time::read(text, None).map_or_else(|cause| cause.with_flag(), String::from)
    }

    #[test]
    fn usual_spellings_agree() {
        let spellings = "2024-03-31|20240331|2024/3/31|31 March 2024|March 31st, 2024|Mar. 31, 2024|\
            31-Mar-24|31/03/2024|3/31/24|31.03.2024|1711843200|1711843200000|2024-03-31 00:00:00 UTC|\
            Sun, 31 Mar 2024 00:00:00 GMT|2024-03-31T02:00:00+02:00|3/31/2024 12:00 AM|\
            Sunday, March 31, 2024";
        for text in spellings.split('|') {
            assert_eq!(read(text), "2024-03-31", "{text}");
        }
        assert_eq!(read("2024-03"), "2024-03-01");
        assert_eq!(read("2024-03-31 10:30"), "2024-03-31T10:30:00Z");
    }

    #[test]
    fn named_zones_and_other_languages_are_read() {
        let spellings = "Tue, 05 Mar 2024 13:30:00 CET|Tue, 5 Mar 2024 13:30 BST|Tue, 05 Mar 2024 12:30:00|\
            Mon, 05 Mar 2024 21:30:00 JST|mar., 05 mars 2024 13:30:00 +0100|Di, 05 Mär 2024 13:30:00 MEZ|\
            martes, 5 de marzo de 2024 12:30|Вт, 05 марта 2024 15:30:00 MSK|March 5, 2024 at 7:30 a.m. EST|\
            2024-03-05 13:30:00 CET|2024年3月5日 20:30 GMT+8|5. März 2024, 12:30 Uhr";
        for text in spellings.split('|') {
            assert_eq!(read(text), "2024-03-05T12:30:00Z", "{text}");
        }
    }

    #[test]
    fn words_around_a_date_do_not_change_it() {
        let spellings = [
            "5 June 2024 | Markets",
            "5 June 2024 by Marie",
            "5 juin 2024, mardi",
            "June 5, 2024, Politics and Decisions",
            "May we say 5 June 2024",
            "5 lipnja 2024.",
            "5 czerwca 2024 r.",
            "5. kesäkuuta 2024",
            "5 июня 2024 г.",
            "2024. június 5.",
            "the 5th of June 2024",
        ];
        for text in spellings {
            assert_eq!(read(text), "2024-06-05", "{text}");
        }
        // Polish and Croatian have this word for two months.
        for text in
            ["5 listopada 2024", "5 Markets 2024", "5 May to June 2024", "2024年6月5日 下午 3:00"]
        {
            assert!(read(text).contains("is not a date"), "{text}");
        }
    }

    #[test]
    fn a_zone_counts_or_is_refused() {
        for (text, expected) in [
            ("March 5, 2024 11:30 PM ET", "2024-03-06T04:30:00Z"),
            ("July 5, 2024 11:30 p.m. (ET)", "2024-07-06T03:30:00Z"),
            ("Tue, 05 Mar 2024 21:15:00 PT", "2024-03-06T05:15:00Z"),
            ("2024-07-05 12:00 Europe/Berlin", "2024-07-05T10:00:00Z"),
            ("2024-07-05T12:00[Europe/Berlin]", "2024-07-05T10:00:00Z"),
            ("10:30 GMT +2, 5 July 2024", "2024-07-05T08:30:00Z"),
            (
                "Fri Jul 05 2024 12:00:00 GMT+0200 (Central European Summer Time)",
                "2024-07-05T10:00:00Z",
            ),
        ] {
            assert_eq!(read(text), expected, "{text}");
        }
        for text in [
            "Tue, 05 Mar 2024 21:15:00 XYT",
            "5 March 2024 9:00 Eastern",
            "2024-03-05 9:00 Mars/Olympus",
        ] {
            assert!(read(text).contains("where a time zone goes"), "{text}");
        }
    }

    #[test]
    fn digits_are_a_date_where_they_spell_one() {
        assert_eq!(read("202403050815"), "2024-03-05T08:15:00Z");
        assert_eq!(read("999999999000"), "2001-09-09T01:46:39Z");
        assert!(read("2024030508").contains("could be 2024-03-05T08:00:00Z or 2034-"));
    }

    #[test]
    fn an_ambiguous_date_names_the_option_that_settles_it() {
        assert!(read("01/02/2024").contains("--dates day-first"));
        let settled = Time::read("01/02/2024", Some(DateOrder::DayFirst)).unwrap();
        assert_eq!(settled.to_string(), "2024-02-01");
    }

    #[test]
    fn nonsense_is_no_date() {
        for text in ["", "soon", "2024-13-45", "12", "45382", "1e400", "NaN", "é234"] {
            assert!(read(text).contains("is not a date"), "{text}");
        }
    }
}
