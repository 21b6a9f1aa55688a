//! The types of an op, found by trial: the op is read with a guess in their place, and its rule corrects the guess.

use ir::{Container, Type};
use itertools::Itertools;
use ods::Subject;
use rules::{Op, OpState, Span, Value};

use super::item::{Completion, CompletionKind, Completions};
use super::template::{TYPE_BLANKS, Template};
use crate::caret::Caret;
use crate::inference::Known;
use crate::{File, fuzzy};

/// Guessed after the element type of the first operand.
const USUAL_ELEMENTS: [&str; 4] = ["f32", "i32", "i64", "i1"];
/// So many of the operands' types are tried as the op's only one.
const MOST_GUESSES: usize = 4;

fn listed(types: &[Type]) -> String {
    match types {
        [only] => only.to_string(),
        several => format!("({})", several.iter().join(", ")),
    }
}

fn is_lead(text: &str) -> bool {
    matches!(text, ":" | "->" | "to" | "into")
}

/// Whether a text is still as a snippet wrote it, such as `(types) -> type`.
fn is_placeholder(text: &str) -> bool {
    let words = text.split(|c: char| " \t(),->".contains(c)).filter(|word| !word.is_empty() && !is_lead(word));
    words.map(|word| TYPE_BLANKS.contains(&word)).all_equal_value() == Ok(true)
}

struct Trial<'a> {
    file: &'a File,
    op: &'a Op<'a>,
    /// From where the types start to the op's end.
    span: Span,
}

impl File {
    /// Behind `->`, `to` or `into` the results; behind `:` all of the op's types, or those of the values in a bracket.
    pub(super) fn type_completions(&self, caret: &Caret<'_>) -> Option<Completions> {
        let is_own = |token: &&analysis::Token<'_>| {
            let follows_value = || caret.tokens.iter().any(|own| own.is_name('%') && own.bracket == token.bracket);
            is_lead(token.text) && (token.bracket.is_none() || token.bracket == caret.bracket() && follows_value())
        };
        let lead = caret.body().iter().rfind(is_own)?;
        let behind = &caret.window.text[lead.span.end as usize..caret.word.end as usize];
        let typed = Some(behind.trim_start()).filter(|typed| !typed.contains(['\n', '\r']))?;
        let rest = match lead.bracket {
            Some(_) => caret.line_after().split(')').next()?,
            None => caret.line_after().split("//").next()?.trim_end(),
        };
        let is_blank = is_placeholder(&format!("{typed}{rest}"));
        let op = &self.inspect_head(caret.head?)?;
        let template = Template(match lead.bracket {
            Some(bracket) => {
                let named = caret.tokens.iter().filter(|token| token.is_name('%') && token.bracket == Some(bracket));
                let value = |name: &analysis::Token<'_>| {
                    let operand = op.operands.iter().find(|own| own.span.contains(name.span));
                    operand.cloned().or_else(|| self.value_named(caret.head?, name.text))
                };
                known_types(&named.map(value).collect::<Option<Vec<_>>>()?)?
            }
            None => {
                let statement = caret.statement.filter(|statement| !statement.opens_region)?;
                let span = Span { end: statement.end.max(caret.word.end), ..lead.span.at_end() };
                let trial = Trial { file: self, op, span };
                match lead.text {
                    ":" if typed.starts_with('(') && caret.bracket().is_some() && !is_blank => {
                        format!("({}", known_types(&op.operands)?)
                    }
                    ":" => trial.all_types()?,
                    _ => trial.results("")?,
                }
            }
        });
        let (text, has_choice) = (template.shown(), template.0.contains('‹'));
        let space = if behind.is_empty() { " " } else { "" };
        // The editor may have closed the `<` that was typed.
        let replaced_rest = if is_blank || caret.bracket().is_some() && rest == ">" { rest.len() as u32 } else { 0 };
        let word =
            Span { start: caret.word.end - typed.len() as u32, end: caret.word.end + replaced_rest, ..caret.word };
        let item = Completion {
            text: format!("{space}{text}"),
            snippet: has_choice.then(|| format!("{space}{}", template.snippet())),
            ..Completion::new(CompletionKind::Type, &text, if has_choice { "inferred shape" } else { "inferred" })
        };
        let is_finished = op.state == OpState::Read && op.faults.is_empty() && rest.is_empty() && !typed.is_empty();
        let fits = !is_finished && typed != text && fuzzy::matches(typed, &text);
        (is_blank || fits).then(|| Completions {
            range: self.analysis.range(word),
            items: vec![item],
            is_incomplete: true,
        })
    }
}

fn known_types(values: &[Value]) -> Option<String> {
    let types = values.iter().map(|value| &value.ty).collect_vec();
    types.iter().all(|ty| !ty.is_unknown()).then(|| types.iter().join(", "))
}

fn is_allowed(op: &Op<'_>, result: &Value, ty: &Type) -> bool {
    let demand = op.def().and_then(|def| def.results.get(usize::from(result.slot)));
    demand.is_none_or(|demand| demand.predicate.holds(Subject::Type(ty)) != Some(false))
}

impl Trial<'_> {
    /// The first spelling that is valid for the op; up to its arrow, where the results cannot be inferred.
    fn all_types(&self) -> Option<String> {
        let inputs = known_types(&self.op.operands)?;
        let leads = [format!("({inputs}) -> "), format!("{inputs} to "), format!("{inputs} -> ")];
        let single = self.op.operands.iter().map(|operand| operand.ty.to_string()).unique().take(MOST_GUESSES);
        let mut plain = single.chain([inputs]).filter(|types| !types.is_empty());
        let are_results_allowed = |op: &Op<'_>| op.results.iter().all(|result| is_allowed(op, result, &result.ty));
        let takes_results = |op: &Op<'_>| op.results.iter().all(|result| result.ty.to_string() == "none");
        (plain.find(|types| self.read(types, are_results_allowed) == Some(true)))
            .or_else(|| leads.iter().find_map(|lead| Some(format!("{lead}{}", self.results(lead)?))))
            .or_else(|| leads.into_iter().find(|lead| self.read(&format!("{lead}none"), takes_results) == Some(true)))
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
        let mut outcomes = guesses.filter_map(|guess| self.inferred(&written(guess))).fuse();
        // Where a rule takes the sizes from the text, a guess with sizes comes back as it is.
        let by_ranked =
            || first.and_then(|guess| self.inferred(&written(guess.clone())).filter(|all| !all.contains(guess)));
        let best = outcomes.next().or_else(by_ranked)?;
        match best.as_slice() {
            [only] if only.shaped().is_some() && outcomes.any(|other| other != best) => {
                let (whole, element) = (only.to_string(), only.element().to_string());
                whole.rsplit_once(&element).map(|(before, after)| format!("{before}‹{element}›{after}"))
            }
            _ => Some(listed(&best)),
        }
    }

    /// The results of the op with these types, where all are inferred and allowed.
    fn inferred(&self, types: &str) -> Option<Vec<Type>> {
        self.read(types, |op| {
            let inferred = |result: Known<'_>| {
                let ty = result.inferred.map(|_| result.ty())?;
                let is_ranked = ty.shaped().is_none() || ty.rank().is_some();
                (is_ranked && is_allowed(op, result.value, &ty)).then_some(ty)
            };
            Known::results(op).map(inferred).collect()
        })?
    }

    /// `None` unless the op can be read with these types, and they give each operand its own.
    fn read<T>(&self, types: &str, look: impl FnOnce(&Op<'_>) -> T) -> Option<T> {
        let types = format!(" {types}");
        let written = |at: Span| {
            let start = at.start.checked_sub(self.span.start)? as usize;
            types.get(start..start + at.range().len())
        };
        let agrees = |own: &Value| own.type_span.and_then(written).is_none_or(|text| text == own.ty.to_string());
        self.file.analysis.inspect_edited(self.span, &types, |inspection| {
            let is_own = |op: &&Op<'_>| op.head.at_start() == self.op.head.at_start() && op.state == OpState::Read;
            inspection.ops.iter().find(is_own).filter(|op| op.operands.iter().all(agrees)).map(look)
        })?
    }
}
