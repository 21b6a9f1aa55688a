//! Brings along the aliases, symbols and resources that a draft names.

use std::collections::BTreeMap;

use analysis::{NodeId, Tree};
use rules::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Cursor, StatementKind};

use super::draft::Draft;

enum Need<'a> {
    /// With its sigil.
    Alias(&'a str),
    Symbol(&'a str),
    Resource(&'a str),
}

fn needs(text: &str) -> impl Iterator<Item = Need<'_>> {
    let mut cursor = Cursor::new(text, Span { end: text.len() as u32, ..Span::default() });
    let each = std::iter::from_fn(move || {
        let token = (!cursor.at_end()).then(|| cursor.token())?;
        Some(match token {
            "@" => Some(Need::Symbol(cursor.token().trim_matches('"'))),
            "dense_resource" if cursor.eat("<") => Some(Need::Resource(cursor.token())),
            _ if token.starts_with(['#', '!']) => Some(Need::Alias(token)),
            _ => token.strip_prefix('@').map(Need::Symbol),
        })
    });
    each.flatten()
}

/// Each op that names a symbol other than its own or one around it, with the op that defines that.
pub fn mentioned_symbols(tree: &Tree<'_>) -> Vec<(NodeId, NodeId)> {
    let mut mentions = Vec::new();
    for (index, statement) in tree.statements.iter().enumerate().filter(|(_, own)| own.text().contains('@')) {
        let Some(user) = tree.owner(index) else { continue };
        for need in needs(statement.text()) {
            let symbol = if let Need::Symbol(name) = need { tree.symbol(Some(user), name) } else { None };
            mentions.extend(symbol.filter(|symbol| !tree.subtree(*symbol).contains(&user)).map(|own| (user, own)));
        }
    }
    mentions
}

/// The text of each statement to print.
pub(super) fn lines(draft: &mut Draft<'_>) -> BTreeMap<usize, String> {
    let tree = draft.tree;
    let of_kind = |kind| tree.statements.iter().enumerate().filter(move |(_, statement)| statement.kind == kind);
    let aliases = of_kind(StatementKind::Alias).rev();
    let aliases: FxHashMap<_, _> =
        aliases.map(|(at, own)| (Cursor::new(&own.window.text, own.span()).token(), at)).collect();
    // An alias names the symbols of the op that uses it.
    let shown = (0..draft.shown.len()).filter(|index| draft.shown[*index]);
    let mut pending: Vec<_> = shown.map(|index| (index, tree.owner(index))).collect();
    let (mut lines, mut resources) = (BTreeMap::new(), FxHashSet::default());
    while let Some((index, user)) = pending.pop() {
        let line = draft.line(index);
        for need in needs(&line) {
            let needed = match need {
                Need::Alias(name) => aliases.get(name).map(|at| *at..at + 1),
                Need::Symbol(name) => tree.symbol(user, name).map(|node| tree.nodes[node].statements.clone()),
                Need::Resource(name) => {
                    resources.insert(name.to_owned());
                    None
                }
            };
            if let Some(needed) = needed.filter(|needed| !draft.shown[needed.start]) {
                draft.shown[needed.clone()].fill(true);
                pending.extend(needed.map(|at| (at, tree.owner(at).or(user))));
            }
        }
        lines.insert(index, line);
    }
    for (index, _) in of_kind(StatementKind::Metadata) {
        lines.extend(draft.metadata(index, &resources).map(|line| (index, line)));
    }
    lines
}
