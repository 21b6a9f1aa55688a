//! Collectives: each changes the sharding of its operand in one way.

use ir::Attr;
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Fix, Op, Safety, Value, counted};

use super::mesh::{Axis, Mesh, listed};
use super::placement::{self, Site};
use super::sharding::{Dimension, Sharding, members};
use super::values::note_results;
use crate::shared::axes;

rules::constraints! {
    /// The operand of a collective has a sharding, on the mesh of the result.
    OPERAND = "sdy/collective-operand", Error;
    /// A collective has axes for each dimension, and takes away only those that shard it last.
    AXES = "sdy/collective-axes", Error;
    /// `out_sharding` is what the collective makes of the operand's sharding.
    RESULT = "sdy/collective-result", Error;
    /// An exchange moves axes between dimensions, of which none is named twice, with the sources in order.
    EXCHANGES = "sdy.all_to_all/dimensions", Error;
    /// An axis that is reduced over, or made unreduced, does not shard the operand.
    REDUCED = "sdy.all_reduce/axes", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["all_gather"], |op, cx| Collective::of(op, cx)?.gather(cx, "gathering_axes").map(drop));
    dialect.rule(&["all_slice"], |op, cx| Collective::of(op, cx)?.slice(cx, "slicing_axes"));
    dialect.rule(&["reduce_scatter"], |op, cx| Collective::of(op, cx)?.slice(cx, "reduce_scatter_axes"));
    dialect.rule(&["all_to_all"], |op, cx| Collective::of(op, cx)?.exchange(cx));
    dialect.rule(&["collective_permute"], |op, cx| Collective::of(op, cx)?.permute(cx));
    dialect.rule(&["all_reduce"], |op, cx| Collective::of(op, cx)?.reduce(cx));
    dialect.rule(&["replicated_to_unreduced"], |op, cx| Collective::of(op, cx)?.unreduce(cx));
    dialect.rule(&["sharded_to_unreduced"], |op, cx| {
        let collective = Collective::of(op, cx)?;
        let gathered = collective.gather(cx, "axes")?;
        collective.require_unreduced(cx, &gathered.concat())
    });
}

struct Collective<'o> {
    op: &'o Op<'o>,
    operand: &'o Value,
    /// `None` where it cannot be told.
    before: Option<Sharding>,
    after: Sharding,
    mesh: Mesh,
}

/// Whether a sharding of the value would have been noted.
fn would_be_noted(value: &Value, cx: &Cx<'_>) -> bool {
    match value.producer() {
        Some("") => {
            let is_outermost = value.definition.as_ref().is_some_and(|own| own.depth == 1);
            is_outermost && cx.ancestors().find(|own| own.is_isolated).is_some_and(|own| own.name == "func.func")
        }
        producer => producer.is_some_and(|name| name.starts_with("stablehlo.") || name == "sdy.constant"),
    }
}

impl<'o> Collective<'o> {
    fn of(op: &'o Op<'o>, cx: &mut Cx<'_>) -> Option<Collective<'o>> {
        let (site, operand) = (Site::of(op, "out_sharding")?, op.operands.first()?);
        note_results(cx, std::slice::from_ref(site.attr));
        let (after, mesh) = placement::check(cx, site, site.attr, Some(&op.result()?.ty))?;
        let before = match Sharding::of_value(operand) {
            Some((before, own)) => {
                let may_reorder = op.name == "sdy.collective_permute";
                let fits = own.axes == mesh.axes && (may_reorder || own.device_ids == mesh.device_ids);
                cx.require(OPERAND, fits, site.at, || {
                    format!("{operand} is sharded over {}, and {} is another mesh", before.mesh, after.mesh)
                })?;
                Some(before).filter(|before| before.dimensions.len() == after.dimensions.len())
            }
            None if operand.note().is_some() || !would_be_noted(operand, cx) => None,
            None => {
                let takes_replicated = matches!(op.name, "sdy.all_slice" | "sdy.all_reduce" | "sdy.reduce_scatter");
                cx.require(OPERAND, takes_replicated, operand.span, || format!("{operand} has no sharding"))?;
                let dimensions = vec![Dimension::default(); after.dimensions.len()];
                Some(Sharding { mesh: after.mesh.clone(), dimensions, replicated: Vec::new(), unreduced: Vec::new() })
            }
        };
        Some(Collective { op, operand, before, after, mesh })
    }

    fn axes_before(&self) -> Option<Vec<Vec<Axis>>> {
        Some(self.before.as_ref()?.dimensions.iter().map(|own| own.axes.clone()).collect())
    }

    /// The lists of an attribute that has one for each dimension.
    fn lists(&self, cx: &mut Cx<'_>, name: &str) -> Option<Vec<Vec<Axis>>> {
        let (site, rank) = (Site::of(self.op, name)?, self.after.dimensions.len());
        let lists: Vec<_> = members(site.attr)?.iter().map(Axis::list).collect::<Option<_>>()?;
        placement::check_axes(cx, site, &self.mesh, &lists.iter().map(Vec::as_slice).collect_vec())?;
        cx.require(AXES, lists.len() == rank, site.at, || {
            format!("this has axes for {}, but {} has rank {rank}", counted(lists.len(), "dimension"), self.operand)
        })?;
        Some(lists)
    }

    fn without(&self, cx: &mut Cx<'_>, name: &str, axes: &[Axis], taken: &[Axis]) -> Option<Vec<Axis>> {
        self.mesh.shortened(axes, taken).or_else(|| {
            let message =
                format!("{} is sharded by {}, which does not end with {}", self.operand, listed(axes), listed(taken));
            cx.fail(AXES, self.op.attr_span(name), message)
        })
    }

    fn require_dimensions(&self, cx: &mut Cx<'_>, expected: Vec<Vec<Axis>>) -> Option<()> {
        if self.after.dimensions.iter().map(|own| &own.axes).eq(&expected) {
            return Some(());
        }
        let dimensions =
            self.after.dimensions.iter().zip(expected).map(|(own, axes)| Dimension { axes, ..own.clone() });
        let right = Sharding { dimensions: dimensions.collect(), ..self.after.clone() };
        let (at, spelt) = (self.op.attr_span("out_sharding"), right.spelt_dimensions());
        let before = self.before.as_ref()?.spelt_dimensions();
        let message = format!("of {before} this makes {spelt}, not {}", self.after.spelt_dimensions());
        let text = format!("{}{right}", if self.op.is_generic { "#sdy.sharding" } else { "" });
        let is_plain = right.replicated.is_empty() && right.unreduced.is_empty();
        let fix = Fix::edit(Safety::Suggestion, format!("Change the sharding to {spelt}"), vec![(at, text)]);
        cx.report(RESULT, at, message)
            .fixes
            .extend((is_plain && placement::has_sound_axes(&right, &self.mesh)).then_some(fix));
        None
    }

    fn gather(&self, cx: &mut Cx<'_>, name: &str) -> Option<Vec<Vec<Axis>>> {
        let lists = self.lists(cx, name)?;
        let rest =
            self.axes_before()?.into_iter().zip(&lists).map(|(axes, taken)| self.without(cx, name, &axes, taken));
        let rest = rest.collect::<Option<_>>()?;
        self.require_dimensions(cx, rest).map(|()| lists)
    }

    fn slice(&self, cx: &mut Cx<'_>, name: &str) -> Option<()> {
        let lists = self.lists(cx, name)?;
        let longer = self.axes_before()?.into_iter().zip(lists).map(|(axes, more)| self.mesh.extended(&axes, &more));
        self.require_dimensions(cx, longer.collect())
    }

    fn exchange(&self, cx: &mut Cx<'_>) -> Option<()> {
        let site = Site::of(self.op, "params")?;
        let read = |own: &Attr| match own.as_array()? {
            [moved, source, target] => Some((Axis::list(moved)?, [source.as_int()?, target.as_int()?])),
            _ => None,
        };
        let (moved, ends): (Vec<_>, Vec<_>) = members(site.attr)?.iter().map(read).collect::<Option<_>>()?;
        placement::check_axes(cx, site, &self.mesh, &moved.iter().map(Vec::as_slice).collect_vec())?;
        axes::distinct(cx, EXCHANGES, ends.as_flattened(), self.after.dimensions.len(), site.at, "the list")?;
        cx.require(EXCHANGES, !ends.is_empty() && ends.is_sorted(), site.at, || {
            "there is at least one exchange, and the sources are in ascending order".to_owned()
        })?;
        let mut dimensions = self.axes_before()?;
        for (moved, ends) in moved.iter().zip(ends) {
            let [source, target] = ends.map(|dimension| dimension as usize);
            dimensions[source] = self.without(cx, "params", &dimensions[source], moved)?;
            dimensions[target] = self.mesh.extended(&dimensions[target], moved);
        }
        self.require_dimensions(cx, dimensions)
    }

    fn permute(&self, cx: &mut Cx<'_>) -> Option<()> {
        let (at, before) = (self.op.attr_span("out_sharding"), self.axes_before()?);
        before.iter().zip(&self.after.dimensions).enumerate().try_for_each(|(dimension, (before, after))| {
            let (from, to) = (self.mesh.parts(before), self.mesh.parts(&after.axes));
            cx.require(RESULT, from == to, at, || {
                format!("a permutation keeps the number of parts, but dimension {dimension} goes from {from} to {to}")
            })
        })
    }

    /// The one list of an op that leaves the dimensions as they are.
    fn sole_list(&self, cx: &mut Cx<'_>, name: &str) -> Option<Vec<Axis>> {
        let site = Site::of(self.op, name)?;
        let list = Axis::list(site.attr.field("members")?)?;
        placement::check_axes(cx, site, &self.mesh, &[&list])?;
        placement::require_order(cx, site, &self.mesh, &list)?;
        self.require_apart(cx, name, &list, &self.axes_before()?.concat(), "shards the operand")?;
        self.require_dimensions(cx, self.axes_before()?).map(|()| list)
    }

    fn require_apart(&self, cx: &mut Cx<'_>, name: &str, list: &[Axis], others: &[Axis], role: &str) -> Option<()> {
        let clash = list.iter().cartesian_product(others).find(|(a, b)| self.mesh.overlap(a, b));
        let Some((own, other)) = clash else { return Some(()) };
        cx.fail(REDUCED, self.op.attr_span(name), format!("this has {own}, but {other} {role}"))
    }

    fn reduce(&self, cx: &mut Cx<'_>) -> Option<()> {
        const NAME: &str = "reduction_axes";
        let list = self.sole_list(cx, NAME)?;
        self.require_apart(cx, NAME, &list, &self.before.as_ref()?.replicated, "is replicated in the operand")?;
        self.require_apart(cx, NAME, &list, &self.after.unreduced, "is still unreduced in the result")
    }

    fn unreduce(&self, cx: &mut Cx<'_>) -> Option<()> {
        let list = self.sole_list(cx, "axes")?;
        cx.require(REDUCED, !list.is_empty(), self.op.attr_span("axes"), || "there is at least one axis".to_owned())?;
        self.require_apart(cx, "axes", &list, &self.before.as_ref()?.unreduced, "is already unreduced")?;
        self.require_unreduced(cx, &list)
    }

    fn require_unreduced(&self, cx: &mut Cx<'_>, more: &[Axis]) -> Option<()> {
        let all = self.before.as_ref()?.unreduced.iter().chain(more).cloned();
        let expected = self.mesh.extended(&all.sorted_by_key(|axis| self.mesh.place(axis)).collect_vec(), &[]);
        cx.require(RESULT, expected == self.after.unreduced, self.op.attr_span("out_sharding"), || {
            format!("the result is unreduced over {}, not {}", listed(&expected), listed(&self.after.unreduced))
        })
    }
}
