//! Holds an op against its signature, and infers its results.

use ir::{Dim, Shape};
use itertools::Itertools;
use rules::{Cx, Op, Span, Value, counted};
use rustc_hash::FxHashMap;

use crate::evaluate::{Amount, Scope};
use crate::tree::{Case, Count, Element, Expr, Item, Kind, Signature, Term};

rules::constraints! {
    /// An op has as many operands and results as its signature in the settings.
    COUNT = "shapes/count", Error;
    /// The operands have the ranks, sizes and element types of the op's signature.
    OPERAND = "shapes/operand", Error;
    /// An attribute that the op's signature reads fits the operands: an axis is in range, and a list is long enough.
    ATTRIBUTE = "shapes/attribute", Error;
    /// The results have the shapes and element types that the op's signature gives.
    RESULT = "shapes/result", Error;
}

/// The axes of an operand that one item of its pattern covers.
struct Cover<'s> {
    item: &'s Item,
    operand: &'s Value,
    /// `None` where the operand has no rank.
    sizes: Option<Shape>,
}

impl Signature {
    pub fn check<'s>(&'s self, op: &'s Op<'s>, cx: &mut Cx<'_>) -> Option<()> {
        let mut scope = Scope { op, amounts: FxHashMap::default(), operands: FxHashMap::default() };
        let case = self.case(&scope, cx)?;
        let mut covers = Vec::new();
        for (term, operands) in paired(&case.operands, &op.operands) {
            operands_of(&mut scope, cx, &term.shape, operands, &mut covers)?;
        }
        bind(&mut scope, cx, &covers)?;
        for equation in &case.equations {
            let [a, b] = equation.sides.each_ref().map(|side| scope.evaluate(cx, side));
            if let Some((a, b)) = a.as_ref().and_then(Amount::sizes).zip(b.as_ref().and_then(Amount::sizes)) {
                let at = equation.sides.iter().map(|side| scope.place(side)).max()?;
                same_sizes(cx, a, b, at, || format!("the two sides of `{}`", equation.text))?;
            }
        }
        let elements = elements(cx, case, op)?;
        let results = paired(&case.results, &op.results).flat_map(|(term, results)| results.iter().map(move |_| term));
        for (index, term) in results.enumerate() {
            if let Some(Amount::List(shape)) = scope.evaluate(cx, &term.shape) {
                cx.result_shape(RESULT, index, shape);
            }
            let element = term.element.as_ref().and_then(|element| match element {
                Element::Fixed(ty) => Some(ty),
                Element::Named(name, _) => elements.get(name.as_str()).map(|operand| operand.element()),
            });
            if let Some(element) = element {
                cx.result_element(RESULT, index, element);
            }
        }
        Some(())
    }

    /// The first that has the op's counts and ranks, or else the last that has its counts.
    fn case(&self, scope: &Scope<'_>, cx: &mut Cx<'_>) -> Option<&Case> {
        let op = scope.op;
        let has_counts = |case: &&Case| admits(&case.operands, &op.operands) && admits(&case.results, &op.results);
        let fitting = self.cases.iter().filter(has_counts).collect_vec();
        let Some((last, earlier)) = fitting.split_last() else {
            let (operands, results) = (counted(op.operands.len(), "operand"), counted(op.results.len(), "result"));
            return cx.fail(
                COUNT,
                op.span,
                format!("the signature of {} does not take {operands} and {results}", op.name),
            );
        };
        for case in earlier {
            let each =
                paired(&case.operands, &op.operands).flat_map(|(term, own)| own.iter().map(move |own| (term, own)));
            let fits = each.map(|(term, operand)| match &chosen(scope, cx, &term.shape)?.kind {
                Kind::List(items) => Some(takes_rank(items, operand.rank()?)),
                _ => Some(true),
            });
            if ir::all(fits)? {
                return Some(case);
            }
        }
        Some(last)
    }
}

fn admits(terms: &[Term], values: &[Value]) -> bool {
    let least = terms.iter().filter(|term| term.count == Count::One).count();
    values.len() >= least && (values.len() <= terms.len() || terms.iter().any(|term| term.count == Count::Rest))
}

fn paired<'s>(terms: &'s [Term], values: &'s [Value]) -> impl Iterator<Item = (&'s Term, &'s [Value])> {
    let own = move |index: usize, term: &Term| {
        &values[index..if term.count == Count::Rest { values.len() } else { index + 1 }]
    };
    terms.iter().take(values.len()).enumerate().map(move |(index, term)| (term, own(index, term)))
}

fn chosen<'e>(scope: &Scope<'_>, cx: &mut Cx<'_>, mut pattern: &'e Expr) -> Option<&'e Expr> {
    while let Kind::If(parts) = &pattern.kind {
        pattern = scope.arm(cx, parts)?;
    }
    Some(pattern)
}

fn single_axes(items: &[Item]) -> usize {
    items.iter().filter(|item| !item.is_spread).count()
}

fn takes_rank(items: &[Item], rank: usize) -> bool {
    rank == single_axes(items) || rank > single_axes(items) && single_axes(items) < items.len()
}

fn operands_of<'s>(
    scope: &mut Scope<'s>,
    cx: &mut Cx<'_>,
    pattern: &'s Expr,
    operands: &'s [Value],
    covers: &mut Vec<Cover<'s>>,
) -> Option<()> {
    match &chosen(scope, cx, pattern)?.kind {
        Kind::Name(name) => {
            scope.operands.entry(name).or_insert(operands);
            if let Some(shape) = operands[0].shape() {
                let shape = shape.iter().map(|size| size.named(&operands[0])).collect();
                give(scope, cx, name, Amount::List(shape), &operands[0])?;
            }
        }
        Kind::List(items) => operands.iter().try_for_each(|operand| cover(cx, items, operand, covers))?,
        _ => {}
    }
    Some(())
}

fn cover<'s>(cx: &mut Cx<'_>, items: &'s [Item], operand: &'s Value, covers: &mut Vec<Cover<'s>>) -> Option<()> {
    let Some(shape) = operand.shape() else {
        covers.extend(items.iter().map(|item| Cover { item, operand, sizes: None }));
        return Some(());
    };
    let singles = single_axes(items);
    cx.require(OPERAND, takes_rank(items, shape.len()), operand.at(), || {
        let or_more = if singles < items.len() { " or more" } else { "" };
        format!("{operand} must have rank {singles}{or_more}, not {}", shape.len())
    })?;
    let mut rest = shape.iter();
    for item in items {
        let label = |size: &Dim| match &item.value.kind {
            Kind::Name(name) if !item.is_spread => size.named(name),
            _ => size.named(operand),
        };
        let sizes = rest.by_ref().take(if item.is_spread { shape.len() - singles } else { 1 }).map(label).collect();
        covers.push(Cover { item, operand, sizes: Some(sizes) });
    }
    Some(())
}

fn amount_of(item: &Item, sizes: Shape) -> Amount {
    if item.is_spread { Amount::List(sizes) } else { Amount::Size(sizes[0].clone()) }
}

/// Plain names come first, then those that broadcast, then what is computed from them.
fn bind<'s>(scope: &mut Scope<'s>, cx: &mut Cx<'_>, covers: &[Cover<'s>]) -> Option<()> {
    let named = covers.iter().filter_map(|cover| match &cover.item.value.kind {
        Kind::Name(name) => Some((name.as_str(), cover)),
        _ => None,
    });
    let (loose, plain): (Vec<_>, Vec<_>) = named.partition(|(_, cover)| cover.item.broadcasts);
    for (name, Cover { item, operand, sizes }) in plain {
        if let Some(sizes) = sizes {
            give(scope, cx, name, amount_of(item, sizes.clone()), operand)?;
        }
    }
    for name in loose.iter().map(|(name, _)| *name).unique() {
        let own = loose.iter().filter(|(other, _)| *other == name).map(|(_, cover)| *cover).collect_vec();
        broadcast(scope, cx, name, &own)?;
    }
    for Cover { item, operand, sizes } in covers.iter().filter(|cover| !matches!(cover.item.value.kind, Kind::Name(_)))
    {
        let demanded = scope.evaluate(cx, &item.value);
        if let Some((sizes, demanded)) = sizes.as_ref().zip(demanded.as_ref().and_then(Amount::sizes)) {
            same_sizes(cx, sizes, demanded, operand.at(), || {
                format!("the size of {operand} and that of the signature")
            })?;
        }
    }
    Some(())
}

fn give<'s>(scope: &mut Scope<'s>, cx: &mut Cx<'_>, name: &'s str, amount: Amount, operand: &Value) -> Option<()> {
    let Some(known) = scope.amounts.get(name) else {
        scope.amounts.insert(name, amount);
        return Some(());
    };
    let what = || format!("`{name}` as first given and as {operand} has it");
    let best = same_sizes(cx, known.sizes()?, amount.sizes()?, operand.at(), what)?;
    scope
        .amounts
        .insert(name, if amount.size().is_some() { Amount::Size(best[0].clone()) } else { Amount::List(best) });
    Some(())
}

/// Sizes with a `#` broadcast to those that the name has without one, or else with each other.
fn broadcast<'s>(scope: &mut Scope<'s>, cx: &mut Cx<'_>, name: &'s str, covers: &[&Cover<'s>]) -> Option<()> {
    let fixed = scope.amounts.get(name).and_then(Amount::sizes).map(Shape::from);
    let mut joint = fixed.clone().unwrap_or_default();
    for (operand, sizes) in covers.iter().filter_map(|cover| Some((cover.operand, cover.sizes.as_ref()?))) {
        joint = cx.broadcast_shapes(OPERAND, &joint, sizes, operand.at())?;
        if let Some(fixed) = &fixed {
            same_sizes(cx, fixed, &joint, operand.at(), || format!("`{name}` and its broadcast with {operand}"))?;
        }
    }
    if fixed.is_none() && covers.iter().all(|cover| cover.sizes.is_some()) && !is_awaited(scope, covers) {
        scope.amounts.insert(name, amount_of(covers[0].item, joint));
    }
    Some(())
}

/// An operand without a rank may hold the sizes that the others broadcast to.
fn is_awaited(scope: &Scope<'_>, covers: &[&Cover<'_>]) -> bool {
    let is_covered = |operand: &Value| covers.iter().any(|cover| std::ptr::eq(cover.operand, operand));
    scope.op.operands.iter().any(|operand| operand.rank().is_none() && !is_covered(operand))
}

fn same_sizes(cx: &mut Cx<'_>, a: &[Dim], b: &[Dim], at: Span, what: impl Fn() -> String) -> Option<Shape> {
    if let ([a], [b]) = (a, b) {
        return Some([cx.same_size(OPERAND, a, b, at, what)?].into_iter().collect());
    }
    let agree = a.len() == b.len() && a.iter().zip(b).all(|(a, b)| cx.unify(a, b));
    cx.require(OPERAND, agree, at, || {
        format!("{} must be equal, but are [{}] and [{}]", what(), a.iter().join(", "), b.iter().join(", "))
    })?;
    Some(a.iter().zip(b).map(|(a, b)| a.best(b)).collect())
}

/// For each name of an element type, the first operand that has it.
fn elements<'s>(cx: &mut Cx<'_>, case: &'s Case, op: &'s Op<'s>) -> Option<FxHashMap<&'s str, &'s Value>> {
    let mut named = FxHashMap::default();
    for (term, operands) in paired(&case.operands, &op.operands) {
        for operand in operands {
            match &term.element {
                Some(Element::Fixed(ty)) => {
                    cx.require(OPERAND, !ty.differs(operand.element()), operand.at(), || {
                        format!("the element type of {operand} must be {ty}, not {}", operand.element())
                    })?
                }
                Some(Element::Named(name, _)) => {
                    cx.same_element(OPERAND, [*named.entry(name.as_str()).or_insert(operand), operand])?;
                }
                None => {}
            }
        }
    }
    Some(named)
}
