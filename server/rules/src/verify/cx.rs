//! What a rule can ask and say.

use ir::{Dim, Shape, Type};
use smallvec::SmallVec;
use smol_str::SmolStr;
use syntax::Span;

use super::Outcome;
use super::results::Claim;
use crate::{
    Constraint, Deferred, Finding, Fix, Op, Parent, Proviso, Safety, Surroundings, SymbolLookup, Value, counted,
};

pub struct Cx<'a> {
    pub(super) op: &'a Op<'a>,
    surroundings: &'a mut dyn Surroundings,
    pub(super) is_declared_pass: bool,
    pub(super) cast: Option<crate::Cast>,
    pub(super) claims: SmallVec<[Claim; 2]>,
    pub(super) outcome: Outcome,
}

impl<'a> Cx<'a> {
    pub(super) fn new(op: &'a Op<'a>, surroundings: &'a mut dyn Surroundings, is_declared_pass: bool) -> Self {
        Cx { op, surroundings, is_declared_pass, cast: None, claims: SmallVec::new(), outcome: Outcome::default() }
    }

    /// A new context in the same surroundings.
    pub(super) fn about<'b>(&'b mut self, other: &'b Op<'b>) -> Cx<'b> {
        Cx::new(other, self.surroundings, self.is_declared_pass)
    }

    /// The op whose region this one stands in.
    pub fn parent(&self) -> &Parent {
        self.surroundings.parent()
    }

    /// The ops around this one, from the one whose region has this depth inwards.
    pub fn parents_from(&self, depth: u16) -> impl Iterator<Item = &Parent> {
        (depth..u16::MAX).map_while(|depth| self.surroundings.parent_at(depth))
    }

    /// Demands that no other op use an operand. That shows only once the whole file is checked.
    pub fn require_sole_use(&mut self, constraint: Constraint, operand: &Value, message: String) {
        let finding = Finding::new(constraint, operand.span, message);
        self.outcome.deferred.push(Deferred { finding, proviso: Proviso::UsedAgain });
    }

    /// Makes a claim on a value or a symbol, by its definition. The finding counts if an earlier op has made it too.
    pub fn claim_alone(&mut self, definition: Span, claim: SmolStr, finding: Finding) {
        self.outcome.deferred.push(Deferred { finding, proviso: Proviso::Claimed(definition, claim) });
    }

    /// All ops around this one, from the nearest outwards.
    pub fn ancestors(&self) -> impl Iterator<Item = &Parent> {
        (0..).map_while(|steps| self.surroundings.ancestor(steps))
    }

    /// Looks for `@name` in the nearest symbol table.
    pub fn symbol(&mut self, name: &str) -> SymbolLookup {
        self.surroundings.symbol(name)
    }

    /// Looks for `@outer::@inner`, starting in the nearest symbol table.
    pub fn nested_symbol(&mut self, path: &[SmolStr]) -> SymbolLookup {
        let Some((first, rest)) = path.split_first() else { return SymbolLookup::Unknown };
        rest.iter().fold(self.symbol(first), |outer, name| match outer {
            SymbolLookup::Found(outer) => self.surroundings.symbol_within(&outer, name),
            other => other,
        })
    }

    /// The release that the op is written for: by its own spelling, else by that of its section.
    pub fn release(&mut self) -> Option<u32> {
        self.op.release.or_else(|| Some(self.section_release()?.0))
    }

    /// The release of most ops of this dialect in the section, and the name of one of them.
    pub fn section_release(&mut self) -> Option<(u32, Option<SmolStr>)> {
        self.surroundings.consensus(self.op.dialect?)
    }

    /// Whether operands show only what a verifier sees: their declared types, and constants that define them directly.
    pub fn sees_declared_types(&self) -> bool {
        self.is_declared_pass
    }

    pub(super) fn tells_apart(&self, a: &Type, b: &Type) -> bool {
        self.surroundings.tells_apart(a, b)
    }

    pub fn has_findings(&self) -> bool {
        !self.outcome.findings.is_empty()
    }

    pub fn report(&mut self, constraint: Constraint, at: Span, message: impl Into<String>) -> &mut Finding {
        self.outcome.findings.push(Finding::new(constraint, at, message));
        self.outcome.findings.last_mut().expect("one was just added")
    }

    /// Adds a fix to the latest finding, such as one that a shared helper has reported.
    pub fn offer(&mut self, fix: Option<Fix>) {
        if let Some(finding) = self.last_finding() {
            finding.fixes.extend(fix);
        }
    }

    /// The latest report, to add links or fixes to.
    pub fn last_finding(&mut self) -> Option<&mut Finding> {
        self.outcome.findings.last_mut()
    }

    /// Reports a fault and ends the rule: `return cx.fail(..)`.
    pub fn fail<T>(&mut self, constraint: Constraint, at: Span, message: impl Into<String>) -> Option<T> {
        self.report(constraint, at, message).stop()
    }

    pub fn require(
        &mut self,
        constraint: Constraint,
        holds: bool,
        at: Span,
        message: impl FnOnce() -> String,
    ) -> Option<()> {
        if holds { Some(()) } else { self.fail(constraint, at, message()) }
    }

    /// Demands that two sizes be equal, and returns the better known. Where they may be, later ops learn that they are.
    /// `what` names the pair: "the channels of input and weight".
    pub fn same_size(
        &mut self,
        constraint: Constraint,
        a: &Dim,
        b: &Dim,
        at: Span,
        what: impl FnOnce() -> String,
    ) -> Option<Dim> {
        if self.unify(a, b) {
            return Some(a.best(b));
        }
        self.fail(constraint, at, format!("{} must be equal, but are {} and {}", what(), a.explained(), b.explained()))
    }

    /// Whether two sizes may be equal. If so, later ops learn that they are.
    pub fn unify(&mut self, a: &Dim, b: &Dim) -> bool {
        let same = a.same(b).or_else(|| {
            let (a, b) = (self.with_learned(a), self.with_learned(b));
            a.same(&b).or_else(|| {
                self.outcome.learned.extend(a.solve(&b));
                None
            })
        });
        if same == Some(false) {
            self.outcome.clash = Some([a.clone(), b.clone()]);
        }
        same != Some(false)
    }

    pub(super) fn with_learned(&self, dim: &Dim) -> Dim {
        crate::op::equality::with_equalities(dim, &self.outcome.learned)
    }

    /// Demands one shape of all the values whose rank is known, and returns it. Ends the rule if none is known.
    pub fn same_shape<'v>(
        &mut self,
        constraint: Constraint,
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Option<Shape> {
        let mut ranked = values.into_iter().filter_map(|value| Some((value, value.shape()?)));
        let (first, mut shape) = ranked.next()?;
        for (value, other) in ranked {
            self.require(constraint, shape.len() == other.len(), value.at(), || {
                format!("{first} and {value} must have one shape, but have rank {} and {}", shape.len(), other.len())
            })?;
            for (axis, (size, other)) in shape.iter_mut().zip(&other).enumerate() {
                *size = self.same_size(constraint, size, other, value.at(), || {
                    format!("the sizes of {first} and {value} on axis {axis}")
                })?;
            }
        }
        Some(shape)
    }

    /// Demands one element type of all the values.
    pub fn same_element<'v>(
        &mut self,
        constraint: Constraint,
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Option<()> {
        let mut values = values.into_iter();
        let Some(first) = values.next() else { return Some(()) };
        let Some(other) = values.find(|value| first.element().differs(value.element())) else { return Some(()) };
        // The cast that agrees with the result comes first.
        let fits_result = self.op.result().is_some_and(|result| result.element() == other.element());
        let pairs = if fits_result { [(first, other), (other, first)] } else { [(other, first), (first, other)] };
        let fix = pairs.into_iter().find_map(|(value, like)| self.cast_fix(value, like.element()));
        let message = format!(
            "{first} and {other} must have one element type, but have {} and {}",
            first.element(),
            other.element()
        );
        self.report(constraint, other.at(), message).fixes.extend(fix);
        None
    }

    /// The fix that converts an operand to another element type with the dialect's cast.
    pub fn cast_fix(&self, operand: &Value, element: &Type) -> Option<Fix> {
        let operand = self.op.operands.iter().find(|own| own.span == operand.span)?;
        let ty = operand.ty.with_element(element.clone());
        let cast = format!("%{{cast}} = {}", self.cast?(operand, &ty)?);
        Fix::insert_before(format!("Cast {operand} to {element}"), self.op, &cast, operand, "%{cast}", &ty)
    }

    /// The op of any dialect, without a name for its result, that gives a value another element type.
    pub fn dialect_cast(&self, dialect: &str, value: &Value, ty: &Type) -> Option<String> {
        self.surroundings.dialect(dialect)?.cast?(value, ty)
    }

    /// Demands a rank of a value whose rank is known.
    pub fn require_rank(&mut self, constraint: Constraint, value: &Value, rank: usize) -> Option<()> {
        let other = value.rank().filter(|own| *own != rank);
        self.require(constraint, other.is_none(), value.at(), || {
            format!("{value} must have rank {rank}, not {}", other.unwrap_or(0))
        })
    }

    /// Demands that a value have exactly this type. `reason` says what has it: "the function returns".
    pub fn require_type(&mut self, constraint: Constraint, value: &Value, ty: &Type, reason: &str) -> Option<()> {
        self.require(constraint, !self.tells_apart(&value.ty, ty), value.at(), || {
            format!("{value} is {}, but {reason} {ty}", value.ty)
        })
    }

    /// Demands that `passed`, as by a `return`, a yield or a call, have exactly the types written at `receivers`.
    /// Its fix changes the receivers. `receiver` names them: "the signature".
    pub fn require_passes(
        &mut self,
        constraint: Constraint,
        passed: &[Value],
        at: Span,
        receivers: &[Value],
        receiver: &str,
    ) -> Option<()> {
        self.require(constraint, passed.len() == receivers.len(), at, || {
            format!("this passes {}, but {receiver} has {}", counted(passed.len(), "value"), receivers.len())
        })?;
        let wrong: Vec<_> =
            passed.iter().zip(receivers).filter(|(value, other)| self.tells_apart(&value.ty, &other.ty)).collect();
        let Some(&(value, other)) = wrong.first() else { return Some(()) };
        let finding =
            self.report(constraint, value.at(), format!("{value} is {}, but {receiver} has {}", value.ty, other.ty));
        let retypes = wrong.iter().map(|(value, other)| Some((other.type_span?, value.ty.clone())));
        if let Some((retypes, span)) = retypes.collect::<Option<Vec<_>>>().zip(other.type_span) {
            finding.link(span, format!("{receiver} has {}", other.ty));
            finding.fix(Fix::retype(Safety::Safe, format!("Change {receiver} to {}", value.ty), retypes));
        }
        None
    }

    /// Says that the op never branches to one of its successors, so that later blocks may never run.
    pub fn skips_successor(&mut self) {
        self.outcome.skips_successor = true;
    }

    /// Says what the op passes to its nth successor, to be checked against that block's arguments.
    pub fn branch(&mut self, successor: usize, passed: &[Value]) {
        self.outcome.branches.push((successor, passed.to_vec()));
    }
}
