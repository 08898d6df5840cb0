//! A finder that is told its answers, and readable forms of a scan.

use relflow_core::name_type::{NameType, Span};
use relflow_text::{Correction, Corrections, Matcher, Scan, Scanner, Standing, Watchlist};

/// A text, and the names that a finder reports wherever they stand in it.
pub struct Marked {
    pub body: String,
    names: Vec<(String, NameType)>,
}

impl Marked {
    /// Reads marks such as `{p Ivo Rask}`: `p` is a person, `o` an organisation, `l` a place and
    /// `x` anything else.
    pub fn new(marked: &str) -> Self {
        let mut parts = marked.split('{');
        let mut body = parts.next().unwrap().to_owned();
        let mut names = Vec::new();
        for part in parts {
            let (name, rest) = part[2..].split_once('}').unwrap();
            let name_type = NameType::ALL["polx".find(&part[..1]).unwrap()];
            names.push((name.to_owned(), name_type));
            body.extend([name, rest]);
        }
        Self { body, names }
    }

    /// Overlapping spans are reported too; the scanner takes the first and longest.
    pub fn find(&self, sentence: &str) -> Vec<Span> {
        let mut spans = Vec::new();
        for (name, name_type) in &self.names {
            for (start, _) in sentence.match_indices(name) {
                let end = start + name.len();
                if !sentence[end..].starts_with(char::is_alphanumeric) {
                    spans.push(Span {
                        start: start as u32,
                        end: end as u32,
                        name_type: *name_type,
                    });
                }
            }
        }
        spans
    }

    pub fn read(&self, matcher: &Matcher) -> Scan {
        Scanner::default().read(matcher, &self.body, None, &mut |sentence| self.find(sentence))
    }

    /// Each mention as it is written, followed by `=name` if its name is another.
    pub fn mentions(&self, matcher: &Matcher) -> Vec<String> {
        let spell = |mention: &relflow_text::Mention| match at(&self.body, mention.span) {
            written if *written == *mention.name.spelling => written.to_owned(),
            written => format!("{written}={}", mention.name.spelling),
        };
        self.read(matcher).mentions.iter().map(spell).collect()
    }
}

pub fn at(body: &str, [start, end]: [u32; 2]) -> &str {
    &body[start as usize..end as usize]
}

/// A watchlist of `names` that also discovers others.
pub fn discovering(names: &[&str]) -> Watchlist {
    let mut watchlist = Watchlist::of(names.iter().copied());
    watchlist.discover = true;
    watchlist
}

pub fn corrected(watchlist: Watchlist, list: &[Correction]) -> Matcher {
    let mut corrections = Corrections::default();
    for correction in list {
        corrections.add(correction.clone()).unwrap();
    }
    Matcher::with_corrections(watchlist, corrections)
}

/// The [mentions](Marked::mentions) of a marked text, with nothing watched.
pub fn mentions(marked: &str) -> Vec<String> {
    Marked::new(marked).mentions(&Matcher::new(discovering(&[])))
}

/// Each pair once, as `A:B` in alphabetical order.
pub fn links(scan: &Scan) -> Vec<String> {
    let mut links = Vec::new();
    for pair in &scan.pairs {
        let mut names = pair.names.each_ref().map(|name| &*name.spelling);
        names.sort_unstable();
        links.push(names.join(":"));
    }
    links.sort();
    links
}

/// Each counted order of each pair, as `A:B snippet`.
pub fn snippets(scan: &Scan) -> Vec<String> {
    let mut all = Vec::new();
    for pair in &scan.pairs {
        for (a, b, snippet) in [(0, 1, pair.snippet.clone()), (1, 0, pair.snippet.mirrored())] {
            let terms = snippet.terms().map(|term| term.text).collect::<Vec<_>>().join(" ");
            if pair.standing[a] != Standing::Uncounted {
                all.push(format!("{}:{} {terms}", pair.names[a].spelling, pair.names[b].spelling));
            }
        }
    }
    all.sort();
    all
}
