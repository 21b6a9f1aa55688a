//! Reads all statements of a window, into what the checker is to do in order.

use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;
use syntax::{Layout, Piece, RegionId, Span, Statement, StatementKind, Step, Window};

use super::{Context, Read, Reader, Stop, read_op};
use crate::Registry;
use rules::{Finding, Op, Value, codes};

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
    pub pieces: Vec<SmallVec<[(&'a Window, &'a Statement); 2]>>,
    pub used_aliases: Vec<SmolStr>,
}

pub fn read_window<'a>(
    registry: &'a Registry,
    context: Context<'_>,
    window: &'a Window,
    layout: &'a Layout,
) -> ReadWindow<'a> {
    let resolve = |pieces: &'a [Piece]| {
        pieces.iter().map(|piece| (&*piece.window, &piece.window.statements[piece.statement as usize]))
    };
    let mut shared = layout.shared_ops.iter().map(|pieces| resolve(pieces).collect::<SmallVec<[_; 2]>>());
    let mut next_shared = || shared.next().expect("the layout lists each op that crosses the window's edge");
    let (mut actions, mut pieces) =
        (Vec::with_capacity(window.statements.len()), Vec::with_capacity(window.statements.len()));
    // For each region opened here: its op, the op's piece, the action that enters it, and whether the op was resumed.
    let mut open: Vec<(usize, u32, usize, bool)> = Vec::new();
    let mut local_regions = 0;
    for step in layout.steps(window) {
        let statement = match step {
            Step::Take(index) => Some(&window.statements[index as usize]),
            Step::MissingClose => None,
            Step::StrayClose(index) => {
                let start = window.statements[index as usize].start as usize;
                actions.push(Action::Stray(Finding::new(
                    codes::SYNTAX,
                    window.span(start..start + 1),
                    "this `}` closes nothing",
                )));
                continue;
            }
        };
        let (op, piece, is_resumed) = match statement {
            Some(statement) if statement.kind == StatementKind::Head => {
                let op = pieces.len();
                pieces.push(smallvec![(window, statement)]);
                actions.push(if statement.opens_region {
                    Action::Begin { op, is_resumed: false }
                } else {
                    Action::Whole(op)
                });
                if !statement.opens_region {
                    continue;
                }
                (op, 0, false)
            }
            Some(statement) if statement.kind != StatementKind::Tail => {
                actions.push(other_statement(&context, window, statement));
                continue;
            }
            tail => {
                let opened_here = open.pop();
                let (op, piece, is_resumed) =
                    opened_here.map(|(op, piece, _, is_resumed)| (op, piece, is_resumed)).unwrap_or_else(|| {
                        let all = next_shared();
                        let earlier = all.iter().take_while(|(other, _)| other.id != window.id).count();
                        let own = tail.map_or(all.len(), |_| earlier);
                        pieces.push(all);
                        (pieces.len() - 1, own as u32 - 1, true)
                    });
                if let Some((_, _, entered, _)) = opened_here {
                    set_region(&mut actions[entered], RegionId::Local(window.id, local_regions));
                    local_regions += 1;
                }
                if !is_resumed {
                    pieces[op].extend(tail.map(|tail| (window, tail)));
                }
                let (opener_window, opener) = pieces[op][piece as usize];
                let brace = opener_window.span(opener.end as usize - 1..opener.end as usize);
                actions.push(Action::Leave { op, piece, unclosed: tail.is_none().then_some(brace) });
                if opened_here.is_none() {
                    actions.push(Action::Begin { op, is_resumed: true });
                }
                (op, piece + 1, is_resumed)
            }
        };
        if statement.is_some_and(|statement| statement.opens_region) {
            open.push((op, piece, actions.len(), is_resumed));
            actions.push(Action::Enter { op, piece, region: layout.open[0] });
        } else {
            actions.push(Action::Finish(op));
        }
    }
    for (ordinal, (op, _, entered, is_resumed)) in open.into_iter().enumerate() {
        set_region(&mut actions[entered], RegionId::Spanning(window.id, ordinal as u32));
        if !is_resumed {
            pieces[op] = next_shared();
        }
    }
    let ops = pieces.iter().map(|pieces| read_op(registry, &context, pieces)).collect();
    ReadWindow { actions, ops, pieces, used_aliases: context.used_aliases.into_inner() }
}

fn set_region(enter: &mut Action, id: RegionId) {
    if let Action::Enter { region, .. } = enter {
        *region = id;
    }
}

fn other_statement(context: &Context<'_>, window: &Window, statement: &Statement) -> Action {
    let pieces = [(window, statement)];
    let mut reader = Reader::new(context, &pieces);
    let stray = |span: Span, message: &str| Action::Stray(Finding::new(codes::SYNTAX, span, message));
    match statement.kind {
        StatementKind::Label => Action::Label(reader.label()),
        StatementKind::Stray => stray(reader.next_span(), "expected an op"),
        StatementKind::Metadata if !reader.rest().ends_with("#-}") => {
            stray(reader.next_span(), "this `{-#` has no `#-}`")
        }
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
