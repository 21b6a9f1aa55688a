//! What the checker knows of ops and values, and how shapes are shown.

use ir::{Dim, Shape, SymbolKind, Type};
use itertools::Itertools;
use ods::OpDef;
use rules::{Inferred, Op, OpEntry, OpState, Value};
use syntax::WindowId;

use crate::File;
use crate::caret::Caret;
use analysis::Name;
use analysis::Stmt;

impl File {
    /// An op is judged in the window where it ends.
    pub(crate) fn inspect_op<'a>(&'a self, head: Stmt<'a>) -> Option<Op<'a>> {
        let last = *self.analysis.pieces(head).last()?;
        self.analysis.inspect(last.window.id).ops.into_iter().find(|op| op.head == head.span())
    }

    /// The definition that an op is read by, which depends on its release.
    pub(crate) fn form_of<'a>(&'a self, op: &Op<'a>) -> Option<&'a OpDef> {
        op.def().filter(|_| op.state == OpState::Read).or_else(|| Some(self.usual_form(op.entry?, op.head.window)))
    }

    /// The definition of an op in the release that a window is written for.
    pub(crate) fn usual_form<'a>(&self, entry: &'a OpEntry, window: WindowId) -> &'a OpDef {
        let release = (entry.forms.len() > 1).then(|| self.analysis.release(window, &entry.name)).flatten();
        &entry.forms.iter().find(|form| form.release == release).unwrap_or(&entry.forms[0]).def
    }

    /// The name, inputs and results of the function that the op at the cursor names first.
    pub(crate) fn callee(&self, caret: &Caret<'_>) -> Option<(String, Vec<Value>, Vec<Value>)> {
        let (head, tokens) = (caret.head?, &caret.tokens);
        let first = tokens.iter().position(|token| token.is_name('@'))?;
        let path = tokens[first..].iter().take_while(|token| token.is_name('@') || token.text == ":").count();
        let last = (first..first + path).rfind(|&index| tokens[index].is_name('@'))?;
        let definition = self.analysis.definition_of(Name::of(tokens, last)?, tokens[last].span)?;
        let function =
            self.inspect_head(self.analysis.statement_at(definition).filter(|own| own.span() != head.span())?)?;
        let (inputs, results) = function.signature()?;
        let named = function.regions.first().map(|body| body.args.clone()).filter(|args| args.len() == inputs.len());
        Some((tokens[last].text.to_owned(), named.unwrap_or(inputs), results))
    }

    /// As much of an op as the window of its head shows.
    pub(crate) fn inspect_head(&self, head: Stmt<'_>) -> Option<Op<'_>> {
        self.analysis.inspect(head.window.id).ops.into_iter().find(|op| op.head == head.span())
    }
}

/// A value, with what the rule of its op says of it.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub value: &'a Value,
    pub inferred: Option<&'a Inferred>,
}

impl<'a> From<&'a Value> for Known<'a> {
    fn from(value: &'a Value) -> Self {
        Known { value, inferred: None }
    }
}

impl<'a> Known<'a> {
    pub fn results(op: &'a Op<'_>) -> impl Iterator<Item = Known<'a>> {
        let inferred = |index: usize| op.inferred.get(index).filter(|inferred| !inferred.ty.is_unknown());
        op.results.iter().enumerate().map(move |(index, value)| Known { value, inferred: inferred(index) })
    }

    /// What is inferred comes first, even where the text declares something else.
    pub fn ty(&self) -> Type {
        let value = self.value;
        let overrules =
            |ty: &&Type| ty.shape_clashes(&value.ty) || ty.element().differs(value.element()) || value.facts.is_none();
        self.inferred.map(|inferred| &inferred.ty).filter(overrules).cloned().unwrap_or_else(|| value.best_type())
    }

    /// The sizes of [`Known::ty`], with an expression for each `?` that has one.
    pub fn shape(&self) -> Option<Shape> {
        let sizes = self.ty().shape()?;
        let sources = [self.value.shape(), self.inferred.and_then(|inferred| inferred.shape.clone())];
        let best = |(axis, size): (usize, &Dim)| {
            let mut dims =
                sources.iter().flatten().filter(|shape| shape.len() == sizes.len()).map(|shape| &shape[axis]);
            dims.find(|dim| size.is_unknown() && dim.is_symbolic()).unwrap_or(size).plain()
        };
        Some(sizes.iter().enumerate().map(best).collect())
    }

    /// Whether a size is just `dim(%x, 0)` for this very `%x`, which says no more than `?`.
    fn is_own(&self, axis: usize, dim: &Dim) -> bool {
        dim.as_symbol()
            .is_some_and(|symbol| Some(symbol) == self.value.symbol(SymbolKind::Axis(axis as u32)).as_symbol())
    }

    /// `batch x (seq + 1) x 768`, where that says more than the type.
    pub fn symbolic_shape(&self) -> Option<String> {
        let shape = self.shape()?;
        let says_more = shape.iter().enumerate().any(|(axis, dim)| dim.is_symbolic() && !self.is_own(axis, dim));
        says_more.then(|| shape.iter().map(Dim::bracketed).join(" x "))
    }

    /// `2x3xf32` for a ranked tensor, `batch x 3 x f32` where sizes have names, and else the type.
    pub fn brief(&self) -> String {
        let ty = self.ty();
        let element = ty.element().quantized().map_or_else(|| ty.element().to_string(), |own| own.storage.to_string());
        match (self.symbolic_shape(), ty.shape()) {
            (Some(shape), _) => format!("{shape} x {element}"),
            (None, Some(shape)) if ty.is_tensor() && !shape.is_empty() => {
                format!("{}x{element}", shape.iter().join("x"))
            }
            _ if ty.is_unknown() => String::new(),
            _ => ty.to_string(),
        }
    }

    /// `4` or `[1, batch]`: the contents of an integer or a small integer tensor.
    pub fn ints(&self) -> Option<String> {
        self.listed(self.value.facts.as_ref()?.ints.as_ref()?.iter().map(Dim::to_string).collect())
    }

    pub fn listed(&self, members: Vec<String>) -> Option<String> {
        let is_scalar = members.len() == 1 && self.value.ty.rank().is_none_or(|rank| rank == 0) && !self.is_shape();
        (members.len() <= MOST_VALUES_SHOWN)
            .then(|| if is_scalar { members.concat() } else { format!("[{}]", members.join(", ")) })
    }

    /// A dialect's type that holds integers is a list of sizes, however short.
    fn is_shape(&self) -> bool {
        self.value.ty.is_foreign() && matches!(self.value.ty.kind(), ir::TypeKind::Dialect { body: Some(_), .. })
    }
}

/// A constant with more elements than this is not listed.
pub(crate) const MOST_VALUES_SHOWN: usize = 32;
