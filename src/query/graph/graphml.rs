//! Edges as GraphML, which NetworkX, Gephi and yEd read.

use super::edge::{COLUMNS, Edge, Node, PROPERTIES, nodes};
use crate::query::parquet::ColumnKind;

/// A directed graph in which two names may have several edges.
pub fn document(edges: &[Edge]) -> String {
    let mut lines = vec![
        r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned(),
        r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#.to_owned(),
        key("node", "name", ColumnKind::Text),
        key("node", "type", ColumnKind::Text),
        key("node", "identifiers", ColumnKind::Text),
        key("edge", "relation", ColumnKind::Text),
    ];
    lines.extend(COLUMNS[PROPERTIES].iter().map(|&(name, kind)| key("edge", name, kind)));
    lines.push(r#"<graph edgedefault="directed">"#.to_owned());

    // A node goes by its name, which is what people look it up by.
    let nodes = nodes(edges);
    let mut spellings = rustc_hash::FxHashSet::default();
    let mut labels = rustc_hash::FxHashMap::default();
    for (id, Node { name, name_type, identifiers }) in nodes {
        let label = escaped(&if spellings.insert(escaped(name)) {
            name.to_owned()
        } else {
            format!("{name} ({id})")
        });
        lines.push(format!(
            r#"<node id="{label}">{}{}{}</node>"#,
            data("name", name),
            data("type", name_type.as_str()),
            data("identifiers", identifiers)
        ));
        labels.insert(id, label);
    }
    for edge in edges {
        let [source, target] = [&edge.a_id, &edge.b_id].map(|id| &labels[id.as_str()]);
        let properties: String =
            edge.properties().map(|(name, _, text)| data(name, &text)).collect();
        let relation = data("relation", &edge.relation);
        lines.push(format!(
            r#"<edge id="f{}" source="{source}" target="{target}">{relation}{properties}</edge>"#,
            edge.id
        ));
    }
    lines.push("</graph>\n</graphml>\n".to_owned());
    lines.join("\n")
}

fn key(owner: &str, name: &str, kind: ColumnKind) -> String {
    let kind = match kind {
        ColumnKind::Text | ColumnKind::Time => "string",
        ColumnKind::Number => "double",
        ColumnKind::Count => "long",
        ColumnKind::Switch => "boolean",
    };
    format!(r#"<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>"#)
}

fn data(key: &str, text: &str) -> String {
    format!(r#"<data key="{key}">{}</data>"#, escaped(text))
}

/// `text` for an element or an attribute. What XML cannot hold at all becomes a space.
fn escaped(text: &str) -> String {
    let is_forbidden =
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
