//! `linalg.generic`, and the named ops that stand for one.

use ir::{AffineMap, Attr};
use rules::{Cx, Op, Severity, counted};
use smallvec::SmallVec;

use super::loops::{Nest, rank_of};
use super::named::Layout;
use super::operands::{groups, require_one_container};
use super::{MAPS, OPERANDS, RESULT, WINDOW, body, contractions, elements};
use crate::shared::destination::tie_results;

const MEMOIZED: &str = "linalg.memoized_indexing_maps";

fn given_maps<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<SmallVec<[&'o AffineMap; 4]>> {
    let Some(maps) = op.written(name) else {
        return cx.fail(MAPS, op.span, format!("{} needs `{name}`", op.name));
    };
    let maps: SmallVec<_> = maps.value.as_array()?.iter().map(Attr::as_map).collect::<Option<_>>()?;
    cx.require(MAPS, maps.len() == op.operands.len(), op.attr_span(name), || {
        format!("there are {} for {}", counted(maps.len(), "indexing map"), counted(op.operands.len(), "operand"))
    })?;
    Some(maps)
}

fn check(op: &Op<'_>, cx: &mut Cx<'_>, nest: &Nest<'_>) -> Option<()> {
    let (inputs, outputs) = groups(op);
    require_one_container(op, cx)?;
    let sizes = nest.sizes(op, cx);
    body::check(op, cx, &op.operands);
    // Where the result is right and only the output is stale, that is one fault.
    if let ([output], [result], None) = (outputs, op.results.as_slice(), &sizes)
        && cx.last_finding().is_some_and(|finding| finding.severity == Severity::Error)
        && nest.fitting_type(op, output).is_some_and(|ty| ty == result.ty)
    {
        return None;
    }
    tie_results(op, cx, RESULT, outputs, |index, output| match &sizes {
        Some(sizes) => sizes.shape_of(nest.maps[inputs.len() + index], output),
        None => output.shape(),
    })
}

pub(super) fn generic(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let Some(iterators) = op.attr("iterator_types") else {
        return cx.fail(MAPS, op.span, "linalg.generic needs `iterator_types`");
    };
    let iterators = iterators.as_array()?;
    let is_wrong =
        |kind: &&Attr| !matches!((kind, kind.case()), (Attr::Opaque, _) | (_, Some("parallel" | "reduction")));
    if let Some(wrong) = iterators.iter().find(is_wrong) {
        return cx.fail(
            MAPS,
            op.attr_span("iterator_types"),
            format!("a loop is \"parallel\" or \"reduction\", not {wrong}"),
        );
    }
    let maps = given_maps(op, cx, "indexing_maps")?;
    check(op, cx, &Nest { loops: iterators.len(), maps: &maps, layout: None })
}

pub(super) fn named(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (name, function) = (op.name.strip_prefix("linalg.")?, elements::function(op)?);
    let (layout, (inputs, outputs)) = (Layout::of(name, function)?, groups(op));
    let takes_maps = op.def()?.attribute("indexing_maps").is_some();
    let is_memoized = !takes_maps && op.written(MEMOIZED).is_some();
    // With a body written out, such an op has a map for each operand, however many there are.
    let has_any_maps = !takes_maps && (is_memoized || matches!(layout, Layout::Pointwise { .. }));
    if inputs.len() != layout.inputs() || outputs.len() != 1 {
        let is_counted = !op.is_generic || !has_any_maps || outputs.is_empty();
        let takes = counted(layout.inputs(), "input");
        let message = format!("{} takes {takes} and 1 output, not {} and {}", op.name, inputs.len(), outputs.len());
        cx.report(OPERANDS.error_if(is_counted), op.span, message);
        return if is_counted { None } else { body::check(op, cx, &op.operands) };
    }
    // The compiler trusts the maps that it has noted down, whatever the strides now say.
    if is_memoized {
        if matches!(layout, Layout::Windows(_)) {
            ["strides", "dilations"]
                .iter()
                .try_for_each(|name| require_step_count(op, cx, name, layout.spatial_rank()))?;
        }
        let maps = given_maps(op, cx, MEMOIZED)?;
        elements::check(op, cx, function, &layout)?;
        return check(op, cx, &Nest { loops: maps.last()?.dims, maps: &maps, layout: None });
    }
    let own = own_maps(op, cx, &layout)?;
    let maps = if takes_maps && (own.is_empty() || op.written("indexing_maps").is_some()) {
        let given = given_maps(op, cx, "indexing_maps")?;
        contractions::check(op, cx, &given, &own)?;
        given
    } else {
        own.iter().collect()
    };
    elements::check(op, cx, function, &layout)?;
    let loops = own.last().or(maps.last().copied())?.dims;
    check(op, cx, &Nest { loops, maps: &maps, layout: Some(&layout) })
}

/// The maps that the op has unless it is given others.
fn own_maps(op: &Op<'_>, cx: &mut Cx<'_>, layout: &Layout) -> Option<Vec<AffineMap>> {
    Some(match layout {
        Layout::Given { .. } => Vec::new(),
        Layout::Pointwise { .. } => {
            let output = op.operands.last()?;
            // An output with no rank is then at fault against the inputs.
            let loops = rank_of(output)
                .or_else(|| op.operands.iter().filter_map(rank_of).max().filter(|_| output.ty.shaped().is_some()))?;
            let takes_scalars = op.name != "linalg.elementwise";
            let map = |operand| match rank_of(operand) {
                Some(0) if takes_scalars => AffineMap { dims: loops, symbols: 0, results: Vec::new() },
                _ => AffineMap::identity(loops),
            };
            op.operands.iter().map(map).collect()
        }
        Layout::Letters(_) => layout.maps(&[]),
        Layout::Windows(_) => {
            let rank = layout.spatial_rank();
            let (strides, dilations) = (steps(op, cx, "strides", rank)?, steps(op, cx, "dilations", rank)?);
            layout.maps(&strides.into_iter().zip(dilations).collect::<Vec<_>>())
        }
    })
}

fn require_step_count(op: &Op<'_>, cx: &mut Cx<'_>, name: &str, rank: usize) -> Option<()> {
    let Some(attr) = op.def()?.attribute(name).and(op.written(name)) else { return Some(()) };
    let ty = attr.value.ty()?;
    cx.require(WINDOW, ty.sizes()? == [Some(rank as i64)], attr.span, || {
        format!("`{name}` has an entry for each spatial axis, so it is tensor<{rank}xi64>, not {ty}")
    })
}

fn steps(op: &Op<'_>, cx: &mut Cx<'_>, name: &str, rank: usize) -> Option<Vec<i64>> {
    require_step_count(op, cx, name, rank)?;
    let Some(attr) = op.def()?.attribute(name).and(op.written(name)) else { return Some(vec![1; rank]) };
    let steps = attr.value.ints()?;
    cx.require(WINDOW, !steps.contains(&0), attr.span, || format!("`{name}` cannot have a 0"))?;
    Some(steps)
}
