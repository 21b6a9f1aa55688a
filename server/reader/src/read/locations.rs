//! `loc(...)`, and locations as `--mlir-pretty-debuginfo` prints them.

use ir::Attr;
use rules::codes;
use syntax::SectionKind;

use super::{Read, Reader, Stop};
use crate::AliasValue;

impl Reader<'_> {
    /// Skips the location of an op or of an argument, which alone may be an alias that is defined later.
    pub fn optional_location(&mut self) -> Read<()> {
        if self.at_end() {
            return Ok(());
        }
        if self.eat("loc") {
            return self.location_body();
        }
        self.attempt(Self::pretty_location);
        Ok(())
    }

    /// Behind the word `loc`.
    pub(super) fn location_body(&mut self) -> Read<()> {
        self.expect("(")?;
        self.location()?;
        self.expect(")")
    }

    fn location(&mut self) -> Read<()> {
        self.nested(|reader| match reader.peek() {
            b'#' => reader.location_alias(),
            b'"' => {
                reader.checked_string()?;
                match reader.peek() {
                    b':' => reader.line_and_column(),
                    b'(' => reader.location_body(),
                    _ => Ok(()),
                }
            }
            _ if reader.eat("unknown") => Ok(()),
            _ if reader.eat("callsite") => {
                reader.expect("(")?;
                reader.location()?;
                reader.expect("at")?;
                reader.location()?;
                reader.expect(")")
            }
            _ if reader.eat("fused") => {
                if reader.at("<") {
                    reader.balanced()?;
                }
                reader.delimited("[", "]", Self::location).map(drop)
            }
            _ => reader.expected("a location"),
        })
    }

    /// `:3`, `:3:7`, `:3:7 to :9` or `:3:7 to 4:9`
    fn line_and_column(&mut self) -> Read<()> {
        while self.eat(":") || self.eat("to") {
            if !self.at(":") && self.number().is_none() {
                return self.expected("a line or a column");
            }
        }
        Ok(())
    }

    fn location_alias(&mut self) -> Read<()> {
        let start = self.here();
        let Some(name) = self.name(b'#') else { return self.expected("a location") };
        if self.at_body() {
            return self.balanced().map(drop);
        }
        // A dump of one op may leave out the aliases of its module.
        if self.context.document.is_none() || self.pieces[0].0.kind == SectionKind::Dump || name.contains('.') {
            return Ok(());
        }
        self.context.used_aliases.borrow_mut().push(name.into());
        let message = match self.context.aliases.by_name.get(name).map(|alias| &alias.value) {
            None => format!("the alias {name} is not defined"),
            Some(AliasValue::Attr(Attr::Opaque | Attr::Dialect(_))) => return Ok(()),
            Some(_) => format!("{name} is no location"),
        };
        self.complain(codes::ALIAS, self.since(start), message);
        Ok(())
    }

    /// No compiler reads these, so only what is plainly one counts.
    pub(super) fn pretty_location(&mut self) -> Read<()> {
        self.nested(|reader| {
            reader.pretty_place()?;
            if reader.eat("at") { reader.pretty_location() } else { Ok(()) }
        })
    }

    fn pretty_place(&mut self) -> Read<()> {
        let path = self.rest().split([' ', '\t', '\n', '\r', ',', ')', ']']).next().unwrap_or("");
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let file = path.rsplitn(3, ':').collect::<smallvec::SmallVec<[_; 3]>>();
        match self.peek() {
            b'"' => {
                self.string().ok_or(Stop::Unknown)?;
                if self.is_adjacent() && self.eat("(") {
                    self.pretty_location()?;
                    return self.expect(")");
                }
                let is_last = self.at_end() || self.starts_line() || matches!(self.peek(), b',' | b')' | b']');
                is_last.then_some(()).ok_or(Stop::Unknown)
            }
            b'#' if path.starts_with("#loc") => self.name(b'#').map(drop).ok_or(Stop::Unknown),
            b'[' if self.eat("[unknown]") => Ok(()),
            b'[' if !self.rest().starts_with("[]") => self.delimited("[", "]", Self::pretty_location).map(drop),
            _ if matches!(file[..], [column, line, _] if is_number(column) && is_number(line)) => {
                self.advance(path.len());
                if self.at("to") { self.line_and_column() } else { Ok(()) }
            }
            b'<' => self.balanced().and_then(|_| self.delimited("[", "]", Self::pretty_location)).map(drop),
            _ => Err(Stop::Unknown),
        }
    }
}
