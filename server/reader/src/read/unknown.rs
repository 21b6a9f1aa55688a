//! What can be said of an op whose syntax is not known.

use ir::Attr;

use super::{Reader, Written, cursor_over};
use rules::{Successor, Value};

impl Reader<'_> {
    /// Notes the values, blocks and the symbol that the op mentions, and the result types that it plainly declares.
    /// Returns whether its brackets and quotes balance, and it ends where an op can end.
    pub(super) fn skim(&mut self, named: usize) -> bool {
        let (mut depth, mut is_whole, mut last) = (0i32, true, "");
        let mut declared = None;
        loop {
            while !self.at_end() {
                let start = self.here();
                match self.peek() {
                    b'%' if self.mention() => last = "%",
                    b'@' if self.op.attrs.is_empty() && depth == 0 => match self.symbol_name() {
                        Ok(name) => self.set_attr("sym_name", Attr::String(name.into()), start),
                        Err(_) => last = "@",
                    },
                    _ => last = self.token(),
                }
                match last {
                    "(" | "[" | "{" | "<" => depth += 1,
                    ")" | "]" | "}" | ">" => depth -= 1,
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
        self.op.results = types.iter().map(|written| Value::default().typed(written)).collect();
        self.op.faults.clear();
        is_whole && depth <= 0 && ![":", ",", "->", "="].contains(&last)
    }

    fn plain_results(&mut self, after_arrow: bool) -> super::Read<Vec<Written>> {
        if after_arrow && self.at("(") { self.result_types() } else { self.types() }
    }

    /// A value, which is an operand or else an argument that the op binds for its regions.
    fn mention(&mut self) -> bool {
        let Some(value) = self.attempt(Self::operand) else { return false };
        if self.pieces[0].1.opens_region {
            let behind = self.cursor;
            let is_argument = self.is_adjacent() && self.eat(":");
            let written = if is_argument { self.attempt(Self::ty) } else { None };
            let surely_binds = is_argument || self.at("=");
            self.cursor = behind;
            self.op.binders.push((value.clone().typed(&written.unwrap_or_default()), surely_binds));
        }
        self.op.operands.push(value);
        true
    }
}
