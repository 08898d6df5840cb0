//! Watchlists, corrections, pairs and labels from files.

use relflow_core::name_type::NameType;
use relflow_text::{Correction, Entity};

use super::input::{Input, Line};
use super::record::{Columns, Dialect, Parsed, Record, is_json, read_records};
use super::{delimited, rows};
use crate::error::Result;
use crate::records::{
    FoldLabel, GoldDocument, GoldFact, Judgement, KnownChange, Label, LabelSet, Pair, Rejected,
};

const NAME: Columns = &[&["name"]];

fn read_all<T>(
    input: Input,
    dialect: &Dialect,
    columns: Columns,
    parse: impl Fn(Record<'_>) -> Result<T, String>,
) -> Result<Vec<Parsed<T>>> {
    let mut all = Vec::new();
    let notes = input.notes.clone();
    for sheet in delimited::sheets(input, dialect, columns)? {
        read_records(sheet.without_fences()?, dialect, columns, &parse, |parsed| {
            all.push(parsed);
            Ok(())
        })?;
    }
    notes.log();
    Ok(all)
}

/// Reads a table of `name,aliases,group,exclude,type`, or one name a line.
pub fn read_entities(input: Input, dialect: &Dialect) -> Result<Vec<Parsed<Entity>>> {
    let notes = input.notes.clone();
    let mut all = Vec::new();
    for sheet in delimited::sheets(input, dialect, NAME)? {
        all.extend(entities_in(sheet, dialect)?);
    }
    notes.log();
    Ok(all)
}

fn entities_in(input: Input, dialect: &Dialect) -> Result<Vec<Parsed<Entity>>> {
    let mut input = input.without_fences()?;
    let has_header = |header: delimited::Header| header.is_table() || header.is_first();
    // With a column of aliases it is a table, whose missing `name` deserves an error.
    let is_json = is_json(&mut input)?;
    if is_json
        || is_table(&mut input)?
        || delimited::header(&mut input, dialect, &[&["name"], &["aliases"]])?
            .is_some_and(has_header)
    {
        let records = read_all(input, dialect, NAME, |mut record| {
            let mut entity = Entity::default();
            entity.aliases = record.list("aliases")?;
            entity.group = record.text("group")?;
            entity.exclude = record.list("exclude")?;
            // That column may also hold a user's own words, which give no type.
            entity.name_type = record.text("type")?.as_deref().and_then(NameType::meant_by);
            entity.name = record.required("name")?;
            entity.checked()
        })?;
        let or_bare = |record: Parsed<_>| if is_json { record.or_else(bare_name) } else { record };
        return Ok(records.into_iter().map(or_bare).collect());
    }
    let mut all = Vec::new();
    while let Some(line) = input.whole_line()? {
        input.require_text(&line)?;
        let only_cell = rows::split(&line.text, '\t').and_then(|cells| cells.into_iter().next());
        let name = only_cell.unwrap_or_else(|| line.text.clone());
        let name = ["- ", "* ", "• "]
            .iter()
            .find_map(|bullet| name.trim_start().strip_prefix(bullet))
            .unwrap_or(&name);
        if !name.trim().is_empty() {
            all.push(
                Entity::new(name)
                    .checked()
                    .map_err(|cause| Rejected::new(&input.name, line.number, cause, &line.text)),
            );
        }
    }
    Ok(all)
}

/// The name that a `rejected` record is, if it is a string in JSON.
fn bare_name(rejected: Rejected) -> Parsed<Entity> {
    let name = serde_json::from_str::<String>(&rejected.record).ok();
    name.and_then(|name| Entity::new(name).checked().ok()).ok_or(rejected)
}

/// Reads a table of `name,alias,type,id`, in which a row gives a correction for each of the last three
/// that it has.
pub fn read_corrections(input: Input, dialect: &Dialect) -> Result<Vec<Parsed<Vec<Correction>>>> {
    read_all(input, dialect, NAME, |mut record| {
        let name = record.required("name")?;
        let mut corrections = Vec::new();
        for other in record.text("alias")?.into_iter().chain(record.list("aliases")?) {
            corrections.push(Correction::Merge { keep: name.clone(), other });
        }
        if let Some(word) = record.text("type")? {
            let name_type = NameType::meant_by(&word).ok_or_else(|| {
                format!("the type {word:?} is none of person, organisation, place and other")
            })?;
            corrections.push(Correction::Type { name: name.clone(), name_type });
        }
        corrections.extend(record.text("id")?.map(|id| Correction::Identify { name, id }));
        corrections
            .into_iter()
            .map(|one| one.checked().map_err(|cause| cause.to_string()))
            .collect()
    })
}

/// Whether a file that is named as a table starts with lines of equally many cells, two or more.
/// A comma and a space, as in "Acme, Inc.", parts no cells here.
fn is_table(input: &mut Input) -> Result<bool> {
    let lines = input.peek(5)?;
    let is_delimiter = |delimiter: char| {
        let width = |line: &Line| {
            let cells = rows::split(&line.text.replace(", ", " "), delimiter).unwrap_or_default();
            cells.iter().filter(|cell| !cell.trim().is_empty()).count()
        };
        lines.len() > 1
            && lines.iter().all(|line| width(line) > 1 && width(line) == width(&lines[0]))
    };
    Ok(matches!(&*input.extension, "csv" | "tsv") && [',', ';', '\t'].into_iter().any(is_delimiter))
}

/// Reads a table of `a,b`. `check` says what is wrong with a pair, if anything is.
pub fn read_pairs(
    input: Input,
    dialect: &Dialect,
    check: fn(&str, &str) -> Result<(), String>,
) -> Result<Vec<Parsed<Pair>>> {
    read_all(input, dialect, &[&["a", "b"]], |mut record| {
        let [a, b] = [record.text("a")?, record.text("b")?]
            .map(|name| relflow_text::tidy(name.unwrap_or_default()));
        check(&a, &b).map(|()| (a, b))
    })
}

/// Reads a table of `left,right`.
pub fn read_query_pairs(input: Input, dialect: &Dialect) -> Result<Vec<Parsed<Pair>>> {
    read_all(input, dialect, &[&["left", "right"]], |mut record| {
        Ok((record.text("left")?.unwrap_or_default(), record.text("right")?.unwrap_or_default()))
    })
}

/// Reads a table of labels, `a,b,relation`, or of judgements, `a,b,c,d,similar`.
pub fn read_label_set(input: Input, dialect: &Dialect) -> Result<(LabelSet, Vec<Rejected>)> {
    enum Lesson {
        Label(Label),
        Judgement(Judgement),
    }
    let rows = read_all(
        input,
        dialect,
        &[&["a", "b", "relation"], &["a", "b", "c", "d", "similar"]],
        |mut record| {
            let a = record.required("a")?;
            let b = record.required("b")?;
            match (record.text("relation")?, record.flag("similar")) {
                (Some(relation), _) => {
                    dated(Label::new(a, b, relation), &mut record).map(Lesson::Label)
                }
                (None, similar) => {
                    let similar = similar?.ok_or("the row has neither `relation` nor `similar`")?;
                    Judgement { a, b, c: record.required("c")?, d: record.required("d")?, similar }
                        .checked()
                        .map(Lesson::Judgement)
                }
            }
        },
    )?;
    let mut label_set = LabelSet::default();
    let mut rejected = Vec::new();
    for row in rows {
        match row {
            Ok(Lesson::Label(label)) => label_set.labels.push(label),
            Ok(Lesson::Judgement(judgement)) => label_set.judgements.push(judgement),
            Err(record) => rejected.push(record),
        }
    }
    Ok((label_set, rejected))
}

fn dated(label: Label, record: &mut Record<'_>) -> Result<Label, String> {
    Label { from: record.time("from")?, until: record.time("until")?, ..label }.checked()
}

/// Reads a table of labels, which may each name a `fold`.
pub fn read_cases(input: Input, dialect: &Dialect) -> Result<Vec<Parsed<FoldLabel>>> {
    read_all(input, dialect, &[&["a", "b", "relation"]], |mut record| {
        let label =
            Label::new(record.required("a")?, record.required("b")?, record.required("relation")?);
        let fold = record.text("fold")?.map(|fold| fold.trim().trim_end_matches(".0").into());
        Ok(FoldLabel { label: dated(label, &mut record)?, fold })
    })
}

/// Reads a table of `a,b,changed`, where an empty `changed` says that the pair stayed as it was.
pub fn read_truths(input: Input, dialect: &Dialect) -> Result<Vec<Parsed<KnownChange>>> {
    read_all(input, dialect, &[&["a", "b", "changed"]], |mut record| {
        Ok(KnownChange {
            a: record.required("a")?,
            b: record.required("b")?,
            changed: record.time("changed")?,
        })
    })
}

/// Reads a table of `document,a,relation,b`, or JSON records of an `id` and its `facts`. A row with
/// only a document says that it states no fact.
pub fn read_gold_facts(input: Input, dialect: &Dialect) -> Result<Vec<Parsed<GoldDocument>>> {
    #[derive(serde::Deserialize)]
    #[serde(untagged)]
    enum Spellings {
        One(String),
        Several(Vec<String>),
    }
    #[derive(serde::Deserialize)]
    struct Listed {
        a: Spellings,
        relation: String,
        b: Spellings,
    }
    let all = |spellings| match spellings {
        Spellings::One(only) => vec![only],
        Spellings::Several(all) => all,
    };

    read_all(
        input,
        dialect,
        &[&["document", "a", "relation", "b"], &["id", "facts"]],
        |mut record| {
            let Some(id) = record.text("document")? else {
                let id = record.required("id")?;
                let listed: Vec<Listed> = record
                    .json("facts")
                    .ok_or("`facts` must list objects of `a`, `relation` and `b`")?;
                let fact = |Listed { a, relation, b }| GoldFact { a: all(a), relation, b: all(b) };
                return Ok(GoldDocument { id, facts: listed.into_iter().map(fact).collect() });
            };
            let mut facts = Vec::new();
            if let Some(relation) = record.text("relation")? {
                let relation = relflow_text::tidy(relation);
                facts.push(GoldFact {
                    a: vec![record.required("a")?],
                    relation,
                    b: vec![record.required("b")?],
                });
            }
            Ok(GoldDocument { id, facts })
        },
    )
}
