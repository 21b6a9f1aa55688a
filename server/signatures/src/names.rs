//! Checks that each name of a signature is given by an operand, and is used as what it is.

use rules::did_you_mean;
use rustc_hash::FxHashMap;

use crate::functions::Function;
use crate::tree::{Case, Element, Expr, Fault, Item, Kind};

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Size,
    Sizes,
    /// It stands for a whole operand.
    Operand,
}

#[derive(Default)]
struct Names<'a> {
    sorts: FxHashMap<&'a str, Sort>,
    uses: Vec<&'a Expr>,
}

pub(crate) fn check(case: &Case) -> Result<(), Fault> {
    let mut names = Names::default();
    case.operands.iter().try_for_each(|term| names.pattern(&term.shape))?;
    for result in &case.results {
        names.require_shape(&result.shape)?;
        let gives = |name: &str| {
            case.operands.iter().any(|term| matches!(&term.element, Some(Element::Named(own, _)) if own == name))
        };
        if let Some(Element::Named(name, range)) = &result.element
            && !gives(name)
        {
            return Fault::at(range, format!("`{name}` is no builtin type, and no operand gives it"));
        }
    }
    let sides = case.equations.iter().flat_map(|equation| &equation.sides);
    let results = case.results.iter().map(|term| &term.shape);
    names.uses.iter().copied().chain(results).chain(sides).try_for_each(|used| names.used(used))
}

impl<'a> Names<'a> {
    fn pattern(&mut self, pattern: &'a Expr) -> Result<(), Fault> {
        match &pattern.kind {
            Kind::Any => Ok(()),
            Kind::Name(name) => self.give(name, Sort::Operand, pattern),
            Kind::If(parts) => {
                self.uses.push(&parts[0]);
                parts[1..].iter().try_for_each(|arm| self.pattern(arm))
            }
            Kind::List(items) => {
                if let Some(second) = items.iter().filter(|item| item.is_spread).nth(1) {
                    return Fault::at(&second.value.range, "an operand has one `*` at most");
                }
                items.iter().try_for_each(|item| self.item(item))
            }
            _ => Fault::at(&pattern.range, "an operand is `[...]`, a name or `_`"),
        }
    }

    fn item(&mut self, item: &'a Item) -> Result<(), Fault> {
        match &item.value.kind {
            Kind::Name(name) => self.give(name, if item.is_spread { Sort::Sizes } else { Sort::Size }, &item.value),
            _ if item.broadcasts => Fault::at(&item.value.range, "`#` stands before a name"),
            _ => {
                self.uses.push(&item.value);
                Ok(())
            }
        }
    }

    fn give(&mut self, name: &'a str, sort: Sort, at: &Expr) -> Result<(), Fault> {
        let known = *self.sorts.entry(name).or_insert(sort);
        match (known == Sort::Size, sort == Sort::Size) {
            (true, false) => Fault::at(&at.range, format!("`{name}` is one size elsewhere, and several here")),
            (false, true) => Fault::at(&at.range, format!("`{name}` is several sizes: write `*{name}`")),
            _ => Ok(()),
        }
    }

    fn sort(&self, value: &Expr) -> Option<Sort> {
        match &value.kind {
            Kind::Name(name) => self.sorts.get(name.as_str()).copied(),
            Kind::Number(_) => Some(Sort::Size),
            Kind::List(_) => Some(Sort::Sizes),
            _ => None,
        }
    }

    fn require_shape(&self, value: &Expr) -> Result<(), Fault> {
        if self.sort(value) == Some(Sort::Size) {
            Fault::at(&value.range, "this is one size, not a list")
        } else {
            Ok(())
        }
    }

    fn used(&self, used: &Expr) -> Result<(), Fault> {
        let all = |parts: &[Expr]| parts.iter().try_for_each(|part| self.used(part));
        match &used.kind {
            Kind::Any | Kind::Number(_) | Kind::Text(_) | Kind::Attribute(_) => Ok(()),
            Kind::Name(name) if self.sorts.contains_key(name.as_str()) => Ok(()),
            Kind::Name(name) => {
                let question = did_you_mean(name, self.sorts.keys().copied());
                Fault::at(&used.range, format!("no operand gives `{name}`{question}"))
            }
            Kind::List(items) => items.iter().try_for_each(|item| self.used_item(item)),
            Kind::Call(Function::Concat | Function::Contents, arguments)
                if self.sort(&arguments[0]) != Some(Sort::Operand) =>
            {
                Fault::at(&arguments[0].range, "expected a name that stands for a whole operand")
            }
            Kind::Call(_, arguments) => all(arguments),
            Kind::Stride(list, ..) => self.used(list),
            Kind::Index(parts) | Kind::Or(parts) | Kind::Equal(parts) => all(&**parts),
            Kind::If(parts) => all(&**parts),
        }
    }

    fn used_item(&self, Item { value, is_spread, broadcasts }: &Item) -> Result<(), Fault> {
        match self.sort(value) {
            _ if *broadcasts => Fault::at(&value.range, "only the sizes of operands take a `#`"),
            _ if *is_spread => self.require_shape(value).and_then(|()| self.used(value)),
            Some(Sort::Sizes | Sort::Operand) => Fault::at(&value.range, "these are several sizes: write `*` before"),
            _ => self.used(value),
        }
    }
}
