//! The names that news services and scraping tools give to a document's fields.

/// For each field, its usual names in lower case and without marks. The names in a group stand for
/// the same thing, and an earlier group is preferred.
const USUAL: [(&str, &[&str]); 5] = [
    (
        "text",
        &[
            "content body fulltext articletext articlebody bodytext maintext storytext plaintext \
             textcontent contenttext fullcontent articlecontent article story paragraphs",
            "description summary abstract leadparagraph snippet excerpt teaser trailtext",
        ],
    ),
    (
        "time",
        &[
            "publishedat publishdate publisheddate datepublished datepublish publicationdate \
             webpublicationdate pubdate published publishedon publishtime publishedtime \
             publishedutc publisheddatetime datetimepub datetime date timestamp",
            "seendate createdat created postedat",
        ],
    ),
    ("title", &["headline webtitle articletitle"]),
    ("url", &["link weburl articleurl documentidentifier sourceurl"]),
    (
        "source",
        &[
            "medianame sourcename publisher publication newspaper outlet sitename",
            "sourcecommonname sourcedomain domain",
        ],
    ),
];

/// How well `column` stands for `field`: its group and its place in that. Less is better.
pub fn rank(column: &str, field: &str) -> Option<(usize, usize)> {
    let (_, groups) = USUAL.iter().find(|(name, _)| *name == field)?;
    let letters = || column.bytes().filter(u8::is_ascii_alphabetic);
    groups.iter().enumerate().find_map(|(group, names)| {
        let place = names.split(' ').position(|name| name.bytes().eq(letters()))?;
        Some((group, place))
    })
}

/// Whether `column` is `field`, by that name or by a usual one.
pub fn holds(column: &str, field: &str) -> bool {
    column == field || rank(column, field).is_some()
}
