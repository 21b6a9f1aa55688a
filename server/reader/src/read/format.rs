//! Reads an op by its `assemblyFormat`.

use ir::{Attr, Type};
use ods::{Arity, AttrClass, AttrDef, AttrSyntax, Element, OpDef, Predicate, Target, ValueDef};

use super::{Read, Reader, Stop, Written};
use rules::NamedAttr;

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
                self.keyword_attrs()?;
                self.assigned_attrs()?;
                if *keyword { self.attr_dict_with_keyword() } else { self.attr_dict() }
            }
            Element::PropDict => self.prop_dict(),
            Element::Optional { then, otherwise, anchor } => {
                let is_present = then.first().map_or(Ok(false), |first| self.at_element(def, first))?;
                let (elements, anchor) = if is_present { (then, *anchor) } else { (otherwise, None) };
                elements.iter().try_for_each(|element| self.element(def, element, anchor))
            }
            Element::Clauses(clauses) => {
                let leads = |reader: &Self, clause: &&Vec<Element>| matches!(clause.first(), Some(Element::Literal(token)) if reader.at(token));
                while let Some(clause) = clauses.iter().find(|clause| leads(self, clause)) {
                    // A unit attribute that is all of its clause is set by the keyword.
                    let anchor =
                        if let [_, Element::Variable(target)] = clause.as_slice() { Some(*target) } else { None };
                    clause.iter().try_for_each(|element| self.element(def, element, anchor))?;
                }
                Ok(())
            }
            Element::Custom { name, arguments } => {
                let dialect = self.context.registry.dialect_of(&def.name);
                let directive = dialect.and_then(|dialect| dialect.syntax.directives.get(name.as_str()));
                directive.ok_or(Stop::Unknown)?(self, arguments)
            }
            Element::Reference(_) | Element::Code(_) => Err(Stop::Unknown),
        }
    }

    /// Whether the first element of an optional group is there.
    fn at_element(&mut self, def: &'a OpDef, element: &Element) -> Read<bool> {
        Ok(match element {
            Element::Literal(token) => self.at(token),
            Element::Variable(Target::Operand(_) | Target::Operands) => self.at_operand(),
            Element::Variable(Target::Region(_) | Target::Regions) => self.at_braces(),
            Element::Variable(Target::Successor(_) | Target::Successors) => self.peek() == b'^',
            Element::Variable(Target::Attribute(index)) => self.at_declared_attr(&def.attributes[*index])?,
            Element::Type(_) => self.at_type(),
            _ => return Err(Stop::Unknown),
        })
    }

    fn at_declared_attr(&mut self, attribute: &AttrDef) -> Read<bool> {
        Ok(match &attribute.syntax {
            AttrSyntax::SymbolName => self.peek() == b'@',
            AttrSyntax::List(_) => self.at("["),
            AttrSyntax::Case(before, _) if !before.is_empty() => self.at(before) || self.peek() == b'#',
            AttrSyntax::Case(..) => self.peek() == b'"' || attribute.cases.iter().any(|(case, _)| self.at(case)),
            AttrSyntax::Body(_) => matches!(self.peek(), b'<' | b'#'),
            AttrSyntax::Unknown => return Err(Stop::Unknown),
            AttrSyntax::Unit => self.at("unit"),
            AttrSyntax::Plain | AttrSyntax::Untyped(_) => {
                let before = self.cursor;
                let attr = self.attempt(|reader| reader.declared_attr(attribute));
                self.cursor = before;
                // Braces are the attribute only where it may be a dictionary.
                attr.is_some_and(|attr| match attribute.predicate.holds(ods::Subject::Attr(&attr)) {
                    holds if self.at("{") => holds == Some(true),
                    // MLIR looks for a string by its quote, so `$visibility $name` may start with the name.
                    holds => !(holds == Some(false) && *attribute.predicate == Predicate::Attr(AttrClass::String)),
                })
            }
        })
    }

    fn variable(&mut self, def: &'a OpDef, target: Target, is_anchor: bool) -> Read<()> {
        match target {
            Target::Operand(_) | Target::Operands => {
                let needs_one = target == Target::Operands && def.operands.iter().any(|own| own.arity == Arity::One);
                match value_def(def, target).map_or(Arity::Variadic, |operand| operand.arity) {
                    Arity::Optional | Arity::Variadic if !self.at_operand() && !needs_one => {}
                    Arity::Nested => return Err(Stop::Unknown),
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
            Arity::Nested => return Err(Stop::Unknown),
            _ if !self.at_type() => Vec::new(),
            Arity::Optional => vec![self.ty()?],
            Arity::Variadic => self.types()?,
        };
        self.add_types(target, types);
        Ok(())
    }

    /// A format leaves out the `!name` of a type that can have no other.
    fn type_of(&mut self, value: Option<&ValueDef>) -> Read<Written> {
        match value.map(|value| (&*value.predicate, value.stripped)) {
            Some((Predicate::Named(name), _)) if self.at("<") => Ok(self.dialect_type_body(name)?.into()),
            Some((Predicate::Named(_), _) | (_, true)) if !self.at_type() => Err(Stop::Unknown),
            Some(_) if self.at("<") => Err(Stop::Unknown),
            _ => self.ty(),
        }
    }

    /// An attribute of the op's definition, as a format writes it.
    pub fn declared_attr(&mut self, attribute: &AttrDef) -> Read<Attr> {
        match &attribute.syntax {
            AttrSyntax::Untyped(word) => self.attr_of_type(Type::named(word).as_ref()),
            AttrSyntax::SymbolName => Ok(Attr::String(self.symbol_name()?.into())),
            AttrSyntax::List(word) if self.eat("[") => self.array_members(Type::named(word).unwrap_or_default(), "]"),
            AttrSyntax::Case(before, after) if self.peek() != b'#' => {
                self.expect(before)?;
                let case = self.case(attribute.flags)?;
                self.expect(after).map(|()| case)
            }
            AttrSyntax::Body(name) if self.at("<") => self.dialect_attr_body(name),
            AttrSyntax::Body(_) if self.peek() != b'#' => Err(Stop::Unknown),
            AttrSyntax::Unknown => Err(Stop::Unknown),
            AttrSyntax::Body(_) | AttrSyntax::Case(..) => self.attr_of_type(Some(&Type::UNKNOWN)),
            _ => self.attr(),
        }
    }

    fn case(&mut self, is_flags: bool) -> Read<Attr> {
        let start = self.here();
        if let Some(text) = self.string() {
            return Ok(Attr::Keyword(text.into()));
        }
        loop {
            if self.word().is_none() {
                return self.expected("a case of the enum");
            }
            let mut ahead = self.cursor;
            if !(is_flags && (ahead.eat(",") || ahead.eat("|")) && ahead.peek_word().is_some()) {
                return Ok(Attr::Keyword(self.text_since(start).into()));
            }
            self.cursor = ahead;
        }
    }

    /// `name = value`, with or without commas between, as LLVM 24 writes the attributes of some ops.
    pub fn assigned_attrs(&mut self) -> Read<()> {
        let (def, mut ahead) = (self.def()?, self.cursor);
        while let Some(attribute) = ahead.peek_word().and_then(|name| def.attribute(name)) {
            let name_span = ahead.next_span();
            ahead.word();
            let is_own_literal = |format: &String| format.contains(&format!("`{}`", attribute.name));
            if !ahead.eat("=") || def.format.as_ref().is_some_and(is_own_literal) {
                break;
            }
            self.cursor = ahead;
            let start = self.here();
            let value = self.declared_attr(attribute)?;
            self.op.attrs.push(NamedAttr { name: attribute.name.clone(), value, name_span, span: self.since(start) });
            self.op.has_keyword_attrs = true;
            ahead = self.cursor;
            ahead.eat(",");
        }
        Ok(())
    }

    /// `name(value)` and `name<CASE>`, as LLVM 24 writes the attributes that older releases put in the dictionary.
    pub fn keyword_attrs(&mut self) -> Read<()> {
        let def = self.def()?;
        while let Some(name) = self.peek_word() {
            let mut ahead = self.cursor;
            ahead.word();
            let is_own_literal = def.format.as_ref().is_some_and(|format| format.contains(&format!("`{name}`")));
            let names = def.attributes.iter().map(|attribute| attribute.name.as_str());
            let meant = rules::spelling::closest(name, names).and_then(|meant| def.attribute(meant));
            let has_value = ahead.is_adjacent() && matches!(ahead.peek(), b'(' | b'<') && name != "loc";
            let Some(attribute) = meant.filter(|meant| {
                !is_own_literal && (has_value || meant.name == name && meant.syntax == AttrSyntax::Unit)
            }) else {
                break;
            };
            let name_span = self.next_span();
            self.cursor = ahead;
            let is_parenthesised = has_value && self.eat("(");
            let start = self.here();
            let value = match &attribute.syntax {
                _ if !has_value => Attr::Unit,
                AttrSyntax::Case(..) if self.eat("<") => {
                    self.case(attribute.flags).and_then(|case| self.expect(">").map(|()| case))?
                }
                AttrSyntax::Case(..) if self.peek() != b'#' => self.case(attribute.flags)?,
                _ => self.declared_attr(attribute)?,
            };
            self.op.attrs.push(NamedAttr { name: name.into(), value, name_span, span: self.since(start) });
            self.op.has_keyword_attrs = true;
            if is_parenthesised {
                self.expect(")")?;
            }
        }
        Ok(())
    }
}
