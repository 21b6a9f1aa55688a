//! What a rule says of the results of a call. One that is `none` is passed over.

use std::sync::Arc;

use ir::{Dim, Elements, Shape, Type};
use rules::{Claim, Facts, Value};

use super::call::{Call, Outcome, listed};
use crate::shared::contents::Contents;
use crate::shared::operands::named_shape;
use crate::torch::dtype;
use crate::torch::{BROADCAST, DTYPE, RESULT_DTYPE, RESULT_SHAPE, SIZE};

impl<'c> Call<'c, '_> {
    fn gives_tensor(&self, result: usize) -> bool {
        let is_tensor = self.op.results.get(result).is_some_and(|result| result.ty.shaped().is_some());
        is_tensor && !matches!(self.outcome, Outcome::HasGradient(_))
    }

    /// For a rule that has more to say of the shape, such as names for its axes.
    pub fn claim_shape(&mut self, result: usize, shape: &[Dim]) -> Option<&mut Claim> {
        let constraint = self.level(RESULT_SHAPE);
        self.gives_tensor(result).then(|| self.cx.result_shape(constraint, result, shape))
    }

    pub fn shape_of(&mut self, result: usize, shape: &[Dim]) {
        self.claim_shape(result, shape);
    }

    /// Says the shape of the first result. An in-place op cannot change that of its tensor.
    pub fn shape(&mut self, shape: &[Dim]) -> Option<()> {
        let (constraint, target, role) = match self.outcome {
            Outcome::Results => return self.claim_shape(0, shape).map(drop).or(Some(())),
            Outcome::Overwrites(target) => (BROADCAST, target, "overwrite"),
            Outcome::HasGradient(gradient) => (SIZE, gradient, "have the gradient"),
        };
        let Some(own) = target.shape() else { return Some(()) };
        let fits = own.len() == shape.len() && own.iter().zip(shape).all(|(a, b)| self.cx.unify(a, b));
        self.require_of(constraint, fits, target, || {
            format!(
                "the outcome has the shape {}, so it cannot {role} {target}, which has {}",
                listed(shape),
                listed(&own)
            )
        })
    }

    /// Says the shape of every result.
    pub fn shapes(&mut self, shape: &[Dim]) -> Option<()> {
        (1..self.op.results.len()).for_each(|result| self.shape_of(result, shape));
        self.shape(shape)
    }

    pub fn dtype_of(&mut self, result: usize, dtype: &Type) {
        if self.gives_tensor(result) {
            self.cx.result_element(RESULT_DTYPE, result, dtype);
        }
    }

    /// Says the dtype of the first result. An in-place op converts to that of its tensor, within one kind.
    pub fn dtype(&mut self, outcome: &Type) {
        let Outcome::Overwrites(target) = self.outcome else { return self.dtype_of(0, outcome) };
        let loses = dtype::kind(outcome).zip(dtype::kind(target.element())).is_some_and(|(from, to)| from > to);
        self.require_of(DTYPE, !loses, target, || {
            format!(
                "the outcome has the dtype {outcome}, so it cannot overwrite {target}, which has {}",
                target.element()
            )
        });
    }

    /// Says that the first result has the dtype of the first argument, and returns that argument.
    pub fn keeps_dtype(&mut self) -> Option<&'c Value> {
        let input = self.input()?;
        self.dtype(input.element());
        Some(input)
    }

    pub fn result_like(&mut self, result: usize, like: &Value) {
        self.dtype_of(result, like.element());
        if let Some(shape) = named_shape(like) {
            self.shape_of(result, &shape);
        }
    }

    /// Says that the first result has the shape and the dtype of the first argument, and returns that argument.
    pub fn like_input(&mut self) -> Option<&'c Value> {
        let input = self.input()?;
        if matches!(self.outcome, Outcome::Results) {
            self.result_like(0, input);
        }
        Some(input)
    }

    /// Says that the result holds the integers of a small tensor, in the same order.
    pub fn keeps_contents(&mut self, input: &Value) {
        if let Some(contents) = Contents::known(input).filter(|_| input.ty.is_named("torch.vtensor")) {
            self.cx.result_ints(0, contents.values);
        }
    }

    /// Says the dtype of a statistic. For a narrow float, devices differ in it, so any float that is written counts.
    pub fn statistic_dtype(&mut self, result: usize, usual: &Type, input: &Value) {
        let is_narrow = input.element().float().is_some_and(|float| float.width < 32);
        if !is_narrow || self.op.results.get(result).is_some_and(|own| !own.ty.element().is_float()) {
            self.dtype_of(result, usual);
        }
    }

    /// Says that the result is a list of tensors with these shapes, and the dtype of what each is made from.
    pub fn pieces<'v>(&mut self, pieces: impl Iterator<Item = (&'v Value, Shape)>) -> Option<()> {
        let piece = |(index, (like, shape)): (usize, (&Value, Shape))| Value {
            name: format!("member {index}").into(),
            ty: like.best_type().with_sizes(Some(shape.iter().map(Dim::value).collect())),
            facts: Some(Arc::new(Facts { shape: Some(shape.iter().map(Dim::plain).collect()), ..Facts::default() })),
            ..Value::default()
        };
        let members: Vec<_> = pieces.take(Elements::MOST_VALUES + 1).enumerate().map(piece).collect();
        (members.len() <= Elements::MOST_VALUES).then(|| self.cx.result_members(0, members))
    }
}
