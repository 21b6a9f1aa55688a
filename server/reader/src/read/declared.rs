//! Reads the attributes that an op declares, as its format writes them.

use ir::{Attr, Type};
use ods::{AttrClass, AttrDef, AttrSyntax, OpDef, Predicate};
use rules::NamedAttr;

use super::{Read, Reader, Stop};

/// The words and signs of the literals around a case, such as `overflow<`.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let word = text.bytes().take_while(|byte| syntax::is_word_byte(*byte)).count();
        let (token, rest) = text.split_at_checked(word.max(1))?;
        text = rest;
        Some(token)
    })
}

impl Reader<'_> {
    pub fn at_declared_attr(&mut self, attribute: &AttrDef) -> Read<bool> {
        Ok(match &attribute.syntax {
            AttrSyntax::SymbolName => self.peek() == b'@',
            AttrSyntax::List(_) => self.at("["),
            AttrSyntax::Case(before, _) if !before.is_empty() => {
                tokens(before).next().is_some_and(|first| self.at(first)) || self.peek() == b'#'
            }
            AttrSyntax::Case(..) => self.peek() == b'"' || attribute.cases.iter().any(|(case, _)| self.at(case)),
            AttrSyntax::Body(_) => matches!(self.peek(), b'<' | b'#'),
            AttrSyntax::Unknown => return Err(Stop::Unknown),
            AttrSyntax::Unit => self.at("unit"),
            _ if *attribute.predicate == Predicate::Attr(AttrClass::Symbol) && self.peek() == b'"' => false,
            AttrSyntax::Plain | AttrSyntax::Untyped(_) => {
                let before = self.cursor;
                let attr = self.attempt(|reader| reader.declared_attr(attribute));
                self.cursor = before;
                // Braces are the attribute only where it may be a dictionary.
                attr.is_some_and(|attr| match attribute.predicate.holds(ods::Subject::Attr(&attr)) {
                    holds if self.at("{") => holds == Some(true),
                    // It may be the next optional attribute, and if not, what follows reports it.
                    Some(false) if !self.is_of_bundled_name() => false,
                    // MLIR looks for a string by its quote, so `$visibility $name` may start with the name.
                    holds => !(holds == Some(false) && *attribute.predicate == Predicate::Attr(AttrClass::String)),
                })
            }
        })
    }

    /// An attribute of the op's definition, as a format writes it.
    pub fn declared_attr(&mut self, attribute: &AttrDef) -> Read<Attr> {
        match &attribute.syntax {
            AttrSyntax::Untyped(word) => self.attr_of_type(Type::named(word).as_ref()),
            AttrSyntax::SymbolName => Ok(Attr::String(self.symbol_name()?.into())),
            AttrSyntax::List(word) if self.eat("[") => self.array_members(Type::named(word).unwrap_or_default(), "]"),
            AttrSyntax::Case(before, after) if self.peek() != b'#' => {
                tokens(before).try_for_each(|token| self.expect(token))?;
                let case = self.case(attribute)?;
                tokens(after).try_for_each(|token| self.expect(token)).map(|()| case)
            }
            AttrSyntax::Body(name) if self.at("<") => self.dialect_attr_body(name),
            AttrSyntax::Body(name) if self.peek() != b'#' => self.stripped_attr(name),
            AttrSyntax::Unknown => Err(Stop::Unknown),
            AttrSyntax::List(_) if self.at("array") && !self.is_qualified(attribute) => self.expected("`[`"),
            _ => self.attr(),
        }
    }

    /// A bare or quoted case of the attribute's enum, or several flags.
    pub fn case(&mut self, attribute: &AttrDef) -> Read<Attr> {
        let start = self.here();
        if let Some(text) = self.string() {
            return Ok(Attr::Keyword(text.into()));
        }
        loop {
            if self.word().is_none() {
                return self.expected("a case of the enum");
            }
            let mut ahead = self.cursor;
            let is_separated = attribute.flags && (ahead.eat(",") || ahead.eat("|"));
            // Without brackets, a comma may be the format's own.
            let is_bare = matches!(&attribute.syntax, AttrSyntax::Case(_, after) if after.is_empty()) && self.at(",");
            let is_flag = |word: &str| !is_bare || attribute.cases.iter().any(|(case, _)| case == word);
            if !(is_separated && ahead.peek_word().is_some_and(is_flag)) {
                return Ok(Attr::Keyword(self.text_since(start).into()));
            }
            self.cursor = ahead;
        }
    }

    /// All the ways in which LLVM 24 writes the attributes that older releases put in the dictionary.
    pub fn inherent_attrs(&mut self) -> Read<()> {
        loop {
            let count = self.op.attrs.len();
            self.keyword_attrs()?;
            self.assigned_attrs()?;
            if self.op.attrs.len() == count {
                return self.bracketed_attrs();
            }
        }
    }

    /// `<name = value, flag>`
    pub(super) fn bracketed_attrs(&mut self) -> Read<()> {
        let mut ahead = self.cursor;
        let Some(first) = ahead.eat("<").then(|| ahead.word()).flatten().filter(|_| !self.op.is_generic) else {
            return Ok(());
        };
        let def = self.def()?;
        let has_own_brackets = def.format.as_ref().is_some_and(|format| format.contains("attr-dict `<`"));
        if has_own_brackets || def.attribute(first).is_none() && !ahead.at("=") {
            return Ok(());
        }
        self.op.has_keyword_attrs = true;
        self.delimited("<", ">", |reader| reader.bracketed_attr(def)).map(drop)
    }

    fn bracketed_attr(&mut self, def: &OpDef) -> Read<()> {
        let name_span = self.next_span();
        // A newer release may have more attributes.
        let attribute = self.word().and_then(|name| def.attribute(name)).ok_or(Stop::Unknown)?;
        let (has_value, start) = (self.eat("="), self.here());
        let value = if has_value { self.declared_attr(attribute).map_err(|_| Stop::Unknown)? } else { Attr::Unit };
        if self.at(":") {
            return Err(Stop::Unknown);
        }
        let span = if has_value { self.since(start) } else { name_span };
        self.op.attrs.push(NamedAttr { name: attribute.name.clone(), value, name_span, span });
        Ok(())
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
        while let Some(name) = self.peek_word().filter(|_| self.is_of_bundled_name()) {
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
                    self.case(attribute).and_then(|case| self.expect(">").map(|()| case))?
                }
                AttrSyntax::Case(..) if self.peek() != b'#' => self.case(attribute)?,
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

impl Reader<'_> {
    pub(super) fn is_of_bundled_name(&self) -> bool {
        self.op.dialect.is_some_and(|own| own.is_bundled || self.context.registry.spec(&own.name).is_some())
    }

    /// Whether the op's syntax may write an attribute in full.
    fn is_qualified(&self, attribute: &AttrDef) -> bool {
        let format = self.op.def().and_then(|def| def.format.as_deref());
        format.is_none_or(|format| {
            format.contains(&format!("qualified(${}", attribute.name))
                || !format.contains(&format!("${}", attribute.name))
        })
    }
}
