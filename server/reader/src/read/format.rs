//! Reads an op by its `assemblyFormat`.

use ir::Attr;
use ods::{Arity, AttrSyntax, Element, OpDef, Target, ValueDef};
use smallvec::SmallVec;

use super::{Read, Reader, Stop, Written};

fn value_def(def: &OpDef, target: Target) -> Option<&ValueDef> {
    match target {
        Target::Operand(slot) => def.operands.get(slot),
        Target::Result(slot) => def.results.get(slot),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    /// Reads these parts of a format.
    pub fn elements(&mut self, elements: &[Element]) -> Read<()> {
        let def = self.def()?;
        elements.iter().try_for_each(|element| self.element(def, element, None))
    }

    fn element(&mut self, def: &'a OpDef, element: &Element, anchor: Option<Target>) -> Read<()> {
        match element {
            Element::Literal(token) => self.expect(token),
            Element::Variable(target) => self.variable(def, *target, anchor == Some(*target)),
            Element::Type(target) => self.types_of(def, *target),
            Element::FunctionalType(inputs, results) => {
                let (input_types, result_types) = self.function_type()?;
                self.add_types(*inputs, input_types);
                self.add_types(*results, result_types);
                Ok(())
            }
            Element::AttrDict { keyword } => {
                self.inherent_attrs()?;
                if *keyword { self.attr_dict_with_keyword() } else { self.attr_dict() }
            }
            Element::PropDict => self.prop_dict(),
            Element::Optional { then, otherwise, anchor } => self.optional_group(def, then, otherwise, *anchor),
            Element::Clauses(clauses) => self.clauses(def, clauses),
            Element::Custom { name, arguments } => {
                let dialect = self.context.registry.dialect_of(&def.name);
                let directive = dialect.and_then(|dialect| dialect.syntax.directives.get(name.as_str()));
                directive.ok_or(Stop::Unknown)?(self, arguments)
            }
            Element::Reference(_) | Element::Code(_) => Err(Stop::Unknown),
        }
    }

    fn optional_group(
        &mut self,
        def: &'a OpDef,
        then: &[Element],
        otherwise: &[Element],
        anchor: Option<Target>,
    ) -> Read<()> {
        let (taken, skipped) = match then {
            // A directive that leads a group is absent where it reads nothing.
            [first @ Element::Custom { .. }, rest @ ..] => {
                let before = (self.piece, self.here());
                self.element(def, first, anchor)?;
                if before == (self.piece, self.here()) { (otherwise, rest) } else { (rest, otherwise) }
            }
            // Several groups in a row may start with a comma.
            [Element::Literal(comma), Element::Literal(keyword), ..] if comma == "," => {
                let mut ahead = self.cursor;
                if ahead.eat(",") && ahead.at(keyword) { (then, otherwise) } else { (otherwise, then) }
            }
            [first, ..] if self.at_element(def, first)? => (then, otherwise),
            _ => (otherwise, then),
        };
        taken.iter().try_for_each(|element| self.element(def, element, anchor))?;
        // Operands that are written elsewhere need the types that the group would have given.
        for element in skipped {
            if let Element::Type(target @ Target::Operand(slot)) = element
                && def.operands[*slot].arity != Arity::One
                && !skipped.contains(&Element::Variable(*target))
            {
                self.add_types(*target, []);
            }
        }
        Ok(())
    }

    fn clauses(&mut self, def: &'a OpDef, clauses: &[Vec<Element>]) -> Read<()> {
        let mut seen = SmallVec::<[usize; 8]>::new();
        let leads = |reader: &Self, clause: &[Element]| matches!(clause.first(), Some(Element::Literal(token)) if reader.at(token));
        while let Some(index) = clauses.iter().position(|clause| leads(self, clause)) {
            if seen.contains(&index) {
                let keyword = self.cursor.clone().token();
                return self.fault(self.next_span(), format!("the clause `{keyword}` is given twice"));
            }
            seen.push(index);
            // A unit attribute that is all of its clause is set by the keyword.
            let anchor =
                if let [_, Element::Variable(target)] = clauses[index].as_slice() { Some(*target) } else { None };
            clauses[index].iter().try_for_each(|element| self.element(def, element, anchor))?;
        }
        Ok(())
    }

    /// Whether the first element of an optional group is there.
    fn at_element(&mut self, def: &'a OpDef, element: &Element) -> Read<bool> {
        Ok(match element {
            Element::Literal(token) => self.at(token),
            Element::Variable(Target::Operand(slot)) if def.operands[*slot].arity == Arity::Nested => self.at("("),
            Element::Variable(Target::Operand(_) | Target::Operands) => self.at_operand(),
            Element::Variable(Target::Region(_) | Target::Regions) => self.at_braces(),
            Element::Variable(Target::Successor(_) | Target::Successors) => self.peek() == b'^',
            Element::Variable(Target::Attribute(index)) => self.at_declared_attr(&def.attributes[*index])?,
            Element::Type(_) => self.at_type(),
            Element::FunctionalType(..) => self.at("("),
            _ => return Err(Stop::Unknown),
        })
    }

    fn variable(&mut self, def: &'a OpDef, target: Target, is_anchor: bool) -> Read<()> {
        match target {
            Target::Operand(_) | Target::Operands => {
                let needs_one = target == Target::Operands && def.operands.iter().any(|own| own.arity == Arity::One);
                match value_def(def, target).map_or(Arity::Variadic, |operand| operand.arity) {
                    Arity::Optional | Arity::Variadic if !self.at_operand() && !needs_one => {}
                    Arity::Nested => {
                        let lists = self.parenthesised_lists(Self::operand)?;
                        self.add_lists(target, lists)?;
                    }
                    arity => loop {
                        let operand = self.operand()?;
                        self.add_to(target, [operand]);
                        if arity != Arity::Variadic || !self.eat(",") {
                            break;
                        }
                    },
                }
            }
            Target::Attribute(index) => {
                let (attribute, start) = (&def.attributes[index], self.here());
                let value = match attribute.syntax {
                    AttrSyntax::Unit if is_anchor => Attr::Unit,
                    _ if attribute.optional && !is_anchor && !self.at_declared_attr(attribute)? => return Ok(()),
                    _ => self.declared_attr(attribute)?,
                };
                self.set_attr(&attribute.name, value, start);
            }
            Target::Region(slot) if !def.regions[slot].variadic => self.region_in(slot, Vec::new())?,
            Target::Region(_) | Target::Regions if self.at_braces() => {
                drop(self.separated(|reader| reader.region(Vec::new()))?)
            }
            Target::Successor(slot) if !def.successors[slot].variadic => self.successor()?,
            Target::Successor(_) | Target::Successors if self.peek() == b'^' => drop(self.separated(Self::successor)?),
            _ => {}
        }
        Ok(())
    }

    fn types_of(&mut self, def: &'a OpDef, target: Target) -> Read<()> {
        let value = value_def(def, target);
        let types = match value.map_or(Arity::Variadic, |value| value.arity) {
            Arity::One => {
                let ty = self.type_of(value)?;
                self.add_types(target, [ty]);
                return Ok(());
            }
            Arity::Nested => self.parenthesised_lists(Self::ty)?.concat(),
            _ if !self.at_type() => Vec::new(),
            Arity::Optional => vec![self.ty()?],
            Arity::Variadic => self.types()?,
        };
        self.add_types(target, types);
        Ok(())
    }

    /// `(a, b), (), (c)`, or nothing.
    fn parenthesised_lists<T>(&mut self, item: fn(&mut Self) -> Read<T>) -> Read<Vec<Vec<T>>> {
        if self.at("(") { self.separated(|reader| reader.delimited("(", ")", item)) } else { Ok(Vec::new()) }
    }

    /// A format leaves out the `!name` of a type that can have no other.
    fn type_of(&mut self, value: Option<&ValueDef>) -> Read<Written> {
        // The parser of a project's class may give a word such as `i32` a meaning of its own.
        let has_own_parser = |value: &ValueDef| value.stripped && value.predicate.only_name().is_none();
        if value.is_some_and(has_own_parser) && self.peek() != b'!' && !self.is_of_bundled_name() {
            return Err(Stop::Unknown);
        }
        let Some(value) = value.filter(|_| !self.at_type()) else { return self.ty() };
        match value.predicate.only_name() {
            Some(name) => self.stripped_type(name).map(Written::from),
            None if value.stripped || self.at("<") => Err(Stop::Unknown),
            None => self.ty(),
        }
    }
}
