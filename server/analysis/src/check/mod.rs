//! Checks one window: a pure function of its text, its layout, and what it looks up in the store.

mod binders;
mod blocks;
mod branches;
mod dominance;
mod equalities;
mod log;
mod mentions;
mod ops;
mod regions;
mod retyping;
mod scopes;
mod shadowing;
mod symbol_paths;
mod symbols;

use std::sync::Arc;

use ir::Type;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use syntax::{Document, Layout, RegionId, Span, Statement, StatementKind, Window};

use crate::Coverage;
use crate::releases::{Consensus, Releases};
use crate::store::{Checked, Export, Item, Key, Store, Vote};
pub(crate) use branches::Passed;
pub(crate) use log::Event;
pub(crate) use mentions::{Recording, Resolved};
use reader::{Action, Aliases, Context, ReadWindow, Reader, Registry};
pub use retyping::{Bench, Retyping, Stage};
use rules::{Equality, Finding, Op, Parent, Value, codes};

/// The ops of one window with their operands resolved, and its block arguments.
#[derive(Debug, Default)]
pub struct Inspection<'a> {
    /// In the order in which they end. An op that ends in a later window lacks what is inferred of its results.
    pub ops: Vec<Op<'a>>,
    pub arguments: Vec<Value>,
    /// What was put into the sizes of the value that is named at each place.
    pub equalities: Vec<(Span, Equality)>,
}

/// All that a window is checked against.
#[derive(Clone, Copy)]
pub(crate) struct World<'a> {
    pub registry: &'a Registry,
    pub document: &'a Document,
    pub aliases: &'a Aliases,
    pub window: &'a Window,
    pub layout: &'a Layout,
}

impl World<'_> {
    /// The window may be a trial, with another text than the document has.
    fn text(&self, span: Span) -> &str {
        let window = if span.window == self.window.id { self.window } else { self.document.window(span.window) };
        window.text.get(span.range()).unwrap_or("")
    }

    /// The type that is written at a span of this section.
    pub fn type_at(&self, Span { window, start, end }: Span) -> Option<Type> {
        let statement = Statement { kind: StatementKind::Stray, opens_region: false, start, end, name_start: start };
        let pieces = [(&**self.document.window(window), statement)];
        Reader::new(&Context::new(self.registry, self.aliases, None), &pieces).ty().ok().map(|written| written.ty)
    }
}

struct Frame {
    region: RegionId,
    parent: Arc<Parent>,
    /// The nearest isolated region, and its place on the stack.
    scope: (RegionId, usize),
    /// Where its entries start among the window's definitions.
    first_definition: usize,
    /// `parent` was set in this window.
    is_changed: bool,
    log: Vec<Event>,
}

pub(crate) struct Checker<'a, 's> {
    world: World<'a>,
    store: &'s Store,
    releases: &'s Releases,
    position: usize,
    frames: Vec<Frame>,
    /// How many of the frames were open before this window.
    resumed_frames: usize,
    /// The region that was left last.
    last_closed: Option<RegionId>,
    definitions: Vec<scopes::Local>,
    latest: FxHashMap<Key, usize>,
    /// The exports that are seen from before their place too: symbols and branches.
    symbols: Vec<Export>,
    imports: Vec<Key>,
    findings: Vec<Finding>,
    deferred: Vec<rules::Deferred>,
    votes: Vec<Vote>,
    coverage: Coverage,
    /// Of the dialect that was asked about last.
    consensus: Option<(SmolStr, Option<Consensus>)>,
    pub inspection: Option<Inspection<'a>>,
    pub recording: Option<Recording<'s>>,
    pub retyping: Option<&'s mut dyn Retyping>,
}

impl<'a, 's> Checker<'a, 's> {
    pub fn new(world: World<'a>, store: &'s Store, releases: &'s Releases) -> Self {
        Checker {
            world,
            store,
            releases,
            position: world.document.position(world.window.id),
            frames: Vec::new(),
            resumed_frames: world.layout.open.len(),
            last_closed: None,
            definitions: Vec::new(),
            latest: FxHashMap::default(),
            symbols: Vec::new(),
            imports: Vec::new(),
            findings: Vec::new(),
            deferred: Vec::new(),
            votes: Vec::new(),
            consensus: None,
            inspection: None,
            recording: None,
            retyping: None,
            coverage: Coverage::default(),
        }
    }

    pub fn run(&mut self, read: ReadWindow<'a>) -> Checked {
        let ReadWindow { actions, mut ops, pieces, used_aliases } = read;
        self.imports = used_aliases.iter().map(|name| Key::alias(name)).collect();
        self.definitions.reserve(ops.len());
        self.latest.reserve(ops.len());
        self.resume_regions();
        // For each op: whether one of its operands has a fault.
        let mut is_spoilt = vec![false; ops.len()];
        let mut actions = actions.into_iter().peekable();
        let mut is_region_empty = false;
        while let Some(action) = actions.next() {
            let ends_block = match actions.peek() {
                Some(next) => matches!(next, Action::Leave { .. } | Action::Label(_) | Action::Stray(_)),
                None => self.world.layout.ends_section,
            };
            let was_empty = std::mem::take(&mut is_region_empty);
            match action {
                Action::Whole(op) => self.whole_op(&mut ops[op], &pieces[op], ends_block),
                Action::Begin { op, is_resumed } => is_spoilt[op] = self.open_op(&mut ops[op], &pieces[op], is_resumed),
                Action::Enter { op, piece, region } => {
                    let label = actions.next_if(|next| matches!(next, Action::Label(_)));
                    let label =
                        label.and_then(|label| if let Action::Label(label) = label { Some(label) } else { None });
                    self.enter(&ops[op], piece, region, label);
                    is_region_empty = true;
                }
                Action::Leave { op, piece, unclosed } => {
                    let continues = pieces[op].last().is_some_and(|(window, _)| window.id != self.world.window.id);
                    let before = self.findings.len();
                    self.leave(&mut ops[op], piece, unclosed, continues, was_empty);
                    if let Some((window, tail)) = pieces[op].get(piece as usize + 1).filter(|_| unclosed.is_none()) {
                        let brace = window.span(tail.start as usize..tail.start as usize + 1);
                        blocks::blame_brace(&mut self.findings[before..], brace);
                    }
                }
                Action::Finish(op) => {
                    self.recall_regions(&mut ops[op], pieces[op].len());
                    self.finish_op(&mut ops[op], &pieces[op], is_spoilt[op], ends_block);
                }
                Action::Label(label) => self.start_block(label),
                Action::TopLevel(span) if self.frames.len() > 1 && !self.frame().parent.is_opaque => {
                    self.findings.push(Finding::new(codes::SYNTAX, span, "this can only stand outside of all regions"));
                }
                Action::TopLevel(_) => {}
                Action::Stray(finding) => self.findings.push(finding),
            }
        }
        if let Some(inspection) = &mut self.inspection {
            inspection.ops.extend(ops.into_iter().filter(|op| !op.head.is_empty()));
        }
        if self.world.layout.ends_section {
            self.close_region();
        }
        self.checked()
    }

    fn checked(&mut self) -> Checked {
        let mut exports: Vec<Export> = self.definitions.drain(..).map(|local| local.export).collect();
        exports.append(&mut self.symbols);
        let mut logs = Vec::new();
        for Frame { region, parent, is_changed, log, .. } in self.frames.drain(..) {
            let item = Item::Parent(parent);
            exports.extend(is_changed.then(|| Export {
                key: Key::parent(region),
                name: SmolStr::default(),
                region,
                block: None,
                item,
            }));
            logs.extend((!log.is_empty()).then_some((region, log)));
        }
        exports.sort_by_cached_key(|export| export.key);
        self.imports.sort_unstable();
        self.imports.dedup();
        let (findings, votes) = (std::mem::take(&mut self.findings), std::mem::take(&mut self.votes));
        Checked {
            findings,
            deferred: std::mem::take(&mut self.deferred),
            exports: exports.into(),
            imports: self.imports.as_slice().into(),
            logs,
            votes,
            coverage: std::mem::take(&mut self.coverage),
        }
    }

    fn frame(&self) -> &Frame {
        self.frames.last().expect("the section is always open")
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the section is always open")
    }

    /// The exports under a key from windows before this one, each with its place in the file.
    fn earlier(&self, key: Key) -> impl Iterator<Item = (usize, &'s Export)> + use<'a, 's> {
        let (document, position) = (self.world.document, self.position);
        self.store
            .exports(key)
            .map(move |(window, export)| (document.position(window), export))
            .filter(move |(at, _)| *at < position)
    }
}
