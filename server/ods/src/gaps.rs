//! What a definition leaves to C++, so that nothing can be said of it.

use std::fmt;

use smol_str::SmolStr;

use crate::{AttrSyntax, Element, OpDef, Predicate, Target};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Parser,
    Format,
    Directive(SmolStr),
    Constraint,
    Trait,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Gap::Parser => f.write_str("a parser in C++"),
            Gap::Format => f.write_str("a part of its assemblyFormat"),
            Gap::Directive(name) => write!(f, "custom<{name}>"),
            Gap::Constraint => f.write_str("a constraint in C++"),
            Gap::Trait => f.write_str("a predicate trait in C++"),
        }
    }
}

impl OpDef {
    /// Each kind once.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        match &self.elements {
            Some(elements) => self.format_gaps(elements, &mut gaps),
            None if self.format.is_some() => gaps.push(Gap::Format),
            None => gaps.extend(self.custom_syntax.then_some(Gap::Parser)),
        }
        let values = self.operands.iter().chain(&self.results).map(|value| &value.predicate);
        let attributes = self.attributes.iter().filter(|attribute| attribute.cases.is_empty());
        let mut predicates = values.chain(attributes.map(|attribute| &attribute.predicate));
        gaps.extend(predicates.any(|predicate| predicate.has_unknown_part()).then_some(Gap::Constraint));
        gaps.sort();
        gaps.dedup();
        gaps
    }

    fn format_gaps(&self, elements: &[Element], gaps: &mut Vec<Gap>) {
        for element in elements {
            match element {
                Element::Custom { name, .. } => gaps.push(Gap::Directive(name.clone())),
                Element::Optional { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(|group| self.format_gaps(group, gaps));
                }
                Element::Clauses(clauses) => clauses.iter().for_each(|clause| self.format_gaps(clause, gaps)),
                Element::Variable(Target::Attribute(index))
                    if self.attributes[*index].syntax == AttrSyntax::Unknown =>
                {
                    gaps.push(Gap::Format);
                }
                _ => {}
            }
        }
    }
}

impl Predicate {
    fn has_unknown_part(&self) -> bool {
        match self {
            Predicate::All(parts) | Predicate::Any(parts) => parts.iter().any(Predicate::has_unknown_part),
            Predicate::Not(inner)
            | Predicate::Element(inner)
            | Predicate::Each(inner)
            | Predicate::TypeOf(inner)
            | Predicate::Parameter(_, inner)
            | Predicate::Encoding(inner) => inner.has_unknown_part(),
            _ => *self == Predicate::Unknown,
        }
    }
}
