//! One call of a PyTorch op: its arguments, by the names that PyTorch gives them, and what a rule demands of them.

use std::ops::RangeInclusive;

use ir::{Dim, Shape, Type};
use itertools::Itertools;
use rules::{Constraint, Cx, Op, Span, Value, counted};

use crate::shared::axes::{distinct, wrapped_axis};
use crate::shared::operands::{self, ANY_RANK};
use crate::torch::casts::conversion;
use crate::torch::dtype::{self, Domain};
use crate::torch::values::{integer, is_none};
use crate::torch::{ARGUMENT, BROADCAST, DIM, DTYPE, RANK, SIZE};

/// `?` ends it: silently if a fact is unknown, after a finding if a check failed.
pub type Rule = fn(&mut Call<'_, '_>) -> Option<()>;

/// The names of some ops, separated by spaces and without `torch.aten.`, and their rule.
pub type Family = (&'static str, Rule);

/// Where that goes which a rule computes.
#[derive(Clone, Copy)]
pub enum Outcome<'c> {
    Results,
    /// Into the tensor that an in-place op writes to.
    Overwrites(&'c Value),
    /// Nowhere: a backward op runs the rule of its forward op, whose result has this gradient.
    HasGradient(&'c Value),
}

pub struct Call<'c, 'a> {
    pub op: &'c Op<'c>,
    pub cx: &'c mut Cx<'a>,
    /// As a [`Family`] has it: for an in-place op, that of its twin.
    pub name: &'static str,
    /// The names of the arguments, where the op's definition does not have them.
    pub parameters: Option<&'static str>,
    pub outcome: Outcome<'c>,
    /// torch-mlir's verifier makes the checks that follow, so a fault is an error.
    pub is_verified: bool,
}

impl<'c> Call<'c, '_> {
    /// An argument, unless it is `none`.
    pub fn arg(&self, name: &str) -> Option<&'c Value> {
        let value = match self.parameters {
            Some(names) => self.op.operands.get(names.split(' ').position(|own| own == name)?),
            None => self.op.operand(name),
        };
        value.filter(|value| !is_none(value))
    }

    pub fn has(&self, name: &str) -> bool {
        self.arg(name).is_some()
    }

    /// Whether an optional argument is given. `None` where only its run will tell.
    pub fn is_given(&self, name: &str) -> Option<bool> {
        let is_open = |value: &Value| value.ty.is_named("torch.optional") && value.ints().is_none();
        self.arg(name).map_or(Some(false), |value| (!is_open(value)).then_some(true))
    }

    pub fn tensor(&self, name: &str) -> Option<&'c Value> {
        self.arg(name).filter(|value| value.ty.shaped().is_some())
    }

    /// Those of these tensors that are given.
    pub fn tensors(&self, names: &[&str]) -> Vec<&'c Value> {
        names.iter().filter_map(|name| self.tensor(name)).collect()
    }

    pub fn all_tensors(&self) -> Vec<&'c Value> {
        self.op.operands.iter().filter(|value| value.ty.shaped().is_some()).collect()
    }

    /// The first argument, as the forward op has them.
    pub fn input(&self) -> Option<&'c Value> {
        let is_backward = matches!(self.outcome, Outcome::HasGradient(_));
        self.op.operands.get(usize::from(is_backward)).filter(|value| value.ty.shaped().is_some())
    }

    /// The members of a list of tensors.
    pub fn members(&self, name: &str) -> Option<Vec<Value>> {
        self.arg(name)?.members()
    }

    pub fn int(&self, name: &str) -> Dim {
        self.arg(name).map(integer).unwrap_or_default()
    }

    /// An optional integer.
    pub fn int_or(&self, name: &str, default: impl Into<Dim>) -> Dim {
        self.arg(name).map_or_else(|| default.into(), integer)
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        self.int(name).value()
    }

    /// False where the op does not have it.
    pub fn flag(&self, name: &str) -> Option<bool> {
        Some(self.int_or(name, 0).value()? != 0)
    }

    /// An integer or a float.
    pub fn scalar(&self, name: &str) -> Option<f64> {
        let constant = || Some(self.arg(name)?.constant()?.as_scalar()?.float());
        self.number(name).map(|number| number as f64).or_else(constant)
    }

    pub fn text(&self, name: &str) -> Option<&'c str> {
        self.arg(name)?.constant()?.as_str()
    }

    pub fn list(&self, name: &str) -> Option<Shape> {
        // TorchScript, whose tensors are mutable, fills a list that it has made empty.
        let may_be_filled = || self.op.operands.iter().any(|value| value.ty.is_named("torch.tensor"));
        self.arg(name)?.ints().filter(|ints| !ints.is_empty() || !may_be_filled()).map(Shape::from)
    }

    pub fn numbers(&self, name: &str) -> Option<Vec<i64>> {
        self.list(name)?.iter().map(Dim::value).collect()
    }

    /// Where to report a fault of an argument's value.
    pub fn at(&self, name: &str) -> Span {
        self.arg(name).map_or(self.op.span, |value| value.span)
    }

    pub fn level(&self, constraint: Constraint) -> Constraint {
        constraint.error_if(self.is_verified)
    }

    /// Demands something of the argument with this name.
    pub fn require(
        &mut self,
        constraint: Constraint,
        holds: bool,
        name: &str,
        message: impl FnOnce() -> String,
    ) -> Option<()> {
        let (constraint, at) = (self.level(constraint), self.tensor(name).map_or(self.at(name), Value::at));
        self.cx.require(constraint, holds, at, message)
    }

    /// Demands something of a tensor.
    pub fn require_of(
        &mut self,
        constraint: Constraint,
        holds: bool,
        value: &Value,
        message: impl FnOnce() -> String,
    ) -> Option<()> {
        let constraint = self.level(constraint);
        self.cx.require(constraint, holds, value.at(), message)
    }

    /// An integer argument, which is no less than `least`.
    pub fn at_least(&mut self, name: &str, least: i64) -> Option<Dim> {
        let value = self.int(name);
        self.require(ARGUMENT, !value.is_below(least), name, || {
            format!("`{name}` must be {least} or more, not {value}")
        })?;
        Some(value.named(name))
    }

    /// A list, none of whose entries is less than `least`.
    pub fn all_at_least(&mut self, name: &str, least: i64) -> Option<Shape> {
        let list = self.list(name)?;
        let low = list.iter().find(|entry| entry.is_below(least));
        self.require(ARGUMENT, low.is_none(), name, || {
            format!("each entry of `{name}` must be {least} or more, but it is {}", listed(&list))
        })?;
        Some(list.iter().map(|entry| entry.named(name)).collect())
    }

    /// Demands the length of a list, if that is known.
    pub fn require_length(&mut self, name: &str, length: usize) -> Option<()> {
        let other = self.list(name).map(|list| list.len()).filter(|own| *own != length);
        self.require(ARGUMENT, other.is_none(), name, || {
            format!("`{name}` must have {}, not {}", counted(length, "entry"), other.unwrap_or(0))
        })
    }

    /// The axis that an argument names, where a tensor of rank 0 has none.
    pub fn strict_dim(&mut self, name: &str, rank: usize) -> Option<usize> {
        let (constraint, number, at) = (self.level(DIM), self.number(name)?, self.at(name));
        wrapped_axis(self.cx, constraint, number, rank, at, &format!("`{name}`"))
    }

    /// The axis that an argument names. Most ops treat a tensor of rank 0 as if it had one.
    pub fn dim(&mut self, name: &str, rank: usize) -> Option<usize> {
        if rank == 0 && matches!(self.number(name)?, -1 | 0) { Some(0) } else { self.strict_dim(name, rank) }
    }

    /// The axes that a list names, perhaps twice.
    pub fn each_dim(&mut self, name: &str, rank: usize) -> Option<Vec<usize>> {
        let (constraint, numbers, at) = (self.level(DIM), self.numbers(name)?, self.at(name));
        let axis = |number: i64| match number {
            -1 | 0 if rank == 0 => Some(0),
            _ => wrapped_axis(self.cx, constraint, number, rank, at, &format!("an entry of `{name}`")),
        };
        numbers.into_iter().map(axis).collect()
    }

    /// The axes that a list names, none twice.
    pub fn dims(&mut self, name: &str, rank: usize) -> Option<Vec<usize>> {
        let axes = self.each_dim(name, rank)?.into_iter().map(|axis| axis as i64).collect_vec();
        let (constraint, at) = (self.level(DIM), self.at(name));
        distinct(self.cx, constraint, &axes, rank.max(1), at, &format!("`{name}`"))
    }

    /// Demands a rank of a tensor whose rank is known.
    pub fn rank_within(&mut self, value: &Value, ranks: RangeInclusive<usize>) -> Option<()> {
        let constraint = self.level(RANK);
        operands::rank_within(self.cx, constraint, value, ranks)
    }

    /// The shape of a tensor that has at least this rank.
    pub fn shape_from(&mut self, value: &Value, least_rank: usize) -> Option<Shape> {
        self.rank_within(value, least_rank..=ANY_RANK)?;
        operands::named_shape(value)
    }

    /// The sizes of a tensor that has rank `N`.
    pub fn sizes<const N: usize>(&mut self, value: &Value) -> Option<[Dim; N]> {
        Some(operands::sizes(self.cx, RANK, value)?.map(|size| size.named(value)))
    }

    /// Demands a shape of a tensor, if it is given.
    pub fn require_shape(&mut self, name: &str, shape: &[Dim]) -> Option<()> {
        let value = self.tensor(name);
        operands::require_shape(self.cx, SIZE, value, shape)
    }

    /// Demands the number of elements of a tensor, if it is given. `what` says what they are for: "channel".
    pub fn require_count(&mut self, constraint: Constraint, name: &str, count: &Dim, what: &str) -> Option<()> {
        let own = self.tensor(name).map_or(Dim::UNKNOWN, Value::element_count);
        let holds = self.cx.unify(&own, count);
        self.require(constraint, holds, name, || {
            format!("`{name}` must have {count} elements, one for each {what}, but has {own}")
        })
    }

    /// Demands that two sizes be equal. `what` names the pair.
    pub fn same_size(&mut self, constraint: Constraint, [a, b]: [&Dim; 2], of: &Value, what: &str) -> Option<Dim> {
        let constraint = self.level(constraint);
        self.cx.same_size(constraint, a, b, of.at(), || what.to_owned())
    }

    pub fn broadcast(&mut self, values: &[&Value]) -> Option<Shape> {
        self.cx.broadcast(BROADCAST, values.iter().copied())
    }

    /// Demands that a tensor broadcast to a shape without changing that.
    pub fn require_stretches(&mut self, value: Option<&Value>, target: &[Dim]) -> Option<()> {
        operands::require_stretches(self.cx, BROADCAST, value, target)
    }

    /// Demands a dtype of a tensor, if that is known.
    pub fn require_dtype(&mut self, value: &Value, domain: Domain) -> Option<()> {
        let own = value.element();
        self.require_of(DTYPE, dtype::kind(own).is_none() || (domain.admits)(own), value, || {
            format!("{value} must have {}, not {own}", domain.description)
        })
    }

    /// Demands one dtype of tensors that PyTorch does not promote, and returns it. Quantized ones have their own rules.
    pub fn same_dtype(&mut self, values: &[&Value]) -> Option<Type> {
        // torch-mlir sums products of bytes in 32 bits.
        let is_summed_wide = self.op.result().is_some_and(|result| *result.ty.element() == dtype::named("si32"));
        let is_quantized = |own: &Type| own.is_foreign() || is_summed_wide && own.int_width() == Some(8);
        if values.iter().any(|value| is_quantized(value.element())) {
            return Some(Type::UNKNOWN);
        }
        let mut known = values.iter().filter(|value| !value.element().is_unknown());
        let Some(first) = known.next() else { return Some(Type::UNKNOWN) };
        let Some(other) = known.find(|other| other.element() != first.element()) else {
            return Some(first.element().clone());
        };
        self.require_of(DTYPE, false, other, || {
            format!("{first} and {other} must have one dtype, but have {} and {}", first.element(), other.element())
        });
        // The conversion that agrees with the result comes first.
        let fits_result = self.op.result().is_some_and(|result| result.element() == other.element());
        let pairs = if fits_result { [(first, other), (other, first)] } else { [(other, first), (first, other)] };
        pairs.into_iter().for_each(|(value, like)| self.cx.offer(conversion(self.op, value, like.element())));
        None
    }

    /// The argument `dtype`, or `default` where that is `none`.
    pub fn dtype_or(&self, default: &Type) -> Type {
        match self.arg("dtype") {
            // torch-mlir's importer of FX graphs gives these two numbers to complex dtypes of half the width.
            Some(given) if matches!(integer(given).value(), Some(9 | 10)) => Type::UNKNOWN,
            Some(given) => integer(given).value().map(dtype::numbered).unwrap_or_default(),
            None => default.clone(),
        }
    }

    /// f32, unless the result shows that the model has set another default, which the text does not record.
    pub fn default_float(&self) -> Type {
        let declared = self.op.result().map(|result| result.ty.element());
        let is_default = |dtype: &&Type| dtype.float().is_some_and(|float| float.width >= 16);
        let of_result = declared.filter(is_default).filter(|_| matches!(self.outcome, Outcome::Results));
        of_result.cloned().unwrap_or_else(|| dtype::named("f32"))
    }

    /// The dtype in which an op computes a float from this one.
    pub fn inexact(&self, own: &Type) -> Type {
        if dtype::kind(own).is_some_and(|kind| kind < dtype::Kind::Float) { self.default_float() } else { own.clone() }
    }

    pub fn promoted(&self, values: &[&Value]) -> Type {
        dtype::common(values, &self.default_float())
    }

    /// The number of spatial axes that the op's name gives: 2 for `max_pool2d`.
    pub fn spatial_rank(&self) -> Option<usize> {
        ["1d", "2d", "3d"].iter().position(|mark| self.name.contains(mark)).map(|index| index + 1)
    }
}

/// `[2, s0]`
pub fn listed(sizes: &[Dim]) -> String {
    format!("[{}]", sizes.iter().join(", "))
}
