//! What can be said of an op whose syntax is not known.

use ir::Attr;

use super::{Reader, Written, cursor_over};
use rules::{Binder, BinderForm, Successor, Value};

impl Reader<'_> {
    /// Notes the values, blocks and the symbol that the op mentions, and the result types that it plainly declares.
    /// Returns whether its brackets and quotes balance, and it ends where an op can end.
    pub(super) fn skim(&mut self, named: usize) -> bool {
        let (mut depth, mut is_whole, mut last) = (0i32, true, "");
        // For each open parenthesis, the token before it.
        let (mut declared, mut leads) = (None, Vec::new());
        loop {
            while !self.at_end() {
                let (start, before) = (self.here(), last);
                match self.peek() {
                    b'%' if self.mention(last, leads.last().copied().flatten()) => last = "%",
                    b'@' if self.op.attrs.is_empty() && depth == 0 => match self.symbol_name() {
                        Ok(_) if self.at("::") || before == ":" => {}
                        Ok(name) => self.set_attr("sym_name", Attr::String(name.into()), start),
                        Err(_) => last = "@",
                    },
                    _ => last = self.token(),
                }
                match last {
                    "(" | "[" | "{" | "<" => {
                        depth += 1;
                        leads.push((last == "(").then_some(before));
                    }
                    ")" | "]" | "}" | ">" => {
                        depth -= 1;
                        leads.pop();
                    }
                    "->" | ":" | "to" | "into" if depth <= 0 && named > 0 => {
                        let behind = self.cursor;
                        declared = self
                            .attempt(|reader| reader.plain_results(last == "->"))
                            .or(declared.filter(|_| last == ":"));
                        self.cursor = behind;
                    }
                    label if label.len() > 1 && label.starts_with('^') => {
                        self.op.successors.push(Successor { label: label.into(), span: self.since(start) });
                    }
                    string if string.starts_with('"') => is_whole &= string.len() > 1 && string.ends_with('"'),
                    _ => {}
                }
                last = if self.text_since(start).starts_with('@') { "@" } else { last };
            }
            self.piece += 1;
            let Some(next) = self.pieces.get(self.piece) else { break };
            (self.cursor, last) = (cursor_over(*next), "}");
        }
        let types = declared
            .filter(|types: &Vec<Written>| types.len() == named)
            .unwrap_or_else(|| vec![Written::default(); named]);
        self.op.results =
            types.iter().map(|written| Value { is_type_guessed: true, ..Value::default() }.typed(written)).collect();
        self.op.faults.clear();
        is_whole && depth <= 0 && ![":", ",", "->", "="].contains(&last)
    }

    fn plain_results(&mut self, after_arrow: bool) -> super::Read<Vec<Written>> {
        if after_arrow && self.at("(") { self.result_types() } else { self.types() }
    }

    /// A value, which is an operand or else one that the op binds. `lead` is the token before its list, if that is
    /// in parentheses, and `last` the token before it.
    fn mention(&mut self, last: &str, lead: Option<&str>) -> bool {
        let Some(value) = self.attempt(Self::operand) else { return false };
        let behind = self.cursor;
        let is_listed =
            lead.is_some() && (last == "(" || last == "," && self.op.binders.last().is_some_and(Binder::is_typed));
        let written = if self.eat(":") { self.attempt(Self::ty) } else { None };
        let ends_member = self.eat(",") && self.at_operand() || self.at(")") || self.at("{") || self.at("loc");
        self.cursor = behind;
        let form = match &written {
            _ if self.at("=") => {
                let mut ahead = self.cursor;
                let may_lead = lead.is_none() && !self.pieces[self.piece].1.opens_region && ahead.eat("=");
                if may_lead && ahead.peek_word().is_some() { BinderForm::Leading } else { BinderForm::Assigned }
            }
            Some(_) if is_listed && ends_member => {
                let has_keyword = lead.is_some_and(|lead| lead.starts_with(|first: char| first.is_ascii_alphabetic()));
                if has_keyword { BinderForm::TypedInClause } else { BinderForm::Typed }
            }
            Some(_) if self.is_adjacent() => BinderForm::Annotated,
            _ => BinderForm::Mentioned,
        };
        let typed =
            written.filter(|_| matches!(form, BinderForm::Typed | BinderForm::TypedInClause)).unwrap_or_default();
        if last == "(" {
            // Only the last list can head a region.
            let earlier = self.op.binders.iter_mut().rev().take_while(|binder| binder.piece == self.piece as u32);
            earlier
                .take_while(|binder| binder.form == BinderForm::Typed)
                .for_each(|binder| binder.form = BinderForm::TypedInClause);
        }
        self.op.binders.push(Binder { value: value.clone().typed(&typed), form, piece: self.piece as u32 });
        self.op.operands.push(value);
        true
    }
}
