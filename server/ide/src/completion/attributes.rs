//! The attributes of an op, the cases of its enums, and the keywords of its syntax.

use itertools::Itertools;
use ods::{AttrDef, AttrSyntax, Element, OpDef, Target};

use super::item::{Completion, CompletionKind};
use super::spelling::{cases, entry, is_placed, leaves};
use crate::File;
use crate::caret::Caret;
use crate::hover::attribute_docs;

impl File {
    fn def_at(&self, caret: &Caret<'_>) -> Option<&OpDef> {
        self.form_of(&self.inspect_head(caret.head?)?)
    }

    pub(super) fn word_completions(&self, caret: &Caret<'_>) -> Vec<Completion> {
        let Some(def) = self.def_at(caret) else { return Vec::new() };
        let is_generic = caret.head.is_some_and(|head| head.op_name().is_generic);
        // A lone `{` more likely opens a region, where the op has one, unless its operands are still to come.
        let awaits_operands = caret.body().len() == 1 && !def.operands.is_empty();
        let may_be_region = caret.previous() == "{"
            && caret.typed().is_empty()
            && !def.regions.is_empty()
            && !is_generic
            && !awaits_operands;
        match caret.dictionary() {
            Some(_) if may_be_region => Vec::new(),
            Some(_) if matches!(caret.previous(), "{" | ",") => attribute_names(caret, def, is_generic),
            None if !is_generic && !caret.is_in_types() && named_enum(caret, def).is_none() => syntax_words(caret, def),
            _ => self.case_completions(caret),
        }
    }

    pub(super) fn case_completions(&self, caret: &Caret<'_>) -> Vec<Completion> {
        let Some(attribute) = self.def_at(caret).and_then(|def| named_enum(caret, def)) else { return Vec::new() };
        let is_whole_value = caret.previous() == "=" && caret.dictionary().is_some();
        let item = |(case, written): (String, String)| {
            let item = Completion::new(CompletionKind::EnumCase, case, &attribute.name);
            Completion { text: if is_whole_value { written } else { item.text }, ..item }
        };
        cases(attribute).into_iter().map(item).collect()
    }
}

/// The required ones first, and none that is written already.
fn attribute_names(caret: &Caret<'_>, def: &OpDef, is_generic: bool) -> Vec<Completion> {
    let tokens = caret.statement.map_or_else(Vec::new, |statement| statement.tokens());
    let is_written = |name: &str| {
        tokens.iter().chain(&caret.tokens).any(|token| token.text == name && !token.span.contains(caret.word))
    };
    let has_value =
        caret.line_after().trim_start_matches(|c: char| c.is_alphanumeric() || " _".contains(c)).starts_with('=');
    let free = def.attributes.iter().enumerate().filter(|(index, _)| is_generic || !is_placed(def, *index));
    let item = |attribute: &AttrDef| Completion {
        documentation: attribute_docs(attribute),
        snippet: (!has_value).then(|| entry(attribute).snippet()),
        ..Completion::new(CompletionKind::Attribute, attribute.name.as_str(), &entry(attribute).shown())
    };
    let missing = free.map(|(_, attribute)| attribute).filter(|attribute| !is_written(&attribute.name));
    missing.sorted_by_key(|attribute| attribute.optional).map(item).collect()
}

/// The enum whose value is being typed, behind `name =`, `name<` or `name = #dialect.name<`.
fn named_enum<'a>(caret: &Caret<'_>, def: &'a OpDef) -> Option<&'a AttrDef> {
    let open = caret.bracket().filter(|&open| matches!(caret.tokens[open].text, "<" | "("));
    let mut lead = caret.tokens[..open.unwrap_or(caret.tokens.len())].iter().rev().peekable();
    lead.next_if(|token| token.text == "\"" || open.is_some() && token.is_name('#'));
    let has_sign = lead.next_if(|token| token.text == "=").is_some();
    let attribute = def.attribute(lead.next().filter(|_| has_sign || open.is_some())?.text)?;
    (!cases(attribute).is_empty()).then_some(attribute)
}

/// Keywords of the format that are not written yet, and the enums that it writes bare.
fn syntax_words(caret: &Caret<'_>, def: &OpDef) -> Vec<Completion> {
    let is_written = |word: &str| caret.tokens.iter().any(|token| token.text == word);
    let items = |element: &Element| match element {
        Element::Literal(word)
            if word.starts_with(char::is_alphabetic) && !is_written(word) && !caret.typed().is_empty() =>
        {
            vec![Completion::new(CompletionKind::Keyword, word.as_str(), "")]
        }
        Element::Variable(Target::Attribute(index)) => {
            let AttrDef { name, syntax, cases, .. } = &def.attributes[*index];
            let is_bare = matches!(syntax, AttrSyntax::Case(before, _) if before.is_empty());
            let is_open = is_bare && !cases.iter().any(|(case, _)| is_written(case));
            let offered = cases.iter().filter(|_| is_open);
            offered.map(|(case, _)| Completion::new(CompletionKind::EnumCase, case.as_str(), name)).collect()
        }
        _ => Vec::new(),
    };
    leaves(def.elements.as_deref().unwrap_or_default()).into_iter().flat_map(items).collect()
}
