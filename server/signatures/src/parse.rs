//! Reads the text of a signature.

use std::ops::Range;

use ir::Type;

use crate::functions::Function;
use crate::tokens::{is_word, split};
use crate::tree::{Case, Count, Element, Equation, Expr, Fault, Item, Kind, Signature, Term};

/// Both bound how deep evaluation recurses.
const MOST_TOKENS: usize = 600;
const MOST_NESTED: usize = 24;
const KEYWORDS: [&str; 4] = ["if", "else", "or", "where"];

type Parsed<T> = Result<T, Fault>;

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Range<usize>>,
    next: usize,
    depth: usize,
    attributes: Vec<(String, Range<usize>)>,
}

pub(crate) fn signature(text: &str) -> Parsed<Signature> {
    let tokens = split(text)?;
    if let Some(excess) = tokens.get(MOST_TOKENS) {
        return Fault::at(excess, format!("a signature has {MOST_TOKENS} words and signs at most"));
    }
    let mut parser = Parser { text, tokens, next: 0, depth: 0, attributes: Vec::new() };
    let cases = parser.separated(";", Parser::case)?;
    if !parser.peek().is_empty() {
        return parser.expected("`,`, `;` or the end");
    }
    Ok(Signature { cases, attributes: parser.attributes })
}

impl<'a> Parser<'a> {
    fn here(&self) -> Range<usize> {
        self.tokens.get(self.next).cloned().unwrap_or(self.text.len()..self.text.len())
    }

    fn peek(&self) -> &'a str {
        &self.text[self.here()]
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.next += 1;
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_there = self.peek() == token;
        self.next += usize::from(is_there);
        is_there
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = if self.peek().is_empty() { "the end".to_owned() } else { format!("`{}`", self.peek()) };
        Fault::at(&self.here(), format!("expected {what}, not {found}"))
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    fn since(&self, start: usize, kind: Kind) -> Expr {
        Expr { kind, range: start..self.tokens[self.next - 1].end }
    }

    fn separated<T>(&mut self, separator: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn until<T>(&mut self, close: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = if self.peek() == close { Vec::new() } else { self.separated(",", item)? };
        if self.eat(close) { Ok(items) } else { self.expected(&format!("`,` or `{close}`")) }
    }

    fn case(&mut self) -> Parsed<Case> {
        let operands = self.until("->", Self::term)?;
        let has_results = !["", ";", "where"].contains(&self.peek());
        let results = if has_results { self.separated(",", Self::term)? } else { Vec::new() };
        for pair in operands.windows(2).chain(results.windows(2)) {
            if pair[0].count == Count::Rest || pair[0].count == Count::Optional && pair[1].count == Count::One {
                return Fault::at(&pair[0].shape.range, "what may be missing or repeated comes last");
            }
        }
        let equations = if self.eat("where") { self.separated(",", Self::equation)? } else { Vec::new() };
        Ok(Case { operands, results, equations })
    }

    fn equation(&mut self) -> Parsed<Equation> {
        let Expr { kind, range } = self.expression()?;
        let Kind::Equal(sides) = kind else { return self.expected("`==`") };
        Ok(Equation { sides: *sides, text: self.text[range].to_owned() })
    }

    fn term(&mut self) -> Parsed<Term> {
        let shape = self.expression()?;
        let element = if self.eat(":") { Some(self.element()?) } else { None };
        let marks = [("?", Count::Optional), ("...", Count::Rest)];
        let count = marks.into_iter().find(|(mark, _)| self.eat(mark)).map_or(Count::One, |(_, count)| count);
        Ok(Term { shape, element, count })
    }

    fn element(&mut self) -> Parsed<Element> {
        let range = self.here();
        let word = self.word("an element type or a name for one")?;
        Ok(Type::named(word).map_or_else(|| Element::Named(word.to_owned(), range), Element::Fixed))
    }

    fn word(&mut self, what: &str) -> Parsed<&'a str> {
        if is_word(self.peek()) { Ok(self.take()) } else { self.expected(what) }
    }

    fn expression(&mut self) -> Parsed<Expr> {
        if self.depth == MOST_NESTED {
            return Fault::at(&self.here(), format!("a signature nests {MOST_NESTED} deep at most"));
        }
        self.depth += 1;
        let (start, mut value) = (self.here().start, self.alternatives()?);
        if self.eat("==") {
            let sides = [value, self.alternatives()?];
            value = self.since(start, Kind::Equal(sides.into()));
        }
        if self.eat("if") {
            let condition = self.expression()?;
            self.expect("else")?;
            let parts = [condition, value, self.expression()?];
            value = self.since(start, Kind::If(parts.into()));
        }
        self.depth -= 1;
        Ok(value)
    }

    fn alternatives(&mut self) -> Parsed<Expr> {
        let (start, mut value) = (self.here().start, self.sum()?);
        while self.eat("or") {
            let both = [value, self.sum()?];
            value = self.since(start, Kind::Or(both.into()));
        }
        Ok(value)
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain(&[("+", Function::Add), ("-", Function::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed<Expr> {
        self.chain(&[("*", Function::Multiply), ("/", Function::Divide), ("%", Function::Remainder)], Self::indexed)
    }

    fn chain(&mut self, signs: &[(&str, Function)], operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let (start, mut value) = (self.here().start, operand(self)?);
        while let Some((_, function)) = signs.iter().find(|(sign, _)| self.eat(sign)) {
            let both = vec![value, operand(self)?];
            value = self.since(start, Kind::Call(*function, both));
        }
        Ok(value)
    }

    fn indexed(&mut self) -> Parsed<Expr> {
        let (start, mut value) = (self.here().start, self.atom()?);
        while !matches!(value.kind, Kind::List(_)) && self.eat("[") {
            let index = self.expression()?;
            let kind = match index.kind {
                Kind::Number(first @ 0..) if self.eat("::") => match self.number()? {
                    step @ 1.. => Kind::Stride(value.into(), first as usize, step as usize),
                    _ => return Fault::at(&self.tokens[self.next - 1], "a step is at least 1"),
                },
                _ => Kind::Index([value, index].into()),
            };
            self.expect("]")?;
            value = self.since(start, kind);
        }
        Ok(value)
    }

    fn number(&mut self) -> Parsed<i64> {
        let number = self.peek().parse().or_else(|_| self.expected("a number"))?;
        self.next += 1;
        Ok(number)
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let (range, token) = (self.here(), self.peek());
        let kind = match token {
            _ if token.starts_with(|first: char| first.is_ascii_digit()) => Kind::Number(self.number()?),
            _ if token.starts_with(['"', '\'']) => Kind::Text(self.take()[1..token.len() - 1].to_owned()),
            _ if self.eat("-") => Kind::Number(-self.number()?),
            _ if self.eat("_") => Kind::Any,
            _ if self.eat("[") => Kind::List(self.until("]", Self::item)?),
            _ if self.eat("(") => {
                let inner = self.expression()?;
                self.expect(")")?;
                inner.kind
            }
            _ if self.eat("$") => {
                let (name_range, name) = (self.here(), self.word("the name of an attribute")?.to_owned());
                self.attributes.push((name.clone(), name_range));
                Kind::Attribute(name)
            }
            _ if is_word(token) && !KEYWORDS.contains(&token) => {
                self.next += 1;
                if self.eat("(") { self.call(token, &range)? } else { Kind::Name(token.to_owned()) }
            }
            _ => return self.expected("a size or a shape"),
        };
        Ok(self.since(range.start, kind))
    }

    fn call(&mut self, name: &str, range: &Range<usize>) -> Parsed<Kind> {
        let (function, parameters) = Function::named(name).or_else(|message| Fault::at(range, message))?;
        let arguments = self.until(")", Self::expression)?;
        if arguments.len() != parameters.len() {
            return Fault::at(range, format!("write `{name}({})`", parameters.join(", ")));
        }
        Ok(Kind::Call(function, arguments))
    }

    fn item(&mut self) -> Parsed<Item> {
        let range = self.here();
        if self.eat("...") {
            return Ok(Item { value: Expr { kind: Kind::Any, range }, is_spread: true, broadcasts: false });
        }
        let (leads, is_spread, follows) = (self.eat("#"), self.eat("*"), self.eat("#"));
        Ok(Item { value: self.expression()?, is_spread, broadcasts: leads || follows })
    }
}
