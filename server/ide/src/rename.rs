use std::ops::Range;

use itertools::Itertools;
use rules::Span;
use syntax::{is_name_byte, is_word_byte};

use crate::navigation::members::Owner;
use crate::{File, TextEdit};
use analysis::{Name, NameKind};

impl File {
    /// The name at the cursor, with its sigil, where it can be renamed.
    pub fn rename_target(&self, offset: usize) -> Option<Range<usize>> {
        if let Some(variable) = self.variable_at(self.analysis.document().locate(offset)) {
            return Some(self.analysis.range(variable.span));
        }
        let at = self.analysis.document().locate(offset);
        let named = self.analysis.name_at(at).map(|(_, span)| span);
        named.or_else(|| Some(unquoted(self.member_at(at)?.0.span))).map(|span| self.analysis.range(span))
    }

    /// The new name may leave out its sigil. The error says why the name is refused.
    pub fn rename(&self, offset: usize, new_name: &str) -> Result<Vec<TextEdit>, String> {
        let document = self.analysis.document();
        if let Some(variable) = self.variable_at(document.locate(offset)) {
            return self.rename_variable(variable, new_name);
        }
        if let Some((token, owner)) = self.member_at(document.locate(offset)) {
            return self.rename_member(token.text.trim_matches('"'), owner, new_name);
        }
        let (old, span) = self
            .analysis
            .name_at(document.locate(offset))
            .ok_or("only a value, a block, a symbol or an alias can be renamed")?;
        let new = checked_name(old.kind, new_name)?;
        let spans = self.analysis.mentions(old, span, None).iter().map(|mention| mention.span).collect_vec();
        if new != old && self.analysis.would_clash(old, span, new.text) {
            return Err(format!("{} is already taken in this scope", spelt(new)));
        }
        let edit = |span: Span| {
            let is_string = document.text(span).starts_with('"');
            TextEdit {
                range: self.analysis.range(span),
                text: if is_string { format!("\"{}\"", new.text) } else { spelt(new) },
            }
        };
        let checked = if old.kind == NameKind::Symbol { self.checked_names(span, old.text) } else { Vec::new() };
        let in_checks = checked
            .into_iter()
            .map(|span| TextEdit { range: self.analysis.range(span), text: spelt(new)[1..].to_owned() });
        Ok(spans.into_iter().map(edit).chain(in_checks).sorted_by_key(|edit| edit.range.start).collect())
    }

    fn rename_member(&self, old: &str, owner: Owner<'_>, new_name: &str) -> Result<Vec<TextEdit>, String> {
        let new = new_name.trim().trim_matches('"');
        if new.is_empty() || new.contains(|c: char| c.is_control() || "\"\\".contains(c)) {
            return Err(format!(
                "`{}` is no valid name: it must be one line, without `\"` and `\\`",
                new_name.escape_debug()
            ));
        }
        let members = self.members_of(owner);
        if new != old && members.iter().any(|own| own.is_definition && own.name == new) {
            return Err(format!("\"{new}\" is already taken in this symbol"));
        }
        let edit = |span| TextEdit { range: self.analysis.range(unquoted(span)), text: new.to_owned() };
        Ok(members.iter().filter(|own| own.name == old).map(|own| edit(own.span)).collect())
    }
}

fn unquoted(string: Span) -> Span {
    Span { start: string.start + 1, end: string.end - 1, ..string }
}

fn is_bare_symbol(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') && text.bytes().all(is_word_byte)
}

fn spelt(Name { kind, text }: Name<'_>) -> String {
    let quote = if kind == NameKind::Symbol && !is_bare_symbol(text) { "\"" } else { "" };
    format!("{}{quote}{text}{quote}", kind.sigil())
}

fn checked_name(kind: NameKind, given: &str) -> Result<Name<'_>, String> {
    let text = given.trim().strip_prefix(kind.sigil()).unwrap_or(given.trim());
    let quoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| kind == NameKind::Symbol);
    let text = quoted.unwrap_or(text);
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
    // A final `-` would make an arrow of a `>` behind it.
    let is_word =
        text.bytes().all(is_name_byte) && !text.starts_with(|c: char| c.is_ascii_digit()) && !text.ends_with('-');
    let (is_valid, rule) = match kind {
        NameKind::Value | NameKind::Block => {
            (is_number || is_word, "a number, or letters, digits and `_$.-` that start with no digit")
        }
        NameKind::Symbol if quoted.is_some() => {
            (!text.contains(|c: char| c.is_control() || "\"\\".contains(c)), "one line, without `\"` and `\\`")
        }
        NameKind::Symbol => {
            (is_bare_symbol(text), "letters, digits and `_$.` that start with a letter or `_`, or a text in quotes")
        }
        NameKind::AttrAlias | NameKind::TypeAlias => {
            (is_word && !text.contains('.'), "letters, digits and `_$-` that start with no digit")
        }
    };
    if is_valid && !text.is_empty() {
        Ok(Name { kind, text })
    } else {
        Err(format!("`{}` is no valid name: behind the `{}` it must be {rule}", given.escape_debug(), kind.sigil()))
    }
}
