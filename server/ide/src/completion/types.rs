//! The types of an op, found by trial: the op is read with a guess in their place, and its rule corrects the guess.

use ir::{Container, Type};
use itertools::Itertools;
use ods::Subject;
use rules::{Op, OpState, Span};

use super::snippets::Template;
use super::{Completion, CompletionKind, Completions};
use crate::caret::Caret;
use crate::inference::Known;
use crate::{File, fuzzy};

/// Guessed after the element type of the first operand.
const USUAL_ELEMENTS: [&str; 4] = ["f32", "i32", "i64", "i1"];

fn listed(types: &[Type]) -> String {
    match types {
        [only] => only.to_string(),
        several => format!("({})", several.iter().join(", ")),
    }
}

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
        let template = Template(match lead.text {
            ":" if typed.starts_with('(') && is_in_bracket => format!("({}", trial.inputs()?),
            ":" => trial.all_types()?,
            _ => trial.results("")?,
        });
        let (text, has_choice) = (template.shown(), template.0.contains('‹'));
        let space = if behind.is_empty() { " " } else { "" };
        // The editor has closed the `<` that was typed.
        let closer = u32::from(is_in_bracket && caret.line_after().trim_end() == ">");
        let word = Span { start: caret.word.end - typed.len() as u32, end: caret.word.end + closer, ..caret.word };
        let item = Completion {
            text: format!("{space}{text}"),
            snippet: has_choice.then(|| format!("{space}{}", template.snippet())),
            ..Completion::new(CompletionKind::Type, &text, if has_choice { "inferred shape" } else { "inferred" })
        };
        (typed != text && fuzzy::matches(typed, &text)).then(|| Completions {
            range: self.analysis.range(word),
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

    /// `before` stands between the start of the types and the results. An element type that is open to choice is a blank.
    fn results(&self, before: &str) -> Option<String> {
        let first = self.op.operands.first().map(|first| &first.ty).filter(|ty| !ty.is_unknown());
        let container = first.and_then(Type::container).unwrap_or(Container::Tensor);
        let elements =
            first.map(Type::element).cloned().into_iter().chain(USUAL_ELEMENTS.into_iter().filter_map(Type::named));
        let unranked = elements.map(|element| Type::shaped_of(container, None, element));
        let guesses = first.filter(|ty| ty.shaped().is_none()).cloned().into_iter().chain(unranked);
        let written = |guess: Type| format!("{before}{}", listed(&vec![guess; self.op.results.len()]));
        let mut outcomes = guesses.filter_map(|guess| self.read(&written(guess))?).fuse();
        // Where a rule takes the sizes from the text, a guess with sizes comes back as it is.
        let by_ranked =
            || first.and_then(|guess| self.read(&written(guess.clone()))?.filter(|all| !all.contains(guess)));
        let best = outcomes.next().or_else(by_ranked)?;
        match best.as_slice() {
            [only] if only.shaped().is_some() && outcomes.any(|other| other != best) => {
                let (whole, element) = (only.to_string(), only.element().to_string());
                whole.rsplit_once(&element).map(|(before, after)| format!("{before}‹{element}›{after}"))
            }
            _ => Some(listed(&best)),
        }
    }

    /// `None` unless the op can be read with these types. Then its results, where all are inferred and allowed.
    fn read(&self, types: &str) -> Option<Option<Vec<Type>>> {
        self.file.analysis.inspect_edited(self.span, &format!(" {types}"), |inspection| {
            let is_own = |op: &&Op<'_>| op.head.at_start() == self.op.head.at_start() && op.state == OpState::Read;
            let op = inspection.ops.iter().find(is_own)?;
            let inferred = |result: Known<'_>| {
                let ty =
                    result.inferred.map(|_| result.ty()).filter(|ty| ty.shaped().is_none() || ty.rank().is_some())?;
                let demand = op.def()?.results.get(usize::from(result.value.slot));
                demand.is_none_or(|demand| demand.predicate.holds(Subject::Type(&ty)) != Some(false)).then_some(ty)
            };
            Some(Known::results(op).map(inferred).collect())
        })?
    }
}
