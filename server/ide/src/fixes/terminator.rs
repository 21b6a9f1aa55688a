//! Ends a block that lacks its terminator. What is in scope is looked up on request, as for completion.

use analysis::Stmt;
use itertools::Itertools;
use ods::Trait;
use rules::{Finding, Fix, Op, Safety, Value, codes};

use crate::File;

/// The one terminator of the op's dialect that stands in such an op and branches nowhere.
fn terminator_of<'a>(parent: &Op<'a>) -> Option<&'a str> {
    if let Some(implied) = parent.def()?.implicit_terminator.as_ref().filter(|name| !name.is_empty()) {
        return Some(implied);
    }
    let defs = parent.dialect?.ops.values().map(|entry| &entry.forms[0].def);
    let fitting = defs.filter(|def| {
        let fits = def.parents.is_empty() || def.parents.iter().any(|name| name == parent.name);
        def.has(Trait::IsTerminator) && def.successors.is_empty() && fits
    });
    let closest = fitting.max_set_by_key(|def| (!def.parents.is_empty(), !def.operands.is_empty()));
    closest.into_iter().exactly_one().ok().map(|def| def.name.as_str())
}

impl File {
    pub(super) fn terminator_fix(&self, finding: &Finding) -> Option<Fix> {
        let (last_op, _) = finding.links.first().filter(|_| finding.code == codes::TERMINATOR.code)?;
        let head = self.analysis.head_of(self.analysis.statement_at(*last_op)?)?;
        let parent = self.inspect_head(self.analysis.enclosing_heads(head.span().at_start()).next()?)?;
        let (name, values) = (terminator_of(&parent)?, self.passed_on(head, &parent)?);
        let (names, types) = (values.iter().join(", "), values.iter().map(|value| &value.ty).join(", "));
        let default = parent.def()?.default_dialect.as_deref().unwrap_or("func");
        let is_bare = |_: &&str| parent.name.split('.').next() == Some(default);
        let short = name.strip_prefix(default).and_then(|rest| rest.strip_prefix('.')).filter(is_bare).unwrap_or(name);
        let text = match values.len() {
            _ if parent.is_generic => format!("\"{name}\"({names}) : ({types}) -> ()"),
            0 => short.to_owned(),
            _ => format!("{short} {names} : {types}"),
        };
        // Above the line that ends the block, so that comments stay with the op before.
        let (window, at) = (self.analysis.document().window(finding.span.window), finding.span.at_start());
        let before = window.text[..at.start as usize].trim_end_matches([' ', '\t']);
        let edit = if before.is_empty() || before.ends_with(['\n', '\r']) {
            let line = head.window.text[..head.start as usize].rsplit(['\n', '\r']).next()?;
            let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
            let deeper = indent.strip_prefix(&window.text[before.len()..at.start as usize]).unwrap_or_default();
            format!("{deeper}{text}\n")
        } else {
            format!("{text} ")
        };
        Some(Fix::edit(Safety::Suggestion, format!("End the block with `{text}`"), vec![(at, edit)]))
    }

    /// For a function, the latest values of the types that it returns. Else what the last op gives.
    fn passed_on(&self, last: Stmt<'_>, parent: &Op<'_>) -> Option<Vec<Value>> {
        let own = self.inspect_head(last)?.results;
        let Some((_, wanted)) = parent.signature() else {
            let given = own.into_iter().filter(|_| !parent.results.is_empty()).collect_vec();
            return (given.len() == parent.results.len()).then_some(given);
        };
        let mut unused = own.iter().rev().cloned().chain(self.values_in_scope(last, "%", |_| true)).collect_vec();
        let mut latest = |wanted: &Value| {
            let place = unused.iter().position(|value| value.ty == wanted.ty && !value.name.is_empty())?;
            // It is taken again only if there is no other.
            let value = unused.remove(place);
            unused.push(value.clone());
            Some(value)
        };
        let chosen = wanted.iter().rev().map(&mut latest).collect::<Option<Vec<_>>>();
        let is_named = own.iter().all(|value| !value.name.is_empty());
        chosen.map(|values| values.into_iter().rev().collect()).or(is_named.then_some(own))
    }
}
