use std::sync::Arc;

use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::{Attr, Dim, Maybe, Quantized, Shape, Structure, View, all};

/// A size as a type declares it: `None` is `?`.
pub type Size = Option<i64>;
pub type Sizes = SmallVec<[Size; 4]>;

/// `==` compares spelling. To ask whether the compiler takes two types for the same, use [`Type::same`].
#[derive(Clone, Debug)]
pub struct Type(Option<Arc<TypeKind>>);

#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// Not written, or not readable. Nothing is ever reported about it.
    Unknown,
    Integer {
        width: u32,
        signedness: Signedness,
    },
    Index,
    Float(FloatKind),
    None,
    Complex(Type),
    Tuple(Vec<Type>),
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    Shaped(Shaped),
    /// `!acme.tile<4>` has the name `acme.tile` and the body `4`.
    Dialect {
        name: SmolStr,
        body: Option<SmolStr>,
        /// `None` where nobody can read the body.
        structure: Option<Box<Structure>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatKind {
    pub name: &'static str,
    pub width: u32,
}

impl FloatKind {
    pub fn named(name: &str) -> Option<FloatKind> {
        #[rustfmt::skip]
        const KINDS: &[(&str, u32)] = &[
            ("f32", 32), ("f16", 16), ("bf16", 16), ("f64", 64), ("tf32", 19), ("f80", 80), ("f128", 128),
            ("f8E5M2", 8), ("f8E4M3", 8), ("f8E4M3FN", 8), ("f8E5M2FNUZ", 8), ("f8E4M3FNUZ", 8), ("f8E4M3B11FNUZ", 8),
            ("f8E3M4", 8), ("f8E8M0FNU", 8), ("f8E5M3FNU", 8), ("f6E2M3FN", 6), ("f6E3M2FN", 6), ("f4E2M1FN", 4),
        ];
        KINDS.iter().find(|(known, _)| *known == name).map(|&(name, width)| FloatKind { name, width })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Tensor,
    MemRef,
    Vector,
    /// A dialect's type that says that it is shaped.
    Dialect,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shaped {
    pub container: Container,
    /// `None` where it is unranked.
    pub sizes: Option<Sizes>,
    pub element: Type,
    /// A bit for each scalable axis of a vector.
    pub scalable: u64,
    /// A tensor's encoding, or a memref's layout unless that is the identity.
    pub encoding: Option<Attr>,
    pub memory_space: Option<Attr>,
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.kind(), other.kind()) || self.kind() == other.kind()
    }
}

impl Default for Type {
    fn default() -> Self {
        Type::UNKNOWN
    }
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Self {
        Type((!matches!(kind, TypeKind::Unknown)).then(|| Arc::new(kind)))
    }
}

impl From<Shaped> for Type {
    fn from(shaped: Shaped) -> Self {
        TypeKind::Shaped(shaped).into()
    }
}

impl Type {
    pub const UNKNOWN: Type = Type(None);

    /// A signless integer.
    pub fn int(width: u32) -> Type {
        TypeKind::Integer { width, signedness: Signedness::Signless }.into()
    }

    pub fn index() -> Type {
        TypeKind::Index.into()
    }

    /// The builtin type that is this one word, such as `f32`, `ui8`, `index` or `none`.
    pub fn named(word: &str) -> Option<Type> {
        let integer = |prefix: &str, signedness| {
            let width = word.strip_prefix(prefix)?.parse().ok().filter(|&width| width < 1 << 24)?;
            Some(TypeKind::Integer { width, signedness })
        };
        let kind = match word {
            "index" => TypeKind::Index,
            "none" => TypeKind::None,
            _ => (FloatKind::named(word).map(TypeKind::Float))
                .or_else(|| integer("i", Signedness::Signless))
                .or_else(|| integer("si", Signedness::Signed))
                .or_else(|| integer("ui", Signedness::Unsigned))?,
        };
        Some(kind.into())
    }

    pub fn shaped_of(container: Container, sizes: Option<Sizes>, element: Type) -> Type {
        Shaped { container, sizes, element, scalable: 0, encoding: None, memory_space: None }.into()
    }

    pub fn tensor(sizes: impl IntoIterator<Item = Size>, element: Type) -> Type {
        Type::shaped_of(Container::Tensor, Some(sizes.into_iter().collect()), element)
    }

    pub fn function(inputs: Vec<Type>, results: Vec<Type>) -> Type {
        TypeKind::Function { inputs, results }.into()
    }

    pub fn kind(&self) -> &TypeKind {
        static UNKNOWN: TypeKind = TypeKind::Unknown;
        self.0.as_deref().unwrap_or(&UNKNOWN)
    }

    pub fn is_unknown(&self) -> bool {
        self.0.is_none()
    }

    /// A tensor, a memref, a vector, or a dialect's type as it shows itself.
    pub fn shaped(&self) -> Option<&Shaped> {
        match self.kind() {
            TypeKind::Shaped(shaped) => Some(shaped),
            _ => {
                if let View::Shaped(shaped, _) = &self.structure()?.view {
                    Some(shaped)
                } else {
                    None
                }
            }
        }
    }

    pub fn structure(&self) -> Option<&Structure> {
        if let TypeKind::Dialect { structure, .. } = self.kind() { structure.as_deref() } else { None }
    }

    /// `acme.tile`, for `!acme.tile<4>`.
    pub fn dialect_name(&self) -> Option<&str> {
        if let TypeKind::Dialect { name, .. } = self.kind() { Some(name) } else { None }
    }

    /// Whether it is the dialect type with this name.
    pub fn is_named(&self, wanted: &str) -> bool {
        self.dialect_name() == Some(wanted)
    }

    pub fn parameter(&self, name: &str) -> Option<&Attr> {
        self.structure()?.parameters.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// Whether it is a dialect's type that may be a number or a container without our knowing.
    pub fn is_foreign(&self) -> bool {
        self.dialect_name().is_some() && self.structure().is_none_or(|own| matches!(own.view, View::Plain))
    }

    /// A shaped type with other sizes or another element type, written as its dialect does.
    fn with_view(&self, shaped: Shaped) -> Type {
        match self.structure().map(|structure| &structure.view) {
            Some(View::Shaped(_, respell)) => respell.0(self, shaped.sizes, shaped.element),
            _ => shaped.into(),
        }
    }

    pub fn container(&self) -> Option<Container> {
        self.shaped().map(|shaped| shaped.container)
    }

    pub fn is_tensor(&self) -> bool {
        self.container() == Some(Container::Tensor)
    }

    /// The declared sizes of a ranked type.
    pub fn sizes(&self) -> Option<&[Size]> {
        self.shaped()?.sizes.as_deref()
    }

    pub fn rank(&self) -> Option<usize> {
        self.sizes().map(<[Size]>::len)
    }

    /// The declared sizes as a shape, in which each `?` is unknown.
    pub fn shape(&self) -> Option<Shape> {
        let sizes = self.sizes()?;
        let size = |axis: usize| Dim::from(sizes.get(axis).copied().flatten());
        // Every rule asks, and filling the shape in place is much faster than collecting it.
        Some(match sizes.len() {
            rank @ ..=4 => Shape::from_buf_and_len(std::array::from_fn(size), rank),
            rank => (0..rank).map(size).collect(),
        })
    }

    pub fn has_static_shape(&self) -> bool {
        self.sizes().is_some_and(|sizes| sizes.iter().all(Option::is_some))
    }

    /// `None` where a size is dynamic or the product overflows.
    pub fn element_count(&self) -> Option<i64> {
        self.sizes()?.iter().try_fold(1i64, |count, size| count.checked_mul((*size)?))
    }

    /// The element type of a shaped type; any other type itself.
    pub fn element(&self) -> &Type {
        self.shaped().map_or(self, |shaped| &shaped.element)
    }

    /// The counterpart of [`Type::element`].
    pub fn with_element(&self, element: Type) -> Type {
        match self.shaped() {
            Some(shaped) => self.with_view(Shaped { element, ..shaped.clone() }),
            None if self.is_unknown() => Type::UNKNOWN,
            None => element,
        }
    }

    /// A shaped type with other sizes; any other type itself.
    pub fn with_sizes(&self, sizes: Option<Sizes>) -> Type {
        let Some(shaped) = self.shaped() else { return self.clone() };
        // Layouts and bounds are for one rank.
        let is_stale = |encoding: &Attr| {
            let is_layout = matches!(encoding, Attr::Strided { .. } | Attr::AffineMap(_));
            (is_layout && shaped.container == Container::MemRef
                || matches!(encoding, Attr::Dialect(own) if own.is_per_axis))
                && sizes.as_ref().is_some_and(|sizes| Some(sizes.len()) != self.rank())
        };
        let encoding = shaped.encoding.clone().filter(|encoding| !is_stale(encoding));
        self.with_view(Shaped { sizes, encoding, ..shaped.clone() })
    }

    /// The width of an integer of any signedness.
    pub fn int_width(&self) -> Option<u32> {
        if let TypeKind::Integer { width, .. } = self.kind() { Some(*width) } else { None }
    }

    pub fn signedness(&self) -> Option<Signedness> {
        if let TypeKind::Integer { signedness, .. } = self.kind() { Some(*signedness) } else { None }
    }

    /// Whether it is the signless integer of this width.
    pub fn is_int(&self, width: u32) -> bool {
        matches!(self.kind(), TypeKind::Integer { width: own, signedness: Signedness::Signless } if *own == width)
    }

    pub fn is_index(&self) -> bool {
        matches!(self.kind(), TypeKind::Index)
    }

    pub fn is_int_or_index(&self) -> bool {
        matches!(self.kind(), TypeKind::Integer { .. } | TypeKind::Index)
    }

    pub fn is_none(&self) -> bool {
        matches!(self.kind(), TypeKind::None)
    }

    pub fn float(&self) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.kind() { Some(*kind) } else { None }
    }

    pub fn is_float(&self) -> bool {
        self.float().is_some()
    }

    /// The type of each part of a complex number.
    pub fn complex_part(&self) -> Option<&Type> {
        if let TypeKind::Complex(part) = self.kind() { Some(part) } else { None }
    }

    pub fn quantized(&self) -> Option<&Quantized> {
        if let View::Quantized(quantized) = &self.structure()?.view { Some(quantized) } else { None }
    }

    pub fn tuple(&self) -> Option<&[Type]> {
        if let TypeKind::Tuple(members) = self.kind() { Some(members) } else { None }
    }

    /// The inputs and results of a function type.
    pub fn signature(&self) -> Option<(&[Type], &[Type])> {
        if let TypeKind::Function { inputs, results } = self.kind() { Some((inputs, results)) } else { None }
    }

    /// The bits of one scalar as stored.
    pub fn bit_width(&self) -> Option<u32> {
        match self.kind() {
            TypeKind::Integer { width, .. } => Some(*width),
            TypeKind::Float(kind) => Some(kind.width),
            TypeKind::Complex(part) => part.bit_width()?.checked_mul(2),
            _ => self.quantized()?.storage.bit_width(),
        }
    }

    /// Whether the compiler takes the two for one type. Only a dialect knows which of its spellings mean the same.
    pub fn same(&self, other: &Type) -> Maybe {
        let pairwise = |a: &[Type], b: &[Type]| {
            if a.len() == b.len() { all(a.iter().zip(b).map(|(a, b)| a.same(b))) } else { Some(false) }
        };
        match (self.kind(), other.kind()) {
            (TypeKind::Unknown, _) | (_, TypeKind::Unknown) => None,
            (a, b) if std::ptr::eq(a, b) => Some(true),
            (TypeKind::Complex(a), TypeKind::Complex(b)) => a.same(b),
            (TypeKind::Tuple(a), TypeKind::Tuple(b)) => pairwise(a, b),
            (TypeKind::Function { inputs, results }, TypeKind::Function { inputs: others, results: other_results }) => {
                all([pairwise(inputs, others), pairwise(results, other_results)])
            }
            (TypeKind::Shaped(a), TypeKind::Shaped(b)) => all([
                Some(a.container == b.container && a.sizes == b.sizes && a.scalable == b.scalable),
                a.element.same(&b.element),
                Attr::same_optional(a.encoding.as_ref(), b.encoding.as_ref()),
                Attr::same_optional(a.memory_space.as_ref(), b.memory_space.as_ref()),
            ]),
            (TypeKind::Dialect { name, body, .. }, TypeKind::Dialect { name: other_name, body: other_body, .. }) => {
                match self.structure().zip(other.structure()) {
                    Some((a, b)) if name == other_name => a.same(b).or((body == other_body).then_some(true)),
                    Some(_) => Some(false),
                    None if name == other_name => same_opaque_bodies(body.as_deref(), other_body.as_deref()),
                    None => (name.split('.').next() != other_name.split('.').next()).then_some(false),
                }
            }
            (a, b) => Some(a == b),
        }
    }

    /// Whether the two are certainly not one type.
    pub fn differs(&self, other: &Type) -> bool {
        self.same(other) == Some(false)
    }

    /// Whether one is shaped and the other not, or both are ranked and their ranks or two static sizes differ.
    pub fn shape_clashes(&self, other: &Type) -> bool {
        match (self.sizes(), other.sizes()) {
            (Some(a), Some(b)) => {
                a.len() != b.len() || a.iter().zip(b).any(|(a, b)| a.zip(*b).is_some_and(|(a, b)| a != b))
            }
            _ => {
                self.is_surely_scalar() && other.shaped().is_some()
                    || other.is_surely_scalar() && self.shaped().is_some()
            }
        }
    }

    /// A type of another dialect may be shaped without our knowing.
    fn is_surely_scalar(&self) -> bool {
        !self.is_unknown() && !self.is_foreign() && self.shaped().is_none()
    }
}

/// Of two bodies that nobody can read, only numbers certainly differ.
fn same_opaque_bodies(a: Option<&str>, b: Option<&str>) -> Maybe {
    let number = |body: Option<&str>| body?.trim().parse::<u64>().ok();
    number(a).zip(number(b)).map(|(a, b)| a == b).or((a == b).then_some(true))
}
