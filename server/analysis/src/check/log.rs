//! What a region logs, to be judged at its end.

use std::sync::Arc;

use ir::{Dim, Symbol};
use rules::{Exit, Region, Successor, Value};
use smol_str::SmolStr;
use syntax::Span;

/// The label of a block, unless it is the entry block.
pub(super) type BlockName = Option<Arc<SmolStr>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UseKind {
    /// An op of unknown syntax mentions the name, and may define it.
    Possible,
    Direct,
    /// In a region of an op of this one.
    Nested,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    /// The entry block comes first. Its label may be empty.
    Block {
        label: SmolStr,
        span: Span,
        args: Vec<Value>,
    },
    Exit {
        exit: Exit,
        block: BlockName,
        is_read: bool,
    },
    Branch {
        to: Successor,
        passed: Vec<Value>,
    },
    /// A use of a name that is not defined before it.
    Unresolved {
        value: Value,
        block: BlockName,
        kind: UseKind,
    },
    /// A successor of an op that does not end its block.
    Target(Successor),
    /// A use in one block of a value from another.
    Crossing {
        name: SmolStr,
        span: Span,
        from: BlockName,
        to: BlockName,
    },
    /// What the ops of a region that is not isolated teach.
    Equal(Symbol, Dim),
    Call {
        depth: u8,
    },
    /// A region of an op that ends in a later window.
    EarlierRegion {
        head: Span,
        region: Region,
    },
}

impl Event {
    /// Whether it is logged for a place in another window, which moves when that is edited.
    pub fn may_be_passed_on(&self) -> bool {
        matches!(self, Event::Unresolved { .. } | Event::EarlierRegion { .. })
    }

    /// It, as if all that it names stood nowhere. A region's end that finds no fault looks at nothing else.
    pub fn without_places(&self) -> Event {
        let nowhere = Span::default();
        let forget = |value: &mut Value| {
            (value.span, value.type_span) = (nowhere, value.type_span.map(|_| nowhere));
            value.definition.iter_mut().for_each(|definition| definition.span = nowhere);
        };
        let mut event = self.clone();
        match &mut event {
            Event::Block { span, args: values, .. } | Event::Branch { to: Successor { span, .. }, passed: values } => {
                *span = nowhere;
                values.iter_mut().for_each(forget);
            }
            Event::Exit { exit, .. } => {
                (exit.span, exit.head) = (nowhere, nowhere);
                exit.operands.iter_mut().flatten().for_each(forget);
                exit.successors.iter_mut().for_each(|successor| successor.span = nowhere);
            }
            Event::Unresolved { value, .. } => forget(value),
            Event::Target(Successor { span, .. }) | Event::Crossing { span, .. } => *span = nowhere,
            Event::Equal(..) | Event::Call { .. } | Event::EarlierRegion { .. } => {}
        }
        event
    }
}
