//! Preserves a file's comments when it is rewritten.

use toml_edit::{Decor, DocumentMut, Item, RawString, TableLike, Value};

/// Returns `new` with the comments of `old`. Each comment stays with its key or table, and those of a
/// graph move with the graph. A comment whose key was removed moves to the end of the file.
pub fn copy_comments(old: &str, new: &str) -> Option<String> {
    let (mut old, mut new): (DocumentMut, DocumentMut) = (old.parse().ok()?, new.parse().ok()?);
    let (mut comments, mut orphaned) = (Vec::new(), extract_comments(Some(old.trailing())));
    visit_table(old.as_table_mut(), "", &mut |anchor, decor| match anchor {
        _ if extract_comments(decor.prefix()).is_empty() && extract_comments(decor.suffix()).is_empty() => {}
        Some(anchor) => comments.push((anchor, decor.clone())),
        None => orphaned += &(extract_comments(decor.prefix()) + &extract_comments(decor.suffix())),
    });
    visit_table(new.as_table_mut(), "", &mut |anchor, decor| {
        if let Some(index) = comments.iter().position(|(old_anchor, _)| Some(old_anchor) == anchor.as_ref()) {
            *decor = comments.remove(index).1;
        }
    });
    orphaned.extend(
        comments.iter().flat_map(|(_, decor)| [extract_comments(decor.prefix()), extract_comments(decor.suffix())]),
    );
    if !orphaned.is_empty() {
        new.set_trailing(format!("\n{orphaned}"));
    }
    Some(new.to_string())
}

/// Returns the comments in `whitespace`, one per line.
fn extract_comments(whitespace: Option<&RawString>) -> String {
    let lines = whitespace.and_then(RawString::as_str).unwrap_or_default().lines().map(str::trim);
    lines.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

/// Called for each position that can hold a comment. The first argument identifies the position, and is
/// `None` if it does not survive a save.
type Visitor<'a> = dyn FnMut(Option<String>, &mut Decor) + 'a;

fn visit_table(table: &mut dyn TableLike, path: &str, visitor: &mut Visitor<'_>) {
    for (mut key, item) in table.iter_mut() {
        let (name, path) = (key.get().to_owned(), format!("{path}/{}", key.get()));
        match item {
            Item::Value(value) => {
                visitor(Some(format!("{path} key")), key.leaf_decor_mut());
                visitor(Some(format!("{path} value")), value.decor_mut());
                visit_value(value, visitor);
            }
            Item::Table(table) => {
                visitor(Some(path.clone()), table.decor_mut());
                visit_table(table, &path, visitor);
            }
            Item::ArrayOfTables(tables) => {
                for (index, table) in tables.iter_mut().enumerate() {
                    let identifier = ["source", "name"].into_iter().find_map(|key| table.get(key)?.as_str());
                    let path =
                        identifier.map_or(format!("{path}/{index}"), |identifier| format!("{name}={identifier}"));
                    visitor(Some(path.clone()), table.decor_mut());
                    visit_table(table, &path, visitor);
                }
            }
            Item::None => {}
        }
    }
}

/// Arrays are written on one line and inline tables as tables, so no position inside them survives a
/// save.
fn visit_value(value: &mut Value, visitor: &mut Visitor<'_>) {
    match value {
        Value::Array(array) => {
            for element in array.iter_mut() {
                visitor(None, element.decor_mut());
                visit_value(element, visitor);
            }
            visitor(None, &mut Decor::new(array.trailing().clone(), ""));
        }
        Value::InlineTable(table) => {
            visit_table(table, "", &mut |_, decor| visitor(None, decor));
            visitor(None, &mut Decor::new(table.trailing().clone(), ""));
        }
        _ => {}
    }
}
