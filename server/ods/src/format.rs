//! Parses an `assemblyFormat`.

use smol_str::SmolStr;

use crate::OpDef;

/// What a variable or a directive stands for. Numbers index the lists of the op's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Operand(usize),
    Result(usize),
    Attribute(usize),
    Region(usize),
    Successor(usize),
    Operands,
    Results,
    Regions,
    Successors,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    /// Punctuation or a keyword.
    Literal(SmolStr),
    Variable(Target),
    Type(Target),
    FunctionalType(Target, Target),
    AttrDict {
        keyword: bool,
    },
    PropDict,
    /// Present if its first element is. A unit attribute that is its anchor is set by its branch, and never written.
    Optional {
        then: Vec<Element>,
        otherwise: Vec<Element>,
        anchor: Option<Target>,
    },
    /// Clauses in any order, each led by a literal.
    Clauses(Vec<Vec<Element>>),
    /// `custom<name>(arguments)`
    Custom {
        name: SmolStr,
        arguments: Vec<Element>,
    },
    /// An argument of a custom directive that it only looks at.
    Reference(Box<Element>),
    /// An argument of a custom directive that is C++ text.
    Code(SmolStr),
}

/// Levels of groups in a format.
pub(crate) const DEEPEST: usize = 16;

pub(crate) fn parse(text: &str, op: &OpDef) -> Option<Vec<Element>> {
    let mut parser = Parser { rest: text, op, anchor: None, depth: 0 };
    let elements = parser.sequence()?;
    parser.rest.is_empty().then_some(elements)
}

struct Parser<'a> {
    rest: &'a str,
    op: &'a OpDef,
    anchor: Option<Target>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: char) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(token)?;
        Some(())
    }

    fn until(&mut self, end: char) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let length = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').unwrap_or(text.len());
        self.rest = &text[length..];
        &text[..length]
    }

    fn sequence(&mut self) -> Option<Vec<Element>> {
        self.depth += 1;
        let mut elements = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.rest.starts_with([')', '|', ',']) {
                self.depth -= 1;
                return Some(elements);
            }
            let element = (self.depth <= DEEPEST).then(|| self.element())??;
            if let (Some(()), Element::Variable(target)) = (self.eat('^'), &element) {
                self.anchor = Some(*target);
            }
            if !matches!(&element, Element::Literal(text) if text.trim().is_empty() || text == "\\n") {
                elements.push(element);
            }
        }
    }

    /// `(a b | c d)` or `(a, b)`
    fn list(&mut self, separator: char) -> Option<Vec<Vec<Element>>> {
        self.eat('(')?;
        let mut members = vec![self.sequence()?];
        while self.eat(separator).is_some() {
            members.push(self.sequence()?);
        }
        self.eat(')').map(|()| members)
    }

    fn arguments(&mut self) -> Option<Vec<Element>> {
        Some(self.list(',')?.concat())
    }

    fn element(&mut self) -> Option<Element> {
        if self.eat('`').is_some() {
            return Some(Element::Literal(self.until('`')?.into()));
        }
        if self.eat('"').is_some() {
            return Some(Element::Code(self.until('"')?.into()));
        }
        if self.eat('$').is_some() {
            return self.variable().map(Element::Variable);
        }
        if self.rest.starts_with('(') {
            let outer = self.anchor.take();
            let then = self.arguments()?;
            let otherwise = if self.eat(':').is_some() { self.arguments()? } else { Vec::new() };
            let anchor = std::mem::replace(&mut self.anchor, outer);
            return self.eat('?').map(|()| Element::Optional { then, otherwise, anchor });
        }
        Some(match self.word() {
            "attr-dict" => Element::AttrDict { keyword: false },
            "attr-dict-with-keyword" => Element::AttrDict { keyword: true },
            "prop-dict" => Element::PropDict,
            "operands" => Element::Variable(Target::Operands),
            "results" => Element::Variable(Target::Results),
            "regions" => Element::Variable(Target::Regions),
            "successors" => Element::Variable(Target::Successors),
            "oilist" => Element::Clauses(self.list('|')?),
            "qualified" => self.arguments()?.pop()?,
            "ref" => Element::Reference(self.arguments()?.pop()?.into()),
            "custom" => {
                self.eat('<')?;
                Element::Custom { name: self.until('>')?.trim().into(), arguments: self.arguments()? }
            }
            directive => match (directive, self.arguments()?.as_slice()) {
                ("type", [Element::Variable(target)]) => Element::Type(*target),
                ("functional-type", [Element::Variable(inputs), Element::Variable(results)]) => {
                    Element::FunctionalType(*inputs, *results)
                }
                _ => return None,
            },
        })
    }

    fn variable(&mut self) -> Option<Target> {
        let (name, op) = (self.word(), self.op);
        (op.operand_slot(name).map(Target::Operand))
            .or_else(|| op.result_slot(name).map(Target::Result))
            .or_else(|| op.attributes.iter().position(|attribute| attribute.name == name).map(Target::Attribute))
            .or_else(|| op.regions.iter().position(|region| region.name == name).map(Target::Region))
            .or_else(|| op.successors.iter().position(|successor| successor.name == name).map(Target::Successor))
    }
}
