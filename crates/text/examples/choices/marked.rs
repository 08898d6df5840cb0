//! Reads the marked texts that `tools/reader/README.md` describes.

use std::ops::Range;

/// A span that stands for a numbered thing.
pub struct Mark {
    pub span: Range<usize>,
    pub thing: u32,
    /// The letter after its number.
    pub kind: Option<char>,
}

/// A text without its marks.
#[derive(Default)]
pub struct Marked {
    pub text: String,
    pub marks: Vec<Mark>,
}

impl Marked {
    /// Adds a marked line as a paragraph.
    fn push(&mut self, line: &str) {
        let mut parts = line.split('[');
        self.text += parts.next().unwrap_or_default();
        for (inside, after) in parts.filter_map(|part| part.split_once(']')) {
            let (label, written) = inside.split_once(' ').unwrap_or_default();
            let start = self.text.len();
            self.text += written;
            self.marks.push(Mark {
                span: start..self.text.len(),
                thing: label.trim_end_matches(char::is_alphabetic).parse().unwrap_or(0),
                kind: label.chars().find(char::is_ascii_alphabetic),
            });
            self.text += after;
        }
        self.text += "\n\n";
    }

    /// The last mark that overlaps `span`.
    pub fn mark_at(&self, span: &Range<usize>) -> Option<&Mark> {
        self.marks.iter().rfind(|mark| mark.span.start < span.end && span.start < mark.span.end)
    }
}

/// The lines of `file` that are neither facts nor comments.
pub fn lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with(['#', '>']))
}

/// The articles in `file`.
pub fn articles(file: &str) -> impl Iterator<Item = Marked> {
    file.split("===\n").skip(1).map(|article| {
        let mut marked = Marked::default();
        lines(article).for_each(|line| marked.push(line));
        marked
    })
}

/// The passages in `file`, which has one a line.
pub fn passages(file: &str) -> impl Iterator<Item = Marked> {
    lines(file).map(|line| {
        let mut marked = Marked::default();
        marked.push(line);
        marked
    })
}
