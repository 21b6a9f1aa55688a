//! Turns the text of statements into ops. Reading needs no other op, so windows are read in parallel.

mod affine;
mod attributes;
mod declared;
mod default_dialect;
mod dialect;
mod format;
mod lists;
mod literals;
mod locations;
mod metadata;
mod operation;
mod own_shaped;
mod parameters;
mod parts;
mod run;
mod slots;
mod stripped;
mod types;
mod unknown;
mod window;

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use ir::Type;
use smallvec::SmallVec;
use smol_str::SmolStr;
use syntax::{Cursor, Document, Span, SpanMap, Statement, StatementKind, Window};

use crate::Registry;
use crate::aliases::Aliases;
pub use default_dialect::DefaultDialect;
pub use operation::read_again;
use rules::{Constraint, Finding, Op, Written, codes, limits};
pub use window::{Action, Label, ReadWindow, read_window};

/// Why reading ended early.
#[derive(Debug)]
pub enum Stop {
    Fault(Box<Finding>),
    /// What follows is syntax that only C++ knows. The op raises nothing.
    Unknown,
}

pub type Read<T> = Result<T, Stop>;

/// Types to read in the place of those that are written.
pub type Overlay = SpanMap<Type>;

/// The statements of one op.
pub type Pieces<'a> = [(&'a Window, Statement)];

pub struct Context<'a> {
    registry: &'a Registry,
    aliases: &'a Aliases,
    overlay: Option<&'a Overlay>,
    /// Without it, each alias counts as defined before its uses.
    document: Option<&'a Document>,
    pub used_aliases: RefCell<Vec<SmolStr>>,
    seen_lists: lists::SeenLists,
}

impl<'a> Context<'a> {
    pub fn new(registry: &'a Registry, aliases: &'a Aliases, overlay: Option<&'a Overlay>) -> Self {
        let (used_aliases, seen_lists) = Default::default();
        Context { registry, aliases, overlay, document: None, used_aliases, seen_lists }
    }

    pub fn within(self, document: &'a Document) -> Self {
        Context { document: Some(document), ..self }
    }
}

/// Reads one op: it is a [`Cursor`], knows MLIR's common syntax, and collects the parts of the op.
pub struct Reader<'a> {
    cursor: Cursor<'a>,
    context: &'a Context<'a>,
    pieces: &'a Pieces<'a>,
    piece: usize,
    op: Op<'a>,
    operand_types: SmallVec<[(u16, Written); 6]>,
    result_types: SmallVec<[(u16, Written); 2]>,
    /// The slots for which the syntax has a place for types, even if it lists none.
    typed_slots: SmallVec<[(bool, u16); 8]>,
    depth: usize,
    /// The deepest level reached and the bytes added, with aliases expanded.
    height: usize,
    expansion: usize,
    last_signature: Option<(Span, Vec<Span>, Vec<Span>)>,
    /// Where the latest number or elements had their type.
    last_attr_type: Option<Span>,
}

impl<'a> Deref for Reader<'a> {
    type Target = Cursor<'a>;
    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for Reader<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

/// A cursor over a statement, without the braces of regions.
fn cursor_over<'a>((window, statement): (&'a Window, Statement)) -> Cursor<'a> {
    let start = statement.start + u32::from(statement.kind == StatementKind::Tail);
    let end = statement.end - u32::from(statement.opens_region && window.text[..statement.end as usize].ends_with('{'));
    Cursor::new(&window.text, Span { window: window.id, start, end })
}

impl<'a> Reader<'a> {
    pub fn new(context: &'a Context<'a>, pieces: &'a Pieces<'a>) -> Self {
        Reader {
            cursor: cursor_over(pieces[0]),
            context,
            pieces,
            piece: 0,
            op: Op::default(),
            operand_types: SmallVec::new(),
            result_types: SmallVec::new(),
            typed_slots: SmallVec::new(),
            depth: 0,
            height: 0,
            expansion: 0,
            last_signature: None,
            last_attr_type: None,
        }
    }

    /// The op as far as it is read.
    pub fn op(&self) -> &Op<'a> {
        &self.op
    }

    pub fn fault<T>(&self, span: Span, message: impl Into<String>) -> Read<T> {
        Err(Stop::Fault(Finding::new(codes::SYNTAX, span, message).into()))
    }

    /// Fails at the next token: `expected("a type")`.
    #[cold]
    pub fn expected<T>(&self, what: &str) -> Read<T> {
        let mut ahead = self.cursor;
        match ahead.token() {
            "" if self.at_region() => self.fault(self.behind(), format!("expected {what}, not a region")),
            "" => self.fault(self.behind(), format!("expected {what}")),
            token if token.starts_with('"') && self.cursor.clone().string().is_none() => {
                self.fault(self.next_span(), "the string is not closed on its line")
            }
            token => self.fault(
                self.next_span(),
                format!(
                    "expected {what}, not `{}`",
                    token.escape_debug().take(40).collect::<String>().replace("\\\"", "\"")
                ),
            ),
        }
    }

    #[inline]
    pub fn expect(&mut self, token: &str) -> Read<()> {
        match self.eat(token) {
            true => Ok(()),
            // Braces that hold no ops, and were taken for a region.
            false if token == "{" && self.at_region() => Err(Stop::Unknown),
            false => self.expected(&format!("`{token}`")),
        }
    }

    /// Notes a fault and reads on. The op's rules are not run.
    pub fn complain(&mut self, constraint: Constraint, span: Span, message: impl Into<String>) {
        self.op.faults.push(Finding::new(constraint, span, message));
    }

    /// One or more items, separated by commas.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = Vec::with_capacity(4);
        items.push(item(self)?);
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between brackets, separated by commas.
    pub fn delimited<T>(&mut self, open: &str, close: &str, item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.separated(item)? };
        if self.eat(close) { Ok(items) } else { self.expected(&format!("`,` or `{close}`")) }
    }

    /// Reads something that sets no part of the op, and steps back if that fails.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Option<T> {
        let (cursor, faults) = (self.cursor, self.op.faults.len());
        let outcome = read(self).ok();
        if outcome.is_none() {
            self.cursor = cursor;
            self.op.faults.truncate(faults);
        }
        outcome
    }

    /// The brackets that open here, and what they hold.
    pub fn balanced(&mut self) -> Read<&'a str> {
        match self.cursor.group() {
            Some(inside) => Ok(inside),
            None if b"<([{".contains(&self.peek()) => self.fault(self.next_span(), "this bracket is never closed"),
            None => self.expected("an opening bracket"),
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    fn reach(&mut self, level: usize) -> Read<()> {
        self.height = self.height.max(level);
        if level <= limits::NESTING {
            return Ok(());
        }
        let message = format!("this is nested more than {} levels deep, the limit", limits::NESTING);
        Err(Stop::Fault(Finding::new(codes::LIMIT, self.next_span(), message).into()))
    }
}
