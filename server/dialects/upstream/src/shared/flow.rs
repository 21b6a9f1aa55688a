//! What is known of values that come out of branches and loops.

use std::collections::HashMap;

use ir::{Dim, Symbol};
use itertools::Itertools;
use rules::{Constraint, Cx, Op, Region, RunCondition, Span, Value, counted};

/// What the region passes on with its terminator, and where. Custom syntax may leave out one that passes nothing.
pub fn yielded<'r>(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    region: &'r Region,
    terminator: &str,
) -> Option<(&'r [Value], Span)> {
    region.block_count.filter(|count| *count <= 1)?;
    let is_implied = !op.is_generic && op.def()?.implicit_terminator.is_some();
    match region.exits.first() {
        Some(exit) if exit.name == terminator => Some((exit.operands.as_deref()?, exit.span)),
        Some(exit) if exit.is_terminator? => {
            cx.fail(constraint, exit.span, format!("this region ends with {terminator}, not {}", exit.name))
        }
        _ if is_implied => Some((&[], op.span)),
        _ => cx.fail(constraint, op.span, format!("a region of {} lacks its {terminator}", op.name)),
    }
}

/// Demands that a region have `count` arguments of type `index` first.
pub fn require_indices(cx: &mut Cx<'_>, constraint: Constraint, args: &[Value], count: usize, at: Span) -> Option<()> {
    cx.require(constraint, args.len() == count, at, || {
        format!("the region takes {}, not {}", counted(count, "index"), args.len())
    })?;
    args.iter().try_for_each(|arg| cx.require_type(constraint, arg, &ir::Type::index(), "the region takes"))
}

/// The sizes of a shaped value, or the contents of an integer.
fn measures(value: &Value) -> Vec<Dim> {
    match value.shape() {
        Some(shape) => shape.into_vec(),
        None if value.ty.is_int_or_index() => vec![value.int()],
        None => Vec::new(),
    }
}

/// `like` says whether they are sizes or contents.
fn set_measures(cx: &mut Cx<'_>, constraint: Constraint, result: usize, like: &Value, measures: Vec<Dim>) {
    if like.rank().is_some() && !like.ty.has_static_shape() {
        cx.result_shape(constraint.warning(), result, measures);
    } else if like.ty.is_int_or_index() && !measures.iter().all(Dim::is_unknown) {
        cx.result_ints(result, measures);
    }
}

/// Says that the nth result is one of these values, which have its type: what all of them agree on holds for it.
pub fn join(cx: &mut Cx<'_>, constraint: Constraint, result: usize, values: &[&Value]) {
    let Some((first, others)) = values.split_first() else { return };
    if others.iter().any(|other| other.rank() != first.rank()) {
        return;
    }
    let all = values.iter().map(|value| measures(value)).collect_vec();
    let common = (0..all[0].len()).map(|index| {
        let is_agreed = |size: &&Dim| {
            let is_own = |(value, own): (&&Value, &Vec<Dim>)| is_kept(size, value, own.get(index));
            values.iter().zip(&all).all(is_own)
        };
        all.iter().filter_map(|own| own.get(index)).find(is_agreed).cloned().unwrap_or_default()
    });
    set_measures(cx, constraint, result, first, common.collect());
}

/// Whether `own`, a measure of a value that a region passes on, is this size by what that region knows.
fn is_kept(size: &Dim, passed: &Value, own: Option<&Dim>) -> bool {
    own.is_some_and(|own| own.same(size) == Some(true) || own.same(&passed.in_its_region(size)) == Some(true))
}

/// What the symbols of a region's arguments stand for outside it.
struct Binding {
    /// Symbols this deep belong to the region.
    depth: u16,
    values: HashMap<Symbol, Dim>,
}

impl Binding {
    fn new(args: &[Value], passed: &[Vec<Dim>]) -> Binding {
        let depth = args.iter().find_map(|arg| arg.definition.as_ref()).map_or(0, |definition| definition.depth);
        let pairs = args.iter().zip(passed).flat_map(|(arg, passed)| measures(arg).into_iter().zip(passed));
        let own = pairs.filter_map(|(own, passed)| Some((own.as_symbol()?.clone(), passed.clone())));
        // Of two arguments with one symbol, the first counts.
        Binding { depth, values: own.collect_vec().into_iter().rev().collect() }
    }

    fn outside(&self, dim: &Dim) -> Dim {
        let bound = |symbol: &Symbol| self.values.get(symbol).cloned();
        dim.substitute(|symbol| (symbol.depth >= self.depth).then(|| bound(symbol).unwrap_or_default()))
    }

    /// The measures of what a region passes on. One that it has found to equal that of the argument in its place is
    /// said in terms of that.
    fn all_outside(&self, (args, passed): Stage<'_>) -> Vec<Vec<Dim>> {
        let each = passed.iter().enumerate().map(|(place, value)| {
            let entering = args.get(place).map(measures).unwrap_or_default();
            let outside = |(index, own): (usize, &Dim)| {
                let same = entering.get(index).filter(|size| is_kept(size, value, Some(own)));
                same.map(|size| self.outside(size))
                    .filter(|size| !size.is_unknown())
                    .unwrap_or_else(|| self.outside(own))
            };
            measures(value).iter().enumerate().map(outside).collect()
        });
        each.collect()
    }
}

/// One region of a loop: its arguments, and what it passes to the next.
pub type Stage<'a> = (&'a [Value], &'a [Value]);

/// The measures of `inits` that a trip through the stages keeps, given that all those hold before it.
fn invariants(inits: &[Value], stages: &[Stage<'_>]) -> Vec<Vec<Dim>> {
    /// A loss that takes more trips to spread gives up all.
    const MOST_ROUNDS: usize = 8;
    let mut kept = inits.iter().map(measures).collect_vec();
    for _ in 0..MOST_ROUNDS {
        let after =
            stages.iter().fold(kept.clone(), |passed, stage| Binding::new(stage.0, &passed).all_outside(*stage));
        let mut is_stable = true;
        for (before, after) in kept.iter_mut().zip(&after) {
            let has_rank = before.len() == after.len();
            for (index, dim) in before.iter_mut().enumerate().filter(|(_, dim)| !dim.is_unknown()) {
                if !has_rank || dim.same(&after[index]) != Some(true) {
                    (*dim, is_stable) = (Dim::UNKNOWN, false);
                }
            }
        }
        if is_stable {
            return kept;
        }
    }
    kept.iter().map(|dims| vec![Dim::UNKNOWN; dims.len()]).collect()
}

/// How often a loop runs from `lower` up to `upper`.
pub fn trips(lower: &Dim, upper: &Dim, step: &Dim) -> Dim {
    if step.at_least(1) { (upper - lower).max(0).ceil_div(step) } else { Dim::UNKNOWN }
}

/// Says the results of a loop whose body runs `trips` times. The types of all three lists are those of the results.
pub fn counted_loop(cx: &mut Cx<'_>, constraint: Constraint, inits: &[Value], (args, yields): Stage<'_>, trips: &Dim) {
    let kept = invariants(inits, &[(args, yields)]);
    let binding = Binding::new(args, &kept);
    for (index, (init, arg, yielded, kept)) in itertools::izip!(inits, args, yields, &kept).enumerate() {
        if arg.rank() != init.rank() {
            continue;
        }
        let each = itertools::izip!(measures(init), measures(arg), measures(yielded), kept);
        let last = each.map(|(first, before, after, kept)| match binding.outside(&(&after - before)) {
            _ if !kept.is_unknown() => kept.named(init),
            _ if trips.at_least(1) && !binding.outside(&after).is_unknown() => binding.outside(&after),
            growth => first.named(init) + trips.named("trips") * growth.named("each trip"),
        });
        set_measures(cx, constraint, index, init, last.collect());
    }
}

/// Says the results of a loop that leaves with what its first stage passes on.
pub fn conditional_loop(cx: &mut Cx<'_>, constraint: Constraint, inits: &[Value], stages: [Stage<'_>; 2]) {
    let (args, passed) = stages[0];
    let last = Binding::new(args, &invariants(inits, &stages)).all_outside((args, passed));
    for (index, (value, measures)) in passed.iter().zip(last).enumerate() {
        set_measures(cx, constraint, index, value, measures);
    }
}

/// Demands that each branch yield the op's results, and says what those that may run agree on.
pub fn branches(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    terminator: &str,
    condition: fn(&Op<'_>, usize) -> RunCondition,
) -> Option<()> {
    let mut possible = Vec::new();
    let mut is_complete = true;
    for (index, region) in op.regions.iter().enumerate() {
        if region.block_count == Some(0) && index > 0 && op.results.is_empty() {
            continue;
        }
        cx.require(constraint, region.block_count != Some(0) || op.results.is_empty(), op.span, || {
            format!("{} has {}, so each of its branches must yield", op.name, counted(op.results.len(), "result"))
        })?;
        match yielded(op, cx, constraint, region, terminator) {
            Some((values, at)) => {
                cx.require_passes(constraint, values, at, &op.results, op.name)?;
                possible.extend((condition(op, index) != RunCondition::Never).then_some(values));
            }
            None => is_complete = false,
        }
    }
    for result in (0..op.results.len()).filter(|_| is_complete) {
        join(cx, constraint, result, &possible.iter().map(|values| &values[result]).collect_vec());
    }
    Some(())
}

/// Demands one list of types of a loop's initial values, its carried arguments, its yield and its results.
pub fn carried<'r>(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    inits: &[Value],
    body: &'r Region,
    terminator: &str,
) -> Option<Stage<'r>> {
    cx.require_passes(constraint, inits, op.span, &op.results, op.name)?;
    let args = body.args.get(1..).filter(|_| body.block_count.is_some())?;
    cx.require_passes(constraint, inits, op.span, args, "the body")?;
    let (yields, at) = yielded(op, cx, constraint, body, terminator)?;
    cx.require_passes(constraint, yields, at, &op.results, op.name)?;
    Some((args, yields))
}
