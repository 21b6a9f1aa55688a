//! The types of an op, found by trial: the op is read with a guess in their place, and its rule corrects the guess.

use ir::{Container, Type};
use itertools::Itertools;
use sema::{Op, OpState, Span};

use super::{Completion, CompletionKind, Completions};
use crate::inference::Known;
use crate::text::Caret;
use crate::{File, fuzzy};

struct Trial<'a> {
    file: &'a File,
    op: &'a Op<'a>,
    /// From where the types start to the op's end.
    span: Span,
}

impl File {
    /// Behind `->`, `to` or `into` the results; behind `:` all of the op's types.
    pub(super) fn type_completions(&self, caret: &Caret<'_>) -> Option<Completions> {
        let statement = caret.statement.filter(|statement| !statement.opens_region)?;
        let is_lead = |text: &str| matches!(text, ":" | "->" | "to" | "into");
        let lead = caret.body().iter().rfind(|token| token.bracket.is_none() && is_lead(token.text))?;
        let behind = &caret.window.text[lead.span.end as usize..caret.word.end as usize];
        let typed = Some(behind.trim_start()).filter(|typed| !typed.contains(['\n', '\r']))?;
        let op = &self.inspect_head(caret.head?)?;
        let trial =
            Trial { file: self, op, span: Span { end: statement.end.max(caret.word.end), ..lead.span.at_end() } };
        let is_in_bracket = caret.bracket().is_some();
        let text = match lead.text {
            ":" if typed.starts_with('(') && is_in_bracket => format!("({}", trial.inputs()?),
            ":" => trial.all_types()?,
            _ => trial.results("")?,
        };
        // The editor has closed the `<` that was typed.
        let closer = u32::from(is_in_bracket && caret.line_after().trim_end() == ">");
        let word = Span { start: caret.word.end - typed.len() as u32, end: caret.word.end + closer, ..caret.word };
        let item = Completion {
            text: if behind.is_empty() { format!(" {text}") } else { text.clone() },
            ..Completion::new(CompletionKind::Type, &text, "inferred")
        };
        (typed != text && fuzzy::matches(typed, &text)).then(|| Completions {
            range: self.range(word),
            items: vec![item],
            is_incomplete: true,
        })
    }
}

impl Trial<'_> {
    fn inputs(&self) -> Option<String> {
        let types = self.op.operands.iter().map(|operand| &operand.ty);
        types.clone().all(|ty| !ty.is_unknown()).then(|| types.format(", ").to_string())
    }

    /// The first spelling that the op can be read with; up to its arrow, where the results cannot be inferred.
    fn all_types(&self) -> Option<String> {
        let inputs = self.inputs()?;
        let leads = [format!("({inputs}) -> "), format!("{inputs} to ")];
        let first = self.op.operands.first().map(|first| first.ty.to_string());
        let mut plain = first.into_iter().chain([inputs]).filter(|types| !types.is_empty());
        (plain.find(|types| self.read(types).is_some()))
            .or_else(|| leads.iter().find_map(|lead| Some(format!("{lead}{}", self.results(lead)?))))
            .or_else(|| leads.into_iter().find(|lead| self.read(&format!("{lead}none")).is_some()))
    }

    /// `before` stands between the start of the types and the results.
    fn results(&self, before: &str) -> Option<String> {
        let listed = |types: Vec<Type>| match types.as_slice() {
            [only] => only.to_string(),
            several => format!("({})", several.iter().join(", ")),
        };
        let first = self.op.operands.first().map(|first| &first.ty).filter(|ty| !ty.is_unknown());
        let element = first.map(Type::element).cloned().or(Type::named("f32"))?;
        let unranked = Type::shaped_of(first.and_then(Type::container).unwrap_or(Container::Tensor), None, element);
        let mut guesses = first.into_iter().filter(|ty| ty.shaped().is_none()).chain([&unranked]).chain(first);
        let written = |guess: &Type| format!("{before}{}", listed(vec![guess.clone(); self.op.results.len()]));
        guesses.find_map(|guess| self.read(&written(guess))?).map(listed)
    }

    /// `None` unless the op can be read with these types. Then its results, where all are inferred.
    fn read(&self, types: &str) -> Option<Option<Vec<Type>>> {
        self.file.analysis.inspect_edited(self.span, &format!(" {types}"), |inspection| {
            let is_own = |op: &&Op<'_>| op.head.at_start() == self.op.head.at_start() && op.state == OpState::Read;
            let is_ranked = |ty: &Type| ty.shaped().is_none() || ty.rank().is_some();
            let results = Known::results(inspection.ops.iter().find(is_own)?);
            Some(results.map(|result| result.inferred.map(|_| result.ty()).filter(is_ranked)).collect())
        })?
    }
}
