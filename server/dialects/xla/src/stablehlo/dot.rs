//! Products that sum over axes.

use ir::{Attr, Dim, Shape, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value, counted};

use super::codes::numbered;
use super::lists::List;
use super::records::Record;
use super::{bounds, elements, quantized, results};

numbered! {
    /// Both operands have as many batching axes.
    BATCHING_COUNT = "dot_general/c1", Error;
    /// Both operands have as many contracting axes.
    CONTRACTING_COUNT = "dot_general/c2", Error;
    /// No axis of the left operand is listed twice.
    LEFT_UNIQUE = "dot_general/c3", Error;
    /// No axis of the right operand is listed twice.
    RIGHT_UNIQUE = "dot_general/c4", Error;
    /// The left batching axes are axes of the left operand.
    LEFT_BATCHING = "dot_general/c5", Error;
    /// The left contracting axes are axes of the left operand.
    LEFT_CONTRACTING = "dot_general/c6", Error;
    /// The right batching axes are axes of the right operand.
    RIGHT_BATCHING = "dot_general/c7", Error;
    /// The right contracting axes are axes of the right operand.
    RIGHT_CONTRACTING = "dot_general/c8", Error;
    /// Batching axes that go together have one size.
    BATCHING_SIZES = "dot_general/c9", Error;
    /// Contracting axes that go together have one size.
    CONTRACTING_SIZES = ["dot_general/c10", "dot/contracting"], Error;
    /// There is at most one precision for each of the two operands.
    PRECISIONS = ["dot_general/c11", "convolution/c24", "dynamic_conv/c24"], Error;
    /// The result has the batching axes, then the other axes of the left operand, then those of the right, without
    /// the contracting ones.
    SHAPE = ["dot_general/c12", "dot/shape"], Error;
    /// Both operands are complex, or neither is. Compilers accept other mixes of element types.
    ELEMENTS = "dot_general/c13", Warning;
    /// The zero points of a quantized right operand are 0.
    ZERO_POINTS = "dot_general/c15", Error;
    /// The right operand is not quantized along a contracting axis.
    QUANTIZED_AXIS = "dot_general/c16", Error;
    /// With an algorithm, each precision is `DEFAULT`.
    DEFAULT_PRECISION = "dot_general/c21", Error;
    /// The algorithm splits the left operand into at least one component.
    LEFT_COMPONENTS = "dot_general/c22", Error;
    /// The algorithm splits the right operand into at least one component.
    RIGHT_COMPONENTS = "dot_general/c23", Error;
    /// The algorithm takes at least one primitive operation.
    OPERATIONS = "dot_general/c24", Error;
    /// The algorithm is one that some hardware has.
    ALGORITHM = "dot_general/algorithm", Error;
    /// The operands are vectors or matrices.
    PLAIN_RANKS = "dot/rank", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["dot"], plain);
    dialect.rule(&["dot_general"], general);
}

pub const FIELDS: [&str; 4] =
    ["lhs_batching_dimensions", "rhs_batching_dimensions", "lhs_contracting_dimensions", "rhs_contracting_dimensions"];

pub const ALGORITHM_FIELDS: [&str; 7] = [
    "lhs_precision_type",
    "rhs_precision_type",
    "accumulation_type",
    "lhs_component_count",
    "rhs_component_count",
    "num_primitive_operations",
    "allow_imprecise_accumulation",
];

/// One operand of a product.
pub struct Factor<'v> {
    pub value: &'v Value,
    pub batching: Vec<usize>,
    pub contracting: Vec<usize>,
}

impl Factor<'_> {
    /// The axes that are neither batching nor contracting.
    pub fn free_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.value.rank().unwrap_or(0))
            .filter(|axis| !self.batching.contains(axis) && !self.contracting.contains(axis))
    }

    pub fn size(&self, axis: usize) -> Dim {
        self.value.dim(axis).named(format_args!("axis {axis} of {}", self.value))
    }
}

pub fn require_precisions(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let count = op.attr("precision_config").and_then(Attr::as_array).map_or(0, <[Attr]>::len);
    cx.require(PRECISIONS.of(op), count <= 2, op.attr_span("precision_config"), || {
        format!("there are two operands, but {}", counted(count, "precision"))
    })
}

/// The sizes that the axes of each pair share.
fn paired(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    kind: &str,
    [left, right]: &[Factor<'_>; 2],
    axes: [&[usize]; 2],
) -> Option<Shape> {
    let shared = |(&own, &other): (&usize, &usize)| {
        cx.same_size(constraint, &left.size(own), &right.size(other), right.value.at(), || format!("the {kind} sizes"))
    };
    axes[0].iter().zip(axes[1]).map(shared).collect()
}

/// Checks the axes that `record` gives the first two operands, and gives the batching sizes too.
pub fn factors<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>, record: &Record<'_>) -> Option<([Factor<'o>; 2], Shape)> {
    let [lhs, rhs] = op.operands.first_chunk()?;
    let [left_batching, right_batching, left_contracting, right_contracting] = FIELDS.map(|name| record.list(name));
    require_precisions(op, cx)?;
    left_batching.require_as_many(cx, BATCHING_COUNT, &right_batching)?;
    left_contracting.require_as_many(cx, CONTRACTING_COUNT, &right_contracting)?;
    let mut factor =
        |value: &'o Value, [batching, contracting]: [List; 2], [unique, first, second]: [Constraint; 3]| {
            batching.require_apart(cx, unique, &contracting)?;
            let rank = value.rank()?;
            Some(Factor {
                value,
                batching: batching.axes(cx, first, rank)?,
                contracting: contracting.axes(cx, second, rank)?,
            })
        };
    let factors = [
        factor(lhs, [left_batching, left_contracting], [LEFT_UNIQUE, LEFT_BATCHING, LEFT_CONTRACTING])?,
        factor(rhs, [right_batching, right_contracting], [RIGHT_UNIQUE, RIGHT_BATCHING, RIGHT_CONTRACTING])?,
    ];
    let batch = paired(cx, BATCHING_SIZES, "batching", &factors, factors.each_ref().map(|factor| &*factor.batching))?;
    contract(op, cx, &factors).map(|()| (factors, batch))
}

fn contract(op: &Op<'_>, cx: &mut Cx<'_>, factors: &[Factor<'_>; 2]) -> Option<()> {
    let axes = factors.each_ref().map(|factor| &*factor.contracting);
    paired(cx, CONTRACTING_SIZES.of(op), "contracting", factors, axes).map(drop)
}

fn claim_product(op: &Op<'_>, cx: &mut Cx<'_>, factors: &[Factor<'_>; 2], mut shape: Shape) {
    shape.extend(factors.iter().flat_map(|factor| factor.free_axes().map(|axis| factor.size(axis))));
    results::shape(op, cx, SHAPE.of(op), 0, shape);
}

fn plain(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let both @ [lhs, rhs] = op.operands.first_chunk()?;
    require_precisions(op, cx)?;
    for value in both {
        let rank = value.rank()?;
        cx.require(PLAIN_RANKS, matches!(rank, 1 | 2), value.at(), || {
            format!("{value} must have rank 1 or 2, not {rank}; stablehlo.dot_general takes any")
        })?;
    }
    let factors = [(lhs, lhs.rank()? - 1), (rhs, 0)].map(|(value, axis)| Factor {
        value,
        batching: Vec::new(),
        contracting: vec![axis],
    });
    contract(op, cx, &factors)?;
    claim_product(op, cx, &factors, Shape::new());
    Some(())
}

fn general(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let record = Record::of(op, "dot_dimension_numbers")?;
    let (factors, batch) = factors(op, cx, &record)?;
    for factor in factors.iter().filter(|factor| bounds::of(&factor.value.ty).is_some()) {
        let mut shape = Shape::from_elem(Dim::UNKNOWN, factor.value.rank()?);
        factor.batching.iter().zip(&batch).for_each(|(axis, size)| shape[*axis] = size.clone());
        bounds::require_within(cx, BATCHING_SIZES, &shape, factor.value)?;
    }
    claim_product(op, cx, &factors, batch);
    if let Some(attr) = op.attr("algorithm") {
        algorithm(attr, op, cx)?;
    }
    let [lhs, rhs] = factors.each_ref().map(|factor| factor.value);
    if !quantized::is_used(op) {
        let is_complex =
            |value: &Value| (!elements::is_opaque(value.element())).then(|| value.element().complex_part().is_some());
        return if is_complex(lhs)? == is_complex(rhs)? { Some(()) } else { cx.same_element(ELEMENTS, [lhs, rhs]) };
    }
    quantized::product(op, cx)?;
    let weights = rhs.element().quantized()?;
    if let Some((_, zero)) = weights.parameters.iter().find(|(_, zero)| *zero != 0) {
        return cx.fail(ZERO_POINTS, rhs.at(), format!("the zero points of {rhs} must be 0, not {zero}"));
    }
    let axis = usize::try_from(weights.axis?).ok()?;
    cx.require(QUANTIZED_AXIS, !factors[1].contracting.contains(&axis), rhs.at(), || {
        format!("{rhs} is quantized along axis {axis}, which the product sums over")
    })
}

fn algorithm(attr: &Attr, op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let at = op.attr_span("algorithm");
    let mut count = |constraint, name| {
        let count = attr.field(name)?.as_int()?;
        cx.require(constraint, count > 0, at, || format!("{name} must be at least 1, not {count}")).map(|()| count)
    };
    let components = [count(LEFT_COMPONENTS, "lhs_component_count")?, count(RIGHT_COMPONENTS, "rhs_component_count")?];
    let operations = count(OPERATIONS, "num_primitive_operations")?;
    let precisions = op.attr("precision_config").and_then(Attr::as_array).unwrap_or_default();
    if let Some(other) = precisions.iter().filter_map(Attr::case).find(|case| *case != "DEFAULT") {
        let message = format!("with an algorithm, the precision must be DEFAULT, not {other}");
        return cx.fail(DEFAULT_PRECISION, op.attr_span("precision_config"), message);
    }
    let [lhs, rhs, sum] = ["lhs_precision_type", "rhs_precision_type", "accumulation_type"]
        .map(|name| attr.field(name).and_then(Attr::as_type).filter(|ty| !elements::is_opaque(ty)));
    let (types, is_imprecise) = ([lhs?, rhs?, sum?], attr.field("allow_imprecise_accumulation")?.as_bool()?);
    cx.require(ALGORITHM, components == [1, 1] && is_known(types, operations, is_imprecise), at, || {
        let ([lhs, rhs, sum], manner) = (types, if is_imprecise { " imprecisely" } else { "" });
        let steps = counted(operations as usize, "operation");
        format!("no hardware sums {lhs} times {rhs} in {sum}{manner}, with the components {components:?} and {steps}")
    })
}

fn is_known(types: [&Type; 3], operations: i64, is_imprecise: bool) -> bool {
    let [lhs, rhs, sum] = types.map(|ty| ty.float().map_or("", |kind| kind.name));
    if [lhs, rhs].iter().all(|name| name.starts_with("f8") && *name != "f8E8M0FNU") {
        return (sum, operations) == ("f32", 1);
    }
    let operation_counts: &[i64] = match (lhs, sum) {
        ("bf16", "f32") => &[1, 3, 6, 9],
        ("tf32", "f32") => &[1, 3],
        ("f16", "f16" | "f32") | ("bf16", "bf16") | ("f32", "f32") | ("f64", "f64") => &[1],
        _ => &[],
    };
    lhs == rhs && !is_imprecise && operation_counts.contains(&operations)
}
