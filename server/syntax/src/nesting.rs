//! Matches the braces of regions across windows, and repairs them by indentation where they do not balance.

use std::ops::Range;
use std::sync::Arc;

use crate::repair::repair;
use crate::{Document, StatementKind, Window, WindowId};

/// Names a region in a way that most edits leave alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegionId {
    /// The top level of the section that starts with this window.
    Section(WindowId),
    /// The nth region that this window leaves open.
    Spanning(WindowId, u32),
    /// The nth region that opens and closes in this window.
    Local(WindowId, u32),
}

/// What to do at a statement. Opens and closes always balance within a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Read the statement. A tail closes the innermost region first.
    Take(u32),
    /// The statement is a tail whose `}` closes nothing. It opens nothing either.
    StrayClose(u32),
    /// As `Take`, for a statement that lacks the `{` of its region.
    MissingOpen(u32),
    /// The innermost region has no `}`: it ends here, and so does its op.
    MissingClose,
}

/// One statement of an op that has regions.
#[derive(Clone, Debug)]
pub struct Piece {
    pub window: Arc<Window>,
    pub statement: u32,
}

impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        (self.window.revision, self.statement) == (other.window.revision, other.statement)
    }
}

/// The name of the op that a region belongs to, as written: with its quotes, if it has any.
pub type Owner = Arc<str>;

/// Where a window stands among the regions of its section.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The regions open at its start, outermost first: the section is the first.
    pub open: Arc<[RegionId]>,
    /// The op of each of them but the section. Empty where only its syntax can tell.
    pub owners: Arc<[Owner]>,
    /// The pieces of each op that has some here and some elsewhere, in the order in which the window meets them.
    pub shared_ops: Vec<Arc<[Piece]>>,
    /// Only a window with repaired braces has steps of its own.
    repaired: Option<Arc<[Step]>>,
    pub ends_section: bool,
}

impl Layout {
    pub fn steps(&self, window: &Window) -> Vec<Step> {
        match &self.repaired {
            Some(steps) => steps.to_vec(),
            None => (0..window.statements.len() as u32).map(Step::Take).collect(),
        }
    }
}

/// The steps of a window that close a region from before it or open one that outlasts it.
#[derive(Clone, Debug, Default, PartialEq)]
struct Edges {
    /// The tail of each close, unless it is missing.
    closes: Vec<Option<u32>>,
    /// For each region left open: the pieces of its op in this window, and the close that led to them, if any.
    opens: Vec<(Vec<u32>, Option<usize>)>,
    /// For each close, the further pieces of its op if that ends in this window.
    endings: Vec<Vec<u32>>,
}

impl Edges {
    fn of(window: &Window, steps: impl Iterator<Item = Step>) -> Edges {
        let mut edges = Edges::default();
        for step in steps {
            let index = match step {
                Step::Take(index) | Step::MissingOpen(index) => Some(index),
                Step::StrayClose(_) => continue,
                Step::MissingClose => None,
            };
            let statement = index.map(|index| &window.statements[index as usize]);
            let opens =
                matches!(step, Step::MissingOpen(_)) || statement.is_some_and(|statement| statement.opens_region);
            if statement.is_some_and(|statement| statement.kind != StatementKind::Tail) {
                edges.opens.extend(opens.then(|| (Vec::from_iter(index), None)));
                continue;
            }
            let op = match edges.opens.pop() {
                Some((mut pieces, close)) => {
                    pieces.extend(index);
                    (pieces, close)
                }
                None => {
                    edges.closes.push(index);
                    edges.endings.push(Vec::new());
                    (Vec::new(), Some(edges.closes.len() - 1))
                }
            };
            match op {
                op if opens => edges.opens.push(op),
                (pieces, Some(close)) => edges.endings[close] = pieces,
                _ => {}
            }
        }
        edges
    }

    /// All but the numbers of the statements.
    fn outline(&self) -> impl Iterator<Item = (usize, Option<Option<usize>>)> {
        let closes = self.endings.iter().map(|pieces| (pieces.len(), None));
        closes.chain(self.opens.iter().map(|(pieces, close)| (pieces.len(), Some(*close))))
    }

    /// For each region left open: its owner, unless that starts in an earlier window.
    fn owners<'w>(&self, window: &'w Window) -> impl Iterator<Item = Option<&'w str>> {
        self.opens.iter().map(|(pieces, close)| {
            let statement = |index: &u32| &window.statements[*index as usize];
            match pieces.last().or_else(|| self.closes[(*close)?].as_ref()).map(statement) {
                Some(opener) if window.may_start_op(opener) => Some(""),
                _ => close.is_none().then(|| window.op_name(statement(&pieces[0]))),
            }
        })
    }

    /// The names of the ops that start in the window and outlast it.
    fn heads<'w>(&self, window: &'w Window) -> impl Iterator<Item = &'w str> {
        let heads = self.opens.iter().filter(|(_, close)| close.is_none());
        heads.map(|(pieces, _)| window.op_name(&window.statements[pieces[0] as usize]))
    }

    fn statements(&self) -> impl Iterator<Item = u32> {
        let later = self.endings.iter().chain(self.opens.iter().map(|(pieces, _)| pieces)).flatten();
        self.closes.iter().flatten().chain(later).copied()
    }
}

/// The layout of every window of a document.
#[derive(Clone, Debug, Default)]
pub struct Nesting {
    /// By window id: its edges as written, unless it has none.
    edges: Vec<Option<Arc<Edges>>>,
    layouts: Vec<Option<Layout>>,
    balanced: Vec<bool>,
}

impl Nesting {
    pub fn layout(&self, id: WindowId) -> &Layout {
        self.layouts[id.0 as usize].as_ref().expect("every window is laid out")
    }

    /// Whether the braces of the section of a window balance as they are written.
    pub fn is_balanced(&self, id: WindowId) -> bool {
        self.balanced[id.0 as usize]
    }

    /// Follows the windows at `added` replacing `removed`. Returns the windows whose layout is another now.
    pub fn update(&mut self, document: &Document, removed: &[Arc<Window>], added: Range<usize>) -> Vec<WindowId> {
        self.edges.resize(document.id_count(), None);
        self.layouts.resize(document.id_count(), None);
        self.balanced.resize(document.id_count(), false);
        let windows = document.windows();
        let mut replaced = None;
        for window in &windows[added.clone()] {
            let edges = Edges::of(window, (0..window.statements.len() as u32).map(Step::Take));
            let edges = (edges != Edges::default()).then(|| Arc::new(edges));
            replaced = std::mem::replace(&mut self.edges[window.id.0 as usize], edges);
        }
        if let ([old], [new]) = (removed, &windows[added.clone()])
            && (old.id, old.starts_section) == (new.id, new.starts_section)
            && self.balanced[new.id.0 as usize]
        {
            let [before, after] = [replaced, self.written_edges(new).cloned()].map(Option::unwrap_or_default);
            if before.outline().eq(after.outline())
                && before.owners(old).eq(after.owners(new))
                && before.heads(old).eq(after.heads(new))
            {
                return self.renew_pieces(new, &before.statements().zip(after.statements()).collect::<Vec<_>>());
            }
        }
        let mut changed = Vec::new();
        let first = (0..added.start).rev().find(|&at| windows[at].starts_section).unwrap_or(0);
        let end = (added.end..windows.len()).find(|&at| windows[at].starts_section).unwrap_or(windows.len());
        for section in windows[first..end].chunk_by(|_, next| !next.starts_section) {
            self.lay_out(section, &mut changed);
        }
        changed
    }

    /// After an edit that leaves the nesting as it was, points the ops that cross the window's edges to its new text.
    fn renew_pieces(&mut self, window: &Arc<Window>, renumbered: &[(u32, u32)]) -> Vec<WindowId> {
        let renewed = |piece: &Piece| match renumbered.iter().find(|(old, _)| *old == piece.statement) {
            Some(&(_, statement)) if piece.window.id == window.id => Piece { window: window.clone(), statement },
            _ => piece.clone(),
        };
        let mut changed = Vec::new();
        for old in self.layout(window.id).shared_ops.clone() {
            let new: Arc<[Piece]> = old.iter().map(renewed).collect();
            for id in new.iter().map(|piece| piece.window.id) {
                let shared = self.layouts[id.0 as usize].iter_mut().flat_map(|layout| &mut layout.shared_ops);
                shared.filter(|op| **op == old).for_each(|op| *op = new.clone());
                changed.push(id);
            }
        }
        changed
    }

    fn written_edges(&self, window: &Window) -> Option<&Arc<Edges>> {
        self.edges[window.id.0 as usize].as_ref()
    }

    /// How many more regions a section opens than it closes, unless it balances.
    fn imbalance(&self, section: &[Arc<Window>]) -> Option<isize> {
        let (mut depth, mut underflow) = (0, false);
        for edges in section.iter().filter_map(|window| self.written_edges(window)) {
            depth -= edges.closes.len() as isize;
            underflow |= depth < 0;
            depth += edges.opens.len() as isize;
        }
        (depth != 0 || underflow).then_some(depth)
    }

    fn lay_out(&mut self, section: &[Arc<Window>], changed: &mut Vec<WindowId>) {
        let imbalance = self.imbalance(section);
        let mut repairs = imbalance.map(|excess| repair(section, excess)).unwrap_or_default().into_iter();
        let mut ops: Vec<Vec<Piece>> = Vec::new();
        let mut stack: Vec<(RegionId, usize)> = Vec::new();
        let open_regions = |stack: &[(RegionId, usize)]| -> Arc<[RegionId]> {
            let regions = stack.iter().map(|(region, _)| *region);
            std::iter::once(RegionId::Section(section[0].id)).chain(regions).collect()
        };
        let (mut open, mut owners) = (open_regions(&stack), Arc::<[Owner]>::default());
        let (mut names, mut open_owners) = (Vec::<Owner>::new(), Vec::<Owner>::new());
        let mut drafts = Vec::with_capacity(section.len());
        for window in section {
            let repaired: Option<Arc<[Step]>> = repairs.next().flatten().map(Arc::from);
            let edges = match &repaired {
                Some(steps) => Some(Arc::new(Edges::of(window, steps.iter().copied()))),
                None => self.written_edges(window).cloned(),
            };
            let (entry, mut shared) = ((open.clone(), owners.clone()), Vec::new());
            if let Some(edges) = edges {
                let piece = |&statement: &u32| Piece { window: window.clone(), statement };
                for (tail, ending) in edges.closes.iter().zip(&edges.endings) {
                    let (_, op) = stack.pop().expect("repaired braces balance");
                    ops[op].extend(tail.iter().chain(ending).map(piece));
                    shared.push(op);
                }
                open_owners.truncate(stack.len());
                for (ordinal, ((pieces, close), owner)) in edges.opens.iter().zip(edges.owners(window)).enumerate() {
                    let op = close.map_or(ops.len(), |close| shared[close]);
                    if close.is_none() {
                        ops.push(Vec::new());
                        names.push(window.op_name(&window.statements[pieces[0] as usize]).into());
                        shared.push(op);
                    }
                    ops[op].extend(pieces.iter().map(piece));
                    open_owners.push(owner.map_or_else(|| names[op].clone(), Owner::from));
                    stack.push((RegionId::Spanning(window.id, ordinal as u32), op));
                }
                open = open_regions(&stack);
                owners = open_owners.as_slice().into();
            }
            drafts.push((entry, shared, repaired));
        }
        let ops: Vec<Arc<[Piece]>> = ops.into_iter().map(Arc::from).collect();
        for (position, ((open, owners), shared, repaired)) in drafts.into_iter().enumerate() {
            let shared_ops = shared.into_iter().map(|op| ops[op].clone()).collect();
            let layout =
                Some(Layout { open, owners, shared_ops, repaired, ends_section: position + 1 == section.len() });
            let id = section[position].id;
            self.balanced[id.0 as usize] = imbalance.is_none();
            if self.layouts[id.0 as usize] != layout {
                self.layouts[id.0 as usize] = layout;
                changed.push(id);
            }
        }
    }
}
