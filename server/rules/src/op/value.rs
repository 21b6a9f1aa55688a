use std::fmt;
use std::sync::Arc;

use ir::{Attr, Dim, Elements, Scalar, Shape, Symbol, SymbolKind, Type};
use smol_str::{SmolStr, format_smolstr};
use syntax::Span;

use crate::Comparison;

/// A type, and where it is written unless it is implied.
#[derive(Clone, Debug, Default)]
pub struct Written {
    pub ty: Type,
    pub span: Option<Span>,
}

impl From<Type> for Written {
    fn from(ty: Type) -> Self {
        Written { ty, span: None }
    }
}

/// What is known of a value beyond its declared type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    pub shape: Option<Shape>,
    /// The contents of an integer or of a small integer tensor, in row-major order.
    pub ints: Option<Vec<Dim>>,
    /// The attribute of the constant op that defines it.
    pub constant: Option<Attr>,
    pub comparison: Option<Arc<Comparison>>,
    /// For what a region passes on: the equalities that hold there, and perhaps not outside.
    pub assuming: Option<Arc<[(Symbol, Dim)]>>,
    /// See [`Value::shaped_like`].
    pub shaped_like: Option<SmolStr>,
    /// See [`Value::varies_at`].
    pub varies_at: Option<u16>,
    /// A type of a dialect that says more than the declared one: the tensors in a sequence, or an element type.
    pub refined: Option<Type>,
    /// What a list or a tuple is made of. They have no spans: ask [`Value::members`].
    pub members: Option<Arc<[Value]>>,
    /// See [`Value::note`].
    pub note: Option<Attr>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// The name where it is defined.
    pub span: Span,
    /// The op whose result it is; empty for a block argument.
    pub producer: SmolStr,
    /// How many regions enclose it, counted from its function.
    pub depth: u16,
    /// Only declared types count, so it has no symbols.
    pub is_declared_only: bool,
}

/// An operand, a result or a block argument, where the text names it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    /// With its `%`. Empty for a result that is not named.
    pub name: SmolStr,
    /// The `1` of `%0#1`.
    pub number: Option<u32>,
    pub span: Span,
    /// The declared type.
    pub ty: Type,
    /// Where this op writes the type. Several values may share one span.
    pub type_span: Option<Span>,
    /// Its place among the operands or results of the op's definition.
    pub slot: u16,
    /// `ty` is only the last type that an op of unknown syntax writes.
    pub is_type_guessed: bool,
    pub facts: Option<Arc<Facts>>,
    pub definition: Option<Definition>,
}

impl Value {
    pub fn typed(self, written: &Written) -> Value {
        Value { ty: written.ty.clone(), type_span: written.span, ..self }
    }

    /// Where to report a fault of its type.
    pub fn at(&self) -> Span {
        self.type_span.unwrap_or(self.span)
    }

    /// Where the declared type leaves it open, the inferred one.
    pub fn element(&self) -> &Type {
        Some(self.ty.element()).filter(|own| !own.is_unknown()).unwrap_or_else(|| self.refined_type().element())
    }

    fn refined_type(&self) -> &Type {
        self.facts.as_ref().and_then(|facts| facts.refined.as_ref()).unwrap_or(&self.ty)
    }

    /// What a list or a tuple is made of. Faults of each are reported where this value is named.
    pub fn members(&self) -> Option<Vec<Value>> {
        let members = self.facts.as_ref()?.members.as_ref()?;
        Some(members.iter().map(|member| Value { span: self.span, ..member.clone() }).collect())
    }

    /// The best known shape; `None` where the rank is not known.
    pub fn shape(&self) -> Option<Shape> {
        self.facts.as_ref().and_then(|facts| facts.shape.clone()).or_else(|| self.ty.shape())
    }

    pub fn rank(&self) -> Option<usize> {
        self.ty.rank().or_else(|| Some(self.facts.as_ref()?.shape.as_ref()?.len()))
    }

    /// Unknown where there is no such axis.
    pub fn dim(&self, axis: usize) -> Dim {
        match self.facts.as_ref().and_then(|facts| facts.shape.as_ref()) {
            Some(shape) => shape.get(axis).cloned().unwrap_or_default(),
            None => self.ty.sizes().and_then(|sizes| *sizes.get(axis)?).into(),
        }
    }

    pub fn element_count(&self) -> Dim {
        self.shape().map_or(Dim::UNKNOWN, |shape| shape.iter().product())
    }

    /// The declared type with every size that is known.
    pub fn best_type(&self) -> Type {
        match self.facts.as_ref().and_then(|facts| facts.shape.as_ref()) {
            Some(shape) => self.refined_type().with_sizes(Some(shape.iter().map(Dim::value).collect())),
            None => self.refined_type().clone(),
        }
    }

    /// The attribute of the constant op that defines it.
    pub fn constant(&self) -> Option<&Attr> {
        self.facts.as_ref()?.constant.as_ref()
    }

    /// What an attribute of its op or function says of it, such as how it is sharded.
    pub fn note(&self) -> Option<&Attr> {
        self.facts.as_ref()?.note.as_ref()
    }

    pub fn set_note(&mut self, note: Attr) {
        Arc::make_mut(self.facts.get_or_insert_default()).note = Some(note);
    }

    /// The op whose result it is: empty for a block argument, `None` where its definition is not known.
    pub fn producer(&self) -> Option<&str> {
        self.definition.as_ref().map(|definition| definition.producer.as_str())
    }

    /// The contents of an integer or a small integer tensor, flattened. Those not known are symbols.
    pub fn ints(&self) -> Option<Vec<Dim>> {
        let element = |index: usize| match self.ty.shaped() {
            None if self.ty.is_int_or_index() => self.symbol(SymbolKind::Scalar),
            _ => self.symbol(SymbolKind::Element(index as u32)),
        };
        if let Some(known) = self.facts.as_ref().and_then(|facts| facts.ints.as_ref()) {
            let filled = known
                .iter()
                .enumerate()
                .map(|(index, dim)| if dim.is_unknown() { element(index) } else { dim.clone() });
            return Some(filled.collect());
        }
        if let Some(constant) = self.constant().and_then(Attr::ints) {
            return Some(constant.into_iter().map(Dim::from).collect());
        }
        let count = if self.ty.shaped().is_some() { self.element_count().value()? } else { 1 };
        (self.element().is_int_or_index() && count <= crate::limits::TRACKED_ELEMENTS as i64)
            .then(|| (0..count as usize).map(element).collect())
    }

    /// The one integer that it holds, or unknown.
    pub fn int(&self) -> Dim {
        self.ints().filter(|ints| ints.len() == 1).and_then(|mut ints| ints.pop()).unwrap_or_default()
    }

    /// Its contents, where all of them are numbers.
    pub fn const_ints(&self) -> Option<Vec<i64>> {
        match &self.facts.as_ref()?.ints {
            Some(ints) => ints.iter().map(Dim::value).collect(),
            None => self.constant()?.ints(),
        }
    }

    pub fn const_floats(&self) -> Option<Vec<f64>> {
        self.constant()?.floats()
    }

    /// The value that every element of a constant has, however many there are.
    pub fn splat(&self) -> Option<Scalar> {
        match self.constant()?.as_elements() {
            Some(Elements { data: ir::ElementsData::Splat(value), .. }) => Some(*value),
            _ => itertools::Itertools::all_equal_value(&mut self.constant()?.scalars()?.into_iter()).ok(),
        }
    }

    /// Unknown while only declared types count.
    pub fn symbol(&self, kind: SymbolKind) -> Dim {
        self.own_symbol(kind).map_or(Dim::UNKNOWN, Dim::from)
    }

    pub fn own_symbol(&self, kind: SymbolKind) -> Option<Symbol> {
        let definition = self.definition.as_ref().filter(|own| !own.is_declared_only && !self.name.is_empty())?;
        let name = match self.number {
            None | Some(0) => self.name.clone(),
            Some(number) => format_smolstr!("{}#{number}", self.name),
        };
        Some(Symbol { depth: definition.depth, name, kind })
    }

    /// For an integer that is, or is computed from, an argument of a region within its function, such as a loop's
    /// variable: the depth of the innermost such region.
    pub fn varies_at(&self) -> Option<u16> {
        let definition = self.definition.as_ref().filter(|definition| definition.depth > 1)?;
        if definition.producer.is_empty() { Some(definition.depth) } else { self.facts.as_ref()?.varies_at }
    }

    /// For a value without a rank: the name of the argument of its function whose shape it has.
    pub fn shaped_like(&self) -> Option<SmolStr> {
        let is_argument = self.definition.as_ref().is_some_and(|own| own.depth == 1 && own.producer.is_empty());
        let own = (is_argument && self.ty.shaped().is_some() && self.rank().is_none()).then(|| self.name.clone());
        own.or_else(|| self.facts.as_ref()?.shaped_like.clone())
    }

    /// Whether inference knows more of it than a verifier would.
    pub fn is_refined(&self) -> bool {
        self.facts.as_ref().is_some_and(|facts| {
            facts.shape.is_some() || facts.ints.is_some() || facts.refined.is_some() || facts.members.is_some()
        })
    }

    pub fn forget_inference(&mut self) {
        let kept = |facts: &Facts| Facts {
            constant: facts.constant.clone(),
            varies_at: facts.varies_at,
            note: facts.note.clone(),
            ..Facts::default()
        };
        self.facts = self.facts.as_deref().map(kept).filter(|facts| *facts != Facts::default()).map(Arc::new);
        if let Some(definition) = &mut self.definition {
            definition.is_declared_only = true;
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            _ if self.name.is_empty() => f.write_str("the result"),
            Some(number) => write!(f, "{}#{number}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
