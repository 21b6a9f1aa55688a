//! The operands and attributes of the op being typed, or the arguments of the function that it calls.

use std::ops::Range;

use itertools::Itertools;
use ods::{Arity, OpDef, ValueDef};
use rules::{Op, Value};

use crate::File;
use crate::caret::Caret;
use crate::hover::{attribute_docs, op_docs};
use crate::markdown::{code, plain};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub label: String,
    /// Markdown.
    pub documentation: String,
    pub parameters: Vec<Parameter>,
    pub active: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// In the label.
    pub range: Range<usize>,
    /// Markdown.
    pub documentation: String,
}

impl Signature {
    /// Each parameter is a text and its documentation.
    fn add(&mut self, open: &str, parameters: impl Iterator<Item = (String, String)>, close: &str) {
        self.label += open;
        for (index, (text, documentation)) in parameters.enumerate() {
            self.label += if index == 0 { "" } else { ", " };
            self.parameters.push(Parameter { range: self.label.len()..self.label.len() + text.len(), documentation });
            self.label += &text;
        }
        self.label += close;
    }
}

impl File {
    pub fn signature(&self, offset: usize) -> Option<Signature> {
        let caret = self.caret(offset)?;
        let head = caret.head.filter(|_| !caret.is_in_types() && (!caret.starts_line() || caret.awaits_more()))?;
        if !caret.statement?.is_head() || caret.word.start <= head.op_name().span.end {
            return None;
        }
        let is_call =
            caret.bracket().is_some_and(|open| caret.tokens[..open].last().is_some_and(|lead| lead.is_name('@')));
        match is_call.then(|| self.callee(&caret)).flatten() {
            Some((name, inputs, results)) => Some(of_function(&caret, name, &inputs, &results)),
            None => {
                let op = self.inspect_head(head)?;
                let def = self.form_of(&op).filter(|def| !def.operands.is_empty() || caret.dictionary().is_some())?;
                Some(of_op(&caret, &op, def))
            }
        }
    }
}

fn of_function(caret: &Caret<'_>, name: String, inputs: &[Value], results: &[Value]) -> Signature {
    let (count, _) = caret.operand(|_| None);
    let mut signature =
        Signature { label: name, active: (count < inputs.len()).then_some(count), ..Signature::default() };
    let text =
        |input: &Value| if input.name.is_empty() { input.ty.to_string() } else { format!("{input}: {}", input.ty) };
    signature.add("(", inputs.iter().map(|input| (text(input), String::new())), ")");
    if !results.is_empty() {
        signature.label += &format!(" -> {}", results.iter().map(|result| &result.ty).join(", "));
    }
    signature
}

fn value_text(value: &ValueDef, unnamed: &str) -> String {
    let mark = match value.arity {
        Arity::One => "",
        Arity::Optional => "?",
        Arity::Variadic | Arity::Nested => "...",
    };
    format!("{}{mark}", if value.name.is_empty() { unnamed } else { &value.name })
}

fn of_op(caret: &Caret<'_>, op: &Op<'_>, def: &OpDef) -> Signature {
    let mut signature =
        Signature { label: def.name.to_string(), documentation: op_docs(def).join("\n\n"), ..Signature::default() };
    let operand = |operand: &ValueDef| {
        let text = value_text(operand, "operand");
        let documentation = format!("{}: {}", code(&text), plain(&operand.predicate.describe()));
        (format!("%{text}"), documentation)
    };
    signature.add("(", def.operands.iter().map(operand), ")");
    if !def.attributes.is_empty() {
        let text = |own: &ods::AttrDef| format!("{}{}", own.name, if own.optional { "?" } else { "" });
        signature.add(" {", def.attributes.iter().map(|attribute| (text(attribute), attribute_docs(attribute))), "}");
    }
    if !def.results.is_empty() {
        signature.label += &format!(" -> {}", def.results.iter().map(|result| value_text(result, "result")).join(", "));
    }
    signature.active = match attribute_at(caret) {
        Some(name) => def.attributes.iter().position(|own| own.name == name).map(|index| def.operands.len() + index),
        None => {
            let read = op.operands.iter().find(|own| own.span.contains(caret.word) && op.operand_name(own).is_some());
            let counted = || caret.operand(|slot| Some(def.operands.get(slot)?.arity)).1;
            Some(read.map_or_else(counted, |own| usize::from(own.slot))).filter(|slot| *slot < def.operands.len())
        }
    };
    signature
}

/// The name of the dictionary's entry that the cursor is in.
fn attribute_at<'a>(caret: &Caret<'a>) -> Option<&'a str> {
    let brackets = std::iter::successors(caret.bracket(), |&open| caret.tokens[open].bracket);
    let open = brackets.filter(|&open| caret.tokens[open].text == "{").last()?;
    let is_comma = |index: &usize| caret.tokens[*index].text == "," && caret.tokens[*index].bracket == Some(open);
    let key = (open..caret.tokens.len()).rfind(is_comma).unwrap_or(open) + 1;
    Some(caret.tokens.get(key).map_or(caret.typed(), |key| key.text))
}
