//! The articles in a download from Nexis or Factiva, whatever file its text came from.
//!
//! Each service ends or starts every article with a line of its own, and puts labelled fields
//! around the body. Only known labels count, since a body may start with "LONDON:" too.

use relflow_core::time::Time;

use super::dates;
use crate::records::Document;

/// The labels of the fields that Nexis puts before a body, in its English, German and French forms.
const LEADING: &str = "byline section length dateline headline highlight source edition guests show \
                       anchors series reporters autor rubrik länge rubrique longueur auteur";

/// Those that it puts after a body.
const TRAILING: &str = "load-date language publication-type document-type journal-code graphic url \
                        sprache publikationstyp update grafik langue date-chargement type-publication";

/// Every download of Nexis's has one of these.
const TELLING: &str = "length länge longueur load-date date-chargement";

/// Factiva's codes for its fields.
const CODES: &str = "CLM SE HD BY CR WC PD ET SN SC ED PG VOL LA CY LP TD CT RF ART CO IN NS RE IPC \
                     IPD PUB AN NGC GC";

/// An article's fields stand within this many lines of its start.
const HEAD_LINES: usize = 30;

/// The articles of `text`, if it is a download.
pub fn articles(text: &str) -> Option<Vec<Document>> {
    let text = text.replace(['\u{a0}', '\u{feff}'], " ");
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    // Other texts may have Nexis's dividing lines, but not its fields as well.
    let has_fields = lines.iter().any(|line| field(line, TELLING).is_some());
    let articles: Vec<_> = if has_fields && lines.iter().any(|line| is_counter(line)) {
        lines.split(|line| is_counter(line)).skip(1).map(nexis).collect()
    } else if lines.iter().any(|line| accession_number(line).is_some()) {
        let parts = lines.split_inclusive(|line| accession_number(line).is_some());
        parts.filter_map(factiva).collect()
    } else if has_fields && lines.contains(&"End of Document") {
        lines.split(|line| *line == "End of Document").filter_map(nexis_uni).collect()
    } else {
        return None;
    };
    // A text that only mentions such a line has no dated article.
    articles.iter().any(|article| article.time.is_some()).then_some(articles)
}

/// Whether `line` is one such as "3 of 250 DOCUMENTS" or "Dokument 3 von 250".
fn is_counter(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().take(5).collect();
    let is_number = |word: &str| word.replace(',', "").parse::<u32>().is_ok();
    match words[..] {
        [first, _, last, noun] if noun.starts_with("DOCUMENT") => {
            is_number(first) && is_number(last)
        }
        ["Dokument" | "Document", first, "von" | "de", last] => is_number(first) && is_number(last),
        _ => false,
    }
}

/// The number in a line such as "Document FTFT000020240305ek3500001", which ends an article.
fn accession_number(line: &str) -> Option<&str> {
    let line = line.strip_prefix("AN").unwrap_or(line).trim_start();
    let (word, number) = line.split_once(char::is_whitespace)?;
    let is_number = number.len() == 25
        && number.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && number.as_bytes()[8..16].iter().all(u8::is_ascii_digit);
    (is_number && matches!(word, "Document" | "Dokument" | "Documento")).then_some(number)
}

/// The date that `line` starts with, before any weekday, hour or edition.
fn date_in(line: &str) -> Option<Time> {
    const MOST_WORDS: usize = 12;
    let words: Vec<_> = line.split_whitespace().take(MOST_WORDS + 1).collect();
    if words.len() > MOST_WORDS {
        return None;
    }
    // A weekday may come first, and Spanish dates have five words.
    let spans = [(0, 3), (1, 4), (0, 5), (1, 6)].into_iter();
    let whole = (words.len() <= 2).then_some((0, words.len()));
    spans
        .chain(whole)
        .filter_map(|(start, end)| words.get(start..end))
        .find_map(|date| dates::published(date.join(" ").trim_end_matches([',', ';'])))
}

/// The label and the value of `line`, if it is a field with one of these `labels`.
fn field<'a>(line: &'a str, labels: &str) -> Option<(String, &'a str)> {
    let (label, value) = line.split_once(':')?;
    let label = label.trim_end().to_lowercase();
    labels.split_whitespace().any(|known| known == label).then(|| (label, value.trim()))
}

fn is_copyright(line: &str) -> bool {
    let line = line.to_lowercase();
    // A headline or a sentence may speak of copyright too.
    let is_notice =
        line.trim_start_matches('(').starts_with("copyright") && line.contains(char::is_numeric);
    is_notice || line.starts_with("(c)") || line.contains('©') || line.contains("rights reserved")
}

/// The runs of filled `lines`. Plain text is wrapped, so each is joined into one line.
fn paragraphs(lines: &[&str]) -> Vec<String> {
    let runs = lines.split(|line| line.is_empty()).filter(|run| !run.is_empty());
    runs.map(|run| run.join(" ")).collect()
}

fn filled<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    lines.iter().copied().filter(|line| !line.is_empty()).collect()
}

/// An article in Nexis's older form: source, date, headline, fields, body, and fields again.
fn nexis(lines: &[&str]) -> Document {
    let all = paragraphs(lines);
    // These downloads write their labels in capitals.
    let labelled = |text: &str, labels| {
        let (label, value) = field(text, labels)?;
        text.starts_with(&label.to_uppercase()).then(|| (label, value.to_owned()))
    };
    let first_field = all.iter().take(HEAD_LINES).position(|own| labelled(own, LEADING).is_some());
    let head = &all[..first_field.unwrap_or(all.len().min(3))];
    let date = head.iter().enumerate().find_map(|(at, own)| Some((at, date_in(own)?)));
    let (above, below) =
        date.map_or(head.split_at(head.len().min(1)), |(at, _)| (&head[..at], &head[at + 1..]));
    let mut article = Document {
        source: above.iter().rfind(|own| !is_copyright(own)).cloned(),
        time: date.map(|(_, time)| time),
        title: below.iter().rfind(|own| !is_copyright(own)).cloned(),
        ..Document::default()
    };
    let mut body = Vec::new();
    let mut rest = all[head.len()..].iter().peekable();
    while let Some((label, value)) = rest.peek().and_then(|own| labelled(own, LEADING)) {
        match &*label {
            "headline" => article.title = Some(value),
            "highlight" => body.push(value),
            _ => {}
        }
        rest.next();
    }
    // "UPDATE:" is the German label for the date of loading, and also starts news.
    let trailing = |text: &String| {
        labelled(text, TRAILING)
            .filter(|(label, value)| label != "update" || date_in(value).is_some())
    };
    let rest: Vec<_> = rest.collect();
    let is_loading =
        |own: &&String| trailing(own).is_some_and(|(_, value)| date_in(&value).is_some());
    let last_field = || rest.iter().rposition(|own| trailing(own).is_some());
    let end = rest.iter().position(is_loading).or_else(last_field).unwrap_or(rest.len());
    for paragraph in rest[..end].iter().filter(|own| trailing(own).is_none()) {
        body.push(paragraph.strip_prefix("BODY:").unwrap_or(paragraph).into());
    }
    for (label, value) in rest.into_iter().filter_map(trailing) {
        match &*label {
            "url" => article.url = Some(value),
            _ => article.time = article.time.or_else(|| date_in(&value)),
        }
    }
    Document { text: Some(body.join("\n\n")), ..article }
}

/// An article in the form of Nexis Uni: headline, source, date, copyright, fields, and "Body". The
/// first comes after a cover page.
fn nexis_uni(lines: &[&str]) -> Option<Document> {
    // The heading "Classification" has fields below it, unlike a line of the body that reads so.
    let end_of_body = |lines: &[&str]| {
        let has_field_below = |at: usize| {
            lines[at + 1..]
                .iter()
                .find(|line| !line.is_empty())
                .is_some_and(|next| next.contains(':'))
        };
        (0..lines.len()).find(|&at| {
            field(lines[at], "load-date").is_some()
                || lines[at] == "Classification" && has_field_below(at)
        })
    };
    let start = lines
        .iter()
        .position(|line| *line == "Body")
        .or_else(|| end_of_body(lines)?.checked_sub(1))?;
    let head = filled(&lines[..start]);
    let head = &head[head.len().saturating_sub(HEAD_LINES)..];
    let copyright = head.iter().rposition(|line| is_copyright(line)).unwrap_or(head.len());
    let date = (0..copyright).rev().find_map(|at| Some((at, date_in(head[at])?)));
    let above = |lines: usize| Some(head[date?.0.checked_sub(lines)?].to_owned());
    let rest = &lines[start + 1..];
    let body = &rest[..end_of_body(rest).unwrap_or(rest.len())];
    let loaded = rest.iter().find_map(|line| date_in(field(line, "load-date")?.1));
    Some(Document {
        title: above(2),
        source: above(1),
        time: date.map(|(_, time)| time).or(loaded),
        ..Document::new(paragraphs(body).join("\n\n"))
    })
}

/// An article of Factiva's, whose last line has its number.
fn factiva(lines: &[&str]) -> Option<Document> {
    let number = accession_number(lines.last()?);
    let lines = &lines[..lines.len() - usize::from(number.is_some())];
    let has_codes = ["HD", "PD"].iter().all(|code| lines.iter().any(|own| coded(own).0 == *code));
    let article = if has_codes { factiva_with_codes(lines) } else { factiva_without_codes(lines) };
    match number {
        Some(number) => Some(article.with_id(format!("factiva:{number}"))),
        // After the last number stands a summary of the search, or an article that was cut short.
        None => article.time.is_some().then_some(article),
    }
}

/// The code that `line` starts with, or an empty one, and the rest.
fn coded(line: &str) -> (&str, &str) {
    let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    match CODES.split_whitespace().any(|code| code == first) {
        true => (first, rest.trim_start()),
        false => ("", line),
    }
}

fn factiva_with_codes(lines: &[&str]) -> Document {
    let mut fields: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in lines {
        let (code, rest) = coded(line);
        // A paragraph may start with "IN" or "BY" too. No code comes twice, and indexing has colons.
        let is_in_body = fields.last().is_some_and(|(last, _)| matches!(*last, "LP" | "TD"));
        let is_prose =
            is_in_body && code != "TD" && rest.ends_with(['.', '"', '”']) && !rest.contains(" : ");
        let is_new = !code.is_empty() && !is_prose && fields.iter().all(|(seen, _)| *seen != code);
        match fields.last_mut() {
            _ if is_new => fields.push((code, vec![rest])),
            Some((_, value)) => value.push(line),
            None => {}
        }
    }
    let value = |wanted: &str| {
        let (_, lines) = fields.iter().find(|(code, _)| *code == wanted)?;
        Some(paragraphs(lines).join("\n\n"))
    };
    let body: Vec<_> = ["LP", "TD"].into_iter().filter_map(value).collect();
    Document {
        title: value("HD"),
        source: value("SN"),
        time: value("PD").and_then(|date| date_in(&date)),
        ..Document::new(body.join("\n\n"))
    }
}

/// Its head has a section, the headline and an author; then a count of words, the date, perhaps an
/// hour, the source, some codes and the copyright.
fn factiva_without_codes(lines: &[&str]) -> Document {
    let places: Vec<_> = (0..lines.len()).filter(|&at| !lines[at].is_empty()).collect();
    let all = filled(lines);
    let is_count = |line: &str| {
        let count = line.split_once(' ').filter(|(_, noun)| noun.chars().all(char::is_alphabetic));
        count.is_some_and(|(number, _)| number.replace([',', '.'], "").parse::<u32>().is_ok())
    };
    let date = (1..all.len())
        .filter(|&at| is_count(all[at - 1]))
        .find_map(|at| Some((at, date_in(all[at])?)));
    let Some((at, time)) = date else { return Document::new(paragraphs(lines).join("\n\n")) };
    let above = all[..at - 1].iter().rev().take(3).filter(|line| !line.starts_with("By "));
    let below = &all[at + 1..all.len().min(at + 10)];
    let is_hour = |line: &&&str| line.starts_with(char::is_numeric) && line.contains(':');
    let last_of_head = at + 1 + below.iter().position(|line| is_copyright(line)).unwrap_or(0);
    let body = places.get(last_of_head + 1).map_or(&[][..], |&start| &lines[start..]);
    Document {
        title: above.max_by_key(|line| line.len()).map(|line| line.to_string()),
        source: below.iter().find(|line| !is_hour(line)).map(|line| line.to_string()),
        time: Some(time),
        ..Document::new(paragraphs(body).join("\n\n"))
    }
}
