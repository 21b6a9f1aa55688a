//! Corrects the outline: a known op ends where its syntax does, whatever the lines propose.
//!
//! A *run* is a head with its tails. It mostly is one op, but may hold several, or only a part of one.

use std::ops::Range;

use rules::{Op, OpState};
use smallvec::{SmallVec, smallvec};
use syntax::{Layout, Piece, Span, Statement, StatementKind, Step, Window};

use super::operation::{Boundary, read_op};
use super::{Context, DefaultDialect};
use crate::Registry;

pub type OwnedPieces<'a> = SmallVec<[(&'a Window, Statement); 2]>;

/// A step of the window. Numbers index its runs.
#[derive(Clone, Copy)]
pub(super) enum Item {
    /// A statement of a run, by its place there. The place behind the last stands for a `}` that is missing.
    Piece {
        run: usize,
        piece: usize,
    },
    Other(Statement),
    StrayClose(Statement),
    /// It has turned out to be a part of another statement.
    Joined,
}

pub(super) struct Run<'a> {
    /// Empty once they are read.
    pub pieces: OwnedPieces<'a>,
    pub head: (&'a Window, Statement),
    pub is_local: bool,
    pub ops: Option<Range<usize>>,
    /// The op that the window has come to, and the place in the run of its head.
    pub current: (usize, usize),
}

impl<'a> Run<'a> {
    pub fn new(pieces: OwnedPieces<'a>, is_local: bool) -> Self {
        Run { head: pieces[0], pieces, is_local, ops: None, current: (0, 0) }
    }
}

pub(super) fn group<'a>(window: &'a Window, layout: &'a Layout) -> (Vec<Item>, Vec<Run<'a>>) {
    let mut shared = layout.shared_ops.iter().map(|pieces| {
        let piece = |(at, Piece { window, statement }): (usize, &'a Piece)| {
            let statement = window.statements[*statement as usize];
            (&**window, Statement { opens_region: statement.opens_region || at + 1 < pieces.len(), ..statement })
        };
        pieces.iter().enumerate().map(piece).collect::<OwnedPieces<'a>>()
    });
    let mut next_shared = || shared.next().expect("the layout lists each op that crosses the window's edge");
    let (mut items, mut runs) =
        (Vec::with_capacity(window.statements.len()), Vec::with_capacity(window.statements.len()));
    // For each region opened here: its run, and the piece that opens it.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for step in layout.steps(window) {
        let statement = match step {
            Step::Take(index) => Some(window.statements[index as usize]),
            Step::MissingOpen(index) => Some(Statement { opens_region: true, ..window.statements[index as usize] }),
            Step::MissingClose => None,
            Step::StrayClose(index) => {
                items.push(Item::StrayClose(window.statements[index as usize]));
                continue;
            }
        };
        let (run, piece) = match statement {
            Some(head) if head.kind == StatementKind::Head => {
                runs.push(Run::new(smallvec![(window, head)], true));
                (runs.len() - 1, 0)
            }
            Some(other) if other.kind != StatementKind::Tail => {
                items.push(Item::Other(other));
                continue;
            }
            tail => match open.pop() {
                Some((run, piece)) => {
                    let Run { pieces, is_local, .. } = &mut runs[run];
                    pieces.extend(tail.filter(|_| *is_local).map(|tail| (window, tail)));
                    (run, piece + 1)
                }
                None => {
                    let all = next_shared();
                    let earlier = all.iter().take_while(|(other, _)| other.id != window.id).count();
                    runs.push(Run::new(all, false));
                    (runs.len() - 1, earlier)
                }
            },
        };
        items.push(Item::Piece { run, piece });
        open.extend(statement.is_some_and(|statement| statement.opens_region).then_some((run, piece)));
    }
    for (run, _) in open {
        if runs[run].is_local {
            runs[run] = Run::new(next_shared(), false);
        }
    }
    (items, runs)
}

/// The ops of a window as they are read, each with its own statements.
pub(super) struct Ops<'a> {
    pub ops: Vec<Op<'a>>,
    pub pieces: Vec<OwnedPieces<'a>>,
}

impl<'a> Ops<'a> {
    /// Adds the ops of a run.
    pub fn read(
        &mut self,
        registry: &'a Registry,
        context: &Context<'_>,
        default: DefaultDialect<'a>,
        mut run: OwnedPieces<'a>,
    ) {
        let mut first = 0;
        loop {
            let place = self.ops.len();
            self.ops.resize_with(place + 1, Op::default);
            let boundary = read_op(&mut self.ops[place], registry, context, default, &run[first..]);
            let Some(Boundary { piece, end, next }) = boundary else {
                run.drain(..first);
                return self.pieces.push(run);
            };
            let mut own = OwnedPieces::from(&run[first..=first + piece]);
            own[piece].1 = Statement { end, opens_region: false, ..own[piece].1 };
            self.pieces.push(own);
            first += piece;
            run[first].1 = Statement { kind: StatementKind::Head, start: next, name_start: next, ..run[first].1 };
        }
    }

    /// Whether the syntax of an op from this one on was not followed.
    pub fn have_faults(&self, first: usize) -> bool {
        self.ops[first..].iter().any(|op| op.state == OpState::Broken)
    }

    pub fn truncate(&mut self, count: usize) {
        self.ops.truncate(count);
        self.pieces.truncate(count);
    }
}

/// The run in which a piece goes on through the next one: the brace between them opens a dictionary, or the line
/// between them starts no op.
pub(super) fn joined<'a>(run: &[(&'a Window, Statement)], piece: usize) -> OwnedPieces<'a> {
    let mut joined = OwnedPieces::from(run);
    let (_, Statement { end, opens_region, .. }) = joined.remove(piece + 1);
    joined[piece].1 = Statement { end, opens_region, ..run[piece].1 };
    joined
}

/// Whether the region between two pieces holds one statement without results.
pub(super) fn may_be_dictionary((window, opener): (&Window, Statement), (other, tail): (&Window, Statement)) -> bool {
    let inner = window.statements.partition_point(|statement| statement.start < opener.end);
    let is_lone = |inner: &Statement| {
        !inner.opens_region && inner.name_start == inner.start && inner.kind != StatementKind::Label
    };
    window.id == other.id
        && matches!(&window.statements[inner..], [inner, next, ..] if is_lone(inner) && may_continue(window, opener, *inner) && next.start == tail.start)
}

/// Whether a statement may be the rest of the one before it. No window is cut between two such.
pub(super) fn may_continue(window: &Window, before: Statement, next: Statement) -> bool {
    !syntax::may_cut(&window.text[window.span_of(&before).range()], &window.text[next.start as usize..])
}

/// Splits the piece that holds these braces in two, if they hold no others. Returns its place and what they hold.
pub(super) fn split_at_region(run: &mut OwnedPieces<'_>, brace: Span) -> Option<(usize, Statement)> {
    let piece = run.iter().position(|(window, statement)| window.span_of(statement).contains(brace))?;
    let (window, whole) = run[piece];
    let mut cursor = syntax::Cursor::new(&window.text, Span { end: whole.end, ..brace });
    cursor.eat("{").then_some(())?;
    let start = cursor.here().start;
    while !cursor.at("}") {
        (!matches!(cursor.token(), "" | "{")).then_some(())?;
    }
    let inner = Statement {
        kind: StatementKind::Head,
        opens_region: false,
        start,
        end: cursor.behind().end,
        name_start: start,
    };
    run[piece].1 = Statement { end: brace.start + 1, opens_region: true, ..whole };
    let start = cursor.here().start;
    run.insert(piece + 1, (window, Statement { kind: StatementKind::Tail, start, name_start: start, ..whole }));
    Some((piece, inner))
}
