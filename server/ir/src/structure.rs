//! What a dialect's type is made of, and what it may stand for.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;
use smol_str::{SmolStr, ToSmolStr};

use crate::{Attr, Container, Maybe, Shaped, Signedness, Sizes, Type, TypeKind, all};

/// The body of a dialect's type, as read by its format or by a custom parser.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Structure {
    /// Those that are left out of the text are missing here, unless the parser fills in their defaults.
    pub parameters: Vec<(SmolStr, Attr)>,
    pub view: View,
}

/// What a dialect's type is to code that does not know the dialect.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum View {
    #[default]
    Plain,
    Shaped(Shaped, Respell),
    Quantized(Quantized),
}

/// Gives a shaped type, which is its first argument, other sizes or another element type.
#[derive(Clone)]
pub struct Respell(pub Arc<RespellFn>);
type RespellFn = dyn Fn(&Type, Option<Sizes>, Type) -> Type + Send + Sync;

impl PartialEq for Respell {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Respell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Respell")
    }
}

impl<const N: usize> From<[(&str, Attr); N]> for Structure {
    fn from(parameters: [(&str, Attr); N]) -> Self {
        let parameters = parameters.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Structure { parameters, view: View::Plain }
    }
}

impl Structure {
    /// Makes the type shaped. Its sizes and its element type, which may be unknown, need be no parameters too.
    pub fn shaped(
        self,
        sizes: Option<Sizes>,
        element: Type,
        respell: impl Fn(&Type, Option<Sizes>, Type) -> Type + Send + Sync + 'static,
    ) -> Structure {
        let shaped =
            Shaped { container: Container::Dialect, sizes, element, scalable: 0, encoding: None, memory_space: None };
        Structure { view: View::Shaped(shaped, Respell(Arc::new(respell))), ..self }
    }

    /// The type of this name, written with its parameters in a plain list.
    pub fn named(self, name: &str) -> Type {
        let bare = |value: &Attr| value.as_int().map_or_else(|| value.to_string(), |number| number.to_string());
        let body = self.parameters.iter().map(|(_, value)| bare(value)).join(", ");
        self.spelt(name, Some(body.as_str()).filter(|body| !body.is_empty()))
    }

    /// The type of this name, written with `body` between its angle brackets.
    pub fn spelt(self, name: &str, body: Option<&str>) -> Type {
        TypeKind::Dialect { name: name.into(), body: body.map(|body| body.to_smolstr()), structure: Some(self.into()) }
            .into()
    }

    pub(crate) fn same(&self, other: &Structure) -> Maybe {
        let views = match (&self.view, &other.view) {
            (View::Shaped(a, _), View::Shaped(b, _)) if a.element.is_unknown() && b.element.is_unknown() => {
                Some(a.sizes == b.sizes)
            }
            (View::Shaped(a, _), View::Shaped(b, _)) => all([Some(a.sizes == b.sizes), a.element.same(&b.element)]),
            (a, b) => Some(a == b),
        };
        all([views, same_parameters(&self.parameters, &other.parameters)])
    }
}

/// One that only one side writes may have its default there.
pub(crate) fn same_parameters(a: &[(SmolStr, Attr)], b: &[(SmolStr, Attr)]) -> Maybe {
    let each = a.iter().map(|(name, value)| b.iter().find(|(other, _)| other == name)?.1.same(value));
    all(each.chain([(a.len() == b.len()).then_some(true)]))
}

/// Integers that stand for scaled floats.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantized {
    /// Unsigned where the stored values are, else signless.
    pub storage: Type,
    /// The storage type as a verifier sees it: `i8` for `u8`, but `ui8` and `si8` as they are.
    pub declared_storage: Type,
    pub storage_range: Option<(i64, i64)>,
    pub expressed: Type,
    /// The axis along which the parameters vary.
    pub axis: Option<i64>,
    /// Scales with their zero points.
    pub parameters: Vec<(f64, i64)>,
}

impl Quantized {
    /// All that the storage can hold.
    pub fn full_range(&self) -> Option<RangeInclusive<i64>> {
        let count = 1i64 << self.storage.int_width().filter(|width| *width <= 32)?;
        let first = if self.storage.signedness() == Some(Signedness::Unsigned) { 0 } else { -count / 2 };
        Some(first..=first + count - 1)
    }

    /// The part of it that is used.
    pub fn stored_range(&self) -> Option<RangeInclusive<i64>> {
        self.storage_range.map(|(least, most)| least..=most).or_else(|| self.full_range())
    }
}
