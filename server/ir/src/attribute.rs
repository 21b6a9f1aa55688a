use std::sync::Arc;

use smol_str::SmolStr;

use crate::structure::same_parameters;
use crate::{AffineMap, Maybe, Size, Sizes, Type, all};

#[derive(Clone, Debug, PartialEq)]
pub enum Attr {
    Unit,
    /// `true` and `false` are integers of type `i1`.
    Int(i128, Type),
    Float(Scalar, Type),
    /// With its escapes as written.
    String(SmolStr),
    /// A bare enum case, or several joined by commas, as custom syntax writes them.
    Keyword(SmolStr),
    Type(Type),
    Array(Arc<[Attr]>),
    Dictionary(Arc<[(SmolStr, Attr)]>),
    /// `array<i64: 1, 2>`
    DenseArray(Type, Arc<[Scalar]>),
    /// `dense<...>`, `sparse<...>` or `dense_resource<...>`
    Elements(Arc<Elements>),
    /// `@outer::@inner`, without the sigils.
    SymbolRef(Arc<[SmolStr]>),
    AffineMap(Arc<AffineMap>),
    /// `affine_set<...>`: the results of the map are its constraints.
    IntegerSet(Arc<AffineMap>),
    Strided {
        strides: Arc<[Size]>,
        offset: Size,
    },
    Dialect(Arc<DialectAttr>),
    /// A location, or something else that is well formed but not read.
    Opaque,
}

#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Int(i64),
    Float(f64),
}

/// A NaN equals itself, so that facts which hold one count as unchanged.
impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Scalar::Int(a), Scalar::Int(b)) => a == b,
            (Scalar::Float(a), Scalar::Float(b)) => a.to_bits() == b.to_bits(),
            _ => false,
        }
    }
}

impl Scalar {
    pub fn int(self) -> Option<i64> {
        if let Scalar::Int(value) = self { Some(value) } else { None }
    }

    pub fn float(self) -> f64 {
        match self {
            Scalar::Int(value) => value as f64,
            Scalar::Float(value) => value,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Elements {
    pub ty: Type,
    pub data: ElementsData,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ElementsData {
    Splat(Scalar),
    /// In row-major order.
    List(Vec<Scalar>),
    /// What a small `dense_resource` holds. Verifiers do not look there, so [`Elements::values`] does not either.
    Resource(Vec<Scalar>),
    /// Weights, strings and complex numbers.
    NotRead,
}

impl Elements {
    /// No list of values is longer: a splat of more elements is never expanded.
    pub const MOST_VALUES: usize = 1024;

    pub fn values(&self) -> Option<Vec<Scalar>> {
        match &self.data {
            ElementsData::Splat(value) => {
                let count = usize::try_from(self.ty.element_count()?).ok()?;
                (count <= Self::MOST_VALUES).then(|| vec![*value; count])
            }
            ElementsData::List(values) => Some(values.clone()),
            ElementsData::Resource(_) | ElementsData::NotRead => None,
        }
    }

    /// The same elements as a `dense<...>` would give them.
    pub fn inlined(&self) -> Elements {
        match &self.data {
            ElementsData::Resource(values) => {
                Elements { ty: self.ty.clone(), data: ElementsData::List(values.clone()) }
            }
            _ => self.clone(),
        }
    }
}

/// `#acme.tiling<sizes = [1]>` has the name `acme.tiling`; `#acme<mode REFLECT>` has `acme`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DialectAttr {
    pub name: SmolStr,
    /// What stands between the angle brackets.
    pub body: SmolStr,
    /// Its parameters. Where no format or parser gives them: the body, if that reads as `key = value, ...`.
    pub fields: Vec<(SmolStr, Attr)>,
    /// Its format or a custom parser has read it, so `fields` are all that it says.
    pub is_read: bool,
    /// It has an entry for each axis, so a tensor that gets another rank loses it.
    pub is_per_axis: bool,
    pub alias: AliasName,
}

/// The `#name` by which an attribute is printed, if its dialect keeps aliases. It is no part of the attribute's value.
#[derive(Clone, Debug, Default)]
pub struct AliasName(pub Option<SmolStr>);

impl PartialEq for AliasName {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Attr {
    pub fn bool(value: bool) -> Attr {
        Attr::Int(value.into(), Type::int(1))
    }

    /// A list of sizes, in which each `?` is [`Attr::Unit`].
    pub fn of_sizes(sizes: &[Size]) -> Attr {
        Attr::Array(sizes.iter().map(|size| size.map_or(Attr::Unit, Attr::i64)).collect())
    }

    /// The counterpart of [`Attr::of_sizes`].
    pub fn sizes(&self) -> Option<Sizes> {
        Some(self.as_array()?.iter().map(Attr::as_int).collect())
    }

    /// The dialect attribute with this name.
    pub fn named(&self, wanted: &str) -> Option<&DialectAttr> {
        if let Attr::Dialect(attr) = self { Some(&**attr).filter(|attr| attr.name == wanted) } else { None }
    }

    pub fn i64(value: i64) -> Attr {
        Attr::Int(value.into(), Type::int(64))
    }

    /// `array<i64: ...>`
    pub fn i64_array(values: impl IntoIterator<Item = i64>) -> Attr {
        Attr::DenseArray(Type::int(64), values.into_iter().map(Scalar::Int).collect())
    }

    pub fn dialect(name: &str, body: &str, fields: Vec<(SmolStr, Attr)>) -> Attr {
        Attr::Dialect(Arc::new(DialectAttr { name: name.into(), body: body.into(), fields, ..DialectAttr::default() }))
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Attr::Int(value, _) = self { i64::try_from(*value).ok() } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.as_int().map(|value| value != 0)
    }

    /// An integer or a float.
    pub fn as_scalar(&self) -> Option<Scalar> {
        if let Attr::Float(value, _) = self { Some(*value) } else { self.as_int().map(Scalar::Int) }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Attr::String(text) = self { Some(text) } else { None }
    }

    pub fn as_type(&self) -> Option<&Type> {
        if let Attr::Type(ty) = self { Some(ty) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Attr]> {
        if let Attr::Array(members) = self { Some(members) } else { None }
    }

    pub fn as_map(&self) -> Option<&AffineMap> {
        if let Attr::AffineMap(map) = self { Some(map) } else { None }
    }

    pub fn as_elements(&self) -> Option<&Elements> {
        if let Attr::Elements(elements) = self { Some(elements) } else { None }
    }

    /// The numbers of any kind of list, flattened. A single number is a list of one.
    pub fn scalars(&self) -> Option<Vec<Scalar>> {
        match self {
            Attr::Array(members) => members.iter().map(Attr::as_scalar).collect(),
            Attr::DenseArray(_, values) => Some(values.to_vec()),
            Attr::Elements(elements) => elements.values(),
            _ => self.as_scalar().map(|value| vec![value]),
        }
    }

    pub fn ints(&self) -> Option<Vec<i64>> {
        match self {
            Attr::DenseArray(_, values) => values.iter().map(|value| value.int()).collect(),
            _ => self.scalars()?.into_iter().map(Scalar::int).collect(),
        }
    }

    pub fn floats(&self) -> Option<Vec<f64>> {
        Some(self.scalars()?.into_iter().map(Scalar::float).collect())
    }

    /// The type of a number or of elements.
    pub fn ty(&self) -> Option<&Type> {
        match self {
            Attr::Int(_, ty) | Attr::Float(_, ty) => Some(ty),
            Attr::Elements(elements) => Some(&elements.ty),
            _ => None,
        }
    }

    /// An entry of a dictionary, or a field of a dialect attribute.
    pub fn field(&self, name: &str) -> Option<&Attr> {
        let fields: &[(SmolStr, Attr)] = match self {
            Attr::Dictionary(entries) => entries,
            Attr::Dialect(attr) => &attr.fields,
            _ => return None,
        };
        fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The case of an enum, whether written `A`, `"A"`, `#d.kind<A>` or `#d<kind A>`.
    pub fn case(&self) -> Option<&str> {
        match self {
            Attr::Keyword(case) | Attr::String(case) => Some(case),
            Attr::Dialect(attr) if attr.name.contains('.') => Some(attr.body.trim().trim_matches('"')),
            Attr::Dialect(attr) => attr
                .body
                .split([' ', '\t', '\r', '\n', '<', '>', '(', ')', '{', '}', '=', '"'])
                .rfind(|word| !word.is_empty()),
            _ => None,
        }
    }

    /// Whether the compiler takes the two for one attribute.
    pub fn same(&self, other: &Attr) -> Maybe {
        match (self, other) {
            (Attr::Opaque, _) | (_, Attr::Opaque) => None,
            _ if self == other => Some(true),
            (Attr::Type(a), Attr::Type(b)) => a.same(b),
            (Attr::Array(a), Attr::Array(b)) if a.len() == b.len() => {
                all(a.iter().zip(b.iter()).map(|(a, b)| a.same(b)))
            }
            (Attr::Dialect(a), Attr::Dialect(b)) if a.is_read && b.is_read => {
                all([Some(a.name == b.name), same_parameters(&a.fields, &b.fields)])
            }
            // Flags come in any order.
            (Attr::Keyword(a), Attr::Keyword(b)) if a.contains([',', '|']) || b.contains([',', '|']) => None,
            // The compiler simplifies maps as it reads them, and a dialect may spell one attribute in several ways.
            (Attr::AffineMap(_), Attr::AffineMap(_))
            | (Attr::Dialect(_), Attr::Dialect(_))
            | (Attr::Dictionary(_), Attr::Dictionary(_))
            | (Attr::Elements(_), Attr::Elements(_)) => None,
            _ => Some(false),
        }
    }

    pub fn same_optional(a: Option<&Attr>, b: Option<&Attr>) -> Maybe {
        match (a, b) {
            (Some(a), Some(b)) => a.same(b),
            (Some(Attr::Opaque), _) | (_, Some(Attr::Opaque)) => None,
            _ => Some(a.is_none() && b.is_none()),
        }
    }
}
