//! Reads all statements of a window, into what the checker is to do in order.

use rules::{Finding, Op, Value, codes};
use smol_str::SmolStr;
use syntax::{Layout, RegionId, Span, Statement, StatementKind, Window};

use super::run::{Item, Ops, OwnedPieces, Run, group, joined, may_be_dictionary, may_continue, split_at_region};
use super::{Context, DefaultDialect, Read, Reader, Stop};
use crate::Registry;

pub struct Label {
    pub name: SmolStr,
    pub span: Span,
    pub args: Vec<Value>,
    pub faults: Vec<Finding>,
}

/// Numbers index the window's ops.
pub enum Action {
    /// An op without regions.
    Whole(usize),
    /// An op with regions starts, or goes on from an earlier window.
    Begin {
        op: usize,
        is_resumed: bool,
    },
    /// The region opens that this statement of the op ends with.
    Enter {
        op: usize,
        piece: u32,
        region: RegionId,
    },
    Leave {
        op: usize,
        piece: u32,
        unclosed: Option<Span>,
    },
    Finish(usize),
    Label(Label),
    /// An alias or metadata, by its first token.
    TopLevel(Span),
    Stray(Finding),
}

pub struct ReadWindow<'a> {
    pub actions: Vec<Action>,
    pub ops: Vec<Op<'a>>,
    pub pieces: Vec<OwnedPieces<'a>>,
    pub used_aliases: Vec<SmolStr>,
}

/// Of the regions of one op that are tried as dictionaries, and the other way round.
const MOST_TRIALS: usize = 4;

struct WindowReader<'a, 'c> {
    registry: &'a Registry,
    context: Context<'c>,
    window: &'a Window,
    items: Vec<Item>,
    runs: Vec<Run<'a>>,
    read: Ops<'a>,
    actions: Vec<Action>,
    /// One for each open region.
    defaults: Vec<DefaultDialect<'a>>,
    /// The action that enters each region that was opened here and is still open.
    entered: Vec<usize>,
    local_regions: u32,
}

pub fn read_window<'a>(
    registry: &'a Registry,
    context: Context<'_>,
    window: &'a Window,
    layout: &'a Layout,
) -> ReadWindow<'a> {
    let mut defaults = vec![DefaultDialect::TOP_LEVEL];
    for owner in layout.owners.iter() {
        defaults.push(defaults[defaults.len() - 1].inside(registry, owner));
    }
    let (items, runs) = group(window, layout);
    let read = Ops { ops: Vec::with_capacity(runs.len()), pieces: Vec::with_capacity(runs.len()) };
    let (actions, entered) = (Vec::with_capacity(items.len()), Vec::new());
    let mut reader =
        WindowReader { registry, context, window, items, runs, read, actions, defaults, entered, local_regions: 0 };
    let mut index = 0;
    while index < reader.items.len() {
        reader.take(index);
        index += 1;
    }
    let WindowReader { context, read: Ops { ops, pieces }, mut actions, entered, .. } = reader;
    for (ordinal, entered) in entered.into_iter().enumerate() {
        set_region(&mut actions[entered], RegionId::Spanning(window.id, ordinal as u32));
    }
    ReadWindow { actions, ops, pieces, used_aliases: context.used_aliases.into_inner() }
}

impl<'a> WindowReader<'a, '_> {
    fn take(&mut self, index: usize) {
        match self.items[index] {
            Item::Joined => {}
            Item::Other(statement) => self.actions.push(other_statement(&self.context, self.window, statement)),
            Item::StrayClose(Statement { start, .. }) => {
                let brace = self.window.span(start as usize..start as usize + 1);
                self.actions.push(Action::Stray(Finding::new(codes::SYNTAX, brace, "this `}` closes nothing")));
            }
            Item::Piece { run, piece } => {
                if piece > 0 {
                    self.defaults.pop();
                }
                let is_new = self.runs[run].ops.is_none();
                if is_new {
                    self.read_run(run, index);
                }
                if let Item::Piece { piece, .. } = self.items[index] {
                    self.act(run, piece, is_new);
                }
            }
        }
    }

    fn default_dialect(&self) -> DefaultDialect<'a> {
        self.defaults[self.defaults.len() - 1]
    }

    /// Adds the ops of these pieces. Returns whether their syntax was followed.
    fn read_pieces(&mut self, pieces: OwnedPieces<'a>) -> bool {
        let first = self.read.ops.len();
        self.read.read(self.registry, &self.context, self.default_dialect(), pieces);
        !self.read.have_faults(first)
    }

    fn read_run(&mut self, run: usize, index: usize) {
        let (first, pieces) = (self.read.ops.len(), std::mem::take(&mut self.runs[run].pieces));
        let mut owner = run;
        if !self.read_pieces(pieces.clone()) {
            let faulty = (self.read.ops.split_off(first), self.read.pieces.split_off(first));
            match self.read_joined(run, index, &pieces) {
                Some(joined) => owner = joined,
                None => {
                    self.read.ops.extend(faulty.0);
                    self.read.pieces.extend(faulty.1);
                }
            }
        } else {
            self.open_inline_regions(run, index, first, pieces);
        }
        (self.runs[owner].ops, self.runs[owner].current) = (Some(first..self.read.ops.len()), (first, 0));
    }

    /// Reads a run again for each pair of braces that the outline took for a dictionary, and its op for a region.
    fn open_inline_regions(&mut self, run: usize, index: usize, first: usize, mut pieces: OwnedPieces<'a>) {
        for _ in 0..MOST_TRIALS {
            let regions = self.read.ops[first..].iter().flat_map(|op| &op.regions);
            let mut inline = regions.filter(|region| region.piece.is_none() && region.block_count.is_none());
            let Some((piece, inner)) = inline.find_map(|region| split_at_region(&mut pieces, region.span)) else {
                return;
            };
            self.read.truncate(first);
            self.read_pieces(pieces.clone());
            let mut opener = None;
            for (at, item) in self.items.iter_mut().enumerate().skip(index) {
                match item {
                    Item::Piece { run: own, piece: later } if *own == run && *later > piece => *later += 1,
                    Item::Piece { run: own, piece: same } if *own == run && *same == piece => opener = Some(at),
                    _ => {}
                }
            }
            if let Some(at) = opener {
                self.runs.push(Run::new(smallvec::smallvec![(self.window, inner)], true));
                let inside = Item::Piece { run: self.runs.len() - 1, piece: 0 };
                self.items.splice(at + 1..at + 1, [inside, Item::Piece { run, piece: piece + 1 }]);
            }
        }
    }

    /// Tries a faulty run together with a statement that may be a part of it. Returns the run that has the ops then.
    fn read_joined(&mut self, run: usize, index: usize, pieces: &[(&'a Window, Statement)]) -> Option<usize> {
        if let ([(_, head)], Some(&Item::Piece { run: next, piece: 0 })) = (pieces, self.items.get(index + 1))
            && !head.opens_region
            && let [(_, rest)] = self.runs[next].pieces[..]
            && !rest.opens_region
            && may_continue(self.window, *head, rest)
        {
            self.read_on_trial(joined(&[pieces, &self.runs[next].pieces].concat(), 0))?;
            self.items[index] = Item::Joined;
            return Some(next);
        }
        let doubtful = (0..pieces.len() - 1).filter(|&piece| may_be_dictionary(pieces[piece], pieces[piece + 1]));
        let piece = doubtful.take(MOST_TRIALS).find(|&piece| self.read_on_trial(joined(pieces, piece)).is_some())?;
        for at in index..self.items.len() {
            match &mut self.items[at] {
                Item::Piece { run: own, piece: later } if *own == run && *later > piece + 1 => *later -= 1,
                Item::Piece { run: own, piece: later } if *own == run && *later == piece + 1 => {
                    self.items[at - 1..=at].fill(Item::Joined);
                }
                _ => {}
            }
        }
        Some(run)
    }

    fn read_on_trial(&mut self, pieces: OwnedPieces<'a>) -> Option<()> {
        let first = self.read.ops.len();
        if self.read_pieces(pieces) && self.read.ops[first].state == rules::OpState::Read {
            return Some(());
        }
        self.read.truncate(first);
        None
    }

    /// Notes what is to be done for each op that has a part in this piece of a run.
    fn act(&mut self, run: usize, piece: usize, is_new: bool) {
        let end = self.runs[run].ops.as_ref().map_or(0, |ops| ops.end);
        loop {
            let (op, head) = self.runs[run].current;
            let count = self.read.pieces[op].len();
            if piece < head + count || op + 1 == end {
                self.act_on(run, op, piece - head, is_new);
            }
            if op + 1 == end || piece + 1 < head + count {
                return;
            }
            self.runs[run].current = (op + 1, head + count - 1);
        }
    }

    fn act_on(&mut self, run: usize, op: usize, piece: usize, is_new: bool) {
        let pieces = &self.read.pieces[op];
        let opens = pieces.get(piece).is_some_and(|(_, statement)| statement.opens_region);
        if piece == 0 && !opens {
            return self.actions.push(Action::Whole(op));
        }
        if let Some((window, opener)) = piece.checked_sub(1).map(|before| pieces[before]) {
            if let Some(entered) = self.entered.pop() {
                set_region(&mut self.actions[entered], RegionId::Local(self.window.id, self.local_regions));
                self.local_regions += 1;
            }
            let brace = window.span(opener.end as usize - 1..opener.end as usize);
            self.actions.push(Action::Leave {
                op,
                piece: piece as u32 - 1,
                unclosed: (piece == pieces.len()).then_some(brace),
            });
        }
        if piece == 0 || is_new {
            self.actions.push(Action::Begin { op, is_resumed: piece > 0 });
        }
        if !opens {
            return self.actions.push(Action::Finish(op));
        }
        let (window, opener) = pieces[piece];
        if !window.text[..opener.end as usize].ends_with('{') && self.read.ops[op].state != rules::OpState::Broken {
            let end = window.span_of(&opener).at_end();
            self.actions.push(Action::Stray(Finding::new(codes::SYNTAX, end, "expected `{`")));
        }
        // As later windows see it, which know only the statements as the outline has them.
        let (first, head) = self.runs[run].head;
        let outlined = window.statements[..window.statements.partition_point(|own| own.start < opener.end)].last();
        let is_doubtful = outlined.is_some_and(|statement| window.may_start_op(statement));
        let written = if is_doubtful { "" } else { first.op_name(&head) };
        let inside = self.default_dialect().inside(self.registry, written);
        self.defaults.push(inside);
        self.entered.push(self.actions.len());
        self.actions.push(Action::Enter { op, piece: piece as u32, region: RegionId::Section(self.window.id) });
    }
}

fn set_region(enter: &mut Action, id: RegionId) {
    if let Action::Enter { region, .. } = enter {
        *region = id;
    }
}

fn other_statement(context: &Context<'_>, window: &Window, statement: Statement) -> Action {
    let pieces = [(window, statement)];
    let mut reader = Reader::new(context, &pieces);
    let stray = |span: Span, message: &str| Action::Stray(Finding::new(codes::SYNTAX, span, message));
    match statement.kind {
        StatementKind::Label => Action::Label(reader.label()),
        StatementKind::Stray => stray(reader.next_span(), "expected an op"),
        StatementKind::Metadata => match (reader.next_span(), reader.metadata()) {
            (_, Err(Stop::Fault(fault))) => Action::Stray(*fault),
            (span, _) => Action::TopLevel(span),
        },
        _ => Action::TopLevel(reader.next_span()),
    }
}

impl Reader<'_> {
    fn label(&mut self) -> Label {
        let (span, name) = (self.next_span(), self.token().into());
        let start = self.cursor;
        let args = self.label_arguments().unwrap_or_else(|stop| {
            if let Stop::Fault(fault) = stop {
                self.op.faults.push(*fault);
            }
            // Its arguments still count as defined.
            self.cursor = start;
            let mut args = Vec::new();
            while !self.at_end() {
                args.extend(self.attempt(Self::operand).or_else(|| self.token().is_empty().then(Value::default)));
            }
            args
        });
        Label { name, span, args, faults: std::mem::take(&mut self.op.faults) }
    }

    fn label_arguments(&mut self) -> Read<Vec<Value>> {
        let args = if self.at("(") { self.delimited("(", ")", |reader| Ok(reader.argument()?.0))? } else { Vec::new() };
        self.expect(":").map(|()| args)
    }
}
