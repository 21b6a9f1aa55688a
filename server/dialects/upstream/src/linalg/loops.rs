//! The sizes of the loops of a structured op, held against every axis that they index.

use ir::{AffineExpr, AffineMap, Container, Dim, Shape, Size, Type, TypeKind};
use rules::{Cx, Fix, Op, Value, counted};
use smallvec::{SmallVec, smallvec};

use super::named::Layout;
use super::operands::groups;
use super::{BOUNDS, LOOP_SIZE, MAPS};
use crate::shared::destination::redefinition;

/// How many axes the loops index: none of a scalar or a vector.
pub(super) fn rank_of(operand: &Value) -> Option<usize> {
    match operand.ty.kind() {
        TypeKind::Unknown | TypeKind::Dialect { .. } if operand.ty.quantized().is_none() => None,
        TypeKind::Shaped(shaped) if shaped.container != Container::Vector => operand.ty.rank(),
        _ => Some(0),
    }
}

pub(super) struct Nest<'a> {
    pub loops: usize,
    /// One for each operand.
    pub maps: &'a [&'a AffineMap],
    pub layout: Option<&'a Layout>,
}

/// The size of a loop, and the axis that tells it best.
#[derive(Clone)]
struct Loop<'o> {
    size: Dim,
    operand: &'o Value,
    axis: usize,
}

pub(super) struct LoopSizes<'o>(SmallVec<[Loop<'o>; 6]>);

impl LoopSizes<'_> {
    pub fn shape_of(&self, map: &AffineMap, operand: &Value) -> Option<Shape> {
        let size = |(axis, index): (usize, &AffineExpr)| match index.as_dim().and_then(|place| self.0.get(place)) {
            Some(Loop { size, operand, axis }) => size.named(format_args!("{operand} axis {axis}")),
            None => operand.dim(axis),
        };
        Some(map.results.iter().enumerate().map(size).collect())
    }
}

impl Nest<'_> {
    /// Each axis of each operand, with its index.
    fn axes<'s, 'o: 's>(&'s self, op: &'o Op<'_>) -> impl Iterator<Item = (&'o Value, usize, &'s AffineExpr)> {
        let each = op.operands.iter().zip(self.maps);
        each.flat_map(|(operand, map)| map.results.iter().enumerate().map(move |(axis, index)| (operand, axis, index)))
    }

    fn loop_name(&self, place: usize) -> String {
        self.layout.and_then(|layout| layout.loop_name(place)).unwrap_or_else(|| format!("d{place}"))
    }

    fn require_fitting_maps(&self, op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
        for (operand, map) in op.operands.iter().zip(self.maps) {
            if map.symbols > 0 || map.dims != self.loops {
                let message = match map.symbols {
                    0 => format!(
                        "the op has {}, but the map of {operand} takes {}",
                        counted(self.loops, "loop"),
                        map.dims
                    ),
                    _ => format!("the map of {operand} has symbols, which an indexing map cannot have"),
                };
                return cx.fail(MAPS, op.attr_span("indexing_maps"), message);
            }
            let (rank, indexed) = (rank_of(operand), map.results.len());
            let is_unranked = operand.ty.shaped().is_some() && rank.is_none();
            cx.require(MAPS, !is_unranked || indexed == 0, operand.at(), || {
                format!("{operand} has no rank, but {} indexes {}", op.name, counted(indexed, "axis"))
            })?;
            cx.require(MAPS, rank.is_none_or(|rank| rank == indexed), operand.at(), || {
                let indexer = if op.written("indexing_maps").is_some() { "its map" } else { op.name };
                format!("{operand} has rank {}, but {indexer} indexes {}", rank.unwrap_or(0), counted(indexed, "axis"))
            })?;
        }
        Some(())
    }

    /// `None` after a fault.
    pub fn sizes<'o>(&self, op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<LoopSizes<'o>> {
        self.require_fitting_maps(op, cx)?;
        let mut first: SmallVec<[Option<Loop<'o>>; 6]> = smallvec![None; self.loops];
        for (operand, axis, index) in self.axes(op) {
            if let Some(unset @ None) = index.as_dim().and_then(|place| first.get_mut(place)) {
                *unset = Some(Loop { size: operand.dim(axis), operand, axis });
            }
        }
        if let Some(place) = first.iter().position(Option::is_none) {
            let message = format!("no axis is indexed by d{place} alone, so that loop has no size");
            return cx.fail(MAPS, op.attr_span("indexing_maps"), message);
        }
        let mut loops: SmallVec<[Loop<'o>; 6]> = first.into_iter().flatten().collect();
        // The verifier takes each loop's size from its first axis, and checks nothing unless all of those are static.
        let is_verified = loops.iter().all(|first| declared(first.operand, first.axis).is_some());
        let is_sound = self.equate(op, cx, &mut loops, is_verified);
        is_sound.then_some(())?;
        self.require_within(op, cx, &loops, is_verified)?;
        Some(LoopSizes(loops))
    }

    /// Reports the first clash of each loop. Returns whether there is none.
    fn equate<'o>(&self, op: &'o Op<'_>, cx: &mut Cx<'_>, loops: &mut [Loop<'o>], is_verified: bool) -> bool {
        let mut clashed: SmallVec<[(usize, bool); 2]> = SmallVec::new();
        for (operand, axis, index) in self.axes(op) {
            let Some((place, known)) = index.as_dim().and_then(|place| Some((place, loops.get_mut(place)?))) else {
                continue;
            };
            let size = operand.dim(axis);
            if size == known.size {
                continue;
            }
            if cx.unify(&known.size, &size) {
                if known.size.best(&size) != known.size {
                    *known = Loop { size, operand, axis };
                }
                continue;
            }
            let is_error = is_verified && !size.is(0);
            if clashed.contains(&(place, is_error)) {
                continue;
            }
            clashed.push((place, is_error));
            let Loop { size: other_size, operand: other, axis: other_axis } = known;
            let message = format!(
                "the loop {} has size {other_size} on axis {other_axis} of {other}, but {size} on axis {axis} of {operand}",
                self.loop_name(place)
            );
            let finding = cx.report(LOOP_SIZE.error_if(is_error), operand.at(), message);
            finding.link(other.at(), format!("axis {other_axis} of {other} is {other_size}")).axis = Some(axis);
            if let Some(right_type) = self.fitting_type(op, operand) {
                finding.message += &format!(": {operand} must be {right_type}");
                finding.fixes.extend(redefinition(operand, right_type));
            }
        }
        clashed.is_empty()
    }

    /// Looks at the first and the last step of the loops.
    fn require_within(&self, op: &Op<'_>, cx: &mut Cx<'_>, loops: &[Loop<'_>], is_verified: bool) -> Option<()> {
        let mut computed = self.axes(op).filter(|(.., index)| index.as_dim().is_none()).peekable();
        if computed.peek().is_none() {
            return Some(());
        }
        let start: Shape = smallvec![Dim::from(0); loops.len()];
        let end: Shape = loops.iter().map(|own| own.size.named(own.operand) - 1).collect();
        let mut is_sound = true;
        for (operand, axis, index) in computed {
            let size = operand.dim(axis);
            let is_error = is_verified && size.value().is_some_and(|size| size != 0);
            let may_not_run = |part: &AffineExpr| {
                part.as_dim().and_then(|place| loops.get(place)).is_some_and(|own| !own.size.at_least(1))
            };
            if !is_error && (index.contains(&may_not_run) || loops.iter().any(|own| own.size.is(0))) {
                continue;
            }
            let reached = [&end, &start].map(|step| index.evaluate(step, &[]));
            let message = if let Some(low) = reached.iter().find(|at| at.is_below(0)) {
                format!("the index on axis {axis} of {operand} falls to {}", low.explained())
            } else if let Some(high) = reached.iter().find(|at| (at.plain() + 1).exceeds(&size)) {
                let needed = high.plain() + 1;
                format!(
                    "the index on axis {axis} of {operand} reaches {}, so the axis needs {needed} elements, not {size}",
                    high.explained()
                )
            } else {
                continue;
            };
            cx.report(BOUNDS.error_if(is_error), operand.at(), message).axis = Some(axis);
            cx.offer(self.fit_output(op));
            is_sound = false;
        }
        is_sound.then_some(())
    }

    fn fit_output(&self, op: &Op<'_>) -> Option<Fix> {
        let [output] = groups(op).1 else { return None };
        redefinition(output, self.fitting_type(op, output)?)
    }

    /// For an output with static sizes that the inputs do not admit: its type with the sizes that they give.
    pub fn fitting_type(&self, op: &Op<'_>, output: &Value) -> Option<Type> {
        let place = op.operands.iter().position(|own| own.span == output.span).filter(|_| output.slot > 0)?;
        let indices = &self.maps.get(place)?.results;
        let sizes = output.ty.sizes().filter(|sizes| sizes.len() == indices.len())?;
        let fit = |(size, index): (&Size, &AffineExpr)| {
            let (Some(own), Some(place)) = (*size, index.as_dim()) else { return *size };
            self.input_size(op, place).or_else(|| Some(self.most_steps(op, place)?.min(own))).or(*size)
        };
        Some(output.ty.with_sizes(Some(sizes.iter().zip(indices).map(fit).collect()))).filter(|ty| *ty != output.ty)
    }

    /// The size of a loop as the inputs alone tell it.
    fn input_size(&self, op: &Op<'_>, place: usize) -> Option<i64> {
        let own = self.axes(op).filter(|(operand, _, index)| operand.slot == 0 && index.as_dim() == Some(place));
        own.filter_map(|(operand, axis, _)| operand.dim(axis).value()).next()
    }

    /// How many steps of a loop keep a window within the input that it slides over.
    fn most_steps(&self, op: &Op<'_>, place: usize) -> Option<i64> {
        (place < self.loops).then_some(())?;
        let slides = |index: &AffineExpr| index.contains(&|part| part.as_dim() == Some(place));
        let (input, axis, index) = self.axes(op).find(|(operand, _, index)| operand.slot == 0 && slides(index))?;
        let mut steps: Shape = (0..self.loops).map(|other| Dim::from(self.input_size(op, other)) - 1).collect();
        steps.get(place)?;
        let [first, second] = [0, 1].map(|step| {
            steps[place] = step.into();
            index.evaluate(&steps, &[])
        });
        let stride = (second - &first).value().filter(|stride| *stride > 0)?;
        ((input.dim(axis) - 1 - first).floor_div(stride) + 1).value().filter(|steps| *steps > 0)
    }
}

fn declared(operand: &Value, axis: usize) -> Option<i64> {
    *operand.ty.sizes()?.get(axis)?
}
