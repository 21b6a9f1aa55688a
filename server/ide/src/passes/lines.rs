//! The statements of one dump, in a form that no renumbering of values or aliases changes.
//!
//! The dump of a function spells out what that of a module puts into aliases, so an alias hashes as its text does.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use analysis::{Analysis, Name, Stmt, Token};
use rustc_hash::{FxBuildHasher, FxHashMap};
use syntax::{StatementKind, Window};

/// The hash of a run of tokens, from which that of two runs in a row follows.
#[derive(Clone, Copy)]
struct Print {
    hash: u64,
    scale: u64,
}

impl Print {
    const EMPTY: Print = Print { hash: 0, scale: 1 };

    fn of(token: &str) -> Print {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        Print { hash: FxBuildHasher.hash_one(token), scale: ODD }
    }

    fn then(self, next: Print) -> Print {
        let hash = self.hash.wrapping_mul(next.scale).wrapping_add(next.hash);
        Print { hash, scale: self.scale.wrapping_mul(next.scale) }
    }
}

/// Where a value is defined: so many lines up, as the nth name there.
pub(super) type Source = Option<(u32, u32)>;

pub(super) struct Line<'a> {
    pub statement: Stmt<'a>,
    /// Of its text without the names of values.
    pub hash: u64,
    /// For each value that it uses.
    pub sources: Box<[Source]>,
    /// The hash of its location.
    pub location: Option<u64>,
    /// For a head.
    pub op: Option<&'a str>,
}

/// An op that a pass can run on, and so be dumped alone.
pub(super) struct Unit<'a> {
    pub name: UnitName<'a>,
    pub lines: Range<usize>,
    /// How many units of its dump are around it.
    pub depth: usize,
}

/// The op and its symbol.
pub(super) type UnitName<'a> = (&'a str, Option<&'a str>);

/// The first op of a dump. What follows it is the compiler's other output.
pub(super) struct Listing<'a> {
    pub lines: Vec<Line<'a>>,
    /// In the order of their heads.
    pub units: Vec<Unit<'a>>,
}

#[derive(Default)]
struct Normalizer<'a> {
    aliases: FxHashMap<&'a str, Print>,
    /// The line and the place of the latest definition of each name.
    values: FxHashMap<&'a str, (usize, u32)>,
}

impl<'a> Normalizer<'a> {
    fn print(&self, tokens: &[Token<'_>]) -> Print {
        let of_token = |token: &Token<'_>| match token.text.as_bytes()[0] {
            b'%' => Print::of("%"),
            b'#' | b'!' => self.aliases.get(token.text).copied().unwrap_or_else(|| Print::of(token.text)),
            // Whether this prefix is printed depends on the op around.
            _ => Print::of(token.text.strip_prefix("builtin.").unwrap_or(token.text)),
        };
        tokens.iter().map(of_token).fold(Print::EMPTY, Print::then)
    }

    fn define_alias(&mut self, tokens: &[Token<'a>]) {
        let print = match tokens {
            [_, _, keyword, _, inner @ .., _] if keyword.text == "loc" => self.print(inner),
            [_, _, value @ ..] => self.print(value),
            _ => return,
        };
        self.aliases.entry(tokens[0].text).or_insert(print);
    }

    fn sources(&mut self, statement: Stmt<'a>, tokens: &[Token<'a>], line: usize) -> Box<[Source]> {
        let (mut sources, mut defined) = (Vec::new(), Vec::new());
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name('%')) {
            let binds =
                tokens.get(index + 1).is_some_and(|next| next.text == "=" || next.text == ":" && token.touches(next));
            if binds || statement.is_head() && token.span.start < statement.name_start {
                defined.push(token.text);
            } else {
                sources.push(self.values.get(token.text).map(|(own, place)| ((line - own) as u32, *place)));
            }
        }
        self.values.extend(defined.into_iter().zip(0..).map(|(name, place)| (name, (line, place))));
        sources.into()
    }
}

impl<'a> Listing<'a> {
    pub fn of(analysis: &'a Analysis, section: &'a [Arc<Window>]) -> Listing<'a> {
        let statements: Vec<_> = analysis.walk(section, |_| true).collect();
        let mut normalizer = Normalizer::default();
        for alias in statements.iter().filter(|statement| statement.kind == StatementKind::Alias) {
            normalizer.define_alias(&alias.tokens());
        }
        let mut listing = Listing { lines: Vec::new(), units: Vec::new() };
        // For each open op: its unit, and whether the ops in it are units too.
        let mut open: Vec<Option<(usize, bool)>> = Vec::new();
        let ops = statements.into_iter().skip_while(|statement| !statement.is_head());
        for statement in ops.filter(|own| own.start < own.end || own.is_tail()) {
            let (tokens, line) = (statement.tokens(), listing.lines.len());
            let op = statement.is_head().then(|| full_name(analysis, statement));
            let is_unit = open.last().is_none_or(|around| around.is_some_and(|(_, is_table)| is_table));
            if let Some(op) = op.filter(|_| is_unit && statement.may_have_region() || open.is_empty()) {
                let symbol = analysis.defined_symbol(statement, &tokens, true).and_then(|at| Name::of(&tokens, at));
                let depth = open.len();
                open.push(Some((listing.units.len(), analysis.is_symbol_table(statement))));
                listing.units.push(Unit { name: (op, symbol.map(|name| name.text)), lines: line..line + 1, depth });
                normalizer.values.clear();
            } else if statement.is_head() {
                open.push(None);
            }
            let sources = normalizer.sources(statement, &tokens, line);
            let location = tokens.iter().rposition(|token| token.text == "loc" && token.bracket.is_none());
            let location = location.map(|start| normalizer.print(&tokens[start..]).hash);
            listing.lines.push(Line { statement, hash: normalizer.print(&tokens).hash, sources, location, op });
            let is_last = !statement.opens_region && (statement.is_head() || statement.is_tail());
            if let Some(Some((unit, _))) = open.pop_if(|_| is_last) {
                listing.units[unit].lines.end = line + 1;
            }
            if open.is_empty() {
                break;
            }
        }
        listing
    }
}

fn full_name<'a>(analysis: &'a Analysis, head: Stmt<'a>) -> &'a str {
    let name = head.op_name().text;
    if name.contains('.') { name } else { analysis.registry().op(name).map_or(name, |entry| &entry.name) }
}
