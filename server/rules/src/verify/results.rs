//! What rules infer of results, and how that is held against the declared types.

use std::sync::Arc;

use ir::{Attr, Dim, Elements, Shape, Type};
use itertools::Itertools;

use super::{Cx, Outcome, structure};
use crate::{Comparison, Constraint, Finding, Fix, Safety, Severity, Value};

/// A statement of a rule on one result.
#[derive(Clone, Debug)]
pub struct Claim {
    result: usize,
    constraint: Constraint,
    shape: Option<Shape>,
    element: Option<Type>,
    /// The whole type, where container and encoding are known too.
    ty: Option<Type>,
    is_exact: bool,
    is_refinement: bool,
    unverified_axes: u64,
    axis_names: &'static [&'static str],
    fixes: Vec<Fix>,
}

impl Claim {
    /// The verifier also rejects a `?` for a size that follows from the declared types, and a number for one that does not.
    pub fn exact(&mut self) -> &mut Claim {
        self.is_exact = true;
        self
    }

    /// The verifier does not look at these axes, so a clash there is a warning.
    pub fn unverified_axes(&mut self, axes: impl IntoIterator<Item = usize>) -> &mut Claim {
        self.unverified_axes |= axes.into_iter().filter(|axis| *axis < 64).fold(0, |mask, axis| mask | 1 << axis);
        self
    }

    /// Names for the axes in messages and hovers, such as `&["N", "H", "W", "C"]`.
    pub fn axis_names(&mut self, names: &'static [&'static str]) -> &mut Claim {
        self.axis_names = names;
        self
    }

    /// A further fix for a clash, after the one that changes the type.
    pub fn or_fix(&mut self, fix: Option<Fix>) -> &mut Claim {
        self.fixes.extend(fix);
        self
    }

    /// The same statement as a warning, in the types of another dialect.
    pub(super) fn translated(self, own_type: fn(&Type) -> Type) -> Claim {
        let (constraint, element) = (self.constraint.warning(), self.element.as_ref().map(own_type));
        let fixes = self.fixes.into_iter().filter(|fix| fix.constant.is_some()).collect();
        Claim { constraint, element, ty: None, is_exact: false, fixes, ..self }
    }

    pub(super) fn forget_element(&mut self) {
        (self.element, self.ty) = (None, None);
    }

    pub(super) fn result(&self) -> usize {
        self.result
    }
}

/// All that the rules say of one result.
#[derive(Clone, Debug, Default)]
pub struct Inferred {
    /// The declared type, corrected and refined.
    pub ty: Type,
    pub shape: Option<Shape>,
    pub axis_names: &'static [&'static str],
    pub ints: Option<Vec<Dim>>,
    pub constant: Option<Attr>,
    /// The axes that are static only because they are declared so, with what the rules say of them.
    pub only_declared: Vec<(usize, Dim)>,
    pub comparison: Option<Arc<Comparison>>,
    pub members: Option<Arc<[Value]>>,
    pub note: Option<Attr>,
}

impl Inferred {
    /// `axis 2`, or `axis 2 (H)`
    pub fn axis_label(&self, axis: usize) -> String {
        let name =
            self.axis_names.get(axis).filter(|_| Some(self.axis_names.len()) == self.shape.as_ref().map(Shape::len));
        name.map_or_else(|| format!("axis {axis}"), |name| format!("axis {axis} ({name})"))
    }
}

struct Clash {
    severity: Severity,
    axis: Option<usize>,
    reason: String,
    /// Of the change of type. Writing `?` for a size that cannot be met hides the fault.
    safety: Safety,
}

/// A result, what it does not fit, and its right type.
type Wrong<'c> = (&'c Value, &'c Claim, Clash, Type);

impl Cx<'_> {
    fn claim(
        &mut self,
        constraint: Constraint,
        result: usize,
        shape: Option<Shape>,
        element: Option<Type>,
        ty: Option<Type>,
    ) -> &mut Claim {
        let (is_exact, unverified_axes, axis_names, fixes) = (false, 0, &[][..], Vec::new());
        self.claims.push(Claim {
            result,
            constraint,
            shape,
            element,
            ty,
            is_exact,
            is_refinement: false,
            unverified_axes,
            axis_names,
            fixes,
        });
        self.claims.last_mut().expect("one was just added")
    }

    /// Says the shape of the nth result. That serves the check, hover, later ops and the fix alike.
    pub fn result_shape(
        &mut self,
        constraint: Constraint,
        result: usize,
        shape: impl IntoIterator<Item = impl Into<Dim>>,
    ) -> &mut Claim {
        self.claim(constraint, result, Some(shape.into_iter().map(Into::into).collect()), None, None)
    }

    pub fn result_element(&mut self, constraint: Constraint, result: usize, element: &Type) -> &mut Claim {
        self.claim(constraint, result, None, Some(element.clone()), None)
    }

    /// Says that the nth result has the element type of `like`, and its shape as far as that is known.
    pub fn result_like(&mut self, constraint: Constraint, result: usize, like: &Value) -> &mut Claim {
        self.claim(constraint, result, like.shape(), Some(like.element().clone()), None)
    }

    /// Says that the nth result is declared with exactly this type. It also gives a type to a result that has none written.
    pub fn result_type(&mut self, constraint: Constraint, result: usize, ty: &Type) -> &mut Claim {
        self.claim(constraint, result, ty.shape(), Some(ty.element().clone()), Some(ty.clone()))
    }

    /// Says what the nth result holds, in a dialect's type that says more than the declared one and need not equal it.
    pub fn result_refinement(&mut self, constraint: Constraint, result: usize, ty: &Type) {
        self.claim(constraint, result, None, None, Some(ty.clone())).is_refinement = true;
    }

    fn inferred(&mut self, result: usize) -> Option<&mut Inferred> {
        if self.outcome.inferred.len() != self.op.results.len() {
            self.outcome.inferred.reserve_exact(self.op.results.len());
            self.outcome.inferred.resize_with(self.op.results.len(), Inferred::default);
        }
        self.outcome.inferred.get_mut(result)
    }

    /// Says the contents of an integer or a small integer tensor, flattened.
    pub fn result_ints(&mut self, result: usize, ints: impl IntoIterator<Item = impl Into<Dim>>) {
        let ints = ints.into_iter().take(Elements::MOST_VALUES + 1).map(Into::into).collect_vec();
        if let Some(inferred) = self.inferred(result).filter(|_| ints.len() <= Elements::MOST_VALUES) {
            inferred.ints = Some(ints);
        }
    }

    /// Says that the op is a constant, and the nth result its attribute.
    pub fn result_constant(&mut self, result: usize, value: &Attr) {
        if let Some(inferred) = self.inferred(result) {
            inferred.constant = Some(value.clone());
        }
    }

    /// Says what the nth result, a list or a tuple, is made of.
    pub fn result_members(&mut self, result: usize, members: impl IntoIterator<Item = Value>) {
        // Facts that hold a place would change with each edit that moves it.
        let placeless = |Value { name, number, ty, facts, .. }| Value { name, number, ty, facts, ..Value::default() };
        if let Some(inferred) = self.inferred(result) {
            inferred.members = Some(members.into_iter().map(placeless).collect());
        }
    }

    /// Leaves a [`Value::note`] on the nth result, which stays even if the op is at fault.
    pub fn result_note(&mut self, result: usize, note: Attr) {
        if let Some(inferred) = self.inferred(result) {
            inferred.note = Some(note);
        }
    }

    /// Says that the nth result tells whether two integers are equal.
    pub fn result_comparison(&mut self, result: usize, comparison: Comparison) {
        if let Some(inferred) = self.inferred(result) {
            inferred.comparison = Some(comparison.into());
        }
    }

    /// Holds the claims against the declared types.
    pub(super) fn finish(&mut self) -> Outcome {
        let (op, mut claims) = (self.op, std::mem::take(&mut self.claims));
        let mut wrong = Vec::new();
        claims.sort_by_key(|claim| claim.result);
        for group in claims.chunk_by(|a, b| a.result == b.result) {
            let Some(result) = op.results.get(group[0].result) else { break };
            if let Some(fault) = self.hold_against(group, result) {
                wrong.push(fault);
            }
        }
        let inadmissible = op.def().and_then(|def| structure::inadmissible(&op.results, &def.results, "result"));
        if !wrong.is_empty() || inadmissible.is_some() {
            let finding = clash_finding(wrong).map(|mut finding| {
                finding.severity = if inadmissible.is_some() { Severity::Error } else { finding.severity };
                finding
            });
            // A result that follows from operands at fault is no further fault.
            let worst = self.outcome.findings.iter().map(|finding| finding.severity).max();
            self.outcome.findings.extend(finding.or(inadmissible).filter(|finding| Some(finding.severity) > worst));
        }
        std::mem::take(&mut self.outcome)
    }

    /// Notes what the claims on one result infer. Returns the first that clashes, as grave as the worst.
    fn hold_against<'c>(&mut self, claims: &'c [Claim], result: &'c Value) -> Option<Wrong<'c>> {
        let is_exact = claims.iter().any(|claim| claim.is_exact);
        self.outcome.wants_declared_pass |= is_exact;
        self.inferred(claims[0].result)?;
        let mut all = std::mem::take(&mut self.outcome.inferred);
        let inferred = &mut all[claims[0].result];
        merge(inferred, claims.iter(), result, self.is_declared_pass && is_exact);
        let mut first: Option<(&Claim, Clash)> = None;
        for claim in claims {
            match (self.clash(claim, result, inferred), &mut first) {
                (Some(later), Some((_, first))) => first.severity = first.severity.max(later.severity),
                (Some(clash), None) => first = Some((claim, clash)),
                (None, _) => {}
            }
        }
        if let Some(ty) = first.as_ref().and_then(|_| claims.iter().find_map(|claim| claim.ty.as_ref())) {
            inferred.ty = ty.clone();
        }
        for dim in inferred.shape.iter_mut().flatten().filter(|dim| first.is_none() && dim.is_symbolic()) {
            *dim = self.with_learned(dim);
        }
        let wrong = first.map(|(claim, clash)| (result, claim, clash, inferred.ty.clone()));
        self.outcome.inferred = all;
        wrong
    }

    fn clash(&mut self, claim: &Claim, result: &Value, inferred: &Inferred) -> Option<Clash> {
        let whole = |reason: String| {
            Some(Clash { severity: claim.constraint.severity, axis: None, reason, safety: Safety::Safe })
        };
        if let Some(element) = claim.element.as_ref().filter(|element| element.differs(result.element())) {
            let is_shaped = result.ty.shaped().is_some() && inferred.ty.shaped().is_some();
            return whole(if is_shaped {
                format!("the element type is {element}, not {}", result.element())
            } else {
                format!("the type is not {}", result.ty)
            });
        }
        let is_exact = claim.is_exact && self.is_declared_pass;
        match (&claim.shape, result.ty.sizes()) {
            (Some(shape), Some(sizes)) if shape.len() != sizes.len() => {
                return whole(format!("the rank is {}, not {}", shape.len(), sizes.len()));
            }
            (Some(shape), Some(sizes))
                if shape.iter().zip(sizes).all(|(dim, size)| size.is_some() && dim.value() == *size) => {}
            (Some(shape), Some(sizes)) => {
                let mut is_wrong = |axis: &usize| match (&shape[*axis], sizes[*axis]) {
                    (dim, declared) if is_exact => dim.value() != declared,
                    (dim, Some(declared)) => !self.unify(dim, &declared.into()),
                    (dim, None) => dim.is_below(0),
                };
                let axes = (0..shape.len()).filter(|axis| is_wrong(axis)).collect_vec();
                let is_verified = |axis: &usize| *axis >= 64 || claim.unverified_axes >> axis & 1 == 0;
                if let Some(axis) = axes.iter().copied().find(is_verified).or(axes.first().copied()) {
                    let (label, size) = (inferred.axis_label(axis), shape[axis].explained());
                    let reason = match sizes[axis] {
                        None if shape[axis].is_below(0) => format!("{label} is {size}, which is negative"),
                        declared => format!("{label} is {size}, not {}", Dim::from(declared)),
                    };
                    let is_error = is_verified(&axis) && (is_exact || sizes[axis].is_some());
                    let severity = if is_error { claim.constraint.severity } else { Severity::Warning };
                    let safety = if !is_exact && shape[axis].is_symbolic() { Safety::Suggestion } else { Safety::Safe };
                    return Some(Clash { severity, axis: (axes.len() == 1).then_some(axis), reason, safety });
                }
            }
            (Some(_), None) if is_exact && result.ty.shaped().is_some() => {
                return whole("the rank is known".to_owned());
            }
            _ => {}
        }
        claim
            .ty
            .as_ref()
            .filter(|ty| !claim.is_refinement && ty.differs(&result.ty))
            .and_then(|_| whole(format!("the type is not {}", result.ty)))
    }
}

/// The first claim counts, and later ones fill its gaps; then the declared type fills the rest.
fn merge<'c>(inferred: &mut Inferred, claims: impl Iterator<Item = &'c Claim>, result: &Value, is_exact: bool) {
    let (mut base, mut element) = (None, None);
    for claim in claims {
        match (&mut inferred.shape, &claim.shape) {
            (Some(shape), Some(other)) if shape.len() == other.len() => {
                shape.iter_mut().zip(other).for_each(|(a, b)| *a = a.best(b))
            }
            (known @ None, other) => known.clone_from(other),
            _ => {}
        }
        base = base.or(claim.ty.as_ref().filter(|ty| !ty.is_unknown()));
        element = element.or(claim.element.as_ref().filter(|element| !element.is_unknown()));
        inferred.axis_names = if inferred.axis_names.is_empty() { claim.axis_names } else { inferred.axis_names };
    }
    if let (Some(shape), Some(sizes)) = (&mut inferred.shape, result.ty.sizes())
        && shape.len() == sizes.len()
        && !is_exact
    {
        for (axis, (dim, size)) in shape.iter_mut().zip(sizes).enumerate() {
            if dim.value().is_none() && size.is_some_and(|size| !dim.differs(size)) {
                inferred.only_declared.push((axis, std::mem::replace(dim, (*size).into())));
            }
        }
    }
    let mut ty = base.unwrap_or(&result.ty).clone();
    if let Some(shape) = &inferred.shape {
        let sizes = || shape.iter().map(|dim| dim.value().filter(|size| *size >= 0));
        if !ty.sizes().is_some_and(|own| own.iter().copied().eq(sizes())) {
            ty = ty.with_sizes(Some(sizes().collect()));
        }
    }
    inferred.ty = element
        .filter(|element| element.differs(ty.element()) || ty.shaped().is_some_and(|own| own.element.is_unknown()))
        .map_or_else(|| ty.clone(), |element| ty.with_element(element.clone()));
}

/// One finding for all wrong results of an op, whose fix corrects them all.
fn clash_finding(wrong: Vec<Wrong<'_>>) -> Option<Finding> {
    let (result, claim, clash, ty) = wrong.iter().rev().max_by_key(|(.., clash, _)| clash.severity)?;
    let subject = if result.number.is_some() || wrong.len() > 1 { result.to_string() } else { "the result".to_owned() };
    let has_type = *ty != result.ty;
    let mut message = if has_type { format!("{}: {subject} is {ty}", clash.reason) } else { clash.reason.clone() };
    for (other, _, _, other_type) in
        wrong.iter().filter(|(.., other)| other != ty).unique_by(|(.., ty)| ty.to_string()).take(8)
    {
        message += &format!(", and {other} is {other_type}");
    }
    let mut finding = Finding {
        severity: clash.severity,
        axis: clash.axis.filter(|_| result.type_span.is_some()),
        ..Finding::new(claim.constraint, result.at(), message)
    };
    let retypes = |keep_open: bool| {
        let each = wrong.iter().map(|(result, _, _, ty)| {
            Some((result.type_span?, if keep_open { keeping_open(ty, &result.ty) } else { ty.clone() }))
        });
        each.collect::<Option<Vec<_>>>()
            .filter(|retypes| has_type && retypes.iter().zip(&wrong).all(|((_, ty), (result, ..))| *ty != result.ty))
    };
    // Where the text leaves a size open, the second fix does too.
    for (retypes, safety) in
        [retypes(false), retypes(true)].into_iter().flatten().dedup().zip([clash.safety, Safety::Suggestion])
    {
        let title = match retypes.as_slice() {
            [(_, ty)] => format!("Change the type of {result} to {ty}"),
            several => format!("Change the result types to {}", several.iter().map(|(_, ty)| ty).take(4).join(", ")),
        };
        finding.fix(Fix::retype(safety, title, retypes));
    }
    finding.fixes.extend(claim.fixes.iter().cloned());
    Some(finding)
}

fn keeping_open(ty: &Type, declared: &Type) -> Type {
    match ty.sizes().zip(declared.sizes()).filter(|(sizes, declared)| sizes.len() == declared.len()) {
        Some((sizes, declared)) => {
            ty.with_sizes(Some(sizes.iter().zip(declared).map(|(size, declared)| declared.and(*size)).collect()))
        }
        None => ty.clone(),
    }
}
