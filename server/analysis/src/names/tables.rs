//! Names that hold throughout a table, in any order: blocks in a region, symbols in a module, aliases in a section.

use rules::limits;
use syntax::StatementKind;

use super::{Mention, Name, NameKind, Search};
use crate::Analysis;
use crate::view::{Stmt, Token};

/// In an unknown dialect, `acme.op @name` may define the name or use it. Of several such ops the likeliest defines it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Certainty {
    #[default]
    Guess,
    HasBody,
    Certain,
}

#[derive(Default)]
struct Table<'a> {
    outer: Option<usize>,
    /// The op that it belongs to.
    head: Option<Stmt<'a>>,
    /// Numbers index the mentions.
    definition: Option<usize>,
    certainty: Certainty,
    first_undefined: Option<usize>,
}

pub(super) fn resolve<'a>(
    file: &Analysis,
    statements: impl Iterator<Item = Stmt<'a>>,
    search: &Search<'_>,
) -> Vec<Mention> {
    let kind = search.name.kind;
    let (mut mentions, mut uses) = (Vec::<Mention>::new(), Vec::new());
    let mut tables = vec![Table::default()];
    // For each open region: the head of its op, the nearest table, and whether that is the region itself.
    let mut open = Vec::<(Stmt<'a>, usize, bool)>::new();
    for statement in statements {
        let head = open.pop_if(|_| statement.is_tail()).map_or(statement, |(head, ..)| head);
        let (table, is_in_table) = open.last().map_or((0, true), |&(_, table, is_own)| (table, is_own));
        let (tokens, hits) = search.hits(statement);
        let defining = match kind {
            _ if hits.is_empty() => None,
            NameKind::Symbol => file.defined_symbol(statement, &tokens, is_in_table),
            NameKind::Block => (statement.kind == StatementKind::Label).then_some(0),
            _ => (statement.kind == StatementKind::Alias).then_some(0),
        };
        for hit in hits {
            let (index, own) = (mentions.len(), &mut tables[table]);
            let certainty = match () {
                () if !tokens[hit].is_name('@') || file.def_of(head).is_some() => Certainty::Certain,
                () if statement.may_have_region() => Certainty::HasBody,
                () => Certainty::Guess,
            };
            let is_outdone = certainty != Certainty::Certain && own.definition.is_some() && certainty <= own.certainty;
            let is_definition = defining == Some(hit) && !is_outdone;
            if let Some(guessed) = own.definition.take_if(|_| is_definition && own.certainty < certainty) {
                mentions[guessed].is_definition = false;
                uses.push((guessed, table, None));
            }
            let rival = own.definition.filter(|_| is_definition);
            if is_definition && rival.is_none() {
                (own.definition, own.certainty) = (Some(index), certainty);
            }
            mentions.push(Mention { span: tokens[hit].span, is_definition, group: index, rival });
            uses.extend((!is_definition).then(|| (index, table, qualifier(&tokens, hit))));
        }
        if statement.opens_region {
            let is_table = kind == NameKind::Block || kind == NameKind::Symbol && file.is_symbol_table(head);
            tables.extend(is_table.then(|| Table { outer: Some(table), head: Some(head), ..Table::default() }));
            open.push((head, if is_table { tables.len() - 1 } else { table }, is_table));
        }
    }
    let defining = tables.iter().filter(|table| kind == NameKind::Symbol && table.definition.is_some());
    let owners: Vec<_> =
        defining.map(|table| (table.head.and_then(|head| symbol_of(file, head)), table.definition)).collect();
    for (index, table, qualifier) in uses {
        let outward = std::iter::successors(Some(table), |&inner| tables[inner].outer);
        let definition = match (kind, qualifier) {
            (NameKind::Symbol, Some(_)) => {
                owners.iter().find(|(owner, _)| *owner == qualifier).and_then(|found| found.1)
            }
            // The attributes of a module may name what it holds.
            (NameKind::Symbol, None) => (outward.take(limits::REGION_DEPTH).find_map(|at| tables[at].definition))
                .or(if let [(_, only)] = owners[..] { only } else { None }),
            _ => tables[table].definition,
        };
        mentions[index].group = definition.unwrap_or_else(|| *tables[table].first_undefined.get_or_insert(index));
    }
    mentions
}

/// The `outer` of `@outer::@inner`.
fn qualifier<'a>(tokens: &[Token<'a>], index: usize) -> Option<&'a str> {
    let outer = index.checked_sub(3).filter(|_| tokens[index - 1].text == ":" && tokens[index - 2].text == ":")?;
    Some(Name::of(tokens, outer)?.text)
}

fn symbol_of<'a>(file: &Analysis, head: Stmt<'a>) -> Option<&'a str> {
    let tokens = head.tokens();
    Some(Name::of(&tokens, file.defined_symbol(head, &tokens, true)?)?.text)
}
