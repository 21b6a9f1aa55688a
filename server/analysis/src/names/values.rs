//! Values are scoped as MLIR's parser does it: a use means the definition in sight, or else the next to come.

use syntax::StatementKind;

use super::{Mention, Search};
use crate::Analysis;
use crate::view::{Stmt, Token, bracket_lead};

/// Numbers index the mentions.
#[derive(Default)]
struct Scope {
    in_sight: Option<usize>,
    waiting: Vec<usize>,
}

struct OpenOp<'a> {
    head: Stmt<'a>,
    /// They come into sight where the op ends.
    results: Vec<usize>,
    /// An argument that the op's own syntax gives to its regions.
    bound: Option<usize>,
}

pub(super) fn resolve<'a>(
    file: &Analysis,
    statements: impl Iterator<Item = Stmt<'a>>,
    search: &Search<'_>,
) -> Vec<Mention> {
    let mut mentions = Vec::<Mention>::new();
    let mut scope = Scope::default();
    let mut outer = Vec::<(Scope, OpenOp<'a>)>::new();
    for statement in statements {
        let mut op = OpenOp { head: statement, results: Vec::new(), bound: None };
        if let Some((around, resumed)) = outer.pop_if(|_| statement.is_tail()) {
            let waiting = std::mem::replace(&mut scope, around).waiting;
            op = resumed;
            if !waiting.is_empty() && !file.is_isolated(op.head) {
                waiting.into_iter().for_each(|index| scope.use_name(&mut mentions, index));
            }
        }
        let (tokens, hits) = search.hits(statement);
        let is_in_table =
            || scope.in_sight.is_none() && outer.last().is_none_or(|(_, op)| file.is_symbol_table(op.head));
        let is_function = hits.iter().any(|&hit| is_typed(&tokens, hit))
            && file.defined_symbol(statement, &tokens, is_in_table()).is_some();
        for hit in hits {
            let (index, span) = (mentions.len(), tokens[hit].span);
            mentions.push(Mention { span, is_definition: true, group: index, rival: None });
            if statement.kind == StatementKind::Label {
                scope.define(&mut mentions, index);
            } else if span.start < statement.name_start {
                op.results.push(index);
            } else if is_function && is_typed(&tokens, hit) {
                mentions[index].rival = op.bound.replace(index);
            } else if statement.may_have_region()
                && is_bound(file, op.head, &tokens, hit, scope.in_sight.is_some() || !op.results.is_empty())
            {
                mentions[index].rival = op.bound.replace(index).or(scope.in_sight);
            } else {
                mentions[index].is_definition = false;
                scope.use_name(&mut mentions, index);
            }
        }
        if statement.opens_region {
            let in_sight = op.bound.or_else(|| scope.in_sight.filter(|_| !file.is_isolated(op.head)));
            outer.push((std::mem::replace(&mut scope, Scope { in_sight, waiting: Vec::new() }), op));
        } else {
            op.results.into_iter().for_each(|index| scope.define(&mut mentions, index));
        }
    }
    mentions
}

impl Scope {
    fn define(&mut self, mentions: &mut [Mention], index: usize) {
        mentions[index].rival = self.in_sight.replace(index);
        self.waiting.drain(..).for_each(|early| mentions[early].group = index);
    }

    fn use_name(&mut self, mentions: &mut [Mention], index: usize) {
        mentions[index].group = self.in_sight.unwrap_or_else(|| {
            self.waiting.push(index);
            self.waiting[0]
        });
    }
}

fn is_typed(tokens: &[Token<'_>], index: usize) -> bool {
    tokens.get(index + 1).is_some_and(|next| next.text == ":")
}

/// Whether a value before a region is an argument of the region rather than an operand.
fn is_bound(file: &Analysis, head: Stmt<'_>, tokens: &[Token<'_>], index: usize, is_in_sight: bool) -> bool {
    if head.op_name().is_generic {
        return false;
    }
    let is_known = file.def_of(head).is_some();
    let is_listed = tokens[index].bracket.is_some_and(|open| tokens[open].text == "(");
    let lead = bracket_lead(tokens, index).filter(Token::is_word).map(|lead| lead.text);
    let is_last_list =
        || tokens[index..].iter().all(|later| !later.is_name('%') || later.bracket == tokens[index].bracket);
    match tokens.get(index + 1) {
        Some(next) if next.text == "=" => true,
        // An unknown op may isolate its regions, and so reuse a name: `(%x) = (%x: f32) {`.
        _ if is_in_sight => !is_known && is_listed && lead.is_none() && is_typed(tokens, index) && is_last_list(),
        _ => !is_known || is_listed && !matches!(lead, Some("ins" | "outs")),
    }
}
